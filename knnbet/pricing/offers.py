"""Choosing the price for a bet on each fixture: the row's own, or one that a book lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.stakes import Staking
from knnbet.betting.value import Bet, Commission, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.forecast.offer import Offer
from knnbet.forecast.targets import Target
from knnbet.matches.books import (
    BOOKS,
    OWN,
    Book,
    book_named,
    odds_column,
)
from knnbet.matches.days import day_of
from knnbet.matches.named_bets import stated_sides
from knnbet.matches.names import IS_NO_DRAW, IS_PRICE_KEPT, is_yes
from knnbet.matches.table import Fixtures
from knnbet.matches.timing import AT_ONCE, HANDICAPS, group_of, timing_of
from knnbet.messages import check_choice, listed, option
from knnbet.pricing.quoted import BookPrices, Quoted, books_called, column_prices, own_price

ONE_PRICE_FOR_THREE = "one price cannot serve the result's three outcomes. Give each one's odds"
ONE_PRICE_FOR_SEVERAL = "one price cannot serve several bets. Give each one's odds, or ask for one"

_MANY_BOOKS = 4


@dataclass(frozen=True)
class Terms:
    """The terms on which the user bets. Without a `side`, each row has its own.

    `are_usual_books` says that the books are the user's for every question, and so give way to a
    row's own price, and need not all have prices.
    """

    side: Side | None = None
    books: tuple[str, ...] = ()
    are_usual_books: bool = True
    commission: Commission = field(default_factory=Commission)
    staking: Staking | None = None

    def __post_init__(self) -> None:
        check_choice("side", self.side, get_args(Side))

    @property
    def takes_the_best_of_many(self) -> bool:
        """Whether each price is the best of more books than an account can keep up."""
        return len(self.books) >= _MANY_BOOKS or markets.BEST in map(book_named, self.books)


def offer_for(fixtures: Fixtures, target: Target, terms: Terms, is_own: Flags) -> Offer:
    """The best of the named books after commission, or else the first default that has a price.

    `is_own` marks the rows whose own prices are for this bet. A price that is older than the market
    is taken only if there is no other.
    """
    side, timing = _sides(fixtures, terms), timing_of(fixtures)
    laid = np.broadcast_to(side == "lay", len(fixtures))
    market_seen = timing.seen(target.selection or "")
    own = own_price(fixtures, laid).only(is_own)
    if terms.books and not terms.are_usual_books:
        own = own.only(fixtures.filled(IS_PRICE_KEPT))
    compared, defaults = _on_offer(fixtures, target, terms, laid)
    each = Quoted(*map(np.array, zip(own, *compared, *defaults, strict=True)))
    rates, is_assumed = terms.commission.rate(each.at_bookmaker, each.stated_rate)

    # The lowest rank is taken: the row's own, then the best of those compared, then each default.
    ranks = np.ones(each.price.shape) * np.arange(len(each.price))[:, None]
    among = slice(1, 1 + len(compared))
    ranks[among] = np.nan_to_num(Bet(side, each.price[among], rates[among]).fair_chance, nan=1)
    is_old = each.is_listed & (each.seen < market_seen - AT_ONCE)
    place = np.where(each.is_quoted, ranks + len(ranks) * is_old, np.inf).argmin(axis=0)
    place = np.where(each.is_quoted.any(axis=0) | (not compared) | (not terms.books), place, 1)
    chosen = place, np.arange(len(fixtures))
    taken, has_price = (
        Quoted._make(column[chosen] for column in each),
        ~np.isnan(each.price[chosen]),
    )

    # A price that is nobody's is taken for an exchange's, the safe side, unless it is free.
    is_free = (taken.stated_rate == 0) | (terms.commission.typed == 0)
    back, lay = (np.where(is_own, fixtures.prices(f"{s}_price"), np.nan) for s in get_args(Side))
    if terms.books:
        at_exchanges = np.fmax.reduce(np.where(each.at_exchange & ~is_old, each.price, np.nan))
        back = np.where(np.isnan(back) & np.isnan(lay) & ~laid, at_exchanges, back)
    on_exchange = laid | taken.at_exchange | (~taken.at_bookmaker & ~is_free)
    is_live_handicap = fixtures.filled("minute") & (group_of(target.subject) == HANDICAPS)
    return Offer(
        bet=Bet(side, taken.price, rates[chosen]),
        book=np.where(has_price, taken.book, ""),
        on_exchange=on_exchange,
        source=np.where(taken.is_quoted, taken.source, ""),
        is_listed=taken.is_listed,
        is_rate_assumed=is_assumed[chosen],
        seen=np.where(has_price, taken.seen, np.nan),
        as_listed=_as_listed(fixtures, target.selection or "", taken, laid, market_seen),
        back=back,
        lay=lay,
        pair_seen=timing.price_seen,
        is_outdated=has_price & is_old[chosen],
        is_boosted=is_own & ~taken.is_listed & fixtures.categories("boost").where(is_yes),
        on_later_goals=is_live_handicap & has_price & ~on_exchange & ~fixtures.filled(IS_NO_DRAW),
        is_best_of_all=(place > 0)
        & (place <= len(compared))
        & (len(compared) > 1 and not terms.books),
    )


def _sides(fixtures: Fixtures, terms: Terms) -> Side | Texts:
    laid = stated_sides(fixtures) == "lay"
    if terms.side or not laid.any():
        return terms.side or "back"
    return np.where(laid, "lay", "back").astype(object)


def _on_offer(
    fixtures: Fixtures, target: Target, terms: Terms, laid: Flags
) -> tuple[list[Quoted], list[Quoted]]:
    """The prices of which the best is taken, and those that serve in turn if none is there.

    With no book named, the first are those in lists of prices, unless the row has newer odds.
    """
    selection = target.selection or ""
    prices = BookPrices(fixtures, selection, laid)
    if terms.books:
        named = (_named(fixtures, name, prices) for name in terms.books)
        return [each for found in named for each in found], []
    own_seen = timing_of(fixtures).listings[0].seen
    listed = (prices.at(book) for book in prices.in_lists if book.kind not in ("average", "best"))
    compared = [each.only((each.at_bookmaker | laid) & ~(each.seen < own_seen)) for each in listed]
    market = prices.at(OWN)
    exchanges = [prices.at(book) for book in markets.EXCHANGES if prices.has(book)]
    # Where an exchange is the only book, the market's odds are its own, and it still charges.
    as_market = [exchange.only(exchange.price == market.price) for exchange in exchanges]
    return compared, [prices.at(markets.BET365), *as_market, market, *exchanges]


def _named(fixtures: Fixtures, name: str, prices: BookPrices) -> list[Quoted]:
    """The book, a firm's books, or the column of prices that the user asked for."""
    books, column = _books_or_column(fixtures, name, prices)
    if column:
        return [column_prices(fixtures, column, *books[:1])]
    return [prices.at(book) for book in books]


