"""The compiled search: a party of nearby queries walks the tree together.

Each lists the rows within a radius, guessed from the nearest query of the party before, and then
keeps the nearest k. For k in the hundreds that is much faster than a heap. A query whose guess fell
short stays in its lane, and walks again with the next party.
"""

import numpy as np
from numba import int64, uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.compiling import compiled, inner
from knnbet.neighbours.lanes import WIDTH, first_marked, load, marked, pack
from knnbet.neighbours.party import Party, distances_in_leaf, gaps_to_box, nearest_lane, set_out
from knnbet.neighbours.rough import Queries, exact_gap, rounded
from knnbet.neighbours.shortlist import Shortlists, keep_nearest
from knnbet.neighbours.tree import Tree

_MOST_NEIGHBOURS = 1 << 17  # Of a whole party, which is smaller when k is very large.
_MOST_GUESSES = 3
_ONE: int = uint64(1)


def nearest(
    tree: Tree, centres: Floats, weights: Floats, sizes: Ints, k: int
) -> tuple[Ints, Floats]:
    """As `scan`, but with each query's rows in no particular order."""
    axes, count = centres.shape
    rows, reach = np.empty((count, k), np.int32), np.empty(count)
    queries = Queries.of(tree.frame, centres, weights, sizes)
    lists = Shortlists.of(min(WIDTH, count, 1 + _MOST_NEIGHBOURS // k), k)
    _nearest(tree, queries, Party.empty(axes), lists, sizes ** (2 / axes), rows, reach)
    return rows, reach


@compiled
def _nearest(
    tree: Tree,
    queries: Queries,
    party: Party,
    lists: Shortlists,
    crowding: Floats,
    rows: Ints,
    reach: Floats,
) -> None:
    """Fill `rows` and `reach`. Squared distances shrink by `crowding` as a pool grows."""
    k, axes = rows.shape[1], len(queries.centres)
    # Aim past k, and further with many axes, where the radius is harder to guess.
    wanted = k * (1.1 + 0.01 * axes * axes) + 3 * k**0.5
    margin = (wanted / k) ** (2 / axes)
    walking, waiting = uint64(0), int64(0)
    while walking or waiting < len(rows):
        # The first query has nothing to guess from, so it goes alone.
        for lane in range(uint64(len(lists.rows) if waiting else 1)):
            if waiting < len(rows) and not walking >> lane & _ONE:
                guide = party.guides[nearest_lane(party, queries, uint64(waiting))]
                party.bounds[lane] = guide / crowding[waiting]
                party.queries[lane], party.misses[lane] = waiting, 0
                walking, waiting = walking | _ONE << lane, waiting + 1
        _walk(tree, queries, party, lists, walking, k)
        walked = walking
        while walked:
            lane, walked = first_marked(walked), walked & walked - _ONE
            q, bound = uint64(party.queries[lane]), party.bounds[lane]
            if party.counts[lane] < k:
                bound *= (wanted / max(party.counts[lane], 0.5)) ** (2 / axes)
                party.guides[lane] = bound * crowding[q]
                party.misses[lane] += 1
                hopeful = bound > 0 and party.misses[lane] < _MOST_GUESSES
                party.bounds[lane] = bound if hopeful else np.inf
                continue
            reach[q] = _keep(tree, queries, party, lists, lane, k)
            party.bounds[lane], party.guides[lane] = reach[q], reach[q] * margin * crowding[q]
            if not reach[q] > bound:  # Or else rounding let in enough rows, but maybe not the best.
                walking ^= _ONE << lane
                for i in range(uint64(k)):
                    rows[q, i] = lists.rows[lane, i]


@inner
def _walk(
    tree: Tree, queries: Queries, party: Party, lists: Shortlists, walking: int, k: int
) -> None:
    """List the rows within the bound of each lane that is `walking`, nearer branches first."""
    for lane in range(uint64(WIDTH)):
        if walking >> lane & _ONE:
            set_out(party, lane, queries)
    nodes, node, turns = tree.nodes, _ONE, uint64(0)
    room = lists.rows.shape[1] - 2 * WIDTH
    while node:
        gaps = gaps_to_box(party, tree.rough_low, tree.rough_high, node)
        wanting = walking & ~(gaps > load(party.limits, (0,)))
        wanting &= load(party.sizes, (0,)) > nodes.earliest[node]
        # A node that would lose every tie is wanted only if it is strictly within the bound.
        too_early = wanting & (load(party.bound_rows, (0,)) > nodes.latest[node])
        while too_early:
            lane, too_early = first_marked(too_early), too_early & too_early - _ONE
            gap = exact_gap(nodes.low, nodes.high, node, queries, uint64(party.queries[lane]))
            wanting ^= uint64(gap >= party.bounds[lane]) << lane
        if wanting and nodes.leaves[node] > 1:
            node, turns = _nearer_child(tree, party, wanting, node), turns << _ONE
            continue
        leaf = uint64(nodes.first_leaf[node])
        rows = load(tree.rows, (leaf, 0))
        while wanting:
            lane, wanting = first_marked(wanting), wanting & wanting - _ONE
            distances = distances_in_leaf(party, lane, tree.rough_points, leaf)
            near = ~(distances > party.limits[lane]) & (rows < party.sizes[lane])
            end = (lane, party.counts[lane])
            pack(lists.rough, end, distances, near)
            pack(lists.rows, end, rows, near)
            party.counts[lane] = end[1] + marked(near)
            # At no distance only the latest rows count, and it pays to learn early which they are.
            if party.counts[lane] > (room if party.bounds[lane] else k + k // 8):
                _keep(tree, queries, party, lists, lane, k)
        node, turns = _next_node(node, turns)


@inner
def _keep(
    tree: Tree, queries: Queries, party: Party, lists: Shortlists, lane: int, k: int
) -> float:
    """Cut a lane's list down to its nearest k, and draw its bound in to the farthest of them."""
    q, count = uint64(party.queries[lane]), int64(party.counts[lane])
    if count == k and party.bound_rows[lane] >= 0:  # Nothing has joined since it was last cut.
        return party.bounds[lane]
    reach = keep_nearest(lists, lane, count, k, party.limits[lane], tree.points, queries, q)
    party.counts[lane] = k
    if reach <= party.bounds[lane]:
        party.bounds[lane], party.bound_rows[lane] = reach, lists.rows[lane, k - 1]
        party.limits[lane] = rounded(reach, queries, q, int64(1))
    return reach


@inner
def _nearer_child(tree: Tree, party: Party, lanes: int, node: int) -> int:
    """The child that most lanes are nearer to, or if they are level the left, which is later."""
    axis, left = uint64(tree.nodes.axis[node]), node << _ONE
    border = load(party.factors, (axis, 0)) * tree.rough_high[left, axis]
    beyond = lanes & (load(party.shifts, (axis, 0)) > border)
    level = tree.rough_low[node, axis] == tree.rough_high[node, axis]
    return left + uint64(2 * marked(beyond) > marked(lanes) and not level)


@inner
def _next_node(node: int, turns: int) -> tuple[int, int]:
    """The next node of a walk, or 0. Each bit of `turns` says if a level is on its second child."""
    while turns & _ONE:
        node, turns = node >> _ONE, turns >> _ONE
    return (node ^ _ONE, turns | _ONE) if node > _ONE else (uint64(0), turns)
