"""The user's own probabilities: as a bet sheet, and in a backtest."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression

import knnbet
from knnbet import DataError, UsageError
from knnbet.evaluation.scoring import weight_in_blend

MATCH = {"date": "2026-08-01", "home": "Ashby", "away": "Dunmere"}
ODDS = {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 4.0}
THREE = ["p1", "px", "p2"]


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


def sheet(history, *rows, probability="mine", **options):
    fixtures = pd.DataFrame([MATCH | ODDS | row for row in rows])
    return knnbet.score(fixtures, history, probability=probability, bankroll=1000, **options)


def test_a_claim_is_valued_and_staked_as_by_hand(history):
    bet = sheet(history, {"mine": "52%", "price": 2.0}, commission="2%").iloc[0]
    assert (bet.method, bet.verdict, bet.ask_price) == ("yours", "unproven", 1.95)
    assert (bet.ev, bet.break_even) == pytest.approx((0.52 * 0.98 - 0.48, 1 + 0.48 / 0.52 / 0.98))
    assert bet.stake == pytest.approx(1000 / 4 * bet.ev / 0.98, abs=0.01)
    ours = knnbet.predict(history, **MATCH, **ODDS, price=2.0, commission="2%")
    assert (bet.knnbet_probability, bet.knnbet_ev) == (ours.probability, ours.ev)


def test_a_lay_is_staked_by_its_liability(history):
    bet = sheet(history, {"mine": 0.3, "lay_price": 2.1}, side="lay", commission="2%").iloc[0]
    assert (bet.ev, bet.liability) == pytest.approx((0.7 * 0.98 - 0.3 * 1.1, 20), abs=0.02)


@pytest.mark.parametrize(
    ("row", "verdict", "stake"),
    [
        ({"mine": 0.9}, "unproven", 20),
        ({"mine": 0.4}, "no value", 0),
        ({"mine": 0.51, "price": 2.0}, "unproven", 0),  # No edge at 5% commission.
        ({"mine": 0.501}, "unproven", 0),  # Under the minimum stake.
        ({"mine": 0.6, "price": 20.0}, "check price", 0),
        ({"mine": 0.6, "home": "Nobody"}, "unproven", 20),
        ({"mine": 0.6, "price": 2.0, "commission": "lots"}, "", 0),
        ({"mine": 0.6, "date": "soon"}, "", 0),
        ({"mine": 0.6, "target": "away_win"}, "unproven", 20),
        *(({"mine": cell}, "", 0) for cell in (60, 1, 0, -0.2, "120%", "evens")),
    ],
)
def test_a_claim_passes_the_same_guards_as_any_bet(history, row, verdict, stake):
    bet = sheet(history, row).iloc[0]
    assert (bet.verdict, bet.stake) == (verdict, stake)
    assert verdict or bet.note


def test_a_bet_that_is_already_lost_is_not_staked_on_a_claim(history):
    row = {"mine": 0.6, "price": 3.0, "minute": 45, "score": "2-1"}
    assert sheet(history, row, target="under2.5").verdict[0] == "check price"


def test_the_result_takes_three_columns_that_add_up(history):
    rows = [dict(zip(THREE, p, strict=True)) for p in [(0.4, 0.35, 0.25), (0.5, 0.35, 0.25)]]
    bets = sheet(history, *rows, probability=THREE, target="result")
    assert (bets.selection[0], bets.ev[0]) == ("draw", pytest.approx(0.35 * 3.5 - 1))
    assert (bets.stake.tolist(), "110.0%" in bets.note[1]) == ([20, 0], True)
    with pytest.raises(UsageError, match="one for each bet"):
        sheet(history, *rows, probability="p1", target="result")
    with pytest.raises(DataError, match='no column "mine"'):
        sheet(history, *rows)


def test_a_claim_leaves_pushes_out_and_its_sheet_can_be_scored_again(history):
    options = {"target": "home+0", "probability": "probability", "commission": 0}
    first = sheet(history, {"probability": 0.7, "price": 1.5}, **options)
    assert first.ev[0] == pytest.approx((0.7 * 1.5 - 1) * (1 - first.push[0]))
    assert (first.push[0] > 0.2, first.input_probability[0]) == (True, 0.7)
    assert knnbet.score(first, history, **options).ev[0] == pytest.approx(first.ev[0])


def test_the_command_says_whose_claim_it_is(run, write, sample):
    fixtures = write(pd.DataFrame([MATCH | ODDS | {"mine": 0.6}]))
    command = "score", fixtures, "--history", sample, "--probability mine --bankroll 1000"
    assert run(*command).text.startswith("Any edge here is your own claim")
    assert "Total stake 20.00" in run(*command).text
    as_csv = run(*command, "--format csv")
    assert pd.read_csv(io.StringIO(as_csv.out)).knnbet_ev[0] < 0
    assert "your own claim" in as_csv.err


def test_a_compared_columns_bets_add_up_from_the_rows(history):
    result = knnbet.backtest(history, compare="truth", books="max", start="2024-01-01")
    rows = result.rows.query("compare_truth * price > 1 and verdict != 'check price'")
    expected = [(rows[p] * rows.price - 1).mean() for p in ("compare_truth", "close", "won")]
    found = result.betting.loc["truth", ["bets", "claimed_ev", "closing_ev", "yield"]]
    assert found.tolist() == pytest.approx([len(rows), *expected])


def test_a_compared_column_leaves_pushes_out(league):
    frame = league.assign(mine=0.6, price=2.0)
    result = knnbet.backtest(frame, compare="mine", target="home+0", start="2024-01-01")
    rows = result.rows.query("verdict != 'check price'")
    expected = ((0.6 * 0.98 - 0.4) * (1 - rows.push)).mean()
    assert result.betting.claimed_ev["mine"] == pytest.approx(expected)


def test_a_sparse_column_is_judged_apart(league, history):
    sparse = league.assign(mine=league.truth.where(league.index % 3 == 0))
    result, alone = knnbet.backtest(sparse, compare="mine"), knnbet.backtest(history)
    assert result.quality.drop(index="mine").equals(alone.quality)
    rows = result.rows.dropna(subset=["compare_mine", "probability"])
    expected = [metrics.log_loss(rows.won, rows[name]) for name in ("compare_mine", "market")]
    found = result.compared.loc["mine", ["matches", "loss", "benchmark_loss"]]
    assert found.tolist() == pytest.approx([len(rows), *expected])


def test_three_columns_are_compared_on_the_result(league):
    rest = 1 - league.truth
    frame = league.assign(p1=league.truth, px=0.45 * rest, p2=0.55 * rest)
    result = knnbet.backtest(frame, target="result", compare=THREE)
    rows = result.rows.dropna(subset="probability")
    expected = metrics.log_loss(rows.outcome, rows[["compare_p2", "compare_px", "compare_p1"]])
    assert result.compared.loss["p1/px/p2"] == pytest.approx(expected)
    assert result.betting.claimed_ev["p1/px/p2"] > 0
    with pytest.raises(UsageError, match="three columns"):
        knnbet.backtest(frame, target="result", compare="p1")


def simulated(seed, count=3000):
    """A market that misses part of the truth, that part, and the results."""
    rng = np.random.default_rng(seed)
    market, missed = rng.uniform(0.25, 0.75, (1, count)), rng.uniform(-0.15, 0.15, (1, count))
    return rng, market, missed, (rng.random((1, count)) < market + missed).astype(float)


def test_the_weight_is_a_regressions_and_a_worse_forecast_can_still_add():
    rng, market, missed, won = simulated(0, 30_000)
    mine = market + missed + rng.uniform(-0.25, 0.25, missed.shape)
    terms = np.vstack([mine - market, market, market**2, market**3]).T
    weight = weight_in_blend(mine, market, won)
    assert weight.mean == pytest.approx(LinearRegression().fit(terms, won[0]).coef_[0])
    assert weight.low > 0
    assert ((mine - won) ** 2).mean() > ((market - won) ** 2).mean()
    assert np.isnan(weight_in_blend(0.9 * market + 0.02, market, won).mean)


@pytest.mark.parametrize("share_of_market", [0, 0.9])
def test_noise_is_seldom_said_to_add(share_of_market):
    def is_said(rng, market, _, won):
        noise = share_of_market * market + (1 - share_of_market) * rng.random(market.shape)
        return weight_in_blend(noise, market, won).low > 0

    assert sum(is_said(*simulated(seed)) for seed in range(400)) <= 22


def test_a_comparison_opens_with_the_users_own_column(history):
    frame = history.to_frame()
    result = knnbet.backtest(frame.assign(mine=0.9 / frame.home_odds), compare="mine")
    assert [text.split()[0] for text in (result.heading, result.conclusion[0])] == ["mine"] * 2
