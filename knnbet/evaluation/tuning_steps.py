"""The steps of tuning: the features to try, and each choice, which must beat its noise."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.evaluation.scoring import Average
from knnbet.evaluation.trials import Sample, Trial
from knnbet.features import catalogue
from knnbet.features.catalogue import BUILT, Feature
from knnbet.forecast import leaks
from knnbet.forecast.anchor import MarketErrors
from knnbet.forecast.distances import standardised
from knnbet.forecast.engine import Variant
from knnbet.forecast.recipes import OTHER_MARKETS, Recipe
from knnbet.forecast.settings import K_STEPS, Distance, Settings, Weights
from knnbet.forecast.targets import Target
from knnbet.matches.table import History

_SUBSET_SIZES = (1, 2, 4, 8, 16, 32)
_MOST_RAW_AXES = 8


_CURVE = (*K_STEPS, 750, 1000)
_COARSE = (7, 30, 100)
_MOST_SCALED, _MOST_EXAMINED = 8, 16
_LEAST_COVERAGE = 0.95  # A trial may not gain by leaving matches out.


def to_try(
    history: History, targets: list[Target], start: Recipe, named: bool
) -> tuple[list[Feature], list[str]]:
    """The features named, or else all that knnbet can build; and those left out as leaks.

    A column of the user's is never tried unasked: it may have been recorded after kick-off.
    """
    found, target, end = list(start.features), targets[0], int(history.days[-1]) + 1
    if not named:
        found += [f for name, f in BUILT.items() if name not in OTHER_MARKETS]
    found = [f for f in found if not any(f.lacking(history, part.subject) for part in targets)]
    own = (feature.name for feature in found if feature.build is None)
    leaking = [column for column in own if leaks.probably_leaks(history, column, target, end)]
    by_name = {feature.name: feature for feature in found if feature.name not in leaking}
    return list(by_name.values()), leaking


def by_relevance(
    history: History, target: Target, start: Recipe, features: list[Feature], rows: Ints
) -> list[Feature]:
    """Most relevant first: by correlation with the market's error, or else with the outcome."""
    selection, outcome = target.subject, target.outcomes(history)[rows]
    aims, weights = target.indicators(outcome), np.ones_like(outcome)
    if start.method == "anchored":
        past = MarketErrors.of(history, selection, rows, outcome)
        aims, weights = past.errors[None], past.weights
    figures = np.array(
        [_filled(catalogue.values(history, history, f, selection)[rows]) for f in features]
    )
    scaled = standardised(figures, np.full(len(features), np.nan))[0]
    pull = (scaled * weights) @ (aims - np.average(aims, 1, weights)[:, None]).T
    relevance = (pull**2).sum(axis=1) / np.maximum(scaled**2 @ weights, 1e-12)
    return [features[place] for place in np.argsort(-relevance, kind="stable")]


def _filled(values: Floats) -> Floats:
    known = ~np.isnan(values)
    return np.where(known, values, values[known].mean() if known.any() else 0)


def feature_sets(
    start: Settings, ranked: list[Feature], fixed: Distance | None
) -> Iterator[Settings]:
    """The best few features, more and more of them, under each distance. Simplest first."""
    scales = dict(start.features)
    for size in [*(size for size in _SUBSET_SIZES if size < len(ranked)), len(ranked)]:
        features = tuple((feature.name, scales.get(feature.name)) for feature in ranked[:size])
        # Many raw axes are slow to search and seldom help, and few leave nothing to combine.
        suits: dict[Distance, bool] = {
            "standard": size <= _MOST_RAW_AXES,
            "components": size == len(ranked) > 3,
            "learnt": size > 1,
        }
        for distance in [fixed] if fixed else [name for name in suits if suits[name]]:
            yield replace(start, features=features, distance=distance)


@dataclass(frozen=True)
class CurvePoint:
    """The validation loss at one k, and how much more that is than the chosen settings' loss."""

    k: int
    loss: float
    excess: Average


def choose(held: Trial, simplest_first: list[Trial]) -> Trial:
    """The simplest trial within noise of the best, among those that clearly beat the one held."""
    enough = _LEAST_COVERAGE * np.isfinite(held.losses).sum()
    better = [t for t in simplest_first if np.isfinite(t.losses).sum() >= enough and t.beats(held)]
    if not better:
        return held
    best = min(better, key=lambda trial: trial.against(held).mean)
    return next(trial for trial in better if trial.keeps_up_with(best))


def try_features(sample: Sample, option: Settings, typed: Settings) -> list[Trial]:
    """A plain forecast's best k depends on its features, so a few are tried with each set."""
    ks = [option.k, *(_COARSE[::-1] if option.method == "plain" and not typed.k else ())]
    return sample.run(option, [(k, option.weights) for k in dict.fromkeys(ks)])


def choose_scales(sample: Sample, held: Trial) -> Trial:
    """Double or halve each scale in turn. Only the standard distance depends on them."""
    if held.settings.distance != "standard" or not 2 <= len(held.settings.features) <= _MOST_SCALED:
        return held
    for name, given in held.settings.features:
        if scale := given or _spread(sample, name):
            scales = dict(held.settings.features)
            tried = (scales | {name: float(f"{scale * factor:.3g}")} for factor in (2, 0.5))
            options = (replace(held.settings, features=tuple(new.items())) for new in tried)
            held = choose(held, [sample.run(option)[0] for option in options])
    return held


def _spread(sample: Sample, name: str) -> float:
    history, target = sample.history, sample.targets[0]
    (feature,) = catalogue.named(history, name, target.name, target.subject)
    values = catalogue.values(history, history, feature, target.subject)
    earlier = values[: sample.rows[0]][~np.isnan(values[: sample.rows[0]])]
    return float(earlier.std()) if len(earlier) else 0.0


def choose_k(
    sample: Sample, held: Trial, typed: Settings, pool: int
) -> tuple[Trial, list[CurvePoint]]:
    """On a flat curve the larger k wins, as the smoother, and equal weights before distance."""
    ks = sorted({k for k in _CURVE if k <= pool} | {typed.k or 1}, reverse=True)
    weightings: list[Weights] = [typed.weights] if typed.weights else ["uniform", "distance"]
    variants: list[Variant] = [(k, weights) for weights in weightings for k in ks]
    trials = sample.run(held.settings, variants)
    best = choose(held, [trial for trial in trials if typed.k in (None, trial.settings.k)])
    return best, [
        CurvePoint(trial.settings.k, Average.of(trial.losses).mean, trial.against(best))
        for trial in reversed(trials)
        if trial.settings.k and trial.settings.weights == best.settings.weights
    ]


def what_each_adds(sample: Sample, best: Trial) -> dict[str, Average]:
    """How much the loss rises when each feature is dropped."""
    features, adds = best.settings.features, {}
    for name, _ in features[:_MOST_EXAMINED] if len(features) > 1 else ():
        rest = tuple(pair for pair in features if pair[0] != name)
        adds[name] = sample.run(replace(best.settings, features=rest))[0].against(best)
    return adds
