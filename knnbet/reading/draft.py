"""One sheet's columns under our names, while they are being cleaned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.matches.books import PRICES, Market
from knnbet.matches.names import MISSING
from knnbet.matches.omissions import Omission
from knnbet.messages import quoted
from knnbet.reading.words import BLANK, Words


@dataclass
class Draft:
    source: str
    words: Words
    lines: Ints
    columns: dict[str, Ints] = field(default_factory=dict)
    closing_only: set[Market] = field(default_factory=set)
    omissions: list[Omission] = field(default_factory=list)

    def codes(self, names: Sequence[str]) -> Ints:
        """A copy of the columns, of shape (columns, rows). One that the sheet lacks is blank."""
        blank = np.zeros(len(self.lines), np.int32)
        block = np.array([self.columns.get(name, blank) for name in names], np.int32)
        return block.reshape(len(names), len(blank))

    def numbers(self, *names: str) -> Floats:
        return self.words.numbers.take(self.codes(names))

    def put(self, names: Sequence[str], codes: Ints) -> None:
        """Replace columns, adding one that the sheet lacks only if it has something in it."""
        for name, column, filled in zip(names, codes, codes.max(axis=1, initial=0), strict=True):
            if filled or name in self.columns:
                self.columns[name] = column

    def shrink(self) -> None:
        """Let go of the blocks that the finished columns were cut from."""
        block = np.array(list(self.columns.values()), self.words.code_type)
        self.columns = dict(zip(self.columns, block, strict=True))

    def report(
        self, what: str, reason: str, column: str, rows: Flags, detail: Callable[[int], str]
    ) -> None:
        self.omissions += [
            Omission(what, reason, self.source, int(self.lines[row]), detail(row), column)
            for row in np.flatnonzero(rows).tolist()
        ]

    def report_unread(self, names: Sequence[str], codes: Ints, unread: Flags, kind: str) -> None:
        """Report the cells that are not the `kind` of thing that their column holds."""
        for column, row in np.argwhere(unread & (codes != BLANK)).tolist():
            name, text = names[column], self.words.texts[codes[column, row]]
            if text.lower() not in MISSING or name in PRICES:
                where = self.source, int(self.lines[row])
                detail = f"cannot read {quoted(text)} in {name} as {kind}"
                self.omissions.append(Omission("value", f"not {kind}", *where, detail, name))
