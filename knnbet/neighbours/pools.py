"""Each query's pool, the rows on strictly earlier days, and the figures that describe it."""

import numpy as np

from knnbet.arrays import Floats, Ints

_ROUNDING = 1e-12


def beyond_rounding(spread: Floats, size: Floats) -> Floats:
    """A spread, or 0 where rounding alone could give it to figures of that size."""
    return np.where(spread > _ROUNDING * np.maximum(np.abs(size), 1), spread, 0.0)


def pool_sizes(days: Ints, query_days: Ints) -> Ints:
    """How many of the sorted `days` come before each query's day."""
    return np.searchsorted(days, query_days, side="left")


def running_means(values: Floats, sizes: Ints) -> Floats:
    """The mean of the first `size` values along the last axis, for each of `sizes` (at least 1)."""
    return np.cumsum(values[..., : sizes.max(initial=0)], axis=-1).take(sizes - 1, -1) / sizes


def running_moments(points: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Every pool's mean and standard deviation on each axis, shape (axes, queries)."""
    # Measuring from the first row keeps the sums small, and a constant axis at exactly zero.
    offsets = points[:, : sizes.max(initial=0)] - points[:, :1]
    mean = running_means(offsets, sizes)
    variance = running_means(offsets * offsets, sizes) - mean * mean
    return points[:, :1] + mean, beyond_rounding(np.sqrt(np.maximum(variance, 0)), points[:, :1])
