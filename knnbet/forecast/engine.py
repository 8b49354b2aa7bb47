"""Carrying out a plan: the search, and what each fixture's neighbours say."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from knnbet.arrays import Flags, Ints, groups, repeated
from knnbet.features import markets
from knnbet.forecast import leaks
from knnbet.forecast.cautions import cautions
from knnbet.forecast.distances import Projection
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.estimator import Plain, estimator_for
from knnbet.forecast.forecasts import Explanation, Forecast
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.plan import Job, Plan
from knnbet.forecast.scorelines import Nearest
from knnbet.forecast.settings import Weights, neighbour_counts
from knnbet.neighbours.pools import pool_sizes, running_means
from knnbet.neighbours.search import Neighbours, search, worth_compiling

Progress = Callable[[int, int], None]
#: A number of neighbours and a weighting. None is the default.
Variant = tuple[int | None, Weights | None]


def forecast(plan: Plan, progress: Progress | None = None) -> Forecast:
    """Forecast each of the plan's fixtures from the matches on earlier days."""
    history, fixtures, target = plan.history, plan.fixtures, plan.target
    (estimates,), explanation = estimate(plan, progress=progress)
    method, notes, leaking = repeated("", len(fixtures)), list(cautions(plan, estimates)), set()
    trusted = np.zeros(len(fixtures), bool)
    for job in plan.jobs:
        method[job.rows], trusted[job.rows] = job.recipe.method, _is_trusted(plan, job)
        for column in job.recipe.own_columns:
            since = leaks.evident_from(history, column, target, job.query_days)
            if since is not None:
                notes.append(Note(Remark.LEAK, job.rows, (column,)))
                trusted[job.rows] &= job.query_days < since
                leaking.add(column)
    return Forecast(
        target, plan.market, estimates, method, trusted, notes, plan.faults, plan.jobs,
        sorted(leaking), explanation,
    )  # fmt: skip


def _is_trusted(plan: Plan, job: Job) -> Flags | bool:
    """Anchored on a whole book, and corrected by a pool that is mostly whole books too."""
    if job.recipe.method != "anchored":
        return False
    lone_then = markets.quote(plan.history, plan.target.subject).lone[job.pool]
    lone_now = plan.market.lone[job.rows]
    return ~lone_now & (running_means(lone_then.astype(float), job.pool_sizes) < 0.5)


def estimate(
    plan: Plan, variants: Sequence[Variant] = (), progress: Progress | None = None
) -> tuple[list[Estimates], Explanation | None]:
    """The figures under each job's own k and weights, or under each variant, from one search."""
    count, done, explanation = len(plan.fixtures), 0, None
    blank = Estimates.blank if plan.jobs else Estimates.none
    results = [blank(count, len(plan.target.labels)) for _ in range(len(variants) or 1)]
    for job in plan.jobs:
        estimator = estimator_for(plan, job)
        wanted = variants or [(job.settings.k, job.settings.weights)]
        ks = np.zeros(count, int)
        ks[job.rows] = np.max([neighbour_counts(k, job.pool_sizes) for k, _ in wanted], axis=0)
        compiled = worth_compiling(job.pool_sizes, estimator.axes)
        for rows, space, projection in estimator.spaces():
            poll = partial(_poll, estimator, rows, wanted)
            for found, polls in search(space, ks[rows], poll, compiled):
                for variant, places, figures in polls:
                    at = rows[found.queries[places]]
                    for column, figure in zip(results[variant], figures, strict=True):
                        column[at] = figure[places] if figure.ndim else figure
                done += len(found.queries)
                if progress:
                    progress(done, count)
                if count == 1:
                    explanation = _explain(job, found, projection)
    return results, explanation


def nearest(plan: Plan) -> Iterator[tuple[int, Nearest]]:
    """Each fixture's row, with the neighbours that `estimate` finds for it."""
    for job in plan.jobs:
        for rows, space, _ in estimator_for(plan, job).spaces():
            ks = neighbour_counts(job.settings.k, pool_sizes(space.days, space.query_days))
            for found in search(space, ks, lambda batch: batch):
                theirs = job.pool[np.take_along_axis(found.rows, found.ranking, axis=1)]
                distances = np.take_along_axis(found.distances, found.ranking, axis=1)
                own = rows[found.queries].tolist()
                yield from zip(own, map(Nearest, theirs, distances), strict=True)


def _poll(
    estimator: Plain, rows: Ints, variants: Sequence[Variant], found: Neighbours
) -> tuple[Neighbours, list[tuple[int, Ints, Estimates]]]:
    """One batch's figures under each variant, with the places in the batch that they are for."""
    polls = []
    for variant, (k, weights) in enumerate(variants):
        for size, places in groups(neighbour_counts(k, found.pool)):
            near = found.closest(size)
            figures = estimator.estimate(Ballot.of(near, weights), rows[found.queries])
            polls.append((variant, places, figures.among(near)))
    return found, polls


def _explain(job: Job, found: Neighbours, projection: Projection | None) -> Explanation:
    order, names, values = found.ranking[0], job.recipe.names, job.queries[:, 0]
    features = dict(zip(names, values.tolist(), strict=True))
    why = Explanation(job.pool[found.rows[0, order]], found.distances[0, order], features)
    if projection and job.recipe.method == "anchored" and job.recipe.distance == "learnt":
        offsets = values - projection.centre
        leanings = dict(zip(names, (offsets * projection.loadings[:, 0]).tolist(), strict=True))
        return replace(why, leanings=leanings, above_usual=frozenset(compress(names, offsets > 0)))
    return why
