"""What a column's name or a status says, in the vocabulary of words.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from knnbet.matches.books import BOOK_NAMES
from knnbet.matches.spelling import key

VOCABULARY = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
GOAL_LINE = re.compile(r"(?:over|under)\d+(?:\.\d+)?")

_WORDS = {name: book.prefix for name, book in BOOK_NAMES.items() if len(name) > 1} | {
    spelling: word for word, others in VOCABULARY["words"].items() for spelling in (word, *others)
}
_LONGEST_NAME = 60
_SMALL_THEN_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=1 << 12)
def words_in(name: str) -> tuple[str, ...]:
    """The words of a column's name, in order. There are none if any part of it is unknown."""
    found = (_split(key(name)) if len(name) <= _LONGEST_NAME else None) or ()
    final = "close" if "odds" in found else "filler"
    words = (final if word == "final" else word for word in found)
    return tuple(word for word in words if word != "filler")


@lru_cache(maxsize=1 << 14)
def _split(text: str) -> tuple[str, ...] | None:
    if not text:
        return ()
    for end in range(len(text), 0, -1):
        start = text[:end]
        word = start if GOAL_LINE.fullmatch(start) else _WORDS.get(start)
        if word and (rest := _split(text[end:])) is not None:
            return (word, *rest)
    return None


def says(text: str, phrases: Iterable[str]) -> bool:
    """Whether a text has one of some phrases, as whole words."""
    words = re.findall(r"\d+|[^\W\d_]+", _SMALL_THEN_CAPITAL.sub(" ", text).lower())
    spaced = f" {' '.join(words)} "
    return any(f" {phrase} " in spaced for phrase in phrases)


@lru_cache(maxsize=1 << 12)
def kind_of(text: str, section: str = "statuses") -> str:
    """The kind of status that a text states, such as "void", or a blank."""
    return next((kind for kind, phrases in VOCABULARY[section].items() if says(text, phrases)), "")
