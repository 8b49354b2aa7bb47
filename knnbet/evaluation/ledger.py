"""What a set of bets made, and how much of that could be luck."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import Payoff, payoff
from knnbet.betting.record import Z95
from knnbet.betting.scorelines import goal_chances
from knnbet.betting.value import Bet
from knnbet.evaluation.scoring import Average
from knnbet.matches.columns import Categories

VALUE_BETS, POSITIVE_EV, STAKED = "value", "positive EV", "Kelly stakes"
PLAIN_BETS, MARKET_BETS = "plain count", "market alone"

_SIMULATED_UP_TO = 100
_SIMULATIONS = 4_000
_ROUNDING = 1e-9


_USUAL_GOALS, _GOAL_COUNTS = (1.5, 1.2), 7
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class Returns:
    """Yield and EV are per unit staked, after commission. `closing_ev` is at the fair close."""

    bets: int
    matches: int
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
class Account:
    """What sets an account's bets apart: several can be on one match, and share a commission.

    `matches` has a number for each bet's match, and `profits` what each made in the end.
    """

    matches: Ints
    selections: Categories
    profits: Floats

    def __getitem__(self, rows: Ints) -> "Account":
        return Account(self.matches[rows], self.selections[rows], self.profits[rows])


@dataclass(frozen=True)
class Ledger:
    """Stakes in date order, 0 where there was no bet. Without an `account`, one for each match.

    Each payoff is that of backing the selection: as it was `forecast`, as it turned out, and as
    the fair closing prices expected.
    """

    bets: Bet[Floats]
    stakes: Floats
    forecast: Payoff[Floats]
    outcome: Payoff[Floats]
    close: Payoff[Floats]
    days: Ints
    account: Account | None = None

    def placed(self, among: Ints | None = None) -> "Ledger":
        """Just the rows that had a bet."""
        rows = np.flatnonzero(self.stakes) if among is None else among[self.stakes[among] > 0]
        forecast, outcome, close = (
            Payoff(p.win[rows], p.push[rows]) for p in (self.forecast, self.outcome, self.close)
        )
        days, account = self.days[rows], self.account[rows] if self.account else None
        bets = Bet(
            np.broadcast_to(self.bets.side, len(self.days))[rows],
            self.bets.price[rows],
            self.bets.commission[rows],
        )
        return Ledger(bets, self.stakes[rows], forecast, outcome, close, days, account)

    def closed(self) -> "Ledger":
        """Just the bets that have a closing price."""
        return self.placed(np.flatnonzero(~np.isnan(self.close.win)))

    def on(self, chosen: Flags, forecast: Payoff[Floats]) -> "Ledger":
        return replace(self, stakes=chosen.astype(float), forecast=forecast)

    def worth(self, payoff: Payoff[Floats]) -> Floats:
        """What each stake makes under a payoff."""
        return np.where(self.stakes > 0, self.stakes * self.bets.ev(payoff.win, payoff.push), 0)

    @cached_property
    def profits(self) -> Floats:
        return self.account.profits if self.account else self.worth(self.outcome)

    def by_match(self, figures: Floats) -> Floats:
        """The sum of a figure over each match's bets, since only matches are independent."""
        if self.account is None:
            return figures
        match = np.unique(self.account.matches, return_inverse=True)[1]
        return np.bincount(match, figures).astype(float)

    @cached_property
    def variances(self) -> Floats:
        """Each bet's variance if its price, after commission, were exactly fair."""
        own = self.stakes**2 * self.bets.gain * self.bets.liability * (1 - self.forecast.push)
        if self.account is None:
            return own
        swings = np.where(self.bets.laid, -np.sqrt(own), np.sqrt(own))
        return joint_variances(swings, self.account.selections, self.account.matches)

    def returns(self, among: Ints | None = None) -> Returns | None:
        placed = self.placed(among)
        if not len(placed.stakes):
            return None
        staked, profit = float(placed.stakes.sum()), float(placed.profits.sum())
        error = float(placed.variances.sum()) ** 0.5 / staked
        made = Average.around(profit / staked, error)
        worst = -float(placed.stakes @ placed.bets.liability) / staked
        day_ends = np.append(placed.days[1:] != placed.days[:-1], True)
        balance = np.append(0, np.cumsum(placed.profits)[day_ends])
        matches = len(placed.by_match(placed.stakes))
        return Returns(
            bets=len(placed.stakes),
            matches=matches,
            strike_rate=float((placed.profits > 0).mean()),
            staked=staked,
            profit=profit,
            yield_=replace(made, low=max(made.low, worst)),
            drawdown=float((np.maximum.accumulate(balance) - balance).max()),
            claimed_ev=float(placed.worth(placed.forecast).sum()) / staked,
            closing_ev=placed.closed()._closing_ev(),
            chance_with_no_edge=placed._chance_of(
                profit, are_independent=matches == len(placed.stakes)
            ),
            bets_needed=math.ceil(len(placed.stakes) * (Z95 * error * staked / profit) ** 2)
            if abs(profit) > _ROUNDING
            else None,
        )

    def _closing_ev(self) -> Average | None:
        if not len(self.stakes):
            return None
        return Average.of(self.by_match(self.worth(self.close)) / self.by_match(self.stakes).mean())

    def _chance_of(self, profit: float, are_independent: bool) -> float:
        """The chance of making at least this much with no edge; simulated when bets are few."""
        if len(self.stakes) > _SIMULATED_UP_TO or self.forecast.push.any() or not are_independent:
            spread = max(math.sqrt(2 * self.variances.sum()), _ROUNDING)
            return math.erfc(profit / spread) / 2
        draws = np.random.default_rng(0).random((_SIMULATIONS, len(self.stakes)), np.float32)
        risked = self.stakes * self.bets.liability
        swing = self.stakes * self.bets.gain + risked
        profits = (draws < risked / swing) @ swing - risked.sum()
        return (int((profits >= profit - _ROUNDING).sum()) + 1) / (_SIMULATIONS + 1)


def joint_variances(swings: Floats, selections: Categories, matches: Ints) -> Floats:
    """Each bet's share of the variance of all the bets on its match.

    `swings` are the bets' own standard deviations, negative for lays. Two selections are as
    correlated as they are in an ordinary football match. One that is blank, or is not a football
    bet, is taken to move with all the others, which can only overstate luck.
    """
    match = np.unique(matches, return_inverse=True)[1]
    patterns = np.array([_pattern(selection) for selection in selections.labels])
    is_known = np.count_nonzero(patterns, axis=1)[selections.codes] > 0
    known = sum(np.bincount(match, swings * cell[selections.codes]) ** 2 for cell in patterns.T)
    joint = (np.sqrt(known) + np.bincount(match, np.where(is_known, 0, abs(swings)))) ** 2
    apart = np.bincount(match, swings**2)
    shares: Floats = swings**2 * (joint / np.where(apart > 0, apart, 1))[match]
    return shares


def _pattern(selection: str) -> Floats:
    """A vector over scores whose product with another selection's is their correlation."""
    home, away = np.divmod(np.arange(_GOAL_COUNTS**2.0), _GOAL_COUNTS)
    if not selection:
        return np.zeros(len(home))
    chances = np.outer(*goal_chances(np.array(_USUAL_GOALS), _GOAL_COUNTS).T).ravel()
    points = payoff(selection, home, away).points
    pattern = (points - np.average(points, weights=chances)) * np.sqrt(chances)
    spread = np.linalg.norm(pattern)
    return pattern / spread if spread > _LEAST_SPREAD else np.zeros(len(home))
