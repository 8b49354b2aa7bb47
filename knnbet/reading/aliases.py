"""The user's own names for clubs."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path

from knnbet.errors import DataError, UsageError
from knnbet.matches.spelling import key, plain
from knnbet.matches.table import SIDES
from knnbet.messages import option, quoted
from knnbet.reading.inputs import Aliases
from knnbet.reading.paths import read_bytes
from knnbet.reading.stacking import Stack

_SEPARATORS = ",;\t|"

Names = str | os.PathLike[str] | Mapping[str, str]


def read_aliases(names: Names | None) -> Aliases:
    """Each other name with its club's, from a mapping or a file with `name` and `club` columns."""
    if names is None:
        return ()
    if isinstance(names, Mapping):
        source, pairs = option("names"), [(str(n), str(club)) for n, club in names.items()]
    elif isinstance(names, str | os.PathLike):
        source, pairs = str(names), _pairs_in(Path(names).expanduser())
    else:
        raise UsageError(f"{option('names')} must be a path, or map other names to clubs")
    clubs: dict[str, str] = {}
    for name, club in pairs:
        if not (name.strip() and club.strip()):
            raise DataError(
                f"{source}: {quoted(name or club)} stands alone. Give a name and a club"
            )
        if plain(clubs.setdefault(plain(name), club.strip())) != plain(club):
            raise DataError(f"{source}: {quoted(name)} is given to two clubs. Keep one")
    return tuple(sorted((name, _last_name(name, clubs, source)) for name in clubs))


def _last_name(name: str, clubs: Mapping[str, str], source: str) -> str:
    """Follow a name whose club is itself listed as another name."""
    club = clubs[name]
    for _ in clubs:
        if clubs.get(plain(club), club) == club:
            return club
        club = clubs[plain(club)]
    raise DataError(f"{source}: {quoted(club)} is both a name and its club. Keep one of its rows")


def _pairs_in(path: Path) -> list[tuple[str, str]]:
    try:
        text = read_bytes(path).decode("utf-8-sig")
        separator = max(_SEPARATORS, key=text.count)
        cells = csv.reader(
            text.splitlines(), delimiter=separator, skipinitialspace=True, strict=True
        )
        rows = [row for row in cells if "".join(row).strip()]
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f"{path}: cannot be read ({error}). Save it as CSV in UTF-8") from None
    for at, row in enumerate(rows):
        header = list(map(key, row))
        if "name" in header and "club" in header:
            name, club = header.index("name"), header.index("club")
            padded = (row + [""] * len(header) for row in rows[at + 1 :])
            return [(row[name], row[club]) for row in padded]
    raise DataError(f"{path}: no columns called name and club. Start it with the line name,club")


def with_aliases(stack: Stack, aliases: Aliases) -> Stack:
    if not aliases:
        return stack
    clubs, teams = dict(aliases), stack.matches.categories
    return stack.with_columns(
        {side: teams(side).relabelled(lambda name: clubs.get(plain(name), name)) for side in SIDES}
    )
