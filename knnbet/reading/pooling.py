"""Filling a kept row's gaps from its copies in other files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.books import OWN, Market, OddsColumn, market_of, odds_columns
from knnbet.matches.columns import Column, blanked, is_filled, numbers_in, replaced
from knnbet.matches.names import COLUMNS
from knnbet.reading.duplicates import Merger, Relation
from knnbet.reading.stacking import Stack


def pooled_columns(stack: Stack, merger: Merger) -> Iterator[tuple[str, Column]]:
    """The kept rows' columns, one at a time, with the ones that we know first."""
    place = np.full(len(stack.days), -1)
    place[merger.order] = np.arange(len(merger.order))
    pairs = np.array(merger.related(Relation.COPY), np.intp).reshape(-1, 2)
    kept, copies = pairs[place[pairs[:, 0]] >= 0].T
    matches, match = np.unique(kept, return_inverse=True)
    pooled = {}
    if len(matches):
        # The versions of each match that has copies: its kept row, then the others, fullest first.
        rows, match = np.append(matches, copies), np.append(np.arange(len(matches)), match)
        versions: Mapping[str, Column] = stack.take(rows).columns
        for market in sorted({m for table in stack.tables for m in table.closing_only}):
            is_closing = np.array([market in t.closing_only for t in stack.tables])[stack.origin]
            versions = _put_back_closing(versions, market, is_closing[rows], match)
        pooled = _best_versions(versions, match)

    gather, names = stack.gatherer(merger.order), dict.fromkeys([*stack.names, *pooled])
    for name in dict.fromkeys([*(name for name in COLUMNS if name in names), *names]):
        column = gather(name)
        yield name, replaced(column, place[matches], pooled[name]) if pooled else column


def _best_versions(versions: Mapping[str, Column], match: Ints) -> dict[str, Column]:
    """For each match, every unit of columns from the first version that has the most of it."""
    best: dict[str, Column] = {}
    for names in _units(tuple(versions)):
        filled = np.sum([is_filled(versions[name]) for name in names], axis=0)
        ranked = np.lexsort((-filled, match))
        _, firsts = np.unique(match[ranked], return_index=True)
        best |= {name: versions[name][ranked[firsts]] for name in names}
    return best


def _units(names: tuple[str, ...]) -> list[list[str]]:
    """Columns that come from one row together, so that nobody's book is made of two others'."""
    units = defaultdict(list)
    for name in names:
        odds = odds_columns(names).get(name)
        units[(odds.book, market_of(odds.selection), odds.closing) if odds else name].append(name)
    return list(units.values())


def _put_back_closing(
    given: Mapping[str, Column], market: Market, is_closing: Flags, match: Ints
) -> dict[str, Column]:
    """Closing odds stand in for the market only until some file has earlier ones."""
    versions = dict(given)
    early = {
        name: odds
        for name, odds in odds_columns(tuple(versions)).items()
        if odds.selection in market and not odds.closing
    }
    has_early = np.any([is_filled(versions[name]) for name in early], axis=0) & ~is_closing
    put_back = is_closing & np.isin(match, match[has_early])
    for name, odds in early.items():
        if odds.book is OWN and put_back.any():
            close = OddsColumn(OWN, odds.selection, closing=True).name
            had = numbers_in(versions[close]) if close in versions else np.nan
            versions[close] = np.where(put_back, numbers_in(versions[name]), had)
        versions[name] = blanked(versions[name], put_back)
    return versions
