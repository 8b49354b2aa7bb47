"""A stake for each bet that earns one. The bets on one match are staked together."""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Floats, Ints, Table, groups, rows_of
from knnbet.betting.payoffs import can_push, market_name, payoff
from knnbet.betting.stakes import Staking, joint_kelly
from knnbet.betting.value import Bet
from knnbet.forecast.notes import Note, Remark, joined_notes, notes_column
from knnbet.matches.table import Fixtures
from knnbet.pricing.choosing import same_bets

_BATCH = 2_000  # Matches whose stakes are solved for at once.
_TILTS = 4


def with_stakes(
    table: Table, fixtures: Fixtures, staking: Staking, grids_of: Callable[[Ints], Floats]
) -> Table:
    """A sheet's table with a stake on each row. A bet that is listed twice is staked once.

    `grids_of` gives some fixtures' scorelines.
    """
    matches, earns = table["_match"], table["_earns_a_stake"]
    rows = np.flatnonzero(earns)
    rows = rows[np.lexsort((-table["ev"][rows], matches[rows]))]
    bets = [matches[rows], same_bets(table["_selection"][rows]), table["side"][rows] == "lay"]
    rows = rows[np.sort(np.unique(bets, axis=1, return_index=True)[1])]

    wanted, chosen = np.zeros(len(matches)), np.isin(np.arange(len(matches)), rows)
    kelly, days = (
        _kelly(rows_of(table, rows), matches[rows], grids_of),
        fixtures.days[table["_fixture"]],
    )
    liability = _cautious_bet(table).liability
    wanted[rows] = staking.stakes(kelly, liability[rows], matches[rows], days[rows])
    placed = (wanted > 0) & (wanted >= staking.min_stake)
    has_other_bet = np.bincount(matches, placed)[matches] > placed
    covered = (
        chosen
        & (wanted == 0)
        & (has_other_bet | np.isin(np.arange(len(matches)), rows[kelly == 0]))
    )
    notes = [
        Note.where(earns & ~chosen, Remark.STAKED_ELSEWHERE),
        Note.where(covered, Remark.COVERED),
        Note.where(placed & has_other_bet, Remark.STAKED_TOGETHER),
        Note.where(chosen & ~placed & ~covered, Remark.STAKE_TOO_SMALL, wanted, staking.min_stake),
    ]
    words = table["_notes"] + notes_column(notes, len(matches))
    return table | {
        "stake": np.where(placed, wanted, 0),
        "liability": np.where(placed, wanted * liability, 0),
        "expected_profit": np.where(placed, wanted * table["ev"], 0),
        "note": joined_notes(words),
        "_notes": words,
    }


def _cautious_bet(table: Table) -> Bet[Floats]:
    return Bet(table["side"], table["price"], table["_cautious_rate"])


def _fair(table: Table) -> Floats:
    fair: Floats = table["probability"] / (1 - table["push"])
    return fair


def _kelly(bets: Table, matches: Ints, grids_of: Callable[[Ints], Floats]) -> Floats:
    """The full Kelly share of each of some bets, which come by match with the best EV first.

    Where there are no scorelines to say how a match's bets go together, only the best is staked.
    """
    _, firsts, counts = np.unique(matches, return_index=True, return_counts=True)
    kelly = np.zeros(len(matches))
    kelly[firsts] = _cautious_bet(bets).kelly(_fair(bets))[firsts]
    pushes = np.array([can_push(s) for s in bets["_selection"][firsts]], bool)
    needs_scores = (counts > 1) | pushes
    for count, alike in groups(counts[needs_scores]):
        for some in np.array_split(firsts[needs_scores][alike], len(alike) // _BATCH + 1):
            grids = grids_of(bets["_fixture"][some])
            known = ~np.isnan(grids[:, 0, 0])
            places = some[known, None] + np.arange(count)
            if known.any():
                kelly[places] = _together(rows_of(bets, places), grids[known])
    return kelly


def _together(bets: Table, grids: Floats) -> Floats:
    """The columns have shape (matches, bets), and `grids` (matches, home goals, away goals)."""
    scores = np.indices(grids.shape[1:], float).reshape(2, -1)
    chances, bet, fair = grids.reshape(len(grids), 1, -1), _cautious_bet(bets), _fair(bets)
    names, place = np.unique(bets["_selection"], return_inverse=True)
    paid, place = [payoff(name, *scores) for name in names], place.reshape(fair.shape)
    wins, loses = np.array([p.win for p in paid])[place], np.array([p.loss for p in paid])[place]
    # A price's own news has moved each bet from the grid, so the grid is tilted to meet them. Two
    # bets may ask what no grid can give, and then their prices make up the rest.
    odds = fair / (1 - fair)
    for its in list(range(odds.shape[1])) * _TILTS:
        win, loss = wins[:, its, None], loses[:, its, None]
        short_by = odds[:, its, None] / _odds_on(chances, win, loss)
        chances = chances * short_by[..., None] ** ((win - loss) / 2)
    chances /= chances.sum(axis=-1, keepdims=True)
    price = (1 + (bet.price - 1) * odds / _odds_on(chances, wins, loses))[..., None]
    returns = (wins * (price - 1) - loses) / np.where(bet.laid[..., None], 1 - price, 1)
    market = np.unique([market_name(name) for name in names], return_inverse=True)[1][place]
    book = np.unique(bets["book"], return_inverse=True)[1].reshape(fair.shape)
    return joint_kelly(chances[:, 0], returns, bet.commission, book * len(names) + market)


def _odds_on(chances: Floats, wins: Floats, loses: Floats) -> Floats:
    odds: Floats = (wins * chances).sum(axis=-1) / (loses * chances).sum(axis=-1)
    return odds
