"""A table's odds, checked book by book, with one book chosen as the market."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import book_total, is_sound
from knnbet.matches.books import BOOKS, OWN, Book, Market, OddsColumn, market_of, odds_columns
from knnbet.matches.columns import blanked
from knnbet.matches.days import NO_DAY, day_of
from knnbet.messages import listed
from knnbet.reading.tables import MatchTable

_EARLY_ORDER = [OWN, *BOOKS.values()]
_CLOSING_ORDER = sorted(_EARLY_ORDER, key=lambda book: (book is not OWN, book.kind != "sharp"))


@dataclass(frozen=True)
class _Quotes:
    """The books that price one market at one time, in the order in which they are trusted.

    The file's own odds come first. `columns` has each book's name for the first selection, then
    for the second and the third. A book is not `checked` if it is the best of many, or if it has a
    column for only one side.
    """

    market: Market
    closing: bool
    books: list[Book]
    columns: list[str]
    checked: list[bool]


def drop_stale_prices(table: MatchTable) -> MatchTable:
    """Prices from a feed that has stopped being updated were never on offer."""
    last_day = int(table.days.max(initial=NO_DAY))
    fresh = {
        name: blanked(table.columns[name], table.days >= day_of(odds.book.stale_from))
        for name, odds in odds_columns(tuple(table.columns)).items()
        if last_day >= day_of(odds.book.stale_from)
    }
    return table.with_columns(fresh)


def choose_markets(table: MatchTable) -> MatchTable:
    """Fill `home_odds`, `home_close` and their like from the first sound book of each match."""
    for quotes in _quotes(tuple(odds_columns(tuple(table.columns)))):
        table = _choose_market(table, quotes)
    return table


@lru_cache(maxsize=256)
def _quotes(names: tuple[str, ...]) -> list[_Quotes]:
    columns = set(odds_columns(names).values())
    found = []
    for market, closing in sorted({(market_of(c.selection), c.closing) for c in columns}):
        first, _, last = market
        if not last:  # A lone selection has no book to check or choose.
            continue
        present = {c.book for c in columns if c.selection in market and c.closing == closing}
        order = _CLOSING_ORDER if closing else _EARLY_ORDER
        books = [book for book in order if book is OWN or book in present]
        grid = [OddsColumn(book, pick, closing).name for pick in market for book in books]
        sides = [{OddsColumn(book, pick, closing) for pick in (first, last)} for book in books]
        checked = [
            book is OWN or (book.kind != "best" and both <= columns)
            for book, both in zip(books, sides, strict=True)
        ]
        found.append(_Quotes(market, closing, books, grid, checked))
    return found


def _choose_market(table: MatchTable, quotes: _Quotes) -> MatchTable:
    books, gaps = quotes.books, np.full(len(table), np.nan)
    prices = np.array([table.columns.get(name, gaps) for name in quotes.columns])
    prices = prices.reshape(3, len(books), len(table))
    sound = is_sound(prices, np.array([[book.highest_total] for book in books]))
    quoted = (~np.isnan(prices)).sum(axis=0)
    fewest = np.array([[2 if book is OWN else 1] for book in books])  # One own price is a lone one.
    unsound = ~sound & (quoted >= fewest) & np.array(quotes.checked)[:, None]
    changed = {0}
    for place in np.flatnonzero(unsound.any(axis=1)).tolist():
        book, dropped = books[place], unsound[place]
        table = _reporting_unsound(table, quotes, book, dropped, prices[:, place])
        if book.kind == "exchange":
            dropped = dropped & ~_is_empty_market(prices[:, place], book)
        prices[:, place, dropped] = np.nan
        changed.add(place)

    # The first usable book takes the place of the file's own odds, which stay if there is none.
    usable = sound & np.array([[book.kind != "best"] for book in books])
    rows = np.flatnonzero(usable.any(axis=0))
    prices[:, 0, rows] = prices[:, usable.argmax(axis=0)[rows], rows]
    return table.with_columns(
        {
            OddsColumn(books[place], selection, quotes.closing).name: column.copy()
            for place in sorted(changed)
            for selection, column in zip(quotes.market, prices[:, place], strict=True)
        }
    )


def _is_empty_market(prices: Floats, exchange: Book) -> Flags:
    """Where an exchange lacks offers. Those that it has can still be taken."""
    lacks_a_side = np.isnan(prices[0]) | np.isnan(prices[2])
    is_empty: Flags = lacks_a_side | (book_total(prices) > exchange.highest_total)
    return is_empty


def _reporting_unsound(
    table: MatchTable, quotes: _Quotes, book: Book, rows: Flags, prices: Floats
) -> MatchTable:
    names = [OddsColumn(book, pick, quotes.closing).name for pick in quotes.market]
    headings = [table.headings[name] for name in names if name in table.headings]
    column, odds = names[0], f"the odds in {listed(headings or filter(None, names))}"
    totals, gaps = book_total(prices), np.isnan(prices[0] + prices[2])
    table = table.reporting(
        rows & gaps, "value", "incomplete odds", column, f"{odds} are incomplete"
    )
    reason = "odds that do not add up, and so are no market"
    return table.reporting(
        rows & ~gaps, "value", reason, column, lambda row: f"{odds} add up to {totals[row]:.0%}"
    )
