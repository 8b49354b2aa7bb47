"""A k-d tree whose nodes know their earliest and latest row, so a search can skip the late ones."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.compiling import compiled
from knnbet.neighbours.lanes import WIDTH, aligned
from knnbet.neighbours.rough import Frame
from knnbet.neighbours.shortlist import select

_NO_ROW = np.iinfo(np.int32).max
_SAMPLE = 32


class Nodes(NamedTuple):
    """Node 1 is the root, and node n has children 2n and 2n + 1 unless it spans a single leaf."""

    first_leaf: Ints
    leaves: Ints
    earliest: Ints
    latest: Ints
    axis: Ints
    low: Floats  # (axes, nodes)
    high: Floats


class Tree(NamedTuple):
    nodes: Nodes
    points: Floats  # (axes, rows)
    rows: Ints  # (leaves, WIDTH)
    frame: Frame
    rough_points: Floats  # (leaves, axes, WIDTH)
    rough_low: Floats  # (nodes, axes)
    rough_high: Floats

    @classmethod
    def of(cls, points: Floats, weights: Floats) -> "Tree":
        """A tree over `points`, split to suit queries with about these weights."""
        points, (axes, count) = np.ascontiguousarray(points), points.shape
        leaves = -(-count // WIDTH)
        size = 2 << (leaves - 1).bit_length()
        nodes = Nodes._make([*np.zeros((5, size), np.int32), *np.zeros((2, axes, size))])
        nodes.leaves[1] = leaves
        rows = aligned((leaves, WIDTH), np.int32)
        order = rows.ravel()
        order[:count], order[count:] = np.arange(count), _NO_ROW
        _split(nodes, points, weights, order[:count], np.empty(count))
        in_order = points.take(order, axis=1, mode="clip")
        _bound(nodes, in_order, order[:count])

        frame, rough = Frame.around(points, weights), aligned((leaves, axes, WIDTH), np.float32)
        rough[:] = frame.rough(in_order).reshape(axes, leaves, WIDTH).swapaxes(0, 1)
        low, high = (frame.rough(corners).T.copy() for corners in (nodes.low, nodes.high))
        return cls(nodes, points, rows, frame, rough, low, high)

    def order(self, queries: Floats) -> Ints:
        """An order in which each query lies near the one before it."""
        leaves = np.empty(queries.shape[1], np.int32)
        _locate(self.nodes, queries, leaves)
        # numpy sorts small integers by counting them.
        return np.argsort(leaves.astype(np.min_scalar_type(len(self.rows))), kind="stable")


@compiled
def _split(nodes: Nodes, points: Floats, weights: Floats, order: Ints, keys: Floats) -> None:
    """Halve each node along the axis on which a sample of its rows is most spread out."""
    for node in range(1, len(nodes.leaves)):
        leaves, first = nodes.leaves[node], nodes.first_leaf[node]
        if leaves < 2:
            continue
        start, end = first * WIDTH, min((first + leaves) * WIDTH, len(order))
        widest, stride = -1.0, (end - start) // _SAMPLE
        for axis in range(len(points)):
            spread = 0.0
            for i in range(start + stride, end, stride):
                spread += abs(points[axis, order[i]] - points[axis, order[i - stride]])
            if spread * weights[axis] > widest:
                widest, nodes.axis[node] = spread * weights[axis], axis
        along = uint64(nodes.axis[node])
        for i in range(uint64(start), uint64(end)):
            keys[i] = points[along, uint64(order[i])]
        half = leaves // 2
        select(keys, order, start, end, start + half * WIDTH)
        nodes.first_leaf[2 * node], nodes.leaves[2 * node] = first, half
        nodes.first_leaf[2 * node + 1], nodes.leaves[2 * node + 1] = first + half, leaves - half


@compiled
def _bound(nodes: Nodes, in_order: Floats, order: Ints) -> None:
    """Give each node its box and its span of rows, from the leaves up."""
    for node in range(len(nodes.leaves) - 1, 0, -1):
        left, right, start = 2 * node, 2 * node + 1, nodes.first_leaf[node] * WIDTH
        if nodes.leaves[node] == 1:
            places = range(uint64(start), uint64(min(start + WIDTH, len(order))))
            nodes.earliest[node] = _NO_ROW
            for i in places:
                nodes.earliest[node] = min(nodes.earliest[node], order[i])
                nodes.latest[node] = max(nodes.latest[node], order[i])
            for axis in range(len(in_order)):
                low, high = np.inf, -np.inf
                for i in places:
                    low, high = min(low, in_order[axis, i]), max(high, in_order[axis, i])
                nodes.low[axis, node], nodes.high[axis, node] = low, high
        elif nodes.leaves[node] > 1:
            nodes.earliest[node] = min(nodes.earliest[left], nodes.earliest[right])
            nodes.latest[node] = max(nodes.latest[left], nodes.latest[right])
            for axis in range(len(in_order)):
                nodes.low[axis, node] = min(nodes.low[axis, left], nodes.low[axis, right])
                nodes.high[axis, node] = max(nodes.high[axis, left], nodes.high[axis, right])


@compiled
def _locate(nodes: Nodes, queries: Floats, leaves: Ints) -> None:
    for q in range(len(leaves)):
        node = uint64(1)
        while nodes.leaves[node] > 1:
            axis, left = uint64(nodes.axis[node]), node + node
            node = left + uint64(queries[axis, q] > nodes.high[axis, left])
        leaves[q] = nodes.first_leaf[node]
