"""Every selection from one grid: it meets the prices, and learns from earlier days only."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import knnbet
from knnbet.betting.payoffs import payoff
from knnbet.betting.scorelines import priced_goals, split
from knnbet.forecast.scorelines import Markets, fits_grid, forecast_scorelines, grids
from knnbet.neighbours import search

MEANS = np.array([1.8, 1.0])
ASKED = ["home", "home-0.5", "home-1.75", "away+1", "over2.5", "under3.25", "btts", "score1-1"]
LATER = 30_000  # A day after every match.


def chances(means):
    """Home, draw, away and over 2.5 for Poisson counts."""
    home, draw = stats.skellam.sf(0, *means), stats.skellam.pmf(0, *means)
    return np.array([home, draw, 1 - home - draw, stats.poisson.sf(2, sum(means))])


def matches(count, seed=0, chasing=1.0):
    """Fairly priced Poisson matches. A side behind at the break scores `chasing` times as fast."""
    random = np.random.default_rng(seed)
    means = MEANS[:, None] * np.exp(random.normal(0, 0.2, (2, count)))
    first = random.poisson(0.445 * means)
    goals = first + random.poisson(0.555 * means * np.where(first < first[::-1], chasing, 1))
    home, draw, away, over = chances(means)
    odds = {"home": home, "draw": draw, "away": away, "over2.5": over, "under2.5": 1 - over}
    return pd.DataFrame(
        {
            "date": np.datetime64("2000-01-01") + np.arange(count) // 5,
            "home": [f"H{row % 5}" for row in range(count)],
            "away": [f"A{row % 5}" for row in range(count)],
            **dict(zip(("home_goals", "away_goals"), goals, strict=True)),
            **dict(zip(("home_half_goals", "away_half_goals"), first, strict=True)),
            **{f"{name}_odds": (1 / chance).round(2) for name, chance in odds.items()},
        }
    )


@pytest.fixture(scope="module")
def frame():
    return matches(6000)


@pytest.fixture(scope="module")
def history(frame):
    return knnbet.load(frame)


def fixture(lines=None, result=None, state=None, day=LATER, error=0.004):
    *usual, over = chances(MEANS)
    lines = {"over2.5": over} if lines is None else lines
    return Markets(
        np.array([day]),
        np.array(result or usual)[:, None],
        np.full((3, 1), error),
        {name: np.array([fair]) for name, fair in lines.items()},
        states=state and np.array(state, float)[:, None],
    )


def estimate(history, markets, selection):
    return forecast_scorelines(history, markets, [selection]).estimates[selection]


def fair(estimates):
    return (estimates.probability / (1 - estimates.push)).item()


def test_prices_give_back_the_poisson_means_behind_them():
    means = np.array([[1.7, 0.4, 3.5], [1.1, 2.4, 0.3]])
    home, _, away, over = chances(means)
    total = stats.poisson(sum(means))
    for lines in ({"over2.5": over}, {"under3": total.cdf(2) / (1 - total.pmf(3))}):
        assert split(priced_goals(lines, 3), home - away) == pytest.approx(means, abs=1e-4)


def test_the_grid_meets_the_result_and_every_line_with_their_own_errors(history):
    lines = {"under2.75": 0.5, "btts": 0.56, "home-1.25": 0.4, "away_over0.5": 0.66}
    markets = replace(fixture(lines), line_errors={name: np.array([0.007]) for name in lines})
    found = forecast_scorelines(history, markets, [*lines, *ASKED], with_grids=True)
    for name, given in lines.items():
        own = found.estimates[name]
        assert fair(own) == pytest.approx(given, abs=1e-9)
        assert own.standard_error / (1 - own.push) == pytest.approx(0.007, rel=0.02)
    assert found.estimates["home-0.5"].probability == markets.result[0]
    assert found.estimates["home-0.5"].standard_error == pytest.approx(0.004)
    for name, own in found.estimates.items():
        paid = payoff(name, *np.indices(found.grids[0].shape))
        assert own.probability == pytest.approx((found.grids[0] * paid.win).sum())
        assert own.push == pytest.approx((found.grids[0] * paid.push).sum())


def test_a_prices_error_is_carried_as_far_as_the_price_moves_a_selection(history):
    def at(btts, error=0.0):
        markets = fixture({"over2.5": 0.53, "btts": btts})
        return estimate(
            history, replace(markets, line_errors={"btts": np.array([error])}), "score1-1"
        )

    moved = at(0.535).probability - at(0.525).probability
    carried = (at(0.53, 0.01).standard_error ** 2 - at(0.53).standard_error ** 2) ** 0.5
    assert carried == pytest.approx(moved, rel=0.02)


def test_the_error_is_wider_with_less_to_go_on(frame, history):
    def error(history, markets, selection="home-2"):
        return estimate(history, markets, selection).standard_error

    usual = error(history, fixture())
    assert error(history, fixture(), "home-0.75") < usual < error(history, fixture({}))
    assert usual < error(knnbet.load(frame[:300]), fixture())


def test_poisson_matches_leave_a_poisson_grid_within_its_error(frame):
    for history in (frame, frame[:300], frame.drop(columns=["over2.5_odds", "under2.5_odds"])):
        own = estimate(knnbet.load(history), fixture(), "home-1.5")
        assert abs(own.probability - stats.skellam.sf(1, *MEANS)) < 3 * own.standard_error


def test_neighbours_that_never_win_widely_mend_the_grid(frame):
    capped = frame.assign(home_goals=np.minimum(frame.home_goals, frame.away_goals + 2))
    own = estimate(knnbet.load(capped.filter(regex="^(?!.*half)")), fixture(), "home-2.5")
    assert own.wins == 0
    assert own.probability < stats.skellam.sf(2, *MEANS) / 4


def test_without_a_total_the_neighbours_say_what_it_is(frame, history):
    extra = (frame.index % 2 == 0).astype(int)
    more = knnbet.load(
        frame.assign(home_goals=frame.home_goals + extra, away_goals=frame.away_goals + extra)
    )
    usual, wild = (fair(estimate(past, fixture({}), "over2.5")) for past in (history, more))
    assert usual == pytest.approx(chances(MEANS)[3], abs=0.04)
    assert wild == pytest.approx(usual + 0.2, abs=0.04)


def test_the_neighbours_are_real_and_counted(history, monkeypatch):
    monkeypatch.setattr(grids, "NEIGHBOURS", 200)
    day = history.days[3000]
    found = forecast_scorelines(history, fixture(day=day), ["home-0.75"])
    own, rows = found.estimates["home-0.75"], found.nearest.rows
    margins = (history.numbers("home_goals") - history.numbers("away_goals"))[rows]
    assert (own.neighbours, own.pool, own.wins) == (200, 3000, (margins > 0).sum())
    assert own.share == ((margins > 1).sum() + (margins == 1).sum() / 2) / 200
    assert (history.days[rows] < day).all()
    assert (np.diff(found.nearest.distances) >= 0).all()
    assert found.nearest.distances[-1] == pytest.approx(own.distance)


@pytest.mark.parametrize("state", [None, (60, 0, 1), (90, 17, 0)])
@pytest.mark.parametrize(
    ("result", "lines"),
    [
        ([0.99, 0.008, 0.002], {}),
        ([0.99, 0.008, 0.002], {"under2.5": 0.9, "btts": 0.99}),
        ([1.0, 0.0, 0.0], {"over2.5": 1.0}),
        ([0.05, 0.9, 0.05], {"over6": 0.5}),
        (None, {"over0.5": 0.01}),
        (None, {"over2.5": 0.4, "over3.5": 0.6}),
        (None, {"over2.5": 0.5, "under2.5": 0.3}),
        (None, {"home-1.5": 0.9, "score30-0": 0.5, "over80.5": 0.5}),
    ],
)
def test_extreme_and_contradictory_prices_still_give_a_grid(history, result, lines, state):
    markets = fixture(lines, result, state)
    found = forecast_scorelines(history, markets, [*ASKED, "score40-0", "under60.5"], True)
    assert found.grids.min() >= 0
    assert found.grids.sum() == pytest.approx(1)
    for name, own in found.estimates.items():
        if not found.decided[name]:
            assert 0 <= own.low < own.probability < own.high <= 1 - own.push + 1e-12
            assert own.standard_error > 0


def test_lines_that_cannot_both_hold_widen_their_errors_to_cover_the_miss(history):
    lines = {"over2.5": 0.4, "over3.5": 0.6}
    found = forecast_scorelines(history, fixture(lines), list(lines)).estimates
    assert found["over2.5"].probability > found["over3.5"].probability
    for name, given in lines.items():
        assert found[name].low < given < found[name].high


def test_a_sport_with_many_goals_or_no_draw_has_no_grid(frame, history):
    hockey = knnbet.load(frame.assign(home_goals=frame.home_goals + 3))
    assert fits_grid(history, history.days[5:]).all()
    assert not fits_grid(history, history.days[:5]).any()
    assert not fits_grid(hockey, hockey.days[100:]).any()
    assert np.isnan(estimate(hockey, fixture(), "btts").probability)
    assert np.isnan(estimate(history, fixture(result=[0.6, np.nan, 0.4]), "btts").probability)


def test_a_bet_that_is_won_or_lost_says_so(history):
    settled = {"over2.5": 1, "under2.5": 0, "btts": 1, "score1-1": 0}
    live = ["home", "over2.75", "score2-1", "away+4", "under30.5"]
    found = forecast_scorelines(history, fixture(state=(90, 2, 1)), [*settled, *live])
    for name, outcome in settled.items():
        own = found.estimates[name]
        assert found.decided[name]
        assert own.probability == own.low == own.high == outcome
        assert own.standard_error == own.push == 0
    for name in live:
        assert not found.decided[name]
        assert 0 < found.estimates[name].probability < 1
    assert 0.85 < found.estimates["score2-1"].probability < 0.95


@pytest.mark.parametrize(("minute", "to_come"), [(45, 0.555), (75, 0.22)])
def test_half_time_scores_teach_that_a_side_behind_chases(minute, to_come):
    history = knnbet.load(matches(12_000, chasing=1.5))
    found = forecast_scorelines(history, fixture(state=(minute, 0, 1)), ["home+0.5"])
    truth = stats.skellam.sf(0, *(MEANS * to_come * [1.5, 1]))
    assert found.estimates["home+0.5"].probability == pytest.approx(truth, abs=0.045)
    assert found.matched_minute == 45
    halves = history.numbers("home_half_goals") - history.numbers("away_half_goals")
    assert (halves[found.nearest.rows] == -1).all()


def test_without_earlier_scores_in_play_the_grid_is_poisson_and_less_sure(frame, history):
    markets, bare = fixture(state=(45, 1, 1)), knnbet.load(frame.filter(regex="^(?!.*half)"))
    own = estimate(bare, markets, "home")
    assert own.neighbours == 0
    assert own.probability == pytest.approx(stats.skellam.sf(0, *(MEANS * 0.555)), abs=1e-4)
    assert own.standard_error > estimate(history, markets, "home").standard_error


def test_goal_minutes_are_heard_at_the_minute_but_never_end_a_match_at_90(frame):
    minutes = {
        f"{side}_goal_minutes": [" ".join(["90"] * goals) for goals in frame[f"{side}_goals"]]
        for side in ("home", "away")
    }
    history = knnbet.load(frame.filter(regex="^(?!.*half)").assign(**minutes))
    assert forecast_scorelines(history, fixture(state=(30, 1, 1)), []).matched_minute == 30
    assert estimate(history, fixture(state=(90, 0, 0)), "over0.5").probability > 0.1


@pytest.mark.parametrize("compiled", [False, True])
def test_no_later_match_or_other_fixture_changes_a_bit(frame, history, monkeypatch, compiled):
    monkeypatch.setattr(grids, "NEIGHBOURS", 700)
    random, count = np.random.default_rng(1), 300
    *result, over = chances(MEANS[:, None] * np.exp(random.normal(0, 0.3, (2, count))))
    lines = {"over2.5": over, "under3.25": 1.2 - over, "btts": over, "home-1": result[0] - 0.1}
    states = np.array([random.choice([20, 45, 90], count), *random.integers(0, 2, (2, count))])
    markets = Markets(
        random.choice(history.days, count),
        np.array(result),
        random.uniform(0.003, 0.005, (3, count)),
        {name: np.where(random.random(count) < 0.6, fair, np.nan) for name, fair in lines.items()},
        states=np.where(random.random(count) < 0.4, states, np.nan),
    )
    with monkeypatch.context() as patch:
        patch.setattr(search, "worth_compiling", lambda *_: compiled)
        together = forecast_scorelines(history, markets, ASKED, with_grids=True)
    for row in range(25):
        one = markets.take(np.array([row]))
        own_lines = {name: one.lines[name] for name in reversed(lines) if one.lines[name] > 0}
        alone = forecast_scorelines(
            history.before(one.days[0]), replace(one, lines=own_lines), ASKED[row % 4 :], True
        )
        np.testing.assert_array_equal(alone.grids[0], together.grids[row])
        for name, figures in alone.estimates.items():
            for own, among_others in zip(figures, together.estimates[name], strict=True):
                np.testing.assert_array_equal(own[0], among_others[row])


def test_later_goal_minutes_do_not_make_an_earlier_goalless_match_a_neighbour(frame):
    early = frame[:1].filter(regex="^(?!.*half)").assign(home_goals=0, away_goals=0)
    later = early.assign(date="2010-01-01", home_goals=1, home_goal_minutes="9")
    history = knnbet.load([early, later])
    assert estimate(history, fixture(state=(30, 0, 0), day=history.days[1]), "home").neighbours == 0
