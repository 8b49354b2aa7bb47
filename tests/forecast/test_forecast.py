import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from scipy.special import expit, logit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import knnbet
from knnbet import DataError, UsageError
from knnbet.betting.margin import remove_margin
from knnbet.sources.simulation import simulate

EXAMPLE = ROOT / "data" / "worked_example.csv"
EXAMPLE_A = {
    "features": {"xg_diff": 0.5, "implied": 0.05},
    "values": {"xg_diff": 0.6, "implied": "50%"},
    "price": 2.0,
}
ODDS = {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 3.9}


def fair(frame, kind):
    prices = frame[[f"{pick}_{kind}" for pick in ("home", "draw", "away")]]
    return remove_margin(prices.to_numpy().T)[0]


def test_worked_example_a():
    answer = knnbet.predict(EXAMPLE, **EXAMPLE_A, k=5, stake=10, commission="2%")
    assert answer.nearest.distance.round(2).tolist() == [
        0.28,
        0.45,
        0.72,
        1.00,
        1.17,
    ]
    assert (answer.wins, answer.neighbours, answer.probability) == (3, 5, 0.6)
    assert answer.standard_error == pytest.approx(0.219, abs=5e-4)
    assert answer.expected_profit_before_commission == pytest.approx(2.00)
    assert answer.expected_profit == pytest.approx(1.88)
    assert answer.break_even == pytest.approx(1.6803, abs=5e-5)
    assert (answer.verdict, answer.chance_if_fair) == ("unproven", pytest.approx(0.5))


def test_a_k_beyond_the_pool_uses_it_all_and_says_so():
    answer = knnbet.predict(EXAMPLE, **EXAMPLE_A, k=50)
    assert answer.nearest.distance[5:].round(2).tolist() == [2.24, 2.68, 3.06]
    assert "the whole pool is 8" in answer.note


def test_one_way_neighbours_do_not_imply_certainty():
    answer = knnbet.predict(EXAMPLE, **EXAMPLE_A, k=2)
    assert answer.wins == 2
    assert answer.standard_error > 0.2
    assert answer.low < 0.4
    assert "no certainty" in answer.note


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_plain_forecasts_equal_scikit_learns(league, weights):
    past, later = league[league.date < "2026"], league[league.date >= "2026"]
    features, won = ["truth", "signal"], past.home_goals > past.away_goals
    scaler = StandardScaler().fit(past[features])
    peer = KNeighborsClassifier(25, weights=weights).fit(scaler.transform(past[features]), won)
    ours = knnbet.score(later, past, features=features, k=25, method="plain", weights=weights)
    expected = peer.predict_proba(scaler.transform(later[features]))[:, 1]
    assert ours["probability"].to_numpy() == pytest.approx(expected, abs=1e-12)


def test_an_anchored_forecast_follows_the_manuals_formula(league):
    past = league.assign(signal=np.random.default_rng(0).normal(size=len(league)))
    past.loc[::3, ["home_close", "draw_close", "away_close"]] = np.nan
    near = past.loc[(past.signal - 0.3).abs().nsmallest(40).index]
    m, won, closed = fair(near, "odds"), near.home_goals > near.away_goals, near.home_close > 0
    move = logit(fair(near.fillna(3), "close")) - logit(m)
    errors = np.where(closed, move.clip(-1, 1), (won - m) / (m * (1 - m)))
    weights = np.where(closed, 1 / 0.15**2, m * (1 - m))
    total = weights.sum() + 1 / 0.04**2
    centre = logit(fair(pd.DataFrame([ODDS]), "odds")[0]) + weights @ errors / total

    answer = knnbet.predict(past, values={"signal": 0.3}, k=40, odds_taken="early", **ODDS)
    assert (answer.method, answer.wins) == ("anchored", won.sum())
    expected = expit(centre + np.array([-1.96, 0, 1.96]) / total**0.5)
    assert [answer.low, answer.probability, answer.high] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", ["plain", "anchored"])
