"""The cells of a list of bets as people fill them in, in the vocabulary of bet_lists.toml."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.matches.columns import Categories, as_categories, chosen, is_filled
from knnbet.matches.names import MISSING
from knnbet.matches.spelling import key

LIST_WORDS = tomllib.loads(Path(__file__).with_name("bet_lists.toml").read_text(encoding="utf-8"))

_CODES = "|".join(LIST_WORDS["currencies"])
_CURRENCY = re.compile(rf"[a-z]{{0,2}}\$|[£€¥₹]|(?<![a-z])(?:{_CODES})(?![a-z])", re.IGNORECASE)
_MONTHS: dict[str, str] = LIST_WORDS["months"]
_MONTH = re.compile(rf"\b(?:{'|'.join(_MONTHS)})\b")
_STATUSES: dict[str, str] = {
    key(word): ours for ours, words in LIST_WORDS["statuses"].items() for word in words
}


def is_blank(text: str) -> bool:
    return text.lower().strip("- ") in MISSING


def heading_key(heading: str) -> str:
    """A heading as it is compared, without a currency such as (£)."""
    return key(_CURRENCY.sub("", heading)) or key(heading)


def bare_amount(text: str) -> str:
    """An amount without its currency. Accounts put a loss in brackets, and a dash for nothing."""
    bare = _CURRENCY.sub("", text).strip()
    return re.sub(r"^\( ?(.*?) ?\)$|^- +(.*)", r"-\1\2", bare)


def bare_id(text: str) -> str:
    """A bet's ID without Betfair's prefix. A spreadsheet's 4.2E+11 is no longer one."""
    is_lost = re.fullmatch(r"[\d.,]+e\+\d+|0|no|false", text.lower())
    return "" if is_lost or is_blank(text) else text.removeprefix("1:")


def english_date(text: str) -> str:
    """A date with its month in English, and without the midnight that stands for no time."""
    text = _MONTH.sub(lambda month: _MONTHS[month[0]], text.lower())
    return text.removesuffix(" 00:00:00")


def status_of(text: str) -> str:
    """Our word for what became of a bet, or a blank."""
    return _STATUSES.get(key(text), "")


def teams_in(match: str) -> tuple[str, str]:
    """The home side and the away side of "A v B" or "B @ A", or two blanks."""
    for word in LIST_WORDS["versus"]:
        teams = re.split(rf"\s{re.escape(word)}\s", match, flags=re.IGNORECASE)
        if len(teams) == 2:
            first, second = map(str.strip, teams)
            return (second, first) if word in LIST_WORDS["at"] else (first, second)
    return "", ""


def marked(rows: Flags) -> Floats:
    """Flags as a column, so that a table which lacks it has none."""
    return np.where(rows, 1.0, np.nan)


def first_filled(*columns: Categories) -> Categories:
    return reduce(lambda one, other: as_categories(chosen(is_filled(one), one, other)), columns)


def split_cells(
    column: Categories, split: Callable[[str], Sequence[str]], names: Sequence[str]
) -> dict[str, Categories]:
    """A column for each part of a cell."""
    parts = zip(names, zip(*map(split, column.labels), strict=True), strict=True)
    return {name: Categories.of(part, column.codes) for name, part in parts}
