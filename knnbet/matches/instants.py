"""Moments in time, as seconds since 1970 in UTC. NaN is a moment that is not known."""

import datetime as dt
import math
import re
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from knnbet.arrays import Floats, Texts
from knnbet.matches.days import NO_DAY, date_of, hours_of
from knnbet.matches.table import Matches, cached_on_table

HOUR, DAY = 3600, 86_400
UK = "Europe/London"
#: The column that names the zone of a row's `time`. Without it, that is the user's own.
TIME_ZONE = "time_zone"

_OFFSET = re.compile(r"(?:z|utc|gmt|([+-])(\d\d?):?(\d\d)?)\s*$", re.IGNORECASE)


def now() -> float:
    return float(int(dt.datetime.now(dt.UTC).timestamp()))


@lru_cache(maxsize=1 << 16)
def instant(day: int, clock: str, zone: str = "") -> float:
    """A day and a time such as "15:00" or "15:00+01:00". Its own offset wins over the `zone`."""
    hours = hours_of(clock)
    if day == NO_DAY or not 0 <= hours < 24:
        return math.nan
    local = dt.datetime.combine(date_of(day), dt.time()) + dt.timedelta(hours=hours)
    try:
        return float(round(local.replace(tzinfo=_zone_of(clock, zone)).timestamp()))
    except (KeyError, ValueError, OverflowError, OSError):
        return math.nan


def _zone_of(clock: str, zone: str) -> dt.tzinfo | None:
    if found := _OFFSET.search(clock):
        offset = dt.timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return dt.timezone(-offset if found[1] == "-" else offset)
    return ZoneInfo(zone) if zone else None


@cached_on_table
def listed_kickoffs(matches: Matches) -> Floats:
    """Each match's kick-off, where its row has a time."""
    clocks, zones = matches.categories("time"), matches.categories(TIME_ZONE)
    shape = (len(clocks.labels), len(zones.labels))
    labels = matches.days * math.prod(shape) + np.ravel_multi_index(
        (clocks.codes, zones.codes), shape
    )
    _, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    rows = zip(
        matches.days[firsts].tolist(), clocks[firsts].texts(), zones[firsts].texts(), strict=True
    )
    return np.array([instant(*row) for row in rows], float)[places]


def local_time(moment: float) -> dt.datetime:
    """A moment on the user's own clock."""
    return dt.datetime.fromtimestamp(moment, dt.UTC).astimezone()


def iso_instants(moments: Floats) -> Texts:
    """ISO 8601 in the user's zone, or a blank."""
    distinct, places = np.unique(moments, return_inverse=True)
    texts = ["" if math.isnan(x) else local_time(x).isoformat() for x in distinct.tolist()]
    return np.array(texts, object)[places]
