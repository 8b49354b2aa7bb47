"""Targets other than a home win, and forecasts in play."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import knnbet
from knnbet import DataError, UsageError

ODDS = {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 3.9}
XY = {"x": 1, "y": 1}


def vote(points, labels, at, k):
    frame = pd.DataFrame(points, columns=["x", "y"]).assign(date="2020-01-01", kind=list(labels))
    values = dict(zip("xy", at, strict=True))
    return knnbet.predict(frame, target="kind", features=XY, values=values, k=k).prediction


def test_worked_example_b():
    first, second = [(1, 1), (2, 1), (3.5, 2), (4, 4)], [(2, 3), (0, 0), (5, 3), (3, 5.5)]
    assert [vote(first, "AABB", (2.5, 2), k) for k in (1, 3)] == ["B", "A"]
    assert [vote(second, "AABB", (3, 3), k) for k in (1, 3)] == ["A", "B"]


def test_a_tied_vote_goes_to_the_class_with_the_nearest_member():
    assert [vote([(0, 0), (3, 0)], "AB", (x, 0), 2) for x in (1, 2)] == ["A", "B"]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_votes_and_means_equal_scikit_learns(weights):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=["x", "y", "size"])
    frame["kind"] = rng.choice(["cat", "dog", "eel"], 300)
    past, later = frame[:250].assign(date="2020-01-01"), frame[250:].assign(date="2020-02-01")
    options = {"features": XY, "k": 9, "weights": weights}

    voter = KNeighborsClassifier(9, weights=weights).fit(past[["x", "y"]], past.kind)
    classes = knnbet.score(later, past, target="kind", **options).classes
    assert pd.DataFrame(list(classes)).to_numpy() == pytest.approx(
        voter.predict_proba(later[["x", "y"]])
    )
    averager = KNeighborsRegressor(9, weights=weights).fit(past[["x", "y"]], past["size"])
    means = knnbet.score(later, past, target="size", **options).prediction
    assert means.to_numpy() == pytest.approx(averager.predict(later[["x", "y"]]))


@pytest.mark.parametrize("k", [2, 3, 5, 40])
def test_a_mean_has_students_interval(league, k):
    answer = knnbet.predict(league, target="truth", values={"signal": 0}, k=k)
    theirs = [neighbour.outcome for neighbour in answer.nearest.itertuples()]
    assert answer.standard_error == pytest.approx(stats.sem(theirs))
    assert (answer.high - answer.prediction) / answer.standard_error == pytest.approx(
        stats.t.ppf(0.975, k - 1), rel=0.01
    )


def test_breast_cancer_accuracy_is_about_95_percent():
    frame = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    history = knnbet.load(frame.assign(date=["2020-01-01"] * 400 + ["2020-01-02"] * 169))
    results = (knnbet.backtest(history, target="target", features="*", k=k) for k in range(1, 31))
    accuracy = np.array([1 - result.quality.error_rate.iloc[0] for result in results])
    assert ((accuracy > 0.935) & (accuracy < 0.98)).mean() > 0.8


@pytest.mark.parametrize(
    ("target", "happened"),
    [
        ("draw", lambda h, a: h == a),
        ("away_win", lambda h, a: h < a),
        ("over0.5", lambda h, a: h + a >= 1),
        ("Under 3.5", lambda h, a: h + a <= 3),
        ("btts", lambda h, a: h > 0 and a > 0),
    ],
)
def test_an_event_counts_the_right_scores(league, target, happened):
    answer = knnbet.predict(league, target=target, **ODDS)
    assert answer.wins == sum(
        happened(*map(int, n.score.split("-"))) for n in answer.nearest.itertuples()
    )


def test_a_goal_line_is_anchored_to_its_own_market(league):
    history = league.assign(**{"Avg>2.5": 1.9, "Avg<2.5": 1.9})
    answer = knnbet.predict(history, target="under2.5", over_odds=3, under_odds=1.5)
    assert (answer.method, answer.market, answer.price) == ("anchored", pytest.approx(2 / 3), 1.5)


def test_the_result_adds_up_to_one_with_the_ev_of_each(league):
    answer = knnbet.predict(league, target="result", **ODDS)
    assert sum(answer.classes.values()) == pytest.approx(1)
    evs = {pick: answer.classes[pick] * ODDS[f"{pick}_odds"] - 1 for pick in answer.classes}
    assert {pick: answer.by_outcome[f"{pick}_ev"] for pick in evs} == pytest.approx(evs)
    assert (answer.prediction, answer.selection) == ("home", max(evs, key=evs.get))


def test_a_target_is_never_its_own_feature(league):
    with pytest.raises(UsageError, match="is the target"):
        knnbet.backtest(league, target="truth", features=["signal", "Truth"])
    assert knnbet.backtest(league, target="truth", features="*").settings["features"] == ["signal"]


def test_draws_cannot_be_learnt_from_home_wins_alone():
    frame = pd.DataFrame({"date": ["2020-01-01"], "home_win": 0, "x": 1})
    with pytest.raises(DataError, match="draw needs a result"):
        knnbet.predict(frame, target="draw", values={"x": 1})


class TestInPlay:
    @pytest.fixture
    def timed(self):
        goals = [("10", ""), ("45+2", "90'3"), ("60", "61,88"), ("5 20", ""), ("", ""), ("70", "")]
        frame = pd.DataFrame(goals, columns=["home_goal_minutes", "away_goal_minutes"])
        frame["date"] = pd.date_range("2020-01-01", periods=6)
        return frame.assign(home_goals=[1, 1, 1, 2, 0, 1], away_goals=[0, 1, 2, 0, 0, 0], **ODDS)

    def test_plain_neighbours_are_the_matches_that_stood_at_that_score(self, timed):
        answer = knnbet.predict(timed, minute=60, score="1-0", k=10, method="plain", **ODDS)
        assert sorted(n.score for n in answer.nearest.itertuples()) == ["1-0", "1-1", "1-2"]
        assert "only 3 earlier matches stood at 1-0 at minute 60" in answer.note

    def test_the_pre_match_price_is_never_on_offer_and_value_is_never_given(self, league):
        answer = knnbet.predict(league, minute=60, score="1-0", **ODDS)
        assert (answer.market, answer.price, "eleven a side" in answer.note) == (None, None, True)
        generous = knnbet.predict(league, minute=60, score="1-0", price=3, **ODDS)
        assert (generous.probability, generous.verdict) == (answer.probability, "unproven")

    def test_goalless_matches_from_files_without_minutes_do_not_swell_the_draws(self, timed):
        untimed = pd.DataFrame({"date": pd.date_range("2021-01-01", periods=50), **ODDS})
        untimed = untimed.assign(home_goals=[1, 0] * 25, away_goals=0)
        state = {"minute": 30, "score": "0-0", "method": "plain"}
        assert knnbet.predict([timed, untimed], **state, k=99, **ODDS).neighbours == 4

    def test_for_a_plain_count_half_time_scores_serve_at_the_break_alone(self, league):
        answer = knnbet.predict(league, minute="HT", score="2-0", k=9999, method="plain", **ODDS)
        assert answer.neighbours == len(
            league.query("home_half_goals == 2 and away_half_goals == 0")
        )
        with pytest.raises(DataError, match=r"no goal minutes.*minute=45"):
            knnbet.predict(league, minute=60, score="2-0", method="plain", **ODDS)

    def test_a_lead_grows_safer_to_full_time_without_goal_minutes(self, league):
        minutes = (0, 20, "HT", 70, 89, "90+2")
        chances = [
            knnbet.predict(league, minute=m, score="1-0", **ODDS).probability for m in minutes
        ]
        assert chances == sorted(chances)
        assert 0.9 < chances[-1] < 1

    def test_a_bet_that_is_already_won_or_lost_says_so(self, league):
        state = {"minute": 50, "score": "2-1", "price": 1.5, **ODDS}
        won, lost = (knnbet.predict(league, target=t, **state) for t in ("over2.5", "score1-1"))
        assert (won.probability, won.verdict, "already won" in won.note) == (1, "check price", True)
        assert (lost.probability, lost.ev, "already lost" in lost.note) == (0, -1, True)

    def test_typed_odds_count_or_are_said_not_to(self, league):
        state = {"minute": 20, "score": "0-0", "target": "over2.5", **ODDS}
        few, many = (
            knnbet.predict(league, over_odds=over, under_odds=under, **state).probability
            for over, under in ((2.6, 1.5), (1.5, 2.6))
        )
        assert many > few + 0.15
        state |= {"minute": 45, "target": "home_win", "method": "plain"}
        assert (
            "over2.5 and under2.5 play no part"
            in knnbet.predict(league, over_odds=2, under_odds=1.9, **state).note
        )

    def test_the_three_results_of_a_plain_count_share_their_neighbours(self, league):
        answer = knnbet.predict(
            league, minute=45, score="0-1", target="result", method="plain", **ODDS
        )
        margins = [np.subtract(*map(int, n.score.split("-"))) for n in answer.nearest.itertuples()]
        shares = [np.mean(np.sign(margins) == sign) for sign in (1, 0, -1)]
        assert list(answer.classes.values()) == pytest.approx(shares)

    def test_a_list_can_mix_states(self, league):
        states = {"minute": [45, None, 45, 45], "score": ["3-0", None, "9-9", "lots"]}
        sheet = knnbet.score(pd.DataFrame(states | ODDS), league)
        assert sheet.method.tolist() == ["anchored", "anchored", "anchored", ""]
        assert sheet.probability[0] > 0.9 > sheet.probability[1] > sheet.probability[2]
        assert "like 1-0" in sheet.note[3]

    def test_the_backtest_is_calibrated_and_near_the_true_model(self, league):
        result = knnbet.backtest(league, minute=45, start="2024-07-01")
        assert result.benchmark == "Poisson model"
        assert abs(result.quality.log_loss_difference.iloc[0]) < 0.03
        assert (
            np.mean(
                [band.low < band.forecast < band.high for band in result.calibration.itertuples()]
            )
            >= 0.7
        )
