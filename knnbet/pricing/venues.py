"""The places at which a bet could be struck: the books that fixtures list, and their own prices."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.value import EXCHANGE_COMMISSION, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.forecast.targets import Target, built_in_target
from knnbet.matches.books import (
    BOOK_NAMES,
    BOOKS,
    HANDICAP_MARKET,
    OWN,
    PRICES,
    Book,
    book_named,
    odds_column,
    odds_columns,
)
from knnbet.matches.columns import any_filled
from knnbet.matches.days import day_of
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures
from knnbet.messages import listed, option

ONE_PRICE_FOR_THREE = "one price cannot serve the result's three outcomes. Give each one's odds"
ONE_PRICE_FOR_SEVERAL = "one price cannot serve several bets. Give each one's odds, or ask for one"


@dataclass(frozen=True)
class Venue:
    """Somewhere to bet on each fixture. A row can be `quoted` there and have no usable price.

    A price is a bookmaker's, an exchange's, or neither if nothing says whose it is. `commission`
    has any rate that the row itself states.
    """

    names: Texts
    prices: Floats
    quoted: Flags
    is_bookmaker: Flags
    is_exchange: Flags
    commission: Floats
    is_listed: bool  # Whether these are odds published with the fixture, before kick-off.
    is_outdated: bool = False  # Whether the user has typed newer odds.

    def only(self, rows: Flags) -> "Venue":
        return replace(self, prices=np.where(rows, self.prices, np.nan), quoted=self.quoted & rows)


def default_venues(fixtures: Fixtures, target: Target, side: Side, own_rows: Flags) -> list[Venue]:
    """In the order of choice: the row's own price, Bet365, the market, and then an exchange."""
    venues = [_own_price(fixtures, side).only(own_rows)]
    if side == "lay" or not target.selection:
        return venues
    selection = target.selection
    market = _of_book(fixtures, OWN, selection)
    exchanges = [
        _of_book(fixtures, book, selection)
        for book in markets.EXCHANGES
        if markets.has_prices(fixtures, book, selection)
    ]
    # Where an exchange is the only book, the market's odds are its own, and it still charges.
    as_market = [exchange.only(exchange.prices == market.prices) for exchange in exchanges]
    return [*venues, _of_book(fixtures, markets.BET365, selection), *as_market, market, *exchanges]


def named_venue(
    fixtures: Fixtures, name: str, target: Target, side: Side, is_one_of_several: bool
) -> Venue:
    """The book, or the column of prices, that the user asked for."""
    odds, column, asked = odds_column(name), fixtures.find(name), option("books", [name])
    book = book_named(name) or (odds.book if odds and not odds.closing else None)
    if book and side == "lay":
        raise UsageError(f"{asked} has odds to back, and a lay needs a lay price. Leave it out")
    if book and len(fixtures) and fixtures.days.min() >= day_of(book.stale_from):
        raise DataError(
            f"{asked}: its published prices are stale from {book.stale_from}, and are not used. "
            f"Give a price that you have seen with {option('price')}, or in a price column"
        )
    books = (OWN, *BOOKS.values())
    quoting = [each for each in books if markets.has_prices(fixtures, each, target.selection)]
    # On a sheet of several bets, a book need not price every one.
    if book in quoting or (book and is_one_of_several and not target.of_result and not column):
        return _of_book(fixtures, book, target.subject)
    if column and not odds and is_one_of_several:
        raise UsageError(
            f"{asked}: {ONE_PRICE_FOR_THREE if target.of_result else ONE_PRICE_FOR_SEVERAL}"
        )
    if column and not odds and book is not OWN:
        return _of_column(fixtures, column, book)
    choices = listed((book.name for book in quoting), "or", len(quoting))
    raise DataError(
        f"{asked}: these matches have no such pre-match prices for {target.name}. "
        + (f"Choose from {choices}" if quoting else "Add a price column instead")
    )


def own_price_rows(fixtures: Fixtures, target: Target, is_one_of_several: bool) -> Flags:
    """The rows whose own prices are for this bet: by their `target`, or else as the only one."""

    def bet_named(text: str) -> str:
        named = built_in_target(text)
        return named.name if named else text if key(text) == key(target.name) else ""

    stated = fixtures.categories("target").relabelled(bet_named).texts()
    unstated = (stated == "") & ~fixtures.were_scored & ~unknown_targets(fixtures, target)
    is_named = stated == target.name
    if target.selection in HANDICAP_MARKET:
        is_named |= stated == target.names_in(fixtures)[0]
    rows: Flags = (is_named | (unstated & (not is_one_of_several))) & target.is_binary
    return rows


