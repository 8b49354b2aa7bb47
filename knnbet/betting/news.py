"""How far a market has yet to move, and what one more price says of the chance.

Everything is on the logit scale. A price's *length* is the log of its winnings, or minus that for
a lay, so that a longer price is always the better one.
"""

from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats

# The variance of the move still to come, at some hours before kick-off.
_HOURS = np.array([0, 1, 3.5, 7, 23, 47, 75, 336])
_TO_COME = np.array([0, 3.5, 12, 14.5, 22, 28, 31, 45]) / 1000
_DAY_BEFORE, _LONGEST_MEASURED = 24, 75

# The variances of a price about the truth. A whole market's shrinks as kick-off nears.
BOOKMAKER_NOISE, _EXCHANGE_NOISE = 0.004, 0.00083
_LEAST_MARKET_NOISE, _MARKET_NOISE_A_MOVE = 0.0004, 0.07
_SCORELINE_PRICE_NOISE = 0.0025
# Any more weight than these, and a longer price could have a worse EV.
_MOST_FOR_A_BOOKMAKER, _MOST = 0.85, 0.93


def move_to_come(hours_left: Floats) -> Floats:
    to_come: Floats = np.interp(hours_left, _HOURS, _TO_COME)
    return to_come


def share_of_correction(hours_left: Floats) -> Floats:
    """The share of a usual move that is still to come. It is 1 a day before kick-off."""
    usual = move_to_come(np.array(_DAY_BEFORE, float))
    return move_to_come(np.minimum(hours_left, _LONGEST_MEASURED)) / usual


def market_noise(to_come: Floats) -> Floats:
    return _LEAST_MARKET_NOISE + _MARKET_NOISE_A_MOVE * to_come


class Evidence(NamedTuple):
    """What is known of a market when a price is set against it. These three are variances."""

    to_come: Floats  # Its move, from when it was seen until kick-off.
    moved: Floats  # The part of that which has happened since.
    guessed: Floats  # The error of a chance that comes from scorelines and has no market.


class News(NamedTuple):
    """A price moves the chance against the bet by `weight` times its length beyond the `usual`.

    Beyond the `kink` it counts for `extra` more.
    """

    usual: Floats
    weight: Floats
    kink: Floats
    extra: Floats

    @classmethod
    def of(cls, market: Evidence, usual: Floats, on_exchange: Flags, listed: Floats) -> "News":
        """Weigh a price against a market by their precisions.

        Bookmakers err together, so a bookmaker's price can tell only how far the market has moved.
        An exchange's can tell of the market's own error too, but only if it is generous, since it
        may be short for want of money. Where the same bookmaker's price was `listed` beside the
        market, a drift from that is news at once, and its old gap to the market only by degrees.
        """
        to_come, moved, guessed = market
        by_age = np.minimum(moved / (moved + BOOKMAKER_NOISE), _MOST_FOR_A_BOOKMAKER)
        doubt = moved + market_noise(to_come)
        if_generous = np.maximum(
            np.where(on_exchange, doubt / (doubt + _EXCHANGE_NOISE), 0),
            (moved + guessed) / (moved + guessed + _SCORELINE_PRICE_NOISE) * (guessed > 0),
        )
        was_listed = ~np.isnan(listed) & (if_generous == 0) & (moved > 0)
        by_degrees = _MOST_FOR_A_BOOKMAKER * moved / np.where(was_listed, to_come, 1)
        weight = np.where(was_listed, by_degrees, by_age)
        beyond = np.where(was_listed, _MOST_FOR_A_BOOKMAKER, np.clip(if_generous, weight, _MOST))
        return cls(usual, weight, np.where(was_listed, listed, usual), beyond - weight)

    def in_price(self, length: Floats) -> Floats:
        """How far a price moves the chance against the bet."""
        return self.weight * (length - self.usual) + self.extra * np.maximum(length - self.kink, 0)

    def to_cover(self, length: Floats) -> Floats:
        """The length of the price that is as good as this one, once its own news is heard."""
        below = (length - self.weight * self.usual) / (1 - self.weight)
        return below + self.extra * np.maximum(below - self.kink, 0) / (
            1 - self.weight - self.extra
        )
