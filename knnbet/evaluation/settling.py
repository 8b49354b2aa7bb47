"""How each of a user's bets turned out, what it made, and what it was worth at the close."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, groups
from knnbet.betting.payoffs import Payoff, can_push, market_name
from knnbet.evaluation.bet_matching import Placing
from knnbet.evaluation.ledger import Account, Bets, Ledger
from knnbet.features import markets
from knnbet.forecast.closing import at_close, with_late_odds_as_close
from knnbet.forecast.targets import event_of
from knnbet.matches.books import OWN, PRICES, book_named
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories
from knnbet.matches.names import STATUS
from knnbet.matches.spelling import folded
from knnbet.matches.table import History, Matches
from knnbet.pricing.offers import Terms

VOID, OPEN = "void", "open"
#: By the bettor's points, in quarters: 0 for a loss and 1 for a win.
OUTCOMES = ("lost", "half lost", "push", "half won", "won")
_VOID_STATUSES = ("void", "voided", "cancelled", "lapsed")
_HALF_WITHIN = 0.05


@dataclass(frozen=True)
class Settled:
    """Every bet in the order given. In the `ledger`, one that is void or open has no stake.

    `assumed` marks those whose commission is a guess, because their book is not known.
    """

    ledger: Ledger
    placing: Placing
    outcomes: Texts
    books: Categories
    assumed: Flags
    notes: Texts


def settle_bets(history: History, listed: Matches, terms: Terms) -> Settled:
    placing, stakes = Placing.of(history, listed), listed.numbers("stake")
    books = _books(listed)
    is_known = books.where(book_named)
    at_bookmaker = is_known & ~books.where(lambda name: book_named(name) in markets.EXCHANGES)
    rates, assumed = terms.commission.rate(at_bookmaker, listed.numbers("commission"))
    bets = Bets(listed.numbers("laid") == 1, listed.numbers("price"), rates)
    before_commission = replace(bets, commission=np.zeros(len(listed)))

    by_history, paid = _points(history, placing), listed.numbers("paid")
    is_paid = ~np.isnan(paid)
    by_account = _points_paid(before_commission, paid / stakes, placing.selections)
    points = np.where(is_paid, by_account, by_history)
    status = np.where(placing.rows == NONE, "", history.texts(STATUS)[placing.rows])
    is_void = listed.categories("stated").where(lambda text: text.lower() in _VOID_STATUSES)
    is_void = np.where(is_paid, paid == 0, is_void | (status == VOID))
    is_void &= by_history != Payoff(0.0, 1.0).points
    counts = ~np.isnan(points) & ~is_void
    outcome = Payoff.of_points(points)
    gross = np.where(is_paid, paid, stakes * before_commission.ev(outcome))
    profits = _after_commission(np.where(counts, gross, 0), rates, _markets(listed, placing, books))

    differs = counts & ~np.isnan(by_history) & (points != by_history)
    forecast = Payoff(*(_shares(listed.numbers(name)) for name in ("probability", "push")))
    may_close = counts & ~np.isnan(by_history) & ~placing.in_play & ~differs
    close = _close(history, placing, may_close, forecast.push)
    push = np.nan_to_num(np.where(np.isnan(forecast.push), close.push, forecast.push))

    quarters = np.nan_to_num(4 * np.where(bets.laid, 1 - points, points)).astype(int)
    outcomes = np.select([is_void, ~counts], [VOID, OPEN], np.array(OUTCOMES, object)[quarters])
    notes = [
        (is_void, "the stake was returned"),
        (placing.reasons != "", placing.reasons),
        (status == "postponed", "the match was postponed"),
        (~history.played[placing.rows], "the history has no result for this match yet"),
        (np.isnan(by_history), "the history lacks the score that settles this bet"),
        (differs, "Betfair's result counts, but the history's differs"),
        (placing.in_play, "placed in play"),
        (np.isnan(close.win), "the history has no fair closing price for this bet"),
    ]
    account = Account(placing.matches, placing.in_history, profits)
    stakes, forecast = np.where(counts, stakes, 0), Payoff(forecast.win, push)
    return Settled(
        Ledger(bets, stakes, forecast, outcome, close, listed.days, account),
        placing,
        outcomes,
        books,
        assumed & ~is_known,
        np.select([rows for rows, _ in notes], [np.array(text, object) for _, text in notes], ""),
    )


def _shares(values: Floats) -> Floats:
    return np.where((values >= 0) & (values < 1), values, np.nan)


def _books(listed: Matches) -> Categories:
    """Each book under one spelling. A sheet names the column of a price that is nobody's."""
    spellings: dict[str, str] = {}

    def spelt(name: str) -> str:
        if book := book_named(name):
            return book.name
        return "" if name in PRICES else spellings.setdefault(folded(name), name)

    return listed.categories("book").relabelled(spelt)


def _points(history: History, placing: Placing) -> Floats:
    points = np.full(len(placing.rows), np.nan)
    for code, bets in groups(np.where(placing.rows == NONE, 0, placing.in_history.codes)):
        if selection := placing.in_history.labels[code]:
            points[bets] = event_of(selection).outcomes(history)[placing.rows[bets]]
    return points


def _points_paid(bets: Bets, made: Floats, selections: Categories) -> Floats:
    """How the selection did, going by what each unit staked on it or against it made."""
    share = np.where(made > 0, made / bets.gain, made / bets.liability)
    is_half = selections.where(can_push) & (abs(abs(share) - 0.5) < _HALF_WITHIN)
    own: Floats = (1 + np.sign(share) * np.where(is_half, 0.5, 1)) / 2
    points: Floats = np.where(bets.laid, 1 - own, own)
    return points


def _markets(listed: Matches, placing: Placing, books: Categories) -> Ints:
    """A number for each market of each match at each book. Betfair names its own markets."""
    ours = placing.in_history.relabelled(lambda selection: selection and market_name(selection))
    market = np.where(listed.filled("exported"), -listed.identity("market"), ours.codes)
    parts = [placing.matches, books.codes, market - market.min()]
    labels = np.ravel_multi_index(parts, [part.max() + 1 for part in parts])
    return np.unique(labels, return_inverse=True)[1]


def _after_commission(gross: Floats, rates: Floats, market: Ints) -> Floats:
    """Commission is on a market's net winnings, and its winning bets share it in proportion."""
    winnings = np.maximum(gross, 0)
    net, won = np.maximum(np.bincount(market, gross), 0), np.bincount(market, winnings)
    profits: Floats = gross - rates * winnings * (net / np.where(won > 0, won, 1))[market]
    return profits


def _close(
    history: History, placing: Placing, wanted: Flags, forecast_push: Floats
) -> Payoff[Floats]:
    win, push = np.full(len(wanted), np.nan), np.zeros(len(wanted))
    is_late = markets.is_late(history)[placing.rows]
    for closes, among in ((history, wanted), (with_late_odds_as_close(history), wanted & is_late)):
        bets = np.flatnonzero(among & np.isnan(win))
        rows, names = placing.rows[bets], placing.in_history[bets]
        selections = {name: names.where(name.__eq__) for name in sorted(names.used)}
        if selections:
            close = at_close(closes, rows, selections, forecast_push[bets])
            win[bets], push[bets] = close.win, close.push
        for name, own in selections.items():  # A price with no other side still holds its margin.
            is_lone = np.isnan(markets.fair(closes, OWN, name, closing=True))
            is_lone &= ~np.isnan(markets.closing(closes, name))
            win[bets[own & is_lone[rows]]] = np.nan
    return Payoff(win, push)
