"""Fixtures in batches that are at the same minute and score, and learn from the same pool."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.betting.scorelines import priced_goals
from knnbet.forecast.scorelines.markets import Markets
from knnbet.forecast.scorelines.pools import KICK_OFF, Pool, fits_grid, with_lead
from knnbet.matches.states import FULL_TIME, HALF_TIME, State
from knnbet.matches.table import History
from knnbet.neighbours.pools import pool_sizes

NOT_STARTED = State(KICK_OFF, 0, 0)

_ENOUGH_TIMED = 500  # Matches with goal minutes, to be preferred to any number with half-times.


@dataclass(frozen=True)
class Batch:
    """`heard_at` is the minute at which the pool's matches had the fixtures' lead."""

    rows: Ints
    state: State
    has_total: bool
    heard_at: int
    pool: Pool


def batches(history: History, markets: Markets) -> Iterator[Batch]:
    """Every fixture that has a three-way result, in a sport that fits the grid."""
    usable = np.flatnonzero(~np.isnan(sum(markets.result)) & fits_grid(history, markets.days))
    has_totals = ~np.isnan(priced_goals(markets.lines, len(markets)))
    states = np.zeros((3, len(markets))) if markets.states is None else markets.states
    pool_of = cache(partial(Pool.of, history))
    for (has_total, *figures), alike in _groups(np.vstack([has_totals, states]), usable):
        state = State(*figures)
        for minute, places in groups(_heard_at(history, state, markets.days[alike])):
            rows, pool = alike[places], pool_of(bool(has_total), minute, state.home - state.away)
            yield Batch(rows, state, bool(has_total), minute, pool)


def _groups(figures: Floats, rows: Ints) -> Iterator[tuple[list[int], Ints]]:
    """Each distinct column of whole numbers among some rows. A gap counts as 0."""
    whole = np.nan_to_num(figures[:, rows]).astype(np.intp)
    keys = np.ravel_multi_index(tuple(whole), tuple(whole.max(axis=1, initial=0) + 1))
    return ((whole[:, places[0]].tolist(), rows[places]) for _, places in groups(keys))


def _heard_at(history: History, state: State, days: Ints) -> Ints:
    """The fixtures' own minute, or half-time on days when too few matches can tell of that."""
    if state == NOT_STARTED:
        return np.full(len(days), KICK_OFF)
    # Some files put goals in added time at minute 90, as if none could follow it.
    minute = min(max(state.minute, 1), FULL_TIME - 1)
    timed, at_half = (
        pool_sizes(history.days[with_lead(history, at, state.home - state.away)], days)
        for at in (minute, HALF_TIME)
    )
    return np.where(timed >= np.minimum(at_half, _ENOUGH_TIMED), minute, HALF_TIME)
