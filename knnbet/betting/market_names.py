"""What the name of a market says of a bet, in the vocabulary of bet_words.toml."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

BET_WORDS = tomllib.loads(Path(__file__).with_name("bet_words.toml").read_text(encoding="utf-8"))
NUMBER = r"\d{1,4}(?:\.\d{1,3})?"
#: A quarter line may be written as the two lines beside it.
LINE = rf"[+-]?{NUMBER}(?: ?[&/,] ?[+-]?{NUMBER})?"

_MARKETS = {name: market for market in BET_WORDS["markets"] for name in market["names"]}
_TERMS = {word: term for term, words in BET_WORDS["terms"].items() for word in words}
_UNSETTLED = {word: why for why, words in BET_WORDS["unsettled"].items() for word in words}
_EVERY_KIND = frozenset(kind for market in _MARKETS.values() for kind in market["holds"])
_ON_GOALS = {"total", "team_total", "btts"}
COMBINED = "is a combined bet"
_DECIMAL_COMMA = re.compile(r"(?<![\d.])(\d+),(00?|25|50?|75)(?![\d.])")
_LETTERS = r"[^\W\d_]"


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of some phrases, as whole words with any marks between them."""
    spaced = (phrase.replace(" ", r"[\s_/-]*") for phrase in sorted(phrases, key=len, reverse=True))
    return rf"(?<!{_LETTERS})(?:{'|'.join(spaced)})(?!{_LETTERS})(?!(?<=\d)\.?\d)"


#: The words that may stand before or after a selection, as in "Arsenal -1 (AH)".
MARKET_WORDS = any_of({*_MARKETS, *BET_WORDS["spare"]} - set(BET_WORDS["in_club_names"]))
_KNOWN = [*_MARKETS, *_TERMS, *_UNSETTLED, *BET_WORDS["spare"]]
_PHRASES = {phrase.replace(" ", ""): phrase for phrase in _KNOWN}
_PART = rf"({any_of(_KNOWN)})|({LINE})|{_LETTERS}+"  # Slow to compile, and seldom needed.


@dataclass(frozen=True)
class MarketName:
    """`holds` has the kinds of bet that the market can hold, and `terms` words such as lay.

    `unsettled` says why the final score does not settle it, if one of its words shows that.
    """

    holds: frozenset[str]
    terms: frozenset[str]
    lines: tuple[str, ...]
    is_vague: bool
    is_known: bool
    unsettled: str

    @property
    def is_any(self) -> bool:
        return self.holds == _EVERY_KIND


def tidied(text: str) -> str:
    """Text with single spaces, plain minus signs and decimal points."""
    text = re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", " ".join(text.split()))
    text = re.sub(r"\+ (?=\d[\d.]*\)?$)", "+", text)
    return _DECIMAL_COMMA.sub(r"\1.\2", text)


def says_no_draw(text: str) -> bool:
    """Whether a bet is called draw no bet, which in play is not the same as a handicap of 0."""
    return read_market(text).holds == {"no_draw"}


@lru_cache(maxsize=1 << 14)
def read_market(name: str) -> MarketName:
    parts = re.findall(_PART, re.sub(r"(?<=\d)_(?=\d)", ".", tidied(name).lower()))
    phrases = [_PHRASES[re.sub(r"[\s_/-]", "", phrase)] for phrase, _ in parts if phrase]
    markets = [_MARKETS[phrase] for phrase in phrases if phrase in _MARKETS]
    holds = _EVERY_KIND.intersection(*(market["holds"] for market in markets))
    unsettled = next((_UNSETTLED[phrase] for phrase in phrases if phrase in _UNSETTLED), "")
    if holds <= _ON_GOALS and not {"win", "wins", "to win"}.isdisjoint(phrases):
        unsettled = unsettled or COMBINED
    return MarketName(
        holds=holds,
        terms=frozenset(_TERMS[phrase] for phrase in phrases if phrase in _TERMS),
        lines=tuple(line for _, line in parts if line),
        is_vague=bool(markets) and all("is_vague" in market for market in markets),
        is_known=bool(holds) and all(map(any, parts)) and not unsettled,
        unsettled=unsettled,
    )
