"""Prices, verdicts and stakes."""

import numpy as np
import pandas as pd
import pytest

import knnbet
from knnbet import DataError, UsageError
from knnbet.betting.ladder import USUAL_LADDER

ODDS = {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 3.9}
MATCH = {"date": "2026-06-01", "home": "Ashby", "away": "Dunmere", **ODDS}
B365 = {"B365H": 2.05, "B365D": 3.4, "B365A": 3.8}
BETFAIR = {"BFEH": 2.06, "BFED": 3.6, "BFEA": 4.1}

BETFAIR_LADDER = [hundredths / 100 for hundredths in USUAL_LADDER]


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


def one_row(history, columns, **options):
    return knnbet.score(pd.DataFrame([MATCH | columns]), history, **options).iloc[0]


def test_the_verdict_rises_with_the_price(history):
    first = knnbet.predict(history, **MATCH)
    prices = [first.break_even - 0.01, first.break_even + 0.001, first.min_price, 17]
    verdicts = [knnbet.predict(history, **MATCH, price=p, commission=0).verdict for p in prices]
    assert verdicts == ["no value", "unproven", "value", "check price"]


@pytest.mark.parametrize(
    ("side", "target", "worse", "step"),
    [("back", "home_win", 1.8, -1), ("lay", "away_win", 4.8, 1)],
)
def test_the_price_needed_is_the_first_on_the_ladder_to_earn_value(
    history, side, target, worse, step
):
    # Both bets are on the side that the forecast leans to. Against it, no price is good enough.
    asked = {**MATCH, "side": side, "target": target}
    answer = knnbet.predict(history, **asked, price=worse)
    rung = BETFAIR_LADDER.index(answer.min_price or answer.max_price)
    at, short = (
        knnbet.predict(history, **asked, price=BETFAIR_LADDER[r]).verdict
        for r in (rung, rung + step)
    )
    assert at == "value" != short


def test_a_generous_exchange_price_lowers_the_forecast_and_a_bookmakers_does_not(history):
    base, bookmaker, short, generous = (
        knnbet.predict(history, **MATCH, **price)
        for price in ({}, {"price": 2.2, "commission": 0}, {"price": 1.8}, {"price": 2.2})
    )
    assert base.probability == bookmaker.probability == short.probability > generous.probability
    assert generous.price_shift == pytest.approx(generous.probability - base.probability)
    assert generous.ev == pytest.approx(generous.probability * (1 + 1.2 * 0.98) - 1)


def test_a_lone_price_loses_its_usual_margin_and_cannot_earn_value(history):
    answer = knnbet.predict(history, home_odds=2.0, price=2.3, commission=0)
    assert (answer.market, answer.verdict) == (pytest.approx(0.5 / 1.06), "unproven")
    assert "lone price" in answer.note


@pytest.mark.parametrize(
    ("columns", "price", "commission"),
    [
        ({"price": 1.9, "MaxH": 2.2, **B365}, 1.9, 0.02),
        ({"price": None, "MaxH": 2.2, **B365}, 2.05, 0),
        ({"MaxH": 2.2, **BETFAIR}, 2.0, 0),
    ],
)
def test_the_default_price_is_never_the_best_of_all(history, columns, price, commission):
    row = one_row(history, columns)
    assert (row.price, row.commission) == (price, commission)


@pytest.mark.parametrize("price", ["1.0", "soon", "nan"])
def test_a_bad_price_is_not_replaced_by_another(history, price):
    row = one_row(history, {"price": price, **B365})
    assert (np.isnan(row.price), row.verdict) == (True, "")
    assert f'cannot read "{price}" in price' in row.note


@pytest.mark.parametrize(("commission", "book"), [("0.5%", "Betfair"), (None, "Bet365")])
def test_the_best_book_is_chosen_after_its_commission(history, commission, book):
    assert (
        one_row(history, B365 | BETFAIR, books=["b365", "Betfair"], commission=commission).book
        == book
    )


def test_a_book_that_is_not_there_lists_those_that_are(history):
    with pytest.raises(DataError, match="market or Bet365"):
        one_row(history, B365, books="betfair")


def test_a_back_price_is_never_laid(history):
    with pytest.raises(DataError, match="needs a lay price"):
        one_row(history, B365 | BETFAIR, side="lay")
    with pytest.raises(UsageError, match="needs a lay price"):
        one_row(history, BETFAIR, side="lay", books="betfair")
    row = one_row(history, {"price": 2.0, "lay_price": 2.5}, side="lay")
    assert (row.price, row.liability) == (2.5, 1.5)
    assert row.ev == pytest.approx((1 - row.probability) * 0.98 - row.probability * 1.5)


