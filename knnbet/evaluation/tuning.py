"""Choosing settings by time-ordered validation, in a way that cannot flatter itself.

The matches before `until` fall into three stretches. The first ranks the features, the second
scores every trial, and the last is looked at once, after everything has been chosen.
"""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any, TypeVar, get_args

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.evaluation import candidates
from knnbet.evaluation.scoring import Average
from knnbet.evaluation.trials import Bench, Trial
from knnbet.features import catalogue, leaks, markets
from knnbet.forecast.engine import Progress, Variant
from knnbet.forecast.jobs import no_outcomes
from knnbet.forecast.model_file import save_model
from knnbet.forecast.recipes import Recipe, recipes
from knnbet.forecast.settings import K_STEPS, Distance, Model, Settings
from knnbet.forecast.sheet import parts_of
from knnbet.matches.dates import date_of
from knnbet.matches.table import History
from knnbet.matches.targets import Target, outcomes, target_of
from knnbet.wording import counted

_T = TypeVar("_T")
_FEWEST_MATCHES = 100
_MOST_SCORED = 6_000
_CURVE = (*K_STEPS, 750, 1000, 1500)
_COARSE = (7, 30, 100)
_MOST_EXAMINED = 12


@dataclass(frozen=True)
class Stretch:
    first: str
    last: str
    matches: int


@dataclass(frozen=True)
class CurvePoint:
    """The validation loss at one k, and how much more that is than the chosen settings' loss."""

    k: int
    loss: float
    excess: Average


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """Differences are in the loss, so lower is better; `adds` is what dropping a feature costs."""

    model: Model
    changed: bool
    conclusion: list[str]
    loss: str
    validation: Stretch
    validation_gain: Average
    curve: list[CurvePoint]
    adds: dict[str, Average]
    held_out: Stretch
    against_start: Average
    against_market: Average | None
    has_edge: bool
    leaks: list[str]

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self.model, path)

    def to_dict(self) -> dict[str, Any]:
        settings = self.model.settings
        chosen = {
            name: getattr(settings, name)
            for name in ("target", "method", "k", "weights", "distance")
        }
        model = chosen | {
            "features": dict(settings.features),
            "tuned_through": str(self.model.tuned_through),
        }
        return asdict(self) | {"model": model}


