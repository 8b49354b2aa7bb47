"""Names for the kinds of array that pass between the layers, and what all of them do to arrays."""

import math
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Texts = NDArray[np.object_]
Table = dict[str, NDArray[Any]]

_T = TypeVar("_T", bound=np.generic)

# glibc hands freed memory back to the system, to fetch it again page by page, unless it has seen a
# larger block freed. Showing it one speeds up all work on arrays of a megabyte or so.
np.empty(16_000_000, np.uint8)


def groups(labels: NDArray[Any]) -> Iterator[tuple[Any, Ints]]:
    """Each distinct label, smallest first, with the positions that hold it."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def picked(array: NDArray[_T], places: Ints) -> NDArray[_T]:
    """Some places along the last axis, not copied if they are most of it, in one unbroken run."""
    if 2 * len(places) > array.shape[-1] and (np.diff(places) == 1).all():
        return array[..., places[0] : places[-1] + 1]
    return array.take(places, axis=-1)


def one_hot(labels: Floats, classes: int) -> Floats:
    """Shape (classes, rows): 1 where a row has that label, and otherwise 0."""
    return np.where(labels == np.arange(classes)[:, None], 1.0, 0.0)


def repeated(text: str, count: int) -> Texts:
    return np.array([text], dtype=object).repeat(count)


def values_of(column: NDArray[Any], whole: bool = False) -> list[Any]:
    """A column as plain Python values, with None for a missing number."""
    if column.dtype.kind != "f":
        return list(column.tolist())
    return [(int(x) if whole else x) if math.isfinite(x) else None for x in column.tolist()]


def records(table: Table, counts: Collection[str] = ()) -> Iterator[dict[str, Any]]:
    """The rows of a table. The columns named in `counts` hold whole numbers."""
    columns = (values_of(column, name in counts) for name, column in table.items())
    return (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))
