"""Fixtures sorted into jobs: those that share a recipe and a pool of past matches."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.features import catalogue, form, in_play, markets
from knnbet.features.catalogue import BUILT
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.recipes import Recipe, recipes
from knnbet.forecast.settings import Method, Settings
from knnbet.forecast.targets import Target
from knnbet.matches.days import NO_DAY, date_of
from knnbet.matches.states import State
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.messages import listed, option
from knnbet.neighbours.pools import pool_sizes
from knnbet.neighbours.search import Space

#: Why each of some fixtures cannot be forecast, by its row.
Faults = dict[int, str]


@dataclass(frozen=True)
class Job:
    """`pool` lists rows of the history and `rows` of the fixtures, each with their days.

    `past` has each feature along the history, and `queries` has shape (features, rows).
    """

    recipe: Recipe
    is_fallback: bool
    settings: Settings
    state: State | None
    pool: Ints
    rows: Ints
    days: Ints
    query_days: Ints
    past: list[Floats]
    queries: Floats

    def space(self) -> Space:
        """A copy of the pool's features, which is too large to keep for as long as the job."""
        points, scales = _stacked(self.past, self.pool), np.array(self.recipe.scales, float)
        return Space(points, self.days, self.queries, self.query_days, scales)

    @property
    def pool_sizes(self) -> Ints:
        """How much of the pool comes before each of the fixtures."""
        return pool_sizes(self.days, self.query_days)


@dataclass(frozen=True)
class Plan:
    """The jobs for some fixtures, and the reason for each fixture that is in none."""

    history: History
    fixtures: Fixtures
    target: Target
    market: FairMarket
    jobs: list[Job]
    faults: Faults

    @classmethod
    def of(
        cls,
        history: History,
        target: Target,
        market: FairMarket,
        settings: Settings,
        asked: Flags | None = None,
        only: Method | None = None,
    ) -> "Plan":
        """A plan for the fixtures that are `asked`, or all. With `only`, by that method alone."""
        fixtures = market.fixtures
        asked = np.ones(len(fixtures), bool) if asked is None else asked
        if only and (not asked.any() or np.isnan(target.outcomes(history)).all()):
            return cls(history, fixtures, target, market, [], {})
        known = target.known_in(history)
        first_day = history.days[known.argmax()]
        too_early = np.flatnonzero(asked & (fixtures.days <= first_day)).tolist()
        faults = {row: _too_early(fixtures.days[row], first_day) for row in too_early}
        faults |= {row: fault for row, fault in fixtures.faults.items() if asked[row]}
        if only != "anchored":
            faults = target.faults_in(history, fixtures, asked) | faults
        sound = asked & ~np.isin(np.arange(len(fixtures)), list(faults))
        jobs: list[Job] = []
        for state, rows in in_play.states(fixtures).items():
            rows = rows & sound
            if not rows.any() and len(fixtures):
                continue
            if state and (lacking := in_play.what_is_lacking(history, state.minute)):
                faults |= dict.fromkeys(np.flatnonzero(rows).tolist(), lacking)
                continue
            alike = known & in_play.stood_at(history, state) if state else known
            # A model is tuned on matches before kick-off, so it has no say in play.
            chosen = replace(settings, model=None) if state else settings.with_model()
            found, unplaced = _jobs(history, market, target, chosen, state, rows, alike, only)
            jobs += found
            faults |= unplaced
        return cls(history, fixtures, target, market, jobs, faults)


