"""One row for each match, in an order that owes nothing to the order of files or rows."""

import zlib
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Flags, Ints, groups
from knnbet.matches.clubs import countries
from knnbet.matches.names import GOALS
from knnbet.matches.spelling import folded, key
from knnbet.reading.coded import Matches

Hashes = NDArray[np.uint64]


@dataclass
class Merger:
    """`order` lists the rows to keep. A (kept, copy) pair in `copies` fills the kept row's gaps."""

    order: Ints
    copies: list[tuple[int, int]] = field(default_factory=list)
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    second_matches: list[tuple[int, int]] = field(default_factory=list)


class _Row(NamedTuple):
    place: int
    sheet: int
    country: str
    league: int
    time: int
    outcome: tuple[float, ...]

    def agrees_with(self, other: "_Row") -> bool:
        """Whether the two outcomes are the same as far as both are known."""
        return not any(a < b or a > b for a, b in zip(self.outcome, other.outcome, strict=True))

    def may_be(self, other: "_Row") -> bool:
        """Whether anything but the score tells two rows with one date and one pairing apart."""
        if self.sheet == other.sheet:
            apart = self.time and other.time and self.time != other.time
            return (self.country, self.league) == (other.country, other.league) and not apart
        return not (self.country and other.country and self.country != other.country)


def merge(matches: Matches, among: Ints, sheets: Ints) -> Merger:
    """Decide which rows `among` some are one match. `sheets` numbers each row's own table."""
    merger = _merge_same_day(matches, among, sheets)
    if sheets.any():
        _merge_day_apart(merger, matches, sheets)
    return merger


def _merge_day_apart(merger: Merger, matches: Matches, sheets: Ints) -> None:
    """Files in two time zones can date one match a day apart, which would leak its own result.

    The later date is kept. If one file has both days, or the files cover separate spans, they are
    two matches of a series.
    """
    names, (home, away) = matches.identities("home", "away")
    goals = np.array([matches.numbers(name) for name in GOALS])
    rows = merger.order[(home * away)[merger.order] > 0]
    rows = rows[np.argsort((home * len(names) + away)[rows], kind="stable")]
    early, late = rows[:-1], rows[1:]
    alike = (matches.days[late] - matches.days[early] == 1) & (sheets[early] != sheets[late])
    for column in (home, away, *goals):
        alike &= column[early] == column[late]
    if not alike.any():
        return
    sources = {row: {sheets[row]} for row in np.append(early[alike], late[alike]).tolist()}
    for kept, copy in merger.copies:
        sources.get(kept, set()).add(sheets[copy])
    spans = {sheet: (d.min(), d.max()) for sheet, r in groups(sheets) for d in [matches.days[r]]}
    country, moved = countries(matches), {}
    for first, second in zip(early[alike].tolist(), late[alike].tolist(), strict=True):
        starts, ends = zip(spans[sheets[first]], spans[sheets[second]], strict=True)
        abroad = country[first] and country[second] and country[first] != country[second]
        if max(starts) <= min(ends) and not (abroad or sources[first] & sources[second]):
            moved[first] = second
    merger.copies = [(moved.get(kept, kept), copy) for kept, copy in merger.copies]
    merger.copies += [(second, first) for first, second in moved.items()]
    merger.order = merger.order[~np.isin(merger.order, list(moved))]


