"""The result, as three forecasts that add up to one and one row that shows the best of them."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.value import VALUE
from knnbet.forecast.engine import Forecasts
from knnbet.forecast.targets import RESULT_PARTS

BY_OUTCOME = ("probability", "price", "ev", "verdict")
_SCALED = ("probability", "low", "high")


def adding_up_to_one(parts: list[Forecasts]) -> list[Forecasts]:
    total = sum(part.figures["probability"] for part in parts)
    total = np.where(total > 0, total, np.nan)

    def scaled(figures: Table) -> Table:
        return figures | {name: np.minimum(figures[name] / total, 1) for name in _SCALED}

    return [replace(part, figures=scaled(part.figures)) for part in parts]


def best_outcome(tables: list[Table], shares: Floats) -> tuple[Ints, Table]:
    """For each match: a value bet before any other, then the highest EV, then the likeliest."""
    evs = [np.nan_to_num(table["ev"], nan=-np.inf) for table in tables]
    is_value = [table["verdict"] == VALUE for table in tables]
    chosen = np.lexsort((shares.T, np.array(evs), np.array(is_value)), axis=0)[-1]
    best = {name: np.choose(chosen, [table[name] for table in tables]) for name in tables[0]}
    best["selection"] = np.array(list(RESULT_PARTS), object)[chosen]
    for outcome, table in zip(RESULT_PARTS, tables, strict=True):
        best |= {f"{outcome}_{name}": table[name] for name in BY_OUTCOME}
    return chosen, best
