"""The sets of features that tuning tries, ranked on matches earlier than any that it scores."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.features import catalogue, leaks, markets
from knnbet.features.catalogue import BUILT, Feature
from knnbet.forecast.distances import standardised
from knnbet.forecast.estimates import market_errors
from knnbet.forecast.recipes import Recipe
from knnbet.forecast.settings import Distance, Settings
from knnbet.matches.table import History
from knnbet.matches.targets import Target, outcomes

_SUBSET_SIZES = (1, 2, 4, 8, 16, 32)
_ALIASES_OF_MARKET = ("home_market", "goals_market")


def features_to_try(
    history: History, target: Target, start: Recipe, named: bool, until: int
) -> tuple[list[Feature], list[str]]:
    """The user's features, or else all that the history can give; and any columns that leak."""
    found = list(start.features)
    if not named:
        selection = target.selection or "home"
        found += [
            f
            for f in BUILT.values()
            if not f.lacking(history, selection) and f.name not in _ALIASES_OF_MARKET
        ]
        found += [
            Feature(c)
            for c in catalogue.own_columns(history)
            if c != target.name and _is_full(history, c, until)
        ]
    leaking = [
        f.name
        for f in found
        if f.build is None and leaks.probably_leaks(history, f.name, target, until)
    ]
    by_name = {feature.name: feature for feature in found if feature.name not in leaking}
    return list(by_name.values()), leaking


def _is_full(history: History, column: str, until: int) -> bool:
    return bool(np.isfinite(history.numbers(column)[history.days < until]).mean() > 0.95)


def by_relevance(
    history: History, target: Target, start: Recipe, features: list[Feature], rows: Ints
) -> list[Feature]:
    """Most relevant first: by correlation with the market's error, or else with the outcome."""
    selection = target.selection or "home"
    outcome, weights = outcomes(history, target)[rows], np.ones(len(rows))
    aims: Floats = (
        1.0 * (outcome == np.arange(len(target.labels))[:, None])
        if target.labels
        else outcome[None]
    )
    if start.method == "anchored":
        market = markets.quote(history, selection).probability[rows]
        errors, weights = market_errors(market, markets.moves(history, selection)[rows], outcome)
        aims = errors[None]
    figures = np.array([catalogue.values(history, history, f, selection)[rows] for f in features])
    known = ~np.isnan(figures)
    means = np.nansum(figures, axis=1) / np.maximum(known.sum(axis=1), 1)
    scaled = standardised(np.where(known, figures, means[:, None]), np.full(len(features), np.nan))[
        0
    ]
    pull = (scaled * weights) @ (aims - np.average(aims, 1, weights)[:, None]).T
    relevance = (pull**2).sum(axis=1) / np.maximum(scaled**2 @ weights, 1e-12)
    return [features[place] for place in np.argsort(-relevance, kind="stable")]


def feature_sets(
    start: Settings, ranked: list[Feature], distances: tuple[Distance, ...]
) -> Iterator[Settings]:
    """The best few features, more and more of them, under each distance. Simplest first."""
    scales = dict(start.features)
    for size in [*(size for size in _SUBSET_SIZES if size < len(ranked)), len(ranked)]:
        features = tuple((feature.name, scales.get(feature.name)) for feature in ranked[:size])
        for distance in distances:
            # Many raw axes are slow to search and seldom help; few leave nothing to combine.
            suits = {
                "standard": size <= 8,
                "learnt": size > 1,
                "components": size == len(ranked) > 3,
            }
            if suits[distance] or len(distances) == 1:
                yield replace(start, features=features, distance=distance)
