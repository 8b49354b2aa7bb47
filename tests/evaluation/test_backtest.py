import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import knnbet
from knnbet import DataError
from knnbet.betting.payoffs import Payoff
from knnbet.betting.value import Bet
from knnbet.evaluation import stretches
from knnbet.evaluation.ledger import Ledger
from knnbet.sources.simulation import simulate


@pytest.fixture(scope="module")
def result(league):
    return knnbet.backtest(league, start="2024-07-01", books="max", compare="truth", bankroll=1000)


def test_the_scores_agree_with_scikit_learn(result):
    rows = result.rows
    columns = {"knnbet anchored": "probability", "market": "market", "closing price": "close"}
    for name, column in (columns | {"truth": "compare_truth"}).items():
        expected = {
            "log_loss": metrics.log_loss(rows.won, rows[column]),
            "brier": metrics.brier_score_loss(rows.won, rows[column]),
        }
        assert result.quality.loc[name, list(expected)].to_dict() == pytest.approx(expected)
    gaps = (rows.probability - rows.won) ** 2 - (rows.market - rows.won) ** 2
    difference = result.quality[["brier_difference", "brier_difference_error"]].iloc[0]
    assert tuple(difference) == pytest.approx((gaps.mean(), stats.sem(gaps)))


def test_the_logistic_baseline_agrees_with_scikit_learn(league):
    features, won = ["truth", "signal"], league.home_goals > league.away_goals
    past, later = league.date < "2025-07", league.date.between("2025-07", "2025-10")
    scaled = StandardScaler().fit(league[past][features]).transform(league[features])
    peer = LogisticRegression(tol=1e-10).fit(scaled[past], won[past])
    options = {"features": features, "method": "plain", "start": "2025-07-01", "end": "2025-09-30"}
    ours = knnbet.backtest(league, **options).quality.loc["logistic regression"]
    expected = metrics.log_loss(won[later], peer.predict_proba(scaled[later]))
    assert ours.log_loss == pytest.approx(expected, abs=1e-6)


def test_betting_results_add_up_from_the_rows(result):
    bets = result.rows.query("verdict == 'value'")
    profits, returns = bets.won * bets.price - 1, result.betting.loc["value"]
    balance = pd.concat([pd.Series([0]), profits.groupby(bets.date).sum().cumsum()])
    assert returns.bets == len(bets) > 30
    assert returns["yield"] == pytest.approx(profits.mean())
    assert returns.strike_rate == pytest.approx(bets.won.mean())
    assert returns.drawdown == pytest.approx((balance.cummax() - balance).max())
    assert returns.claimed_ev == pytest.approx(bets.ev.mean())
    assert returns.closing_ev == pytest.approx((bets.close * bets.price - 1).mean())
    assert result.betting.profit["Kelly stakes"] == pytest.approx(profits @ bets.stake)
    for slices in (result.by_season, result.by_league):
        assert slices.value_bets.sum() == len(bets)


@pytest.mark.parametrize(("bets", "wins"), [(20, 14), (2000, 1040)])
def test_the_chance_with_no_edge_is_the_binomial_tail(bets, wins):
    one, won = np.ones(bets), 1.0 * (np.arange(bets) < wins)
    even, outcome = Payoff(one / 2, 0 * one), Payoff(won, 0 * one)
    returns = Ledger(
        Bet("back", 2 * one, 0 * one), one, even, outcome, even, np.arange(bets)
    ).returns()
    assert returns.chance_with_no_edge == pytest.approx(
        stats.binom.sf(wins - 1, bets, 0.5), abs=0.01
    )
    assert returns.bets_needed == pytest.approx((1.96 / (2 * wins / bets - 1)) ** 2, abs=1)


def test_lays_win_when_the_outcome_does_not(league):
    result = knnbet.backtest(league.assign(lay_price=league.home_odds), side="lay")
    bets = result.rows.query("verdict in ('value', 'unproven')")
    expected = np.where(bets.won, 1 - bets.price, 0.98).sum()
    assert result.betting.profit["positive EV"] == pytest.approx(expected)


def test_only_profit_from_the_best_of_many_prices_is_put_down_to_them(league):
    won = league.home_goals > league.away_goals

    def is_said(prices, books):
        frame = league.assign(max_home_odds=prices, b365_home_odds=prices, wh_home_odds=prices)
        return "best of many prices" in " ".join(knnbet.backtest(frame, books=books).conclusion)

    winning, losing = (league.home_odds * np.where(rows, 1.1, 1) for rows in (won, ~won))
    assert is_said(winning, "max")
    assert not is_said(losing, "max")
    assert not is_said(winning, ["b365", "wh"])


