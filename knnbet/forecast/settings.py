"""The choices that shape a forecast."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args

import numpy as np

from knnbet.arrays import Ints
from knnbet.betting.odds import parse_amount
from knnbet.errors import UsageError
from knnbet.messages import check_choice, option
from knnbet.reading import limits

Method = Literal["plain", "anchored"]
Weights = Literal["uniform", "distance"]
Distance = Literal["standard", "components", "learnt"]
Scales = tuple[tuple[str, float | None], ...]
FeatureList = str | Iterable[str] | Mapping[str, float | None]

K_STEPS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 400, 500)
_SMALLEST_SCALE = 1e-50  # Below this, squared distances can overflow.


@dataclass(frozen=True)
class Settings:
    """A choice that is None or empty is left to the model, if there is one, or to the default."""

    target: str | None = None
    features: Scales = ()
    k: int | None = None
    method: Method | None = None
    weights: Weights | None = None
    distance: Distance | None = None
    model: "Model | None" = None

    def __post_init__(self) -> None:
        for name, kind in (("method", Method), ("weights", Weights), ("distance", Distance)):
            check_choice(name, getattr(self, name), get_args(kind))
        is_count = isinstance(self.k, int | np.integer) and not isinstance(self.k, bool)
        if self.k is not None and not (is_count and 1 <= self.k <= limits.ROWS):
            raise UsageError(
                f"{option('k')} must be a whole number from 1 to {limits.ROWS:,}, not {self.k}"
            )
        check_feature_count(len(self.features))

    def with_model(self) -> "Settings":
        """These choices, with the model's wherever none was made."""
        if self.model is None:
            return self
        made = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name)}
        return replace(self.model.settings, **made)

    @property
    def target_name(self) -> str:
        return self.with_model().target or "home_win"


@dataclass(frozen=True)
class Model:
    """Settings that were chosen by looking at the matches up to and including a date."""

    settings: Settings
    tuned_through: dt.date


def check_feature_count(count: int) -> None:
    if count > limits.FEATURES:
        raise UsageError(f"{count:,} features is over the limit of {limits.FEATURES:,}. Use fewer")


def as_typed(features: Iterable[tuple[str, float | None]]) -> list[str]:
    return [name if scale is None else f"{name}={scale}" for name, scale in features]


def parse_features(features: FeatureList | None) -> Scales:
    """From "NAME" and "NAME=SCALE" texts, or a mapping of names to scales."""
    if isinstance(features, Mapping):
        features = as_typed(features.items())
    texts = [] if features is None else [features] if isinstance(features, str) else features
    parts = (str(text).partition("=") for text in texts)
    return tuple(
        (name.strip(), _scale(scale, name) if has_scale else None)
        for name, has_scale, scale in parts
    )


def _scale(typed: str, feature: str) -> float:
    scale = parse_amount(typed, f"the scale of {feature}")
    if scale < _SMALLEST_SCALE:
        raise UsageError(
            f"the scale of {feature} must be at least {_SMALLEST_SCALE:g}, not {typed}"
        )
    return scale


def neighbour_counts(k: int | None, pools: Ints) -> Ints:
    """k for each pool. By default, the largest step up to its size to the power 3/4."""
    if k is not None:
        return np.full(len(pools), k)
    step = np.searchsorted(K_STEPS, np.maximum(pools**0.75, 1), side="right") - 1
    counts: Ints = np.take(K_STEPS, step)
    return counts
