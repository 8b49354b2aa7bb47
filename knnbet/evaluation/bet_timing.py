"""Whether each of a user's bets was struck before kick-off."""

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.betting.payoffs import is_decided
from knnbet.betting.selections import kind_of_bet
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories
from knnbet.matches.days import hours_of
from knnbet.matches.instants import HOUR, listed_kickoffs
from knnbet.matches.names import GOALS
from knnbet.matches.table import History, Matches

# In hours from kick-off: the soonest that a football match is settled, and the usual time.
_SOONEST_SETTLED, _USUALLY_SETTLED = 1.75, 2.0
_SURELY_OVER = 5  # A later time is when the bet was written down.
_RUN_TO_THE_END = ("result", "double_chance", "handicap", "no_draw")


def struck_in_play(
    history: History, bets: Matches, rows: Ints, selections: Categories
) -> tuple[Flags, Flags]:
    """The bets that were placed after kick-off, and those of an export that may have been.

    Kick-off is the row's own or else the history's. An export is on a clock of its own.
    """
    is_found, clock = rows != NONE, bets.numbers("placed_clock")
    kickoff = np.where(is_found, listed_kickoffs(history)[rows], np.nan)
    hours = (bets.numbers("placed") - kickoff) / HOUR
    exported = is_found & bets.filled("exported")
    if exported.any():
        on_its_clock = clock - _exported_kickoffs(history, bets, rows, selections)
        hours = np.where(exported & ~np.isnan(on_its_clock), on_its_clock, hours)
    by_own_row = (bets.numbers("placed") - bets.numbers("kickoff")) / HOUR
    hours = np.where(np.isnan(by_own_row), hours, by_own_row)
    in_play = bets.filled("live") | ((hours > 0) & (exported | (hours < _SURELY_OVER)))
    return in_play, exported & np.isnan(hours) & (clock >= 24 * history.days[rows])


def _exported_kickoffs(
    history: History, bets: Matches, rows: Ints, selections: Categories
) -> Floats:
    """Each match's kick-off on its export's clock, by one rule for winners and losers.

    Markets that ran to the end show how many hours the export is ahead of the history. Where the
    history has no time, only a market that always runs to the end says when its match began.
    """
    listed = 24 * history.days[rows] + history.categories("time").read(hours_of)[rows]
    settled = np.where((rows != NONE) & bets.filled("exported"), bets.numbers("settled"), np.nan)
    scores = zip(selections.texts(), *(history.numbers(n)[rows] for n in GOALS), strict=True)
    ran_to_end = np.array([bool(s) and not is_decided(s, h, a) for s, h, a in scores], bool)
    ahead = np.where(ran_to_end, np.floor(settled - listed - _SOONEST_SETTLED), np.nan)
    kickoffs = np.full(len(bets), np.nan)
    for _, own in groups(bets.numbers("table")):
        kickoffs[own] = listed[own] + _least_nearby(listed[own], ahead[own])

    always = selections.where(lambda name: name and kind_of_bet(name) in _RUN_TO_THE_END)
    match = np.unique([rows, bets.numbers("table")], axis=1, return_inverse=True)[1].ravel()
    ends: Floats = np.full(len(bets), np.nan)
    np.fmin.at(ends, match, np.where(always, settled, np.nan))
    return np.where(np.isnan(listed), ends[match] - _USUALLY_SETTLED, kickoffs)


def _least_nearby(times: Floats, values: Floats) -> Floats:
    """The least value at each time and at the known times on either side of it.

    A late settlement makes a value too large, and summer time changes the true one.
    """
    is_known = ~np.isnan(values)
    known, place = np.unique(times[is_known], return_inverse=True)
    if not len(known):
        return values
    least: Floats = np.full(len(known), np.inf)
    np.minimum.at(least, place, values[is_known])
    before, after = np.searchsorted(known, times) - 1, np.searchsorted(known, times, "right")
    nearby: Floats = least.take([before, before + 1, after], mode="clip").min(axis=0)
    return nearby
