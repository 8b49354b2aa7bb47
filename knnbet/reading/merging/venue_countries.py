"""A `country` that is the venue's and not the teams' own, as in internationals."""

import numpy as np

from knnbet.matches.columns import blanked
from knnbet.matches.names import VENUE_COUNTRY
from knnbet.matches.table import SIDES
from knnbet.reading.stacking import Stack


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
