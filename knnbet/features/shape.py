"""How a match's odds on the result and on goals fit together, beside what is usual in its league.

Only the difference from the usual counts, so a match without both markets can be taken as level.
"""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.margin import logit
from knnbet.features import markets, tides
from knnbet.matches.books import OWN
from knnbet.matches.table import History, Matches, cached_on_table

# A curve fitted to the logit of the draw on Poisson grids, which is far quicker than solving them.
_DRAW_BETWEEN_EQUALS, _DRAW_BY_GOALS, _DRAW_BY_MISMATCH = -1.04, -0.29, (-0.77, -0.86)
_WIDEST_DRAW_GAP = 0.3
_GOALS_BY_MISMATCH = 0.9
_CLEAR_LEAD = (
    0.5  # In the logit of expected points. A side this far ahead is plainly the favourite.
)


def poisson_draw(over: Floats, mismatch: Floats) -> Floats:
    """The logit of a draw, from that of over 2.5 and `(home chance - away chance) ** 2`."""
    first, second = _DRAW_BY_MISMATCH
    return _DRAW_BETWEEN_EQUALS + _DRAW_BY_GOALS * over + (first + second * mismatch) * mismatch


def _over_and_mismatch(matches: Matches) -> tuple[Floats, Floats]:
    home, away, over = (markets.fair(matches, OWN, pick) for pick in ("home", "away", "over2.5"))
    return logit(over), (home - away) ** 2


@cached_on_table
def _draw_surplus(matches: Matches) -> Floats:
    return logit(markets.fair(matches, OWN, "draw")) - poisson_draw(*_over_and_mismatch(matches))


@cached_on_table
def _openness(matches: Matches) -> Floats:
    """The logit of over 2.5, less what a one-sided match adds to it."""
    over, mismatch = _over_and_mismatch(matches)
    return over - _GOALS_BY_MISMATCH * mismatch


def _beyond_usual(
    history: History, matches: Matches, figure: Callable[[Matches], Floats]
) -> Floats:
    return figure(matches) - tides.usual(history, matches, figure(history))


def draw_gap(history: History, matches: Matches, _: str) -> Floats:
    gap = _beyond_usual(history, matches, _draw_surplus)
    return markets.level_or_clipped(gap, _WIDEST_DRAW_GAP)


def open_game(history: History, matches: Matches, _: str) -> Floats:
    """More goals suit the favourite, and fewer the outsider. Positive for the home side."""
    favourite = np.tanh(logit(markets.expected_points(matches)) / _CLEAR_LEAD)
    return markets.level_or_clipped(favourite * _beyond_usual(history, matches, _openness))
