"""The earlier matches that a fixture's grid is checked against, and the grids that they had."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.scorelines import (
    CELLS,
    cell_of,
    guessed_goals,
    poisson_grids,
    priced_goals,
    split,
)
from knnbet.features import in_play, markets
from knnbet.forecast import bias
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.names import GOALS
from knnbet.matches.states import FULL_TIME, HALF_TIME
from knnbet.matches.table import History, cached_on_table

KICK_OFF = 0

_LATTICE_STEPS = np.array([[0.04], [0.1]])  # Of supremacy and of expected goals.
_EXACT_STEP = 2.0**-36  # A hundred thousand multiples of this, each under 1, add up exactly.

# The share of a match's goals that come after a minute. Added time follows minutes 45 and 90.
_TO_COME = {KICK_OFF: 1.0, 15: 0.865, HALF_TIME: 0.555, 75: 0.22, FULL_TIME: 0.04}


def share_to_come(minute: float) -> float:
    return float(np.interp(minute, list(_TO_COME), list(_TO_COME.values())))


@dataclass(frozen=True)
class Pool:
    """Rows of a history, each with its supremacy and expected goals, and the goals that followed.

    Fitting a grid to every one would take too long. Each has that of its nearest node on a
    lattice, and `grids` has shape (nodes, cells). `labels`, shape (rows, 2), is each one's cell and
    its node, with nodes numbered on from the last cell so that one count serves for both.
    """

    rows: Ints
    days: Ints
    points: Floats
    labels: Ints
    grids: Floats

    @classmethod
    def of(cls, history: History, with_totals: bool, minute: int, lead: int) -> "Pool":
        """The matches in which the home side was `lead` ahead at a minute.

        Without `with_totals` their goal lines are ignored, as befits a fixture that has none.
        """
        rows = with_lead(history, minute, lead)
        points = _points(history, with_totals).take(rows, axis=1)
        cells = cell_of(*(_final_scores(history) - _scores_at(history, minute)).take(rows, axis=1))
        (supremacy, goals), nodes = _lattice(points)
        grids = poisson_grids(split(goals, supremacy) * share_to_come(minute))
        exact = np.rint(grids / _EXACT_STEP) * _EXACT_STEP
        # Short labels stay in the processor's cache while neighbours are looked up.
        labels = np.column_stack([cells, CELLS + nodes]).astype(
            np.min_scalar_type(CELLS + len(grids))
        )
        return cls(rows, history.days[rows], points, labels, exact)


def with_lead(history: History, minute: int, lead: int) -> Ints:
    """The rows that have odds and a final score, and in which the home side was `lead` ahead."""
    so_far = _scores_at(history, minute)
    known = (_final_scores(history) >= so_far).all(axis=0) & ~np.isnan(_result(history)[0])
    return np.flatnonzero(known & (so_far[0] - so_far[1] == lead))


def _final_scores(history: History) -> Floats:
    return np.array([history.numbers(name) for name in GOALS])


def _scores_at(history: History, minute: int) -> Floats:
    return np.zeros((2, len(history))) if minute == KICK_OFF else in_play.scores_at(history, minute)


@cached_on_table
def _result(history: History) -> Floats:
    """Corrected by results as a fixture's is, or the fixture would seem to expect fewer goals."""
    priced = {pick: markets.quote(history, pick).probability for pick in RESULT_MARKET}
    chances = np.array([bias.corrected(history, history, *p).probability for p in priced.items()])
    result: Floats = chances / sum(chances)
    return result


@cached_on_table
def _points(history: History, with_totals: bool) -> Floats:
    result = _result(history)
    goals = guessed_goals(result)
    if with_totals:
        over = markets.quote(history, "over2.5").probability
        goals = np.where(np.isnan(over), goals, priced_goals({"over2.5": over}, len(history)))
    return np.array([result[0] - result[2], goals])


def _lattice(points: Floats) -> tuple[Floats, Ints]:
    """The nodes that are nearest to some point, shape (2, nodes), and each point's place there."""
    steps = np.rint(points / _LATTICE_STEPS).astype(np.intp)
    keys = steps[0] * (steps[1].max(initial=0) + 1) + steps[1]
    keys -= keys.min(initial=0)
    places = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    nodes = np.empty((2, places.max(initial=-1) + 1))
    nodes[:, places] = steps * _LATTICE_STEPS
    return nodes, places
