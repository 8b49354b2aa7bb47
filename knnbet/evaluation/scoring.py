"""Scoring rules, and how sure a difference between two forecasts is."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Floats, groups, one_hot
from knnbet.betting.record import Z95, wilson_interval

Losses = dict[str, Floats]
_SUREST = 1e-6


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


@dataclass(frozen=True)
class Calibration:
    """Matches with about one forecast, and how often the outcome came."""

    matches: int
    forecast: float
    observed: float
    low: float
    high: float


def log_loss(probability: Floats, truth: Floats) -> Floats:
    """`-(y log p + (1 - y) log(1 - p))`, where y is the result or a sharper probability of it."""
    p = np.clip(probability, _SUREST, 1 - _SUREST)
    return -(truth * np.log(p) + (1 - truth) * np.log1p(-p))


def event_losses(probability: Floats, won: Floats) -> Losses:
    return {"log_loss": log_loss(probability, won), "brier": (probability - won) ** 2}


def class_losses(shares: Floats, label: Floats, vote: Floats | None = None) -> Losses:
    """`shares` has shape (matches, classes). The vote is the largest share unless it is given."""
    happened = one_hot(label, shares.shape[1]).T
    given = (shares * happened).sum(axis=1)
    wrong = (shares.argmax(axis=1) if vote is None else vote) != label
    return {
        "log_loss": -np.log(np.maximum(given, _SUREST)),
        "brier": ((shares - happened) ** 2).sum(axis=1),
        "error_rate": np.where(np.isnan(given), np.nan, wrong),
    }


def number_losses(prediction: Floats, value: Floats) -> Losses:
    return {"squared_error": (prediction - value) ** 2, "absolute_error": abs(prediction - value)}


def softened_shares(shares: Floats, counts: Floats) -> Floats:
    """Where a class got no votes, half a vote more for each, so that its log loss is finite."""
    padded = (shares * counts[:, None] + 0.5) / (counts[:, None] + 0.5 * shares.shape[1])
    return np.where((shares == 0).any(axis=1, keepdims=True), padded, shares)


def move_foreseen(probability: Floats, market: Floats, close: Floats) -> float | None:
    """`1 - mean((p - close) ** 2) / mean((market - close) ** 2)`."""
    known = ~np.isnan(probability + market + close)
    whole_move = float(((market - close)[known] ** 2).sum())
    return 1 - float(((probability - close)[known] ** 2).sum()) / whole_move if whole_move else None


def calibration(probability: Floats, won: Floats) -> list[Calibration]:
    """In bands ten points wide."""
    bands = []
    for _, rows in groups(np.minimum(probability * 10, 9).astype(np.int8)):
        observed = float(won[rows].mean())
        low, high = wilson_interval(observed, float(len(rows)))
        bands.append(Calibration(len(rows), float(probability[rows].mean()), observed, low, high))
    return bands
