"""Early and late odds, and every price as evidence."""

import datetime as dt
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

import knnbet
from knnbet import UsageError
from knnbet.betting.margin import remove_margin
from knnbet.sources.simulation import simulate

PICKS = ("home", "draw", "away")
TEAMS = {"home": "Ashby", "away": "Dunmere"}
ODDS = {"home_odds": 2.0, "draw_odds": 3.4, "away_odds": 3.8}
EARLY = {"date": "2026-06-01", **TEAMS}
TODAY = dt.date(2026, 8, 5)
SOON = str(TODAY + dt.timedelta(3))


def book(chances, kind, power=0.95, prefix=""):
    return {f"{prefix}{pick}_{kind}": p**-power for pick, p in zip(PICKS, chances, strict=True)}


def fair(frame, kind):
    return remove_margin(frame[[f"{pick}_{kind}" for pick in PICKS]].to_numpy().T)


def raised(chances, by):
    home = expit(logit(chances[0]) + by)
    return np.array([home, *(chances[1:] * (1 - home) / (1 - chances[0]))])


@pytest.fixture(scope="module")
def shortening():
    """Every home price shortens by 0.2, and the sharp book then stands 0.03 shorter still."""
    league = pd.DataFrame(simulate(seasons=3, leagues=2, last_season=2024))
    soft = raised(fair(league, "odds"), 0.2)
    closes = book(soft, "close", prefix="avg_") | book(raised(soft, 0.03), "close", 0.98, "ps_")
    return knnbet.load(league.drop(columns=[f"{pick}_close" for pick in PICKS]).assign(**closes))


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load(league)


def correction(answer):
    return logit(answer.probability) - logit(answer.market)


def test_the_correction_shrinks_with_the_time_left(shortening):
    def at(seen):
        row = EARLY | ODDS | {"time": "19:45+01:00", "seen": f"2026-{seen}+01:00"}
        return knnbet.score(pd.DataFrame([row]), shortening).iloc[0]

    day_before, noon, kickoff = map(at, ["05-31T19:45", "06-01T12:45", "06-01T19:45"])
    assert correction(day_before) == pytest.approx(0.23, abs=0.02)
    assert 0.5 < correction(noon) / correction(day_before) < 0.75
    assert correction(kickoff) == pytest.approx(0)
    assert kickoff.standard_error > day_before.standard_error


def test_odds_typed_on_the_day_are_not_corrected(shortening):
    answer = knnbet.predict(shortening, home_odds=2.33, draw_odds=3.54, away_odds=3.11)
    assert (answer.odds_taken, answer.probability) == ("late", pytest.approx(answer.market))


@pytest.mark.parametrize(
    ("row", "told", "expected"),
    [
        ({"date": "2026-03-07"}, None, "late"),
        ({"date": "2026-03-06"}, None, "early"),
        ({"date": "2026-03-07", "time": "21:45"}, None, "late"),
        ({"date": "2026-03-08", "time": "01:30"}, None, "early"),
        ({"date": "2026-03-07"}, "early", "early"),
        ({"date": "2026-03-07", "odds_taken": "Early"}, None, "early"),
        ({"date": "2026-03-20", "odds_taken": "late"}, None, "late"),
    ],
)
def test_when_odds_count_as_late(history, time_machine, row, told, expected):
    time_machine.move_to("2026-03-07T21:00Z", tick=False)
    sheet = knnbet.score(pd.DataFrame([row | ODDS]), history, odds_taken=told)
    assert sheet.odds_taken[0] == expected


def test_a_publishers_columns_are_early_and_closing_odds_are_always_late(history, time_machine):
    time_machine.move_to("2026-03-07T14:30Z", tick=False)
    match = {"Div": "E0", "Date": "07/03/2026", "HomeTeam": "Ashby", "AwayTeam": "Dunmere"}
    early, late = (
        dict(zip([f"Avg{c}{p}" for p in "HDA"], ODDS.values(), strict=True)) for c in ("", "C")
    )
    listed = knnbet.score(pd.DataFrame([match | early]), history).iloc[0]
    closed = knnbet.score(pd.DataFrame([match | late]), history, odds_taken="early").iloc[0]
    assert (listed.odds_taken, closed.odds_taken) == ("early", "late")
    assert pd.Timestamp(listed.market_seen) == pd.Timestamp("2026-03-06T15:00Z")


