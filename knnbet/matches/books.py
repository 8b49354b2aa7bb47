"""Bookmakers and exchanges, as books.toml lists them, and the names of their columns of odds."""

import datetime as dt
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from knnbet.matches.spelling import key

_TABLE = tomllib.loads(Path(__file__).with_name("books.toml").read_text(encoding="utf-8"))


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
_BOOK = "|".join(BOOK_NAMES)
_OUR_ODDS = re.compile(rf"({_BOOK})?(home|draw|away|(?:no)?btts|(?:over|under)\d+5)(odds|close)")
_PUBLISHED_ODDS = re.compile(rf"({_BOOK})(c?)([hda]|[<>]\d+5)")
_LETTERS = {"h": "home", "d": "draw", "a": "away", ">": "over", "<": "under"}

Market = tuple[str, str, str]
PRICES = ("price", "back_price", "lay_price")
#: Stands for a price that was given but could not be read, so that no other takes its place.
UNREADABLE = -1.0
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


@lru_cache(maxsize=256)
def odds_columns(names: tuple[str, ...]) -> Mapping[str, OddsColumn]:
    """Those of a table's columns that hold odds under our own names."""
    return {name: odds for name in names if (odds := odds_column(name)) and odds.name == name}
