"""Which match and selection each of a user's bets is on."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from knnbet.arrays import Flags, Ints, Texts, repeated
from knnbet.betting.live_handicaps import on_final_score
from knnbet.betting.selections import handicap_of, mirrored
from knnbet.evaluation.bet_timing import struck_in_play
from knnbet.matches.books import HANDICAP, HANDICAP_MARKET, book_named, is_exchange
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories, as_categories, chosen, is_filled
from knnbet.matches.days import date_of, hours_of, stamps
from knnbet.matches.events import by_line
from knnbet.matches.everyday import teams_of
from knnbet.matches.finding import Finding, Found, find_matches, has_series
from knnbet.matches.named_bets import named_bets
from knnbet.matches.spelling import plain
from knnbet.matches.table import SIDES, History, Matches
from knnbet.messages import listed, quoted

_DAYS_AHEAD = 14  # How long before its match a bet may be placed, if that is its only date.
_WESTMOST, _EASTMOST = -11, 13  # The hours by which a local time differs from UTC.
_NO_SCORE = "a handicap placed in play counts only later goals, so it needs a minute and a score"
_NO_BOOK = "bookmakers and exchanges settle a handicap placed in play differently. Name the book"


@dataclass(frozen=True)
class Placing:
    """For each bet, its row of the history or NONE, and its selection or a blank.

    `selections` are as they were struck. `in_history` are on the final score, with the teams as
    the history lists them, and differ in their line where only `later_goals` count. `matches` is
    the same for bets on one match, found or not. `reasons` says why a bet has no row or no
    selection.
    """

    rows: Ints
    days: Ints
    selections: Categories
    in_history: Categories
    matches: Ints
    in_play: Flags
    may_be_in_play: Flags
    later_goals: Flags
    reasons: Texts

    @classmethod
    def of(cls, history: History, bets: Matches) -> "Placing":
        found = _find(history, bets)
        rows, (selections, faults) = found.rows, _selections(history, bets)
        in_play, may_be = struck_in_play(history, bets, rows, _turned(selections, found.swapped))
        final, later_goals, doubts = _on_final_score(bets, selections, in_play)
        reasons = _why_no_match(history, bets, found, rows == NONE)
        for texts in (doubts, faults):
            reasons = np.where(texts != "", texts, reasons)
        is_redated = bets.filled("dated_ahead") & (rows != NONE)
        return cls(
            rows=rows,
            days=np.where(is_redated, history.days[rows], bets.days),
            selections=selections,
            in_history=_turned(final, found.swapped),
            matches=_match_numbers(bets, rows, len(history)),
            in_play=in_play,
            may_be_in_play=may_be,
            later_goals=later_goals,
            reasons=reasons,
        )


def _find(history: History, bets: Matches) -> Found:
    """The match on the bet's date or a day from it, or else the only one that the date allows."""
    found = find_matches(history, bets)
    in_series = (found.rows != NONE) & has_series(history)[found.rows]
    is_another = in_series & (history.days[found.rows] != bets.days)
    rows, findings = np.where(is_another, NONE, found.rows), found.findings.copy()
    swapped, is_ahead = found.swapped.copy(), bets.filled("dated_ahead")
    is_zoned = in_series & bets.filled("dated_elsewhere") & ~is_ahead
    for among, gaps in ((is_ahead, range(_DAYS_AHEAD + 1)), (is_zoned, range(-1, 2))):
        if not len(at := np.flatnonzero(among)):
            continue
        some = bets.take(at)
        near = [find_matches(history, Matches(some.days + gap, some.columns), 0) for gap in gaps]
        each = np.array([np.where(day.swapped, NONE, day.rows) for day in near])
        clocks = 24 * history.days[each] + history.categories("time").read(hours_of)[each]
        gap = np.where(some.filled("exported"), np.nan, clocks - some.numbers("date_clock"))
        each[is_zoned[at] & ((gap < _WESTMOST) | (gap >= _EASTMOST))] = NONE
        count = (each != NONE).sum(axis=0)
        one, several = at[count == 1], at[count > 1]
        rows[one], findings[one], swapped[one] = each.max(axis=0)[count == 1], Finding.FOUND, False
        rows[several], findings[several] = NONE, Finding.SEVERAL
    return Found(rows, findings, swapped)


