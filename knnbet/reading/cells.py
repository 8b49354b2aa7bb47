"""The cells of a file as codes for their spellings, row after row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.reading.words import Words

_BLOCK = 1 << 18  # Characters, few enough for the processor's cache.
_LINE_END = re.compile(r"\r\n?|\n")
_LINE_FEED, _RETURN = b"\n\r"


class Cells(NamedTuple):
    """Every cell's code; and for each row, how many cells it has and the line that it starts on."""

    codes: Ints
    counts: Ints
    lines: Ints

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[int, Sequence[str]]], words: Words) -> "Cells":
        lines, counts = [], []

        def noted() -> Iterator[Sequence[str]]:
            for line, row in rows:
                lines.append(line)
                counts.append(len(row))
                yield row

        codes = np.fromiter(map(words.__getitem__, chain.from_iterable(noted())), np.int32)
        return cls(codes, np.array(counts), np.array(lines))

    @classmethod
    def of_text(cls, text: str, separator: str, line: int, source: str, words: Words) -> "Cells":
        """The cells of `text`, which starts on that `line` of its source."""
        if '"' in text:
            return cls.of_rows(_quoted_rows(text, separator, line, source), words)
        blocks = (_unquoted_cells(run, separator, words) for run in runs_of_lines(text, _BLOCK))
        codes, counts = map(np.concatenate, zip(*blocks, strict=True))
        return cls(codes, counts, line + np.arange(len(counts)))


def runs_of_lines(text: str, shortest: int = 0) -> Iterator[str]:
    """The text, cut at the first line end after every `shortest` characters."""
    start = 0
    while start < len(text):
        found = _LINE_END.search(text, start + shortest)
        yield text[start : (start := found.end() if found else len(text))]


def _quoted_rows(
    text: str, separator: str, first_line: int, source: str
) -> Iterator[tuple[int, list[str]]]:
    lines, line = io.StringIO(text, newline=""), first_line
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield line, row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise DataError(
            f"{source}, line {line}: a quotation mark is not closed where it should be "
            f"({error}). Correct that line"
        ) from error


def _unquoted_cells(lines: str, separator: str, words: Words) -> tuple[Ints, Ints]:
    """Without quotation marks every separator ends a cell, so all can be found at once."""
    block = lines.removesuffix("\n").encode() + b"\n"
    data = np.frombuffer(block, np.uint8)
    line_ends = data == _LINE_FEED
    line_ends[:-1] |= (data[:-1] == _RETURN) & ~line_ends[1:]
    ends = np.flatnonzero(line_ends | (data == ord(separator)))
    lasts = np.flatnonzero(line_ends.take(ends))
    starts = np.append(-1, ends[:-1]) + 1
    ends[lasts] -= (data[ends[lasts] - 1] == _RETURN) & (ends[lasts] > starts[lasts])
    return words.spelt_in(block, starts, ends - starts), np.diff(lasts, prepend=-1)
