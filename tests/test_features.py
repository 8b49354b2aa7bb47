from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import knnbet
from knnbet import DataError, UsageError
from knnbet.betting.margin import remove_margin
from knnbet.features import catalogue
from knnbet.forecast import leaks
from knnbet.forecast.targets.bets import HOME_WIN
from knnbet.sources.simulation import simulate


def by_hand(table):
    """The manual's definitions, one match at a time."""
    margins, elo = defaultdict(list), defaultdict(float)
    luck, drift = defaultdict(float), defaultdict(float)
    for match in table.itertuples():
        home, away = match.home, match.away
        recent = [np.mean(margins[team][-6:] or [(0, 0)], axis=0) for team in (home, away)]
        yield {
            "goal_diff": recent[0][0],
            "goal_edge": recent[0][0] - recent[1][0],
            "xg_diff": recent[0][1],
            "xg_edge": recent[0][1] - recent[1][1],
            "elo": elo[home] - elo[away],
            "luck": luck[home] - luck[away],
            "drift": drift[home] - drift[away],
        }
        early = [[match.home_odds], [match.draw_odds], [match.away_odds]]
        late = [[match.home_close], [match.draw_close], [match.away_close]]
        (win, draw, _), close = (remove_margin(np.array(odds))[:, 0] for odds in (early, late))
        points = {"H": 1, "D": 0.5, "A": 0}[match.result]
        step = 20 * (points - 1 / (1 + 10 ** ((elo[away] - elo[home] - 60) / 400)))
        margin = np.array([match.home_goals - match.away_goals, match.home_xg - match.away_xg])
        for team, sign in ((home, 1), (away, -1)):
            margins[team].append(sign * margin)
            elo[team] += sign * step
            luck[team] += 0.15 * (sign * (points - win - draw / 2) - luck[team])
            drift[team] += 0.2 * (sign * (logit(close[0]) - logit(win)) - drift[team])


def test_form_features_match_their_definitions(league):
    history = knnbet.load(league)
    expected = pd.DataFrame(by_hand(history.to_frame()))
    for name in expected:
        built = catalogue.values(history, history, catalogue.BUILT[name], "home")
        assert built == pytest.approx(expected[name].to_numpy(), abs=1e-9), name


@pytest.mark.parametrize(
    ("column", "instead"),
    [("FTHG", "goal_edge"), ("home_xg", "xg_edge"), ("HST", "shot_edge"), ("home_close", "drift")],
)
def test_columns_known_after_kick_off_are_refused(league, column, instead):
    with pytest.raises(UsageError, match=f"after kick-off.*features=..{instead}"):
        knnbet.backtest(league, features=[column])


def test_a_feature_that_the_history_cannot_give_says_what_it_needs(league):
    with pytest.raises(DataError, match="shot_edge needs shots"):
        knnbet.backtest(league, features="shot_edge")


def test_an_exchange_book_moves_the_market_half_way(league):
    books = {"home_odds": 2.0, "draw_odds": 4.0, "away_odds": 4.0}
    fixtures = pd.DataFrame([books] * 2).assign(BFEH=2.5, BFED=[5, 1.05], BFEA=2.5)
    assert logit(knnbet.score(fixtures, league)["market"]).tolist() == pytest.approx(
        [logit(0.4) / 2, 0]
    )


class TestLeakDetector:
    @staticmethod
    def leaks(frame, column):
        return knnbet.backtest(frame, features=column, k=20).leaks

    @pytest.mark.parametrize("odds", [True, False])
    def test_a_column_that_knows_the_score_is_named(self, league, odds):
        frame = league.assign(form=league.home_goals - league.away_goals + league.signal)
        assert self.leaks(frame if odds else frame.filter(regex="^(?!.*(odds|close))"), "form")

    def test_a_seasons_final_figure_is_named_but_last_seasons_is_not(self):
        frame = pd.DataFrame(simulate(seasons=2, seed=3))
        frame["points"] = np.sign(frame.home_goals - frame.away_goals).map({1: 3, 0: 1, -1: 0})
        last, this = frame[:380], frame[380:].copy()
        this["final"] = this.home.map(this.groupby("home").points.mean())
        this["previous"] = this.home.map(last.groupby("home").points.mean())
        assert (self.leaks(this, "final"), self.leaks(this, "previous")) == (["final"], [])

    @pytest.mark.parametrize(
        "disguise",
        [
            "home_close",
            "1 / home_close",
            "-log(home_close - 1)",
            "floor(10 * home_close)",
            "home_close * (1 + 0.02 * signal)",
            "away_close",
            "home_close / home_odds",
        ],
    )
    def test_the_closing_price_is_named_in_any_disguise(self, league, disguise):
        assert self.leaks(league.assign(rating=league.eval(disguise)), "rating") == ["rating"]

    def test_without_odds_an_echo_of_the_score_is_named_but_not_the_true_chance(self, league):
        frame = league[["date", "home", "away", "home_goals", "away_goals", "truth"]]
        noise = np.random.default_rng(0).normal(0, 3, len(frame))
        frame = frame.assign(echo=frame.home_goals - frame.away_goals + noise)
        assert frame.echo.corr(frame.home_goals > frame.away_goals) < 0.5
        assert self.leaks(frame, ["echo", "truth"]) == ["echo"]

    @pytest.mark.parametrize("honest", ["signal", "max_home_odds", "1 / away_odds", "0 * signal"])
    def test_it_is_silent_on_honest_columns(self, league, honest):
        assert self.leaks(league.assign(rating=league.eval(honest)), "rating") == []

    def test_a_vast_value_does_not_break_it(self, league):
        history = knnbet.load(league.assign(rating=[1e308, *league.signal[1:] / 1e5]))
        assert not leaks.probably_leaks(history, "rating", HOME_WIN, history.days[-1])

    def test_a_close_that_is_copied_only_later_is_not_evident_before(self, league):
        late = league.date > "2024-07"
        history = knnbet.load(league.assign(rating=league.home_close.where(late, league.home_odds)))
        days = history.days[[(~late).sum(), -1]].tolist()
        evident = [leaks.probably_leaks(history, "rating", HOME_WIN, day) for day in days]
        assert evident == [False, True]

    def test_a_leaking_feature_is_noted_and_never_earns_value(self, league):
        frame = league.assign(form=league.home_goals - league.away_goals)
        odds = {"home_odds": 2, "draw_odds": 3.5, "away_odds": 4, "price": 2.3, "commission": 0}
        answer = knnbet.predict(frame, values={"form": 2}, **odds)
        assert "form foresees results" in answer.note
        assert (answer.verdict, answer.min_price) == ("unproven", None)
