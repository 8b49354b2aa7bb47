"""Every past match forecast as of its own morning, and then judged."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from knnbet.arrays import Ints, Table, groups
from knnbet.errors import DataError
from knnbet.evaluation import conclusion, replay
from knnbet.evaluation.entrants import ANCHORED, standard_entrants
from knnbet.evaluation.ledger import POSITIVE_EV, STAKED, VALUE_BETS, Ledger, Returns
from knnbet.evaluation.quality import Comparison, Contest, Quality
from knnbet.evaluation.replay import Period, Settlement
from knnbet.evaluation.rivals import rivals_in
from knnbet.evaluation.scoring import Calibration
from knnbet.forecast import leaks
from knnbet.forecast.engine import Progress
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.plan import Plan
from knnbet.forecast.settings import Settings, as_typed
from knnbet.forecast.targets import Target, target_of
from knnbet.matches.days import date_of, seasons
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.sheet import BetSheet, bet_sheet
from knnbet.pricing.terms import Terms


@dataclass(frozen=True)
class Slice:
    """One season or one league."""

    name: str
    quality: Quality
    betting: dict[str, Returns | None]


@dataclass(frozen=True)
class Figures:
    """The tables of a backtest. `betting` ends with the bets of each forecast that is compared."""

    quality: list[Quality]
    calibration: list[Calibration]
    betting: dict[str, Returns | None]
    by_season: list[Slice]
    by_league: list[Slice]
    compared: list[Comparison]


@dataclass(frozen=True, kw_only=True, repr=False)
class Backtest:
    finding: str
    conclusion: list[str]
    leaks: list[str]
    target: str
    first: dt.date
    last: dt.date
    matches: int
    not_judged: int
    benchmark: str
    settings: dict[str, Any]
    figures: Figures
    table: Table
    ledgers: dict[str, Ledger]

    def to_dict(self) -> dict[str, Any]:
        """The summary, as `backtest --format json` prints it."""
        summary = asdict(replace(self, table={}, ledgers={}), dict_factory=for_json)
        summary |= summary.pop("figures")
        left_out = ("table", "ledgers") if summary["compared"] else ("table", "ledgers", "compared")
        return {name: value for name, value in summary.items() if name not in left_out}


def for_json(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """A dataclass's fields, with dates as text and `yield_` as `yield`."""
    return {name.rstrip("_"): str(x) if isinstance(x, dt.date) else x for name, x in fields}


def run_backtest(
    history: History,
    settings: Settings,
    terms: Terms,
    period: Period,
    compare: Sequence[str] = (),
    progress: Progress | None = None,
) -> Backtest:
    target = target_of(history, settings.target_name)
    rows = replay.matches_in(period, history, target, settings.model)
    days, rivals = history.days[rows], rivals_in(history, rows, target, compare)
    fixtures = replay.as_they_stood(history, rows, period, terms)
    sheet = bet_sheet(history, fixtures, (), settings, terms, progress)
    plan = _plan_behind(sheet.parts[0], history, settings)
    bets = Settlement.of(history, rows, sheet) if target.parts[0].is_binary else None

    close = bets.close.points if bets else None
    entrants = standard_entrants(sheet, plan, target, rows, close)
    vote = sheet.parts[0].estimates.prediction
    theirs = {rival.name: rival.forecast(sheet) for rival in rivals}
    contest = Contest(entrants, theirs, target.outcomes(history)[rows], target, vote)
    if not contest.judged.any():
        faults = sheet.parts[0].faults
        reason = faults[max(faults)] if faults else "no match has every one of the forecasts"
        raise DataError(f"nothing to judge: {reason}")
    quality = {name: contest.quality(name) for name in contest.entrants}
    compared = list(map(contest.comparison, theirs))

    table = sheet.table | replay.what_happened(history, rows, target, bets)
    plan.free_memory()
    ledgers = replay.ledgers_of(sheet, bets, terms, days) if bets else {}
    betting = {name: ledger.returns() for name, ledger in ledgers.items()}
    for rival in rivals if ledgers else ():
        betting[rival.name] = _returns_of(rival.sheet(sheet, terms), history, rows, terms)
    if ledgers:
        profits = ledgers[STAKED if terms.staking else VALUE_BETS].profits
        table["profit"] = np.where(np.isnan(sheet.answers.price), np.nan, profits)

    leaking = list(dict.fromkeys(column for part in sheet.parts for column in part.leaks))
    suspect = [column for rival in rivals for column in rival.leaking(history, int(days[-1]))]
    sentences = conclusion.on_forecast(quality[contest.ours], contest.benchmark, leaking)
    sentences += [f"{leaks.warning(column)}." for column in suspect if column not in leaking]
    sentences += [
        conclusion.on_rival(quality[c.name], c, contest.benchmark, betting.get(c.name))
        for c in compared
    ]
    sentences += conclusion.on_betting(
        betting, contest.ours != ANCHORED, terms.takes_the_best_of_many
    )
    if settings.model:
        through = settings.model.tuned_through
        sentences.append(f"The model was tuned through {through}, so the test starts after that.")
    standing = conclusion.Standing.of(quality[contest.ours])
    judged_days = days[contest.judged]
    return Backtest(
        finding=conclusion.LEAK if leaking else standing.phrase(contest.benchmark),
        conclusion=sentences,
        leaks=list(dict.fromkeys(leaking + suspect)),
        target=target.name,
        first=date_of(judged_days[0]),
        last=date_of(judged_days[-1]),
        matches=len(judged_days),
        not_judged=len(rows) - len(judged_days),
        benchmark=contest.benchmark,
        settings=_described(sheet, target, settings.with_model(), terms, period),
        figures=Figures(
            quality=list(quality.values()),
            calibration=contest.calibration(),
            betting=betting,
            by_season=_slices(contest, ledgers, _seasons(days)),
            by_league=_slices(contest, ledgers, _leagues(fixtures)),
            compared=compared,
        ),
        table=table
        | {f"compare_{name}": x for rival in rivals for name, x in rival.columns.items()},
        ledgers=ledgers,
    )


