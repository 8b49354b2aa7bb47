"""What would make a bet's money wrong: a doubtful price, an awarded score or a second copy."""

from collections import defaultdict

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.payoffs import Payoff
from knnbet.betting.selections import kind_of_bet, same_bet
from knnbet.evaluation.bet_matching import Placing
from knnbet.matches.books import OWN, book_named
from knnbet.matches.columns import Categories
from knnbet.matches.days import seasons, stamps
from knnbet.matches.names import GOALS, HALF_GOALS
from knnbet.matches.table import History, Matches

# A price is far off if its odds are this many times the close's, or the other way round. Long
# prices have wide margins, so it must also be out by these points or promise twice the stake.
_FAR_RATIO, _FAR_POINTS = 3.0, 0.1
_USUAL_CHANCE, _USUAL_SCORE_CHANCE = 0.4, 0.02


def _odds_ratio(prices: Floats, chances: Floats) -> Floats:
    """How many times longer or shorter the odds are than fair ones."""
    chances = np.clip(chances, 1e-9, 1 - 1e-9)
    ratio = (prices - 1) * chances / (1 - chances)
    return np.maximum(ratio, 1 / ratio)


def is_far_off(prices: Floats, close: Payoff[Floats]) -> Flags:
    fair = close.win / (1 - close.push)
    matters = (abs(fair - 1 / prices) > _FAR_POINTS) | (fair * prices > 2)
    return (_odds_ratio(prices, fair) > _FAR_RATIO) & matters


def checked_prices(bets: Matches, selections: Categories, chances: Floats) -> tuple[Floats, Texts]:
    """The decimal prices, and each row's fault.

    An unsigned 150 is read in the way that is nearer to the bet's chance. It is American only
    among other American prices, since it may as well be a mistyped 1.50.
    """
    decimal, american, faults = bets.numbers("price"), bets.numbers("american"), bets.texts("fault")
    is_score = selections.where(lambda selection: kind_of_bet(selection) == "score")
    usual = np.where(is_score, _USUAL_SCORE_CHANCE, _USUAL_CHANCE)
    chances = np.where(np.isnan(chances), usual, chances)
    is_american = _odds_ratio(american, chances) < _odds_ratio(decimal, chances)
    in_doubt = is_american & ~bets.filled("among_american") & (faults == "")
    for row in np.flatnonzero(in_doubt).tolist():
        faults[row] = (
            f"{_where(bets, row)}: {decimal[row]:g} could be decimal or American odds. "
            f"Write {decimal[row] - 1:g}/1 or +{decimal[row]:g}"
        )
    return np.select([in_doubt, is_american], [np.nan, american], decimal), faults


def _where(bets: Matches, row: int) -> str:
    return f"{bets.text('file', row)}, line {bets.numbers('row')[row]:.0f}"


def may_be_awarded(history: History) -> Flags:
    """Wins to nil with no half-time score, in a league and season that mostly have one.

    That is the only sign that football-data.co.uk gives.
    """
    has_half, played = history.filled(HALF_GOALS[0]), history.played
    season = stamps(history.identity("league"), seasons(history.days))
    season = np.unique(season, return_inverse=True)[1]
    is_usual = 2 * np.bincount(season, has_half & played) > np.bincount(season, played)
    home, away = map(history.numbers, GOALS)
    awarded: Flags = is_usual[season] & ~has_half & (home * away == 0) & (home != away)
    return awarded


def copy_notes(bets: Matches, placing: Placing, books: Categories, prices: Floats) -> Texts:
    """For a bet that another file has too, where that is. The one that says what it paid stays.

    Each bet stands for at most one in each other file, so two alike in one file are two bets.
    """
    notes, tables = repeated("", len(bets)), bets.numbers("table").tolist()
    if len(set(tables)) == 1:
        return notes
    selections = placing.in_history.relabelled(same_bet).texts()
    names = np.where(selections == "", bets.texts("target"), selections)
    figures = (prices.round(2), bets.numbers("stake").round(2), bets.numbers("laid"))
    facts = list(zip(placing.matches.tolist(), names, *(x.tolist() for x in figures), strict=True))
    ids = np.where(bets.filled("exported"), bets.texts("bet_id"), "")
    named = books.relabelled(lambda name: "" if _is_no_account(name) else name).texts()

    kept: dict[object, list[int]] = defaultdict(list)
    seen_in: dict[int, set[float]] = {}
    order = np.lexsort([~bets.filled(name) for name in ("stated", "paid", "exported")])
    for row in order[~np.isnan(prices[order])].tolist():
        for other in kept[facts[row]]:
            differs = any(x[row] and x[other] and x[row] != x[other] for x in (ids, named))
            if tables[row] not in seen_in[other] and not differs:
                notes[row] = f"a copy of the bet in {_where(bets, other)}"
                seen_in[other].add(tables[row])
                break
        else:
            kept[facts[row]].append(row)
            seen_in[row] = {tables[row]}
    return notes


def _is_no_account(name: str) -> bool:
    """A sheet's price may be the market's, the average or the best, which is some book's."""
    book = book_named(name)
    return book is not None and (book is OWN or book.kind in ("average", "best"))
