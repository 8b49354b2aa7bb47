"""Past matches put back as they stood before their results, and then what happened in them."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE, is_positive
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
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.bets import Event
from knnbet.matches.books import PRICES
from knnbet.matches.days import date_of, day_of
from knnbet.matches.names import STATE
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.answers import bet_of
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import BetSheet


@dataclass(frozen=True)
class Period:
    """The first and last days to forecast, and the minute of play if it is not before kick-off."""

    first: int | None = None
    last: int | None = None
    minute: int | None = None


def matches_in(period: Period, history: History, target: Target, model: Model | None) -> Ints:
    """The rows to forecast. None that a model was tuned on can pass for unseen."""
    wanted = target.known_in(history)
    if period.minute is not None:
        if lacking := in_play.what_is_lacking(history, period.minute):
            raise DataError(lacking)
        wanted &= ~np.isnan(in_play.scores_at(history, period.minute)[0])
    if period.first is not None and period.last is not None and period.first > period.last:
        raise UsageError(f"{option('start')} is after {option('end')}. Swap them")
    if period.first is not None:
        wanted &= history.days >= period.first
    if period.last is not None:
        wanted &= history.days <= period.last
    span = f"the history runs from {date_of(history.days[0])} to {date_of(history.days[-1])}"
    if not wanted.any():
        raise DataError(f"no played matches between {option('start')} and {option('end')}: {span}")
    if model and not (wanted := wanted & (history.days > day_of(model.tuned_through))).any():
        raise DataError(
            f"the model was tuned through {model.tuned_through}, so it has seen every match asked "
            f"for ({span}). Tune with an earlier {option('until')}, or add later matches"
        )
    return np.flatnonzero(wanted)


def as_they_stood(history: History, rows: Ints, minute: int | None) -> Fixtures:
    if minute is None:
        return Fixtures.of(history, rows)
    fixtures = Fixtures.of(history, rows, without=PRICES)  # Those were on offer before kick-off.
    state = np.full(len(rows), float(minute)), *in_play.scores_at(history, minute)[:, rows]
    return fixtures.with_columns(dict(zip(STATE, state, strict=True)))


@dataclass(frozen=True)
class Settlement:
    """For the selection that each row of a sheet shows: whether it won, and its fair close."""

    won: Floats
    close: Floats

    @classmethod
    def of(cls, history: History, rows: Ints, sheet: BetSheet) -> "Settlement":
        won, close = np.full((2, len(rows)), np.nan)
        for place, part in enumerate(sheet.parts):
            shown, selection = sheet.chosen == place, part.target.selection
            won[shown] = part.target.outcomes(history)[rows[shown]]
            if selection:
                shown &= ~part.plan.fixtures.filled("minute")
                close[shown] = markets.closing(history, selection)[rows[shown]]
        return cls(won, close)


def what_happened(history: History, rows: Ints, sheet: BetSheet, bets: Settlement | None) -> Table:
    """The columns that a backtest adds to a sheet's. An event's outcome is just whether it won."""
    target, table = sheet.target, dict(vars(bets)) if bets else {}
    if isinstance(target, Event):
        return table
    return {"outcome": target.described(target.outcomes(history)[rows])} | table


def ledgers_of(sheet: BetSheet, bets: Settlement, terms: Terms, days: Ints) -> dict[str, Ledger]:
    """The bets that the verdict allowed, and those that looser rules and other forecasts give."""
    answers, verdict = sheet.answers, sheet.answers.verdict
    if np.isnan(answers.ev).all():
        return {}
    bet, is_value = bet_of(answers, terms.side), verdict == VALUE
    value = Ledger(bet, is_value.astype(float), answers.probability, bets.won, bets.close, days)
    positive = value.on(is_value | (verdict == UNPROVEN), answers.probability)
    ledgers = {VALUE_BETS: value, POSITIVE_EV: positive}
    others: dict[str, Floats] = {}
    if sheet.target.is_binary and (answers.method == "anchored").any():
        others[PLAIN_BETS] = sheet.parts[0].estimates.share
    if not np.isnan(answers.market).all():
        others[MARKET_BETS] = answers.market
    sound = (verdict != CHECK_PRICE) & (verdict != "")
    ledgers |= {name: value.on(sound & is_positive(bet.ev(p)), p) for name, p in others.items()}
    if answers.stake is not None:
        ledgers[STAKED] = replace(value, stakes=answers.stake)
    return ledgers
