"""A typed match that is among the history's own fixtures takes what they know of it."""

import datetime as dt
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from knnbet.api.timing import OddsTaken, with_timing
from knnbet.features import markets
from knnbet.matches.books import (
    BOOK_NAMES,
    HANDICAP,
    HANDICAP_MARKET,
    PRICES,
    market_of,
    odds_column,
)
from knnbet.matches.days import day_of
from knnbet.matches.names import COMMISSION, ODDS_TAKEN
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import Fixtures, History


def with_listing(
    history: History,
    typed: Fixtures,
    is_dated: bool,
    books: Collection[str],
    told: OddsTaken | None,
    now: dt.datetime,
) -> Fixtures:
    """Whatever was typed wins. Typed odds take the place of the books that were not asked for."""
    row = _listed_row(history, typed, is_dated, day_of(now.date()))
    if row is None:
        return typed
    listed = Fixtures.of(history, np.array([row]))
    typed_markets = {market_of(odds.selection) for odds in map(odds_column, typed.columns) if odds}
    dropped = {*PRICES, "book", "side", COMMISSION} if any(map(typed.find, PRICES)) else set()
    if typed.find(HANDICAP):
        typed_markets.add(HANDICAP_MARKET)
    if typed_markets:
        # Odds that are typed on the day cannot share a row with the early ones of other markets.
        untimed = Fixtures.of(history, np.array([row]), without=[ODDS_TAKEN])
        is_stale = markets.is_late(with_timing(untimed, told, now))[0] != markets.is_late(listed)[0]
        asked_for = [BOOK_NAMES.get(key(name)) for name in books]
        dropped |= {ODDS_TAKEN} | {
            name
            for name in listed.columns
            if (odds := odds_column(name))
            and (
                is_stale
                or (market_of(odds.selection) in typed_markets and odds.book not in asked_for)
            )
        }
    given = {name: typed.columns[name] for name in typed.columns if typed.filled(name)[0]}
    given = {
        name: column for name, column in given.items() if name not in ("league", "home", "away")
    }
    kept = Fixtures.of(history, np.array([row]), without=dropped)
    return replace(kept.with_columns(given), typed=typed.typed)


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
