"""Fixtures sorted into jobs: those that share a recipe and a pool of past matches."""

from dataclasses import dataclass, field, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, picker
from knnbet.features import catalogue, form, in_play, markets
from knnbet.forecast.recipes import Recipe, recipes
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, with_outcome
from knnbet.matches.days import NO_DAY, date_of
from knnbet.matches.states import State
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.messages import listed
from knnbet.neighbours.search import Space

_SHORT_OF_MEMORY_FROM = 300_000


@dataclass(frozen=True)
class Job:
    """`pool` lists rows of the history and `rows` of the fixtures; `space` has their features."""

    recipe: Recipe
    is_fallback: bool
    settings: Settings
    state: State | None
    pool: Ints
    rows: Ints
    space: Space


@dataclass
class Plan:
    """The jobs for some fixtures, and the reason for each fixture that is in none."""

    history: History
    fixtures: Fixtures
    target: Target
    jobs: list[Job] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, history: History, fixtures: Fixtures, target: Target, settings: Settings) -> "Plan":
        known = with_outcome(history, target)
        states, faults = in_play.states(fixtures), {}
        first_day = history.days[known.argmax()]
        for row in np.flatnonzero(fixtures.days <= first_day).tolist():
            faults[row] = _too_early(fixtures.days[row], first_day)
        faults |= fixtures.faults
        plan = cls(history, fixtures, target, faults=faults)
        for state, rows in states.items():
            if state is None:
                plan._assign(rows, known, settings.with_model(), state)
            elif lacking := in_play.what_is_lacking(history, state.minute):
                faults |= dict.fromkeys(np.flatnonzero(rows).tolist(), lacking)
            else:  # A model is tuned on matches before kick-off, so it has no say in play.
                alike = known & in_play.stood_at(history, state)
                plan._assign(rows, alike, replace(settings, model=None), state)
        plan.drop_workings()
        return plan

    def drop_workings(self) -> None:
        """A very large plan saves memory, at the cost of working some things out again."""
        if len(self.fixtures) > _SHORT_OF_MEMORY_FROM:
            self.history.memory.clear()
            self.fixtures.memory.clear()

    def _assign(
        self, pending: Flags, alike: Flags, settings: Settings, state: State | None
    ) -> None:
        """Give each pending fixture the first recipe that it can use on the `alike` matches."""
        history, fixtures = self.history, self.fixtures
        options = recipes(history, self.target, settings, in_play=state is not None)
        pending[list(self.faults)] = False
        has_figures = np.zeros(len(fixtures), bool)
        for recipe in options:
            if state or recipe.uses_teams:
                unknown = form.lineup(fixtures, history).faults
                self.faults |= {row: fault for row, fault in unknown.items() if pending[row]}
                pending[list(unknown)] = False
            queries, ready = self._figures(fixtures, recipe)
            has_figures |= ready
            if (pending & ready).any():
                points, usable = self._figures(history, recipe)
                pool = np.flatnonzero(alike & usable)
                first_day = history.days[pool[0]] if len(pool) else np.inf
                rows = np.flatnonzero(pending & ready & (fixtures.days > first_day))
                pending[rows] = False
                if len(rows):
                    past, asked = picker(pool, len(history)), picker(rows, len(fixtures))
                    placed = past(points), past(history.days), asked(queries), asked(fixtures.days)
                    space = Space(*placed, np.array(recipe.scales, float))
                    is_fallback = recipe is not options[0]
                    self.jobs.append(Job(recipe, is_fallback, settings, state, pool, rows, space))
            if not pending.any():
                return
        figures, _ = self._figures(fixtures, options[-1])
        for row in np.flatnonzero(pending).tolist():
            self.faults[row] = (
                _no_pool(int(fixtures.days[row]), state)
                if has_figures[row]
                else _no_figures(options[-1], figures[:, row])
            )

    def _figures(self, matches: Matches, recipe: Recipe) -> tuple[Floats, Flags]:
        """The features, shape (features, matches), and which matches have all that is needed."""
        figures = np.empty((len(recipe.features), len(matches)))
        for feature, column in zip(recipe.features, figures, strict=True):
            column[:] = catalogue.values(matches, self.history, feature, recipe.subject)
            if feature.name in recipe.optional:
                column[np.isnan(column) & matches.filled("home") & matches.filled("away")] = 0
        missing = np.isnan(figures.sum(axis=0))
        if recipe.method == "anchored":
            missing |= np.isnan(markets.quote(matches, recipe.subject).probability)
        return figures, ~missing


def _no_figures(recipe: Recipe, figures: Floats) -> str:
    missing = [f for f, value in zip(recipe.features, figures, strict=True) if np.isnan(value)]
    if own := [feature.name for feature in missing if feature.build is None]:
        return f"no value for {listed(own)}. Give --value {own[0]}=NUMBER, or fill in its column"
    if not missing or any(feature.uses_odds for feature in missing):
        return "no odds to compare this match by. Give its odds"
    return (
        f"cannot work out {listed(feature.name for feature in missing)} for this match. "
        "Give two teams (--home, --away) whose recent matches have the figures, and the odds"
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