def run_tuning(
    history: History, given: Settings, until: int | None, progress: Progress | None = None
) -> Tuning:
    """Start from the settings given. A k, weighting or distance that the user typed stays fixed."""
    typed, given = given, replace(given.with_model(), model=None)
    target = target_of(history, given.target_name)
    targets = parts_of(history, target)
    until = int(history.days.max(initial=0)) + 1 if until is None else until
    recipe = recipes(history, targets[0], given, in_play=False)[0]
    early, validation, held_out = _stretches(history, targets[0], recipe, until)
    features, leaking = candidates.features_to_try(
        history, targets[0], recipe, bool(given.features), until
    )
    if not features:
        raise DataError(f"{leaks.warning(leaking[0])}, and there is no other feature to tune")
    honest = tuple(
        pair for pair in zip(recipe.names, recipe.scales, strict=True) if pair[0] not in leaking
    )
    start = Settings(
        target.name,
        honest or ((features[0].name, None),),
        given.k,
        recipe.method,
        given.weights or "uniform",
        recipe.distance,
    )

    bench = Bench(history, targets, _sample(validation))
    ranked = candidates.by_relevance(history, targets[0], recipe, features, early)
    distances: tuple[Distance, ...] = (typed.distance,) if typed.distance else get_args(Distance)
    options = list(candidates.feature_sets(start, ranked, distances))
    step = _stepper(progress, len(options) + 3)
    first = bench.run(start)[0]
    ks = [start.k] if typed.k else [start.k, *(_COARSE if recipe.method == "plain" else ())]
    variants = [(k, start.weights) for k in dict.fromkeys(ks)]
    best = _choose(first, [t for option in options for t in step(bench.run(option, variants))])
    best = step(_choose_scales(bench, best))
    best, curve = step(_choose_k(bench, best, typed, len(early) + len(validation) // 2))
    adds = step(_what_each_adds(bench, best))

    final = Bench(history, targets, held_out)
    tuned = final.run(best.settings)[0]
    against_start = tuned.against(final.run(start)[0] if best is not first else tuned)
    has_market = bool(targets[0].selection) and not np.isnan(final.market_losses()).all()
    against_market = Average.of(tuned.losses - final.market_losses()) if has_market else None
    through = date_of(history.days[history.days < until][-1])
    through = max(through, typed.model.tuned_through) if typed.model else through
    has_closes = any(
        t.selection and not np.isnan(markets.closing(history, t.selection)[bench.rows]).all()
        for t in targets
    )
    return Tuning(
        model=Model(best.settings, through),
        changed=best.settings != start,
        conclusion=_conclusion(
            best.settings != start, against_start, against_market, len(held_out), leaking
        ),
        loss="squared error"
        if target.kind == "number"
        else "log loss" + " against the closing price" * has_closes,
        validation=_stretch(history, bench.rows),
        validation_gain=first.against(best),
        curve=curve,
        adds=adds,
        held_out=_stretch(history, held_out),
        against_start=against_start,
        against_market=against_market,
        has_edge=bool(against_market and against_market.high < 0),
        leaks=leaking,
    )


def _stretches(history: History, target: Target, recipe: Recipe, until: int) -> list[Ints]:
    known = ~np.isnan(outcomes(history, target))
    if not known.any():
        raise DataError(no_outcomes(history, target))
    known &= history.days < until
    if recipe.method == "anchored" and target.selection:
        known &= ~np.isnan(markets.quote(history, target.selection).probability)
        closed = known & ~np.isnan(markets.closing(history, target.selection))
        known = closed if closed.sum() >= min(known.sum() / 2, 1000) else known
    rows = np.flatnonzero(known)
    days = history.days[rows]
    if len(rows) >= _FEWEST_MATCHES:
        parts = np.split(
            rows, np.searchsorted(days, days[[len(rows) * 2 // 5, len(rows) * 4 // 5]])
        )
        if min(map(len, parts)) >= 10:
            return parts
    raise DataError(
        f"tuning needs at least {_FEWEST_MATCHES} matches on many different days, and there are "
        f"{len(rows):,} on {counted(len(np.unique(days)), 'day')}. Add history, or give a later --until"
    )


def _sample(rows: Ints) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_SCORED)).round().astype(int)]


def _stretch(history: History, rows: Ints) -> Stretch:
    return Stretch(
        str(date_of(history.days[rows[0]])), str(date_of(history.days[rows[-1]])), len(rows)
    )


def _stepper(progress: Progress | None, steps: int) -> Callable[[_T], _T]:
    done = count(1)

    def step(result: _T) -> _T:
        if progress:
            progress(next(done), steps)
        return result

    return step


def _choose(held: Trial, simplest_first: list[Trial]) -> Trial:
    """The simplest trial within noise of the best, if it clearly beats the one held."""
    covered = np.isfinite(held.losses).sum()
    better = [
        t for t in simplest_first if np.isfinite(t.losses).sum() >= 0.95 * covered and t.beats(held)
    ]
    if not better:
        return held
    best = min(better, key=lambda trial: trial.against(held).mean)
    return next(trial for trial in better if trial.keeps_up_with(best))


def _choose_scales(bench: Bench, held: Trial) -> Trial:
    """Halve or double each scale in turn. Only the standard distance depends on them."""
    if held.settings.distance != "standard" or not 2 <= len(held.settings.features) <= 8:
        return held
    history, target = bench.history, bench.targets[0]
    for name, scale in held.settings.features:
        (feature,) = catalogue.named(history, name, target)
        known = catalogue.values(history, history, feature, target.selection or "home")[
            : bench.rows[0]
        ]
        known = known[~np.isnan(known)]
        if scale := scale or (float(known.std()) if len(known) else 0.0):
            tried = (
                dict(held.settings.features) | {name: float(f"{scale * f:.3g}")} for f in (2, 0.5)
            )
            options = (replace(held.settings, features=tuple(scales.items())) for scales in tried)
            held = _choose(held, [bench.run(option)[0] for option in options])
    return held


def _choose_k(
    bench: Bench, held: Trial, typed: Settings, pool: int
) -> tuple[Trial, list[CurvePoint]]:
    """On a flat curve the larger k wins, as the smoother, and equal weights before distance."""
    ks = sorted({k for k in (*_CURVE, typed.k) if k and (k <= pool or k == typed.k)}, reverse=True)
    weightings = [typed.weights] if typed.weights else ["uniform", "distance"]
    variants: list[Variant] = [(k, weights) for weights in weightings for k in ks]
    trials = bench.run(held.settings, variants)
    best = _choose(held, [t for t in trials if typed.k in (None, t.settings.k)])
    return best, [
        CurvePoint(t.settings.k, Average.of(t.losses).mean, t.against(best))
        for t in reversed(trials)
        if t.settings.k and t.settings.weights == best.settings.weights
    ]


def _what_each_adds(bench: Bench, best: Trial) -> dict[str, Average]:
    features = best.settings.features
    adds = {}
    for name, _ in features[:_MOST_EXAMINED] if len(features) > 1 else ():
        rest = tuple(pair for pair in features if pair[0] != name)
        adds[name] = bench.run(replace(best.settings, features=rest))[0].against(best)
    return adds


def _conclusion(
    changed: bool,
    against_start: Average,
    against_market: Average | None,
    matches: int,
    leaking: list[str],
) -> list[str]:
    unseen = f"On the {counted(matches, 'held-out match')}"
    if not changed:
        sentences = ["Keeping the starting settings: no other choice gained more than its noise."]
    elif against_start.high < 0:
        sentences = [f"Tuning found better settings. {unseen} the gain held."]
    elif against_start.low > 0:
        sentences = [f"Tuning found other settings, but do not use them. {unseen} they did worse."]
    else:
        sentences = [f"Tuning found other settings. {unseen} their gain was within noise."]
    if against_market and against_market.high < 0:
        sentences.append(
            f"{unseen} the forecast beat the market. Whether that pays depends on the prices: run a backtest."
        )
    elif against_market:
        sentences.append(
            f"No edge. {unseen} the forecast did not beat the market by more than luck."
        )
    return sentences + [f"Left out: {leaks.warning(column)}." for column in leaking]
