"""Grids of scorelines: the chance of each score from 0-0 to 15-15, shape (matches, cells).

A match's figures never depend on which others are worked out with it. So a solver stops after a
fixed number of steps or by that match's own figures, and matrix products are made exact.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from knnbet.arrays import Floats, Ints, one_hot
from knnbet.betting.payoffs import is_goal_total, payoff

GOAL_COUNTS = 16  # A side scores from 0 to 15.


#: Fair probabilities by selection: `win / (1 - push)` for each match, or NaN if it has none.
Lines = Mapping[str, Floats]

CELLS = GOAL_COUNTS**2
#: The home and away goals of each cell, shape (2, cells).
SCORES: Floats = np.array(np.divmod(np.arange(CELLS), GOAL_COUNTS), float)
#: 0, 1 or 2 for each cell that is a home win, a draw or an away win.
RESULTS: Ints = 1 - np.sign(SCORES[0] - SCORES[1]).astype(np.intp)
IS_RESULT = one_hot(RESULTS.astype(float), 3)

_EXACT_STEP = 2.0**-46  # Multiples of a quarter of this add up exactly, to a total of 32.
_TOTALS = np.geomspace(0.3, 9, 1500)  # The expected goals of a match that a line can stand for.
_MOST_GOALS = 40
_FEWEST_EXPECTED = 0.05  # Goals, by one side.
_NEWTON_STEPS = 8

# log(goals) = a + b log(draw) + c log(1 - (home - away)^2), fitted to markets from 2012 to 2021.
_GOALS_FROM_DRAW = (-1.065, -1.62, 1.235)
_GUESSED_GOALS = (1.5, 5.5)


def goal_chances(means: Floats, counts: int = GOAL_COUNTS) -> Floats:
    """The chances of 0, 1, 2... goals, along a new first axis."""
    exactly = np.empty((counts, *means.shape))
    exactly[0] = np.exp(-means)
    for goals in range(1, counts):
        exactly[goals] = exactly[goals - 1] * means / goals
    return exactly


def result_chances(means: Floats, lead: int = 0) -> Floats:
    """The chances of home, draw and away, shape (3, matches), if the home side is `lead` ahead.

    `means`, shape (2, matches), are the goals that each side can expect from here.
    """
    exactly = goal_chances(means)
    ending = np.sign(np.subtract.outer(np.arange(GOAL_COUNTS) + lead, np.arange(GOAL_COUNTS)))
    home, away = exactly[:, 0], exactly[:, 1]
    chances = np.array([(home * ((ending == sign) @ away)).sum(axis=0) for sign in (1, 0, -1)])
    total: Floats = chances / chances.sum(axis=0)
    return total


def implied_means(home: Floats, away: Floats) -> Floats:
    """The goal expectations that give these chances of a home and an away win."""
    logs, nudge = np.zeros((2, len(home))), 1e-5

    def misses(logs: Floats) -> Floats:
        return np.log(result_chances(np.exp(logs))[::2] / [home, away])

    for _ in range(8):
        miss = misses(logs)
        slopes = [
            (misses(logs + nudge * np.eye(2)[side, :, None]) - miss) / nudge for side in (0, 1)
        ]
        step = np.linalg.solve(np.transpose(slopes, (2, 1, 0)), miss.T[:, :, None])[:, :, 0].T
        logs = np.clip(logs - np.clip(step, -0.7, 0.7), -3, 1.8)
    return np.exp(logs)


def cell_of(home_goals: Floats, away_goals: Floats) -> Ints:
    """A score's place in a grid. One beyond the grid counts as the nearest on it."""
    home, away = np.clip([home_goals, away_goals], 0, GOAL_COUNTS - 1).astype(np.intp)
    cells: Ints = home * GOAL_COUNTS + away
    return cells


def exact_sums(weights: Floats, values: Floats) -> Floats:
    """`weights @ values.T`, rounded in a way that does not depend on their shapes.

    `weights` has shape (matches, cells). `values`, shape (figures, cells), must be in quarters.
    """
    steps = weights * (1 / _EXACT_STEP)
    sums: Floats = np.rint(steps, out=steps) @ values.T * _EXACT_STEP
    return sums


def by_result(weights: Floats) -> Floats:
    """The sums over the cells of a home win, a draw and an away win, shape (matches, 3)."""
    return exact_sums(weights, IS_RESULT)


def normalised(weights: Floats) -> Floats:
    grids: Floats = weights / weights.sum(axis=1, keepdims=True)
    return grids


def mean_goals(grids: Floats) -> Floats:
    """Each side's expected goals, shape (2, matches)."""
    return exact_sums(grids, SCORES).T


def poisson_grids(means: Floats) -> Floats:
    """Two independent counts with these means, shape (2, matches)."""
    home, away = np.ascontiguousarray(goal_chances(means).transpose(1, 2, 0))
    return normalised((home[:, :, None] * away[:, None, :]).reshape(-1, CELLS))


def split(goals: Floats, supremacy: Floats) -> Floats:
    """The Poisson means, shape (2, matches), that add up to `goals` and give this supremacy.

    Supremacy is the chance of a home win less that of an away win.
    """
    home_mean = goals / 2
    for _ in range(_NEWTON_STEPS):
        home, away = goal_chances(home_mean), goal_chances(goals - home_mean)
        home_wins = sum(home[1:] * np.cumsum(away, axis=0)[:-1])
        away_wins = sum(away[1:] * np.cumsum(home, axis=0)[:-1])
        # Moving a goal from one side to the other matters only where the match is this close.
        slope = 2 * sum(home * away) + sum(home[1:] * away[:-1] + home[:-1] * away[1:])
        home_mean = home_mean + (supremacy - home_wins + away_wins) / slope
        home_mean = np.clip(home_mean, _FEWEST_EXPECTED, goals - _FEWEST_EXPECTED)
    return np.array([home_mean, goals - home_mean])


def priced_goals(lines: Lines, matches: int) -> Floats:
    """The expected goals that a match's goal lines stand for, on average; NaN if it has none."""
    total, count = np.zeros((2, matches))
    for selection in sorted(filter(is_goal_total, lines)):
        fair, goals = _goal_line(selection)
        given = ~np.isnan(lines[selection])
        total[given] += np.interp(lines[selection][given], fair, goals)
        count[given] += 1
    mean: Floats = total / np.where(count > 0, count, np.nan)
    return mean


def guessed_goals(result: Floats) -> Floats:
    """The expected goals that the result alone suggests: the fewer goals, the likelier a draw."""
    constant, by_draw, by_supremacy = _GOALS_FROM_DRAW
    home, draw, away = result
    log_goals = constant + by_draw * np.log(draw) + by_supremacy * np.log1p(-((home - away) ** 2))
    goals: Floats = np.clip(np.exp(log_goals), *_GUESSED_GOALS)
    return goals


@cache
def _goal_line(selection: str) -> tuple[Floats, Floats]:
    """A goal line's fair probabilities in rising order, and the expected goals that give them."""
    paid = payoff(selection, np.arange(float(_MOST_GOALS)), np.zeros(_MOST_GOALS))
    chances = goal_chances(_TOTALS, _MOST_GOALS)
    win, loss = ((chances * shares[:, None]).sum(axis=0) for shares in (paid.win, paid.loss))
    fair = win / (win + loss)
    order = np.argsort(fair, kind="stable")
    return fair[order], _TOTALS[order]
