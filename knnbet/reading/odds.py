"""A sheet's odds: made decimal, checked book by book, and one book chosen as the market."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.margin import book_total, is_sound
from knnbet.betting.odds import decimal_price
from knnbet.matches.books import (
    BOOKS,
    OWN,
    PRICES,
    Book,
    Market,
    OddsColumn,
    market_of,
    odds_column,
)
from knnbet.matches.days import day_of
from knnbet.reading.draft import Draft
from knnbet.reading.words import BLANK

_EARLY_ORDER = [OWN, *BOOKS.values()]
_CLOSING_ORDER = sorted(_EARLY_ORDER, key=lambda book: (book is not OWN, book.kind != "sharp"))


@dataclass(frozen=True)
class _Offers:
    """The books that price one market at one time, in the order in which they are trusted.

    The file's own odds come first. `columns` has each book's name for the first selection, then
    for the second and the third. A book that is not `whole` lacks a column, and is only a price.
    """

    market: Market
    closing: bool
    books: list[Book]
    columns: list[str]
    whole: list[bool]


def settle_odds(draft: Draft, days: Ints) -> None:
    """Fill `home_odds`, `home_close` and their like from the first sound book of each match."""
    names = tuple(
        name for name in draft.columns if (odds := odds_column(name)) and odds.name == name
    )
    _make_decimal(draft, [*names, *(name for name in PRICES if name in draft.columns)])
    all_offers = _offers(names)
    early = {offers.market for offers in all_offers if not offers.closing}
    for offers in all_offers:
        codes = draft.codes(offers.columns).reshape(3, len(offers.books), len(days))
        _choose_market(codes, _drop_unsound(draft, offers, codes), offers.books, days)
        draft.put(offers.columns, codes.reshape(len(offers.columns), len(days)))
        if offers.closing:
            _retire_closing(draft, offers, only_odds=offers.market not in early)


@lru_cache(maxsize=256)
def _offers(names: tuple[str, ...]) -> list[_Offers]:
    columns = [odds for odds in map(odds_column, names) if odds]
    found = []
    for market, closing in sorted({(market_of(c.selection), c.closing) for c in columns}):
        present = {c.book.prefix for c in columns if c.selection in market and c.closing == closing}
        order = _CLOSING_ORDER if closing else _EARLY_ORDER
        books = [book for book in order if book is OWN or book.prefix in present]
        grid = [OddsColumn(book, pick, closing).name for pick in market for book in books]
        whole = [
            book is OWN
            or all(OddsColumn(book, pick, closing) in columns for pick in market if pick)
            for book in books
        ]
        found.append(_Offers(market, closing, books, grid, whole))
    return found


def _make_decimal(draft: Draft, names: list[str]) -> None:
    codes = draft.codes(names)
    values = draft.words.numbers.take(codes)
    usual = (values > 1) & (values < 100)
    unusual = ~usual & (codes != BLANK)
    if not unusual.any():
        return
    large = np.abs(values) >= 100
    # An unsigned 150 is American among other such odds, or in a row with a negative one.
    mostly_large = large.sum() > max(usual.sum(), 1)
    is_american = mostly_large | (values <= -100).any(axis=0)
    decimal = codes.copy()
    for american in (False, True):
        cells = unusual & (is_american == american)
        decimal[cells] = draft.words.respell(codes[cells], partial(_as_decimal, american=american))
    draft.report_unread(names, codes, decimal == BLANK, "odds")
    # A bad price stays as a mark, so that another book's is not quietly used in its place.
    is_price = np.array([name in PRICES for name in names])[:, None]
    decimal[is_price & unusual & (decimal == BLANK)] = draft.words["n/a"]
    draft.put(names, decimal)


def _as_decimal(text: str, american: bool) -> str:
    price = decimal_price(text, american=american)
    return "" if math.isnan(price) else f"{price:#.10g}"


def _drop_unsound(draft: Draft, offers: _Offers, codes: Ints) -> Flags:
    """Blank the bad books in `codes`, shape (3, books, rows), and say which are sound."""
    books, prices = offers.books, draft.words.numbers.take(codes)
    sound = is_sound(prices, np.array([[book.highest_total] for book in books]))
    quoted = (codes != BLANK).sum(axis=0)
    fewest = np.array([[2 if book is OWN else 1] for book in books])  # One own price is a lone one.
    checked = np.array([[w and b.kind != "best"] for b, w in zip(books, offers.whole, strict=True)])
    unsound = ~sound & (quoted >= fewest) & checked
    for place in np.flatnonzero(unsound.any(axis=1)):
        _report_unsound(draft, offers, books[place], unsound[place], prices[:, place])
        if books[place].kind != "exchange":  # Its price can be taken even in an empty market.
            codes[:, place, unsound[place]] = BLANK
    return sound


def _choose_market(codes: Ints, sound: Flags, books: list[Book], days: Ints) -> None:
    """Copy each row's first usable book over the file's own odds, which stay if there is none."""
    fresh = days < np.array([[day_of(book.stale_from)] for book in books])
    usable = sound & fresh & np.array([[book.kind != "best"] for book in books])
    rows = np.flatnonzero(usable.any(axis=0))
    codes[:, 0, rows] = codes[:, usable.argmax(axis=0)[rows], rows]


def _report_unsound(draft: Draft, offers: _Offers, book: Book, rows: Flags, prices: Floats) -> None:
    picks = "/".join(filter(None, offers.market))
    odds = f"the {'closing ' * offers.closing}{picks} odds" + f" of {book.name}" * (book is not OWN)
    column = OddsColumn(book, offers.market[0], offers.closing).name
    totals, gaps = book_total(prices), np.isnan(prices[0] + prices[2])
    draft.report(
        "value", "incomplete odds", column, rows & gaps, lambda _: f"{odds} are incomplete"
    )
    draft.report(
        "value",
        "odds that do not add up, and so are no market",
        column,
        rows & ~gaps,
        lambda row: f"{odds} add up to {totals[row]:.0%}",
    )


def _retire_closing(draft: Draft, offers: _Offers, only_odds: bool) -> None:
    """Keep just the chosen closing odds; or, if a file has no others, treat them as its odds."""
    if only_odds:
        draft.closing_only.add(offers.market)
    for name in offers.columns:
        odds = odds_column(name)
        if odds and name in draft.columns and (only_odds or odds.book is not OWN):
            codes = draft.columns.pop(name)
            if only_odds:
                draft.columns[odds._replace(closing=False).name] = codes
