"""The neighbours' correction: the scores that they had, against those that their grids expected."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from knnbet.arrays import Floats, Ints, one_hot
from knnbet.betting.scorelines import CELLS, SCORES, exact_sums, normalised
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.scorelines.earlier_scores import Pool
from knnbet.neighbours.pools import pool_sizes
from knnbet.neighbours.search import Neighbours, Space, search

_SCALES = np.array([1.0, 2.5])  # Distances are in units of this much supremacy, and of goals.
_BATCHES_AT_ONCE, _TALLIES_AT_ONCE = 100, 2000  # Of the search, and of fixtures without a pool.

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


@dataclass(frozen=True)
class NeighbourScores:
    """What the neighbours of the fixtures at some `places` say. `nearest` is for a single one."""

    places: Ints
    tally: Tally
    described: Estimates
    nearest: Nearest | None = None


def count_scores(pool: Pool, points: Floats, days: Ints, k: int) -> Iterator[NeighbourScores]:
    """Tally and describe the `k` earlier matches with the nearest supremacy and goals.

    One search serves all the fixtures, but tallies are large, so they come some at a time.
    """
    if len(alone := np.flatnonzero(pool_sizes(pool.days, days) == 0)):
        for places in np.array_split(alone, len(alone) // _TALLIES_AT_ONCE + 1):
            none = np.zeros(len(places))
            described = Estimates.blank(len(places))._replace(neighbours=none, pool=none)
            yield NeighbourScores(places, Tally(*np.zeros((2, len(places), CELLS))), described)
    scores = search(
        Space(pool.points, pool.days, points, days, _SCALES), k, partial(_count_batch, pool)
    )
    while some := list(islice(scores, _BATCHES_AT_ONCE)):
        yield _together(some)


def _count_batch(pool: Pool, found: Neighbours) -> NeighbourScores:
    count, nearest = len(found.rows), None
    counts = found.counts(pool.labels, CELLS + len(pool.grids))
    seen, nodes = counts[:, :CELLS].copy(), counts[:, CELLS:]
    if len(found.space.query_days) == 1:
        order = found.ranking[0]
        nearest = Nearest(pool.rows[found.rows[0, order]], found.distances[0, order])
    described = Estimates.blank(count).among(found)
    described = described._replace(neighbours=np.full(count, described.neighbours))
    used = nodes.any(axis=0)  # A batch's fixtures lie close together, so these are few.
    tally = Tally(seen, nodes.compress(used, axis=1) @ pool.grids[used])
    return NeighbourScores(found.queries, tally, described, nearest)


def _together(parts: list[NeighbourScores]) -> NeighbourScores:
    each = ((p.places, p.tally.seen, p.tally.expected, *p.described) for p in parts)
    places, seen, expected, *described = map(np.concatenate, zip(*each, strict=True))
    return NeighbourScores(places, Tally(seen, expected), Estimates(*described), parts[0].nearest)
