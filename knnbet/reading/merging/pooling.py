"""Filling a kept row's gaps from its copies in other files."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.books import (
    HANDICAP,
    HANDICAP_CLOSE,
    HANDICAP_MARKET,
    closing_names,
    market_of,
    odds_column,
    odds_columns,
)
from knnbet.matches.columns import (
    Categories,
    Column,
    any_filled,
    as_categories,
    blanked,
    chosen,
    is_filled,
    numbers_in,
    replaced,
)
from knnbet.matches.names import COLUMNS, ODDS_TAKEN, STATUS, is_outcome
from knnbet.reading.cleaning.odds_timing import (
    EARLY,
    LATE,
    UNSTATED,
    odds_taken_codes,
    odds_taken_column,
)
from knnbet.reading.merging.duplicates import Merger
from knnbet.reading.merging.meetings import Relation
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
        versions = stack.take(rows).columns
        pooled = _pooled(versions, match)
        if STATUS in versions:
            pooled |= _one_status(pooled, as_categories(versions[STATUS]), match)

    gather, names = stack.gatherer(merger.order), dict.fromkeys([*stack.names, *pooled])
    for name in dict.fromkeys([*(name for name in COLUMNS if name in names), *names]):
        column = gather(name)
        yield name, replaced(column, place[matches], pooled[name]) if pooled else column


def _pooled(versions: Mapping[str, Column], match: Ints) -> dict[str, Column]:
    """One row for each match. Late odds are its market only until some file has earlier ones."""
    if ODDS_TAKEN not in versions:
        return _best_versions(versions, match)

    def in_any_version(rows: Flags) -> Flags:
        return np.bincount(match, rows) > 0

    markets = [name for name, odds in odds_columns(tuple(versions)).items() if not odds.closing]
    has_odds = any_filled(versions, markets, len(match))
    taken = odds_taken_codes(as_categories(versions[ODDS_TAKEN]))
    is_late = has_odds & (taken == LATE)
    has_late, has_earlier = in_any_version(is_late), in_any_version(has_odds & ~is_late)
    if (superseded := is_late & has_earlier[match]).any():
        versions = _late_odds_as_close(versions, superseded)
    is_early = in_any_version(has_odds & (taken == EARLY)) | (has_late & has_earlier)
    pooled_taken = np.select([is_early, has_late], [EARLY, LATE], UNSTATED)
    return _best_versions(versions, match) | {ODDS_TAKEN: odds_taken_column(pooled_taken)}


def _one_status(
    pooled: Mapping[str, Column], statuses: Categories, match: Ints
) -> dict[str, Column]:
    """A match that any file calls void has no outcome, and one with a result was not put off."""
    void = np.bincount(match, statuses.where(lambda status: status == "void")) > 0
    played = any_filled(pooled, pooled.keys() & {"home_win"}, len(void))
    all_void = Categories(("", "void"), np.ones(len(void), np.int32))
    outcomes = {name: blanked(pooled[name], void) for name in filter(is_outcome, pooled)}
    return outcomes | {STATUS: chosen(void, all_void, blanked(pooled[STATUS], played))}


def _best_versions(versions: Mapping[str, Column], match: Ints) -> dict[str, Column]:
    """For each match, every unit of columns from the first version that has the most of it."""
    best: dict[str, Column] = {}
    units = defaultdict(list)
    for name in versions:
        units[_unit_of(name)].append(name)
    for names in units.values():
        filled = np.sum([is_filled(versions[name]) for name in names], axis=0)
        ranked = np.lexsort((-filled, match))
        _, firsts = np.unique(match[ranked], return_index=True)
        best |= {name: versions[name][ranked[firsts]] for name in names}
    return best


def _unit_of(name: str) -> Hashable:
    """Columns of one unit come from one row together.

    So nobody's book is made of two others', and no handicap price ends up on another line.
    """
    odds = odds_column(name)
    if odds is None:
        return name
    if odds.selection in HANDICAP_MARKET:
        return HANDICAP_CLOSE if odds.closing else HANDICAP
    return odds.book, market_of(odds.selection), odds.closing


def _late_odds_as_close(versions: Mapping[str, Column], rows: Flags) -> dict[str, Column]:
    """Move some rows' odds to the closing columns, unless a row has closing odds already."""
    names, gaps = tuple(versions), np.full(len(rows), np.nan)
    closing = [name for name, odds in odds_columns(names).items() if odds.closing]
    moving = rows & ~any_filled(versions, closing, len(rows))
    moved = dict(versions)
    for early, close in closing_names(names).items():
        if early not in versions:
            continue
        moved[early] = blanked(versions[early], rows)
        odds = odds_column(close)
        if odds is None or odds.book.keeps_close:
            had = numbers_in(versions.get(close, gaps))
            moved[close] = np.where(moving, numbers_in(versions[early]), had)
    return moved
