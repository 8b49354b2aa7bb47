"""Targets that books offer: one selection, and the result as its three."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.record import softened
from knnbet.forecast import estimates
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.losses import Losses, class_losses, event_losses, softened_shares
from knnbet.forecast.targets.base import Target
from knnbet.forecast.targets.columns import yes_or_no
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.events import event_outcomes
from knnbet.matches.table import History

_A_RESULT = "a result (H, D or A)"


@dataclass(frozen=True)
class Event(Target):
    """A selection that wins or loses. Its outcome is 1 or 0."""

    is_binary = True

    def read_outcomes(self, history: History) -> Floats:
        """From the score, or else from a column with the target's name."""
        known = event_outcomes(history, self.subject)
        return np.where(np.isnan(known), yes_or_no(history, self.name), known)

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.count(ballot, outcomes.take(ballot.found.rows) == 1)

    def forecast(self, parts: list[Estimates]) -> Floats:
        return softened(parts[0].probability, parts[0].neighbours)

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        return softened(parts[0].share, parts[0].neighbours)

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return event_losses(forecast, truth)


@dataclass(frozen=True)
class Outcome(Event):
    """A home win, a draw or an away win."""

    needs = _A_RESULT


@dataclass(frozen=True)
class Result(Target):
    """Home, draw and away, adding up to one. Its outcome is a place among those."""

    needs = _A_RESULT

    @property
    def parts(self) -> tuple[Target, ...]:
        return tuple(replace(outcome, of_result=True) for outcome in OUTCOMES)

    def read_outcomes(self, history: History) -> Floats:
        places = {"H": 0, "D": 1, "A": 2}
        return history.categories("result").read(lambda letter: places.get(letter, np.nan))

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.vote(ballot, outcomes, len(self.labels))

    def forecast(self, parts: list[Estimates]) -> Floats:
        return np.stack([part.probability for part in parts], axis=1)

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        counts = np.stack([part.share for part in parts], axis=1)
        shares = softened_shares(counts, parts[0].neighbours)
        whole: Floats = shares / shares.sum(axis=1, keepdims=True)
        return whole

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return class_losses(forecast, truth)


OUTCOMES = HOME_WIN, DRAW, AWAY_WIN = (
    Outcome("home_win", "Home win", selection="home"),
    Outcome("draw", "Draw", selection="draw"),
    Outcome("away_win", "Away win", selection="away"),
)
RESULT = Result("result", "Result", labels=RESULT_MARKET)
