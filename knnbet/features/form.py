"""Form: what each side's earlier matches say about it.

Each function describes `matches`, which are either the history's own or fixtures, from the last
appearance of each side on an earlier day. Nothing else of the history reaches them.
"""

import math
from collections.abc import Callable

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, groups
from knnbet.betting.margin import logit
from knnbet.features import markets
from knnbet.features.running import by_appearance, fading_mean, ratings, recent_mean
from knnbet.matches.clubs import NONE, Lineup, clubs_of
from knnbet.matches.events import event_outcomes
from knnbet.matches.names import GOALS, ON_TARGET, SHOTS, XG
from knnbet.matches.places import is_neutral
from knnbet.matches.table import History, Matches, remembered
from knnbet.neighbours.pools import pool_sizes

STALE_DAYS = 120
_TIDE_MATCHES = 400
_ELO_STEP, _ELO_HOME = 20.0, 60.0
_ELO_PER_POINT = 1000.0  # The lead that is worth a whole win, at the rate for a typical match.
# Neutral venues count as level until many matches show that a file names the stronger side first.
_LEVEL_NEUTRAL_MATCHES = 500
_RATING_RATE, _RATING_HOME = 0.07, 0.35
# The share of a fading mean that the latest match makes up.
_LUCK_RATE, _DRIFT_RATE, _RUN_RATE, _SLOW_RATE = 0.15, 0.2, 0.3, 0.05
_HABIT_SHARE = 0.75  # How much of a club's usual surplus of chances is put down to its style.

Pair = tuple[str, str]


@remembered
def lineup(matches: Matches, history: History) -> Lineup:
    clubs = clubs_of(history)
    return (
        Lineup(clubs.before.reshape(-1, 2).T, {}) if matches is history else clubs.lineup(matches)
    )


@remembered
def _fresh(matches: Matches, history: History) -> Ints:
    """The last appearances, without those too long ago to say anything of today's price."""
    last = lineup(matches, history).last
    return np.where(matches.days - clubs_of(history).days[last] > STALE_DAYS, NONE, last)


def _if_named(matches: Matches, values: Floats, *sides: str) -> Floats:
    return np.where(np.all([matches.filled(side) for side in sides], axis=0), values, np.nan)


def _home_lead(matches: Matches, usual: float) -> Floats:
    return np.where(is_neutral(matches), 0.0, usual)


def _lost_advantage(history: History, matches: Matches, margins: Floats) -> Floats:
    """At a neutral venue, how much wider earlier `margins` were at home than at such venues.

    Taking it from the first-named side's form makes its neighbours home sides that much weaker.
    """
    neutral, lost = is_neutral(matches), np.zeros(len(matches))

    def earlier_mean(rows: Flags, level_matches: int) -> Floats:
        known = np.flatnonzero(rows & ~np.isnan(margins))
        counts = pool_sizes(history.days[known], matches.days[neutral])
        sums: Floats = np.append(0, np.cumsum(margins[known]))
        return sums[counts] / (counts + level_matches)

    if neutral.any():
        at_home = earlier_mean(~is_neutral(history), 1)
        lost[neutral] = at_home - earlier_mean(is_neutral(history), _LEVEL_NEUTRAL_MATCHES)
    return lost


def _margins(history: History, matches: Matches, pair: Pair) -> Floats:
    margin = history.numbers(pair[0]) - history.numbers(pair[1])
    form = recent_mean(history, by_appearance(margin, -margin), lineup(matches, history).last)
    form[0] -= _lost_advantage(history, matches, margin)
    return form


def difference(pair: Pair, history: History, matches: Matches, _: str) -> Floats:
    return _if_named(matches, _margins(history, matches, pair)[0], "home")


def edge(pair: Pair, history: History, matches: Matches, _: str) -> Floats:
    home, away = _margins(history, matches, pair)
    return _if_named(matches, home - away, "home", "away")


def goal_total(history: History, matches: Matches, _: str) -> Floats:
    goals = history.numbers(GOALS[0]) + history.numbers(GOALS[1])
    last = lineup(matches, history).last
    means = recent_mean(history, by_appearance(goals, goals), last)
    known = (last != NONE).sum(axis=0)
    total: Floats = means.sum(axis=0) / np.where(known, known, np.nan)
    return total


@remembered
def _points(history: History) -> Floats:
    return history.numbers("home_win") + np.nan_to_num(event_outcomes(history, "draw")) / 2


@remembered
def _elo(history: History) -> Floats:
    def expect(lead: float) -> float:
        return 1 / (1 + math.pow(10, -lead / 400))

    steps = np.full(2 * len(history), _ELO_STEP)
    return ratings(history, _points(history), expect, steps, _home_lead(history, _ELO_HOME))


def elo(history: History, matches: Matches, _: str) -> Floats:
    home, away = _elo(history)[lineup(matches, history).last]
    # Hosts are often the stronger side too, and that part is no home advantage.
    hosts, visitors = _elo(history)[lineup(history, history).last]
    unexplained = (_points(history) - 0.5) * _ELO_PER_POINT - (hosts - visitors)
    lost = _lost_advantage(history, matches, unexplained)
    return _if_named(matches, home - away - lost, "home", "away")


