"""The figures of a result as DataFrames and as JSON."""

import datetime as dt
import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from knnbet.evaluation.ledger import Returns
from knnbet.evaluation.scoring import Average

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]
_UNKNOWN = Average.around(math.nan, math.nan)


def for_json(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """A dataclass's fields, with dates as text and `yield_` as `yield`."""
    return {name.rstrip("_"): str(x) if isinstance(x, dt.date) else x for name, x in fields}


def frame_of(rows: Mapping[Any, Row], index: str | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=index))


def flat(figures: Row) -> Row:
    """An average becomes four columns: NAME, NAME_error, NAME_low and NAME_high."""
    row: Row = {}
    for name, value in figures.items():
        stem = name.rstrip("_")
        if isinstance(value, Average):
            row[stem] = value.mean
            row |= {f"{stem}_{part}": getattr(value, part) for part in ("error", "low", "high")}
        else:
            row[stem] = math.nan if value is None else value
    return row


def returns_row(returns: Returns | None) -> Row:
    if returns:
        return flat(vars(replace(returns, closing_ev=returns.closing_ev or _UNKNOWN)))
    blank = dict.fromkeys((field.name for field in fields(Returns)), math.nan)
    averages = {"yield_": _UNKNOWN, "closing_ev": _UNKNOWN}
    return flat(blank | {"bets": 0, "staked": 0.0, "profit": 0.0} | averages)
