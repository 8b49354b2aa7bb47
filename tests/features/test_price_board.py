"""Which prices a match gets from the lists, and the market that they make."""

import numpy as np
import pandas as pd
import pytest

import knnbet
from knnbet.betting.margin import remove_margin
from knnbet.features import markets
from knnbet.features.listed_prices import listed_matches
from knnbet.features.price_board import price_board, with_snapshot_closes
from knnbet.forecast.closing import at_close
from knnbet.matches.books import OWN, RESULT_MARKET
from knnbet.matches.columns import Categories
from knnbet.matches.finding import find_matches
from knnbet.matches.instants import DAY, listed_kickoffs
from knnbet.matches.table import Matches
from knnbet.reading.inputs import Reading
from knnbet.reading.prices import price_sources
from knnbet.reading.prices.price_lists import read_price_list

RESULTS = (
    "date,league,home,away,home_goals,away_goals,home_odds,draw_odds,away_odds\n"
    "2024-02-01,E0,Ash,Oak,1,0,2,3.4,3.8\n2024-03-02,E0,Oak,Ash,1,0,2,3.4,3.8\n"
)
USUAL = {"home": 2.0, "draw": 3.4, "away": 3.8}
MOVED = {"home": 1.8, "draw": 3.6, "away": 4.5}


def at(time):
    return pd.Timestamp(f"2024-03-{time}Z").timestamp()


def quote(book="coral", seen="01 12:00", prices=USUAL, **more):
    match = {"date": "2024-03-02T15:00Z", "home": "Oak FC", "away": "Ash", "side": "back"}
    facts = match | {"book": book, "seen": seen and f"2024-03-{seen}Z"} | more
    return [facts | {"target": target, "price": price} for target, price in prices.items()]


