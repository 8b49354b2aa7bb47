from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import poisson, skellam

import knnbet
from knnbet import DataError, UsageError
from knnbet.betting.margin import remove_margin
from knnbet.features import catalogue, shape
from knnbet.forecast import leaks
from knnbet.forecast.targets.priced import HOME_WIN
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading
from knnbet.sources.simulation import simulate

PICKS = ("home", "draw", "away")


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


def with_fair_chances(table):
    """The logits of what the early and the closing odds expect, and the figures of each match."""
    for kind in ("odds", "close"):
        home, draw, away = remove_margin(table[[f"{p}_{kind}" for p in PICKS]].to_numpy().T)
        over, _ = remove_margin(table[[f"over2.5_{kind}", f"under2.5_{kind}"]].to_numpy().T)
        chances = {"win": home, "tie": draw, "lead": home + draw / 2, "over": over}
        table = table.assign(**{f"{name}_{kind}": logit(p) for name, p in chances.items()})
        table[f"mismatch_{kind}"] = (home - away) ** 2
    return table.assign(
        day=pd.to_datetime(table.date),
        move=(table.win_close - table.win_odds).clip(-1, 1),
        shots=table.filter(like="shots").sum(axis=1),
        draw_surplus=table.tie_odds - shape.poisson_draw(table.over_odds, table.mismatch_odds),
        openness=table.over_odds - 0.9 * table.mismatch_odds,
        price_surprise=np.nan,
    )


def beside_the_market_by_hand(table):
    """The manual's definitions of the features that need more than scores, one match at a time."""
    table = with_fair_chances(table)
    rating, goal_rating, games = defaultdict(float), defaultdict(float), defaultdict(int)
    runs = defaultdict(lambda: np.zeros(5))
    rates = np.array([0.3, 0.3, 0.05, 0.3, 0.3])
    for match in table.itertuples():
        home, away = match.home, match.away
        earlier = table[table.day < match.day]
        age = (match.day - earlier.day).dt.days
        in_league = earlier[(earlier.league == match.league) & (games[home] > 0)]
        own = in_league[age[in_league.index] <= 120]
        in_month = earlier[earlier.day.dt.month == match.day.month]
        known = games[home] and games[away]
        goals, pressure, habit, trend, _ = runs[home] - runs[away]
        total = goal_rating[home] + goal_rating[away]
        gaps = {
            "rating_gap": known and rating[home] - rating[away] + 0.35 - match.lead_odds,
            "total_gap": known and total + 0.27 * abs(match.lead_odds) ** 1.5 - match.over_odds,
            "draw_gap": np.clip(match.draw_surplus - own.draw_surplus.mean(), -0.3, 0.3),
            "open_game": np.tanh(2 * match.lead_odds) * (match.openness - own.openness.mean()),
        }
        yield {name: np.clip(np.nan_to_num(gap), -0.5, 0.5) for name, gap in gaps.items()} | {
            "goal_run": goals,
            "pressure_run": pressure - 0.75 * habit,
            "rating_trend": trend,
            "shot_volume": runs[home][4] + runs[away][4],
            "home_trend": own.price_surprise.sum() / (len(own) + 50),
            "league_tide": own.move.sum() / (len(own) + 50),
            "short_tide": earlier.move[age <= 30].sum() / ((age <= 30).sum() + 50),
            "month_tide": in_month.move.sum() / (len(in_month) + 50),
            "tide": (earlier.move[-400:].sum() + in_league.move[-400:].sum()) / 800,
        }
        surprise = match.lead_close - 0.35 - rating[home] + rating[away]
        table.loc[match.Index, "price_surprise"] = clipped = np.clip(surprise, -0.7, 0.7)
        goals = match.home_goals - match.away_goals - 1.1 * match.lead_odds
        pressure = (
            match.home_shots - match.away_shots + 2 * (match.home_corners - match.away_corners)
        )
        volume = np.nan_to_num(match.shots - own.shots.mean())
        for team, sign in ((home, 1), (away, -1)):
            games[team] += 1
            rating[team] += sign * surprise * 0.07 / max(1 - 0.93 ** games[team], 0.14)
            goal_rating[team] += 0.3 * (
                match.over_close - 0.27 * abs(match.lead_close) ** 1.5 - total
            )
            latest = [*(sign * np.array([goals, pressure, pressure, clipped])), volume]
            runs[team] += rates * (latest - runs[team])


def test_features_beside_the_market_match_their_definitions(full_league):
    history = knnbet.load(full_league[:900])
    expected = pd.DataFrame(beside_the_market_by_hand(history.to_frame()))
    for name in expected:
        built = catalogue.values(history, history, catalogue.BUILT[name], "home")
        assert built == pytest.approx(expected[name].to_numpy(), abs=1e-9), name
        assert built.std() > 0, name


@pytest.mark.parametrize("goals", [2.0, 2.7, 3.6])
@pytest.mark.parametrize("home_share", [0.25, 0.5, 0.6, 0.8])
def test_the_curve_for_the_draw_is_close_to_a_poisson_grid(goals, home_share):
    margin = skellam(goals * home_share, goals * (1 - home_share))
    draw = shape.poisson_draw(logit(poisson.sf(2, goals)), (margin.sf(0) - margin.cdf(-1)) ** 2)
    assert draw == pytest.approx(logit(margin.pmf(0)), abs=0.05)


def test_a_match_with_odds_alone_is_level_on_what_needs_teams_or_goals(full_league):
    history, odds = knnbet.load(full_league), {"home_odds": 1.3, "draw_odds": 6, "away_odds": 11}
    known = full_league.tail(1)[["date", "home", "away"]].assign(**odds)
    needs_goals = ["total_gap", "draw_gap", "open_game"]
    needs_teams = ["goal_run", "pressure_run", "shot_volume", "rating_trend", "home_trend"]
    for asked, names in ((known, needs_goals), (known[["date", *odds]], needs_goals + needs_teams)):
        fixtures = read_fixtures(asked, Reading()).fixtures
        for name in names:
            assert catalogue.values(fixtures, history, catalogue.BUILT[name], "home") == [0], name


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
