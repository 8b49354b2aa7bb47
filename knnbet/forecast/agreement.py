"""Making a match's corrected markets agree, so that one set of scorelines can meet them all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.margin import expit, logit
from knnbet.betting.payoffs import is_goal_total, is_settled_by_result, market_name
from knnbet.betting.selections import handicap_of, opposite
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.scorelines import Markets
from knnbet.matches.books import HANDICAP_MARKET
from knnbet.matches.names import STATE

# Home, draw and away in a match of which nothing is known, and the standard error of each.
_USUAL_RESULT, _USUAL_RESULT_ERROR = (
    np.array([[0.44], [0.26], [0.30]]),
    np.array([[0.15], [0.04], [0.15]]),
)
UNCORRECTED_ERROR = 0.04  # Of a market as it stands, on the logit scale.


def adding_up_to_one(parts: list[Forecast], keep_home: bool = True) -> list[Forecast]:
    """The draw and the away win share what the home win leaves, or else all three are scaled.

    Where only some have a price, the others share what those leave.
    """
    chances = np.array([part.before_offers.probability for part in parts])
    is_priced = np.array([part.method == "anchored" for part in parts])
    is_mixed = is_priced.any(axis=0) & ~is_priced.all(axis=0)
    is_kept = np.where(is_mixed, is_priced, [[keep_home], [False], [False]])
    room, total = 1 - (chances * is_kept).sum(axis=0), (chances * ~is_kept).sum(axis=0)
    factor = np.nan_to_num(room / np.where((total > 0) & (room > 0), total, np.nan), nan=1)
    # In a two-way market the draw is a push, and takes no share.
    home, _, away = (part.before_offers for part in parts)
    factors = np.where(is_kept | (np.fmax(home.push, away.push) > 0), 1, factor)
    return [
        replace(part, before_offers=part.before_offers.scaled(its))
        for part, its in zip(parts, factors, strict=True)
    ]


def one_side_of_each(selections: Iterable[str]) -> list[str]:
    """The last named side of each two-way market that says more than the result does."""
    lines = (s for s in selections if s not in HANDICAP_MARKET and opposite(s))
    by_market = {market_name(s): s for s in lines if not is_settled_by_result(s)}
    return [by_market[name] for name in sorted(by_market)]


def scoreline_markets(result: Sequence[Forecast], others: Sequence[Forecast]) -> Markets:
    """Each market as its neighbours corrected it, or as it stands in play.

    A line that has no correction of its own moves with the result or the goal total. Goal lines
    without a result are set in a match between usual sides.
    """
    fixtures = result[0].fixtures
    chances, errors = np.array([_corrected(part) for part in result]).swapaxes(0, 1)
    home, _, away = map(_correction, result)
    to_the_home_side = np.nan_to_num(home - away) / 2
    to_more_goals = np.zeros(len(fixtures))
    for part in others:
        if is_goal_total(part.target.subject):
            to_more_goals = np.where(part.answered, _sign(part) * _correction(part), to_more_goals)
    lines, line_errors = {}, {}
    for part in others:
        selection = part.target.subject
        fair, error = _corrected(part)
        if handicap_of(selection) or is_goal_total(selection):
            move = _sign(part) * (to_the_home_side if handicap_of(selection) else to_more_goals)
            fair = np.where(part.answered, fair, expit(logit(fair) + move))
        if not np.isnan(fair).all():
            lines[selection], line_errors[selection] = fair, error
    has_goal_line = np.any([~np.isnan(lines[s]) for s in lines if not handicap_of(s)], axis=0)
    usual = np.isnan(chances).all(axis=0) & has_goal_line
    chances, errors = np.where(usual, [_USUAL_RESULT, _USUAL_RESULT_ERROR], [chances, errors])
    states = np.array([fixtures.numbers(name) for name in STATE])
    return Markets(fixtures.days, chances, errors, lines, line_errors, states)


def _corrected(part: Forecast) -> tuple[Floats, Floats]:
    """A whole market's probability and its error, after any correction. NaN without one."""
    market, own = part.market.of_whole_markets, part.before_offers
    as_it_stands = market, UNCORRECTED_ERROR * market * (1 - market)
    use = part.answered & ~np.isnan(market)
    fair, error = np.where(use, [own.probability, own.standard_error], as_it_stands)
    return fair, error


def _correction(part: Forecast) -> Floats:
    return logit(part.before_offers.probability) - logit(part.market.probability)


def _sign(part: Forecast) -> int:
    """1 for a bet on the home side or on more goals, and -1 for the other way."""
    return 1 if part.target.subject.startswith(("home", "over")) else -1
