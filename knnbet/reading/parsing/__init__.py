"""Every table of matches in some files and DataFrames, parsed and cleaned.

This loads pandas, so it is imported only when the cache cannot answer.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from knnbet.matches.omissions import NotMatches, Omission
from knnbet.reading import limits
from knnbet.reading.inputs import Inputs, Reading
from knnbet.reading.parsing.csv_rows import Section, sections_in
from knnbet.reading.parsing.csv_tables import section_tables
from knnbet.reading.parsing.frames import frame_table
from knnbet.reading.paths import WORKBOOK_STARTS
from knnbet.reading.tables import SavedTable

_Clean = TypeVar("_Clean")


def parse_tables(
    inputs: Inputs, reading: Reading, clean: Callable[[SavedTable], _Clean], all_text: bool = False
) -> tuple[list[_Clean], list[Omission]]:
    """The tables that hold matches, and the files that do not. It is an error if none does.

    With `all_text`, the cells of a CSV file reach `clean` as they are written.
    """
    tables = [clean(frame_table(frame)) for frame in inputs.frames]
    saved, refusals = _saved_tables(inputs, reading, all_text)
    for file, found in saved.items():
        try:
            tables += _clean_file(found, clean, file)
        except NotMatches as refusal:
            refusals[file] = refusal
    refusals = {file: refusals[file] for file in map(str, inputs.files) if file in refusals}
    if not tables:
        raise next(iter(refusals.values()))
    return tables, [
        Omission("file", why.reason, file, 0, str(why).removeprefix(file).lstrip(": "))
        for file, why in refusals.items()
    ]


def _saved_tables(
    inputs: Inputs, reading: Reading, all_text: bool
) -> tuple[dict[str, list[SavedTable]], dict[str, NotMatches]]:
    """The tables of each file, and the reason for each file that is not even a table."""
    parts: dict[str, Sequence[Section | SavedTable]] = {}
    refusals, rows = {}, 0
    for path, data in inputs.files.items():
        file = str(path)
        try:
            parts[file] = _parts_of(data, file, reading)
        except NotMatches as refusal:
            refusals[file] = refusal
        else:
            rows += sum(len(part.lines) for part in parts[file])
            limits.check(rows, limits.ROWS, "rows in all", file)
    sections = [part for found in parts.values() for part in found if isinstance(part, Section)]
    parsed = iter(section_tables(sections, reading.renames, all_text))
    tables = {
        file: [next(parsed) if isinstance(part, Section) else part for part in found]
        for file, found in parts.items()
    }
    return tables, refusals


def _parts_of(data: bytes, file: str, reading: Reading) -> Sequence[Section | SavedTable]:
    if not data.startswith(WORKBOOK_STARTS):
        return sections_in(data, file, reading.renames, reading.encoding)
    from knnbet.reading.parsing.workbooks import workbook_tables

    return list(workbook_tables(data, file, reading.renames))


def _clean_file(
    saved: list[SavedTable], clean: Callable[[SavedTable], _Clean], source: str
) -> list[_Clean]:
    """A workbook's pages of notes are passed over, so long as another page holds matches."""
    tables, cells_refused = [], {}
    for table in saved:
        try:
            tables.append(clean(table))
        except NotMatches as refusal:
            cells_refused[refusal] = len(table.header) * len(table.lines)
    if not tables:
        empty = NotMatches(f"{source}: the file is empty. Check the path")
        raise max(cells_refused, key=cells_refused.__getitem__, default=empty)
    return tables
