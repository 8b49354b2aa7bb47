"""Names for the kinds of array that pass between the layers, and what all of them do to arrays."""

import math
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]
Table = dict[str, NDArray[Any]]

_MOST_LABELS = 1 << 31


def stable_order(labels: NDArray[Any]) -> Ints:
    """A stable argsort. numpy sorts short integers by radix, which is several times faster."""
    if labels.dtype.kind == "i" and labels.min(initial=0) >= 0:
        labels = labels.astype(np.min_scalar_type(labels.max(initial=0)))
    return np.argsort(labels, kind="stable")


def groups(labels: NDArray[Any]) -> Iterator[tuple[Any, Ints]]:
    """Each distinct label, smallest first, with the positions that hold it."""
    order = stable_order(labels)
    distinct, starts = np.unique(labels[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def spaced(count: int, most: int) -> Ints:
    """Up to `most` of `count` places, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def one_hot(labels: Floats, classes: int) -> Floats:
    """Shape (classes, rows): 1 where a row has that label, and otherwise 0."""
    return np.where(labels == np.arange(classes)[:, None], 1.0, 0.0)


def repeated(text: str, count: int) -> Texts:
    return np.array([text], dtype=object).repeat(count)


def values_of(column: NDArray[Any], whole: bool = False) -> list[Any]:
    """A column as plain Python values, with None for a missing number."""
    if column.dtype.kind != "f":
        return list(column.tolist())
    return [
        (int(x) if whole and x.is_integer() else x) if math.isfinite(x) else None
        for x in column.tolist()
    ]


def records(table: Table, counts: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """The rows of a table. The columns named in `counts` hold whole numbers."""
    columns = (values_of(column, name in counts) for name, column in table.items())
    return (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))


def to_frame(table: Table) -> "pd.DataFrame":
    """A `date` column, written as YYYY-MM-DD or blank, becomes dates."""
    import pandas as pd

    dates = {"date": table["date"].astype("datetime64[s]")} if "date" in table else {}
    return pd.DataFrame(table | dates)


def rows_of(table: Table, rows: Ints | Flags) -> Table:
    return {name: column[rows] for name, column in table.items()}


def stacked(tables: list[Table]) -> Table:
    """One table after another. Each is emptied on the way, so no column is held twice for long."""
    if len(tables) == 1:
        return tables[0]
    return {name: np.concatenate([t.pop(name) for t in tables]) for name in list(tables[0])}


def first_known(*choices: Floats) -> Floats:
    """Row by row, the first that is not NaN."""
    return np.select([~np.isnan(choice) for choice in choices], choices, np.nan)


def distinct_rows(*columns: Ints | Floats) -> tuple[Ints, Ints]:
    """The first row with each combination of values, and each row's place among those."""
    labels: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if labels.max(initial=0) >= _MOST_LABELS:
            labels = np.unique(labels, return_inverse=True)[1]
        distinct, codes = np.unique(column, return_inverse=True)
        labels = labels * len(distinct) + codes
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    return firsts, places


def equal_pairs(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which two arrays hold the same label."""
    order = np.argsort(right, kind="stable")
    start, end = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    lefts = np.repeat(np.arange(len(left)), end - start)
    return lefts, order[np.arange(len(lefts)) + (end - (end - start).cumsum())[lefts]]
