"""Files, folders and DataFrames, read into a History or a list of Fixtures."""

import datetime as dt
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from knnbet.arrays import Ints, Table
from knnbet.errors import DataError, UsageError
from knnbet.matches import cache, limits
from knnbet.matches.dates import NO_DAY, date_of, day_of
from knnbet.matches.duplicates import Merger, merge
from knnbet.matches.names import COLUMNS, key
from knnbet.matches.omissions import NotMatches, Omission
from knnbet.matches.sheets import Sheet, frame_sheet, sheets_in
from knnbet.matches.sources import find_files, read_bytes
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.matches.tidy import Reading, TidySheet, tidy
from knnbet.matches.words import BLANK, Words

if TYPE_CHECKING:
    import pandas as pd

OneSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Source: TypeAlias = "OneSource | Sequence[OneSource]"


@dataclass(frozen=True)
class FixtureList:
    """Fixtures, with the columns that they came with as those were written."""

    fixtures: Fixtures
    as_written: Table
    files: tuple[Path, ...] = ()
    omissions: Sequence[Omission] = ()


def read_history(source: Source, reading: Reading) -> History:
    contents, frames = _open(source)
    if frames or sum(map(len, contents.values())) < cache.WORTH_CACHING_BYTES:
        return _parse_history(contents, frames, reading)
    entry = cache.entry_for(contents, reading)
    history = cache.recall(entry, tuple(contents))
    if history is None:
        history = _parse_history(contents, frames, reading)
        cache.keep(entry, history)
    return history


def history_from_bytes(data: bytes, name: Path) -> History:
    return _parse_history({name: data}, [], Reading())


def read_fixtures(source: Source, reading: Reading) -> FixtureList:
    """Every row that is not empty, in order. A list without dates is taken to be for today."""
    contents, frames = _open(source)
    files, words = tuple(contents), Words()
    sheets, omissions = _tidy_all(contents, frames, words, reading, day_of(dt.date.today()))
    written = _stack(sheets, [_as_written(sheet) for sheet in sheets], words)
    as_written = {name: written.texts(name) for name in written.columns}
    return FixtureList(_fixtures(sheets, words), as_written, files, omissions)


def typed_fixture(cells: Mapping[str, str], day: int) -> Fixtures:
    """One match from typed values, read just as a row of a file would be."""
    words, cells = Words(), {**cells, "date": date_of(day).isoformat()}
    codes = np.array([[words[text]] for text in cells.values()], np.int32)
    sheet = Sheet("", tuple(cells), codes, np.zeros(1, int))
    return _fixtures([tidy(sheet, words, Reading())], words)


def _open(source: Source) -> tuple[dict[Path, bytes], list["pd.DataFrame"]]:
    parts = list(source) if isinstance(source, list | tuple) else [source]
    paths = [part for part in parts if isinstance(part, str | os.PathLike)]
    frames = [part for part in parts if hasattr(part, "iloc")]
    if not parts or len(paths) + len(frames) < len(parts):
        raise UsageError("matches must come as a path, a pandas DataFrame, or a list of those")
    return {path: read_bytes(path) for path in find_files(paths)}, frames


def _tidy_all(
    contents: Mapping[Path, bytes],
    frames: Iterable["pd.DataFrame"],
    words: Words,
    reading: Reading,
    default_day: int | None = None,
) -> tuple[list[TidySheet], list[Omission]]:
    """The sheets that hold matches, and the files that do not."""
    sheets = [tidy(frame_sheet(frame, words), words, reading, default_day) for frame in frames]
    refusals: dict[Path, NotMatches] = {}
    for path, data in contents.items():
        try:
            found = list(sheets_in(data, str(path), words, reading.renames))
            sheets += _tidy_file(found, words, reading, default_day)
        except NotMatches as refusal:
            refusals[path] = refusal
        limits.check(sum(len(sheet.rows) for sheet in sheets), limits.ROWS, "rows", str(path))
    if not sheets:
        raise next(iter(refusals.values()))
    return sheets, [
        Omission("file", "not a table of matches", str(path), 0, str(refusal).split(": ", 1)[-1])
        for path, refusal in refusals.items()
    ]


def _tidy_file(
    sheets: list[Sheet], words: Words, reading: Reading, default_day: int | None
) -> list[TidySheet]:
    """A workbook's pages of notes are passed over, so long as another page holds matches."""
    tidied, refusals = [], []
    for sheet in sorted(sheets, key=lambda sheet: len(sheet.header) < 3):
        try:
            tidied.append(tidy(sheet, words, reading, default_day if len(sheets) == 1 else None))
        except NotMatches as refusal:
            refusals.append(refusal)
    if not tidied:
        raise refusals[0]
    return tidied


