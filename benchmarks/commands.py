"""Whole processes and API calls, beside the scripts that a user would write."""

import json
import sys
from functools import cache

import numpy as np
import pandas as pd

import knnbet
from benchmarks import peers
from benchmarks.harness import (
    KNNBET,
    PEER,
    SCRATCH,
    agree,
    heading,
    process,
    real_data,
    row,
    simulated,
    timed,
)

COLD = "KNNBET_CACHE"
OUTPUT = SCRATCH / "answer"
EMPTY_COMMAND = "import typer\ndef main(price: str = ''): pass\ntyper.run(main)"
ODDS = {"home_odds": 2.0, "draw_odds": 3.5, "away_odds": 3.9}
TYPED_ODDS = [f"--{name.replace('_', '-')}={price}" for name, price in ODDS.items()]
RESULT_BETS, MIXED_BETS = ("home", "draw", "away"), ("home", "away", "home-0.75", "over3")
MILLION = 26, 100  # Seasons and leagues.


def plain(features, k):
    return [
        *(f"--feature={name}" for name in features),
        "--method=plain",
        f"-k{k}",
        "--format=json",
    ]


def beside(job, ours, theirs, cold=None):
    times = f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}x"
    first = f"{theirs.seconds / cold.seconds:.1f}x" if cold else "-"
    row(job, *times, first, f"{ours.megabytes:.0f}", f"{theirs.megabytes:.0f}")


def forecasts(name, history, fixtures, features, k, tolerance, briefly):
    """One match and a hundred, asked as the peer asks it and with knnbet's defaults."""
    for command, count in (("predict", 1), ("score", 100)):
        asked = SCRATCH / "asked.csv"
        fixtures.head(count).to_csv(asked, index=False)
        match = fixtures.iloc[0]
        same = default = [asked]
        if command == "predict":
            named = [f"--date={match.date}", f"--home={match.home}", f"--away={match.away}"]
            same = [*named, *(f"--value={f}={match[f]}" for f in features)]
            default = [*named, *TYPED_ODDS]
        theirs = process(PEER, "score", history, asked)
        for label, words in (
            ("the peer's question", same + plain(features, k)),
            ("defaults", default),
        ):
            call = [*KNNBET, command, "--history", history, *words, "--output", OUTPUT]
            ours = process(call)
            if label != "defaults":
                answer = json.loads(OUTPUT.read_text())
                rows = answer if command == "score" else [answer]
                mean = sum(r["probability"] for r in rows) / count
                agree(name, mean, float(theirs.output), tolerance)
            OUTPUT.unlink()
            cold = None if briefly else process(call, cold=COLD)
            beside(f"{command}, {name}, {label}", ours, theirs, cold)
        if command == "score":
            beside(
                "the same, with fixtures not seen before", with_new_fixtures(call, asked), theirs
            )


def with_new_fixtures(call, fixtures):
    """The history is in the cache, but the fixtures have to be read, and so pandas loaded."""
    runs = []
    for _ in range(3):
        fixtures.write_text(fixtures.read_text() + "\n")
        runs.append(process(call, repeats=1))
    return sorted(runs)[1]


