"""The prices at which a bet is offered, which a forecast takes as evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.value import Side


@dataclass(frozen=True)
class Offer:
    """A price for each fixture, or NaN. `at_kickoff` marks one that was seen after its market."""

    price: Floats
    on_exchange: Flags
    at_kickoff: Flags


@dataclass(frozen=True)
class Prices:
    """The prices for one bet on each fixture, besides the books that are listed with it.

    `taken` is the best of those `offered`. `back` and `lay` are an exchange's two prices.
    """

    side: Side
    taken: Offer
    offered: Sequence[Offer]
    back: Floats
    lay: Floats

    @classmethod
    def none(cls, fixtures: int) -> "Prices":
        unknown, never = np.full(fixtures, np.nan), np.zeros(fixtures, bool)
        return cls("back", nothing := Offer(unknown, never, never), [nothing], unknown, unknown)
