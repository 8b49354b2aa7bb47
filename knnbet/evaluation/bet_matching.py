"""Which match and selection each of a user's bets is on, and whether it was struck in play."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, repeated
from knnbet.betting.selections import mirrored
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories
from knnbet.matches.days import date_of, hours_of, stamps
from knnbet.matches.everyday import teams_of
from knnbet.matches.finding import Finding, Found, find_matches, has_series
from knnbet.matches.named_bets import named_bets
from knnbet.matches.spelling import plain
from knnbet.matches.table import SIDES, History, Matches
from knnbet.messages import listed, quoted

# In hours from kick-off: the soonest that a football match is settled, and the usual time.
_SOONEST_SETTLED, _USUALLY_SETTLED = 100 / 60, 2.0


@dataclass(frozen=True)
class Placing:
    """For each bet, its row of the history or NONE, and its selection or a blank.

    `selections` are as the bet lists the teams, and `in_history` as the history does. `matches`
    is the same for bets on one match, found or not. `reasons` says why a bet has no row or no
    selection.
    """

    rows: Ints
    selections: Categories
    in_history: Categories
    matches: Ints
    in_play: Flags
    reasons: Texts

    @classmethod
    def of(cls, history: History, bets: Matches) -> "Placing":
        found = find_matches(history, bets)
        rows = found.rows.copy()
        near = np.flatnonzero((rows != NONE) & (history.days[rows] != bets.days))
        if len(near):  # Where teams meet on one day and the next, a near date is another match.
            rows[near[has_series(history)[rows[near]]]] = NONE
        named = named_bets(history, bets)
        selections = named.selections
        turned = selections.relabelled(mirrored)
        codes = np.where(found.swapped, turned.codes + len(selections.labels), selections.codes)
        in_history = Categories.of([*selections.labels, *turned.labels], codes)
        matches = _match_numbers(bets, rows, len(history))
        reasons = _why_no_match(history, bets, found, rows == NONE)
        unread = selections.codes == 0
        reasons[unread] = np.where(named.faults == "", "it names no bet", named.faults)[unread]
        in_play = bets.filled("minute") | _after_kickoff(history, bets, rows, matches)
        return cls(rows, selections, in_history, matches, in_play, reasons)


def _why_no_match(history: History, bets: Matches, found: Found, lost: Flags) -> Texts:
    teams, reasons = teams_of(history), repeated("", len(bets))
    known = set(map(plain, history.identities(*SIDES)[0]))

    @cache
    def unknown(name: str) -> str:
        if plain(teams.known_as(name)) in known:
            return ""
        offers = listed(map(quoted, teams.suggestions(name)), "or", 3)
        return f"no team {quoted(name)} in the history" + (offers and f". Did you mean {offers}?")

    reasons[lost] = "the history has no such match on that date"
    if history.played.any():
        last = history.days[history.played][-1]
        reasons[lost & (bets.days > last)] = f"the history has no results after {date_of(last)}"
    reasons[found.findings == Finding.SEVERAL] = "the history has more than one such match"
    home, away = map(bets.texts, SIDES)
    for row in np.flatnonzero(found.findings == Finding.UNKNOWN_TEAM).tolist():
        reasons[row] = unknown(home[row]) or unknown(away[row]) or reasons[row]
    return reasons


def _match_numbers(bets: Matches, rows: Ints, first_new: int) -> Ints:
    """A match that was not found goes by its day and home side, and a race by when it ended."""
    home = bets.identity("home")
    ended = np.unique(bets.numbers("settled"), return_inverse=True)[1]
    labels = stamps(np.where(home > 0, home, -1 - ended), bets.days)
    event = np.unique(labels, return_inverse=True)[1]
    sibling = np.full(len(bets), NONE)
    np.maximum.at(sibling, event, rows)
    rows = np.where(rows == NONE, sibling[event], rows)
    return np.where(rows == NONE, first_new + event, rows)


def _after_kickoff(history: History, bets: Matches, rows: Ints, matches: Ints) -> Flags:
    """The history's clock may be in another time zone, so the bet's own file is asked first.

    When a match was settled gives the hour of its kick-off, and the history gives the minutes.
    A market that is settled early only makes a bet look later than it was.
    """
    clocks = 24 * history.days[rows] + history.categories("time").read(hours_of)[rows]
    listed_kickoff = np.where(rows == NONE, np.nan, clocks)
    match = np.unique(matches, return_inverse=True)[1]
    ends: Floats = np.full(len(bets), np.nan)
    np.fmax.at(ends, match, bets.numbers("settled"))
    length = _SOONEST_SETTLED + (ends[match] - listed_kickoff - _SOONEST_SETTLED) % 1
    kickoff = bets.numbers("kickoff")
    for other in (ends[match] - np.nan_to_num(length, nan=_USUALLY_SETTLED), listed_kickoff):
        kickoff = np.where(np.isnan(kickoff), other, kickoff)
    return bets.numbers("placed") > kickoff