@remembered
def _market_ratings(history: History) -> Floats:
    closing = markets.expected_points(history, closing=True)
    early = markets.expected_points(history)
    lead = logit(np.where(np.isnan(closing), early, closing)) - _home_lead(history, _RATING_HOME)
    # A club's first prices count for more, so that its rating soon finds its level.
    priced = np.isfinite(lead).astype(float)
    seen = fading_mean(history, by_appearance(priced, priced), _RATING_RATE)
    rates = _RATING_RATE / np.maximum(seen, 2 * _RATING_RATE)
    return ratings(history, lead, float, rates)


def rating_gap(history: History, matches: Matches, _: str) -> Floats:
    last = _fresh(matches, history)
    home, away = _market_ratings(history)[last]
    gap = home - away + _home_lead(matches, _RATING_HOME) - logit(markets.expected_points(matches))
    return np.where(
        (last == NONE).any(axis=0),
        0,
        np.clip(np.nan_to_num(gap), -markets.WIDEST_GAP, markets.WIDEST_GAP),
    )


Surprise = Callable[[History, str], Floats]


@remembered
def _fading(history: History, surprise: Surprise, selection: str, rate: float) -> Floats:
    values = surprise(history, selection)
    opposed = selection == "home"
    return fading_mean(history, by_appearance(values, -values if opposed else values), rate)


def _both_sides(
    history: History, matches: Matches, surprise: Surprise, selection: str, rate: float
) -> Floats:
    """Home less away where the two sides pull against each other; their sum for draws and goals."""
    opposed = selection in ("home", "away")
    figure = _fading(history, surprise, "home" if opposed else selection, rate)
    home, away = figure[_fresh(matches, history)]
    combined: Floats = home - away if opposed else home + away
    return combined


def _result_surprise(history: History, selection: str) -> Floats:
    if selection == "home":
        expected = markets.expected_points(history)
        lone = markets.quote(history, "home")
        win_surprise = history.numbers("home_win") - lone.probability
        counts_draws = history.filled("result") & ~lone.lone
        return np.where(counts_draws, _points(history) - expected, win_surprise)
    return event_outcomes(history, selection) - markets.quote(history, selection).probability


def _share_surprise(history: History, *pairs: Pair) -> Floats:
    """The home side's share of some chances, less the share of the points that was expected."""
    home, away = np.sum([list(map(history.numbers, pair)) for pair in pairs], axis=0)
    share: Floats = home / np.where(home + away > 0, home + away, np.nan)
    return share - markets.expected_points(history)


def _shot_surprise(history: History, _: str) -> Floats:
    return _share_surprise(history, SHOTS, ON_TARGET)


def _xg_surprise(history: History, _: str) -> Floats:
    return _share_surprise(history, XG)


def luck(history: History, matches: Matches, selection: str) -> Floats:
    return _both_sides(history, matches, _result_surprise, selection, _LUCK_RATE)


def drift(history: History, matches: Matches, selection: str) -> Floats:
    return _both_sides(history, matches, markets.moves, selection, _DRIFT_RATE)


def long_drift(history: History, matches: Matches, selection: str) -> Floats:
    return _both_sides(history, matches, markets.moves, selection, _SLOW_RATE)


def _run(history: History, matches: Matches, surprise: Surprise) -> Floats:
    """The last few matches against the club's own habit, since some styles always shoot more."""
    lately, usually = (
        _both_sides(history, matches, surprise, "home", r) for r in (_RUN_RATE, _SLOW_RATE)
    )
    return lately - _HABIT_SHARE * usually


def shot_run(history: History, matches: Matches, _: str) -> Floats:
    return _run(history, matches, _shot_surprise)


def xg_run(history: History, matches: Matches, _: str) -> Floats:
    return _run(history, matches, _xg_surprise)


def tide(history: History, matches: Matches, selection: str) -> Floats:
    """The mean of two recent averages of the price move: in all leagues, and in the home side's."""
    moves = markets.moves(history, selection)
    moved = np.flatnonzero(~np.isnan(moves))
    league = history.identity("league")
    last = _fresh(matches, history)[0]
    total = _recent_average(moves[moved], history.days[moved], matches.days)
    in_league = dict(groups(league[moved]))
    for which, rows in groups(np.where(last == NONE, NONE, league[last // 2])):
        if which in in_league:
            own = moved[in_league[which]]
            total[rows] += _recent_average(moves[own], history.days[own], matches.days[rows])
    return total / 2


def _recent_average(values: Floats, days: Ints, query_days: Ints) -> Floats:
    end = pool_sizes(days, query_days)
    sums = np.append(0, np.cumsum(values))
    fresh = query_days - np.append(0, days)[end] <= STALE_DAYS
    return np.where(fresh, sums[end] - sums[np.maximum(end - _TIDE_MATCHES, 0)], 0) / _TIDE_MATCHES
