"""Choosing the price for a bet on each fixture: the row's own, or one that a book lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.stakes import Staking
from knnbet.betting.value import Bet, Commission, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.forecast.offer import GIVEN, Offer
from knnbet.forecast.settings import check_choice
from knnbet.forecast.targets import Target
from knnbet.matches.books import (
    BOOKS,
    HANDICAP,
    HANDICAP_MARKET,
    OWN,
    PRICES,
    Book,
    book_named,
    odds_column,
)
from knnbet.matches.days import day_of
from knnbet.matches.names import COMMISSION, IS_PRICE_KEPT, is_yes
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures
from knnbet.matches.timing import AT_ONCE, timing_of
from knnbet.messages import listed, option

ONE_PRICE_FOR_THREE = "one price cannot serve the result's three outcomes. Give each one's odds"
ONE_PRICE_FOR_SEVERAL = "one price cannot serve several bets. Give each one's odds, or ask for one"

_MANY_BOOKS = 4


@dataclass(frozen=True)
class Terms:
    """The terms on which the user bets. Without a `side`, each row has its own."""

    side: Side | None = None
    books: tuple[str, ...] = ()
    commission: Commission = field(default_factory=Commission)
    staking: Staking | None = None

    def __post_init__(self) -> None:
        check_choice("side", self.side, get_args(Side))

    @property
    def takes_the_best_of_many(self) -> bool:
        """Whether each price is the best of more books than an account can keep up."""
        return len(self.books) >= _MANY_BOOKS or markets.BEST in map(book_named, self.books)


class _Candidate(NamedTuple):
    """Somewhere to bet on each fixture. A row can be `quoted` there and have no usable price.

    A price is a bookmaker's, an exchange's, or neither if nothing says whose it is.
    """

    book: Texts
    source: Texts
    price: Floats
    quoted: Flags
    at_bookmaker: Flags
    at_exchange: Flags
    stated_rate: Floats
    is_listed: Flags
    seen: Floats

    def only(self, rows: Flags) -> "_Candidate":
        return self._replace(price=np.where(rows, self.price, np.nan), quoted=self.quoted & rows)


def offer_for(fixtures: Fixtures, target: Target, terms: Terms, is_own: Flags) -> Offer:
    """The best of the named books after commission, or else the first default that has a price.

    `is_own` marks the rows whose own prices are for this bet. Pre-match odds are never offered in
    play, and a price to back is never offered to lay.
    """
    side = _sides(fixtures, terms)
    laid = np.broadcast_to(side == "lay", len(fixtures))
    own = _own_price(fixtures, laid).only(is_own)
    books = [_named(fixtures, name, target) for name in terms.books] or _defaults(fixtures, target)
    takes_listed = ~laid & ~fixtures.filled("minute")
    books = [book.only(takes_listed | ~book.is_listed) for book in books]
    if terms.books:
        own = own.only(fixtures.filled(IS_PRICE_KEPT))
    each = _Candidate(*map(np.array, zip(own, *books, strict=True)))
    rates, is_assumed = terms.commission.rate(each.at_bookmaker, each.stated_rate)
    timing, selection = timing_of(fixtures), target.selection or ""
    market_seen = timing.seen(selection)
    is_current = each.quoted & ~(each.seen < market_seen - AT_ONCE)
    is_current[0] = own.quoted
    place = (2 * is_current + each.quoted).argmax(axis=0)
    if terms.books:
        needed = np.nan_to_num(Bet(side, each.price, rates).fair_chance + ~is_current, nan=np.inf)
        place = np.where(own.quoted, 0, 1 + needed[1:].argmin(axis=0))
    chosen = place, np.arange(len(fixtures))
    taken, rate = _Candidate(*(column[chosen] for column in each)), rates[chosen]

    # A price that is nobody's is taken for an exchange's, the safe side, unless it is free.
    is_free = (taken.stated_rate == 0) | (terms.commission.typed == 0)
    back, lay = (np.where(is_own, fixtures.prices(f"{s}_price"), np.nan) for s in get_args(Side))
    if terms.books:
        at_exchanges = np.fmax.reduce(np.where(each.at_exchange & is_current, each.price, np.nan))
        back = np.where(np.isnan(back) & np.isnan(lay) & ~laid, at_exchanges, back)
    has_price = ~np.isnan(taken.price)
    return Offer(
        bet=Bet(side, taken.price, rate),
        book=np.where(has_price, taken.book, ""),
        on_exchange=laid | taken.at_exchange | (~taken.at_bookmaker & ~is_free),
        source=np.where(taken.quoted, taken.source, ""),
        is_listed=taken.is_listed,
        is_rate_assumed=is_assumed[chosen],
        seen=np.where(has_price, taken.seen, np.nan),
        as_listed=np.where(laid, np.nan, _as_listed(fixtures, selection, taken, market_seen)),
        back=back,
        lay=lay,
        pair_seen=timing.price_seen,
        is_outdated=has_price & (taken.seen < market_seen - AT_ONCE) & taken.is_listed,
        is_boosted=is_own & ~taken.is_listed & fixtures.categories("boost").where(is_yes),
    )


def _as_listed(
    fixtures: Fixtures, selection: str, taken: _Candidate, market_seen: Floats
) -> Floats:
    """Each price as its own book had it when the market was seen, or NaN."""
    listed = np.where(taken.seen <= market_seen, taken.price, np.nan)
    for name in set(taken.book[taken.seen > market_seen].tolist()):
        if book := book_named(name):
            price, seen = _listed_prices(fixtures, book, selection, until=market_seen)
            is_its_own = (taken.book == name) & (seen >= market_seen - AT_ONCE) & np.isnan(listed)
            listed = np.where(is_its_own, price, listed)
    return listed


def _listed_prices(
    fixtures: Fixtures, book: Book, selection: str, until: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """A book's newest price for each fixture, and when it was seen."""
    price, seen = np.full((2, len(fixtures)), np.nan)
    for odds, when in timing_of(fixtures).listings:
        theirs = markets.prices(odds, book, selection)
        is_newer = ~np.isnan(theirs) & (when <= until) & ~(when <= seen)
        if selection in HANDICAP_MARKET:
            is_newer &= odds.numbers(HANDICAP) == fixtures.numbers(HANDICAP)
        price, seen = np.where(is_newer, theirs, price), np.where(is_newer, when, seen)
    return price, seen


