"""Every feature by name: those that knnbet builds, and the user's own columns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.errors import DataError, UsageError
from knnbet.features import form, markets, price_ratings, runs, shape, tides
from knnbet.matches.books import Book
from knnbet.matches.names import (
    CORNERS,
    GOALS,
    ON_TARGET,
    SHOTS,
    XG,
    column_key,
    form_instead_of,
    our_name,
    rename_if_earlier,
)
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History, Matches, cached_on_table
from knnbet.messages import did_you_mean, listed, option, quoted

Builder = Callable[[History, Matches, str], Floats]

#: What a feature can need, and the column that shows whether a history has it.
_NEEDS = {
    "teams": "home",
    "scores": GOALS[0],
    "shots": SHOTS[0],
    "shots on target": ON_TARGET[0],
    "corners": CORNERS[0],
    "xG": XG[0],
    "odds": "{}_odds",
    "match odds": "home_odds",
    "over 2.5 odds": "over2.5_odds",
    "closing odds": "{}_close",
    "Pinnacle's odds": "ps_{}_odds",
    "best odds": "max_{}_odds",
}
_SHOTS = ("teams", "shots", "shots on target")
_BOTH_MARKETS = ("teams", "match odds", "over 2.5 odds")


@dataclass(frozen=True)
class Feature:
    """`build` is None for a column of the user's."""

    name: str
    needs: tuple[str, ...] = ()
    build: Builder | None = None

    @property
    def uses_odds(self) -> bool:
        return any(need.endswith("odds") for need in self.needs)

    @property
    def varies_by_selection(self) -> bool:
        """It does if it needs the selection's own prices."""
        return any("{}" in _NEEDS[need] for need in self.needs)

    def lacking(self, history: History, selection: str = "home") -> list[str]:
        return [n for n in self.needs if not history.filled(_NEEDS[n].format(selection)).any()]


@dataclass(frozen=True, eq=False, repr=False)
class Replayed(Fixtures):
    """Some `rows` of the history before kick-off, whose features need not be built again."""

    rows: Ints = field(kw_only=True)

    @classmethod
    def at(cls, history: History, rows: Ints) -> "Replayed":
        fixtures = Fixtures.of(history, rows)
        return cls(fixtures.days, fixtures.columns, rows=rows)


def _market(fixed: str | None, _: History, matches: Matches, selection: str) -> Floats:
    return markets.quote(matches, fixed or selection).probability


def _gap(book: Book, _: History, matches: Matches, selection: str) -> Floats:
    return markets.gap(matches, book, selection)


BUILT = {
    feature.name: feature
    for feature in (
        Feature("market", ("odds",), partial(_market, None)),
        Feature("home_market", ("match odds",), partial(_market, "home")),
        Feature("goals_market", ("over 2.5 odds",), partial(_market, "over2.5")),
        Feature("elo", ("teams",), form.elo),
        Feature("goal_diff", ("teams", "scores"), partial(form.difference, GOALS)),
        Feature("goal_edge", ("teams", "scores"), partial(form.edge, GOALS)),
        Feature("goal_total", ("teams", "scores"), form.goal_total),
        Feature("shot_diff", ("teams", "shots"), partial(form.difference, SHOTS)),
        Feature("shot_edge", ("teams", "shots"), partial(form.edge, SHOTS)),
        Feature("xg_diff", ("teams", "xG"), partial(form.difference, XG)),
        Feature("xg_edge", ("teams", "xG"), partial(form.edge, XG)),
        Feature("luck", ("teams", "odds"), runs.luck),
        Feature("drift", ("teams", "closing odds"), runs.drift),
        Feature("long_drift", ("teams", "closing odds"), runs.long_drift),
        Feature("goal_run", ("teams", "scores", "match odds"), runs.goal_run),
        Feature("shot_run", (*_SHOTS, "match odds"), runs.shot_run),
        Feature("xg_run", ("teams", "xG", "match odds"), runs.xg_run),
        Feature("pressure_run", ("teams", "shots", "corners"), runs.pressure_run),
        Feature("shot_volume", _SHOTS, runs.shot_volume),
        Feature("tide", ("closing odds",), tides.tide),
        Feature("short_tide", ("closing odds",), tides.short_tide),
        Feature("league_tide", ("teams", "closing odds"), tides.league_tide),
        Feature("month_tide", ("closing odds",), tides.month_tide),
        Feature("rating_gap", ("teams", "match odds"), price_ratings.rating_gap),
        Feature("rating_trend", ("teams", "match odds"), price_ratings.rating_trend),
        Feature("home_trend", ("teams", "match odds"), price_ratings.home_trend),
        Feature("total_gap", _BOTH_MARKETS, price_ratings.total_gap),
        Feature("draw_gap", _BOTH_MARKETS, shape.draw_gap),
        Feature("open_game", _BOTH_MARKETS, shape.open_game),
        Feature("sharp_gap", ("Pinnacle's odds",), partial(_gap, markets.SHARP)),
        Feature("best_gap", ("best odds",), partial(_gap, markets.BEST)),
    )
}
_BY_KEY = {key(name): feature for name, feature in BUILT.items()}


def own_columns(history: History) -> list[str]:
    """The user's columns that could be features, in an order that no file's affects."""
    names = (name for name in history.columns if not our_name(name) and not form_instead_of(name))
    return sorted((name for name in names if history.is_numeric(name)), key=key)


def named(history: History, name: str, target: str, selection: str) -> list[Feature]:
    """The feature that a user's name means, or the columns that a pattern with * matches."""
    if "*" in name and not history.find(name):
        columns = [c for c in own_columns(history) if fnmatchcase(key(c), key(name))]
        if not columns:
            raise DataError(
                f"{option('features', [name])} matches no numeric column of the history"
            )
        return [Feature(column) for column in columns if column != target]
    column, built = history.find(name), _BY_KEY.get(key(name))
    if key(column or name) == key(target):
        raise UsageError(f"{quoted(name)} is the target, so it cannot be a feature too. Remove it")
    if instead := form_instead_of(column or name):
        raise UsageError(
            f"{quoted(name)} is known only after kick-off, so it cannot be a feature. "
            f"Use {option('features', [instead])}, which is built from earlier matches. "
            f"{rename_if_earlier(name)}"
        )
    if column and history.is_numeric(column):
        return [Feature(column)]
    if built and (lacking := built.lacking(history, selection)):
        raise DataError(
            f"the feature {built.name} needs {listed(lacking)}, which the history lacks. "
            "`knnbet check` lists the features that it can give"
        )
    if built:
        return [built]
    if column:
        raise DataError(
            f"the column {quoted(column)} does not hold numbers. Choose another feature"
        )
    offer = did_you_mean(name, [*BUILT, *own_columns(history)]) or " `knnbet check` lists them"
    raise DataError(f"no feature or column {quoted(name)} in the history.{offer}")


def values(matches: Matches, history: History, feature: Feature, selection: str) -> Floats:
    """A feature for each of `matches`, as of its date; NaN where it cannot be had."""
    if isinstance(matches, Fixtures) and column_key(feature.name) in matches.typed:
        return np.full(len(matches), matches.typed[column_key(feature.name)])
    if feature.build is None:
        return matches.numbers(feature.name)
    if isinstance(matches, Replayed):
        return values(history, history, feature, selection)[matches.rows]
    return _built(matches, history, feature.build, selection if feature.varies_by_selection else "")


@cached_on_table
def _built(matches: Matches, history: History, build: Builder, selection: str) -> Floats:
    return build(history, matches, selection)
