"""Lists of prices beside the history, as `score`, `predict` and `settle` use them."""

import pandas as pd
import pytest

import knnbet

TEAMS = {"home": "Ashby", "away": "Dunmere"}
NOW = "2026-08-08T10:05Z"
USUAL = (2.0, 3.4, 3.8)


def quotes(book, prices=USUAL, seen="2026-08-08T10:00Z", side="back"):
    facts = {"date": "2026-08-08T14:00Z", **TEAMS, "book": book, "seen": seen, "side": side}
    return [
        facts | {"target": target, "price": price}
        for target, price in zip(("home", "draw", "away"), prices, strict=True)
    ]


MARKET = [
    *quotes("coral"),
    *quotes("skybet", (1.98, 3.45, 3.8)),
    *quotes("williamhill", (2.25, 3.2, 3.3)),
    *quotes("unibet", (2.02, 3.4, 3.75)),
    *quotes("betfair", (2.06, 3.6, 4.1)),
    *quotes("betfair", (2.08, 3.65, 4.2), side="lay"),
]


@pytest.fixture(autouse=True)
def stopped_clock(time_machine):
    time_machine.move_to(NOW, tick=False)


@pytest.fixture
def history(league):
    return knnbet.load([league, pd.DataFrame(MARKET)])


def test_with_no_book_named_the_sheet_takes_the_best_bookmaker(history):
    row = knnbet.score(history=history).iloc[0]
    assert (row.book, row.price, row.verdict) == ("William Hill", 2.25, "value")


def test_the_users_books_come_from_the_environment(history, monkeypatch):
    monkeypatch.setenv("KNNBET_BOOKS", "sky bet, coral")
    row = knnbet.score(history=history).iloc[0]
    assert (row.book, row.price) == ("Coral", 2.0)


def test_a_lay_takes_the_lay_price(history):
    assert knnbet.score(history=history, books="betfair", side="lay").price[0] == 2.08


def test_a_bet_that_no_named_book_prices_has_no_price(history):
    sheet = knnbet.score(history=history, books="coral", target=["home_win", "over2.5"])
    assert sheet.price.isna().tolist() == [False, True]


def test_a_typed_price_is_set_against_the_snapshot(history):
    answer = knnbet.predict(history, **TEAMS, price=2.25, books="bet365")
    assert answer.verdict == "value"
    assert answer.market == pytest.approx(0.482, abs=0.005)


def test_a_longer_price_is_unproven_once_the_snapshot_is_old(history, time_machine):
    time_machine.move_to("2026-08-08T12:00Z", tick=False)
    assert knnbet.predict(history, **TEAMS, price=2.3, books="bet365").verdict == "unproven"


def test_a_match_that_is_also_listed_counts_once(league):
    listed = {"date": "2026-08-08", **TEAMS, "home_odds": 1.7, "draw_odds": 3.8, "away_odds": 5}
    listed |= {"league": "Simulated 1", "odds_taken": "early"}
    sheet = knnbet.score(history=[league, pd.DataFrame([listed]), pd.DataFrame(MARKET)])
    assert sheet.market.tolist() == [pytest.approx(0.482, abs=0.005)]


def test_prices_from_after_kickoff_are_never_used(league, time_machine):
    time_machine.move_to("2026-08-08T14:30Z", tick=False)
    live = quotes("coral", (1.2, 6, 15), "2026-08-08T14:20Z")
    answer = knnbet.predict([league, pd.DataFrame(MARKET + live)], **TEAMS, date="2026-08-08")
    assert answer.market == pytest.approx(0.482, abs=0.005)


def test_a_snapshot_just_before_kickoff_is_the_close(league, time_machine):
    time_machine.move_to("2026-08-10T12:00Z", tick=False)
    match = {"date": "2026-08-08", **TEAMS}
    result = pd.DataFrame([match | {"league": "Simulated 1", "home_goals": 1, "away_goals": 0}])
    bets = pd.DataFrame(
        [match | {"target": "home_win", "price": 2.25, "stake": 1, "book": "Coral"}]
    )

    def at_close(seen):
        prices = pd.DataFrame(MARKET).assign(seen=seen)
        return knnbet.settle(bets, [league, result, prices]).rows.ev_at_close[0]

    assert at_close("2026-08-08T13:45Z") == pytest.approx(2.25 * 0.482 - 1, abs=0.012)
    assert pd.isna(at_close("2026-08-08T10:00Z"))


def test_max_is_the_best_bookmaker_in_the_lists(history):
    assert knnbet.score(history=history, books="max").price[0] == 2.25


def test_a_lay_is_not_at_the_users_one_bookmaker(history, monkeypatch):
    monkeypatch.setenv("KNNBET_BOOKS", "coral")
    assert knnbet.predict(history, **TEAMS, side="lay", price=2.1).commission == 0.02
