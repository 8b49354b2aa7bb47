"""Finding the header under a title, and the headers of tables that were pasted under the first."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from knnbet.matches.names import our_name
from knnbet.matches.spelling import key
from knnbet.reading import limits
from knnbet.reading.layouts import Renames

HEADER_WITHIN = 30
SURELY_A_HEADER = 4
_FEWEST_KNOWN = 2  # Any row may have one cell, such as PA, that is also a column's name.


class Likeness(NamedTuple):
    """How much a row looks like a header. The date counts as two `known` names."""

    known: int = 0
    names: int = 0


@lru_cache(maxsize=1 << 10)
def likeness(row: tuple[str, ...], renames: Renames) -> Likeness:
    theirs = {key(name): ours for ours, name in renames}
    names = set(filter(None, row[: limits.COLUMNS]))
    if len(names) <= 1:
        return Likeness(0, len(names))
    known = {theirs.get(key(name)) or our_name(name) for name in names} - {None}
    count = len(known) + 1 if "date" in known else len(known)
    return Likeness(count if count >= _FEWEST_KNOWN else 0, len(names))


def first_header(rows: Iterable[Sequence[str]], renames: Renames) -> tuple[Likeness, int]:
    """The likeness and place of the row that is most like a header."""
    best, top = Likeness(), 0
    for place, row in enumerate(rows):
        if (found := likeness(tuple(row), renames)) > best:
            best, top = found, place
        if best.known >= SURELY_A_HEADER:
            break
    return best, top


def telling_names(header: Sequence[str], renames: Renames) -> set[str]:
    """The name that a later header must repeat, in each letter case that it may have there."""
    name = max(header, key=lambda name: likeness((name, "?"), renames), default="")
    return {name, name.lower(), name.upper(), name.title()} - {""}


def is_later_header(row: Sequence[str], first: tuple[str, ...], renames: Renames) -> bool:
    """Whether a row that has a telling name is as much like a header as the first one."""
    enough = min(likeness(first, renames).known, SURELY_A_HEADER)
    return likeness(tuple(row), renames).known >= max(enough, _FEWEST_KNOWN)


def header_of(row: Sequence[str], source: str) -> tuple[str, ...]:
    """A row's names, up to the last that is not blank."""
    width = max((place + 1 for place, name in enumerate(row) if name), default=0)
    limits.check(width, limits.COLUMNS, "columns", source)
    return tuple(row[:width])
