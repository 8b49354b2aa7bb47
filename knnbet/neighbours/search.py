"""The nearest k earlier rows for each query, exactly, in batches and on every core."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.neighbours.pools import pool_sizes, running_moments
from knnbet.neighbours.scan import scan, squared_distances

_T = TypeVar("_T")
_BATCH_CELLS = 1 << 18
_GENERATION = 1.5


@dataclass(frozen=True)
class Space:
    """Dated points, and the queries to place among them. Both have shape (axes, count).

    `days` must be sorted. An axis whose scale is NaN is measured in its pool's standard
    deviations, and takes no part where the pool is constant on it.
    """

    points: Floats
    days: Ints
    queries: Floats
    query_days: Ints
    scales: Floats


@dataclass(frozen=True)
class Neighbours:
    """For some queries, the rows nearest to each, shape (queries, k), in date order.

    `reach` is the distance to the farthest of them, and `typical` the root mean square distance
    to the whole pool.
    """

    space: Space
    queries: Ints
    weights: Floats
    pool: Ints
    typical: Floats
    rows: Ints
    reach: Floats

    @cached_property
    def distances(self) -> Floats:
        points = self.space.points.take(self.rows, axis=1)
        centres = self.space.queries[:, self.queries, None]
        return np.sqrt(squared_distances(points, centres, self.weights.T[:, :, None]))

    @cached_property
    def ranking(self) -> Ints:
        """Places in `rows` from nearest to farthest, the later row first in a tie."""
        latest_first = np.arange(self.rows.shape[1])[::-1]
        return latest_first[np.argsort(self.distances[:, ::-1], axis=1, kind="stable")]

    def closest(self, k: int) -> "Neighbours":
        """What a search for a smaller k would have found."""
        if k >= self.rows.shape[1]:
            return self
        rows = np.sort(np.take_along_axis(self.rows, self.ranking[:, :k], axis=1), axis=1)
        reach = self.distances[np.arange(len(rows)), self.ranking[:, k - 1]]
        return replace(self, rows=rows, reach=reach)


def worth_compiling(pools: Ints, axes: int) -> bool:
    """Whether scanning these pools would take longer than loading numba and building trees."""
    scan_seconds = 2e-5 * len(pools) + 6e-10 * (axes + 2) * float(pools.sum())
    tree_seconds = 2e-7 * float(pools.max(initial=0))
    return scan_seconds > tree_seconds + (0.005 if f"{__package__}.tree" in sys.modules else 0.4)


def search(
    space: Space, k: Ints | int, use: Callable[[Neighbours], _T], compiled: bool | None = None
) -> Iterator[_T]:
    """Hand each batch of neighbours to `use`, in a worker thread, and yield what that returns.

    A query's neighbours come from strictly earlier days. It has fewer than k only when its pool
    has, and is left out when that is empty. A tie goes to the later row.
    """
    pools = pool_sizes(space.days, space.query_days)
    if compiled is None:
        compiled = worth_compiling(pools, len(space.points))
    batches = _batches(space, pools, np.minimum(k, pools), compiled)
    if len(pools) == 1:
        yield from (use(batch()) for batch in batches)
        return
    workers = os.cpu_count() or 1
    with ThreadPoolExecutor(workers) as threads:
        running: deque[Future[_T]] = deque()
        for batch in batches:
            running.append(threads.submit(lambda find: use(find()), batch))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


Finder = Callable[[Floats, Floats, Ints, int], tuple[Ints, Floats]]


def _batches(
    space: Space, pools: Ints, ks: Ints, compiled: bool
) -> Iterator[Callable[[], Neighbours]]:
    answerable = np.flatnonzero(pools)
    if not len(answerable):
        return
    mean, spread = running_moments(space.points, np.maximum(pools, 1))
    scales = np.where(np.isnan(space.scales)[:, None], spread, space.scales[:, None])
    weights = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
    typical = np.sqrt((((space.queries - mean) ** 2 + spread**2) * weights**2).sum(axis=0))
    queries, weights = np.ascontiguousarray(space.queries.T), np.ascontiguousarray(weights.T)

    def find(finder: Finder, some: Ints, k: int) -> Neighbours:
        rows, reach = finder(queries[some], weights[some], pools[some], k)
        # In date order, sums over the neighbours come out the same however they were found.
        rows.sort(axis=1)
        return Neighbours(space, some, weights[some], pools[some], typical[some], rows, reach**0.5)

    # Queries with pools of about one size share a tree, so few of its rows are too late for them.
    for _, places in groups(np.log(pools[answerable]) // np.log(_GENERATION) * compiled):
        members = answerable[places]
        latest = members[pools[members].argmax()]
        points = space.points[:, : pools[latest]]
        finder: Finder = partial(scan, points)
        if compiled:
            from knnbet.neighbours.tree import build

            tree = build(points, weights[latest])
            finder, members = tree.nearest, members[tree.order(queries[members])]
        for k, places in groups(ks[members]):
            step = max(1, min(_BATCH_CELLS // k, len(places) // 4 + 16))
            for start in range(0, len(places), step):
                yield partial(find, finder, members[places[start : start + step]], k)
