"""Fixtures made ready to forecast, whether they were typed or read."""

import datetime as dt

from knnbet.api.keywords import Request
from knnbet.api.timing import with_timing
from knnbet.matches.finding import with_known_dates, with_known_names
from knnbet.matches.table import Fixtures, History


def prepared(history: History, fixtures: Fixtures, asked: Request) -> Fixtures:
    """With the history's own names and dates, and the time at which their odds were taken."""
    known = with_known_dates(history, with_known_names(history, fixtures))
    return with_timing(known, asked.odds_taken, dt.datetime.now())
