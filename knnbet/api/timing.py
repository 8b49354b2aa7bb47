"""Whether a fixture's odds are early, with their move still to come, or late."""

import datetime as dt
from typing import Literal

import numpy as np

from knnbet.arrays import Flags
from knnbet.features import markets
from knnbet.matches.columns import Categories
from knnbet.matches.days import day_of, hours_of
from knnbet.matches.names import ODDS_TAKEN, PRICE_TAKEN
from knnbet.matches.table import Fixtures

OddsTaken = Literal["early", "late"]

_LATE_WITHIN_HOURS = 6


def with_timing(fixtures: Fixtures, told: OddsTaken | None, now: dt.datetime) -> Fixtures:
    """Odds that are marked late stay so. Otherwise the user's word counts, and then the clock.

    A publisher's odds are early even on the day, but a price of the user's beside them is not.
    """
    is_due = _is_due(fixtures, now) if told is None else np.full(len(fixtures), told == "late")
    is_published = _has_published_odds(fixtures)
    is_settled = fixtures.filled(ODDS_TAKEN)
    is_settled &= told is None
    late = markets.is_late(fixtures) | (is_due & ~is_settled)
    price_is_late = late | (is_due & is_published)
    return fixtures.with_columns({ODDS_TAKEN: _marks(late), PRICE_TAKEN: _marks(price_is_late)})


def _marks(late: Flags) -> Categories:
    return Categories.of(["early", "late"], late.astype(int))


def _is_due(fixtures: Fixtures, now: dt.datetime) -> Flags:
    days_ahead = fixtures.days - day_of(now.date())
    kickoff = 24 * days_ahead + fixtures.categories("time").read(hours_of)
    due: Flags = (days_ahead == 0) | (
        abs(kickoff - now.hour - now.minute / 60) <= _LATE_WITHIN_HOURS
    )
    return due


def _has_published_odds(fixtures: Fixtures) -> Flags:
    average, bet365 = (
        markets.prices(fixtures, b, "home") for b in (markets.AVERAGE, markets.BET365)
    )
    return ~(np.isnan(average) & np.isnan(bet365))
