"""What there is to read, and what the user has said about it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from knnbet.errors import UsageError
from knnbet.reading.dates import DateOrder
from knnbet.reading.layouts import Renames
from knnbet.reading.paths import find_files, read_bytes

if TYPE_CHECKING:
    import pandas as pd

OneSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Source: TypeAlias = "OneSource | Sequence[OneSource]"
#: Each of the user's other names for a club, with the name to use.
Aliases = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Reading:
    """What the user has said about the files: (ours, theirs) column names, and the date order.

    `encoding` is the code page of the files that are not in UTF-8 or UTF-16.
    """

    renames: Renames = ()
    dates: DateOrder | None = None
    encoding: str | None = None
    aliases: Aliases = ()


@dataclass(frozen=True)
class Inputs:
    """The bytes of each file, and any DataFrames."""

    files: Mapping[Path, bytes]
    frames: Sequence["pd.DataFrame"] = ()

    @classmethod
    def of(cls, source: "Source | Inputs") -> "Inputs":
        if isinstance(source, Inputs):
            return source
        paths, frames = files_and_frames(source)
        return cls({path: read_bytes(path) for path in paths}, frames)


def files_and_frames(source: Source) -> tuple[list[Path], list["pd.DataFrame"]]:
    parts: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    paths = [part for part in parts if isinstance(part, str | os.PathLike)]
    frames = [part for part in parts if hasattr(part, "iloc") and hasattr(part, "columns")]
    if not parts or len(paths) + len(frames) < len(parts):
        raise UsageError("matches must come as a path, a pandas DataFrame, or a list of those")
    return find_files(paths), frames
