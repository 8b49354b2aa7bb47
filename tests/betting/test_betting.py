import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from knnbet import UsageError, expected_value
from knnbet.betting import odds
from knnbet.betting.ladder import USUAL_LADDER, price_to_ask
from knnbet.betting.margin import remove_margin
from knnbet.betting.record import chance_if_fair, standard_error, wilson_interval
from knnbet.betting.scorelines import implied_means, result_chances
from knnbet.betting.stakes import Staking, joint_kelly
from knnbet.betting.value import Bet

sides = st.sampled_from(["back", "lay"])
chances = st.floats(0.05, 0.95)
prices = st.floats(1.05, 20)
commissions = st.floats(0, 0.1)

BETFAIR_LADDER = [hundredths / 100 for hundredths in USUAL_LADDER]


def test_worked_example_c_removes_the_margin_by_the_power_method():
    fair = remove_margin(np.array([[2.7], [2.3], [4.4]]))[:, 0]
    assert fair == pytest.approx([0.359171, 0.423731, 0.217098], abs=5e-7)


@given(st.lists(st.floats(0.01, 1), min_size=2, max_size=3), st.floats(0.8, 1.02))
def test_margin_removal_undoes_any_power_margin(weights, power):
    truth = np.array(weights) / sum(weights)
    assert remove_margin(truth[:, None] ** -power)[:, 0] == pytest.approx(truth, abs=1e-9)


def test_worked_example_a_is_worth_1_88_after_commission():
    answer = expected_value("60%", 2.0, stake=10, neighbours=5)
    assert answer.expected_profit_before_commission == pytest.approx(2.00)
    assert answer.expected_profit == pytest.approx(1.88)
    assert answer.standard_error == pytest.approx(0.219, abs=5e-4)
    assert answer.break_even == pytest.approx(1.6803, abs=5e-5)
    assert (answer.ask_price, answer.verdict, answer.wins) == (1.69, "unproven", 3)


def test_a_lay_pays_commission_on_the_stake_that_it_wins():
    answer = expected_value("20%", 4.0, stake=10, commission="5%", side="lay")
    assert (answer.expected_profit, answer.liability) == pytest.approx((1.60, 30))


def test_an_exactly_fair_price_has_no_value():
    assert expected_value(0.1, 10.0, commission=0).verdict == "no value"


@given(sides, chances, commissions)
def test_ev_is_zero_at_the_break_even_price(side, chance, commission):
    price = Bet(side, 2.0, commission).break_even(chance)
    assert Bet(side, price, commission).ev(chance) == pytest.approx(0, abs=1e-12)


@given(sides, chances, prices, commissions)
def test_kelly_is_the_maximum_of_log_growth(side, chance, price, commission):
    if side == "back":
        wins, gain = chance, (price - 1) * (1 - commission)
    else:
        wins, gain = 1 - chance, (1 - commission) / (price - 1)
    best = optimize.minimize_scalar(
        lambda risk: -wins * math.log1p(risk * gain) - (1 - wins) * math.log1p(-risk),
        bounds=(0, 0.999),
        options={"xatol": 1e-8},
    )
    assert max(Bet(side, price, commission).kelly(chance), 0) == pytest.approx(best.x, abs=1e-5)


def test_stakes_are_a_quarter_of_kelly_within_the_caps():
    kelly = np.array([0.04, 0.8, 0.8, 0.8, *[0.8] * 10])
    matches, days = np.array([0, 1, 2, 2, *range(3, 13)]), np.array([1, 1, 1, 1, *[2] * 10])
    stakes = Staking(1000).stakes(kelly, np.ones(14), matches, days)
    assert stakes.tolist() == [10, 20, 10, 10, *[10] * 10]


def test_a_lay_is_capped_by_its_liability():
    one = np.ones(1, int)
    assert Staking(1000).stakes(0.9 * one, 4.0 * one, one, one) == 5


