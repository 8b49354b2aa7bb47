"""Files, folders and DataFrames, read into clean sheets and stacked into one table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import UsageError
from knnbet.matches.omissions import NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.reading import limits
from knnbet.reading.coded import Matches
from knnbet.reading.paths import find_files, read_bytes
from knnbet.reading.sheets import Sheet, frame_sheet, sheets_in
from knnbet.reading.tidy import Reading, TidySheet, tidy
from knnbet.reading.words import PackedWords, Words

if TYPE_CHECKING:
    import pandas as pd

OneSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Source: TypeAlias = "OneSource | Sequence[OneSource]"


@dataclass(frozen=True)
class Opened:
    """Files and DataFrames. `unread` has the bytes of each file, until it is parsed."""

    files: tuple[Path, ...]
    unread: dict[Path, bytes]
    frames: Sequence["pd.DataFrame"] = ()

    @classmethod
    def of(cls, source: Source) -> "Opened":
        parts: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
        paths = [part for part in parts if isinstance(part, str | os.PathLike)]
        frames = [part for part in parts if hasattr(part, "iloc") and hasattr(part, "columns")]
        if not parts or len(paths) + len(frames) < len(parts):
            raise UsageError("matches must come as a path, a pandas DataFrame, or a list of those")
        files = tuple(find_files(paths))
        return cls(files, {path: read_bytes(path) for path in files}, frames)


def tidy_sheets(
    opened: Opened, words: Words, reading: Reading, default_day: int | None = None
) -> tuple[list[TidySheet], list[Omission]]:
    """The sheets that hold matches, and the files that do not. It is an error if none does."""
    sheets = [tidy(frame_sheet(f, words), words, reading, default_day) for f in opened.frames]
    refusals: dict[str, NotMatches] = {}
    rows = 0
    for path in opened.files:
        try:
            found = list(sheets_in(opened.unread.pop(path), str(path), words, reading.renames))
            sheets += _tidy_file(found, words, reading, default_day)
            rows += sum(len(sheet.lines) for sheet in found)
        except NotMatches as refusal:
            refusals[str(path)] = refusal
        limits.check(rows, limits.ROWS, "rows in all", str(path))
    if not sheets:
        raise next(iter(refusals.values()))
    return sheets, [
        Omission("file", "not a table of matches", file, 0, str(why).removeprefix(f"{file}: "))
        for file, why in refusals.items()
    ]


def _tidy_file(
    sheets: list[Sheet], words: Words, reading: Reading, default_day: int | None
) -> list[TidySheet]:
    """A workbook's pages of notes are passed over, so long as another page holds matches."""
    tidied, refusals = [], {}
    for sheet in sheets:
        try:
            tidied.append(tidy(sheet, words, reading, default_day))
        except NotMatches as refusal:
            refusals[refusal] = sheet.cells.size
    if not tidied:
        raise max(refusals, key=refusals.__getitem__)
    return tidied


def stack(sheets: list[TidySheet], parts: list[dict[str, Ints]], words: Words) -> Matches:
    """One table from each sheet's columns in `parts`, which are blank where a sheet lacks them."""
    names: dict[str, str] = {}
    spellings = dict.fromkeys(name for part in parts for name in part)
    same = {name: names.setdefault(key(name), name) for name in spellings}
    days = np.concatenate([sheet.days for sheet in sheets])
    limits.check(len(names) * len(days), limits.CELLS, "cells in all", sheets[0].sheet.source)
    columns = {name: np.zeros(len(days), words.code_type) for name in names.values()}
    start = 0
    for sheet, part in zip(sheets, parts, strict=True):
        rows = slice(start, start := start + len(sheet.days))
        for name, codes in part.items():
            columns[same[name]][rows] = codes
    return Matches(days, columns, PackedWords.of(words.texts), words.numbers)
