"""What reading left out or doubted, and where."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from knnbet.errors import DataError
from knnbet.matches.names import GOALS
from knnbet.messages import counted, listed

OVERLONG = "cells past the last column"
DUPLICATE = "duplicate"
_USUAL_GAPS = 0.02  # As a share of the matches.
NO_RESULTS = "no results that can be read"
UNUSED_ODDS = "odds that were not used"
CONTRARY_LINES = "handicaps that run against the match odds"
CONTRARY_RESULTS = "results that run against the odds"
CONTRADICTS = "contradicts the score"
UNREAD_RESULTS = {"not a score", "not H, D or A", "not yes or no", "half a score"}


class NotMatches(DataError):
    """A file that holds no table of matches. It is passed over when there are others."""

    reason = "not a table of matches"


class OwnOutput(NotMatches):
    """Forecasts that knnbet wrote, found among the files of a history."""

    reason = "knnbet's own output"


class Omission(NamedTuple):
    """`what` is "file", "column", "row" or "value"; or "doubt" for something that was kept.

    `column` is our name for the column at fault, and `heading` is the file's.
    """

    what: str
    reason: str
    file: str
    line: int = 0
    detail: str = ""
    column: str = ""
    heading: str = ""

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{where}: {self.detail or self.reason}"


def refuse_unread_results(omissions: Sequence[Omission], reason: str = NO_RESULTS) -> None:
    """For a history without results, or handicaps: name the first file that seems to hold some."""
    for omission in omissions:
        if omission.reason == reason:
            raise DataError(str(omission))


def bearing_on_forecasts(
    omissions: Sequence[Omission], matches: int, played: int, features: Collection[str]
) -> list[Omission]:
    """Those worth a warning. Every publisher has a few copies and blank odds, which cost nothing.

    A value counts if it is part of a result or a feature in use, or if its column lacks many.
    """
    used = {*GOALS, "result", "home_win", "final_score", *features}
    gaps = Counter(omission.column for omission in omissions if omission.what == "value")

    def bears(omission: Omission) -> bool:
        if omission.what == "value":
            return omission.column in used or gaps[omission.column] > _USUAL_GAPS * matches
        if omission.what == "column":
            is_lost = omission.reason == NO_RESULTS and played > 0
            return is_lost or omission.reason in (UNUSED_ODDS, CONTRARY_LINES, CONTRARY_RESULTS)
        return omission.reason != DUPLICATE

    return list(filter(bears, omissions))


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
