"""What counts as a result, in the forms that publishers use."""

import datetime as dt
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT

import knnbet
from knnbet import DataError
from knnbet.api.listing import upcoming
from knnbet.reading import cache, cleaning, history

CASES = ROOT / "tests" / "cases"
SCORED = "date,home,away,home_goals,away_goals"


def outcomes(source):
    """Each match as "H 2-1", as "D" if its goals are unknown, or as its status."""
    matches = knnbet.load(source)
    goals = zip(matches.numbers("home_goals"), matches.numbers("away_goals"), strict=True)
    scores = ["" if np.isnan(home) else f" {home:.0f}-{away:.0f}" for home, away in goals]
    return (matches.texts("result") + scores + matches.texts("status")).tolist()


def weekly(header, *rows):
    days = (dt.date(2024, 1, 1) + dt.timedelta(7 * week) for week in range(len(rows)))
    return "\n".join(
        [header, *(f"{day},Ash,Oak,{row}" for day, row in zip(days, rows, strict=True))]
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("unplayed_status", ["H 2-1", *["postponed"] * 3, "", "", "void", "void"]),
        ("future_nil_nil", ["H 2-1", "", ""]),
        ("awarded", ["H 2-1", "void", "void"]),
        ("shootout_summed", ["H 2-0", "D", "D"]),
        ("score_with_suffix", ["H 2-1", "H 2-1", "D", "D", "D", "void"]),
        ("extra_time_minutes", ["D 1-1", "H 1-0"]),
        ("overtime_three_way", ["H 20-10", "D", "D"]),
        ("scores_not_recognised", ["H 2-1", "D 0-0"]),
        ("scorers_in_goals", ["H 1-0", "D 1-1", "D 0-0"]),
        ("decorated_dates", ["A 0-3", "A 0-1", "D 1-1"]),
        ("one_row_a_team", ["H 2-1", "H 3-0"]),
    ],
)
def test_each_case_and_its_clean_table(write, name, expected):
    assert outcomes(CASES / f"{name}.csv") == expected
    assert outcomes(write(knnbet.load(CASES / f"{name}.csv").to_frame())) == expected


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        ("H 2-1", "FT|Match Finished|FINISHED|STATUS_FULL_TIME|Final|complete|"),
        ("", "NS|TIMED|IN_PLAY|PAUSED|1H|HT|Not Started|2nd half|67'|STATUS_SCHEDULED"),
        ("postponed", "PST|postp.|SUSPENDED|Match Postponed|P-P"),
        ("void", "ABD|AWD|WO|w/o|CANC|Canceled|Technical Loss|Match Abandoned"),
        ("D", "AET|PEN|AP|Match Finished After Extra Time|STATUS_FINAL_PEN|AfterPenalties"),
    ],
)
def test_statuses(write, expected, words):
    rows = [f"2,1,{word}" for word in words.split("|")]
    assert set(outcomes(write(weekly(f"{SCORED},Match Status", *rows)))) == {expected}


def test_an_unknown_status_goes_by_its_scores_and_is_listed(write):
    rows = "2,1,Gespeeld", "0,0,Gespeeld", "3,0,Gespeeld", "0,0,Afgelast", "1,0,Gestaakt"
    path = write(weekly(f"{SCORED},status", *rows))
    assert outcomes(path) == ["H 2-1", "D 0-0", "H 3-0", "", "H 1-0"]
    assert [o.line for o in knnbet.load(path).omissions if o.what == "doubt"] == [5, 6]


def test_a_void_match_has_no_outcome_of_any_kind(write):
    names = "total_goals,HTHG,HTAG,HS,home_corners,home_win"
    matches = knnbet.load(write(weekly(f"{SCORED},{names},status", "1,0,1,1,0,4,2,1,ABD")))
    assert not any(matches.filled(name).any() for name in names.split(","))
    assert [(o.what, o.line) for o in matches.omissions] == [("row", 2)]


def test_void_and_postponed_matches_are_not_upcoming(write):
    rows = "2024-01-01,A,B,1,0,FT", "2099-01-01,A,B,,,PST", "2099-01-02,B,C,,,CANC"
    path = write("\n".join([f"{SCORED},status", *rows, "2099-01-03,C,A,,,NS"]))
    assert upcoming(knnbet.load(path)).texts("home").tolist() == ["C"]


def test_a_score_counts_once_its_day_has_come_whatever_is_cached(write, monkeypatch):
    path = write(weekly(SCORED, "1,0", "2,0"))
    for day, expected in ((7, ["H 1-0", ""]), (8, ["H 1-0", "H 2-0"])):
        clock = SimpleNamespace(date=SimpleNamespace(today=lambda day=day: dt.date(2024, 1, day)))
        for module in (cache, cleaning, history):
            monkeypatch.setattr(module, "dt", clock)
        assert outcomes(path) == expected


def test_a_file_that_lists_fixtures_as_nil_nil_may_be_out_of_date(write):
    path = write(weekly(SCORED, "0,0", "2,0", "0,0") + "\n2099-01-01,Ash,Oak,0,0")
    assert outcomes(path) == ["D 0-0", "H 2-0", "", ""]


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("2-1 (1-1)", "H 2-1"),
        ("2-1 (HT 1-0)", "H 2-1"),
        ("2:1 (0:1, 2:0)", "H 2-1"),
        ("2-1 (agg 3-3)", "H 2-1"),
        ("0-0 (4-3)", "D 0-0"),
        ("1-1 (4-3 pens)", "D"),
        ("3-2aet", "D"),
        ("2-1 a.e.t. (1-1, 0-1)", "D 1-1"),
        ("3-4 pen. 2-2 a.e.t. (1-1, 0-0)", "D 1-1"),
        ("3:2 OT", "H 3-2"),
        ("postp.", "postponed"),
        ("1-0 whatever", ""),
    ],
)
def test_a_scores_spelling(write, score, expected):
    assert outcomes(write(weekly("date,home,away,score", "1-0", f'"{score}"')))[1] == expected


