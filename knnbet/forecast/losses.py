"""Scoring rules: each gives a loss for each match, and lower is better."""

import numpy as np

from knnbet.arrays import Floats, one_hot

#: The losses by the name of their rule. The first is the one that decides.
Losses = dict[str, Floats]

_LEAST_PROBABILITY = 1e-6


def main_loss(losses: Losses) -> Floats:
    return next(iter(losses.values()))


def log_loss(probability: Floats, truth: Floats) -> Floats:
    """`-(y log p + (1 - y) log(1 - p))`, where y is the result or a sharper probability of it."""
    p = np.clip(probability, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return -(truth * np.log(p) + (1 - truth) * np.log1p(-p))


def event_losses(probability: Floats, won: Floats) -> Losses:
    return {"log_loss": log_loss(probability, won), "brier": (probability - won) ** 2}


def class_losses(shares: Floats, label: Floats, vote: Floats | None = None) -> Losses:
    """`shares` has shape (matches, classes). The vote is the largest share unless it is given."""
    happened = one_hot(label, shares.shape[1]).T
    given = (shares * happened).sum(axis=1)
    wrong = (shares.argmax(axis=1) if vote is None else vote) != label
    return {
        "log_loss": -np.log(np.maximum(given, _LEAST_PROBABILITY)),
        "brier": ((shares - happened) ** 2).sum(axis=1),
        "error_rate": np.where(np.isnan(given), np.nan, wrong),
    }


def number_losses(prediction: Floats, value: Floats) -> Losses:
    return {"squared_error": (prediction - value) ** 2, "absolute_error": abs(prediction - value)}


def softened_shares(shares: Floats, counts: Floats) -> Floats:
    """Where a class got no votes, half a vote more for each, so that its log loss is finite."""
    padded = (shares * counts[:, None] + 0.5) / (counts[:, None] + 0.5 * shares.shape[1])
    return np.where((shares == 0).any(axis=1, keepdims=True), padded, shares)
