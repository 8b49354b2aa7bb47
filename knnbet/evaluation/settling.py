"""How each of a user's bets turned out, what it made, and what it was worth at the close."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, groups
from knnbet.betting.payoffs import Payoff, can_push, is_goal_total, market_name
from knnbet.betting.selections import handicap_of
from knnbet.betting.value import Bet
from knnbet.evaluation.bet_checks import checked_prices, copy_notes, is_far_off, may_be_awarded
from knnbet.evaluation.bet_matching import Placing
from knnbet.evaluation.ledger import Account, Ledger
from knnbet.features import markets
from knnbet.features.price_board import with_snapshot_closes
from knnbet.forecast.closing import at_close, with_late_odds_as_close
from knnbet.forecast.targets import event_of
from knnbet.matches.books import OWN, PRICES, UNREADABLE, book_named, is_exchange
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories, as_categories, chosen
from knnbet.matches.names import STATUS
from knnbet.matches.spelling import folded
from knnbet.matches.table import History, Matches
from knnbet.pricing.offers import Terms
from knnbet.reading.bet_results import CASHED_OUT, VOID

OPEN, COPY = "open", "copy"
#: By the bettor's points, in quarters: 0 for a loss and 1 for a win.
OUTCOMES = ("lost", "half lost", "push", "half won", "won")
DIFFERS = "your list's result counts, but the history's score differs"
FAR_OFF = "the price is too far from the close to be judged by it. Check it"
_AWARDED = (
    "the history has no half-time score for this match, so its result may have been awarded. "
    "Put what your book did in a status column"
)
_PUSH, _HALF_WITHIN = 0.5, 0.05


@dataclass(frozen=True)
class Settled:
    """Every bet in the order given. In the `ledger`, one that is not counted has no stake.

    `assumed` marks those whose commission is a guess, because their book is not known.
    """

    ledger: Ledger
    placing: Placing
    outcomes: Texts
    books: Categories
    assumed: Flags
    notes: Texts


def settle_bets(history: History, listed: Matches, terms: Terms) -> Settled:
    """What the list says happened comes first, and the history's score second."""
    placing, stakes = Placing.of(history, listed), listed.numbers("stake")
    books, laid = _books(listed), listed.numbers("laid") == 1
    is_known = books.where(book_named)
    at_exchange = books.where(is_exchange)
    # The user may have corrected a sheet's book, and left the rate that it assumed.
    rates = listed.numbers("commission")
    rates = np.where(at_exchange & (rates == listed.numbers("assumed_commission")), np.nan, rates)
    rates, assumed = terms.commission.rate(is_known & ~at_exchange, rates)
    is_awarded = (placing.rows != NONE) & may_be_awarded(history)[placing.rows]
    by_score = np.where(is_awarded, np.nan, _points(history, placing))
    by_score = np.where(laid, 1 - by_score, by_score)

    forecast = Payoff(*(_shares(listed.numbers(name)) for name in ("probability", "push")))
    is_early = ~placing.in_play & ~placing.may_be_in_play
    close = _close(history, placing, ~np.isnan(by_score) & is_early, forecast.push)
    chances = np.where(np.isnan(forecast.win), close.win, forecast.win)
    prices, faults = checked_prices(listed, placing.selections, chances)
    is_far = is_far_off(prices, close)
    copies = copy_notes(listed, placing, books, np.where(faults == "", prices, np.nan))
    bets = Bet(np.where(laid, "lay", "back"), prices, np.where(rates == UNREADABLE, np.nan, rates))
    before_commission = replace(bets, commission=np.zeros(len(listed)))

    paid, stated = listed.numbers("paid"), listed.texts("stated")
    points = _points_said(listed, before_commission, placing.selections, by_score)
    differs = np.sign(points - _PUSH) * np.sign(by_score - _PUSH) < 0
    differs |= (stated == "push") & (abs(by_score - _PUSH) > 0)
    is_cashed, status = stated == CASHED_OUT, _statuses(history, placing.rows)
    is_void = (stated == VOID) | ((points == _PUSH) & (stated == ""))
    is_void |= np.isnan(points) & (status == VOID) & ~is_cashed
    is_void &= by_score != _PUSH
    points = np.where(np.isnan(points) & ~is_cashed, by_score, points)
    outcomes = np.select(
        [copies != "", faults != "", is_void, np.isnan(points), is_cashed],
        [COPY, OPEN, VOID, OPEN, CASHED_OUT],
        np.array(OUTCOMES, object)[np.nan_to_num(4 * points).astype(int)],
    )
    counts = ~np.isin(outcomes, (COPY, OPEN, VOID))

    outcome = Payoff.of_points(np.where(laid, 1 - points, points))
    gross = stakes * before_commission.ev(outcome.win, outcome.push)
    gross = np.where(listed.filled("free"), np.maximum(gross, 0), gross)
    gross = np.where(counts, np.where(np.isnan(paid), gross, paid), 0)
    is_net = ~np.isnan(paid) & ~listed.filled("exported")
    charged = np.where(is_net | ~counts, 0, rates)
    profits = _after_commission(gross, charged, _markets(listed, placing, books))

    notes = [
        (copies != "", copies),
        (faults != "", faults),
        (is_void, "the stake was returned"),
        (is_cashed & np.isnan(paid), "it was cashed out, and the list does not say for how much"),
        (placing.reasons != "", placing.reasons),
        (status == "postponed", "the match was postponed"),
        (~history.played[placing.rows], "the history has no result for this match yet"),
        (is_awarded, _AWARDED),
        (np.isnan(by_score), "the history lacks the score that settles this bet"),
        (differs & ~is_cashed, DIFFERS),
        (placing.in_play, "placed in play"),
        (placing.may_be_in_play, "it may have been placed in play: the history has no kick-off"),
        (is_far, FAR_OFF),
        (np.isnan(close.win), "the history has no fair closing price for this bet"),
    ]
    push = np.nan_to_num(np.where(np.isnan(forecast.push), close.push, forecast.push))
    is_unjudged = is_far | np.isin(outcomes, (COPY, OPEN))
    close = Payoff(np.where(is_unjudged, np.nan, close.win), close.push)
    account = Account(placing.matches, placing.in_history, profits)
    stakes = np.where(counts, stakes, 0)
    forecast = Payoff(np.where(is_far, np.nan, forecast.win), push)
    return Settled(
        Ledger(bets, stakes, forecast, outcome, close, placing.days, account),
        placing,
        outcomes,
        books,
        assumed & ~is_known & ~is_net,
        np.select([rows for rows, _ in notes], [np.array(text, object) for _, text in notes], ""),
    )


