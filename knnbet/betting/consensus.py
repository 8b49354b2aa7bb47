"""One market from many books' readings of it.

Variances are on the logit scale. Sums run within a market, so no market depends on the others.
"""

from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints

# The error that is one book's own, and that which it shares with its kind: soft, then sharp.
_OWN_NOISE, _SHARED_NOISE = np.array([0.002, 0.0006]), np.array([0.0018, 0.0003])
# A market moves by this variance in an hour, and by its multiple of the root of a longer time.
_DRIFT = 0.004
_SAME_TIME_HOURS = 0.25
_COHORT_RATIO = 4  # Readings whose ages are within this ratio have missed the same moves.
_WRONG_FROM = 0.04  # The squared distance from the middle at which a fresh reading has no say.
_WRONG_DRIFTS = 12
_WHOLE_VOTE = 1 << 20
_USUAL_TOTAL, _NEWTON_STEPS = 1.055, 6


class Quotes(NamedTuple):
    """Each book's fair `chances` in a market: shape (3, quotes), with 0 for no middle outcome.

    `hours` says when they were seen, and `prices` is the same for quotes with the same prices.
    """

    markets: Ints
    chances: Floats
    hours: Floats
    is_sharp: Flags
    firms: Ints
    prices: Ints

    def take(self, rows: Ints | Flags) -> "Quotes":
        return Quotes._make(column[..., rows] for column in self)


class Consensus(NamedTuple):
    """For each of the `markets` that has one: the chances, their variance and when they held."""

    markets: Ints
    chances: Floats
    noise: Floats
    hours: Floats


def consensus(quotes: Quotes) -> Consensus:
    """A mean of the books by precision, in which one that is far from the median has no say.

    A mean of fair chances is never above them all, so no book makes its own price look good. Two
    books that are far apart, with no third, make no market.
    """
    quotes = _one_of_each(quotes, quotes.firms)
    quotes = _one_of_each(quotes, quotes.prices)
    trust = _trust(quotes)
    quotes, trust = quotes.take(trust > 0), trust[trust > 0]
    markets, market = np.unique(quotes.markets, return_inverse=True)
    precision = _precision(quotes, market)
    weights = precision * trust
    shares = weights / np.bincount(market, weights)[market]
    chances = np.array([np.bincount(market, shares * row) for row in quotes.chances], float)
    scatter = np.bincount(market, shares**2 * _distance(quotes.chances, chances[:, market]))
    noise = 1 / np.bincount(market, precision) + scatter
    return Consensus(markets, chances, noise, largest_by(market, quotes.hours))


def with_usual_margin(chances: Floats) -> Floats:
    """The prices from which `remove_margin` gives these chances. A chance of 0 has no price."""
    logs = np.log(np.where(chances > 0, chances, np.nan))
    power = np.ones(chances.shape[1])
    for _ in range(_NEWTON_STEPS):
        implied = np.exp(logs * power)
        power -= (np.nansum(implied, axis=0) - _USUAL_TOTAL) / np.nansum(implied * logs, axis=0)
    prices: Floats = np.exp(-logs * power)
    return prices


def largest_by(groups: Ints, values: Floats) -> Floats:
    """The largest value in each group, for groups that are numbered from 0."""
    largest = np.full(groups.max(initial=-1) + 1, -np.inf)
    np.fmax.at(largest, groups, values)
    return largest


def _one_of_each(quotes: Quotes, twins: Ints) -> Quotes:
    """Of a market's twins, the freshest. A sharp book goes before one that copies it."""
    order = np.lexsort((quotes.prices, -quotes.hours, ~quotes.is_sharp, twins, quotes.markets))
    keys = np.array([quotes.markets, twins])[:, order]
    return quotes.take(order[np.diff(keys, prepend=-1).any(axis=0)])


def _age(quotes: Quotes, market: Ints) -> Floats:
    return largest_by(market, quotes.hours)[market] - quotes.hours


def _drift(age: Floats) -> Floats:
    drift: Floats = _DRIFT * np.sqrt(np.maximum(age - _SAME_TIME_HOURS, 0))
    return drift


def _precision(quotes: Quotes, market: Ints) -> Floats:
    """Books of one kind and age share an error, which no number of them makes smaller."""
    age, kind = _age(quotes, market), quotes.is_sharp.astype(int)
    cohort = np.ceil(np.log(np.maximum(age / _SAME_TIME_HOURS, 1)) / np.log(_COHORT_RATIO))
    labels = (market * (cohort.max(initial=0) + 1) + cohort) * 2 + kind
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    precision: Floats = 1 / (_OWN_NOISE[kind] + sizes[group] * (_SHARED_NOISE[kind] + _drift(age)))
    return precision


def _trust(quotes: Quotes) -> Floats:
    """Tukey's biweight of each quote's distance from the median, where time allows for some."""
    market = np.unique(quotes.markets, return_inverse=True)[1]
    drift = _drift(_age(quotes, market))
    # Sharp or soft, a fresh book has one vote, and none has more than the runner-up.
    votes = _precision(quotes._replace(is_sharp=np.zeros(len(market), bool)), market)
    votes /= largest_by(market, votes)[market]
    is_alone = (votes == 1) & (np.bincount(market, votes == 1)[market] == 1)
    runner_up = largest_by(market, np.where(is_alone, 0, votes))[market]
    votes = np.where(runner_up > 0, np.minimum(votes, runner_up), 1)
    whole_votes = np.ceil(votes * _WHOLE_VOTE).astype(np.int64)
    middle = np.array([_median(market, row, whole_votes) for row in (*quotes.chances, drift)])
    limit = _WRONG_FROM + _WRONG_DRIFTS * abs(drift - middle[3, market])
    distance = _distance(quotes.chances, (middle[:3] / middle[:3].sum(axis=0))[:, market])
    trust: Floats = np.maximum(1 - distance / limit, 0) ** 2
    return trust


def _median(market: Ints, values: Floats, votes: Ints) -> Floats:
    """Votes are whole numbers, so that a tie is exactly one."""
    order = np.lexsort((values, market))
    totals = np.bincount(market, votes).astype(np.int64)
    halves, reached = 2 * totals.cumsum() - totals, 2 * votes[order].cumsum()
    lower, upper = (order[np.searchsorted(reached, halves, side)] for side in ("left", "right"))
    median: Floats = (values[lower] + values[upper]) / 2
    return median


def _distance(chances: Floats, middle: Floats) -> Floats:
    """Pearson's squared distance, scaled to be that of the logits near evens."""
    distance: Floats = 4 * ((chances - middle) ** 2 / np.where(middle > 0, middle, 1)).sum(axis=0)
    return distance
