"""Odds that cannot all be right. One of them is mistyped or old, so none can show value."""

from collections.abc import Iterator

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import logit
from knnbet.betting.news import move_to_come
from knnbet.betting.payoffs import is_goal_total
from knnbet.betting.scorelines import guessed_goals, priced_goals
from knnbet.betting.selections import handicap_of
from knnbet.betting.supremacy import handicap_log_odds
from knnbet.features import markets
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.scorelines import fits_grid
from knnbet.matches.books import HANDICAP, RESULT_MARKET, market_of, odds_columns
from knnbet.matches.events import is_two_way
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.matches.timing import timing_of
from knnbet.neighbours.pools import pool_sizes

# On the logit scale. A quarter of a goal is about 0.27, and most real lines are within 0.05.
_WIDEST_HANDICAP_GAP, _MORE_A_GOAL = 0.13, 0.1
_LINES = np.arange(-20, 21) / 4
_WIDEST_GOALS_GAP = 0.19  # As the log of a ratio. One goal more is about 0.32.
# Between two markets on the result: the least gap that counts, and the most that a move explains.
_LEAST_GAP, _WIDEST_GAP, _WIDEST_MOVES = 0.2, 0.4, 5
_CLOSER_IF_SWAPPED = 6
_USUALLY_THREE_WAY = 0.99


def disagreements(history: History, fixtures: Fixtures) -> list[Note]:
    """A note for each kind of disagreement, on the fixtures that have it."""
    result = _result(fixtures)
    in_football = np.where(fits_grid(history, fixtures.days) & ~np.isnan(result[1]), result, np.nan)
    notes = [
        *_on_handicaps(fixtures, in_football),
        *_on_totals(fixtures, in_football),
        *_on_other_sources(fixtures),
        Note.where(_lacks_its_draw(history, fixtures), Remark.NO_DRAW),
    ]
    return [note for note in notes if len(note.rows)]


def _result(matches: Matches) -> Floats:
    result = np.array([markets.whole(matches, pick) for pick in RESULT_MARKET])
    whole: Floats = result / (np.nansum(result, axis=0) + np.isnan(result[0]))
    return whole


def _markets_in(fixtures: Fixtures) -> list[str]:
    """The first selection of each market that has columns of its own."""
    columns = odds_columns(tuple(fixtures.columns)).values()
    return sorted({market_of(odds.selection)[0] for odds in columns})


def _on_handicaps(fixtures: Fixtures, result: Floats) -> Iterator[Note]:
    for selection in _markets_in(fixtures):
        if handicap := handicap_of(selection):
            lines = np.full(len(fixtures), handicap[1])
        elif selection == "home_ah":
            lines = fixtures.numbers(HANDICAP)
        else:
            continue
        priced = logit(markets.whole(fixtures, selection))
        widest = _WIDEST_HANDICAP_GAP + _MORE_A_GOAL * np.maximum(abs(lines) - 1, 0)
        rows = np.flatnonzero(abs(priced - handicap_log_odds(result, lines)) > widest)
        gaps = abs(priced[rows] - handicap_log_odds(result[:, rows], _LINES[:, None]))
        fitting = _LINES[gaps.argmin(axis=0)]
        yield Note(Remark.WRONG_HANDICAP, rows, (lines[rows] + 0, fitting + 0))


def _on_totals(fixtures: Fixtures, result: Floats) -> Iterator[Note]:
    """The result's odds say how many goals to expect, though less surely in a one-sided match."""
    guessed, evenness = guessed_goals(result), np.sqrt(1 - (result[0] - result[2]) ** 2)
    is_noted = np.zeros(len(fixtures), bool)
    for selection in _markets_in(fixtures):
        if selection.startswith("over") and is_goal_total(selection):
            goals = priced_goals({selection: markets.whole(fixtures, selection)}, len(fixtures))
            gap = np.log(goals / guessed)
            is_far = (gap > _WIDEST_GOALS_GAP) | (gap < -_WIDEST_GOALS_GAP / evenness)
            line = selection.removeprefix("over")
            yield Note.where(is_far & ~is_noted, Remark.WRONG_TOTAL, line, goals, guessed)
            is_noted |= is_far


def _on_other_sources(fixtures: Fixtures) -> Iterator[Note]:
    """A row's odds that are the listed ones with the sides swapped, or that no move explains."""
    timing = timing_of(fixtures)
    own, *others = timing.listings
    for odds, seen, _ in others:
        new, to_come = logit(_result(own.odds)[::2]), move_to_come(timing.hours_left(own.seen))
        old = np.where(np.isnan(seen), np.nan, logit(_result(odds)[::2]))
        gap, if_swapped = abs(new - old).mean(axis=0), abs(new[::-1] - old).mean(axis=0)
        is_swapped = (gap > _LEAST_GAP) & (gap > _CLOSER_IF_SWAPPED * if_swapped)
        moved = abs(move_to_come(timing.hours_left(seen)) - to_come)
        is_far = gap > _WIDEST_GAP + _WIDEST_MOVES * np.sqrt(moved)
        yield Note.where(is_swapped, Remark.SIDES_SWAPPED)
        yield Note.where(is_far & ~is_swapped, Remark.FAR_FROM_LISTED)


def _lacks_its_draw(history: History, fixtures: Fixtures) -> Flags:
    """Two prices are no market where nearly every earlier match had three."""
    lacks_draw = is_two_way(fixtures)
    if not lacks_draw.any():
        return lacks_draw
    three_way, two_way = (
        pool_sizes(history.days[rows], fixtures.days)
        for rows in (history.filled("draw_odds"), is_two_way(history))
    )
    return lacks_draw & (three_way > _USUALLY_THREE_WAY * (three_way + two_way))
