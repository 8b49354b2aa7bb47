"""One row for each match, in an order that owes nothing to the order of files or rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Ints, groups
from knnbet.matches.clubs import countries
from knnbet.matches.columns import is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import GOALS
from knnbet.reading.fingerprints import Hashes, fingerprints, mixed
from knnbet.reading.stacking import Stack


class Relation(Enum):
    """What a row is to a kept one with the same teams and date."""

    COPY = auto()  # It is left out, and fills the kept row's gaps.
    CONFLICT = auto()  # It has another score, and is left out.
    SECOND_MATCH = auto()  # It has another score, and is kept too.


class Pair(NamedTuple):
    kept: int
    other: int
    relation: Relation


@dataclass(frozen=True)
class Merger:
    """`order` lists the rows of a stack to keep."""

    order: Ints
    pairs: Sequence[Pair] = ()

    def related(self, relation: Relation) -> list[tuple[int, int]]:
        return [(pair.kept, pair.other) for pair in self.pairs if pair.relation is relation]


class _Row(NamedTuple):
    place: int
    table: int
    country: str
    league: int
    time: int
    outcome: tuple[float, ...]

    def agrees_with(self, other: "_Row") -> bool:
        """Whether the two outcomes are the same as far as both are known."""
        figures = zip(self.outcome, other.outcome, strict=True)
        return all(a == b or math.isnan(a) or math.isnan(b) for a, b in figures)

    def may_be(self, other: "_Row") -> bool:
        """Whether nothing but the score could tell two rows with one date and pairing apart."""
        if self.table == other.table:
            same_league = (self.country, self.league) == (other.country, other.league)
            return same_league and not _known_to_differ(self.time, other.time)
        return not _known_to_differ(self.country, other.country)


def _known_to_differ(one: str | int, other: str | int) -> bool:
    return bool(one and other and one != other)


def merge(stack: Stack) -> Merger:
    """Decide which of the dated rows are one match."""
    merger = _merge_same_day(stack)
    return _merge_day_apart(stack, merger) if len(stack.tables) > 1 else merger


def _merge_same_day(stack: Stack) -> Merger:
    names, (home, away) = stack.matches.identities("home", "away")
    dated = np.flatnonzero(stack.days != NO_DAY)
    pairing = (stack.days * len(names) + home) * len(names) + away  # Sorts by day, home and away.
    order = dated[np.argsort(pairing[dated], kind="stable")]
    starts = _run_starts(pairing[order])
    shared = order[~(starts & np.roll(starts, -1))]
    if not len(shared):
        return Merger(order)

    alike = stack.take(shared)
    prints = np.zeros(len(pairing), np.uint64)
    prints[shared] = fingerprints(alike)
    has_teams = (home[shared] > 0) & (away[shared] > 0)
    nameless = shared[~has_teams]
    prints[nameless] = _numbered_within_tables(prints[nameless], stack.origin[nameless])
    pairs = _nameless_copies(nameless, prints[nameless])

    cells = np.zeros(len(shared), int)
    for column in alike.columns.values():
        cells += is_filled(column)
    named = shared[has_teams]
    fullest_first = named[np.lexsort((prints[named], -cells[has_teams]))]
    rows = _rows(stack, fullest_first)
    for _, members in groups(pairing[fullest_first]):
        pairs += _pairs_among([rows[member] for member in members.tolist()])

    dropped = [pair.other for pair in pairs if pair.relation is not Relation.SECOND_MATCH]
    times = stack.matches.identity("time")
    order = dated[np.lexsort((prints[dated], times[dated], pairing[dated]))]
    return Merger(order[~np.isin(order, dropped)], pairs)


def _rows(stack: Stack, places: Ints) -> list[_Row]:
    matches = stack.matches
    figures = [matches.numbers(name) for name in (*GOALS, "home_win")]
    drawn = matches.categories("result").read(lambda letter: letter == "D" if letter else np.nan)
    columns = (stack.origin, countries(matches), *map(matches.identity, ("league", "time")))
    outcomes = map(tuple, np.array([*figures, drawn])[:, places].T.tolist())
    return list(map(_Row, places.tolist(), *(c[places].tolist() for c in columns), outcomes))


def _pairs_among(fullest_first: list[_Row]) -> Iterator[Pair]:
    """Rows with one date and pairing: copies of a match, a dispute over it, or a double-header."""
    games: list[list[_Row]] = []
    for row in fullest_first:
        for game in sorted(games, key=lambda game: game[0].time != row.time):
            if all(row.may_be(other) and row.agrees_with(other) for other in game):
                yield Pair(game[0].place, row.place, Relation.COPY)
                game.append(row)
                break
        else:
            games.append([row])
    settled: set[int] = set()
    for one, other in combinations(games, 2):
        first, second = one[0], other[0]
        if first.place in settled or second.place in settled or not first.may_be(second):
            continue
        in_one_table = {row.table for row in one} & {row.table for row in other}
        are_two = in_one_table or _known_to_differ(first.league, second.league)
        relation = Relation.SECOND_MATCH if are_two else Relation.CONFLICT
        yield Pair(first.place, second.place, relation)
        settled.add(second.place)


def _numbered_within_tables(prints: Hashes, tables: Ints) -> Hashes:
    """Fingerprints that tell a table's first, second and later like rows apart.

    This also spreads like rows out, so that ties do not favour one outcome.
    """
    order = np.lexsort((tables, prints))
    starts = _run_starts(prints[order]) | _run_starts(tables[order])
    places = np.arange(len(order))
    occurrence = np.empty(len(order), np.uint64)
    occurrence[order] = places - np.maximum.accumulate(np.where(starts, places, 0))
    return mixed(prints + occurrence)


def _nameless_copies(rows: Ints, prints: Hashes) -> list[Pair]:
    """Without teams, like rows in one table are separate matches, but in two are copies."""
    _, first, place = np.unique(prints, return_index=True, return_inverse=True)
    pairs = zip(rows[first[place]].tolist(), rows.tolist(), strict=True)
    return [Pair(kept, row, Relation.COPY) for kept, row in pairs if kept != row]


def _run_starts(values: Ints) -> Flags:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _merge_day_apart(stack: Stack, merger: Merger) -> Merger:
    """Files in two time zones can date one match a day apart, which would leak its own result.

    The later date is kept. If one table has both days, or the tables cover separate spans, they
    are two matches of a series.
    """
    candidates = _alike_a_day_apart(stack, merger.order)
    if not candidates:
        return merger
    origin, country = stack.origin, countries(stack.matches)
    tables_of = {row: {origin[row]} for pair in candidates for row in pair}
    for kept, copy in merger.related(Relation.COPY):
        if kept in tables_of:
            tables_of[kept].add(origin[copy])
    spans = {n: (t.days.min(), t.days.max()) for n, t in enumerate(stack.tables) if len(t)}
    later = {}
    for first, second in candidates:
        starts, ends = zip(spans[origin[first]], spans[origin[second]], strict=True)
        is_a_series = max(starts) > min(ends) or tables_of[first] & tables_of[second]
        if not is_a_series and not _known_to_differ(country[first], country[second]):
            later[first] = second
    pairs = [
        Pair(later.get(kept, kept) if relation is Relation.COPY else kept, other, relation)
        for kept, other, relation in merger.pairs
    ]
    pairs += [Pair(second, first, Relation.COPY) for first, second in later.items()]
    return Merger(merger.order[~np.isin(merger.order, list(later))], pairs)


def _alike_a_day_apart(stack: Stack, order: Ints) -> list[tuple[int, int]]:
    """Rows of two tables with the same teams and score, on one day and the next."""
    _, (home, away) = stack.matches.identities("home", "away")
    rows = order[(home[order] > 0) & (away[order] > 0)]
    rows = rows[np.lexsort((away[rows], home[rows]))]
    early, late = rows[:-1], rows[1:]
    alike = stack.days[late] - stack.days[early] == 1
    alike &= stack.origin[early] != stack.origin[late]
    for column in (home, away, *map(stack.matches.numbers, GOALS)):
        alike &= column[early] == column[late]
    return list(zip(early[alike].tolist(), late[alike].tolist(), strict=True))