def beside_scripts(briefly=False):
    """`briefly` leaves out the small history, and most runs with an empty cache."""
    heading(
        "Whole processes beside a script",
        *("Job", "knnbet, s", "Peer, s", "Ratio", "Ratio, cache empty", "knnbet, MB", "Peer, MB"),
    )
    small = {} if briefly else {"one season": (simulated(1, 1), 95)}
    for name, (table, k) in (small | {"140,000 in a table": (simulated(23, 16), 500)}).items():
        fixtures = pd.read_csv(table).tail(100).assign(date="2026-06-01", signal=0.1234)
        forecasts(name, table, fixtures, peers.OWN_FEATURES, k, 1e-3, briefly)
    last = pd.read_csv(real_data() / "premier-league" / "season-2526.csv").tail(100)
    last = last.rename(columns={"Date": "date", "HomeTeam": "home", "AwayTeam": "away"})
    last = last.assign(date="2026-06-01")
    # Bookmakers' odds tie often, and the peer breaks ties by row order.
    forecasts("330 files", real_data(), last, peers.PUBLISHED_FEATURES, 500, 0.05, briefly)

    features = map("{}={}".format, peers.OWN_FEATURES, peers.OWN_SCALES)
    table, written = simulated(23, 16), SCRATCH / "tested.csv"
    call = [*KNNBET, "backtest", "--history", table, *plain(features, peers.K), "--output", written]
    theirs = process(PEER, "backtest", table, SCRATCH / "peer.csv", repeats=1)
    ours = process(call)
    brier = json.loads(ours.output)["quality"][0]["losses"]["brier"]
    agree("backtest", brier, float(theirs.output), 1e-4)
    cold = None if briefly else process(call, cold=COLD)
    beside("backtest --output, 140,000, 3 features", ours, theirs, cold)

    floats = [*KNNBET, "check", table_of_floats()]
    theirs, cold = process(PEER, "read_one", table_of_floats()), process(floats, cold=COLD)
    times = f"{cold.seconds / theirs.seconds:.1f} times as long"
    beside(
        f"check, 140,000 x 20 floats; read_csv (cache empty: {times})",
        process(floats),
        theirs,
        cold,
    )
    if briefly:
        return
    check = [*KNNBET, "check", real_data()]
    ours, cold = process(check), process(check, cold=COLD)
    beside("check, 330 files; read_csv loop", ours, process(PEER, "read", real_data()), cold)
    beside(
        "the same, with concat and dates", ours, process(PEER, "read", real_data(), "whole"), cold
    )
    ev = process(KNNBET, "ev", "--probability=0.6", "--price=2", repeats=21)
    beside(
        "ev; an empty Typer command", ev, process(sys.executable, "-c", EMPTY_COMMAND, repeats=21)
    )


def by_scorelines():
    heading("A backtest of the 330 files", "Target", "Processor seconds", "Times the first")
    call = [*KNNBET, "backtest", "--history", real_data(), "--output", SCRATCH / "tested.csv"]
    process(call, repeats=1)  # It fills the cache.
    # Taking turns lets the machine's changes of pace bear on every target alike.
    targets = ("home_win", "home_ah", "btts")
    rounds = [
        [process(call, f"--target={target}", repeats=1).processor_seconds for target in targets]
        for _ in range(3)
    ]
    medians = np.median(rounds, axis=0)
    for target, seconds in zip(targets, medians, strict=True):
        row(target, f"{seconds:.1f}", f"{seconds / medians[0]:.1f}")


@cache
def table_of_floats():
    matches = pd.read_csv(simulated(23, 16), usecols=["date", "home", "away"])
    rng, path = np.random.default_rng(0), SCRATCH / "floats.csv"
    floats = pd.DataFrame(rng.normal(size=(len(matches), 20))).add_prefix("x")
    matches.join(floats).assign(home_win=rng.integers(0, 2, len(matches))).to_csv(path, index=False)
    return path


def a_weekend():
    heading("150 fixtures and the 330 files", "Job", "Seconds", "Times the first")
    seasons = sorted(real_data().glob("*/season-2526.csv"))
    last = pd.concat(pd.read_csv(path, encoding="utf-8-sig").tail(15) for path in seasons)
    last.assign(Date="13/06/2026").to_csv(SCRATCH / "weekend.csv", index=False)
    call = [*KNNBET, "score", SCRATCH / "weekend.csv", "--history", real_data(), "--bankroll=1000"]
    home, every = (
        process(call, f"--target={name}", repeats=5).seconds for name in ("home_win", "all")
    )
    row("home wins", f"{home:.2f}", "1")
    row("every priced bet", f"{every:.2f}", f"{every / home:.1f}")


@cache
def bets_on(history, count, targets):
    bets = pd.read_csv(history).sample(count, replace=True, random_state=0)
    chosen = np.random.default_rng(0).choice(targets, count)
    path = SCRATCH / f"bets-{history.stem}-{count}-{len(targets)}.csv"
    terms = {"target": chosen, "price": bets.home_odds, "stake": 10}
    bets[["date", "home", "away"]].assign(**terms).to_csv(path, index=False)
    return path


