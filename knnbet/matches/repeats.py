"""Which rows of a fixtures list are about the same match."""

import numpy as np

from knnbet.arrays import Ints
from knnbet.matches.days import hours_of
from knnbet.matches.table import Fixtures

_HOURS_BETWEEN_GAMES = 2.5  # The least in a doubleheader. A smaller gap is another time zone.


def match_numbers(fixtures: Fixtures) -> Ints:
    """The same number for rows that list the same match. A row without teams is its own."""
    home, away = fixtures.identities("home", "away")[1]
    nameless_row = np.where(fixtures.filled("home"), 0, np.arange(len(fixtures)))
    keys = np.array([nameless_row, away, home, fixtures.days])
    hours = fixtures.categories("time").read(hours_of)
    order = np.lexsort((hours, *keys))
    is_new = np.diff(keys[:, order], prepend=-1).any(axis=0)
    is_new |= np.diff(hours[order], prepend=np.nan) >= _HOURS_BETWEEN_GAMES
    numbers = np.empty(len(fixtures), np.intp)
    numbers[order] = np.cumsum(is_new)
    return numbers
