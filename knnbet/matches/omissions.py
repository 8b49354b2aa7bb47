"""What reading left out or doubted, and where."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from knnbet.errors import DataError
from knnbet.messages import counted, listed

OVERLONG = "cells past the last column"


class NotMatches(DataError):
    """A file that holds no table of matches. It is passed over when there are others."""

    reason = "not a table of matches"


class OwnOutput(NotMatches):
    """Forecasts that knnbet wrote, found among the files of a history."""

    reason = "knnbet's own output"


class Omission(NamedTuple):
    """`what` is "file", "column", "row" or "value"; or "doubt" for something that was kept."""

    what: str
    reason: str
    file: str
    line: int = 0
    detail: str = ""
    column: str = ""

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{where}: {self.detail or self.reason}"


def in_one_line(omissions: Sequence[Omission]) -> str:
    counts = Counter(omission.what for omission in omissions)
    files = listed((omission.file for omission in omissions if omission.what == "file"), most=1)
    amounts = [
        counted(counts[what], what) + (f" ({files})" if what == "file" else "")
        for what in ("file", "column", "row", "value")
        if counts[what]
    ]
    if len(omissions) == 1:
        return f"left out {amounts[0]}: {omissions[0]}" if amounts else str(omissions[0])
    parts = [f"left out {listed(amounts)}"] if amounts else []
    parts += [f"{counted(counts['doubt'], 'row')} kept but in doubt"] if counts["doubt"] else []
    return "; ".join(parts) + "; `knnbet check` lists them"
