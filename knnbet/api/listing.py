"""A typed match that is among the history's own fixtures takes what they know of it."""

import datetime as dt
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from knnbet.api.timing import OddsTaken, with_timing
from knnbet.errors import UsageError
from knnbet.features import markets
from knnbet.matches.books import (
    BOOK_NAMES,
    HANDICAP,
    HANDICAP_MARKET,
    OWN,
    PRICES,
    RESULT_MARKET,
    market_of,
    odds_column,
)
from knnbet.matches.days import date_of, day_of
from knnbet.matches.names import COMMISSION, ODDS_TAKEN
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option

_DAYS_IN_A_ROUND = 4
_WIDEST_PRE_MATCH_MOVE = 0.5  # On the logit scale.


def with_listing(
    history: History,
    typed: Fixtures,
    is_dated: bool,
    books: Collection[str],
    told: OddsTaken | None,
    now: dt.datetime,
) -> Fixtures:
    """Whatever was typed wins, and the listed odds that it shows to be old are marked so."""
    today = day_of(now.date())
    row = _listed_row(history, typed, is_dated, today)
    if row is None:
        _refuse_swapped_teams(history, typed, is_dated, today)
        return typed
    listed = Fixtures.of(history, np.array([row]))
    _refuse_live_odds(typed, listed)
    given = {
        name: column
        for name, column in typed.columns.items()
        if typed.filled(name)[0] and name not in ("league", "home", "away")
    }
    listed_odds = {name: odds for name in listed.columns if (odds := odds_column(name))}
    typed_odds = {name: odds for name in given if (odds := odds_column(name))}
    has_price = any(name in given for name in PRICES)
    untimed = Fixtures.of(history, np.array([row]), without=[ODDS_TAKEN])
    is_late_now = markets.is_late(with_timing(untimed, told, now))[0]
    is_later = is_late_now and not markets.is_late(listed)[0]
    moved = {
        name
        for name in (*typed_odds, HANDICAP)
        if abs(typed.numbers(name)[0] - listed.numbers(name)[0]) > 0
    }

    retyped = {market_of(odds.selection) for odds in typed_odds.values()}
    if HANDICAP in moved or any(typed_odds[name].selection in RESULT_MARKET for name in moved):
        retyped.add(HANDICAP_MARKET)  # A handicap is a second market on the result.
    asked_for = [] if is_later else [BOOK_NAMES.get(key(name)) for name in books]
    dropped = {
        name
        for name, odds in listed_odds.items()
        if (market_of(odds.selection) in retyped and odds.book not in asked_for)
        or (HANDICAP in moved and odds.selection in HANDICAP_MARKET)
    }
    if has_price:
        dropped |= {*PRICES, "book", "side", COMMISSION}
    if typed_odds:
        dropped.add(ODDS_TAKEN)
    are_old = moved or (is_later and (typed_odds or (has_price and told)))
    outdated = frozenset(listed_odds.keys() - dropped - given.keys() if are_old else ())
    kept = Fixtures.of(history, np.array([row]), without=dropped)
    return replace(kept.with_columns(given), typed=typed.typed, outdated=outdated)


def _refuse_swapped_teams(history: History, typed: Fixtures, is_dated: bool, today: int) -> None:
    swapped = typed.with_columns({"home": typed.column("away"), "away": typed.column("home")})
    row = _listed_row(history, swapped, is_dated, today)
    if row is not None and 0 <= history.days[row] - typed.days[0] <= _DAYS_IN_A_ROUND:
        raise UsageError(
            f"the match listed on {date_of(history.days[row])} is {typed.text('away', 0)} v "
            f"{typed.text('home', 0)}. Swap {option('home')} and {option('away')}, or give the "
            f"{option('date')} of another"
        )


def _refuse_live_odds(typed: Fixtures, listed: Fixtures) -> None:
    if not typed.filled("minute")[0]:
        return
    for selection in markets.priced_selections(typed):
        given, before = (markets.prices(each, OWN, selection)[0] for each in (typed, listed))
        if abs(np.log((given - 1) / (before - 1))) > _WIDEST_PRE_MATCH_MOVE:
            raise UsageError(
                f"odds of {given:g} for {selection} look live, since {before:g} is listed. Give "
                "the "
                f"odds from before kick-off, or none, and the live one as {option('price')}"
            )


def _listed_row(history: History, typed: Fixtures, is_dated: bool, today: int) -> int | None:
    """The unplayed match on the day given, or else the next one.

    With neither, and no prices typed, it is the last listed if nothing has been played since.
    """
    rows = np.flatnonzero(~history.played)
    for name in ("home", "away", "league"):
        if wanted := folded(typed.text(name, 0)):
            spellings = [text for text in history.categories(name).labels if folded(text) == wanted]
            rows = rows[np.isin(history.categories(name)[rows].texts(), spellings)]
        elif name != "league":
            return None
    days = history.days[rows]
    due = rows[days == typed.days[0] if is_dated else days >= today]
    if len(due):
        return int(due[0])
    has_prices = any(name in PRICES or odds_column(name) for name in typed.columns)
    if is_dated or has_prices or not len(rows) or history.played[history.days > days[-1]].any():
        return None
    return int(rows[-1])