def test_the_conclusion_is_about_the_stakes_that_were_asked_for(result):
    kelly = result.betting.loc["Kelly stakes"]
    assert f"made {kelly.profit:+,.2f} on {kelly.staked:,.2f} staked" in " ".join(result.conclusion)


@pytest.mark.parametrize("seed", range(5))
def test_a_forecast_that_equals_the_market_echoes_it_whatever_the_rounding(seed):
    result = knnbet.backtest(pd.DataFrame(simulate(seasons=3, seed=seed, market_error=0)))
    gap = result.quality[["log_loss_difference", "log_loss_difference_error"]].iloc[0]
    assert (result.finding, *gap) == ("echoes the market", 0, 0)


def test_a_perfect_market_is_seldom_said_to_be_beaten():
    """Without closing odds the forecast strays from the market, and each test can err 1 in 40."""
    leagues = (pd.DataFrame(simulate(seasons=3, seed=seed, market_error=0)) for seed in range(40))
    results = [knnbet.backtest(frame.filter(regex="^(?!.*close)")) for frame in leagues]
    assert all(result.quality.log_loss_difference_error.iloc[0] > 1e-5 for result in results)
    assert sum(result.finding == "adds value beyond the price" for result in results) <= 5


def test_a_planted_edge_is_found():
    frame = pd.DataFrame(simulate(seasons=6, leagues=6, market_error=0, edge=0.08))
    unclosed = frame.drop(columns=["home_close", "draw_close", "away_close"])
    assert knnbet.backtest(unclosed, features="signal").finding == "adds value beyond the price"


def test_the_plain_method_is_worse_and_its_ev_is_called_out(league):
    result = knnbet.backtest(league, method="plain", k=20)
    assert result.finding == "worse than the market"
    assert "claimed EV is not real" in result.conclusion[-1]


def test_a_short_history_is_too_few_to_tell(league):
    assert knnbet.backtest(league[:140]).finding == "too few matches to tell"


def test_a_history_with_no_odds_still_gets_its_quality(league):
    result = knnbet.backtest(league[["date", "home", "away", "home_goals", "away_goals"]])
    assert (result.finding, len(result.betting)) == ("beats the base rate", 0)


def test_a_line_that_has_only_the_users_price_is_judged(league):
    assert knnbet.backtest(league.assign(price=2.6), target="home-1").matches > 2000


def test_classes_and_numbers_are_scored_suitably(league):
    result = knnbet.backtest(league, target="result", start="2024-07-01")
    shares = pd.DataFrame(list(result.rows.classes))[["away", "draw", "home"]]
    expected = metrics.log_loss(result.rows.outcome, shares)
    assert result.quality.log_loss.iloc[0] == pytest.approx(expected)
    result = knnbet.backtest(league, target="total_goals", start="2024-07-01")
    expected = metrics.mean_squared_error(result.rows.outcome, result.rows.prediction)
    assert result.quality.squared_error.iloc[0] == pytest.approx(expected)


def test_a_column_to_compare_must_hold_probabilities(league):
    with pytest.raises(DataError, match="must hold probabilities"):
        knnbet.backtest(league, compare="signal")


@pytest.mark.parametrize(
    "asked",
    [
        {"bankroll": 1000, "compare": "truth", "commission": 0.01},
        {"target": "result"},
        {"target": "home-0.75"},
        {"odds_taken": "late"},
    ],
)
def test_stretches_of_days_give_the_same_backtest_as_one_run(league, monkeypatch, asked):
    whole = knnbet.backtest(league, **asked)
    monkeypatch.setattr(stretches, "_MATCHES", 250)
    split = knnbet.backtest(league, **asked)
    assert len(stretches.stretches(knnbet.load(league).days, 250)) > 2
    pd.testing.assert_frame_equal(split.rows, whole.rows, check_exact=True)
    pd.testing.assert_frame_equal(split.betting, whole.betting)
    pd.testing.assert_frame_equal(split.quality, whole.quality, atol=1e-6)
    assert (split.settings, split.conclusion) == (whole.settings, whole.conclusion)


def test_a_stretch_ends_with_a_season_if_it_can_and_never_splits_a_day():
    days = np.array([1, 2, 3, 200, 201, 202, 203, 203, 204, 204, 204, 204, 204])
    ends = [stretch.stop for stretch in stretches.stretches(days, 4)]
    assert ends == [3, 6, 8, 13]  # A season starts on day 181.
