"""One job's method at work: the space to search in, and what the neighbours then say."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnbet.arrays import Ints
from knnbet.betting.margin import logit
from knnbet.features import markets
from knnbet.forecast import distances
from knnbet.forecast.anchor import MarketErrors
from knnbet.forecast.distances import Projection
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.plan import Job, Plan
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.events import event_outcomes
from knnbet.neighbours.pools import pool_sizes
from knnbet.neighbours.search import Space

_HALF_LIFE_DAYS = 4 * 365
_EFFECT_SPREAD = 0.015  # How far one standard deviation of a feature is expected to move a price.
_FLAT_AXIS = 1e-7  # A fit that has learnt nothing still leaves this much spread.
_MARKET_SCALE = 0.1


class Plain:
    """The neighbours' own record."""

    def __init__(self, plan: Plan, job: Job) -> None:
        self.plan, self.job, self.whole = plan, job, job.space()
        self.outcomes = plan.target.outcomes(plan.history)[job.pool]

    @property
    def axes(self) -> int:
        """About how many axes the search will have."""
        return 2 if self.job.recipe.distance == "learnt" else len(self.job.recipe.features)

    def estimate(self, ballot: Ballot, rows: Ints) -> Estimates:
        """The figures for the fixtures in `rows`, from their neighbours' ballot."""
        return self.plan.target.estimate(ballot, self.outcomes)

    def spaces(self) -> Iterator[tuple[Ints, Space, Projection | None]]:
        """The job's fixtures, in groups that share a fit, each with the space to search."""
        whole, distance = self.whole, self.job.recipe.distance
        if distance == "standard":
            yield self.job.rows, whole, None
            return
        for fitted, places in distances.refits(whole.days, whole.query_days):
            rows, query_days = self.job.rows[places], whole.query_days[places]
            end = pool_sizes(whole.days, query_days).max()
            if distance == "learnt":
                projection = self._learn(fitted)
            else:
                projection = distances.principal_components(whole.points[:, :fitted], whole.scales)
            points = projection.of_pool(whole.points[:, :end])
            queries = projection.of_queries(whole.queries[:, places])
            space = Space(points, whole.days[:end], queries, query_days, np.ones(len(points)))
            if distance == "learnt":
                space = self._scaled(space, fitted, rows)
            yield rows, space, projection

    def _learn(self, count: int) -> Projection:
        """A regression of the outcome on the features, over the first `count` of the pool."""
        target, subject, outcomes = self.plan.target, self.job.recipe.subject, self.outcomes
        if subject != target.subject:  # The parts of the result share the home win's neighbours.
            outcomes = event_outcomes(self.plan.history, subject)[self.job.pool]
        aims = target.indicators(outcomes[:count])
        return distances.learnt_axes(self.whole.points[:, :count], aims, np.ones(count))

    def _scaled(self, space: Space, fitted: int, rows: Ints) -> Space:
        """Learnt axes are measured in the spread of the matches that they were learnt from."""
        spread = space.points[:, :fitted].var(axis=1).sum() ** 0.5
        scale = spread if spread > _FLAT_AXIS else 1.0
        return replace(space, scales=np.full(len(space.points), scale))


class Anchored(Plain):
    """Today's market, corrected by its mean error on the neighbours."""

    def __init__(self, plan: Plan, job: Job) -> None:
        super().__init__(plan, job)
        selection = plan.target.subject
        self.today = plan.market.as_feature
        self.anchor = logit(plan.market.probability + plan.market.handicap_lean)
        self.share = plan.market.share_of_correction
        is_outcome = selection in RESULT_MARKET  # It can push only in a two-way market.
        self.has_draw_odds = plan.fixtures.filled("draw_odds") & is_outcome
        self.market = markets.quote(plan.history, selection).probability[job.pool]
        self.past = MarketErrors.of(plan.history, selection, job.pool, self.outcomes)

    def estimate(self, ballot: Ballot, rows: Ints) -> Estimates:
        correction, error = self.past.correction(ballot, self.share[rows])
        error = np.hypot(error, self.plan.market.by_results.error[rows])
        log_odds = self.anchor[rows] + correction
        count = super().estimate(ballot, rows)
        push = np.where(self.has_draw_odds[rows], 0, count.push)
        return count.around(log_odds, error)._replace(push=push)

    def _learn(self, count: int) -> Projection:
        """A regression of the market's error on the features, in which recent matches lead."""
        space = self.whole
        age = space.days[count - 1] - space.days[:count]
        weights = self.past.weights[:count] * np.exp2(-age / _HALF_LIFE_DAYS)
        errors = self.past.errors[None, :count]
        return distances.learnt_axes(space.points[:, :count], errors, weights, _EFFECT_SPREAD**-2)

    def _scaled(self, space: Space, fitted: int, rows: Ints) -> Space:
        """The neighbours should be at a similar price as well, so the market is a second axis."""
        return replace(
            space,
            points=np.vstack([space.points, self.market[: len(space.days)]]),
            queries=np.vstack([space.queries, self.today[rows]]),
            scales=np.append(super()._scaled(space, fitted, rows).scales, _MARKET_SCALE),
        )


def estimator_for(plan: Plan, job: Job) -> Plain:
    return Anchored(plan, job) if job.recipe.method == "anchored" else Plain(plan, job)
