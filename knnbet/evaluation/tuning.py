"""Choosing settings by time-ordered validation, in a way that cannot flatter itself.

The matches before `until` fall into three stretches. The first ranks the features, the second
scores every trial, and the last is looked at once, after everything has been chosen.
"""

import datetime as dt
import os
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from knnbet.arrays import Ints, spaced
from knnbet.errors import DataError
from knnbet.evaluation import tuning_steps
from knnbet.evaluation.scoring import Average
from knnbet.evaluation.summaries import flat, for_json, frame_of
from knnbet.evaluation.trials import Sample
from knnbet.evaluation.tuning_steps import CurvePoint
from knnbet.features import markets
from knnbet.features.catalogue import Feature
from knnbet.forecast import leaks
from knnbet.forecast.engine import Progress
from knnbet.forecast.model_file import CHOICES, save_model
from knnbet.forecast.recipes import Recipe, recipes
from knnbet.forecast.settings import Model, Settings
from knnbet.forecast.targets import Target, target_of
from knnbet.matches.days import date_of
from knnbet.matches.table import History
from knnbet.messages import counted, option

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


_FEWEST_MATCHES, _ENOUGH_CLOSED = 100, 1000
_SHORTEST_STRETCH = 10
_MOST_SCORED, _MOST_HELD_OUT = 6_000, 30_000


@dataclass(frozen=True)
class Stretch:
    first: dt.date
    last: dt.date
    matches: int

    @classmethod
    def of(cls, sample: Sample) -> "Stretch":
        days = sample.fixtures.days
        return cls(date_of(days[0]), date_of(days[-1]), len(days))


@dataclass(frozen=True)
class TuningFigures:
    """The tables of a tuning run. `adds` is what dropping each feature costs."""

    curve: list[CurvePoint]
    adds: dict[str, Average]


@dataclass(frozen=True, kw_only=True, repr=False)
class Tuning:
    """Differences are in the loss, so lower is better."""

    model: Model
    changed: bool
    conclusion: list[str]
    loss: str
    validation: Stretch
    figures: TuningFigures
    held_out: Stretch
    against_start: Average
    against_market: Average | None
    has_edge: bool
    leaks: list[str]

    def __repr__(self) -> str:
        outcome = "new settings" if self.changed else "the starting settings stay"
        return f"<Tuning for {self.model.settings.target} to {self.model.tuned_through}: {outcome}>"

    @property
    def curve(self) -> "pd.DataFrame":
        """The validation loss at each k, and its `excess` over that of the chosen settings."""
        return frame_of({place: flat(vars(p)) for place, p in enumerate(self.figures.curve)})

    @property
    def adds(self) -> "pd.DataFrame":
        """How much the loss rises without each feature."""
        return frame_of({name: vars(gain) for name, gain in self.figures.adds.items()}, "feature")

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.evaluation.charts import validation_curve

        chart = validation_curve(self)
        return {chart.title: chart.figure}

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self.model, path)

    def to_dict(self) -> dict[str, Any]:
        settings = self.model.settings
        model = {name: getattr(settings, name) for name in CHOICES}
        model |= {
            "features": dict(settings.features),
            "tuned_through": str(self.model.tuned_through),
        }
        summary: dict[str, Any] = {}
        for name, value in asdict(self, dict_factory=for_json).items():
            summary |= value if name == "figures" else {name: value}
        return summary | {"model": model}


