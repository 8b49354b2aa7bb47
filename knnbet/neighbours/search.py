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
_BATCH_CELLS = 1 << 19
_GENERATION = 2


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
    """For some queries, the rows nearest to each, shape (queries, k), in no particular order.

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
        return np.sqrt(squared_distances(points, centres, self.weights[:, :, None]))

    @cached_property
    def ranking(self) -> Ints:
        """Places in `rows` from nearest to farthest, the later row first in a tie."""
        ranking = np.argsort(self.distances, axis=1)
        tied = ~np.diff(np.take_along_axis(self.distances, ranking, axis=1)).all(axis=1)
        ranking[tied] = np.lexsort((-self.rows[tied], self.distances[tied]))
        return ranking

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
    return scan_seconds > tree_seconds + (0.005 if f"{__package__}.walk" in sys.modules else 0.4)


def search(
    space: Space, k: Ints | int, use: Callable[[Neighbours], _T], compiled: bool | None = None
) -> Iterator[_T]:
    """Hand each batch of neighbours to `use`, in a worker thread, and yield what that returns.

    A query's neighbours come from strictly earlier days. It has fewer than k only when its pool
    has, and is left out when that is empty. A tie goes to the later row.
    """
    points, queries = map(np.ascontiguousarray, (space.points, space.queries))
    space = replace(space, points=points, queries=queries)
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
    means, spreads = running_moments(space.points, np.maximum(pools, 1))
    scales = space.scales[:, None]

    def weights_of(some: Ints) -> Floats:
        units = np.where(np.isnan(scales), spreads.take(some, axis=1), scales)
        return np.divide(1, units, out=np.zeros_like(units), where=units > 0)

    def find(finder: Finder, some: Ints, k: int) -> Neighbours:
        queries, mean, spread = (a.take(some, axis=1) for a in (space.queries, means, spreads))
        weights = weights_of(some)
        rows, reach = finder(queries, weights, pools[some], k)
        squares = ((queries - mean) ** 2 + spread**2) * weights**2
        return Neighbours(space, some, weights, pools[some], sum(squares) ** 0.5, rows, reach**0.5)

    # Queries with pools of about one size share a tree, so few of its rows are too late for them.
    # The largest goes first, and then the others are built while it is being searched.
    ages = np.log(pools.max() / pools[answerable]) // np.log(_GENERATION)
    for _, places in groups(ages.astype(np.int8) * compiled):
        members = answerable[places]
        latest = members[[pools[members].argmax()]]
        finder: Finder = partial(scan, space.points)
        if compiled:
            from knnbet.neighbours.tree import Tree
            from knnbet.neighbours.walk import nearest

            tree = Tree.of(space.points[:, : pools[latest].item()], weights_of(latest).ravel())
            finder = partial(nearest, tree)
            members = members[tree.order(space.queries.take(members, axis=1))]
        for k, places in groups(ks[members]):
            step = max(1, min(_BATCH_CELLS // k, len(places) // 4 + 16))
            for start in range(0, len(places), step):
                yield partial(find, finder, members[places[start : start + step]], k)
