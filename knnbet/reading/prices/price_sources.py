"""Setting a history's lists of prices aside, and knowing what each covers without opening it."""

import datetime as dt
import re
import time
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from knnbet.matches.days import NO_DAY, date_of, day_of
from knnbet.matches.instants import DAY, HOUR, now
from knnbet.matches.table import SIDES, PriceList, PriceSource
from knnbet.reading.cache import facts_of
from knnbet.reading.inputs import Inputs, Reading
from knnbet.reading.paths import head_of, read_bytes
from knnbet.reading.prices.price_columns import is_price_frame, starts_as_price_list
from knnbet.reading.prices.price_lists import parse_price_list, read_price_list

if TYPE_CHECKING:
    import pandas as pd

_SNAPSHOT_NAME = re.compile(r"odds-((\w+)-[\w+]+)-(\d{8}T\d{6}Z)-to-(\d{8})(?:-(\d{1,9}))?\.csv")
_Facts = tuple[float, float, str, str, float]  # A PriceSource's, after its `read`.


def snapshot_stem(league: str, request: str, prices: PriceList) -> str:
    """A file's name less its ending, such as odds-E0-uk-20260416T190022Z-to-20260427."""
    taken = dt.datetime.fromtimestamp(min(now(), prices.numbers("seen").max()), dt.UTC)
    return f"odds-{league}-{request}-{taken:%Y%m%dT%H%M%SZ}-to-{date_of(prices.days.max()):%Y%m%d}"


def apart_from_price_lists(
    paths: Sequence[Path], frames: Sequence["pd.DataFrame"], reading: Reading
) -> tuple[Inputs, Callable[[], list[PriceSource]]]:
    """All but the lists of prices, and a function that gives those and can be pickled."""
    files, listed_files, others, listed_frames = {}, [], [], []
    for path in paths:
        is_snapshot = _SNAPSHOT_NAME.fullmatch(path.name)
        if is_snapshot or starts_as_price_list(head_of(path), reading.renames):
            listed_files.append(path.absolute())
        else:
            files[path] = read_bytes(path)
    for frame in frames:
        if is_price_frame(frame, reading.renames):
            listed_frames.append(frame.copy())
        else:
            others.append(frame)
    return Inputs(files, others), partial(_sources, listed_files, listed_frames, reading)


def _sources(
    paths: list[Path], frames: list["pd.DataFrame"], reading: Reading
) -> list[PriceSource]:
    paths = sorted(paths, key=lambda path: (len(path.name), path.name))  # So that -10 follows -9.
    named = list(map(_facts_in_name, paths))
    unnamed = [path for path, facts in zip(paths, named, strict=True) if not facts]
    options = ("prices", reading, time.tzname)
    found = iter(facts_of(unnamed, options, partial(_facts_in_file, reading=reading)))
    sources = [
        PriceSource(partial(read_price_list, path, reading), *(facts or next(found)))
        for path, facts in zip(paths, named, strict=True)
    ]
    sources += [PriceSource(partial(read_price_list, frame, reading)) for frame in frames]
    return sorted(sources, key=lambda source: source.taken)


def _facts_in_name(path: Path) -> _Facts | None:
    if not (found := _SNAPSHOT_NAME.fullmatch(path.name)):
        return None
    try:
        taken, last = dt.datetime.fromisoformat(found[3]), dt.date.fromisoformat(found[4])
    except ValueError:
        return None
    return taken.timestamp() // DAY, day_of(last), found[2], found[1], taken.timestamp()


def _facts_in_file(path: Path, reading: Reading) -> _Facts:
    """The service's answers are of one series if they have the same matches, books and bets."""
    prices = parse_price_list(Inputs({path: read_bytes(path)}), reading)
    if not len(prices) or (prices.days == NO_DAY).any():
        return -np.inf, np.inf, "", "", -np.inf
    span, seen = (int(prices.days.min()), int(prices.days.max())), prices.numbers("seen")
    if not (prices.filled("book_title").all() and np.ptp(seen) < HOUR):
        return *span, "", "", -np.inf
    contents = [sorted(prices.categories(name).used) for name in (*SIDES, "book", "target")]
    return *span, "", f"{zlib.crc32(ascii((span, contents)).encode())}", float(seen.max())
