"""A sheet records where its prices came from, so that scoring it again changes nothing."""

import warnings
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnbet

CASES = Path(__file__).parents[1] / "cases" / "fixtures"
MATCH = {"date": "2026-02-14", "home": "Inchcape", "away": "Glenholt"}
ODDS = {"home_odds": 1.95, "draw_odds": 3.79, "away_odds": 3.77}
LISTED = {"B365H": 1.9, "B365D": 3.7, "B365A": 3.95, "BFEH": 2.1, "BFED": 3.9, "BFEA": 4.0}


@pytest.fixture(scope="module")
def history(sample):
    return knnbet.load(sample)


@pytest.fixture
def saved(run, sample, tmp_path):
    """Score a file by the command line, and give the sheet's path."""

    def saved(fixtures, options="", name="sheet.csv"):
        (tmp_path / name).unlink(missing_ok=True)
        outcome = run("score", fixtures, options, "--history", sample, "--output", tmp_path / name)
        assert outcome.code == 0, outcome.err
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("case", "options", "column", "expected"),
    [
        ("selection", "", "target", ["away_win"]),
        ("one_row_a_price", "", "price", [1.95, 3.79, 3.77]),
        ("break_even_column", "", "price", [2.25]),
        ("given_and_listed", "", "price", [2.25]),
        ("stated_commission", "--target away_win --bankroll 1000", "stake", [3.17]),
        ("two_rates", "--target all --commission 5%", "commission", [0] * 5),
        ("line_a_quarter_off", "--target all", "verdict", ["check price"] * 5),
    ],
)
def test_the_cases_and_the_same_again(saved, case, options, column, expected):
    sheet = saved(CASES / f"{case}.csv", options)
    assert pd.read_csv(sheet)[column].tolist() == pytest.approx(expected)
    assert saved(sheet, options, "again.csv").read_text() == sheet.read_text()


def test_one_row_a_price_is_one_market(history):
    sheet = knnbet.score(CASES / "one_row_a_price.csv", history)
    assert sheet.probability.sum() == pytest.approx(1)


def test_a_refused_row_is_refused_again(saved):
    again = pd.read_csv(saved(saved(CASES / "unreadable_commission.csv"), name="again.csv"))
    assert again.probability.isna().all()
    assert '"five"' in again.note[0]


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "price": st.sampled_from([1.9, 2.25, 4.0]),
            "book": st.sampled_from(["Bet365", "Betfair", "the corner shop"]),
            "commission": st.sampled_from([0, 0.02, 0.05]),
            "side": st.sampled_from(["back", "lay"]),
            "target": st.sampled_from(["home_win", "Glenholt", "1X", "Inchcape -0.75"]),
        },
    ),
    st.booleans(),
    st.sampled_from(["", "--commission 3%", "--book betfair", "--target all", "--target result"]),
)
def test_a_sheet_scored_again_is_unchanged(saved, write, cells, is_listed, options):
    if "book" in options:
        cells, is_listed = {name: cell for name, cell in cells.items() if name != "target"}, True
    on_another_market = "result" in options and cells.get("target") in ("1X", "Inchcape -0.75")
    if on_another_market or ("--target" in options and "target" not in cells):
        cells = {name: cell for name, cell in cells.items() if name != "price"}
    fixtures = write(pd.DataFrame([MATCH | ODDS | (LISTED if is_listed else {}) | cells]))
    sheet = saved(fixtures, f"{options} --bankroll 1000")
    again = saved(sheet, f"{options} --bankroll 1000", "again.csv")
    # Only the first has a price of the row's to pass over, and says so.
    first, second = (pd.read_csv(path).drop(columns="note") for path in (sheet, again))
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize(
    ("column", "cell"),
    [("price", 2.3), ("commission", 0.05), ("target", "draw"), ("book", "Coral"), ("side", "lay")],
)
def test_a_corrected_cell_is_heeded(history, column, cell):
    sheet = knnbet.score(pd.DataFrame([MATCH | ODDS | LISTED]), history, books="betfair")
    assert knnbet.score(sheet.assign(**{column: cell}), history)[column][0] == cell


def test_a_short_list_takes_its_matches_listed_odds(league):
    listed = {"date": "2026-06-01", "home": "Ashby", "away": "Dunmere"}
    history = knnbet.load([league, pd.DataFrame([listed | ODDS])])
    short = pd.DataFrame([listed | {"bet": "Dunmere", "price": 3.9}])
    row = knnbet.score(short, history).iloc[0]
    assert (row.method, row.target, row.price) == ("anchored", "away_win", 3.9)


def test_two_names_for_one_bet_are_staked_once(history):
    bet = MATCH | ODDS | {"price": 2.25, "book": "Bet365"}
    once = knnbet.score(pd.DataFrame([bet]), history, bankroll=1000)
    both = pd.DataFrame([bet | {"target": target} for target in ("home_win", "home-0.5")])
    assert knnbet.score(both, history, bankroll=1000).stake.sum() == once.stake[0] > 0


def test_a_column_can_be_added_to_the_frame_without_a_warning(history):
    wide = pd.DataFrame([MATCH | ODDS | {f"x{n}": n for n in range(150)}])
    sheet = knnbet.score(wide, history)
    with warnings.catch_warnings(action="error"):
        sheet["mine"] = 1
    assert sheet.columns[-1] == "mine"


@pytest.mark.parametrize("column", ["selection", "target"])
@pytest.mark.parametrize("options", ["", "--target all", "--target draw"])
def test_a_scored_list_never_settles_as_some_other_bet(saved, write, history, column, options):
    played = history.to_frame().dropna(subset="home_goals").tail(1)[["date", "home", "away"]]
    bets = write(played.assign(**{column: "corners over 9.5"}, price=1.9, stake=10))
    sheet = pd.read_csv(saved(bets, options))
    if "stake" in sheet:
        assert (sheet.price[0], sheet.stake[0]) == (1.9, 10)
        assert knnbet.settle(saved(bets, options), history).rows.outcome.tolist() == ["open"]
    else:
        assert set(sheet.input_stake) == {10}


def test_an_exchanges_rate_does_not_follow_a_bet_to_a_bookmaker(history):
    sheet = knnbet.score(
        pd.DataFrame([MATCH | ODDS | LISTED]), history, books="bfe", commission=0.03
    )
    moved = sheet.assign(book="Bet365", stake=100)
    result = pd.DataFrame([MATCH | {"home_goals": 1, "away_goals": 0}])
    assert knnbet.score(moved, history).commission[0] == 0
    assert knnbet.settle(moved, result).rows.profit[0] == pytest.approx(110)


@pytest.mark.parametrize("column", ["price", "back_price"])
def test_a_sheet_of_the_result_keeps_a_poor_price_of_the_users(history, column):
    fixtures = pd.DataFrame([MATCH | ODDS | {"selection": "Draw", column: 3.2}])
    sheet = knnbet.score(fixtures, history, target="result")
    assert sheet.draw_ev[0] < sheet.home_ev[0]
    assert knnbet.score(sheet, history, target="result").draw_price[0] == 3.2
