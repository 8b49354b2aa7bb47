"""Ratings drawn from earlier closing prices, and how today's odds differ from them.

All figures are on the logit scale. A match without a closing price counts by its early one.
"""

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.margin import logit
from knnbet.features import form, markets, runs, tides
from knnbet.features.running import by_appearance, fading_mean, ratings
from knnbet.matches.books import OWN
from knnbet.matches.clubs import NONE
from knnbet.matches.places import is_neutral
from knnbet.matches.table import History, Matches, cached_on_table

_RATING_RATE, _RATING_HOME = 0.07, 0.35
_TOTAL_RATE = 0.3
_WIDEST_SURPRISE = 0.7
_MISMATCH_GOALS, _MISMATCH_POWER = 0.27, 1.5  # How a one-sided match raises the chance of goals.


def _latest(early: Floats, closing: Floats) -> Floats:
    return logit(np.where(np.isnan(closing), early, closing))


def _gap(last: Ints, gap: Floats) -> Floats:
    return np.where((last == NONE).any(axis=0), 0, markets.level_or_clipped(gap))


@cached_on_table
def _closing_lead(history: History) -> Floats:
    return _latest(markets.expected_points(history), markets.expected_points(history, closing=True))


def _lead_on_level_ground(history: History) -> Floats:
    return _closing_lead(history) - form.home_lead(history, _RATING_HOME)


@cached_on_table
def _strengths(history: History) -> Floats:
    lead = _lead_on_level_ground(history)
    # A club's first prices count for more, so that its rating soon finds its level.
    priced = np.isfinite(lead).astype(float)
    seen = fading_mean(history, by_appearance(priced, priced), _RATING_RATE)
    return ratings(history, lead, float, _RATING_RATE / np.maximum(seen, 2 * _RATING_RATE))


def rating_gap(history: History, matches: Matches, _: str) -> Floats:
    last = form.fresh(matches, history)
    home, away = _strengths(history)[last]
    expected = home - away + form.home_lead(matches, _RATING_HOME)
    return _gap(last, expected - logit(markets.expected_points(matches)))


@cached_on_table
def _price_surprise(history: History, _: str) -> Floats:
    """How much more each closing price made of the home side than the ratings had."""
    home, away = _strengths(history)[form.lineup(history, history).last]
    surprise: Floats = _lead_on_level_ground(history) - (home - away)
    return np.clip(surprise, -_WIDEST_SURPRISE, _WIDEST_SURPRISE)


def rating_trend(history: History, matches: Matches, _: str) -> Floats:
    return runs.both_sides(history, matches, _price_surprise)


def home_trend(history: History, matches: Matches, _: str) -> Floats:
    at_home = np.where(is_neutral(history), np.nan, _price_surprise(history, "home"))
    return form.home_lead(matches, tides.lean(history, matches, at_home))


def _mismatch(lead: Floats) -> Floats:
    return _MISMATCH_GOALS * abs(lead) ** _MISMATCH_POWER


@cached_on_table
def _goal_ratings(history: History) -> Floats:
    over = _latest(*(markets.fair(history, OWN, "over2.5", closing) for closing in (False, True)))
    between_equals = over - _mismatch(_closing_lead(history))
    rates = np.full(2 * len(history), _TOTAL_RATE)
    return ratings(history, between_equals, float, rates, away_sign=1.0)


def total_gap(history: History, matches: Matches, _: str) -> Floats:
    last = form.fresh(matches, history)
    home, away = _goal_ratings(history)[last]
    expected = home + away + _mismatch(logit(markets.expected_points(matches)))
    return _gap(last, expected - logit(markets.fair(matches, OWN, "over2.5")))
