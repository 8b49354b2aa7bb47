"""Finding matches in lists of prices, with as few of the lists opened as can be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, distinct_rows, equal_pairs
from knnbet.matches.books import Book, listed_book
from knnbet.matches.columns import Categories
from knnbet.matches.days import NO_DAY, stamps
from knnbet.matches.finding import HOURS_BETWEEN_GAMES, with_known_names
from knnbet.matches.instants import DAY, HOUR, TIME_ZONE, UK, listed_kickoffs, now, uk_day, uk_time
from knnbet.matches.names import DIVISIONS, EXTRA_LEAGUES
from knnbet.matches.spelling import plain
from knnbet.matches.table import (
    SIDES,
    Fixtures,
    History,
    Matches,
    PriceList,
    PriceSource,
    cached_on_table,
)

_COUNTRIES = DIVISIONS | {code: code for code in EXTRA_LEAGUES}
_BETWEEN_GAMES = HOURS_BETWEEN_GAMES * HOUR
_JUST_NOW = HOUR / 4


class Joined(NamedTuple):
    """Pairs of a match's row and a row of `prices`.

    `gaps` is how far apart the two put the kick-off, and `swapped` if they differ on who is home.
    """

    prices: PriceList
    rows: Ints
    places: Ints
    gaps: Floats
    swapped: Flags


class _Events(NamedTuple):
    """A list's matches under the history's names, and the place among them of each price."""

    prices: PriceList
    matches: Matches
    places: Ints


def listed_matches(history: History, since: float) -> Matches:
    """The matches in the history's lists that kick off at or after an instant, each once."""
    found: list[_Listed] = []
    replaced = set()
    for source in reversed(price_sources(history)):
        if source.last_day >= since // DAY and source.series not in replaced:
            found += _described(_events_in(history, source))
            if source.series and source.taken <= since:
                replaced.add(source.series)
    kept: dict[frozenset[str], list[_Listed]] = defaultdict(list)
    for match in sorted(found, key=lambda match: (-match.seen, np.isnan(match.kickoff))):
        others = kept[frozenset(map(plain, (match.home, match.away)))]
        if not any(map(match.is_same, others)):
            others.append(match)
    today = uk_day(max(since, 0))
    coming = sorted(
        (
            match
            for matches in kept.values()
            for match in matches
            if (match.day >= today if np.isnan(match.kickoff) else match.kickoff >= since)
        ),
        key=lambda match: (match.day, match.time, match.league, match.home),
    )
    places = np.arange(len(coming))
    columns = {
        name: Categories.of([getattr(match, name) for match in coming], places)
        for name in ("time", "league", *SIDES)
    }
    days = np.array([match.day for match in coming], np.int64)
    return Matches(days, columns | {TIME_ZONE: Categories.of([UK], 0 * places)})


def books_in_lists(history: History) -> set[Book]:
    """The books in the history's lists of prices for the matches from today on."""
    books = set()
    for source in price_sources(history):
        if source.last_day >= now() // DAY:
            names, titles = map(source.read().texts, ("book", "book_title"))
            books |= set(starmap(listed_book, set(zip(names, titles, strict=True))))
    return books


class _Listed(NamedTuple):
    league: str
    home: str
    away: str
    day: int
    kickoff: float
    seen: float

    @property
    def time(self) -> str:
        """The hour that repeats when the clocks go back needs its offset."""
        if np.isnan(self.kickoff):
            return ""
        local = uk_time(self.kickoff)
        return f"{local:%H:%M%z}" if local.fold else f"{local:%H:%M}"

    def is_same(self, other: "_Listed") -> bool:
        """A kick-off may be moved by a day. Two that are listed together are two matches."""
        are_apart = abs(self.kickoff - other.kickoff) >= _BETWEEN_GAMES
        are_two = are_apart and abs(self.seen - other.seen) < _JUST_NOW
        return abs(self.day - other.day) <= 1 and not are_two


def _described(events: _Events) -> Iterator[_Listed]:
    matches, seen = events.matches, np.zeros(len(events.matches))
    is_priced = events.prices.filled("price")
    np.fmax.at(seen, events.places[is_priced], events.prices.numbers("seen")[is_priced])
    rows = np.unique(events.places[is_priced & (events.prices.days != NO_DAY)])
    texts = [matches.texts(name) for name in ("league", *SIDES)]
    columns = (*texts, matches.days, matches.numbers("kickoff"), seen)
    return map(_Listed, *(column[rows].tolist() for column in columns))


