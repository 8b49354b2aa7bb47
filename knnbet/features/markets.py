"""What the odds say: probabilities with the margin removed."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import book_total, expit, is_sound, logit, remove_margin
from knnbet.matches.books import BOOKS, OWN, Book, Market, OddsColumn, market_of
from knnbet.matches.names import ODDS_TAKEN
from knnbet.matches.table import History, Matches, remembered

AVERAGE, SHARP, BEST, BET365 = (BOOKS[prefix] for prefix in ("avg", "ps", "max", "b365"))
EXCHANGES = [book for book in BOOKS.values() if book.kind == "exchange"]

# A larger move or gap on the logit scale is likelier a typo than a fact, and is clipped to these.
_WIDEST_MOVE, WIDEST_GAP = 1.0, 0.5
_BEST_TOTAL_WITHIN = 0.1


@dataclass(frozen=True)
class Quote:
    """What the listed books say of one selection. A probability is NaN without a sound book."""

    probability: Floats
    lone: Flags  # Where there was only a single price, which had to be read as fair.
    books: Floats  # The bookmakers' probability,
    price: Floats  # their price,
    total: Floats  # and what their book adds up to.
    is_sharp: Flags  # Where that book is Pinnacle's.
    exchange: Floats
    exchange_price: Floats


def is_late(matches: Matches, column: str = ODDS_TAKEN) -> Flags:
    late: Flags = matches.categories(column).read(lambda when: when == "late") == 1
    return late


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
    rows = np.flatnonzero(usable)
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
    """The market's odds, or Pinnacle's once they are late, and the first sound exchange's."""
    books, price = fair(matches, OWN, selection), prices(matches, OWN, selection)
    is_sharp = is_late(matches)
    if is_sharp.any():
        sharp = fair(matches, SHARP, selection)
        is_sharp &= ~np.isnan(sharp)
        books = np.where(is_sharp, sharp, books)
        price = np.where(is_sharp, prices(matches, SHARP, selection), price)
    exchange, exchange_price = np.full((2, len(matches)), np.nan)
    for book in EXCHANGES:
        if has_prices(matches, book, selection):
            rows = np.isnan(exchange)
            exchange[rows] = fair(matches, book, selection)[rows]
            exchange_price[rows] = prices(matches, book, selection)[rows]
    whole = blend(books, exchange)
    lone = np.isnan(whole) & ~np.isnan(price)
    total = book_total(np.array([prices(matches, OWN, pick) for pick in market_of(selection)]))
    probability = np.where(lone, 1 / price, whole)
    return Quote(probability, lone, books, price, total, is_sharp, exchange, exchange_price)


def blend(books: Floats, exchange: Floats) -> Floats:
    """Half way between two probabilities on the logit scale, or whichever of them is known."""
    either, both = np.fmax(books, exchange), np.flatnonzero(~np.isnan(books + exchange))
    either[both] = expit((logit(books[both]) + logit(exchange[both])) / 2)
    return either


@remembered
def closing(history: History, selection: str) -> Floats:
    """The fair closing probability. Only a History has one: Fixtures never hold closing odds.

    It counts only beside early odds of its own kind. A lone price still holds its margin, and a
    two-way book on a match that can be drawn is not about the same bet as a three-way one.
    """
    books = fair(history, OWN, selection, closing=True)
    price = prices(history, OWN, selection, closing=True)
    lone = np.isnan(books) & ~np.isnan(price)
    alike = lone == quote(history, selection).lone
    if middle := market_of(selection)[1]:
        early, late = (np.isnan(prices(history, OWN, middle, when)) for when in (False, True))
        alike &= (early == late) | np.isnan(prices(history, OWN, selection))
    return np.where(alike, np.where(lone, 1 / price, books), np.nan)


@remembered
def at_kickoff(history: History, selection: str) -> tuple[Floats, Floats]:
    """The fair probability at kick-off by an ordinary book, and by the sharpest other one."""
    late, close = is_late(history), closing(history, selection)
    average = fair(history, AVERAGE, selection, closing=True)
    soft = np.where(
        late, fair(history, OWN, selection), np.where(np.isnan(average), close, average)
    )
    sharp = np.where(late & np.isnan(close), fair(history, SHARP, selection), close)
    return soft, np.where(sharp == soft, np.nan, sharp)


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
