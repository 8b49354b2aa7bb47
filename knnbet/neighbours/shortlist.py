"""Choosing a query's nearest k from a list of rows and their rough distances.

Counting in lanes soon brackets the k-th distance. Only the rows that rounding could put on either
side of it are then measured exactly.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int64, uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.compiling import inner
from knnbet.neighbours.lanes import EVERY_LANE, WIDTH, aligned, filled, load, marked, pack
from knnbet.neighbours.rough import Queries, exact_gap, rounded

_FEW = 6
_MOST_PASSES = 16


class Shortlists(NamedTuple):
    """A list for each query of a party, and room for the doubtful rows of one of them."""

    rough: Floats  # (queries, room)
    rows: Ints
    exact: Floats  # (room,)
    doubtful: Ints

    @classmethod
    def of(cls, queries: int, k: int) -> "Shortlists":
        # An odd number of cache lines, so that the lists do not compete for the same few.
        room = 16 * ((3 * k + 6 * WIDTH) // 16 | 1)
        rough, rows = (aligned((queries, room), dtype) for dtype in (np.float32, np.int32))
        return cls(rough, rows, np.empty(room), np.empty(room, np.int32))


@inner
def select(keys: Floats, rows: Ints, start: int, end: int, nth: int) -> None:
    """Quickselect by key and then by later row, so that place `nth` holds its own."""
    state = 1
    while end - start > 1:
        state = state * 48271 % 2147483647
        pick, last = start + (state * (end - start) >> 31), end - 1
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


@inner
def _bracket(rough: Floats, lane: int, count: int, k: int, high: float) -> tuple[float, float]:
    """Bounds on the k-th smallest rough distance that leave few others between them."""
    if high == np.inf:
        high = 0.0
        for i in range(count):
            high = max(high, rough[lane, i])
    low, below, within = 0.0, 0, count
    for _ in range(_MOST_PASSES):
        if within - below <= _FEW:
            break
        # Interpolate, but lean to the middle, so that the bracket closes from both sides.
        share = (k - below - 0.5) / (within - below)
        share += (0.5 - share) * 1.5 / np.sqrt(within - below)
        middle, under = float32(low + (high - low) * share), 0
        if not low < middle < high:
            break
        for start in range(0, count, WIDTH):
            under += marked(load(rough, (lane, start)) < middle)
        if under < k:
            low, below = middle, under
        else:
            high, within = middle, under
    return low, high


@inner
def keep_nearest(
    lists: Shortlists,
    lane: int,
    count: int,
    k: int,
    limit: float,
    points: Floats,
    queries: Queries,
    q: int,
) -> float:
    """Move the nearest k to the front, the farthest of them last, and give its squared distance."""
    rough, rows, exact, doubtful = lists
    pack(rough, (lane, count), filled(float32(np.inf)), EVERY_LANE)
    low, high = _bracket(rough, lane, count, k, limit)
    low, high = rounded(low, queries, q, int64(-2)), rounded(high, queries, q, int64(2))
    sure = unsure = int64(0)
    for start in range(0, count, WIDTH):
        distances, found = load(rough, (lane, start)), load(rows, (lane, start))
        listed = EVERY_LANE >> uint64(max(start + WIDTH - count, 0))
        inside = distances < low
        pack(rough, (lane, sure), distances, inside)
        pack(rows, (lane, sure), found, inside)
        sure += marked(inside)
        in_doubt = listed & ~(inside | (distances > high))
        if in_doubt:
            pack(doubtful, (unsure,), found, in_doubt)
            unsure += marked(in_doubt)
    for i in range(uint64(unsure)):
        exact[i] = exact_gap(points, points, uint64(doubtful[i]), queries, q)
    select(exact, doubtful, int64(0), unsure, k - sure - 1)
    for i in range(k - sure):
        rough[lane, sure + i], rows[lane, sure + i] = exact[i], doubtful[i]
    return exact[k - sure - 1]
