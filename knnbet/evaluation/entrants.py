"""The forecasts that a backtest sets side by side.

Each has one figure a match, or shape (matches, classes), and NaN where it has no forecast.
"""

from collections.abc import Sequence

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.payoffs import Payoff
from knnbet.errors import DataError, UsageError
from knnbet.evaluation import baselines
from knnbet.features import markets
from knnbet.forecast.plan import Plan
from knnbet.forecast.targets import Target
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.names import form_instead_of
from knnbet.matches.table import History
from knnbet.messages import did_you_mean, option, quoted
from knnbet.pricing.sheet import BetSheet

NAMES = ANCHORED, PLAIN, MARKET, CLOSE, BASE_RATE, LOGISTIC, POISSON = (
    "knnbet anchored", "knnbet plain", "market", "closing price",
    "base rate", "logistic regression", "Poisson model",
)  # fmt: skip


def standard_entrants(
    sheet: BetSheet, plan: Plan, target: Target, rows: Ints, close: Floats | None
) -> dict[str, Floats]:
    """knnbet's forecasts first, then whichever of the prices and baselines apply.

    The baselines are fitted to the pools and features of the `plan`.
    """
    entrants = _knnbet(sheet, target) | _prices(sheet, plan.history, rows, close)
    entrants[BASE_RATE] = baselines.base_rates(plan, target)
    if target.is_binary:
        entrants[LOGISTIC] = baselines.logistic(plan)
    return {name: f for name, f in entrants.items() if name == PLAIN or not np.isnan(f).all()}


def _knnbet(sheet: BetSheet, target: Target) -> dict[str, Floats]:
    figures = [part.fair if target.is_binary else part.before_offers for part in sheet.parts]
    is_anchored = sheet.parts[0].method == "anchored"
    anchored = np.where(is_anchored, target.forecast(figures).T, np.nan).T
    return {ANCHORED: anchored, PLAIN: target.plain_forecast(figures)}


def _prices(
    sheet: BetSheet, history: History, rows: Ints, close: Floats | None
) -> dict[str, Floats]:
    """`close` is the closing forecast of a single selection."""
    picks = [part.target.selection for part in sheet.parts if part.target.selection]
    minutes = sheet.parts[0].fixtures.numbers("minute")
    if not picks or (not np.isnan(minutes[0]) and picks[0] not in RESULT_MARKET):
        return {}
    if not np.isnan(minutes[0]):
        places = [RESULT_MARKET.index(pick) for pick in picks]
        found = {POISSON: baselines.poisson(history, rows, int(minutes[0]))[places]}
    elif len(picks) == 1 and close is not None:
        answers = sheet.answers
        return {MARKET: Payoff(answers.market, np.nan_to_num(answers.push)).points, CLOSE: close}
    else:
        found = {
            MARKET: np.array([part.market.probability for part in sheet.parts]),
            CLOSE: np.array([markets.closing(history, pick)[rows] for pick in picks]),
        }
    return {name: p[0] if len(picks) == 1 else (p / p.sum(axis=0)).T for name, p in found.items()}


def rival_columns(
    history: History, rows: Ints, target: Target, names: Sequence[str]
) -> dict[str, Floats]:
    """The user's own forecasts."""
    if names and target.labels and not target.is_binary:
        raise UsageError(
            f"one {option('compare')} column cannot forecast the classes of {target.name}. "
            "Choose one outcome"
        )
    rivals = {}
    for name in names:
        column = history.find(name)
        if column is None:
            offer = did_you_mean(name, history.columns) or " `knnbet check` lists them"
            raise DataError(f"{option('compare')}: no column {quoted(name)} in the history.{offer}")
        if form_instead_of(column) or column == target.name:
            raise UsageError(
                f"{option('compare', [name])} is known only after kick-off. Choose a forecast"
            )
        values = history.numbers(column)[rows]
        if np.isnan(values).all():
            raise DataError(
                f"{option('compare', [name])} has no numbers for these matches. Choose another"
            )
        if target.is_binary and len(wrong := values[(values < 0) | (values > 1)]):
            raise DataError(
                f"{option('compare', [name])} must hold probabilities, but it has {wrong[0]:g}. "
                "Write them as 0.6 or 60%"
            )
        rivals[f"{column} (column)" if column in NAMES else column] = values
    return rivals
