"""Where fair prices are wrong on average, as the results of earlier matches show.

With its margin removed, a football price still overrates the weaker side and underrates the draw.
Two figures mend that. The `stretch` lengthens the log odds of the home side against the away side.
The `lift` is added to the log odds of the draw: in full between equals, and less in a mismatch.
"""

import math
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.margin import logit
from knnbet.betting.payoffs import SIMPLEST_SCORES, is_settled_by_result, payoff
from knnbet.betting.selections import handicap_of, on_handicap
from knnbet.features import markets
from knnbet.features.sport import fits_grid
from knnbet.matches.books import BOOKS, OWN, RESULT_MARKET, OddsColumn
from knnbet.matches.events import by_line, event_outcomes, is_two_way
from knnbet.matches.everyday import listed_clubs
from knnbet.matches.table import SIDES, History, Matches, cached_on_table
from knnbet.neighbours.pools import pool_sizes

# What real football shows of each figure, and the standard deviation between its leagues.
_USUAL, _USUAL_SPREAD = np.array([[0.03], [0.025]]), 0.025
_FEWEST_REAL = 20  # Matches that show a history to be of real football.
_HALF_LIFE_DAYS = 4 * 365
# Results overrule what is usual once they are this many standard errors from it, and enough of
# them are in for that count to be trusted.
_OVERRULING_ERRORS, _WIDEST_ERROR = 4.0, 0.07
_HALF_A_GOAL = 0.5
_DRAW_BESIDE_A_SIDE = 0.72  # Times sqrt(p) * (1 - p), for a side whose chance is p.


class Corrected(NamedTuple):
    probability: Floats
    error: Floats  # The standard error of the correction, on the logit scale.


def corrected(
    history: History, matches: Matches, selection: str, chance: Floats, result: Floats | None = None
) -> Corrected:
    """A selection's fair `chance` in each match, as the results before its day would have it.

    `result` is the fair chance of home, draw and away, shape (3, matches), and by default that of
    the matches' own odds. Bets on goals and two-way markets stay exactly as they are.
    """
    days, figures = _by_day(history)
    factor, error = np.ones(len(matches)), np.zeros(len(matches))
    if not selection or not figures.any():
        return Corrected(chance, error)
    result = _result_beside(matches, selection, chance) if result is None else result
    known = ~np.isnan(chance + sum(result))
    for bet, on_line in by_line(matches, selection).items():
        if is_settled_by_result(bet) or handicap_of(bet):
            rows = np.flatnonzero(known & on_line)
            stretch, lift, *errors = figures[:, pool_sizes(days, matches.days[rows])]
            odds = _Odds.of(bet, chance[rows], result[:, rows])
            factor[rows] = odds.factor(stretch, lift)
            error[rows] = np.hypot(odds.factor(errors[0], 0) - 1, odds.factor(0, errors[1]) - 1)
    return Corrected(chance * factor / (1 + chance * (factor - 1)), error)


class _Odds(NamedTuple):
    """A bet's chances of winning and of losing by each result, shape (3, matches)."""

    win: Floats
    loss: Floats
    home_share: Floats  # Of the two sides' chances.

    @classmethod
    def of(cls, selection: str, chance: Floats, result: Floats) -> "_Odds":
        side, line = handicap_of(selection) or ("", 0)
        if abs(line) > 1:  # It wins by its side's best results, as far down as its chance reaches.
            best_first = slice(None, None, 1 if side == "home" else -1)
            better = result[best_first].cumsum(axis=0)[best_first] - result
            win = np.clip(chance - better, 0, result)
            return cls(win, result - win, _home_share(result))
        if abs(line) > _HALF_A_GOAL:  # It wins and loses by the same results as half a goal does.
            selection = on_handicap(side, math.copysign(_HALF_A_GOAL, line))
        paid = payoff(selection, *np.array(list(SIMPLEST_SCORES.values())).T[:, :, None])
        return cls(result * paid.win, result * paid.loss, _home_share(result))

    def factor(self, stretch: Floats | float, lift: Floats | float) -> Floats:
        """What a stretch and a lift multiply the odds of winning by."""
        lead, evenness = _regressors(self.home_share)
        to_home = np.exp(stretch * lead)
        away = 1 / (1 + self.home_share * (to_home - 1))
        weights = np.array([to_home * away, np.exp(lift * evenness), away])
        win, loss = ((p * weights).sum(axis=0) / p.sum(axis=0) for p in (self.win, self.loss))
        factor: Floats = win / loss
        return factor


