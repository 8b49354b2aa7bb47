"""The anchored method: the neighbours say how wrong the market was about them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.margin import logit
from knnbet.features import markets
from knnbet.forecast.estimates import Ballot
from knnbet.matches.table import History

_EXACT_STEP = 2.0**-23  # Millions of multiples of this, each under 1,000, add up exactly.
_WIDEST_GAP = 0.3


class Spreads(NamedTuple):
    """Standard deviations on the logit scale."""

    of_a_price: float  # Of one match's price about the better one that it is judged by.
    prior: float  # Of the mean error on a kind of match, before any neighbour is heard.
    unseen: float  # Of the error that no number of neighbours can show.


EARLY = Spreads(of_a_price=0.15, prior=0.04, unseen=0.0)
LATE = Spreads(of_a_price=0.04, prior=0.015, unseen=0.018)


@dataclass(frozen=True)
class MarketErrors:
    """For some past matches: the market's error on the logit scale, and that figure's weight.

    A better price measures the error far more sharply than the result does. For early odds that is
    the closing price, and for late ones the sharp book's. `gaps` has just those errors.
    """

    errors: Floats
    weights: Floats
    gaps: Floats
    spreads: Spreads

    @classmethod
    def of(
        cls, history: History, selection: str, rows: Ints, won: Floats, late: bool = False
    ) -> "MarketErrors":
        gaps: Floats
        if late:
            market, sharp = (figure[rows] for figure in markets.at_kickoff(history, selection))
            gaps, spreads = np.clip(logit(sharp) - logit(market), -_WIDEST_GAP, _WIDEST_GAP), LATE
        else:
            market = markets.quote(history, selection).probability[rows]
            gaps, spreads = markets.moves(history, selection)[rows], EARLY
        variance, by_price = market * (1 - market), ~np.isnan(gaps)
        errors = np.where(by_price, gaps, (won - market) / variance)
        weights = np.where(by_price, spreads.of_a_price**-2, variance)
        # A match with no price at kick-off says nothing about such prices.
        return cls(np.nan_to_num(errors), np.nan_to_num(weights), gaps, spreads)

    @cached_property
    def _terms(self) -> Floats:
        """Each weight and weighted error as one complex number, which halves the look-ups."""
        terms: Floats = self.weights + 1j * self.weights * self.errors
        return np.round(terms / _EXACT_STEP) * _EXACT_STEP

    def correction(self, ballot: Ballot) -> tuple[Floats, Floats]:
        """The neighbours' mean error, shrunk towards none, and its standard error."""
        total = ballot.total(self._terms.take(ballot.found.rows))
        precision = total.real + self.spreads.prior**-2
        return total.imag / precision, np.hypot(precision**-0.5, self.spreads.unseen)
