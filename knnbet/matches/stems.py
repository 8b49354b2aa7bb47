"""A club's name without what publishers add to it: FC, 1., a year or "de"."""

import re
from functools import lru_cache
from typing import NamedTuple

from knnbet.matches.spelling import plain_words
from knnbet.matches.words import VOCABULARY

_CLUBS = VOCABULARY["clubs"]
_IN_FULL = {short: word for word, others in _CLUBS["spellings"].items() for short in others}
_AFFIX = re.compile("|".join([*_CLUBS["affixes"], r"(18|19|20)?\d\d"]))


class Stem(NamedTuple):
    """`team` is blank for a club's first team, and otherwise a word such as "reserves"."""

    words: tuple[str, ...]
    affixes: frozenset[str]
    team: str

    @property
    def initials(self) -> set[str]:
        return {word[0] for word in self.words}

    def is_within(self, other: "Stem") -> bool:
        """As "Kyoto" is within "Kyoto Purple Sanga"."""
        return set(self.words) <= set(other.words)

    def abbreviates(self, other: "Stem") -> bool:
        """As "Sheff Wed" does "Sheffield Wednesday". One word alone is too little to go by."""
        is_as_long = len(self.words) == len(other.words) > 1
        return is_as_long and all(map(str.startswith, other.words, self.words))


@lru_cache(maxsize=1 << 15)
def stem_of(name: str) -> Stem:
    written = [word for word in plain_words(name) if word not in _CLUBS["particles"]]
    # A letter that opens a name is an initial, as in B. Dortmund.
    words = [_IN_FULL.get(w, w) if at or len(w) > 1 else w for at, w in enumerate(written)]
    team = next((word for word in words if word in _CLUBS["other_teams"]), "")
    affixes = frozenset(filter(_AFFIX.fullmatch, words))
    rest = tuple(word for word in words if word != team and word not in affixes)
    return Stem(rest or (name or "-",), affixes, team)
