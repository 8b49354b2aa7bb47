"""Cells as codes for their spellings, so that each distinct spelling is interpreted once.

Millions of cells hold only some thousands of spellings. A column is therefore an array of codes,
and its numbers are one look-up in a table.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.odds import number
from knnbet.csv_export import FORMULA_STARTS
from knnbet.reading.recent import Recent

BLANK = 0

_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
_DECIMAL_MARK = re.compile(r"([.,])\d+(e[+-]?\d+)? ?%?$", re.IGNORECASE)


class PackedWords:
    """Spellings by code, as one run of bytes: far smaller than a list, and quick to save."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "PackedWords":
        return cls("\0".join([*texts, ""]).encode(errors="replace"))

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, code: int) -> str:
        return self.data[self._ends[code - 1] + 1 if code else 0 : self._ends[code]].decode()

    def __add__(self, other: "PackedWords") -> "PackedWords":
        return PackedWords(self.data + other.data)


class Words(dict[str, int]):
    """Gives each spelling a code on first sight. Code 0 is the empty cell."""

    def __init__(self) -> None:
        super().__init__({"": BLANK})
        self.texts = [""]
        self._numbers: Floats = np.empty(0)
        self._with_comma: Flags = np.empty(0, bool)

    def __missing__(self, cell: str) -> int:
        text = cell.replace("\0", "").strip()
        if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS):
            text = text[1:]
        if text != cell:
            code = self[cell] = self[text]
        else:
            code = self[cell] = len(self.texts)
            self.texts.append(text)
        return code

    def spelt_in(self, data: bytes, starts: Ints, sizes: Ints) -> Ints:
        """The codes of some stretches of UTF-8, without making each into a string."""
        return self._recent.codes(data, starts, sizes, self._codes_of)

    @cached_property
    def _recent(self) -> Recent:
        return Recent(8, Recent(24))  # Most numbers, and then most names and dates.

    def _codes_of(self, spellings: list[bytes]) -> Ints:
        return np.fromiter(map(self.__getitem__, map(bytes.decode, spellings)), np.int32)

    @property
    def code_type(self) -> DTypeLike:
        """The smallest that holds every code so far."""
        return np.min_scalar_type(len(self.texts))

    @property
    def numbers(self) -> Floats:
        """The number that each code spells, or NaN."""
        if new := self.texts[len(self._numbers) :]:
            self._numbers = np.append(self._numbers, np.fromiter(map(number, new), float))
            self._with_comma = np.append(self._with_comma, ["," in text for text in new])
            self._with_comma &= ~np.isnan(self._numbers)
        return self._numbers

    def respell(self, codes: Ints, spelling: Callable[[str], str]) -> Ints:
        distinct, place = np.unique(codes, return_inverse=True)
        respelt = [self[spelling(self.texts[code])] for code in distinct.tolist()]
        return np.array(respelt, np.int32)[place].reshape(codes.shape)

    def settle_marks(self, codes: Ints, separator: str) -> Ints:
        """Where a table uses decimal commas, read 1,909 as a decimal and 1.909 as thousands."""
        numbers = self.numbers
        if not self._with_comma.take(codes).any():
            return codes
        numerals = (self.texts[code] for code in np.unique(codes[~np.isnan(numbers[codes])]))
        sure = (_DECIMAL_MARK.search(text) for text in numerals if not _EITHER_MARK.fullmatch(text))
        marks = [found[1] for found in sure if found]
        if marks.count(",") <= marks.count(".") and (marks or separator != ";"):
            return codes
        swap = str.maketrans(",", ".", "" if "." in marks else ".")
        return self.respell(codes, lambda t: t.translate(swap) if _EITHER_MARK.fullmatch(t) else t)
