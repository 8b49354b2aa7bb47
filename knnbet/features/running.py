"""Running figures along each club's matches.

A figure is an array with one entry for each appearance, as it stood after that match, and a last
entry for a club with no matches, which the index NONE picks out.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.matches.clubs import NONE, clubs_of
from knnbet.matches.table import History, cached_on_table

RECENT_GAMES = 6
_FADE_DOUBLINGS = 7


def by_appearance(home: Floats, away: Floats) -> Floats:
    values = np.empty(2 * len(home) + 1)
    values[:-1:2], values[1::2], values[-1] = home, away, np.nan
    return values


@cached_on_table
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
    mean = rate * values
    mean[np.isnan(mean)] = 0
    earlier = np.empty_like(mean)
    for doublings in range(_FADE_DOUBLINGS):
        # In the default mode numpy checks every index and copies the output, which is far slower.
        mean.take(_hops(history, doublings), out=earlier, mode="wrap")
        earlier *= (1 - rate) ** 2**doublings
        mean += earlier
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
    away_sign: float = -1.0,
) -> Floats:
    """Ratings that move by `rate * (observed - expect(home - away + lead))` each match.

    With an `away_sign` of 1 the two ratings add up, as two sides' shares of the goals do.
    """
    after = np.zeros(2 * len(history) + 1)
    leads = np.zeros(len(history)) if leads is None else leads
    is_known = ~np.isnan(observed)
    home_rates = np.where(is_known, rates[:-1:2], 0)
    away_rates = np.where(is_known, away_sign * rates[1::2], 0)
    first = int(is_known.argmax()) if is_known.any() else len(history)  # Until then all are zero.
    previous = clubs_of(history).previous
    columns = (
        np.nan_to_num(observed),
        leads,
        previous[0::2],
        previous[1::2],
        home_rates,
        away_rates,
    )
    # Memory views hand out plain Python numbers, which are several times faster one by one.
    rating: Any = after.data
    rows = zip(count(2 * first, 2), *(column[first:].data for column in columns), strict=False)
    for at, seen, lead, home_at, away_at, home_rate, away_rate in rows:
        home, away = rating[home_at], rating[away_at]
        surprise = seen - expect(home + away_sign * away + lead)
        rating[at] = home + home_rate * surprise
        rating[at + 1] = away + away_rate * surprise
    return after
