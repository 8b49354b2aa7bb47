"""A bet's payoff at each final score."""

import math
import subprocess
import sys

import numpy as np
import pytest

from knnbet.betting.payoffs import is_decided, is_settled_by_result, market_name, payoff, title
from knnbet.betting.scorelines import RESULTS, SCORES, poisson_grids
from knnbet.betting.selections import opposite

TWO_WAY = [
    *(f"home{line / 4:+g}" for line in range(-9, 10)),
    *(f"{side}over{line / 4:g}" for side in ("", "home_", "away_") for line in range(1, 14)),
    "btts",
]
EVERY_KIND = [*TWO_WAY, *map(opposite, TWO_WAY), "home", "draw", "home_or_away", "score2-1"]


@pytest.mark.parametrize(
    ("selection", "score", "win", "push"),
    [
        ("home-0.75", (2, 0), 1, 0),
        ("home-0.75", (2, 1), 0.5, 0.5),
        ("home-0.75", (1, 1), 0, 0),
        ("away+0.75", (2, 1), 0, 0.5),
        ("home-0.25", (0, 0), 0, 0.5),
        ("away+0.25", (0, 0), 0.5, 0.5),
        ("away+1", (1, 0), 0, 1),
        ("home+0", (24, 24), 0, 1),
        ("home-6.5", (112, 105), 1, 0),
        ("over2.25", (1, 1), 0, 0.5),
        ("under2.25", (1, 1), 0.5, 0.5),
        ("over2.75", (3, 0), 0.5, 0.5),
        ("under3", (2, 1), 0, 1),
        ("home_over1.5", (1, 4), 0, 0),
        ("away_under0.5", (3, 0), 1, 0),
        ("draw_or_away", (2, 2), 1, 0),
        ("home_or_draw", (0, 1), 0, 0),
        ("no_btts", (5, 0), 1, 0),
        ("score2-1", (1, 2), 0, 0),
        ("score20-1", (20, 1), 1, 0),
    ],
)
def test_payoffs_worked_by_hand(selection, score, win, push):
    paid = payoff(selection, *score)
    assert (paid.win, paid.push) == (win, push)


@pytest.mark.parametrize(
    ("selection", "win", "push"),
    [  # From penaltyblog 1.13's create_dixon_coles_grid(1.7, 1.1).
        ("home-0.75", 0.396364563, 0.117660838),
        ("home-1", 0.278703725, 0.235321676),
        ("home-1.25", 0.278703725, 0.117660838),
        ("home+0", 0.514025401, 0.240125130),
        ("away+0.25", 0.365912034, 0.120062565),
        ("away+1.75", 0.721296275, 0.078586839),
        ("under2.25", 0.350265961, 0.119187723),
        ("over2.75", 0.419304442, 0.111241875),
        ("under3", 0.469453683, 0.222483749),
        ("btts", 0.545255455, 0),
        ("score2-1", 0.096657595, 0),
        ("home_or_draw", 0.754150531, 0),
        ("home_or_away", 0.759874870, 0),
    ],
)
def test_payoffs_agree_with_penaltyblog_on_a_shared_grid(selection, win, push):
    (grid,), paid = poisson_grids(np.array([[1.7], [1.1]])), payoff(selection, *SCORES)
    assert (grid @ paid.win, grid @ paid.push) == pytest.approx((win, push), abs=1e-8)


@pytest.mark.parametrize("selection", TWO_WAY)
def test_what_one_side_of_a_market_wins_the_other_loses(selection):
    one, other = payoff(selection, *SCORES), payoff(opposite(selection), *SCORES)
    assert (one.win == other.loss).all()
    assert (one.push == other.push).all()
    assert market_name(selection) == market_name(opposite(selection))


def test_each_line_is_its_own_market():
    assert len(set(map(market_name, TWO_WAY))) == len(TWO_WAY)
    assert market_name("home") == market_name("draw") != market_name("home_or_draw")


def test_what_settles_a_bet_agrees_with_its_payoffs():
    for selection in EVERY_KIND:
        paid = payoff(selection, *SCORES)
        ways = set(zip(RESULTS, paid.win, paid.push, strict=True))
        assert is_settled_by_result(selection) == (len(ways) == 3)
        for home, away in np.ndindex(5, 5):
            later = payoff(selection, SCORES[0] + home, SCORES[1] + away)
            assert is_decided(selection, home, away) == (np.ptp(later.win - later.loss) == 0)


def test_an_unknown_score_has_no_payoff():
    assert math.isnan(payoff("home_over0.5", 1, math.nan).win)
    paid = payoff("home+0", np.array([[np.nan], [1]]), np.array([0, 1]))
    np.testing.assert_equal(paid.push, [[np.nan, np.nan], [0, 1]])


def test_one_score_is_settled_without_numpy():
    code = "from knnbet.betting.payoffs import *; import sys; payoff('over2.25', 1, 1)"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numpy' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        ("home-0.75", "Arsenal -0.75"),
        ("away+0", "Leeds {U21} draw no bet"),
        ("over2.25", "Over 2.25 goals"),
        ("home_or_draw", "Arsenal or draw"),
        ("home_over1.5", "Arsenal over 1.5 goals"),
        ("score2-1", "Correct score 2-1"),
    ],
)
def test_a_bet_is_named_in_a_bettors_words(selection, words):
    assert title(selection, "Arsenal", "Leeds {U21}") == words
    assert title(selection) == words.replace("Arsenal", "Home").replace("Leeds {U21}", "Away")
