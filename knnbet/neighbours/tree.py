"""The compiled search: a k-d tree that skips rows which are too late for a query.

Each leaf keeps its rows in date order, and each node knows its earliest and latest row. A query
gathers what lies within a radius, guessed from the query before it, and then selects the nearest
k, which for k in the hundreds is much faster than a heap.

Every compiled function stays in this file, because numba's cache notices changes to no other.
Indices are unsigned in the inner loops so that they compile to vector instructions.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numba import njit, uint64

from knnbet.arrays import Floats, Ints

_F = TypeVar("_F", bound=Callable[..., object])

LEAF = 64
_BINS = 256
_NO_ROW = np.iinfo(np.int32).max


def _compiled(function: _F) -> _F:
    try:
        return cast(_F, njit(function, nogil=True, error_model="numpy", cache=True))
    except RuntimeError:  # No folder can be written to, so compile on every run.
        return cast(_F, njit(function, nogil=True, error_model="numpy"))


class Tree(NamedTuple):
    """Node 1 is the root, and node n has children 2n and 2n + 1 unless it is a leaf."""

    blocks: Floats  # (leaves, axes, LEAF)
    rows: Ints  # (leaves, LEAF)
    low: Floats  # (nodes, axes)
    high: Floats
    first_leaf: Ints  # (nodes,)
    leaves: Ints
    earliest: Ints
    latest: Ints
    axis: Ints
    split: Floats

    def order(self, queries: Floats) -> Ints:
        """An order in which each query lies near the one before it."""
        node = np.ones(len(queries), np.intp)
        while (inner := self.leaves[node] > 1).any():
            beyond = queries[np.arange(len(queries)), self.axis[node]] >= self.split[node]
            node = np.where(inner, 2 * node + beyond, node)
        return np.argsort(self.first_leaf[node], kind="stable")

    def nearest(self, queries: Floats, weights: Floats, sizes: Ints, k: int) -> tuple[Ints, Floats]:
        """As `scan`, but with each query's rows in no particular order."""
        rows, reach = np.empty((len(queries), k), np.int32), np.empty(len(queries))
        room = 3 * k + 4 * LEAF
        distances, found = np.empty((2, room)), np.empty((2, room), np.int32)
        scratch, counts = np.empty(LEAF), np.empty(_BINS + 1, np.int32)
        _nearest(self, queries, weights, sizes, rows, reach, distances, found, scratch, counts)
        return rows, reach