def _stack(sheets: list[TidySheet], parts: list[dict[str, Ints]], words: Words) -> Matches:
    """One table from many. Columns that we know come first, and the rest as they were met."""
    names: dict[str, str] = {}
    same = {name: names.setdefault(key(name), name) for name in _first_seen(parts)}
    days = np.concatenate([sheet.days for sheet in sheets])
    limits.check(len(names) * len(days), limits.CELLS, "cells", sheets[0].sheet.source)
    grid = np.zeros((len(names), len(days)), np.min_scalar_type(len(words.texts)))
    columns = dict(zip(names.values(), grid, strict=True))
    start = 0
    for sheet, part in zip(sheets, parts, strict=True):
        rows = slice(start, start := start + len(sheet.days))
        for name, codes in part.items():
            columns[same[name]][rows] = codes
    return Matches(days, columns, words.texts, words.numbers)


def _first_seen(parts: list[dict[str, Ints]]) -> dict[str, None]:
    return dict.fromkeys(name for part in parts for name in part)


def _as_written(tidied: TidySheet) -> dict[str, Ints]:
    sheet = tidied.sheet
    return {name: codes[tidied.rows] for name, codes in zip(sheet.header, sheet.cells) if key(name)}


def _fixtures(sheets: list[TidySheet], words: Words) -> Fixtures:
    table = _stack(sheets, [sheet.draft.columns for sheet in sheets], words)
    remarks: dict[int, str] = {}
    start = 0
    for sheet in sheets:
        for omission in sheet.draft.omissions:
            row = int(np.searchsorted(sheet.draft.lines, omission.line))
            if omission.what != "column" and row < len(sheet.days):
                remarks.setdefault(start + row, omission.detail or omission.reason)
        start += len(sheet.days)
    return Fixtures(table.days, table.columns, table.words, table.values, remarks)


def _parse_history(
    contents: Mapping[Path, bytes], frames: Iterable["pd.DataFrame"], reading: Reading
) -> History:
    words = Words()
    sheets, omissions = _tidy_all(contents, frames, words, reading)
    omissions += [omission for sheet in sheets for omission in sheet.draft.omissions]
    table = _stack(sheets, [sheet.draft.columns for sheet in sheets], words)
    if len(table) and (table.days == NO_DAY).all():
        first = next(omission for omission in omissions if omission.what == "row")
        raise DataError(f"{first}. Write dates as YYYY-MM-DD, or add --column date=NAME")

    origin = np.repeat(np.arange(len(sheets)), [len(sheet.days) for sheet in sheets])
    merger = merge(table, origin)
    omissions += _merged_away(merger, table, sheets, origin)
    order = merger.order[table.days[merger.order] != NO_DAY]
    known = [name for name in COLUMNS if name in table.columns]
    kept, copy = np.array(merger.copies, np.intp).reshape(-1, 2)[::-1].T
    place = np.zeros(len(table), np.intp)
    place[order] = np.arange(len(order))
    dated = table.days[kept] != NO_DAY
    columns = {}
    for name in dict.fromkeys([*known, *table.columns]):
        codes = table.columns[name]
        columns[name] = codes.take(order)
        gaps = dated & (codes[kept] == BLANK) & (codes[copy] != BLANK)
        columns[name][place[kept[gaps]]] = codes[copy[gaps]]
    headers = frozenset(map(key, {name for sheet in sheets for name in sheet.sheet.header}))
    return History(
        table.days[order], columns, table.words, table.values, tuple(contents), omissions, headers
    )


def _merged_away(
    merger: Merger, table: Matches, sheets: list[TidySheet], origin: Ints
) -> Iterator[Omission]:
    lines = np.concatenate([sheet.draft.lines for sheet in sheets])
    for what, reason, relation, pairs in (
        ("row", "duplicate", "the same match as", merger.copies),
        ("row", "disagrees on the score", "its score disagrees with", merger.conflicts),
        (
            "doubt",
            "read as a double-header",
            "same day and teams, other score, as",
            merger.double_headers,
        ),
    ):
        for kept, other in pairs:
            if table.days[kept] != NO_DAY:
                detail = f"{relation} {sheets[origin[kept]].sheet.source}, line {lines[kept]}"
                yield Omission(
                    what, reason, sheets[origin[other]].sheet.source, int(lines[other]), detail
                )
