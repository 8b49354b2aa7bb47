"""Prices seen after the listed odds: how near the chance comes to Pinnacle's fair close.

That close is corrected by earlier results, as every other is. Part of `make accuracy`.
"""

import numpy as np
import pandas as pd

import knnbet
from benchmarks.harness import heading, row
from knnbet.betting.margin import logit, remove_margin
from knnbet.forecast.bias import corrected
from knnbet.matches.instants import HOUR, iso_instants, listed_kickoffs

FIRST, LATER, LAST = "2019-07-01", "2021-07-01", "2025-07-22"
PICKS = ("home", "draw", "away")
MATCH = ["date", "league", "home", "away"]
NIGHT_BEFORE = 18 * HOUR
TIGHT = 0.005  # Half of a pair's spread, as a share of its winnings.
WIDEST_EXCHANGE_MARGIN = 0.06


def prices(matches, book, kind="close"):
    return matches[[f"{book}_{pick}_{kind}" for pick in PICKS]].to_numpy().T


def selections(history):
    """A row for home, draw and away in each match, with its kick-off and its closing prices."""
    frame = history.to_frame().assign(kickoff=listed_kickoffs(history))
    frame = frame[frame.date.between(FIRST, LAST)].dropna(
        subset=["kickoff", "ps_draw_close", "b365_draw_close", "avg_draw_close", "avg_draw_odds"]
    )
    exchange = prices(frame, "bfe")
    is_sound = (1 / exchange).sum(axis=0) < 1 + WIDEST_EXCHANGE_MARGIN
    sharp, matches = remove_margin(prices(frame, "ps")), history.take(frame.index.to_numpy())
    figures = {
        "truth": [
            corrected(history, matches, pick, chance, sharp).probability
            for pick, chance in zip(PICKS, sharp, strict=True)
        ],
        "bet365": prices(frame, "b365"),
        "listed": prices(frame, "b365", "odds"),
        "betfair": np.where(is_sound, exchange, np.nan),
    }
    average = dict(zip((f"{pick}_odds" for pick in PICKS), prices(frame, "avg"), strict=True))
    rows = frame[[*MATCH, "kickoff"]].assign(**average)
    return pd.concat(
        [
            rows.assign(target=pick, **{name: three[place] for name, three in figures.items()})
            for place, pick in enumerate(PICKS)
        ],
        ignore_index=True,
    )


def scored(history, bets, hours_early=0, **columns):
    """Each outcome is scored apart, since three prices of one match would make a whole market."""
    seen = iso_instants(bets.kickoff.to_numpy() - hours_early)
    rows = bets[[*MATCH, "target"]].assign(seen=seen, **columns)
    sheet = pd.concat([knnbet.score(some, history) for _, some in rows.groupby("target")])
    sheet = sheet.assign(truth=bets.truth).dropna(subset="market")
    at_close = sheet.truth * (1 + (sheet.price - 1) * (1 - sheet.commission)) - 1
    return sheet.assign(at_close=at_close, miss=100 * (sheet.probability - sheet.truth).abs())


def report(name, sheet):
    for period, bets in (("all", sheet), ("from July 2021", sheet[sheet.date >= LATER])):
        cells = [f"{len(bets):,}", f"{bets.miss.mean():.2f}"]
        for some in (bets, bets[bets.ev > 0], bets[bets.verdict == "value"]):
            claims = f"{some.ev.mean():+.1%}, {some.at_close.mean():+.1%}"
            cells.append(f"{len(some):,}: {claims}" if len(some) else "0")
        row(name, period, *cells, f"{(bets.verdict == 'check price').mean():.2%}")


def late_odds(history):
    bets = selections(history)
    kinds = [f"{kind} bets: claimed, true" for kind in ("All", "Positive-EV", "Value")]
    heading("Later prices", "Given", "Period", "Selections", "Miss", *kinds, "Check price")
    listed = knnbet.score(bets[[*MATCH, "target"]], history).assign(truth=bets.truth)
    at_kickoff = scored(history, bets, price=bets.bet365, book="bet365")
    report("Bet365's close, at kick-off", at_kickoff)
    longer = bets[bets.bet365 > bets.listed]
    report(
        "the same if longer, the night before",
        scored(history, longer, NIGHT_BEFORE, price=longer.bet365, book="bet365"),
    )
    odds = {f"{pick}_odds": bets[f"{pick}_odds"] for pick in PICKS}
    whole = scored(history, bets, **odds, price=bets.bet365, book="bet365")
    report("the closing average and Bet365", whole)
    paired = bets.dropna(subset="betfair")
    pair = {"back_price": paired.betfair, "lay_price": 1 + (paired.betfair - 1) * (1 + 2 * TIGHT)}
    report("Betfair's close as a tight pair", scored(history, paired, **pair))

    alone = knnbet.score(bets[[*MATCH, "target"]].assign(**odds), history, odds_taken="late")
    heading("Listed odds", "Figure", "Measured")
    row(
        "miss of the listed odds' forecast",
        f"{100 * (listed.probability - bets.truth).abs().mean():.2f}",
    )
    gap = 100 * (whole.probability - alone.probability).abs().mean()
    row("closing average, with and without the listed odds", f"{gap:.3f}")
    correction = logit(listed.probability - listed.price_shift) - logit(listed.market)
    move = logit(listed.truth) - logit(listed.market)
    is_same_day = listed.date.dt.day_of_week.isin([1, 4])
    for name, rows in (("on the day of collection", is_same_day), ("later", ~is_same_day)):
        slope = (move * correction)[rows].sum() / (correction[rows] ** 2).sum()
        row(f"real move over the correction, {name}", f"{slope:.2f}")
