"""Whether a history is of a sport that is scored like football."""

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.names import GOALS
from knnbet.matches.table import History
from knnbet.neighbours.pools import pool_sizes

# Football averages under 4 goals a match, and ice hockey over 5. A history starts out as if it had
# some usual matches, so that one wild score does not decide.
_USUAL_GOALS, _MOST_GOALS = 2.7, 4.5
_MATCHES_ASSUMED = 10


def fits_grid(history: History, days: Ints) -> Flags:
    """Whether the matches before each day have scores, with as few goals as in football."""
    goals = history.numbers(GOALS[0]) + history.numbers(GOALS[1])
    known = np.flatnonzero(~np.isnan(goals))
    matches = pool_sizes(history.days[known], days)
    total = np.append(0, np.cumsum(goals[known]))[matches] + _USUAL_GOALS * _MATCHES_ASSUMED
    fits: Flags = (matches > 0) & (total / (matches + _MATCHES_ASSUMED) < _MOST_GOALS)
    return fits
