"""The sets of features that tuning tries, ranked on matches earlier than any that it scores."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.features import catalogue
from knnbet.features.catalogue import BUILT, Feature
from knnbet.forecast import leaks
from knnbet.forecast.anchor import MarketErrors
from knnbet.forecast.distances import standardised
from knnbet.forecast.recipes import OTHER_MARKETS, Recipe
from knnbet.forecast.settings import Distance, Settings
from knnbet.forecast.targets import Target
from knnbet.matches.table import History

_SUBSET_SIZES = (1, 2, 4, 8, 16, 32)
_MOST_RAW_AXES = 8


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
