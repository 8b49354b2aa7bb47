"""How sure a difference between two forecasts is, and how well one is calibrated."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Floats, groups
from knnbet.betting.record import Z95, wilson_interval

_ROUNDING = 1e-9  # As a share of a loss.


@dataclass(frozen=True)
class Average:
    """A mean over matches, with its standard error and 95% interval."""

    mean: float
    error: float
    low: float
    high: float

    @classmethod
    def around(cls, mean: float, error: float) -> "Average":
        return cls(mean, error, mean - Z95 * error, mean + Z95 * error)

    @classmethod
    def of(cls, values: Floats) -> "Average":
        """Leaves out NaN. With fewer than two values nothing is known of the error."""
        known = values[~np.isnan(values)]
        error = float(known.std(ddof=1)) / len(known) ** 0.5 if len(known) > 1 else np.nan
        return cls.around(float(known.mean()) if len(known) else np.nan, error)

    @classmethod
    def of_gaps(cls, losses: Floats, others: Floats) -> "Average":
        """How much greater some losses are than others on the same matches.

        Two forecasts that are the same can still differ by rounding, and steadily enough to pass
        a test of significance. Such gaps count as none.
        """
        gaps = losses - others
        return cls.of(np.where(abs(gaps) <= _ROUNDING * abs(others), 0, gaps))


@dataclass(frozen=True)
class Calibration:
    """Matches with about one forecast, and how often the outcome came."""

    matches: int
    forecast: float
    observed: float
    low: float
    high: float


def move_foreseen(probability: Floats, market: Floats, close: Floats) -> float | None:
    """`1 - mean((p - close) ** 2) / mean((market - close) ** 2)`."""
    known = ~np.isnan(probability + market + close)
    whole_move = float(((market - close)[known] ** 2).sum())
    return 1 - float(((probability - close)[known] ** 2).sum()) / whole_move if whole_move else None


def weight_in_blend(forecast: Floats, benchmark: Floats, truth: Floats) -> Average:
    """The w for which `benchmark + w * (forecast - benchmark)` has the least squared error.

    This is an encompassing regression: w is 0 if the forecast knows nothing that the benchmark
    does not. Each array has shape (classes, matches). Whatever a cubic in the benchmark explains
    is taken out first, so that merely rescaling it earns nothing. The error is that under w = 0,
    with each match's own variance.
    """
    gaps, misses = np.array([forecast - benchmark, truth - benchmark])
    for gap, miss, figure in zip(gaps, misses, benchmark, strict=True):
        curve = np.vander((figure - figure.mean()) / (figure.std() or 1), 4)
        for series in (gap, miss):
            series -= curve @ np.linalg.lstsq(curve, series)[0]
    spread, products = float((gaps**2).sum()), (gaps * misses).sum(axis=0)
    if spread <= _ROUNDING**2 * float((benchmark**2).sum()):
        return Average.around(np.nan, np.nan)
    return Average.around(float(products.sum()) / spread, float(np.linalg.norm(products)) / spread)


def calibration(probability: Floats, won: Floats) -> list[Calibration]:
    """In bands ten points wide."""
    bands = []
    for _, rows in groups(np.minimum(probability * 10, 9).astype(np.int8)):
        observed = float(won[rows].mean())
        low, high = wilson_interval(observed, float(len(rows)))
        bands.append(Calibration(len(rows), float(probability[rows].mean()), observed, low, high))
    return bands
