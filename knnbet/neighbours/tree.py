"""The compiled search: a k-d tree that skips the rows which are too late for a query.

The tree is kept flat, as branches of leaves of rows, so that each step of a search is one loop
over numbers that lie side by side. A query gathers the rows within a radius, guessed from the
query before it, and then selects the nearest k. For k in the hundreds that is much faster than a
heap. Distances and radii are squared, and added up as in the scan, so the two agree to the bit.

A compiled function calls only those in its file, since numba's cache notices changes to no other.
Inner loops take plain arrays, which spares numba its reference counts, and unsigned indices, which
spare it a test for negative ones. A loop that keeps some items writes every item and moves on only
past those that it keeps, because a processor could not predict an `if`.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numba import int64, njit, uint64

from knnbet.arrays import Floats, Ints

_F = TypeVar("_F", bound=Callable[..., object])

_LEAF_ROWS = 64
_BRANCH_LEAVES = 32
_CLUSTER_QUERIES = 8  # Queries are put in order until they lie in clusters of this many.
_SPREAD_SAMPLE = 16
_MOST_GUESSES = 4
_MOST_PASSES = 12
_FEW_ROWS = 8
_NO_ROW = np.iinfo(np.int32).max  # Fills up the last branch, and is too late for every query.
_CACHE_LINE = 64
_LOW, _HIGH = 0, 1
_RANDOM_FACTOR, _RANDOM_MODULUS = 48271, 2**31 - 1  # Park and Miller's generator.


def compiled(function: _F) -> _F:
    try:
        return njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # No folder can be written to, so compile on every run.
        return njit(function, nogil=True, error_model="numpy")


class Tree(NamedTuple):
    """Nearby rows in leaves, and nearby leaves in branches, each with the box around its points."""

    rows: Ints  # (leaves, _LEAF_ROWS)
    points: Floats  # (leaves, axes, _LEAF_ROWS)
    earliest: Ints  # (leaves,): each leaf's first and last row
    latest: Ints
    leaf_boxes: Floats  # (branches, low and high, axes, _BRANCH_LEAVES)
    branch_boxes: Floats  # (1, low and high, axes, branches)

    @classmethod
    def of(cls, points: Floats, weights: Floats) -> "Tree":
        """A tree over `points`, shape (axes, rows), split to suit about these weights."""
        axes, count = points.shape
        padding = -count % (_BRANCH_LEAVES * _LEAF_ROWS)
        rows = np.pad(_kd_order(points, weights, _LEAF_ROWS), (0, padding), "edge")
        rows = rows.reshape(-1, _LEAF_ROWS)
        in_leaves, latest = points.take(rows, axis=1), rows.max(axis=1)
        rows.flat[count:] = _NO_ROW
        low = in_leaves.min(axis=2).reshape(axes, -1, _BRANCH_LEAVES)
        high = in_leaves.max(axis=2).reshape(axes, -1, _BRANCH_LEAVES)
        return cls(
            rows=rows,
            points=_aligned(in_leaves.swapaxes(0, 1)),
            earliest=rows.min(axis=1),
            latest=latest,
            leaf_boxes=_aligned(np.array([low, high]).transpose(2, 0, 1, 3)),
            branch_boxes=_aligned(np.array([[low.min(axis=2), high.max(axis=2)]])),
        )

    @staticmethod
    def order(queries: Floats, weights: Floats) -> Ints:
        """An order in which each query lies near the one before it."""
        return _kd_order(queries, weights, _CLUSTER_QUERIES)

    def nearest(self, queries: Floats, weights: Floats, sizes: Ints, k: int) -> tuple[Ints, Floats]:
        """As `scan`, but with each query's rows in no particular order."""
        rows, reach = np.empty((len(sizes), k), np.int32), np.empty(len(sizes))
        room = 3 * k + 4 * _LEAF_ROWS
        found = _Candidates(_aligned(np.empty(room)), np.empty(room, np.int32))
        kept = _Candidates(np.empty(room), np.empty(room, np.int32))
        lengths = len(self.leaf_boxes), _BRANCH_LEAVES, _LEAF_ROWS
        scratch = _Scratch._make(_aligned(np.empty(length)) for length in lengths)
        _nearest(self, queries.T.copy(), weights.T.copy(), sizes, scratch, found, kept, rows, reach)
        return rows, reach


class _Candidates(NamedTuple):
    distances: Floats
    rows: Ints


class _Scratch(NamedTuple):
    """A query's distance to every branch, to the leaves of one, and to the rows of one leaf."""

    to_branches: Floats
    to_leaves: Floats
    to_rows: Floats


