"""The options that the functions of the Python interface share, and what they turn into."""

import datetime as dt
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast, get_args

from knnbet.api.loading import ReadOptions, check_keywords, reading_of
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
    parse_features,
)
from knnbet.forecast.targets import target_of
from knnbet.matches.table import History
from knnbet.matches.timing import OddsTaken
from knnbet.messages import check_choice, option
from knnbet.pricing.choosing import asks_for_all
from knnbet.pricing.offers import Terms
from knnbet.reading.inputs import Reading

Date = str | dt.date | None


class FeatureOptions(ReadOptions, total=False):
    """As on the command line. `features` is a list of names, or maps names to scales."""

    target: str | Sequence[str] | None
    features: FeatureList | None
    model: str | os.PathLike[str] | Model | None


class ForecastOptions(FeatureOptions, total=False):
    k: int | None
    method: Method | None
    weights: Weights | None
    distance: Distance | None


class Options(ForecastOptions, total=False):
    odds_taken: OddsTaken | None
    side: Side | None
    books: str | Sequence[str] | None
    commission: Typed
    bankroll: Typed
    kelly: Typed
    max_bet: Typed
    max_day: Typed
    min_stake: Typed


class ScoreOptions(Options, total=False):
    """`leagues` and `days` choose rows of the finished sheet, so they change no stake.

    `probability` names the fixtures' column of the user's own, or one for each of several bets.
    """

    probability: str | Sequence[str] | None
    leagues: str | Sequence[str] | None
    days: str | dt.date | Sequence[str | dt.date] | None


class SettleOptions(ReadOptions, total=False):
    commission: Typed


@dataclass(frozen=True)
class Request:
    """The options of one call, checked and parsed."""

    reading: Reading
    targets: tuple[str, ...]
    settings: Settings
    terms: Terms
    odds_taken: OddsTaken | None

    @classmethod
    def of(cls, given: Mapping[str, object], kind: Any, one_target_for: str = "") -> "Request":
        """`kind` is the class of the options that the call takes."""
        check_keywords(given, kind)
        options, targets = cast(Options, given), several(given.get("target"))
        if one_target_for and (len(set(targets)) > 1 or asks_for_all(targets)):
            raise UsageError(
                f"{one_target_for} takes one {option('target')} at a time. Run it for each"
            )
        check_choice("odds_taken", options.get("odds_taken"), get_args(OddsTaken))
        settings, terms = _settings(options), _terms(options)
        return cls(reading_of(options), targets, settings, terms, options.get("odds_taken"))

    def selection(self, history: History) -> str:
        """The one bet that was asked for, if it is one: what a price that names no bet is for."""
        if len(set(self.targets)) > 1 or asks_for_all(self.targets):
            return ""
        return target_of(history, self.settings.target_name).selection or ""


def several(names: object) -> tuple[str, ...]:
    """A keyword that takes one value or many."""
    if names is None:
        return ()
    if isinstance(names, Iterable) and not isinstance(names, str):
        return tuple(map(str, names))
    return (str(names),)


def _settings(options: ForecastOptions) -> Settings:
    """The settings for the first of the targets."""
    model = options.get("model")
    return Settings(
        target=next(iter(several(options.get("target"))), None),
        features=parse_features(options.get("features")),
        k=options.get("k"),
        method=options.get("method"),
        weights=options.get("weights"),
        distance=options.get("distance"),
        model=model if model is None or isinstance(model, Model) else load_model(model),
    )


def _terms(options: Options) -> Terms:
    typed = several(options.get("books"))
    books = (
        name.strip()
        for names in typed or [os.environ.get("KNNBET_BOOKS", "")]
        for name in names.split(",")
    )
    return Terms(
        side=options.get("side"),
        books=tuple(filter(None, books)),
        are_usual_books=not typed,
        commission=odds.commission_of(options.get("commission")),
        staking=_staking(options),
    )


def _staking(options: Options) -> Staking | None:
    typed = {name: options.get(name) for name in ("kelly", "max_bet", "max_day")}
    sizes = {name: _share(name, share) for name, share in typed.items() if share is not None}
    if (least := options.get("min_stake")) is not None:
        sizes["min_stake"] = odds.parse_number(least, option("min_stake"))
        if sizes["min_stake"] < 0:
            raise UsageError(f"{option('min_stake')} must be 0 or more, not {least}")
    if (bankroll := options.get("bankroll")) is not None:
        return Staking(odds.parse_amount(bankroll, option("bankroll")), **sizes)
    for name in sizes:
        raise UsageError(f"{option(name)} sizes stakes from a bankroll. Add {option('bankroll')}")
    return None


def _share(name: str, typed: Any) -> float:
    """Full Kelly is 1, but a cap of 1 without a % sign may have been meant as 1%."""
    share = odds.parse_amount(typed, option(name))
    if share > 1 or (share == 1 and name != "kelly" and "%" not in str(typed)):
        raise UsageError(
            f"{option(name)} {typed} must be a share, at most 100%. Type it like 5% or 0.05"
        )
    return share
