"""Runs: how each side's last few matches differed from what was expected of them.

A surprise is a figure for each match of the history, and a run is its fading mean. A side without
recent matches has a level run.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.margin import logit
from knnbet.features import form, markets, tides
from knnbet.features.form import Pair
from knnbet.features.running import by_appearance, fading_mean
from knnbet.matches.events import event_outcomes
from knnbet.matches.names import CORNERS, GOALS, ON_TARGET, SHOTS, XG
from knnbet.matches.table import History, Matches, cached_on_table

# The share of a fading mean that the latest match makes up.
_LUCK_RATE, _DRIFT_RATE, _RUN_RATE, _SLOW_RATE = 0.15, 0.2, 0.3, 0.05
_HABIT_SHARE = 0.75  # How much of a club's usual surplus of chances is put down to its style.
_GOALS_PER_LOGIT = 1.1  # The winning margin that goes with the market's expected points.
_SHOTS_PER_CORNER = 2

Surprise = Callable[[History, str], Floats]


@cached_on_table
def _fading(history: History, surprise: Surprise, selection: str, rate: float) -> Floats:
    values = surprise(history, selection)
    opposed = selection == "home"
    return fading_mean(history, by_appearance(values, -values if opposed else values), rate)


def both_sides(
    history: History,
    matches: Matches,
    surprise: Surprise,
    selection: str = "home",
    rate: float = _RUN_RATE,
) -> Floats:
    """Home less away where the two sides pull against each other; their sum for draws and goals."""
    opposed = selection in ("home", "away")
    figure = _fading(history, surprise, "home" if opposed else selection, rate)
    home, away = figure.take(form.fresh(matches, history))
    combined: Floats = home - away if opposed else home + away
    return combined


def _beside_habit(history: History, matches: Matches, surprise: Surprise) -> Floats:
    """The last few matches against the club's own habit, since some styles always shoot more."""
    usually = both_sides(history, matches, surprise, rate=_SLOW_RATE)
    return both_sides(history, matches, surprise) - _HABIT_SHARE * usually


def _counts(history: History, *pairs: Pair) -> tuple[Floats, Floats]:
    """The sum of some match figures, for the home side and for the away side."""
    home, away = (reduce(np.add, map(history.numbers, side)) for side in zip(*pairs, strict=True))
    return home, away


def _margin(history: History, pair: Pair) -> Floats:
    return history.numbers(pair[0]) - history.numbers(pair[1])


def _result_surprise(history: History, selection: str) -> Floats:
    if selection == "home":
        expected = markets.expected_points(history)
        lone = markets.quote(history, "home")
        win_surprise = history.numbers("home_win") - lone.probability
        counts_draws = history.filled("result") & ~lone.lone
        return np.where(counts_draws, form.points(history) - expected, win_surprise)
    return event_outcomes(history, selection) - markets.quote(history, selection).probability


def _goal_surprise(history: History, _: str) -> Floats:
    return _margin(history, GOALS) - _GOALS_PER_LOGIT * logit(markets.expected_points(history))


def _share_surprise(history: History, *pairs: Pair) -> Floats:
    """The home side's share of some chances, less the share of the points that was expected."""
    home, away = _counts(history, *pairs)
    share: Floats = home / np.where(home + away > 0, home + away, np.nan)
    return share - markets.expected_points(history)


def _shot_surprise(history: History, _: str) -> Floats:
    return _share_surprise(history, SHOTS, ON_TARGET)


def _xg_surprise(history: History, _: str) -> Floats:
    return _share_surprise(history, XG)


def _pressure(history: History, _: str) -> Floats:
    return _margin(history, SHOTS) + _SHOTS_PER_CORNER * _margin(history, CORNERS)


def _volume_surprise(history: History, _: str) -> Floats:
    shots = np.add(*_counts(history, SHOTS, ON_TARGET))
    return shots - tides.usual(history, history, shots)


def luck(history: History, matches: Matches, selection: str) -> Floats:
    return both_sides(history, matches, _result_surprise, selection, _LUCK_RATE)


def drift(history: History, matches: Matches, selection: str) -> Floats:
    return both_sides(history, matches, markets.book_moves, selection, _DRIFT_RATE)


def long_drift(history: History, matches: Matches, selection: str) -> Floats:
    return both_sides(history, matches, markets.book_moves, selection, _SLOW_RATE)


def goal_run(history: History, matches: Matches, _: str) -> Floats:
    return both_sides(history, matches, _goal_surprise)


def shot_run(history: History, matches: Matches, _: str) -> Floats:
    return _beside_habit(history, matches, _shot_surprise)


def xg_run(history: History, matches: Matches, _: str) -> Floats:
    return _beside_habit(history, matches, _xg_surprise)


def pressure_run(history: History, matches: Matches, _: str) -> Floats:
    return _beside_habit(history, matches, _pressure)


def shot_volume(history: History, matches: Matches, _: str) -> Floats:
    return both_sides(history, matches, _volume_surprise, "over2.5")
