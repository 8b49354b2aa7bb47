"""The measured results in docs/results.md: `make accuracy`."""

import numpy as np

import knnbet
from benchmarks.harness import heading, real_data, row
from benchmarks.kickoff import late_odds
from benchmarks.outsiders import wins_by_price
from benchmarks.snapshot import snapshot
from knnbet.evaluation.scoring import Average
from knnbet.forecast.losses import log_loss
from knnbet.report.grid import with_error

SINCE, UNSEEN = "2015-07-01", "2021-07-01"
WITHOUT_PINNACLE = "2025-07-23"
SPANS = {"": SINCE, ", later": UNSEEN, ", from July 2025": WITHOUT_PINNACLE}
SPAN_COLUMNS = [f"{figure}{span}" for span in SPANS for figure in ("Move", "Log loss")]
BET_COLUMNS = "Bets", "Claimed", "At the close", "Yield", "Value bets", "Claimed", "At the close"
LINES_SINCE = "2019-07-01"  # The files have no earlier closing prices on goals or handicaps.
TEXTBOOK = {"features": ["market", "luck", "drift"]}
EXCHANGE_FITTED_ON = ["E0", "D2", "SP1", "N1", "T1"]


def entrant(result, name):
    return next(quality for quality in result.figures.quality if quality.name == name)


def thousandths(average):
    return with_error(average).replace("+/-", "±")


def loss(quality):
    return thousandths(quality.differences["log_loss"])


def figures(quality):
    return f"{quality.move_foreseen:.1%}", loss(quality)


def percent(average):
    """One bet has no error at the close, and bets without a close have no figure at all."""
    if average is None:
        return "-"
    error = "" if np.isnan(average.error) else f" ± {average.error:.1%}"
    return f"{average.mean:+.1%}{error}"


def bets(returns):
    if returns is None:
        return 0, "-", "-", "-"
    close, made = percent(returns.closing_ev), percent(returns.yield_)
    return f"{returns.bets:,}", f"{returns.claimed_ev:+.1%}", close, made


def show_bets(name, result):
    positive, value = (bets(result.figures.betting[rule]) for rule in ("positive EV", "value"))
    row(name, *positive, *value[:3])


def quality(history):
    heading("Quality", "Forecast", *SPAN_COLUMNS)
    for options, names in (
        (TEXTBOOK, ["knnbet plain", "knnbet anchored", "logistic regression"]),
        ({}, ["knnbet anchored", "logistic regression", "closing price"]),
    ):
        results = [knnbet.backtest(history, start=day, **options) for day in SPANS.values()]
        for name in names:
            cells = (cell for result in results for cell in figures(entrant(result, name)))
            row(f"{name}, {'three features' if options else 'defaults'}", *cells)
    row("matches", *(cell for result in results for cell in (f"{result.matches:,}", "")))
    heading("By league", "League", "Matches", "Move", "Log loss", "Move, later", "Log loss, later")
    for whole, later in zip(
        results[0].figures.by_league, results[1].figures.by_league, strict=True
    ):
        row(
            whole.name,
            f"{whole.quality.matches:,}",
            *figures(whole.quality),
            *figures(later.quality),
        )