def test_intervals_cover_the_truth_about_such_matches(method):
    """Plain covers its neighbours' mean true chance; anchored, the market's mean error on them."""
    covered = []
    for seed in range(6):
        frame = pd.DataFrame(simulate(seasons=3, leagues=2, seed=seed))
        frame["error"] = logit(frame.truth) - logit(fair(frame, "odds"))
        history, known = knnbet.load(frame), frame.set_index(["date", "home"])
        for match in frame.tail(700).sample(25, random_state=seed).to_dict("records"):
            asked = {name: match[name] for name in ("date", "home", "away", *ODDS)}
            answer = knnbet.predict(history, **asked, method=method)
            near = known.loc[
                list(zip(answer.nearest.date.astype(str), answer.nearest.home, strict=True))
            ]
            truth = near.truth.mean()
            if method == "anchored":
                truth = expit(logit(answer.market) + near.error.mean())
            covered.append(answer.low <= truth <= answer.high)
    assert np.mean(covered) >= 0.9


def test_a_match_without_odds_falls_back_to_plain_and_says_so(league):
    answer = knnbet.predict(league, home="Ashby", away="Dunmere", date="2026-06-01")
    assert (answer.method, answer.market) == ("plain", None)
    assert "no odds" in answer.note


def test_a_constant_feature_changes_nothing_and_is_noted(league):
    frame, values = league.assign(flat=0.1), {"signal": 0.5}
    with_it = knnbet.predict(frame, values=values | {"flat": 7}, **ODDS)
    assert with_it.probability == knnbet.predict(frame, values=values, **ODDS).probability
    assert "constant in every earlier match, so no help: flat" in with_it.note


def test_a_learnt_distance_is_not_fooled_by_a_feature_with_two_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"date": pd.date_range("2020", periods=2000), "x": [0, 1] * 1000})
    frame["home_win"] = rng.random(2000) < 0.3 + 0.4 * frame.x
    answer = knnbet.predict(frame, values={"x": 1}, distance="learnt", date="2030-01-01")
    assert answer.probability == pytest.approx(0.7, abs=0.08)


def test_a_match_unlike_any_before_is_noted(league):
    assert "unlike those before" in knnbet.predict(league, values={"signal": 40}, **ODDS).note


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"date": "1999-01-01", **ODDS}, DataError, "no matches before 1999-01-01"),
        ({"date": "01/02/2026"}, UsageError, "1 February 2026 or 2 January 2026"),
        ({"features": "signal", **ODDS}, DataError, 'values={"signal": "NUMBER"}'),
        ({"features": "sigmal"}, DataError, 'Did you mean "signal"'),
        ({"features": "elo", "values": {"x": 1}}, DataError, "`home`"),
        ({"features": "market", "values": {"x": 1}, **ODDS}, UsageError, r'features=\["x"\]'),
        ({"home_odds": 2, "away_odds": 4}, UsageError, "75%.*`draw_odds`"),
        ({"home": "Ashby", "away": "ashby"}, DataError, "the same"),
        ({"k": 0}, UsageError, "`k` must be"),
        ({"features": "signal=0"}, UsageError, "above 0"),
        ({"features": "elo=1e-300"}, UsageError, "at least 1e-50"),
        ({"features": [f"x{n}" for n in range(1001)]}, UsageError, "limit of 1,000"),
    ],
)
def test_what_cannot_be_answered_says_what_to_do(league, options, error, message):
    with pytest.raises(error, match=message):
        knnbet.predict(league[:400], **options)


@pytest.mark.parametrize("container", [pd.Index, np.array, pd.Series])
def test_features_and_values_may_come_from_pandas(league, container):
    values = {"signal": 0.5, "truth": 0.4}
    expected = knnbet.predict(league, values=values, **ODDS)
    features = container(list(values))
    assert knnbet.predict(league, features=features, values=pd.Series(values), **ODDS) == expected
