"""A party of nearby queries, one in each lane, and what they ask of the tree together."""

from typing import NamedTuple

import numpy as np
from numba import float32, int64, uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.compiling import inner
from knnbet.neighbours.lanes import WIDTH, Lanes, aligned, filled, first_marked, least, load
from knnbet.neighbours.rough import Queries, rounded


class Party(NamedTuple):
    """The state of each lane. Distances are squared."""

    factors: Floats  # (axes, WIDTH), as in `Queries`
    shifts: Floats
    limits: Floats  # The most that `bounds` can be as a rough distance.
    bounds: Floats  # Every row that is within this gets listed,
    bound_rows: Ints  # unless it is right on it and earlier than this row.
    queries: Ints
    sizes: Ints
    counts: Ints  # Of the rows listed.
    misses: Ints  # Walks that listed too few.
    guides: Floats  # The bound for a query near this one, were its pool a single row.

    @classmethod
    def empty(cls, axes: int) -> "Party":
        factors, shifts = aligned((2, axes, WIDTH), np.float32)
        factors[:], shifts[:] = 0, np.inf
        limits, (bounds, guides) = np.zeros(WIDTH, np.float32), np.full((2, WIDTH), np.inf)
        return cls._make([factors, shifts, limits, bounds, *np.zeros((5, WIDTH), np.int32), guides])


@inner
def set_out(party: Party, lane: int, queries: Queries) -> None:
    """Ready a lane, which has its query and its bound, for a walk."""
    q = uint64(party.queries[lane])
    for axis in range(uint64(len(party.shifts))):
        party.factors[axis, lane] = queries.factors[axis, q]
        party.shifts[axis, lane] = queries.shifts[axis, q]
    party.sizes[lane], party.counts[lane], party.bound_rows[lane] = queries.sizes[q], 0, -1
    party.limits[lane] = rounded(party.bounds[lane], queries, q, int64(1))


@inner
def nearest_lane(party: Party, queries: Queries, q: int) -> int:
    distances = filled(float32(0))
    for axis in range(uint64(len(party.shifts))):
        steps = load(party.shifts, (axis, 0)) - queries.shifts[axis, q]
        distances = distances + steps * steps
    return first_marked(~(distances > least(distances)))


@inner
def gaps_to_box(party: Party, low: Floats, high: Floats, node: int) -> Lanes:
    """Every query's rough distance to a node's box."""
    gaps = filled(float32(0))
    for axis in range(uint64(len(party.shifts))):
        factors, shifts = load(party.factors, (axis, 0)), load(party.shifts, (axis, 0))
        steps = max(max(factors * low[node, axis] - shifts, shifts - factors * high[node, axis]), 0)
        gaps = gaps + steps * steps
    return gaps


@inner
def distances_in_leaf(party: Party, lane: int, points: Floats, leaf: int) -> Lanes:
    """One query's rough distance to every row of a leaf."""
    distances = filled(float32(0))
    for axis in range(uint64(len(party.shifts))):
        steps = load(points, (leaf, axis, 0)) * party.factors[axis, lane] - party.shifts[axis, lane]
        distances = distances + steps * steps
    return distances
