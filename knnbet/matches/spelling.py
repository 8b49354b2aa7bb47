"""Names as they are compared, without the differences that typing makes."""

import re
import unicodedata
from functools import lru_cache

_PUNCTUATION = re.compile(r"""[\s_()\[\]'"\ufeff]""")
_GAP_IN_A_NUMBER = re.compile(r"(?<=\d)[ _](?=\d)")
_SELECTION_WITH_MARKS = (
    r"(?:home|away)[+-]\d+(?:\.\d+)?"
    r"|(?:over|under|[<>])\d+\.(?:\d\d+|0)"
    r"|score\d+[-.]\d+"
)
_SPARE_MARK = re.compile(rf"({_SELECTION_WITH_MARKS})|[.-]")
_ACCENT_OR_STOP = re.compile(r"[\u0300-\u036f'\u2019]|\.(?!\w\w)")
_WORD = re.compile(r"[^\W_]+")
# The letters that Unicode does not split into a letter and an accent.
_PLAIN_LETTERS = str.maketrans("\u0131øłđð", "ioldd") | {ord("æ"): "ae"}
_PLAIN_WORDS = {"fc": "", "cf": "", "and": "", "utd": "united", "saint": "st"}


@lru_cache(maxsize=1 << 14)
def key(name: str) -> str:
    """A column's name without its case, spacing and punctuation.

    The marks stay where they tell selections apart, as in home-1.5, over2.25 and score1-11.
    """
    name = unicodedata.normalize("NFKC", name).casefold().replace("\N{MINUS SIGN}", "-")
    name = _PUNCTUATION.sub("", _GAP_IN_A_NUMBER.sub(".", name))
    return _SPARE_MARK.sub(r"\1", name)


def folded(name: str) -> str:
    """A team's or league's name without the differences that typing makes."""
    name = unicodedata.normalize("NFKC", name).replace("\u2019", "'").replace("\u2013", "-")
    return " ".join(name.split()).casefold()


@lru_cache(maxsize=1 << 14)
def plain(name: str) -> str:
    """A team's name without its case, accents, spacing, punctuation or "FC"."""
    return "".join(_PLAIN_WORDS.get(word, word) for word in plain_words(name)) or folded(name)


def plain_words(name: str) -> list[str]:
    """A name's words without their case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_PLAIN_LETTERS))
    return _WORD.findall(_ACCENT_OR_STOP.sub("", letters))
