"""Every past match forecast as of its own morning, and then judged."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from knnbet.arrays import Ints, Table, groups, to_frame
from knnbet.betting.payoffs import Payoff
from knnbet.errors import DataError
from knnbet.evaluation import conclusion, replay
from knnbet.evaluation.bands import Band, on_bands
from knnbet.evaluation.baselines import ANCHORED, taking_part
from knnbet.evaluation.ledger import POSITIVE_EV, STAKED, VALUE_BETS, Ledger, Returns
from knnbet.evaluation.quality import Comparison, JudgedForecasts, Quality
from knnbet.evaluation.replay import Period
from knnbet.evaluation.rivals import rivals_in
from knnbet.evaluation.scoring import Calibration
from knnbet.evaluation.stretches import Record, record_of
from knnbet.evaluation.summaries import flat, for_json, frame_of, returns_row
from knnbet.forecast import leaks
from knnbet.forecast.engine import Progress
from knnbet.forecast.settings import Settings, as_typed
from knnbet.forecast.targets import Target, target_of
from knnbet.forecast.targets.priced import MainHandicap
from knnbet.matches.days import date_of, seasons
from knnbet.matches.table import History, Matches
from knnbet.messages import counted
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import output_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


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
    by_price: list[Band]
    betting: dict[str, Returns | None]
    by_season: list[Slice]
    by_league: list[Slice]
    compared: list[Comparison]


@dataclass(frozen=True, kw_only=True, repr=False)
class Backtest:
    """`finding` is the conclusion in a phrase. `matches` counts those that were judged."""

    finding: str
    heading: str  # The same, or that of the first column that is compared.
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
    labels: Sequence[str]
    columns: Table
    ledgers: dict[str, Ledger]

    def __repr__(self) -> str:
        matches = f"{counted(self.matches, 'match')}, {self.first} to {self.last}"
        return f"<Backtest of {self.target} on {matches}: {self.finding}>"

    @property
    def rows(self) -> "pd.DataFrame":
        """One row a match, as `predict` would have given it, with what then happened."""
        return to_frame(self.table)

    @property
    def quality(self) -> "pd.DataFrame":
        """One row a forecast: its losses, and their differences from the benchmark's."""
        return frame_of({q.name: _quality_row(q) for q in self.figures.quality}, "forecast")

    @property
    def betting(self) -> "pd.DataFrame":
        """One row for each way of choosing bets."""
        return frame_of({name: returns_row(r) for name, r in self.figures.betting.items()}, "rule")

    @property
    def calibration(self) -> "pd.DataFrame":
        return frame_of(dict(enumerate(map(vars, self.figures.calibration))))

    @property
    def by_price(self) -> "pd.DataFrame":
        """One row for each band of fair prices: the wins that were forecast, and that came."""
        rows = {band.name: vars(band) for band in self.figures.by_price}
        return frame_of(rows, "band").drop(columns="name", errors="ignore")

    @property
    def compared(self) -> "pd.DataFrame":
        """One row for each forecast of the user's."""
        rows = {rival.name: flat(vars(rival)) for rival in self.figures.compared}
        return frame_of(rows, "forecast").drop(columns="name", errors="ignore")

    @property
    def by_season(self) -> "pd.DataFrame":
        return frame_of({part.name: _slice_row(part) for part in self.figures.by_season}, "season")

    @property
    def by_league(self) -> "pd.DataFrame":
        return frame_of({part.name: _slice_row(part) for part in self.figures.by_league}, "league")

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.evaluation.charts import backtest_charts

        return {chart.title: chart.figure for chart in backtest_charts(self)}

    @cached_property
    def table(self) -> Table:
        """One row a match."""
        return output_of(self.columns, self.labels)

    def to_dict(self) -> dict[str, Any]:
        """The summary, as `backtest --format json` prints it."""
        summary = asdict(replace(self, columns={}, ledgers={}), dict_factory=for_json)
        summary |= summary.pop("figures")
        left_out = ["labels", "columns", "ledgers", *([] if summary["compared"] else ["compared"])]
        return {name: value for name, value in summary.items() if name not in left_out}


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
    record = record_of(history, rows, target, settings, terms, period, rivals, progress)
    table = record.table

    entrants = taking_part(record.entrants, table["method"] != "")
    theirs = {rival.name: rival.forecast(table["push"]) for rival in rivals}
    truth = target.outcomes(history)[rows]
    if isinstance(target, MainHandicap):
        truth = Payoff(table["won"], table["pushed"]).points
    forecasts = JudgedForecasts(entrants, theirs, truth, target, table["_vote"])
    if not forecasts.judged.any():
        reason = record.fault or "no match has every one of the forecasts"
        raise DataError(f"nothing to judge: {reason}")
    quality = {name: forecasts.quality(name) for name in forecasts.entrants}
    compared, by_price = list(map(forecasts.comparison, theirs)), forecasts.by_price()

    share = table["_share"] if len(target.parts) == 1 else None
    ledgers = replay.ledgers_of(table, days, share)
    betting = {name: ledger.returns() for name, ledger in ledgers.items()}
    if ledgers:
        for rival, its_table in zip(rivals, record.rival_tables, strict=True):
            positive = replay.ledgers_of(its_table, days).get(POSITIVE_EV)
            betting[rival.name] = positive.returns() if positive else None
        profits = ledgers[STAKED if terms.staking else VALUE_BETS].profits
        table["profit"] = np.where(np.isnan(table["price"]), np.nan, profits)

    leaking = record.leaks
    suspect = [column for rival in rivals for column in rival.leaking(history, int(days[-1]))]
    benchmark, subject = forecasts.benchmark, "knnbet's forecast" if compared else "The forecast"
    sentences = [conclusion.on_leak(leaking)] if leaking else []
    sentences += [f"{leaks.warning(column)}." for column in suspect if column not in leaking]
    sentences += [
        conclusion.on_rival(quality[c.name], c, benchmark, betting.get(c.name)) for c in compared
    ]
    sentences += conclusion.on_forecast(quality[forecasts.ours], benchmark, subject, bool(leaking))
    sentences += on_bands(by_price)
    sentences += conclusion.on_betting(
        betting, forecasts.ours != ANCHORED, terms.takes_the_best_of_many
    )
    if settings.model:
        through = settings.model.tuned_through
        sentences.append(f"The model was tuned through {through}, so the test starts after that.")
    standing = conclusion.Standing.of(quality[forecasts.ours])
    finding = conclusion.LEAK if leaking else standing.phrase(benchmark)
    heading = conclusion.LEAK if suspect else finding
    if compared and heading != conclusion.LEAK:
        first = compared[0].name
        heading = conclusion.Standing.of(quality[first]).said_of(first, benchmark)
    judged_days = days[forecasts.judged]
    return Backtest(
        finding=finding,
        heading=heading,
        conclusion=sentences,
        leaks=list(dict.fromkeys(leaking + suspect)),
        target=target.name,
        first=date_of(judged_days[0]),
        last=date_of(judged_days[-1]),
        matches=len(judged_days),
        not_judged=len(rows) - len(judged_days),
        benchmark=forecasts.benchmark,
        settings=_described(record, target, settings.with_model(), terms, period),
        figures=Figures(
            quality=list(quality.values()),
            calibration=forecasts.calibration(),
            by_price=by_price,
            betting=betting,
            by_season=_slices(forecasts, ledgers, _seasons(days)),
            by_league=_slices(forecasts, ledgers, _leagues(history.take(rows))),
            compared=compared,
        ),
        labels=target.labels,
        columns=table
        | {f"compare_{name}": x for rival in rivals for name, x in rival.columns.items()},
        ledgers=ledgers,
    )


