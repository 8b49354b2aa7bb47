"""The textbook model of a football score: two independent Poisson counts."""

import numpy as np

from knnbet.arrays import Floats

GOAL_COUNTS = 16  # A side scores from 0 to 15.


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