@given(
    st.floats(0.1, 0.7),
    st.floats(0.93, 1),
    st.sampled_from(["home_win", "draw", "away_win", "result"]),
)
def test_no_book_beats_itself_when_late(shortening, home, power, target):
    odds = book([home, 0.25, 0.75 - home], "odds", power)
    assert knnbet.predict(shortening, **odds, target=target).ev <= 1e-12


@given(st.floats(1.1, 30), st.floats(1, 1.5), st.sampled_from(["back", "lay"]), st.booleans())
def test_no_exchange_beats_itself_when_late(shortening, back, spread, side, has_book):
    pair = {"back_price": back, "lay_price": back * spread, "commission": 0}
    odds = (
        book([1 / back, *[(1 - 1 / back) / 2] * 2], "odds", 0.97)
        if has_book and spread < 1.01
        else {}
    )
    assert knnbet.predict(shortening, **pair, **odds, side=side).ev <= 1e-12


def test_a_tight_pair_is_a_market_at_its_middle(history):
    typed = knnbet.predict(history, **EARLY, back_price=6.0, lay_price=6.2)
    listed = knnbet.score(pd.DataFrame([EARLY | {"back_price": 6.0, "lay_price": 6.2}]), history)
    assert (typed.method, typed.market) == ("anchored", pytest.approx((1 / 6 + 1 / 6.2) / 2))
    assert (typed.ev, abs(typed.ev) < 0.08) == (listed.ev[0], True)


def test_a_wide_pair_is_not_blended_with_a_book_and_a_crossed_one_is_suspect(history):
    alone = knnbet.predict(history, **EARLY, **ODDS)
    assert (
        knnbet.predict(history, **EARLY, **ODDS, back_price=1.5, lay_price=9).market == alone.market
    )
    crossed = {"back_price": 2.2, "lay_price": 2.0}
    assert knnbet.score(pd.DataFrame([EARLY | ODDS | crossed]), history).verdict[0] == "check price"
    with pytest.raises(UsageError, match="Swap them"):
        knnbet.predict(history, **crossed)


@pytest.mark.parametrize("column", ["price", "back_price", "BFEH", "B365H"])
def test_a_lone_price_is_the_market_and_never_beats_itself(shortening, column):
    row = knnbet.score(pd.DataFrame([EARLY | {column: 5.0}]), shortening).iloc[0]
    assert (row.method, row.verdict) == ("anchored", "no value")
    assert 0.18 < row.market < 0.2
    assert np.isnan(row.ask_price)


@pytest.mark.parametrize("when", ["early", "late"])
@pytest.mark.parametrize("books", [None, "b365", ["b365", "betfair"]])
def test_a_rate_of_commission_changes_no_probability(history, when, books):
    listed = {"B365H": 2.15, "B365D": 3.3, "B365A": 3.4, "BFEH": 2.18, "BFED": 3.5, "BFEA": 3.8}
    fixtures, options = pd.DataFrame([EARLY | ODDS | listed]), {"odds_taken": when, "books": books}
    sheets = [
        knnbet.score(fixtures, history, commission=c, **options) for c in (None, 0, "1%", "9%")
    ]
    assert len({sheet.probability[0] for sheet in sheets}) == 1


def test_a_typed_price_can_be_a_named_books(history):
    bookmaker, exchange = (
        knnbet.predict(history, **EARLY, **ODDS, price="11/10", books=name)
        for name in ("bet365", "smarkets")
    )
    assert (bookmaker.price, bookmaker.book, bookmaker.commission, bookmaker.price_shift) == (
        2.1,
        "Bet365",
        0,
        0,
    )
    assert (exchange.book, exchange.commission, exchange.price_shift < 0) == (
        "Smarkets",
        0.02,
        True,
    )
    with pytest.raises(UsageError, match='Did you mean "Bet365"'):
        knnbet.predict(history, **ODDS, price=2, books="bet356")


