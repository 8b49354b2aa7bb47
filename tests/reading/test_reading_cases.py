"""Forms of public files that are easily misread, and the options that `check` suggests."""

import pandas as pd
import pytest
from conftest import ROOT

import knnbet
from knnbet import DataError
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

CASES = ROOT / "tests" / "cases"
REVERSED = CASES / "handicap_sign_reversed.csv"


def column(source, name):
    return knnbet.load(source).to_frame()[name].tolist()


@pytest.mark.parametrize(
    ("case", "name", "expected"),
    [
        ("handicap_not_recognised", "handicap", [-0.5, 0]),
        ("handicap_not_recognised", "home_ah_odds", [2, 1.95]),
        ("handicap_not_recognised", "away_ah_odds", [1.9, 1.95]),
        ("second_leg", "result", ["H"] * 4),
        ("goal_minute_96", "result", ["H"] * 2),
        ("country_code_names", "home", ["Alder", "Birch"]),
        ("country_code_names", "away", ["Birch", "Alder"]),
        ("both_rows_home", "neutral", [0, 1]),
        ("both_rows_home", "away_goals", [95, 110]),
        ("null_team", "home_goals", [1, 1, 2, 0]),
    ],
)
def test_each_case_is_read_as_it_is(case, name, expected):
    assert column(CASES / f"{case}.csv", name) == expected


def test_null_is_no_club():
    assert knnbet.load(CASES / "null_team.csv").identities("home", "away")[0] == ["", "alder"]


def test_two_rows_a_game_are_refused_with_both_causes():
    with pytest.raises(DataError, match=r"two rows a game.*no year"):
        knnbet.load(CASES / "two_rows_a_game.csv")


@pytest.mark.parametrize("change", [{"round": ["Group", "Final"] * 2}, {"round": None}])
def test_a_return_match_in_another_round_is_no_second_leg(change):
    matches = pd.read_csv(CASES / "second_leg.csv").assign(**change)
    assert column(matches, "result") == ["H", "H", "D", "D"]


def test_a_return_match_in_a_league_is_no_second_leg():
    matches = pd.read_csv(CASES / "second_leg.csv")
    matches.loc[4] = ["2024-02-20", "Cup", "Round of 16", "Alder", "Cedar", 1, 0, "Finished"]
    assert column(matches, "result") == ["H", "H", "H", "D", "D"]


def test_minute_96_is_extra_time_where_added_time_is_written_as_such():
    matches = pd.read_csv(CASES / "goal_minute_96.csv").assign(home_goal_minutes=["90+3", "60 96"])
    assert column(matches, "result") == ["H", "D"]


def test_lines_that_run_against_the_odds_are_left_out_and_named(run):
    assert not {"handicap", "home_ah_odds"} & set(knnbet.load(REVERSED).columns)
    assert "handicap runs against the match odds" in run("check", REVERSED).text
    assert "check its sign" in run("backtest --target home_ah --history", REVERSED).err


def test_lines_with_no_sign_are_left_out():
    matches = pd.read_csv(REVERSED)
    assert "handicap" not in knnbet.load(matches.assign(handicap=-matches.handicap.abs())).columns


def test_lines_without_odds_of_their_own_are_judged_too():
    matches = pd.read_csv(REVERSED).drop(columns=["home_ah_odds", "away_ah_odds"])
    assert "handicap" not in knnbet.load(matches).columns


def test_right_lines_are_kept_beside_one_wrong_one():
    matches = pd.read_csv(REVERSED)
    matches.loc[1:, "handicap"] *= -1
    assert knnbet.load(matches).filled("handicap").all()


def test_a_start_for_the_favourite_is_kept_if_its_odds_fit():
    matches = pd.read_csv(REVERSED).assign(home_odds=1.8, draw_odds=3.8, away_odds=4.5)
    matches = matches.assign(handicap=0.5, home_ah_odds=1.22, away_ah_odds=4.4)
    assert knnbet.load(matches).filled("handicap").all()


