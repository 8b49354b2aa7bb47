"""One job's method at work: the space to search in, and what the neighbours then say."""

from collections.abc import Iterator

import numpy as np

from knnbet.arrays import Floats, Ints, Table, one_hot
from knnbet.features import markets
from knnbet.forecast import distances, estimates
from knnbet.forecast.distances import Projection
from knnbet.forecast.estimates import Ballot
from knnbet.forecast.jobs import Job, Plan
from knnbet.forecast.targets import event_outcomes, outcomes
from knnbet.neighbours.pools import pool_sizes
from knnbet.neighbours.search import Space

_HALF_LIFE_DAYS = 4 * 365
_EFFECT_SPREAD = 0.015
_MARKET_SCALE = 0.1


class Estimator:
    def __init__(self, plan: Plan, job: Job) -> None:
        history, fixtures, target = plan.history, plan.fixtures, plan.target
        self.job, self._target = job, target
        self._outcomes = outcomes(history, target)[job.pool]
        self._aims = self._outcomes
        if target.within_result:
            self._aims = event_outcomes(history, job.recipe.subject)[job.pool]
        self._won = self._outcomes == 1
        self._labels = self._outcomes.astype(np.intp) if target.labels else job.pool[:0]
        self._anchored = job.recipe.method == "anchored"
        if self._anchored and target.selection:
            self._today = markets.quote(fixtures, target.selection).probability
            self._market = markets.quote(history, target.selection).probability[job.pool]
            moves = markets.moves(history, target.selection)[job.pool]
            self._errors, self._weights = estimates.market_errors(
                self._market, moves, self._outcomes
            )
            self._evidence = estimates.evidence(self._errors, self._weights)

    @property
    def axes(self) -> int:
        """About how many axes the search will have."""
        return 2 if self.job.recipe.distance == "learnt" else len(self.job.recipe.features)

    def estimate(self, ballot: Ballot, rows: Ints) -> Table:
        """The figures for the fixtures in `rows`, from their neighbours' ballot."""
        target = self._target
        if target.kind == "number":
            return estimates.mean(ballot, self._outcomes)
        if target.kind == "label":
            return estimates.vote(ballot, self._labels, len(target.labels), target.yes)
        figures = estimates.plain(ballot, self._won.take(ballot.found.rows))
        if self._anchored:
            figures |= estimates.anchored(ballot, self._today[rows], self._evidence)
        return figures

    def spaces(self) -> Iterator[tuple[Ints, Space, Projection | None]]:
        """The job's queries, in groups that share a fit, each with the space to search."""
        whole = self.job.space
        if self.job.recipe.distance == "standard":
            yield np.arange(len(self.job.rows)), whole, None
            return
        for fitted, places in distances.refits(whole.days, whole.query_days):
            query_days = whole.query_days[places]
            end = pool_sizes(whole.days, query_days).max()
            projection = self._fit(fitted)
            points = projection.of_pool(whole.points[:, :end])
            queries = projection.of_queries(whole.queries[:, places])
            scales = np.ones(len(points))
            if self.job.recipe.distance == "learnt":
                scales *= points[:, :fitted].var(axis=1).sum() ** 0.5 or 1
                if self._anchored:  # The neighbours should be at a similar price as well.
                    points = np.vstack([points, self._market[:end]])
                    queries = np.vstack([queries, self._today[self.job.rows[places]]])
                    scales = np.append(scales, _MARKET_SCALE)
            yield places, Space(points, whole.days[:end], queries, query_days, scales), projection

    def _fit(self, count: int) -> Projection:
        space = self.job.space
        figures = space.points[:, :count]
        if self.job.recipe.distance == "components":
            return distances.principal_components(figures, space.scales)
        if self._anchored:
            age = space.days[count - 1] - space.days[:count]
            weights = self._weights[:count] * np.exp2(-age / _HALF_LIFE_DAYS)
            errors = self._errors[None, :count]
            return distances.learnt_axes(figures, errors, weights, _EFFECT_SPREAD**-2)
        aims: Floats = self._aims[None, :count]
        if len(self._target.labels) > 2:
            aims = one_hot(aims[0], len(self._target.labels))
        return distances.learnt_axes(figures, aims, np.ones(count))
