"""Published files, which may not be redistributed. KNNBET_REAL_DATA names their folder."""

import pytest

import knnbet
from knnbet import DataError
from knnbet.features import catalogue

SPI = {"home": "team1", "away": "team2", "home_goals": "score1", "away_goals": "score2"}
SINCE = "2015-07-01"


@pytest.fixture(scope="module")
def football(real):
    return knnbet.load(real / "football-data")


def test_the_330_season_files(football):
    assert len(football) == football.played.sum() == 118_572
    assert sum(o.what == "file" for o in football.omissions) == 7
    assert sum(o.reason == "duplicate" for o in football.omissions) == 1_222
    # One more match has such odds, but they do not add up.
    assert (football.filled("avg_home_odds") | football.filled("b365_home_odds")).sum() == 88_426


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("extra_league_usa.csv", {"played": 5975, "with_odds": 5975, "with_closing_odds": 0}),
        ("extra_league_japan.csv", {"played": 4523, "with_odds": 4523}),
        ("extra_league_brazil.csv", {"played": 5456, "with_odds": 5456}),
        ("championship_2627.csv", {"played": 12, "with_xg": 12}),
        ("fixtures_2019.csv", {"played": 0, "unplayed": 12, "first": "2019-02-05"}),
        ("extra_league_fixtures_2019.csv", {"played": 0, "unplayed": 28}),
        ("fixtures_2026.csv", {"played": 0, "unplayed": 3}),
        ("all_euro_2018_2019.xlsx", {"played": 7689}),
        ("nflverse_games.csv", {"played": 4060, "home_wins": 2269, "draws": 12}),
        ("aussportsbetting_afl.xlsx", {"played": 3164, "home_wins": 1792}),
        ("footystats_epl.csv", {"played": 380, "with_goal_minutes": 380}),
        ("understat_epl.csv", {"played": 3420, "with_xg": 3420, "with_odds": 0}),
        ("open_and_close_epl.csv", {"played": 5782, "with_odds": 5778}),
        ("footballcsv_england.csv", {"played": 380, "home_wins": 181}),
    ],
)
def test_each_layout_is_read_and_scored(run, real, name, expected):
    path = real / "layouts" / name
    found = run("check --format json", path).json
    assert {key: found[key] for key in expected} == expected
    sheet = knnbet.score(path, path if found["played"] else real / "football-data")
    assert len(sheet) == found["played"] + found["unplayed"]
    assert (sheet.probability.notna() | (sheet.note != "")).all()
    assert sheet.probability.notna().mean() > 0.9 or not found["played"]


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("betfair_a_league.csv", "one row a runner"),
        ("tennis_2018.xlsx", "give the result away"),
        ("no_dates.csv", "no date column"),
    ],
)
def test_unusable_layouts_are_refused_saying_why(real, sample, name, why):
    with pytest.raises(DataError, match=why):
        knnbet.load(real / "layouts" / name)
    with pytest.raises(DataError, match=why):
        knnbet.score(real / "layouts" / name, sample)


@pytest.mark.parametrize(
    ("name", "played", "went_on"),
    [
        ("engsoccerdata_fa_cup.csv", 16_739, 275),
        ("fbref_world_cup.csv", 964, 73),
        ("scraped_epl.csv", 3_303, 0),
        ("oddsportal_nhl.csv", 14_269, 0),
        ("oddsportal_champions_league.csv", 3_374, 0),
    ],
)
def test_results_are_those_of_normal_time(real, name, played, went_on):
    history = knnbet.load(real / "layouts" / name)
    assert history.played.sum() == played
    assert sum(o.reason.startswith("extra time") for o in history.omissions) == went_on


def test_a_rival_forecast_can_be_compared(real):
    history = knnbet.load(real / "layouts" / "fivethirtyeight_spi.csv", columns=SPI)
    assert (history.played.sum(), (~history.played).sum()) == (22_284, 1_647)
    result = knnbet.backtest(history, compare="prob1")
    assert result.leaks == []
    assert any(line.startswith("prob1 beats the base rate") for line in result.conclusion)


def test_only_the_seasons_final_figures_are_called_leaks(real):
    history = knnbet.load(real / "layouts" / "footystats_epl.csv")
    result = knnbet.backtest(history, features=catalogue.own_columns(history))
    assert result.leaks == ["away_ppg", "home_ppg"]


def test_a_mistyped_best_price_is_never_value(football):
    day = knnbet.backtest(football, start="2008-04-28", end="2008-04-28", books="max").rows
    assert day.set_index("home").loc["West Brom", ["price", "verdict"]].tolist() == [
        17,
        "check price",
    ]


def test_the_plain_method_loses_and_its_ev_is_not_real(football):
    result = knnbet.backtest(football, start=SINCE, method="plain")
    assert result.quality.log_loss_difference.iloc[0] == pytest.approx(0.00295, abs=0.00086)
    assert "claimed EV is not real" in result.conclusion[-1]


@pytest.mark.parametrize("book", ["bet365", "max", "betfair"])
def test_the_defaults_beat_the_market_and_claim_what_the_close_confirms(football, book):
    result = knnbet.backtest(football, start=SINCE, books=book)
    assert result.matches == 40_395
    assert result.quality.log_loss_difference.iloc[0] < 0
    assert result.quality.move_foreseen.iloc[0] > 0.05
    assert_honest(result)


def test_a_lone_exchange_price_is_valued_honestly(football):
    frame = football.to_frame()
    frame["price"] = frame["bfe_home_odds"]
    lone = frame.filter(regex="^(date|league|home|away|draw|price|ps_)").copy()
    lone["price"] = lone.price.fillna(1.01)
    assert_honest(knnbet.backtest(lone, start="2024-07-01"))


def assert_honest(result):
    positive = result.betting.loc["positive EV"]
    assert positive.claimed_ev == pytest.approx(positive.closing_ev, abs=0.01)
    assert result.betting.closing_ev["value"] > 0


@pytest.mark.parametrize("target", ["draw", "away_win", "over2.5"])
def test_other_targets_are_no_worse_than_their_markets(football, target):
    result = knnbet.backtest(football, start=SINCE, target=target)
    assert result.quality.log_loss_difference_low.iloc[0] < 0
    assert result.quality.move_foreseen.iloc[0] > 0
