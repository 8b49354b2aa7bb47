"""The prices quoted for a bet on each fixture: by a book, or in a column of the row's own."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.value import Side
from knnbet.features import markets
from knnbet.forecast.offer import GIVEN
from knnbet.matches.books import HANDICAP, HANDICAP_MARKET, PRICES, Book, book_named, books_named
from knnbet.matches.events import by_line
from knnbet.matches.named_bets import stated_sides
from knnbet.matches.names import COMMISSION, IS_PRICE_KEPT
from knnbet.matches.table import Fixtures
from knnbet.matches.timing import timing_of


class Quoted(NamedTuple):
    """Somewhere to bet on each fixture. A row can be quoted there and have no usable price.

    A price is a bookmaker's, an exchange's, or neither if nothing says whose it is.
    """

    book: Texts
    source: Texts
    price: Floats
    is_quoted: Flags
    at_bookmaker: Flags
    at_exchange: Flags
    stated_rate: Floats
    is_listed: Flags
    seen: Floats

    def only(self, rows: Flags) -> "Quoted":
        price = np.where(rows, self.price, np.nan)
        return self._replace(price=price, is_quoted=self.is_quoted & rows)


def books_called(fixtures: Fixtures, name: str) -> list[Book]:
    """The books that a name means, among those in the lists of prices and those that are known."""
    board, known = timing_of(fixtures).board, book_named(name)
    listed = books_named(name, board.books) if board and name else []
    return listed or ([known] if known else [])


@dataclass(frozen=True)
class BookPrices:
    """Each book's newest pre-match price for one selection, among those seen `until` some time.

    A publisher's odds are prices to back, so the rows that are `laid` have only those in lists.
    """

    fixtures: Fixtures
    selection: str
    laid: Flags
    until: Floats | None = None

    @cached_property
    def in_lists(self) -> dict[Book, Floats]:
        """For each book in the lists of prices: its price, when that was seen, and its rate."""
        board, found = timing_of(self.fixtures).board, dict[Book, Floats]()
        if not board or not board.books:
            return found
        for line, rows in by_line(self.fixtures, self.selection).items():
            for side, on_side in zip(get_args(Side), (~self.laid, self.laid), strict=True):
                for book, figures in board.prices(line, side).items() if on_side.any() else ():
                    found[book] = np.where(rows & on_side, figures, found.get(book, np.nan))
        return found

    def has(self, book: Book) -> bool:
        listings = (each for each in timing_of(self.fixtures).listings if each.is_offered)
        is_listed = any(markets.has_prices(each.odds, book, self.selection) for each in listings)
        return is_listed or book in self.in_lists

    def at(self, book: Book) -> Quoted:
        """A row's rate is for its own price, or without one, for its book or an exchange."""
        fixtures, count = self.fixtures, len(self.fixtures)
        price, seen, rate = self._newest(book)
        at_exchange = np.full(count, book.kind == "exchange")
        is_its_book = fixtures.categories("book").where(lambda name: name == book.name)
        has_rate = (
            (at_exchange | is_its_book) & fixtures.filled(COMMISSION) & ~fixtures.filled("price")
        )
        return Quoted(
            book=repeated(book.name, count),
            source=repeated(book.name, count),
            price=price,
            is_quoted=~np.isnan(price),
            at_bookmaker=~at_exchange,
            at_exchange=at_exchange,
            stated_rate=np.where(has_rate, fixtures.numbers(COMMISSION), rate),
            is_listed=np.ones(count, bool),
            seen=seen,
        ).only(~fixtures.filled("minute"))

    def _newest(self, book: Book) -> Floats:
        timing, none = timing_of(self.fixtures), np.full(len(self.fixtures), np.nan)
        sources = []
        for odds, seen, is_offered in timing.listings:
            usable = ~self.laid & is_offered
            if self.selection in HANDICAP_MARKET:
                usable &= odds.numbers(HANDICAP) == self.fixtures.numbers(HANDICAP)
            price = np.where(usable, markets.prices(odds, book, self.selection), np.nan)
            sources.append(np.array([price, seen, none]))
        newest, until = np.array([none] * 3), timing.moment if self.until is None else self.until
        for source in (*sources, self.in_lists.get(book, newest)):
            price, seen, _ = source
            is_newer = ~np.isnan(price) & (seen <= until) & ~(seen <= newest[1])
            newest = np.where(is_newer, source, newest)
        return newest


def own_price(fixtures: Fixtures, laid: Flags) -> Quoted:
    """A row's `price`, unless that is for the other side, or its `back_price` or `lay_price`.

    Beside a lay price, a `price` is taken to be one to back. A bookmaker's cannot be laid.
    """
    is_for_other_side = stated_sides(fixtures) == np.where(laid, "back", "lay")
    price = column_prices(fixtures, "price")
    price = price.only(~is_for_other_side & ~(laid & price.at_bookmaker))
    for name, rows in (("back_price", ~laid & ~price.is_quoted), ("lay_price", laid)):
        if fixtures.find(name):
            sided = column_prices(fixtures, name)
            rows = rows & sided.is_quoted & ~(price.is_quoted & fixtures.filled(IS_PRICE_KEPT))
            price = Quoted(*(np.where(rows, *pair) for pair in zip(sided, price, strict=True)))
    return price


def column_prices(fixtures: Fixtures, column: str, book: Book | None = None) -> Quoted:
    """A column of prices. Each is its `book`'s, or else that of the book that its row names."""
    stated, is_one_of_pair = fixtures.categories("book"), column in PRICES[1:]
    names, kinds = [], []
    for label in stated.labels:
        whose = next(iter(books_called(fixtures, label)), None) if column in PRICES else book
        if is_one_of_pair and whose not in markets.EXCHANGES:
            whose = None
        names.append(whose.name if whose and not book else label if column == "price" else "")
        kinds.append("exchange" if is_one_of_pair else whose.kind if whose else "")
    kind = np.array(kinds).take(stated.codes)
    return Quoted(
        book=np.array([name or column for name in names], object).take(stated.codes),
        source=repeated(GIVEN if column == "price" else column, len(fixtures)),
        price=fixtures.prices(column),
        is_quoted=fixtures.filled(column),
        at_bookmaker=(kind != "") & (kind != "exchange"),
        at_exchange=kind == "exchange",
        stated_rate=fixtures.numbers(COMMISSION),
        is_listed=np.full(len(fixtures), book is not None),
        seen=timing_of(fixtures).price_seen,
    )
