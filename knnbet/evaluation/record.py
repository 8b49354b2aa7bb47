"""What a backtest keeps of its forecasts, which it makes one stretch of days at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from knnbet.arrays import Ints, Table
from knnbet.evaluation import replay
from knnbet.evaluation.baselines import standard_entrants
from knnbet.evaluation.replay import Period, Settlement
from knnbet.evaluation.rivals import Rival
from knnbet.evaluation.stretches import Shelved, joined, stretches, within
from knnbet.forecast.engine import Progress
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.plan import Plan, is_short_of_memory
from knnbet.forecast.recipes import Recipe
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target
from knnbet.matches.table import History
from knnbet.pricing.offers import Offers, offers
from knnbet.pricing.sheet import BetSheet, bet_sheet
from knnbet.pricing.terms import Terms

_Rows = TypeVar("_Rows", Table, Shelved)


@dataclass(frozen=True)
class Record(Generic[_Rows]):
    """Each table has a row for each match tested.

    `table` is the sheet with what then happened, and `rival_tables` the same for each rival's bets.
    `counts` has the neighbours' own `share` and `prediction`, and which matches were `answered`.
    `recipes` are those that were used, each with whether it was a fallback. `fault` is why the
    last match without a forecast had none.
    """

    table: _Rows
    counts: _Rows
    entrants: _Rows
    rival_tables: list[_Rows]
    recipes: list[tuple[Recipe, bool]]
    leaks: list[str]
    fault: str


def _joined(parts: list[Record[Shelved]]) -> Record[Table]:
    return Record(
        joined([part.table for part in parts]),
        joined([part.counts for part in parts]),
        joined([part.entrants for part in parts]),
        [joined(list(each)) for each in zip(*(p.rival_tables for p in parts), strict=True)],
        [recipe for part in parts for recipe in part.recipes],
        list(dict.fromkeys(column for part in parts for column in part.leaks)),
        next((part.fault for part in reversed(parts) if part.fault), ""),
    )


def record_of(
    history: History,
    rows: Ints,
    target: Target,
    settings: Settings,
    terms: Terms,
    period: Period,
    rivals: Sequence[Rival],
    progress: Progress | None,
) -> Record[Table]:
    def report(stretch: slice, done: int, _: int) -> None:
        if progress:
            progress(len(rows) - stretch.stop + done, len(rows))

    def record(stretch: slice, on_offer: dict[Target, Offers]) -> Record[Shelved]:
        some, advance = rows[stretch], partial(report, stretch)
        fixtures = replay.as_they_stood(history, some, period, terms)
        sheet = bet_sheet(history, fixtures, (), settings, terms, advance, on_offer=on_offer)
        theirs = [
            rival.sheet(sheet, on_offer, stretch) for rival in rivals if target.parts[0].is_binary
        ]
        return _of_sheet(history, some, target, settings, sheet, theirs)

    # The latest stretch has the largest pools, so it goes first, while little else is held.
    pending, parts = _on_offer(history, rows, target, terms, period), []
    while pending:
        parts.append(record(*pending.pop()))
    if is_short_of_memory(history):
        history.memory.clear()
    return _joined(parts[::-1])


def _on_offer(
    history: History, rows: Ints, target: Target, terms: Terms, period: Period
) -> list[tuple[slice, dict[Target, Offers]]]:
    """Each stretch with its prices. Which books are quoted is a question about all the matches."""
    fixtures = replay.as_they_stood(history, rows, period, terms)
    whole = {part: offers(fixtures, part, terms, part.of_result) for part in target.parts}
    return [(stretch, within(stretch, whole)) for stretch in stretches(fixtures.days)]


def _of_sheet(
    history: History,
    rows: Ints,
    target: Target,
    settings: Settings,
    sheet: BetSheet,
    rival_sheets: list[BetSheet],
) -> Record[Shelved]:
    first = sheet.parts[0]
    bets = Settlement.of(history, rows, sheet) if target.parts[0].is_binary else None
    plan, close = _plan_behind(first, history, settings), bets.close.points if bets else None
    table = sheet.table | replay.what_happened(history, rows, target, bets)
    if "classes" in table:  # As a dictionary a row, they would take ten times the room.
        is_result = len(sheet.parts) > 1
        each = [part.before_offers for part in sheet.parts]
        table["classes"] = target.forecast(each) if is_result else first.estimates.classes
    counts = {"share": first.estimates.share, "prediction": first.estimates.prediction}
    return Record(
        Shelved.of(table),
        Shelved.of(counts | {"answered": first.answered}),
        Shelved.of(standard_entrants(sheet, plan, target, rows, close)),
        [Shelved.of(replay.bets_of(s, Settlement.of(history, rows, s))) for s in rival_sheets],
        [(job.recipe, job.is_fallback) for job in first.jobs],
        [column for part in sheet.parts for column in part.leaks],
        first.faults[max(first.faults)] if first.faults else "",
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