def _books_or_column(fixtures: Fixtures, name: str, prices: BookPrices) -> tuple[list[Book], str]:
    """A column that is named after a book is that book's price."""
    odds = odds_column(name)
    books = [odds.book] if odds and not odds.closing else books_called(fixtures, name)
    if markets.BEST in books:
        books = [*books, *(book for book in prices.in_lists if book.kind in ("bookmaker", "sharp"))]
    is_listed = any(book is OWN or prices.has(book) for book in books)
    return books, "" if odds or is_listed else fixtures.find(name) or ""


def _as_listed(
    fixtures: Fixtures, selection: str, taken: Quoted, laid: Flags, market_seen: Floats
) -> Floats:
    """Each price as its own book had it when the market was seen, or NaN."""
    is_later = taken.seen > market_seen + AT_ONCE * taken.is_listed
    listed = np.where(is_later, np.nan, taken.price)
    prices = BookPrices(fixtures, selection, laid, until=market_seen + AT_ONCE)
    for name in set(taken.book[is_later].tolist()):
        for book in books_called(fixtures, name)[:1]:
            then = prices.at(book)
            is_its_own = is_later & (taken.book == name) & (then.seen >= market_seen - AT_ONCE)
            listed = np.where(is_its_own & (then.seen < taken.seen), then.price, listed)
    return listed


def checked_terms(fixtures: Fixtures, bets: Sequence[Target], terms: Terms) -> Terms:
    """The terms, once each book that they name is known to have prices for these fixtures.

    A typed rate of commission is charged at bookmakers if nothing else is on offer.
    """
    for name in () if terms.are_usual_books else terms.books:
        _check_book(fixtures, name, bets, terms)
    if terms.commission.typed is None and terms.side != "lay" and len(bets) * len(terms.books) < 2:
        return terms
    laid = np.broadcast_to(_sides(fixtures, terms) == "lay", len(fixtures))
    found = [q for bet in bets for kind in _on_offer(fixtures, bet, terms, laid) for q in kind]
    if terms.are_usual_books or fixtures.filled(IS_PRICE_KEPT).any():
        found.append(own_price(fixtures, laid))
    if len(fixtures) and not any(each.is_quoted.any() for each in found):
        if terms.side == "lay":
            raise DataError(
                "a lay needs a lay price, and odds to back are never used as one. "
                f"Give {option('price')}, or a lay_price column, for a single outcome"
            )
        if not terms.are_usual_books and len(bets) > 1:
            raise DataError(
                f"{option('books', terms.books)}: these matches have no such prices. Choose another"
            )
    at_bookmakers = not any((each.is_quoted & ~each.at_bookmaker).any() for each in found)
    return replace(terms, commission=replace(terms.commission, at_bookmakers=at_bookmakers))


def _check_book(fixtures: Fixtures, name: str, bets: Sequence[Target], terms: Terms) -> None:
    asked, first = option("books", [name]), bets[0]
    each = [
        BookPrices(fixtures, bet.selection or "", np.zeros(len(fixtures), bool)) for bet in bets
    ]
    (books, column), in_lists = _books_or_column(fixtures, name, each[0]), each[0].in_lists
    has_lays = any(book.kind == "exchange" and book in in_lists for book in books)
    if books and terms.side == "lay" and not has_lays and len(terms.books) == 1:
        raise UsageError(f"{asked} has odds to back, and a lay needs a lay price. Leave it out")
    for book in set(books) - set(in_lists):
        if len(fixtures) and fixtures.days.min() >= day_of(book.stale_from):
            raise DataError(
                f"{asked}: its published prices are stale from {book.stale_from}, and are not "
                f"used. Get today's with `knnbet odds`, or give one with {option('price')}"
            )
    if column and len(bets) > 1:
        fault = ONE_PRICE_FOR_THREE if first.of_result else ONE_PRICE_FOR_SEVERAL
        raise UsageError(f"{asked}: {fault}")
    # A book need not price every one of several bets, nor be in every list of prices.
    is_one_of_many = (len(bets) > 1 and not first.of_result) or (in_lists and len(terms.books) > 1)
    if column or (books and is_one_of_many):
        return
    for bet, prices in zip(bets, each, strict=True):
        if not any(map(prices.has, books)):
            quoting = [
                b.name for b in dict.fromkeys((OWN, *BOOKS.values(), *in_lists)) if prices.has(b)
            ]
            raise DataError(
                f"{asked}: these matches have no such pre-match prices for {bet.name}. "
                + (
                    f"Choose from {listed(quoting, 'or', len(quoting))}"
                    if quoting
                    else "Add a price column instead"
                )
            )
