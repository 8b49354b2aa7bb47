"""Tables as CSV in which users' text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from knnbet.wording import visible

FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(r"[+-][\d.,]+([eE][+-]?\d+)?%?")
_BLOCK_ROWS = 50_000


def csv_text(table: Mapping[str, Any], fixed: Collection[str] = ()) -> str:
    """Columns are lists or arrays. Numbers are exact, but those in `fixed` have eight decimals."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, table))
    for start in range(0, len(next(iter(table.values()))), _BLOCK_ROWS):
        block = (_cells(c[start : start + _BLOCK_ROWS], name in fixed) for name, c in table.items())
        writer.writerows(zip(*block, strict=True))
    return text.getvalue()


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
