"""The measured results in docs/results.md: `make accuracy`."""

import knnbet
from benchmarks.harness import heading, real_data, row
from benchmarks.kickoff import late_odds
from knnbet.report.grid import with_error

SINCE, UNSEEN = "2015-07-01", "2021-07-01"
TEXTBOOK = {"features": ["market", "luck", "drift"]}
EXCHANGE_FITTED_ON = ["E0", "D2", "SP1", "N1", "T1"]


def entrant(result, name):
    return next(quality for quality in result.figures.quality if quality.name == name)


def loss(quality):
    return with_error(quality.differences["log_loss"]).replace("+/-", "±")


def figures(quality):
    return f"{quality.move_foreseen:.1%}", loss(quality)


def bets(returns):
    if returns is None:
        return 0, "-", "-", "-"
    made = f"{returns.yield_.mean:+.1%} ± {returns.yield_.error:.1%}"
    close = f"{returns.closing_ev.mean:+.1%} ± {returns.closing_ev.error:.1%}"
    return f"{returns.bets:,}", f"{returns.claimed_ev:+.1%}", close, made


def quality(history):
    spans = [{"start": SINCE}, {"start": SINCE, "end": "2021-06-30"}, {"start": UNSEEN}]
    heading("Quality", "Forecast", *["Move", "Log loss"] * 3)
    for options, names in (
        (TEXTBOOK, ["knnbet plain", "knnbet anchored", "logistic regression"]),
        ({}, ["knnbet anchored", "logistic regression", "closing price"]),
    ):
        results = [knnbet.backtest(history, **span, **options) for span in spans]
        for name in names:
            cells = (cell for result in results for cell in figures(entrant(result, name)))
            row(f"{name}, {'three features' if options else 'defaults'}", *cells)
    row("matches", *(cell for result in results for cell in (f"{result.matches:,}", "")))
    heading("By league", "League", "Matches", "Move", "Log loss", "Move, later", "Log loss, later")
    for whole, later in zip(
        results[0].figures.by_league, results[2].figures.by_league, strict=True
    ):
        row(
            whole.name,
            f"{whole.quality.matches:,}",
            *figures(whole.quality),
            *figures(later.quality),
        )


def betting(history):
    def show(name, result):
        value = bets(result.figures.betting["value"])
        row(name, *bets(result.figures.betting["positive EV"]), value[0], value[2])

    heading(
        "Betting",
        "Forecast and price",
        "Bets",
        "Claimed",
        "At the close",
        "Yield",
        "Value bets",
        "At the close",
    )
    show(
        "plain, three features; Bet365",
        knnbet.backtest(history, start=SINCE, method="plain", books="b365"),
    )
    for name, options in (("anchored, three features", TEXTBOOK), ("defaults", {})):
        for book in ("Bet365", "Max", "Betfair"):
            show(f"{name}; {book}", knnbet.backtest(history, start=SINCE, books=book, **options))

    frame = history.to_frame()
    bare = frame.filter(regex="^(date|league|home|away|draw)").copy()
    for name, book, commission in (
        ("Bet365", "b365", 0),
        ("Max", "max", 0),
        ("Betfair", "bfe", 0.02),
    ):
        priced = bare.assign(price=frame[f"{book}_home_odds"])
        result = knnbet.backtest(priced, start=SINCE, books="price", commission=commission)
        show(f"defaults, average odds alone; {name}", result)
    unfitted = priced.assign(price=priced.price.mask(priced.league.isin(EXCHANGE_FITTED_ON)))
    show(
        "the same, in the five unfitted leagues",
        knnbet.backtest(unfitted, start=SINCE, books="price"),
    )
    one_book = bare.assign(
        **{f"{p}_odds": frame[f"b365_{p}_odds"] for p in ("home", "draw", "away")}
    )
    show("defaults, Bet365's odds alone; Bet365", knnbet.backtest(one_book, start=SINCE))


def other_targets(history):
    heading("Other targets", "Target", "Matches", "Move", "Log loss")
    for target in ("draw", "away_win", "over2.5", "result"):
        result = knnbet.backtest(history, start=SINCE, target=target)
        row(target, f"{result.matches:,}", *figures(result.figures.quality[0]))


def lines(history):
    columns = "Bets", "Claimed", "At the close", "Yield", "Value bets", "Claimed", "At the close"
    heading("Handicaps and goals, from July 2019", "Bet and price", *columns)
    for target in ("home_ah", "away_ah", "over2.5", "under2.5"):
        for book in ("Bet365", "Max", "Betfair"):
            result = knnbet.backtest(history, start="2019-07-01", target=target, books=book)
            positive, value = (
                bets(result.figures.betting[name]) for name in ("positive EV", "value")
            )
            row(f"{target}; {book}", *positive, *value[:3])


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
    for table in (quality, betting, late_odds, other_targets, lines, in_play):
        table(football)