def _aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line, where vector instructions are up to twice as fast."""
    spare = np.empty(values.size + _CACHE_LINE)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    copy = spare[start : start + values.size].reshape(values.shape)
    copy[:] = values
    return copy


def _kd_order(points: Floats, weights: Floats, leaf_size: int) -> Ints:
    """The points as they lie in the leaves of a k-d tree. Of equal points, the later come first."""
    points, count = points.copy(), points.shape[1]
    order, keys = np.arange(count, dtype=np.int32), np.empty(count)
    levels = ((count - 1) // leaf_size).bit_length()
    for level in reversed(range(levels)):
        _split(points, weights, order, keys, leaf_size << level)
    return order


@compiled
def _split(points: Floats, weights: Floats, order: Ints, keys: Floats, half: int) -> None:
    """Halve each node of a level along the axis on which a sample of it is most spread out."""
    for start in range(0, len(order) - half, 2 * half):
        end = min(start + 2 * half, len(order))
        widest, along, stride = -1.0, 0, 1 + (end - start) // _SPREAD_SAMPLE
        for axis in range(len(points)):
            spread = 0.0
            for i in range(start + stride, end, stride):
                spread += abs(points[axis, order[i]] - points[axis, order[i - stride]])
            if spread * weights[axis] > widest:
                widest, along = spread * weights[axis], axis
        for i in range(uint64(start), uint64(end)):
            keys[i] = points[uint64(along), uint64(order[i])]
        _select(keys, order, start, end, start + half)


@compiled
def _nearest(
    tree: Tree,
    queries: Floats,
    weights: Floats,
    sizes: Ints,
    scratch: _Scratch,
    found: _Candidates,
    kept: _Candidates,
    rows: Ints,
    reach: Floats,
) -> None:
    """Fill in `rows` and `reach`. Here `queries` and `weights` have shape (queries, axes)."""
    k, axes = rows.shape[1], queries.shape[1]
    # Aim past k, and further with many axes, where the radius is harder to guess.
    wanted = k * (1.1 + 0.02 * axes**2) + 3 * k**0.5
    growth = 2 / axes  # A squared radius grows as this power of the number of rows within it.
    for q in range(len(queries)):
        size, radius = sizes[q], np.inf
        if q > 0:
            radius = reach[q - 1] * (wanted / k * sizes[q - 1] / size) ** growth
        for attempt in range(1, _MOST_GUESSES + 2):
            count = _gather(tree, queries[q], weights[q], size, k, radius, scratch, found, kept)
            if count >= k:
                break
            guess_again = radius > 0 and attempt < _MOST_GUESSES
            radius = radius * (wanted / max(count, 1)) ** growth if guess_again else np.inf
        reach[q] = kept.distances[k - 1]
        for i in range(uint64(k)):
            rows[q, i] = kept.rows[i]


@compiled
def _gather(
    tree: Tree,
    query: Floats,
    weights: Floats,
    size: int,
    k: int,
    radius: float,
    scratch: _Scratch,
    found: _Candidates,
    kept: _Candidates,
) -> int:
    """Keep the pool's nearest k within `radius`. If there are fewer, only say how many there are.

    Whenever `found` fills up it is cut to the nearest k, and the farthest of them sets the radius.
    A row right on the radius must then be later than that one, `tie_row`, to take its place.
    """
    leaf_rows, points, earliest, latest, leaf_boxes, branch_boxes = tree
    to_branches, to_leaves, to_rows = scratch
    distances, rows = found
    count, tie_row = int64(0), int64(-1)
    _measure_boxes(branch_boxes, uint64(0), query, weights, to_branches)
    # Starting at the nearest branch soon draws in a radius that is far too wide.
    branches, first = len(to_branches), to_branches.argmin()
    for turn in range(first, first + branches):
        branch = uint64(turn if turn < branches else turn - branches)
        if to_branches[branch] > radius:
            continue
        _measure_boxes(leaf_boxes, branch, query, weights, to_leaves)
        for place in range(uint64(_BRANCH_LEAVES)):
            leaf = branch * uint64(_BRANCH_LEAVES) + place
            if to_leaves[place] > radius or earliest[leaf] >= size:
                continue
            if to_leaves[place] == radius and latest[leaf] < tie_row:
                continue
            _measure_rows(points, leaf, query, weights, to_rows)
            if not _any_within(to_rows, leaf_rows, leaf, size, radius, tie_row):
                continue
            for i in range(uint64(_LEAF_ROWS)):
                distance, row = to_rows[i], leaf_rows[leaf, i]
                distances[uint64(count)], rows[uint64(count)] = distance, row
                count += (distance <= radius) & (row < size)
            if count + _LEAF_ROWS > len(rows):
                _keep_nearest(found, count, k, radius, kept)
                for i in range(uint64(k)):
                    distances[i], rows[i] = kept.distances[i], kept.rows[i]
                count, radius, tie_row = k, distances[k - 1], rows[k - 1]
    if count >= k:
        _keep_nearest(found, count, k, radius, kept)
    return count


@compiled
def _measure_boxes(boxes: Floats, parent: int, query: Floats, weights: Floats, out: Floats) -> None:
    """The distance to the nearest point of the box of each of a node's children."""
    for i in range(uint64(len(out))):
        out[i] = 0.0
    for axis in range(uint64(len(query))):
        centre, weight = query[axis], weights[axis]
        for i in range(uint64(len(out))):
            low, high = boxes[parent, _LOW, axis, i], boxes[parent, _HIGH, axis, i]
            out[i] += (max(low - centre, centre - high, 0.0) * weight) ** 2