def _home_share(result: Floats) -> Floats:
    share: Floats = result[0] / (result[0] + result[2])
    return share


def _regressors(home_share: Floats) -> Floats:
    """What the stretch and the lift are multiplied by."""
    return np.array([logit(home_share), 4 * home_share * (1 - home_share)])


def _result_beside(matches: Matches, selection: str, chance: Floats) -> Floats:
    """The listed chances, or where one outcome alone has a market, the usual ones beside it."""
    listed = np.array([markets.quote(matches, pick).probability for pick in RESULT_MARKET])
    if selection not in RESULT_MARKET:
        return listed
    rest = 1 - chance
    draw = _DRAW_BESIDE_A_SIDE * np.sqrt(chance) * rest
    usual = {
        "home": [chance, draw, rest - draw],
        "draw": [rest / 2, chance, rest / 2],
        "away": [rest - draw, draw, chance],
    }
    return np.where(np.isnan(sum(listed)) & ~is_two_way(matches), usual[selection], listed)


@cached_on_table
def _by_day(history: History) -> tuple[Ints, Floats]:
    """The days with evidence, and the stretch, the lift and their errors, shape (4, days + 1).

    The first figures are from before any of those days, and the rest from the end of each. They
    are logistic regressions of results on the latest fair prices, by one step of Newton's method.
    """
    early = [markets.fair(history, OWN, pick) for pick in RESULT_MARKET]
    close = [markets.fair(history, OWN, pick, closing=True) for pick in RESULT_MARKET]
    home, draw = (event_outcomes(history, pick) for pick in ("home", "draw"))
    result = np.where(np.isnan(sum(close)), early, close)
    rows = np.flatnonzero(~np.isnan(sum(result) + home + draw))
    result, home, draw, days = result[:, rows], home[rows], draw[rows], history.days[rows]
    last_of_day = np.flatnonzero(np.diff(days, append=np.inf))

    chances = np.array([_home_share(result), result[1]])
    x = _regressors(chances[0])
    x[0] *= 1 - draw  # A draw says nothing of which side was the better.
    weights = np.exp2(days / _HALF_LIFE_DAYS)
    information = x * x * chances * (1 - chances)
    terms = x * ([home, draw] - chances), information, information * weights
    score, total, squares = (np.cumsum(t * weights, axis=1)[:, last_of_day] for t in terms)
    has_evidence = total > 0
    seen = np.divide(score, total, out=np.zeros_like(score), where=has_evidence)
    variance = np.divide(squares, total**2, out=np.full_like(score, np.inf), where=has_evidence)

    is_real = np.cumsum(_is_real(history, rows))[last_of_day] >= _FEWEST_REAL
    is_real_football = is_real & fits_grid(history, days[last_of_day] + 1)
    figures = _weighed(seen, variance, _USUAL * is_real_football, _USUAL_SPREAD * is_real_football)
    return days[last_of_day], np.hstack([np.zeros((4, 1)), np.vstack(figures)])


def _weighed(seen: Floats, variance: Floats, usual: Floats, spread: Floats) -> list[Floats]:
    """What was `seen` shrunk towards the `usual`, and the standard error that is left."""
    beyond_luck = np.maximum((seen - usual) ** 2 - _OVERRULING_ERRORS**2 * variance, 0)
    prior = spread**2 + np.where(variance < _WIDEST_ERROR**2, beyond_luck, 0)
    share = prior / (prior + variance)
    return [usual + share * (seen - usual), np.sqrt(prior * (1 - share))]


def _is_real(history: History, rows: Ints) -> Flags:
    """Which rows name a bookmaker or two known clubs. Nothing is assumed of any other prices."""
    is_real = np.zeros(len(rows), bool)
    for column in filter(history.find, (OddsColumn(b, "draw").name for b in BOOKS.values())):
        is_real |= history.filled(column)[rows]
        if is_real[:_FEWEST_REAL].all():  # No more is needed, and reading the rest takes time.
            return is_real
    home, away = (history.categories(side).where(listed_clubs)[rows] for side in SIDES)
    return is_real | (home & away)
