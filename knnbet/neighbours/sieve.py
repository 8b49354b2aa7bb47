"""The compiled search for many axes, where a tree can rule out almost nothing.

A matrix product in single precision gives a lower bound on each distance. Only a row whose bound
is within a query's k-th distance so far is measured, as in the scan, so the two agree to the bit.
"""

import numpy as np
from numba import uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.tree import compiled

_BLOCK_QUERIES, _BLOCK_ROWS = 256, 768  # Their bounds fit in a processor's cache.
_ROWS_AT_A_GLANCE = 64
_FARTHEST = 1e15  # Drawing a value in to this only lowers a bound, and its square cannot overflow.
_ROUNDING_AN_AXIS, _UNDERFLOW = 2.0**-21, 1e-30  # More than single precision can lose.


def sieve(
    points: Floats, queries: Floats, weights: Floats, sizes: Ints, k: int
) -> tuple[Ints, Floats]:
    """As `scan`, but `points` has shape (rows, axes). It is quickest if `sizes` are in order."""
    rows, distances = np.empty((len(sizes), k), np.int32), np.full((len(sizes), k), np.nan)
    queries, weights = queries.T.copy(), weights.T.copy()
    for first in range(0, len(sizes), _BLOCK_QUERIES):
        some = slice(first, first + _BLOCK_QUERIES)
        asked = queries[some], weights[some], sizes[some]
        centre, least_weights = np.median(queries[some], axis=0), weights[some].min(axis=0)
        terms = _terms(queries[some], centre, least_weights)
        factors = np.hstack([-2 * terms[:, :-2], terms[:, -1:], terms[:, -2:-1]])
        for start in reversed(range(0, sizes[some].max(), _BLOCK_ROWS)):
            block = points[start : start + _BLOCK_ROWS]
            bounds = factors @ _terms(block, centre, least_weights).T
            _admit(block, start, bounds, *asked, distances[some], rows[some])
    return rows, distances[:, -1]


@compiled
def _terms(points: Floats, centre: Floats, weights: Floats) -> Floats:
    """Each point's weighted offsets, then their sum of squares less any rounding, and then 1."""
    count, axes = points.shape
    terms = np.ones((count, axes + 2), np.float32)
    for i in range(uint64(count)):
        squares = 0.0
        for axis in range(uint64(axes)):
            offset = (points[i, axis] - centre[axis]) * weights[axis]
            terms[i, axis] = offset = min(max(offset, -_FARTHEST), _FARTHEST)
            squares += offset * offset
        terms[i, axes] = squares * (1 - (axes + 2) * _ROUNDING_AN_AXIS) - _UNDERFLOW
    return terms


@compiled
def _admit(
    block: Floats,
    start: int,
    bounds: Floats,
    queries: Floats,
    weights: Floats,
    sizes: Ints,
    distances: Floats,
    rows: Ints,
) -> None:
    """Put a block's rows among each query's nearest, which are kept in order.

    Later rows come first, and so win ties. An empty place holds NaN, which no comparison keeps.
    """
    last = distances.shape[1] - 1
    for q in range(len(queries)):
        for end in range(min(len(block), sizes[q] - start), 0, -_ROWS_AT_A_GLANCE):
            begin, reach = max(end - _ROWS_AT_A_GLANCE, 0), np.float32(distances[q, last])
            is_beyond = True
            for i in range(uint64(begin), uint64(end)):
                is_beyond &= bounds[q, i] > reach
            if is_beyond:
                continue
            for row in range(end - 1, begin - 1, -1):
                if bounds[q, uint64(row)] > reach:
                    continue
                distance, place = 0.0, last
                for axis in range(uint64(block.shape[1])):
                    distance += ((block[row, axis] - queries[q, axis]) * weights[q, axis]) ** 2
                if distances[q, last] <= distance:
                    continue
                while place and not distances[q, place - 1] <= distance:
                    distances[q, place] = distances[q, place - 1]
                    rows[q, place] = rows[q, place - 1]
                    place -= 1
                distances[q, place], rows[q, place] = distance, start + row
