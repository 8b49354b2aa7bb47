"""Where a match belongs: its country, or failing that its league. That is the scope of a name."""

import re

import numpy as np

from knnbet.arrays import Flags, Ints, Texts
from knnbet.matches.columns import as_categories, blanked
from knnbet.matches.names import DIVISIONS, EXTRA_LEAGUES, NEUTRAL, VENUE_COUNTRY
from knnbet.matches.spelling import folded
from knnbet.matches.table import Matches, cached_on_table

COUNTRY, _LEAGUE = "country ", "league "
_COUNTRY_OF = DIVISIONS | EXTRA_LEAGUES
_ROUND_WORDS = (
    r"round|(?:match|game) ?(?:day|week)|week|regular season"
    r"|jornada|spieltag|giornata|journée|rodada|md|gw|r"
)
_ROUND = re.compile(rf"\b(?:(?:{_ROUND_WORDS})\W*\d+|\d+(?:st|nd|rd|th|\.) (?:{_ROUND_WORDS}))\b")


def countries(matches: Matches) -> Texts:
    known, _, place = _places(matches)
    return np.array(known, dtype=object).take(place)


def country_codes(matches: Matches) -> Ints:
    """A number for each row's country, in the order of their names. An unknown one is 0."""
    known, _, place = _places(matches)
    codes: Ints = np.unique(["", *known], return_inverse=True)[1][1:]
    return codes.take(place)


def scopes_of(matches: Matches) -> tuple[list[str], Ints]:
    """Some scopes, and each row's place among them."""
    return _places(matches)[1:]


def is_neutral(matches: Matches) -> Flags:
    neutral: Flags = matches.numbers(NEUTRAL) == 1
    return neutral


@cached_on_table
def _places(matches: Matches) -> tuple[list[str], list[str], Ints]:
    # Teams that travel from country to country are the same teams in every competition.
    league = as_categories(blanked(matches.categories("league"), matches.filled(VENUE_COUNTRY)))
    country = matches.categories("country")
    leagues, stated = league.labels, country.labels
    both = league.codes.astype(np.int64) * len(stated) + country.codes
    pairs, place = np.unique(both, return_inverse=True)
    known, scopes = [], []
    for pair in pairs.tolist():
        name = leagues[pair // len(stated)]
        known.append(folded(stated[pair % len(stated)] or _COUNTRY_OF.get(name.upper(), "")))
        scopes.append(_scope(known[-1], folded(name)))
    return known, scopes, place


def _scope(country: str, league: str) -> str:
    if country:
        return COUNTRY + country
    return _LEAGUE + _ROUND.sub("", league) if league else ""
