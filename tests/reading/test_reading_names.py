"""Other publishers' names for columns, and their shapes of table."""

import numpy as np
import pytest
from conftest import ROOT

import knnbet
from knnbet import DataError
from knnbet.features.catalogue import BUILT, own_columns
from knnbet.matches.names import form_instead_of
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

CASES = ROOT / "tests" / "cases"


def values(matches, *names):
    return [matches.to_frame()[name].tolist() for name in names]


@pytest.mark.parametrize(
    "header",
    [
        "Date,hTeam,aTeam,hScore,aScore,hOdd,dOdd,aOdd",
        "utcDate,homeTeam.name,awayTeam.name,score.fullTime.home,score.fullTime.away,1,X,2",
        "fixture.date,teams.home.name,teams.away.name,goals.home,goals.away,odds_1,odds_x,odds_2",
        "DATE,TEAM 1,TEAM 2,SCORE1,SCORE2,HOMEWINODDS,DRAWODDS,AWAYWINODDS",
        "date,Home_id,Away_id,Score_home,Score_away,Unibet_H,Unibet_D,Unibet_A",
        "date,HomeTeam,AwayTeam,home_club_goals,away_club_goals,Home,Draw,Away",
        "date,host,guest,ft_goals_h,ft_goals_a,closing odds home,closing odds x,closing odds away",
    ],
)
def test_ordinary_names_in_any_word_order(write, header):
    matches = knnbet.load(write(f"{header}\n2024-03-02,Ash,Oak,2,1,2.0,3.4,3.8\n"))
    names = "home", "away", "home_goals", "away_goals", "home_odds", "draw_odds", "away_odds"
    assert values(matches, *names) == [["Ash"], ["Oak"], [2], [1], [2], [3.4], [3.8]]


@pytest.mark.parametrize(
    ("header", "cells", "name"),
    [
        ("score_home,score_away", "1.4,0.9", "home_goals"),
        ("proj_score1,proj_score2", "2,1", "home_goals"),
        ("odds_home,odds_away", "0.55,0.45", "home_odds"),
        ("home_id,away_id", "17,42", "home"),
        ("team_a,team_b", "Ash,Oak", "away"),
        ("Home Odds Max,Away Odds Max", "2.1,2.1", "max_home_odds"),
    ],
)
def test_a_name_is_not_taken_where_it_may_mislead(write, header, cells, name):
    assert name not in knnbet.load(write(f"date,home_win,{header}\n2024-03-02,1,{cells}")).columns


def test_opening_odds_are_a_historys_market_but_not_a_fixtures(write):
    matches = knnbet.load(CASES / "open_and_close.csv")
    assert values(matches, "home_odds", "home_close") == [[2.1, 2.5], [1.7, 3]]
    header = "date,home_win,home_odds,away_odds,OpeningOddsHome,OpeningOddsAway"
    path = write(f"{header}\n2024-03-02,1,1.5,2.6,1.8,2\n2024-03-09,1,1.5,2.6,,")
    assert values(knnbet.load(path), "home_odds", "odds_taken") == [[1.8, 1.5], ["early", "late"]]
    assert read_fixtures(path, Reading()).fixtures.numbers("home_odds").tolist() == [1.5, 1.5]


def test_the_cases_of_odds():
    assert values(knnbet.load(CASES / "odds_not_recognised.csv"), "home_odds") == [[2, 2.5]]
    matches = knnbet.load(CASES / "unsound_two_way_book.csv")
    np.testing.assert_array_equal(matches.numbers("b365_home_odds"), [1.8, 1.9, 1.7, np.nan])
    assert [o.line for o in matches.omissions] == [5]


def test_a_refusal_quotes_the_header_and_offers_its_names():
    with pytest.raises(DataError, match=r'header is jogo, data.*"home_goals": "gols_casa"'):
        knnbet.load(CASES / "wrong_header_row.csv")


def test_past_matches_without_results_are_an_error_with_the_options_to_type(write, run):
    path = write("date,thuis,uit,doel_thuis,doel_uit\n2024-03-02,Ash,Oak,2,1\n")
    options = (
        "--column home=thuis --column away=uit "
        "--column home_goals=doel_thuis --column away_goals=doel_uit"
    )
    for refusal in (run("check", path), run("backtest --history", path)):
        assert refusal.code and options in " ".join(refusal.err.split())
    assert run("check --format json", options, path).json["home_wins"] == 1


def test_odds_that_were_not_used_are_pointed_out(write):
    path = write("date,home_win,wind,q1h,q0,q2a\n2024-03-02,1,7.5,2.0,3.4,3.8\n")
    (hint,) = knnbet.load(path).omissions
    assert '{"home_odds": "q1h", "draw_odds": "q0", "away_odds": "q2a"}' in hint.detail


def test_the_matchs_own_figures_are_not_features():
    assert own_columns(knnbet.load(CASES / "after_kickoff_names.csv")) == []
    for name in (
        "CornersHome", "yellow cards (away)", "REB_home", "Ball Possession % Home", "total_corners",
        "away_team_shots_off_target", "2nd half goals home", "odds_home_closing", "xG Away",
    ):  # fmt: skip
        assert form_instead_of(name), name


@pytest.mark.parametrize(
    "name",
    ["home_shots_last5", "avg_home_corners", "xg_diff", "home_goals_per_game", "home_xg_5", *BUILT],
)
def test_form_columns_stay_usable(name):
    assert not form_instead_of(name)


def test_one_row_a_team(write):
    header = "date,team,opp,location,score,opp_score,rest,season"
    rows = "2024-03-02,Oak,Ash,A,1,2,3,2024", "2024-03-02,Ash,Oak,H,2,1,7,2024"
    matches = knnbet.load(write("\n".join([header, *rows, "2024-03-09,Oak,Elm,A,4,0,7,2024"])))
    assert values(matches, "home", "result", "away_rest", "season") == [
        ["Ash", "Elm"], ["H", "A"], [3, 7], [2024, 2024],
    ]  # fmt: skip
    assert matches.omissions == []
    named = {"home": "team", "away": "opponent", "home_goals": "gf", "away_goals": "ga"}
    assert values(knnbet.load(CASES / "one_row_a_team.csv", columns=named), "result") == [["H"] * 2]


def test_one_row_a_team_needs_a_venue(write):
    with pytest.raises(DataError, match="who was at home"):
        knnbet.load(write("date,team,opponent,gf,ga\n2024-03-02,Ash,Oak,2,1\n"))


def test_one_row_a_bookmaker(write):
    rows = [
        "date,home,away,score,Bookmaker,OddHome,OddAway",
        "2024-03-02,Ash,Oak,2-1,Nobody,1.7,2.1",
        "2024-03-02,Ash,Oak,2-1,Pinnacle,1.95,1.95",
        "2024-03-02,Ash,Oak,2-1,bet365,1.8,2.0",
        "2024-03-09,Oak,Ash,0-1,Nobody,1.5,2.6",
    ]
    matches = knnbet.load(write("\n".join(rows)))
    assert values(matches, "home_odds", "result") == [[1.8, 1.5], ["H", "A"]]
    assert matches.numbers("ps_home_odds")[0] == 1.95


def test_a_commission_that_could_not_be_read_back_is_refused_at_once(write):
    matches = knnbet.load(write("date,home_win,commission\n2024-03-02,1,30%\n"))
    assert [o.column for o in matches.omissions] == ["commission"]
