"""The price on offer for each fixture, and the terms on which it would be taken."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.stakes import Staking
from knnbet.betting.value import EXCHANGE_COMMISSION, Bet, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.forecast.settings import check_choice
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.bets import Outcome
from knnbet.matches.books import BOOK_NAMES, BOOKS, OWN, PRICES, Book, odds_column
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures
from knnbet.messages import listed, option

ONE_PRICE_FOR_THREE = "one price cannot serve the result's three outcomes. Give each one's odds"
_HIGHEST_COMMISSION = 0.25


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
        return len(known) > 1 or markets.BEST in known


@dataclass(frozen=True)
class Offers:
    """`unused` marks fixtures with a price of their own that is for some other bet."""

    bet: Bet[Floats]
    book: Texts
    on_exchange: Flags
    unused: Flags


@dataclass(frozen=True)
class _Source:
    """Somewhere to bet. A row can be `quoted` there and yet have no usable price."""

    name: str
    prices: Floats
    quoted: Flags
    book: Book | None = None

    @property
    def charges(self) -> bool:
        """A column that is no known book's is taken for an exchange, which is the safe side."""
        return self.book is None or self.book.kind == "exchange"

    def only(self, rows: Flags) -> "_Source":
        return replace(self, prices=np.where(rows, self.prices, np.nan), quoted=self.quoted & rows)


def offers(fixtures: Fixtures, target: Target, terms: Terms, in_play: Flags) -> Offers:
    """The best of the named books, or else the first of: the price column, Bet365, the market.

    Pre-match odds are never offered in play, and a price to back is never offered to lay.
    """
    unused = np.zeros(len(fixtures), bool)
    if terms.books:
        sources = [_named(fixtures, name, target, terms.side) for name in terms.books]
    else:
        sources, unused = _defaults(fixtures, target, terms.side)
    sources = [source.only(~in_play) if source.book else source for source in sources]
    rates = np.array([_commission(fixtures, source, sources, terms) for source in sources])
    prices = np.array([source.prices for source in sources])
    if terms.books:
        chosen = np.nan_to_num(Bet(terms.side, prices, rates).fair_chance, nan=2).argmin(axis=0)
    else:
        chosen = np.array([source.quoted for source in sources]).argmax(axis=0)
    price, commission = (column[chosen, np.arange(len(fixtures))] for column in (prices, rates))
    book = np.array([source.name for source in sources], object)[chosen]
    book[np.isnan(price)] = ""
    is_exchange = np.array([source.book is markets.EXCHANGE for source in sources])[chosen]
    return Offers(Bet(terms.side, price, commission), book, is_exchange | (commission > 0), unused)


def _commission(
    fixtures: Fixtures, source: _Source, sources: list[_Source], terms: Terms
) -> Floats:
    """A commission that the user gives is the exchange's, unless only bookmakers are quoted."""
    rate = EXCHANGE_COMMISSION if source.charges else 0.0
    if terms.commission is not None:
        applies = source.charges or not any(s.charges and s.quoted.any() for s in sources)
        return np.full(len(fixtures), terms.commission if applies else rate)
    stated = fixtures.numbers("commission")
    is_stated = (stated >= 0) & (stated < _HIGHEST_COMMISSION) & (source.name in PRICES)
    return np.where(is_stated, stated, rate)


def _of_book(fixtures: Fixtures, book: Book, selection: str) -> _Source:
    prices = markets.prices(fixtures, book, selection)
    return _Source(book.name, prices, ~np.isnan(prices), book)


def _of_column(fixtures: Fixtures, column: str, book: Book | None = None) -> _Source:
    return _Source(column, fixtures.prices(column), fixtures.filled(column), book)


def _defaults(fixtures: Fixtures, target: Target, side: Side) -> tuple[list[_Source], Flags]:
    column = f"{side}_price" if fixtures.find(f"{side}_price") else "price"
    listed_price = _of_column(fixtures, column)
    # A sheet that knnbet scored has a price in every row, which may be a book's or another bet's.
    is_a_books = fixtures.filled("break_even") & ~np.isin(fixtures.texts("book"), PRICES)
    for_this_bet = _is_for(fixtures, target, side) | (
        column != "price" and not _is_one_of_three(target)
    )
    sources = [listed_price.only(for_this_bet & ~is_a_books & target.is_binary)]
    if side == "lay" and len(fixtures) and not sources[0].quoted.any():
        raise DataError(
            "a lay needs a lay price, and odds to back are never used as one. "
            f"Give {option('price')}, or a lay_price column, for a single outcome"
        )
    if side == "back" and target.selection:
        books = (markets.BET365, markets.EXCHANGE, OWN)
        bet365, exchange, market = (_of_book(fixtures, book, target.selection) for book in books)
        own_fair, its_fair = (markets.fair(fixtures, b, target.selection) for b in books[:0:-1])
        sources += [bet365, exchange.only(own_fair == its_fair), market]
    return sources, listed_price.quoted & ~for_this_bet & ~is_a_books


def _is_one_of_three(target: Target) -> bool:
    return isinstance(target, Outcome) and target.of_result


def _is_for(fixtures: Fixtures, target: Target, side: Side) -> Flags:
    """Whether a row's `price` is for this bet, as far as its own `side` and `target` say."""
    other_side = fixtures.categories("side").read(lambda t: key(t) in set(get_args(Side)) - {side})
    other_target = fixtures.filled("break_even") & (fixtures.texts("target") != target.name)
    is_for: Flags = (other_side == 0) & ~other_target & (not _is_one_of_three(target))
    return is_for


def _named(fixtures: Fixtures, name: str, target: Target, side: Side) -> _Source:
    odds, column = odds_column(name), fixtures.find(name)
    book = BOOK_NAMES.get(key(name)) or (odds.book if odds and not odds.closing else None)
    book = OWN if key(name) == OWN.name else book
    if book and side == "lay":
        raise UsageError(
            f"{option('books', [name])} has odds to back, and a lay needs a lay price. Leave it out"
        )
    quoting = [
        b for b in (OWN, *BOOKS.values()) if markets.has_prices(fixtures, b, target.selection)
    ]
    if book in quoting:
        return _of_book(fixtures, book, target.subject)
    if column and not odds and _is_one_of_three(target):
        raise UsageError(f"{option('books', [name])}: {ONE_PRICE_FOR_THREE}")
    if column and not odds and book is not OWN:
        return _of_column(fixtures, column, book)
    choices = listed((book.name for book in quoting), "or", len(quoting))
    raise DataError(
        f"{option('books', [name])}: these matches have no such pre-match prices for "
        f"{target.name}. " + (f"Choose from {choices}" if quoting else "Add a price column instead")
    )