def _has_prices(fixtures: Fixtures, book: Book, selection: str | None) -> bool:
    listings = timing_of(fixtures).listings
    return any(markets.has_prices(odds, book, selection) for odds, _ in listings)


def _sides(fixtures: Fixtures, terms: Terms) -> Side | Texts:
    laid = fixtures.categories("side").where(lambda text: key(text) == "lay")
    if terms.side or not laid.any():
        return terms.side or "back"
    return np.where(laid, "lay", "back").astype(object)


def _defaults(fixtures: Fixtures, target: Target) -> list[_Candidate]:
    """In the order of choice: Bet365, the market, and then an exchange."""
    selection = target.selection or ""
    market = _of_book(fixtures, OWN, selection)
    exchanges = [
        _of_book(fixtures, book, selection)
        for book in markets.EXCHANGES
        if _has_prices(fixtures, book, selection)
    ]
    # Where an exchange is the only book, the market's odds are its own, and it still charges.
    as_market = [exchange.only(exchange.price == market.price) for exchange in exchanges]
    return [_of_book(fixtures, markets.BET365, selection), *as_market, market, *exchanges]


def _named(fixtures: Fixtures, name: str, target: Target) -> _Candidate:
    """The book, or the column of prices, that the user asked for."""
    book, column = _book_or_column(fixtures, name, target)
    if column:
        return _of_column(fixtures, column, book)
    return _of_book(fixtures, book or OWN, target.selection or "")


def _book_or_column(fixtures: Fixtures, name: str, target: Target) -> tuple[Book | None, str]:
    """A column that is named after a book is that book's price."""
    odds = odds_column(name)
    book = book_named(name) or (odds.book if odds and not odds.closing else None)
    is_listed = book and (book is OWN or _has_prices(fixtures, book, target.selection))
    return book, "" if odds or is_listed else fixtures.find(name) or ""


def _own_price(fixtures: Fixtures, laid: Flags) -> _Candidate:
    """A row's `price`, unless that is for the other side, or its `back_price` or `lay_price`.

    Beside a lay price, a `price` is taken to be one to back.
    """
    sides = fixtures.categories("side").relabelled(key).texts()
    is_for_other_side = sides == np.where(laid, "back", "lay")
    price = _of_column(fixtures, "price").only(~is_for_other_side)
    for name, rows in (("back_price", ~laid & ~price.quoted), ("lay_price", laid)):
        if fixtures.find(name):
            sided = _of_column(fixtures, name)
            rows = rows & sided.quoted & ~(price.quoted & fixtures.filled(IS_PRICE_KEPT))
            price = _Candidate(*(np.where(rows, *pair) for pair in zip(sided, price, strict=True)))
    return price


