"""Odds that cannot all be right. One of them is mistyped or old, so none can show value."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from knnbet.arrays import Flags, Floats, first_known
from knnbet.betting.margin import logit
from knnbet.betting.news import move_to_come
from knnbet.betting.payoffs import is_goal_total, payoff
from knnbet.betting.scorelines import (
    SCORES,
    exact_sums,
    guessed_goals,
    poisson_grids,
    priced_goals,
    split,
)
from knnbet.betting.selections import handicap_of, kind_of_bet
from knnbet.betting.supremacy import handicap_log_odds
from knnbet.features import markets
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.scorelines import fits_grid
from knnbet.matches.books import HANDICAP, OWN, RESULT_MARKET, market_of, odds_columns
from knnbet.matches.events import is_two_way
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.matches.timing import timing_of
from knnbet.neighbours.pools import pool_sizes

# On the logit scale. A quarter of a goal is about 0.27, and most real lines are within 0.05.
_WIDEST_HANDICAP_GAP, _MORE_A_GOAL = 0.13, 0.1
_WIDEST_TEAM_GAP = 0.3
_LINES = np.arange(-20, 21) / 4
_WIDEST_GOALS_GAP = 0.21  # As the log of a ratio. One goal more is about 0.32.
# Between two markets on the result: the least gap that counts, and the most that a move explains.
_LEAST_GAP, _WIDEST_GAP, _WIDEST_MOVES = 0.08, 0.4, 5
# Two outcomes, and the share of a usual move that adds to their least gap. The draw moves least.
_SWAPS = {(0, 2): 1.2, (0, 1): 0.5, (1, 2): 0.5}
_LEAST_GOALS_GAP, _GOALS_A_MOVE = 0.04, 0.3  # Between two markets on goals, as the log of a ratio.
_GENEROUS = 0.08  # A price over the odds, as the log of their ratio.
_CLOSER_IF_SWAPPED, _CLOSER_ON_ITS_LINE = 6, 3
_USUALLY_THREE_WAY = 0.99


def disagreements(history: History, fixtures: Fixtures) -> list[Note]:
    """A note for each kind of disagreement, on the fixtures that have it."""
    result = _result(fixtures)
    in_football = np.where(fits_grid(history, fixtures.days) & ~np.isnan(result[1]), result, np.nan)
    notes = [
        *_on_handicaps(fixtures, in_football),
        *_on_totals(fixtures, in_football),
        *_on_team_totals(fixtures, in_football),
        *_on_other_sources(fixtures),
        Note.where(_lacks_its_draw(history, fixtures), Remark.NO_DRAW),
    ]
    return [note for note in notes if len(note.rows)]


def _result(matches: Matches) -> Floats:
    result = np.array([markets.whole(matches, pick) for pick in RESULT_MARKET])
    whole: Floats = result / (np.nansum(result, axis=0) + np.isnan(result[0]))
    return whole


def _markets_in(matches: Matches) -> list[str]:
    """The first selection of each market that has columns of its own."""
    columns = odds_columns(tuple(matches.columns)).values()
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
        rows, fitting = rows[fitting != lines[rows]], fitting[fitting != lines[rows]]
        yield Note(Remark.WRONG_HANDICAP, rows, (lines[rows] + 0, fitting + 0))


def _goals_by_line(matches: Matches) -> dict[str, Floats]:
    """The goals that the odds on each total expect."""
    overs = (s for s in _markets_in(matches) if s.startswith("over") and is_goal_total(s))
    return {
        over.removeprefix("over"): priced_goals({over: markets.whole(matches, over)}, len(matches))
        for over in overs
    }


def _on_totals(fixtures: Fixtures, result: Floats) -> Iterator[Note]:
    """The result's odds say how many goals to expect, though less surely in a one-sided match."""
    guessed, evenness = guessed_goals(result), np.sqrt(1 - (result[0] - result[2]) ** 2)
    is_noted = np.zeros(len(fixtures), bool)
    for line, goals in _goals_by_line(fixtures).items():
        gap = np.log(goals / guessed)
        is_far = (gap > _WIDEST_GOALS_GAP) | (gap < -_WIDEST_GOALS_GAP / evenness)
        yield Note.where(is_far & ~is_noted, Remark.WRONG_TOTAL, line, goals, guessed)
        is_noted |= is_far


