"""Which of a file's columns is which."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from knnbet.matches.books import OWN, PRICES, OddsColumn, market_of, odds_column
from knnbet.matches.names import COLUMNS, PUBLISHERS, is_text, our_name
from knnbet.matches.spelling import key
from knnbet.reading.dates import DateOrder

Renames = tuple[tuple[str, str], ...]
_LONGEST_DOUBTFUL_NAME = 3


@dataclass(frozen=True)
class Layout:
    """For each column to keep, its name and the places in the header that feed it."""

    places: dict[str, list[int]]
    dates: DateOrder | None
    refused: str | None
    books_are_early: bool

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
def layout_of(header: tuple[str, ...], renames: Renames) -> Layout:
    """Match a header to our names: by `renames` first, then its publisher, then the known names."""
    found: dict[str, list[int]] = {}
    for place, name in enumerate(header):
        found.setdefault(key(name), []).append(place)
    found.pop("", None)
    publisher = _publisher(set(found))

    chosen = {ours: found[key(theirs)] for ours, theirs in renames if key(theirs) in found}
    places = dict(chosen)
    for ours, others in COLUMNS.items():
        for name in (publisher.get("columns", {}).get(ours, ours), *others):
            if key(name) in found and found[key(name)] not in places.values():
                places.setdefault(ours, found[key(name)])
    if "score" in places and "minute" not in places:
        places.setdefault("final_score", places.pop("score"))

    used = [place for spots in places.values() for place in spots]
    taken = set(map(key, places))
    known = {our_name(name) for name in found}
    for name, spots in found.items():
        odds = odds_column(name)
        if odds and odds.name not in chosen and _is_odds(name, odds, known):
            if spots[0] not in used or odds.book is not OWN:
                places[odds.name] = places.get(odds.name, []) + spots
        elif spots[0] not in used and name not in taken:
            places[header[spots[0]]] = spots
    refused = None if chosen else publisher.get("refused")
    return Layout(places, publisher.get("dates"), refused, publisher.get("books_are_early", False))


def _publisher(keys: set[str]) -> dict[str, Any]:
    for publisher in PUBLISHERS:
        if any(keys.issuperset(map(key, names)) for names in publisher["recognised_by"]):
            return publisher
    return {}


def _is_odds(name: str, odds: OddsColumn, known: set[str | None]) -> bool:
    """A name as short as `PA` is Pinnacle's away price only if `PH` is there too."""
    first, _, last = market_of(odds.selection)
    both_sides = {odds._replace(selection=pick).name for pick in (first, last)}
    return len(name) > _LONGEST_DOUBTFUL_NAME or both_sides <= known
