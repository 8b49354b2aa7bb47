"""Spotting a column of the user's that already holds the future."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np

from knnbet.arrays import Floats, Ints, spaced, stable_order
from knnbet.betting.margin import expit, logit
from knnbet.features import form, markets
from knnbet.features.running import RECENT_GAMES, ratings, recent_games
from knnbet.forecast.notes import Remark
from knnbet.forecast.targets import Target
from knnbet.matches.books import RESULT_MARKET, market_of
from knnbet.matches.table import History, cached_on_table

# Plausible correlations with the outcome, beyond the price and without one. Match by match, all
# that is learnt between the early and the closing price is worth 0.08, and a whole market 0.45.
_BY_MATCH = (0.13, 0.6)
_BY_RUN = (0.5, 0.88)
# Beyond ratings, a whole market is worth 0.1 in football and 0.2 where scores are high, and the
# match's own shots on target 0.26 or more. A figure that turns against its own trend, as possession
# does because the side that leads gives up the ball, is allowed less.
_BEYOND_RATINGS, _AGAINST_ITS_TREND = 0.22, 0.15
_RATING_RATE = 0.3
# With the move to the close. Its square is 20%, where the best honest figures foresee about 12%.
_WITH_THE_MOVE = 0.45
_FEWEST_MATCHES, _FEWEST_RUNS, _SHORTEST_RUN = 100, 12, 5
_MOST_FITTED, _DECIMALS = 10_000, 15
_STANDARD_ERRORS, _MARGIN_ERRORS = 3.5, 2
#: The quantiles at which a fitted curve may bend. They crowd at the ends, where odds bend most.
_BENDS = expit(np.linspace(-4, 4, 9))


@cached_on_table
def probably_leaks(history: History, column: str, target: Target, before: int) -> bool:
    """Whether the matches before a day show the column to be too good to be true."""
    if not target.selection:
        return False
    values = np.where(history.days < before, history.numbers(column), np.nan)
    if np.isfinite(values).sum() < _FEWEST_MATCHES:
        return False
    # Scaled and rounded, so that no fit overflows on a vast value or a minute gap between two.
    values = np.round(values / (np.nanmax(np.abs(values)) or 1), _DECIMALS)
    close = markets.closing(history, target.selection)
    price = np.where(np.isnan(close), markets.quote(history, target.selection).probability, close)
    series = np.array([values, target.outcomes(history), price])
    selections = filter(None, {*market_of(target.selection), *RESULT_MARKET})
    return (
        _knows_results(history, series)
        or _beats_ratings(history, series)
        or any(_knows_the_close(history, values, selection) for selection in selections)
    )


def evident_from(history: History, column: str, target: Target, days: Ints) -> int | None:
    """If a leak is evident by the last of some days, the first of them by which it is."""
    in_order, is_evident = (
        sorted(set(days.tolist())),
        partial(probably_leaks, history, column, target),
    )
    if not is_evident(in_order[-1]):
        return None
    return int(in_order[bisect_left(in_order, True, key=is_evident)])


def warning(column: str) -> str:
    return Remark.LEAK.format(column)


def _knows_results(history: History, series: Floats) -> bool:
    """Whether a column tells too much of the outcome, beyond the last price or outright.

    `series` holds the column, the outcome and that price.
    """
    for checked, by_match, by_run in zip((series, series[:2]), _BY_MATCH, _BY_RUN, strict=True):
        rows = _complete(checked)
        if len(rows) < _FEWEST_MATCHES:
            continue
        luck = _STANDARD_ERRORS / len(rows) ** 0.5
        if abs(_correlation(checked.take(rows, axis=1))) > max(by_match, luck):
            return True
        is_complete = np.zeros(len(history), bool)
        is_complete[rows] = True
        for teams, order in _by_team(history):
            if _knows_each_run(checked, teams, order[is_complete[order]], by_run):
                return True
    return False


@cached_on_table
def _by_team(history: History) -> list[tuple[Ints, Ints]]:
    """For each side, its teams, and the rows that name one in order of team and then of date."""
    sides = history.identities("home", "away")[1]
    return [(teams, stable_order(teams)[(teams == 0).sum() :]) for teams in sides]


def _beats_ratings(history: History, series: Floats) -> bool:
    """Whether, where there is no price, a column tells too much beyond two ratings of the clubs.

    One is built from earlier results, and the other from the column's own earlier values. An honest
    measure of strength says much the same of a club from one week to the next. The match's own
    figures are new each time, and what is new in them follows the result.
    """
    values, outcomes, price = series
    rows = _complete(series[:2])
    rows = rows[np.isnan(price[rows])]
    if len(rows) < _FEWEST_MATCHES:
        return False
    last = form.lineup(history, history).last
    rows = rows[(recent_games(history, last[:, rows]) == RECENT_GAMES).all(axis=0)]
    if len(rows) < _FEWEST_MATCHES:
        return False
    rates = np.full(2 * len(history), _RATING_RATE)
    home, away = ratings(history, values - np.nanmean(values), float, rates)[last]
    rated = np.array([values, outcomes, form.elo(history, history, "home"), home - away])[:, rows]
    outright, beyond = _correlation(rated[:2]), _correlation(rated)
    plausible = _AGAINST_ITS_TREND if outright * beyond < 0 else _BEYOND_RATINGS
    return abs(beyond) > _clearly_over(plausible, len(rows))


def _knows_the_close(history: History, values: Floats, selection: str) -> bool:
    """Whether a column, beside the early prices, foresees too much of one selection's move.

    A closing price may be written as odds, a probability or anything else, so a curve is fitted.
    """
    move = markets.moves(history, selection)
    rows = _complete(np.array([values, move]))
    if len(rows) < _FEWEST_MATCHES:
        return False
    rows = rows[spaced(len(rows), _MOST_FITTED)]
    quotes = (markets.quote(history, pick) for pick in market_of(selection) if pick)
    early = np.nan_to_num([logit(quote.probability[rows]) for quote in quotes])
    without = _unexplained(move[rows], early)
    foreseen = without - _unexplained(move[rows], np.vstack([early, _curve(values[rows])]))
    return foreseen > without * _clearly_over(_WITH_THE_MOVE, len(rows)) ** 2


def _complete(series: Floats) -> Ints:
    return np.flatnonzero(np.isfinite(series).all(axis=0))


def _curve(values: Floats) -> Floats:
    """Series whose weighted sums are the lines through `values` that bend only at `_BENDS`."""
    knots = np.unique(np.quantile(values, [0, *_BENDS, 1]))
    return np.array([np.interp(values, knots, peak) for peak in np.eye(len(knots))])


def _residuals(series: Floats, given: Floats) -> Floats:
    """What is left of each series after a least-squares fit to those `given` and a constant."""
    series, given = _centred(series), _centred(given)
    lengths = np.sqrt(np.vecdot(given, given))[:, None]
    given /= np.where(lengths > 0, lengths, 1)  # Or one in small units would be lost in rounding.
    left: Floats = series - np.linalg.lstsq(given @ given.T, given @ series.T)[0].T @ given
    return left


def _centred(series: Floats) -> Floats:
    centred: Floats = series - series.mean(axis=-1, keepdims=True)
    return centred


def _unexplained(series: Floats, given: Floats) -> float:
    """The variance that a fit leaves, allowing for what its terms would explain by chance."""
    return float((_residuals(series, given) ** 2).sum() / (len(series) - len(given) - 1))


def _correlation(series: Floats) -> float:
    """The correlation of the first two series, allowing for any others."""
    pair = _centred(series[:2])
    first, second = left = _residuals(pair, series[2:]) if len(series) > 2 else pair
    if (np.vecdot(left, left) <= 1e-9 * np.vecdot(pair, pair)).any():
        return 0.0
    return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def _clearly_over(plausible: float, count: int) -> float:
    """The correlation among `count` cases that is more than `plausible` by more than luck."""
    return math.tanh(math.atanh(plausible) + _MARGIN_ERRORS / math.sqrt(count - 4))


def _knows_each_run(series: Floats, teams: Ints, order: Ints, plausible: float) -> bool:
    """Whether a figure that stands still over each run of a team's matches foretells that run.

    This is the mark of a season's final figure copied to every row. It adds little to any one
    match, but it gives the average over the run almost exactly.
    """
    is_repeated = np.diff(series[0].take(order), prepend=np.nan) == 0
    if is_repeated.sum() < _FEWEST_RUNS * (_SHORTEST_RUN - 1):
        return False
    run = np.cumsum(~is_repeated | (np.diff(teams[order], prepend=0) != 0))
    lengths = np.bincount(run)
    long = lengths >= _SHORTEST_RUN
    if long.sum() < _FEWEST_RUNS:
        return False
    means = np.array([np.bincount(run, values[order])[long] / lengths[long] for values in series])
    # Later prices follow results, which gives an honest figure the opposite sign beyond them.
    correlation = _correlation(means) * np.sign(_correlation(means[:2]))
    return bool(correlation > _clearly_over(plausible, long.sum()))