def test_a_score_in_brackets_is_the_half_time_score():
    half = knnbet.load(CASES / "score_with_suffix.csv").numbers("home_half_goals")
    np.testing.assert_array_equal(half, [np.nan, 1, *[np.nan] * 4])


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        (
            "goals.home,goals.away,score.fulltime.home,score.fulltime.away,"
            "score.extratime.home,score.extratime.away,fixture.status.short",
            ["1,0,1,0,,,FT", "1,0,1,0,,,FT", "2,1,1,1,1,0,AET"],
            ["H 1-0", "H 1-0", "D 1-1"],
        ),
        (
            "score.fullTime.home,score.fullTime.away,score.regularTime.home,"
            "score.regularTime.away,score.duration,status",
            ["1,0,,,REGULAR,FINISHED", "6,5,1,1,PENALTY_SHOOTOUT,FINISHED"],
            ["H 1-0", "D 1-1"],
        ),
        ("FT,HT,ET,P", ["2-0,1-0,,", "1-1,0-0,2-1,"], ["H 2-0", "D 1-1"]),
        ("HG,AG,ET", ["2,0,7:30", "1,0,19:00"], ["H 2-0", "H 1-0"]),
        ("HG,AG,extra_time", ["2,0,False", "2,1,True"], ["H 2-0", "D"]),
        ("HG,AG,home_pens,away_pens", ["2,0,0,0", "5,4,4,3"], ["H 2-0", "D"]),
        ("HG,AG,home_penalties,away_penalties", ["2,0,1,0", "2,1,1,0"], ["H 2-0", "H 2-1"]),
        ("HG,AG,Notes", ["2,0,Postponed from May", "2,1,Required Extra Time"], ["H 2-0", "D"]),
        ("HG,AG,finished", ["2,0,True", "0,0,False"], ["H 2-0", ""]),
        ("HG,AG,home_goal_minutes,away_goal_minutes", ["1,0,94,"], ["H 1-0"]),
        ("HG,AG,OT,home_odds,away_odds", ["3,2,Y,1.9,1.9", "3,2,SO,,"], ["H 3-2", "H 3-2"]),
    ],
)
def test_columns_that_tell_of_extra_time(write, header, rows, expected):
    assert outcomes(write(weekly(f"date,home,away,{header}", *rows))) == expected


def test_a_second_leg_went_on_because_it_cancelled_the_first(write):
    rows = [
        "2024-01-01,Oak,Ash,1,0,FT,1st leg",
        "2024-01-08,Ash,Oak,3,0,AET,2nd leg",
        "2024-01-09,Elm,Fir,2,0,AET,2nd leg",
    ]
    assert outcomes(write("\n".join([f"{SCORED},status,round", *rows]))) == ["H 1-0", "H", ""]


def test_a_rows_result_is_about_the_same_bet_as_its_market(write):
    header = f"{SCORED},Over Time?,Home Odds,Draw Odds,Away Odds,Home Odds Open,Away Odds Open"
    path = write(weekly(header, "19,18,Y,1.85,21,1.98,,", "19,18,Y,1.85,21,1.98,1.8,2"))
    assert outcomes(path) == ["D", "H 19-18"]
    np.testing.assert_array_equal(knnbet.load(path).numbers("draw_odds"), [21, np.nan])


def test_ditto_marks_cannot_swallow_rows():
    with pytest.raises(DataError, match="line 3: a quotation mark"):
        knnbet.load(CASES / "ditto_marks.csv")


def test_joined_files_in_two_encodings_are_refused(write):
    header = "date,home,home_win\n"
    data = f"{header}2020-01-01,Köln,1\n".encode("cp1252") + f"{header}2021-01-01,Köln,1".encode()
    with pytest.raises(DataError, match="line 4 is in UTF-8 and line 2 is not"):
        knnbet.load(write(data))


def test_another_code_page_can_be_named(write, run):
    text = "date,home,home_win\n2020-01-0{},Beşiktaş,1\n"
    paths = [write(text.format(1).encode("cp1254"), "a.csv"), write(text.format(9), "b.csv")]
    matches = knnbet.load(paths, encoding="windows-1254")
    assert matches.texts("home").tolist() == ["Beşiktaş"] * 2
    assert matches.encodings == {"cp1254": 1, "utf-8": 1}
    assert "not a known encoding" in run("check --encoding klingon", paths[0]).err


def test_a_void_match_has_no_outcome_for_the_users_own_target(write):
    rows = [f"1,0,{week},{week},{'ABD' if week == 8 else 'FT'}" for week in range(9)]
    path = write(weekly(f"{SCORED},x,mine,status", *rows))
    assert knnbet.backtest(path, target="mine", features=["x"]).rows.date.lt("2024-02-26").all()


def test_a_teams_goals_may_have_its_penalties_after_them(write):
    assert outcomes(write(weekly("date,team,opponent,venue,gf,ga", "Home,1 (4),1 (3)"))) == ["D"]
