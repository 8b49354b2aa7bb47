"""Fixtures' grids: drawn up from their prices, mended by their neighbours, and read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.scaling import PricedLines, scaled
from knnbet.betting.scorelines import (
    GOAL_COUNTS,
    by_result,
    guessed_goals,
    mean_goals,
    poisson_grids,
    priced_goals,
    split,
)
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.scorelines.batches import NOT_STARTED, Batch, Markets, batches
from knnbet.forecast.scorelines.chances import Chances, Payoffs
from knnbet.forecast.scorelines.correction import Nearest, NeighbourScores, Tally, count_scores
from knnbet.forecast.scorelines.earlier_scores import share_to_come
from knnbet.matches.table import History

NEIGHBOURS, NEIGHBOURS_IN_PLAY = 6000, 3000

_OWN_FIGURES = ("probability", "push", "standard_error", "low", "high", "wins", "share")
_SHARED_FIGURES = ("neighbours", "pool", "distance", "typical_distance")

# The parts of a grid's noise, each as one over the number of matches whose count is as wrong.
_CORRECTED, _UNCORRECTED, _NO_TOTAL = 1 / 1000, 1 / 200, 1 / 250
_IN_PLAY, _OTHER_MINUTE = 1 / 1000, 1 / 1000
_HALF_CORRECTED_BY = 1000  # Neighbours.


@dataclass(frozen=True)
class Scorelines:
    """Each selection's figures, and whether it is already won or lost, for every fixture.

    `matched_minute` is when the neighbours had the fixture's lead: 0 before kick-off,
    and 45 where too few have goal minutes. `grids[fixture, home, away]` is the chance of that many
    goals from now on. A fixture has NaN if it lacks a three-way result or `fits_grid` fails.
    """

    estimates: dict[str, Estimates]
    decided: dict[str, Flags]
    matched_minute: Floats
    grids: Floats | None
    nearest: Nearest | None


def forecast_scorelines(
    history: History,
    markets: Markets,
    selections: Sequence[str],
    with_grids: bool = False,
    wanted: Flags | None = None,
) -> Scorelines:
    """Forecast some selections, by their canonical names, from the matches on earlier days.

    `wanted`, shape (selections, fixtures), allows the other figures to be left as NaN.
    """
    count, nearest = len(markets), None
    wanted = np.ones((len(selections), count), bool) if wanted is None else wanted
    own = {name: np.full((len(selections), count), np.nan) for name in _OWN_FIGURES}
    shared, matched_minute = Estimates.blank(count), np.full(count, np.nan)
    decided = np.zeros((len(selections), count), bool)
    kept = np.full((count, GOAL_COUNTS, GOAL_COUNTS), np.nan) if with_grids else None
    for batch, scores in _neighbour_scores(history, markets):
        rows, tally, nearest = batch.rows[scores.places], scores.tally, scores.nearest
        some = markets.take(rows)
        payoffs = Payoffs.of(selections, batch.state.home, batch.state.away)
        for name in _SHARED_FIGURES:
            getattr(shared, name)[rows] = getattr(scores.described, name)
        decided[:, rows] = ~np.isnan(payoffs.decided)[:, None]
        matched_minute[rows] = batch.matched_minute
        read = _before_kick_off if batch.state == NOT_STARTED else _in_play
        for places, given in PricedLines.groups(some.lines, len(some)):
            asked = np.flatnonzero(wanted[:, rows[places]].any(axis=1))
            paid = payoffs.take(asked)
            grids, figures = read(batch, some.take(places), given, tally.take(places), paid)
            for name, table in own.items():
                table[np.ix_(asked, rows[places])] = getattr(figures, name).T
            if kept is not None:
                kept[rows[places]] = grids.reshape(-1, GOAL_COUNTS, GOAL_COUNTS)
    estimates = {
        selection: shared._replace(**{name: table[place] for name, table in own.items()})
        for place, selection in enumerate(selections)
    }
    flags = dict(zip(selections, decided, strict=True))
    return Scorelines(estimates, flags, matched_minute, kept, nearest if count == 1 else None)


def _neighbour_scores(
    history: History, markets: Markets
) -> Iterator[tuple[Batch, NeighbourScores]]:
    for batch in batches(history, markets):
        some = markets.take(batch.rows)
        k = NEIGHBOURS if batch.state == NOT_STARTED else NEIGHBOURS_IN_PLAY
        for scores in count_scores(batch.pool, _points(batch, some), some.days, k):
            yield batch, scores


def _points(batch: Batch, markets: Markets) -> Floats:
    """Each fixture's supremacy and expected goals."""
    result = markets.result
    goals = priced_goals(markets.lines, len(markets)) if batch.has_total else guessed_goals(result)
    return np.array([result[0] - result[2], goals])


def _poisson(batch: Batch, markets: Markets) -> Floats:
    supremacy, goals = _points(batch, markets)
    return poisson_grids(split(goals, supremacy))


def _before_kick_off(
    batch: Batch, markets: Markets, given: PricedLines, tally: Tally, payoffs: Payoffs
) -> tuple[Floats, Estimates]:
    grids = scaled(tally.corrected(_poisson(batch, markets)), markets.result, given)
    chances, noise = Chances.of(payoffs, grids, markets.result), _noise(batch, markets, tally)
    variance = chances.variance_given(markets, given, noise)
    return grids, chances.estimates(variance, noise, tally.seen)


def _in_play(
    batch: Batch, markets: Markets, given: PricedLines, tally: Tally, payoffs: Payoffs
) -> tuple[Floats, Estimates]:
    """The goals still to come are a share of those that the prices expected before kick-off."""
    to_come = share_to_come(batch.state.minute)
    means = mean_goals(scaled(_poisson(batch, markets), markets.result, given))
    grids = tally.corrected(poisson_grids(means * to_come))
    chances = Chances.of(payoffs, grids, by_result(grids).T)
    of_prices = (markets.result_errors**2 / (markets.result * (1 - markets.result))).max(axis=0)
    noise = _noise(batch, markets, tally) + _IN_PLAY + to_come * of_prices
    if abs(batch.matched_minute - batch.state.minute) > 1:
        noise += _OTHER_MINUTE
    return grids, chances.estimates(noise[:, None] * chances.spread(), noise, tally.seen)


def _noise(batch: Batch, markets: Markets, tally: Tally) -> Floats:
    """A grid is less sure with few neighbours, without a total, and in a one-sided match."""
    uncorrected = _HALF_CORRECTED_BY / (_HALF_CORRECTED_BY + tally.neighbours)
    noise = _CORRECTED + _UNCORRECTED * uncorrected + (0 if batch.has_total else _NO_TOTAL)
    evenness: Floats = np.sqrt(1 - (markets.result[0] - markets.result[2]) ** 2)
    return noise / evenness
