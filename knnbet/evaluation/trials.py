"""Trying settings on a fixed set of past matches, through the same engine as every forecast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.evaluation.scoring import Average
from knnbet.forecast.closing import fair_close
from knnbet.forecast.engine import Variant, estimate
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.losses import log_loss, main_loss
from knnbet.forecast.plan import Plan
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.own_columns import Number
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.choosing import one_target
from knnbet.pricing.offers import Terms, offer_for

_CLEAR_GAIN = 2.0  # Standard errors.


@dataclass(frozen=True)
class Trial:
    """Some settings, and their loss on each match; NaN where they gave no forecast."""

    settings: Settings
    losses: Floats

    def against(self, other: "Trial") -> Average:
        """How much greater this trial's loss is than the other's."""
        return Average.of_gaps(self.losses, other.losses)

    def beats(self, other: "Trial") -> bool:
        gap = self.against(other)
        return gap.mean < -_CLEAR_GAIN * gap.error

    def keeps_up_with(self, other: "Trial") -> bool:
        gap = self.against(other)
        return gap.mean <= gap.error


class Sample:
    """Some past matches to score on: against the closing price where there is one."""

    def __init__(self, history: History, targets: list[Target], rows: Ints) -> None:
        self.history, self.targets, self.rows = history, targets, rows
        self.fixtures = fixtures = Fixtures.of(history, rows)
        self.markets = []
        for target in targets:
            is_own = one_target(history, fixtures, target).is_own[0] & (not target.of_result)
            offer = offer_for(fixtures, target, Terms(), is_own)
            self.markets.append(FairMarket(history, fixtures, target.selection, offer))

    def truth(self, target: Target) -> Floats:
        outcome = target.outcomes(self.history)[self.rows]
        if not target.selection:
            return outcome
        close = fair_close(self.history, self.rows, target.selection)
        return np.where(np.isnan(close), outcome, close)

    @property
    def loss_name(self) -> str:
        target = self.targets[0]
        if isinstance(target, Number):
            return "squared error"
        has_closes = (self.truth(target) != target.outcomes(self.history)[self.rows]).any()
        return "log loss against the closing price" if has_closes else "log loss"

    def against_market(self, trial: Trial) -> Average | None:
        if not self.targets[0].selection:
            return None
        chances = (market.probability for market in self.markets)
        losses = map(log_loss, chances, map(self.truth, self.targets))
        gap = Average.of_gaps(trial.losses, np.mean(list(losses), axis=0))
        return None if math.isnan(gap.mean) else gap

    def run(self, settings: Settings, variants: Sequence[Variant] = ()) -> list[Trial]:
        """One trial for each (k, weights), all from a single search."""
        variants = variants or [(settings.k, settings.weights)]
        losses = np.zeros((len(variants), len(self.rows)))
        for target, market in zip(self.targets, self.markets, strict=True):
            plan, truth = Plan.of(self.history, target, market, settings), self.truth(target)
            anchored = np.zeros(len(self.rows), bool)
            for job in plan.jobs:
                anchored[job.rows] = job.recipe.method == "anchored"
            results = [market.applied_to(r, anchored) for r in estimate(plan, variants)[0]]
            losses += [main_loss(target.losses(target.forecast([r]), truth)) for r in results]
        return [
            Trial(replace(settings, k=k, weights=weights), loss / len(self.targets))
            for (k, weights), loss in zip(variants, losses, strict=True)
        ]
