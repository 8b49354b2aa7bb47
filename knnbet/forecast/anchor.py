"""The anchored method: the neighbours say how wrong the market was about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.features import markets
from knnbet.forecast.estimates import Ballot
from knnbet.matches.table import History

_EXACT_STEP = 2.0**-23  # Millions of multiples of this, each under 1,000, add up exactly.
# Standard deviations on the logit scale: of an early price about its close, of the mean error on
# a kind of match before any neighbour is counted, and of what is left wrong at kick-off.
_OF_A_PRICE, _PRIOR, _AT_KICKOFF = 0.15, 0.04, 0.023


@dataclass(frozen=True)
class MarketErrors:
    """For some past matches: the market's error on the logit scale, and that figure's weight.

    The closing price measures the error far more sharply than the result does.
    """

    errors: Floats
    weights: Floats

    @classmethod
    def of(cls, history: History, selection: str, rows: Ints, won: Floats) -> "MarketErrors":
        market = markets.quote(history, selection).fair[rows]
        moves = markets.moves(history, selection)[rows]
        variance, by_price = market * (1 - market), ~np.isnan(moves)
        errors = np.where(by_price, moves, (won - market) / variance)
        weights = np.where(by_price, _OF_A_PRICE**-2, variance)
        return cls(np.nan_to_num(errors), np.nan_to_num(weights))

    @cached_property
    def _terms(self) -> Floats:
        """Each weight and weighted error as one complex number, which halves the look-ups."""
        terms: Floats = self.weights + 1j * self.weights * self.errors
        return np.round(terms / _EXACT_STEP) * _EXACT_STEP

    def correction(self, ballot: Ballot, share: Floats) -> tuple[Floats, Floats]:
        """A `share` of the neighbours' mean error, shrunk towards none, and its standard error.

        The less of it that is applied, the more of the market's own error is left.
        """
        total = ballot.total(self._terms.take(ballot.found.rows))
        precision, left = total.real + _PRIOR**-2, _AT_KICKOFF * np.maximum(1 - share, 0)
        return share * total.imag / precision, np.hypot(share * precision**-0.5, left)
