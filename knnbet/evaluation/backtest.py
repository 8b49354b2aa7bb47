"""Every past match forecast as of its own morning, and then judged."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from knnbet.arrays import Floats, Ints, Table, groups
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE
from knnbet.errors import DataError, UsageError
from knnbet.evaluation import conclusion, scoring
from knnbet.evaluation.conclusion import MARKET_BETS, PLAIN_BETS, POSITIVE_EV, STAKED, VALUE_BETS
from knnbet.evaluation.ledger import Ledger, Returns
from knnbet.evaluation.quality import ANCHORED, Contest, Quality, contest, rival_columns
from knnbet.evaluation.scoring import Average, Calibration
from knnbet.features import in_play, leaks, markets
from knnbet.forecast.engine import Progress
from knnbet.forecast.jobs import no_outcomes
from knnbet.forecast.offers import Terms
from knnbet.forecast.settings import Settings
from knnbet.forecast.sheet import BetSheet, bet_sheet, to_frame
from knnbet.forecast.valuation import bet_in
from knnbet.matches.dates import date_of, day_of, seasons
from knnbet.matches.table import Fixtures, History
from knnbet.matches.targets import Target, outcomes, target_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Period:
    """The first and last days to forecast, and the minute of play if it is not before kick-off."""

    first: int | None = None
    last: int | None = None
    minute: int | None = None


@dataclass(frozen=True)
class Slice:
    """One season or one league."""

    name: str
    quality: Quality
    betting: dict[str, Returns | None]


@dataclass(frozen=True, kw_only=True)
class Backtest:
    """`finding` is the conclusion in a phrase. `matches` counts those that were judged."""

    finding: str
    conclusion: list[str]
    leaks: list[str]
    target: str
    first: str
    last: str
    matches: int
    not_judged: int
    benchmark: str
    settings: dict[str, Any]
    quality: list[Quality]
    calibration: list[Calibration]
    betting: dict[str, Returns | None]
    by_season: list[Slice]
    by_league: list[Slice]
    table: Table = field(repr=False)
    ledgers: dict[str, Ledger] = field(repr=False)

    @property
    def rows(self) -> "pd.DataFrame":
        """One row a match, as `predict` would have given it, with what then happened."""
        return to_frame(self.table)

    def to_dict(self) -> dict[str, Any]:
        """The summary, as `backtest --format json` prints it."""
        summary = asdict(
            replace(self, table={}, ledgers={}),
            dict_factory=lambda pairs: {name.rstrip("_"): value for name, value in pairs},
        )
        return {name: value for name, value in summary.items() if name not in ("table", "ledgers")}


def run_backtest(
    history: History,
    settings: Settings,
    terms: Terms,
    period: Period,
    compare: Sequence[str] = (),
    progress: Progress | None = None,
) -> Backtest:
    target = target_of(history, settings.target_name)
    rows, remarks = _matches_in(history, target, settings, period)
    rivals = rival_columns(history, rows, target, compare)
    fixtures = _as_they_stood(history, rows, period.minute)
    sheet = bet_sheet(history, fixtures, settings, terms, progress)
    judging = contest(history, rows, fixtures, sheet, period.minute, rivals)
    if not judging.judged.any():
        reason = next(reversed(sheet.parts[0].faults.values()), "no match has every forecast")
        raise DataError(f"nothing to judge: {reason}")

    ours, days = next(iter(judging.forecasts)), history.days[rows]
    table = (
        sheet.table
        | _what_happened(history, rows, sheet, period)
        | {f"{n}_forecast": f for n, f in rivals.items()}
    )
    ledgers = _ledgers(sheet, table, terms, days, anchored=ours == ANCHORED)
    if ledgers:
        table["profit"] = ledgers[STAKED if terms.staking else VALUE_BETS].profits + 0.0
    quality = [judging.quality(name) for name in judging.forecasts]
    betting = {name: ledger.returns() for name, ledger in ledgers.items()}
    leaking = _leaking(history, sheet, list(compare), int(days[-1]))
    own = {f.name for job in sheet.parts[0].jobs for f in job.recipe.features if f.build is None}
    tainted = [column for column in leaking if column in own]

    sentences = conclusion.on_forecast(quality[0], judging.benchmark, tainted)
    sentences += [f"{leaks.warning(c)}." for c in leaking if c not in own]
    sentences += [_on_rival(judging, name, ours) for name in rivals]
    sentences += conclusion.on_betting(betting, ours != ANCHORED, terms.takes_the_best)
    judged_days = days[judging.judged]
    return Backtest(
        finding=conclusion.LEAK if tainted else conclusion.finding(quality[0], judging.benchmark),
        conclusion=sentences + remarks,
        leaks=leaking,
        target=target.name,
        first=str(date_of(judged_days[0])),
        last=str(date_of(judged_days[-1])),
        matches=len(judged_days),
        not_judged=len(rows) - len(judged_days),
        benchmark=judging.benchmark,
        settings=_described(sheet, terms, period),
        quality=quality,
        calibration=_calibration(judging, ours, outcomes(history, target)[rows], target),
        betting=betting,
        by_season=_slices(
            judging, ledgers, {f"{y}/{(y + 1) % 100:02}": r for y, r in groups(seasons(days))}
        ),
        by_league=_slices(judging, ledgers, _leagues(fixtures)),
        table=table,
        ledgers=ledgers,
    )


def _matches_in(
    history: History, target: Target, settings: Settings, period: Period
) -> tuple[Ints, list[str]]:
    wanted = ~np.isnan(outcomes(history, target))
    if not wanted.any():
        raise DataError(no_outcomes(history, target))
    if period.minute is not None:
        if lacking := in_play.what_is_lacking(history, period.minute):
            raise DataError(lacking)
        wanted &= ~np.isnan(in_play.scores_at(history, period.minute)[0])
    if period.first is not None and period.last is not None and period.first > period.last:
        raise UsageError("--from is after --to. Swap them")
    span = f"the history runs from {date_of(history.days[0])} to {date_of(history.days[-1])}"
    if period.first is not None:
        wanted &= history.days >= period.first
    if period.last is not None:
        wanted &= history.days <= period.last
    if not wanted.any():
        raise DataError(f"no played matches between --from and --to: {span}")
    if not settings.model:
        return np.flatnonzero(wanted), []
    through = settings.model.tuned_through
    rows = np.flatnonzero(wanted & (history.days > day_of(through)))
    if not len(rows):
        raise DataError(
            f"the model was tuned through {through} and has seen every match asked for ({span}). "
            "Tune with an earlier --until, or add later matches"
        )
    return rows, [f"The model was tuned through {through}, so the test starts after that."]


def _as_they_stood(history: History, rows: Ints, minute: int | None) -> Fixtures:
    fixtures = Fixtures.of(history, rows)
    if minute is None:
        return fixtures
    scores, place = np.unique(
        in_play.scores_at(history, minute)[:, rows].T, axis=0, return_inverse=True
    )
    fixtures = fixtures.with_column("minute", [str(minute)], np.zeros(len(rows), np.intp))
    return fixtures.with_column("score", [f"{h:g}-{a:g}" for h, a in scores], place.ravel())


def _what_happened(history: History, rows: Ints, sheet: BetSheet, period: Period) -> Table:
    target = sheet.target
    outcome = outcomes(history, target)[rows]
    table: Table = {}
    if target.kind != "event":
        table["outcome"] = (
            np.array(target.labels, object)[outcome.astype(int)] if target.labels else outcome
        )
    if target.is_binary or target.kind == "result":
        table["won"] = outcome if target.is_binary else 1.0 * (outcome == sheet.chosen)
        picks = [part.target.selection for part in sheet.parts]
        closes: list[Floats] = [
            markets.closing(history, pick)[rows]
            if pick and period.minute is None
            else outcome * np.nan
            for pick in picks
        ]
        table["close"] = np.choose(sheet.chosen, closes)
    return table


def _ledgers(
    sheet: BetSheet, table: Table, terms: Terms, days: Ints, anchored: bool
) -> dict[str, Ledger]:
    if "won" not in table or np.isnan(table["ev"]).all():
        return {}
    bet, verdict, probability = bet_in(table, terms.side), table["verdict"], table["probability"]
    value = Ledger(bet, 1.0 * (verdict == VALUE), probability, table["won"], table["close"], days)
    ledgers = {
        VALUE_BETS: value,
        POSITIVE_EV: value.on((verdict == VALUE) | (verdict == UNPROVEN), probability),
    }
    if terms.staking:
        ledgers[STAKED] = replace(value, stakes=table["stake"])
    others = {MARKET_BETS: table["market"]}
    if anchored and sheet.target.is_binary:
        others = {PLAIN_BETS: sheet.parts[0].figures["share"]} | others
    sound = (verdict != CHECK_PRICE) & (verdict != "")
    for name, other in others.items():
        if not np.isnan(other).all():
            ledgers[name] = value.on(sound & (bet.ev(other) > 1e-12), other)
    return ledgers


def _leaking(history: History, sheet: BetSheet, compare: list[str], day: int) -> list[str]:
    own = [f.name for job in sheet.parts[0].jobs for f in job.recipe.features if f.build is None]
    return [
        column
        for column in dict.fromkeys([*own, *compare])
        if any(leaks.probably_leaks(history, column, p.target, day) for p in sheet.parts)
    ]


def _on_rival(judging: Contest, name: str, ours: str) -> str:
    theirs, own = (next(iter(judging.losses[n].values())) for n in (name, ours))
    gap = Average.of((theirs - own)[judging.judged])
    return conclusion.on_rival(name, judging.quality(name), gap, judging.benchmark)


def _calibration(judging: Contest, ours: str, truth: Floats, target: Target) -> list[Calibration]:
    if target.kind == "number":
        return []
    forecast, truth = judging.forecasts[ours][judging.judged], truth[judging.judged]
    if forecast.ndim == 2:
        truth = 1.0 * (truth[:, None] == np.arange(forecast.shape[1]))
    return scoring.calibration(forecast.ravel(), truth.ravel())


def _leagues(fixtures: Fixtures) -> dict[str, Ints]:
    named = {
        fixtures.text("league", r[0]): r for _, r in groups(fixtures.identities("league")[1][0])
    }
    return {name or "(none)": rows for name, rows in named.items()} if any(named) else {}


def _slices(judging: Contest, ledgers: dict[str, Ledger], parts: dict[str, Ints]) -> list[Slice]:
    ours = next(iter(judging.forecasts))
    shown = [name for name in (VALUE_BETS, POSITIVE_EV) if name in ledgers]
    return [
        Slice(name, judging.quality(ours, rows), {n: ledgers[n].returns(rows) for n in shown})
        for name, rows in parts.items()
        if judging.judged[rows].any()
    ]


def _described(sheet: BetSheet, terms: Terms, period: Period) -> dict[str, Any]:
    job = max(sheet.parts[0].jobs, key=lambda job: (job.recipe.method == "anchored", len(job.rows)))
    recipe, table = job.recipe, sheet.table
    priced = ~np.isnan(table["ev"])
    described = {
        "method": recipe.method,
        "features": [
            n if s is None else f"{n}={s:g}"
            for n, s in zip(recipe.names, recipe.scales, strict=True)
        ],
        "distance": recipe.distance,
        "k": job.settings.k or f"up to {np.nanmax(table['neighbours']):g}",
        "weights": job.settings.weights or "uniform",
        "minute": period.minute,
        "side": terms.side,
        "books": sorted(set(table["book"][priced].tolist())),
        "commission": np.unique(table["commission"][priced]).tolist(),
    }
    return described | (asdict(terms.staking) if terms.staking else {})
