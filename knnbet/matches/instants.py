"""Moments in time, as seconds since 1970 in UTC. NaN is a moment that is not known."""

import datetime as dt
import math
import re
from zoneinfo import ZoneInfo

import numpy as np

from knnbet.arrays import Floats, Texts, distinct_rows
from knnbet.matches.days import NO_DAY, date_of, day_of, hours_of
from knnbet.matches.names import SHEET_KICKOFF
from knnbet.matches.table import Matches, cached_on_table

HOUR, DAY = 3600, 86_400
UK = "Europe/London"
#: The column that names the zone of a row's `time`. Without it, that is the user's own.
TIME_ZONE = "time_zone"

_SECONDS = re.compile(r"\d\d?:\d\d:(\d\d)")
_OFFSET = re.compile(r"(?:(?<![a-z])z|utc|gmt|([+-])(\d\d?):?(\d\d)?)\s*$", re.IGNORECASE)
# People write these for a place's own clock, in summer and winter alike.
_ZONES = {
    **dict.fromkeys(("uk", "bst"), UK),
    **dict.fromkeys(("wet", "west"), "Europe/Lisbon"),
    **dict.fromkeys(("cet", "cest", "mez", "mesz"), "Europe/Paris"),
    **dict.fromkeys(("eet", "eest"), "Europe/Athens"),
    **dict.fromkeys(("et", "est", "edt"), "America/New_York"),
    **dict.fromkeys(("ct", "cdt"), "America/Chicago"),
    **dict.fromkeys(("pt", "pst", "pdt"), "America/Los_Angeles"),
    **dict.fromkeys(("aest", "aedt"), "Australia/Sydney"),
    "brt": "America/Sao_Paulo",
    "msk": "Europe/Moscow",
    "jst": "Asia/Tokyo",
}
_ZONE_NAME = re.compile(
    rf"(?<![a-z])({'|'.join(_ZONES)}|[a-z]+/[a-z_]{{3,}})(?: time)?\)?\s*$", re.IGNORECASE
)


def now() -> float:
    return float(int(dt.datetime.now(dt.UTC).timestamp()))


def today() -> int:
    """The day in the UK, so that an answer does not depend on where it is asked for."""
    return uk_day(now())


def uk_time(moment: float) -> dt.datetime:
    return dt.datetime.fromtimestamp(moment, ZoneInfo(UK))


def uk_day(moment: float) -> int:
    return day_of(uk_time(moment).date())


def instant(day: int, clock: str, zone: str = "") -> float:
    """A day and a time such as "15:00" or "15:00+01:00". Its own offset wins over the `zone`."""
    hours = hours_of(clock)
    if day == NO_DAY or not 0 <= hours < 24:
        return math.nan
    seconds = int(found[1]) if (found := _SECONDS.match(clock)) else 0
    local = dt.datetime.combine(date_of(day), dt.time()) + dt.timedelta(0, seconds, hours=hours)
    try:
        return float(round(local.replace(tzinfo=_zone_of(clock, zone)).timestamp()))
    except (KeyError, ValueError, OverflowError, OSError):
        return math.nan


def has_offset(clock: str) -> bool:
    return bool(_OFFSET.search(clock) or _ZONE_NAME.search(clock))


def _zone_of(clock: str, zone: str) -> dt.tzinfo | None:
    if found := _OFFSET.search(clock):
        offset = dt.timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
        return dt.timezone(-offset if found[1] == "-" else offset)
    if found := _ZONE_NAME.search(clock):
        zone = _ZONES.get(found[1].lower(), found[1].title())
    return ZoneInfo(zone) if zone else None


@cached_on_table
def listed_kickoffs(matches: Matches) -> Floats:
    """Each match's kick-off, where its row has a time."""
    clocks, zones = matches.categories("time"), matches.categories(TIME_ZONE)
    firsts, places = distinct_rows(matches.days, clocks.codes, zones.codes)
    rows = zip(
        matches.days[firsts].tolist(), clocks[firsts].texts(), zones[firsts].texts(), strict=True
    )
    listed = np.array([instant(*row) for row in rows], float)[places]
    written = instants_in(matches, SHEET_KICKOFF)
    is_that_day = abs(written - (matches.days + 0.5) * DAY) < DAY
    return np.where(np.isnan(listed) & is_that_day, written, listed)


@cached_on_table
def instants_in(matches: Matches, column: str) -> Floats:
    """A column that was read as ISO 8601. A time with no offset is on the user's own clock."""

    def moment(text: str) -> float:
        return dt.datetime.fromisoformat(text).timestamp() // 1 if text else math.nan

    return matches.categories(column).read(moment)


def local_time(moment: float) -> dt.datetime:
    """A moment on the user's own clock."""
    return dt.datetime.fromtimestamp(moment, dt.UTC).astimezone()


def iso_instants(moments: Floats) -> Texts:
    """ISO 8601 in the user's zone, or a blank."""
    distinct, places = np.unique(moments, return_inverse=True)
    texts = ["" if math.isnan(x) else local_time(x).isoformat() for x in distinct.tolist()]
    return np.array(texts, object)[places]
