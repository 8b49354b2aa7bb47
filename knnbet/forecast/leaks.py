"""Spotting a column of the user's that already holds the future."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.features import markets
from knnbet.forecast.notes import Remark
from knnbet.forecast.targets import Target
from knnbet.matches.table import History, remembered

# Plausible correlations with the outcome, beyond the price and without one. Match by match, all
# that is learnt between the early and the closing price is worth 0.08, and a whole market 0.45.
_BY_MATCH = (0.13, 0.6)
_BY_RUN = (0.5, 0.88)
_FEWEST_MATCHES, _FEWEST_RUNS, _SHORTEST_RUN = 100, 12, 5
_STANDARD_ERRORS = 3.5


@remembered
def probably_leaks(history: History, column: str, target: Target, before: int) -> bool:
    """Whether the matches before a day show the column to be too good to be true."""
    if not target.selection:
        return False
    close = markets.closing(history, target.selection)
    price = np.where(np.isnan(close), markets.quote(history, target.selection).probability, close)
    series = np.array([history.numbers(column), target.outcomes(history), price])
    for checked, by_match, by_run in zip((series, series[:2]), _BY_MATCH, _BY_RUN, strict=True):
        rows = np.flatnonzero(~np.isnan(checked).any(axis=0) & (history.days < before))
        if len(rows) < _FEWEST_MATCHES:
            continue
        if abs(_correlation(checked[:, rows])) > max(by_match, _STANDARD_ERRORS / len(rows) ** 0.5):
            return True
        sides = history.identities("home", "away")[1][:, rows]
        if any(_knows_each_run(checked[:, rows], teams, by_run) for teams in sides):
            return True
    return False


def evident_from(history: History, column: str, target: Target, days: Ints) -> int | None:
    """If a leak is evident by the last of some days, the first of them by which it is."""
    in_order, is_evident = (
        sorted(set(days.tolist())),
        partial(probably_leaks, history, column, target),
    )
    if not is_evident(in_order[-1]):
        return None
    return int(in_order[bisect_left(in_order, True, key=is_evident)])


def warning(column: str) -> str:
    return Remark.LEAK.format(column)


def _correlation(series: Floats) -> float:
    """The correlation of the first two series, allowing for a third if there is one."""
    centred = series - series.mean(axis=1, keepdims=True)
    first, second, *given = centred
    for third in given:
        first, second = centred[:2] - np.outer(centred[:2] @ third, third) / (third @ third or 1)
    if first @ first <= 1e-9 * (centred[0] @ centred[0]) or not second.any():
        return 0.0
    return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def _knows_each_run(series: Floats, teams: Ints, plausible: float) -> bool:
    """Whether a figure that stands still over each run of a team's matches foretells that run.

    This is the mark of a season's final figure copied to every row. It adds little to any one
    match, but it gives the average over the run almost exactly.
    """
    order = np.argsort(teams, kind="stable")
    order = order[teams[order] > 0]
    changes = (np.diff(teams[order], prepend=0) != 0) | (np.diff(series[0, order], prepend=0) != 0)
    run = np.cumsum(changes)
    lengths = np.bincount(run)
    long = lengths >= _SHORTEST_RUN
    if long.sum() < _FEWEST_RUNS:
        return False
    means = np.array([np.bincount(run, values[order])[long] / lengths[long] for values in series])
    # Later prices follow results, which gives an honest figure the opposite sign beyond them.
    correlation = _correlation(means) * np.sign(_correlation(means[:2]))
    return bool(correlation > math.tanh(math.atanh(plausible) + 2 / math.sqrt(long.sum() - 4)))
