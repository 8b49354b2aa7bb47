"""Rows with the same two teams within a day: copies of a match, a dispute over it, or a series."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Ints
from knnbet.matches.days import NO_DAY
from knnbet.matches.places import country_codes
from knnbet.matches.table import SIDES
from knnbet.reading.merging.appearances import outcomes
from knnbet.reading.stacking import Stack

# How much it shows that two rows of one source are one match, if they share a result, a score or
# odds.
_SAME_RESULT, _SAME_SCORE, _ENOUGH = 1, 3, 9
_REPEATS_PER_SERIES = 4


class Relation(Enum):
    """What a row is to a kept one with the same teams."""

    COPY = auto()  # It is left out, and fills the kept row's gaps.
    MIRROR = auto()  # It has the other side at home, and is left out.
    CONFLICT = auto()  # It has another score, and is left out.
    SECOND_MATCH = auto()  # It has another score, and is kept too.


class Pair(NamedTuple):
    kept: int
    other: int
    relation: Relation


class _Row(NamedTuple):
    """The `outcome` is that of the team whose name comes first, wherever it played."""

    place: int
    table: int
    day: int
    home: int
    country: int
    league: int
    time: int
    odds: float
    is_played: bool
    outcome: list[float]

    def agrees_with(self, other: "_Row") -> bool:
        """Whether the two outcomes are the same as far as both are known."""
        figures = zip(self.outcome, other.outcome, strict=True)
        return all(a == b or math.isnan(a) or math.isnan(b) for a, b in figures)

    def is_near(self, other: "_Row") -> bool:
        return abs(self.day - other.day) <= 1 and not _known_to_differ(self.country, other.country)

    def may_be(self, other: "_Row") -> bool:
        """Whether nothing but the score could tell the two apart."""
        if self.table == other.table and (
            (self.home, self.country, self.league) != (other.home, other.country, other.league)
            or _known_to_differ(self.time, other.time)
        ):
            return False
        return self.day == other.day and self.is_near(other)


_Game = list[_Row]  # The rows of one match, the fullest first.
_Source = int | frozenset[int]  # A table, or two.


def _both(one: _Row, other: _Row) -> _Source:
    return frozenset((one.table, other.table))


def _known_to_differ(one: int, other: int) -> bool:
    return bool(one and other and one != other)


def pairs_among(stack: Stack, fullest_first: Ints, meeting: Ints) -> Iterator[Pair]:
    """`fullest_first` lists rows one `meeting` after another."""
    meetings = [
        _gathered([[row] for row in rows], _are_plain_copies)
        for _, rows in groupby(_rows(stack, fullest_first), key=lambda row: meeting[row.place])
    ]
    sources = _Sources(stack, meetings)
    for games in meetings:
        games = _gathered(games, sources.are_copies)
        for first, *copies in games:
            for copy in copies:
                relation = Relation.COPY if copy.home == first.home else Relation.MIRROR
                yield Pair(first.place, copy.place, relation)
        yield from _disputes(games, sources)


def _rows(stack: Stack, places: Ints) -> Iterator[_Row]:
    matches = stack.matches
    home, away = matches.identities(*SIDES)[1]
    labels = (home, country_codes(matches), *map(matches.identity, ("league", "time")))
    figures = (matches.numbers("home_odds"), matches.filled("home_win"))
    columns = (column[places].tolist() for column in (stack.origin, stack.days, *labels, *figures))
    at_home, visiting = outcomes(stack.take(places)).transpose(1, 0, 2)
    outcome = np.where(home[places] <= away[places], at_home, visiting)
    return map(_Row, places.tolist(), *columns, outcome.T.tolist())


def _gathered(games: list[_Game], are_one: Callable[[_Game, _Game], bool]) -> list[_Game]:
    """Add each game to the first that it is one with, trying those at the same time first."""
    kept: list[_Game] = []
    by_day: dict[int, list[_Game]] = defaultdict(list)
    for game in games:
        near = _within_a_day(by_day, game)
        for earlier in sorted(near, key=lambda earlier: earlier[0].time != game[0].time):
            if are_one(earlier, game):
                earlier += game
                break
        else:
            kept.append(list(game))
            by_day[game[0].day].append(kept[-1])
    return kept


def _within_a_day(by_day: dict[int, list[_Game]], game: _Game) -> list[_Game]:
    return [other for gap in (0, -1, 1) for other in by_day[game[0].day + gap]]


def _are_plain_copies(one: _Game, other: _Game) -> bool:
    return all(a.may_be(b) and a.agrees_with(b) for a, b in product(one, other))


class _Sources:
    """Whether a result that comes twice within a day is a copy, or the next game of a series.

    Two files that cover the same days are two sources, and it is a copy. Within one source it is a
    copy only if the teams that meet again there nearly always repeat their result.
    """

    def __init__(self, stack: Stack, meetings: list[list[_Game]]) -> None:
        self._spans = [
            (table.days[table.days != NO_DAY].min(initial=-NO_DAY), table.days.max(initial=NO_DAY))
            for table in stack.tables
        ]
        matches = stack.matches
        draws = matches.filled("draw_odds") | matches.categories("result").where("D".__eq__)
        self._has_draws = np.bincount(stack.origin, draws, len(stack.tables)) > 0
        self._weight: Counter[_Source] = Counter()
        self._repeats: Counter[_Source] = Counter()
        self._series: Counter[_Source] = Counter()
        for games in meetings:
            played = sorted((game for game in games if game[0].is_played), key=lambda g: g[0].day)
            for one, other in pairwise(played):
                if one[0].is_near(other[0]):
                    self._count(one, other)

    def _count(self, one: _Game, other: _Game) -> None:
        first, second = one[0], other[0]
        counts = self._repeats if first.agrees_with(second) else self._series
        if self._are_two_sources(one, other):
            if first.day != second.day:
                counts[_both(first, second)] += 1
            return
        for table in {row.table for row in one + other}:
            counts[table] += 1
            # Sports that have draws seldom have series.
            if first.odds == second.odds or self._has_draws[table]:
                self._weight[table] += _ENOUGH
            else:
                same_score = first.outcome[0] == second.outcome[0]
                self._weight[table] += _SAME_SCORE if same_score else _SAME_RESULT

    def _are_two_versions(self, one: _Game, other: _Game) -> bool:
        """Whether they are from two sources that do not merely hold different games of series."""
        both = _both(one[0], other[0])
        has_series = self._series[both] > 1 + self._repeats[both] / _REPEATS_PER_SERIES
        return self._are_two_sources(one, other) and not has_series

    def _are_two_sources(self, one: _Game, other: _Game) -> bool:
        tables = [(a.table, b.table) for a, b in product(one, other)]
        spans = [(self._spans[a], self._spans[b]) for a, b in tables]
        overlap = any(a[0] <= b[1] and b[0] <= a[1] for a, b in spans)
        return overlap and all(a != b for a, b in tables)

    def _repeats_itself(self, table: int) -> bool:
        is_usual = self._repeats[table] > _REPEATS_PER_SERIES * self._series[table]
        return is_usual and self._weight[table] >= _ENOUGH

    def are_copies(self, one: _Game, other: _Game) -> bool:
        if not all(any(row.is_played for row in game) for game in (one, other)):
            return False
        if not all(a.is_near(b) and a.agrees_with(b) for a, b in product(one, other)):
            return False
        repeated = all(self._repeats_itself(game[0].table) for game in (one, other))
        return repeated or self._are_two_versions(one, other)

    def are_disputed(self, one: _Game, other: _Game) -> bool:
        """Whether two files give one match two scores, and perhaps two dates as well."""
        first, second = one[0], other[0]
        if _known_to_differ(first.league, second.league) or first.agrees_with(second):
            return False
        if first.day == second.day:
            return first.may_be(second) and not {r.table for r in one} & {r.table for r in other}
        never_series = all(
            self._has_draws[r.table] and not self._series[r.table] for r in one + other
        )
        return never_series and first.is_near(second) and self._are_two_versions(one, other)


def _disputes(games: list[_Game], sources: _Sources) -> Iterator[Pair]:
    by_day: dict[int, list[_Game]] = defaultdict(list)
    for game in games:
        for fuller in _within_a_day(by_day, game):
            first, second = fuller[0], game[0]
            if sources.are_disputed(fuller, game):
                yield Pair(first.place, second.place, Relation.CONFLICT)
                break
            if first.may_be(second) and first.home == second.home:
                yield Pair(first.place, second.place, Relation.SECOND_MATCH)
                break
        else:
            by_day[game[0].day].append(game)
