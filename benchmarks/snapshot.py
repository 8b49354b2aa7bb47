"""The value bets in one real snapshot of prices, at the close. Part of `make accuracy`."""

import datetime as dt

import time_machine

import knnbet
from benchmarks.harness import heading, real_data, row

DAY = "2026-04-16"
JUST_AFTER = dt.datetime(2026, 4, 16, 19, 5, tzinfo=dt.UTC)
UK = "williamhill skybet paddypower ladbrokes_uk coral betvictor betway unibet_uk boylesports"
EXCHANGES = "betfair smarkets matchbook"
BOOKS = {
    "William Hill": ("williamhill", "back"),
    "nine UK bookmakers": (UK, "back"),
    "three exchanges": (EXCHANGES, "back"),
    "the same, laying": (EXCHANGES, "lay"),
    "every bookmaker": ("", "back"),
}


def snapshot(history):
    played = history.to_frame().query("date < @DAY")
    with time_machine.travel(JUST_AFTER):
        then = knnbet.load([played, real_data(f"odds-api/{DAY}")])
        sheets = {
            name: knnbet.score(history=then, target="all", books=books.split() or None, side=side)
            for name, (books, side) in BOOKS.items()
        }
    heading("One snapshot", "Books", "Value bets", "With a close", "Claimed", "At the close")
    for name, sheet in sheets.items():
        bets = knnbet.settle(sheet[sheet.verdict == "value"].assign(stake=1), history).rows
        closed = bets.dropna(subset="ev_at_close")
        by_match = closed.groupby(["home", "away"]).ev_at_close
        error = (by_match.sum() - by_match.size() * closed.ev_at_close.mean()).pow(2).sum() ** 0.5
        at_close = f"{closed.ev_at_close.mean():+.1%} ± {error / len(closed):.1%}"
        row(name, len(bets), len(closed), f"{closed.ev.mean():+.1%}", at_close)