@given(st.integers(0, 10**6), st.integers(1, 4), commissions)
def test_joint_stakes_are_the_maximum_of_log_growth(seed, bets, commission):
    rng = np.random.default_rng(seed)
    chances, pools = rng.dirichlet(np.ones(12) * 3), rng.integers(0, 2, bets)
    wins = rng.choice([0, 0.5, 1], (bets, 12), p=[0.5, 0.1, 0.4])
    wins[:, 0], wins[:, 1] = 0, 1
    returns = wins * (rng.uniform(1, 1.2, bets) / (wins @ chances))[:, None] - 1

    def growth(shares):
        nets = np.array([shares[pools == pool] @ returns[pools == pool] for pool in (0, 1)])
        return chances @ np.log(1 + (nets - commission * np.maximum(nets, 0)).sum(axis=0))

    best = optimize.minimize(
        lambda s: -growth(s), np.full(bets, 0.01), method="Powell", bounds=[(0, 0.24)] * bets
    )
    shares = joint_kelly(chances[None], returns[None], np.full((1, bets), commission), pools[None])
    assert growth(shares[0]) >= -best.fun - 1e-6


def test_a_push_returns_the_stake_of_a_back_and_of_a_lay():
    bet = {"probability": "45%", "push": "25%", "price": 2.0, "stake": 100, "commission": "5%"}
    back, lay = (expected_value(**bet, side=side) for side in ("back", "lay"))
    assert (back.expected_profit, lay.expected_profit) == pytest.approx(
        (45 * 0.95 - 30, 30 * 0.95 - 45)
    )
    assert back.break_even == pytest.approx(1 + 30 / 45 / 0.95)


def test_the_ladder_has_350_prices():
    assert (len(BETFAIR_LADDER), BETFAIR_LADDER[0], BETFAIR_LADDER[-1]) == (350, 1.01, 1000)


@pytest.mark.parametrize(
    ("limit", "back", "lay"),
    [(1.6803, 1.69, 1.68), (2.0, 2.02, 1.99), (3.01, 3.05, 3.0), (4.37, 4.4, 4.3), (105, 110, 100)],
)
def test_the_price_to_ask_is_rounded_the_safe_way(limit, back, lay):
    assert (price_to_ask(limit, "back", True), price_to_ask(limit, "lay", True)) == (back, lay)


@given(st.integers(1, 600), st.floats(0, 1), prices)
def test_a_record_agrees_with_scipy(count, share, price):
    wins = round(share * count)
    for side, tail in (("back", "greater"), ("lay", "less")):
        exact = stats.binomtest(wins, count, 1 / price, alternative=tail).pvalue
        assert chance_if_fair(wins, count, price, side) == pytest.approx(exact, abs=1e-9)
    wilson = stats.binomtest(wins, count).proportion_ci(method="wilson")
    assert wilson_interval(wins / count, count) == pytest.approx(tuple(wilson), abs=1e-12)


def test_a_one_way_record_is_no_certainty():
    assert standard_error(1.0, 5) > 0.1
    assert expected_value(price=2, wins=0, neighbours=5).high > 0.4


@pytest.mark.parametrize(
    ("typed", "price"),
    [("2.5", 2.5), ("6/4", 2.5), ("Evens", 2), ("+150", 2.5), ("-200", 1.5), ("150.0", 150)],
)
def test_odds_in_any_format(typed, price):
    assert odds.parse_price(typed) == price


@pytest.mark.parametrize("typed", ["1", "0.5", "nan", "inf", "+50", "-2", "6/0", "", "50%", "1_0"])
def test_what_is_no_price_is_refused(typed):
    with pytest.raises(UsageError, match="not a price"):
        odds.parse_price(typed)


@pytest.mark.parametrize(
    ("options", "both"),
    [
        ({"price": "150"}, r"150\.0 or \+150"),
        ({"commission": "2"}, "2% or 200%"),
        ({"commission": "0.5"}, r"0\.5% or 50%"),
        ({"probability": "1"}, "1% or 100%"),
        ({"stake": "1,500"}, r"1500 or 1\.500"),
    ],
)
def test_a_number_with_two_meanings_is_refused_naming_both(options, both):
    with pytest.raises(UsageError, match=both):
        expected_value(**{"probability": 0.6, "price": 2} | options)


def test_the_poisson_model_agrees_with_skellam_and_inverts():
    means = np.array([[1.7, 0.6], [1.1, 2.4]])
    assert result_chances(means, 1)[0] == pytest.approx(stats.skellam.sf(-1, *means), abs=1e-7)
    home, _, away = result_chances(means)
    assert implied_means(home, away) == pytest.approx(means, abs=1e-6)
