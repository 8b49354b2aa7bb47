"""Tables as CSV in which users' text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import chain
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
        header = [map(_as_text, table)] if number == 0 else []
        columns = [_cells(column, name in fixed) for name, column in block.items()]
        lines = map(",".join, chain(header, zip(*columns, strict=True)))
        yield "".join([(line or '""') + "\n" for line in lines])


def csv_text(table: Mapping[str, Any], fixed: Collection[str] = ()) -> str:
    return "".join(csv_blocks(table, fixed))


def _cells(column: Any, fixed: bool) -> list[str]:
    """Each distinct number or text of an array is written out once."""
    if isinstance(column, list):
        return [_cell(value, fixed) for value in column]
    if column.dtype == float:
        import numpy as np

        bits, places = np.unique(column.view(np.int64), return_inverse=True)  # So -0 is not 0.
        texts = [_number(value, fixed) for value in bits.view(float).tolist()]
        return list(np.array(texts, object)[places].tolist())
    values = column.tolist()
    if set(map(type, values)) in ({str}, {int}, {bool}):
        return list(map({value: _cell(value, fixed) for value in set(values)}.__getitem__, values))
    return _cells(values, fixed)


def _cell(value: object, fixed: bool) -> str:
    if isinstance(value, float):
        return _number(value, fixed)
    if isinstance(value, dict):
        return _quoted(json.dumps(value))
    return "" if value is None else _as_text(str(value))


def _number(value: float, fixed: bool) -> str:
    if not math.isfinite(value):
        return ""
    return f"{value:.8f}" if fixed else repr(value).removesuffix(".0")


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _as_text(words: str) -> str:
    """An apostrophe keeps a spreadsheet from running a formula. Reading takes it off again."""
    text = visible(words.replace("\r\n", "\n"), keep="\n\t")
    is_formula = text.lstrip().startswith(FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(text)
    return _quoted(f"'{text}" if is_formula else text)


def _quoted(text: str) -> str:
    """A cell as the csv module writes it, which is too slow to be given every row."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow([text, ""])
    return line.getvalue().removesuffix(",\n")
