"""Reading Fixtures: every row that is not empty, in the order given."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Ints, Table
from knnbet.errors import DataError
from knnbet.matches import instants
from knnbet.matches.columns import Categories, Column, as_categories, is_filled
from knnbet.matches.named_bets import BACK_OR_LAY, side_in
from knnbet.matches.names import (
    COMMISSION,
    IS_OFF,
    IS_UNDATED,
    NEUTRAL,
    ODDS_SEEN,
    ODDS_TAKEN,
    SEEN,
    STATE,
    STATUS,
    is_sheet,
)
from knnbet.matches.omissions import OVERLONG, Omission
from knnbet.matches.spelling import key
from knnbet.matches.states import FULL_TIME, HALF_TIME, State
from knnbet.matches.table import Fixtures, Matches
from knnbet.messages import quoted
from knnbet.reading.cache import cached
from knnbet.reading.cleaning import clean
from knnbet.reading.cleaning.scores import split_score
from knnbet.reading.cleaning.statuses import is_started_or_off
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.layouts import layout_of
from knnbet.reading.packing import Packed, PackedColumn
from knnbet.reading.prices.price_columns import price_columns
from knnbet.reading.sheets import as_fixtures
from knnbet.reading.sides import with_back_or_lay
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable, SavedTable

_MUST_BE_READ = (COMMISSION, NEUTRAL, ODDS_TAKEN, SEEN, ODDS_SEEN, "side", BACK_OR_LAY)


@dataclass(frozen=True)
class FixtureList:
    """Fixtures, with the columns that they came with as those were written.

    `rows` gives each one's place in the first table read, counting empty rows.
    """

    fixtures: Fixtures
    as_written: Table = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    omissions: Sequence[Omission] = ()
    rows: Sequence[int] = ()
    is_sheet: bool = False


class _FixtureTable(NamedTuple):
    """The same `rows` of a saved table, cleaned and as they were written."""

    cleaned: MatchTable
    written: MatchTable
    rows: Ints


def read_fixtures(source: "Source | Inputs", reading: Reading) -> FixtureList:
    """A list with no dates and no results is taken to be today's."""
    inputs, today = Inputs.of(source), instants.today()
    packed = cached(inputs, ("fixtures", reading, today), lambda: _parse(inputs, reading, today))
    facts = packed.facts
    remarks = [(row, Omission(*fields)) for row, fields in facts["remarks"]]
    fixtures = Fixtures(packed.days, packed.columns("matches"), remarks, dict(facts["faults"]))
    written = {
        name: column.texts() if isinstance(column, Categories) else column
        for name, column in packed.columns("written").items()
    }
    omissions = [Omission(*fields) for fields in facts["omissions"]]
    files = tuple(inputs.files)
    return FixtureList(fixtures, written, files, omissions, facts["rows"], is_sheet(list(written)))


def _parse(inputs: Inputs, reading: Reading, today: int) -> Packed:
    from knnbet.reading.parsing import parse_tables

    prepare = partial(_fixture_table, reading=reading, today=today)
    tables, refused = parse_tables(inputs, reading, prepare, all_text=True)
    cleaned = [table.cleaned for table in tables]
    matches = Stack(cleaned).matches
    remarks = list(_remarks(cleaned))
    state, state_faults = _states(matches)
    columns = {n: c for n, c in matches.columns.items() if n not in ("minute", "score")} | state
    written = Stack([table.written for table in tables]).matches.columns
    facts = {
        "omissions": refused,
        "remarks": remarks,
        "faults": list((state_faults | _faults(remarks)).items()),
        "rows": tables[0].rows.tolist(),
    }
    return Packed(matches.days, {"matches": _packed(columns), "written": _packed(written)}, facts)


def _packed(columns: Mapping[str, Column]) -> dict[str, PackedColumn]:
    return {name: PackedColumn.of(column) for name, column in columns.items()}


def _fixture_table(saved: SavedTable, reading: Reading, today: int) -> _FixtureTable:
    given = as_fixtures(saved) if is_sheet(saved.header) else with_back_or_lay(saved)
    reading = _with_names_in_a_list(given.header, reading)
    table = _with_assumptions_stated(clean(given, reading, today), reading)
    rows = np.searchsorted(saved.lines, table.lines)
    statuses = layout_of(given.header, reading.renames).places.get(STATUS, [])
    written = [given.columns[place][rows] for place in statuses]
    table = _with_off_marked(_with_sides_checked(table), written, today)
    return _FixtureTable(table, replace(table, columns=as_written(saved.take(rows))), rows)