def _on_team_totals(fixtures: Fixtures, result: Floats) -> Iterator[Note]:
    """A side's goals follow from the result's odds and the match's total."""
    for selection in (s for s in _markets_in(fixtures) if kind_of_bet(s) == "team_total"):
        priced = markets.whole(fixtures, selection)
        rows = np.flatnonzero(~np.isnan(priced + result[0]))
        goals = first_known(*_goals_by_line(fixtures).values(), guessed_goals(result))
        grids = poisson_grids(split(goals[rows], (result[0] - result[2])[rows]))
        paid = payoff(selection, *SCORES)
        win, loss = exact_sums(grids, np.array([paid.win, paid.loss])).T
        is_far = abs(logit(priced[rows]) - np.log(win / loss)) > _WIDEST_TEAM_GAP
        figures = priced[rows][is_far], (win / (win + loss))[is_far]
        yield Note(Remark.WRONG_TEAM_TOTAL, rows[is_far], (selection, *figures))


def _on_other_sources(fixtures: Fixtures) -> Iterator[Note]:
    """A row's odds that are the listed ones in another order, or that no move explains."""
    timing = timing_of(fixtures)
    own, *others = timing.listings
    for odds, seen, _ in others:
        before, now = (move_to_come(timing.hours_left(at)) for at in (seen, own.seen))
        move = np.sqrt(abs(before - now))
        new, old = logit(_result(own.odds)), logit(_result(odds))
        is_far = abs(new - old)[::2].mean(axis=0) > _WIDEST_GAP + _WIDEST_MOVES * move
        for pair, share in _SWAPS.items():
            gap, if_swapped = (
                abs(new[list(p)] - old[list(pair)]).mean(0) for p in (pair, pair[::-1])
            )
            is_swapped = (gap > _LEAST_GAP + share * move) & (gap > _CLOSER_IF_SWAPPED * if_swapped)
            yield Note.where(is_swapped, Remark.SWAPPED, *(RESULT_MARKET[n] for n in pair))
            is_far &= ~is_swapped
        yield Note.where(is_far, Remark.FAR_FROM_LISTED)
        yield from _on_other_lines(own.odds, odds, _LEAST_GOALS_GAP + _GOALS_A_MOVE * move)


def _on_other_lines(own: Matches, others: Matches, least: Floats) -> Iterator[Note]:
    """Odds on one total that fit the listed odds far better as those on the listed total."""
    for (line, goals), (its, listed) in product(
        *(_goals_by_line(m).items() for m in (own, others))
    ):
        if_its = priced_goals({f"over{its}": markets.whole(own, f"over{line}")}, len(own))
        gap, gap_if_its = (abs(np.log(each / listed)) for each in (goals, if_its))
        is_mistaken = (gap > least) & (gap > _CLOSER_ON_ITS_LINE * gap_if_its)
        yield Note.where(is_mistaken, Remark.OTHER_LINE, line, its)


def other_outcomes_price(market: FairMarket) -> Iterator[Note]:
    """A price that is generous for its own bet, and is just the row's odds on another outcome."""
    offer, selection = market.offer, market.selection or ""
    if not selection or offer.is_listed.all():
        return
    own = timing_of(market.fixtures).listings[0].odds
    is_generous = offer.sign * np.log(offer.price / markets.prices(own, OWN, selection)) > _GENEROUS
    for other in (s for s in market_of(selection) if s and s != selection):
        is_same = offer.price == markets.prices(own, OWN, other)
        rows = is_same & is_generous & ~offer.is_listed & ~offer.is_boosted
        yield Note.where(rows, Remark.OTHER_OUTCOMES_PRICE, other)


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
