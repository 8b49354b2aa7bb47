"""Grouping and joining the rows of arrays."""

import numpy as np

from knnbet.arrays import Floats, Ints

_MOST_LABELS = 1 << 31


def distinct_rows(*columns: Ints | Floats) -> tuple[Ints, Ints]:
    """The first row with each combination of values, and each row's place among those."""
    labels: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if labels.max(initial=0) >= _MOST_LABELS:
            labels = np.unique(labels, return_inverse=True)[1]
        distinct, codes = np.unique(column, return_inverse=True)
        labels = labels * len(distinct) + codes
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return firsts, places


def equal_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which two arrays hold the same label."""
    order = np.argsort(right, kind="stable")
    start, end = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    lefts = np.repeat(np.arange(len(left)), end - start)
    return lefts, order[np.arange(len(lefts)) + (end - (end - start).cumsum())[lefts]]
