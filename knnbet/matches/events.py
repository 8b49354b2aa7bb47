"""How bets on past matches turned out."""

import numpy as np

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.payoffs import SIMPLEST_SCORES, is_settled_by_result, payoff
from knnbet.betting.selections import on_handicap
from knnbet.matches.books import HANDICAP, HANDICAP_MARKET
from knnbet.matches.columns import Categories
from knnbet.matches.names import GOALS
from knnbet.matches.table import History, Matches


def event_outcomes(history: History, selection: str) -> Floats:
    """1 where a selection won, a half where it pushed and 0 where it lost; NaN if not known."""
    if selection == "home":
        return history.numbers("home_win")
    if selection in HANDICAP_MARKET:
        points = np.full(len(history), np.nan)
        for on_line, rows in by_line(history, selection).items():
            points[rows] = event_outcomes(history, on_line)[rows]
        return points
    if is_settled_by_result(selection):
        by_result = {r: payoff(selection, *score).points for r, score in SIMPLEST_SCORES.items()}
        return history.categories("result").read(lambda result: by_result.get(result, np.nan))
    return payoff(selection, *map(history.numbers, GOALS)).points


def by_line(matches: Matches, selection: str, column: str = HANDICAP) -> dict[str, Flags]:
    """The rows in which `home_ah` or `away_ah` is each handicap. Any other selection is itself."""
    if selection not in HANDICAP_MARKET:
        return {selection: np.ones(len(matches), bool)}
    lines, side = matches.numbers(column), selection.removesuffix("_ah")
    return {on_handicap(side, x): lines == x for x in np.unique(lines[~np.isnan(lines)]).tolist()}


def selections_of(matches: Matches, named: Categories | str) -> Texts:
    """Each row's selection, with `home_ah` and `away_ah` on the row's own line if it has one."""
    if isinstance(named, str):
        named = Categories.of([named], np.zeros(len(matches), int))
    selections = named.texts()
    for side in set(HANDICAP_MARKET).intersection(filter(None, named.labels)):
        for selection, rows in by_line(matches, side).items():
            selections[rows & named.where(side.__eq__)] = selection
    return selections


def is_two_way(matches: Matches) -> Flags:
    """Where the market is on the two sides alone, so that a tie returns the stake."""
    return matches.filled("home_odds") & matches.filled("away_odds") & ~matches.filled("draw_odds")
