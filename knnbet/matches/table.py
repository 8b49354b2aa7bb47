"""Read-only tables of matches: the History to learn from, and the Fixtures to forecast."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, Texts, picker
from knnbet.matches.dates import iso
from knnbet.matches.names import TEXT_COLUMNS, column_key, folded, form_instead_of, key
from knnbet.matches.omissions import Omission
from knnbet.matches.words import BLANK, MISSING, PackedWords

if TYPE_CHECKING:
    import pandas as pd


_M = TypeVar("_M", bound="Matches")
_P = ParamSpec("_P")
_T = TypeVar("_T")


def remembered(derive: Callable[Concatenate[_M, _P], _T]) -> Callable[Concatenate[_M, _P], _T]:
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
    """Dated rows. A column holds codes into `words`, and `values` has each word's number."""

    days: Ints
    columns: Mapping[str, Ints]
    words: PackedWords
    values: Floats
    memory: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for array in (self.days, self.values, *self.columns.values()):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.days)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} matches>"

    @cached_property
    def _names(self) -> dict[str, str]:
        return {key(name): name for name in self.columns}

    def find(self, name: str) -> str | None:
        """The column that `name` means, in any case or spacing, or by a publisher's name for it."""
        return self._names.get(key(name)) or self._names.get(column_key(name))

    def codes(self, name: str) -> Ints:
        """A column's codes. A column that is not there is blank, here and below."""
        found = self.find(name)
        return self.columns[found] if found else np.zeros(len(self), np.uint8)

    def filled(self, name: str) -> Flags:
        filled: Flags = self.codes(name) != BLANK
        return filled

    def numbers(self, name: str) -> Floats:
        return self.values.take(self.codes(name))

    def spellings(self, name: str) -> tuple[list[str], Ints]:
        """The distinct texts in a column, and each row's place among them."""
        codes = self.codes(name)
        distinct = np.flatnonzero(np.bincount(codes))
        place = np.zeros(distinct.max(initial=0) + 1, np.intp)
        place[distinct] = np.arange(len(distinct))
        return [self.words[code] for code in distinct.tolist()], place.take(codes)

    def texts(self, name: str) -> Texts:
        spellings, place = self.spellings(name)
        return np.array(spellings, dtype=object)[place]

    def text(self, name: str, row: int) -> str:
        return self.words[int(self.codes(name)[row])]

    @remembered
    def identities(self, *names: str) -> tuple[list[str], Ints]:
        """The names in some columns as they are compared, sorted, and each cell's place among them.

        Place 0 is the blank.
        """
        columns = [self.spellings(name) for name in names]
        folds = [[folded(text) for text in spellings] for spellings, _ in columns]
        known = sorted({"", *(fold for column in folds for fold in column)})
        rank = {fold: place for place, fold in enumerate(known)}
        ranks = [np.array([rank[fold] for fold in column], np.intp) for column in folds]
        return known, np.array([r[place] for r, (_, place) in zip(ranks, columns, strict=True)])

    def identity(self, name: str) -> Ints:
        """A number for each row that is the same where one column's names are."""
        places: Ints = self.identities(name)[1][0]
        return places

    def is_numeric(self, name: str) -> bool:
        """Whether most of what a column holds is numbers."""
        numeric = ~np.isnan(self.numbers(name))
        others, counts = np.unique(self.codes(name)[~numeric], return_counts=True)
        is_text = np.array([self.words[code].lower() not in MISSING for code in others], bool)
        return bool(numeric.sum() > counts[is_text].sum())

    def take(self, rows: Ints) -> "Matches":
        pick = picker(rows, len(self))
        columns = {name: pick(codes) for name, codes in self.columns.items()}
        return Matches(pick(self.days), columns, self.words, self.values)

    def to_table(self) -> Table:
        table: Table = {"date": iso(self.days)}
        for name in self.columns:
            numbers = self.numbers(name)
            if name in TEXT_COLUMNS or not np.isfinite(numbers).any():
                table[name] = self.texts(name)
            elif np.isfinite(numbers).sum() == self.filled(name).sum():
                table[name] = numbers
            else:
                table[name] = np.where(np.isnan(numbers), self.texts(name), numbers.astype(object))
        return table

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_table())


@dataclass(frozen=True, eq=False, repr=False)
class History(Matches):
    """Matches in date order, each once. Any that are yet to be played have no result."""

    files: tuple[Path, ...] = ()
    omissions: Sequence[Omission] = ()
    headers: frozenset[str] = frozenset()

    @property
    def played(self) -> Flags:
        return self.filled("home_win")

    def before(self, day: int) -> "History":
        end = int(np.searchsorted(self.days, day))
        columns = {name: codes[:end] for name, codes in self.columns.items()}
        return replace(self, days=self.days[:end], columns=columns) if end < len(self) else self


@dataclass(frozen=True, eq=False, repr=False)
class Fixtures(Matches):
    """Matches as they stood before kick-off: no result, no closing price, in the order given.

    `remarks` holds what reading had to say about a row, and `typed` any features that the user
    gave a value by hand.
    """

    remarks: Sequence[tuple[int, Omission]] = ()
    typed: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known = {name: codes for name, codes in self.columns.items() if not form_instead_of(name)}
        object.__setattr__(self, "columns", known)
        super().__post_init__()

    @classmethod
    def of(cls, matches: Matches, rows: Ints, without: Collection[str] = ()) -> "Fixtures":
        """Some rows of a history, as they were before kick-off."""
        some, without = matches.take(rows), {"minute", "score", *without}
        columns = {name: codes for name, codes in some.columns.items() if name not in without}
        return cls(some.days, columns, some.words, some.values)

    def with_column(self, name: str, texts: Sequence[str], place: Ints) -> "Fixtures":
        """These fixtures with a column of text, given as its spellings and each row's place."""
        return replace(
            self,
            columns={**self.columns, name: place + len(self.words)},
            words=self.words + PackedWords.of(texts),
            values=np.append(self.values, np.full(len(texts), np.nan)),
        )
