"""The tables in a workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from knnbet.errors import DataError
from knnbet.reading import limits
from knnbet.reading.layouts import Renames
from knnbet.reading.parsing import headers
from knnbet.reading.parsing.frames import table_of, text_of
from knnbet.reading.tables import SavedTable, cell_text

_CELL = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")

Row = Sequence[Any]


def workbook_tables(data: bytes, source: str, renames: Renames) -> Iterator[SavedTable]:
    for name, rows in _worksheets(data, source).items():
        if rows:
            for top, end in pairwise([*_header_places(rows, renames), len(rows)]):
                yield _table(rows[top:end], top + 1, f"{source} (sheet {name})")


def _header_places(rows: Sequence[Row], renames: Renames) -> list[int]:
    _, top = headers.first_header(map(_texts, rows[: headers.HEADER_WITHIN]), renames)
    first = tuple(_texts(rows[top]))
    telling = headers.telling_names(first, renames)
    later = [
        place
        for place, row in enumerate(rows[top + 1 :], top + 1)
        if any(isinstance(cell, str) and cell.strip() in telling for cell in row)
        and headers.is_later_header(_texts(row), first, renames)
    ]
    return [top, *later]


def _table(rows: Sequence[Row], header_line: int, source: str) -> SavedTable:
    header, body = headers.header_of(_texts(rows[0]), source), rows[1:]
    lines = header_line + 1 + np.arange(len(body))
    columns = [
        pd.Series([None if row[place] == "" else row[place] for row in body], dtype=object)
        for place in range(len(header))
    ]
    overlong = [place for place, row in enumerate(body) if any(_texts(row[len(header) :]))]
    return replace(table_of(source, header, columns, lines), overlong=lines[overlong].tolist())


def _texts(row: Row) -> list[str]:
    return [cell_text(text_of(cell)) for cell in row]


def _worksheets(data: bytes, source: str) -> dict[str, Sequence[Row]]:
    """The rows of each worksheet, by its name."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_unpacked(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        raise DataError(
            f"{source}: cannot open it as a workbook ({error}). Save it again as .xlsx or CSV"
        ) from error
    return {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}


def _check_unpacked(data: bytes, source: str) -> None:
    """A small workbook can unpack to gigabytes, and one far-off cell makes a sheet of billions."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        limits.check(size, limits.WORKBOOK_BYTES, "bytes when unpacked", source)
        cells = 0
        for part in parts:
            width = height = 0
            with archive.open(part) as xml:
                while block := xml.read(limits.LINE_BYTES):
                    if found := _CELL.findall(block):
                        letters, rows = map(set, zip(*found, strict=True))
                        width = max(width, *map(_column_number, letters))
                        height = max(height, *map(int, rows))
            cells += width * height
            limits.check(cells, limits.WORKBOOK_CELLS, "cells in a workbook", source)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    digits = [letter - ord("A") + 1 for letter in reversed(letters)]
    return sum(digit * 26**place for place, digit in enumerate(digits))
