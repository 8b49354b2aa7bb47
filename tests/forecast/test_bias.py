"""Results correct the fair price: for the market and the close alike, from earlier days only."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import poisson

import knnbet
from knnbet.betting.margin import remove_margin
from knnbet.betting.payoffs import payoff
from knnbet.features import catalogue
from knnbet.forecast import bias
from knnbet.pricing.sheet import COLUMNS

PICKS = ("home", "draw", "away")
ODDS = {"home_odds": 1.5, "draw_odds": 4.3, "away_odds": 6.5}
MATCH = {"home": "Ashby", "away": "Dunmere", "date": "2026-06-01", "odds_taken": "early"}
FAIR = remove_margin(np.array([[1.5], [4.3], [6.5]]))


@pytest.fixture(scope="module")
def booked(league):
    """The simulated league with its odds as Bet365's, so that it passes for real football."""
    return league.rename(columns={f"{pick}_odds": f"b365_{pick}_odds" for pick in PICKS})


def tilted(chances, stretch, lift):
    """The manual's formula."""
    share = chances[0] / (chances[0] + chances[2])
    draw = expit(logit(chances[1]) + lift * 4 * share * (1 - share))
    share = expit(logit(share) * (1 + stretch))
    return np.array([share * (1 - draw), draw, (1 - share) * (1 - draw)])


