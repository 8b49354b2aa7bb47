"""The sections of CSV files, parsed by pandas into numbers and text."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

import numpy as np
import pandas as pd

from knnbet.matches.columns import Categories, Column, concatenated
from knnbet.neighbours.threads import threaded_map, usable_cores
from knnbet.reading import limits
from knnbet.reading.cleaning.numbers import has_comma_in_a_number
from knnbet.reading.layouts import Renames, layout_of
from knnbet.reading.parsing.csv_rows import Section, cells_in, of_one_width
from knnbet.reading.parsing.rows import Rows
from knnbet.reading.tables import LARGEST_EXACT, SavedTable, some_rows, text_column

_CELLS_AT_A_TIME = 500_000  # While it parses, pandas holds some tens of bytes for each.
_MOST_PARSERS = 4
_NARROWEST = 2  # With one column, an empty row could not be told from the end of the text.
_PLUS = ord("+")
_LEADING_PLUS = re.compile(rb"\+(?<![\w.]\+)")


def section_tables(
    sections: Sequence[Section], renames: Renames, all_text: bool
) -> list[SavedTable]:
    """A table for each section.

    Sections with one header are parsed together, since a call to pandas costs more than a season's
    cells. So a column may be text because of another section's cells, which changes no value.
    """
    alike = defaultdict(list)
    for place, section in enumerate(sections):
        alike[section.header, section.separator].append(place)
    tables: dict[int, SavedTable] = {}
    for places in alike.values():
        parsed = _parse_together([sections[place] for place in places], renames, all_text)
        tables.update(zip(places, parsed, strict=True))
    return [tables[place] for place in range(len(sections))]


def _parse_together(
    sections: Sequence[Section], renames: Renames, all_text: bool
) -> Iterator[SavedTable]:
    header, separator = sections[0].header, sections[0].separator
    width = max(len(header), _NARROWEST)
    limits.check(
        width * sum(len(s.rows) for s in sections), limits.CELLS, "cells", sections[0].source
    )
    fitted = [of_one_width(section.rows, separator, width) for section in sections]
    rows = Rows.joined([own_rows for own_rows, _ in fitted])

    layout, everything = layout_of(header, renames), set(range(width))
    as_text = everything if all_text else layout.text_places | _signed_places(rows, separator)
    columns = _columns(rows, separator, width, as_text)
    # Beside decimal commas 1.909 is thousands, which pandas has read as a decimal.
    if not all_text and any(has_comma_in_a_number(columns[p]) for p in layout.number_places):
        columns = _columns(rows, separator, width, everything)

    start = 0
    for section, (_, overlong) in zip(sections, fitted, strict=True):
        span, lines = slice(start, start + len(section.rows)), section.lines
        own = [some_rows(c, span) if len(sections) > 1 else c for c in columns[: len(header)]]
        yield SavedTable(
            section.source,
            header,
            own,
            lines,
            separator.decode(),
            lines[overlong].tolist(),
            encoding=section.encoding,
        )
        start = span.stop


def _signed_places(rows: Rows, separator: bytes) -> set[int]:
    """The columns with a cell such as +150, which is American odds and not the number 150."""
    return {
        place
        for row in map(rows.__getitem__, np.flatnonzero(rows.counts(b"+")).tolist())
        if _LEADING_PLUS.search(row)
        for place, cell in enumerate(cells_in(row, separator))
        if _PLUS in cell and cell.lstrip(b' \t"').startswith(b"+")
    }


def _columns(rows: Rows, separator: bytes, width: int, as_text: Set[int]) -> list[Column]:
    """Floats where a whole column is plain numbers, and otherwise its text."""
    if not rows:
        return [Categories.blank(0)] * width
    numbers = np.empty((width, len(rows)))
    texts: dict[int, list[Categories | None]] = defaultdict(list)
    step = _CELLS_AT_A_TIME // width
    starts = range(0, len(rows), step)
    workers = min(usable_cores(), len(starts), _MOST_PARSERS)
    batches = threaded_map(
        lambda start: _parse(rows.part(start, start + step), separator, width, as_text),
        starts,
        workers,
    )
    for start, batch in zip(starts, batches, strict=True):
        kinds = [dtype.kind for dtype in batch.dtypes]
        numeric = [p for p in range(width) if kinds[p] in "iuf" and p not in as_text]
        # The numbers come out in one block, because pandas is slow to hand over each column.
        block = batch.take(numeric, axis=1).to_numpy(float).T
        numbers[numeric, start : start + step] = block
        for place in np.compress((np.abs(block) > LARGEST_EXACT).any(axis=1), numeric).tolist():
            texts[place].append(None)
        for place in set(range(width)).difference(numeric):
            texts[place].append(_text(batch[place]))

    # pandas may also give booleans, infinities, or numbers in one batch and text in the next.
    clean = {place: [c for c in parts if c is not None] for place, parts in texts.items()}
    if unsure := {place for place, parts in clean.items() if len(parts) < len(starts)}:
        return _columns(rows, separator, width, as_text | unsure)
    return [concatenated(clean[p]) if p in clean else numbers[p] for p in range(width)]


def _parse(rows: Rows, separator: bytes, width: int, as_text: Set[int]) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(bytes(rows)),
        sep=separator.decode(),
        header=None,
        names=range(width),
        index_col=False,
        dtype=dict.fromkeys(as_text, object),
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )


def _text(column: "pd.Series[str]") -> Categories | None:
    """None if pandas made some of its cells into something else."""
    places, distinct = pd.factorize(np.asarray(column, object))
    cells = distinct.tolist()
    return text_column(cells, places) if all(isinstance(cell, str) for cell in cells) else None
