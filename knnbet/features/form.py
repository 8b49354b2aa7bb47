"""Form: what each side's earlier matches say about it.

Each function describes `matches`, which are either the history's own or fixtures, from the last
appearance of each side on an earlier day. Nothing else of the history reaches them.
"""

import math

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.features.running import by_appearance, ratings, recent_mean
from knnbet.matches.clubs import NONE, Lineup, clubs_of
from knnbet.matches.events import event_outcomes
from knnbet.matches.names import GOALS
from knnbet.matches.places import is_neutral
from knnbet.matches.table import History, Matches, cached_on_table
from knnbet.neighbours.pools import pool_sizes

STALE_DAYS = 120
_ELO_STEP, _ELO_HOME = 20.0, 60.0
_ELO_PER_POINT = 1000.0  # The lead that is worth a whole win, at the rate for a typical match.
# Neutral venues count as level until many matches show that a file names the stronger side first.
_LEVEL_NEUTRAL_MATCHES = 500

Pair = tuple[str, str]


@cached_on_table
def lineup(matches: Matches, history: History) -> Lineup:
    clubs = clubs_of(history)
    return (
        Lineup(clubs.before.reshape(-1, 2).T, {}) if matches is history else clubs.lineup(matches)
    )


@cached_on_table
def fresh(matches: Matches, history: History) -> Ints:
    """The last appearances, without those too long ago to say anything of today's price."""
    last = lineup(matches, history).last
    return np.where(matches.days - clubs_of(history).days[last] > STALE_DAYS, NONE, last)


def _if_named(matches: Matches, values: Floats, *sides: str) -> Floats:
    return np.where(np.all([matches.filled(side) for side in sides], axis=0), values, np.nan)


def home_lead(matches: Matches, usual: Floats | float) -> Floats:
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


@cached_on_table
def points(history: History) -> Floats:
    """What the home side took, counting a win as 1 and a draw as a half."""
    return history.numbers("home_win") + np.nan_to_num(event_outcomes(history, "draw")) / 2


@cached_on_table
def _elo(history: History) -> Floats:
    def expect(lead: float) -> float:
        return 1 / (1 + math.pow(10, -lead / 400))

    steps = np.full(2 * len(history), _ELO_STEP)
    return ratings(history, points(history), expect, steps, home_lead(history, _ELO_HOME))


def elo(history: History, matches: Matches, _: str) -> Floats:
    home, away = _elo(history)[lineup(matches, history).last]
    # Hosts are often the stronger side too, and that part is no home advantage.
    hosts, visitors = _elo(history)[lineup(history, history).last]
    unexplained = (points(history) - 0.5) * _ELO_PER_POINT - (hosts - visitors)
    lost = _lost_advantage(history, matches, unexplained)
    return _if_named(matches, home - away - lost, "home", "away")