def _merge_same_day(matches: Matches, among: Ints, sheets: Ints) -> Merger:
    names, (home, away) = matches.identities("home", "away")
    pairing = (matches.days * len(names) + home) * len(names) + away
    order = among[np.argsort(pairing[among], kind="stable")]
    repeats = pairing[order[1:]] == pairing[order[:-1]]
    shared = order[np.append(repeats, False) | np.append(False, repeats)] if len(order) else order
    merger = Merger(order)
    if not len(shared):
        return merger

    times = matches.identity("time")
    prints = np.zeros(len(matches), np.uint64)
    prints[shared] = _fingerprints(matches, shared)
    has_teams = (home[shared] > 0) & (away[shared] > 0)
    _merge_nameless(merger, shared[~has_teams], sheets, prints)
    named = shared[has_teams]
    fullness = sum(codes.take(named) != 0 for codes in matches.columns.values())
    named = named[np.lexsort((prints[named], -np.asarray(fullness)))] if len(named) else named
    rows = _rows(matches, named, sheets, times)
    for _, members in groups(pairing[named]):
        _merge_pairing(merger, [rows[member] for member in members.tolist()])

    dropped = [copy for _, copy in merger.copies + merger.conflicts]
    order = among[np.lexsort((prints[among], times[among], pairing[among]))]
    merger.order = order[~np.isin(order, dropped)]
    return merger


def _rows(matches: Matches, places: Ints, sheets: Ints, times: Ints) -> list[_Row]:
    figures = [matches.numbers(name) for name in ("home_goals", "away_goals", "home_win")]
    drawn = np.where(matches.filled("result"), matches.texts("result") == "D", np.nan)
    columns = (sheets, countries(matches), matches.identity("league"), times)
    outcomes = map(tuple, np.array([*figures, drawn])[:, places].T.tolist())
    return list(map(_Row, places.tolist(), *(c[places].tolist() for c in columns), outcomes))


def _merge_pairing(merger: Merger, fullest_first: list[_Row]) -> None:
    """Rows with one date and pairing: copies of a match, a dispute over it, or a double-header."""
    games: list[list[_Row]] = []
    for row in fullest_first:
        for game in sorted(games, key=lambda game: game[0].time != row.time):
            if all(row.may_be(other) and row.agrees_with(other) for other in game):
                merger.copies.append((game[0].place, row.place))
                game.append(row)
                break
        else:
            games.append([row])
    settled: set[int] = set()
    for one, other in combinations(games, 2):
        first, second = one[0], other[0]
        if first.place in settled or second.place in settled or not first.may_be(second):
            continue
        in_one_file = {row.sheet for row in one} & {row.sheet for row in other}
        other_league = first.league and second.league and first.league != second.league
        found = merger.second_matches if in_one_file or other_league else merger.conflicts
        found.append((first.place, second.place))
        settled.add(second.place)


def _merge_nameless(merger: Merger, rows: Ints, sheets: Ints, prints: Hashes) -> None:
    """Without teams, like rows in one file are separate matches, but in two files are copies."""
    rows = rows[np.lexsort((sheets[rows], prints[rows]))]
    run_starts = _starts(prints[rows]) | _starts(sheets[rows])
    count = np.arange(len(rows))
    occurrence = count - np.maximum.accumulate(count * run_starts)
    # Mixing in the occurrence also spreads like rows out, so ties do not favour one outcome.
    prints[rows] = _mix(prints[rows] + occurrence.astype(np.uint64))
    _, first, place = np.unique(prints[rows], return_index=True, return_inverse=True)
    copy = first[place] != count
    merger.copies += zip(rows[first[place]][copy].tolist(), rows[copy].tolist(), strict=True)


def _starts(values: Ints) -> Flags:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _fingerprints(matches: Matches, rows: Ints) -> Hashes:
    """A hash of what each row says, whatever its spelling of numbers and order of columns."""
    prints = _mix(matches.days[rows].astype(np.uint64))
    for name, column in matches.columns.items():
        codes = column.take(rows)
        if not codes.any():
            continue
        values = matches.values.take(codes) + 0.0
        is_text = np.isnan(values)
        distinct, place = np.unique(codes[is_text], return_inverse=True)
        values[is_text] = np.array([_crc(folded(matches.words[c])) for c in distinct])[place]
        prints += _mix(values.view(np.uint64) ^ np.uint64(_crc(key(name)))) * (codes != 0)
    return prints


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _mix(values: Hashes) -> Hashes:
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(multiplier)
    return values ^ (values >> np.uint64(31))