def joined_lists(
    history: History, matches: Matches, as_of: Floats, extra: PriceList | None
) -> list[Joined]:
    """Each list's prices for some matches, as seen by each one's `as_of`; oldest list first.

    A series of snapshots is read from the newest back, as far as the first from before kick-off.
    """
    sources = price_sources(history)
    if not sources and extra is None:
        return []
    matches = _named(history, matches)
    found = []
    if extra is not None:
        found.append(_joined(history, matches, as_of, _events(history, extra), -np.inf))
    # A price that has no time is as of now, or as of kick-off if that is past.
    untimed_from = now() - _JUST_NOW
    earliest = (matches.days - 1.0) * DAY
    kickoffs = np.full(len(matches), np.nan)
    is_wanted: dict[str, Flags] = {}
    first, last = matches.days.min(initial=-NO_DAY) - 1, matches.days.max(initial=NO_DAY) + 1
    for source in reversed([s for s in sources if s.first_day <= last and s.last_day >= first]):
        if (wanted := is_wanted.get(source.series)) is None:
            wanted = is_wanted[source.series] = _may_be_in(matches, source.league)
        if not wanted.any():
            continue
        is_due = wanted & (source.taken <= np.fmin(as_of, kickoffs))
        is_due &= (matches.days >= source.first_day - 1) & (matches.days <= source.last_day + 1)
        if len(rows := np.flatnonzero(is_due)):
            events = _events_in(history, source)
            part = _joined(history, matches.take(rows), as_of[rows], events, untimed_from)
            found.append(part := part._replace(rows=rows[part.rows]))
            kickoffs[part.rows] = events.prices.numbers("kickoff")[part.places]
            if source.series:
                wanted[rows] = source.taken > np.where(np.isnan(kickoffs), earliest, kickoffs)[rows]
    return found[::-1]


def _may_be_in(matches: Matches, league: str) -> Flags:
    """Only the country is compared, since a team's last league may not be its present one."""
    country = _COUNTRIES.get(league)
    leagues = matches.categories("league")
    return leagues.where(lambda code: not country or _COUNTRIES.get(code, country) == country)


@cached_on_table
def price_sources(history: History) -> Sequence[PriceSource]:
    return history.price_lists()


@cached_on_table
def _events_in(history: History, source: PriceSource) -> _Events:
    return _events(history, source.read())


def _events(history: History, prices: PriceList) -> _Events:
    names = (prices.categories(name).codes for name in ("league", *SIDES))
    firsts, places = distinct_rows(prices.days, prices.numbers("kickoff"), *names)
    return _Events(prices, _named(history, prices.take(firsts)), places)


def _named(history: History, matches: Matches) -> Matches:
    return with_known_names(history, Fixtures(matches.days, matches.columns))


def _joined(
    history: History,
    matches: Matches,
    as_of: Floats,
    events: _Events,
    untimed_from: float,
) -> Joined:
    """A price with no time counts only from `untimed_from`, or from kick-off if that is sooner."""
    teams: dict[str, int] = {}
    ours, theirs = _pairings(matches, teams), _pairings(events.matches, teams)
    rows, event = equal_pairs(_either_way(ours), _either_way(theirs))
    swapped, days = ours[0, rows] != theirs[0, event], events.matches.days[event]
    is_near = np.where(days == NO_DAY, ~swapped, abs(days - matches.days[rows]) <= 1)
    rows, event, swapped, days = rows[is_near], event[is_near], swapped[is_near], days[is_near]
    own, listed = listed_kickoffs(matches)[rows], events.matches.numbers("kickoff")[event]
    gaps = np.where(np.isnan(own + listed), abs(days - matches.days[rows]) * DAY, abs(own - listed))
    gaps = np.where(np.isnan(listed), np.nan, gaps)
    kickoffs = np.where(np.isnan(listed), own, listed)
    untimed_from_each = np.fmin(untimed_from, kickoffs)

    pair, places = equal_pairs(event, events.places)
    rows, seen = rows[pair], events.prices.numbers("seen")[places]
    is_known = np.where(np.isnan(seen), as_of[rows] >= untimed_from_each[pair], seen <= as_of[rows])
    if (is_undated := days[pair] == NO_DAY).any():
        since = np.fmin(np.fmin(seen, as_of[rows]), matches.days[rows] * DAY).astype(int) // DAY
        is_known &= ~is_undated | _is_next(history, matches, rows, since)
    pair = pair[is_known]
    return Joined(events.prices, rows[is_known], places[is_known], gaps[pair], swapped[pair])


def _is_next(history: History, matches: Matches, rows: Ints, since: Ints) -> Flags:
    """Whether each row is its pairing's first match from a day on, there or in the history."""
    teams: dict[str, int] = {}
    sought, held = (_pairings(table, teams) for table in (matches, history))
    pairing, others = (home * len(teams) + away for home, away in (sought, held))
    # The history may have the same match a day earlier.
    meetings = np.sort([*stamps(pairing, matches.days), *stamps(others, history.days + 1)])
    start = np.searchsorted(meetings, stamps(pairing[rows], since))
    is_next: Flags = meetings[start] == stamps(pairing, matches.days)[rows]
    return is_next


def _pairings(matches: Matches, teams: dict[str, int]) -> Ints:
    """Shape (2, matches): each side's number in `teams`, which gains any that it lacks."""
    columns = map(matches.categories, SIDES)
    return np.array(
        [column.read(lambda n: teams.setdefault(plain(n), len(teams))) for column in columns],
        np.int64,
    )


def _either_way(pairings: Ints) -> Ints:
    labels: Ints = (pairings.min(axis=0) << 32) + pairings.max(axis=0)
    return labels


def is_nearest(rows: Ints, gaps: Floats) -> Flags:
    """Where teams meet twice in two days, whether a price is for the match nearer to its row."""
    least = np.full(rows.max(initial=-1) + 1, np.inf)
    np.fmin.at(least, rows, gaps)
    return ~(gaps >= least[rows] + _BETWEEN_GAMES)
