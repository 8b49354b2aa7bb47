"""The neighbours' correction: the scores that they had, against those that their grids expected."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from knnbet.arrays import Floats, Ints, one_hot
from knnbet.betting.scorelines import CELLS, SCORES, exact_sums, normalised
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.scorelines.pools import Pool
from knnbet.neighbours.search import Neighbours, Space, search

_SCALES = np.array([1.0, 2.5])  # Distances are in units of this much supremacy, and of goals.

# Each ratio is (seen + prior) / (expected + prior), so that a few neighbours change little.
_GOALS_PRIOR, _MARGIN_PRIOR, _SCORE_PRIOR = 300, 50, 200
_WIDEST_MARGIN = 5
_MARGINS = np.clip(SCORES[0] - SCORES[1], -_WIDEST_MARGIN, _WIDEST_MARGIN) + _WIDEST_MARGIN
_IS_MARGIN = one_hot(_MARGINS, 2 * _WIDEST_MARGIN + 1)


@dataclass(frozen=True)
class Nearest:
    """A single fixture's neighbours as rows of the history, nearest first."""

    rows: Ints
    distances: Floats


@dataclass(frozen=True)
class Tally:
    """How often each fixture's neighbours had each score, and how often their grids expected it.

    Both have shape (fixtures, cells).
    """

    seen: Floats
    expected: Floats

    @property
    def neighbours(self) -> Floats:
        count: Floats = self.seen.sum(axis=1)
        return count

    def take(self, rows: Ints) -> "Tally":
        return Tally(self.seen[rows], self.expected[rows])

    def corrected(self, grids: Floats) -> Floats:
        """Grids mended from coarse to fine: each side's goals, then margins, then single scores."""
        neighbours = np.maximum(self.neighbours, 1)[:, None]
        seen, expected = self.seen / neighbours, self.expected / neighbours

        def ratios(kinds: Floats, factors: Floats, prior: float) -> Floats:
            had, due = exact_sums(seen, kinds), exact_sums(expected * factors, kinds)
            return (had + prior / neighbours) / (due + prior / neighbours)

        home, away = np.log(ratios(SCORES, np.ones(CELLS), _GOALS_PRIOR)).T[:, :, None]
        factors = np.exp(home * SCORES[0] + away * SCORES[1])
        total = (expected * factors).sum(axis=1, keepdims=True)
        factors /= np.where(total > 0, total, 1)
        factors *= ratios(_IS_MARGIN, factors, _MARGIN_PRIOR).take(_MARGINS.astype(int), axis=1)
        factors *= (self.seen + _SCORE_PRIOR) / (self.expected * factors + _SCORE_PRIOR)
        return normalised(grids * factors)


def consult(
    pool: Pool, points: Floats, days: Ints, k: int, compiled: bool
) -> tuple[Tally, Estimates, Nearest | None]:
    """Tally and describe the `k` earlier matches with the nearest supremacy and goals."""
    tally = Tally(*np.zeros((2, len(days), CELLS)))
    described, nearest = Estimates.blank(len(days)), None
    described.neighbours[:] = described.pool[:] = 0
    space = Space(pool.points, pool.days, points, days, _SCALES)
    for found, counts in search(space, k, partial(_count, pool), compiled):
        at = found.queries
        tally.seen[at], tally.expected[at] = counts.seen, counts.expected
        described.neighbours[at], described.pool[at] = found.rows.shape[1], found.pool
        described.distance[at], described.typical_distance[at] = found.reach, found.typical
        if len(days) == 1:
            order = found.ranking[0]
            nearest = Nearest(pool.rows[found.rows[0, order]], found.distances[0, order])
    return tally, described, nearest


def _count(pool: Pool, found: Neighbours) -> tuple[Neighbours, Tally]:
    def counts(labels: Ints, kinds: int) -> Floats:
        return np.array([np.bincount(labels.take(r), minlength=kinds) for r in found.rows], float)

    return found, Tally(counts(pool.cells, CELLS), counts(pool.nodes, len(pool.grids)) @ pool.grids)
