"""Past matches put back as they stood before their results, and then what happened in them."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE
from knnbet.errors import DataError, UsageError
from knnbet.evaluation.ledger import (
    MARKET_BETS,
    PLAIN_BETS,
    POSITIVE_EV,
    STAKED,
    VALUE_BETS,
    Ledger,
)
from knnbet.features import in_play, markets
from knnbet.forecast.settings import Model
from knnbet.forecast.targets import Target, outcomes, with_outcome
from knnbet.matches.books import PRICES
from knnbet.matches.days import date_of, day_of
from knnbet.matches.names import STATE
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import BetSheet
from knnbet.pricing.valuation import bet_in


@dataclass(frozen=True)
class Period:
    """The first and last days to forecast, and the minute of play if it is not before kick-off."""

    first: int | None = None
    last: int | None = None
    minute: int | None = None


def matches_in(period: Period, history: History, target: Target, model: Model | None) -> Ints:
    """The rows to forecast. None that a model was tuned on can pass for unseen."""
    wanted = with_outcome(history, target)
    if period.minute is not None:
        if lacking := in_play.what_is_lacking(history, period.minute):
            raise DataError(lacking)
        wanted &= ~np.isnan(in_play.scores_at(history, period.minute)[0])
    if period.first is not None and period.last is not None and period.first > period.last:
        raise UsageError("--from is after --to. Swap them")
    if period.first is not None:
        wanted &= history.days >= period.first
    if period.last is not None:
        wanted &= history.days <= period.last
    span = f"the history runs from {date_of(history.days[0])} to {date_of(history.days[-1])}"
    if not wanted.any():
        raise DataError(f"no played matches between --from and --to: {span}")
    if model and not (wanted := wanted & (history.days > day_of(model.tuned_through))).any():
        raise DataError(
            f"the model was tuned through {model.tuned_through}, so it has seen every match asked "
            f"for ({span}). Tune with an earlier --until, or add later matches"
        )
    return np.flatnonzero(wanted)


def as_they_stood(history: History, rows: Ints, minute: int | None) -> Fixtures:
    if minute is None:
        return Fixtures.of(history, rows)
    fixtures = Fixtures.of(history, rows, without=PRICES)  # Those were on offer before kick-off.
    state = np.full(len(rows), float(minute)), *in_play.scores_at(history, minute)[:, rows]
    return fixtures.with_columns(dict(zip(STATE, state, strict=True)))


def what_happened(history: History, rows: Ints, sheet: BetSheet, minute: int | None) -> Table:
    """The `outcome`; and for the selection that a row shows, whether it `won` and its `close`."""
    target, outcome = sheet.target, outcomes(history, sheet.target)[rows]
    table: Table = {}
    if target.labels:
        table["outcome"] = np.array(target.labels, object)[outcome.astype(int)]
    elif target.kind == "number":
        table["outcome"] = outcome
    if target.is_binary or target.kind == "result":
        table["won"] = outcome if target.is_binary else 1.0 * (outcome == sheet.chosen)
        table["close"] = np.full(len(rows), np.nan)
        for place, part in enumerate(sheet.parts):
            if part.target.selection and minute is None:
                shown = sheet.chosen == place
                table["close"][shown] = markets.closing(history, part.target.selection)[rows[shown]]
    return table


def ledgers_of(sheet: BetSheet, table: Table, terms: Terms, days: Ints) -> dict[str, Ledger]:
    """The bets that the verdict allowed, and those that looser rules and other forecasts give."""
    if "won" not in table or np.isnan(table["ev"]).all():
        return {}
    bet, verdict, probability = bet_in(table, terms.side), table["verdict"], table["probability"]
    value = Ledger(bet, 1.0 * (verdict == VALUE), probability, table["won"], table["close"], days)
    positive = value.on((verdict == VALUE) | (verdict == UNPROVEN), probability)
    ledgers = {VALUE_BETS: value, POSITIVE_EV: positive}
    others: dict[str, Floats] = {}
    if sheet.target.is_binary and (table["method"] == "anchored").any():
        others[PLAIN_BETS] = sheet.parts[0].figures["share"]
    if not np.isnan(table["market"]).all():
        others[MARKET_BETS] = table["market"]
    sound = (verdict != CHECK_PRICE) & (verdict != "")
    ledgers |= {name: value.on(sound & (bet.ev(p) > 1e-12), p) for name, p in others.items()}
    return ledgers | ({STAKED: replace(value, stakes=table["stake"])} if terms.staking else {})
