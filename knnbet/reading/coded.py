"""Read-only tables of matches: the History to learn from, and the Fixtures to forecast."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts
from knnbet.matches.books import PRICES, UNREADABLE
from knnbet.matches.columns import Categories, Column
from knnbet.matches.names import MISSING, TEXT_COLUMNS, column_key
from knnbet.matches.spelling import folded, key
from knnbet.reading.words import BLANK, PackedWords

if TYPE_CHECKING:
    pass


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

    def categories(self, name: str) -> Categories:
        return Categories.of(*self.spellings(name))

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


def typed(columns: Mapping[str, Ints], words: PackedWords, values: Floats) -> dict[str, Column]:
    found: dict[str, Column] = {}
    for name, codes in columns.items():
        distinct, place = np.unique(codes, return_inverse=True)
        labels, numbers = [words[code] for code in distinct.tolist()], values.take(distinct)
        wordy = [t for t, x in zip(labels, numbers, strict=True) if t and (x != x or t[0] == "+")]
        if name in PRICES:
            found[name] = np.where(codes, np.nan_to_num(numbers, nan=UNREADABLE)[place], np.nan)
        elif name in TEXT_COLUMNS or wordy:
            found[name] = Categories.of(labels, place)
        else:
            found[name] = numbers[place]
    return found
