"""Early odds and closing odds: which of them a row's market is, and which closing odds are kept."""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.books import OWN, OddsColumn, closing_names, odds_columns
from knnbet.matches.columns import Categories, Column, any_filled, blanked, is_filled
from knnbet.matches.names import ODDS_TAKEN
from knnbet.reading.tables import MatchTable

_LABELS = ("", "early", "late")
UNSTATED, EARLY, LATE = range(len(_LABELS))


def odds_taken_column(codes: Ints) -> Categories:
    return Categories(_LABELS, codes.astype(np.int32))


def odds_taken_codes(column: Categories) -> Ints:
    """`EARLY`, `LATE`, or `UNSTATED` for any other word."""
    codes = {label: code for code, label in enumerate(_LABELS)}
    return column.read(lambda label: codes.get(label.lower(), UNSTATED)).astype(np.int32)


def read_odds_taken(table: MatchTable, books_are_early: bool) -> MatchTable:
    """A row that states nothing is early if its only odds are a publisher's early ones."""
    written = table.categories(ODDS_TAKEN)
    taken = odds_taken_codes(written)
    table = table.reporting_unread(taken == UNSTATED, ODDS_TAKEN, "early or late")
    if books_are_early:
        has_own = _has_odds(table, lambda odds: not odds.closing and odds.book is OWN)
        has_any = _has_odds(table, lambda odds: not odds.closing)
        taken = np.where(has_any & ~has_own & ~is_filled(written), EARLY, taken)
    return table.with_columns({ODDS_TAKEN: odds_taken_column(taken)})


def use_closing_odds_alone(table: MatchTable) -> MatchTable:
    """A row with closing odds and no others takes them as its odds, and is marked as late."""
    late = _has_odds(table, lambda odds: odds.closing)
    if late.any():
        late &= ~_has_odds(table, lambda odds: not odds.closing)
    if not late.any():
        return table
    moved: dict[str, Column] = {}
    for early, close in closing_names(tuple(table.columns)).items():
        moved[early] = np.where(late, table.numbers(close), table.numbers(early))
        moved[close] = blanked(table.numbers(close), late)
    taken = np.where(late, LATE, odds_taken_codes(table.categories(ODDS_TAKEN)))
    emptied = [name for name, column in moved.items() if not is_filled(column).any()]
    return table.with_columns({**moved, ODDS_TAKEN: odds_taken_column(taken)}).without(emptied)


def drop_minor_closing_odds(table: MatchTable) -> MatchTable:
    columns = odds_columns(tuple(table.columns))
    return table.without({n for n, o in columns.items() if o.closing and not o.book.keeps_close})


def _has_odds(table: MatchTable, wanted: Callable[[OddsColumn], bool]) -> Flags:
    names = (name for name, odds in odds_columns(tuple(table.columns)).items() if wanted(odds))
    return any_filled(table.columns, names, len(table))
