"""The one forecast function, behind predict, score, backtest and tune."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, Texts, groups, repeated
from knnbet.features import markets
from knnbet.forecast import leaks
from knnbet.forecast.distances import Projection
from knnbet.forecast.estimates import Ballot
from knnbet.forecast.estimator import Estimator
from knnbet.forecast.jobs import Job, Plan
from knnbet.forecast.notes import notes_on
from knnbet.forecast.settings import Settings, Weights, neighbour_counts
from knnbet.forecast.targets import Target
from knnbet.matches.table import Fixtures, History
from knnbet.neighbours.pools import pool_sizes, running_means
from knnbet.neighbours.search import Neighbours, search, worth_compiling

Progress = Callable[[int, int], None]
Variant = tuple[int | None, Weights | None]

_FIGURES = (
    "probability", "standard_error", "low", "high", "prediction", "share",
    "neighbours", "wins", "pool", "distance", "typical",
)  # fmt: skip


@dataclass(frozen=True)
class Explanation:
    """For a single fixture: its neighbours, nearest first, and each feature's pull on them."""

    job: Job
    rows: Ints
    distances: Floats
    leanings: dict[str, float]


@dataclass(frozen=True)
class Forecasts:
    """One row for each fixture, with NaN for the figures of one that the plan found fault with.

    `trusted` marks forecasts that can earn a verdict of value, and `in_play` those to which the
    pre-match market no longer applies. `leaks` names the features that probably hold the future.
    """

    plan: Plan
    figures: Table
    method: Texts
    notes: Texts
    trusted: Flags
    in_play: Flags
    leaks: list[str]
    explanation: Explanation | None

    @property
    def target(self) -> Target:
        return self.plan.target


def forecast(
    history: History,
    fixtures: Fixtures,
    target: Target,
    settings: Settings,
    progress: Progress | None = None,
) -> Forecasts:
    """Forecast each fixture from the matches on earlier days."""
    plan = Plan.of(history, fixtures, target, settings)
    (figures,), explanation = estimate(plan, progress=progress)
    method, notes, leaking = repeated("", len(fixtures)), notes_on(plan, figures), set()
    trusted, in_play = np.zeros((2, len(fixtures)), bool)
    for job in plan.jobs:
        method[job.rows], in_play[job.rows] = job.recipe.method, job.state is not None
        trusted[job.rows] = _is_trusted(plan, job)
        for column in job.recipe.own_columns:
            since = leaks.evident_from(history, column, target, job.space.query_days)
            if since is not None:
                notes.add(job.rows, leaks.warning(column))
                trusted[job.rows] &= job.space.query_days < since
                leaking.add(column)
    plan.drop_workings()
    return Forecasts(
        plan, figures, method, notes.texts, trusted, in_play, sorted(leaking), explanation
    )


def _is_trusted(plan: Plan, job: Job) -> Flags | bool:
    """Anchored on a whole book, and corrected by a pool that is mostly whole books too."""
    if job.recipe.method != "anchored" or not plan.target.selection:
        return False
    lone_then = markets.quote(plan.history, plan.target.selection).lone[job.pool]
    lone_now = markets.quote(plan.fixtures, plan.target.selection).lone[job.rows]
    pools = pool_sizes(job.space.days, job.space.query_days)
    return ~lone_now & (running_means(1.0 * lone_then, pools) < 0.5)


def estimate(
    plan: Plan, variants: Sequence[Variant] = (), progress: Progress | None = None
) -> tuple[list[Table], Explanation | None]:
    """The figures under each job's own k and weights, or under each variant, from one search."""
    count, done, explanation = len(plan.fixtures), 0, None
    tables = [_blank_figures(count, plan.target) for _ in range(len(variants) or 1)]
    for job in plan.jobs:
        estimator = Estimator(plan, job)
        wanted = variants or [(job.settings.k, job.settings.weights)]
        pools = pool_sizes(job.space.days, job.space.query_days)
        ks = np.max([neighbour_counts(k, pools) for k, _ in wanted], axis=0)
        compiled = worth_compiling(pools, estimator.axes)
        for places, space, projection in estimator.spaces():
            record = partial(_record, estimator, job.rows[places], wanted, tables)
            for found in search(space, ks[places], record, compiled):
                done += len(found.queries)
                if progress:
                    progress(done, count)
                if count == 1:
                    explanation = _explain(job, found, projection)
    return tables, explanation


def _blank_figures(count: int, target: Target) -> Table:
    table = {name: np.full(count, np.nan) for name in _FIGURES}
    if target.labels:
        return {**table, "classes": np.full((count, len(target.labels)), np.nan)}
    return table


def _record(
    estimator: Estimator,
    fixture_rows: Ints,
    variants: Sequence[Variant],
    tables: list[Table],
    found: Neighbours,
) -> Neighbours:
    """Write one batch's figures into each variant's table. Batches never share a row."""
    rows = fixture_rows[found.queries]
    for (k, weights), table in zip(variants, tables, strict=True):
        for size, some in groups(neighbour_counts(k, found.pool)):
            near = found.closest(size)
            figures = estimator.estimate(Ballot.of(near, weights), rows)
            figures |= {"pool": near.pool, "distance": near.reach, "typical": near.typical}
            figures["neighbours"] = np.full(len(rows), near.rows.shape[1])
            for name, column in figures.items():
                table[name][rows[some]] = column[some]
    return found


def _explain(job: Job, found: Neighbours, projection: Projection | None) -> Explanation:
    order, leanings = found.ranking[0], {}
    if projection and job.recipe.method == "anchored" and job.recipe.distance == "learnt":
        pulls = (job.space.queries[:, 0] - projection.centre) * projection.loadings[:, 0]
        leanings = dict(zip(job.recipe.names, pulls.tolist(), strict=True))
    return Explanation(job, job.pool[found.rows[0, order]], found.distances[0, order], leanings)
