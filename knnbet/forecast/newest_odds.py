"""The market now: of the odds that several sources have for a fixture, the newest of each kind."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.selections import handicap_of
from knnbet.betting.supremacy import moved_to_draw, moved_to_line
from knnbet.features import markets
from knnbet.matches.books import HANDICAP, OWN, RESULT_MARKET, OddsColumn, market_of, odds_columns
from knnbet.matches.columns import Categories, Column, Columns, any_filled
from knnbet.matches.table import Matches
from knnbet.matches.timing import AT_ONCE, HANDICAPS, RESULT, Listing, group_of

# The bets on the result that are a handicap by another name: their side, and the home side's line.
_AS_HANDICAPS = {
    "home": ("home", -0.5), "draw_or_away": ("away", -0.5),
    "home_or_draw": ("home", 0.5), "away": ("away", 0.5),
}  # fmt: skip


class Pairs(NamedTuple):
    """The middle of each fixture's tight pair of exchange prices, or NaN, and what it is for."""

    selections: Categories
    chance: Floats
    seen: Floats


def newest_odds(listings: Sequence[Listing], pairs: Pairs) -> tuple[Columns, dict[str, Floats]]:
    """The columns of odds to forecast from, and when each group of markets was seen.

    A newer handicap or pair carries the result with it. A newer result leaves no use for an older
    handicap, which the scorelines then price.
    """
    groups = {
        name: group_of(odds.selection)
        for listing in listings
        for name, odds in odds_columns(tuple(listing.odds.columns)).items()
    } | {HANDICAP: HANDICAPS}
    places = {group: _newest(listings, group) for group in {*groups.values(), RESULT}}
    times = np.array([*(listing.seen for listing in listings), np.full(len(pairs.seen), np.nan)])
    seen = {group: times[place, np.arange(len(place))] for group, place in places.items()}

    def newest(name: str) -> Floats:
        column = np.full(len(pairs.seen), np.nan)
        for place, listing in enumerate(listings):
            column = np.where(places[groups[name]] == place, listing.odds.numbers(name), column)
        return column

    odds = Matches(listings[0].odds.days, Columns(groups, newest))
    carried, carried_at = _carried_result(odds, seen, pairs)
    is_carried = ~np.isnan(carried_at)
    seen[RESULT] = np.where(is_carried, carried_at, seen[RESULT])
    is_superseded = seen[HANDICAPS] < seen[RESULT] - AT_ONCE
    seen[HANDICAPS] = np.where(is_superseded, np.nan, seen[HANDICAPS])

    def column(name: str) -> Column:
        if groups[name] == RESULT:
            return np.where(is_carried, carried.get(name, np.nan), odds.numbers(name))
        return np.where(is_superseded & (groups[name] == HANDICAPS), np.nan, odds.numbers(name))

    has_line = any(listing.odds.find(HANDICAP) for listing in listings)
    return Columns([name for name in groups if has_line or name != HANDICAP], column), seen


def _newest(listings: Sequence[Listing], group: str) -> Ints:
    """For each fixture, the newest listing with a whole market, or else with any odds; or -1."""
    ranks = []
    for odds, seen, _ in listings:
        columns = odds_columns(tuple(odds.columns))
        names = [name for name in columns if group_of(columns[name].selection) == group]
        has_odds = any_filled(odds.columns, names, len(odds))
        is_whole = np.zeros(len(odds), bool)
        for selection in {market_of(columns[name].selection)[0] for name in names}:
            is_whole |= ~np.isnan(markets.whole(odds, selection))
        if group == HANDICAPS:  # Listed odds are never moved to a line that the row itself names.
            line = listings[0].odds.numbers(HANDICAP)
            has_odds |= odds.filled(HANDICAP)
            has_odds &= ~(abs(line - odds.numbers(HANDICAP)) > 0)
        ranks.append(np.where(has_odds & ~np.isnan(seen), seen + is_whole * 1e11, -np.inf))
    return np.where(np.isfinite(ranks).any(axis=0), np.argmax(ranks, axis=0), -1)


def _carried_result(
    odds: Matches, seen: dict[str, Floats], pairs: Pairs
) -> tuple[dict[str, Floats], Floats]:
    """The result's odds, with their margin, moved to a newer handicap or pair; and its time."""
    old = np.array([markets.whole(odds, pick) for pick in RESULT_MARKET])
    old /= np.nansum(old, axis=0) + np.isnan(old[0])
    new, at = old, np.full(len(odds), np.nan)
    readings = [
        (selection, markets.whole(odds, selection), seen[HANDICAPS])
        for selection in markets.priced_selections(odds)
        if selection.startswith("home") and handicap_of(selection)
    ]
    for selection in filter(None, pairs.selections.used):
        is_its_own: Flags = pairs.selections.where(selection.__eq__)
        readings.append((selection, np.where(is_its_own, pairs.chance, np.nan), pairs.seen))
    for selection, chance, when in readings:
        is_newer = (when > seen[RESULT] + AT_ONCE) & ~(when < at) & ~np.isnan(chance)
        if is_newer.any() and (moved := _moved(old, selection, chance)) is not None:
            is_newer &= ~np.isnan(moved[0])
            new, at = np.where(is_newer, moved, new), np.where(is_newer, when, at)
    power = np.log(markets.prices(odds, OWN, "home")) / np.log(markets.fair(odds, OWN, "home"))
    prices = new ** np.nan_to_num(power, nan=-1)
    return {OddsColumn(OWN, pick).name: prices[n] for n, pick in enumerate(RESULT_MARKET)}, at


def _moved(result: Floats, selection: str, chance: Floats) -> Floats | None:
    """The result that agrees with a selection's chance, if that says anything of it."""
    if handicap := _AS_HANDICAPS.get(selection) or handicap_of(selection):
        side, line = handicap
        return moved_to_line(result, line, chance if side == "home" else 1 - chance)
    if selection in ("draw", "home_or_away"):
        return moved_to_draw(result, chance if selection == "draw" else 1 - chance)
    return None
