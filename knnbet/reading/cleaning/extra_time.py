"""Results at the end of normal time, which is what football's bets are settled on."""

import re

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.columns import Categories, Column, blanked, chosen, is_filled
from knnbet.matches.names import GOAL_MINUTES, GOALS, REGULAR_GOALS, is_yes
from knnbet.matches.spelling import folded
from knnbet.matches.states import FULL_TIME, goal_minutes, has_added_time
from knnbet.matches.words import VOCABULARY, says, words_in
from knnbet.reading.cleaning.results import result_columns
from knnbet.reading.cleaning.scores import CLOCK, split_score
from knnbet.reading.cleaning.statuses import has_status
from knnbet.reading.tables import MatchTable

_MARKS = {"extra", "overtime", "penalties", "shootout"}
_LATEST_ADDED_MINUTE = 103  # Some sources write 90+3 as 93.
_SECOND = re.compile("(leg ?)?2|second|return", re.IGNORECASE)
_LEGS_WITHIN_DAYS = 60
_ROUNDS = VOCABULARY["second_leg"]["rounds"]


def settle_on_normal_time(table: MatchTable) -> MatchTable:
    """A match that went on was a draw, and its goals are unknown unless the table shows them.

    The columns that marked it are dropped, so that the clean table is not settled a second time.
    """
    marks = [name for name in table.columns if _MARKS.intersection(words_in(name))]
    if not marks and not table.columns.keys() & {"status", *GOAL_MINUTES, *REGULAR_GOALS}:
        return table
    final, regular = table.pair(GOALS), table.pair(REGULAR_GOALS)
    by_minutes, late_goal = _by_goal_minutes(table, final)
    in_extra_time, penalties = _sides(table, "extra"), _shoot_outs(table, final)
    football = has_status(table, "extra") | late_goal | is_filled(penalties[0])
    football |= _were_played(in_extra_time) | (np.abs(regular - final).sum(axis=0) > 0)
    went_on = football | has_status(table, "overtime") | _were_played(_sides(table, "overtime"))
    went_on &= is_filled(table.numbers("home_win")) & ~_overtime_counts(table, football)
    table = table.without(REGULAR_GOALS)
    if not went_on.any():
        return table

    margin = _margins_that_go_on(table, went_on & football, went_on, penalties)
    # A level score beside extra time's own is from before it, unless that was level and not 0-0.
    is_before = (np.abs(_margin(in_extra_time)) > 0) | (in_extra_time.sum(axis=0) == 0)
    is_before |= final.sum(axis=0) == 0
    goals = np.where(is_before & (_margin(final) == margin), final, np.nan)
    goals = np.where((_margin(by_minutes) == margin) | np.isnan(margin), by_minutes, goals)
    goals = np.where(is_filled(_margin(regular)), regular, goals)
    margin = np.where(is_filled(_margin(goals)), _margin(goals), margin)

    settled: dict[str, Column] = {**dict(zip(GOALS, goals, strict=True)), **result_columns(margin)}
    settled["total_goals"] = goals.sum(axis=0)
    settled |= {name: table.categories(name).relabelled(_in_normal_time) for name in GOAL_MINUTES}
    changed = {
        n: chosen(went_on, c, table.columns[n]) for n, c in settled.items() if n in table.columns
    }
    for rows, reason in (
        (is_filled(margin), "extra time or a shoot-out, so the result is that of normal time"),
        (np.isnan(margin), "a second leg that went on, whose result in normal time is not shown"),
    ):
        table = table.reporting(went_on & rows, "value", reason, GOALS[0], reason)
    notes = [name for name in table.columns if words_in(name) == ("notes",)]
    changed |= {name: blanked(table.columns[name], went_on) for name in notes}
    return table.with_columns(changed).without([*marks, "final_score"])


def _margin(goals: Floats) -> Floats:
    margin: Floats = goals[0] - goals[1]
    return margin


def _sides(table: MatchTable, *marks: str) -> Floats:
    """Each side's goals in extra time, overtime or a shoot-out, from columns that are named so."""
    found = {frozenset(words_in(name)) - {"score", "goals"}: name for name in table.columns}
    for mark in marks:
        home, away = (found.get(frozenset({side, mark})) for side in ("home", "away"))
        if home and away:
            return table.pair((home, away))
        if both := found.get(frozenset({mark})):
            scores = table.categories(both).relabelled(lambda t: "" if CLOCK.fullmatch(t) else t)
            home_goals = scores.relabelled(lambda text: split_score(text)[0]).numbers
            return np.array([home_goals, scores.relabelled(lambda t: split_score(t)[1]).numbers])
    return np.full((2, len(table)), np.nan)


