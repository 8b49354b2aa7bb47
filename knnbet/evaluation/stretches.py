"""A long backtest in stretches of days, so that only one of them has its workings in memory."""

from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Ints, Table, Texts
from knnbet.forecast.notes import Note
from knnbet.matches.days import seasons

_MATCHES = 40_000


def stretches(days: Ints) -> list[slice]:
    """Whole seasons, since their matches share a fit; or whole days of a season that is too long.

    A day is never split, since its stakes share a limit.
    """
    years, cuts = seasons(days), [0]
    while (limit := cuts[-1] + _MATCHES) < len(days):
        season, day = (np.searchsorted(labels, labels[limit]) for labels in (years, days))
        next_day = np.searchsorted(days, days[limit], side="right")
        cuts.append(next(int(cut) for cut in (season, day, next_day) if cut > cuts[-1]))
    return [slice(start, end) for start, end in pairwise([*cuts, len(days)]) if start < end]


def within(stretch: slice, whole: Any) -> Any:
    """A copy of one stretch of an array, or of the arrays and notes that something is made of."""
    if isinstance(whole, np.ndarray):
        return _compact(whole[stretch].copy())
    if isinstance(whole, Note):
        places = np.arange(whole.rows.max(initial=0) + 1)
        note = whole.among((stretch.start <= places) & (places < stretch.stop))
        return replace(note, rows=note.rows - stretch.start)
    if isinstance(whole, list):
        return [within(stretch, part) for part in whole]
    if isinstance(whole, dict):
        return {name: within(stretch, part) for name, part in whole.items()}
    if is_dataclass(whole) and not isinstance(whole, type):
        return replace(
            whole, **within(stretch, {f.name: getattr(whole, f.name) for f in fields(whole)})
        )
    return whole


@dataclass(frozen=True)
class Shelved:
    """A table in as little room as it readily takes. A column in `labels` holds places in those."""

    columns: Table
    labels: Table

    @classmethod
    def of(cls, table: Table) -> "Shelved":
        columns, labels = {name: _compact(column) for name, column in table.items()}, {}
        for name, column in table.items():
            if column.dtype == object and columns[name] is column:
                labels[name], columns[name] = _coded(column.tolist())
        return cls(columns, labels)

    def pop(self, name: str) -> NDArray[Any]:
        column = self.columns.pop(name)
        return self.labels[name].take(column) if name in self.labels else column


def _coded(texts: list[str]) -> tuple[Texts, Ints]:
    place_of = {text: place for place, text in enumerate(set(texts))}
    places = np.fromiter(map(place_of.get, texts), np.min_scalar_type(len(place_of)), len(texts))
    return np.array(list(place_of), object), places


def _compact(column: NDArray[Any]) -> NDArray[Any]:
    """A column with one value throughout, as many are, needs room for only that one."""
    first = column[:1]
    is_blank = column.dtype.kind == "f" and np.isnan(column).all()
    if is_blank or ((column[-1:] == first).all() and (column == first).all()):
        return np.broadcast_to(first.copy(), column.shape)
    return column


def joined(tables: list[Shelved]) -> Table:
    """One table after another. Each is emptied on the way, so no column is held twice for long."""
    return {name: np.concatenate([t.pop(name) for t in tables]) for name in list(tables[0].columns)}
