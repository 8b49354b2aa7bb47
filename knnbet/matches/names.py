"""The names of columns, books and leagues, as layouts.toml gives them."""

import datetime as dt
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_TABLE = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))
_PUNCTUATION = re.compile(r"""[\s_.()\[\]'"\ufeff-]""")


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """A column's name without its case, spacing and punctuation."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)).casefold()


def folded(name: str) -> str:
    """A team's or league's name without the differences that typing makes."""
    name = unicodedata.normalize("NFKC", name).replace("\u2019", "'").replace("\u2013", "-")
    return " ".join(name.split()).casefold()


@dataclass(frozen=True, eq=False)
class Book:
    prefix: str
    name: str
    kind: str = "bookmaker"
    also: Sequence[str] = ()
    stale_from: dt.date = dt.date.max

    @property
    def highest_total(self) -> float:
        """The most that a sound book adds up to. An exchange above it is an empty market."""
        return 1.06 if self.kind == "exchange" else 1.3


OWN = Book("", "market")
BOOKS = {prefix: Book(prefix, **facts) for prefix, facts in _TABLE["books"].items()}
BOOK_NAMES = {
    key(name): book for book in BOOKS.values() for name in (book.prefix, book.name, *book.also)
}
COLUMNS: dict[str, list[str]] = _TABLE["columns"]
PUBLISHERS: list[dict[str, Any]] = _TABLE["publishers"]
DIVISIONS = {code: country for country, codes in _TABLE["divisions"].items() for code in codes}
EXTRA_LEAGUES: list[str] = _TABLE["extra_leagues"]["codes"]

_ALIASES = {key(name): ours for ours, others in COLUMNS.items() for name in (ours, *others)}
_BOOK = "|".join(BOOK_NAMES)
_OUR_ODDS = re.compile(rf"({_BOOK})?(home|draw|away|(?:no)?btts|(?:over|under)\d+5)(odds|close)")
_PUBLISHED_ODDS = re.compile(rf"({_BOOK})(c?)([hda]|[<>]\d+5)")
_LETTERS = {"h": "home", "d": "draw", "a": "away", ">": "over", "<": "under"}

Market = tuple[str, str, str]
TEXT_COLUMNS = ("time", "league", "home", "away", "home_goal_minutes", "away_goal_minutes")
PRICES = ("price", "back_price", "lay_price")
RESULT_MARKET: Market = ("home", "draw", "away")


def market_of(selection: str) -> Market:
    """The selections that make up one book. A two-way market has none in the middle."""
    if selection in RESULT_MARKET:
        return RESULT_MARKET
    if selection.endswith("btts"):
        return ("btts", "", "no_btts")
    line = selection.removeprefix("over").removeprefix("under")
    return (f"over{line}", "", f"under{line}")


class OddsColumn(NamedTuple):
    book: Book
    selection: str
    closing: bool = False

    @property
    def name(self) -> str:
        suffix = "close" if self.closing else "odds"
        return f"{self.book.prefix}_{self.selection}_{suffix}".removeprefix("_")


@cache
def odds_column(name: str) -> OddsColumn | None:
    """What a name such as `home_odds`, `b365_over2.5_odds` or `PSCH` says of its prices."""
    if ours := _OUR_ODDS.fullmatch(key(name)):
        book, selection, closing = ours[1], ours[2], ours[3] == "close"
    elif theirs := _PUBLISHED_ODDS.fullmatch(key(name)):
        book, selection, closing = theirs[1], _LETTERS[theirs[3][0]] + theirs[3][1:], theirs[2]
    else:
        return None
    selection = re.sub("5$", ".5", selection).replace("nobtts", "no_btts")
    return OddsColumn(BOOK_NAMES[book] if book else OWN, selection, bool(closing))


@cache
def our_name(name: str) -> str | None:
    """Our name for a column that we know, under any of its names."""
    odds = odds_column(name)
    return _ALIASES.get(key(name)) or (odds.name if odds else None)


def column_key(name: str) -> str:
    return key(our_name(name) or name)


@cache
def form_instead_of(name: str) -> str | None:
    """If a column is known only after kick-off, the form feature to use in its place."""
    for feature, patterns in _TABLE["after_kickoff"].items():
        if re.fullmatch("|".join(patterns), column_key(name)):
            return str(feature)
    return None
