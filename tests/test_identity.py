"""Which rows are one match, and which names are one club."""

import pandas as pd
import pytest

import knnbet
from knnbet import DataError

HEADER = "date,league,home,away,home_goals,away_goals"


def season(league, start, home, away, margin):
    days = pd.date_range(start, periods=6, freq="7D").strftime("%Y-%m-%d")
    sides = {
        "home": home,
        "away": away,
        "home_goals": max(margin, 0),
        "away_goals": max(-margin, 0),
    }
    return pd.DataFrame({"date": days, "league": league, **sides})


def form_of(history, home, away, date, **options):
    answer = knnbet.predict(
        history, home=home, away=away, date=date, features="goal_diff", **options
    )
    return answer.features["goal_diff"]


def test_overlapping_files_count_a_match_once_and_pool_what_they_know(write):
    one = write(f"{HEADER},home_xg\n2020-01-01,E0,Ash,Oak,2,1,1.5\n", "one.csv")
    two = write(f"{HEADER},home_shots,away_shots\n2020-01-01,Premier,ASH,Oak,2,1,9,4\n", "two.csv")
    history = knnbet.load([one, two])
    assert history.to_frame()[["league", "home_xg", "home_shots"]].to_numpy().tolist() == [
        ["Premier", 1.5, 9]
    ]
    assert [(o.reason, o.file) for o in history.omissions] == [("duplicate", str(one))]


def test_files_that_disagree_on_a_score_are_reported_whatever_their_order(write):
    one = write(f"{HEADER}\n2020-01-01,E0,Ash,Oak,2,1\n", "one.csv")
    two = write(f"{HEADER}\n2020-01-01,E0,Ash,Oak,1,1\n", "two.csv")
    forwards, backwards = knnbet.load([one, two]), knnbet.load([two, one])
    assert len(forwards) == 1
    assert forwards.to_frame().equals(backwards.to_frame())
    assert forwards.omissions[0].reason == "disagrees on the score"


@pytest.mark.parametrize("second", ["1,4,", "2,1,19:00"], ids=["other score", "other time"])
def test_a_double_header_is_two_matches_even_in_two_files(write, second):
    text = f"{HEADER},time\n2020-01-01,MLB,Ash,Oak,2,1,13:00\n2020-01-01,MLB,Ash,Oak,{second}\n"
    assert len(knnbet.load(write(text))) == 2
    assert len(knnbet.load([write(text, "a.csv"), write(text, "b.csv")])) == 2


def test_like_rows_without_teams_are_separate_in_one_file_but_not_across_two(write):
    text = "date,x,home_win\n2020-01-01,1,1\n2020-01-01,1,1\n"
    assert len(knnbet.load([write(text, "a.csv"), write(text, "b.csv")])) == 2


def test_ties_among_like_rows_do_not_favour_one_outcome():
    frame = pd.DataFrame({"date": "2020-01-01", "x": 1, "home_win": [0] * 200 + [1] * 200})
    assert 0.35 < knnbet.predict(frame, values={"x": 1}, k=100).probability < 0.65


@pytest.mark.parametrize("leagues", [("E1", "E0"), ("Second tier", "Top flight")])
def test_a_promoted_team_keeps_its_form(leagues):
    lower, upper = leagues
    history = [
        season(lower, "2020-04-01", "Ash", "Elm", 3),
        season(upper, "2020-04-01", "Oak", "Fir", 0),
    ]
    assert form_of(history, "Ash", "Oak", "2020-08-15", league=upper) == 3
    history.append(season(upper, "2020-08-15", "Ash", "Oak", -3)[:2])
    assert form_of(history, "Ash", "Oak", "2020-09-15") == 1


@pytest.mark.parametrize("leagues", [("E0", "SC0"), ("Premier League", "Primera")])
def test_namesakes_in_two_countries_keep_apart(leagues):
    history = [
        season(leagues[0], "2020-04-01", "Arsenal", "Elm", 3),
        season(leagues[1], "2020-04-02", "Arsenal", "Fir", -1),
        season("D1", "2020-04-02", "Oak", "Yew", 0),
    ]
    assert form_of(history, "Arsenal", "Elm", "2020-06-01") == 3
    assert form_of(history, "Arsenal", "Fir", "2020-06-01") == -1
    assert form_of(history, "Arsenal", "Oak", "2020-06-01", league=leagues[1]) == -1
    with pytest.raises(DataError, match="--league"):
        form_of(history, "Arsenal", "Oak", "2020-06-01")


def test_case_is_ignored_but_likeness_never_merges():
    history = season("F1", "2020-04-01", "Cannes", "M'Gladbach", 2)
    assert form_of(history, "m\u2019gladbach", "CANNES", "2020-06-01") == -2
    with pytest.raises(DataError, match=r'no team "Vannes".*Did you mean "Cannes"'):
        form_of(history, "Vannes", "M'Gladbach", "2020-06-01")


def test_thin_and_stale_form_are_noted():
    history = season("E0", "2020-04-01", "Ash", "Oak", 1)
    match = {"home": "Ash", "away": "Oak"}
    assert "Ash has only 2 earlier" in knnbet.predict(history, **match, date="2020-04-09").note
    assert "stale" in knnbet.predict(history, **match, date="2021-04-09").note
    assert "stale" not in knnbet.predict(history, **match, date="2020-06-01").note
