"""Reading a History: every match once, in date order."""

from collections.abc import Iterator

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import COLUMNS
from knnbet.matches.omissions import Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.reading.coded import typed
from knnbet.reading.dates import readings
from knnbet.reading.duplicates import Merger, merge
from knnbet.reading.pooling import pooled_columns
from knnbet.reading.stacking import Opened, Source, stack, tidy_sheets
from knnbet.reading.tidy import Reading, TidySheet
from knnbet.reading.words import Words


def read_history(source: Source, reading: Reading) -> History:
    return parse_history(Opened.of(source), reading)


def parse_history(opened: Opened, reading: Reading) -> History:
    words = Words()
    sheets, omissions = tidy_sheets(opened, words, reading)
    readings.cache_clear()  # Its few strings would pin down the memory of millions around them.
    omissions += [omission for sheet in sheets for omission in sheet.draft.omissions]
    table = stack(sheets, [sheet.draft.columns for sheet in sheets], words)
    for sheet in sheets:  # The table can then be put in order in the memory that they leave.
        sheet.draft.columns.clear()
    dated = np.flatnonzero(table.days != NO_DAY)
    if len(table) and not len(dated):
        first = next(omission for omission in omissions if omission.what == "row")
        raise DataError(f"{first}. Write dates as YYYY-MM-DD, or add --column date=NAME")

    origin = np.repeat(np.arange(len(sheets)), [len(sheet.days) for sheet in sheets])
    merger = merge(table, dated, origin)
    closing_only = {
        market: np.array([market in sheet.draft.closing_only for sheet in sheets])[origin]
        for market in sorted({market for sheet in sheets for market in sheet.draft.closing_only})
    }
    columns = pooled_columns(table, merger, closing_only)
    return History(
        days=table.days[merger.order],
        columns=typed(
            {n: columns[n] for n in COLUMNS if n in columns} | columns, table.words, table.values
        ),
        files=opened.files,
        omissions=[*omissions, *_merged_away(merger, sheets, origin)],
        headers=frozenset(map(key, {name for sheet in sheets for name in sheet.sheet.header})),
    )


def _merged_away(merger: Merger, sheets: list[TidySheet], origin: Ints) -> Iterator[Omission]:
    lines = np.concatenate([sheet.draft.lines for sheet in sheets])
    for what, reason, relation, pairs in (
        ("row", "duplicate", "the same match as", merger.copies),
        ("row", "disagrees on the score", "its score disagrees with", merger.conflicts),
        (
            "doubt",
            "read as a second match that day",
            "its score differs from",
            merger.second_matches,
        ),
    ):
        for kept, other in pairs:
            source, kept_source = (sheets[origin[row]].sheet.source for row in (other, kept))
            detail = f"{relation} {kept_source}, line {lines[kept]}"
            yield Omission(what, reason, source, int(lines[other]), detail)
