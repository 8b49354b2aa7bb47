"""The choices that tuning makes. A change must beat what is held by more than its noise."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.evaluation.scoring import Average
from knnbet.evaluation.trials import Sample, Trial
from knnbet.features import catalogue
from knnbet.forecast.engine import Variant
from knnbet.forecast.settings import K_STEPS, Settings, Weights

_CURVE = (*K_STEPS, 750, 1000)
_COARSE = (7, 30, 100)
_MOST_SCALED, _MOST_EXAMINED = 8, 16
_LEAST_COVERAGE = 0.95  # A trial may not gain by leaving matches out.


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