def _were_played(goals: Floats) -> Flags:
    """Some tables have 0-0 for the extra time of every match, and others leave it blank."""
    filled = is_filled(_margin(goals))
    played: Flags = goals.sum(axis=0) > 0 if filled.sum() > len(filled) / 2 else filled
    return played


def _shoot_outs(table: MatchTable, final: Floats) -> Floats:
    """Columns of penalties are a shoot-out's if most follow a level score, or were added to one."""
    penalties = _sides(table, "shootout", "penalties")
    decisive = (np.abs(_margin(penalties)) > 0) & (penalties.max(axis=0) > 1)
    level = (_margin(final) == 0) | (_margin(final - penalties) == 0)
    taken = penalties.sum(axis=0) > 0
    if taken.any() and (decisive & (level | _is_second_leg(table)))[taken].mean() >= 0.5:
        return np.where(decisive, penalties, np.nan)
    return np.full(penalties.shape, np.nan)


def _by_goal_minutes(table: MatchTable, final: Floats) -> tuple[Floats, Flags]:
    """The score at 90 minutes where every goal has its minute, and who scored in extra time."""
    sides = [table.categories(name) for name in GOAL_MINUTES]
    listed = np.array([side.read(lambda text: len(goal_minutes(text))) for side in sides])
    by_90 = np.array([s.read(lambda t: len(goal_minutes(_in_normal_time(t)))) for s in sides])
    last = np.max([s.read(lambda text: max(goal_minutes(text), default=0)) for s in sides], axis=0)
    marks_added_time = any(has_added_time(label) for side in sides for label in side.labels)
    late_goal = last > (FULL_TIME if marks_added_time else _LATEST_ADDED_MINUTE)
    is_football = last.max(initial=0) <= 2 * FULL_TIME
    late_goal &= is_football & ((_margin(by_90) == 0) | _is_second_leg(table))
    return np.where((listed == final).all(axis=0), by_90, np.nan), late_goal


def _in_normal_time(minutes: str) -> str:
    return " ".join(str(minute) for minute in goal_minutes(minutes) if minute <= FULL_TIME)


def _overtime_counts(table: MatchTable, football: Flags) -> Flags:
    """It does where the odds are two-way. A row without odds goes by the rest of its table."""
    home, draw, away = (is_filled(table.numbers(f"{pick}_odds")) for pick in RESULT_MARKET)
    two_way = home & away & ~draw
    counts: Flags = two_way if draw.any() else two_way.any() | ~football
    return counts


def _is_second_leg(table: MatchTable) -> Flags:
    phrases = VOCABULARY["second_leg"]["phrases"]
    rows = np.zeros(len(table), bool)
    for name, column in table.columns.items():
        if says(name, ["leg"]):
            is_a_flag = says(name, ["second", "2"])
            rows |= table.categories(name).where(is_yes if is_a_flag else _SECOND.match)
        elif isinstance(column, Categories):
            rows |= column.where(lambda text: says(text, phrases))
    return rows


def _margins_that_go_on(
    table: MatchTable, football: Flags, went_on: Flags, penalties: Floats
) -> Floats:
    """A match goes on when it is level, and a second leg when it cancels the first leg's margin.

    Before a shoot-out, extra time has left the margin as it was, if the score leaves penalties out.
    A second leg that nothing marks follows the one other match of its teams in the same round.
    """
    final, home, away = table.pair(GOALS), table.texts("home"), table.texts("away")
    is_marked = _is_second_leg(table)
    margins = np.where(
        is_marked, np.where((final < penalties).any(axis=0), _margin(final), np.nan), 0
    )
    names = ["league", *(name for name in table.columns if says(name, _ROUNDS))]
    league, *rounds = (table.categories(name).relabelled(folded).codes for name in names)
    order = np.argsort(table.days)
    days = table.days[order]
    for row in np.flatnonzero((went_on & is_marked) | (football & np.any(rounds, axis=0))).tolist():
        day, teams = table.days[row], [home[row], away[row]]
        near = order[slice(*np.searchsorted(days, [day - _LEGS_WITHIN_DAYS, day]))]
        if not is_marked[row]:
            near = near[np.all([codes[near] == codes[row] for codes in (league, *rounds)], axis=0)]
            near = near[np.isin(home[near], teams) | np.isin(away[near], teams)]
        legs = near[(home[near] == away[row]) & (away[near] == home[row])]
        if len(legs) == 1 and (is_marked[row] or len(near) == 1):
            margins[row] = _margin(final[:, legs[0]])
    return margins
