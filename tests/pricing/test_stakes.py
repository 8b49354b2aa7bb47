"""A sheet's stakes beside the fastest growth, worked out from its own probabilities."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import knnbet

# A sharp book at kick-off, so that a generous price hardly moves the forecast.
MATCH = {"date": "2026-06-06", "home": "Ashby", "away": "Dunmere", "odds_taken": "late"}
ODDS = {"home_odds": 2.5, "draw_odds": 3.3, "away_odds": 3.1}
BANKROLL, RATE = 10_000, 0.1
FULL_KELLY = {"bankroll": BANKROLL, "kelly": 1, "max_bet": "90%", "max_day": "90%"}


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


def sheet(history, prices, targets, **options):
    fixtures = pd.DataFrame([MATCH | ODDS | prices])
    return knnbet.score(fixtures, history, target=targets, **FULL_KELLY, **options)


def test_a_stake_allows_for_the_push(history):
    bet = sheet(history, {"max_home+0_odds": 2.0}, "home+0", books="max").iloc[0]
    win, loss = bet.probability, 1 - bet.probability - bet.push
    assert bet.push > 0.25
    assert bet.stake / BANKROLL == pytest.approx((win - loss) / (win + loss), rel=0.01)


@pytest.mark.parametrize(
    ("home_column", "home_bet", "is_netted"),
    [
        ("bfe_home_odds", "home_win", True),
        ("bfe_home-0.5_odds", "home-0.5", False),
        ("smarkets_home_odds", "home_win", False),
    ],
    ids=["one market", "two markets", "two exchanges"],
)
def test_stakes_allow_for_commission_on_a_markets_net_winnings(
    history, home_column, home_bet, is_netted
):
    prices = {home_column: 3.0, "bfe_draw_odds": 4.2}
    bets = sheet(
        history, prices, [home_bet, "draw"], books=["betfair", "smarkets"], commission=RATE
    )
    chances = np.append(bets.probability, 1 - bets.probability.sum())
    made = np.array([[2, -1], [-1, 3.2], [-1, -1]])  # By each bet on a home win, a draw and a loss.

    def shrinkage(shares):
        gross = made * shares
        charged = gross.sum(axis=1, keepdims=True) if is_netted else gross
        return -chances @ np.log1p(gross.sum(axis=1) - RATE * np.maximum(charged, 0).sum(axis=1))

    best = minimize(shrinkage, [0.05, 0.05], method="Nelder-Mead").x
    assert (bets.stake / BANKROLL).tolist() == pytest.approx(best.tolist(), rel=0.03)
