"""One table from a file or DataFrame: first as it was saved, and then under our names."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Flags, Floats, Ints, Texts
from knnbet.csv_export import FORMULA_STARTS
from knnbet.matches.books import PRICES
from knnbet.matches.columns import Categories, Column, as_categories, is_filled, numbers_in
from knnbet.matches.names import COMMISSION, ODDS_TAKEN, is_gap
from knnbet.matches.omissions import Omission
from knnbet.messages import quoted

#: Above this a float cannot hold every whole number, so such a column is first read as text.
LARGEST_EXACT = 2.0**53
#: The share of a column's cells that settles what it holds.
NEARLY_ALL = 0.8
_NEVER_ASSUMED = (*PRICES, COMMISSION, ODDS_TAKEN)


@dataclass(frozen=True)
class SavedTable:
    """A header and the columns under it, with the line that each row starts on.

    `overlong` lists the lines that have values past the header. `datetimes` has the columns, by
    their place, that a DataFrame or workbook held as dates.
    """

    source: str
    header: tuple[str, ...]
    columns: Sequence[Column]
    lines: Ints
    separator: str = ","
    overlong: Sequence[int] = ()
    datetimes: Mapping[int, NDArray[np.datetime64]] = field(default_factory=dict)
    encoding: str = ""

    def take(self, rows: Ints) -> "SavedTable":
        columns = [some_rows(column, rows) for column in self.columns]
        datetimes = {place: column[rows] for place, column in self.datetimes.items()}
        return replace(self, columns=columns, lines=self.lines[rows], datetimes=datetimes)


def some_rows(column: Column, rows: Ints | slice) -> Column:
    """Some rows of a column, with only the labels that they use, in the order of first use."""
    if not isinstance(column, Categories):
        return column[rows]
    codes = column.codes[rows]
    used = list(dict.fromkeys([0, *codes.tolist()]))
    new_code = np.zeros(len(column.labels), np.int32)
    new_code[used] = np.arange(len(used))
    return Categories(tuple(column.labels[code] for code in used), new_code[codes])


def is_first(labels: Ints) -> Flags:
    """The first row that has each label."""
    first = np.zeros(len(labels), bool)
    first[np.unique(labels, return_index=True)[1]] = True
    return first


def cell_text(cell: str) -> str:
    """A cell without its padding, or the apostrophe that kept a spreadsheet from running it."""
    text = cell.strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def text_column(cells: Iterable[str], places: Ints) -> Categories:
    """The column whose rows hold `cells[places]`, where a place of -1 is an empty cell."""
    return Categories.of([*map(cell_text, cells), ""], places)


@dataclass(frozen=True)
class MatchTable:
    """Matches under our column names. Each step of cleaning takes one and returns another.

    A column that is not there reads as one of gaps. `headings` has the file's name for each.
    """

    source: str
    header: tuple[str, ...]
    lines: Ints
    days: Ints
    columns: Mapping[str, Column]
    omissions: tuple[Omission, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    encoding: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def heading(self, name: str) -> str:
        """One of our columns as the file names it, which is how a message must name it."""
        return self.headings.get(name, name)

    def column(self, name: str) -> Column:
        return self.columns[name] if name in self.columns else np.full(len(self), np.nan)

    def numbers(self, name: str) -> Floats:
        return numbers_in(self.column(name))

    def categories(self, name: str) -> Categories:
        if name in self.columns:
            return as_categories(self.columns[name])
        return Categories.blank(len(self))

    def pair(self, names: tuple[str, str]) -> Floats:
        """The home side's numbers and the away side's: shape (2, matches)."""
        return np.array([self.numbers(name) for name in names])

    def texts(self, name: str) -> Texts:
        return self.categories(name).texts()

    def with_columns(self, columns: Mapping[str, Column]) -> "MatchTable":
        """A column that is new is added only if it has something in it."""
        wanted = {n: c for n, c in columns.items() if n in self.columns or is_filled(c).any()}
        return replace(self, columns={**self.columns, **wanted})

    def without(self, names: Collection[str]) -> "MatchTable":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def with_omissions(self, omissions: Iterable[Omission]) -> "MatchTable":
        return replace(self, omissions=(*self.omissions, *omissions))

    def reporting(
        self, rows: Flags, what: str, reason: str, column: str, detail: str | Callable[[int], str]
    ) -> "MatchTable":
        """With an omission for each of some rows. `detail` may depend on the row."""
        if not rows.any():
            return self
        describe = detail if callable(detail) else lambda _: detail
        names = column, self.heading(column)
        return self.with_omissions(
            Omission(what, reason, self.source, int(self.lines[row]), describe(row), *names)
            for row in np.flatnonzero(rows).tolist()
        )

    def reporting_unread(self, rows: Flags, name: str, kind: str) -> "MatchTable":
        """With an omission for each cell in `rows` that is not the `kind` that its column holds.

        A word such as "n/a" is only a gap, except where a gap would be filled by an assumption.
        """
        if name not in self.columns or not (rows & is_filled(self.columns[name])).any():
            return self
        cells = self.categories(name)
        unread = is_filled(cells) if name in _NEVER_ASSUMED else ~cells.where(is_gap)

        def detail(row: int) -> str:
            cell = quoted(cells.labels[cells.codes[row]])
            return f"cannot read {cell} in {self.heading(name)} as {kind}"

        return self.reporting(rows & unread, "value", f"not {kind}", name, detail)


def zone_in_headings(table: MatchTable) -> str:
    """The zone that the heading of the kick-off names, as in `datetime_utc`, or a blank."""
    heading = table.headings.get("time") or table.heading("date")
    return "UTC" if re.search(r"utc|(?<![a-z])gmt", heading.lower()) else ""