def betting(history):
    heading("Betting", "Forecast and price", *BET_COLUMNS)
    show_bets(
        "plain, three features; Bet365",
        knnbet.backtest(history, start=SINCE, method="plain", books="b365"),
    )
    for book in ("Bet365", "Max", "Betfair"):
        show_bets(f"defaults; {book}", knnbet.backtest(history, start=SINCE, books=book))
        if book != "Betfair":  # All of its prices are later ones.
            show_bets("the same, later", knnbet.backtest(history, start=UNSEEN, books=book))
        latest = knnbet.backtest(history, start=WITHOUT_PINNACLE, books=book)
        show_bets("the same, from July 2025", latest)
    for target in ("draw", "away_win"):
        result = knnbet.backtest(history, start=SINCE, target=target, books="Bet365")
        show_bets(f"{target}; Bet365", result)

    frame = history.to_frame()
    bare = frame.filter(regex="^(date|league|home|away|draw)").copy()
    for name, book, commission in (
        ("Bet365", "b365", 0),
        ("Max", "max", 0),
        ("Betfair", "bfe", None),
    ):
        priced = bare.assign(price=frame[f"{book}_home_odds"])
        result = knnbet.backtest(priced, start=SINCE, books="price", commission=commission)
        show_bets(f"defaults, average odds alone; {name}", result)
    unfitted = priced.assign(price=priced.price.mask(priced.league.isin(EXCHANGE_FITTED_ON)))
    show_bets(
        "the same, in the five unfitted leagues",
        knnbet.backtest(unfitted, start=SINCE, books="price"),
    )
    one_book = bare.assign(
        **{f"{p}_odds": frame[f"b365_{p}_odds"] for p in ("home", "draw", "away")}
    )
    show_bets("defaults, Bet365's odds alone; Bet365", knnbet.backtest(one_book, start=SINCE))


def other_targets(history):
    heading("Other targets", "Target", *SPAN_COLUMNS)
    for target in ("draw", "away_win", "over2.5", "result"):
        results = (knnbet.backtest(history, target=target, start=day) for day in SPANS.values())
        row(target, *(cell for result in results for cell in figures(result.figures.quality[0])))


def smaller_histories(history):
    def move(frame):
        return knnbet.backtest(frame, start=UNSEEN).figures.quality[0].move_foreseen

    frame = history.to_frame()
    alone = [move(league) for _, league in frame.groupby("league")]
    without_goals = frame.drop(columns=frame.filter(regex="over2.5|under2.5").columns)
    heading("Home wins from a smaller history", "History", "Move, later")
    row("each league alone", f"{np.mean(alone):.1%} ({min(alone):.1%} to {max(alone):.1%})")
    row("no odds on goals", f"{move(without_goals):.1%}")


def goals_by_the_close(history):
    """The log loss that results gave, and the one to expect if the close is the truth."""
    rows = knnbet.backtest(history, start=SINCE, target="over2.5").rows.dropna(subset="market")
    rows = rows[rows.date >= LINES_SINCE].dropna(subset="close")
    heading("Over 2.5 where it has a close", "Matches", "Log loss by results", "By the close")
    forecasts = rows.probability.to_numpy(), rows.market.to_numpy()
    gaps = (
        Average.of_gaps(*(log_loss(forecast, truth.to_numpy(float)) for forecast in forecasts))
        for truth in (rows.won, rows.close)
    )
    row(f"{len(rows):,}", *map(thousandths, gaps))


def lines(history):
    heading("Handicaps and goals, from July 2019", "Bet and price", *BET_COLUMNS)
    for target in ("home_ah", "away_ah", "over2.5", "under2.5"):
        for book in ("Bet365", "Max", "Betfair"):
            result = knnbet.backtest(history, start=LINES_SINCE, target=target, books=book)
            show_bets(f"{target}; {book}", result)


def in_play(history):
    heading(
        "In play",
        "History",
        "Minute",
        "Matches",
        "knnbet",
        "Poisson",
        "Difference",
        "Calibration error",
    )
    timed = knnbet.load(real_data("goal_minutes.csv"))
    cases = [("goal minutes", timed, minute) for minute in (15, 45, 75)]
    for name, matches, minute in [*cases, ("half-time scores", history, 45)]:
        result = knnbet.backtest(matches, start="2016-07-01", minute=minute)
        ours, poisson = result.figures.quality[0], entrant(result, "Poisson model")
        off = (
            sum(b.matches * abs(b.forecast - b.observed) for b in result.figures.calibration)
            / result.matches
        )
        losses = (f"{quality.losses['log_loss']:.4f}" for quality in (ours, poisson))
        row(name, minute, f"{result.matches:,}", *losses, loss(ours), f"{off:.1%}")


if __name__ == "__main__":
    football = knnbet.load(real_data())
    forecasts = quality, other_targets, smaller_histories, goals_by_the_close, in_play
    for table in (*forecasts, wins_by_price, betting, lines, late_odds, snapshot):
        table(football)