def test_a_three_way_market_is_not_compared_with_a_two_way_close(league):
    two_way = league.assign(home_close=1.5, away_close=2.7).drop(columns="draw_close")
    assert knnbet.backtest(two_way, start="2026-01-01").rows.close.isna().all()


def test_a_late_backtest_replays_the_closing_prices(shortening):
    rows = knnbet.backtest(shortening, odds_taken="late", start="2024-07-01").rows
    played = shortening.to_frame().tail(len(rows))
    assert set(rows.odds_taken) == {"late"}
    assert rows.price.tolist() == played.avg_home_close.tolist()
    assert rows.probability.tolist() == pytest.approx(rows.market.tolist())


def test_a_late_backtest_settles_a_handicap_on_the_closing_line(league):
    wins, avoids_defeat = fair(league, "close")[0], 1 - fair(league, "odds")[2]
    early = {"handicap": 0.5, "home_ah_odds": 1 / avoids_defeat}
    early["away_ah_odds"] = 0.97 / (1 - avoids_defeat)
    late = {"handicap_close": -0.5, "home_ah_close": 0.97 / wins, "away_ah_close": 1 / (1 - wins)}
    history = knnbet.load(league.assign(**early, **late))
    rows = knnbet.backtest(history, target="away_ah", odds_taken="late", start="2026-01-01").rows
    played = history.to_frame().tail(len(rows))
    assert rows.won.tolist() == (played.away_goals >= played.home_goals).tolist()


class TestCommission:
    BET = EARLY | ODDS | {"price": 1.95}

    @pytest.fixture
    def marginal(self, shortening):
        """A price that is value at 2% but not at 5%."""
        needed = knnbet.predict(shortening, **self.BET, commission="2%").min_price
        return self.BET | {"price": needed}

    def test_value_must_hold_at_5_percent_unless_a_rate_is_stated(self, shortening, marginal):
        answer = knnbet.predict(shortening, **marginal, bankroll=1000)
        assert (answer.verdict, answer.commission, answer.stake) == ("unproven", 0.02, 0)
        assert 0.02 < answer.max_commission < 0.05
        at, over = (
            knnbet.predict(shortening, **marginal, commission=answer.max_commission + step).verdict
            for step in (-1e-6, 1e-6)
        )
        assert (at, over, "of up to" in answer.note) == ("value", "unproven", True)

    def test_a_stake_is_sized_at_5_percent(self, shortening):
        bet = self.BET | {"price": 2.05, "bankroll": 1000, "max_bet": "50%", "max_day": "50%"}
        unstated, base = (knnbet.predict(shortening, **bet, commission=c) for c in (None, "5%"))
        assert unstated.stake == base.stake > 0

    def test_the_environment_states_it_for_exchanges_alone(self, shortening, marginal, monkeypatch):
        monkeypatch.setenv("KNNBET_COMMISSION", "1%")
        answer = knnbet.predict(shortening, **marginal)
        assert (answer.verdict, answer.commission) == ("value", 0.01)
        assert knnbet.predict(shortening, **marginal, books="bet365").commission == 0
        assert knnbet.expected_value(0.6, 2).commission == 0.01

    def test_a_scored_sheets_assumed_rate_is_not_a_stated_one(self, shortening, marginal):
        scored = knnbet.score(pd.DataFrame([marginal]), shortening)
        assert knnbet.score(scored, shortening).verdict[0] == "unproven"


def test_a_stake_too_small_to_place_is_none_and_says_why(history):
    bet = EARLY | ODDS | {"price": 2.2, "commission": 0, "bankroll": 20}
    small, allowed = (knnbet.predict(history, **bet, min_stake=least) for least in (None, 0.1))
    assert (small.verdict, small.stake) == ("value", 0)
    assert f"its stake of {allowed.stake:.2f} is under the minimum of 1.00" in small.note


