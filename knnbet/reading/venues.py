"""Where a match was played: on neutral ground, or in a country that is not the teams' own."""

import re

import numpy as np

from knnbet.matches.columns import Column, blanked
from knnbet.matches.names import NEUTRAL, VENUE_COUNTRY, VENUES, YES_OR_NO
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable

_NEUTRAL_MARK = re.compile(r"\s*[(\[](n|neutral)[)\]]$", re.IGNORECASE)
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
            neutral[table.categories(name).where(lambda text: text.lower() == NEUTRAL)] = 1
    return table.with_columns(columns)


def with_venue_countries(stack: Stack) -> Stack:
    """Rename `country` in the tables where it says where a match was played, and not whose it is.

    There, most countries are themselves teams, or most visitors are at home only in other ones.
    """
    matches = stack.matches
    stated = matches.filled("country")
    if not stated.any():
        return stack
    names, (home, away, country) = matches.identities(*SIDES, "country")
    is_a_team = np.isin(country, home) | np.isin(country, away)
    is_at_home_there = np.isin(away * len(names) + country, home * len(names) + country)
    is_abroad = np.isin(away, home[stated]) & ~is_at_home_there
    tables = stack.origin[stated]
    signs = np.bincount(tables, (is_a_team | is_abroad)[stated], len(stack.tables))
    is_venue = (2 * signs > np.bincount(tables, minlength=len(stack.tables)))[stack.origin]
    if not is_venue.any():
        return stack
    column = matches.categories("country")
    return stack.with_columns(
        {"country": blanked(column, is_venue), VENUE_COUNTRY: blanked(column, ~is_venue)}
    )
