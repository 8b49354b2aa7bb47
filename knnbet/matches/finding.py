"""Finding other people's matches in a history, however they spell the teams and date the match."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories
from knnbet.matches.days import date_of, hours_of, stamps
from knnbet.matches.everyday import teams_of
from knnbet.matches.membership import Season, seasons_of
from knnbet.matches.omissions import Omission
from knnbet.matches.spelling import folded
from knnbet.matches.table import SIDES, Fixtures, History, Matches

# The share of a league's matches that are played again the next day, from which it has series.
_SERIES_FROM = 0.01


HOURS_BETWEEN_GAMES = 2.5  # The least in a doubleheader. A smaller gap is another time zone.


class Finding(IntEnum):
    FOUND = 0
    UNKNOWN_TEAM = 1
    NO_MATCH = 2
    SEVERAL = 3


@dataclass(frozen=True)
class Found:
    """For each match sought, its row of the history or NONE, and the `Finding` that says why.

    `swapped` marks those that the history has with the other side at home.
    """

    rows: Ints
    findings: Ints
    swapped: Flags


def find_matches(history: History, sought: Matches, within: int = 1) -> Found:
    """The nearest date wins, and on one date the match with the same side at home."""
    names, (home, away) = history.identities(*SIDES)
    place = {name: at for at, name in enumerate(names)}
    first, second = (
        teams.read(lambda team: place.get(folded(team), 0)).astype(np.int64)
        for teams in _known_names(history, sought, seasons_of(history, sought))
    )
    held = stamps(home * len(names) + away, history.days)
    order = np.argsort(held)
    held = held[order]

    rows, swapped = np.full(len(sought), NONE), np.zeros(len(sought), bool)
    findings = np.where((first > 0) & (second > 0), Finding.NO_MATCH, Finding.UNKNOWN_TEAM)
    pairings = {False: first * len(names) + second, True: second * len(names) + first}
    for gap in range(within + 1):
        for is_swapped, pairing in pairings.items():
            at = np.flatnonzero(findings == Finding.NO_MATCH)
            wanted = stamps(pairing[at], sought.days[at])
            # Nothing is held at a smaller gap, or it would have been found already.
            start = np.searchsorted(held, wanted - gap)
            count = np.searchsorted(held, wanted + gap, side="right") - start
            one = at[count == 1]
            rows[one], swapped[one] = order[start[count == 1]], is_swapped
            findings[one], findings[at[count > 1]] = Finding.FOUND, Finding.SEVERAL
    return Found(rows, findings, swapped)


def with_known_names(history: History, fixtures: Fixtures) -> Fixtures:
    """The fixtures, with each team as the history spells it wherever that can be told.

    A club that does not play in its fixture's league is remarked on, or refused if it has gone.
    """
    teams, seasons = teams_of(history), seasons_of(history, fixtures)
    known = dict(zip(SIDES, _known_names(history, fixtures, seasons), strict=True))
    remarks, faults = list(fixtures.remarks), dict(fixtures.faults)
    for side in known.values():
        for row, (team, season) in enumerate(zip(side.texts(), seasons, strict=True)):
            doubt, has_gone = teams.doubt_about(team, season)
            if has_gone:
                faults.setdefault(row, doubt)
            elif doubt:
                remarks.append((row, Omission("doubt", "not in its league", "", 0, doubt)))
    named = fixtures.with_columns({side: known[side] for side in filter(fixtures.find, SIDES)})
    return replace(named, remarks=remarks, faults=faults)


def _known_names(history: History, matches: Matches, seasons: list[Season]) -> list[Categories]:
    known_as, rows = teams_of(history).known_as, np.arange(len(matches))
    return [Categories.of([*map(known_as, matches.texts(side), seasons)], rows) for side in SIDES]


def with_known_dates(history: History, fixtures: Fixtures) -> Fixtures:
    """The fixtures, with the history's date for any that it has as played the day before.

    Another time zone would otherwise make such a match its own neighbour.
    """
    eve = np.flatnonzero(np.isin(fixtures.days - 1, history.days[history.played]))
    if not len(eve):
        return fixtures
    sought = fixtures.take(eve)
    that_day = find_matches(history, sought, within=0)
    before = find_matches(history, Matches(sought.days - 1, sought.columns), within=0).rows
    is_late = (that_day.findings == Finding.NO_MATCH) & (before != NONE) & history.played[before]
    if not is_late.any():
        return fixtures
    late = eve[is_late & ~has_series(history)[before]]
    days = fixtures.days.copy()
    days[late] -= 1
    remark = partial(Omission, "doubt", "dated a day late", "", 0)
    wording = "the history has this match on {}, a day earlier, so it is forecast as of then"
    remarks = [(row, remark(wording.format(date_of(days[row])))) for row in late.tolist()]
    return replace(fixtures, days=days, remarks=[*fixtures.remarks, *remarks])


def has_series(history: History) -> Flags:
    """For each match, whether in its league the same teams often meet on one day and the next."""
    names, (home, away) = history.identities(*SIDES)
    held = stamps(home * len(names) + away, history.days)
    league = history.identity("league")
    shares = np.bincount(league, np.isin(held - 1, held)) / np.maximum(np.bincount(league), 1)
    return shares[league] > _SERIES_FROM


def match_numbers(fixtures: Fixtures) -> Ints:
    """The same number for rows that list the same match. A row without teams is its own."""
    home, away = fixtures.identities("home", "away")[1]
    nameless_row = np.where(fixtures.filled("home"), 0, np.arange(len(fixtures)))
    keys = np.array([nameless_row, away, home, fixtures.days])
    hours = fixtures.categories("time").read(hours_of)
    order = np.lexsort((hours, *keys))
    is_new = np.diff(keys[:, order], prepend=-1).any(axis=0)
    is_new |= np.diff(hours[order], prepend=np.nan) >= HOURS_BETWEEN_GAMES
    numbers = np.empty(len(fixtures), np.intp)
    numbers[order] = np.cumsum(is_new)
    return numbers
