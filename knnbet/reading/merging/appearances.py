"""Each team's matches from its own side, which is where two names show that they are one club."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.matches.days import stamps
from knnbet.matches.names import GOALS
from knnbet.matches.table import Matches
from knnbet.reading.merging.fingerprints import mixed

# About how often two teams have the same score, or both win or both do not, by chance.
_SAME_SCORE, _SAME_RESULT = 0.1, 0.5
_CHANCE_RUNS, _SHORTEST_RUN = 100, 4
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


def outcomes(matches: Matches) -> Floats:
    """Goals for, goals against, whether it won and whether it lost: shape (4, 2 sides, matches)."""
    figures = np.empty((4, 2, len(matches)), np.float32)
    scored, conceded, won, lost = figures
    scored[0], scored[1], won[0] = map(matches.numbers, (*GOALS, "home_win"))
    won[1] = matches.categories("result").read(lambda text: text == "A" if text else np.nan)
    won[1, won[0] == 1] = 0
    conceded[:], lost[:] = scored[::-1], won[::-1]
    return figures


def agree(one: Floats, other: Floats) -> Flags:
    """Whether outcomes are the same as far as both are known."""
    same: Flags = (np.abs(one - other) > 0).sum(axis=0) == 0
    return same


class Appearances(NamedTuple):
    """Sorted by team and then by day."""

    team: Ints
    opponent: Ints
    days: Ints
    table: Ints
    outcome: Floats

    @classmethod
    def of(cls, teams: Ints, days: Ints, tables: Ints, outcome: Floats) -> "Appearances":
        """From matches, whose `teams` have shape (2, matches)."""
        order = np.argsort(stamps(teams, days).ravel())
        teams, days, tables = (numbers.astype(np.int32) for numbers in (teams, days, tables))
        rows = order % len(days)
        sides = (teams.take(order), teams[::-1].take(order))
        return cls(*sides, days[rows], tables[rows], outcome.reshape(4, -1).take(order, axis=1))

    def of_team(self, team: int) -> slice:
        return slice(*np.searchsorted(self.team, np.array([team, team + 1], self.team.dtype)))

    def agree(self, one: Ints, other: Ints) -> Flags:
        return agree(self.outcome[:, one], self.outcome[:, other])

    def within_a_day(self, team: int, other: int) -> tuple[Ints, Ints]:
        """Every pair of two teams' appearances that are at most a day apart."""
        own, theirs = self.of_team(team), self.of_team(other)
        start = np.searchsorted(self.days[theirs], self.days[own] - 1)
        count = np.searchsorted(self.days[theirs], self.days[own] + 1, side="right") - start
        offsets = np.arange(count.sum()) - (count.cumsum() - count - start).repeat(count)
        return np.arange(own.start, own.stop).repeat(count), theirs.start + offsets

    def like_runs(self) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of teams that have had the same few outcomes in a row, on about the same days."""
        scored, conceded, won, _ = self.outcome
        yield self._like_runs(_SAME_SCORE, scored * 1000 + conceded)
        if np.isnan(scored).any():
            yield self._like_runs(_SAME_RESULT, won)

    def _like_runs(self, chance: float, marks: Floats) -> tuple[Ints, Ints]:
        """The more teams play on one day, the longer a run must be for few to be chance."""
        comparisons = np.square(np.bincount(self.days - self.days.min())).sum()
        length = max(math.ceil(math.log(_CHANCE_RUNS / comparisons, chance)), _SHORTEST_RUN)
        count = max(len(marks) - length + 1, 0)
        runs, whole = np.zeros(count, np.uint64), self.team[:count] == self.team[length - 1 :]
        for step in range(length):
            runs *= _HASH_BASE
            runs += marks[step : step + count].view(np.uint32)
            whole &= ~np.isnan(marks[step : step + count])
        starts = np.flatnonzero(whole)
        keys = stamps(mixed(runs[starts]).astype(np.uint32), self.days[starts])
        order = np.argsort(keys)
        one, other = (starts[order[places]] for places in close_pairs(keys[order]))
        for step in range(length):
            same = np.abs(self.days[one + step] - self.days[other + step]) <= 1
            same &= self.agree(one + step, other + step)
            one, other = one[same], other[same]
        return self.team[one], self.team[other]


def close_pairs(sorted_stamps: Ints, reach: int = 3) -> tuple[Ints, Ints]:
    """The places of stamps that are at most a day apart, and at most `reach` places."""
    steps = range(1, reach + 1)
    firsts = [np.flatnonzero(sorted_stamps[n:] - sorted_stamps[:-n] <= 1) for n in steps]
    seconds = [first + step for first, step in zip(firsts, steps, strict=True)]
    return np.concatenate(firsts), np.concatenate(seconds)