def _returns_of(sheet: BetSheet, history: History, rows: Ints, terms: Terms) -> Returns | None:
    """One unit on each of a sheet's bets that has positive EV."""
    bets = Settlement.of(history, rows, sheet)
    ledgers = replay.ledgers_of(sheet, bets, terms, history.days[rows])
    return ledgers[POSITIVE_EV].returns() if ledgers else None


def _plan_behind(forecast: Forecast, history: History, settings: Settings) -> Plan:
    """The forecast's own jobs, and for rows that came from scorelines, those of a plain count."""
    lacking = forecast.answered.copy()
    for job in forecast.jobs:
        lacking[job.rows] = False
    plan = Plan.of(
        history, forecast.target, forecast.market, replace(settings, method="plain"), lacking
    )
    return replace(plan, jobs=forecast.jobs + plan.jobs)


def _seasons(days: Ints) -> dict[str, Ints]:
    return {f"{year}/{(year + 1) % 100:02}": rows for year, rows in groups(seasons(days))}


def _leagues(fixtures: Fixtures) -> dict[str, Ints]:
    leagues = groups(fixtures.identity("league")) if fixtures.find("league") else ()
    return {fixtures.text("league", rows[0]) or "(none)": rows for _, rows in leagues}


def _slices(contest: Contest, ledgers: dict[str, Ledger], parts: dict[str, Ints]) -> list[Slice]:
    shown = [name for name in (VALUE_BETS, POSITIVE_EV) if name in ledgers]
    return [
        Slice(
            name, contest.quality(contest.ours, rows), {n: ledgers[n].returns(rows) for n in shown}
        )
        for name, rows in parts.items()
        if contest.judged[rows].any()
    ]


def _described(
    sheet: BetSheet, target: Target, settings: Settings, terms: Terms, period: Period
) -> dict[str, Any]:
    """The first choice of method, and the terms of the bets."""
    answers, jobs = sheet.answers, sheet.parts[0].jobs
    priced = ~np.isnan(answers.ev)
    method: dict[str, Any] = {"method": "anchored", "features": ["scorelines"]}
    has_scorelines = (answers.method == "anchored").any() and all(
        j.recipe.method == "plain" for j in jobs
    )
    if not has_scorelines:
        recipe = min(jobs, key=lambda job: job.is_fallback).recipe
        features = as_typed(zip(recipe.names, recipe.scales, strict=True))
        method = {"method": recipe.method, "features": features, "distance": recipe.distance}
    described = {
        "target": target.name,
        **method,
        "k": settings.k or f"up to {np.nanmax(answers.neighbours):g}",
        "weights": settings.weights or "uniform",
        "minute": period.minute,
        "odds_taken": sorted(set(answers.odds_taken.tolist()) - {""}),
        "side": terms.side,
        "books": sorted(set(answers.book[priced].tolist())),
        "commission": sorted(set(answers.commission[priced].tolist())),
    }
    return described | (asdict(terms.staking) if terms.staking else {})
