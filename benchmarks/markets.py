"""The scorelines' results in docs/results.md.

Run `OPENBLAS_NUM_THREADS=1 python -m benchmarks.markets`, which is how the command line sets it.
"""

import datetime as dt
import time

import numpy as np
from penaltyblog.models import create_dixon_coles_grid, goal_expectancy_extended

import knnbet
from benchmarks.harness import heading, real_data, row
from knnbet.betting.margin import remove_margin
from knnbet.betting.payoffs import payoff
from knnbet.betting.scaling import with_result
from knnbet.betting.scorelines import (
    CELLS,
    SCORES,
    by_result,
    cell_of,
    poisson_grids,
    priced_goals,
    split,
)
from knnbet.evaluation import baselines
from knnbet.features import in_play, markets
from knnbet.forecast import bias
from knnbet.forecast.scorelines import Markets, forecast_scorelines
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.days import day_of
from knnbet.matches.names import GOALS, HALF_GOALS

SINCE, UNSEEN, TIMED_SINCE = (day_of(dt.date(year, 7, 1)) for year in (2019, 2021, 2016))
PEER_TAKES_EVERY, PEER_FAILED_ABOVE = 50, 1e-5
TOTAL = ("over2.5", "under2.5")
ALL_MARKETS = [
    *RESULT_MARKET,
    *("home_or_draw", "draw_or_away", "home_or_away", "btts", "no_btts"),
    *(f"{side}{line:+g}" for side in ("home", "away") for line in np.arange(-10, 11) / 4),
    *(f"{side}{line:g}" for side in ("over", "under") for line in np.arange(2, 19) / 4),
    *(f"{side}_over{line}" for side in ("home", "away") for line in (0.5, 1.5, 2.5)),
    *(f"score{home}-{away}" for home in range(5) for away in range(5)),
]


def fair(history, columns):
    """Without the margin, where the book is whole and sound."""
    prices = np.array([history.prices(name) for name in columns])
    sound = abs((1 / prices).sum(axis=0) - 1.05) < 0.05
    chances = np.full(prices.shape, np.nan)
    chances[:, sound] = remove_margin(prices[:, sound])
    return chances


def quoted(history, rows, states=None):
    """Some matches at the market's odds, as results correct them."""
    priced = {pick: markets.quote(history, pick).probability for pick in RESULT_MARKET}
    result = np.array(
        [bias.corrected(history, history, *pair).probability[rows] for pair in priced.items()]
    )
    lines = {"over2.5": markets.quote(history, "over2.5").probability[rows]}
    return Markets(history.days[rows], result, np.zeros_like(result), lines, states=states)


def priced_since(history, day):
    draw = markets.quote(history, "draw").probability
    return np.flatnonzero((history.days >= day) & ~np.isnan(draw + history.numbers(GOALS[0])))


def final_scores(history, rows):
    return np.array([history.numbers(name)[rows] for name in GOALS])


def mean_and_error(values, unit=1000):
    return f"{unit * values.mean():+.1f} ± {unit * values.std() / len(values) ** 0.5:.1f}"


def dixon_coles(result, over):
    """Poisson counts, with the draw mended by a shift from 1-0 and 0-1 to 0-0 and 1-1."""
    goals = priced_goals({"over2.5": over}, len(over))
    grids = poisson_grids(split(goals, result[0] - result[2]))
    shift = (result[1] - by_result(grids)[:, 1]) / 2
    low = cell_of(np.array([0, 1, 1, 0]), np.array([0, 1, 0, 1]))
    grids[:, low] = np.maximum(grids[:, low] + shift[:, None] * [1, 1, -1, -1], 1e-4)
    return with_result(grids, result)


def peer_grid(result, over):
    fit = goal_expectancy_extended(*result, over, 1 - over)
    if fit["error"] > PEER_FAILED_ABOVE:
        return np.full(CELLS, np.nan)
    home, away = fit["home_exp"], fit["away_exp"]
    # Its fit can give a correlation that its grid refuses.
    rho = np.clip(fit["implied_rho"], -0.99 / max(home, away), 0.99 * min(1, 1 / (home * away)))
    return create_dixon_coles_grid(home, away, rho).grid.ravel()


