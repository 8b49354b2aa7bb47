from itertools import product

import pytest

import knnbet
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.live_handicaps import live_title, on_final_score
from knnbet.betting.payoffs import payoff


@pytest.mark.parametrize("selection", ["home-0.5", "home+0", "away-1", "away+0.25", "home-1.75"])
def test_it_pays_as_if_the_match_began_again(selection):
    for home, away, home_later, away_later in product(range(4), repeat=4):
        final = payoff(on_final_score(selection, home, away), home + home_later, away + away_later)
        assert final == payoff(selection, home_later, away_later)


def test_other_bets_are_on_the_final_score():
    assert on_final_score("over2.5", 2, 0) == "over2.5"
    assert live_title("home", 2, 0, "Alder", "Birch") == "Alder to win"


def test_a_level_handicap_is_not_called_draw_no_bet():
    assert live_title("away+0", 2, 0, "Alder", "Birch") == "Birch +0 on goals after 2-0"


def test_betfairs_handicaps_tick_in_hundredths():
    assert price_to_ask(3.12, "back", True, is_handicap=True) == 3.13
    assert price_to_ask(3.12, "lay", True, is_handicap=True) == 3.11
    assert price_to_ask(3.12, "back", True) == 3.15


def test_predict_prices_a_bookmakers_handicap_on_the_goals_to_come(sample):
    match = {"home_odds": 2.0, "draw_odds": 3.4, "away_odds": 3.8, "minute": 60, "score": "1-0"}
    later = knnbet.predict(sample, **match, target="home-0.5", price=2.6, books="bet365")
    final = knnbet.predict(sample, **match, target="home-1.5")
    assert later.probability == pytest.approx(final.probability)
    assert later.bet.endswith("after 1-0")
