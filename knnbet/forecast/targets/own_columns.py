"""Targets that are a column of the history: labels, yes or no, and numbers."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.record import softened
from knnbet.forecast import estimates
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.losses import (
    Losses,
    class_losses,
    event_losses,
    number_losses,
    softened_shares,
)
from knnbet.forecast.targets.base import Target
from knnbet.matches.names import GOALS, YES_OR_NO
from knnbet.matches.spelling import folded
from knnbet.matches.table import History
from knnbet.neighbours.pools import running_means


def yes_or_no(history: History, column: str) -> Floats:
    """1 for a yes and 0 for a no, in any usual spelling."""
    return history.categories(column).read(lambda text: YES_OR_NO.get(folded(text), np.nan))


@dataclass(frozen=True)
class Labels(Target):
    """A majority vote. Its outcome is a place among the labels."""

    def read_outcomes(self, history: History) -> Floats:
        places = {folded(label): place for place, label in enumerate(self.labels)}
        return history.categories(self.name).read(lambda text: places.get(folded(text), np.nan))

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.vote(ballot, outcomes, len(self.labels))

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        return softened_shares(parts[0].classes, parts[0].neighbours)

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return class_losses(forecast, truth, vote)


@dataclass(frozen=True)
class YesOrNo(Target):
    """Two labels, the no and then the yes. The probability is that of the yes."""

    is_binary = True

    def read_outcomes(self, history: History) -> Floats:
        return yes_or_no(history, self.name)

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.vote(ballot, outcomes, classes=2, yes=1)

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        return softened(parts[0].share, parts[0].neighbours)

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        wrong = (forecast > 0.5 if vote is None else vote) != truth
        error_rate = np.where(np.isnan(forecast), np.nan, wrong)
        return event_losses(forecast, truth) | {"error_rate": error_rate}


@dataclass(frozen=True)
class Number(Target):
    """The neighbours' mean."""

    def read_outcomes(self, history: History) -> Floats:
        return history.numbers(self.name)

    def base_rates(self, outcomes: Floats, sizes: Ints) -> Floats:
        return running_means(outcomes, sizes)

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.mean(ballot, outcomes)

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        return parts[0].prediction

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return number_losses(forecast, truth)


@dataclass(frozen=True)
class TotalGoals(Number):
    def read_outcomes(self, history: History) -> Floats:
        return history.numbers(GOALS[0]) + history.numbers(GOALS[1])
