"""A DataFrame as a table. Its numbers stay numbers, and its dates stay dates."""

import datetime as dt
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnbet.arrays import Ints
from knnbet.matches.columns import Column
from knnbet.reading import limits
from knnbet.reading.tables import LARGEST_EXACT, SavedTable, text_column

Datetimes = NDArray[np.datetime64]


def frame_table(frame: pd.DataFrame) -> SavedTable:
    """The named levels of the index count as columns. Lines are numbered as in its CSV file."""
    source = "the DataFrame"
    limits.check(len(frame), limits.ROWS, "rows", source)
    limits.check(frame.shape[1], limits.COLUMNS, "columns", source)
    levels = [
        (name, pd.Series(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame
    ]
    named = [*levels, *frame.items()]
    header = tuple(str(name) for name, _ in named)
    return table_of(source, header, [column for _, column in named], np.arange(len(frame)) + 2)


def table_of(
    source: str, header: tuple[str, ...], series: Sequence["pd.Series[Any]"], lines: Ints
) -> SavedTable:
    typed = [_typed(column) for column in series]
    datetimes = {place: dates for place, (_, dates) in enumerate(typed) if dates is not None}
    return SavedTable(source, header, [column for column, _ in typed], lines, datetimes=datetimes)


def _typed(column: "pd.Series[Any]") -> tuple[Column, Datetimes | None]:
    """Floats if every value is a number, and otherwise labels; and its dates, if all are dates."""
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan, copy=True)
        if not (np.abs(numbers) > LARGEST_EXACT).any():
            return numbers, None
    try:
        places, distinct = column.factorize()
    except TypeError:  # Values such as lists cannot be hashed.
        places, distinct = column.map(str, na_action="ignore").factorize()
    values: list[Any] = distinct.tolist()
    if all(map(_is_number, values)):
        return np.array([*values, np.nan], float)[places], None
    labels = text_column(map(text_of, values), places)
    # A time with a zone is read from its text, which keeps the offset.
    if all(isinstance(x, dt.date) and not getattr(x, "tzinfo", None) for x in values):
        return labels, np.array([*values, None], "datetime64[s]")[places]
    return labels, None


def _is_number(value: object) -> bool:
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and abs(value) <= LARGEST_EXACT  # type: ignore[arg-type]


def text_of(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
