"""What a set of bets made, and how much of that could be luck."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import Payoff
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
    """A stake on each match in date order, 0 where there was no bet.

    Each payoff is that of backing the selection: as it was `forecast`, as it turned out, and as
    the fair closing prices expected.
    """

    bet: Bet[Floats]
    stakes: Floats
    forecast: Payoff[Floats]
    outcome: Payoff[Floats]
    close: Payoff[Floats]
    days: Ints

    def placed(self, among: Ints | None = None) -> "Ledger":
        """Just the matches that had a bet."""
        rows = np.flatnonzero(self.stakes) if among is None else among[self.stakes[among] > 0]
        bet = Bet(self.bet.side, self.bet.price[rows], self.bet.commission[rows])
        payoffs = (
            Payoff(p.win[rows], p.push[rows]) for p in (self.forecast, self.outcome, self.close)
        )
        forecast, outcome, close = payoffs
        return Ledger(bet, self.stakes[rows], forecast, outcome, close, self.days[rows])

    def on(self, chosen: Flags, forecast: Payoff[Floats]) -> "Ledger":
        return replace(self, stakes=chosen.astype(float), forecast=forecast)

    def worth(self, payoff: Payoff[Floats]) -> Floats:
        """What each stake makes under a payoff."""
        return np.where(self.stakes > 0, self.stakes * self.bet.ev(payoff.win, payoff.push), 0)

    @property
    def profits(self) -> Floats:
        return self.worth(self.outcome)

    @property
    def variances(self) -> Floats:
        """Each bet's variance if its price, after commission, were exactly fair."""
        return self.stakes**2 * self.bet.gain * self.bet.liability * (1 - self.forecast.push)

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
        closed = ~np.isnan(bets.close.win)
        at_close = bets.worth(bets.close)[closed]
        return Returns(
            bets=len(bets.stakes),
            strike_rate=float((bets.profits > 0).mean()),
            staked=staked,
            profit=profit,
            yield_=replace(made, low=max(made.low, worst)),
            drawdown=float((np.maximum.accumulate(balance) - balance).max()),
            claimed_ev=float(bets.worth(bets.forecast).sum()) / staked,
            closing_ev=Average.of(at_close / bets.stakes[closed].mean()) if closed.any() else None,
            chance_with_no_edge=bets._chance_of(profit),
            bets_needed=math.ceil(len(bets.stakes) * (Z95 * error * staked / profit) ** 2)
            if abs(profit) > 1e-9
            else None,
        )

    def _chance_of(self, profit: float) -> float:
        """The chance of making at least this much with no edge; simulated when bets are few."""
        if len(self.stakes) > _SIMULATED_UP_TO or self.forecast.push.any():
            return math.erfc(profit / math.sqrt(2 * self.variances.sum())) / 2
        draws = np.random.default_rng(0).random((_SIMULATIONS, len(self.stakes)), np.float32)
        swing = self.stakes * (self.bet.gain + self.bet.liability)
        profits = (draws < self.bet.fair_chance) @ swing - self.stakes @ self.bet.liability
        return (int((profits >= profit - 1e-9).sum()) + 1) / (_SIMULATIONS + 1)