def _with_names_in_a_list(header: tuple[str, ...], reading: Reading) -> Reading:
    """A row's book goes by any name that a list of prices allows, and so does a bet's price."""
    places = price_columns(header, reading.renames)
    names = ("book", "price") if places.keys() & {"target", "book"} else ()
    found = {name: header[places[name]] for name in names if name in places}
    others = ((ours, theirs) for ours, theirs in found.items() if key(theirs) != ours)
    return replace(reading, renames=(*reading.renames, *others))


def _with_off_marked(table: MatchTable, statuses: Sequence[Column], today: int) -> MatchTable:
    """Mark the matches that have started or are off, by their `statuses` as they were written.

    Cleaning does not tell a live match from one yet to start. A past match is not marked, since it
    is replayed as of before its kick-off.
    """
    is_off = is_filled(table.column(STATUS))
    for column in statuses:
        is_off |= as_categories(column).where(is_started_or_off)
    return table.with_columns({IS_OFF: np.where(is_off & (table.days >= today - 1), 1.0, np.nan)})


def _with_sides_checked(table: MatchTable) -> MatchTable:
    """In a column of back and lay, any other word must not pass for back."""
    for name in (name for name in table.columns if key(name) in ("side", BACK_OR_LAY)):
        is_read = table.categories(name).where(side_in)
        if key(name) == BACK_OR_LAY or is_read.any():
            table = table.reporting_unread(~is_read, name, "back or lay")
    return table


def _with_assumptions_stated(table: MatchTable, reading: Reading) -> MatchTable:
    places = layout_of(table.header, reading.renames).places
    if "date" not in places:
        table = table.with_columns({IS_UNDATED: np.ones(len(table))})
    if "score" in map(key, table.header) and "minute" not in places:
        text = "a score with no minute column is taken as final, and the forecast is pre-match"
        table = table.reporting(is_filled(table.numbers("home_win")), "doubt", text, "", text)
    return table


def as_written(saved: SavedTable) -> dict[str, Column]:
    """Every column that has a name or a value, with a number added to a name that is taken."""
    columns = {}
    taken = {""}
    for name, column in zip(saved.header, saved.columns, strict=True):
        if key(name) or is_filled(column).any():
            numbered = (f"{name or 'column'} {n}" for n in count(2))
            name = next(n for n in chain([name], numbered) if key(n) not in taken)
            columns[name] = column
            taken.add(key(name))
    return columns


def _remarks(tables: Sequence[MatchTable]) -> Iterator[tuple[int, Omission]]:
    """Each omission that is about one row, with that row's place among all the fixtures."""
    start = 0
    for table in tables:
        row_at = dict(zip(table.lines.tolist(), count(start)))
        yield from ((row_at[o.line], o) for o in table.omissions if o.line in row_at)
        start += len(table)


def _faults(remarks: Sequence[tuple[int, Omission]]) -> dict[int, str]:
    """The rows that cannot be forecast, because of what was left out of them."""
    faults = {}
    for row, omission in remarks:
        if omission.reason == OVERLONG:
            faults[row] = "its values may be out of place. Correct the row"
        elif omission.column.lower() in _MUST_BE_READ:
            faults.setdefault(row, f"{omission.detail}. Correct the cell")
    return faults


def _states(matches: Matches) -> tuple[dict[str, Column], dict[int, str]]:
    """The minute and goals of the matches in play, and the faults of those that cannot be read."""
    minutes, scores = matches.texts("minute"), matches.texts("score")
    state = np.full((len(STATE), len(matches)), np.nan)
    faults = {}
    for row in np.flatnonzero(matches.filled("minute") | matches.filled("score")).tolist():
        try:
            state[:, row] = read_state(minutes[row], scores[row])
        except DataError as error:
            faults[row] = str(error)
    return ({} if np.isnan(state).all() else dict(zip(STATE, state, strict=True))), faults


def read_state(minute: str, score: str) -> State:
    """Raises a DataError, which says what to give, unless both make sense.

    Added time counts as the last minute of its half.
    """
    minute = str(HALF_TIME) if minute.lower() in ("ht", "half-time") else minute
    found = re.fullmatch(r"(\d{1,2})(?:\.0|')?|(45|90) ?\+ ?\d{1,2}'?", minute)
    if not found:
        raise DataError(f"in play, the minute must be HT or from 0 to 99, not {quoted(minute)}")
    home, away = split_score(score)
    if not home:
        raise DataError(f"in play, the score must be written like 1-0, not {quoted(score)}")
    return State(min(int(found[1] or found[2]), FULL_TIME), int(home), int(away))
