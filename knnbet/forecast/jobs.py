"""Fixtures sorted into jobs: those that share a recipe and a pool of past matches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.errors import DataError
from knnbet.features import catalogue, form, in_play, markets
from knnbet.features.catalogue import Feature
from knnbet.features.in_play import State
from knnbet.forecast.recipes import Recipe, recipes
from knnbet.forecast.settings import Settings
from knnbet.matches.dates import NO_DAY, date_of
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.matches.targets import Target, outcomes
from knnbet.neighbours.search import Space
from knnbet.wording import listed


@dataclass(frozen=True)
class Job:
    """`pool` lists rows of the history and `rows` of the fixtures; `space` has their features."""

    recipe: Recipe
    settings: Settings
    state: State | None
    pool: Ints
    rows: Ints
    space: Space


def plan(
    history: History, fixtures: Fixtures, target: Target, settings: Settings
) -> tuple[list[Job], dict[int, str]]:
    """The jobs, and the reason for each fixture that is in none."""
    known = ~np.isnan(outcomes(history, target))
    if not known.any():
        raise DataError(no_outcomes(history, target))
    states, faults = in_play.states(fixtures)
    for row in np.flatnonzero(fixtures.days == NO_DAY).tolist():
        faults[row] = fixtures.remarks.get(row, "no date")
    jobs = []
    for state, pending in states.items():
        # A model is tuned on matches before kick-off, and says nothing about those in play.
        chosen = replace(settings, model=None) if state else settings.with_model()
        options = recipes(history, target, chosen, in_play=state is not None)
        if any("teams" in feature.needs for feature in options[0].features) or state:
            faults = form.lineup(fixtures, history).faults | faults
        if state and (lacking := in_play.what_is_lacking(history, state.minute)):
            faults |= dict.fromkeys(np.flatnonzero(pending).tolist(), lacking)
        pending[list(faults)] = False
        alike = known if state is None else known & _stood_at(history, state)
        jobs += _jobs(history, fixtures, target, chosen, options, state, alike, pending, faults)
    return jobs, faults


def no_outcomes(history: History, target: Target) -> str:
    if history.played.any():
        needed = "a result (H, D or A)" if target.selection in ("draw", "away", None) else "scores"
        return f"the history says only who won at home, and {target.name} needs {needed}. Add those"
    return (
        "the history has no results: it needs home_goals and away_goals, result, or home_win. "
        "If they have other names, add --column home_goals=NAME --column away_goals=NAME"
    )


def _stood_at(history: History, state: State) -> Flags:
    home, away = in_play.scores_at(history, state.minute)
    stood: Flags = (home == state.home) & (away == state.away)
    return stood


def _jobs(
    history: History,
    fixtures: Fixtures,
    target: Target,
    settings: Settings,
    options: list[Recipe],
    state: State | None,
    alike: Flags,
    pending: Flags,
    faults: dict[int, str],
) -> Iterator[Job]:
    reasons = np.empty(len(fixtures), object)
    for recipe in options:
        if not pending.any():
            return
        queries, ready = _figures(history, fixtures, target, recipe)
        for place in np.flatnonzero(pending & ~ready).tolist():
            reasons[place] = (recipe, queries[:, place])
        if not (pending & ready).any():
            continue
        points, usable = _figures(history, history, target, recipe)
        pool = np.flatnonzero(alike & usable)
        reasons[pending & ready] = None
        first_day = history.days[pool[0]] if len(pool) else np.inf
        rows = np.flatnonzero(pending & ready & (fixtures.days > first_day))
        pending[rows] = False
        if len(rows):
            scales = np.array(recipe.scales, float)
            days, query_days = history.days[pool], fixtures.days[rows]
            space = Space(points.take(pool, 1), days, queries.take(rows, 1), query_days, scales)
            yield Job(recipe, settings, state, pool, rows, space)
    for row in np.flatnonzero(pending).tolist():
        faults[row] = (
            _no_figures(*reasons[row], fixtures)
            if reasons[row]
            else _no_pool(history, int(fixtures.days[row]), state)
        )


def _figures(
    history: History, matches: Matches, target: Target, recipe: Recipe
) -> tuple[Floats, Flags]:
    """The features, shape (features, matches), and which matches have all that the recipe needs."""
    selection = target.selection or "home"
    figures = np.array([catalogue.values(matches, history, f, selection) for f in recipe.features])
    if recipe.distance == "learnt":
        optional = [place for place, f in enumerate(recipe.features) if _is_optional(f)]
        figures[optional] = np.nan_to_num(figures[optional])
    ready = ~np.isnan(figures).any(axis=0)
    if recipe.method == "anchored":
        ready &= ~np.isnan(markets.quote(matches, selection).probability)
    return figures, ready


def _is_optional(feature: Feature) -> bool:
    """Shots and xG are often missing, and a learnt distance can take them to be level."""
    return "shots" in feature.needs or "xG" in feature.needs


def _no_figures(recipe: Recipe, figures: Floats, fixtures: Fixtures) -> str:
    missing = [f for f, value in zip(recipe.features, figures, strict=True) if np.isnan(value)]
    if own := [feature.name for feature in missing if feature.build is None]:
        return f"no value for {listed(own)}. Give --value {own[0]}=NUMBER, or fill in its column"
    if not missing or any(feature.uses_odds for feature in missing):
        return "no odds to compare this match by. Give its odds"
    return (
        f"cannot work out {listed(feature.name for feature in missing)}. Give the odds, "
        "or two teams (--home, --away) whose earlier matches have what it needs"
    )


def _no_pool(history: History, day: int, state: State | None) -> str:
    if day <= history.days[0]:
        return (
            f"no matches before {date_of(day)}: the history starts on {date_of(history.days[0])}. "
            "Give a later date, or earlier files"
        )
    kind = f"stood at {state}" if state else "has a result and all of the features"
    return f"no match before {date_of(day)} {kind}. Add more history"
