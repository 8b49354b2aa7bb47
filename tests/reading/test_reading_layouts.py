"""Small tables in the forms of other publishers, and of people's own spreadsheets."""

import numpy as np
import pandas as pd
import pytest
from test_reading_results import SCORED, outcomes, weekly

import knnbet

TEAMS = "date,home,away"


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("FTHome,FTAway,HTHome,HTAway", ["2,1,0,1"], ["H 2-1"]),
        ("intHomeScore,intAwayScore,strStatus", ["2,1,FT", "2,1,AET"], ["H 2-1", "D"]),
        (
            "homeScore.current,awayScore.current,homeScore.normaltime,awayScore.normaltime",
            ["2,1,2,1", "5,4,1,1"],
            ["H 2-1", "D 1-1"],
        ),
        ("score,score_penalties", ["2-1,0-0", "1-1,4-3"], ["H 2-1", "D"]),
        ("score,Win conditions", ["2-1,", "3-2,Ash win after extra time"], ["H 2-1", "D"]),
        (
            "score,notes",
            ["1-0,Match Suspended", "3-0,Awarded", "1-0,Penalty awarded", "1-0,Postponed from May"],
            ["postponed", "void", "H 1-0", "H 1-0"],
        ),
        ("score,status", ["2-1,FT", "2-0,45+2", "1-0,90'+"], ["H 2-1", "", ""]),
        (
            "score,estado",
            ["2-1,Finalizado", "1-0,Suspendido", "1-0,Anulado"],
            ["H 2-1", "postponed", "void"],
        ),
        ("score", ["2:1 (1:0)", "2:1 n.V.", "5:4 i.E.", "1 (4) - 1 (3)"], ["H 2-1", "D", "D", "D"]),
        ("predicted_score,actual_score", ["0-1,2-1"], ["H 2-1"]),
        ("winner", ["Ash", "Oak", "Draw", ""], ["H", "A", "D", ""]),
    ],
)
def test_results(write, header, rows, expected):
    assert outcomes(write(weekly(f"{TEAMS},{header}", *rows))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "date,match,score\n2024-03-02,Ash - Oak-Elm,2-1",
        "date,Fixture,score\n2024-03-02,Ash Vs. Oak-Elm,2-1",
        "date,visitor,score,home\n2024-03-02,Oak-Elm,1-2,Ash",
        "date,team,opponent,H/A,GF,GA\n2024-03-02,Oak-Elm,Ash,A,1,2",
        "date,team,opponent,venue,result\n2024-03-02,Oak-Elm,Ash,Away,L 1-2",
        "date,team,opponent,venue,result\n2024-03-02,Oak-Elm,Ash,Away,L 2-1 (OT)",
    ],
)
def test_who_was_at_home_and_won(write, text):
    matches = knnbet.load(write(text))
    found = [matches.texts(name)[0] for name in ("home", "away", "result")]
    assert found == ["Ash", "Oak-Elm", "H"]


def test_final_odds_are_the_close(write):
    names = [f"{when}_{side}_odds" for when in ("initial", "final") for side in ("home", "away")]
    matches = knnbet.load(write(weekly(",".join([SCORED, *names]), "2,1,2.1,1.8,1.7,2.2")))
    assert (matches.numbers("home_odds")[0], matches.numbers("home_close")[0]) == (2.1, 1.7)


@pytest.mark.parametrize(("cells", "odds"), [("2.1,3.4,3.5", 2.1), ("1,0,0", np.nan)])
def test_a_column_called_home_win_may_hold_odds(write, cells, odds):
    matches = knnbet.load(write(weekly(f"{SCORED},Home Win,Draw,Away Win", f"2,1,{cells}")))
    np.testing.assert_equal(matches.numbers("home_odds"), [odds])


def test_a_prediction_is_never_suggested_as_the_score(write, run):
    path = write(weekly(f"{TEAMS},pred_home_goals,pred_away_goals,uitslag", "0,1,2-1"))
    assert "--column final_score=uitslag" in run("check", path).err


def test_a_few_days_of_points_are_not_taken_for_fixtures(write, run):
    refusal = run(
        "check", write("Date,Start,Visitor,PTS,Home,PTS\n2024-03-02,7:30p,Oak,99,Ash,104")
    )
    assert refusal.code and "--column home_goals=NAME" in refusal.err


@pytest.mark.parametrize(("status", "expected"), [("Awarded", "void"), ("Postponed", "H 3-0")])
def test_void_outranks_a_result_which_outranks_postponed(write, status, expected):
    scored = write(weekly(f"{SCORED},home_shots,away_shots", "3,0,9,4"), "scored.csv")
    stated = write(weekly(f"{SCORED},status", f",,{status}"), "stated.csv")
    assert outcomes([scored, stated]) == outcomes([stated, scored]) == [expected]


def test_a_row_of_totals_is_no_match(write):
    matches = knnbet.load(write(weekly(SCORED, "2,1", "1,1") + "\nTotal,,,3,2"))
    assert len(matches) == 2 and not matches.omissions


def test_numbered_scores_are_not_guessed_where_the_away_team_comes_first(write):
    path = write("date,away_team,home_team,score1,score2\n2024-01-01,A,B,2,0\n")
    assert not knnbet.load(path).played.any()


@pytest.mark.parametrize(
    ("name", "cell", "day"),
    [
        ("commence_time", "2024-02-03T15:00:00Z", "2024-02-03"),
        ("Match Date", "3 Feb 2024", "2024-02-03"),
        ("commence_time", "15:00", "2024-01-29"),
        ("commence_time", "2024-01-30T01:00:00Z", "2024-01-29"),
        ("kickoff", "1900-01-01 15:00:00", "2024-01-29"),
        ("kickoff", "TBC", "2024-01-29"),
    ],
)
def test_the_matchs_own_date_wins_over_the_day_that_it_was_collected(write, name, cell, day):
    path = write(f"date,{name},home,away,home_goals,away_goals\n2024-01-29,{cell},Oak,Ash,1,0\n")
    assert knnbet.load(path).to_frame().date.tolist() == [pd.Timestamp(day)]