def build(points: Floats, weights: Floats) -> Tree:
    """A tree over `points`, shape (axes, rows), split to suit queries with about these weights."""
    axes, count = points.shape
    leaves = -(-count // LEAF)
    nodes = 2 << (leaves - 1).bit_length()
    low, high = np.zeros((2, nodes, axes))
    first_leaf, spans, earliest, latest, axis = np.zeros((5, nodes), np.int32)
    spans[1] = leaves
    blocks, rows = np.zeros((leaves, axes, LEAF)), np.full((leaves, LEAF), _NO_ROW, np.int32)
    tree = Tree(blocks, rows, low, high, first_leaf, spans, earliest, latest, axis, np.zeros(nodes))
    by_row, order = np.ascontiguousarray(points.T), np.arange(count, dtype=np.int32)
    _split(tree, by_row, np.ascontiguousarray(weights), order, np.empty(count))
    rows.ravel()[:count] = order
    rows.sort(axis=1)
    _fill(tree, by_row)
    return tree


@_compiled
def _split(tree: Tree, points: Floats, weights: Floats, order: Ints, keys: Floats) -> None:
    """Halve each node along the axis on which a sample of its rows is most spread out."""
    for node in range(1, len(tree.leaves)):
        leaves, first = tree.leaves[node], tree.first_leaf[node]
        if leaves < 2:
            continue
        start, end = first * LEAF, min((first + leaves) * LEAF, len(order))
        widest = -1.0
        for axis in range(points.shape[1]):
            spread, stride = 0.0, (end - start) // 32
            for i in range(start + stride, end, stride):
                spread += abs(points[order[i], axis] - points[order[i - stride], axis])
            if spread * weights[axis] > widest:
                widest, tree.axis[node] = spread * weights[axis], axis
        for i in range(start, end):
            keys[i] = points[order[i], tree.axis[node]]
        half = leaves // 2
        _select(keys, order, start, end, start + half * LEAF)
        tree.split[node] = keys[start + half * LEAF]
        tree.first_leaf[2 * node], tree.leaves[2 * node] = first, half
        tree.first_leaf[2 * node + 1], tree.leaves[2 * node + 1] = first + half, leaves - half


@_compiled
def _fill(tree: Tree, points: Floats) -> None:
    """Copy the points into the leaves, and give each node its box and its span of rows."""
    for node in range(len(tree.leaves) - 1, 0, -1):
        leaf, left, right = tree.first_leaf[node], 2 * node, 2 * node + 1
        if tree.leaves[node] == 1:
            count = min(LEAF, len(points) - leaf * LEAF)
            tree.earliest[node], tree.latest[node] = tree.rows[leaf, 0], tree.rows[leaf, count - 1]
            for axis in range(points.shape[1]):
                low, high = np.inf, -np.inf
                for i in range(count):
                    value = tree.blocks[leaf, axis, i] = points[tree.rows[leaf, i], axis]
                    low, high = min(low, value), max(high, value)
                tree.low[node, axis], tree.high[node, axis] = low, high
        elif tree.leaves[node] > 1:
            tree.earliest[node] = min(tree.earliest[left], tree.earliest[right])
            tree.latest[node] = max(tree.latest[left], tree.latest[right])
            for axis in range(points.shape[1]):
                tree.low[node, axis] = min(tree.low[left, axis], tree.low[right, axis])
                tree.high[node, axis] = max(tree.high[left, axis], tree.high[right, axis])


@_compiled
def _select(keys: Floats, rows: Ints, start: int, end: int, nth: int) -> None:
    """Quickselect by key and then by later row, so that place `nth` holds its own."""
    state = 1
    while end - start > 1:
        state = state * 48271 % 2147483647
        pick, last = start + state % (end - start), end - 1
        key, row = keys[pick], rows[pick]
        keys[pick], rows[pick] = keys[last], rows[last]
        border = uint64(start)
        for i in range(uint64(start), uint64(last)):
            this_key, this_row = keys[i], rows[i]
            keys[i], rows[i] = keys[border], rows[border]
            keys[border], rows[border] = this_key, this_row
            border += uint64((this_key < key) | ((this_key == key) & (this_row > row)))
        place = np.int64(border)
        keys[last], rows[last] = keys[place], rows[place]
        keys[place], rows[place] = key, row
        if place == nth:
            return
        start, end = (place + 1, end) if place < nth else (start, place)


@_compiled
def _keep_nearest(
    distances: Floats, found: Ints, count: int, k: int, bound: float, counts: Ints
) -> None:
    """Move the nearest k of `count` to the front, with the farthest of those last.

    A histogram settles all but one bin, which is set aside in the arrays' second row.
    """
    if bound == np.inf:
        bound = 0.0
        for i in range(count):
            bound = max(bound, distances[0, i])
    scale = _BINS / bound if 1e-300 < bound < np.inf else 0.0
    for i in range(_BINS + 1):
        counts[i] = 0
    for i in range(uint64(count)):
        counts[uint64(min(_BINS, distances[0, i] * scale))] += 1
    edge, below = 0, 0
    while below + counts[edge] < k:
        below += counts[edge]
        edge += 1
    sure, unsure = uint64(0), uint64(0)
    for i in range(uint64(count)):
        distance, row = distances[0, i], found[0, i]
        place = min(_BINS, distance * scale)
        distances[0, sure], found[0, sure] = distance, row
        sure += uint64(place < edge)
        if (place >= edge) & (place < edge + 1):
            distances[1, unsure], found[1, unsure] = distance, row
            unsure += uint64(1)
    _select(distances[1], found[1], np.int64(0), np.int64(unsure), k - below - 1)
    for i in range(k - below):
        distances[0, below + i], found[0, below + i] = distances[1, i], found[1, i]


@_compiled
def _nearest(
    tree: Tree,
    queries: Floats,
    weights: Floats,
    sizes: Ints,
    nearest_rows: Ints,
    reach: Floats,
    distances: Floats,
    found: Ints,
    scratch: Floats,
    counts: Ints,
) -> None:
    k, axes = nearest_rows.shape[1], queries.shape[1]
    blocks, rows, low, high = tree.blocks, tree.rows, tree.low, tree.high
    wanted = k * (1.1 + 0.03 * axes * axes) + 3 * k**0.5
    for q in range(len(queries)):
        size = sizes[q]
        guess = reach[q - 1] * (wanted / k * sizes[q - 1] / size) ** (2 / axes) if q else np.inf
        for attempt in range(3):
            # Nothing farther than `bound` is wanted, nor as far and earlier than `bound_row`.
            bound, bound_row, count = guess, -1, 0
            node, turns = 1, 0
            while node:
                gap = 0.0
                for axis in range(uint64(axes)):
                    centre, at = queries[q, axis], uint64(node)
                    step = max(low[at, axis] - centre, centre - high[at, axis], 0.0)
                    step *= weights[q, axis]
                    gap += step * step
                beaten = gap > bound or (gap == bound and tree.latest[node] < bound_row)
                if not beaten and tree.earliest[node] < size:
                    if tree.leaves[node] > 1:
                        node = 2 * node + (queries[q, tree.axis[node]] > tree.split[node])
                        turns = 2 * turns
                        continue
                    leaf = uint64(tree.first_leaf[node])
                    for i in range(uint64(LEAF)):
                        scratch[i] = 0.0
                    for axis in range(uint64(axes)):
                        centre, weight = queries[q, axis], weights[q, axis]
                        for i in range(uint64(LEAF)):
                            step = (blocks[leaf, axis, i] - centre) * weight
                            scratch[i] += step * step
                    live = hits = 0
                    for i in range(uint64(LEAF)):
                        live += rows[leaf, i] < size
                        hits += (rows[leaf, i] < size) & (scratch[i] <= bound)
                    if hits:
                        place = uint64(count)
                        for i in range(uint64(live)):
                            distances[0, place], found[0, place] = scratch[i], rows[leaf, i]
                            place += uint64(scratch[i] <= bound)
                        count += hits
                    if count + LEAF >= found.shape[1]:
                        _keep_nearest(distances, found, count, k, bound, counts)
                        bound, bound_row, count = distances[0, k - 1], found[0, k - 1], k
                # Climb past every second child, then cross to the sibling not yet seen.
                while turns & 1:
                    node, turns = node >> 1, turns >> 1
                node, turns = (node ^ 1, turns | 1) if node > 1 else (0, 0)
            if count >= k:
                break
            guess = guess * (wanted / count) ** (2 / axes) if count and not attempt else np.inf
        _keep_nearest(distances, found, count, k, bound, counts)
        reach[q] = distances[0, k - 1]
        for i in range(uint64(k)):
            nearest_rows[q, i] = found[0, i]
