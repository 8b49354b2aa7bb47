"""Filling a kept row's gaps from its copies in other files."""

from collections import defaultdict

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.books import OWN, Market, OddsColumn, market_of, odds_column
from knnbet.reading.coded import Matches
from knnbet.reading.duplicates import Merger
from knnbet.reading.words import BLANK


def pooled_columns(
    table: Matches, merger: Merger, closing_only: dict[Market, Flags]
) -> dict[str, Ints]:
    """The kept rows' columns. `closing_only` marks rows whose odds are really closing ones."""
    columns = {name: codes.take(merger.order) for name, codes in table.columns.items()}
    place = np.full(len(table), -1)
    place[merger.order] = np.arange(len(merger.order))
    pairs = np.array(merger.copies, np.intp).reshape(-1, 2)
    kept, copies = pairs[place[pairs[:, 0]] >= 0].T
    if not len(kept):
        return columns

    # Each match that has copies, with its kept row first and the others by how full they are.
    matches, match = np.unique(kept, return_inverse=True)
    rows, match = np.append(matches, copies), np.append(np.arange(len(matches)), match)
    versions = {name: codes.take(rows) for name, codes in table.columns.items()}
    for market, is_closing in closing_only.items():
        _put_back_closing(versions, market, is_closing[rows], match)
    for names in _units(versions):
        filled = np.count_nonzero([versions[name] for name in names], axis=0)
        best = np.zeros(len(matches), np.intp)
        np.maximum.at(best, match, filled * len(rows) + np.arange(len(rows))[::-1])
        donor = len(rows) - 1 - best % len(rows)
        for name in names:
            column = columns.setdefault(name, np.zeros(len(merger.order), versions[name].dtype))
            column[place[matches]] = versions[name][donor]
    return columns


def _units(versions: dict[str, Ints]) -> list[list[str]]:
    """Columns that come from one row together, so that nobody's book is made of two others'."""
    units = defaultdict(list)
    for name in versions:
        odds = odds_column(name)
        units[(odds.book, market_of(odds.selection), odds.closing) if odds else name].append(name)
    return list(units.values())


def _put_back_closing(
    versions: dict[str, Ints], market: Market, is_closing: Flags, match: Ints
) -> None:
    """Closing odds stand in for the market only until some file has earlier ones."""
    early = {
        name: odds
        for name in versions
        if (odds := odds_column(name)) and odds.selection in market and not odds.closing
    }
    has_early = np.any([versions[name] != BLANK for name in early], axis=0) & ~is_closing
    put_back = is_closing & np.isin(match, match[has_early])
    for name, odds in early.items():
        if odds.book is OWN and put_back.any():
            close = OddsColumn(OWN, odds.selection, closing=True).name
            versions[close] = np.where(put_back, versions[name], versions.get(close, BLANK))
        versions[name] = np.where(put_back, BLANK, versions[name])
