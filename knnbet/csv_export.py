"""Tables as CSV in which users' text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from knnbet.messages import visible

FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(r"[+-][\d.,]+([eE][+-]?\d+)?%?")
_BLOCK_ROWS = 10_000


def in_blocks(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A table's rows, few enough at a time to be turned into text. There is always one block."""
    for start in range(0, len(next(iter(table.values()))) or 1, _BLOCK_ROWS):
        yield {name: column[start : start + _BLOCK_ROWS] for name, column in table.items()}


def csv_blocks(table: Mapping[str, Any], fixed: Collection[str] = ()) -> Iterator[str]:
    """Columns are lists or arrays. Numbers are exact, but those in `fixed` have eight decimals."""
    for number, block in enumerate(in_blocks(table)):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if number == 0:
            writer.writerow(map(_cell, table))
        writer.writerows(zip(*(_cells(c, name in fixed) for name, c in block.items()), strict=True))
        yield text.getvalue()


def csv_text(table: Mapping[str, Any], fixed: Collection[str] = ()) -> str:
    return "".join(csv_blocks(table, fixed))


def _cells(column: Any, fixed: bool) -> list[str]:
    values = column if isinstance(column, list) else column.tolist()
    if fixed:
        return [f"{v:.8f}" if type(v) is float and v == v else _cell(v) for v in values]
    return [json.dumps(v) if type(v) is dict else "" if v != v else _cell(v) for v in values]


@lru_cache(maxsize=1 << 16)
def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a formula. Reading takes it off again."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if math.isfinite(value) else ""
    text = visible("" if value is None else str(value).replace("\r\n", "\n"), keep="\n\t")
    is_formula = text.lstrip().startswith(FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
