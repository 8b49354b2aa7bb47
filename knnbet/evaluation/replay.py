"""Past matches put back as they stood before their results, and then what happened in them."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.payoffs import Payoff
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE, Bet, is_positive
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
from knnbet.features.catalogue import Replayed
from knnbet.forecast.closing import at_close
from knnbet.forecast.settings import Model
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.priced import Event
from knnbet.matches.books import (
    BOOK_NAMES,
    HANDICAP_MARKET,
    OWN,
    PRICES,
    closing_names,
    odds_column,
)
from knnbet.matches.columns import Categories, Columns
from knnbet.matches.days import date_of, day_of
from knnbet.matches.events import event_outcomes
from knnbet.matches.names import ODDS_SEEN, ODDS_TAKEN, SEEN, STATE
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import Sheet


@dataclass(frozen=True)
class Period:
    """The first and last days to forecast, and when: early, `late` at kick-off, or at a minute."""

    first: int | None = None
    last: int | None = None
    minute: int | None = None
    late: bool = False


def matches_in(period: Period, history: History, target: Target, model: Model | None) -> Ints:
    """The rows to forecast. None that a model was tuned on can pass for unseen."""
    wanted = target.known_in(history)
    if period.minute is not None:
        if lacking := in_play.what_is_lacking(history, period.minute):
            raise DataError(lacking)
        wanted &= ~np.isnan(in_play.scores_at(history, period.minute)[0])
    elif period.late:
        wanted &= markets.is_late(history) | history.filled("home_close")
        if not wanted.any():
            raise DataError(
                f"{option('odds_taken', 'late')} needs closing odds, which the history lacks"
            )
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


def as_they_stood(history: History, rows: Ints, period: Period, terms: Terms) -> Fixtures:
    minute = period.minute
    if minute is None:
        return _at_kickoff(history, rows, terms) if period.late else Replayed.at(history, rows)
    fixtures = Fixtures.of(history, rows, without=PRICES)  # Those were on offer before kick-off.
    state = np.full(len(rows), float(minute)), *in_play.scores_at(history, minute)[:, rows]
    return fixtures.with_columns(dict(zip(STATE, state, strict=True)))


def _at_kickoff(history: History, rows: Ints, terms: Terms) -> Fixtures:
    """Each closing price in the place of its early one. A row that is late already stays as it is.

    The market is the closing average. Pinnacle's close is what the bets are judged by, so it is
    held back unless it is the price to take.
    """
    some = history.take(rows)
    was_late = markets.is_late(some)
    closes = closing_names(tuple(history.columns))
    takes_sharp = any(BOOK_NAMES.get(key(name)) is markets.SHARP for name in terms.books)

    def late_column(name: str) -> Floats:
        odds, close = odds_column(name), some.numbers(closes.get(name, ""))
        if odds and odds.book is OWN:
            average = markets.prices(some, markets.AVERAGE, odds.selection, closing=True)
            close = np.where(np.isnan(average), close, average)
        elif odds and odds.book is markets.SHARP and not takes_sharp:
            close = np.full(len(some), np.nan)
        return np.where(was_late, some.numbers(name), close)

    priced = [*closes, *filter(history.find, PRICES)]
    late = Categories.of(["late"], np.zeros(len(rows), int))
    fixtures = Fixtures.of(history, rows, without=(SEEN, ODDS_SEEN)).with_columns(
        {ODDS_TAKEN: late}
    )
    return fixtures.with_columns(Columns(priced, late_column))


def what_happened(history: History, rows: Ints, sheet: Sheet) -> Table:
    """The columns that a backtest adds to a sheet's. An event's outcome is how its bet went."""
    target, first, table = sheet.target, sheet.forecasts[0], sheet.table
    assert target is not None
    added: Table = {}
    if not isinstance(target, Event):
        added["outcome"] = target.described(target.outcomes(history)[rows])
    if not first.target.is_binary:
        return added
    each = np.array([forecast.target.outcomes(history)[rows] for forecast in sheet.forecasts])
    points, selections = each[table["_forecast"], table["_fixture"]], {}
    for name in sorted(set(table["_selection"].tolist()) - {"", *HANDICAP_MARKET}):
        selections[name] = table["_selection"] == name
        if (
            target.selection in HANDICAP_MARKET
        ):  # The line that was bet on need not be the early one.
            on_line = selections[name]
            points[on_line] = event_outcomes(history, name)[rows[on_line]]
    close = at_close(history, rows, {} if first.in_play.any() else selections, table["push"])
    outcome = Payoff.of_points(points)
    return added | {
        "won": outcome.win,
        "pushed": outcome.push,
        "close": close.win,
        "_closing_push": close.push,
    }


def ledgers_of(table: Table, days: Ints, share: Floats | None = None) -> dict[str, Ledger]:
    """The bets that the verdict allowed, and those that looser rules and other forecasts give.

    `share` is the neighbours' plain count, where every row is a bet on the same thing.
    """
    if np.isnan(table["ev"]).all():
        return {}
    verdict, push = table["verdict"], table["push"]
    bet, is_value = Bet(table["side"], table["price"], table["commission"]), verdict == VALUE
    ours, outcome = Payoff(table["probability"], push), Payoff(table["won"], table["pushed"])
    close = Payoff(table["close"], table["_closing_push"])
    value = Ledger(bet, is_value.astype(float), ours, outcome, close, days)
    ledgers = {VALUE_BETS: value, POSITIVE_EV: value.on(is_value | (verdict == UNPROVEN), ours)}
    others: dict[str, Floats] = {}
    if share is not None and (table["method"] == "anchored").any():
        others[PLAIN_BETS] = share
    if not np.isnan(table["market"]).all():
        others[MARKET_BETS] = table["market"]
    sound = (verdict != CHECK_PRICE) & (verdict != "")
    for name, win in others.items():
        ledgers[name] = value.on(sound & is_positive(bet.ev(win, push)), Payoff(win, push))
    if "stake" in table:
        ledgers[STAKED] = replace(value, stakes=table["stake"])
    return ledgers
