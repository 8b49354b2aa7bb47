"""The compiled search: a k-d tree that skips rows which are too late for a query.

Each node knows its earliest and latest row. A query gathers what lies within a radius, guessed
from the query before it, and then selects the nearest k, which for k in the hundreds is much
faster than a heap. Leaves are sifted in single precision, with room for its rounding, and only
what passes is measured exactly.

Every compiled function stays in this file, because numba's cache notices changes to no other.
Indices are unsigned in the inner loops so that they compile to vector instructions.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba import float32, int64, njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from knnbet.arrays import Floats, Ints

_F = TypeVar("_F", bound=Callable[..., object])

LEAF = 64
_BINS = 256
_NO_ROW = np.iinfo(np.int32).max
_ROUNDING = 2.0**-21  # Several times that of single precision.


def _compiled(**options: Any) -> Callable[[_F], _F]:
    # Reference counts are slow, and only a function that allocates needs them.
    options = {"nogil": True, "error_model": "numpy", "_nrt": False} | options

    def compile_(function: _F) -> Any:
        try:
            return njit(function, cache=True, **options)
        except RuntimeError:  # No folder can be written to, so compile on every run.
            return njit(function, **options)

    return compile_


class Nodes(NamedTuple):
    """Node 1 is the root, and node n has children 2n and 2n + 1 unless it spans a single leaf."""

    first_leaf: Ints
    leaves: Ints
    earliest: Ints
    latest: Ints
    axis: Ints
    split: Floats
    low: Floats  # (nodes, axes)
    high: Floats


class Room(NamedTuple):
    """Where one query's candidates are gathered."""

    distances: Floats
    rows: Ints
    bins: Ints


class Tree(NamedTuple):
    nodes: Nodes
    rows: Ints  # (leaves, LEAF)
    points: Floats  # (leaves, LEAF, axes)
    rough: Floats  # (leaves, axes, LEAF): `(points - centre) * units` in single precision
    centre: Floats
    units: Floats

    def order(self, queries: Floats) -> Ints:
        """An order in which each query lies near the one before it."""
        nodes, at = self.nodes, np.ones(len(queries), np.intp)
        while (inner := nodes.leaves[at] > 1).any():
            beyond = queries[np.arange(len(queries)), nodes.axis[at]] >= nodes.split[at]
            at = np.where(inner, 2 * at + beyond, at)
        return np.argsort(nodes.first_leaf[at], kind="stable")

    def nearest(self, queries: Floats, weights: Floats, sizes: Ints, k: int) -> tuple[Ints, Floats]:
        """As `scan`, but with each query's rows in no particular order."""
        rows, reach = np.empty((len(queries), k), np.int32), np.empty(len(queries))
        with np.errstate(over="ignore"):
            rough = np.array([(queries - self.centre) * self.units, weights / self.units], "f4")
        shape = (2, 2 * k + 3 * LEAF)
        room = Room(np.empty(shape), np.empty(shape, np.int32), np.empty(_BINS + 1, np.int32))
        _nearest(self, queries, weights, rough, sizes, rows, reach, room)
        return rows, reach


