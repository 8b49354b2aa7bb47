"""The result and the handicaps as readings of one figure: how much better the home side is.

A result has shape (3, matches). In a two-way market its draw is NaN.
"""

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.margin import expit, logit

# Each further goal of a winning margin costs this much on the logit scale: a constant, and a share
# of what the draw takes up. Fitted to Asian handicaps from July 2019 to June 2021.
_GOAL_STEP, _SHARE_OF_DRAW = 0.5, 0.46
_STEPS = 5


def handicap_log_odds(result: Floats, line: Floats | float) -> Floats:
    """The logit of the home side's fair chance on a line. It is exact for up to half a goal."""
    wins, avoids_defeat = logit(result[0]), -logit(result[2])
    step = _GOAL_STEP + _SHARE_OF_DRAW * (avoids_defeat - wins)

    def margin_of_at_least(goals: Floats) -> Floats:
        return expit(np.where(goals >= 1, wins - (goals - 1) * step, avoids_defeat - goals * step))

    halves = np.floor(2 * np.asarray(line)) / 2, np.ceil(2 * np.asarray(line)) / 2
    win = sum(margin_of_at_least(np.floor(-half) + 1) for half in halves)
    loss = sum(1 - margin_of_at_least(np.ceil(-half)) for half in halves)
    log_odds: Floats = np.log(win / loss)
    return np.where(np.isnan(result[1]) & (abs(line) != 0.5), np.nan, log_odds)


def moved_to_line(result: Floats, line: Floats | float, chance: Floats) -> Floats:
    """The result, moved towards one side until the home side has this chance on a line."""
    for _ in range(_STEPS):
        gap = logit(chance) - handicap_log_odds(result, line)
        home, away = expit(logit(result[0]) + gap), expit(logit(result[2]) - gap)
        result = np.array([home, np.where(np.isnan(result[1]), np.nan, 1 - home - away), away])
    return result


def moved_to_draw(result: Floats, chance: Floats) -> Floats:
    """The result with this chance of a draw, and the two sides in the same proportion."""
    moved: Floats = result * (1 - chance) / (1 - result[1])
    moved[1] = chance
    return moved
