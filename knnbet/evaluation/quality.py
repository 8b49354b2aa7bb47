"""Forecast quality: knnbet beside its rivals, on the same matches."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, one_hot
from knnbet.errors import DataError
from knnbet.evaluation import bands, scoring
from knnbet.evaluation.baselines import BASE_RATE, CLOSE, MARKET, PLAIN, POISSON
from knnbet.evaluation.scoring import Average, Calibration
from knnbet.forecast.losses import Losses, main_loss
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.own_columns import Number
from knnbet.messages import option


@dataclass(frozen=True)
class Quality:
    """A forecast's mean losses, and its `differences` from the benchmark on the same matches."""

    name: str
    matches: int
    losses: dict[str, float]
    differences: dict[str, Average]
    move_foreseen: float | None


@dataclass(frozen=True)
class Comparison:
    """A forecast of the user's, on its own matches. `weight` is its share of the best blend."""

    name: str
    matches: int
    loss: float
    benchmark_loss: float
    against_benchmark: Average
    against_knnbet: Average
    weight: Average


class JudgedForecasts:
    """Judged on the matches that every entrant forecasts. The close and `rivals` may lack some.

    The first entrant is knnbet's answer. `vote` is its prediction, which settles ties its own way.
    """

    def __init__(
        self,
        entrants: dict[str, Floats],
        rivals: Mapping[str, Floats],
        truth: Floats,
        target: Target,
        vote: Floats,
    ) -> None:
        self.entrants = {**entrants, **rivals}
        self._truth, self._target, self._vote = truth, target, vote
        self.ours = next(iter(entrants))
        self.benchmark = next((name for name in (MARKET, POISSON) if name in entrants), BASE_RATE)
        needed = (forecast for name, forecast in entrants.items() if name != CLOSE)
        self.judged: Flags = ~np.isnan(sum(f.reshape(len(f), -1).sum(axis=1) for f in needed))

    def _losses(self, name: str, rows: Ints) -> Losses:
        forecast, truth = self.entrants[name][rows], self._truth[rows]
        return self._target.losses(forecast, truth, self._vote[rows] if name == PLAIN else None)

    def quality(self, name: str, among: Ints | None = None) -> Quality:
        rows = np.flatnonzero(self.judged) if among is None else among[self.judged[among]]
        own, theirs, foreseen = self._losses(name, rows), self._losses(self.benchmark, rows), None
        if CLOSE in self.entrants and MARKET in self.entrants:
            prices = (self.entrants[entrant][rows] for entrant in (name, MARKET, CLOSE))
            foreseen = scoring.move_foreseen(*prices)
        return Quality(
            name,
            int(np.isfinite(main_loss(own)).sum()),
            {rule: Average.of(loss).mean for rule, loss in own.items()},
            {rule: Average.of_gaps(loss, theirs[rule]) for rule, loss in own.items()},
            foreseen,
        )

    def comparison(self, name: str) -> Comparison:
        forecast = self.entrants[name].reshape(len(self.judged), -1)
        rows = np.flatnonzero(self.judged & ~np.isnan(forecast).any(axis=1))
        if not len(rows):
            raise DataError(
                f"{option('compare')}: {name} has no numbers for the matches that can be judged, "
                "which need odds and earlier matches. Choose another"
            )
        own, theirs, ours = (
            main_loss(self._losses(entrant, rows)) for entrant in (name, self.benchmark, self.ours)
        )
        benchmark, classes = self.entrants[self.benchmark][rows], forecast.shape[1]
        truth = one_hot(self._truth[rows], classes) if classes > 1 else self._truth[None, rows]
        return Comparison(
            name,
            len(rows),
            float(own.mean()),
            float(theirs.mean()),
            Average.of_gaps(own, theirs),
            Average.of_gaps(own, ours),
            scoring.weight_in_blend(forecast[rows].T, np.atleast_2d(benchmark.T), truth),
        )

    def by_price(self) -> list[bands.Band]:
        if MARKET not in self.entrants:
            return []
        figures = self.entrants[self.ours], self.entrants[MARKET], self._truth
        return bands.by_price(*(figure[self.judged] for figure in figures))

    def calibration(self) -> list[Calibration]:
        if isinstance(self._target, Number):
            return []
        forecast, truth = self.entrants[self.ours][self.judged], self._truth[self.judged]
        if forecast.ndim == 2:
            truth = one_hot(truth, forecast.shape[1]).T
        return scoring.calibration(forecast.ravel(), truth.ravel())
