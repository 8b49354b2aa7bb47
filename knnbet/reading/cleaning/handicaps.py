"""Asian handicaps: one line for each match, and only the prices that were quoted on that line."""

from itertools import chain

import numpy as np

from knnbet.arrays import Floats
from knnbet.matches.books import (
    BOOK_NAMES,
    BOOKS,
    HANDICAP,
    HANDICAP_CLOSE,
    HANDICAP_MARKET,
    Book,
    odds_columns,
)
from knnbet.matches.columns import any_filled, blanked, is_filled
from knnbet.matches.omissions import CONTRARY_LINES, Omission
from knnbet.matches.spelling import key
from knnbet.reading.tables import MatchTable

_BOOK_WITH_LINE_IN = {f"{name}ah": book for name, book in BOOK_NAMES.items()}
_CLEAR_GAP = 0.05  # Between two chances.
_MOST_SLIPS = 0.05  # football-data.co.uk's worst season has half this share of wrong lines.
_FEWEST, _FEWEST_FIXTURES = 5, 50  # A shorter list of fixtures is judged row by row.


def read_handicaps(table: MatchTable) -> MatchTable:
    """Old files give each bookmaker a line of its own, in a column such as B365AH."""
    early, closing = _price_columns(table, closing=False), _price_columns(table, closing=True)
    own_lines = {
        book: name
        for name in table.columns
        if (book := _BOOK_WITH_LINE_IN.get(key(name))) and book in early
    }
    on_the_rows_line = [name for book in early if book not in own_lines for name in early[book]]
    table = _read_line(table, HANDICAP, on_the_rows_line)
    table = _read_line(table, HANDICAP_CLOSE, [n for names in closing.values() for n in names])
    for book in BOOKS.values():
        if book in own_lines:
            table = _read_line(table, own_lines[book], early[book])
            table = _join_books_line(table, own_lines[book], early[book])
    return table


def _price_columns(table: MatchTable, closing: bool) -> dict[Book, list[str]]:
    found: dict[Book, list[str]] = {}
    for name, odds in odds_columns(tuple(table.columns)).items():
        if odds.selection in HANDICAP_MARKET and odds.closing == closing:
            found.setdefault(odds.book, []).append(name)
    return found


def _read_line(table: MatchTable, name: str, prices: list[str]) -> MatchTable:
    """Keep the lines that are in quarters. Prices mean nothing without one."""
    if name not in table.columns and not prices:
        return table
    values = table.numbers(name)
    line: Floats = np.where(values % 0.25 == 0, values, np.nan)
    table = table.reporting_unread(np.isnan(line), name, "a handicap in quarters")
    no_line = np.isnan(line) & any_filled(table.columns, prices, len(table))
    detail = f"handicap odds with no line in {table.heading(name)}"
    unstated = no_line & ~is_filled(table.columns.get(name, line))
    table = table.reporting(unstated, "value", "odds without a line", name, detail)
    kept = {price: blanked(table.columns[price], no_line) for price in prices}
    return table.with_columns({name: line, **kept})


def _join_books_line(table: MatchTable, name: str, prices: list[str]) -> MatchTable:
    """A book's line becomes the row's if that has none. On any other line, its prices go."""
    own, line = table.numbers(name), table.numbers(HANDICAP)
    line = np.where(~is_filled(line) & any_filled(table.columns, prices, len(table)), own, line)
    kept = {price: blanked(table.columns[price], own != line) for price in prices}
    return table.without([name]).with_columns({HANDICAP: line, **kept})


def drop_contrary_lines(table: MatchTable, are_fixtures: bool) -> MatchTable:
    """Leave out a column of lines, and its odds, if many of them run against the match odds.

    A start can only raise the home side's chance above that of winning with the draw void.
    """
    for name, time in ((HANDICAP, "odds"), (HANDICAP_CLOSE, "close")):
        if name not in table.columns:
            continue
        lines, covers = table.numbers(name), _share(table, f"home_ah_{time}", f"away_ah_{time}")
        if len(np.unique(lines[is_filled(lines)])) > 1:
            covers = np.nan_to_num(covers, nan=0.5)  # Each match's own line is set to level it.
        wins = _share(table, f"home_{time}", f"away_{time}")
        wins = np.where(np.isnan(wins), _share(table, "home_odds", "away_odds"), wins)
        gain = np.sign(lines) * (covers - wins)
        against, telling = (gain < -_CLEAR_GAP).sum(), (np.abs(gain) > _CLEAR_GAP).sum()
        if against >= max(_MOST_SLIPS * telling, _FEWEST_FIXTURES if are_fixtures else _FEWEST):
            detail = (
                f"{table.heading(name)} runs against the match odds in {against:,} of {telling:,} "
                "matches, so the handicaps are not used. The line must be the home side's, "
                "negative when it is the favourite: check its sign"
            )
            prices = _price_columns(table, closing=name == HANDICAP_CLOSE).values()
            omission = Omission("column", CONTRARY_LINES, table.source, 0, detail, name)
            table = table.without([name, *chain(*prices)]).with_omissions([omission])
    return table


def _share(table: MatchTable, one: str, other: str) -> Floats:
    """The chance that two prices give the first of them."""
    return table.numbers(other) / (table.numbers(one) + table.numbers(other))
