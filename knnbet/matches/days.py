"""Dates as whole days since 1970."""

import datetime as dt
import re

import numpy as np

from knnbet.arrays import Ints, Texts

# Earlier than any real day, so a match without a date has nothing before it to learn from.
NO_DAY = -(10**6)

_DAYS_IN_A_STAMP = 8 * -NO_DAY  # Room for every day, on either side of 1970.
_EPOCH = dt.date(1970, 1, 1).toordinal()
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h](\d\d)(?::[\d.]+)?|(?= ?[ap]\.?m)) ?(?:([ap])\.?m)?")


def day_of(date: dt.date) -> int:
    return date.toordinal() - _EPOCH


def date_of(day: int) -> dt.date:
    return dt.date.fromordinal(int(day) + _EPOCH)


def stamps(labels: Ints, days: Ints) -> Ints:
    """One number that sorts by label and then by day, and goes up by one with each day."""
    return labels.astype(np.int64) * _DAYS_IN_A_STAMP + (days - NO_DAY)


def iso(days: Ints) -> Texts:
    distinct, place = np.unique(days, return_inverse=True)
    texts = ["" if day == NO_DAY else date_of(day).isoformat() for day in distinct]
    return np.array(texts, dtype=object)[place]


def hours_of(clock: str) -> float:
    """A time of day such as "15:30", "3.30 pm" or "4 p.m.", or NaN."""
    found = _CLOCK.match(clock.lower())
    if not found:
        return np.nan
    hour = int(found[1]) if not found[3] else int(found[1]) % 12 + (12 if found[3] == "p" else 0)
    return hour + int(found[2] or 0) / 60


def months(days: Ints) -> Ints:
    """Whole months since 1970."""
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def seasons(days: Ints) -> Ints:
    """The year of the last 1 July on or before each day."""
    return (months(days) - 6) // 12 + 1970
