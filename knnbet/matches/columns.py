"""The two kinds of column: numbers, with NaN for a gap, and categories, with a blank for one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts
from knnbet.betting.odds import number


@dataclass(frozen=True, eq=False)
class Categories:
    """Text that repeats, such as teams. A row's code is its place in `labels`; 0 is the blank."""

    labels: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str], places: Ints) -> "Categories":
        """The column whose rows hold `texts[places]`. The texts may repeat."""
        code_of = {text: code for code, text in enumerate(dict.fromkeys(("", *texts)))}
        codes = np.array([code_of[text] for text in texts], np.int32)
        return cls(tuple(code_of), codes.take(places))

    @classmethod
    def blank(cls, rows: int) -> "Categories":
        return cls(("",), np.zeros(rows, np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Ints | Flags | slice) -> "Categories":
        return Categories(self.labels, self.codes[rows])

    @property
    def used(self) -> list[str]:
        """The labels that some row has."""
        return [self.labels[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist()]

    def read(self, meaning: Callable[[str], Any]) -> Floats:
        """The `meaning` of each row as a number, worked out once for each label."""
        return np.array([meaning(label) for label in self.labels], float).take(self.codes)

    def where(self, test: Callable[[str], object]) -> Flags:
        """The rows whose label passes a test."""
        return np.array([bool(test(label)) for label in self.labels]).take(self.codes)

    def relabelled(self, spelling: Callable[[str], str]) -> "Categories":
        return Categories.of([spelling(label) for label in self.labels], self.codes)

    @cached_property
    def numbers(self) -> Floats:
        """The numbers in a column that also holds words."""
        return self.read(number)

    def texts(self) -> Texts:
        return np.array(self.labels, object).take(self.codes)


Column = Floats | Categories


def is_filled(column: Column) -> Flags:
    filled: Flags = column.codes != 0 if isinstance(column, Categories) else ~np.isnan(column)
    return filled


def any_filled(columns: Mapping[str, Column], names: Iterable[str], rows: int) -> Flags:
    filled = np.zeros(rows, bool)
    for name in names:
        filled |= is_filled(columns[name])
    return filled


def numbers_in(column: Column) -> Floats:
    return column.numbers if isinstance(column, Categories) else column


def as_categories(column: Column) -> Categories:
    """Numbers become labels where they serve as names, as in a column of shirt numbers."""
    if isinstance(column, Categories):
        return column
    distinct, places = np.unique(column, return_inverse=True)
    labels = ["" if np.isnan(x) else repr(x).removesuffix(".0") for x in distinct.tolist()]
    return Categories.of(labels, places)


def concatenated(parts: Sequence[Column]) -> Column:
    """One part after another. If any part is text, so is the whole."""
    floats = [part for part in parts if not isinstance(part, Categories)]
    if len(floats) == len(parts):
        return np.concatenate(floats)
    labels: list[str] = []
    places = []
    for part in map(as_categories, parts):
        places.append(part.codes + len(labels))
        labels += part.labels
    return Categories.of(labels, np.concatenate(places))


def replaced(column: Column, rows: Ints, values: Column) -> Column:
    """A copy of a column, with `values` in some of its rows."""
    places = np.arange(len(column))
    places[rows] = len(column) + np.arange(len(rows))
    return concatenated([column, values])[places]


def chosen(rows: Flags, these: Column, others: Column) -> Column:
    """A column with `these` in some rows, and `others` in the rest."""
    return replaced(others, np.flatnonzero(rows), these[rows])


def blanked(column: Column, rows: Flags) -> Column:
    if isinstance(column, Categories):
        return Categories(column.labels, np.where(rows, 0, column.codes))
    return np.where(rows, np.nan, column)


def read_only(column: Column) -> Column:
    """A view of a column that cannot be written through."""
    if isinstance(column, Categories):
        return Categories(column.labels, locked(column.codes))
    view: Floats = locked(column)
    return view


def locked(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    view = array.view()
    view.flags.writeable = False
    return view


class Columns(Mapping[str, Column]):
    """Read-only columns, each made when it is first asked for. Most of a publisher's never are."""

    def __init__(self, names: Iterable[str], make: Callable[[str], Column]) -> None:
        self._made: dict[str, Column | None] = dict.fromkeys(names)
        self._make = make

    @classmethod
    def of(cls, columns: Mapping[str, Column]) -> "Columns":
        return cls(columns, columns.__getitem__)

    def __getitem__(self, name: str) -> Column:
        column = self._made[name]
        if column is None:
            column = self._made[name] = read_only(self._make(name))
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._made

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns.of, (dict(self),)
