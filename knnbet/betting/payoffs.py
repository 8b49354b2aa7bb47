"""A bet as a payoff for each final score. Plain arithmetic, for one score or an array of them.

Selections are given by their canonical names.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic

from knnbet.betting.value import Number, choose

_HANDICAP = re.compile(r"(home|away)([+-][\d.]+)")
_GOAL_LINE = re.compile(r"(?:(home|away)_)?(over|under)([\d.]+)")
_SCORE = re.compile(r"score(\d+)-(\d+)")
_QUARTER, _HALF = 0.25, 0.5
#: A score for each result, for the bets that need no more than that.
SIMPLEST_SCORES = {"H": (1.0, 0.0), "D": (0.0, 0.0), "A": (0.0, 1.0)}


@dataclass(frozen=True)
class Payoff(Generic[Number]):
    """The shares of a stake that win and that are returned. The rest is lost."""

    win: Number
    push: Number

    @property
    def loss(self) -> Number:
        return 1 - self.win - self.push

    @property
    def points(self) -> Number:
        """One figure for scoring rules: 1 for a win, a half for a push and 0 for a loss."""
        return self.win + self.push / 2

    @classmethod
    def of_points(cls, points: Number) -> "Payoff[Number]":
        """The payoff of a settled bet, which never both wins and loses."""
        push = 1 - abs(2 * points - 1)
        return cls(points - push / 2, push)


@dataclass(frozen=True)
class _Terms:
    """`margin` says by how many goals the bet is ahead at a score. At none it is returned.

    `decided` says whether no further goal can change that payoff.
    """

    title: str
    market: str
    margin: Callable[[Any, Any], Any]
    by_result: bool = False
    decided: Callable[[int, int], bool] = lambda home, away: False


def _both_scored(home: int, away: int) -> bool:
    return home > 0 and away > 0


_NAMED = {
    "home": _Terms("{home} to win", "result", lambda h, a: h - a - _HALF, True),
    "draw": _Terms("Draw", "result", lambda h, a: _HALF - abs(h - a), True),
    "away": _Terms("{away} to win", "result", lambda h, a: a - h - _HALF, True),
    "home_or_draw": _Terms("{home} or draw", "double_chance", lambda h, a: h - a + _HALF, True),
    "draw_or_away": _Terms("{away} or draw", "double_chance", lambda h, a: a - h + _HALF, True),
    "home_or_away": _Terms(
        "{home} or {away}", "double_chance", lambda h, a: abs(h - a) - _HALF, True
    ),
    "btts": _Terms("Both teams to score", "btts", lambda h, a: h * a - _HALF, decided=_both_scored),
    "no_btts": _Terms(
        "Not both teams to score", "btts", lambda h, a: _HALF - h * a, decided=_both_scored
    ),
}


def payoff(selection: str, home_goals: Number, away_goals: Number) -> Payoff[Number]:
    """What becomes of a stake at a final score, or NaN if that is unknown.

    A quarter line is two half stakes, on the lines either side of it. Where a tie returns the
    stake, as in a two-way sport, the bet on a side is `home+0` or `away+0`.
    """
    margin = _terms(selection).margin(home_goals, away_goals)
    win = choose(margin > _QUARTER, 1.0, choose(margin == _QUARTER, 0.5, 0.0))
    push = choose(margin == 0, 1.0, choose(abs(margin) == _QUARTER, 0.5, 0.0))
    known = home_goals + away_goals >= 0
    return Payoff(choose(known, win, math.nan), choose(known, push, math.nan))


def title(selection: str, home: str = "", away: str = "") -> str:
    """A selection in a bettor's words, such as "Arsenal -0.75"."""
    return _terms(selection).title.format(home=home or "Home", away=away or "Away")


def market_name(selection: str) -> str:
    """A name that the selections of one market share. Each line is a market of its own."""
    return _terms(selection).market


def is_settled_by_result(selection: str) -> bool:
    """Whether home, draw or away is all that one needs to know."""
    return _terms(selection).by_result


def fair_by_result(selection: str, home: Number, draw: Number, away: Number) -> Number:
    """A fair price's probability for a bet that the result settles, from that of each result."""
    paid = [payoff(selection, *score) for score in SIMPLEST_SCORES.values()]
    win = home * paid[0].win + draw * paid[1].win + away * paid[2].win
    fair: Number = win / (1 - draw * paid[1].push)
    return fair


def can_push(selection: str) -> bool:
    """Whether it is on a whole or a quarter line, so that some of the stake can be returned."""
    found = _HANDICAP.fullmatch(selection) or _GOAL_LINE.fullmatch(selection)
    return found is not None and float(found.groups()[-1]) % 1 != _HALF


def is_decided(selection: str, home_goals: int, away_goals: int) -> bool:
    """Whether a bet is already won or lost at this score, whatever goals follow."""
    return _terms(selection).decided(home_goals, away_goals)


def is_goal_total(selection: str) -> bool:
    """Whether it is over or under a line on both sides' goals together."""
    return market_name(selection).startswith("over")


@cache
def _terms(selection: str) -> _Terms:
    if selection in _NAMED:
        return _NAMED[selection]
    if found := _HANDICAP.fullmatch(selection):
        return _handicap(found[1], float(found[2]))
    if found := _GOAL_LINE.fullmatch(selection):
        return _goal_line(found[1], found[2], float(found[3]))
    if found := _SCORE.fullmatch(selection):
        return _correct_score(int(found[1]), int(found[2]))
    raise ValueError(f"{selection!r} is not the canonical name of a selection")


def _handicap(side: str, line: float) -> _Terms:
    def margin(home: Number, away: Number) -> Number:
        return (home - away if side == "home" else away - home) + line

    if line == 0:
        return _Terms(f"{{{side}}} draw no bet", "home+0", margin, by_result=True)
    home_line = line if side == "home" else -line
    return _Terms(f"{{{side}}} {line:+g}", f"home{home_line:+g}", margin, abs(line) <= _HALF)


def _goal_line(side: str | None, direction: str, line: float) -> _Terms:
    def excess(home: Number, away: Number) -> Number:
        return ({"home": home, "away": away}[side] if side else home + away) - line

    words = f"{direction} {line:g} {'goal' if line == 1 else 'goals'}"
    return _Terms(
        f"{{{side}}} {words}" if side else words.capitalize(),
        f"{side}_over{line:g}" if side else f"over{line:g}",
        excess if direction == "over" else lambda h, a: -excess(h, a),
        decided=lambda h, a: excess(h, a) >= _HALF,
    )


def _correct_score(home: int, away: int) -> _Terms:
    return _Terms(
        f"Correct score {home}-{away}",
        "correct_score",
        lambda h, a: _HALF - abs(h - home) - abs(a - away),
        decided=lambda h, a: h > home or a > away,
    )
