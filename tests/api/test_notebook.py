"""What the Python interface gives a notebook."""

import datetime as dt
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import knnbet
from knnbet import UsageError

ASKED = ["date", "home", "away", "home_odds", "draw_odds", "away_odds"]
ADDED = ["defaults", "signal"]


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


@pytest.fixture(scope="module")
def matches(league):
    return league[ASKED].iloc[[2200, 900, 1500]].set_axis(["c", "a", "b"])


def test_results_are_short_dated_and_drawn(history, matches):
    tested, tuned = knnbet.backtest(history, books="max"), knnbet.tune(history, features="elo")
    answer = knnbet.predict(history, **matches.loc["a"], target="all")
    for result in (history, tested, tuned, answer, knnbet.expected_value(0.6, 2)):
        assert len(repr(pickle.loads(pickle.dumps(result)))) < 120
    for frame in (history.to_frame(), tested.rows, answer.nearest, answer.card):
        assert frame.date.dtype.kind == "M"
    assert {type(day) for day in (tested.first, tuned.held_out.last, answer.date)} == {dt.date}
    for result in (tested, tuned, answer):
        assert json.dumps(result.to_dict())
    charts = tested.charts() | tuned.charts()
    assert {"Calibration", "Cumulative profit", "Validation curve"} <= set(charts)
    assert all(isinstance(chart, Figure) for chart in charts.values())


@pytest.mark.parametrize(
    "options",
    [{}, {"target": "draw"}, {"target": "btts"}, {"features": ["elo", "market"], "k": 7}],
)
def test_the_neighbours_are_those_behind_each_forecast(history, matches, options):
    found, past = knnbet.find_neighbours(matches, history, **options), history.to_frame()
    assert list(found.index.unique()) == list(matches.index)
    assert past.home[found.row].tolist() == found.home.tolist()
    scored, names = knnbet.score(matches, history, **options), ["date", "home", "distance"]
    for label, match in matches.iterrows():
        near = knnbet.predict(history, **match, **options).nearest
        assert found.loc[label, names].to_numpy().tolist() == near[names].to_numpy().tolist()
        assert found.loc[label, "rank"].iloc[-1] == scored.neighbours[label]


def test_features_are_predicts_and_owe_nothing_to_later_days(league, history, matches):
    built = knnbet.build_features(matches, history)
    for label, match in matches.iterrows():
        used = knnbet.predict(league[league.date < match.date], **match).features
        assert built.loc[label, list(used)].to_dict() == used
    assert list(knnbet.build_features(matches, history, features="defaults")) == list(used)
    assert len(knnbet.build_features(history, history).dropna(subset="elo")) == len(history)


def test_an_unknown_team_has_no_form_and_no_neighbours(history, matches):
    strangers = matches.assign(home="Nobody")
    built = knnbet.build_features(strangers, history)
    assert (built.elo.isna().all(), built.market.notna().all()) == (True, True)
    assert knnbet.find_neighbours(strangers, history).empty


def test_a_feature_is_added_to_the_defaults(history, matches):
    match = matches.loc["c"].to_dict()
    usual = knnbet.predict(history, **match)
    assert knnbet.predict(history, **match, features="defaults") == usual
    added = knnbet.predict(history, **match, features=ADDED, values={"signal": 1})
    spelt = {"features": [*usual.features, "signal"], "distance": "learnt"}
    assert added == knnbet.predict(history, **match, **spelt, values={"signal": 1})
    teams = {name: match[name] for name in ASKED[:3]}
    without_odds = knnbet.predict(history, **teams, features=ADDED, values={"signal": 1})
    assert list(without_odds.features) == [*knnbet.predict(history, **teams).features, "signal"]


def test_a_tuned_model_spells_the_defaults_out(history, tmp_path):
    knnbet.tune(history, features=ADDED).save(tmp_path / "model.toml")
    text = (tmp_path / "model.toml").read_text()
    assert ("defaults" in text, "drift" in text) == (False, True)


def test_expected_value_takes_arrays_and_series():
    chances = pd.Series([0.6, np.nan, 0.25], ["x", "y", "z"])
    found = knnbet.expected_value(chances, np.array([2.0, 3.0, 5.0]), stake=10)
    expected = pd.Series([1.88, np.nan, 2.3], chances.index, name="expected_profit")
    pd.testing.assert_series_equal(found.expected_profit, expected)
    assert knnbet.expected_value(price=2, wins=[3, 4], neighbours=5).probability[1] == 0.8
    with pytest.raises(UsageError, match="row 1"):
        knnbet.expected_value([0.6, 60], 2.0)
    with pytest.raises(UsageError, match="one length"):
        knnbet.expected_value([0.6, 0.5], [2, 3, 4])
