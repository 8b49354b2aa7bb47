"""The names of columns and leagues, as layouts.toml gives them."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from knnbet.betting.selections import canonical
from knnbet.matches.books import BOOKS, OWN, OddsColumn, odds_column
from knnbet.matches.spelling import key
from knnbet.matches.words import VOCABULARY, words_in

_TABLE = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))
COLUMNS: dict[str, list[str]] = _TABLE["columns"]
MATCH_DATES: list[str] = _TABLE["match_dates"]
PUBLISHERS: list[dict[str, Any]] = _TABLE["publishers"]
DIVISIONS = {code: country for country, codes in _TABLE["divisions"].items() for code in codes}
EXTRA_LEAGUES: dict[str, str] = _TABLE["extra_leagues"]

_ALIASES = {key(name): ours for ours, others in COLUMNS.items() for name in (ours, *others)}
_TEXT_COLUMNS = (
    "date", "time", "country", "league", "home", "away", "status", "final_score", "result",
    "home_win", "home_goal_minutes", "away_goal_minutes", "minute", "score", "side", "book",
    "odds_taken", "half_score", "regular_score", "time_zone",
)  # fmt: skip
_TEXT_KEYS = frozenset(map(key, _TEXT_COLUMNS))
#: Whether a row's odds are "early", a day or so before kick-off, or "late". It may be blank.
ODDS_TAKEN = "odds_taken"
#: When a row's prices were seen, and its odds if that was at another time, as ISO 8601.
SEEN, ODDS_SEEN = "seen", "odds_seen"
#: The kick-off that a sheet wrote down, as ISO 8601.
SHEET_KICKOFF = "sheet_kickoff"
#: Marks a fixture that is today's for want of a date: 1 in a file, and 0 if it was typed.
IS_UNDATED = "is_undated"
#: Marks a fixture in play whose bet is called draw no bet, and so is on the final score.
IS_NO_DRAW = "is_no_draw"
#: Marks a fixture whose row says that it has started, or is postponed or void.
IS_OFF = "is_off"
#: Marks a price of the user's on a sheet, which no book's takes the place of.
IS_PRICE_KEPT = "is_price_kept"
#: "void" or "postponed" for such a match, and otherwise blank.
STATUS = "status"
#: While a table is read, its opening odds have this after their names.
OPENING = "_open"
COMMISSION = "commission"
NEUTRAL, VENUE_COUNTRY = "neutral", "venue_country"
VENUES = frozenset(map(key, _TABLE["venues"]))
GOALS = ("home_goals", "away_goals")
HALF_GOALS = ("home_half_goals", "away_half_goals")
REGULAR_GOALS = ("home_regular_goals", "away_regular_goals")
GOAL_MINUTES = ("home_goal_minutes", "away_goal_minutes")
SHOTS = ("home_shots", "away_shots")
ON_TARGET = ("home_shots_on_target", "away_shots_on_target")
CORNERS = ("home_corners", "away_corners")
XG = ("home_xg", "away_xg")

#: A match in play: the minute, and the score then.
STATE = ("minute", "home_now", "away_now")

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
YES_OR_NO = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "t", "won", "win", "w"), "1"),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "f", "lost", "loss", "l"), "0"),
}

_SHORTEST_GUESS = 3
_SIDE = re.compile(r"(?<![^_])(home|away)(?![^_])")


def is_sheet(header: Iterable[str]) -> bool:
    """Whether it is the header of a scored sheet or of a backtest's rows."""
    return set(map(key, _TABLE["own_output"])) <= set(map(key, header))


def is_gap(cell: str) -> bool:
    return cell.lower() in MISSING


def is_yes(cell: str) -> bool:
    return YES_OR_NO.get(cell.lower()) == "1"


def other_side(name: str) -> str:
    """`away_goals` for `home_goals`, and the same name for a column that has no side."""
    return _SIDE.sub(lambda side: "away" if side[0] == "home" else "home", name)


#: Our name for each set of words, the likeliest first.
_BY_WORDS = {
    tuple(sorted(map(side, phrase.split()))): side(ours)
    for ours, phrases in VOCABULARY["columns"].items()
    for phrase in phrases
    for side in (str, other_side)
}


@cache
def our_name(name: str) -> str | None:
    """Our name for a column that we know, under any of its names."""
    odds = odds_column(name)
    return _ALIASES.get(key(name)) or (odds.name if odds else guessed_name(name))


def guessed_name(name: str) -> str | None:
    """Our name for a column, going by the words in its own."""
    if len(key(name)) < _SHORTEST_GUESS:
        return "half_score" if words_in(name) == ("half",) else None
    return _BY_WORDS.get(tuple(sorted(words_in(name)))) or _odds_name(words_in(name))


def unlikeliness(name: str) -> int:
    """Of two columns whose words give one name, the one with less of this is taken."""
    words = tuple(sorted(words_in(name)))
    return list(_BY_WORDS).index(words) if words in _BY_WORDS else 0


def _odds_name(words: tuple[str, ...]) -> str | None:
    """A selection, with a word for odds, a time or a bookmaker."""
    book = next((BOOKS[word] for word in words if word in BOOKS), OWN)
    marks = {"odds", "open", "close"}.intersection(words)
    if not marks and (book is OWN or book.kind in ("average", "best")):
        return None
    if book.kind == "best" and words[0] != book.prefix:  # Home Odds Max is the highest over time.
        return None
    rest = [word for word in words if word not in (*marks, book.prefix, "win", "yes", "goals")]
    selection = canonical("_".join(sorted(rest, key=lambda w: w not in ("no", "home", "away"))))
    if not selection or ("goals" in words and not re.search("over|under", selection)):
        return None
    name = OddsColumn(book, selection, closing="close" in marks).name
    return name + OPENING if "open" in marks else name


def is_text(name: str) -> bool:
    """Whether one of our columns is read by its spelling, so that a team may be called 1860."""
    return key(name) in _TEXT_KEYS


def column_key(name: str) -> str:
    return key(our_name(name) or name)


@cache
def form_instead_of(name: str) -> str | None:
    """If a column is known only after kick-off, the form feature to use in its place."""
    for feature, patterns in _TABLE["after_kickoff"].items():
        if re.fullmatch("|".join(patterns), column_key(name)):
            return str(feature)
    if key(name) in map(key, VOCABULARY["not_figures"]):
        return None
    words = words_in(our_name(name) or name)
    figures: dict[str, list[str]] = VOCABULARY["figures"]
    allowed = set(VOCABULARY["beside_a_figure"]).union(*figures.values())
    if not allowed.issuperset(words) or sum(word in ("home", "away") for word in words) > 1:
        return None
    return next((feature for feature, named in figures.items() if set(named) & set(words)), None)


def rename_if_earlier(name: str) -> str:
    """The way out for a column that was refused by its name alone."""
    return f"If yours is known before kick-off, rename it in the file, as in {name}_forecast"


def is_outcome(name: str) -> bool:
    """Whether a column tells of what happened in the match."""
    is_figure = form_instead_of(name) not in (None, "drift")
    return name in REGULAR_GOALS or (is_figure and name != STATUS)
