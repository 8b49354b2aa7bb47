"""From grids to the probability of each selection, with its error.

A grid's own error is stated as `noise`: it is as wrong as a count of `1 / noise` matches would
be. Before kick-off that applies only to what the prices leave open, so the error is the prices'
own on a line that was given, and grows with the distance from one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.payoffs import is_decided, payoff
from knnbet.betting.record import wilson_interval
from knnbet.betting.scaling import PricedLines
from knnbet.betting.scorelines import CELLS, IS_RESULT, SCORES, by_result, exact_sums
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.scorelines.batches import Markets

_LEAST_CHANCE = 1e-9  # A score beyond the grid is not impossible.
_LEAST_VARIANCE = 1e-18
_RIDGE = 1e-5  # Keeps lines that say nearly the same thing from multiplying each other's errors.


@dataclass(frozen=True)
class Payoffs:
    """The shares of each selection's stake that win and lose, shape (selections, cells).

    A cell is the goals still to come, on top of `score`.
    """

    selections: Sequence[str]
    score: tuple[int, int]
    win: Floats
    loss: Floats

    @classmethod
    def of(cls, selections: Sequence[str], home: int, away: int) -> "Payoffs":
        paid = [payoff(name, SCORES[0] + home, SCORES[1] + away) for name in selections]
        win = np.array([each.win for each in paid]).reshape(-1, CELLS)
        loss = np.array([each.loss for each in paid]).reshape(-1, CELLS)
        return cls(selections, (home, away), win, loss)

    def take(self, places: Ints) -> "Payoffs":
        names = [self.selections[place] for place in places]
        return Payoffs(names, self.score, self.win[places], self.loss[places])

    def by_result(self, weights: Floats) -> Floats:
        """The weighted sums of `win` and of `loss` in each result: (2, 3, fixtures, selections)."""
        shares = np.array([self.win, self.loss])[:, None] * IS_RESULT[:, None]
        sums = exact_sums(weights, shares.reshape(-1, CELLS))
        return sums.reshape(len(weights), *shares.shape[:-1]).transpose(1, 2, 0, 3)

    @cached_property
    def decided(self) -> Floats:
        """1 or 0 for a selection that is already won or lost, and otherwise NaN."""
        decided = [is_decided(name, *self.score) for name in self.selections]
        return np.where(decided, self.win[:, 0], np.nan)


@dataclass(frozen=True)
class Chances:
    """The expected shares of a stake that win and lose, shape (fixtures, selections).

    `given_result` is the same two if the result is known, shape (2, 3, fixtures, selections).
    """

    payoffs: Payoffs
    grids: Floats
    given_result: Floats
    win: Floats
    loss: Floats

    @classmethod
    def of(cls, payoffs: Payoffs, grids: Floats, result: Floats) -> "Chances":
        """Summed result by result, so that a bet on one has the very figure that was given."""
        given_result = payoffs.by_result(grids) / _results(grids)
        win, loss = (result[:, :, None] * given_result).sum(axis=1)
        return cls(payoffs, grids, given_result, win, loss)

    @cached_property
    def fair(self) -> Floats:
        return np.clip(self.win / (self.win + self.loss), _LEAST_CHANCE, 1 - _LEAST_CHANCE)

    def returns(self, shares: Floats) -> Floats:
        """What a fair bet makes from the shares that win and lose, as `PricedLines` has it."""
        win, loss = shares
        made: Floats = (1 - self.fair) * win - self.fair * loss
        return made

    def spread(self) -> Floats:
        """The variance of what a fair bet makes."""
        win, loss = (exact_sums(self.grids, t * t) for t in (self.payoffs.win, self.payoffs.loss))
        return (1 - self.fair) ** 2 * win + self.fair**2 * loss

    def variance_given(self, markets: Markets, given: PricedLines, noise: Floats) -> Floats:
        """The squared error of `win` on grids that were scaled to prices.

        Each bet's return is regressed on the result and on the lines' returns. The slopes carry
        the prices' errors, and the grid's noise applies to the variance that is left.
        """
        grids, chances = self.grids, _results(self.grids)
        means = self.returns(self.given_result)
        left, carried = self.spread() - sum(chances * means**2), np.zeros_like(self.win)
        if given.selections:
            rest, covariance = given.beyond_result(grids)
            sums = (self.payoffs.by_result(grids * line) for line in rest.swapaxes(0, 1))
            shared = np.stack([self.returns(each.sum(axis=1)) for each in sums], axis=1)
            inverse = np.linalg.inv(covariance + _RIDGE * np.eye(len(given.selections)))
            lines, misses = Payoffs.of(given.selections, 0, 0), given.misses(grids)
            at_stake = exact_sums(grids, lines.win + lines.loss)
            for place, name in enumerate(given.selections):
                slope = sum((inverse[:, place, :, None] * shared).swapaxes(0, 1))
                left -= slope * shared[:, place]
                means -= slope * by_result(grids * given.returns[:, place]).T[:, :, None] / chances
                error = np.hypot(markets.line_error(name) * at_stake[:, place], misses[:, place])
                carried += (slope * error[:, None]) ** 2
        # The three errors of the result add up to nothing, which fixes their covariances.
        gaps = (means - np.roll(means, 1, axis=0)) * (means - np.roll(means, 2, axis=0))
        carried += np.maximum(sum(markets.result_errors[:, :, None] ** 2 * gaps), 0)
        variance: Floats = carried + noise[:, None] * np.maximum(left, 0)
        return variance

    def estimates(self, variance: Floats, noise: Floats, seen: Floats) -> Estimates:
        """Every figure of shape (fixtures, selections), with Wilson's interval for that error."""
        fair, at_stake = self.fair, np.minimum(self.win + self.loss, 1)
        off_grid = (fair <= _LEAST_CHANCE) | (fair >= 1 - _LEAST_CHANCE)
        count = at_stake**2 * fair * (1 - fair) / np.maximum(variance, _LEAST_VARIANCE)
        count = np.where(off_grid, 1 / noise[:, None], count)
        low, high = wilson_interval(fair, count)
        decided = self.payoffs.decided

        def unless_decided(figures: Floats, otherwise: Floats | float = decided) -> Floats:
            return np.where(np.isnan(decided), figures, otherwise)

        wins = seen @ np.ceil(self.payoffs.win).T
        neighbours = seen.sum(axis=1, keepdims=True)
        pushes = (self.payoffs.win + self.payoffs.loss < 1).any(axis=1)
        return Estimates(
            probability=unless_decided(np.where(off_grid, fair * at_stake, self.win)),
            standard_error=unless_decided(at_stake * np.sqrt(fair * (1 - fair) / count), 0),
            low=unless_decided(at_stake * low),
            high=unless_decided(at_stake * high),
            push=np.where(pushes, 1 - at_stake, 0),
            wins=wins,
            share=seen @ self.payoffs.win.T / np.where(neighbours > 0, neighbours, np.nan),
        )


def _results(grids: Floats) -> Floats:
    """Home, draw and away on the grids, shape (3, fixtures, 1), and never 0."""
    return np.maximum(by_result(grids), _LEAST_VARIANCE).T[:, :, None]
