"""Early odds and closing odds: which of them a row's market is, and which closing odds are kept."""

import datetime as dt
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Ints, distinct_rows
from knnbet.matches.books import (
    OWN,
    RESULT_MARKET,
    OddsColumn,
    closing_names,
    market_of,
    odds_columns,
)
from knnbet.matches.columns import (
    Categories,
    Column,
    any_filled,
    blanked,
    chosen,
    is_filled,
    replaced,
)
from knnbet.matches.days import NO_DAY, hours_of
from knnbet.matches.instants import has_offset, instant, local_time
from knnbet.matches.names import ODDS_SEEN, ODDS_TAKEN, OPENING, SEEN, SHEET_KICKOFF, is_gap
from knnbet.matches.spelling import key
from knnbet.matches.timing import collection
from knnbet.reading import dates
from knnbet.reading.tables import MatchTable

_LABELS = ("", "early", "late")
_TIMES = {key(name): name for name in (SEEN, ODDS_SEEN, SHEET_KICKOFF)}
_KICKOFFS = ("kickoff", "ko", "commencetime")
UNSTATED, EARLY, LATE = range(len(_LABELS))


def odds_taken_column(codes: Ints) -> Categories:
    return Categories(_LABELS, codes.astype(np.int32))


def odds_taken_codes(column: Categories) -> Ints:
    """`EARLY`, `LATE`, or `UNSTATED` for any other word."""
    codes = {label: code for code, label in enumerate(_LABELS)}
    return column.read(lambda label: codes.get(label.lower(), UNSTATED)).astype(np.int32)


def use_opening_odds(table: MatchTable, are_fixtures: bool) -> MatchTable:
    """Opening odds are a history's early market, and a row's other odds serve where it has none.

    For fixtures it is the other way round, since an opening price is no longer on offer.
    """
    columns = [name for name in table.columns if name.endswith(OPENING)]
    opening = odds_columns(tuple(name.removesuffix(OPENING) for name in columns))
    if not opening:
        return table
    changed: dict[str, Column] = {}
    for market in sorted({market_of(odds.selection) for odds in opening.values()}):
        books = dict.fromkeys(o.book for o in opening.values() if o.selection in market)
        names = [OddsColumn(b, pick).name for b in (OWN, *books) for pick in market if pick]
        opened = _any_filled(table, [name + OPENING for name in names])
        later = _any_filled(table, names)
        rows = opened & ~later if are_fixtures else opened
        for name in names:
            changed[name] = chosen(rows, table.column(name + OPENING), table.column(name))
        if market == RESULT_MARKET and ODDS_TAKEN not in table.columns:
            changed[ODDS_TAKEN] = odds_taken_column(np.select([rows, later], [EARLY, LATE]))
    return table.with_columns(changed).without([name + OPENING for name in opening])


def _any_filled(table: MatchTable, names: list[str]) -> Flags:
    """A word such as "n/a" is a gap."""
    filled: Flags = ~np.all([table.categories(name).where(is_gap) for name in names], axis=0)
    return filled


def read_odds_taken(table: MatchTable, books_are_early: bool) -> MatchTable:
    """A row that states nothing is early if its only odds are a publisher's early ones."""
    written = table.categories(ODDS_TAKEN)
    taken = odds_taken_codes(written)
    table = table.reporting_unread(taken == UNSTATED, ODDS_TAKEN, "early or late")
    if books_are_early:
        has_own = _has_odds(table, lambda odds: not odds.closing and odds.book is OWN)
        has_any = _has_odds(table, lambda odds: not odds.closing)
        is_published = has_any & ~has_own & ~is_filled(written) & ~is_filled(table.column(SEEN))
        taken = np.where(is_published, EARLY, taken)
        table = _with_collection(table, is_published & (table.days != NO_DAY))
    return table.with_columns({ODDS_TAKEN: odds_taken_column(taken)})


def _with_collection(table: MatchTable, rows: Flags) -> MatchTable:
    """The publisher's odds were seen when it collected them."""
    days, places = np.unique(table.days[rows], return_inverse=True)
    times = [_in_utc(collection(day)) for day in days.tolist()]
    stated = table.categories(ODDS_SEEN)
    collected = replaced(stated, np.flatnonzero(rows), Categories.of(times, places))
    return table.with_columns({ODDS_SEEN: chosen(is_filled(stated), stated, collected)})


def _in_utc(moment: float) -> str:
    return dt.datetime.fromtimestamp(moment, dt.UTC).isoformat()


def read_times_seen(table: MatchTable, are_fixtures: bool) -> MatchTable:
    """Each becomes ISO 8601, and so does a kick-off that fixtures have beside their date."""
    names = _TIMES | dict.fromkeys(_KICKOFFS if are_fixtures else (), SHEET_KICKOFF)
    for name in list(table.columns):
        if (ours := names.get(key(name))) is None:
            continue
        written = table.categories(name)
        days = dates.days_near(written, table.days)
        if ours == SHEET_KICKOFF:
            days = np.where(np.isnan(written.read(hours_of)) | (days != NO_DAY), days, table.days)
        firsts, places = distinct_rows(written.codes, days)
        texts = map(_iso, written[firsts].texts(), days[firsts].tolist())
        times = Categories.of(list(texts), places)
        unread = ~is_filled(times)
        table = replace(table, headings={**table.headings, ours: table.heading(name)})
        table = table.without([name]).with_columns({ours: written})
        table = table.reporting_unread(unread, ours, "a time such as 2025-02-21T18:30Z")
        table = table.with_columns({ours: times})
    return table


def _iso(text: str, day: int) -> str:
    written = dates.readings(text)
    clock = text if written.day_first == written.month_first == NO_DAY else written.clock
    moment = instant(day, clock)
    if np.isnan(moment):
        return ""
    if has_offset(clock):
        return _in_utc(moment)
    return local_time(moment).replace(tzinfo=None).isoformat()


def use_closing_odds_alone(table: MatchTable) -> MatchTable:
    """A row with closing odds and no others takes them as its odds, and is marked as late."""
    late = _has_odds(table, lambda odds: odds.closing)
    if late.any():
        late &= ~_has_odds(table, lambda odds: not odds.closing)
    if not late.any():
        return table
    moved: dict[str, Column] = {}
    for early, close in closing_names(tuple(table.columns)).items():
        moved[early] = np.where(late, table.numbers(close), table.numbers(early))
        moved[close] = blanked(table.numbers(close), late)
    taken = np.where(late, LATE, odds_taken_codes(table.categories(ODDS_TAKEN)))
    emptied = [name for name, column in moved.items() if not is_filled(column).any()]
    return table.with_columns({**moved, ODDS_TAKEN: odds_taken_column(taken)}).without(emptied)


def drop_minor_closing_odds(table: MatchTable) -> MatchTable:
    columns = odds_columns(tuple(table.columns))
    return table.without({n for n, o in columns.items() if o.closing and not o.book.keeps_close})


def _has_odds(table: MatchTable, wanted: Callable[[OddsColumn], bool]) -> Flags:
    names = (name for name, odds in odds_columns(tuple(table.columns)).items() if wanted(odds))
    return any_filled(table.columns, names, len(table))
