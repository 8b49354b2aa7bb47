"""The score at a given minute: in past matches, and as fixtures state it."""

import re
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.errors import DataError
from knnbet.matches.outcomes import GOALS, HALF_GOALS, split_score
from knnbet.matches.table import Fixtures, History, remembered
from knnbet.wording import quoted

HALF_TIME, FULL_TIME = 45, 90
_MINUTES = ("home_goal_minutes", "away_goal_minutes")
_GOAL = re.compile(r"(\d+)(?:\.0\b|'?\s*\+\s*\d+|'\d+)?")


@dataclass(frozen=True)
class State:
    minute: int
    home: int
    away: int

    def __str__(self) -> str:
        when = "half-time" if self.minute == HALF_TIME else f"minute {self.minute}"
        return f"{self.home}-{self.away} at {when}"


def read_state(minute: str, score: str) -> State:
    """Raises a DataError, which says what to give, unless both are there and make sense."""
    minute = str(HALF_TIME) if minute.lower() in ("ht", "half-time") else minute
    found = re.fullmatch(r"(\d{1,2})(?:\.0|')?", minute)
    if not found or int(found[1]) >= FULL_TIME:
        raise DataError(f"in play, the minute must be HT or from 0 to 89, not {quoted(minute)}")
    home, away = split_score(score)
    if not home:
        raise DataError(f"in play, the score must be written like 1-0, not {quoted(score)}")
    return State(int(found[1]), int(home), int(away))


def states(fixtures: Fixtures) -> tuple[dict[State | None, Flags], dict[int, str]]:
    """The fixtures in each state, None being before kick-off, and those that cannot be read."""
    (minutes, minute), (scores, score) = fixtures.spellings("minute"), fixtures.spellings("score")
    found: dict[State | None, Flags] = {}
    faults: dict[int, str] = {}
    for pair, rows in groups(minute * len(scores) + score):
        texts = minutes[pair // len(scores)], scores[pair % len(scores)]
        try:
            state = read_state(*texts) if any(texts) else None
        except DataError as error:
            faults |= dict.fromkeys(rows.tolist(), str(error))
        else:
            found.setdefault(state, np.zeros(len(fixtures), bool))[rows] = True
    return found, faults


def stood_at(history: History, state: State) -> Flags:
    home, away = scores_at(history, state.minute)
    stood: Flags = (home == state.home) & (away == state.away)
    return stood


def what_is_lacking(history: History, minute: int) -> str | None:
    if not np.isnan(scores_at(history, minute)).all():
        return None
    has_half = history.filled(HALF_GOALS[0]).any()
    return (
        f"the history cannot tell the score at minute {minute}: it has no goal minutes "
        f"({' and '.join(_MINUTES)}) and "
        + ("only half-time scores. Ask with --minute 45" if has_half else "no half-time scores")
    )


@remembered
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


@remembered
def _goal_minutes(history: History) -> list[tuple[list[list[int]], Ints]]:
    """A goal in added time, written 45+2 or 45'2, counts as the last minute of its half."""
    columns = map(history.spellings, _MINUTES)
    return [
        ([[int(found[1]) for found in _GOAL.finditer(text)] for text in spellings], place)
        for spellings, place in columns
    ]


@remembered
def _is_timed(history: History) -> Flags:
    """Whether every goal of a match has its minute.

    A goalless match has no minutes whether or not its source records them. Counting them all would
    swell the draws, so it counts only if the last match with goals in its league does.
    """
    goals = np.array([history.numbers(name) for name in GOALS])
    listed = [np.array(list(map(len, spelt)))[place] for spelt, place in _goal_minutes(history)]
    timed: Flags = (goals == listed).all(axis=0) & bool(history.find(_MINUTES[0]))
    scored = goals.sum(axis=0) > 0
    for _, rows in groups(history.identity("league")):
        last_with_goals = np.maximum.accumulate(np.arange(len(rows)) * scored[rows])
        timed[rows] &= timed[rows[last_with_goals]] | ~scored[rows[last_with_goals]]
    return timed
