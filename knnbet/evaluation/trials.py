"""Trying settings on a fixed set of past matches, through the same engine as every forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.record import softened
from knnbet.evaluation import scoring
from knnbet.evaluation.scoring import Average
from knnbet.features import markets
from knnbet.forecast.engine import Variant, estimate
from knnbet.forecast.jobs import Plan
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, outcomes
from knnbet.matches.table import Fixtures, History

_CLEAR = 2.0


@dataclass(frozen=True)
class Trial:
    """Some settings, and their loss on each match; NaN where they gave no forecast."""

    settings: Settings
    losses: Floats

    def against(self, other: "Trial") -> Average:
        """How much greater this trial's loss is than the other's."""
        return Average.of(self.losses - other.losses)

    def beats(self, other: "Trial") -> bool:
        gap = self.against(other)
        return gap.mean < -_CLEAR * gap.error

    def keeps_up_with(self, other: "Trial") -> bool:
        gap = self.against(other)
        return gap.mean <= gap.error


class Bench:
    """Some past matches to score on: against the closing price where there is one."""

    def __init__(self, history: History, targets: list[Target], rows: Ints) -> None:
        self.history, self.targets, self.rows = history, targets, rows
        self.fixtures = Fixtures.of(history, rows)

    def truth(self, target: Target) -> Floats:
        outcome = outcomes(self.history, target)[self.rows]
        if not target.selection:
            return outcome
        close = markets.closing(self.history, target.selection)[self.rows]
        return np.where(np.isnan(close), outcome, close)

    @property
    def loss_name(self) -> str:
        target = self.targets[0]
        if target.kind == "number":
            return "squared error"
        has_closes = (self.truth(target) != outcomes(self.history, target)[self.rows]).any()
        return "log loss against the closing price" if has_closes else "log loss"

    def against_market(self, trial: Trial) -> Average | None:
        losses = trial.losses.copy()
        for target in self.targets:
            if not target.selection:
                return None
            market = markets.quote(self.fixtures, target.selection).probability
            losses -= scoring.log_loss(market, self.truth(target)) / len(self.targets)
        return None if np.isnan(losses).all() else Average.of(losses)

    def run(self, settings: Settings, variants: Sequence[Variant] = ()) -> list[Trial]:
        """One trial for each (k, weights), all from a single search."""
        variants = variants or [(settings.k, settings.weights)]
        losses = np.zeros((len(variants), len(self.rows)))
        for target in self.targets:
            tables, _ = estimate(Plan.of(self.history, self.fixtures, target, settings), variants)
            losses += [self._loss(target, figures) for figures in tables]
        return [
            Trial(replace(settings, k=k, weights=weights), loss / len(self.targets))
            for (k, weights), loss in zip(variants, losses, strict=True)
        ]

    def _loss(self, target: Target, figures: Table) -> Floats:
        truth, count = self.truth(target), figures["neighbours"]
        if target.kind == "number":
            return scoring.number_losses(figures["prediction"], truth)["squared_error"]
        if target.is_binary:
            return scoring.log_loss(softened(figures["probability"], count), truth)
        return scoring.class_losses(scoring.softened_shares(figures["classes"], count), truth)[
            "log_loss"
        ]
