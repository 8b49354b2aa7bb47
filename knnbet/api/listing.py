"""Finding each fixture among the history's own matches, which may list its odds and its time."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.errors import DataError
from knnbet.features import markets
from knnbet.features.listed_prices import listed_matches
from knnbet.matches import instants
from knnbet.matches.books import OWN, PRICES, odds_columns
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Column, Columns, any_filled, concatenated
from knnbet.matches.days import date_of
from knnbet.matches.finding import find_matches, has_series
from knnbet.matches.names import IS_UNDATED, STATUS
from knnbet.matches.spelling import folded
from knnbet.matches.table import SIDES, Fixtures, History, Matches
from knnbet.matches.timing import kickoffs
from knnbet.messages import option

_DAYS_IN_A_ROUND = 4
_WIDEST_PRE_MATCH_MOVE = 0.5  # On the logit scale.


def has_odds(matches: Matches) -> Flags:
    return any_filled(matches.columns, odds_columns(tuple(matches.columns)), len(matches))


def has_price(matches: Matches) -> Flags:
    return any_filled(matches.columns, filter(None, map(matches.find, PRICES)), len(matches))


def upcoming(history: History) -> Fixtures:
    """The matches from today on that the history or its lists of prices have, each once."""
    league, played = history.identity("league"), history.played
    rows = np.flatnonzero(~played & np.isin(league, league[played]) & ~history.filled(STATUS))
    some, now = history.take(rows), np.full(len(rows), instants.now())
    is_ahead = kickoffs(some.days, instants.listed_kickoffs(some), now) >= now
    own = Fixtures.of(history, rows[is_ahead | (some.days >= instants.today())])
    priced = listed_matches(history, instants.now())
    others = priced.take(np.flatnonzero(find_matches(history, priced).rows == NONE))
    if not len(own) + len(others):
        raise DataError(
            "the history lists no matches from today on. Name a fixtures file, "
            "or run `knnbet odds` or `knnbet fetch` nearer the weekend"
        )
    if not len(others):
        return own

    def column(name: str) -> Column:
        blanks = np.full(len(others), np.nan)
        return concatenated([own.column(name), others.columns.get(name, blanks)])

    return Fixtures(
        np.append(own.days, others.days), Columns({**own.columns, **others.columns}, column)
    )


def with_listed_dates(history: History, fixtures: Fixtures) -> tuple[Fixtures, Ints]:
    """The fixtures, dated as they are listed, and their rows of the history.

    One that is listed only with its teams the other way round has that as its fault.
    """
    if not len(history):
        raise DataError("the history has prices but no results. Get some with `knnbet fetch`")
    rows = _listed_rows(history, fixtures)
    days, is_found = np.where(rows == NONE, fixtures.days, history.days[rows]), rows != NONE
    is_due = ~is_found & (fixtures.days >= instants.today())
    coming = listed_matches(history, instants.now()) if is_due.any() else history.take(slice(0))
    schedules = [history, History(coming.days, coming.columns)][: 1 + bool(len(coming))]
    for schedule in schedules[1:]:
        places = np.where(is_due, _listed_rows(schedule, fixtures), NONE)
        days, is_found = (
            np.where(places == NONE, days, schedule.days[places]),
            is_found | (places != NONE),
        )
    faults = dict(fixtures.faults)
    for schedule in schedules:
        faults = _swapped_teams(schedule, fixtures, ~is_found) | faults
    undated = {IS_UNDATED: np.where(is_found, np.nan, fixtures.numbers(IS_UNDATED))}
    dated = fixtures.with_columns(undated if fixtures.find(IS_UNDATED) else {})
    return replace(dated, days=days, faults=faults), rows


def _listed_rows(history: History, fixtures: Fixtures) -> Ints:
    """Each fixture's row of the history, or NONE.

    One that is yet to be played may be dated a day off, as in another time zone. One with no date
    is the next between its teams. With no prices either, it may be the last that was listed, if
    nothing has been played since.
    """
    found = find_matches(history, fixtures)
    rows = np.where(found.swapped, NONE, found.rows)
    near = np.flatnonzero((rows != NONE) & (history.days[rows] != fixtures.days))
    if len(near):
        rows[near[(history.played | has_series(history))[rows[near]]]] = NONE
    last_played = history.days[history.played].max(initial=history.days[0])
    is_bare = ~has_odds(fixtures) & ~has_price(fixtures)
    for row in np.flatnonzero(fixtures.filled(IS_UNDATED)).tolist():
        unplayed = _unplayed(history, *(fixtures.text(name, row) for name in (*SIDES, "league")))
        due = unplayed[history.days[unplayed] >= fixtures.days[row]]
        if len(due):
            rows[row] = due[0]
        elif is_bare[row] and len(unplayed) and history.days[unplayed[-1]] >= last_played:
            rows[row] = unplayed[-1]
    return rows


def _unplayed(history: History, home: str, away: str, league: str) -> Ints:
    rows = np.flatnonzero(~history.played & bool(home and away))
    for name, wanted in {"home": home, "away": away, "league": league}.items():
        if wanted:
            texts = history.categories(name)[rows].texts()
            rows = rows[np.array([folded(text) == folded(wanted) for text in texts], bool)]
    return rows


def _swapped_teams(history: History, fixtures: Fixtures, unlisted: Flags) -> dict[int, str]:
    """The fault of each fixture that the history has in the next few days the other way round."""
    if history.played[history.days >= fixtures.days.min(initial=0)].all():
        return {}
    found = find_matches(history, fixtures, within=_DAYS_IN_A_ROUND)
    is_due = ~history.played[found.rows] & (history.days[found.rows] >= fixtures.days)
    return {
        row: f"the match listed on {date_of(history.days[found.rows[row]])} is "
        f"{fixtures.text('away', row)} v {fixtures.text('home', row)}. Swap {option('home')} and "
        f"{option('away')}, or give the {option('date')} of another"
        for row in np.flatnonzero(unlisted & found.swapped & is_due).tolist()
    }


def live_odds(fixtures: Fixtures, listed: Matches) -> dict[int, str]:
    """The fault of each fixture in play whose odds cannot be from before kick-off."""
    faults, in_play = {}, fixtures.filled("minute")
    for selection in markets.priced_selections(fixtures) if in_play.any() else ():
        given, before = (markets.prices(each, OWN, selection) for each in (fixtures, listed))
        has_moved = abs(np.log((given - 1) / (before - 1))) > _WIDEST_PRE_MATCH_MOVE
        for row in np.flatnonzero(in_play & has_moved).tolist():
            faults[row] = (
                f"odds of {given[row]:g} for {selection} look live, since {before[row]:g} is "
                "listed. Give the odds from before kick-off, or none, and the live one as "
                f"{option('price')}"
            )
    return faults