def biased(matches, stretch, lift):
    """A history whose results follow its prices, tilted by a known amount."""
    rng = np.random.default_rng(0)
    share = expit(rng.normal(0.4, 1, matches))
    priced = np.array([0.75 * share, np.full(matches, 0.25), 0.75 * (1 - share)])
    came = (rng.random(matches) > tilted(priced, stretch, lift).cumsum(axis=0)).sum(axis=0)
    frame = pd.DataFrame(dict(zip(ODDS, priced**-0.96, strict=True)))
    days = pd.Timestamp("2024") + pd.to_timedelta(np.arange(matches) * 700 // matches, "D")
    return knnbet.load(frame.assign(date=days, result=np.array(list("HDA"))[came]))


def correct(history, selection, chance, result=FAIR):
    """As of the history's last day."""
    last = history.take(np.array([len(history) - 1]))
    return bias.corrected(history, last, selection, np.atleast_1d(chance), result)


def result_by(history):
    return np.array([correct(history, *pair).probability for pair in zip(PICKS, FAIR, strict=True)])


@pytest.mark.parametrize(("stretch", "lift"), [(0.3, 0), (-0.3, 0.3)])
def test_a_plain_bias_is_learnt_from_results(stretch, lift):
    assert result_by(biased(30_000, stretch, lift)) == pytest.approx(
        tilted(FAIR, stretch, lift), abs=0.012
    )


def test_prices_that_results_bear_out_are_left_exactly_alone():
    assert result_by(biased(30_000, 0, 0)).tolist() == FAIR.tolist()


def test_a_short_history_of_real_football_starts_from_the_usual_bias(booked):
    assert result_by(knnbet.load(booked[:50])) == pytest.approx(tilted(FAIR, 0.03, 0.025), abs=1e-3)


def test_real_clubs_show_real_football_as_a_bookmaker_does(league, booked):
    clubs = ["Arsenal", "Chelsea", "Everton", "Fulham", "Liverpool", "Burnley", "Brentford"]
    clubs += ["Watford", "Millwall", "Reading", "Barnsley", "Blackpool", "Southampton"]
    clubs += ["Sunderland", "Middlesbrough", "Portsmouth", "Walsall", "Rochdale", "Gillingham"]
    one = league[league.league == "Simulated 1"][:200]
    names = dict(zip(sorted(set(one.home)), [*clubs, "Morecambe"], strict=True))
    by_clubs = result_by(knnbet.load(one.replace(names)))
    assert by_clubs == pytest.approx(result_by(knnbet.load(booked.loc[one.index])))


def test_a_sport_with_many_goals_has_no_usual_bias(booked):
    hockey = booked.assign(home_goals=booked.home_goals + 2, away_goals=booked.away_goals + 2)
    assert result_by(knnbet.load(hockey)).tolist() == FAIR.tolist()


def test_a_two_way_market_is_left_alone(booked):
    answer = knnbet.predict(booked, **MATCH, home_odds=1.25, away_odds=4.0)
    assert answer.market == remove_margin(np.array([[1.25], [4.0]]))[0, 0]


def test_goals_are_left_alone(booked):
    assert correct(knnbet.load(booked), "over2.5", 0.6).probability == 0.6


@pytest.mark.parametrize(
    "selection",
    ["home_or_draw", "away+0", "home-0.25", "home-0.75", "away+1", "home-1.5", "away-1.5"],
)
def test_a_handicap_moves_as_a_grid_of_scores_does_with_the_result(selection):
    home, away = np.indices((12, 12)).astype(float)
    grid = poisson.pmf(home, 1.9) * poisson.pmf(away, 0.9)
    cells = np.array([home > away, home == away, home < away])
    result, history = (grid * cells).sum(axis=(1, 2))[:, None], biased(5_000, 0.4, 0)
    after = [correct(history, p, c, result).probability for p, c in zip(PICKS, result, strict=True)]
    moved = grid * (cells * (after / result)[:, :, None]).sum(axis=0)
    paid = payoff(selection, home, away)
    before, expected = ((g * paid.win).sum() / (g * (1 - paid.push)).sum() for g in (grid, moved))
    ours = correct(history, selection, before, result).probability
    assert ours - before == pytest.approx(expected - before, rel=0.01)


def test_an_exchanges_pair_alone_is_corrected_much_as_a_whole_market_is(booked):
    asked = MATCH | {"target": "away_win"}
    whole = knnbet.predict(booked, **asked, **ODDS).market
    price = 1 / FAIR[2, 0]
    pair = knnbet.predict(booked, **asked, back_price=price - 0.01, lay_price=price + 0.01).market
    assert pair - FAIR[2, 0] == pytest.approx(whole - FAIR[2, 0], rel=0.1)


def test_the_neighbours_stay_and_the_interval_gains_the_doubt(league, booked):
    plain, ours = (knnbet.predict(history, **MATCH, **ODDS) for history in (league, booked))
    errors = [a.standard_error / (a.probability * (1 - a.probability)) for a in (plain, ours)]
    doubt = correct(knnbet.load(booked), "home", FAIR[0]).error[0]
    assert ours.nearest.equals(plain.nearest)
    assert doubt > 0.01
    assert errors[1] == pytest.approx(np.hypot(errors[0], doubt), rel=0.01)


@pytest.mark.parametrize("target", ["away_win", "draw", "home_or_draw", "home-0.25"])
def test_a_price_that_never_moves_closes_at_its_market(booked, target):
    still = booked.assign(**{f"{pick}_close": booked[f"b365_{pick}_odds"] for pick in PICKS})
    rows = knnbet.backtest(still[:400], target=target).rows.dropna(subset="market")
    assert rows.close.to_numpy() == pytest.approx(rows.market.to_numpy(), abs=1e-9)


def test_settling_and_the_backtest_agree_on_the_close(booked):
    rows = knnbet.backtest(booked, target="away_win").rows.tail(20)
    bets = rows[["date", "home", "away", "target"]].assign(
        price=1.1 / rows.close, stake=1, book="Bet365"
    )
    settled = knnbet.settle(bets, booked).rows
    assert settled.ev_at_close.to_numpy() == pytest.approx(0.1)


@pytest.mark.parametrize("target", ["away_win", "result", "home-0.75"])
def test_a_backtest_row_is_what_earlier_matches_alone_give(booked, target):
    tested = knnbet.backtest(booked[:900], target=target).rows.astype({"date": str})
    for date in tested.date[[25, 300, 800]]:
        today = knnbet.score(booked[booked.date == date], booked[booked.date < date], target=target)
        ours, theirs = (
            rows.sort_values("home")[list(COLUMNS[4:])].reset_index(drop=True)
            for rows in (today, tested[tested.date == date])
        )
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


@pytest.fixture(scope="module")
def with_exchange(league):
    return league.assign(bfe_home_close=2.0, bfe_draw_close=4.0, bfe_away_close=4.0)


def test_the_close_is_half_way_to_a_sound_exchanges(league, with_exchange):
    alone, both = (knnbet.backtest(frame[:300]).rows.close for frame in (league, with_exchange))
    assert logit(both.to_numpy()) == pytest.approx(logit(alone.to_numpy()) / 2)


def test_an_exchanges_close_changes_no_feature(league, with_exchange):
    one, other = knnbet.load(league), knnbet.load(with_exchange)
    for name, feature in catalogue.BUILT.items():
        ours, theirs = (catalogue.values(h, h, feature, "home") for h in (one, other))
        assert np.array_equal(ours, theirs, equal_nan=True), name


@pytest.mark.parametrize(
    ("asked", "verdict"),
    [
        (MATCH | {"target": "away_win", "price": 8.5}, "value"),
        ({"odds_taken": "early", "target": "away_win", "price": 8.5}, "unproven"),
        ({"odds_taken": "late", "target": "away_win", "price": 8.5}, "value"),
        ({"odds_taken": "early", "target": "draw", "price": 5.3}, "value"),
    ],
)
def test_early_value_on_a_side_needs_its_teams(league, asked, verdict):
    assert knnbet.predict(league, **asked, **ODDS, commission=0).verdict == verdict
