"""What the odds say: probabilities with the margin removed."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import book_total, expit, is_sound, logit, remove_margin
from knnbet.betting.payoffs import payoff
from knnbet.betting.selections import handicap_of
from knnbet.matches.books import (
    BOOKS,
    HANDICAP,
    HANDICAP_CLOSE,
    HANDICAP_MARKET,
    OWN,
    RESULT_MARKET,
    Book,
    Market,
    OddsColumn,
    market_of,
    odds_columns,
)
from knnbet.matches.events import by_line
from knnbet.matches.table import History, Matches, cached_on_table
from knnbet.matches.timing import is_marked

AVERAGE, SHARP, BEST, BET365 = (BOOKS[prefix] for prefix in ("avg", "ps", "max", "b365"))
EXCHANGES = [book for book in BOOKS.values() if book.kind == "exchange"]

USUAL_TOTAL = 1.06  # What a bookmaker's prices usually add up to.

# A larger move or gap on the logit scale is likelier a typo than a fact, and is clipped to these.
_WIDEST_MOVE, _WIDEST_GAP = 1.0, 0.5
_BEST_TOTAL_WITHIN = 0.1
_BOOKS_AT_ONCE = 4096  # Few enough to stay in the processor's cache.
_HANDICAP_WEIGHT = 0.5  # Its say on the result, beside the market on the result itself.
_WIDEST_HANDICAP_GAP = 0.3  # As a share of the outsider's chance. Beyond it, the line is wrong.


@dataclass(frozen=True)
class Quote:
    """What the listed books say of one selection. A probability is NaN without a sound book."""

    probability: Floats
    lone: Flags  # Where there was only a single price, whose margin is still in it.
    books: Floats  # The bookmakers' probability,
    price: Floats  # and their price.

    @property
    def fair(self) -> Floats:
        return self.less_margin(self.probability)

    def less_margin(self, probability: Floats) -> Floats:
        return np.where(self.lone, probability / USUAL_TOTAL, probability)


def is_late(matches: Matches) -> Flags:
    return is_marked(matches, "late")


def prices(matches: Matches, book: Book, selection: str, closing: bool = False) -> Floats:
    """A handicap's are in its own column, or in that of the matches whose main line it is."""
    own = matches.numbers(OddsColumn(book, selection, closing).name)
    if not (handicap := handicap_of(selection)):
        return own
    side, line = handicap
    is_main = matches.numbers(HANDICAP_CLOSE if closing else HANDICAP) == line
    return np.where(is_main & np.isnan(own), prices(matches, book, f"{side}_ah", closing), own)


@cached_on_table
def has_prices(matches: Matches, book: Book, selection: str | None, closing: bool = False) -> bool:
    """Whether there is a column for a selection, or for a handicap a price on that line."""
    if selection and handicap_of(selection):
        return not np.isnan(prices(matches, book, selection, closing)).all()
    return bool(selection and matches.find(OddsColumn(book, selection, closing).name))


def priced_selections(matches: Matches, closing: bool = False) -> list[str]:
    """The selections that some book has a price for, with each handicap by its line."""
    columns = odds_columns(tuple(matches.columns)).items()
    named = (
        o.selection for name, o in columns if o.closing == closing and matches.filled(name).any()
    )
    line_column = HANDICAP_CLOSE if closing else HANDICAP
    return list(
        dict.fromkeys(
            s for name in dict.fromkeys(named) for s in by_line(matches, name, line_column)
        )
    )


@cached_on_table
def _fair_book(matches: Matches, book: Book, market: Market, closing: bool) -> Floats:
    if not has_prices(matches, book, market[0], closing):
        return np.broadcast_to(np.nan, (len(market), len(matches)))
    offered = np.array([prices(matches, book, selection, closing) for selection in market])
    rows = np.flatnonzero(~np.isnan(offered[0] + offered[2]))
    whole = offered.take(rows, axis=1)
    if book is BEST:  # The best of many books rightly adds up to a little under 100%.
        rows = rows[abs(book_total(whole) - 1) < _BEST_TOTAL_WITHIN]
    else:
        rows = rows[is_sound(whole, book.highest_total)]
    fair = np.full(offered.shape, np.nan)
    for start in range(0, len(rows), _BOOKS_AT_ONCE):
        some = rows[start : start + _BOOKS_AT_ONCE]
        fair[:, some] = remove_margin(offered.take(some, axis=1))
    return fair


def fair(matches: Matches, book: Book, selection: str, closing: bool = False) -> Floats:
    """One book's probability of a selection, or NaN where that book is not sound."""
    market = market_of(selection)
    probability: Floats = _fair_book(matches, book, market, closing)[market.index(selection)]
    return probability


