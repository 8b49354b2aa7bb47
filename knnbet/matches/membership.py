"""Which clubs play in a league on a day, judged by its earlier matches alone."""

from typing import NamedTuple

import numpy as np

from knnbet.arrays import Ints
from knnbet.matches.names import EXTRA_LEAGUES
from knnbet.matches.places import countries
from knnbet.matches.spelling import folded
from knnbet.matches.table import SIDES, History, Matches, cached_on_table

_CLOSE_SEASON = 28  # After more days than this without a match, a league may have other clubs.
YEAR = 365


class Season(NamedTuple):
    """A league on a day. `clubs` has their folded names, and is empty until all are known."""

    league: str = ""
    country: str = ""
    day: int = np.iinfo(np.int32).max
    clubs: frozenset[str] = frozenset()


def seasons_of(history: History, matches: Matches) -> list[Season]:
    """The season that each match is part of."""
    rows = zip(matches.texts("league"), countries(matches), matches.days.tolist(), strict=True)
    return [Season(*row, _clubs_in(history, *row)) for row in rows]


@cached_on_table
def _clubs_in(history: History, league: str, country: str, day: int) -> frozenset[str]:
    """All are known once two rounds have brought no new one, which is never so in a cup."""
    if not league:
        return frozenset()
    days, sides = _played_in(history, league, country)
    start, end = np.searchsorted(days, [day - YEAR, day])
    breaks = np.flatnonzero(np.diff(days[start:end], append=day) > _CLOSE_SEASON)
    start += breaks.max(initial=-1) + 1
    clubs, debuts = np.unique(sides[start:end], return_index=True)
    if end - start - debuts.max(initial=0) // 2 <= len(clubs):
        return frozenset()
    names = history.identities(*SIDES)[0]
    return frozenset(names[club] for club in clubs.tolist() if club)


@cached_on_table
def _played_in(history: History, league: str, country: str) -> tuple[Ints, Ints]:
    """The days of a league's matches, and their teams: shape (matches, 2)."""
    is_in = history.categories("league").where(lambda label: folded(label) == folded(league))
    is_in |= league.upper() in EXTRA_LEAGUES  # Their files give the country, and not the code.
    rows = np.flatnonzero(is_in & history.played)
    if country:
        rows = rows[np.isin(countries(history)[rows], [country, ""])]
    return history.days[rows], history.identities(*SIDES)[1].T[rows]
