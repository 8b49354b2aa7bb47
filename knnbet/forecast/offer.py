"""The price at which a bet is offered, which a forecast also takes as evidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.value import BASE_COMMISSION, Bet

GIVEN = "given"


@dataclass(frozen=True, kw_only=True)
class Offer:
    """One bet on each fixture. A fixture with no price for it has NaN."""

    bet: Bet[Floats]
    book: Texts
    on_exchange: Flags
    source: Texts  # The book or column that the price was copied from, or else `GIVEN`.
    is_listed: Flags  # The price is from a book's published odds, and is not the user's own.
    is_rate_assumed: Flags
    seen: Floats
    as_listed: Floats  # The same book's price when the market was seen, if that is known.
    back: Floats  # An exchange's two prices for the bet, whether or not either is taken.
    lay: Floats
    pair_seen: Floats
    is_outdated: Flags  # The price was seen before the market was.
    is_boosted: Flags
    on_later_goals: Flags  # A handicap struck in play at a bookmaker, so goals so far do not count.
    is_best_of_all: Flags  # No book was named, and the price is the best of every bookmaker's.

    @classmethod
    def none(cls, fixtures: int) -> "Offer":
        unknown, never = np.full(fixtures, np.nan), np.zeros(fixtures, bool)
        return cls(
            bet=Bet("back", unknown, np.zeros(fixtures)),
            book=repeated("", fixtures),
            on_exchange=never,
            source=repeated("", fixtures),
            is_listed=never,
            is_rate_assumed=never,
            seen=unknown,
            as_listed=unknown,
            back=unknown,
            lay=unknown,
            pair_seen=unknown,
            is_outdated=never,
            is_boosted=never,
            on_later_goals=never,
            is_best_of_all=never,
        )

    @property
    def price(self) -> Floats:
        return self.bet.price

    @property
    def sign(self) -> Floats:
        """1 where a higher probability is better for the bet, and -1 where it is worse."""
        return np.where(self.bet.laid, -1.0, 1.0)

    @cached_property
    def cautious(self) -> Bet[Floats]:
        """The bet at the base rate, wherever an exchange's rate was not stated."""
        is_unsure = self.is_rate_assumed & self.on_exchange
        rate = np.where(is_unsure, BASE_COMMISSION, self.bet.commission)
        return replace(self.bet, commission=rate)
