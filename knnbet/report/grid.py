"""A table of text, which the terminal and the report each lay out in their own way."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from knnbet.evaluation.scoring import Average
from knnbet.messages import shown


@dataclass(frozen=True)
class Grid:
    """The first row is the header, unless this `is_list` of names and values.

    The columns in `left` hold text, and the rest figures.
    """

    title: str
    rows: list[list[str]]
    note: str = ""
    left: tuple[int, ...] = (0,)
    is_list: bool = False


def with_error(average: Average, times: float = 1000, places: int = 2) -> str:
    if average.mean == 0 == average.error or math.isnan(average.mean):
        return "-"
    return f"{average.mean * times:+z.{places}f} +/- {shown(average.error * times, f'.{places}f')}"


def settings_grid(settings: Mapping[str, Any]) -> Grid:
    rows = [
        [name.replace("_", " "), ", ".join(map(str, value if isinstance(value, list) else [value]))]
        for name, value in settings.items()
        if value not in (None, [])
    ]
    return Grid("Settings", rows, left=(0, 1), is_list=True)
