"""Dates in the spellings that people use, as days since 1970. Day and month are never guessed."""

import datetime as dt
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Ints
from knnbet.errors import DataError, UsageError
from knnbet.matches.columns import Categories
from knnbet.matches.days import NO_DAY, date_of, day_of
from knnbet.messages import option, quoted

DateOrder = Literal["day-first", "month-first"]

_SAY_THE_ORDER = f"{option('dates', 'day-first')} or {option('dates', 'month-first')}"
_FIRST_DAY, _LAST_DAY = day_of(dt.date(1800, 1, 1)), day_of(dt.date(2199, 12, 31))
_SECONDS_A_DAY = 86_400
_SPREADSHEET_EPOCH = day_of(dt.date(1899, 12, 30))
_MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTHS = {name[:end]: n for n, name in enumerate(_MONTH_NAMES, 1) for end in (3, 4, None)}
_PARTS = re.compile(r"\d+|[^\W\d]+")
_TWO_DIGIT_PARTS = re.compile(r"(\d\d)\D(\d\d)\D(\d\d)\b")
_COUNTED = re.compile(r"\d{5,13}([.,]\d+)?")
_CLOCK = re.compile(r"(?:t|[\s,-]+(?:at )?)(\d{1,2}:\d\d.*)$")
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]|\*")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b")


class Readings(NamedTuple):
    """The day that a spelling means if the day comes first, and if the month does."""

    day_first: int = NO_DAY
    month_first: int = NO_DAY
    clock: str = ""


@lru_cache(maxsize=1 << 16)
def readings(text: str) -> Readings:
    text, clock = _REMARK.sub(" ", text.lower()).strip(), ""
    if ":" in text and (found := _CLOCK.search(text)):
        text, clock = text[: found.start()], found[1]
    if _COUNTED.fullmatch(text):
        day = _counted_day(text)
        return Readings(day, day, clock)
    parts = _PARTS.findall(_WEEKDAY.sub(" ", text))
    if len(parts) != 3:
        return Readings()
    first, second, third = parts
    if len(first) == 4 and first.isdecimal():
        day = _day(first, second, third)
    elif not second.isdecimal():
        day = _day(third, second, first)
    elif not first.isdecimal():
        day = _day(third, first, second)
    else:
        return Readings(_day(third, second, first), _day(third, first, second), clock)
    return Readings(day, day, clock)


def _day(year: str, month: str, day: str) -> int:
    try:
        century = 0 if len(year) != 2 else 2000 if int(year) < 50 else 1900
        date = dt.date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return NO_DAY
    return day_of(date) if _FIRST_DAY <= day_of(date) <= _LAST_DAY else NO_DAY


def _counted_day(text: str) -> int:
    """A spreadsheet's serial number, 20240131, or a Unix time in seconds or milliseconds."""
    whole = re.split("[.,]", text)[0]
    match len(whole):
        case 5:
            return int(whole) + _SPREADSHEET_EPOCH
        case 8:
            return _day(whole[:4], whole[4:6], whole[6:])
        case 9 | 10:
            return int(whole) // _SECONDS_A_DAY
        case 12 | 13:
            return int(whole) // (1000 * _SECONDS_A_DAY)
    return NO_DAY


def column_days(
    texts: Sequence[str], source: str, told: DateOrder | None, customary: DateOrder | None
) -> Ints:
    """The days for one file's spellings, all read in one order.

    The file's own evidence settles the order; failing that the user's word, and then the
    publisher's custom, unless the dates have lost their padding and so were saved again elsewhere.
    """
    if not told and (example := _year_may_be_first(texts)):
        raise DataError(
            f"{source}: {quoted(example)} may have its year first. Write years in full, or if the "
            f"year is last add {_SAY_THE_ORDER}"
        )
    both = [readings(text) for text in texts]
    day_first = np.array([reading.day_first for reading in both], np.int64)
    month_first = np.array([reading.month_first for reading in both], np.int64)
    only_day = (day_first != NO_DAY) & (month_first == NO_DAY)
    only_month = (month_first != NO_DAY) & (day_first == NO_DAY)
    either = (day_first != month_first) & ~only_day & ~only_month
    if not either.any() or only_day.any() != only_month.any():
        first, other = (month_first, day_first) if only_month.any() else (day_first, month_first)
        return np.where(first == NO_DAY, other, first)
    if only_day.any() and not told:
        raise DataError(
            f"{source}: {quoted(texts[only_day.argmax()])} has the day first but "
            f"{quoted(texts[only_month.argmax()])} has the month first. Correct one, "
            f"or add {_SAY_THE_ORDER}"
        )
    padded = all(re.match(r"\d\d\D\d\d", texts[place]) for place in np.flatnonzero(either).tolist())
    order = told or (customary if padded else None)
    if order is None:
        raise DataError(
            f"{source}: {_two_ways(texts[either.argmax()])}, and no other date there settles it. "
            f"Add {_SAY_THE_ORDER}"
        )
    days: Ints = day_first if order == "day-first" else month_first
    return days


def both_readings(column: Categories) -> Ints:
    """Each cell's day if that comes first, and if the month does: shape (2, rows)."""
    return np.array([readings(label)[:2] for label in column.labels], np.int64)[column.codes].T


def days_near(column: Categories, near: Ints) -> Ints:
    """Each cell's day. Of two ways to read it, the one nearer to that row's `near` is right."""
    one, other = both_readings(column)
    days: Ints = np.where(abs(one - near) <= abs(other - near), one, other)
    return days


def _year_may_be_first(texts: Sequence[str]) -> str | None:
    """An example, if two-digit years seem to come first: that part varies less than the last."""
    found = list(filter(None, map(_TWO_DIGIT_PARTS.match, texts)))
    years, days = ({parts[place] for parts in found} for place in (1, 3))
    if len(years) < len(days) and all(_day(*parts.groups()) != NO_DAY for parts in found):
        return found[0].string
    return None


def datetime_days(datetimes: NDArray[np.datetime64]) -> Ints:
    days = datetimes.astype("datetime64[D]").astype(np.int64)
    return np.where(~np.isnat(datetimes) & (days >= _FIRST_DAY) & (days <= _LAST_DAY), days, NO_DAY)


def datetime_clocks(datetimes: NDArray[np.datetime64]) -> Categories:
    """The times of day, which are blank if all are midnight."""
    since_midnight = np.where(np.isnat(datetimes), -1, datetimes.astype(np.int64) % _SECONDS_A_DAY)
    seconds, places = np.unique(since_midnight, return_inverse=True)
    if not (seconds > 0).any():
        return Categories.blank(len(datetimes))
    clocks = ["" if s < 0 else time.strftime("%H:%M:%S", time.gmtime(s)) for s in seconds.tolist()]
    return Categories.of(clocks, places)


def typed_day(typed: str | dt.date, keyword: str, order: DateOrder | None = None) -> int:
    """The day that the user gave for a keyword such as "start"."""
    text, name = str(typed).strip(), option(keyword)
    try:
        day = int(column_days([text], name, order, None)[0])
    except DataError:
        raise UsageError(f"{name} {_two_ways(text)}. Type it as YYYY-MM-DD") from None
    if day == NO_DAY:
        raise UsageError(f"{name}: cannot read {quoted(text)} as a date. Type it as YYYY-MM-DD")
    return day


def _two_ways(text: str) -> str:
    one, other = (date_of(day) for day in readings(text)[:2])
    return f"{quoted(text)} could be {one.day} {one:%B %Y} or {other.day} {other:%B %Y}"
