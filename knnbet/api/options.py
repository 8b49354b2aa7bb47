"""The options that the functions of the Python interface share, and what they turn into."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, get_args

from knnbet.api.question import Typed
from knnbet.betting import odds
from knnbet.betting.stakes import Staking
from knnbet.betting.value import Side
from knnbet.errors import UsageError
from knnbet.forecast.model_file import load_model
from knnbet.forecast.settings import (
    Distance,
    FeatureList,
    Method,
    Model,
    Settings,
    Weights,
    check_choice,
    parse_features,
)
from knnbet.matches.names import form_instead_of, our_name
from knnbet.messages import did_you_mean
from knnbet.pricing.offers import Terms
from knnbet.reading.dates import DateOrder
from knnbet.reading.tidy import Reading


class ReadOptions(TypedDict, total=False):
    """`columns` maps our names to the file's; `dates` settles dates such as 01/02/2024."""

    columns: Mapping[str, str] | None
    dates: DateOrder | None


class ForecastOptions(ReadOptions, total=False):
    """As on the command line. `features` is a list of names, or maps names to scales."""

    target: str | None
    features: FeatureList | None
    k: int | None
    method: Method | None
    weights: Weights | None
    distance: Distance | None
    model: str | os.PathLike[str] | Model | None


class Options(ForecastOptions, total=False):
    side: Side
    books: str | Sequence[str] | None
    commission: Typed
    bankroll: Typed
    kelly: Typed
    max_bet: Typed
    max_day: Typed


def check_known(options: Mapping[str, object], kind: Any) -> None:
    for name in options.keys() - kind.__optional_keys__:
        raise TypeError(f"unexpected option {name!r}.{did_you_mean(name, kind.__optional_keys__)}")


def several(names: str | Sequence[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def reading_of(options: ReadOptions) -> Reading:
    check_choice("dates", options.get("dates"), get_args(DateOrder))
    columns = options.get("columns") or {}
    for ours, theirs in columns.items():
        if form_instead_of(theirs) and not our_name(ours):
            raise UsageError(
                f"--column {ours}={theirs}: {theirs} is known only after kick-off, and {ours} is "
                "not a column that knnbet knows. Put our name first, as in home_goals=score1"
            )
    renames = tuple((our_name(ours) or ours, theirs) for ours, theirs in columns.items())
    return Reading(renames, options.get("dates"))


def settings_of(options: ForecastOptions) -> Settings:
    model = options.get("model")
    return Settings(
        target=options.get("target"),
        features=parse_features(options.get("features")),
        k=options.get("k"),
        method=options.get("method"),
        weights=options.get("weights"),
        distance=options.get("distance"),
        model=model if model is None or isinstance(model, Model) else load_model(model),
    )


def terms_of(options: Options) -> Terms:
    commission = options.get("commission")
    return Terms(
        side=options.get("side", "back"),
        books=several(options.get("books")),
        commission=None if commission is None else odds.parse_commission(commission),
        staking=_staking(options),
    )


def _staking(options: Options) -> Staking | None:
    bankroll, shares = options.get("bankroll"), {}
    for name, typed in (
        ("kelly", options.get("kelly")),
        ("max_bet", options.get("max_bet")),
        ("max_day", options.get("max_day")),
    ):
        if typed is None:
            continue
        option = f"--{name.replace('_', '-')}"
        if bankroll is None:
            raise UsageError(f"{option} sizes stakes from a bankroll. Add --bankroll")
        shares[name] = odds.parse_amount(typed, option)
        if shares[name] > 1 or (name != "kelly" and shares[name] == 1 and "%" not in str(typed)):
            raise UsageError(
                f"{option} {typed} must be a share, at most 100%. Type it like 5% or 0.05"
            )
    return (
        None if bankroll is None else Staking(odds.parse_amount(bankroll, "--bankroll"), **shares)
    )