class TestListedMatch:
    @pytest.fixture(autouse=True)
    def stopped_clock(self, time_machine):
        time_machine.move_to(f"{TODAY}T12:00Z", tick=False)

    @pytest.fixture
    def listed(self, league):
        row = {"date": SOON, "league": "Simulated 1", **TEAMS, **ODDS, "max_home_odds": 2.2}
        return knnbet.load([league, pd.DataFrame([row])])

    @pytest.mark.parametrize("books", [None, "max"])
    def test_two_teams_are_enough_and_agree_with_the_sheet(self, listed, books):
        answer = knnbet.predict(listed, home="ASHBY", away="dunmere", books=books).to_dict()
        row = (
            knnbet.score(history=listed, books=books)
            .astype({"date": str})
            .iloc[0]
            .drop("odds_seen")
            .dropna()
            .to_dict()
        )
        assert {name: answer[name] for name in row} == row

    def test_whatever_is_typed_wins(self, listed):
        assert knnbet.predict(listed, **TEAMS, price=1.9).price == 1.9
        moved = knnbet.predict(listed, **TEAMS, home_odds=2.5, draw_odds=3.3, away_odds=2.9)
        assert (str(moved.date), moved.price, moved.market < 0.4) == (SOON, 2.5, True)
        assert knnbet.predict(listed, **TEAMS, date="2026-06-01").market is None

    @pytest.fixture
    def published(self, league):
        def on(day):
            odds = {"AvgH": 2.0, "AvgD": 3.4, "AvgA": 3.8, "MaxH": 2.3, "MaxD": 3.5, "MaxA": 4.0}
            lines = {"AHh": -0.5, "AvgAHH": 2.0, "AvgAHA": 1.85, "MaxAHH": 2.2, "MaxAHA": 1.9}
            row = {"Date": day, "Div": "Simulated 1", "HomeTeam": "Ashby", "AwayTeam": "Dunmere"}
            return knnbet.load([league, pd.DataFrame([row | odds | lines])])

        return on

    def test_a_listed_price_is_not_moved_to_another_line(self, published):
        card = knnbet.predict(published(SOON), **TEAMS, handicap=-0.25, target="all", books="max")
        assert card.card.dropna(subset="price").target.tolist() == ["home_win", "draw", "away_win"]

    def test_a_listed_price_shows_no_value_against_newer_odds(self, published):
        answer = knnbet.predict(published(SOON), **TEAMS, **ODDS, books="max")
        assert (answer.price, answer.verdict) == (2.3, "unproven")
        assert "older" in answer.note

    @pytest.mark.parametrize("typed", [{}, {"odds_taken": "late"}, {"over_odds": 1.9}])
    def test_a_price_on_the_day_never_beats_the_listed_odds(self, published, typed):
        answer = knnbet.predict(published(str(TODAY)), **TEAMS, price=2.25, books="bet365", **typed)
        assert (answer.method, answer.verdict) == ("anchored", "no value")
        assert answer.high - answer.low < 4 * answer.standard_error

    def test_swapped_teams_and_live_odds_are_refused(self, published):
        history = published(str(TODAY))
        with pytest.raises(UsageError, match="is Ashby v Dunmere"):
            knnbet.predict(history, home="Dunmere", away="Ashby")
        live = {"home_odds": 1.1, "draw_odds": 10, "away_odds": 26}
        with pytest.raises(UsageError, match="look live"):
            knnbet.predict(history, **TEAMS, **live, minute=45, score="2-0")
        assert knnbet.predict(history, **TEAMS, **ODDS, minute=45, score="2-0").probability > 0.8

    def test_a_stale_book_is_named_as_such(self, published):
        with pytest.raises(knnbet.DataError, match="stale from 2025"):
            knnbet.score(history=published(SOON), books="pinnacle", target="all")

    def test_a_tight_pair_on_the_day_outranks_the_listed_odds(self, published):
        answer = knnbet.predict(published(str(TODAY)), **TEAMS, back_price=1.5, lay_price=1.52)
        assert 1 / 1.52 <= answer.probability <= 1 / 1.5


def test_a_lay_is_on_an_exchange_even_without_commission(history):
    free, charged = (
        knnbet.predict(history, **EARLY, **ODDS, side="lay", price=1.85, commission=rate)
        for rate in (0, "2%")
    )
    assert free.probability == charged.probability


def test_an_exchanges_price_is_news_beside_a_bookmakers(history):
    ask = partial(knnbet.predict, history, **EARLY, **ODDS, price=2.2, books="bet365")
    assert ask(back_price=2.45).probability < ask().probability - 0.02
