"""The anchored method: the neighbours say how wrong the market was about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.features import markets
from knnbet.forecast.estimates import Ballot
from knnbet.matches.table import History

# Both are standard deviations on the logit scale.
_MOVE_SPREAD = 0.15  # Of one match's move to its closing price.
_PRIOR_SPREAD = 0.04  # Of the mean error on a kind of match, before any neighbour is heard.

_EXACT_STEP = 2.0**-23  # Ten million multiples of this, each under 100, add up exactly.


@dataclass(frozen=True)
class MarketErrors:
    """For some past matches: the market, its error on the logit scale, and that figure's weight."""

    market: Floats
    errors: Floats
    weights: Floats

    @classmethod
    def of(cls, history: History, selection: str, rows: Ints, won: Floats) -> "MarketErrors":
        """The move to the closing price measures an error far more sharply than the result does."""
        market = markets.quote(history, selection).probability[rows]
        moves = markets.moves(history, selection)[rows]
        variance, closed = market * (1 - market), ~np.isnan(moves)
        errors = np.where(closed, moves, (won - market) / variance)
        return cls(market, errors, np.where(closed, _MOVE_SPREAD**-2, variance))

    @cached_property
    def _terms(self) -> Floats:
        """Each weight and weighted error as one complex number, which halves the look-ups."""
        terms: Floats = self.weights + 1j * self.weights * self.errors
        return np.round(terms / _EXACT_STEP) * _EXACT_STEP

    def correction(self, ballot: Ballot) -> tuple[Floats, Floats]:
        """The neighbours' mean error, shrunk towards none, and its standard error."""
        total = ballot.total(self._terms.take(ballot.found.rows))
        precision = total.real + _PRIOR_SPREAD**-2
        return total.imag / precision, precision**-0.5
