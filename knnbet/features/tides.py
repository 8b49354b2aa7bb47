"""Averages over many clubs' earlier matches: how prices have been moving, and what is usual.

A match's league is the one that its home side last played in, so a fixture need not name it.
"""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.features import form, markets
from knnbet.features.form import STALE_DAYS
from knnbet.matches.clubs import NONE
from knnbet.matches.days import months
from knnbet.matches.table import History, Matches, cached_on_table
from knnbet.neighbours.pools import pool_sizes

_TIDE_MATCHES = 400
_SHORT_DAYS, _LEAGUE_DAYS, _ALL_DAYS = 30, 120, 10**6
_LEVEL_MATCHES = 50  # A tide counts this many more, all level, so that a few cannot swing it.

Rows = Ints | slice
#: Some rows of the history, each time with the rows of the matches that they are to describe.
Groups = list[tuple[Rows, Rows]]
Grouping = Callable[[Matches, History], Groups]
Window = tuple[Rows, Rows, Ints, Ints]


def _paired(past: Ints, asked: Ints) -> Groups:
    # Short integers sort far faster.
    small = np.min_scalar_type(-max(past.max(initial=0), asked.max(initial=0)) - 1)
    earlier = dict(groups(past.astype(small)))
    return [(earlier[key], rows) for key, rows in groups(asked.astype(small)) if key in earlier]


def _all_together(matches: Matches, history: History) -> Groups:
    return [(slice(None), slice(None))]


@cached_on_table
def _by_league(matches: Matches, history: History) -> Groups:
    league, last = history.identity("league"), form.fresh(matches, history)[0]
    return _paired(league, np.where(last == NONE, NONE, league[last // 2]))


def _by_month(matches: Matches, history: History) -> Groups:
    return _paired(months(history.days) % 12, months(matches.days) % 12)


@cached_on_table
def _windows(matches: Matches, history: History, grouping: Grouping, days: int) -> list[Window]:
    """Each group, with where each match's last `days` days start and end among its past rows."""
    windows: list[Window] = []
    for past, rows in grouping(matches, history):
        played, asked = history.days[past], matches.days[rows]
        start, end = (pool_sizes(played, day).astype(np.int32) for day in (asked - days, asked))
        windows.append((past, rows, start, end))
    return windows


def _totals(
    history: History, matches: Matches, values: Floats, grouping: Grouping, days: int
) -> tuple[Floats, Floats]:
    """The sum and the number of the known `values` in each match's group over its last `days`."""
    total, count = np.zeros((2, len(matches)))
    for past, rows, start, end in _windows(matches, history, grouping, days):
        own = values[past]
        is_known = ~np.isnan(own)
        for figure, terms in ((total, np.where(is_known, own, 0)), (count, is_known)):
            sums = np.append(0, np.cumsum(terms))
            figure[rows] = sums.take(end) - sums.take(start)
    return total, count


def usual(history: History, matches: Matches, values: Floats) -> Floats:
    """The mean of the history's `values` in each match's league of late, or NaN without any."""
    total, count = _totals(history, matches, values, _by_league, _LEAGUE_DAYS)
    return total / np.where(count, count, np.nan)


def lean(
    history: History,
    matches: Matches,
    values: Floats,
    grouping: Grouping = _by_league,
    days: int = _LEAGUE_DAYS,
) -> Floats:
    """The same for `values` that are about zero in the long run, and shrunk towards it."""
    total, count = _totals(history, matches, values, grouping, days)
    return total / (count + _LEVEL_MATCHES)


def short_tide(history: History, matches: Matches, selection: str) -> Floats:
    return lean(
        history, matches, markets.book_moves(history, selection), _all_together, _SHORT_DAYS
    )


def league_tide(history: History, matches: Matches, selection: str) -> Floats:
    return lean(history, matches, markets.book_moves(history, selection))


def month_tide(history: History, matches: Matches, selection: str) -> Floats:
    return lean(history, matches, markets.book_moves(history, selection), _by_month, _ALL_DAYS)


def tide(history: History, matches: Matches, selection: str) -> Floats:
    """The mean of two recent averages of the price move: in all leagues, and in the home side's."""
    moves, total = markets.book_moves(history, selection), np.zeros(len(matches))
    for past, rows in _all_together(matches, history) + _by_league(matches, history):
        total[rows] += _last_matches(moves[past], history.days[past], matches.days[rows])
    return total / 2


def _last_matches(values: Floats, days: Ints, query_days: Ints) -> Floats:
    is_known = ~np.isnan(values)
    values, days = values[is_known], days[is_known]
    end = pool_sizes(days, query_days)
    sums = np.append(0, np.cumsum(values))
    fresh = query_days - np.append(0, days)[end] <= STALE_DAYS
    return np.where(fresh, sums[end] - sums[np.maximum(end - _TIDE_MATCHES, 0)], 0) / _TIDE_MATCHES