def run_tuning(
    history: History, typed: Settings, until: int | None, progress: Progress | None = None
) -> Tuning:
    """Start from the settings given. A k, weighting or distance that the user typed stays fixed."""
    given = replace(typed.with_model(), model=None)
    if until is not None and not len(history := history.before(until)):
        raise DataError(f"the history has no matches before {option('until')}. Give a later date")
    target = target_of(history, given.target_name)
    targets, known = list(target.parts), target.known_in(history)
    recipe = recipes(history, targets[0], given, in_play=False)[0]
    early, validation, held_out = _stretches(history, targets[0], recipe)
    features, leaking = tuning_steps.to_try(history, targets, recipe, bool(given.features))
    start = _starting_settings(given, target, recipe, features, leaking)

    sample = Sample(history, targets, validation[spaced(len(validation), _MOST_SCORED)])
    ranked = tuning_steps.by_relevance(history, targets[0], recipe, features, early)
    options, trials = list(tuning_steps.feature_sets(start, ranked, typed.distance)), []
    for done, settings in enumerate(options, 1):
        trials += tuning_steps.try_features(sample, settings, typed)
        if progress:
            progress(done, 2 * len(options))
    best = tuning_steps.choose_scales(sample, tuning_steps.choose(sample.run(start)[0], trials))
    best, curve = tuning_steps.choose_k(sample, best, typed, len(early) + len(validation) // 2)
    if progress:
        progress(3, 4)
    adds = tuning_steps.what_each_adds(sample, best)

    final = Sample(history, targets, held_out[spaced(len(held_out), _MOST_HELD_OUT)])
    changed, (tuned,) = best.settings != start, final.run(best.settings)
    against_start = tuned.against(final.run(start)[0] if changed else tuned)
    against_market = final.against_market(tuned)
    through = date_of(history.days[known][-1])
    return Tuning(
        model=Model(
            best.settings, max(through, typed.model.tuned_through if typed.model else through)
        ),
        changed=changed,
        conclusion=_conclusion(changed, against_start, against_market, leaking),
        loss=sample.loss_name,
        validation=Stretch.of(sample),
        figures=TuningFigures(curve, adds),
        held_out=Stretch.of(final),
        against_start=against_start,
        against_market=against_market,
        has_edge=bool(against_market and against_market.high < 0),
        leaks=leaking,
    )


def _starting_settings(
    given: Settings, target: Target, recipe: Recipe, usable: list[Feature], leaking: list[str]
) -> Settings:
    """What would be used without tuning, spelt out and less any feature that leaks."""
    features = zip(recipe.features, recipe.scales, strict=True)
    honest = tuple((feature.name, scale) for feature, scale in features if feature in usable)
    if not honest and not leaking:
        raise DataError(f"the history lacks odds for part of {target.name}. Tune another target")
    if not honest:
        raise DataError(f"{leaks.warning(leaking[0])}. Name other features to tune")
    weights = given.weights or "uniform"
    return Settings(target.name, honest, given.k, recipe.method, weights, recipe.distance)


def _stretches(history: History, target: Target, recipe: Recipe) -> list[Ints]:
    """Two fifths, two fifths and a fifth, cut between days. Closing prices are preferred."""
    known = target.known_in(history)
    if recipe.method == "anchored" and target.selection:
        known &= ~np.isnan(markets.quote(history, target.selection).probability)
        closed = known & ~np.isnan(markets.closing(history, target.selection))
        known = closed if closed.sum() >= min(known.sum() / 2, _ENOUGH_CLOSED) else known
    rows = np.flatnonzero(known)
    days = history.days[rows]
    if len(rows) >= _FEWEST_MATCHES:
        cuts = np.searchsorted(days, days[[len(rows) * 2 // 5, len(rows) * 4 // 5]])
        parts: list[Ints] = list(np.split(rows, cuts))
        if min(map(len, parts)) >= _SHORTEST_STRETCH:
            return parts
    raise DataError(
        f"tuning needs at least {_FEWEST_MATCHES} matches on many days, and there are "
        f"{len(rows):,} on {counted(len(set(days)), 'day')}. "
        f"Add history, or give a later {option('until')}"
    )


def _conclusion(
    changed: bool, against_start: Average, against_market: Average | None, leaking: list[str]
) -> list[str]:
    unseen = "On the held-out matches"
    if not changed:
        sentences = ["Keeping the starting settings: no other choice gained more than its noise."]
    elif against_start.high < 0:
        sentences = [f"Tuning found better settings. {unseen} the gain held."]
    elif against_start.low > 0:
        sentences = [f"Tuning found other settings, but do not use them. {unseen} they did worse."]
    else:
        sentences = [f"Tuning found other settings. {unseen} their gain was within noise."]
    if against_market and against_market.high < 0:
        sentences.append(f"{unseen} the forecast beat the market. A backtest shows if that pays.")
    elif against_market:
        sentences.append(f"No edge. {unseen} it did not beat the market by more than luck.")
    return sentences + [f"Left out: {leaks.warning(column)}." for column in leaking]