def _seasons(days: Ints) -> dict[str, Ints]:
    return {f"{year}/{(year + 1) % 100:02}": rows for year, rows in groups(seasons(days))}


def _leagues(matches: Matches) -> dict[str, Ints]:
    leagues = groups(matches.identity("league")) if matches.find("league") else ()
    return {matches.text("league", rows[0]) or "(none)": rows for _, rows in leagues}


def _slices(
    forecasts: JudgedForecasts, ledgers: dict[str, Ledger], parts: dict[str, Ints]
) -> list[Slice]:
    shown = [name for name in (VALUE_BETS, POSITIVE_EV) if name in ledgers]
    return [
        Slice(
            name,
            forecasts.quality(forecasts.ours, rows),
            {n: ledgers[n].returns(rows) for n in shown},
        )
        for name, rows in parts.items()
        if forecasts.judged[rows].any()
    ]


def _described(
    record: Record, target: Target, settings: Settings, terms: Terms, period: Period
) -> dict[str, Any]:
    """The first choice of method, and the terms of the bets."""
    table, recipes = record.table, record.recipes
    priced = ~np.isnan(table["ev"])
    method: dict[str, Any] = {"method": "anchored", "features": ["scorelines"]}
    has_scorelines = (table["method"] == "anchored").any() and all(
        recipe.method == "plain" for recipe, _ in recipes
    )
    if not has_scorelines:
        recipe = min(recipes, key=lambda used: (used[1], used[0].method == "plain"))[0]
        features = as_typed(zip(recipe.names, recipe.scales, strict=True))
        method = {"method": recipe.method, "features": features, "distance": recipe.distance}
    described = {
        "target": target.name,
        **method,
        "k": settings.k or f"up to {np.nanmax(table['neighbours']):g}",
        "weights": settings.weights or "uniform",
        "minute": period.minute,
        "odds_taken": sorted(set(table["odds_taken"].tolist()) - {""}),
        "side": terms.side or "back",
        "books": sorted(set(table["book"][priced].tolist())),
        "commission": sorted(set(table["commission"][priced].tolist())),
    }
    return described | (asdict(terms.staking) if terms.staking else {})


def _quality_row(quality: Quality) -> dict[str, Any]:
    differences = {f"{rule}_difference": gap for rule, gap in quality.differences.items()}
    losses = quality.losses | differences
    return flat({"matches": quality.matches, **losses, "move_foreseen": quality.move_foreseen})


def _slice_row(part: Slice) -> dict[str, Any]:
    row = _quality_row(part.quality)
    for rule, returns in part.betting.items():
        prefix = rule.lower().replace(" ", "_")
        row |= {f"{prefix}_{name}": value for name, value in returns_row(returns).items()}
    return row