def _jobs(
    history: History,
    market: FairMarket,
    target: Target,
    settings: Settings,
    state: State | None,
    asked: Flags,
    alike: Flags,
    only: Method | None,
) -> tuple[list[Job], Faults]:
    """Give each fixture that is `asked` the first recipe that it can use on the `alike` matches."""
    fixtures = market.fixtures
    options = recipes(history, target, settings, in_play=state is not None)
    pending, has_figures = asked.copy(), np.zeros(len(fixtures), bool)
    jobs: list[Job] = []
    faults: Faults = {}
    for recipe in options:
        if only not in (None, recipe.method):
            return jobs, faults
        if state or recipe.uses_teams or not settings.features:
            unknown = form.lineup(fixtures, history).faults
            faults |= {row: fault for row, fault in unknown.items() if pending[row]}
            pending[list(unknown)] = False
        queries, ready = _figures(fixtures, history, recipe, _market_for(recipe, market))
        has_figures |= ready
        if (pending & ready).any():
            end = pool_sizes(history.days, fixtures.days).max()  # No later match is in any pool.
            past_market = markets.quote(history, recipe.subject).probability[:end]
            past, usable = _figures(history, history, recipe, past_market)
            pool = np.flatnonzero(alike[:end] & usable)
            first_day = history.days[pool[0]] if len(pool) else np.inf
            due = pending & ready & (fixtures.days > first_day)
            pending &= ~due
            if len(rows := np.flatnonzero(due)):
                job = Job(
                    recipe, recipe is not options[0], settings, state, pool, rows,
                    history.days[pool], fixtures.days[rows], past, _stacked(queries, rows),
                )  # fmt: skip
                jobs.append(job)
        if not pending.any():
            return jobs, faults
    for row in np.flatnonzero(pending).tolist():
        if has_figures[row]:
            faults[row] = _no_pool(int(fixtures.days[row]), state)
        else:
            faults[row] = _no_figures(options[-1], [figure[row] for figure in queries])
    return jobs, faults


def _market_for(recipe: Recipe, market: FairMarket) -> Floats:
    if recipe.subject == market.selection:
        return market.as_feature
    return markets.quote(market.fixtures, recipe.subject).probability


def _figures(
    matches: Matches, history: History, recipe: Recipe, market: Floats
) -> tuple[list[Floats], Flags]:
    """Each feature of the first matches, as many as `market` has, and which have all they need."""
    count, figures = len(market), []
    missing = np.isnan(market) & (recipe.method == "anchored")
    for feature in recipe.features:
        figure = catalogue.values(matches, history, feature, recipe.subject)[:count]
        if feature is BUILT["market"]:  # A fixture's can come from prices that are no book's.
            figure = np.where(np.isnan(figure), market, figure)
        if feature.name in recipe.optional:
            has_teams = (matches.filled("home") & matches.filled("away"))[:count]
            figure = np.where(np.isnan(figure) & has_teams, 0, figure)
        figures.append(figure)
        missing |= np.isnan(figure)
    return figures, ~missing


def _stacked(figures: list[Floats], rows: Ints) -> Floats:
    """Shape (features, rows), with no second copy on the way."""
    stack = np.empty((len(figures), len(rows)))
    for figure, place in zip(figures, stack, strict=True):
        place[:] = figure[rows]
    return stack


def _no_figures(recipe: Recipe, figures: list[float]) -> str:
    missing = [f for f, value in zip(recipe.features, figures, strict=True) if np.isnan(value)]
    if own := [feature.name for feature in missing if feature.build is None]:
        typed = option("values", {own[0]: "NUMBER"})
        return f"no value for {listed(own)}. Give {typed}, or fill in its column"
    if not missing or any(feature.uses_odds for feature in missing):
        return "no odds to compare this match by. Give its odds"
    return (
        f"cannot work out {listed(feature.name for feature in missing)} for this match. Give two "
        f"teams ({option('home')}, {option('away')}) whose recent matches have the figures, "
        "and the odds of home, draw and away"
    )


def _too_early(day: int, first_day: int) -> str:
    if day == NO_DAY:
        return "no readable date. Write it as YYYY-MM-DD"
    return (
        f"no matches before {date_of(day)}: the history starts on {date_of(first_day)}. "
        "Give a later date, or earlier files"
    )


def _no_pool(day: int, state: State | None) -> str:
    kind = f"stood at {state}" if state else "has a result and all of the features"
    return f"no match before {date_of(day)} {kind}. Add more history"
