"""Settling a user's own bets."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import knnbet
from knnbet.betting.margin import remove_margin

EXPORT = ROOT / "tests" / "cases" / "betfair_settled.csv"
HEADER = "date,home,away,target,price,stake,side,book,commission\n"
# The closing odds on the first match are a fair 50%, 25% and 25%.
MATCHES = """date,time,home,away,home_goals,away_goals,status,\
home_odds,draw_odds,away_odds,home_close,draw_close,away_close
2024-03-02,15:00,Alder,Birch,2,1,,2.1,3.5,3.6,2,4,4
2024-03-09,15:00,Cedar,Damson,0,0,,2.1,3.5,3.6,2,4,4
2024-03-16,15:00,Birch,Cedar,3,0,awarded,,,,,,
2024-03-23,15:00,Damson,Alder,,,postponed,,,,,,
2024-03-30,15:00,Alder,Cedar,1,1,,,,,2.5,4,2.857142857142857
"""


@pytest.fixture(scope="module")
def history():
    return knnbet.load(pd.read_csv(io.StringIO(MATCHES)))


@pytest.fixture
def settle(write, history):
    def settle(*rows, header=HEADER, match="2024-03-02,Alder,Birch,", **options):
        text = header + "".join(f"{match}{row}\n" for row in rows)
        return knnbet.settle(write(text, "bets.csv"), history, **options)

    return settle


def exported(*rows):
    """Each row is when it was placed, its description, and its odds, stake and profit."""
    lines = [
        f"02-Mar-24 {placed},02-Mar-24 17:53:02,{text} | Betfair Bet ID 1:{n},Back,{odds},{stake},"
        f" -- ,{profit},Won"
        for n, (placed, text, odds, stake, profit) in enumerate(rows)
    ]
    return "\n".join([EXPORT.read_text(encoding="utf-8").splitlines()[0], *lines])


@pytest.mark.parametrize(
    ("target", "backed", "made", "laid", "made_laying"),
    [
        ("home", "won", 15, "lost", -15),
        ("home-0.75", "half won", 7.5, "half lost", -7.5),
        ("home-1", "push", 0, "push", 0),
        ("home-1.25", "half lost", -5, "half won", 4.75),
        ("under2.5", "lost", -10, "won", 9.5),
    ],
)
def test_each_outcome_on_each_side(settle, target, backed, made, laid, made_laying):
    rows = settle(f"{target},2.5,10,,Bet365", f"{target},6/4,£10,Lay,Smarkets,5%").rows
    assert list(rows.outcome) == [backed, laid]
    assert list(rows.profit) == pytest.approx([made, made_laying])


@pytest.mark.parametrize(
    ("typed", "target"),
    {
        "1": "home_win", "X": "draw", "2": "away_win", "Away win": "away_win", "1X": "home_or_draw",
        "birch": "away_win", "Alder to win": "home_win", "Birch +0.5": "away+0.5",
        "Alder -0.5 & -1.0": "home-0.75", "Alder (-0.5/1)": "home-0.75", "Birch DNB": "away+0",
        "Birch or draw": "draw_or_away", "Over 2.5 Goals": "over2.5", "away+1": "away+1",
        "Correct score 2-1": "score2-1", "BTTS no": "no_btts",
    }.items(),
)  # fmt: skip
def test_a_target_as_people_type_it(settle, typed, target):
    assert settle(f"{typed},2,1").rows.target[0] == target


def test_a_market_beside_a_selection_counts(settle):
    header = "Date,Home,Away,Selection,Market,Odds,Amount\n"
    rows = settle("Alder,Draw no bet,2,1", "Alder,Half time,2,1", header=header).rows
    assert (rows.target[0], list(rows.outcome)) == ("home+0", ["won", "open"])


def test_commission_is_on_each_markets_net_winnings_at_one_exchange(settle, monkeypatch):
    bets = [
        "home,3,10,,Betfair",
        "draw,4,5,,betfair",
        "away,4,5,,Smarkets",
        "over2.5,2,10,,Betfair",
    ]
    bets += ["home,2,10,,Bet365", "home,2,10", "home,2,10"]
    assert list(settle(*bets).rows.profit) == pytest.approx([19.7, -5, -5, 9.8, 10, 9.8, 9.8])
    at_five = pytest.approx([19.25, -5, -5, 9.5, 10, 9.5, 9.5])
    assert list(settle(*bets, commission="5%").rows.profit) == at_five
    monkeypatch.setenv("KNNBET_COMMISSION", "5%")
    assert list(settle(*bets).rows.profit) == at_five
    assert settle("home,2,10,,Betfair", "draw,4,20,,Betfair").returns.profit == -10


def test_the_close_and_the_ev_at_it(settle):
    rows = settle("home,2.2,10,,,0", "away,3.5,10,lay,,2%", "home+0,1.6,10,,,0").rows
    assert list(rows.close) == pytest.approx([0.5, 0.25, 0.5])
    assert list(rows.ev_at_close) == pytest.approx([0.1, 0.75 * 0.98 - 0.25 * 2.5, 0.3 - 0.25])


def test_odds_from_the_close_alone_are_the_close(settle):
    assert settle("home,2,1", match="2024-03-30,Alder,Cedar,").rows.close[0] == pytest.approx(0.4)


def test_a_closing_price_with_no_other_side_is_not_fair(write):
    history = write("date,home,away,result,home_odds,home_close\n2024-03-02,A,B,H,2,1.9\n")
    bets = write(f"{HEADER}2024-03-02,A,B,home,2,1\n", "bets.csv")
    assert knnbet.settle(bets, history).returns.closing_ev is None


def test_a_near_date_and_swapped_sides_find_the_match(settle):
    rows = settle("away,2,1", "score1-2,9,1", "1X,2,1", match="2024-03-03,BIRCH,Alder FC,").rows
    assert list(rows.outcome) == ["won", "won", "lost"]


def test_tomorrows_game_of_a_series_is_not_settled_by_todays(write):
    history = write("date,home,away,result\n2024-03-01,A,B,H\n2024-03-02,A,B,H\n")
    bets = write(f"{HEADER}2024-03-03,A,B,home,2,1\n", "bets.csv")
    assert knnbet.settle(bets, history).rows.outcome[0] == "open"


@pytest.mark.parametrize(
    ("bet", "outcome", "reason"),
    [
        ("2024-03-16,Birch,Cedar,home", "void", "returned"),
        ("2024-03-23,Damson,Alder,home", "open", "postponed"),
        ("2024-03-05,Alder,Birch,home", "open", "no such match"),
        ("2024-04-06,Alder,Birch,home", "open", "no results after 2024-03-30"),
        ("2024-03-02,Aldar,Birch,home", "open", 'Did you mean "Alder"?'),
        ("2024-03-02,Alder,Birch,Cedar", "open", "not one of the teams"),
        ("2024-03-02,Alder,Birch,", "open", "names no bet"),
        ("2024-03-02,Alder,Birch,away_ah", "open", "needs its line"),
        ("2024-03-02,Alder,Birch,Over", "open", "no line"),
    ],
)
def test_a_bet_that_cannot_be_settled_keeps_its_place(settle, bet, outcome, reason):
    result = settle(f"{bet},2,10", "2024-03-02,Alder,Birch,home,2,1,,,0", match="")
    assert list(result.rows.outcome) == [outcome, "won"]
    assert reason in result.rows.note[0]
    assert (result.returns.staked, result.returns.profit, result.outcomes[outcome]) == (1, 1, 1)


@pytest.mark.parametrize(
    ("bet", "message"),
    [
        ("home,abc,10", '"abc" in price'),
        ("home,,10", "price is empty"),
        ("home,2,ten", '"ten" in stake'),
        ("home,2,-5", '"-5" in stake'),
        ("home,2,2%", '"2%" in stake'),
        ("home,2,", "stake is empty"),
        ("home,2,10,,,5", '"5" in commission'),
        ("home,2,5,10,back,Betfair,2%", "more cells than columns"),
    ],
)
def test_a_row_that_cannot_be_read_is_open_and_has_its_line(settle, bet, message):
    rows = settle("home,2,10", bet).rows
    assert list(rows.outcome) == ["won", "open"]
    assert re.search(f"bets.csv, line 3: .*{message}", rows.note[1])


def test_a_file_that_is_not_bets_is_never_passed_over(write, history):
    with pytest.raises(knnbet.DataError, match="no stake column"):
        knnbet.settle([EXPORT, write("date,home,away,target,price\n2024-03-02,A,B,1,2\n")], history)
    with pytest.raises(knnbet.DataError, match="no bets"):
        knnbet.settle(write(HEADER), history)


def test_a_list_as_a_spreadsheet_saves_it(write, history):
    text = "My bets\n\nDatum;Home;Away;Tip;Odds;Stake (€)\n"
    text += "2.3.2024;Alder;Birch;1;2,50;1.000,00\n;;;;;\nTotal;;;;;1000"
    columns = {"date": "Datum", "target": "Tip"}
    result = knnbet.settle(write(text), history, columns=columns, dates="day-first", commission=0)
    assert result.returns.profit == 1500


def test_betfairs_export_counts_each_bet_once_with_any_history(write, history, sample):
    again = write(EXPORT.read_bytes())
    for matches in (history, sample):
        result = knnbet.settle([EXPORT, again], matches)
        profits = result.by_market.profit[["Result", "Goals", "Handicap"]]
        assert list(profits) == pytest.approx([11.76, -10, 21.56])
    assert list(knnbet.settle(EXPORT, history).rows.close[:2]) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("text", "target"),
    {
        "The Draw-Match Odds": "draw",
        "Paris St-G-Match Odds": "away_win",
        "Paris FC-Draw no Bet": "home+0",
        "Paris St-G -0.5 & -1.0-Asian Handicap": "away-0.75",
        "Paris FC 0-Asian Handicap": "home+0",
        "2 - 1-Correct Score": "score2-1",
        "No-Both teams to Score?": "no_btts",
        "Draw or Away-Double Chance": "draw_or_away",
        "Over 3.5 Goals-Over/Under 3.5 Goals": "over3.5",
        "Over 0.5 Goals-First Half Goals 0.5": "Over 0.5 Goals",
    }.items(),
)
def test_betfairs_descriptions(write, history, text, target):
    export = write(exported(("12:00:00", f"Paris FC v Paris St-G {text}", 2, 10, 10)))
    bet = knnbet.settle(export, history).rows.iloc[0]
    assert (bet.home, bet.away, bet.target, bet.profit) == ("Paris FC", "Paris St-G", target, 9.8)


def test_an_export_an_hour_ahead_of_the_history_and_its_settled_rows(run, write, tmp_path):
    export = exported(
        ("15:58:00", "Alder v Birch Alder-Match Odds", 2, 10, 10),
        ("16:02:00", "Alder v Birch Alder-Match Odds", 150, 1, 149),
        ("12:00:00", "Alder v Birch Alder -0.5 & -1.0-Asian Handicap", 3, 10, 10),
        ("12:00:00", "Alder v Birch Birch-Match Odds", 3, 10, 20),
        ("12:00:00", "14:30 Ascot 5. Dobbin-Win", 5, 10, "(10.00)"),
    )
    history, path = write(MATCHES), tmp_path / "settled.csv"
    first = run("settle", write(export, "bets.csv"), "--history", history, "-o", path)
    rows = pd.read_csv(path)
    assert list(rows.outcome) == ["won", "won", "half won", "won", "lost"]
    assert list(rows.close[[0, 1, 3, 4]].notna()) == [True, False, True, False]
    assert (rows.note[1], rows.price[1]) == ("placed in play", 150)
    assert "differs" in rows.note[3]
    assert run("settle", path, "--history", history).out == first.out


def test_a_typed_bet_in_play_has_no_close(settle):
    header = "date,home,away,target,price,stake,minute,placed\n"
    bets = ["1,2,1,30", "1,2,1,,2024-03-02 15:10", "1,2,1,,2024-03-02 14:50", "1,2,1"]
    assert list(settle(*bets, header=header).rows.close.isna()) == [True, True, False, False]


def test_luck_allows_for_bets_on_one_match(settle):
    def swing(*bets):
        returns = settle(*bets, commission=0).returns
        return returns.yield_.error * returns.staked

    assert swing("home,2,10", "home-0.5,2,10") == pytest.approx(20)
    assert swing("home,2,10", "home,2,10,lay") == pytest.approx(0, abs=1e-6)
    assert swing("home,2,10", "over2.5,2,10") == pytest.approx(200**0.5, rel=0.15)


def at_random(league, rng, count, prices):
    """Bets on the result. `prices` has shape (3, matches)."""
    rows, picks = rng.integers(len(league), size=count), rng.integers(3, size=count)
    terms = {"target": np.array(["1", "x", "2"])[picks], "price": prices[picks, rows]}
    bets = league.iloc[rows][["date", "home", "away"]]
    return bets.assign(**terms, stake=rng.integers(1, 50, count), book="Bet365")


def test_splitting_a_stake_makes_nothing_surer(league):
    prices = league[["home_odds", "draw_odds", "away_odds"]].to_numpy().T
    bets = at_random(league, np.random.default_rng(0), 500, prices)
    once, four_times = (knnbet.settle(pd.concat([bets] * n), league) for n in (1, 4))
    assert once.finding == "you are losing to the close"
    assert four_times.returns.bets == 2000
    assert "the same as another" in four_times.conclusion[-1]
    assert four_times.returns.yield_.error == pytest.approx(once.returns.yield_.error)
    assert four_times.returns.closing_ev.error == pytest.approx(once.returns.closing_ev.error)


def test_fair_prices_are_seldom_called_an_edge(league):
    """Results are drawn from the close, and each price is above or below it by chance."""
    rng, history = np.random.default_rng(0), league[["date", "home", "away"]][:300]
    closes = league[["home_close", "draw_close", "away_close"]][:300]
    fair, edges, profits = remove_margin(closes.to_numpy().T), 0, 0
    for _ in range(200):
        results = (rng.random(300) > fair.cumsum(axis=0)[:2]).sum(axis=0)
        played = history.join(closes).assign(result=np.array(["H", "D", "A"])[results])
        prices = 1 + (1 / fair - 1) * rng.uniform(0.85, 1.15, fair.shape)
        result = knnbet.settle(at_random(played, rng, 400, prices), played)
        edges += result.finding == "you are beating the close"
        profits += result.returns.yield_.low > 0
    assert max(edges, profits) <= 14  # 5 are expected, and more than this 1 time in 5,000.


def test_bets_at_random_at_bet365_lose_to_the_close(real):
    path = real / "football-data" / "premier-league" / "season-2324.csv"
    season = pd.read_csv(path).rename(
        columns={"Date": "date", "HomeTeam": "home", "AwayTeam": "away"}
    )
    prices = season[["B365H", "B365D", "B365A"]].to_numpy().T
    result = knnbet.settle(at_random(season, np.random.default_rng(0), 300, prices), path)
    assert (result.finding, result.returns.bets) == ("you are losing to the close", 300)


@pytest.mark.parametrize(
    "asked",
    ["--book max", "--book max --bankroll 1000", "--target result", "--target home+0",
     "--side lay --bankroll 1000"],
)  # fmt: skip
def test_a_backtests_own_bets_give_its_figures(run, write, league, tmp_path, asked):
    generous = {"lay_price": league.home_odds * 0.94} if "lay" in asked else {}
    if "home+0" in asked:
        ratio = league.home_odds / league.away_odds
        generous = {"home+0_odds": 1 + 0.9 * ratio, "away+0_odds": 1 + 0.9 / ratio}
        generous["b365_home+0_odds"] = 1 + 1.05 * ratio
    if "result" in asked:
        generous = {f"b365_{s}_odds": league[f"{s}_odds"] * 1.045 for s in ("home", "draw", "away")}
    history, path = write(league.assign(**generous)), tmp_path / "rows.csv"
    betting = run(f"backtest --format json {asked} --history", history, "-o", path).json["betting"]
    theirs = betting.get("Kelly stakes", betting["value"])
    ours = run("settle --format json", path, "--history", history).json["returns"]
    assert theirs["bets"] > 10
    for name in ("bets", "staked", "profit", "drawdown", "claimed_ev", "yield", "closing_ev"):
        assert ours[name] == pytest.approx(theirs[name], rel=1e-5)


def test_the_command_answers_first_and_never_writes_over_an_input(run, write):
    history, bets = write(MATCHES), write(EXPORT.read_bytes(), "bets.csv")
    lines = run("settle", bets, "--history", history).out.splitlines()
    assert (lines[0], max(map(len, lines)) <= 80) == ("TOO FEW BETS TO TELL", True)
    for path in (bets, history):
        before = path.read_bytes()
        assert run("settle", bets, "--history", history, "-o", path).code == 2
        assert path.read_bytes() == before


def test_nothing_settled_is_no_error(run, write, tmp_path):
    bets = write(f"{HEADER}2030-03-02,Alder,Birch,home,2,1\n", "bets.csv")
    outcome = run("settle", bets, "--history", write(MATCHES), "--report", tmp_path / "r.html")
    assert (outcome.code, outcome.out.splitlines()[0]) == (0, "NOTHING IS SETTLED YET")


def test_the_result_suits_a_notebook(history):
    result = knnbet.settle(
        pd.read_csv(EXPORT, parse_dates=[0, 1], date_format="%d-%b-%y %X"), history
    )
    assert repr(result) == "<Statement of 4 bets, profit +23.32: too few bets to tell>"
    assert result.rows.date[0] == pd.Timestamp("2024-03-02")
    assert list(result.by_month.index) == [pd.Timestamp("2024-03-01")]
    assert list(result.charts()) == ["Cumulative profit", "Closing-line value"]


def test_a_column_of_winnings_does_not_hide_the_losses(settle):
    header = "date,home,away,target,price,stake,book,Profit,Loss\n"
    losers = ["draw,4,10,coral,0,10", "away,4,10,coral,0,10", "under2.5,2,10,coral,0,10"]
    rows = settle("home,2,10,coral,10,0", *losers, header=header).rows
    assert rows.profit.tolist() == [10, -10, -10, -10]


@pytest.mark.parametrize(
    ("name", "amounts"),
    [("Profit", [-10, -30, -40]), ("Profit (units)", [-1, -1, -1]), ("Return", [-10, -10, -10])],
)
def test_money_that_no_losing_bet_could_cost_is_refused(settle, name, amounts):
    header = f"date,home,away,target,price,stake,result,{name}\n"
    rows = [f"draw,4,10,Lost,{amount}" for amount in [*amounts, amounts[-1]]]
    with pytest.raises(knnbet.DataError, match="does not fit stake"):
        settle(*rows, header=header)


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        ("Not placed", "open"),
        ("Cashed out early", "open"),
        ("2-1", "won"),
        ("Alder", "won"),
        ("Won!", "won"),
    ],
)
def test_a_result_that_may_overrule_the_score_leaves_the_bet_open(settle, result, outcome):
    header = "date,home,away,target,price,stake,Result\n"
    assert settle(f"home,2,10,{result}", header=header).rows.outcome[0] == outcome


@pytest.mark.parametrize(
    ("name", "cell"), [("Lay/Back", "Lay"), ("Direction", "lay"), ("Lay", "Yes")]
)
def test_a_lay_is_settled_as_one_under_any_heading(settle, name, cell):
    header = f"date,home,away,target,price,stake,{name}\n"
    assert settle(f"home,3,10,{cell}", header=header).rows.profit[0] == -20


def test_a_hedge_on_some_bets_does_not_make_them_lays(settle):
    header = "date,home,away,target,price,stake,book,hedge\n"
    rows = settle("home,3,10,coral,lay", "draw,4,10,coral,", header=header).rows
    assert rows.profit.tolist() == [20, -10]


@pytest.mark.parametrize(("lost", "profit"), [(0, 0), (-20, -60)], ids=["refunded", "each way"])
def test_a_few_losers_may_cost_other_than_their_stakes(settle, lost, profit):
    header = "date,home,away,target,price,stake,profit\n"
    rows = settle("home,2,10,10", *[f"draw,4,10,{lost}"] * 3, header=header).rows
    assert rows.profit[1:].sum() == profit
