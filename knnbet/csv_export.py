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
_REMEMBERED_TEXTS = 65_536


def in_blocks(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A table's rows, few enough at a time to be turned into text. There is always one block."""
    rows = len(next(iter(table.values())))
    for start in range(0, max(rows, 1), _BLOCK_ROWS):
        yield {name: column[start : start + _BLOCK_ROWS] for name, column in table.items()}


def csv_blocks(table: Mapping[str, Any], fixed: Collection[str] = ()) -> Iterator[str]:
    """Columns are lists or arrays. Numbers are exact, but those in `fixed` have eight decimals."""
    for number, block in enumerate(in_blocks(table)):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if number == 0:
            writer.writerow(map(_as_text, table))
        columns = [_cells(column, name in fixed) for name, column in block.items()]
        writer.writerows(zip(*columns, strict=True))
        yield text.getvalue()


def csv_text(table: Mapping[str, Any], fixed: Collection[str] = ()) -> str:
    return "".join(csv_blocks(table, fixed))


def _cells(column: Any, fixed: bool) -> list[str]:
    values = column if isinstance(column, list) else column.tolist()
    return [_cell(value, fixed) for value in values]


def _cell(value: object, fixed: bool) -> str:
    if isinstance(value, float):
        if not math.isfinite(value):
            return ""
        return f"{value:.8f}" if fixed else repr(value).removesuffix(".0")
    if isinstance(value, dict):
        return json.dumps(value)
    return "" if value is None else _as_text(str(value))


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _as_text(words: str) -> str:
    """An apostrophe keeps a spreadsheet from running a formula. Reading takes it off again."""
    text = visible(words.replace("\r\n", "\n"), keep="\n\t")
    is_formula = text.lstrip().startswith(FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
