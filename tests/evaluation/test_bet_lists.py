"""The lists that people really keep. Each expected figure is worked out from results.csv."""

import csv
import io
import time

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import knnbet

CASES = ROOT / "tests" / "cases" / "bets"
SHEETS = ROOT / "tests" / "cases" / "sheets_0.2.0"
OPEN = np.nan
# The profit of each bet before commission.
PROFITS = {
    "line_column": [-10, 6], "market_and_line": [-10, 6, 9, 9], "home_ah": [10],
    "bet_type": [0, OPEN, OPEN, OPEN], "period": [OPEN] * 2, "market_beside_target": [OPEN] * 3,
    "lay_bet": [10], "parlay_legs": [OPEN], "own_status": [8.5, 0, 0, 10], "free_bet": [0, 10],
    "in_play_handicap": [-100], "long_prices": [100, -1, 9], "match_column": [10, 17],
    "unsigned_price": [10.5, -10, 17, 100 / 11], "outcome_column": [10, 23], "two_dates": [-10],
    "utc_series": [8], "one_blank_stake": [10, OPEN], "accounting": [10, 10], "total_row": [10, 29],
    "betfair_goals": [22, 3, 2.5], "betfair_history": [22], "betfair_italian": [22, -10],
    "betfair_portuguese": [22, 10],
}  # fmt: skip
EXPORT = "Placed,Settled,Description,Type,Odds,Stake (£),Liability (£),Profit/Loss,Status\n"


@pytest.fixture(scope="module")
def results():
    return knnbet.load(CASES / "results.csv")


@pytest.fixture(scope="module")
def series():
    return knnbet.load(CASES / "results_series.csv")


@pytest.fixture
def settle(write, results):
    """Bets on Alder 2-1 Birch. A row is a target, a price and a stake, and the `more` columns."""

    def settle(more, *rows, history=results, match="2024-03-02,Alder,Birch"):
        lines = [f"date,home,away,target,price,stake,{more}", *(f"{match},{row}" for row in rows)]
        return knnbet.settle(write("\n".join(lines), "bets.csv"), history, commission=0).rows

    return settle


