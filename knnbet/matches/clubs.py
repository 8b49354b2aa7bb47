"""Which club a name means, and which match it played last.

A name is one club within a scope: its country, or its league where the country is unknown. Under
a new scope it is the same club, promoted or relegated, only if it has stopped playing in the old
one. Every such decision looks at earlier matches alone.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Ints, groups
from knnbet.matches.days import stamps
from knnbet.matches.everyday import teams_of
from knnbet.matches.places import COUNTRY, scopes_of
from knnbet.matches.table import SIDES, History, Matches, cached_on_table
from knnbet.messages import listed, offered, option, quoted

NONE = -1
_AWAY_FOR_A_SEASON = 180
_STILL_PLAYING = 21


@dataclass(frozen=True)
class Lineup:
    """For some matches, each side's last appearance, shape (2, matches), and any faults by row."""

    last: Ints
    faults: dict[int, str]


class Clubs:
    """Every club's appearances. Row r's home side is appearance 2r, and its away side 2r + 1."""

    def __init__(self, history: History) -> None:
        self._history = history
        names, sides = history.identities(*SIDES)
        self._names = {name: place for place, name in enumerate(names)}
        scopes, scope = scopes_of(history)
        self._scopes = sorted(set(scopes))
        self._scope_places = {text: place for place, text in enumerate(self._scopes)}
        scope = np.array([self._scope_places[text] for text in scopes], np.intp)[scope]

        self.days = history.days.repeat(2)
        name, scope = sides.T.ravel(), scope.repeat(2)
        played = np.flatnonzero((history.played & (sides > 0).all(axis=0)).repeat(2))
        self._name, self._scope = name.astype(np.int32), scope.astype(np.int32)
        spell = self._spell(name, scope)
        self._order = played[np.argsort(spell[played], kind="stable")]
        spells = spell[self._order]
        self._stamps = stamps(spells, self.days[self._order])
        continues = np.append(False, spells[1:] == spells[:-1])[: len(spells)]
        debuts = self._order[~continues]
        self._scopes_of: dict[int, list[int]] = defaultdict(list)
        for first in debuts.tolist():
            self._scopes_of[int(name[first])].append(int(scope[first]))
        self._opened = np.full(len(self._scopes) + 1, np.inf)
        np.minimum.at(self._opened, scope[debuts], self.days[debuts])
        self._moves = np.zeros(len(names), bool)
        self._moves[[team for team, found in self._scopes_of.items() if len(found) > 1]] = True

        #: Each appearance's last one on an earlier day.
        self.before = np.full(len(name), NONE)
        self.before[self._order] = self._last(*(a[self._order] for a in (name, scope, self.days)))
        #: The same, except that the second game of a double-header follows the first.
        self.previous = self.before.copy()
        twice = np.flatnonzero(self._stamps[1:] == self._stamps[:-1])
        self.previous[self._order[twice + 1]] = self._order[twice]

    def _spell(self, name: Ints, scope: Ints) -> Ints:
        """A number for a name in a scope."""
        return name.astype(np.int64) * len(self._scopes) + scope

    def _last_in_scope(self, name: Ints, scope: Ints, days: Ints) -> Ints:
        if not len(self._order):
            return np.full(len(name), NONE)
        place = np.searchsorted(self._stamps, stamps(self._spell(name, scope), days)) - 1
        last = self._order[place]
        same_spell = (self._name[last] == name) & (self._scope[last] == scope)
        return np.where((place >= 0) & same_spell, last, NONE)

    def _last_in_each(self, name: int, day: int) -> dict[int, int]:
        scopes = np.array(self._scopes_of.get(name, []), np.intp)
        lasts = self._last_in_scope(np.full_like(scopes, name), scopes, np.full_like(scopes, day))
        return {
            s: last for s, last in zip(scopes.tolist(), lasts.tolist(), strict=True) if last != NONE
        }

    def _last(self, name: Ints, scope: Ints, days: Ints) -> Ints:
        last = self._last_in_scope(name, scope, days)
        absent = (last == NONE) | (days - self.days[last] > _AWAY_FOR_A_SEASON)
        for at in np.flatnonzero(absent & (self._moves[name] | (last == NONE)) & (name > 0)):
            last[at] = self._after_move(int(name[at]), int(scope[at]), int(days[at]), int(last[at]))
        return last

    def _after_move(self, name: int, scope: int, day: int, last: int) -> int:
        """Where to carry on from, for a name that is new to a scope or long gone from it."""
        if self._scopes_of.get(name, [scope]) == [scope]:
            return last
        own = self._appearances[name]
        tried = {scope}
        for latest in own[: np.searchsorted(own, np.searchsorted(self.days, day))][::-1]:
            if latest <= last:
                break
            if self._scope[latest] not in tried and self._moved(scope, day, latest, last):
                return int(latest)
            tried.add(self._scope[latest])
        return last

    @cached_property
    def _appearances(self) -> dict[int, Ints]:
        """Each name's, in order."""
        played = np.sort(self._order)
        return {name: played[places] for name, places in groups(self._name[played])}

    def _moved(self, scope: int, day: int, latest: int, last: int) -> bool:
        """Whether a name's `latest` appearance, in another scope, was that of the same club."""
        both = (self._scopes[scope], self._scopes[self._scope[latest]])
        if not all(both):
            return True
        if (
            all(text.startswith(COUNTRY) for text in both)
            or day - self.days[latest] <= _STILL_PLAYING
        ):
            return False
        if last == NONE:
            return True
        (then,) = self._last_in_scope(
            self._name[[latest]], self._scope[[latest]], self.days[[last]] + 1
        )
        return bool(then == NONE or self.days[last] - self.days[then] > _STILL_PLAYING)

    def lineup(self, matches: Matches) -> Lineup:
        """Find the clubs of other matches. A name is never swapped for a likely one."""
        names, sides = matches.identities(*SIDES)
        name = np.array([self._names.get(text, NONE) for text in names])[sides]
        scopes, place = scopes_of(matches)
        scope = np.array([self._scope_places.get(text, NONE) for text in scopes], int)
        # A scope counts as known once it has a match, and a blank one only if there is no other.
        scope = np.where(self._opened[scope[place]] < matches.days, scope[place], NONE)
        if len(self._scopes) > 1 and not self._scopes[0]:
            scope[scope == 0] = NONE
        faults: dict[int, str] = {}
        last = np.full(sides.shape, NONE)
        if len(self._names) == 1:
            return Lineup(last, faults)

        unknown: dict[str, str] = {}
        for side, row in np.argwhere(name == NONE)[::-1].tolist():
            text = matches.text(SIDES[side], row)
            faults[row] = unknown[text] = unknown.get(text) or self._no_such_team(text)
        for row in np.flatnonzero((name[0] == name[1]) & (name[0] > 0)).tolist():
            faults[row] = "the home and away teams are the same. Correct one"
        name = np.maximum(name, 0)
        placed = np.flatnonzero(scope != NONE)
        for side in range(2):
            last[side, placed] = self._last(name[side, placed], scope[placed], matches.days[placed])
        for row in np.flatnonzero(scope == NONE).tolist():
            both = self._candidates(name[:, row].tolist(), scopes[place[row]], matches.days[row])
            last[:, row] = [max(candidates, default=NONE) for candidates in both]
            if len(namesakes := max(both, key=len)) > 1:
                faults.setdefault(row, self._two_clubs(*namesakes))
        return Lineup(last, faults)

    def _candidates(self, names: list[int], stated: str, day: int) -> list[list[int]]:
        """In no known league, the last appearance of each club that either side could be."""
        seen = [self._last_in_each(name, day) for name in names]
        if stated.startswith(COUNTRY):
            seen = [
                {s: last for s, last in lasts.items() if not self._scopes[s].startswith(COUNTRY)}
                for lasts in seen
            ]
        found = []
        for own, opponents in (seen, seen[::-1]):
            live = {s: last for s, last in own.items() if not self._carried_on(last, day)}
            shared = {s: last for s, last in live.items() if s in opponents} or live
            found.append(list(shared.values()))
        return found

    def _carried_on(self, appearance: int, day: int) -> bool:
        """Whether the club played again before `day`, which after its last match means a move."""
        return bool(self._next_day[appearance] < day)

    @cached_property
    def _next_day(self) -> Ints:
        next_day = np.full(len(self.days) + 1, np.iinfo(np.int64).max)
        np.minimum.at(next_day, self.previous[self._order], self.days[self._order])
        return next_day

    def _no_such_team(self, text: str) -> str:
        offer = offered(teams_of(self._history).suggestions(text))
        offer = offer or " Check its spelling, or add its league's files."
        return f"no team {quoted(text)} in the history.{offer}".removesuffix(".")

    def _two_clubs(self, *appearances: int) -> str:
        row, side = divmod(appearances[0], 2)
        name = quoted(self._history.text(SIDES[side], row))
        leagues = listed(self._history.text("league", last // 2) for last in appearances)
        return f"{name} plays in {leagues}. Say which with {option('league')}, or a league column"


@cached_on_table
def clubs_of(history: History) -> Clubs:
    return Clubs(history)
