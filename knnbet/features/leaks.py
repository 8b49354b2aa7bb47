"""Spotting a column of the user's that already holds the future."""

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.features import markets
from knnbet.matches.table import History
from knnbet.matches.targets import Target, outcomes
from knnbet.neighbours.pools import pool_sizes, running_means

# Correlations with the outcome. Everything learnt between the early and the closing price is worth
# about 0.08 beyond the early one, and a whole market about 0.4 to 0.5.
_PLAUSIBLE_BEYOND_PRICE = 0.12
_PLAUSIBLE_ALONE = 0.6
_FEWEST_MATCHES = 100


def probably_leaks(history: History, column: str, target: Target, days: Ints) -> Flags:
    """For each day, whether the matches before it show the column to be too good to be true."""
    if not target.selection:
        return np.zeros(len(days), bool)
    value, won = history.numbers(column), outcomes(history, target)
    close = markets.closing(history, target.selection)
    price = np.where(np.isnan(close), markets.quote(history, target.selection).probability, close)
    beyond_price = _exceeds(_PLAUSIBLE_BEYOND_PRICE, np.array([value, won, price]), history, days)
    alone = _exceeds(_PLAUSIBLE_ALONE, np.array([value, won, 0 * won]), history, days)
    return beyond_price | alone


def warning(column: str) -> str:
    return (
        f"{column} predicts results better than any pre-match figure plausibly can, "
        "so it probably leaks the future; check when its values were recorded"
    )


def _exceeds(limit: float, series: Floats, history: History, days: Ints) -> Flags:
    """Whether two series, allowing for a third, are correlated well beyond `limit`."""
    rows = np.flatnonzero(~np.isnan(series).any(axis=0))
    if len(rows) < _FEWEST_MATCHES:
        return np.zeros(len(days), bool)
    sizes, place = np.unique(pool_sizes(history.days[rows], days), return_inverse=True)
    sizes = np.maximum(sizes, 1)
    series = series[:, rows] - series[:, rows[:1]]
    means = running_means(series, sizes)
    covariance = running_means(series[:, None] * series, sizes) - means[:, None] * means
    left = covariance[:2, :2] - covariance[:2, 2, None] * covariance[2, :2] / (
        covariance[2, 2] + 1e-12
    )
    correlation = abs(left[0, 1]) / np.sqrt(np.maximum(left[0, 0] * left[1, 1], 1e-300))
    has_own_spread = left[0, 0] > 1e-9 * covariance[0, 0]
    found: Flags = (
        (correlation - 2 / sizes**0.5 > limit) & (sizes >= _FEWEST_MATCHES) & has_own_spread
    )
    return found[place]
