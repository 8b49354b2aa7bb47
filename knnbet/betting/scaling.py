"""Scaling grids of scorelines to prices, with as little change to them as possible."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.betting.payoffs import is_settled_by_result, payoff
from knnbet.betting.scorelines import RESULTS, SCORES, Lines, by_result

_BLOCK = 400  # Matches whose grids fit in a processor's cache.
_MOST_NEWTON_STEPS = 8
_LONGEST_STEP = 1.5
_MET_WITHIN, _ROUNDING = 1e-9, 1e-13
# A tilt is the log of the factor between the scores on which a line wins and those where it loses.
_STEEPEST_TILT = 4.0
# What a tilt costs. The first is only there for lines that say the same thing twice. The second
# holds a line as loosely as if it were good to about three points.
_FIRM, _LOOSE = 1e-10, 0.01
_NO_CHANCE = 1e-14


@dataclass(frozen=True)
class PricedLines:
    """The fair probabilities of some selections, shape (matches, selections), with no gaps."""

    selections: tuple[str, ...]
    fair: Floats

    @classmethod
    def groups(cls, lines: Lines, matches: int) -> Iterator[tuple[Ints, "PricedLines"]]:
        """Blocks of matches with the same lines, leaving out any that the result settles."""
        names = sorted(name for name in lines if not is_settled_by_result(name))
        kinds = np.zeros(matches, np.intp)
        for name in names:
            kinds = np.unique(2 * kinds + np.isnan(lines[name]), return_inverse=True)[1]
        for _, alike in groups(kinds):
            held = tuple(name for name in names if not np.isnan(lines[name][alike[0]]))
            for rows in np.array_split(alike, len(alike) // _BLOCK + 1):
                fair = np.array([lines[name][rows] for name in held]).reshape(len(held), len(rows))
                yield rows, cls(held, fair.T)

    def take(self, rows: Ints | Flags) -> "PricedLines":
        return PricedLines(self.selections, self.fair[rows])

    @cached_property
    def returns(self) -> Floats:
        """What each bet makes on each score, shape (matches, selections, cells).

        The bet is at the fair price and pays out 1, so a grid meets the line if it expects 0.
        """
        returns = np.empty((*self.fair.shape, len(RESULTS)))
        for place, selection in enumerate(self.selections):
            paid, fair = payoff(selection, *SCORES), self.fair[:, place, None]
            returns[:, place] = (1 - fair) * paid.win - fair * paid.loss
        return returns

    def misses(self, grids: Floats) -> Floats:
        """Each bet's expected return, shape (matches, selections)."""
        misses: Floats = (grids[:, None] * self.returns).sum(axis=2)
        return misses

    def beyond_result(self, grids: Floats) -> tuple[Floats, Floats]:
        """The returns less what the result says of them, and their covariance matrices."""
        rest = np.empty_like(self.returns)
        chances = np.maximum(by_result(grids), _NO_CHANCE)
        for place in range(len(self.selections)):
            means = by_result(grids * self.returns[:, place]) / chances
            rest[:, place] = self.returns[:, place] - means.take(RESULTS, axis=1)
        covariance = np.empty((*self.fair.shape, len(self.selections)))
        for place in range(len(self.selections)):
            covariance[:, place] = ((grids * rest[:, place])[:, None] * rest).sum(axis=2)
        return rest, covariance


def with_result(grids: Floats, result: Floats) -> Floats:
    """Grids scaled to the chances of home, draw and away, shape (3, matches)."""
    factors = result.T / np.maximum(by_result(grids), _NO_CHANCE)
    fitted: Floats = grids * factors.take(RESULTS, axis=1)
    return fitted


def scaled(grids: Floats, result: Floats, given: PricedLines) -> Floats:
    """Grids that meet the result exactly, and the lines too unless those contradict it.

    Lines that cannot all hold, or only if some scores were next to impossible, are met part of
    the way. `PricedLines.misses` then says by how much.
    """
    grids = with_result(grids, result)
    if not given.selections:
        return grids
    fitted, tilts = _tilted(grids, result, given, _FIRM)
    sound = (abs(given.misses(fitted)) < _MET_WITHIN) & (abs(tilts) < _STEEPEST_TILT)
    rows = np.flatnonzero(~sound.all(axis=1))
    if len(rows):
        fitted[rows] = _tilted(grids[rows], result[:, rows], given.take(rows), _LOOSE)[0]
    return fitted


def _tilted(
    grids: Floats, result: Floats, given: PricedLines, cost: float
) -> tuple[Floats, Floats]:
    """Each cell times `exp(sum(tilt * return))`, with the tilts found by Newton's method."""
    tilts, ridge = np.zeros(given.fair.shape), cost * np.eye(len(given.selections))
    fitted, rows = grids.copy(), np.arange(len(grids))
    for _ in range(_MOST_NEWTON_STEPS):
        slope = given.misses(grids) + cost * tilts[rows]
        unmet = abs(slope).max(axis=1) > _ROUNDING
        if not unmet.any():
            break
        if not unmet.all():
            rows, grids, slope, given = rows[unmet], grids[unmet], slope[unmet], given.take(unmet)
        step = np.linalg.solve(given.beyond_result(grids)[1] + ridge, -slope[:, :, None])
        step /= np.maximum(1, abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP)
        tilts[rows] += step[:, :, 0]
        grids = with_result(grids * np.exp((step * given.returns).sum(axis=1)), result[:, rows])
        fitted[rows] = grids
    return fitted, tilts
