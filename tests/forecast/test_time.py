"""Every price has a time. The match is on Saturday at 15:00, and its odds were listed on Friday."""

import time
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnbet

TEAMS = {"home": "Ashby", "away": "Dunmere"}
FRIDAY_NIGHT, BEFORE_KICKOFF, STARTED = (
    "2026-08-07T21:00Z",
    "2026-08-08T13:30Z",
    "2026-08-08T14:50Z",
)
LISTED = {
    **{"Div": "Simulated 1", "Date": "08/08/2026", "Time": "15:00"},
    **{"HomeTeam": "Ashby", "AwayTeam": "Dunmere", "AvgH": 2.0, "AvgD": 3.4, "AvgA": 3.8},
    **{"B365H": 2.25, "B365D": 3.2, "B365A": 3.3},
    **{"AHh": -0.5, "AvgAHH": 2.02, "AvgAHA": 1.84, "Avg>2.5": 1.9, "Avg<2.5": 1.9},
}
NEW_ODDS = {"home_odds": 2.4, "draw_odds": 3.3, "away_odds": 3.0}


@pytest.fixture(scope="module")
def history(league):
    return knnbet.load([league, pd.DataFrame([LISTED])])


@pytest.fixture
def ask(history, time_machine):
    def ask(when, **options):
        time_machine.move_to(when, tick=False)
        return knnbet.predict(history, **TEAMS, **options)

    return ask


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
@pytest.mark.parametrize("when", [FRIDAY_NIGHT, BEFORE_KICKOFF, STARTED])
def test_the_answer_is_the_same_in_every_time_zone(ask, history, when):
    answers = set()
    for zone in ("Europe/London", "Australia/Sydney", "America/Los_Angeles"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            one = ask(when, price=2.3, books="bet365", bankroll=1000)
            row = knnbet.score(history=history, bankroll=1000).iloc[0]
        time.tzset()
        answers.add((one.verdict, one.ev, row.ev, row.stake, pd.Timestamp(row.kickoff)))
    assert len(answers) == 1
    assert answers.pop()[-1] == pd.Timestamp("2026-08-08T14:00Z")  # The UK is on summer time.


def test_a_price_as_listed_is_value_and_a_longer_one_is_unproven(ask):
    listed, longer = (ask(FRIDAY_NIGHT, price=price, books="bet365") for price in (2.25, 2.45))
    assert (listed.verdict, longer.verdict) == ("value", "unproven")
    assert longer.probability < listed.probability - 0.02


def test_a_price_says_more_the_older_the_market_is(ask):
    fresh, night, kickoff = (
        ask(when, price=2.3, books="coral").price_shift
        for when in ("2026-08-07T14:01Z", FRIDAY_NIGHT, BEFORE_KICKOFF)
    )
    assert fresh == pytest.approx(0, abs=0.0005)
    assert -0.005 > night > kickoff


def test_a_short_price_raises_the_chance_but_not_to_its_own(ask):
    answer = ask(BEFORE_KICKOFF, price=1.7, books="coral")
    assert answer.market + 0.04 < answer.probability < 1 / 1.7 - 0.02


def test_a_lone_price_widens_the_error(ask):
    old = ask(BEFORE_KICKOFF, price=2.0, books="coral")
    assert old.standard_error > 1.5 * ask(BEFORE_KICKOFF, **NEW_ODDS).standard_error


def test_a_new_market_replaces_the_listed_one(ask, league):
    beside = ask("2026-08-08T13:55Z", **NEW_ODDS)
    alone = knnbet.predict(league, **TEAMS, **NEW_ODDS, date="2026-08-08")
    assert beside.probability == pytest.approx(alone.probability, abs=0.002)


def test_a_tight_pair_all_but_replaces_it_and_can_show_value(ask):
    answer = ask(BEFORE_KICKOFF, back_price=2.5, lay_price=2.52, price=2.8, books="coral")
    assert answer.probability == pytest.approx(1 / 2.51, abs=0.005)
    assert answer.verdict == "value"


def test_a_pair_outweighs_older_odds_on_goals(ask):
    answer = ask(BEFORE_KICKOFF, target="under2.5", back_price=1.7, lay_price=1.71)
    assert answer.market == pytest.approx(1 / 1.705, abs=0.003)


def test_a_new_market_carries_the_handicap_with_it(ask):
    handicap, win = (
        ask(BEFORE_KICKOFF, **NEW_ODDS, target=target) for target in ("home-0.5", "home_win")
    )
    assert handicap.probability == pytest.approx(win.probability, abs=0.002)


def test_a_boost_is_neither_news_nor_a_typo(ask):
    plain, boosted = (ask(FRIDAY_NIGHT, price=3.5, books="coral", boost=b) for b in (False, True))
    assert (plain.verdict, boosted.verdict) == ("check price", "value")
    assert boosted.price_shift == 0


def test_a_match_that_has_started_is_not_staked(ask, history):
    sheet = partial(knnbet.score, history=history, bankroll=1000)
    ask(FRIDAY_NIGHT)
    assert sheet().stake[0] > 0
    assert ask(STARTED, bankroll=1000).stake == sheet().stake[0] == 0


def test_a_sheet_values_a_listed_price_as_predict_does_at_that_moment(ask, history):
    for when in (FRIDAY_NIGHT, BEFORE_KICKOFF):
        typed = ask(when, price=2.25, books="bet365")
        assert knnbet.score(history=history, books="bet365").ev[0] == pytest.approx(typed.ev)


MOMENTS = st.sampled_from(["2026-08-07T14:10Z", FRIDAY_NIGHT, BEFORE_KICKOFF])


@given(MOMENTS, st.sampled_from(["bet365", "coral", "betfair"]), st.floats(1.5, 3))
def test_a_longer_price_never_has_a_worse_ev(ask, when, book, price):
    shorter, longer = (ask(when, price=p, books=book) for p in (price, price + 0.1))
    assert longer.ev >= shorter.ev


@given(MOMENTS, st.floats(1.5, 3))
def test_backing_and_laying_one_price_are_never_both_positive(ask, when, price):
    back, lay = (
        ask(when, price=price, books="betfair", commission=0, side=side) for side in ("back", "lay")
    )
    assert min(back.ev, lay.ev) <= 1e-12


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"home_odds": 3.8, "draw_odds": 3.4, "away_odds": 2.0}, "swapped"),
        ({"home_odds": 2.0, "draw_odds": 3.8, "away_odds": 3.4}, "draw and away swapped"),
        ({"over_odds": 1.9, "under_odds": 1.9, "target": "over3"}, "the listed odds"),
        ({"home_odds": 2.6, "away_odds": 1.5}, "draw"),
        (NEW_ODDS | {"over_odds": 1.9, "under_odds": 1.9, "target": "over3.5"}, "which line"),
        (NEW_ODDS | {"handicap": -0.5, "home_ah_odds": 1.95, "away_ah_odds": 1.95}, "should be"),
    ],
)
def test_odds_that_disagree_are_a_fault(ask, typed, reason):
    answer = ask(FRIDAY_NIGHT, **typed, price=2.1, bankroll=1000)
    assert (answer.verdict, answer.stake) == ("check price", 0)
    assert reason in answer.note


def test_the_other_teams_price_is_a_fault(league):
    odds = {"home_odds": 2.5, "draw_odds": 3.2, "away_odds": 2.9}
    same, other = (
        knnbet.predict(league, **TEAMS, **odds, price=p, books="coral") for p in (2.9, 2.88)
    )
    assert (same.verdict, other.verdict) == ("check price", "value")


def test_a_boost_can_still_be_a_typo(ask):
    assert ask(FRIDAY_NIGHT, price=25, books="coral", boost=True).verdict == "check price"


def test_a_price_corrected_on_a_sheet_is_as_of_now(ask, history):
    ask(FRIDAY_NIGHT)
    sheet = knnbet.score(history=history, books="bet365").assign(price=2.45)
    typed = ask(BEFORE_KICKOFF, price=2.45, books="bet365")
    again = knnbet.score(sheet, history).iloc[0]
    assert (again.verdict, again.ev) == (typed.verdict, pytest.approx(typed.ev))
