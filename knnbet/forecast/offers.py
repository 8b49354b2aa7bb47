"""The price on offer for each fixture, and the terms on which it would be taken."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.stakes import Staking
from knnbet.betting.value import EXCHANGE_COMMISSION, Bet, Side
from knnbet.errors import DataError, UsageError
from knnbet.features.markets import BET365
from knnbet.forecast.settings import check_choice
from knnbet.matches.names import BOOK_NAMES, BOOKS, OWN, Book, OddsColumn, key, odds_column
from knnbet.matches.table import Fixtures
from knnbet.matches.targets import Target
from knnbet.wording import listed, quoted


@dataclass(frozen=True)
class Terms:
    side: Side = "back"
    books: tuple[str, ...] = ()
    commission: float | None = None
    staking: Staking | None = None

    def __post_init__(self) -> None:
        check_choice("side", self.side, get_args(Side))

    @property
    def takes_the_best(self) -> bool:
        """Whether each price is the best of several books'."""
        known = [BOOK_NAMES.get(key(name)) for name in self.books]
        return len(known) > 1 or any(book and book.kind == "best" for book in known)


@dataclass(frozen=True)
class Offers:
    bet: Bet[Floats]
    book: Texts
    on_exchange: Flags


class _Source(NamedTuple):
    name: str
    column: str
    charges: bool


def offers(
    fixtures: Fixtures, target: Target, terms: Terms, in_play: Flags, own_price: bool
) -> Offers:
    """The best of the named books, or else the first of: the price column, Bet365, the market.

    `own_price` says whether a `price` column is for this target. Pre-match odds are never offered
    in play, and a price to back is never offered to lay.
    """
    if terms.books:
        sources = [_named(fixtures, name, target, terms.side) for name in terms.books]
    else:
        sources = _defaults(fixtures, target, terms.side, own_price)
    # A commission that the user gives is the exchange's, unless there are only bookmakers.
    for_all = not any(source.charges for source in sources)
    rate = EXCHANGE_COMMISSION if terms.commission is None else terms.commission
    count = len(fixtures)
    price, commission = np.full(count, np.nan), np.full(count, rate)
    book, on_exchange, open_ = repeated("", count), np.full(count, rate > 0), np.ones(count, bool)
    for source in sources:
        column = fixtures.numbers(source.column)
        column[(column <= 1) | (in_play & bool(odds_column(source.column)))] = np.nan
        charge = rate if source.charges or (for_all and terms.commission is not None) else 0.0
        better = open_ & ~np.isnan(column)
        if terms.books:
            offered, held = (
                Bet(terms.side, column, 0 * column + charge),
                Bet(terms.side, price, commission),
            )
            better &= ~(offered.fair_chance >= held.fair_chance)
        else:
            open_ &= ~fixtures.filled(source.column)
        price[better], commission[better], book[better] = column[better], charge, source.name
        on_exchange[better] = charge > 0 or (source.charges and bool(odds_column(source.column)))
    return Offers(Bet(terms.side, price, commission), book, on_exchange)


def _of_book(book: Book, selection: str) -> _Source:
    return _Source(book.name, OddsColumn(book, selection).name, book.kind == "exchange")


def _defaults(fixtures: Fixtures, target: Target, side: Side, own_price: bool) -> list[_Source]:
    column = "lay_price" if side == "lay" and fixtures.find("lay_price") else "price"
    sources = [_Source(column, column, True)] if own_price else []
    if side == "back" and target.selection:
        sources += [_of_book(book, target.selection) for book in (BET365, OWN)]
    sources = [source for source in sources if fixtures.find(source.column)]
    if side == "lay" and not sources:
        raise DataError(
            "a lay needs a lay price, and odds to back are never used as one. "
            "Give --price, or a lay_price column, for a single outcome"
        )
    return sources


def _named(fixtures: Fixtures, name: str, target: Target, side: Side) -> _Source:
    odds, column = odds_column(name), fixtures.find(name)
    book = BOOK_NAMES.get(key(name)) or (odds.book if odds and not odds.closing else None)
    book = OWN if key(name) == OWN.name else book
    if book and side == "lay":
        raise UsageError(
            f"--book {name} has odds to back, and a lay needs a lay price. Leave it out"
        )
    selection = target.selection or ""
    if book and fixtures.find((source := _of_book(book, selection)).column):
        return source
    if column and not book and fixtures.is_numeric(column):
        return _Source(column, column, True)
    present = [
        b.name for b in (OWN, *BOOKS.values()) if fixtures.find(_of_book(b, selection).column)
    ]
    raise DataError(
        f"--book {quoted(name)}: these matches have no such pre-match prices for {target.name}. "
        + (f"Choose from {listed(present, 'or', 30)}" if present else "Add a price column instead")
    )
