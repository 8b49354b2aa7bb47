"""Everyday names: from what a user or another publisher calls a club, to the history's name."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knnbet.matches.places import countries
from knnbet.matches.spelling import folded, plain
from knnbet.matches.table import SIDES, History, cached_on_table
from knnbet.messages import closest

# Countries whose clubs may play in a neighbour's leagues, and other names for a country.
_PLAYS_IN = {"wales": "england", "monaco": "france", "canada": "usa", "unitedstates": "usa"}


class Club(NamedTuple):
    country: str
    name: str


def listed_clubs(name: str) -> set[Club]:
    """The clubs that go by a name in the list that comes with knnbet."""
    return _club_list().get(plain(name), set())


@cache
def _club_list() -> dict[str, set[Club]]:
    clubs = defaultdict(set)
    with Path(__file__).with_name("club_names.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            clubs[plain(row["name"])].add(Club(_league_country(row["country"]), row["club"]))
    return clubs


def _league_country(country: str) -> str:
    return _PLAYS_IN.get(plain(country), plain(country))


class Teams:
    """The teams that have played in a history, under every name that they can be told by."""

    def __init__(self, history: History) -> None:
        self._history = history
        played = history.played
        labels = sorted(team for side in SIDES for team in history.categories(side)[played].used)
        self._spelt = {folded(label): label for label in labels if label}
        self._aliases = {plain(alias): team for alias, team in history.aliases.items()}

    def known_as(self, name: str) -> str:
        """The history's name for a team, or `name` itself if that cannot be told."""
        if not name or folded(name) in self._spelt:
            return name
        teams, is_sure = self._meant_by(name)
        return teams[0] if is_sure and len(teams) == 1 else name

    def suggestions(self, name: str) -> list[str]:
        """The teams that a name could mean, or else those with a spelling that is like it."""
        if teams := self._meant_by(name)[0]:
            return teams
        spellings = {spelling: spelling for spelling in self._spelt.values()}
        for club, teams in self._by_club.items():
            spellings.setdefault(club.name, teams[0])
        return list(dict.fromkeys(spellings[alike] for alike in closest(name, spellings)))

    def _meant_by(self, name: str) -> tuple[list[str], bool]:
        """The teams that go by a name, and whether no club outside the history does."""
        for _ in range(2):  # The user's name for a club may since have been joined to another.
            if folded(name) not in self._spelt:
                name = self._aliases.get(plain(name), name)
        if folded(name) in self._spelt:
            return [self._spelt[folded(name)]], True
        if same := [team for team in self._spelt.values() if plain(team) == plain(name)]:
            return same, True
        clubs = listed_clubs(name)
        teams = {team for club in clubs for team in self._by_club.get(club, [])}
        return sorted(teams), len(clubs) == 1

    @cached_property
    def _by_club(self) -> dict[Club, list[str]]:
        """The teams that are surely one listed club. Arsenal is not Arsenal de Sarandí."""
        names, sides = self._history.identities(*SIDES)
        country = countries(self._history)
        teams = defaultdict(list)
        for place, name in enumerate(names):
            if name not in self._spelt or not listed_clubs(name):
                continue
            own = sides == place
            lands = set(map(_league_country, set(country[own.any(axis=0)]) - {""}))
            lands = lands or _usual_countries(names[n] for n in np.unique(sides[::-1][own]))
            clubs = [club for club in listed_clubs(name) if not lands or club.country in lands]
            if len(clubs) == 1:
                teams[clubs[0]].append(self._spelt[name])
        return teams


def _usual_countries(opponents: Iterable[str]) -> set[str]:
    """Where most of a team's listed opponents come from."""
    lands = [{club.country for club in clubs} for clubs in map(listed_clubs, opponents) if clubs]
    votes = Counter(land for some in lands for land in some)
    return {land for land, count in votes.items() if 2 * count > len(lands)}


@cached_on_table
def teams_of(history: History) -> Teams:
    return Teams(history)
