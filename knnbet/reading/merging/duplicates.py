"""One row for each match, in an order that owes nothing to the order of files or rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.columns import is_filled
from knnbet.matches.days import NO_DAY, stamps
from knnbet.matches.table import SIDES
from knnbet.reading.merging.fingerprints import Hashes, fingerprints, mixed
from knnbet.reading.merging.meetings import Pair, Relation, pairs_among
from knnbet.reading.stacking import Stack


@dataclass(frozen=True)
class Merger:
    """`order` lists the rows of a stack to keep, and `days` gives their dates."""

    order: Ints
    days: Ints
    pairs: Sequence[Pair] = ()

    def related(self, relation: Relation) -> list[tuple[int, int]]:
        return [(pair.kept, pair.other) for pair in self.pairs if pair.relation is relation]


def merge(stack: Stack) -> Merger:
    """Decide which of the dated rows are one match.

    A match with two dates gets the later, so that its result is never known too soon.
    """
    names, sides = stack.matches.identities(*SIDES)
    days, has_teams = stack.days.copy(), sides.min(axis=0) > 0
    dated = np.flatnonzero(days != NO_DAY)
    meeting = _meetings(stamps(sides.min(axis=0) * len(names) + sides.max(axis=0), days))
    shared = dated[np.bincount(meeting)[meeting[dated]] > 1]

    prints, pairs = np.zeros(len(days), np.uint64), []
    if len(shared):
        alike = stack.take(shared)
        prints[shared] = fingerprints(alike)
        nameless = shared[~has_teams[shared]]
        prints[nameless] = _numbered_within_tables(prints[nameless], stack.origin[nameless])
        pairs = _nameless_copies(nameless, prints[nameless])
        cells = np.zeros(len(shared), int)
        for column in alike.columns.values():
            cells += is_filled(column)
        fullest_first = shared[np.lexsort((prints[shared], -cells, meeting[shared]))]
        pairs += pairs_among(stack, fullest_first[has_teams[fullest_first]], meeting)

    dropped = [pair for pair in pairs if pair.relation is not Relation.SECOND_MATCH]
    for kept, other, _ in reversed(dropped):
        days[kept] = max(days[kept], days[other])
    rows = dated[~np.isin(dated, [pair.other for pair in dropped])]
    keys = [(days * len(names) + sides[0]) * len(names) + sides[1]]
    if len(shared):
        keys = [prints, stack.matches.identity("time"), *keys]
    order = rows[np.lexsort([key[rows] for key in keys])]
    return Merger(order, days[order], pairs)


def _meetings(pairing_stamps: Ints) -> Ints:
    """A number for each row, shared by the rows with the same two teams on days that adjoin."""
    order = np.argsort(pairing_stamps)
    meeting = np.zeros(len(order), np.intp)
    meeting[order[1:]] = np.cumsum(np.diff(pairing_stamps[order]) > 1)
    return meeting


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
    kept = rows[first[place]]
    pairs = np.transpose([kept, rows])[kept != rows].tolist()
    return [Pair(original, copy, Relation.COPY) for original, copy in pairs]


def _run_starts(values: Ints) -> Flags:
    return np.append(True, values[1:] != values[:-1])[: len(values)]
