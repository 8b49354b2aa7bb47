"""Distances in single precision, and how far they can be from the exact ones.

A row's rough squared distance is `sum((point * factor - shift) ** 2)` over its rough coordinates.
It is quick, and settles nearly every row. The few that it leaves in doubt are measured exactly.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from knnbet.arrays import Floats, Ints
from knnbet.neighbours.compiling import inner

_ROUNDING = 2.0**-21  # Several times that of single precision.
_TINY, _HUGE = 1e-15, 1e15  # Beyond these, products can underflow or overflow.


class Frame(NamedTuple):
    """The origin and units of rough coordinates, shape (axes, 1). None is beyond `extent`."""

    origin: Floats
    units: Floats
    extent: float

    @classmethod
    def around(cls, points: Floats, weights: Floats) -> "Frame":
        sample = np.sort(points[:, :: points.shape[1] // 100 + 1])
        median, units = sample.take([sample.shape[1] // 2], 1), np.where(weights > 0, weights, 1)
        with np.errstate(over="ignore"):
            return cls(median, units[:, None], (units * np.ptp(points, axis=1)).max())

    def rough(self, points: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return ((points - self.origin) * self.units).astype(np.float32)


class Queries(NamedTuple):
    """`errors` bounds what the rounding of a query's own figures does to a distance from it."""

    centres: Floats  # (axes, queries), as are the next three
    weights: Floats
    factors: Floats
    shifts: Floats
    errors: Floats
    sizes: Ints

    @classmethod
    def of(cls, frame: Frame, centres: Floats, weights: Floats, sizes: Ints) -> "Queries":
        with np.errstate(over="ignore", invalid="ignore"):
            factors, shifts = weights / frame.units, (centres - frame.origin) * weights
            errors = _TINY + (_ROUNDING * abs(shifts) + _TINY**2 * factors).sum(axis=0)
            if not max(frame.extent, factors.max(), abs(shifts).max()) < _HUGE:
                errors[:] = np.inf  # Every row is then in doubt.
            return cls(centres, weights, factors.astype("f4"), shifts.astype("f4"), errors, sizes)


@inner
def rounded(square: float, queries: Queries, q: int, times: int) -> float:
    """The most that a squared distance can be after so many roundings; if negative, the least."""
    radius = np.sqrt(square)
    radius += times * (_ROUNDING * len(queries.centres) * radius + queries.errors[q])
    return radius * abs(radius)


@inner
def exact_gap(low: Floats, high: Floats, at: int, queries: Queries, q: int) -> float:
    """The squared distance from a query to a box; or to a point, if `low` is `high`."""
    gap = 0.0
    for axis in range(uint64(len(low))):
        centre = queries.centres[axis, q]
        step = max(low[axis, at] - centre, centre - high[axis, at], 0.0)
        gap += (step * queries.weights[axis, q]) ** 2
    return gap
