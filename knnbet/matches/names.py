"""The names of columns and leagues, as layouts.toml gives them."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from knnbet.matches.books import odds_column
from knnbet.matches.spelling import key

_TABLE = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))
COLUMNS: dict[str, list[str]] = _TABLE["columns"]
PUBLISHERS: list[dict[str, Any]] = _TABLE["publishers"]
OWN_OUTPUT: list[str] = _TABLE["own_output"]
DIVISIONS = {code: country for country, codes in _TABLE["divisions"].items() for code in codes}
EXTRA_LEAGUES: list[str] = _TABLE["extra_leagues"]["codes"]

_ALIASES = {key(name): ours for ours, others in COLUMNS.items() for name in (ours, *others)}
_TEXT_COLUMNS = (
    "date", "time", "country", "league", "home", "away", "status", "final_score", "result",
    "home_win", "home_goal_minutes", "away_goal_minutes", "minute", "score", "side", "book",
    "odds_taken",
)  # fmt: skip
_TEXT_KEYS = frozenset(map(key, _TEXT_COLUMNS))
#: Whether a row's odds are "early", a day or so before kick-off, or "late". It may be blank.
ODDS_TAKEN = "odds_taken"
#: The same for a fixture's own price, which can be later than the odds listed beside it.
PRICE_TAKEN = "price_taken"
COMMISSION = "commission"
GOALS = ("home_goals", "away_goals")
HALF_GOALS = ("home_half_goals", "away_half_goals")
SHOTS = ("home_shots", "away_shots")
ON_TARGET = ("home_shots_on_target", "away_shots_on_target")
XG = ("home_xg", "away_xg")

#: A match in play: the minute, and the score then.
STATE = ("minute", "home_now", "away_now")

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
YES_OR_NO = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "t", "won", "win", "w"), "1"),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "f", "lost", "loss", "l"), "0"),
}


@cache
def our_name(name: str) -> str | None:
    """Our name for a column that we know, under any of its names."""
    odds = odds_column(name)
    return _ALIASES.get(key(name)) or (odds.name if odds else None)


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
    return None
