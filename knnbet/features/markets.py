"""What the odds say: probabilities with the margin removed."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import book_total, expit, is_sound, logit, remove_margin
from knnbet.matches.books import BOOKS, OWN, Book, Market, OddsColumn, market_of
from knnbet.matches.days import day_of
from knnbet.matches.table import History, Matches, remembered

EXCHANGE, SHARP, BEST, BET365 = (BOOKS[prefix] for prefix in ("bfe", "ps", "max", "b365"))

# A larger move or gap on the logit scale is likelier a typo than a fact, and is clipped to these.
_WIDEST_MOVE, WIDEST_GAP = 1.0, 0.5
_BEST_TOTAL_WITHIN = 0.1


@dataclass(frozen=True)
class Quote:
    """The market on one selection. `lone` marks a single price that had to be read as fair."""

    probability: Floats
    lone: Flags


def prices(matches: Matches, book: Book, selection: str, closing: bool = False) -> Floats:
    return matches.numbers(OddsColumn(book, selection, closing).name)


def has_prices(matches: Matches, book: Book, selection: str | None) -> bool:
    return bool(selection and matches.find(OddsColumn(book, selection).name))


@remembered
def _fair_book(matches: Matches, book: Book, market: Market, closing: bool) -> Floats:
    offered = np.array([prices(matches, book, selection, closing) for selection in market])
    if book is BEST:  # The best of many books rightly adds up to a little under 100%.
        usable = ~np.isnan(offered[0] + offered[2]) & (
            abs(book_total(offered) - 1) < _BEST_TOTAL_WITHIN
        )
    else:
        usable = is_sound(offered, book.highest_total)
    rows = np.flatnonzero(usable & (matches.days < day_of(book.stale_from)))
    fair = np.full(offered.shape, np.nan)
    fair[:, rows] = remove_margin(offered.take(rows, axis=1))
    return fair


def fair(matches: Matches, book: Book, selection: str, closing: bool = False) -> Floats:
    """One book's probability of a selection, or NaN where that book is not sound."""
    market = market_of(selection)
    probability: Floats = _fair_book(matches, book, market, closing)[market.index(selection)]
    return probability


@remembered
def quote(matches: Matches, selection: str) -> Quote:
    """The bookmakers' probability, moved half way to the exchange's where that has a sound book."""
    books, exchange = fair(matches, OWN, selection), fair(matches, EXCHANGE, selection)
    probability, lone = _or_lone_price(matches, books, selection, closing=False)
    both = np.flatnonzero(~np.isnan(books + exchange))
    probability[both] = expit((logit(books[both]) + logit(exchange[both])) / 2)
    return Quote(probability, lone)


@remembered
def closing(history: History, selection: str) -> Floats:
    """The fair closing probability. Only a History has one: Fixtures never hold closing odds."""
    books = fair(history, OWN, selection, closing=True)
    probability, lone = _or_lone_price(history, books, selection, closing=True)
    # A lone price still holds its margin, so it can be compared only with another.
    return np.where(lone == quote(history, selection).lone, probability, np.nan)


def _or_lone_price(
    matches: Matches, books: Floats, selection: str, closing: bool
) -> tuple[Floats, Flags]:
    price = prices(matches, OWN, selection, closing)
    lone = np.isnan(books) & ~np.isnan(price)
    return np.where(lone, 1 / price, books), lone


@remembered
def moves(history: History, selection: str) -> Floats:
    """How far each price moved by kick-off, on the logit scale."""
    move = logit(closing(history, selection)) - logit(quote(history, selection).probability)
    return np.clip(move, -_WIDEST_MOVE, _WIDEST_MOVE)


def expected_points(matches: Matches, closing: bool = False) -> Floats:
    """What the market expected of the home side, counting a win as 1 and a draw as a half."""
    draw = np.nan_to_num(fair(matches, OWN, "draw", closing))
    return fair(matches, OWN, "home", closing) + draw / 2


def gap(matches: Matches, book: Book, selection: str) -> Floats:
    """How much likelier one book thinks the selection than the market does, on the logit scale."""
    difference = logit(fair(matches, book, selection)) - logit(
        quote(matches, selection).probability
    )
    return np.clip(np.nan_to_num(difference), -WIDEST_GAP, WIDEST_GAP)
