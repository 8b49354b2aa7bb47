"""What a selection was worth at the close."""

from collections.abc import Mapping

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import Payoff, can_push, is_goal_total
from knnbet.features import markets
from knnbet.forecast.agreement import one_side_of_each
from knnbet.forecast.scorelines import Markets, forecast_scorelines
from knnbet.forecast.targets import event_of
from knnbet.matches.books import OWN, RESULT_MARKET
from knnbet.matches.table import History, remembered


def at_close(history: History, rows: Ints, selections: Mapping[str, Flags]) -> Payoff[Floats]:
    """The expected payoff at the fair closing prices, or NaN, for a bet on each of some rows.

    `selections` says which of the rows have a bet on each selection. One that has no closing price
    of its own gets it from the scorelines of those that the match has.
    """
    fair, push = np.full(len(rows), np.nan), np.zeros(len(rows))
    lacking = {}
    for selection, bets in selections.items():
        fair[bets] = markets.closing(history, selection)[rows[bets]]
        if selection not in RESULT_MARKET:
            lacking[selection] = bets & (np.isnan(fair) | can_push(selection))
        if event_of(selection).is_on_goals:
            # The closing result alone knows less of the goals than an early total did.
            lacking[selection] &= (_has_total(history, True) | ~_has_total(history, False))[rows]
    has_close = ~np.isnan(markets.closing(history, "draw")[rows])
    places = np.flatnonzero(np.any(list(lacking.values()), axis=0) & has_close)
    if len(places):
        matches, match = np.unique(rows[places], return_inverse=True)
        found = forecast_scorelines(history, _closing_markets(history, matches), list(lacking))
        for selection, bets in lacking.items():
            own, at, of = found.estimates[selection], places[bets[places]], match[bets[places]]
            push[at] = np.nan_to_num(own.push[of])
            fair[at] = np.where(np.isnan(fair[at]), own.probability[of] / (1 - push[at]), fair[at])
    return Payoff(fair * (1 - push), push)


def _closing_markets(history: History, rows: Ints) -> Markets:
    result = np.array([markets.closing(history, pick)[rows] for pick in RESULT_MARKET])
    priced = one_side_of_each(markets.priced_selections(history, closing=True))
    lines = {selection: markets.closing(history, selection)[rows] for selection in priced}
    return Markets(history.days[rows], result, np.zeros(result.shape), lines)


@remembered
def _has_total(history: History, closing: bool) -> Flags:
    has_total = np.zeros(len(history), bool)
    for selection in filter(is_goal_total, markets.priced_selections(history, closing)):
        has_total |= ~np.isnan(markets.prices(history, OWN, selection, closing))
    return has_total