@compiled
def _measure_rows(points: Floats, leaf: int, query: Floats, weights: Floats, out: Floats) -> None:
    for i in range(uint64(_LEAF_ROWS)):
        out[i] = 0.0
    for axis in range(uint64(len(query))):
        centre, weight = query[axis], weights[axis]
        for i in range(uint64(_LEAF_ROWS)):
            out[i] += ((points[leaf, axis, i] - centre) * weight) ** 2


@compiled
def _any_within(
    distances: Floats, rows: Ints, leaf: int, size: int, radius: float, tie_row: int
) -> bool:
    """Whether a leaf has a row of the pool that is inside the radius, or on it and wins the tie."""
    within = 0
    for i in range(uint64(_LEAF_ROWS)):
        distance, row = distances[i], rows[leaf, i]
        within += (row < size) & ((distance < radius) | ((distance == radius) & (row > tie_row)))
    return within > 0


@compiled
def _keep_nearest(found: _Candidates, count: int, k: int, radius: float, kept: _Candidates) -> None:
    """Copy the nearest k of `count` candidates into `kept`, with the farthest of them last."""
    distances, rows = found
    kept_distances, kept_rows = kept
    low, high = _bracket(distances, count, k, radius)
    sure = int64(0)
    for i in range(uint64(count)):
        distance = distances[i]
        kept_distances[uint64(sure)], kept_rows[uint64(sure)] = distance, rows[i]
        sure += distance < low
    end = sure
    for i in range(uint64(count)):
        # One test that is seldom true is easier to predict than `low <= distance <= high`.
        if min(max(distances[i], low), high) == distances[i]:
            kept_distances[end], kept_rows[end] = distances[i], rows[i]
            end += 1
    _select(kept_distances, kept_rows, sure, end, k - 1)


@compiled
def _bracket(distances: Floats, count: int, k: int, radius: float) -> tuple[float, float]:
    """Bounds on the k-th smallest distance that, ties aside, leave few others between them."""
    low, high, below_low, below_high = 0.0, radius, 0, count
    for _ in range(_MOST_PASSES):
        between = below_high - below_low
        # Interpolate, but lean to the middle, so that the bracket closes from both sides.
        share = (k - 0.5 - below_low) / between
        share += (0.5 - share) * 1.5 / np.sqrt(between)
        middle, below = low + share * (high - low), 0
        if between <= _FEW_ROWS or not low < middle < high:
            break
        for i in range(uint64(count)):
            below += distances[i] < middle
        if below < k:
            low, below_low = middle, below
        else:
            high, below_high = middle, below
    return low, high


@compiled
def _select(keys: Floats, rows: Ints, start: int, end: int, nth: int) -> None:
    """Quickselect: put at `nth` what belongs there, in order of key and then of later row."""
    random = 1
    while end - start > 1:
        random = random * _RANDOM_FACTOR % _RANDOM_MODULUS
        pivot, last = start + random * (end - start) // _RANDOM_MODULUS, end - 1
        pivot_key, pivot_row = keys[pivot], rows[pivot]
        keys[pivot], rows[pivot] = keys[last], rows[last]
        border = start
        for i in range(uint64(start), uint64(last)):
            key, row = keys[i], rows[i]
            keys[i], rows[i] = keys[uint64(border)], rows[uint64(border)]
            keys[uint64(border)], rows[uint64(border)] = key, row
            border += (key < pivot_key) | ((key == pivot_key) & (row > pivot_row))
        keys[last], rows[last] = keys[border], rows[border]
        keys[border], rows[border] = pivot_key, pivot_row
        if border == nth:
            return
        start, end = (border + 1, end) if border < nth else (start, border)
