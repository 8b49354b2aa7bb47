"""How much a record of so many wins in so many matches proves."""

import math

from knnbet.betting.value import Number, Side, choose

Z95 = 1.959963984540054


def softened(share: Number, count: Number) -> Number:
    """The share, with half a win and half a loss added if the record is all one way."""
    one_way = (share <= 0) | (share >= 1)
    soft: Number = choose(one_way, (share * count + 0.5) / (count + 1), share)
    return soft


def standard_error(share: Number, count: Number) -> Number:
    """`sqrt(p (1 - p) / n)`, softened so that it is never zero."""
    p = softened(share, count)
    error: Number = (p * (1 - p) / count) ** 0.5
    return error


def wilson_interval(share: Number, count: Number) -> tuple[Number, Number]:
    """Wilson's 95% interval for a share."""
    spread = Z95 * (Z95**2 + 4 * count * share * (1 - share)) ** 0.5

    # The usual formula, rearranged so that its ends are exactly 0 and 1 for a one-way record.
    def lower(p: Number) -> Number:
        end: Number = 2 * count * p * p / (2 * count * p + Z95**2 + spread)
        return end

    return lower(share), 1 - lower(1 - share)


def chance_if_fair(wins: int, count: int, price: float, side: Side) -> float:
    """The exact binomial chance of a record this good for the bet, if the price were fair."""
    log_win, log_loss = -math.log(price), math.log1p(-1 / price)

    def exactly(n: int) -> float:
        ways = math.lgamma(count + 1) - math.lgamma(n + 1) - math.lgamma(count - n + 1)
        return math.exp(ways + n * log_win + (count - n) * log_loss)

    as_good = range(wins, count + 1) if side == "back" else range(wins + 1)
    return min(1.0, math.fsum(map(exactly, as_good)))