def test_a_short_list_of_fixtures_keeps_its_lines():
    assert read_fixtures(REVERSED, Reading()).fixtures.filled("handicap").all()


def test_nflverses_spread_is_not_a_handicap(real):
    path, columns = real / "layouts" / "nflverse_games.csv", {"handicap": "spread_line"}
    with pytest.raises(DataError, match="spread_line runs against the match odds"):
        knnbet.backtest(path, target="home_ah", columns=columns)


def test_n_is_the_draw():
    fixtures = read_fixtures(CASES / "draw_named_n.csv", Reading()).fixtures
    assert fixtures.numbers("draw_odds").tolist() == [5.8]


@pytest.mark.parametrize("names", ["1,N,2", "1,0,2", "odds1,odds0,odds2", "bwin_1,bwin_N,bwin_2"])
def test_the_column_that_completes_a_book_is_the_draw(write, names):
    assert column(write(f"date,home_win,{names}\n2024-03-02,1,1.15,5.8,8.5"), "draw_odds") == [5.8]


def test_shots_on_target_are_not_split_into_other_words(write):
    header = "date,home_win,home_team_shots_on_target,away_team_shots_on_target"
    assert column(write(f"{header}\n2024-03-02,1,7,5"), "home_shots_on_target") == [7]


def test_a_total_between_two_way_odds_is_no_draw(write):
    path = write("date,home_win,odds_h,total,odds_a\n2024-03-02,1,1.9,8.5,1.9")
    assert "draw_odds" not in knnbet.load(path).columns


def test_a_neutral_site_is_neutral(sample):
    at_home, marked, neutral = knnbet.score(CASES / "neutral_site.csv", sample).probability
    assert marked == pytest.approx(neutral, abs=0.01)
    assert marked < at_home - 0.03


@pytest.mark.parametrize("venue", ["Non-neutral", "Neutral Bay Oval", "N. Park"])
def test_other_venues_are_not_neutral(write, venue):
    assert "neutral" not in knnbet.load(write(f"date,home_win,venue\n2024-03-02,1,{venue}")).columns


def test_the_kick_off_is_the_date_before_a_timestamp(write):
    path = write("timestamp,commence_time,home_win\n2024-03-01,2024-03-02T15:00:00Z,1")
    assert column(path, "date") == [pd.Timestamp("2024-03-02")]


def test_scores_that_share_a_name_are_refused_until_they_do_not(write):
    text = "Date,Visitor/Neutral,PTS,Home/Neutral,PTS\n2024-03-02,Oak,99,Ash,101\n"
    with pytest.raises(DataError, match="Rename the first Away Score"):
        knnbet.load(write(text))
    assert column(pd.read_csv(write(text)), "home_goals") == [101]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("market,price", "1x2,1.95"),
        ("home_rank,away_rank", "3,12"),
        ("home_points_last5,away_points_last5", "9,4"),
        ("tip", "2-1"),
        ("score,O2.5,U2.5", "2-1,1.9,1.9"),
        ("score,k,kk,kkk", "2-1,5.5,1.55,4.4"),
    ],
)
def test_check_suggests_no_column_that_would_be_misread(run, write, header, cells):
    rows = [f"2024-{month}-20,Ash,Oak,{cells}" for month in ("03", "04")]
    shown = run("check", write("\n".join([f"date,home,away,{header}", *rows])))
    said = shown.text + " ".join(shown.err.split())
    assert not any(f"={name}" in said for name in header.split(","))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Visitor,Points,Home,Points 2\n2024-03-20,Oak,1,Ash,2", "home_goals=Points 2"),
        ("uit,thuis,doel_uit,doel_thuis\n2024-03-20,Oak,Ash,1,2", "home=thuis"),
        ("score,k_away,k_level,k_home\n2024-03-20,2-1,3.8,3.4,2.0", "home_odds=k_home"),
    ],
)
def test_check_suggests_the_home_sides_column_wherever_it_stands(run, write, text, options):
    shown = run("check", write(f"date,{text}"))
    assert options in shown.text + " ".join(shown.err.split())
