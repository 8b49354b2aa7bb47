"""The score at a given minute: in past matches, and as fixtures state it."""

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.matches.names import GOAL_MINUTES, GOALS, HALF_GOALS, STATE
from knnbet.matches.states import HALF_TIME, State, goal_minutes
from knnbet.matches.table import Fixtures, History, cached_on_table
from knnbet.messages import option


def states(fixtures: Fixtures) -> dict[State | None, Flags]:
    """Which fixtures are in each state, None being before kick-off."""
    figures = np.array([fixtures.numbers(name) for name in STATE])
    started = ~np.isnan(figures[0])
    found: dict[State | None, Flags] = {} if started.all() else {None: ~started}
    for state in np.unique(figures[:, started], axis=1).T:
        found[State(*state.astype(int).tolist())] = (figures == state[:, None]).all(axis=0)
    return found


def stood_at(history: History, state: State) -> Flags:
    home, away = scores_at(history, state.minute)
    stood: Flags = (home == state.home) & (away == state.away)
    return stood


def what_is_lacking(history: History, minute: int) -> str | None:
    if not np.isnan(scores_at(history, minute)).all():
        return None
    has_half = history.filled(HALF_GOALS[0]).any()
    halves = "only half-time scores" if has_half else "no half-time scores"
    return (
        f"the history cannot tell the score at minute {minute}: it has no goal minutes "
        f"({' and '.join(GOAL_MINUTES)}) and {halves}. "
        + (f"Ask with {option('minute', 45)}, or give" if has_half else "Give")
        + " the odds of home, draw and away, from which the default method can work"
    )


@cached_on_table
def scores_at(history: History, minute: int) -> Floats:
    """Each past match's score at the end of a minute, shape (2, matches); NaN where unknown."""
    so_far = [
        np.array([sum(goal <= minute for goal in goals) for goals in spelt], float)[place]
        for spelt, place in _goal_minutes(history)
    ]
    score = np.where(_is_timed(history), so_far, np.nan)
    if minute != HALF_TIME:
        return score
    half = np.array([history.numbers(name) for name in HALF_GOALS])
    return np.where(np.isnan(half).any(axis=0), score, half)


@cached_on_table
def _goal_minutes(history: History) -> list[tuple[list[list[int]], Ints]]:
    sides = map(history.categories, GOAL_MINUTES)
    return [(list(map(goal_minutes, side.labels)), side.codes) for side in sides]


@cached_on_table
def _is_timed(history: History) -> Flags:
    """Whether every goal of a match has its minute.

    A goalless match has no minutes whether or not its source records them. Counting them all would
    swell the draws, so it counts only if the last match with goals in its league does.
    """
    goals = np.array([history.numbers(name) for name in GOALS])
    listed = [np.array(list(map(len, spelt)))[place] for spelt, place in _goal_minutes(history)]
    timed: Flags = (goals == listed).all(axis=0)
    scored = goals.sum(axis=0) > 0
    for _, rows in groups(history.identity("league")):
        places = np.maximum.accumulate(np.where(scored[rows], np.arange(len(rows)), 0))
        last_with_goals = rows[places]
        timed[rows] &= timed[last_with_goals] & scored[last_with_goals]
    return timed
