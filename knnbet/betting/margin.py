"""Probabilities from odds."""

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.odds import LONGEST_PRICE

# What the implied probabilities of a sound book add up to.
_LOWEST_TOTAL, _LOWEST_TWO_WAY_TOTAL, HIGHEST_TOTAL = 0.95, 0.985, 1.3
_NEWTON_STEPS = 4
# A back and a lay price are tight if they are within either of these: as logits, or in probability.
_TIGHT_LOGITS, _TIGHT_POINTS = 0.1, 0.02


def logit(probability: Floats) -> Floats:
    return np.log(probability / (1 - probability))


def expit(log_odds: Floats) -> Floats:
    probability: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return probability


def decimal_prices(values: Floats) -> Floats:
    """Numbers as decimal odds: negative ones are American, and what is no price is NaN."""
    prices = np.where(values <= -100, 1 + 100 / np.maximum(-values, 100), values)
    return np.where((prices > 1) & (prices <= LONGEST_PRICE), prices, np.nan)


def book_total(prices: Floats) -> Floats:
    """The sum of implied probabilities over the first axis, leaving out missing prices."""
    total: Floats = np.fmax(1 / prices, 0).sum(axis=0)
    return total


def remove_margin(prices: Floats) -> Floats:
    """Fair probabilities by the power method: `(1 / price) ** t`, with t making them add up to 1.

    `prices` has shape (outcomes, matches). An outcome without a price, such as the draw in a
    two-way sport, takes no part and stays NaN.
    """
    quoted = ~np.isnan(prices)
    logs = -np.log(np.where(quoted, prices, 1))
    power = np.ones(prices.shape[1])
    # Newton's method on the log of the total, which is all but linear in t. The step count is
    # fixed so that a match's answer does not depend on which others are solved with it.
    for _ in range(_NEWTON_STEPS):
        shares = np.where(quoted, np.exp(logs * power), 0)
        total = shares.sum(axis=0)
        power -= total * np.log(total) / (shares * logs).sum(axis=0)
    shares = np.where(quoted, np.exp(logs * power), 0)
    return np.where(quoted, shares / shares.sum(axis=0), np.nan)


def is_sound(prices: Floats, highest: Floats | float = HIGHEST_TOTAL) -> Flags:
    """Whether each set of (home, draw, away) prices is whole and adds up as a real book does.

    A two-way market has no middle price. Its floor is higher, so that a three-way book that has
    lost its draw does not pass for one.
    """
    total = book_total(prices)
    lowest = np.where(np.isnan(prices[1]), _LOWEST_TWO_WAY_TOTAL, _LOWEST_TOTAL)
    sound: Flags = ~np.isnan(prices[0] + prices[2]) & (total >= lowest) & (total <= highest)
    return sound


def middle_if_tight(back: Floats, lay: Floats) -> Floats:
    """The chance between an exchange's two prices, or NaN if they are too far apart to say."""
    backed, laid = 1 / back, 1 / lay
    is_close = (logit(backed) - logit(laid) <= _TIGHT_LOGITS) | (backed - laid <= _TIGHT_POINTS)
    return np.where(is_close & (back <= lay), (backed + laid) / 2, np.nan)
