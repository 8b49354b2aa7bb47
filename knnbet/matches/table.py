"""Read-only tables of matches: the History to learn from, and the Fixtures to forecast."""

import math
from collections import ChainMap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, Texts, to_frame
from knnbet.betting.margin import decimal_prices
from knnbet.betting.odds import decimal_price
from knnbet.matches.columns import (
    Categories,
    Column,
    Columns,
    as_categories,
    is_filled,
    locked,
    numbers_in,
)
from knnbet.matches.days import iso
from knnbet.matches.names import MISSING, STATE, column_key, form_instead_of
from knnbet.matches.omissions import Omission
from knnbet.matches.spelling import folded, key

if TYPE_CHECKING:
    import pandas as pd

    from knnbet.matches.timing import Timing

SIDES = ("home", "away")

_M = TypeVar("_M", bound="Matches")
_P = ParamSpec("_P")
_T = TypeVar("_T")


def cached_on_table(derive: Callable[Concatenate[_M, _P], _T]) -> Callable[Concatenate[_M, _P], _T]:
    """Work something out once for each table, which is safe because a table never changes."""

    @wraps(derive)
    def recall(matches: _M, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        question = (derive, args, *kwargs.items())
        answer: _T | None = matches.memory.get(question)
        if answer is None:
            answer = matches.memory[question] = derive(matches, *args, **kwargs)
        return answer

    return recall


@dataclass(frozen=True, eq=False, repr=False)
class Matches:
    """Dated rows. A column that is not there reads as one of gaps."""

    days: Ints
    columns: Mapping[str, Column]
    memory: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        allowed = filter(self._may_hold, self.columns)
        object.__setattr__(self, "columns", Columns(allowed, self.columns.__getitem__))
        object.__setattr__(self, "days", locked(self.days))

    def _may_hold(self, name: str) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.days)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} matches>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the table without what was remembered about it."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if f.init}
        return partial(type(self), **given), ()

    @cached_property
    def _names(self) -> dict[str, str]:
        return {key(name): name for name in self.columns}

    def find(self, name: str) -> str | None:
        """The column that `name` means, in any case or spacing, or by a publisher's name for it."""
        return self._names.get(key(name)) or self._names.get(column_key(name))

    def column(self, name: str) -> Column:
        found = self.find(name)
        return self.columns[found] if found else Categories.blank(len(self))

    def filled(self, name: str) -> Flags:
        return is_filled(self.column(name))

    def numbers(self, name: str) -> Floats:
        return numbers_in(self.column(name))

    def prices(self, name: str) -> Floats:
        """Any column as decimal odds, with NaN for what is no price."""
        column = self.column(name)
        if isinstance(column, Categories):
            return column.read(decimal_price)
        return decimal_prices(column)

    def categories(self, name: str) -> Categories:
        return as_categories(self.column(name))

    def texts(self, name: str) -> Texts:
        return self.categories(name).texts()

    def text(self, name: str, row: int) -> str:
        column = self.categories(name)
        return column.labels[int(column.codes[row])]

    @cached_on_table
    def identities(self, *names: str) -> tuple[list[str], Ints]:
        """The names in some columns as they are compared, sorted, and each cell's place among them.

        Place 0 is the blank.
        """
        columns = [self.categories(name) for name in names]
        folds = {label: folded(label) for column in columns for label in column.used}
        known = sorted({"", *folds.values()})
        rank = {fold: place for place, fold in enumerate(known)}
        places = [column.read(lambda label: rank[folds.get(label, "")]) for column in columns]
        return known, np.array(places, np.intp)

    def identity(self, name: str) -> Ints:
        """A number for each row that is the same where one column's names are."""
        places: Ints = self.identities(name)[1][0]
        return places

    def is_numeric(self, name: str) -> bool:
        """Whether most of what a column holds is numbers."""
        column, is_number = self.column(name), ~np.isnan(self.numbers(name))
        if not isinstance(column, Categories):
            return bool(is_number.any())
        is_word = column.read(lambda label: label.lower() not in MISSING)[~is_number]
        return bool(is_number.sum() > is_word.sum())

    def take(self, rows: Ints | slice) -> "Matches":
        return Matches(self.days[rows], Columns(self.columns, lambda n: self.columns[n][rows]))

    def with_columns(self, columns: Mapping[str, Column]) -> Self:
        both: Mapping[str, Column] = ChainMap(columns, self.columns)  # type: ignore[arg-type]
        return replace(self, columns=both)

    def to_table(self) -> Table:
        return {"date": iso(self.days)} | {
            name: column.texts() if isinstance(column, Categories) else column
            for name, column in self.columns.items()
        }

    def to_frame(self) -> "pd.DataFrame":
        return to_frame(self.to_table())


@dataclass(frozen=True, eq=False, repr=False)
class PriceList(Matches):
    """One row a price, in the order given. A row's day is in the UK, and may be NO_DAY.

    It has `league`, `home`, `away`, `target`, `book` and `book_title` as text, and `laid`, `price`,
    `commission`, its `line` in the file and the instants `kickoff` and `seen` as numbers. A row
    that cannot be read has no price, and is among the `omissions`.
    """

    omissions: Sequence[Omission] = ()


class PriceSource(NamedTuple):
    """A list of prices, and what is known of it before it is read.

    Lists of one `series` answer the same request, so one that was `taken` later replaces the rest.
    """

    read: Callable[[], PriceList]
    first_day: float = -math.inf
    last_day: float = math.inf
    league: str = ""
    series: str = ""
    taken: float = -math.inf


@dataclass(frozen=True, eq=False, repr=False)
class History(Matches):
    """Matches in date order, each once. Any that are yet to be played have no result.

    `aliases` maps other names of its clubs to the ones that it uses. `price_lists` gives the lists
    of prices that were among its files, oldest first.
    """

    files: tuple[Path, ...] = ()
    omissions: Sequence[Omission] = ()
    headers: frozenset[str] = frozenset()
    encodings: Mapping[str, int] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    price_lists: Callable[[], Sequence[PriceSource]] = tuple

    @property
    def played(self) -> Flags:
        return self.filled("home_win")

    def before(self, day: int) -> "History":
        earlier = self.take(slice(np.searchsorted(self.days, day)))
        if len(earlier) == len(self):
            return self
        return replace(self, days=earlier.days, columns=earlier.columns)


@dataclass(frozen=True, eq=False, repr=False)
class Fixtures(Matches):
    """Matches as they stood before kick-off: no result, no closing price, in the order given.

    `remarks` holds what reading had to say about a row, `faults` why a row cannot be forecast,
    and `typed` any features that the user gave a value by hand. Preparing them adds `timing`.
    """

    remarks: Sequence[tuple[int, Omission]] = ()
    faults: Mapping[int, str] = field(default_factory=dict)
    typed: Mapping[str, float] = field(default_factory=dict)
    timing: "Timing | None" = None

    def _may_hold(self, name: str) -> bool:
        return not form_instead_of(name)

    @classmethod
    def of(cls, matches: Matches, rows: Ints, without: Collection[str] = ()) -> "Fixtures":
        """Some rows of a history, as they were before kick-off."""
        some, dropped = matches.take(rows), {*STATE, "score", matches.find("outcome"), *without}
        if matches.is_numeric("target"):  # Such a column says what happened, and names no bet.
            dropped.add(matches.find("target"))
        names = (name for name in some.columns if name not in dropped)
        return cls(some.days, Columns(names, some.columns.__getitem__))
