"""Which names are one club.

A club does not play twice within a day. So two names are one club if they keep having the same
result against the same opponent at the same time, and are not if they have met or play different
matches at the same time. A team here is a name in a country, which may be unknown.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from knnbet.arrays import Ints
from knnbet.matches.columns import Categories, Column, replaced
from knnbet.matches.days import NO_DAY, stamps
from knnbet.matches.everyday import listed_clubs
from knnbet.matches.names import DIVISIONS
from knnbet.matches.omissions import Omission
from knnbet.matches.places import country_codes
from knnbet.matches.spelling import plain
from knnbet.matches.table import SIDES
from knnbet.messages import quoted, starts_alike
from knnbet.reading.merging.appearances import Appearances, close_pairs, outcomes
from knnbet.reading.stacking import Stack

_ENOUGH_OPPONENTS = 3
_MATCHES_PER_SLIP = 20  # Publishers get the odd date or score wrong.

Pair = tuple[int, int]


@dataclass(frozen=True)
class Joined:
    """A stack with one name for each club, and the name that took each other one's place."""

    stack: Stack
    aliases: Mapping[str, str]
    omissions: list[Omission]


def join_names(stack: Stack) -> Joined:
    """A club keeps the name that it had first, or the shortest of those."""
    matches = stack.matches
    names, written = matches.identities(*SIDES)
    country = country_codes(matches)
    rows = np.flatnonzero(matches.filled("home_win") & written.all(axis=0) & (stack.days != NO_DAY))
    if not len(rows):
        return Joined(stack, {}, [])
    debuts = np.full(len(names), -NO_DAY)
    np.minimum.at(debuts, written[:, rows].ravel(), np.tile(stack.days[rows], 2))
    seniority = [(day, len(name), name) for day, name in zip(debuts.tolist(), names, strict=True)]
    lands, sides = int(country.max()) + 1, written
    # football-data.co.uk spells a club one way, so its files alone need no list of spellings.
    is_other = ~matches.categories("league").where(DIVISIONS.__contains__)
    others = set(np.unique(written[:, is_other]).tolist()) if len(stack.tables) > 1 else set()

    while True:  # Each name that is joined may show who its opponents were.
        teams = sides * lands + country
        played = Appearances.of(
            teams.take(rows, axis=1),
            stack.days[rows],
            stack.origin[rows],
            outcomes(stack.take(rows)),
        )
        new_name = np.arange(len(names)).repeat(lands)
        for club in _Evidence(played, names, lands).clubs(others):
            new_name[club] = min((team // lands for team in club), key=seniority.__getitem__)
        if (new_name[teams] == sides).all():
            return _renamed(stack, written, sides)
        sides = new_name[teams]


class _Evidence:
    """A team is numbered `name * lands + country`."""

    def __init__(self, played: Appearances, names: list[str], lands: int) -> None:
        self._played, self._names, self._lands = played, names, lands
        self._teams: list[int] = np.flatnonzero(np.bincount(played.team)).tolist()

    def clubs(self, others: set[int]) -> list[list[int]]:
        """The groups of teams that are one club. The list of clubs has a say on `others`."""
        spelt_alike = set(self._sharing(lambda name: [plain(name)]))
        pairs = self._sharing(_sole_listing) if others else ()
        listed = {pair for pair in pairs if any(team // self._lands in others for team in pair)}
        leads = spelt_alike | listed | set(self._coinciding())
        akin = {pair for pair in leads if not self._are_two(*pair)}
        shared = {pair: self._shared_matches(*pair, akin) for pair in akin}
        club_of = {team: [team] for pair in akin for team in pair}
        for pair in sorted(akin, key=lambda pair: (-len(shared[pair][0]), pair)):
            one, other = club_of[pair[0]], club_of[pair[1]]
            is_shown = (
                pair in spelt_alike
                or (pair in listed and self._have_like_opponents(*pair, akin))
                or self._is_enough(pair, *shared[pair])
            )
            are_two = (self._are_two(*teams) for teams in product(one, other))
            if is_shown and one is not other and not any(are_two):
                one += other
                club_of |= dict.fromkeys(other, one)
        return [club for team, club in club_of.items() if team == club[0]]

    def _name(self, team: int) -> str:
        return self._names[team // self._lands]

    def _sharing(self, keys_of: Callable[[str], Iterable[Hashable]]) -> Iterator[Pair]:
        teams = defaultdict(list)
        for team in self._teams:
            for key in keys_of(self._name(team)):
                teams[key].append(team)
        return (pair for some in teams.values() for pair in combinations(some, 2))

    def _coinciding(self) -> Iterator[Pair]:
        """Teams with a like run of results, or with one result against one name within a day."""
        played = self._played
        one, other = self._twice_in_a_day
        same, name = played.agree(one, other), played.team[one] // self._lands
        # A name that mostly has two results within a day does play twice.
        same &= (2 * np.bincount(name, same) >= np.bincount(name))[name]
        found = [(played.opponent[one[same]], played.opponent[other[same]]), *played.like_runs()]
        low, high = np.sort(np.hstack(found), axis=0)
        return zip(low[low < high].tolist(), high[low < high].tolist(), strict=True)

    def _opponents(self, team: int) -> Ints:
        return self._played.opponent[self._played.of_team(team)]

    def _are_two(self, team: int, other: int) -> bool:
        """Whether they are of two countries, have met, or play different matches at one time."""
        played, lands = self._played, self._lands
        if len({team % lands, other % lands} - {0}) > 1 or other in self._opponents(team):
            return True
        own, theirs = played.within_a_day(team, other)
        same = played.agree(own, theirs)
        same |= played.opponent[own] // lands == played.opponent[theirs] // lands
        # In a series, a match is also within a day of the other name's next one.
        clashes = min(len(np.setdiff1d(some, some[same])) for some in (own, theirs))
        return bool(clashes * _MATCHES_PER_SLIP > same.sum())

    def _are_akin(self, team: int, other: int, akin: set[Pair]) -> bool:
        return self._name(team) == self._name(other) or (min(team, other), max(team, other)) in akin

    def _shared_matches(self, team: int, other: int, akin: set[Pair]) -> tuple[Ints, Ints]:
        """Their appearances with one result, within a day, against what may be one opponent."""
        played = self._played
        own, theirs = played.within_a_day(team, other)
        opponents = zip(
            played.opponent[own].tolist(), played.opponent[theirs].tolist(), strict=True
        )
        same = np.array([self._are_akin(*pair, akin) for pair in opponents], bool)
        same &= played.agree(own, theirs)
        return own[same], theirs[same]

    def _have_like_opponents(self, team: int, other: int, akin: set[Pair]) -> bool:
        own, theirs = (set(self._opponents(one).tolist()) for one in (team, other))
        return any(self._are_akin(*pair, akin) for pair in product(own, theirs))

    def _is_enough(self, pair: Pair, own: Ints, theirs: Ints) -> bool:
        """One match will do if the names are alike, or if two files give it to a sure opponent."""
        played, lands = self._played, self._lands
        opponents = played.opponent[own] // lands
        if len(set(opponents.tolist())) >= _ENOUGH_OPPONENTS:
            return True
        is_sure = opponents == played.opponent[theirs] // lands
        is_sure &= ~np.isin(opponents, self._busy_names)
        if starts_alike(*map(self._name, pair)):
            return bool(is_sure.any())
        is_sure &= played.table[own] != played.table[theirs]
        is_sure &= played.days[own] == played.days[theirs]
        return bool((is_sure & (played.outcome[0, own] == played.outcome[0, theirs])).any())

    @cached_property
    def _busy_names(self) -> Ints:
        """Names that do play twice within a day: namesakes, or teams in a tournament."""
        one, other = self._twice_in_a_day
        return self._played.team[one[~self._played.agree(one, other)]] // self._lands

    @cached_property
    def _twice_in_a_day(self) -> tuple[Ints, Ints]:
        keys = stamps(self._played.team // self._lands, self._played.days)
        order = np.argsort(keys, kind="stable")
        one, other = close_pairs(keys[order])
        return order[one], order[other]


def _sole_listing(name: str) -> Iterable[Hashable]:
    return listed_clubs(name) if len(listed_clubs(name)) == 1 else ()


def _renamed(stack: Stack, written: Ints, sides: Ints) -> Joined:
    if (written == sides).all():
        return Joined(stack, {}, [])
    texts = np.array([stack.matches.texts(side) for side in SIDES])
    spelt = zip(written.ravel().tolist(), map(str, texts.ravel()), strict=True)
    spelling = dict(sorted(set(spelt)))
    columns: dict[str, Column] = {}
    first_rows: dict[tuple[str, str], int] = {}
    for side, before, after in zip(SIDES, written, sides, strict=True):
        rows = np.flatnonzero(before != after)
        names = Categories.of([spelling.get(name, "") for name in range(max(spelling) + 1)], after)
        columns[side] = replaced(stack.matches.categories(side), rows, names[rows])
        for row in rows.tolist():
            join = (spelling[before[row]], spelling[after[row]])
            first_rows[join] = min(row, first_rows.get(join, row))
    omissions = [
        stack.omission(row, "doubt", "one club under two names", f"{quoted(old)} is {quoted(new)}")
        for (old, new), row in sorted(first_rows.items())
    ]
    return Joined(stack.with_columns(columns), dict(sorted(first_rows)), omissions)
