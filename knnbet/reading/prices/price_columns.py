"""Telling a list of prices by its header, and which of its columns is which."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from knnbet.betting.market_names import BET_WORDS
from knnbet.matches.books import odds_column
from knnbet.matches.names import COLUMNS, is_outcome, is_sheet, our_name
from knnbet.matches.spelling import key
from knnbet.matches.words import VOCABULARY
from knnbet.reading.layouts import Renames
from knnbet.reading.paths import is_service_answer

if TYPE_CHECKING:
    import pandas as pd

_WORDS = tomllib.loads(Path(__file__).with_name("price_words.toml").read_text(encoding="utf-8"))
_COLUMNS: dict[str, list[str]] = _WORDS["columns"] | {
    "match": VOCABULARY["pairings"],
    "target": BET_WORDS["headings"]["selection"],
    **{name: BET_WORDS["headings"][name] for name in ("market", "line")},
}
SPORTS: dict[str, str] = _WORDS["sports"]
_KICKOFF = "commence_time"  # It wins over a `date` and `time`, which may be those of the prices.
_HEADER_WITHIN = 10
_BETWEEN_CELLS = re.compile(r"[,;\t|]")
_CURRENCY = re.compile(r"\(.{1,4}\)$|[£$€]")


def price_columns(header: tuple[str, ...], renames: Renames) -> dict[str, int]:
    """The place of each column that a list of prices may have."""
    keys = [key(_CURRENCY.sub("", name.strip())) for name in header]
    places: dict[str, int] = {}
    for ours, others in _COLUMNS.items():
        chosen = [theirs for name, theirs in renames if name == ours]
        names = (*chosen, *([_KICKOFF] if ours == "date" else []), ours, *others)
        found = [keys.index(key(name)) for name in names if key(name) in keys]
        if not found and ours in COLUMNS:
            found = [place for place, name in enumerate(header) if our_name(name) == ours]
        if found:
            places[ours] = found[0]
    if "date" in places and keys[places["date"]] == key(_KICKOFF):
        places.pop("time", None)
    if "market" in places and "outcome" in keys:  # With no market, it is how the match ended.
        places.setdefault("target", keys.index("outcome"))
    return places


@lru_cache(maxsize=256)
def is_price_header(header: tuple[str, ...], renames: Renames) -> bool:
    """Whether each row has a match, a bet and a price, but no stake, result or other odds."""
    places = price_columns(header, renames)
    has_teams = "match" in places or {"home", "away"} <= places.keys()
    if not (has_teams and {"target", "price"} <= places.keys()) or "stake" in places:
        return False
    renamed = {key(theirs): ours for ours, theirs in renames}
    others = [
        renamed.get(key(name)) or our_name(name) or name
        for place, name in enumerate(header)
        if place not in places.values()
    ]
    return not is_sheet(header) and not any(
        is_outcome(name) or odds_column(name) or name in ("score", "minute") for name in others
    )


def is_price_frame(frame: "pd.DataFrame", renames: Renames) -> bool:
    return is_price_header(tuple(map(str, [*frame, *frame.index.names])), renames)


def starts_as_price_list(head: bytes, renames: Renames) -> bool:
    """Whether a text file is a list of prices, going by its first bytes and without pandas."""
    if is_service_answer(head):
        return True
    lines = head.replace(b"\0", b"").splitlines()[:_HEADER_WITHIN]
    names = next(filter(None, (_header_in(line, renames) for line in lines)), ())
    return is_price_header(names, renames)


@lru_cache(maxsize=256)
def _header_in(line: bytes, renames: Renames) -> tuple[str, ...]:
    """Nothing for a line, such as a title, that has too few known names to be the header."""
    cells = tuple(cell.strip(' "') for cell in _BETWEEN_CELLS.split(line.decode(errors="ignore")))
    is_header = len(cells) > 2 and len({key(cell) for cell in cells} & _names(renames)) > 2
    return cells if is_header else ()


@lru_cache(maxsize=1)
def _names(renames: Renames) -> set[str]:
    known = (*_COLUMNS.items(), *COLUMNS.items(), *((ours, [theirs]) for ours, theirs in renames))
    return {key(name) for ours, others in known for name in (ours, *others)}
