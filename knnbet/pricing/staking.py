"""A stake for each value bet of a sheet."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Floats
from knnbet.betting.stakes import Staking
from knnbet.betting.value import VALUE, Bet
from knnbet.forecast.notes import Note, Remark
from knnbet.matches.table import Fixtures
from knnbet.pricing.answers import Answers


def staked(
    answers: Answers, fixtures: Fixtures, staking: Staking, bet: Bet[Floats]
) -> tuple[Answers, list[Note]]:
    """A match that is listed more than once is staked once, at its best EV."""
    is_value = answers.verdict == VALUE
    rows = np.flatnonzero(is_value)
    rows = rows[np.argsort(-answers.ev[rows], kind="stable")]
    home, away, time = fixtures.identities("home", "away", "time")[1][:, rows]
    nameless_row = np.where(fixtures.filled("home")[rows], 0, rows)
    match = [fixtures.days[rows], home, away, time, nameless_row]
    chosen = np.zeros(len(fixtures), bool)
    chosen[rows[np.unique(match, axis=1, return_index=True)[1]]] = True
    wanted = staking.stakes(bet, answers.probability, chosen, fixtures.days)
    placed = chosen & (wanted >= staking.min_stake)
    stake = np.where(placed, wanted, 0)
    answers = replace(
        answers,
        stake=stake,
        liability=np.where(placed, stake * bet.liability, 0),
        expected_profit=np.where(placed, stake * answers.ev, 0),
    )
    return answers, [
        Note.where(is_value & ~chosen, Remark.STAKED_ELSEWHERE),
        Note.where(chosen & ~placed, Remark.STAKE_TOO_SMALL, wanted, staking.min_stake),
    ]
