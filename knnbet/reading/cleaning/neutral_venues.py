"""Which matches were played on neutral ground."""

import re

import numpy as np

from knnbet.matches.columns import Column
from knnbet.matches.names import NEUTRAL, VENUES, YES_OR_NO
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES
from knnbet.reading.tables import MatchTable

_NEUTRAL = r"(n|neutral([ _-](site|venue|ground|field|court))?)"
_NEUTRAL_MARK = re.compile(rf"\s*[(\[]{_NEUTRAL}[)\]]$", re.IGNORECASE)
_NEUTRAL_VENUE = re.compile(rf"(^|[(\[]|, | - ){_NEUTRAL}($|[)\]:,]| [(-])", re.IGNORECASE)
_IS_NEUTRAL = YES_OR_NO | {"neutral": "1", "x": "1", "home": "0", "away": "0"}


def read_neutral(table: MatchTable) -> MatchTable:
    """1 for a neutral venue, from its own column, a column of venues, or "(n)" after a team."""
    neutral = table.categories(NEUTRAL).read(lambda text: _IS_NEUTRAL.get(text.lower(), np.nan))
    table = table.reporting_unread(np.isnan(neutral), NEUTRAL, "yes or no")
    columns: dict[str, Column] = {NEUTRAL: neutral}
    for name in table.columns:
        if name in SIDES and any(map(_NEUTRAL_MARK.search, table.categories(name).labels)):
            teams = table.categories(name)
            neutral[teams.where(_NEUTRAL_MARK.search)] = 1
            columns[name] = teams.relabelled(lambda team: _NEUTRAL_MARK.sub("", team))
        elif key(name) in VENUES:
            neutral[table.categories(name).where(_NEUTRAL_VENUE.search)] = 1
    return table.with_columns(columns)
