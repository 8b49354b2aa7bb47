"""Running figures along each club's matches.

A figure is an array with one entry for each appearance, as it stood after that match, and a last
entry for a club with no matches, which the index NONE picks out.
"""

from collections.abc import Callable
from itertools import count
from math import isnan
from typing import Any

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.matches.clubs import NONE, clubs_of
from knnbet.matches.table import History, remembered

RECENT_GAMES = 6
_FADE_DOUBLINGS = 7


def by_appearance(home: Floats, away: Floats) -> Floats:
    return np.append(np.stack([home, away], axis=1), np.nan)


@remembered
def _hops(history: History, doublings: int) -> Ints:
    """For each appearance, the club's `2 ** doublings`-th one before it."""
    if not doublings:
        return np.append(clubs_of(history).previous, NONE).astype(np.int32)
    half = _hops(history, doublings - 1)
    return half.take(half)


def fading_mean(history: History, values: Floats, rate: float) -> Floats:
    """`rate * value + (1 - rate) * the mean before`, over a club's last 128 matches.

    It starts from zero, and a missing value counts as zero. Each pass doubles the number of
    matches covered, so there is no loop over matches.
    """
    mean = rate * np.nan_to_num(values)
    for doublings in range(_FADE_DOUBLINGS):
        mean += (1 - rate) ** 2**doublings * mean.take(_hops(history, doublings))
    return mean


def recent_mean(history: History, values: Floats, last: Ints) -> Floats:
    """The mean over the six matches up to `last`: 0 if there are none, NaN if none has a value."""
    total, known, at = np.zeros(last.shape), np.zeros(last.shape), last
    for _ in range(RECENT_GAMES):
        value = values.take(at)
        total += np.nan_to_num(value)
        known += ~np.isnan(value)
        at = _hops(history, 0).take(at)
    return np.where(last == NONE, 0, total / np.where(known, known, np.nan))


def recent_games(history: History, last: Ints) -> Ints:
    """How many matches, up to six, lead up to `last`."""
    games = np.zeros(last.shape, np.intp)
    for _ in range(RECENT_GAMES):
        games += last != NONE
        last = _hops(history, 0).take(last)
    return games


def ratings(
    history: History,
    observed: Floats,
    expect: Callable[[float], float],
    rates: Floats,
    leads: Floats | None = None,
) -> Floats:
    """Ratings that move by `rate * (observed - expect(home - away + lead))` each match."""
    after = np.zeros(2 * len(history) + 1)
    leads = np.zeros(len(history)) if leads is None else leads
    # Memory views hand out plain Python numbers, which are several times faster one by one.
    rating: Any = after.data
    previous, rate = iter(clubs_of(history).previous.data), iter(rates.data)
    sides = zip(
        count(0, 2), observed.data, leads.data, previous, previous, rate, rate, strict=False
    )
    for at, seen, lead, home_at, away_at, home_rate, away_rate in sides:
        home, away = rating[home_at], rating[away_at]
        surprise = 0.0 if isnan(seen) else seen - expect(home - away + lead)
        rating[at] = home + home_rate * surprise
        rating[at + 1] = away - away_rate * surprise
    return after
