"""Counting the labels of each query's neighbours."""

from collections.abc import Callable
from functools import cache

import numpy as np

from knnbet.arrays import Floats, Ints


def tally(labels: Ints, kinds: int) -> Floats:
    """How often each label below `kinds` is in each row of `labels`."""
    counts = np.empty((len(labels), kinds))
    for row in range(len(labels)):
        counts[row] = np.bincount(labels[row], minlength=kinds)
    return counts


@cache
def compiled_tally() -> Callable[[Ints, int], Floats]:
    """The same function through numba, which is faster and lets other threads run."""
    from knnbet.neighbours.tree import compiled

    return compiled(tally)
