"""Names for the kinds of array that pass between the layers, and what all of them do to arrays."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]
Table = dict[str, NDArray[Any]]


def groups(labels: NDArray[Any]) -> Iterator[tuple[Any, Ints]]:
    """Each distinct label, smallest first, with the positions that hold it."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def repeated(text: str, count: int) -> Texts:
    return np.full(count, text, dtype=object)


def take(table: Table, rows: Ints | Flags) -> Table:
    return {name: column[rows] for name, column in table.items()}


def records(table: Table) -> Iterator[dict[str, Any]]:
    """The rows of a table as plain Python values, with None for a missing number."""
    columns = (
        [x if math.isfinite(x) else None for x in column.tolist()]
        if column.dtype.kind == "f"
        else column.tolist()
        for column in table.values()
    )
    return (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))
