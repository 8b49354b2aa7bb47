"""Nothing on or after a match's date reaches its forecast, nor does the order of files."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import knnbet
from knnbet.features import catalogue
from knnbet.pricing.sheet import COLUMNS
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

ASKED = ["date", "league", "home", "away", "home_odds", "draw_odds", "away_odds"]
OPTIONS = st.sampled_from(
    [
        {},
        {"method": "plain"},
        {"target": "over2.5", "features": ["home_market", "elo"]},
        {"target": "result"},
        {"target": "total_goals"},
        {"odds_taken": "late"},
        {"target": "away_win"},
        {"target": "home-0.75"},
        {"target": "under2.25"},
        {"target": "score1-1"},
        {"features": ["elo", "goal_edge", "xg_diff", "signal"], "weights": "distance", "k": 9},
        {"features": ["market", "elo", "luck", "signal"], "distance": "components"},
        {"features": ["goal_diff"], "method": "plain", "k": 11},
    ]
)
rows = st.integers(300, 2200)
seeds = st.integers(0, 10**6)


def forecast(fixtures, history, options):
    return knnbet.score(fixtures, history, **options)[list(COLUMNS)]


def assert_same(one, other):
    pd.testing.assert_frame_equal(
        one.reset_index(drop=True), other.reset_index(drop=True), check_exact=True
    )


@settings(max_examples=40)
@given(row=rows, options=OPTIONS, seed=seeds)
def test_the_future_cannot_change_a_forecast(league, row, options, seed):
    date, rng = league.date[row], np.random.default_rng(seed)
    fixtures, future = league[league.date == date], league.date >= date
    rewritten = league.copy()
    for names in (["home_goals", "home_xg"], ["away_goals"], ["signal"], ["home"], ["league"]):
        rewritten.loc[future, names] = rng.permutation(league.loc[future, names].to_numpy())
    for kind in ("odds", "close"):
        names = [f"{pick}_{kind}" for pick in ("home", "draw", "away")]
        rewritten.loc[future, names] = rng.permutation(league.loc[future, names].to_numpy())
    rewritten.loc[future, ["home_shots", "away_shots", "HST", "AST"]] = 5
    rewritten.loc[future, ["Avg>2.5", "Avg<2.5"]] = 1.9

    expected = forecast(fixtures[[*ASKED, "signal"]], league[~future], options)
    assert expected["neighbours"].min() > 0
    assert_same(forecast(fixtures, league, options), expected)
    assert_same(forecast(fixtures, rewritten, options), expected)


@settings(max_examples=10)
@given(row=rows, seed=seeds, selection=st.sampled_from(["home", "draw", "over2.5"]))
def test_the_future_cannot_change_any_feature(full_league, row, seed, selection):
    date, rng = full_league.date[row], np.random.default_rng(seed)
    future, rewritten = full_league.date >= date, full_league.copy()
    for name in full_league.filter(regex="goals|xg|shots|corners|odds|close"):
        rewritten.loc[future, name] = rng.permutation(full_league.loc[future, name].to_numpy())
    past, whole, other = map(knnbet.load, (full_league[~future], full_league, rewritten))
    today = np.flatnonzero(whole.to_frame().date == date)
    fixtures = read_fixtures(whole.to_frame().iloc[today], Reading()).fixtures
    for name, feature in catalogue.BUILT.items():
        expected = catalogue.values(fixtures, past, feature, selection)
        assert np.array_equal(catalogue.values(fixtures, other, feature, selection), expected), name
        as_neighbours = catalogue.values(whole, whole, feature, selection)[today]
        assert np.array_equal(as_neighbours, expected), name


@given(options=OPTIONS, seed=seeds)
def test_file_and_row_order_change_nothing(league, options, seed):
    shuffled = league.sample(frac=1, random_state=seed)
    overlapping = [shuffled[1000:], shuffled[:1200].iloc[:, ::-1]]
    fixtures = league.tail(15)
    assert_same(forecast(fixtures, overlapping, options), forecast(fixtures, league, options))


@settings(max_examples=20)
@given(options=OPTIONS, seed=seeds)
def test_a_backtest_row_is_what_predict_said_from_earlier_files_alone(league, options, seed):
    assume("odds_taken" not in options)  # A late backtest replays other odds than these.
    tested = knnbet.backtest(league, **options).rows.astype({"date": str})
    for _, row in tested[100:].sample(4, random_state=seed).iterrows():
        (match,) = league[(league.date == row.date) & (league.home == row.home)].to_dict("records")
        values = {"signal": match["signal"]} if "signal" in options.get("features", ()) else None
        asked = {name: match[name] for name in ASKED}
        answer = knnbet.predict(league[league.date < row.date], **asked, values=values, **options)
        said = {name: getattr(answer, name) for name in COLUMNS} | {"date": str(answer.date)}
        assert said == {name: None if pd.isna(row[name]) else row[name] for name in COLUMNS}


def test_fixtures_hold_no_outcome_and_no_closing_price(league):
    fixtures = read_fixtures(league, Reading()).fixtures
    assert set(fixtures.columns) == {*ASKED[1:], "max_home_odds", "signal", "truth"}


def test_played_matches_without_dates_are_not_taken_for_todays(league):
    with pytest.raises(knnbet.DataError, match="no date column"):
        knnbet.score(league.drop(columns="date"), league)


@pytest.mark.parametrize("distance", [None, "standard", "components"])
def test_columns_and_leagues_that_begin_later_change_nothing_before(league, distance):
    past = league[:1500][["date", "league", "home", "away", "home_goals", "away_goals"]]
    later = league[-50:].assign(league="Cup", home_shots=9, away_shots=4)
    fixtures, options = (
        past[-60:].assign(league=["Cup", "Simulated 1"] * 30),
        {"distance": distance},
    )
    assert_same(forecast(fixtures, [past, later], options), forecast(fixtures, past, options))


def test_a_leak_that_starts_later_leaves_earlier_verdicts_alone(league):
    late = league.date > "2025-07"
    frame = league.assign(form=league.signal + 9 * late * (league.home_goals - league.away_goals))
    whole, early = (knnbet.backtest(f, features="form", books="max") for f in (frame, frame[~late]))
    assert (whole.leaks, early.leaks) == (["form"], [])
    assert whole.rows.verdict[: len(early.rows)].tolist() == early.rows.verdict.tolist()
    assert "value" in set(early.rows.verdict) - set(whole.rows.verdict[-300:])


def test_a_backtest_in_play_never_bets_at_a_pre_match_price(league):
    assert knnbet.backtest(league.assign(price=league.home_odds), minute=45).betting.empty


@settings(max_examples=8)
@given(row=rows, seed=seeds)
def test_the_future_cannot_change_a_sheet_of_every_bet_nor_one_in_play(league, row, seed):
    date, rng = league.date[row], np.random.default_rng(seed)
    lines = {"AHh": -0.75, "AvgAHH": 2.3, "AvgAHA": 1.65, "Avg>2.5": 1.9, "Avg<2.5": 1.95}
    priced = league.assign(**lines, **{"MaxAHH": 2.45, "Max>2.5": 2.08})
    fixtures, future = priced[priced.date == date], priced.date >= date
    fixtures = pd.concat([fixtures, fixtures.assign(minute=60, score="0-1")])
    rewritten = priced.copy()
    goals = ["home_goals", "away_goals", "home_half_goals", "away_half_goals"]
    rewritten.loc[future, goals] = rng.permutation(priced.loc[future, goals].to_numpy())
    options = {"target": ["all", "btts"], "books": "max", "bankroll": 1000}
    sheets = (
        knnbet.score(fixtures, history, **options) for history in (priced[~future], rewritten)
    )
    assert_same(*sheets)