def _selections(history: History, bets: Matches) -> tuple[Categories, Texts]:
    """A bet on `home_ah` is on the line in its own row, which need not be the history's."""
    named = named_bets(history, bets)
    selections, faults = named.selections.texts(), named.faults.copy()
    faults[(selections == "") & (faults == "")] = "it names no bet"
    for main in filter(None, HANDICAP_MARKET):
        rows = selections == main
        selections[rows], faults[rows] = "", f"{main} needs its line, in a {HANDICAP} column"
        for on_line, has_line in by_line(bets, main).items():
            if handicap_of(on_line):
                selections[rows & has_line], faults[rows & has_line] = on_line, ""
    return Categories.of(selections.tolist(), np.arange(len(bets))), faults


def _turned(selections: Categories, swapped: Flags) -> Categories:
    return as_categories(chosen(swapped, selections.relabelled(mirrored), selections))


def _on_final_score(
    bets: Matches, selections: Categories, in_play: Flags
) -> tuple[Categories, Flags, Texts]:
    """Each selection on the final score, whether only later goals count, and any doubt."""
    books, rates = bets.categories("book"), bets.numbers("commission")
    is_known = books.where(book_named)
    on_exchange = books.where(is_exchange)
    on_exchange |= (bets.numbers("laid") == 1) | (~is_known & (rates > 0))
    is_live = in_play & selections.where(handicap_of) & ~bets.filled("no_draw") & ~on_exchange
    home, away = bets.numbers("home_then"), bets.numbers("away_then")
    final, doubts = selections.texts(), repeated("", len(bets))
    doubts[is_live & ~is_filled(books) & np.isnan(rates) & (home != away)] = _NO_BOOK
    doubts[is_live & np.isnan(home)] = _NO_SCORE
    later_goals = is_live & (doubts == "")
    for row in np.flatnonzero(later_goals).tolist():
        final[row] = on_final_score(final[row], int(home[row]), int(away[row]))
    final[doubts != ""] = ""
    return Categories.of(final.tolist(), np.arange(len(bets))), later_goals, doubts


def _why_no_match(history: History, bets: Matches, found: Found, lost: Flags) -> Texts:
    teams, reasons = teams_of(history), repeated("", len(bets))
    known = set(map(plain, history.identities(*SIDES)[0]))

    @cache
    def unknown(name: str) -> str:
        if plain(teams.known_as(name)) in known:
            return ""
        offers = listed(map(quoted, teams.suggestions(name)), "or", 3)
        return f"no team {quoted(name)} in the history" + (offers and f". Did you mean {offers}?")

    reasons[lost] = "the history has no such match on that date"
    if history.played.any():
        last = history.days[history.played][-1]
        reasons[lost & (bets.days > last)] = f"the history has no results after {date_of(last)}"
    reasons[found.findings == Finding.SEVERAL] = "the history has more than one such match"
    home, away = map(bets.texts, SIDES)
    for row in np.flatnonzero(found.findings == Finding.UNKNOWN_TEAM).tolist():
        reasons[row] = unknown(home[row]) or unknown(away[row]) or reasons[row]
    reasons[(home == "") | (away == "")] = "it does not name two teams"
    return reasons


def _match_numbers(bets: Matches, rows: Ints, first_new: int) -> Ints:
    """A match that was not found goes by its day and home side, and a race by when it ended."""
    home = bets.identity("home")
    ended = np.unique(bets.numbers("settled"), return_inverse=True)[1]
    labels = stamps(np.where(home > 0, home, -1 - ended), bets.days)
    event = np.unique(labels, return_inverse=True)[1]
    sibling = np.full(len(bets), NONE)
    np.maximum.at(sibling, event, rows)
    rows = np.where(rows == NONE, sibling[event], rows)
    return np.where(rows == NONE, first_new + event, rows)
