import datetime as dt

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import knnbet
from knnbet import DataError
from knnbet.forecast.model_file import load_model
from knnbet.forecast.notes import Remark
from knnbet.forecast.settings import Model, Settings
from knnbet.sources.simulation import simulate

# As the first release wrote it. This text must never be edited: every release has to open it.
FORMAT_1 = """\
format = 1
tuned_through = 2025-06-30
target = "draw"
method = "plain"
k = 30
weights = "distance"
distance = "standard"

[features]
market = 0.05
elo = "auto"
"""
ODDS = {"home": "Ashby", "away": "Dunmere", "home_odds": 2.0, "draw_odds": 3.5, "away_odds": 3.9}


def with_noise(frame):
    noise = np.random.default_rng(0).normal(size=(len(frame), 50))
    return frame.assign(**{f"noise{n}": column for n, column in enumerate(noise.T)})


def noisy_cancer():
    frame = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    frame["date"] = pd.date_range("2020-01-01", periods=len(frame))
    honest = [name for name in frame if name not in ("date", "target")]
    return with_noise(frame), honest, "target", frame.date.iloc[400]


def noisy_league():
    frame = pd.DataFrame(simulate(seasons=4, leagues=2, seed=2))
    frame = frame[["date", "home", "away", "home_goals", "away_goals", "truth"]]
    return with_noise(frame), ["truth"], "home_win", "2025-07-01"


@pytest.mark.parametrize("make", [noisy_cancer, noisy_league])
def test_noise_hurts_is_warned_of_and_tuning_wins_most_of_it_back(make):
    frame, honest, target, split = make()
    history, every = knnbet.load(frame), [*honest, "noise*"]

    def tested(**options):
        result = knnbet.backtest(history, target=target, start=split, **options)
        return result.quality.log_loss.iloc[0], result.rows.note.str.contains(
            Remark.CROWDED, regex=False
        ).mean()

    (clean, false_alarms), (noisy, warned) = tested(features=honest), tested(features=every)
    tuned, _ = tested(model=knnbet.tune(history, target=target, features=every, until=split).model)
    assert noisy > clean + 0.02
    assert tuned - clean < 0.3 * (noisy - clean)
    assert false_alarms < 0.5 < 0.9 < warned


@pytest.mark.parametrize("seed", range(3))
def test_a_forecast_that_equals_the_market_leaves_the_defaults_and_shows_no_edge(seed):
    result = knnbet.tune(pd.DataFrame(simulate(seasons=4, seed=seed, market_error=0)))
    assert (result.changed, result.has_edge) == (False, False)
    assert (result.against_market.mean, result.against_market.error) == (0, 0)
    assert result.conclusion[1].startswith("No edge")


def test_a_perfect_market_is_seldom_said_to_be_beaten():
    """Without closing odds the forecast strays from the market, and each test can err 1 in 40."""
    leagues = (pd.DataFrame(simulate(seasons=2, seed=seed, market_error=0)) for seed in range(12))
    results = [
        knnbet.tune(frame.filter(regex="^(?!.*close)"), features="signal") for frame in leagues
    ]
    assert all(result.against_market.error > 0 for result in results)
    assert sum(result.has_edge for result in results) <= 3


def test_the_held_out_stretch_and_later_matches_play_no_part_in_the_choice(league):
    options = {"until": "2026-01-01", "method": "plain"}
    first = knnbet.tune(league, **options)
    flipped, late = league.copy(), league.date >= str(first.held_out.first)
    flipped.loc[late, ["home_goals", "away_goals"]] = league.loc[
        late, ["away_goals", "home_goals"]
    ].to_numpy()
    second = knnbet.tune(flipped, **options)
    assert first.validation.last < first.held_out.first <= first.held_out.last < dt.date(2026, 1, 1)
    assert (second.model, second.figures) == (first.model, first.figures)


def test_the_curve_over_k_equals_separate_backtests(league):
    frame = league.drop(columns=["home_close", "draw_close", "away_close"])
    result = knnbet.tune(frame, features="truth", method="plain", weights="uniform")
    span = {"start": result.validation.first, "end": result.validation.last}
    for point in result.curve[2::5].itertuples():
        tested = knnbet.backtest(frame, features="truth", method="plain", k=point.k, **span)
        assert point.loss == pytest.approx(tested.quality.log_loss.iloc[0])


def test_a_typed_k_stays_and_a_leaking_column_is_left_out(league):
    frame = league.assign(form=league.home_goals - league.away_goals)
    result = knnbet.tune(frame, features=["form", "elo"], k=40)
    assert (result.model.settings.k, result.leaks) == (40, ["form"])
    assert "form" not in dict(result.model.settings.features)


def test_a_column_that_is_not_named_plays_no_part(league):
    frame = league[["date", "home", "away", "home_goals", "away_goals"]]
    assert knnbet.tune(frame.assign(truth=league.truth)) == knnbet.tune(frame)


def test_a_saved_model_reads_back_whole(league, tmp_path):
    frame = league.rename(columns={"signal": 'my "odd" name'})
    result = knnbet.tune(frame, features={'my "odd" name': 0.1, "elo": None}, until="2026-01-01")
    result.save(tmp_path / "model.toml")
    assert load_model(tmp_path / "model.toml") == result.model


def test_format_1_opens(write):
    settings = Settings(
        "draw", (("market", 0.05), ("elo", None)), 30, "plain", "distance", "standard"
    )
    assert load_model(write(FORMAT_1)) == Model(settings, dt.date(2025, 6, 30))


def test_a_typed_option_wins_over_the_model(league, write):
    model = write(FORMAT_1)
    by_model, typed = (knnbet.predict(league, model=model, k=k, **ODDS) for k in (None, 7))
    assert (by_model.target, by_model.neighbours) == ("draw", 30)
    assert (typed.target, typed.neighbours) == ("draw", 7)


def test_a_model_cannot_pass_off_matches_that_it_has_seen(league, write):
    model = write(FORMAT_1)
    assert knnbet.backtest(league, model=model, start="2020-01-01").first > dt.date(2025, 6, 30)
    assert (
        "has seen this day" in knnbet.predict(league, model=model, date="2025-03-01", **ODDS).note
    )
    with pytest.raises(DataError, match="earlier `until`"):
        knnbet.backtest(league, model=model, end="2025-06-30")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMAT_1.replace("format = 1", "format = 2"), "newer.*Upgrade"),
        (FORMAT_1.replace("k = 30", "k = 0"), "`k` must be"),
        (FORMAT_1.replace('"plain"', "[1]"), "`method` must be"),
        (FORMAT_1.replace("0.05", "nan"), "not a number"),
        (FORMAT_1.replace("2025-06-30", '"soon"'), "must be a date"),
        (FORMAT_1.replace("weights", "wieghts"), "lacks weights"),
        (FORMAT_1[:60], "not a sound model"),
        (b"\xff\xfe\x00", "not a sound model"),
        ("", "no format number"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_clear_error(write, text, message):
    with pytest.raises(DataError, match=message):
        load_model(write(text))