def asked(*days, home="Oak", away="Ash"):
    places = np.zeros(len(days), int)
    columns = {"home": home, "away": away, "league": "E0"}
    days = np.array([at(f"{day:02} 00:00") // DAY for day in days], int)
    return Matches(days, {name: Categories.of([text], places) for name, text in columns.items()})


@pytest.fixture
def history(write):
    return lambda *rows: knnbet.load([write(RESULTS), pd.DataFrame(rows)])


@pytest.fixture
def board(history):
    return lambda *rows: price_board(history(*rows), asked(2), np.array([at("09 00:00")]))


def by_book(board, selection="home", side="back"):
    return {book.name: p.tolist() for book, (p, *_) in board.prices(selection, side).items()}


def chance(board, selection="home"):
    return markets.fair(board.market, OWN, selection)[0]


def fair(prices):
    return remove_margin(np.array([list(prices.values())]).T)[0, 0]


def test_each_row_sees_only_what_was_known_by_its_own_moment(history):
    past = history(*quote(), *quote(seen="02 14:00:30", prices=MOVED))
    moments = np.array([at("01 11:59:59"), at("01 12:00"), at("02 14:00:29"), at("02 14:00:30")])
    found = price_board(past, asked(2, 2, 2, 2), moments)
    np.testing.assert_equal(by_book(found)["Coral"], [np.nan, 2.0, 2.0, 1.8])
    np.testing.assert_equal(found.seen("home"), [np.nan, *[at("01 12:00")] * 2, at("02 14:00:30")])


def test_a_price_from_after_kickoff_is_never_used(board):
    assert by_book(board(*quote(), *quote(seen="02 15:00:01", prices=MOVED))) == {"Coral": [2.0]}


def test_with_no_kickoff_a_price_from_the_day_of_a_past_match_is_not_used(board):
    assert by_book(board(*quote(seen="02 10:00", date="2024-03-02"))) == {}


def test_a_row_may_be_a_day_off(history):
    found = price_board(history(*quote()), asked(1, 3, 4), np.full(3, np.inf))
    np.testing.assert_equal(found.kickoffs, [at("02 15:00"), at("02 15:00"), np.nan])


def test_teams_that_meet_on_two_days_have_two_matches(history):
    past = history(*quote(), *quote(prices=MOVED, date="2024-03-03T15:00Z"))
    assert by_book(price_board(past, asked(2, 3), np.full(2, np.inf))) == {"Coral": [2.0, 1.8]}
    assert len(listed_matches(past, at("01 00:00"))) == 2


def test_sides_that_are_swapped_are_turned_round(board):
    assert by_book(board(*quote(home="Ash", away="Oak"))) == {"Coral": [3.8]}


def test_a_line_that_was_replaced_is_gone(board):
    old, new = {"over2.5": 1.8, "under2.5": 2.0}, {"over3": 2.1, "under3": 1.75}
    found = board(*quote(prices=USUAL | old), *quote(seen="01 13:00", prices=new))
    assert set(found.selections) == {*USUAL, *new}


def test_one_later_price_replaces_only_itself(board):
    found = board(*quote(), *quote(seen="01 13:00", prices={"home": 1.95}))
    assert by_book(found) == {"Coral": [1.95]}
    assert by_book(found, "away") == {"Coral": [3.8]}


def test_a_lay_that_was_withdrawn_is_gone(board):
    found = board(*quote("smarkets", side="lay"), *quote("smarkets", seen="01 13:00"))
    assert by_book(found, side="lay") == {}


def test_one_book_is_its_own_market(board):
    assert chance(board(*quote("pinnacle"))) == pytest.approx(fair(USUAL))


def test_a_handicap_has_its_own_columns(board):
    found = board(*quote(prices={"home-0.75": 1.9, "away+0.75": 1.9}))
    assert chance(found, "home-0.75") == pytest.approx(0.5)


def test_an_exchanges_tight_pairs_are_read_at_their_middle(board):
    backs, lays = (
        {name: 1 / (p + half) for name, p in zip(RESULT_MARKET, (0.5, 0.3, 0.2), strict=True)}
        for half in (0.012, -0.012)
    )
    found = board(*quote("betfair_ex_uk", prices=backs), *quote("betfair", prices=lays, side="lay"))
    assert chance(found) == pytest.approx(0.5)
    assert found.noise("home") < 0.001


@pytest.mark.parametrize(
    ("book", "prices"),
    [
        ("smarkets", {"home": 1.85, "draw": 3.2, "away": 3.7}),
        ("fanduel", {"home": 1.45, "away": 2.7}),
        ("betway", {"home": 2.3, "draw": 3.4, "away": 3.8}),
    ],
    ids=["empty exchange", "no draw", "under 100%"],
)
def test_a_book_that_is_no_market_still_has_prices(board, book, prices):
    found = board(*quote(), *quote(book, prices=prices))
    assert chance(found) == pytest.approx(fair(USUAL))
    assert len(by_book(found)) == 2


def test_an_extra_list_without_dates_or_times_is_for_the_next_match_as_of_then(write):
    frame = pd.DataFrame(quote(commission="2%")).drop(columns=["date", "seen"])
    extra, moments = read_price_list(frame, Reading()), np.full(2, at("01 09:00"))
    found = price_board(knnbet.load(write(RESULTS)), asked(2, 20), moments, extra)
    np.testing.assert_equal(found.seen("home"), [at("01 09:00"), np.nan])
    assert [rates[0] for *_, rates in found.prices("home", "back").values()] == [0.02]


def test_a_stored_price_with_no_time_is_not_known_before_a_past_kickoff(history):
    moments = np.array([at("01 09:00"), at("02 15:00")])
    found = price_board(history(*quote(seen="")), asked(2, 2), moments)
    np.testing.assert_equal(by_book(found)["Coral"], [np.nan, 2.0])


def test_with_no_lists_the_board_is_empty(write):
    found = price_board(knnbet.load(write(RESULTS)), asked(2), np.zeros(1))
    assert found.selections == []
    assert np.isnan(chance(found))
    assert np.isnan(found.noise("home"))


def test_a_match_is_listed_once_at_its_newest_kickoff_under_the_historys_names(history):
    past = history(*quote(), *quote(seen="01 18:00", home="Oak", date="2024-03-03T14:00Z"))
    found = listed_matches(past, at("02 00:00"))
    assert found.texts("home").tolist() == ["Oak"]
    assert listed_kickoffs(found) == [at("03 14:00")]
    assert len(listed_matches(past, at("03 14:00:01"))) == 0


@pytest.mark.parametrize(
    ("seen", "is_close"),
    [("02 14:29", False), ("02 14:31", True), ("02 15:01", False), ("", False)],
)
def test_a_snapshot_from_the_last_half_hour_is_a_close(history, seen, is_close):
    rows = np.array([1])
    past = with_snapshot_closes(history(*quote("betway"), *quote(seen=seen, prices=MOVED)), rows)
    close = at_close(past, rows, {"home": np.array([True])}, np.zeros(1)).win
    assert close == pytest.approx([fair(MOVED) if is_close else np.nan], nan_ok=True)


def test_a_close_of_the_historys_own_stays(write):
    results = pd.read_csv(write(RESULTS)).assign(home_close=2, draw_close=3.4, away_close=3.8)
    past = knnbet.load([results, pd.DataFrame(quote(seen="02 14:50", prices=MOVED))])
    assert with_snapshot_closes(past, np.array([1])).numbers("home_close")[1] == 2


@pytest.fixture
def snapshots(write, monkeypatch):
    """A folder with a snapshot for each hour around kick-off, and the names of those opened."""
    folder, opened = write(RESULTS).parent, []
    for hour in range(10, 18):
        rows = quote(seen=f"02 {hour}:10", prices={"home": hour}, book_title="Coral")
        write(pd.DataFrame(rows), f"odds-E0-uk-20240302T{hour}1000Z-to-20240302.csv")

    def spy(path, reading):
        opened.append(path.name)
        return read_price_list(path, reading)

    monkeypatch.setattr(price_sources, "read_price_list", spy)
    return folder, opened


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize(("moment", "price", "opens"), [("02 12:30", 12, 1), ("09 00:00", 14, 2)])
def test_only_the_snapshots_that_bear_are_opened(snapshots, write, renamed, moment, price, opens):
    folder, opened = snapshots
    for number, file in enumerate(folder.glob("odds-*") if renamed else ()):
        file.rename(folder / f"mine{number}.csv")
    for name in ("D1-uk-20240302T100000Z-to-20240309", "E0-eu-20240201T100000Z-to-20240209"):
        write(b"never opened", f"odds-{name}.csv")
    found = price_board(knnbet.load(folder), asked(2), np.array([at(moment)]))
    assert by_book(found) == {"Coral": [price]}
    assert len(opened) == opens


def test_another_regions_snapshot_is_not_replaced(snapshots, write):
    write(pd.DataFrame(quote("pinnacle")), "odds-E0-eu-20240301T120000Z-to-20240302.csv")
    found = price_board(knnbet.load(snapshots[0]), asked(2), np.array([at("02 12:30")]))
    assert by_book(found) == {"Coral": [12], "Pinnacle": [2]}


def test_the_recorded_consensus_is_near_the_close(real):
    seasons = (real / "football-data").glob("*/season-2526*")
    past = knnbet.load([*seasons, real / "odds-api" / "2026-04-16"])
    moment = pd.Timestamp("2026-04-16T19:05Z").timestamp()
    matches = listed_matches(past, moment)
    assert len(matches) == 163
    found, rows = price_board(past, matches, np.full(163, moment)), find_matches(past, matches).rows
    misses = markets.fair(found.market, OWN, "home") - markets.closing(past, "home")[rows]
    assert np.abs(misses[rows >= 0]).mean() < 0.04
