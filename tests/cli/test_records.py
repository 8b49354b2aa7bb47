"""The user's records: the list that `predict --log` adds to, and a sheet that must not be lost."""

import pandas as pd
import pytest

import knnbet

BET = "predict Ashby Dunmere --date 2026-06-01 --odds 2.0 3.4 3.8 --price 2.2 --book bet365"
FIXTURE = "date,time,home,away,home_odds,draw_odds,away_odds,price,book\n"
FIXTURE += "2026-08-08,15:00,Ashby,Dunmere,2.0,3.4,3.8,2.3,Bet365\n"


@pytest.fixture
def log(run, sample, tmp_path):
    return lambda options: run(options, "--history", sample, "--log", tmp_path / "bets.csv")


def test_a_logged_bet_settles(log, tmp_path, league):
    log(f"{BET} --stake 10")
    log(f"{BET} --stake 4 --target Dunmere --price 4.1".replace("--price 2.2", ""))
    result = {"date": "2026-06-01", "home": "Ashby", "away": "Dunmere"}
    history = [league, pd.DataFrame([result | {"home_goals": 2, "away_goals": 0}])]
    settled = knnbet.settle(tmp_path / "bets.csv", history).rows
    assert settled.profit.tolist() == pytest.approx([12, -4])


def test_a_list_keeps_its_own_columns_rows_and_separator(log, write):
    old = "My bets\r\nDate;Home;Away;Bet;Odds;Stake;Mood\r\n2026-05-01;A;B;draw;3,4;5;sure\r\n"
    path = write(old, "bets.csv")
    assert log(f"{BET} --stake 10").code == 0
    title, header, first, added = path.read_text().splitlines()
    assert (title, first) == ("My bets", "2026-05-01;A;B;draw;3,4;5;sure")
    assert header.startswith("Date;Home;Away;Bet;Odds;Stake;Mood;")
    assert added.startswith("2026-06-01;Ashby;Dunmere;home_win;2,2;10;;")


def test_a_bet_without_a_stake_is_not_logged(log, tmp_path):
    assert "--stake" in log(BET).err
    assert not (tmp_path / "bets.csv").exists()


@pytest.fixture
def score(run, sample, write, tmp_path, time_machine):
    """Write the sheet at some time, and give the texts of all the sheets that there then are."""

    def score(when, bankroll):
        time_machine.move_to(when, tick=False)
        files = write(FIXTURE), "--history", sample, "--output", tmp_path / "sheet.csv"
        assert run("score", *files, f"--bankroll {bankroll}").code == 0
        return {path.read_text() for path in tmp_path.glob("sheet*.csv")}

    return score


def test_an_untouched_sheet_is_replaced_straight_away(score):
    assert score("2026-08-07T12:00Z", 1000).isdisjoint(score("2026-08-07T12:02Z", 900))


@pytest.mark.parametrize("later", ["2026-08-07T13:00Z", "2026-08-09T12:00Z"])
def test_a_sheet_is_kept_once_its_bets_may_have_been_placed(score, later):
    assert score("2026-08-07T12:00Z", 1000) < score(later, 900)


def test_an_edited_sheet_is_kept(score, write):
    (text,) = score("2026-08-07T12:00Z", 1000)
    write(text.replace("2.3,", "2.35,", 1), "sheet.csv")
    assert text.replace("2.3,", "2.35,", 1) in score("2026-08-07T12:02Z", 1000)
