"""The forecasts that a backtest sets side by side.

Each has one figure a match, or shape (matches, classes), and NaN where it has no forecast.
"""

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import Payoff
from knnbet.evaluation import baselines
from knnbet.features import markets
from knnbet.forecast.plan import Plan
from knnbet.forecast.targets import Target
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.table import History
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
    return entrants


def taking_part(entrants: dict[str, Floats], answered: Flags) -> dict[str, Floats]:
    """Those that have a forecast for some of the matches that knnbet answered."""
    return {n: f for n, f in entrants.items() if n == PLAIN or not np.isnan(f[answered]).all()}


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
