"""Columns in little space. Most books cover only some seasons, and quote few distinct prices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Floats, Ints, spaced
from knnbet.matches.columns import Categories, Column, Columns, is_filled

_SAMPLE = 2_000
_NO_NUMBERS = np.empty(0)


class PackedColumn(NamedTuple):
    """A column's `cells` from its first filled row, `start`, to its last.

    They are codes into `labels` or `numbers` if it has either, and otherwise floats.
    """

    start: int
    cells: NDArray[Any]
    numbers: Floats = _NO_NUMBERS
    labels: Sequence[str] = ()

    @classmethod
    def of(cls, column: Column) -> "PackedColumn":
        filled = is_filled(column)
        span = slice(0, 0)
        if filled.any():
            span = slice(int(filled.argmax()), len(filled) - int(filled[::-1].argmax()))
        part = column[span]
        if isinstance(part, Categories):
            return cls(span.start, _narrowed(part.codes), labels=part.labels)
        sample = part[spaced(len(part), _SAMPLE)]
        if len(np.unique(sample)) >= len(sample) / 2:
            return cls(span.start, part)
        import pandas as pd

        codes, numbers = pd.factorize(part, use_na_sentinel=False)
        return cls(span.start, _narrowed(codes), numbers)

    def unpacked(self, rows: int) -> Column:
        span = slice(self.start, self.start + len(self.cells))
        if self.labels:
            codes = np.zeros(rows, np.int32)
            codes[span] = self.cells
            return Categories(tuple(self.labels), codes)
        numbers = np.full(rows, np.nan)
        numbers[span] = self.numbers.take(self.cells) if len(self.numbers) else self.cells
        return numbers


def _narrowed(codes: Ints) -> Ints:
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))


@dataclass(frozen=True)
class Packed:
    """What reading made of some files: named sets of columns, and `facts` that JSON can hold."""

    days: Ints
    tables: Mapping[str, Mapping[str, PackedColumn]]
    facts: Mapping[str, Any]

    def columns(self, table: str) -> Columns:
        packed, rows = self.tables[table], len(self.days)
        return Columns(packed, lambda name: packed[name].unpacked(rows))