def _statuses(history: History, rows: Ints) -> Texts:
    return np.where(rows == NONE, "", history.texts(STATUS)[rows])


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


def _points_said(
    listed: Matches, bets: Bet[Floats], selections: Categories, by_score: Floats
) -> Floats:
    """The bettor's points by the list's own money or status, or NaN if it has neither."""
    words = {word: quarters / 4 for quarters, word in enumerate(OUTCOMES)} | {VOID: _PUSH}
    by_word = listed.categories("stated").read(lambda word: words.get(word, np.nan))
    is_half_of_it = (by_word % 1 == 0) & (abs(by_word - by_score) == 0.25)
    by_word = np.where(is_half_of_it, by_score, by_word)
    made = listed.numbers("paid") / listed.numbers("stake")
    share = np.where(made > 0, made / bets.gain, made / bets.liability)
    is_half = selections.where(can_push) & (abs(abs(share) - 0.5) < _HALF_WITHIN)
    by_money = (1 + np.sign(share) * np.where(is_half, 0.5, 1)) / 2
    by_money[(made == 0) & listed.filled("free")] = 0
    return np.where(np.isnan(by_money) | ((made == 0) & ~np.isnan(by_word)), by_word, by_money)


def _markets(listed: Matches, placing: Placing, books: Categories) -> Ints:
    """A number for each market of each match at each book. An export names its own markets."""
    selections = placing.in_history
    ours = selections.relabelled(lambda selection: selection and market_name(selection))
    at_betfair = books.where(lambda name: name == "Betfair") & ~listed.filled("no_draw")
    ours = as_categories(chosen(at_betfair, selections.relabelled(_betfair_market), ours))
    market = np.where(listed.filled("exported"), -listed.identity("market"), ours.codes)
    parts = [placing.matches, books.codes, market - market.min()]
    labels = np.ravel_multi_index(parts, [part.max() + 1 for part in parts])
    return np.unique(labels, return_inverse=True)[1]


def _betfair_market(selection: str) -> str:
    """Betfair has every handicap in one market, and every whole or quarter total in another."""
    if handicap_of(selection):
        return "handicaps"
    is_goal_line = selection and is_goal_total(selection) and can_push(selection)
    return "goal lines" if is_goal_line else selection and market_name(selection)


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
    history = with_snapshot_closes(history, placing.rows[wanted])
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
