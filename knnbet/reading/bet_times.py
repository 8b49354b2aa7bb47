"""When the bets in a list were struck, and when their matches were played."""

import re
from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.matches.columns import Categories, Column, as_categories, blanked, is_filled
from knnbet.matches.days import NO_DAY, hours_of
from knnbet.matches.instants import TIME_ZONE, listed_kickoffs
from knnbet.matches.names import is_yes
from knnbet.matches.table import Matches
from knnbet.reading import dates
from knnbet.reading.bet_cells import english_date, first_filled, is_blank, marked, split_cells
from knnbet.reading.bet_results import says
from knnbet.reading.inputs import Reading
from knnbet.reading.tables import MatchTable, zone_in_headings

_SCORE = re.compile(r"(\d{1,3}) ?[-:] ?(\d{1,3})")
_BARE_TIME = re.compile(r"\d\d?(?:[.h]\d\d|(?::\d\d){1,2})(?: ?[a-z+-].*)?")
_OFFSET = re.compile(r":\d\d(\.\d+)? ?(z|utc|gmt|[+-]\d\d:?(\d\d)?)$")


def with_times(table: MatchTable, reading: Reading) -> MatchTable:
    """The table with its days, and with what says whether a bet was struck in play.

    `placed` and `kickoff` are instants. `placed_clock`, `date_clock` and `settled` are hours since
    1970 as written. A row that is `dated_ahead` has only the day of its placing, and one that is
    `dated_elsewhere` may have the day of another time zone.
    """
    start, date, settled, placed, time = (
        table.categories(name).relabelled(english_date)
        for name in ("start", "date", "settled", "placed", "time")
    )
    is_ahead = ~is_filled(first_filled(start, date, settled))
    dated = first_filled(start, date, settled, placed)
    days = dates.column_days(dated.labels, table.source, reading.dates, None)[dated.codes]
    starts = first_filled(time.relabelled(lambda text: _clock(text) and text), start, date)
    zones = table.categories(TIME_ZONE).relabelled(lambda zone: zone or zone_in_headings(table))
    kickoffs = _moments(starts, days).with_columns({TIME_ZONE: zones})
    columns: dict[str, Column] = {
        "placed": listed_kickoffs(_moments(placed, days)),
        "kickoff": np.where(is_ahead, np.nan, listed_kickoffs(kickoffs)),
        "placed_clock": _hours(placed, days),
        "date_clock": _hours(dated, days),
        "settled": _hours(settled, days),
        "dated_ahead": marked(is_ahead),
        "dated_elsewhere": marked(
            dated.where(_OFFSET.search) | is_filled(table.column("exported"))
        ),
    }
    return replace(table, days=days, columns={**table.columns, **columns, **_state(table)})


def _state(table: MatchTable) -> dict[str, Column]:
    """Whether the list says that a bet was `live`, and the score then: `home_then`, `away_then`.

    Without a minute beside it, a `score` is the final one.
    """
    has_minute = ~table.categories("minute").where(is_blank)
    scores = as_categories(blanked(table.categories("score"), ~has_minute))
    scores = first_filled(table.categories("score_then"), scores)
    goals = split_cells(scores, _goals, ("home_then", "away_then"))
    is_live = has_minute | table.categories("live").where(is_yes) | says(table, "live")
    is_live |= goals["home_then"].numbers + goals["away_then"].numbers > 0
    return {"live": marked(is_live), **{name: column.numbers for name, column in goals.items()}}


def _goals(score: str) -> tuple[str, str]:
    found = _SCORE.fullmatch(score)
    return (found[1], found[2]) if found else ("", "")


def _clock(text: str) -> str:
    return text if _BARE_TIME.fullmatch(text) else dates.readings(text).clock


def _moments(column: Categories, near: Ints) -> Matches:
    """A bare time is on the bet's day."""
    days = np.where(column.where(_BARE_TIME.fullmatch), near, dates.days_near(column, near))
    return Matches(days, {"time": column.relabelled(_clock)})


def _hours(column: Categories, near: Ints) -> Floats:
    moments = _moments(column, near)
    hours = 24 * moments.days + moments.categories("time").read(hours_of)
    return np.where(moments.days == NO_DAY, np.nan, hours)
