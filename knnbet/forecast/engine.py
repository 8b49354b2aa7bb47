"""The one forecast function, behind predict, score, backtest and tune."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, Texts, groups, repeated
from knnbet.features import leaks, markets
from knnbet.forecast import distances, notes
from knnbet.forecast.estimates import Ballot
from knnbet.forecast.estimator import Estimator
from knnbet.forecast.jobs import Job, plan
from knnbet.forecast.settings import Settings, Weights, default_k
from knnbet.matches.table import Fixtures, History
from knnbet.matches.targets import Target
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
    """For a single fixture: its neighbours, nearest first, and how each feature leant the search."""

    job: Job
    rows: Ints
    distances: Floats
    leanings: dict[str, float]


@dataclass
class Forecasts:
    """One row for each fixture. A row in `faults` has NaN for its figures.

    `trusted` marks forecasts that can earn a verdict of value, and `in_play` those to which the
    pre-match market no longer applies.
    """

    target: Target
    figures: Table
    method: Texts
    notes: Texts
    trusted: Flags
    in_play: Flags
    faults: dict[int, str]
    explanation: Explanation | None = None
    jobs: list[Job] = field(default_factory=list)


def forecast(
    history: History,
    fixtures: Fixtures,
    target: Target,
    settings: Settings,
    progress: Progress | None = None,
) -> Forecasts:
    """Forecast each fixture from the matches on earlier days."""
    jobs, faults = plan(history, fixtures, target, settings)
    (figures,), explanation = estimate(history, fixtures, target, jobs, progress=progress)
    count = len(fixtures)
    method, remarks = repeated("", count), repeated("", count)
    trusted, in_play = np.zeros((2, count), bool)
    for job in jobs:
        method[job.rows], in_play[job.rows] = job.recipe.method, job.state is not None
        found = notes.on_job(history, fixtures, target, job, figures)
        trusted[job.rows] = _is_trusted(history, fixtures, target, job)
        for column in (f.name for f in job.recipe.features if f.build is None):
            if leaks.probably_leaks(history, column, target, int(fixtures.days.max())):
                notes.add(found, np.arange(len(found)), leaks.warning(column))
                trusted[job.rows] = False
        remarks[job.rows] = found
    remarks[list(faults)] = list(faults.values())
    doubts = [row for row, text in fixtures.remarks.items() if text != faults.get(row)]
    notes.add(remarks, np.array(doubts, np.intp), fixtures.remarks.__getitem__)
    return Forecasts(target, figures, method, remarks, trusted, in_play, faults, explanation, jobs)


def _is_trusted(history: History, fixtures: Fixtures, target: Target, job: Job) -> Flags | bool:
    """Anchored on a whole book, and corrected by a pool that is mostly whole books too."""
    if job.recipe.method != "anchored" or not target.selection:
        return False
    lone = markets.quote(history, target.selection).lone[job.pool] * 1.0
    lone_share = running_means(lone, pool_sizes(job.space.days, job.space.query_days))
    return ~markets.quote(fixtures, target.selection).lone[job.rows] & (lone_share < 0.5)


def estimate(
    history: History,
    fixtures: Fixtures,
    target: Target,
    jobs: list[Job],
    variants: Sequence[Variant] = (),
    progress: Progress | None = None,
) -> tuple[list[Table], Explanation | None]:
    """The figures under each job's own k and weights, or under each variant, from one search."""
    count, done, explanation = len(fixtures), 0, None
    tables: list[Table] = [
        {name: np.full(count, np.nan) for name in _FIGURES}
        | ({"classes": np.full((count, len(target.labels)), np.nan)} if target.labels else {})
        for _ in variants or [None]
    ]
    for job in jobs:
        estimator = Estimator(history, fixtures, target, job)
        wanted = variants or [(job.settings.k, job.settings.weights)]
        pools = pool_sizes(job.space.days, job.space.query_days)
        ks = np.max(
            [default_k(pools) if k is None else np.full_like(pools, k) for k, _ in wanted], 0
        )
        compiled = worth_compiling(
            pools, 2 if job.recipe.distance == "learnt" else len(job.space.points)
        )
        for places, space, projection in estimator.spaces():
            use = partial(_tally, estimator, places, wanted, tables)
            for found in search(space, ks[places], use, compiled):
                done += len(found.queries)
                if progress:
                    progress(done, count)
                if count == 1:
                    explanation = _explain(job, found, projection)
    return tables, explanation


def _tally(
    estimator: Estimator,
    places: Ints,
    wanted: Sequence[Variant],
    tables: list[Table],
    found: Neighbours,
) -> Neighbours:
    rows = estimator.job.rows[places[found.queries]]
    for (k, weights), table in zip(wanted, tables, strict=True):
        for size, some in groups(default_k(found.pool) if k is None else np.full(len(rows), k)):
            near = found.closest(size)
            figures = estimator.estimate(Ballot.of(near, weights), rows) | {
                "neighbours": np.full(len(rows), near.rows.shape[1]),
                "pool": near.pool,
                "distance": near.reach,
                "typical": near.typical,
            }
            for name, column in figures.items():
                table[name][rows[some]] = column[some]
    return found


def _explain(job: Job, found: Neighbours, projection: distances.Projection | None) -> Explanation:
    order = found.ranking[0]
    leanings = {}
    if projection and job.recipe.method == "anchored" and job.recipe.distance == "learnt":
        pulls = (job.space.queries[:, 0] - projection.centre) * projection.loadings[:, 0]
        leanings = dict(zip(job.recipe.names, pulls.tolist(), strict=True))
    return Explanation(job, job.pool[found.rows[0, order]], found.distances[0, order], leanings)
