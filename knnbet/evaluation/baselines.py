"""The forecasts that a backtest sets side by side, each from earlier matches only.

Each has one figure a match, or shape (matches, classes), and NaN where it has no forecast.
"""

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.betting.margin import expit, logit
from knnbet.betting.payoffs import Payoff
from knnbet.betting.scorelines import implied_means, result_chances
from knnbet.evaluation import baselines
from knnbet.features import in_play, markets
from knnbet.features.catalogue import BUILT
from knnbet.forecast.closing import fair_close
from knnbet.forecast.distances import refits, standardised
from knnbet.forecast.plan import Job, Plan
from knnbet.forecast.targets import Target
from knnbet.matches.books import OWN, RESULT_MARKET
from knnbet.matches.names import GOALS
from knnbet.matches.table import History
from knnbet.neighbours.pools import pool_sizes, running_means
from knnbet.pricing.sheet import Sheet

NAMES = ANCHORED, PLAIN, MARKET, CLOSE, BASE_RATE, LOGISTIC, POISSON = (
    "knnbet anchored", "knnbet plain", "market", "closing price",
    "base rate", "logistic regression", "Poisson model",
)  # fmt: skip


_FEWEST_TO_FIT = 30
_BLOCK = 8192
_MOST_STEPS = 50
_LAST_STEP = 1e-3  # The step after one this small would be about its square.


def standard_entrants(
    sheet: Sheet, plan: Plan, target: Target, rows: Ints, close: Floats | None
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


def _knnbet(sheet: Sheet, target: Target) -> dict[str, Floats]:
    figures = [part.fair if target.is_binary else part.before_offers for part in sheet.forecasts]
    is_anchored = sheet.forecasts[0].method == "anchored"
    anchored = np.where(is_anchored, target.forecast(figures).T, np.nan).T
    return {ANCHORED: anchored, PLAIN: target.plain_forecast(figures)}


def _prices(sheet: Sheet, history: History, rows: Ints, close: Floats | None) -> dict[str, Floats]:
    """`close` is the closing forecast of a single selection."""
    picks = [part.target.selection for part in sheet.forecasts if part.target.selection]
    minutes = sheet.forecasts[0].fixtures.numbers("minute")
    if not picks or (not np.isnan(minutes[0]) and picks[0] not in RESULT_MARKET):
        return {}
    if not np.isnan(minutes[0]):
        places = [RESULT_MARKET.index(pick) for pick in picks]
        found = {POISSON: baselines.poisson(history, rows, int(minutes[0]))[places]}
    elif len(picks) == 1 and close is not None:
        table = sheet.table
        return {MARKET: Payoff(table["market"], np.nan_to_num(table["push"])).points, CLOSE: close}
    else:
        found = {
            MARKET: np.array([part.market.probability for part in sheet.forecasts]),
            CLOSE: np.array([fair_close(history, rows, pick) for pick in picks]),
        }
    return {name: p[0] if len(picks) == 1 else (p / p.sum(axis=0)).T for name, p in found.items()}


def base_rates(plan: Plan, target: Target) -> Floats:
    """The mean outcome in each match's pool, or each class's share, shape (matches, classes)."""
    count, outcomes = len(plan.fixtures), target.outcomes(plan.history)
    has_classes = target.labels and not target.is_binary
    rates = np.full((count, len(target.labels)) if has_classes else count, np.nan)
    for job in plan.jobs:
        rates[job.rows] = target.base_rates(outcomes[job.pool], job.pool_sizes)
    return rates


def logistic(plan: Plan) -> Floats:
    """A logistic regression on each job's features, with the market on the logit scale."""
    target, probability = plan.target, base_rates(plan, plan.target)
    past_market = markets.quote(plan.history, target.subject).probability
    for job in plan.jobs:
        won, fitted = target.outcomes(plan.history)[job.pool], None
        regressors = _regressors(job, job.space().points, past_market[job.pool])
        for count, places in refits(job.days, job.query_days):
            if count < _FEWEST_TO_FIT or not 0 < won[:count].mean() < 1:
                continue
            scales = np.full(len(regressors), np.nan)
            past, centre, factors = standardised(regressors[:, :count], scales)
            fitted, rows = fit_logistic(past, won[:count], fitted), job.rows[places]
            today = _regressors(job, job.queries[:, places], plan.market.as_feature[rows])
            probability[rows] = expit(
                fitted[0] + (fitted[1:] * factors) @ (today - centre[:, None])
            )
    return probability


def _regressors(job: Job, figures: Floats, market: Floats) -> Floats:
    pairs = zip(job.recipe.features, figures, strict=True)
    others = [values for feature, values in pairs if feature is not BUILT["market"]]
    if len(others) == len(figures) and job.recipe.method != "anchored":
        return figures
    return np.array([logit(market), *others])


def fit_logistic(figures: Floats, won: Floats, start: Floats | None = None) -> Floats:
    """The intercept and coefficients by Newton's method, with scikit-learn's default penalty."""
    penalty = np.append(0, np.ones(len(figures)))
    coefficients = np.zeros(len(penalty)) if start is None else start.copy()
    for _ in range(_MOST_STEPS):
        curvature, slope = np.diag(penalty + 1e-9), -penalty * coefficients
        for at in range(0, len(won), _BLOCK):
            some = won[at : at + _BLOCK]
            design = np.vstack([np.ones(len(some)), figures[:, at : at + _BLOCK]])
            p = expit(coefficients @ design)
            curvature += (design * (p * (1 - p))) @ design.T
            slope += design @ (some - p)
        step = np.linalg.solve(curvature, slope)
        coefficients += step / max(1, abs(step).max())
        if abs(step).max() < _LAST_STEP:
            break
    return coefficients


def poisson(history: History, rows: Ints, minute: int) -> Floats:
    """Home, draw and away in play, shape (3, rows), by a Poisson model fitted to pre-match odds.

    The share of the goals that are still to come at this minute is that of earlier matches.
    """
    so_far = in_play.scores_at(history, minute)
    goals = history.numbers(GOALS[0]) + history.numbers(GOALS[1])
    timed = np.flatnonzero(~np.isnan(so_far[0] + goals))
    sizes = np.maximum(pool_sizes(history.days[timed], history.days[rows]), 1)
    early, all_goals = running_means(np.array([so_far.sum(axis=0), goals])[:, timed], sizes) * sizes
    to_come = 1 - (early + minute / 90) / (all_goals + 1)

    home, draw, away = (markets.fair(history, OWN, pick)[rows] for pick in RESULT_MARKET)
    priced = np.flatnonzero(~np.isnan(draw))
    chances = np.full((3, len(rows)), np.nan)
    for lead, places in groups((so_far[0] - so_far[1])[rows[priced]]):
        for some in np.array_split(priced[places], len(places) // _BLOCK + 1):
            means = implied_means(home[some], away[some]) * to_come[some]
            chances[:, some] = result_chances(means, int(lead))
    return chances
