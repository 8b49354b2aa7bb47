"""What a set of bets made, and how much of that could be luck."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.record import Z95
from knnbet.betting.value import Bet
from knnbet.evaluation.scoring import Average

VALUE_BETS, POSITIVE_EV, STAKED = "value", "positive EV", "Kelly stakes"
PLAIN_BETS, MARKET_BETS = "plain count", "market alone"

_SIMULATED_UP_TO = 100
_SIMULATIONS = 4_000


@dataclass(frozen=True)
class Returns:
    """Yield and EV are per unit staked, after commission. `closing_ev` is at the fair close."""

    bets: int
    strike_rate: float
    staked: float
    profit: float
    yield_: Average
    drawdown: float
    claimed_ev: float
    closing_ev: Average | None
    chance_with_no_edge: float
    bets_needed: int | None


@dataclass(frozen=True)
class Ledger:
    """A stake on each match in date order, 0 where there was no bet. `won` is of the outcome."""

    bet: Bet[Floats]
    stakes: Floats
    probability: Floats
    won: Floats
    close: Floats
    days: Ints

    def placed(self, among: Ints | None = None) -> "Ledger":
        """Just the matches that had a bet."""
        rows = np.flatnonzero(self.stakes) if among is None else among[self.stakes[among] > 0]
        bet = Bet(self.bet.side, self.bet.price[rows], self.bet.commission[rows])
        figures = self.stakes[rows], self.probability[rows], self.won[rows], self.close[rows]
        return Ledger(bet, *figures, self.days[rows])

    def on(self, chosen: Flags, probability: Floats) -> "Ledger":
        return replace(self, stakes=chosen.astype(float), probability=probability)

    @property
    def profits(self) -> Floats:
        return np.where(self.stakes > 0, self.stakes * self.bet.ev(self.won), 0)

    @property
    def variances(self) -> Floats:
        """Each bet's variance if its price, after commission, were exactly fair."""
        return self.stakes**2 * self.bet.gain * self.bet.liability

    def returns(self, among: Ints | None = None) -> Returns | None:
        bets = self.placed(among)
        if not len(bets.stakes):
            return None
        staked, profit = float(bets.stakes.sum()), float(bets.profits.sum())
        error = float(bets.variances.sum()) ** 0.5 / staked
        made = Average.around(profit / staked, error)
        worst = -float(bets.stakes @ bets.bet.liability) / staked
        day_ends = np.append(bets.days[1:] != bets.days[:-1], True)
        balance = np.append(0, np.cumsum(bets.profits)[day_ends])
        closed = ~np.isnan(bets.close)
        at_close = (bets.stakes * bets.bet.ev(bets.close))[closed]
        return Returns(
            bets=len(bets.stakes),
            strike_rate=float(bets.bet.chance(bets.won).mean()),
            staked=staked,
            profit=profit,
            yield_=replace(made, low=max(made.low, worst)),
            drawdown=float((np.maximum.accumulate(balance) - balance).max()),
            claimed_ev=float(bets.stakes @ bets.bet.ev(bets.probability)) / staked,
            closing_ev=Average.of(at_close / bets.stakes[closed].mean()) if closed.any() else None,
            chance_with_no_edge=bets._chance_of(profit),
            bets_needed=math.ceil(len(bets.stakes) * (Z95 * error * staked / profit) ** 2)
            if abs(profit) > 1e-9
            else None,
        )

    def _chance_of(self, profit: float) -> float:
        """The chance of making at least this much with no edge; simulated when bets are few."""
        if len(self.stakes) > _SIMULATED_UP_TO:
            return math.erfc(profit / math.sqrt(2 * self.variances.sum())) / 2
        draws = np.random.default_rng(0).random((_SIMULATIONS, len(self.stakes)), np.float32)
        swing = self.stakes * (self.bet.gain + self.bet.liability)
        profits = (draws < self.bet.fair_chance) @ swing - self.stakes @ self.bet.liability
        return (int((profits >= profit - 1e-9).sum()) + 1) / (_SIMULATIONS + 1)