def peer_grids(result, over):
    return np.array([peer_grid(*match) for match in zip(result.T, over, strict=True)])


def handicap_on(grids, lines):
    paid = [payoff(f"home{line:+g}", *SCORES) for line in lines]
    win = (grids * [each.win for each in paid]).sum(axis=1)
    return win / (win + (grids * [each.loss for each in paid]).sum(axis=1))


def handicaps(history):
    result = fair(history, [f"ps_{pick}_close" for pick in RESULT_MARKET])
    over = fair(history, [f"ps_{pick}_close" for pick in TOTAL])[0]
    market = fair(history, ["ps_home_ah_close", "ps_away_ah_close"])[0]
    line = history.numbers("handicap_close")
    known = ~np.isnan(result.sum(axis=0) + over + market + line)
    rows = np.flatnonzero(known & (history.days >= SINCE) & history.played)
    result, over, market, line = result[:, rows], over[rows], market[rows], line[rows]
    days, cells = history.days[rows], cell_of(*final_scores(history, rows))
    some = history.take(rows).with_columns({"handicap": line})
    priced = zip((*RESULT_MARKET, "home_ah"), (*result, market), strict=True)
    *chances, market = (bias.corrected(history, some, *p, result).probability for p in priced)
    result = np.array(chances)

    def ours(lines):
        asked = Markets(days, result, np.zeros_like(result), lines)
        return forecast_scorelines(history, asked, [], with_grids=True).grids.reshape(-1, CELLS)

    def show(name, grids, some):
        miss = 100 * abs(handicap_on(grids, line[some]) - market[some])
        scored = np.arange(len(grids)), cells[some]
        loss = mean_and_error(np.log(plain[some][scored] / grids[scored]))
        wide = abs(line[some]) >= 1
        row(name, f"{len(miss):,}", f"{miss.mean():.2f}", f"{miss[wide].mean():.2f}", loss)

    heading(
        "Pinnacle's closing handicap, from its closing 1X2 and total",
        *("Grid", "Matches", "Mean miss, points", "A goal or more", "Correct-score log loss"),
    )
    plain, corrected = dixon_coles(result, over), ours({"over2.5": over})
    every, few, later = slice(None), np.arange(0, len(rows), PEER_TAKES_EVERY), days >= UNSEEN
    theirs = peer_grids(result[:, few], over[few])
    fitted = ~np.isnan(theirs[:, 0])
    show(f"penaltyblog, less {(~fitted).sum()} that it failed to fit", theirs[fitted], few[fitted])
    show("Dixon-Coles", plain, every)
    show("knnbet", corrected, every)
    show("knnbet, from July 2021", corrected[later], later)
    show("knnbet, from the 1X2 alone", ours({}), every)


def calibration(history):
    heading("Mean forecast against frequency", "Selection", "Forecast", "From 1X2", "Frequency")
    rows, names = priced_since(history, SINCE), ["over1.5", "under3.5", "btts", "score1-1"]
    asked = quoted(history, rows)
    bare = Markets(asked.days, asked.result, asked.result_errors)
    forecasts = [forecast_scorelines(history, each, names).estimates for each in (asked, bare)]
    for name in names:
        means = (f"{forecast[name].probability.mean():.1%}" for forecast in forecasts)
        row(name, *means, f"{payoff(name, *final_scores(history, rows)).win.mean():.1%}")


