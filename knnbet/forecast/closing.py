"""What a selection was worth at the close."""

from collections.abc import Mapping

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import (
    SIMPLEST_SCORES,
    Payoff,
    can_push,
    fair_by_result,
    is_goal_total,
    is_settled_by_result,
    payoff,
)
from knnbet.features import markets
from knnbet.forecast import bias
from knnbet.forecast.agreement import one_side_of_each
from knnbet.forecast.scorelines import Markets, forecast_scorelines
from knnbet.forecast.targets import event_of
from knnbet.matches.books import OWN, RESULT_MARKET, closing_names
from knnbet.matches.columns import Columns
from knnbet.matches.table import History, cached_on_table


def fair_close(history: History, rows: Ints, selection: str) -> Floats:
    """Some rows' fair closing probability, corrected by earlier results as the market is."""
    result = np.array([markets.closing(history, pick)[rows] for pick in RESULT_MARKET])
    # Only these rows are priced, since a history can have dozens of handicap lines.
    taken = history.take(rows)
    if selection in RESULT_MARKET:
        close = result[RESULT_MARKET.index(selection)]
    else:
        close = markets.closing(History(taken.days, taken.columns), selection)
    return bias.corrected(history, taken, selection, close, result).probability


def at_close(
    history: History, rows: Ints, selections: Mapping[str, Flags], forecast_push: Floats
) -> Payoff[Floats]:
    """The expected payoff at the fair closing prices, or NaN, for a bet on each of some rows.

    `selections` says which of the rows have a bet on each selection. One that has no closing price
    of its own gets it from the scorelines of those that the match has. Where the closing prices
    say nothing of a push, as two sides' say nothing of a tie, it keeps its forecast chance.
    """
    fair, push = np.full(len(rows), np.nan), np.zeros(len(rows))
    lacking = {}
    for selection, bets in selections.items():
        fair[bets] = fair_close(history, rows[bets], selection)
        if selection not in RESULT_MARKET:
            lacking[selection] = bets & (np.isnan(fair) | can_push(selection))
        if event_of(selection).is_on_goals:
            # The closing result alone knows less of the goals than an early total did.
            lacking[selection] &= (_has_total(history, True) | ~_has_total(history, False))[rows]
    has_close = ~np.isnan(markets.closing(history, "draw")[rows])
    places = np.flatnonzero(np.any(list(lacking.values()), axis=0) & has_close)
    if len(places):
        matches, match = np.unique(rows[places], return_inverse=True)
        wanted = np.array([np.bincount(match, bets[places]) > 0 for bets in lacking.values()])
        closed = _closing_markets(history, matches)
        found = forecast_scorelines(history, closed, list(lacking), wanted=wanted)
        for selection, bets in lacking.items():
            own, at, of = found.estimates[selection], places[bets[places]], match[bets[places]]
            push[at] = np.nan_to_num(own.push[of])
            fair[at] = np.where(np.isnan(fair[at]), own.probability[of] / (1 - push[at]), fair[at])
    for selection in filter(is_settled_by_result, lacking):  # These need no scorelines.
        at = np.flatnonzero(lacking[selection] & has_close & np.isnan(fair))
        home, draw, away = (fair_close(history, rows[at], pick) for pick in RESULT_MARKET)
        fair[at] = fair_by_result(selection, home, draw, away)
        push[at] = draw * payoff(selection, *SIMPLEST_SCORES["D"]).push
    push = np.where(push == 0, np.nan_to_num(forecast_push), push)
    return Payoff(fair * (1 - push), push)


def with_late_odds_as_close(history: History) -> History:
    """For matches that have only closing odds, which a history holds as their late odds."""
    late = markets.is_late(history)
    early = {close: name for name, close in closing_names(tuple(history.columns)).items()}

    def column(close: str) -> Floats:
        return np.where(late, history.numbers(early[close]), history.numbers(close))

    return history.with_columns(Columns(early, column))


def _closing_markets(history: History, rows: Ints) -> Markets:
    priced = one_side_of_each(markets.priced_selections(history, closing=True))
    lines = {selection: fair_close(history, rows, selection) for selection in priced}
    result = np.array([fair_close(history, rows, pick) for pick in RESULT_MARKET])
    return Markets(history.days[rows], result, np.zeros(result.shape), lines)


@cached_on_table
def _has_total(history: History, closing: bool) -> Flags:
    has_total = np.zeros(len(history), bool)
    for selection in filter(is_goal_total, markets.priced_selections(history, closing)):
        has_total |= ~np.isnan(markets.prices(history, OWN, selection, closing))
    return has_total
