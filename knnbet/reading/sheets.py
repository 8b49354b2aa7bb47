"""Tables found in text, workbooks and DataFrames: a header, and the cells under it."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from knnbet.arrays import Ints
from knnbet.matches.names import our_name
from knnbet.matches.omissions import NotMatches
from knnbet.matches.spelling import key
from knnbet.reading import limits
from knnbet.reading.cells import Cells, runs_of_lines
from knnbet.reading.layouts import Renames
from knnbet.reading.paths import WORKBOOK_STARTS
from knnbet.reading.words import BLANK, Words

if TYPE_CHECKING:
    import pandas as pd

_HEADER_WITHIN = 30
_SURELY_A_HEADER = 4  # Known names, with the date counting twice.

Likeness = Callable[..., tuple[int, int]]


@dataclass(frozen=True)
class Sheet:
    """`cells` has shape (columns, rows). `overlong` lists lines with values past the header."""

    source: str
    header: tuple[str, ...]
    cells: Ints
    lines: Ints
    separator: str = ","
    overlong: Sequence[int] = ()


def sheets_in(data: bytes, source: str, words: Words, renames: Renames) -> Iterator[Sheet]:
    likeness = partial(_likeness, renames)
    if not data.startswith(WORKBOOK_STARTS):
        return _text_sheets(_decode(data, source), source, words, likeness)
    return _workbook_sheets(data, source, words, likeness)


def _workbook_sheets(data: bytes, source: str, words: Words, likeness: Likeness) -> Iterator[Sheet]:
    from knnbet.reading.workbooks import worksheets

    for name, rows in worksheets(data, source).items():
        if rows:
            top = _header_row(rows[:_HEADER_WITHIN], likeness)[1]
            cells = Cells.of_rows(enumerate(rows[top:], top + 1), words)
            yield from _sections(cells, f"{source} (sheet {name})", words, ",", likeness)


def _decode(data: bytes, source: str) -> str:
    from charset_normalizer import from_bytes

    # A small sample leaves it to strict decoding, since rare names can look like noise.
    encodings = ["utf_8", "utf_16", "cp1252"]
    decoded = from_bytes(data, steps=1, chunk_size=1, threshold=9, cp_isolation=encodings).best()
    if decoded is None:
        raise NotMatches(f"{source}: not text that knnbet can read. Save it as CSV in UTF-8")
    text = str(decoded)
    if text[:500].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<head")):
        raise NotMatches(f"{source}: an HTML page, not a table of matches. Download it again")
    if not text or text.isspace():
        raise NotMatches(f"{source}: the file is empty. Check the path")
    return text


@lru_cache(maxsize=1 << 10)
def _likeness(renames: Renames, *row: str) -> tuple[int, int]:
    """How much a row looks like a header: the names that we know, then all its names."""
    theirs = {key(name): ours for ours, name in renames}
    names = {cell for cell in row if cell.strip()}
    known = {theirs.get(key(name)) or our_name(name) for name in names} - {None}
    return (len(known) + ("date" in known) if len(names) > 1 else 0), len(names)


def _header_row(rows: Iterable[Sequence[str]], likeness: Likeness) -> tuple[tuple[int, int], int]:
    best, top = (0, 0), 0
    for place, row in enumerate(rows):
        if (score := likeness(*row[: limits.COLUMNS])) > best:
            best, top = score, place
        if best[0] >= _SURELY_A_HEADER:
            break
    return best, top


def _text_sheets(text: str, source: str, words: Words, likeness: Likeness) -> Iterator[Sheet]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    head = list(islice(runs_of_lines(text), _HEADER_WITHIN))
    found = {}
    for separator in ",;\t|":
        rows = (next(csv.reader([line], delimiter=separator), []) for line in head)
        found[separator] = _header_row(rows, likeness)
        if found[separator][0][0] >= _SURELY_A_HEADER:
            break
    separator = max(found, key=lambda candidate: found[candidate][0])
    top = found[separator][1]
    cells = Cells.of_text(text[sum(map(len, head[:top])) :], separator, top + 1, source, words)
    return _sections(cells, source, words, separator, likeness)


def _sections(
    cells: Cells, source: str, words: Words, separator: str, likeness: Likeness
) -> Iterator[Sheet]:
    """The table that `cells` start with, and any that were pasted under it with their headers."""
    codes, lengths, lines = cells
    flat = np.full(len(codes) + limits.COLUMNS + 1, BLANK, words.code_type)
    flat[: len(codes)] = codes
    starts = np.cumsum(lengths) - lengths

    def header_at(row: int) -> tuple[str, ...]:
        names = flat[starts[row] : starts[row] + lengths[row]]
        names = names[: np.flatnonzero(names).max(initial=-1) + 1]
        limits.check(len(names), limits.COLUMNS, "columns", source)
        return tuple(words.texts[code] for code in names.tolist())

    headers = [0, *_later_headers(flat, starts, header_at, words, likeness)]
    for top, end in pairwise([*headers, len(lines)]):
        header, body = header_at(top), slice(top + 1, end)
        width = len(header)
        limits.check(width * (end - top), limits.CELLS, "cells", source)
        grid = np.lib.stride_tricks.sliding_window_view(flat, width)[starts[body]]
        if (lengths[body] < width).any():
            grid[np.arange(width) >= lengths[body, None]] = BLANK
        overlong = []
        if (lengths[body] > width).any():
            filled = np.append(0, np.cumsum(flat != BLANK))
            beyond = filled[starts[body] + lengths[body]] > filled[starts[body] + width]
            overlong = lines[body][beyond].tolist()
        yield Sheet(source, header, grid.T, lines[body], separator, overlong)


def _later_headers(
    flat: Ints,
    starts: Ints,
    header_at: Callable[[int], tuple[str, ...]],
    words: Words,
    likeness: Likeness,
) -> list[int]:
    """Rows that repeat the first header's most telling name, in any case, and look like it."""
    first = header_at(0)
    telling = max(first, key=lambda name: likeness(name, "?"), default="")
    cases = {telling, telling.lower(), telling.upper(), telling.title()} - {""}
    spots = np.flatnonzero(
        np.isin(flat, [words[case] for case in cases if case in words], kind="sort")
    )
    rows = sorted(set((np.searchsorted(starts, spots, side="right") - 1).tolist()) - {0})
    enough = max(min(likeness(*first)[0], _SURELY_A_HEADER), 2)
    return [row for row in rows if likeness(*header_at(row))[0] >= enough]


def frame_sheet(frame: "pd.DataFrame", words: Words) -> Sheet:
    """A DataFrame as a sheet, with lines numbered as they would be in its CSV file."""
    source = "the DataFrame"
    if frame.index.name is not None and frame.index.name not in frame:
        frame = frame.reset_index()
    limits.check(len(frame), limits.ROWS, "rows", source)
    limits.check(frame.shape[1], limits.COLUMNS, "columns", source)
    cells = np.empty(frame.shape[::-1], np.int32)
    for place, (_, column) in enumerate(frame.items()):
        found, distinct = column.factorize()
        codes = [*map(words.__getitem__, map(str, distinct.tolist())), BLANK]
        cells[place] = np.array(codes)[found]
    return Sheet(source, tuple(map(str, frame.columns)), cells, np.arange(len(frame)) + 2)