def both_to_score(history):
    columns = {"btts_close": "bts_yes_close", "no_btts_close": "bts_no_close"}
    league = knnbet.load(real_data("layouts/open_and_close_epl.csv"), columns=columns)
    market = markets.quote(league, "btts").probability
    rows = np.intersect1d(priced_since(league, 0), np.flatnonzero(~np.isnan(market)))
    won, market = payoff("btts", *final_scores(league, rows)).win == 1, market[rows]
    heading(
        f"Both teams to score: {len(rows):,} matches, {won.mean():.1%} of them",
        *("Forecast", "Mean", "Mean miss, points", "Standard error", "Log loss less the market's"),
    )
    row("its own market", f"{market.mean():.1%}", "", "", "")
    for name, past in (("that file", league), ("the 330 files", history)):
        ours = forecast_scorelines(past, quoted(league, rows), ["btts"]).estimates["btts"]
        chance = ours.probability
        row(
            f"1X2 and total, neighbours from {name}",
            f"{chance.mean():.1%}",
            f"{100 * abs(chance - market).mean():.2f}",
            f"{100 * ours.standard_error.mean():.2f}",
            mean_and_error(np.log(np.where(won, market / chance, (1 - market) / (1 - chance)))),
        )


def in_play_forecasts(history, past, minute, since):
    """The fixtures, knnbet's and the Poisson model's chances, and which result came about."""
    rows, score = priced_since(history, since), in_play.scores_at(history, minute)
    rows = rows[~np.isnan(score[:, rows].sum(axis=0))]
    poisson = baselines.poisson(history, rows, minute)
    rows, poisson = rows[~np.isnan(poisson[0])], poisson[:, ~np.isnan(poisson[0])]
    asked = quoted(history, rows, np.vstack([np.full(len(rows), minute), score[:, rows]]))
    estimates = forecast_scorelines(past, asked, RESULT_MARKET).estimates
    ours = np.array([estimates[pick].probability for pick in RESULT_MARKET])
    came = np.array([payoff(pick, *final_scores(history, rows)).win for pick in RESULT_MARKET])
    return asked, ours, poisson, came == 1


def playing(history):
    timed = knnbet.load(real_data("goal_minutes.csv"))
    frame = timed.to_frame().assign(
        **dict(zip(HALF_GOALS, in_play.scores_at(timed, 45), strict=True))
    )
    hidden = knnbet.load(frame.drop(columns=["home_goal_minutes", "away_goal_minutes"]))
    cases = [("the 330 files", history, history, 45, SINCE)] + [
        (name, timed, past, minute, TIMED_SINCE)
        for name, past in (("goal minutes", timed), ("the same, half-times only", hidden))
        for minute in (15, 45, 75)
    ]
    heading(
        "In play",
        *("History", "Minute", "Matches", "Log loss less Poisson's"),
        *("Favourites over 72% behind", "Forecast to win", "Won"),
    )
    for name, matches, past, minute, since in cases:
        asked, ours, poisson, came = in_play_forecasts(matches, past, minute, since)
        lead = asked.states[1] - asked.states[2]
        behind = (asked.result > 0.72) & [lead < 0, np.zeros(len(lead), bool), lead > 0]
        chances = ours[behind]
        error = (chances * (1 - chances)).sum() ** 0.5 / len(chances)
        row(
            *(name, minute, f"{len(asked):,}", mean_and_error(np.log(poisson / ours)[came])),
            *(len(chances), f"{chances.mean():.1%}", f"{came[behind].mean():.1%} ± {error:.1%}"),
        )


def speed(history):
    def seconds_each(work, matches):
        start = time.process_time()
        work()
        return (time.process_time() - start) / matches

    asked = quoted(history, priced_since(history, 0)[-40_000:])
    few = asked.take(np.flatnonzero(~np.isnan(asked.lines["over2.5"]))[::200])
    theirs = seconds_each(lambda: peer_grids(few.result, few.lines["over2.5"]), len(few))
    ours = seconds_each(lambda: forecast_scorelines(history, asked, ALL_MARKETS), len(asked))
    heading("Processor time a match", "Matches", "Selections", "knnbet", "penaltyblog", "Ratio")
    times = (f"{1000 * ours:.2f} ms", f"{1000 * theirs:.0f} ms", f"{theirs / ours:.0f}x")
    row(f"{len(asked):,}", len(ALL_MARKETS), *times)


if __name__ == "__main__":
    football = knnbet.load(real_data())
    for table in (handicaps, calibration, both_to_score, playing, speed):
        table(football)