def build(points: Floats, weights: Floats) -> Tree:
    """A tree over `points`, shape (axes, rows), split to suit queries with about these weights."""
    axes, count = points.shape
    leaves = -(-count // LEAF)
    size = 2 << (leaves - 1).bit_length()
    whole = [np.zeros(size, np.int32) for _ in range(5)]
    nodes = Nodes._make([*whole, np.zeros(size), *np.zeros((2, size, axes))])
    nodes.leaves[1] = leaves
    by_row, rows = np.ascontiguousarray(points.T), np.full(leaves * LEAF, _NO_ROW, np.int32)
    rows[:count] = np.arange(count)
    _split(nodes, by_row, np.ascontiguousarray(weights), rows[:count], np.empty(count))
    _bound(nodes, by_row, rows[:count])

    in_leaves = by_row.take(rows, axis=0, mode="clip").reshape(leaves, LEAF, axes)
    centre, units = points.mean(axis=1), np.where(weights > 0, weights, 1)
    with np.errstate(over="ignore"):
        rough = (in_leaves.transpose(0, 2, 1) - centre[:, None]) * units[:, None]
        rough = np.ascontiguousarray(rough, np.float32)
    return Tree(nodes, rows.reshape(leaves, LEAF), in_leaves, rough, centre, units)


@_compiled()
def _split(nodes: Nodes, points: Floats, weights: Floats, order: Ints, keys: Floats) -> None:
    """Halve each node along the axis on which a sample of its rows is most spread out."""
    for node in range(1, len(nodes.leaves)):
        leaves, first = nodes.leaves[node], nodes.first_leaf[node]
        if leaves < 2:
            continue
        start, end = first * LEAF, min((first + leaves) * LEAF, len(order))
        widest = -1.0
        for axis in range(points.shape[1]):
            spread, stride = 0.0, (end - start) // 32
            for i in range(start + stride, end, stride):
                spread += abs(points[order[i], axis] - points[order[i - stride], axis])
            if spread * weights[axis] > widest:
                widest, nodes.axis[node] = spread * weights[axis], axis
        for i in range(start, end):
            keys[i] = points[order[i], nodes.axis[node]]
        half = leaves // 2
        _select(keys, order, start, end, start + half * LEAF)
        nodes.split[node] = keys[start + half * LEAF]
        nodes.first_leaf[2 * node], nodes.leaves[2 * node] = first, half
        nodes.first_leaf[2 * node + 1], nodes.leaves[2 * node + 1] = first + half, leaves - half


@_compiled()
def _bound(nodes: Nodes, points: Floats, order: Ints) -> None:
    """Give each node its box and its span of rows, from the leaves up."""
    for node in range(len(nodes.leaves) - 1, 0, -1):
        left, right = 2 * node, 2 * node + 1
        if nodes.leaves[node] == 1:
            rows = order[nodes.first_leaf[node] * LEAF :][:LEAF]
            nodes.earliest[node] = _NO_ROW
            for row in rows:
                nodes.earliest[node] = min(nodes.earliest[node], row)
                nodes.latest[node] = max(nodes.latest[node], row)
            for axis in range(points.shape[1]):
                low, high = np.inf, -np.inf
                for row in rows:
                    low, high = min(low, points[row, axis]), max(high, points[row, axis])
                nodes.low[node, axis], nodes.high[node, axis] = low, high
        elif nodes.leaves[node] > 1:
            nodes.earliest[node] = min(nodes.earliest[left], nodes.earliest[right])
            nodes.latest[node] = max(nodes.latest[left], nodes.latest[right])
            for axis in range(points.shape[1]):
                nodes.low[node, axis] = min(nodes.low[left, axis], nodes.low[right, axis])
                nodes.high[node, axis] = max(nodes.high[left, axis], nodes.high[right, axis])


@_compiled()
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
        place = int64(border)
        keys[last], rows[last] = keys[place], rows[place]
        keys[place], rows[place] = key, row
        if place == nth:
            return
        start, end = (place + 1, end) if place < nth else (start, place)


@_compiled()
def _keep_nearest(room: Room, count: int, k: int, bound: float) -> None:
    """Move the nearest k of `count` to the front, with the farthest of those last.

    A histogram settles all but one bin, which is set aside in the arrays' second row.
    """
    distances, found, bins = room
    if bound == np.inf:
        bound = 0.0
        for i in range(count):
            bound = max(bound, distances[0, i])
    scale = _BINS / bound if 1e-300 < bound < np.inf else 0.0
    for i in range(_BINS + 1):
        bins[i] = 0
    for i in range(uint64(count)):
        bins[uint64(min(_BINS, distances[0, i] * scale))] += 1
    edge, below = 0, 0
    while below + bins[edge] < k:
        below += bins[edge]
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
    _select(distances[1], found[1], int64(0), int64(unsure), k - below - 1)
    for i in range(k - below):
        distances[0, below + i], found[0, below + i] = distances[1, i], found[1, i]


@_compiled(fastmath={"contract"}, forceinline=True)
def _sift(
    tree: Tree, leaf: int, rough: Floats, q: int, size: int, limit: float, sums: Floats
) -> int:
    """A bit for each of a leaf's rows that is early enough and may be near enough."""
    for i in range(uint64(LEAF)):
        sums[i] = 0
    for axis in range(uint64(rough.shape[2])):
        centre, weight = rough[0, q, axis], rough[1, q, axis]
        for i in range(uint64(LEAF)):
            step = (tree.rough[leaf, axis, i] - centre) * weight
            sums[i] += step * step
    bits: int = uint64(0)
    for i in range(uint64(LEAF)):
        bits |= uint64((tree.rows[leaf, i] < size) & (not sums[i] > limit)) << i
    return bits


@_compiled(forceinline=True)
def _gap(nodes: Nodes, node: int, queries: Floats, weights: Floats, q: int) -> float:
    """The squared distance from a query to a node's box."""
    gap, at = 0.0, uint64(node)
    for axis in range(uint64(queries.shape[1])):
        centre = queries[q, axis]
        step = max(nodes.low[at, axis] - centre, centre - nodes.high[at, axis], 0.0)
        gap += (step * weights[q, axis]) ** 2
    return gap


@_compiled(forceinline=True)
def _distance(points: Floats, leaf: int, i: int, queries: Floats, weights: Floats, q: int) -> float:
    distance = 0.0
    for axis in range(uint64(queries.shape[1])):
        distance += ((points[leaf, i, axis] - queries[q, axis]) * weights[q, axis]) ** 2
    return distance


@_compiled(forceinline=True)
def _rough_limit(bound: float, rough: Floats, q: int) -> float:
    """The most that a squared distance within `bound` can come to in single precision."""
    radius = bound**0.5 * (1 + _ROUNDING * rough.shape[2]) + 1e-15
    for axis in range(rough.shape[2]):
        radius += _ROUNDING * abs(rough[0, q, axis] * rough[1, q, axis])
    limit: float = float32(radius**2)
    return limit


@_compiled(forceinline=True)
def _next_node(node: int, turns: int) -> tuple[int, int]:
    """The next node of a walk, or 0. Each bit of `turns` says if a level is on its second child."""
    while turns & 1:
        node, turns = node >> 1, turns >> 1
    return (node ^ 1, turns | 1) if node > 1 else (0, 0)


@_compiled(_nrt=True)  # On its own, this can keep `sums` in registers.
def _gather(
    tree: Tree,
    queries: Floats,
    weights: Floats,
    rough: Floats,
    q: int,
    size: int,
    k: int,
    bound: float,
    room: Room,
) -> tuple[int, float]:
    """Collect the rows within `bound`, which tightens whenever room runs out. Returns both."""
    nodes, sums = tree.nodes, np.empty(LEAF, np.float32)
    run = 1 + queries.shape[1] ** 2 // 16  # With many axes, a small node's box seldom rules it out.
    limit, bound_row = _rough_limit(bound, rough, q), -1
    node, turns, count = int64(1), int64(0), int64(0)
    while node:
        gap, first = _gap(nodes, node, queries, weights, q), nodes.first_leaf[node]
        beaten = gap > bound or (gap == bound and nodes.latest[node] < bound_row)
        leaves = 0 if beaten or nodes.earliest[node] >= size else nodes.leaves[node]
        if leaves > run:
            nearer = queries[q, nodes.axis[node]] > nodes.split[node]
            node, turns = 2 * node + nearer, 2 * turns
            continue
        for leaf in range(uint64(first), uint64(first + leaves)):
            bits = _sift(tree, leaf, rough, q, size, limit, sums)
            while bits:
                i, at = trailing_zeros(bits), uint64(count)
                distance = _distance(tree.points, leaf, i, queries, weights, q)
                room.distances[0, at], room.rows[0, at] = distance, tree.rows[leaf, i]
                count, bits = count + (distance <= bound), bits & (bits - uint64(1))
            if count + LEAF >= room.rows.shape[1]:
                _keep_nearest(room, count, k, bound)
                bound, bound_row, count = room.distances[0, k - 1], room.rows[0, k - 1], k
                limit = _rough_limit(bound, rough, q)
        node, turns = _next_node(node, turns)
    return count, bound


@_compiled()
def _nearest(
    tree: Tree,
    queries: Floats,
    weights: Floats,
    rough: Floats,
    sizes: Ints,
    rows: Ints,
    reach: Floats,
    room: Room,
) -> None:
    k, axes = rows.shape[1], queries.shape[1]
    # Aim a little past k, and further with many axes, where the radius is harder to guess.
    wanted = k * (1.05 + 0.01 * axes * axes) + 2 * k**0.5
    for q in range(len(queries)):
        size = sizes[q]
        guess = reach[q - 1] * (wanted / k * sizes[q - 1] / size) ** (2 / axes) if q else np.inf
        for attempt in range(3):
            count, bound = _gather(tree, queries, weights, rough, uint64(q), size, k, guess, room)
            if count >= k:
                break
            guess = guess * (wanted / count) ** (2 / axes) if count and not attempt else np.inf
        _keep_nearest(room, count, k, bound)
        reach[q] = room.distances[0, k - 1]
        for i in range(uint64(k)):
            rows[q, i] = room.rows[0, i]
