"""The one forecast function, behind predict, score, backtest and tune."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, groups, repeated
from knnbet.features import markets
from knnbet.forecast import leaks
from knnbet.forecast.cautions import cautions
from knnbet.forecast.distances import Projection
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.estimator import Plain, estimator_for
from knnbet.forecast.fair_market import FairMarket, Prices
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.plan import Job, Plan
from knnbet.forecast.settings import Settings, Weights, neighbour_counts
from knnbet.forecast.targets import Target
from knnbet.matches.table import Fixtures, History
from knnbet.neighbours.pools import running_means
from knnbet.neighbours.search import Neighbours, search, worth_compiling

Progress = Callable[[int, int], None]
#: A number of neighbours and a weighting. None is the default.
Variant = tuple[int | None, Weights | None]


@dataclass(frozen=True)
class Explanation:
    """For a single fixture: its neighbours, nearest first, and each feature's pull on them."""

    job: Job
    rows: Ints
    distances: Floats
    leanings: dict[str, float]
    above_usual: set[str]


@dataclass(frozen=True)
class Forecast:
    """One row for each fixture, with NaN for the figures of one that the plan found fault with.

    `before_offers` is what the market and the neighbours say, and `estimates` also allows for the
    prices on offer. `trusted` marks forecasts that can earn a verdict of value, and `leaks` names
    the features that probably hold the future.
    """

    plan: Plan
    before_offers: Estimates
    method: Texts
    notes: list[Note]
    trusted: Flags
    leaks: list[str]
    explanation: Explanation | None

    @property
    def target(self) -> Target:
        return self.plan.target

    @property
    def in_play(self) -> Flags:
        return self.plan.fixtures.filled("minute")

    @cached_property
    def estimates(self) -> Estimates:
        return self.plan.market.applied_to(self.before_offers, self.plan.is_anchored)


def forecast(
    history: History,
    fixtures: Fixtures,
    target: Target,
    prices: Prices,
    settings: Settings,
    progress: Progress | None = None,
) -> Forecast:
    """Forecast each fixture from the matches on earlier days."""
    plan = Plan.of(history, target, FairMarket(fixtures, target.selection, prices), settings)
    (estimates,), explanation = estimate(plan, progress=progress)
    method, notes, leaking = repeated("", len(fixtures)), list(cautions(plan, estimates)), set()
    trusted = np.zeros(len(fixtures), bool)
    for job in plan.jobs:
        method[job.rows], trusted[job.rows] = job.recipe.method, _is_trusted(plan, job)
        for column in job.recipe.own_columns:
            since = leaks.evident_from(history, column, target, job.space.query_days)
            if since is not None:
                notes.append(Note(Remark.LEAK, job.rows, (column,)))
                trusted[job.rows] &= job.space.query_days < since
                leaking.add(column)
    plan.free_memory()
    return Forecast(plan, estimates, method, notes, trusted, sorted(leaking), explanation)


def _is_trusted(plan: Plan, job: Job) -> Flags | bool:
    """Anchored on a whole book, and corrected by a pool that is mostly whole books too."""
    if job.recipe.method != "anchored":
        return False
    lone_then = markets.quote(plan.history, plan.target.subject).lone[job.pool]
    lone_now = (plan.market.lone | plan.market.overtaken)[job.rows]
    return ~lone_now & (running_means(lone_then.astype(float), job.pool_sizes) < 0.5)


def estimate(
    plan: Plan, variants: Sequence[Variant] = (), progress: Progress | None = None
) -> tuple[list[Estimates], Explanation | None]:
    """The figures under each job's own k and weights, or under each variant, from one search."""
    count, done, explanation = len(plan.fixtures), 0, None
    results = [Estimates.blank(count, len(plan.target.labels)) for _ in range(len(variants) or 1)]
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
    order, names = found.ranking[0], job.recipe.names
    leanings: dict[str, float] = {}
    above_usual: set[str] = set()
    if projection and job.recipe.method == "anchored" and job.recipe.distance == "learnt":
        offsets = job.space.queries[:, 0] - projection.centre
        leanings = dict(zip(names, (offsets * projection.loadings[:, 0]).tolist(), strict=True))
        above_usual = set(compress(names, offsets > 0))
    rows, distances = job.pool[found.rows[0, order]], found.distances[0, order]
    return Explanation(job, rows, distances, leanings, above_usual)
