"""Forecast quality: knnbet beside its rivals, on the same matches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.record import softened
from knnbet.errors import DataError, UsageError
from knnbet.evaluation import baselines, scoring
from knnbet.evaluation.scoring import Average, Losses
from knnbet.features import markets
from knnbet.forecast.sheet import BetSheet
from knnbet.matches.names import RESULT_MARKET, form_instead_of
from knnbet.matches.table import Fixtures, History
from knnbet.matches.targets import Target, outcomes
from knnbet.wording import did_you_mean, quoted

ANCHORED, PLAIN, MARKET, CLOSE = "knnbet anchored", "knnbet plain", "market", "closing price"
BASE_RATE, LOGISTIC, POISSON = "base rate", "logistic regression", "Poisson model"


@dataclass(frozen=True)
class Quality:
    """A forecast's mean losses, and its `differences` from the benchmark on the same matches."""

    name: str
    matches: int
    losses: dict[str, float]
    differences: dict[str, Average]
    move_foreseen: float | None


@dataclass(frozen=True)
class Contest:
    """Each entrant's forecast and losses for every match. The first entrant is knnbet's answer."""

    forecasts: dict[str, Floats]
    losses: dict[str, Losses]
    benchmark: str
    judged: Flags

    def quality(self, name: str, among: Ints | None = None) -> Quality:
        rows = np.flatnonzero(self.judged) if among is None else among[self.judged[among]]
        own, theirs = self.losses[name], self.losses[self.benchmark]
        foreseen = None
        if CLOSE in self.forecasts and MARKET in self.forecasts:
            foreseen = scoring.move_foreseen(
                *(self.forecasts[n][rows] for n in (name, MARKET, CLOSE))
            )
        return Quality(
            name,
            int(np.isfinite(next(iter(own.values()))[rows]).sum()),
            {rule: Average.of(loss[rows]).mean for rule, loss in own.items()},
            {rule: Average.of((loss - theirs[rule])[rows]) for rule, loss in own.items()},
            foreseen,
        )


def contest(
    history: History,
    rows: Ints,
    fixtures: Fixtures,
    sheet: BetSheet,
    minute: int | None,
    rivals: dict[str, Floats],
) -> Contest:
    """Judged on the matches that every entrant forecasts, though the closing price may lack some."""
    target, truth = sheet.target, outcomes(history, sheet.target)[rows]
    entrants = _knnbet(sheet) | _prices(history, rows, target, minute)
    entrants[BASE_RATE] = baselines.base_rates(history, target, sheet.parts[0].jobs, len(rows))
    if target.is_binary:
        entrants[LOGISTIC] = baselines.logistic(history, fixtures, target, sheet.parts[0].jobs)
    entrants = {name: f for name, f in entrants.items() if not np.isnan(f).all() or name == PLAIN}
    entrants |= rivals

    def losses(name: str) -> Losses:
        forecast = entrants[name]
        if target.kind == "number":
            return scoring.number_losses(forecast, truth)
        if forecast.ndim == 2:
            vote = (
                sheet.parts[0].figures["prediction"]
                if target.kind == "label" and name == PLAIN
                else None
            )
            return scoring.class_losses(forecast, truth, vote)
        found = scoring.event_losses(forecast, truth)
        if target.kind == "label":
            vote = sheet.parts[0].figures["prediction"] if name == PLAIN else forecast > 0.5
            found["error_rate"] = np.where(np.isnan(forecast), np.nan, vote != truth)
        return found

    scored = {name: losses(name) for name in entrants}
    known = [
        ~np.isnan(next(iter(found.values()))) for name, found in scored.items() if name != CLOSE
    ]
    benchmark = next((name for name in (MARKET, POISSON) if name in entrants), BASE_RATE)
    return Contest(entrants, scored, benchmark, np.all(known, axis=0))


def _knnbet(sheet: BetSheet) -> dict[str, Floats]:
    figures = [part.figures for part in sheet.parts]
    count = figures[0]["neighbours"]
    if sheet.target.kind == "number":
        return {PLAIN: figures[0]["prediction"]}
    if sheet.target.is_binary:
        answer, plain = sheet.table["probability"], softened(figures[0]["share"], count)
    else:
        answer = sheet.shares
        shares = figures[0].get("classes", np.stack([f["share"] for f in figures], axis=1))
        plain = scoring.softened_shares(shares, count)
        plain /= plain.sum(axis=1, keepdims=True)
    is_anchored = sheet.parts[0].method == "anchored"
    return {ANCHORED: np.where(is_anchored, answer.T, np.nan).T, PLAIN: plain}


def _prices(history: History, rows: Ints, target: Target, minute: int | None) -> dict[str, Floats]:
    picks = RESULT_MARKET if target.kind == "result" else tuple(filter(None, [target.selection]))
    if not picks or (minute is not None and picks[0] not in RESULT_MARKET):
        return {}
    if minute is not None:
        found = {
            POISSON: baselines.poisson(history, rows, minute)[list(map(RESULT_MARKET.index, picks))]
        }
    else:
        found = {
            MARKET: np.array([markets.quote(history, pick).probability[rows] for pick in picks]),
            CLOSE: np.array([markets.closing(history, pick)[rows] for pick in picks]),
        }
    return {n: p[0] if len(picks) == 1 else (p / p.sum(axis=0)).T for n, p in found.items()}


def rival_columns(
    history: History, rows: Ints, target: Target, names: Sequence[str]
) -> dict[str, Floats]:
    """The user's own forecasts, by column."""
    if names and not (target.is_binary or target.kind == "number"):
        raise UsageError(
            f"one --compare column cannot forecast the classes of {target.name}. Choose one outcome"
        )
    rivals = {}
    for name in names:
        column = history.find(name)
        if column is None:
            raise DataError(
                f"--compare: no column {quoted(name)} in the history.{did_you_mean(name, history.columns)}"
            )
        if form_instead_of(column) or column == target.name:
            raise UsageError(f"--compare {name} is known only after kick-off. Choose a forecast")
        values = history.numbers(column)[rows]
        if np.isnan(values).all():
            raise DataError(
                f"--compare {name} has no numbers for these matches. Choose another column"
            )
        if target.is_binary and ((values < 0) | (values > 1)).any():
            raise DataError(
                f"--compare {name} must hold probabilities, but it has {values[(values < 0) | (values > 1)][0]:g}. "
                "Write them as 0.6 or 60%"
            )
        taken = column in (ANCHORED, PLAIN, MARKET, CLOSE, BASE_RATE, LOGISTIC, POISSON)
        rivals[f"{column} (column)" if taken else column] = values
    return rivals