@pytest.fixture
def in_zone(monkeypatch):
    def in_zone(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield in_zone
    monkeypatch.undo()
    time.tzset()


def profits(rows):
    return pytest.approx(list(rows.profit), nan_ok=True)


def saved_otherwise(path):
    """With a title, semicolons, capitals, empty rows and another encoding."""
    text = io.StringIO("My bets\r\n\r\n")
    text.seek(0, io.SEEK_END)
    rows = csv.reader(path.read_text(encoding="utf-8").upper().splitlines())
    csv.writer(text, delimiter=";").writerows([*rows, [""] * 5])
    return text.getvalue().encode("utf-16")


@pytest.mark.parametrize(("name", "expected"), PROFITS.items())
def test_each_list_however_it_is_saved(results, series, write, name, expected):
    history, path = (
        series if name in ("two_dates", "utc_series") else results,
        CASES / f"{name}.csv",
    )
    for bets in (path, write(saved_otherwise(path)), pd.read_csv(path)):
        assert profits(knnbet.settle(bets, history, commission=0).rows) == expected


@pytest.mark.parametrize("name", PROFITS)
def test_settled_rows_settle_alike_again(results, name):
    first = knnbet.settle(CASES / f"{name}.csv", results).rows
    again = knnbet.settle(first, results).rows
    assert list(again.outcome) == list(first.outcome)
    assert profits(again) == list(first.profit)


@pytest.mark.parametrize("name", ["backtest", "laid", "own_prices", "result", "several"])
def test_sheets_of_the_last_release_settle_as_they_did(sample, name):
    then = pd.read_csv(SHEETS / "settled.csv").query("sheet == @name").drop(columns="sheet")
    now = knnbet.settle(SHEETS / f"{name}.csv", sample).rows
    assert now.ev_at_close.notna().all()
    now = now[then.columns]
    pd.testing.assert_frame_equal(now, then.reset_index(drop=True), check_dtype=False)


def test_a_sheets_columns_may_come_in_any_order(sample, write):
    sheet = pd.read_csv(SHEETS / "several.csv")
    times = dict.fromkeys(["kickoff", "seen", "odds_seen"], "2026-02-09T02:00:00+11:00")
    turned = write(sheet.assign(source="row", bet_id=7, **times).iloc[:, ::-1])
    assert profits(knnbet.settle(turned, sample).rows) == list(
        knnbet.settle(sheet, sample).rows.profit
    )


def test_the_answer_says_what_it_leaves_out(results):
    files = [CASES / "parlay_legs.csv", CASES / "one_blank_stake.csv"]
    result = knnbet.settle(files, results)
    assert "2 open (10.00 staked)" in result.conclusion[-1]
    assert "line 3: stake is empty" in result.rows.note[2]


def test_profit_and_loss_is_refused_with_the_export_to_get(results):
    with pytest.raises(knnbet.DataError, match="ExchangeBets_Settled"):
        knnbet.settle(CASES / "betfair_profit_and_loss.csv", results)


def test_any_column_can_be_named_as_the_target(results):
    path = CASES / "outcome_column.csv"
    assert knnbet.settle(path, results, columns={"target": "outcome"}).returns.profit == 33
    with pytest.raises(knnbet.DataError, match="no such column"):
        knnbet.settle(path, results, columns={"market": "Markt"})


@pytest.mark.parametrize(
    ("more", "bet", "outcome", "profit"),
    [
        ("result", "Corners over 9.5,2,10,W", "won", 10),
        ("result", "Lay Birch,4,10,Won", "won", 10),
        ("result", "away,4,10,Won", "won", 30),
        ("result", "home-0.75,2,10,Won", "half won", 5),
        ("result", "away,4,10,H", "lost", -10),
        ("result,pnl", "home,2,10,pending,0", "won", 10),
        ("result,P/L (£)", "Cards,2,10,,(10.00)\n2024-03-02,A,B,Cards,2,10,,4", "lost", -10),
        ("result,profit", "away,4,10,Lost,0", "lost", 0),
        ("result,payout", "away,4,10,Lost,40", "lost", -10),
        ("payout", "away,4,10,40", "lost", -10),
        ("profit", "home,2,10,0", "won", 10),
        ("returns", "Anytime scorer,3,10,25", "won", 15),
        ("status", "home,2,10,Cashed out", "open", OPEN),
        ("cash out", "away,4,10,6.50", "cashed out", -3.5),
        ("status", "home,2,10,Dead heat", "open", OPEN),
        ("type,returns", "home,3,10,Free bet,20", "won", 20),
        ("free bet", "away,4,10,perhaps", "open", OPEN),
        ("side", "home,2,10,bak", "open", OPEN),
        ("side", "Alder,2,10,away", "open", OPEN),
        ("type,result", "Alder,5,10,Double,Won", "open", OPEN),
        ("legs,result,profit", "Alder,5,10,3,Won,40", "won", 40),
    ],
)
def test_what_the_list_says_happened(settle, more, bet, outcome, profit):
    rows = settle(more, bet)[:1]
    assert rows.outcome[0] == outcome
    assert profits(rows) == [profit]


def test_a_lists_own_profit_pays_no_more_commission(write, results):
    bets = "date,match,pick,odds,stake,book,profit\n2024-03-02,Alder - Birch,1,2,10,Betfair,9.5"
    assert knnbet.settle(write(bets), results).returns.profit == 9.5


def test_a_bet_that_was_not_run_to_its_end_keeps_its_close(results):
    assert knnbet.settle(CASES / "own_status.csv", results).rows.ev_at_close.notna().all()


def test_legs_with_one_id_are_one_bet(settle):
    legs = ["home,5,10,7,Won,-10", "under2.5,5,10,7,Lost,-10", "home,2,10,8,Won,10"]
    assert profits(settle("bet id,result,profit", *legs)) == [-10, 10]
    assert profits(settle("bet id", "home,2,10,7", "under2.5,2.5,,7")) == [OPEN]


@pytest.mark.parametrize("mark", ["-", "n/a", "4.2E+11"])
def test_a_mark_that_is_no_id_joins_no_bets(settle, mark):
    assert profits(settle("bet id", f"home,2,10,{mark}", f"draw,3,10,{mark}")) == [10, -10]


def test_disagreements_and_far_prices_are_listed(run, write):
    bets = "date,match,pick,odds,stake,result\n"
    bets += "2024-03-02,Alder v Birch,2,4,10,Won\n2024-03-16,Alder v Cedar,1,21,10,\n"
    text = run("settle --commission 0", write(bets), "--history", CASES / "results.csv").text
    assert "Birch to win: your list's result counts" in text
    assert "Alder to win: the price is too far from the close" in text
    assert "worth -10.3%" in text  # The first bet alone, at 4 for a fair 22.4%.


def test_a_far_price_claims_no_ev(write, results):
    bets = write("date,match,pick,odds,stake,probability\n2024-03-16,Alder v Cedar,1,21,10,0.5")
    assert np.isnan(knnbet.settle(bets, results).returns.claimed_ev)


def test_an_unsigned_price_among_decimals_is_open(settle):
    rows = settle("book", "home,150,10", "draw,3.5,10")
    assert profits(rows) == [OPEN, -10]
    assert "decimal or American" in rows.note[0]


def test_a_sheets_prices_are_decimal(settle):
    rows = settle("probability,break_even,verdict", *["home,101,1,0.5,2,value"] * 2)
    assert list(rows.price) == [101, 101]


@pytest.mark.parametrize(
    ("bet", "profit"),
    [
        ("home-0.5,2,10,Bet365,60,0-1", 10),
        ("home-1.5,2,10,Bet365,60,0-1", 10),
        ("home-1.5,2,10,Betfair,60,0-1", -10),
        ("away+0,2,10,Bet365,80,2-1", 0),
        ("Birch DNB,2,10,Bet365,80,2-1", -10),
        ("over2.5,2,10,Bet365,80,2-0", 10),
        ("home-0.5,2,10,,60,1-1", 10),
        ("home-0.5,2,10,,60,0-1", OPEN),
        ("home-0.5,2,10,Bet365,60,", OPEN),
    ],
)
def test_a_handicap_in_play(settle, bet, profit):
    assert profits(settle("book,minute,score", bet)) == [profit]


def test_the_name_of_a_handicap_in_play_says_what_counts(results):
    rows = knnbet.settle(CASES / "in_play_handicap.csv", results).rows
    assert rows.bet[0] == "Damson -0.5 on goals after 2-0"


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Australia/Sydney"])
def test_a_logged_bet_is_timed_against_the_real_kickoff(settle, write, in_zone, zone):
    in_zone(zone)
    header = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,AvgCH,AvgCD,AvgCA\n"
    history = write(f"{header}E0,17/08/2024,15:00,Alder,Birch,2,1,2,4,4\n")
    more = "side,book,commission,placed,minute,score,probability,push,ev,verdict"
    bets = [
        f"home_win,2.2,10,back,Bet365,0,2024-08-17T{time},,,0.5,0,0.1,value"
        for time in ("15:55:00+02:00", "10:05:00-04:00")
    ]
    rows = settle(more, *bets, history=history, match="2024-08-17,Alder,Birch")
    assert list(rows.note) == ["", "placed in play"]


def test_a_list_with_only_the_day_of_placing(write, results, series):
    bets = write("Date placed,Event,Bet,Odds,Stake\n2024-04-10,Damson v Alder,Damson,2.5,10\n")
    assert knnbet.settle(bets, results).rows.date[0] == pd.Timestamp("2024-04-17")
    bets = write("Date placed,Event,Bet,Odds,Stake\n2024-06-04,Birch @ Alder,Alder,2,10\n")
    assert knnbet.settle(bets, series).rows.outcome[0] == "open"


def test_a_score_that_may_be_awarded_settles_nothing(settle, write):
    matches = (CASES / "results.csv").read_text().replace("Cedar,3,0,1,0", "Cedar,3,0,,")
    bets = ["home,2,10,", "home,2,10,void"]
    rows = settle("status", *bets, history=write(matches), match="2024-03-16,Alder,Cedar")
    assert list(rows.outcome) == ["open", "void"]
    assert "awarded" in rows.note[0]


def test_union_berlin_against_bochum_stays_open(settle, real):
    history = real / "football-data" / "bundesliga" / "season-2425.csv"
    rows = settle("book", "Bochum,5.5,100", history=history, match="2024-12-14,Union Berlin,Bochum")
    assert rows.outcome[0] == "open"


def test_a_bet_in_two_files_counts_once(results):
    result = knnbet.settle([CASES / "listed_too.csv", CASES / "betfair_goals.csv"], results)
    assert list(result.rows.outcome) == ["copy", "won", "won", "won"]
    assert "betfair_goals.csv, line 2" in result.rows.note[0]


def test_a_bet_in_both_kinds_of_export_counts_once(write, results):
    history = write((CASES / "betfair_history.csv").read_bytes().replace(b"100000000101", b"101"))
    assert knnbet.settle([history, CASES / "betfair_italian.csv"], results).returns.bets == 2


def test_only_the_same_bet_is_a_copy(write, results):
    header = "date,match,pick,odds,stake,book\n"
    one = write(header + "2024-03-02,Alder v Birch,Alder,2,10,Bet365\n", "one.csv")
    bets = ["2,2,10,Coral", "2,2,5,Bet365", "Alder -0.5,2,10,", "Alder,2,10,Bet365"]
    two = write(header + "".join(f"2024-03-03,Birch v Alder FC,{b}\n" for b in bets), "two.csv")
    outcomes = knnbet.settle([one, two], results).rows.outcome
    assert list(outcomes) == ["won", "won", "won", "copy", "won"]


def test_settles_own_output_in_a_folder_is_passed_over(run, write):
    folder = write((CASES / "total_row.csv").read_bytes(), "bets/list.csv").parent
    words = ("settle --format json", folder, "--history", CASES / "results.csv", "-o")
    run(*words, folder / "settled.csv")
    again = run(*words, folder / "settled.csv").json
    assert again["returns"]["profit"] == 39
    assert "Passed over" in again["conclusion"][-1]


def test_kickoff_is_the_matchs_and_not_the_time_of_settling(results, in_zone):
    in_zone("America/New_York")
    rows = knnbet.settle(CASES / "betfair_goals.csv", results).rows
    assert list(rows.note) == ["", "", "placed in play"]


@pytest.mark.parametrize("hours_ahead", [-8, 0, 1, 10])
def test_winners_and_losers_on_goals_keep_their_close_alike(write, league, hours_ahead):
    """Overs are settled an hour into the match if they win. Every other bet is struck in play."""
    matches, lines = league.tail(40).assign(time="15:00"), []
    for n, match in enumerate(matches.itertuples()):
        kickoff = pd.Timestamp(match.date) + pd.Timedelta(hours=15 + hours_ahead)
        won = match.home_goals + match.away_goals > 2
        times = (
            kickoff + pd.Timedelta(minutes=m) for m in (10 if n % 2 else -10, 60 if won else 113)
        )
        lines.append(
            ",".join(f"{each:%d-%b-%y %X}" for each in times)
            + f",{match.home} v {match.away} Over 2.5 Goals-Over/Under 2.5 Goals | Betfair Bet ID "
            f"1:{n},Back,2,10,--,{10 if won else -10},{'Won' if won else 'Lost'}\n"
        )
    rows = knnbet.settle(write(EXPORT + "".join(lines)), matches).rows
    assert list(rows.note == "placed in play") == [False, True] * 20


def test_without_a_kickoff_no_goal_bet_of_that_day_has_a_close(write):
    history = pd.read_csv(CASES / "results.csv").drop(columns="time")
    notes = knnbet.settle(CASES / "betfair_goals.csv", history).rows.note
    assert notes[0] == ""
    assert "may have been placed in play" in notes[1]


def test_months_and_markets_in_other_languages(write, results):
    header = "Chiuse,Dettagli,Tipo,Quota,Puntata (€),Profitto/Perdita (€)\n"
    bet = '13-ott-24 17:00:00,"Roma - Lazio Under 3,5 goal-Over/Under 3,5 gol | ID scommessa '
    bet += 'Betfair 1:1 | Piazzata 13-ott-24 13:00:00",Banca,"1,52","1.000,00","-520,00"'
    row = knnbet.settle(write(header + bet), results).rows.iloc[0]
    assert row.date == pd.Timestamp("2024-10-13")
    assert [row.away, row.target, row.side, row.stake] == ["Lazio", "under3.5", "lay", 1000]


def test_typed_and_exported_handicaps_pay_one_commission(write, results):
    bets = {"Alder -0.5": "20", "Alder -1.5": "-10"}
    typed = "date,match,pick,odds,stake,book\n"
    typed += "".join(f"2024-03-02,Alder v Birch,{pick},3,10,Betfair\n" for pick in bets)
    exported = EXPORT + "".join(
        f",02-Mar-24 16:53,Alder v Birch {pick}-Asian Handicap,Back,3,10,--,{paid},\n"
        for pick, paid in bets.items()
    )
    for text in (typed, exported):
        assert knnbet.settle(write(text), results).returns.profit == pytest.approx(9.8)


def test_the_report_has_every_bet_and_charts_by_bet_number(run, write, league, tmp_path):
    matches = league.tail(45)
    bets = write(matches.assign(target="1", price=matches.home_odds, stake=10), "bets.csv")
    run("settle", bets, "--history", write(matches), "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count(" to win</td>") == 45
    for figure in knnbet.settle(bets, matches).charts().values():
        axes = figure.axes[0]
        figure.draw_without_rendering()
        assert list(axes.lines[-1].get_xdata()) == list(range(46))
        assert axes.get_legend().get_window_extent().y0 >= axes.get_window_extent().y1 - 1
