"""Every market of a match, on one sheet and from one set of scorelines."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import knnbet
from knnbet import DataError, UsageError
from knnbet.betting.scorelines import implied_means

MATCH = {"date": "2026-06-06", "home": "Ashby", "away": "Dunmere"}
ODDS = {"home_odds": 1.6, "draw_odds": 4.2, "away_odds": 5.5}
TOTAL = {"over2.5_odds": 1.8, "under2.5_odds": 2.05}
HANDICAP = {"AHh": -0.75, "AvgAHH": 1.75, "AvgAHA": 2.12}


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


def sheet(history, columns, targets, **options):
    scored = knnbet.score(pd.DataFrame([MATCH | columns]), history, target=targets, **options)
    return scored.set_index("target")


@pytest.mark.parametrize(
    "listed", [{}, TOTAL, TOTAL | HANDICAP, {"AHh": -0.5, "AvgAHH": 1.68, "AvgAHA": 2.25}]
)
def test_probabilities_agree_with_each_other_though_asked_for_apart(history, listed):
    names = "home_win draw away_win home-0.5 away+0.5 home_dnb home_or_away home-0.75 away+0.75"
    names += " home-1 over2.5 under2.5 over2.25 over2 btts no_btts score0-0 under0.5"
    rows = pd.concat(sheet(history, ODDS | listed, name) for name in names.split())
    p, push = rows.probability, rows.push
    assert p["home_win"] + p["draw"] + p["away_win"] == pytest.approx(1)
    assert [p["home-0.5"], p["home+0"], 1 - p["away+0.5"]] == pytest.approx([p["home_win"]] * 3)
    assert [push["home+0"], 1 - p["home_or_away"]] == pytest.approx([p["draw"]] * 2)
    assert p["home-0.75"] == pytest.approx((p["home-0.5"] + p["home-1"]) / 2)
    assert p["home-0.75"] + push["home-0.75"] + p["away+0.75"] == pytest.approx(1)
    assert [p["over2.25"], p["over2"], 1 - p["under2.5"]] == pytest.approx([p["over2.5"]] * 3)
    assert (p["btts"] + p["no_btts"], p["score0-0"]) == pytest.approx((1, p["under0.5"]))


def test_in_a_poisson_league_the_1x2_alone_gives_the_poisson_chances(history):
    rows = sheet(history, ODDS, ["result", "home-1.5", "home_over1.5"])
    p = rows.probability
    home, away = implied_means(np.array([p["home_win"]]), np.array([p["away_win"]]))[:, 0]
    assert p["home-1.5"] == pytest.approx(stats.skellam.sf(1, home, away), abs=0.02)
    assert p["home_over1.5"] == pytest.approx(stats.poisson.sf(1, home), abs=0.03)
    with_total = sheet(history, ODDS | TOTAL, "home_over1.5").standard_error.item()
    assert with_total < rows.standard_error["home_over1.5"]


@pytest.mark.parametrize("result", [ODDS, {}], ids=["with 1X2", "alone"])
def test_a_goal_lines_own_odds_outrank_the_scorelines(history, result):
    answer = knnbet.predict(
        history, **MATCH, **result, target="under3.5", over_odds=2.3, under_odds=1.62
    )
    assert (answer.probability, answer.verdict) == (pytest.approx(0.594, abs=0.002), "no value")


@pytest.mark.parametrize("line", [-0.25, -1.25])
def test_a_handicaps_own_odds_count_on_any_line(history, line):
    target = f"home{line}"
    fair = knnbet.predict(history, **MATCH, **ODDS, target=target)
    chance = fair.probability / (1 - fair.push) - 0.02
    odds = {"home_ah_odds": 0.98 / chance, "away_ah_odds": 0.98 / (1 - chance)}
    assert (
        knnbet.predict(history, **MATCH, **ODDS, target=target, **odds).probability
        < fair.probability - 0.005
    )


def test_ev_allows_for_the_push(history):
    back, lay = (
        knnbet.predict(
            history, **MATCH, **ODDS, target="home-1", price=2.1, side=side, commission="5%"
        )
        for side in ("back", "lay")
    )
    assert back.ev == pytest.approx(
        back.probability * 1.1 * 0.95 - (1 - back.probability - back.push)
    )
    assert lay.ev == pytest.approx((1 - lay.probability - lay.push) * 0.95 - lay.probability * 1.1)


def test_all_takes_every_priced_bet_and_names_it_in_full(history):
    rows = sheet(history, ODDS | TOTAL | HANDICAP, "all")
    assert rows.bet.to_dict() == {
        "home_win": "Ashby to win",
        "draw": "Draw",
        "away_win": "Dunmere to win",
        "home-0.75": "Ashby -0.75",
        "away+0.75": "Dunmere +0.75",
        "over2.5": "Over 2.5 goals",
        "under2.5": "Under 2.5 goals",
    }
    assert rows.price.tolist() == [1.6, 4.2, 5.5, 1.75, 2.12, 1.8, 2.05]


def test_a_fixture_that_cannot_be_forecast_keeps_one_row(history):
    fixtures = pd.DataFrame([MATCH | ODDS | {"home": "Ashbee"}, MATCH | ODDS], index=[7, 9])
    scored = knnbet.score(fixtures, history, target="all")
    assert (scored.index.tolist(), 'mean "Ashby"' in scored.note[7]) == ([7, 9, 9, 9], True)


def test_a_bet_that_one_fixture_lacks_does_not_stop_the_others(history):
    fixtures = pd.DataFrame([MATCH | ODDS | HANDICAP, MATCH | ODDS])
    assert len(knnbet.score(fixtures, history, target="all")) == 8
    handicaps = knnbet.score(fixtures, history, target="home_ah")
    assert (handicaps.method[0], "no handicap is listed" in handicaps.note[1]) == ("anchored", True)


def test_odds_that_no_scorelines_can_meet_are_suspect(history):
    answer = knnbet.predict(history, **ODDS, target="over0.25", over_odds=1.9, under_odds=1.9)
    assert answer.verdict == "check price"


def test_a_rows_price_is_for_the_target_that_it_names(history):
    rows = sheet(history, ODDS | {"price": 1.9, "target": "Over 2.5"}, ["home_win", "over2.5"])
    assert rows.price.tolist() == [1.6, 1.9]
    assert sheet(history, ODDS | {"price": 1.9}, ["home_win", "over2.5"]).price.isna()["over2.5"]
    with pytest.raises(UsageError, match="several bets"):
        knnbet.predict(history, **ODDS, price=2, target=["draw", "btts"])


def test_bets_on_one_match_are_staked_together(history):
    prices = {"max_home_odds": 1.8, "max_home-0.5_odds": 1.8, "max_home+0_odds": 1.36}
    terms = {"books": "max", "bankroll": 1000, "max_bet": "50%", "max_day": "90%"}
    together = sheet(history, ODDS | prices, "all", **terms)
    apart = [sheet(history, ODDS | prices, name, **terms).stake.item() for name in together.index]
    assert set(together.verdict) == {"value"}
    assert apart[0] <= together.stake.sum() + 0.02 < 0.6 * sum(apart)
    assert sheet(history, ODDS | prices, "all", books="max", bankroll=1000).stake.sum() <= 20


def bet_list(prices, **columns):
    rows = [MATCH | ODDS | {"target": t, "price": p, "book": "bet365"} for t, p in prices]
    return pd.DataFrame(rows).assign(**columns)


def test_bets_that_stand_in_for_each_other_still_get_their_stake(history):
    prices = [("home_win", 1.8), ("home-0.5", 1.82), ("home+0", 1.38), ("draw", 4.9)]
    staked = knnbet.score(bet_list(prices), history, target="all", bankroll=1000)
    assert (staked.verdict == "value").sum() == 4
    assert 19 < staked.stake.sum() <= 20


@pytest.mark.parametrize(
    ("times", "matches"),
    [
        (["15:00", "", "15:00:00"], 1),
        (["15:00", "4:00 pm", "15:00"], 1),
        (["13:00", "19:00", ""], 2),
    ],
)
def test_a_match_is_staked_once_however_its_time_is_written(history, times, matches):
    rows = bet_list([("home_win", 1.8)] * 3, time=times)
    assert (knnbet.score(rows, history, bankroll=1000).stake > 0).sum() == matches


def test_scoring_a_whole_sheet_again_adds_no_rows(history):
    once = knnbet.score(pd.DataFrame([MATCH | ODDS | TOTAL]), history, target="all")
    twice = knnbet.score(once, history, target="all")
    assert twice.target.tolist() == once.target.tolist()
    assert twice.probability.tolist() == once.probability.tolist()


@pytest.mark.parametrize("target", ["away_win", "away+0.5", "home-0.75", "over2.5", "btts"])
def test_a_bet_can_be_asked_for_as_the_sheet_names_it(history, target):
    title = sheet(history, ODDS, target).bet.item()
    assert knnbet.predict(history, **MATCH, **ODDS, target=title).target == target


def test_a_mistyped_target_is_named(history):
    assert '"ovr2.5"' in knnbet.score(bet_list([("ovr2.5", 1.9)]), history).note.item()


def test_a_short_lone_price_for_one_side_is_not_passed_over_in_silence(history):
    ask = partial(knnbet.predict, history, **MATCH, **ODDS, target="under2.5", books="bet365")
    price = 1.11 / ask(books=None).probability
    assert "lone price" in ask(price=price, over_odds=1.2).note
    assert "lone price" not in ask(price=price, over_odds=1.8).note


def test_a_card_without_odds_adds_up(history):
    card = knnbet.predict(history, **MATCH, target="all").card
    assert card.probability.sum() == pytest.approx(1)


def test_a_filter_changes_no_stake(sample, sample_fixtures):
    terms = {"books": "max", "bankroll": 10_000, "max_day": "0.2%"}
    whole, sunday = (
        knnbet.score(sample_fixtures, sample, days=day, **terms) for day in (None, "sun")
    )
    assert sunday.stake.tolist() == whole.stake[whole.date == "2026-02-15"].tolist()
    with pytest.raises(DataError, match="They are in Simulated 1"):
        knnbet.score(sample_fixtures, sample, leagues="E0")


def test_a_card_has_the_main_markets_and_leads_with_the_best_bet(history):
    answer = knnbet.predict(history, **MATCH, **ODDS, target="all")
    card = answer.card.set_index("target")
    assert {"draw", "home+0", "home-1", "over2.5", "btts"} <= set(card.index)
    assert (card.ev.count(), answer.target) == (3, card.ev.idxmax())


def test_a_backtest_settles_a_quarter_line_by_halves(league):
    frame = league.assign(**{"AHh": -0.25, "MaxAHH": league.home_odds * 0.9})
    result = knnbet.backtest(frame, target="home_ah", books="max", start="2025-07-01")
    played = knnbet.load(frame).to_frame().tail(len(result.rows)).reset_index(drop=True)
    bets, margin = result.rows.verdict == "value", played.home_goals - played.away_goals
    profits = np.select([margin > 0, margin == 0], [result.rows.price - 1, -0.5], -1)
    assert bets.sum() > 20
    assert result.betting.profit["value"] == pytest.approx(profits[bets].sum())
    assert set(result.rows.target) == {"home-0.25"}


def test_a_history_without_goals_gets_a_clear_error(league):
    results = league[["date", "home", "away", *ODDS]].assign(
        home_win=league.home_goals > league.away_goals
    )
    with pytest.raises(DataError, match=r"home-1\.5 needs scores"):
        knnbet.predict(results, **ODDS, target="home-1.5")


class TestTwoWaySport:
    @pytest.fixture
    def games(self):
        rng = np.random.default_rng(0)
        points = {f"{side}_goals": rng.poisson(20, 3000) for side in ("home", "away")}
        dates = pd.date_range("2015-01-01", periods=3000)
        return pd.DataFrame({"date": dates, "home_odds": 1.95, "away_odds": 1.95, **points})

    def test_a_tie_returns_the_stake(self, games):
        answer = knnbet.predict(games, home_odds=1.95, away_odds=1.95, date="2030-01-01")
        assert answer.push == pytest.approx(stats.skellam.pmf(0, 20, 20), abs=0.04)
        assert answer.ev == pytest.approx(
            answer.probability * 0.95 - (1 - answer.probability - answer.push)
        )
        rows = knnbet.backtest(games.assign(price=2.2), commission=0, start="2020-01-01").rows
        ties = (games.home_goals == games.away_goals).tail(len(rows)).to_numpy()
        assert (set(rows.profit[ties]), set(rows.pushed[ties])) == ({0}, {1})

    def test_it_is_told_what_it_cannot_have(self, games):
        with pytest.raises(DataError, match="needs scorelines, which fit football"):
            knnbet.predict(games, home_odds=1.95, away_odds=1.95, target="score2-1")
