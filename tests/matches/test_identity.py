"""Which rows are one match, and which names are one club."""

import pandas as pd
import pytest

import knnbet
from knnbet import DataError

HEADER = "date,league,home,away,home_goals,away_goals"
ODDS = "home_odds,draw_odds,away_odds"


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
    with pytest.raises(DataError, match="`league`"):
        form_of(history, "Arsenal", "Oak", "2020-06-01")


def test_case_is_ignored_but_likeness_never_merges():
    history = season("F1", "2020-04-01", "Cannes", "M'Gladbach", 2)
    assert form_of(history, "m\u2019gladbach", "CANNES", "2020-06-01") == -2
    with pytest.raises(DataError, match=r'no team "Vannes".*Did you mean "Cannes"'):
        form_of(history, "Vannes", "M'Gladbach", "2020-06-01")


def test_thin_and_stale_form_are_noted():
    history = season("E0", "2020-04-01", "Ash", "Oak", 1)
    match = {"home": "Ash", "away": "Oak"}
    assert "Ash has only 2 earlier" in knnbet.predict(history, **match, date="2020-04-10").note
    assert "stale" in knnbet.predict(history, **match, date="2021-04-09").note
    assert "stale" not in knnbet.predict(history, **match, date="2020-06-01").note


def test_a_closing_only_file_gives_the_close_and_never_the_early_odds(write):
    early = write(f"{HEADER},{ODDS}\n2020-01-01,E0,Ash,Oak,2,1,2,3.4,3.8\n", "early.csv")
    late = f"{HEADER},PSCH,PSCD,PSCA,MaxCH\n2020-01-01,E0,Ash,Oak,2,1,3,3.4,2.5,3.1\n"
    match = knnbet.load([early, write(late, "late.csv")]).to_frame().iloc[0]
    odds = match[["home_odds", "home_close", "ps_home_odds", "max_home_odds"]]
    assert odds.dropna().to_dict() == {"home_odds": 2, "home_close": 3}


def test_a_book_is_never_pieced_together_from_two_rows(write):
    lone = write(f"{HEADER},home_odds,a,b,c\n2020-01-01,E0,Ash,Oak,2,1,2.4,1,1,1\n", "lone.csv")
    whole = write(f"{HEADER},{ODDS}\n2020-01-01,E0,Ash,Oak,2,1,2,3.4,3.8\n", "whole.csv")
    assert knnbet.load([lone, whole]).to_frame().loc[0, ODDS.split(",")].tolist() == [2, 3.4, 3.8]


def test_the_copies_of_a_disputed_row_fill_no_other_match(write):
    rows = "2020-01-01,E0,Elm,Fir,1,0\n2024-01-01,E0,Ash,Oak,2,0,1,1,1,1,1\n"
    kept = write(f"{HEADER},a,b,c,d,e\n{rows}", "kept.csv")
    disputed = [write(f"{HEADER},{n}\n2024-01-01,E0,Ash,Oak,0,3,7\n", f"{n}.csv") for n in "xy"]
    assert knnbet.load([kept, *disputed]).to_frame()[["x", "y"]].isna().all(axis=None)


def test_a_match_dated_a_day_apart_in_two_files_counts_once_on_the_later_day():
    local = season("USA", "2020-04-01", "Ash", "Oak", 1)
    utc = season("USA", "2020-04-02", "Ash", "Oak", 1)
    assert knnbet.load([local, utc]).to_frame().date.astype(str).tolist() == utc.date.tolist()
    assert len(knnbet.load(pd.concat([local, utc]))) == 6
    series = pd.concat([local, utc.assign(home_goals=[1, 2, 3, 1, 4, 5])])
    assert len(knnbet.load(series)) == len(knnbet.load([series, series])) == 12


def test_a_full_name_is_offered_its_short_one():
    history = season("E0", "2020-04-01", "Ash City", "Wolves", 2)
    for typed, known in (("Ashford City", "Ash City"), ("Wolverton", "Wolves")):
        with pytest.raises(DataError, match=f'Did you mean "{known}"'):
            form_of(history, typed, "Wolves", "2020-06-01")