def unknown_targets(fixtures: Fixtures, target: Target) -> Flags:
    """The rows whose `target` names no bet that is known. A number is some label of the user's."""

    def is_unknown(text: str) -> bool:
        is_known = built_in_target(text) or key(text) == key(target.name)
        return any(map(str.isalpha, text)) and not is_known

    return fixtures.categories("target").where(is_unknown)


def exchange_pair(fixtures: Fixtures, own_rows: Flags) -> tuple[Floats, Floats]:
    back, lay = (np.where(own_rows, fixtures.prices(f"{s}_price"), np.nan) for s in get_args(Side))
    return back, lay


def has_other_bets_price(fixtures: Fixtures, side: Side, own_rows: Flags) -> Flags:
    """Which rows have a price of their own that is for some other bet."""
    has_price = fixtures.filled(f"{side}_price") | _gave_price(fixtures)
    return has_price & ~(_own_price(fixtures, side).quoted & own_rows)


def _own_price(fixtures: Fixtures, side: Side) -> Venue:
    """A row's `price`, unless that is for the other side, or its `back_price` or `lay_price`.

    Beside a lay price, a `price` is taken to be one to back. On a scored sheet it is a copy.
    """
    other_sides = set(get_args(Side)) - {side}
    for_other_side = fixtures.categories("side").read(lambda text: key(text) in other_sides) == 1
    venue = _of_column(fixtures, "price").only(_gave_price(fixtures) & ~for_other_side)
    if fixtures.find(f"{side}_price"):
        sided = _of_column(fixtures, f"{side}_price")
        is_copy = fixtures.were_scored & ~fixtures.filled("input_book")
        venue = _either(sided.quoted & (~venue.quoted | is_copy | (side == "lay")), sided, venue)
    return venue


def _either(use_first: Flags, first: Venue, second: Venue) -> Venue:
    columns = {
        name: np.where(use_first, column, getattr(second, name))
        for name, column in vars(first).items()
        if isinstance(column, np.ndarray)
    }
    return replace(first, **columns)  # type: ignore[arg-type]


def _gave_price(fixtures: Fixtures) -> Flags:
    """Where the `price` is the user's, and not a book's that knnbet chose on an earlier run."""
    is_users = np.isin(fixtures.texts("book"), PRICES) | ~fixtures.were_scored
    named = fixtures.categories("input_book")
    for label in named.used:
        if book := BOOK_NAMES.get(key(label)):
            columns = (
                n for n, o in odds_columns(tuple(fixtures.columns)).items() if o.book is book
            )
            is_listed = any_filled(fixtures.columns, columns, len(fixtures))
            is_users |= (
                (named.texts() == label) & (fixtures.texts("book") == book.name) & ~is_listed
            )
    return fixtures.filled("price") & is_users


def _of_book(fixtures: Fixtures, book: Book, selection: str) -> Venue:
    prices = markets.prices(fixtures, book, selection)
    charges = np.full(len(fixtures), book.kind == "exchange")
    is_for_own_price = fixtures.were_scored | fixtures.filled("price")
    rate = np.where(charges & ~is_for_own_price, fixtures.numbers("commission"), np.nan)
    names = repeated(book.name, len(fixtures))
    is_outdated = markets.is_outdated(fixtures, book, selection)
    return Venue(names, prices, ~np.isnan(prices), ~charges, charges, rate, True, is_outdated)


def _of_column(fixtures: Fixtures, column: str, book: Book | None = None) -> Venue:
    """A column of prices. Each is its `book`'s, or else that of the book that its row names."""
    stated = fixtures.categories("book")
    named = [BOOK_NAMES.get(key(label)) if column in PRICES else book for label in stated.labels]
    is_one_of_pair = column in PRICES and column != "price"
    books = [None if is_one_of_pair and each not in markets.EXCHANGES else each for each in named]
    names = [each.name if each and not book else column for each in books]
    is_exchange = np.array([is_one_of_pair or each in markets.EXCHANGES for each in books])
    is_bookmaker = np.array([each is not None for each in books]) & ~is_exchange
    rate = fixtures.numbers("commission")
    was_assumed = fixtures.were_scored & ((rate == EXCHANGE_COMMISSION) | ~_gave_price(fixtures))
    return Venue(
        names=np.array(names, object).take(stated.codes),
        prices=fixtures.prices(column),
        quoted=fixtures.filled(column),
        is_bookmaker=is_bookmaker.take(stated.codes),
        is_exchange=is_exchange.take(stated.codes),
        commission=np.where(was_assumed, np.nan, rate),
        is_listed=book is not None,
    )