@cached_on_table
def quote(matches: Matches, selection: str) -> Quote:
    """The market's odds, or Pinnacle's once they are late, and the first sound exchange's."""
    books, price = fair(matches, OWN, selection), prices(matches, OWN, selection)
    is_sharp = is_late(matches)
    if is_sharp.any():
        sharp = fair(matches, SHARP, selection)
        is_sharp &= ~np.isnan(sharp)
        books = np.where(is_sharp, sharp, books)
        price = np.where(is_sharp, prices(matches, SHARP, selection), price)
    exchange = np.broadcast_to(np.nan, len(matches))
    for book in EXCHANGES:
        if has_prices(matches, book, selection):
            rows = np.isnan(exchange)
            exchange = np.where(rows, fair(matches, book, selection), exchange)
    both = blend(books, exchange)
    lone = np.isnan(both) & ~np.isnan(price)
    probability = np.where(lone, 1 / price, both)
    return Quote(probability, lone, books, price)


def whole(matches: Matches, selection: str) -> Floats:
    """A selection's probability where it has a whole market, and otherwise NaN."""
    listed = quote(matches, selection)
    return np.where(listed.lone, np.nan, listed.probability)


@cached_on_table
def handicap_lean(matches: Matches) -> Floats:
    """How much of the away side's chance a handicap of half a goal or less gives the home side.

    Beside the draw's chance such a line is a second market on the result.
    """
    total, count = np.zeros((2, len(matches)))
    for selection in ("home-0.5", "home-0.25", "home+0", "home+0.25", "home+0.5"):
        if has_prices(matches, OWN, selection):
            home, draw, away = (quote(matches, pick).probability for pick in RESULT_MARKET)
            line, on_a_draw = quote(matches, selection), payoff(selection, 0.0, 0.0)
            gap = line.probability * (1 - on_a_draw.push * draw) - on_a_draw.win * draw - home
            is_heard = ~line.lone & (abs(gap) < np.minimum(home, away) * _WIDEST_HANDICAP_GAP)
            total, count = total + np.where(is_heard, gap, 0), count + is_heard
    lean: Floats = total / np.maximum(count, 1) * _HANDICAP_WEIGHT
    return lean


def blend(books: Floats, exchange: Floats) -> Floats:
    """Half way between two probabilities on the logit scale, or whichever of them is known."""
    either, both = np.fmax(books, exchange), np.flatnonzero(~np.isnan(books + exchange))
    either[both] = expit((logit(books[both]) + logit(exchange[both])) / 2)
    return either


@cached_on_table
def closing(history: History, selection: str) -> Floats:
    """The fair closing probability: the bookmakers' and the first sound exchange's, blended.

    Only a History has one, since Fixtures never hold closing odds.
    """
    books = quote(history, selection).less_margin(_books_close(history, selection))
    exchange = np.full(len(history), np.nan)
    for book in EXCHANGES:
        if has_prices(history, book, selection, closing=True):
            exchange = np.where(np.isnan(exchange), fair(history, book, selection, True), exchange)
    is_whole = ~np.isnan(books + fair(history, OWN, selection, closing=True))
    return books if np.isnan(exchange).all() else np.where(is_whole, blend(books, exchange), books)


@cached_on_table
def _books_close(history: History, selection: str) -> Floats:
    """The fair closing probability by the one book that is trusted most.

    It counts only beside early odds of its own kind. A lone price still holds its margin, and a
    two-way book is not about the same bet as a three-way one, nor a handicap as another line.
    """
    books = fair(history, OWN, selection, closing=True)
    price = prices(history, OWN, selection, closing=True)
    lone = np.isnan(books) & ~np.isnan(price)
    alike = lone == quote(history, selection).lone
    if middle := market_of(selection)[1]:
        early, late = (np.isnan(prices(history, OWN, middle, when)) for when in (False, True))
        alike &= (early == late) | np.isnan(prices(history, OWN, selection))
    if selection in HANDICAP_MARKET:
        alike &= history.numbers(HANDICAP) == history.numbers(HANDICAP_CLOSE)
    return np.where(alike, np.where(lone, 1 / price, books), np.nan)


@cached_on_table
def moves(history: History, selection: str) -> Floats:
    """How far each price moved by kick-off, on the logit scale."""
    return _move(quote(history, selection).fair, closing(history, selection))


@cached_on_table
def book_moves(history: History, selection: str) -> Floats:
    """The same to one book's close, which is what the features that a model names are made of."""
    return _move(quote(history, selection).probability, _books_close(history, selection))


def _move(early: Floats, close: Floats) -> Floats:
    return np.clip(logit(close) - logit(early), -_WIDEST_MOVE, _WIDEST_MOVE)


def expected_points(matches: Matches, closing: bool = False) -> Floats:
    """What the market expected of the home side, counting a win as 1 and a draw as a half."""
    draw = np.nan_to_num(fair(matches, OWN, "draw", closing))
    return fair(matches, OWN, "home", closing) + draw / 2


def gap(matches: Matches, book: Book, selection: str) -> Floats:
    """How much likelier one book thinks the selection than the market does, on the logit scale."""
    difference = logit(fair(matches, book, selection)) - logit(
        quote(matches, selection).probability
    )
    return level_or_clipped(difference)


def level_or_clipped(gap: Floats, widest: float = _WIDEST_GAP) -> Floats:
    """A gap on the logit scale as a feature: 0 where it is unknown, and never wider than this."""
    return np.clip(np.nan_to_num(gap), -widest, widest)
