"""A row that is taken for another bet, side or time would show value that is not there."""

import pandas as pd
import pytest
import time_machine

import knnbet

MATCH = {"date": "2026-02-14", "home": "Inchcape", "away": "Glenholt"}
ROW = MATCH | {"home_odds": 1.95, "draw_odds": 3.79, "away_odds": 3.77}
VALUE = ROW | {"price": 2.25, "book": "Coral"}


@pytest.fixture(scope="module")
def score(sample):
    history = knnbet.load(sample)

    def score(rows, **options):
        rows = pd.DataFrame([rows]) if isinstance(rows, dict) else rows
        return knnbet.score(rows, history, **options)

    return score


@pytest.mark.parametrize(
    "cells",
    [
        {"bet": "Over 10.5 corners"},
        {"target": "Inchcape to nil"},
        {"selection": "Inchcape", "market": "Most cards"},
        {"pick": "Inchcape", "period": "1st half"},
        {"bet": "Inchcape", "category": "Corners"},
        {"bet": "Inchcape and under 3.5"},
        {"bet": "Inchcape & over 1.5"},
        {"bet": "Inchcape/Inchcape"},
        {"bet": "Inchcape", "market": "Away No Bet"},
        {"bet": "2-3 goals"},
        {"bet": "Inchcape - 1"},
        {"bet": "Inchcape - 0.75"},
        {"bet": "Inchcape (1.5)"},
        {"bet": "Inchcape -1.5 Over 2.5"},
        {"bet": "Yes", "market": "Win + BTTS"},
        {"bet": "Inchcape", "Back/Lay": "Lya"},
    ],
)
def test_a_bet_that_is_not_covered_is_refused_however_often_it_is_scored(score, cells):
    sheet = VALUE | cells
    for _ in range(3):
        sheet = score(sheet)
        assert sheet.probability.isna().all()


def test_a_row_whose_team_is_corrected_keeps_its_bet(score):
    sheet = score(VALUE | {"away": "Nowhere", "bet": "Glenholt"})
    assert score(sheet.assign(away="Glenholt")).target[0] == "away_win"


@pytest.mark.parametrize(
    ("bet", "target"), [("Inchcape 1-0", "score1-0"), ("Glenholt 2-1", "score1-2")]
)
def test_a_team_and_a_score_is_a_correct_score(score, bet, target):
    assert score(ROW | {"bet": bet}).target[0] == target


@pytest.mark.parametrize(
    "cells",
    [{"Back or Lay": "Lay"}, {"B/L": "L"}, {"Action": "LAY"}, {"Lay": "yes"}, {"side": "laid"}],
)
def test_a_lay_is_a_lay_under_any_heading(score, cells):
    assert score(VALUE | {"book": "Smarkets"} | cells).side[0] == "lay"


def test_a_bookmakers_price_cannot_be_laid(score):
    with pytest.raises(knnbet.DataError, match="a lay needs a lay price"):
        score(VALUE, side="lay")


def test_every_figure_of_a_lay_says_that_it_is_one(run, write, sample):
    path = write(pd.DataFrame([VALUE | {"book": "Smarkets", "side": "lay"}]))
    assert (
        "Lay Inchcape" in run("score --show-all --target home_win", path, "--history", sample).text
    )


def test_a_book_is_known_under_another_heading(score):
    assert score(ROW | {"price": 2.25, "Bookmaker": "Coral"}).commission[0] == 0


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        ("Scheduled", "value"),
        ("Not started", "value"),
        ("Live", "unproven"),
        ("2nd Half", "unproven"),
        ("STATUS_IN_PROGRESS", "unproven"),
        ("FT", "unproven"),
        ("Postponed", "unproven"),
    ],
)
def test_only_a_match_that_is_yet_to_start_is_value(score, status, verdict):
    with time_machine.travel("2026-02-14T16:00:00Z"):
        assert score(VALUE | {"status": status}).verdict[0] == verdict


@pytest.mark.parametrize(
    ("time", "kickoff"),
    [
        ("16:00 CET", "15:00"),
        ("7:30 AM ET", "12:30"),
        ("3:00 p.m.", "15:00"),
        ("4pm", "16:00"),
        ("17:00 Europe/Madrid", "16:00"),
        ("15:00 local", "15:00"),
    ],
)
@pytest.mark.parametrize("heading", ["time", "Kick-off"])
def test_a_time_is_in_the_zone_that_it_names(score, heading, time, kickoff):
    with time_machine.travel("2026-02-13T12:00:00Z"):
        assert score(ROW | {heading: time}).kickoff[0][11:16] == kickoff


@pytest.mark.parametrize(("over", "under", "is_suspect"), [(2.05, 1.8, False), (1.4, 2.9, True)])
def test_odds_on_a_sides_goals_must_fit_the_match(score, over, under, is_suspect):
    """A side at 1.95 expects about 1.6 goals, and a Poisson count of those is over 1.5 in 48%."""
    odds = {"home_over1.5_odds": over, "home_under1.5_odds": under}
    sheet = score(ROW | odds, target="home_over1.5")
    assert (sheet.verdict[0] == "check price") == is_suspect


def test_a_bets_odds_are_its_price_beside_a_stake(score):
    assert score(ROW | {"bet": "Inchcape", "odds": 1.5, "stake": 10}).price[0] == 1.5


def test_a_rate_is_known_under_another_heading(score):
    assert score(VALUE | {"book": "Betfair", "Commission (%)": 8}).commission[0] == 0.08


def test_a_sheet_keeps_the_users_probability_apart_from_ours(score):
    sheet = score(VALUE | {"probability": 0.55})
    assert score(sheet, probability="probability").probability[0] == 0.55


def test_a_log_is_never_written_over(run, sample, tmp_path):
    log, asked = tmp_path / "bets.csv", "predict Inchcape Glenholt --price 2.2 --stake 10 --history"
    assert run(asked, sample, "--log", log).code == 0
    logged = log.read_text()
    assert "is a list of bets" in run(asked, sample, "--output", log).err
    assert log.read_text() == logged


def test_a_mistyped_side_does_not_become_back_on_the_sheet(score):
    sheet = score(pd.DataFrame([VALUE | {"bet": "Inchcape", "side": s} for s in ("back", "lya")]))
    assert score(sheet).probability.isna().tolist() == [False, True]
