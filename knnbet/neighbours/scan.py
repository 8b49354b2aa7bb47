"""The search as a plain scan of each pool: the readable twin of the tree, and best for a few."""

import numpy as np

from knnbet.arrays import Floats, Ints


def squared_distances(points: Floats, query: Floats, weights: Floats) -> Floats:
    """`sum(((point - query) * weight) ** 2)` over the first axis, added up in the tree's order."""
    total = np.zeros(points.shape[1:])
    with np.errstate(over="ignore"):  # Rows that are infinitely far away simply tie.
        for axis, centre, weight in zip(points, query, weights, strict=True):
            step = axis - centre
            step *= weight
            step *= step
            total += step
    return total


def scan(
    points: Floats, queries: Floats, weights: Floats, sizes: Ints, k: int
) -> tuple[Ints, Floats]:
    """Each query's k nearest rows among the first `size`, and the last one's squared distance.

    `points` has shape (axes, rows), and `queries` and `weights` (axes, queries). A tie goes to
    the later row.
    """
    rows, reach = np.empty((len(sizes), k), np.int32), np.empty(len(sizes))
    for place, size in enumerate(sizes.tolist()):
        distances = squared_distances(points[:, :size], queries[:, place], weights[:, place])
        reach[place] = np.partition(distances, k - 1)[k - 1]
        within = np.flatnonzero(distances <= reach[place])
        if len(within) > k:
            tied = np.flatnonzero(distances[within] == reach[place])
            within = np.delete(within, tied[: len(within) - k])
        rows[place] = within
    return rows, reach
