"""Everyday names: from what a user or another publisher calls a club, to the history's name."""

import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from knnbet.arrays import Ints, groups
from knnbet.matches.days import NO_DAY, date_of
from knnbet.matches.membership import YEAR, Season
from knnbet.matches.places import countries
from knnbet.matches.spelling import folded, plain, plain_words
from knnbet.matches.stems import Stem, stem_of
from knnbet.matches.table import SIDES, History, cached_on_table
from knnbet.messages import closest, offered, quoted

# Countries whose clubs may play in a neighbour's leagues, and other names for a country.
_PLAYS_IN = {"wales": "england", "monaco": "france", "canada": "usa", "unitedstates": "usa"}
_ANY_SEASON = Season()
_Key = TypeVar("_Key")


class Club(NamedTuple):
    country: str
    name: str


def listed_clubs(name: str) -> set[Club]:
    """The clubs that go by a name in the list that comes with knnbet."""
    clubs = _clubs_by_name().get(plain(name), set())
    if len(clubs) > 1:  # "FC" alone tells Paris FC from Paris.
        return {c for c in clubs if plain_words(name) in map(plain_words, _club_list()[c])} or clubs
    return clubs


@cache
def _club_list() -> dict[Club, list[str]]:
    names = defaultdict(list)
    with Path(__file__).with_name("club_names.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            names[Club(_league_country(row["country"]), row["club"])].append(row["name"])
    return names


@cache
def _clubs_by_name() -> dict[str, set[Club]]:
    clubs = defaultdict(set)
    for club, names in _club_list().items():
        for name in names:
            clubs[plain(name)].add(club)
    return clubs


def _league_country(country: str) -> str:
    return _PLAYS_IN.get(plain(country), plain(country))


class Teams:
    """The teams of a history, under every name that they can be told by."""

    def __init__(self, history: History) -> None:
        self._history = history
        labels = sorted(team for side in SIDES for team in history.categories(side).used)
        self._spelt = {folded(label): label for label in labels if label}
        self._aliases = {plain(alias): team for alias, team in history.aliases.items()}
        self._meant_by = cache(self._look_up)

    def known_as(self, name: str, season: Season = _ANY_SEASON) -> str:
        """The history's name for a team, or `name` itself if that cannot be told."""
        if not name:
            return name
        teams, is_sure = self._meant_by(name, season.country)
        if season.clubs and not (is_sure and len(teams) == 1):
            teams, is_sure = [team for team in teams if folded(team) in season.clubs], True
        elif is_sure and len(teams) > 1:
            teams = self._still_going(teams, season)
        return self._playing_as(teams[0] if is_sure and len(teams) == 1 else name, season)

    def suggestions(self, name: str) -> list[str]:
        """The teams that a name could mean, or else those with a spelling that is like it."""
        teams = self._meant_by(name, "")[0]
        teams = teams or [self._spellings[alike] for alike in closest(name, self._spellings)]
        return list(dict.fromkeys(teams))

    def doubt_about(self, team: str, season: Season) -> tuple[str, bool]:
        """Why a team may be the wrong one for a league, and whether it has stopped playing."""
        if not season.league or folded(team) in season.clubs:
            return "", False
        day, league = self._last_match(team, season)
        others = [
            other
            for other in self._namesakes(team)
            if folded(self._last_match(other, season)[1]) == folded(season.league) != folded(league)
        ]
        if day == NO_DAY or not (season.clubs or others):
            return "", False
        doubt = f"{quoted(team)} last played in {league or 'another league'}, on {date_of(day)}"
        if season.clubs:
            doubt += f", and is not in {season.league} now. Correct the name or the league"
        has_gone = bool(season.clubs) and season.day - day > YEAR
        return f"{doubt}.{offered(others)}".removesuffix("."), has_gone

    def _look_up(self, name: str, country: str) -> tuple[list[str], bool]:
        """The teams that a name could mean, and whether it surely means one of those."""
        for _ in range(2):  # The user's name for a club may since have been joined to another.
            if self._spelt.get(folded(name)) not in self._rows:
                name = self._aliases.get(plain(name), name)
        country = _league_country(country) if _league_country(country) in self._by_country else ""
        played = self._by_country[country]
        teams, is_sure = self._called(name, country, played)
        if not is_sure:  # A promoted club may so far be only in the list of fixtures.
            new, is_new = self._called(name, country, self._unplayed)
            return (new, True) if is_new else (teams, False)
        return teams, True

    def _called(self, name: str, country: str, among: set[str]) -> tuple[list[str], bool]:
        """Go by the spelling, then by the list of clubs, and then by the words of the name."""
        if (team := self._spelt.get(folded(name), "")) in among:
            return [team], True
        same = among.intersection(self._by_plain.get(plain(name), []))
        clubs = {club for club in listed_clubs(name) if country in ("", club.country)}
        listed = {team for team in among if clubs & self._clubs[team]} if clubs else set()
        if same or listed:
            return sorted(same | listed), bool(same) or len(clubs) == 1
        # A name that is listed as one club is never taken for another.
        among = {team for team in among if not self._clubs[team]} if clubs else among
        return self._with_like_words(name, among)

    def _with_like_words(self, name: str, among: set[str]) -> tuple[list[str], bool]:
        """A name is sure if it has a team's words in any order, or abbreviates a listed club's.

        It is not if another team has those words too, or if the affixes differ, as VfB and VfL do.
        """
        stem, initials = stem_of(name), stem_of(name).initials
        same, longer, alike = [], [], []
        near = {team for own, team in self._initials if own <= initials or initials <= own}
        for team in sorted(near & among):
            stems = [other for other in self._stems[team] if other.team == stem.team]
            if any(set(stem.words) == set(other.words) for other in stems) or (
                self._clubs[team] and any(map(stem.abbreviates, stems))
            ):
                same.append(team)
            elif any(map(stem.is_within, stems)):
                longer.append(team)
            elif any(
                s.is_within(stem) or s.abbreviates(stem) or stem.abbreviates(s) for s in stems
            ):
                alike.append(team)
        if len(same) != 1 or longer:
            return same + longer + ([] if same else alike), False
        affixes = [[stem], self._stems[same[0]]]
        own, theirs = ({a for s in some for a in s.affixes if a.isalpha()} for some in affixes)
        return same, not (own and theirs and own.isdisjoint(theirs))

    def _playing_as(self, team: str, season: Season) -> str:
        """The namesake that is in a league in a team's place, or that began after it had gone."""
        if folded(team) in season.clubs:
            return team
        others = self._namesakes(team)
        if season.clubs:
            members, clubs = map(self._spelt.__getitem__, season.clubs), self._clubs
            others = [t for t in members if t in others or clubs[t] & clubs.get(team, set())]
        elif others and self._last_match(team, season)[0] != NO_DAY:
            others = [other for other in others if stem_of(other).team == stem_of(team).team]
            others = self._still_going([team, *others], season)
        else:
            return team
        return others[0] if len(others) == 1 else team

    def _still_going(self, teams: list[str], season: Season) -> list[str]:
        """Those that had played within a year of the last match of any of them."""
        days = [self._last_match(team, season)[0] for team in teams]
        return [team for team, day in zip(teams, days, strict=True) if max(days) - day <= YEAR]

    def _namesakes(self, team: str) -> list[str]:
        """The teams whose names only add to this one, as AFC Wimbledon and Villarreal B do."""
        own = stem_of(team)
        return [
            other
            for other in self._by_words.get(own.words, [])
            if other != team
            and own.affixes <= stem_of(other).affixes
            and own.team in ("", stem_of(other).team)
            and self._countries.get(team) in (None, self._countries[other])
        ]

    def _last_match(self, team: str, season: Season) -> tuple[int, str]:
        """The day and league of a team's last match before the season's day."""
        days, rows = self._history.days, self._rows.get(team, np.empty(0, int))
        earlier = rows[: np.searchsorted(days[rows], season.day)]
        if not len(earlier):
            return NO_DAY, ""
        return int(days[earlier[-1]]), self._history.text("league", earlier[-1])

    @cached_property
    def _rows(self) -> dict[str, Ints]:
        """The matches that each team has played."""
        names, sides = self._history.identities(*SIDES)
        played = np.flatnonzero(self._history.played)
        appearances = groups(sides.T[played].ravel())
        return {self._spelt[names[team]]: played[at // 2] for team, at in appearances if team}

    @cached_property
    def _unplayed(self) -> set[str]:
        return set(self._spelt.values()) - self._rows.keys()

    @cached_property
    def _countries(self) -> dict[str, set[str]]:
        country = countries(self._history)
        stated = {team: set(country[rows]) - {""} for team, rows in self._rows.items()}
        return {team: set(map(_league_country, lands)) for team, lands in stated.items()}

    @cached_property
    def _by_country(self) -> dict[str, set[str]]:
        """The teams that have played and may be of each country. A blank has them all."""
        return {
            land: {t for t, own in self._countries.items() if not (land and own) or land in own}
            for land in {""}.union(*self._countries.values())
        }

    @cached_property
    def _by_plain(self) -> dict[str, list[str]]:
        return _indexed(self._spelt.values(), plain)

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[str]]:
        return _indexed(self._rows, lambda team: stem_of(team).words)

    @cached_property
    def _clubs(self) -> dict[str, set[Club]]:
        """The listed club that each team surely is. Arsenal is not Arsenal de Sarandí."""
        names, sides = self._history.identities(*SIDES)
        found: dict[str, set[Club]] = {team: set() for team in self._spelt.values()}
        for team in filter(listed_clubs, found):
            met = np.unique(sides[:, self._rows.get(team, [])])
            opponents = (names[other] for other in met if names[other] != folded(team))
            lands = self._countries.get(team) or _usual_countries(opponents)
            clubs = {club for club in listed_clubs(team) if not lands or club.country in lands}
            found[team] = clubs if len(clubs) == 1 else set()
        return found

    @cached_property
    def _stems(self) -> dict[str, set[Stem]]:
        """The stems of all of each team's names."""
        return {
            team: {stem_of(team), *(stem_of(n) for club in clubs for n in _club_list()[club])}
            for team, clubs in self._clubs.items()
        }

    @cached_property
    def _initials(self) -> list[tuple[set[str], str]]:
        """The first letters of each stem's words, by which most teams are quickly ruled out."""
        return [(stem.initials, team) for team, stems in self._stems.items() for stem in stems]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each team under its own name and its listed club's."""
        listed = {club.name: team for team in self._rows for club in self._clubs[team]}
        return listed | {team: team for team in self._rows}


def _indexed(teams: Iterable[str], key_of: Callable[[str], _Key]) -> dict[_Key, list[str]]:
    found = defaultdict(list)
    for team in teams:
        found[key_of(team)].append(team)
    return found


def _usual_countries(opponents: Iterable[str]) -> set[str]:
    """Where most of a team's listed opponents come from."""
    lands = [{club.country for club in clubs} for clubs in map(listed_clubs, opponents) if clubs]
    votes = Counter(land for some in lands for land in some)
    return {land for land, count in votes.items() if 2 * count > len(lands)}


@cached_on_table
def teams_of(history: History) -> Teams:
    return Teams(history)
