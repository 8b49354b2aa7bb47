"""The nearest k earlier rows for each query, exactly, in batches and on every core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.neighbours.pools import pool_sizes, running_moments
from knnbet.neighbours.scan import scan, squared_distances
from knnbet.neighbours.tally import compiled_tally, tally
from knnbet.neighbours.threads import threaded_map, usable_cores

if TYPE_CHECKING:
    from knnbet.neighbours.tree import Tree

_T = TypeVar("_T")
_BATCH_CELLS = 1 << 19
_GENERATION = 2
_SIEVE_FROM_AXES, _SIEVE_UP_TO_K = 20, 100
_LARGEST_VALUE = 1e140  # A pool's sum of squares must not overflow.
_SMALLEST_SCALE = np.finfo(float).tiny  # Nor must a weight.


@dataclass(frozen=True)
class Space:
    """Dated points, and the queries to place among them. Both have shape (axes, count).

    `days` must be sorted. An axis whose scale is NaN is measured in its pool's standard
    deviations, and takes no part where the pool is constant on it. Values beyond 1e140 either
    way are taken to be at that limit, and so is NaN.
    """

    points: Floats
    days: Ints
    queries: Floats
    query_days: Ints
    scales: Floats


@dataclass(frozen=True)
class Neighbours:
    """For some queries, the rows nearest to each, shape (queries, k), in no particular order.

    `reach` is the distance to the farthest of them, and `typical` the root mean square distance
    to the whole pool. `compiled` is whether the search was large enough to load numba.
    """

    space: Space
    queries: Ints
    weights: Floats
    pool: Ints
    typical: Floats
    rows: Ints
    reach: Floats
    compiled: bool

    @cached_property
    def distances(self) -> Floats:
        points = self.space.points.take(self.rows, axis=1)
        centres = self.space.queries[:, self.queries, None]
        return np.sqrt(squared_distances(points, centres, self.weights[:, :, None]))

    @cached_property
    def ranking(self) -> Ints:
        """Places in `rows` from nearest to farthest, the later row first in a tie."""
        ranking = np.argsort(self.distances, axis=1)
        in_order = np.take_along_axis(self.distances, ranking, axis=1)
        tied = (in_order[:, 1:] == in_order[:, :-1]).any(axis=1)
        ranking[tied] = np.lexsort((-self.rows[tied], self.distances[tied]))
        return ranking

    def counts(self, labels: Ints, kinds: int) -> Floats:
        """How often each label is among each query's neighbours, shape (queries, kinds).

        `labels` has shape (points, labels of each).
        """
        theirs = labels.take(self.rows, axis=0).reshape(len(self.rows), -1)
        return (compiled_tally() if self.compiled else tally)(theirs, kinds)

    def by_date(self) -> "Neighbours":
        return replace(self, rows=np.sort(self.rows, axis=1))

    def closest(self, k: int) -> "Neighbours":
        """What a search for a smaller k would have found."""
        if k >= self.rows.shape[1]:
            return self
        rows = np.take_along_axis(self.rows, self.ranking[:, :k], axis=1)
        reach = self.distances[np.arange(len(rows)), self.ranking[:, k - 1]]
        return replace(self, rows=rows, reach=reach)


def worth_compiling(pools: Ints, axes: int) -> bool:
    """Whether scanning these pools would take longer than loading numba and building trees."""
    scan_seconds = 2e-5 * len(pools) + 6e-10 * (axes + 2) * float(pools.sum())
    tree_seconds = 2e-7 * float(pools.max(initial=0))
    loading_seconds = 0.005 if _load_tree.cache_info().currsize else 0.4
    return scan_seconds > tree_seconds + loading_seconds


@cache
def _load_tree() -> type["Tree"]:
    """Import the compiled search, and numba with it. The cache tells whether that has been done."""
    from knnbet.neighbours.tree import Tree

    return Tree


def search(
    space: Space, k: Ints | int, use: Callable[[Neighbours], _T], compiled: bool | None = None
) -> Iterator[_T]:
    """Hand each batch of neighbours to `use`, in a worker thread, and yield what that returns.

    A query's neighbours come from strictly earlier days. It has fewer than k only when its pool
    has, and is left out when that is empty. A tie goes to the later row.
    """
    space = replace(space, points=_bounded(space.points), queries=_bounded(space.queries))
    pools = pool_sizes(space.days, space.query_days)
    if compiled is None:
        compiled = worth_compiling(pools, len(space.points))
    batches = _batches(space, pools, np.minimum(k, pools), compiled)
    workers = 1 if len(pools) == 1 else usable_cores()
    yield from threaded_map(lambda find: use(find()), batches, workers)


def _bounded(values: Floats) -> Floats:
    """Values from which no distance can come out as NaN, which would be neither near nor far."""
    if not np.abs(values).max(initial=0) <= _LARGEST_VALUE:
        values = np.fmax(np.fmin(values, _LARGEST_VALUE), -_LARGEST_VALUE)
    return np.ascontiguousarray(values)


Finder = Callable[[Floats, Floats, Ints, int], tuple[Ints, Floats]]


def _batches(
    space: Space, pools: Ints, ks: Ints, compiled: bool
) -> Iterator[Callable[[], Neighbours]]:
    answerable = np.flatnonzero(pools)
    if not len(answerable):
        return
    means, spreads = running_moments(space.points, np.maximum(pools, 1))
    scales = space.scales[:, None]

    def weights_of(some: Ints) -> Floats:
        units = np.where(np.isnan(scales), spreads.take(some, axis=1), scales)
        return np.where(units > 0, 1 / np.maximum(units, _SMALLEST_SCALE), 0.0)

    def find(finder: Finder, some: Ints, k: int) -> Neighbours:
        queries, mean, spread = (a.take(some, axis=1) for a in (space.queries, means, spreads))
        weights = weights_of(some)
        rows, reach = finder(queries, weights, pools[some], k)
        with np.errstate(over="ignore"):
            typical = sum(((queries - mean) * weights) ** 2 + (spread * weights) ** 2)
        return Neighbours(
            space, some, weights, pools[some], typical**0.5, rows, reach**0.5, compiled
        )

    # Queries with pools of about one size share a tree, so few of its rows are too late for them.
    # The largest goes first, and then the others are built while it is being searched.
    ages = np.log(pools.max() / pools[answerable]) // np.log(_GENERATION)
    for _, places in groups(ages.astype(np.int8) if compiled else np.zeros_like(ages)):
        members = answerable[places]
        finder: Finder = partial(scan, space.points)
        if compiled and len(space.points) >= _SIEVE_FROM_AXES and ks.max() <= _SIEVE_UP_TO_K:
            from knnbet.neighbours.sieve import sieve

            members = members[np.argsort(pools[members], kind="stable")]
            finder = partial(sieve, space.points[:, : pools[members[-1]]].T.copy())
        elif compiled:
            latest = members[[pools[members].argmax()]]
            weights = weights_of(latest).ravel()
            tree = _load_tree().of(space.points[:, : pools[latest].item()], weights)
            finder = tree.nearest
            members = members[tree.order(space.queries.take(members, axis=1), weights)]
        for k, places in groups(ks[members]):
            step = max(1, min(_BATCH_CELLS // k, len(places) // 4 + 16))
            for start in range(0, len(places), step):
                yield partial(find, finder, members[places[start : start + step]], k)
