"""A stake for each bet that earns one. The bets on one match are staked together."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, groups
from knnbet.betting.payoffs import can_push, market_name, payoff
from knnbet.betting.stakes import Staking, joint_kelly
from knnbet.betting.value import Bet
from knnbet.forecast.notes import Note, Remark
from knnbet.matches.finding import match_numbers
from knnbet.matches.table import Fixtures
from knnbet.pricing.answers import Answers

_BATCH = 2_000  # Matches whose stakes are solved for at once.


@dataclass(frozen=True)
class Bets:
    """The rows of a sheet as bets, at the cautious rate of commission."""

    answers: Answers
    bet: Bet[Floats]
    selections: Texts
    fixture_rows: Ints
    earns_a_stake: Flags

    @property
    def fair(self) -> Floats:
        return self.answers.probability / (1 - self.answers.push)


def staked(
    bets: Bets, fixtures: Fixtures, staking: Staking, grids_of: Callable[[Ints], Floats]
) -> tuple[Answers, list[Note]]:
    """`grids_of` gives some fixtures' scorelines. A bet that is listed twice is staked once."""
    answers, matches = bets.answers, match_numbers(fixtures)[bets.fixture_rows]
    rows = np.flatnonzero(bets.earns_a_stake)
    rows = rows[np.lexsort((-answers.ev[rows], matches[rows]))]
    selection = np.unique(bets.selections[rows], return_inverse=True)[1]
    rows = rows[np.sort(np.unique([matches[rows], selection], axis=1, return_index=True)[1])]

    wanted, chosen = np.zeros(len(matches)), np.isin(np.arange(len(matches)), rows)
    kelly, days = _kelly(bets, rows, matches[rows], grids_of), fixtures.days[bets.fixture_rows]
    wanted[rows] = staking.stakes(kelly, bets.bet.liability[rows], matches[rows], days[rows])
    placed = (wanted > 0) & (wanted >= staking.min_stake)
    covered = np.isin(np.arange(len(matches)), rows[kelly == 0])
    stake = np.where(placed, wanted, 0)
    answers = replace(
        answers,
        stake=stake,
        liability=np.where(placed, stake * bets.bet.liability, 0),
        expected_profit=np.where(placed, stake * answers.ev, 0),
    )
    return answers, [
        Note.where(bets.earns_a_stake & ~chosen, Remark.STAKED_ELSEWHERE),
        Note.where(covered, Remark.COVERED),
        Note.where(placed & _shares_a_match(matches, placed), Remark.STAKED_TOGETHER),
        Note.where(chosen & ~placed & ~covered, Remark.STAKE_TOO_SMALL, wanted, staking.min_stake),
    ]


def _shares_a_match(matches: Ints, rows: Flags) -> Flags:
    shares: Flags = np.bincount(matches, rows)[matches] > 1
    return shares


def _kelly(bets: Bets, rows: Ints, matches: Ints, grids_of: Callable[[Ints], Floats]) -> Floats:
    """The full Kelly share of each bet in `rows`, which come by match with the best EV first.

    Where there are no scorelines to say how a match's bets go together, only the best is staked.
    """
    _, firsts, counts = np.unique(matches, return_index=True, return_counts=True)
    kelly = np.zeros(len(rows))
    kelly[firsts] = bets.bet.kelly(bets.fair)[rows[firsts]]
    pushes = np.array([can_push(s) for s in bets.selections[rows[firsts]]], bool)
    needs_scores = (counts > 1) | pushes
    for count, alike in groups(counts[needs_scores]):
        for some in np.array_split(firsts[needs_scores][alike], len(alike) // _BATCH + 1):
            grids = grids_of(bets.fixture_rows[rows[some]])
            known = ~np.isnan(grids[:, 0, 0])
            places = some[known, None] + np.arange(count)
            if known.any():
                kelly[places] = _together(bets, rows[places], grids[known])
    return kelly


def _together(bets: Bets, rows: Ints, grids: Floats) -> Floats:
    """`rows` has shape (matches, bets), and `grids` (matches, home goals, away goals)."""
    scores, chances = (
        np.indices(grids.shape[1:], float).reshape(2, -1),
        grids.reshape(len(grids), -1),
    )
    names, place = np.unique(bets.selections[rows], return_inverse=True)
    paid, place = [payoff(name, *scores) for name in names], place.reshape(rows.shape)
    wins, loses = np.array([p.win for p in paid])[place], np.array([p.loss for p in paid])[place]
    # A price's own news has moved each bet from the grid, so its odds are moved to match.
    fair, on_grid = (
        bets.fair[rows],
        (wins * chances[:, None]).sum(-1) / (loses * chances[:, None]).sum(-1),
    )
    price = 1 + (bets.bet.price[rows] - 1) * fair / (1 - fair) / on_grid
    returns = wins * (price[..., None] - 1) - loses
    if bets.bet.side == "lay":
        returns /= 1 - price[..., None]
    market = np.unique([market_name(name) for name in names], return_inverse=True)[1][place]
    book = np.unique(bets.answers.book[rows], return_inverse=True)[1].reshape(rows.shape)
    return joint_kelly(chances, returns, bets.bet.commission[rows], book * len(names) + market)
