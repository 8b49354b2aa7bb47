"""Which of a file's columns is which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from knnbet.matches.books import OWN, PRICES, OddsColumn, market_of, odds_column
from knnbet.matches.names import (
    COLUMNS,
    MATCH_DATES,
    PUBLISHERS,
    guessed_name,
    is_text,
    other_side,
    our_name,
    unlikeliness,
)
from knnbet.matches.spelling import key
from knnbet.matches.words import VOCABULARY
from knnbet.reading.dates import DateOrder

Renames = tuple[tuple[str, str], ...]
_LONGEST_DOUBTFUL_NAME = 3


TEAM_ROWS = VOCABULARY["team_rows"]
#: The column that says where each row's team played.
PLAYED_AT = "played_at"
_OPPONENTS = re.compile(r"^opp(onent)?s?[\W_]*|[\W_]*(opp|opponent|against|conceded|allowed)$")
_NUMBERED = re.compile(r"(?<![\dxX.])[12](?![\dxX.])")
_TEAMS = re.compile(r"^team[\W_]*|[\W_]+(for|scored)$")


@dataclass(frozen=True)
class Layout:
    """For each column to keep, its name and the places in the header that feed it.

    `guessed` has the names that were not spelt as we know them, and `named` the user's choices.
    """

    places: dict[str, list[int]]
    dates: DateOrder | None
    refused: str | None
    books_are_early: bool
    time_zone: str
    guessed: set[str]
    named: set[str]
    has_team_rows: bool

    @cached_property
    def text_places(self) -> set[int]:
        """The places whose cells must be seen as they are written, even if all are numbers."""
        names = [name for name in self.places if is_text(name) or name in PRICES]
        return {place for name in names for place in self.places[name]}

    @cached_property
    def number_places(self) -> set[int]:
        """The places that may hold numbers."""
        return {place for name in self.places if not is_text(name) for place in self.places[name]}


@lru_cache(maxsize=256)
def layout_of(
    header: tuple[str, ...], renames: Renames, unfit: frozenset[tuple[str, int]] = frozenset()
) -> Layout:
    """Match a header to our names: by `renames`, its publisher, the known names, and their words.

    `unfit` has each of our names with a place whose cells have shown that it is something else.
    """
    written, team_header = _places(header), as_if_at_home(header)
    publishers = _publishers(set(written))
    publisher = publishers[0] if publishers else {}
    chosen = {ours: written[key(theirs)] for ours, theirs in renames if key(theirs) in written}
    if team_header and "home" in chosen and PLAYED_AT not in (*team_header, *chosen):
        team_header = None
    header = team_header or header
    found, places = _places(header), dict(chosen)

    def claim(ours: str | None, name: str) -> None:
        spots = found.get(key(name))
        if ours and spots and (ours, spots[0]) not in unfit and spots not in places.values():
            places.setdefault(ours, spots)

    for known_as in (each.get("columns", {}) for each in publishers):
        for ours, name in known_as.items():
            claim(ours, name)
    if "date" in found and "date" not in places:
        for name in MATCH_DATES:
            claim("date", name)
        if "date" in places:
            places["date"] = places["date"] + found.pop("date")
    guessed = places.keys() - chosen
    for ours, others in COLUMNS.items():
        for name in (ours, *others):
            claim(ours, name)
    if "score" in places and "minute" not in places:
        places.setdefault("final_score", places.pop("score"))

    unused = {name: spots for name, spots in found.items() if spots not in places.values()}
    taken, known = set(map(key, places)), {our_name(name) for name in found}
    ours_first, rest = dict(places), {}
    for name, spots in found.items():
        odds = odds_column(name)
        if odds and odds.name not in chosen and _is_odds(name, odds, known):
            if name in unused or odds.book is not OWN:
                places[odds.name] = places.get(odds.name, []) + spots
        elif name in unused and name not in taken:
            rest[name] = spots
    spelt = set(places)
    for name in sorted(rest, key=unlikeliness):
        claim(guessed_name(name), name)
    for ours in _in_doubt(places.keys() - spelt, places, header):
        del places[ours]
    for ours in places.keys() - spelt:
        if not team_header and _lacks_its_other_side(ours, places):
            del places[ours]
    guessed |= places.keys() - spelt
    places |= {header[s[0]]: s for s in rest.values() if s not in places.values()}

    # The columns that we know by name come first, and the others stay in the file's order.
    others = sorted(places.keys() - ours_first, key=lambda name: places[name][0])
    return Layout(
        {name: places[name] for name in (*ours_first, *others)},
        publisher.get("dates"),
        None if chosen else publisher.get("refused"),
        publisher.get("books_are_early", False),
        publisher.get("time_zone", ""),
        guessed,
        set(chosen),
        has_team_rows=bool(team_header),
    )


def _places(header: tuple[str, ...]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place, name in enumerate(header):
        found.setdefault(key(name), []).append(place)
    found.pop("", None)
    return found


def _in_doubt(guessed: set[str], places: dict[str, list[int]], header: Sequence[str]) -> list[str]:
    """Where the away team is named first, `score1` could be either side's."""
    home, away = (places.get(side, [0])[0] for side in ("home", "away"))
    if "away" not in places or home <= away or _NUMBERED.search(header[home]):
        return []
    return [ours for ours in guessed if _NUMBERED.search(header[places[ours][0]])]


def _lacks_its_other_side(ours: str, places: dict[str, list[int]]) -> bool:
    """In `team_a` and `team_b`, the a is not for away. A price for the home side may be alone."""
    is_home_price = "home" in ours and ours.endswith(("odds", "close", "open"))
    other = other_side(ours).replace("draw", "home")
    return other not in places and not is_home_price


def _publishers(keys: set[str]) -> list[dict[str, Any]]:
    """A table may have one publisher's scores beside another's odds."""
    return [
        publisher
        for publisher in PUBLISHERS
        if any(keys.issuperset(map(key, names)) for names in publisher["recognised_by"])
    ]


def _is_odds(name: str, odds: OddsColumn, known: set[str | None]) -> bool:
    """A name as short as `PA` is Pinnacle's away price only if `PH` is there too."""
    first, _, last = market_of(odds.selection)
    both_sides = {odds._replace(selection=pick).name for pick in (first, last)}
    return len(name) > _LONGEST_DOUBTFUL_NAME or both_sides <= known


def as_if_at_home(header: tuple[str, ...]) -> tuple[str, ...] | None:
    """None unless the header has a team and an opponent, and no away side."""
    keys = {key(name): name for name in header}
    team, opponent, venue = (
        next((keys[key(name)] for name in TEAM_ROWS[role] if key(name) in keys), None)
        for role in ("team", "opponent", "venue")
    )
    if not (team and opponent) or "away" in map(our_name, header):
        return None
    roles = {team: "home", opponent: "away", venue: PLAYED_AT}
    opponents = {_with_side(name) for name in header}

    def renamed(name: str) -> str:
        has_twin = key(name) and f"away_{name.lower()}" in opponents
        is_shared = not key(name) or our_name(name) or key(name) in TEAM_ROWS["shared"]
        stays = is_shared and not has_twin and key(name) not in TEAM_ROWS["short"]
        return name if stays else _with_side(name)

    return tuple(roles.get(name) or renamed(name) for name in header)


def _with_side(name: str) -> str:
    name = name.lower()
    if _OPPONENTS.search(name):
        return f"away_{_OPPONENTS.sub('', name)}"
    return str(TEAM_ROWS["short"].get(name, f"home_{_TEAMS.sub('', name)}"))
