"""A backtest's forecasts, made in stretches of days so that only one has its workings in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from knnbet.arrays import Ints, Table, stacked
from knnbet.betting.payoffs import Payoff
from knnbet.evaluation.baselines import standard_entrants
from knnbet.evaluation.replay import Period, as_they_stood, what_happened
from knnbet.evaluation.rivals import Rival
from knnbet.forecast.engine import Progress
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.plan import Plan
from knnbet.forecast.recipes import Recipe
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target
from knnbet.matches.days import seasons
from knnbet.matches.table import History
from knnbet.pricing.choosing import one_target
from knnbet.pricing.offers import Terms, checked_terms
from knnbet.pricing.sheet import forecaster_for, sheet_of, staked
from knnbet.pricing.valuation import Valuation

_MATCHES, _MANY_MATCHES = 40_000, 250_000
_LONGER_IF_PLAIN = 4  # A plain count has few workings, and each stretch must build its own trees.


@dataclass(frozen=True)
class Record:
    """What a backtest keeps. Each table has a row for each match tested.

    `table` is the sheet with what then happened, and `rival_tables` the same for each rival's bets.
    `recipes` are those that were used, each with whether it was a fallback. `fault` is why the
    last match without a forecast had none.
    """

    table: Table
    entrants: Table
    rival_tables: list[Table]
    recipes: list[tuple[Recipe, bool]]
    leaks: list[str]
    fault: str


def stretches(days: Ints, length: int) -> list[slice]:
    """Whole seasons, since their matches share a fit; or whole days of a season that is too long.

    A day is never split, since its stakes share a limit.
    """
    years, cuts = seasons(days), [0]
    while (limit := cuts[-1] + length) < len(days):
        season, day = (np.searchsorted(labels, labels[limit]) for labels in (years, days))
        next_day = np.searchsorted(days, days[limit], side="right")
        cuts.append(next(int(cut) for cut in (season, day, next_day) if cut > cuts[-1]))
    return [slice(start, end) for start, end in pairwise([*cuts, len(days)]) if start < end]


def record_of(
    history: History,
    rows: Ints,
    target: Target,
    settings: Settings,
    terms: Terms,
    period: Period,
    rivals: Sequence[Rival],
    progress: Progress | None,
) -> Record:
    terms = checked_terms(as_they_stood(history, rows, period, terms), target.parts, terms)

    def report(stretch: slice, done: int, _: int) -> None:
        if progress:
            progress(len(rows) - stretch.stop + done, len(rows))

    def record(stretch: slice) -> Record:
        some, advance = rows[stretch], partial(report, stretch)
        fixtures = as_they_stood(history, some, period, terms)
        choice = one_target(history, fixtures, target)
        forecaster = forecaster_for(history, fixtures, choice, settings, terms, advance)
        valued = list(map(Valuation, forecaster.forecasts()))
        sheet, first = staked(sheet_of(choice, valued), terms, forecaster), valued[0].forecast
        table = sheet.table | what_happened(history, some, sheet)
        table |= {"_share": first.estimates.share, "_vote": first.estimates.prediction}
        close = Payoff(table["close"], table["_closing_push"]).points if "close" in table else None
        theirs = [rival.sheet(choice, valued, stretch) for rival in rivals if "close" in table]
        return Record(
            table,
            standard_entrants(sheet, _plan_behind(first, history, settings), target, some, close),
            [each.table | what_happened(history, some, each) for each in theirs],
            [(job.recipe, job.is_fallback) for job in first.jobs],
            [column for forecast in sheet.forecasts for column in forecast.leaks],
            first.faults[max(first.faults)] if first.faults else "",
        )

    length = _MATCHES * (_LONGER_IF_PLAIN if settings.with_model().method == "plain" else 1)
    # The latest stretch has the largest pools, so it goes first, while little else is held.
    parts = [record(stretch) for stretch in reversed(stretches(history.days[rows], length))][::-1]
    if len(rows) > _MANY_MATCHES:  # Joining the parts needs the room that the features take.
        history.memory.clear()
    return Record(
        stacked([part.table for part in parts]),
        stacked([part.entrants for part in parts]),
        [stacked(list(each)) for each in zip(*(p.rival_tables for p in parts), strict=True)],
        [recipe for part in parts for recipe in part.recipes],
        list(dict.fromkeys(column for part in parts for column in part.leaks)),
        next((part.fault for part in reversed(parts) if part.fault), ""),
    )


def _plan_behind(forecast: Forecast, history: History, settings: Settings) -> Plan:
    """The forecast's own jobs, and for rows that came from scorelines, those of a plain count."""
    lacking = forecast.answered.copy()
    for job in forecast.jobs:
        lacking[job.rows] = False
    plan = Plan.of(
        history, forecast.target, forecast.market, replace(settings, method="plain"), lacking
    )
    return replace(plan, jobs=forecast.jobs + plan.jobs)
