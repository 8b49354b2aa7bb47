"""The rows of a text, left where they lie in it.

Splitting a large file into lines and searching each would take as long as parsing it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from knnbet.arrays import Ints

_BLOCK_BYTES = 1 << 18  # Fits in a processor's cache.


@dataclass(frozen=True)
class Rows:
    """Each row runs from one of `edges` to the next, and ends with a line feed."""

    text: bytes
    edges: Ints

    @classmethod
    def of(cls, rows: Sequence[bytes]) -> "Rows":
        return cls(b"\n".join([*rows, b""]), np.cumsum([0, *(len(row) + 1 for row in rows)]))

    @classmethod
    def lines_of(cls, text: bytes) -> "Rows":
        """A row for each line, whichever way it is ended."""
        if not text.endswith(b"\n"):
            text += b"\n"
        ends = np.concatenate([places + 1 for places, _ in _find(b"\n", text, 0, len(text))])
        lines = cls(text, np.append(0, ends))
        if b"\r" in text and (lines.counts(b"\r") > lines.counts(b"\r\n")).any():
            return cls.of(text.splitlines())
        return lines

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        lengths = np.concatenate([[0], *(np.diff(part.edges) for part in parts)])
        return cls(b"".join(map(bytes, parts)), lengths.cumsum())

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __bytes__(self) -> bytes:
        return self.text[self.edges[0] : self.edges[-1]]

    def __getitem__(self, place: int) -> bytes:
        return self.text[self.edges[place] : self.edges[place + 1]].rstrip(b"\r\n")

    def __iter__(self) -> Iterator[bytes]:
        return (self.text[a:b].rstrip(b"\r\n") for a, b in pairwise(self.edges.tolist()))

    def part(self, start: int, end: int) -> "Rows":
        return Rows(self.text, self.edges[start : end + 1])

    def counts(self, word: bytes) -> Ints:
        """How many times each row holds a word."""
        before, done, total = np.zeros(len(self.edges), np.intp), 0, 0
        for places, end in _find(word, self.text, self.edges[0], self.edges[-1]):
            reached = int(np.searchsorted(self.edges, end, "right"))
            before[done:reached] = total + np.searchsorted(places, self.edges[done:reached])
            done, total = reached, total + len(places)
        return np.diff(before)


def _find(word: bytes, text: bytes, start: int, end: int) -> Iterator[tuple[Ints, int]]:
    """Block by block, the places where a word starts, and where the block ends."""
    codes = np.frombuffer(text, np.uint8)
    for first, last in pairwise([*range(start, end, _BLOCK_BYTES), end]):
        places = first + np.flatnonzero(codes[first:last] == word[0])
        for offset, code in enumerate(word[1:], 1):
            places = places[codes.take(places + offset, mode="clip") == code]
        yield places, last
