"""The cells of a workbook, as text."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook

from knnbet.errors import DataError
from knnbet.reading import limits

_CELL = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")


def worksheets(data: bytes, source: str) -> dict[str, list[list[str]]]:
    """The rows of each sheet, by the sheet's name."""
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
    return {
        name: [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
        for name, sheet in sheets.items()
    }


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if type(cell) is float else str(cell)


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
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
