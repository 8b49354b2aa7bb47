"""A model file from release 0.1.1 opens and means the same.

That release's `tune` wrote the files in models/ that are named tuned. The others were typed, to
name every feature that it could build from the simulated league, and every distance. Its `score`
of the simulated fixtures gave forecasts.csv. Never edit these files or write them again.
"""

import pandas as pd
import pytest
from conftest import ROOT

import knnbet

MODELS = ROOT / "tests" / "models"
FORECASTS = pd.read_csv(MODELS / "forecasts.csv", index_col="model")


@pytest.fixture
def scored(sample, sample_fixtures):
    return lambda name: knnbet.score(sample_fixtures, sample, model=MODELS / f"{name}.toml")


@pytest.mark.parametrize(
    "name",
    ["tuned_home_win", "tuned_draw", "tuned_over2.5", "every_feature", "components", "learnt"],
)
def test_a_model_gives_the_forecasts_that_it_gave(scored, name):
    then, now = FORECASTS.loc[name], scored(name)
    assert now.home.tolist() == then.home.tolist()
    for column in ("probability", "standard_error", "neighbours", "wins", "distance"):
        assert now[column].tolist() == pytest.approx(then[column].tolist(), abs=1e-6), column


def test_a_model_of_the_result_gives_the_chances_that_it_gave(scored):
    then, now = FORECASTS.loc["tuned_result"], scored("tuned_result")
    for column in ("home_probability", "draw_probability", "away_probability"):
        assert now[column].tolist() == pytest.approx(then[column].tolist(), abs=1e-6), column
