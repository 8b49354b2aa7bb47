"""What is known of fixtures, and batches of those at one minute and score that share a pool."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.betting.scorelines import Lines, priced_goals
from knnbet.features.sport import fits_grid
from knnbet.forecast.scorelines.earlier_scores import KICK_OFF, Pool, with_lead
from knnbet.matches.states import FULL_TIME, HALF_TIME, State
from knnbet.matches.table import History
from knnbet.neighbours.pools import pool_sizes

_LEAST_CHANCE = 1e-6
_ADDS_UP_WITHIN = 1e-12
_LINE_ERROR = 0.04  # On the logit scale: about the gap from a soft book to the sharp one.


NOT_STARTED = State(KICK_OFF, 0, 0)

_ENOUGH_TIMED = 500  # Matches with goal minutes, to be preferred to any number with half-times.


@dataclass(frozen=True)
class Markets:
    """Each fixture's day and fair probabilities, with their standard errors.

    `result` is home, draw and away, shape (3, fixtures). `lines` holds any other selections that
    have prices, one side of each market, and one without `line_errors` is taken to be as good as
    a bookmaker's. All of these date from before kick-off.

    `states` is the minute, home goals and away goals, shape (3, fixtures), with NaN for a fixture
    that has not started.
    """

    days: Ints
    result: Floats
    result_errors: Floats
    lines: Lines = field(default_factory=dict)
    line_errors: Mapping[str, Floats] = field(default_factory=dict)
    states: Floats | None = None

    def __len__(self) -> int:
        return len(self.days)

    def take(self, rows: Ints) -> "Markets":
        """Some fixtures, with nothing certain and a result that adds up to one."""
        result = _uncertain(self.result[:, rows])
        total = sum(result)
        return Markets(
            self.days[rows],
            np.where(abs(total - 1) < _ADDS_UP_WITHIN, result, result / total),
            self.result_errors[:, rows],
            {name: _uncertain(fair[rows]) for name, fair in self.lines.items()},
            {name: errors[rows] for name, errors in self.line_errors.items()},
            None if self.states is None else self.states[:, rows],
        )

    def line_error(self, selection: str) -> Floats:
        fair = self.lines[selection]
        errors = self.line_errors.get(selection, np.full(len(self), np.nan))
        return np.where(np.isnan(errors), _LINE_ERROR * fair * (1 - fair), errors)


def _uncertain(chances: Floats) -> Floats:
    return np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE)


@dataclass(frozen=True)
class Batch:
    """`matched_minute` is the minute at which the pool's matches had the fixtures' lead."""

    rows: Ints
    state: State
    has_total: bool
    matched_minute: int
    pool: Pool


def batches(history: History, markets: Markets) -> Iterator[Batch]:
    """Every fixture that has a three-way result, in a sport that fits the grid."""
    usable = np.flatnonzero(~np.isnan(sum(markets.result)) & fits_grid(history, markets.days))
    has_totals = ~np.isnan(priced_goals(markets.lines, len(markets)))
    states = np.zeros((3, len(markets))) if markets.states is None else markets.states
    pool_of = cache(partial(Pool.of, history))
    for (has_total, *figures), alike in _groups(np.vstack([has_totals, states]), usable):
        state = State(*figures)
        for minute, places in groups(_matched_minute(history, state, markets.days[alike])):
            rows, pool = alike[places], pool_of(bool(has_total), minute, state.home - state.away)
            yield Batch(rows, state, bool(has_total), minute, pool)


def _groups(figures: Floats, rows: Ints) -> Iterator[tuple[list[int], Ints]]:
    """Each distinct column of whole numbers among some rows. A gap counts as 0."""
    whole = np.nan_to_num(figures[:, rows]).astype(np.intp)
    keys = np.ravel_multi_index(tuple(whole), tuple(whole.max(axis=1, initial=0) + 1))
    return ((whole[:, places[0]].tolist(), rows[places]) for _, places in groups(keys))


def _matched_minute(history: History, state: State, days: Ints) -> Ints:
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
