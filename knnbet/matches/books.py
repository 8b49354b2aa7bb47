"""Bookmakers and exchanges, as books.toml lists them, and the names of their columns of odds."""

import datetime as dt
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from knnbet.betting.selections import canonical, opposite
from knnbet.matches.spelling import key

_TABLE = tomllib.loads(Path(__file__).with_name("books.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True, eq=False)
class Book:
    prefix: str
    name: str
    kind: str = "bookmaker"
    also: Sequence[str] = ()
    keys: Sequence[str] = ()
    stale_from: dt.date = dt.date.max  # In publishers' files. A list of prices is current.

    @property
    def firm(self) -> str:
        """What one firm's books in several countries share."""
        return key(_firm_and_region(self.name)[0])

    @property
    def highest_total(self) -> float:
        """The most that a sound book adds up to. An exchange above it is an empty market."""
        return 1.06 if self.kind == "exchange" else 1.3

    @property
    def keeps_close(self) -> bool:
        """Whether a History holds its closing odds. Those of minor bookmakers only take room."""
        return self.kind != "bookmaker" or self.prefix in ("", "b365")


OWN = Book("", "market")
BOOKS = {prefix: Book(prefix, **facts) for prefix, facts in _TABLE["books"].items()}
BOOK_NAMES = {
    key(name): book for book in BOOKS.values() for name in (book.prefix, book.name, *book.also)
}
_NAMES_AND_KEYS = BOOK_NAMES | {key(name): book for book in BOOKS.values() for name in book.keys}
_REGIONAL = re.compile(r"(.+?)[ _]\(?([a-z]{2})\)?", re.IGNORECASE)
_BOOK = "|".join(BOOK_NAMES)
_OUR_ODDS = re.compile(rf"({_BOOK})?((?:home|draw|away|no|btts|over|under|score).*)(odds|close)")
_PUBLISHED_ODDS = re.compile(rf"({_BOOK})(c?)(?:([hda]|ah[ha])|([<>])([\d.]+))")
_SECOND_OF_TWO = re.compile(r".*under|no_btts|away[+-]|away_ah")
_LETTERS = {
    "h": "home", "d": "draw", "a": "away", ">": "over", "<": "under",
    "ahh": "home_ah", "aha": "away_ah",
}  # fmt: skip

Market = tuple[str, str, str]
PRICES = ("price", "back_price", "lay_price")
#: Stands for a price that was given but could not be read, so that no other takes its place.
UNREADABLE = -1.0
RESULT_MARKET: Market = ("home", "draw", "away")
HANDICAP_MARKET: Market = ("home_ah", "", "away_ah")
#: The columns with the home side's line in that market, beside the odds and at the close.
HANDICAP, HANDICAP_CLOSE = "handicap", "handicap_close"


def book_named(name: str) -> Book | None:
    """A book by any of its names, or the market itself.

    An exchange is the same in every region. A bookmaker outside the UK has prices of its own.
    """
    if book := OWN if key(name) == OWN.name else _NAMES_AND_KEYS.get(key(name)):
        return book
    firm, region = _firm_and_region(name)
    book = _NAMES_AND_KEYS.get(key(firm))
    return _abroad(book, region) if book and book.kind == "bookmaker" and region != "uk" else book


def is_exchange(name: str) -> bool:
    book = book_named(name)
    return book is not None and book.kind == "exchange"


def is_bookmaker(name: str) -> bool:
    """Whether a name is known, and is no exchange's."""
    return book_named(name) is not None and not is_exchange(name)


def listed_book(name: str, title: str = "") -> Book:
    """The book that a list of prices names, whether or not knnbet has heard of it."""
    return (book_named(name) or _unheard_of(name, title or name)) if name else OWN


def books_named(name: str, among: Collection[Book]) -> list[Book]:
    """Those of some books that a user means: the one of that name, or else all of that firm's."""
    known = book_named(name)
    names = {key(name), key(known.name if known else name)}
    same = [book for book in among if names & {key(book.prefix), key(book.name)}]
    return same or [book for book in among if book.firm in names]


def _firm_and_region(name: str) -> tuple[str, str]:
    found = _REGIONAL.fullmatch(name.strip())
    return (found[1], found[2].lower()) if found else (name, "")


@cache
def _abroad(book: Book, region: str) -> Book:
    return Book(f"{book.prefix}_{region}", f"{book.name} ({region.upper()})")


@cache
def _unheard_of(name: str, title: str) -> Book:
    return Book(name, title)


def market_of(selection: str) -> Market:
    """The selections that make up one book.

    A two-way market has none in the middle, and a lone selection has no others at all.
    """
    if selection in RESULT_MARKET:
        return RESULT_MARKET
    other = opposite(selection)
    if other is None:
        return (selection, "", "")
    return (other, "", selection) if _SECOND_OF_TWO.match(selection) else (selection, "", other)


class OddsColumn(NamedTuple):
    book: Book
    selection: str
    closing: bool = False

    @property
    def name(self) -> str:
        """Blank for the empty places in a market."""
        if not self.selection:
            return ""
        suffix = "close" if self.closing else "odds"
        return f"{self.book.prefix}_{self.selection}_{suffix}".removeprefix("_")


@cache
def odds_column(name: str) -> OddsColumn | None:
    """What a name such as `home_odds`, `b365_over2.5_odds` or `PSCH` says of its prices."""
    if ours := _OUR_ODDS.fullmatch(key(name)):
        book, written, closing = ours[1], ours[2], ours[3] == "close"
    elif theirs := _PUBLISHED_ODDS.fullmatch(key(name)):
        book, closing = theirs[1], bool(theirs[2])
        written = _LETTERS[theirs[3]] if theirs[3] else _LETTERS[theirs[4]] + theirs[5]
    else:
        return None
    selection = canonical(written)
    return OddsColumn(BOOK_NAMES[book] if book else OWN, selection, closing) if selection else None


@lru_cache(maxsize=256)
def odds_columns(names: tuple[str, ...]) -> Mapping[str, OddsColumn]:
    """Those of a table's columns that hold odds under our own names."""
    return {name: odds for name in names if (odds := odds_column(name)) and odds.name == name}


def closing_names(names: tuple[str, ...]) -> dict[str, str]:
    """The early and the closing name of all that some columns hold at either time."""
    lines = {HANDICAP: HANDICAP_CLOSE} if HANDICAP in names or HANDICAP_CLOSE in names else {}
    return lines | {
        odds._replace(closing=False).name: odds._replace(closing=True).name
        for odds in odds_columns(names).values()
    }
