"""The part of a sheet that the user asked to see."""

from collections.abc import Sequence

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.errors import DataError
from knnbet.matches.spelling import folded
from knnbet.messages import listed, quoted
from knnbet.pricing.sheet import BetSheet
from knnbet.reading.dates import DateOrder, typed_day

_WEEKDAYS = ("thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday")
_SHORTEST_WEEKDAY = 3


def filtered(
    sheet: BetSheet, leagues: Sequence[str], days: Sequence[str], order: DateOrder | None
) -> BetSheet:
    """The rows in any of the leagues and on any of the days, each a date or a weekday."""
    if not (leagues or days):
        return sheet
    fixtures, kept = sheet.parts[0].fixtures, np.ones(len(sheet), bool)
    if leagues:
        listed_in = fixtures.categories("league")
        for name in leagues:
            if folded(name) not in map(folded, listed_in.used):
                choices = listed(filter(None, listed_in.used), "or", most=30) or "none"
                raise DataError(
                    f"no fixture is in the league {quoted(name)}. They are in {choices}"
                )
        wanted = set(map(folded, leagues))
        kept &= listed_in.read(lambda name: folded(name) in wanted)[sheet.rows.fixtures] == 1
    if days:
        on_day = np.any([_is_on(fixtures.days, day, order) for day in days], axis=0)
        kept &= on_day[sheet.rows.fixtures]
    return sheet.only(kept)


def _is_on(days: Ints, typed: str, order: DateOrder | None) -> Flags:
    """Day 0 was a Thursday."""
    text = folded(typed)
    weekdays = [n for n, name in enumerate(_WEEKDAYS) if name.startswith(text)]
    if weekdays and len(text) >= _SHORTEST_WEEKDAY:
        return np.equal(days % len(_WEEKDAYS), weekdays[0])
    return np.equal(days, typed_day(typed, "days", order))
