"""How much to stake."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints

_SOFTNESS = np.geomspace(1e-2, 1e-6, 16).tolist()  # Shares of the bankroll, one for each step.
_STEP_LENGTHS = (1.0, 0.4, 0.1)
_RIDGE = 1e-9  # Lets two bets be the very same.
_MOST_AT_RISK = 0.999


@dataclass(frozen=True)
class Staking:
    """Fractional Kelly. The caps are shares of the bankroll, and bound the money at risk."""

    bankroll: float
    kelly: float = 0.25
    max_bet: float = 0.02
    max_day: float = 0.10
    min_stake: float = 1.0

    def stakes(self, kelly: Floats, liability: Floats, matches: Ints, days: Ints) -> Floats:
        """The backer's stake on each bet, rounded down to a hundredth, from its full Kelly share.

        The bets on one match can all lose together, so they share the cap on one bet.
        """
        risk = _capped(_capped(self.kelly * kelly, matches, self.max_bet), days, self.max_day)
        return np.floor(np.round(100 * self.bankroll * risk / liability, 6)) / 100


def _capped(risks: Floats, groups: Ints, cap: float) -> Floats:
    """Risks shrunk together wherever those of a group add up to more than the cap."""
    group = np.unique(groups, return_inverse=True)[1]
    capped: Floats = risks * cap / np.maximum(np.bincount(group, risks)[group], cap)
    return capped


def joint_kelly(chances: Floats, returns: Floats, rates: Floats, pools: Ints) -> Floats:
    """The shares of a bankroll to risk on each match's bets, for the fastest expected growth.

    `chances` has shape (matches, scores), and `returns` (matches, bets, scores): what one unit at
    risk makes before commission. `rates` and `pools` have shape (matches, bets). Commission is
    charged on the net winnings of the bets that are in one pool.
    """
    together = (pools[:, :, None] == pools[:, None, :]).astype(float)
    weights, charge = chances[:, None], rates[..., None] / together.sum(axis=2, keepdims=True)

    def wealth(shares: Floats, softness: float) -> Floats:
        gross = shares[..., None] * returns
        net = together @ gross
        winnings = (net + np.hypot(net, softness) - softness) / 2
        after: Floats = 1 + (gross - charge * winnings).sum(axis=1)
        return after

    # Commission bends the growth sharply where a pool breaks even, which would stall Newton's
    # method. So the bend is rounded at first, and made sharper step by step.
    shares = np.zeros(rates.shape)
    for softness in _SOFTNESS:
        net, after = together @ (shares[..., None] * returns), wealth(shares, softness)[:, None]
        reach = np.hypot(net, softness)
        marginal = returns * (1 - rates[..., None] * (1 + net / reach) / 2) / after
        bend = rates[..., None] * softness**2 / (2 * reach**3 * after)
        slope = (weights * marginal).sum(axis=2)
        curvature = (weights * marginal) @ marginal.mT + together * (
            (weights * bend * returns) @ returns.mT
        )
        free = (shares > 0) | (slope > 0)
        # A bet with no stake that the step would take below zero is held, and the step found again.
        step = _step(curvature, slope, free)
        while (held := free & (shares == 0) & (step < 0)).any():
            free &= ~held
            step = _step(curvature, slope, free)
        tried = [shares, *(_allowed(shares + length * step) for length in _lengths(shares, step))]
        growth = [(chances * np.log(wealth(each, softness))).sum(axis=1) for each in tried]
        shares = np.array(tried)[np.argmax(growth, axis=0), np.arange(len(shares))]
    return shares


def _step(curvature: Floats, slope: Floats, free: Flags) -> Floats:
    """Newton's step for the bets that are `free`, with the others held."""
    identity = np.eye(free.shape[1])
    system = np.where(free[:, :, None] & free[:, None, :], curvature + _RIDGE * identity, identity)
    step: Floats = np.linalg.solve(system, np.where(free, slope, 0)[..., None])[..., 0]
    return step


def _lengths(shares: Floats, step: Floats) -> list[Floats]:
    """The longest step that takes no stake below zero, and some fixed ones."""
    room = np.divide(shares, -step, out=np.ones_like(shares), where=step < 0)
    longest = np.minimum(room.min(axis=1, keepdims=True), 1)
    return [longest, *(np.full_like(longest, length) for length in _STEP_LENGTHS)]


def _allowed(shares: Floats) -> Floats:
    shares = np.where(shares > _RIDGE, shares, 0)
    total = shares.sum(axis=1, keepdims=True)
    allowed: Floats = shares * _MOST_AT_RISK / np.maximum(total, _MOST_AT_RISK)
    return allowed
