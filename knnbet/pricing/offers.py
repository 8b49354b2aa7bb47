"""The price on offer for each fixture, and the commission on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.value import BASE_COMMISSION, EXCHANGE_COMMISSION, Bet, Side
from knnbet.errors import DataError
from knnbet.features import markets
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.prices import Offer, Prices
from knnbet.forecast.targets import Target
from knnbet.matches.names import PRICE_TAKEN
from knnbet.matches.table import Fixtures
from knnbet.messages import option
from knnbet.pricing import venues
from knnbet.pricing.terms import Terms
from knnbet.pricing.venues import Venue


@dataclass(frozen=True)
class Offers:
    """`cautious` is the same bet at the base rate wherever an exchange's rate was not stated.

    `outdated` marks a listed price that is older than the odds that were typed.
    """

    bet: Bet[Floats]
    cautious: Bet[Floats]
    book: Texts
    outdated: Flags
    prices: Prices
    notes: list[Note]
    is_quoted: bool


def offers(
    fixtures: Fixtures, target: Target, terms: Terms, is_one_of_several: bool = False
) -> Offers:
    """The best of the named books after commission, or else the first default that has a price.

    Pre-match odds are never offered in play, and a price to back is never offered to lay.
    """
    side, notes = terms.side, []
    own_rows = venues.own_price_rows(fixtures, target, is_one_of_several)
    found = [
        venues.named_venue(fixtures, name, target, side, is_one_of_several) for name in terms.books
    ]
    if not terms.books:
        found = venues.default_venues(fixtures, target, side, own_rows)
        unused = venues.has_other_bets_price(fixtures, side, own_rows)
        unknown = unused & venues.unknown_targets(fixtures, target)
        notes.append(Note.where(unused & ~unknown, Remark.OTHER_BETS_PRICE))
        notes.append(Note.where(unknown, Remark.UNKNOWN_TARGET, fixtures.texts("target")))
    else:
        has_exchange = fixtures.filled("back_price") | fixtures.filled("lay_price")
        notes.append(Note.where(has_exchange & ~own_rows, Remark.OTHER_BETS_PRICE))
    is_quoted = any(venue.quoted.any() for venue in found)
    before_kickoff = ~fixtures.filled("minute")
    found = [venue.only(before_kickoff) if venue.is_listed else venue for venue in found]

    stated = np.array([_stated_commission(venue, found, terms) for venue in found])
    each = [_offer(fixtures, venue, side, rate) for venue, rate in zip(found, stated, strict=True)]
    on_exchange = np.array([offer.on_exchange for offer in each])
    if terms.usual_commission is not None:
        stated = np.where(np.isnan(stated) & on_exchange, terms.usual_commission, stated)
    rates = np.where(np.isnan(stated), np.where(on_exchange, EXCHANGE_COMMISSION, 0), stated)
    prices = np.array([venue.prices for venue in found])
    if terms.books:
        chosen = np.nan_to_num(Bet(side, prices, rates).fair_chance, nan=np.inf).argmin(axis=0)
    else:
        chosen = np.array([venue.quoted for venue in found]).argmax(axis=0)

    def of_chosen(columns: Any) -> NDArray[Any]:
        return np.take_along_axis(np.asarray(columns), chosen[None], axis=0)[0]  # type: ignore[no-any-return]

    price, rate = of_chosen(prices), of_chosen(rates)
    taken = Offer(price, of_chosen(on_exchange), of_chosen([offer.at_kickoff for offer in each]))
    is_assumed = taken.on_exchange & np.isnan(of_chosen(stated))
    is_unnamed = of_chosen([~venue.is_bookmaker & ~venue.is_exchange for venue in found])
    notes.append(Note.where(is_unnamed & ~taken.on_exchange & ~np.isnan(price), Remark.BOOKMAKER))
    outdated = np.array([venue.is_outdated for venue in found])[chosen] & ~np.isnan(price)
    notes.append(Note.where(outdated, Remark.OUTDATED))
    return Offers(
        bet=Bet(side, price, rate),
        cautious=Bet(side, price, np.where(is_assumed, BASE_COMMISSION, rate)),
        book=np.where(np.isnan(price), "", of_chosen([venue.names for venue in found])),
        outdated=outdated,
        prices=Prices(
            side, taken, each if terms.books else [taken], *venues.exchange_pair(fixtures, own_rows)
        ),
        notes=notes,
        is_quoted=is_quoted,
    )


def _stated_commission(venue: Venue, among: list[Venue], terms: Terms) -> Floats:
    """A rate that the user types is the exchange's, unless only bookmakers are quoted."""
    if terms.commission is None:
        return venue.commission
    only_bookmakers = not any((other.quoted & ~other.is_bookmaker).any() for other in among)
    return np.where(~venue.is_bookmaker | only_bookmakers, terms.commission, np.nan)


def _offer(fixtures: Fixtures, venue: Venue, side: Side, stated_commission: Floats) -> Offer:
    """A price that is nobody's is taken for an exchange's, the safe side, unless it is free.

    Only an exchange takes a lay.
    """
    on_exchange: Flags = venue.is_exchange | (~venue.is_bookmaker & (stated_commission != 0))
    on_exchange |= side == "lay"
    at_kickoff = markets.is_late(fixtures, PRICE_TAKEN) & (not venue.is_listed)
    return Offer(venue.prices, on_exchange, at_kickoff)


def check_priced(fixtures: Fixtures, found: list[Offers], terms: Terms) -> None:
    """A lay, or a book that was asked for by name, must have a price for something."""
    if not len(fixtures) or any(each.is_quoted for each in found):
        return
    if terms.side == "lay":
        raise DataError(
            "a lay needs a lay price, and odds to back are never used as one. "
            f"Give {option('price')}, or a lay_price column, for a single outcome"
        )
    if terms.books and len(found) > 1:
        raise DataError(
            f"{option('books', terms.books)}: these matches have no such prices. Choose another"
        )
