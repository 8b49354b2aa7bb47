"""Several tables as one, each under the last."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from knnbet.arrays import Ints, groups
from knnbet.matches.columns import Categories, Column, Columns, concatenated
from knnbet.matches.omissions import Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import Matches
from knnbet.reading import limits
from knnbet.reading.tables import MatchTable, some_rows


class Stack:
    """A column is put together only when it is asked for, and has gaps where a table lacks it.

    `origin` gives each row's place in `tables`.
    """

    def __init__(self, tables: Sequence[MatchTable]) -> None:
        sizes = [len(table) for table in tables]
        self.tables = tables
        self.days = np.concatenate([table.days for table in tables])
        self.lines = np.concatenate([table.lines for table in tables])
        self.origin = np.repeat(np.arange(len(tables)), sizes)
        self._starts = np.cumsum([0, *sizes])
        self._parts: dict[str, dict[int, Column]] = defaultdict(dict)
        spellings: dict[str, str] = {}
        for place, table in enumerate(tables):
            for name, column in table.columns.items():
                self._parts[spellings.setdefault(key(name), name)][place] = column
        self.names = list(self._parts)
        cells = len(self.names) * len(self.days)
        limits.check(cells, limits.CELLS, "cells in all", tables[0].source)

    @cached_property
    def matches(self) -> Matches:
        if len(self.tables) == 1:
            return Matches(self.days, {name: parts[0] for name, parts in self._parts.items()})
        return self.take(np.arange(len(self.days)))

    def with_columns(self, columns: Mapping[str, Column]) -> "Stack":
        parts = map(slice, self._starts, self._starts[1:])
        return Stack(
            [
                table.with_columns({name: some_rows(c, rows) for name, c in columns.items()})
                for table, rows in zip(self.tables, parts, strict=True)
            ]
        )

    def omission(self, row: int, what: str, reason: str, detail: str = "") -> Omission:
        source = self.tables[self.origin[row]].source
        return Omission(what, reason, source, int(self.lines[row]), detail)

    def take(self, rows: Ints) -> Matches:
        return Matches(self.days[rows], Columns(self.names, self.gatherer(rows)))

    def gatherer(self, rows: Ints) -> Callable[[str], Column]:
        """A function that gives these rows of any column, and keeps none of them in memory."""
        places = dict(groups(self.origin[rows]))
        own_rows = {table: rows[at] - self._starts[table] for table, at in places.items()}

        def gather(name: str) -> Column:
            parts = self._parts.get(name, {})
            tables = [table for table in parts if table in places]
            if not tables:
                is_text = any(isinstance(part, Categories) for part in parts.values())
                return Categories.blank(len(rows)) if is_text else np.full(len(rows), np.nan)
            if len(self.tables) == 1:
                return parts[0][rows]
            values = concatenated([parts[table][own_rows[table]] for table in tables])
            return _spread(values, np.concatenate([places[table] for table in tables]), len(rows))

        return gather


def _spread(values: Column, places: Ints, rows: int) -> Column:
    """A column with `values` at some places and gaps elsewhere."""
    if isinstance(values, Categories):
        codes = np.zeros(rows, np.int32)
        codes[places] = values.codes
        return Categories(values.labels, codes)
    numbers = np.full(rows, np.nan)
    numbers[places] = values
    return numbers