def settling():
    history = simulated(26, 10)
    heading("100,000 bets, and a backtest of 99,000 matches", "Job", "Seconds")
    for target in ("home_win", "home-0.75"):
        run = process(KNNBET, "backtest", f"--target={target}", "--history", history)
        row(f"backtest of {target}", f"{run.seconds:.2f}")
    for name, targets in (
        ("settle, on the result", RESULT_BETS),
        ("settle, half of them closed by scorelines", MIXED_BETS),
    ):
        run = process(KNNBET, "settle", bets_on(history, 100_000, targets), "--history", history)
        row(name, f"{run.seconds:.2f}")


@cache
def in_cache(size):
    process(KNNBET, "check", simulated(*size), repeats=1)
    return simulated(*size)


def scaling():
    sizes = {380: (1, 1), 98_800: (26, 10), 988_000: MILLION}
    heading(
        "Default settings on simulated matches: seconds (MB)",
        *("Command", *(f"{matches:,}" for matches in sizes), "Ten times the matches"),
    )
    fixtures = SCRATCH / "round.csv"
    pd.read_csv(simulated(1, 1)).tail(100).assign(date="2026-06-01").to_csv(fixtures, index=False)
    match = ["--date=2026-06-01", "--home=Ashby", "--away=Dunmere", *TYPED_ODDS]
    for name, words, cold in (
        ("check, cache empty", ["check"], COLD),
        ("predict", ["predict", *match], None),
        ("score", ["score", fixtures], None),
        ("backtest", ["backtest"], None),
        ("tune", ["tune"], None),
        ("settle, a bet for every ten matches", ["settle"], None),
    ):
        runs = []
        for matches, size in sizes.items():
            history = in_cache(size)
            bets = [bets_on(history, matches // 10, MIXED_BETS)] if "settle" in words else []
            call = [*KNNBET, *words, *bets, "--history", history]
            runs.append(process(call, repeats=1 if size == MILLION else 3, cold=cold))
        cells = (f"{run.seconds:.2f} ({run.megabytes:.0f})" for run in runs)
        row(name, *cells, f"{runs[2].seconds / runs[1].seconds:.1f}x")


def memory():
    heading("A backtest of 988,000 simulated matches", "Target", "Seconds", "MB")
    for name, words, cold in (
        ("home_win, cache empty", [], COLD),
        ("home_win, in play", ["--minute=45"], None),
        *((name, [f"--target={name}"], None) for name in ("result", "over2.5", "home-0.75")),
    ):
        run = process(
            KNNBET,
            "backtest",
            words,
            "--history",
            in_cache(MILLION),
            "--output",
            SCRATCH / "tested.csv",
            repeats=1,
            cold=cold,
        )
        row(name, f"{run.seconds:.1f}", f"{run.megabytes:.0f}")


def other_cases():
    heading("Other cases", "Job", "Seconds")
    real, shuffled = ["--history", real_data()], ["--history", simulated(26, 10, shuffled=True)]
    for name, words, cold in (
        ("backtest, 330 files", ["backtest", *real], None),
        ("the same, first run after install", ["backtest", *real], "NUMBA_CACHE_DIR"),
        ("the same, with a report", ["backtest", *real, "--report", SCRATCH / "report.html"], None),
        ("tune, 330 files", ["tune", *real], None),
        ("backtest, 99,000 out of order, cache empty", ["backtest", *shuffled], COLD),
        ("demo", ["demo"], None),
    ):
        row(name, f"{process(KNNBET, words, cold=cold).seconds:.2f}")


def api_calls():
    heading("API calls on a loaded history, in milliseconds", "Call", "One season", "330 files")
    sources = real_data() / "premier-league" / "season-2526.csv", real_data()
    histories = [knnbet.load(source) for source in sources]
    fixtures = pd.read_csv(sources[0]).tail(100)
    match = {"date": "2026-06-01", "home": "Arsenal", "away": "Chelsea", **ODDS}
    for name, call in {
        "load again": lambda history: knnbet.load(list(history.files)),
        "predict": lambda history: knnbet.predict(history, **match),
        "score of 100": lambda history: knnbet.score(fixtures, history),
        "backtest": knnbet.backtest,
        "tune": knnbet.tune,
    }.items():
        row(name, *(f"{1000 * timed(lambda c=call, h=h: c(h))[0]:.0f}" for h in histories))
