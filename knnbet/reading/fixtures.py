"""Reading Fixtures: every row that is not empty, in the order given."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import numpy as np

from knnbet.arrays import Ints, Table
from knnbet.errors import DataError
from knnbet.matches.days import day_of
from knnbet.matches.names import STATE
from knnbet.matches.omissions import OVERLONG, Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.reading.coded import typed
from knnbet.reading.layouts import layout_of
from knnbet.reading.stacking import Opened, Source, stack, tidy_sheets
from knnbet.reading.states import read_state
from knnbet.reading.tidy import Reading, TidySheet
from knnbet.reading.words import BLANK, Words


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


def read_fixtures(source: Source, reading: Reading) -> FixtureList:
    """A list with no dates and no results is taken to be today's."""
    opened, words = Opened.of(source), Words()
    sheets, omissions = tidy_sheets(opened, words, reading, day_of(dt.date.today()))
    written = stack(sheets, [_as_written(sheet) for sheet in sheets], words)
    as_written = {name: written.texts(name) for name in written.columns}
    for sheet in sheets:
        _state_assumptions(sheet, reading)
    rows = sheets[0].rows.tolist()
    return FixtureList(_fixtures(sheets, words), as_written, opened.files, omissions, rows)


def _state_assumptions(tidied: TidySheet, reading: Reading) -> None:
    draft, header = tidied.draft, tidied.sheet.header
    places = layout_of(header, reading.renames).places
    if "date" not in places:
        text = "no date column, so it is taken as today's (name one with --column date=NAME)"
        draft.report("doubt", text, "", np.ones(len(draft.lines), bool), lambda _: text)
    if "score" in map(key, header) and "minute" not in places and "home_win" in draft.columns:
        text = "a score with no minute column is taken as final, and the forecast is pre-match"
        draft.report("doubt", text, "", draft.columns["home_win"] != BLANK, lambda _: text)


def upcoming(history: History) -> FixtureList:
    """The history's own matches from today on, in the leagues that it has results for."""
    league, played = history.identity("league"), history.played
    due = ~played & (history.days >= day_of(dt.date.today())) & np.isin(league, league[played])
    if not due.any():
        raise DataError(
            "the history lists no matches from today on. Name a fixtures file, "
            "or run `knnbet fetch` again nearer the weekend"
        )
    return FixtureList(Fixtures.of(history, np.flatnonzero(due)))


def _as_written(tidied: TidySheet) -> dict[str, Ints]:
    columns: dict[str, Ints] = {}
    taken = {""}
    for name, codes in zip(tidied.sheet.header, tidied.sheet.cells[:, tidied.rows], strict=True):
        if key(name) or codes.any():
            numbered = (f"{name or 'column'} {n}" for n in count(2))
            name = next(n for n in chain([name], numbered) if key(n) not in taken)
            columns[name] = codes
            taken.add(key(name))
    return columns


def _fixtures(sheets: list[TidySheet], words: Words) -> Fixtures:
    table = stack(sheets, [sheet.draft.columns for sheet in sheets], words)
    remarks: list[tuple[int, Omission]] = []
    start = 0
    for draft in (sheet.draft for sheet in sheets):
        rows = dict(zip(draft.lines.tolist(), count(start))) if draft.omissions else {}
        remarks += [(rows[o.line], o) for o in draft.omissions if o.line in rows]
        start += len(draft.lines)
    columns = typed(table.columns, table.words, table.values)
    faults = {
        row: "its values may be out of place. Correct the row"
        for row, o in remarks
        if o.reason == OVERLONG
    }
    state = np.full((3, len(table)), np.nan)
    for row, texts in enumerate(zip(table.texts("minute"), table.texts("score"), strict=True)):
        try:
            state[:, row] = read_state(*texts) if any(texts) else np.nan
        except DataError as error:
            faults.setdefault(row, str(error))
    columns = {name: column for name, column in columns.items() if name not in ("minute", "score")}
    if not np.isnan(state).all():
        columns |= dict(zip(STATE, state, strict=True))
    return Fixtures(table.days, columns, remarks, faults)