def _of_book(fixtures: Fixtures, book: Book, selection: str) -> _Candidate:
    """A row's rate is for its own price, or without one, for its book or an exchange."""
    (price, seen), count = _listed_prices(fixtures, book, selection), len(fixtures)
    at_exchange = np.full(count, book.kind == "exchange")
    is_its_book = fixtures.categories("book").where(lambda name: book_named(name) is book)
    is_stated = (at_exchange | is_its_book) & ~fixtures.filled("price")
    return _Candidate(
        book=repeated(book.name, count),
        source=repeated(book.name, count),
        price=price,
        quoted=~np.isnan(price),
        at_bookmaker=~at_exchange,
        at_exchange=at_exchange,
        stated_rate=np.where(is_stated, fixtures.numbers(COMMISSION), np.nan),
        is_listed=np.ones(count, bool),
        seen=seen,
    )


def _of_column(fixtures: Fixtures, column: str, book: Book | None = None) -> _Candidate:
    """A column of prices. Each is its `book`'s, or else that of the book that its row names."""
    stated, is_one_of_pair = fixtures.categories("book"), column in PRICES[1:]
    books = [book_named(label) if column in PRICES else book for label in stated.labels]
    books = [None if is_one_of_pair and each not in markets.EXCHANGES else each for each in books]
    names = [
        (each.name if each else label) if column == "price" or (each and not book) else ""
        for each, label in zip(books, stated.labels, strict=True)
    ]
    at_exchange = np.array([is_one_of_pair or each in markets.EXCHANGES for each in books])
    at_bookmaker = np.array([each is not None for each in books]) & ~at_exchange
    return _Candidate(
        book=np.array([name or column for name in names], object).take(stated.codes),
        source=repeated(GIVEN if column == "price" else column, len(fixtures)),
        price=fixtures.prices(column),
        quoted=fixtures.filled(column),
        at_bookmaker=at_bookmaker.take(stated.codes),
        at_exchange=at_exchange.take(stated.codes),
        stated_rate=fixtures.numbers(COMMISSION),
        is_listed=np.full(len(fixtures), book is not None),
        seen=timing_of(fixtures).price_seen,
    )


def checked_terms(fixtures: Fixtures, bets: Sequence[Target], terms: Terms) -> Terms:
    """The terms, once each book that they name is known to have prices for these fixtures.

    A typed rate of commission is charged at bookmakers if nothing else is on offer.
    """
    for name in terms.books:
        _check_book(fixtures, name, bets, terms.side)
    laid = np.broadcast_to(_sides(fixtures, terms) == "lay", len(fixtures))
    found = [_named(fixtures, name, bet) for bet in bets for name in terms.books]
    if not terms.books:
        found = [each for bet in bets for each in _defaults(fixtures, bet) if terms.side != "lay"]
        found.append(_own_price(fixtures, laid))
    if len(fixtures) and not any(each.quoted.any() for each in found):
        if terms.side == "lay":
            raise DataError(
                "a lay needs a lay price, and odds to back are never used as one. "
                f"Give {option('price')}, or a lay_price column, for a single outcome"
            )
        if terms.books and len(bets) > 1:
            raise DataError(
                f"{option('books', terms.books)}: these matches have no such prices. Choose another"
            )
    at_bookmakers = not any((each.quoted & ~each.at_bookmaker).any() for each in found)
    return replace(terms, commission=replace(terms.commission, at_bookmakers=at_bookmakers))


def _check_book(fixtures: Fixtures, name: str, bets: Sequence[Target], side: Side | None) -> None:
    asked, first = option("books", [name]), bets[0]
    book, column = _book_or_column(fixtures, name, first)
    if book and side == "lay":
        raise UsageError(f"{asked} has odds to back, and a lay needs a lay price. Leave it out")
    if book and len(fixtures) and fixtures.days.min() >= day_of(book.stale_from):
        raise DataError(
            f"{asked}: its published prices are stale from {book.stale_from}, and are not used. "
            f"Give a price that you have seen with {option('price')}, or in a price column"
        )
    if column and len(bets) > 1:
        fault = ONE_PRICE_FOR_THREE if first.of_result else ONE_PRICE_FOR_SEVERAL
        raise UsageError(f"{asked}: {fault}")
    # On a sheet of several bets, a book need not price every one.
    if column or (book and len(bets) > 1 and not first.of_result):
        return
    for bet in bets:
        books = (OWN, *BOOKS.values())
        quoting = [each for each in books if _has_prices(fixtures, each, bet.selection)]
        if book not in quoting:
            choices = listed((each.name for each in quoting), "or", len(quoting))
            raise DataError(
                f"{asked}: these matches have no such pre-match prices for {bet.name}. "
                + (f"Choose from {choices}" if quoting else "Add a price column instead")
            )