def test_only_value_bets_are_staked(history):
    fixtures = pd.DataFrame([MATCH] * 3).assign(price=[1.8, 2.2, 17])
    sheet = knnbet.score(fixtures, history, commission=0, bankroll=1000, max_bet="50%")
    assert sheet.verdict.tolist() == ["no value", "value", "check price"]
    assert sheet.stake.tolist() == [0, pytest.approx(250 * sheet.ev[1] / 1.2, abs=0.01), 0]


def test_rows_that_cannot_be_forecast_stay_in_place_with_the_users_columns(history):
    faults = [{"home": "Ashbee"}, {}, {"date": "someday"}, {"date": "1990-01-01"}]
    fixtures = pd.DataFrame([MATCH | fault for fault in faults]).assign(tip="007", note="mine")
    sheet = knnbet.score(fixtures, history)
    assert sheet.probability.notna().tolist() == [False, True, False, False]
    for note, reason in zip(sheet.note, ['mean "Ashby"', "", "someday", "before"], strict=True):
        assert reason in note
    assert (set(sheet.tip), set(sheet.input_note)) == ({"007"}, {"mine"})


def test_one_column_of_prices_cannot_serve_three_outcomes(history):
    with pytest.raises(UsageError, match="three outcomes"):
        one_row(history, {"mine": 3.9}, books="mine", target="result")
    row = one_row(history, {"price": 3.9}, target="result")
    assert (row.home_price, "price is not for this bet" in row.note) == (2.0, True)


def test_a_scored_sheets_price_is_not_a_new_offer(history):
    by_book, by_user = (one_row(history, columns).to_frame().T for columns in ({}, {"price": 2.1}))
    assert knnbet.score(by_book.assign(home_odds=1.95), history).price[0] == 1.95
    assert knnbet.score(by_user, history).price[0] == 2.1
    assert knnbet.score(by_user, history, target="away_win").price[0] == 3.9
    with pytest.raises(DataError, match="needs a lay price"):
        knnbet.score(by_user, history, side="lay")


def test_a_rows_own_side_and_commission_are_heeded(history):
    assert one_row(history, {"price": 2.2, "commission": "5%"}).commission == 0.05
    assert one_row(history, {"price": 2.2, "side": "Lay"}).liability == pytest.approx(1.2)
    assert one_row(history, {"price": 2.2, "side": "Lay"}, side="back").price == 2.0
    assert one_row(history, {"Back Price": 2.1, "Lay Price": 2.2}).price == 2.1


def test_a_column_named_after_a_book_is_that_books_price(history):
    row = one_row(history, {"Coral": "+130"}, books="coral")
    assert (row.price, row.commission) == (2.3, 0)


def test_an_exchange_that_is_the_only_book_still_charges(history):
    row = knnbet.score(pd.DataFrame([BETFAIR]), history).iloc[0]
    assert (row.book, row.commission) == ("Betfair", 0.02)


def test_a_match_listed_twice_is_staked_once_at_its_best_price(history):
    fixtures = pd.DataFrame([MATCH] * 3).assign(price=[2.2, 2.25, 2.25])
    assert (knnbet.score(fixtures, history, commission=0, bankroll=1000).stake > 0).tolist() == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize("target", ["home_win", "result"])
def test_value_is_given_exactly_from_the_minimum_price_up(league, target):
    frame = league.assign(**{f"bfe_{name}": league[name] * 1.04 for name in ODDS})
    rows = knnbet.backtest(frame, books="betfair", target=target).rows
    value = rows.verdict == "value"
    assert value.sum() > 20
    assert value[rows.price >= rows.min_price].all()
    assert (rows.min_price[value] < rows.price[value] * 1.04).all()


def test_a_dataframes_index_and_types_come_through(history):
    fixtures = pd.DataFrame([MATCH, {}, MATCH], index=[7, 8, 3]).assign(id=[1.5, None, 2.5])
    sheet = knnbet.score(fixtures, history)
    assert sheet.id.to_dict() == {7: 1.5, 3: 2.5}


def test_a_row_with_too_many_cells_is_not_forecast(history, write):
    path = write("date,home_odds,draw_odds,away_odds,price\n2026-06-01,1,8,3.9,4.5,1.9\n")
    assert knnbet.score(path, history).method[0] == ""


def test_what_is_assumed_of_a_fixture_is_noted(history):
    (note,) = knnbet.score(pd.DataFrame([ODDS]), history).note
    assert "taken as today's" in note
    assert "no minute column" in one_row(history, {"score": "0-0"}).note
