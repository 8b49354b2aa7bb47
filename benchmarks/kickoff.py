"""Late odds: whether the EV that is claimed at kick-off is the EV at Pinnacle's fair close."""

import numpy as np
import pandas as pd

import knnbet
from benchmarks.harness import heading, row
from knnbet.betting.margin import remove_margin
from knnbet.evaluation.scoring import Average
from knnbet.forecast.losses import log_loss

FIRST, LAST = "2019-07-01", "2025-07-22"
PICKS = {"home": "home_win", "draw": "draw", "away": "away_win"}
MARKETS = {"average": "avg", "Pinnacle": "ps", "Betfair": "bfe"}
PRICES = {"Bet365": "b365", "best": "max", "Betfair": "bfe"}
WIDEST_EXCHANGE_MARGIN = 0.06


def closing(matches, book):
    return matches[[f"{book}_{pick}_close" for pick in PICKS]].to_numpy().T


def bets_on(history, matches, market, book):
    """Each outcome's sheet, with the odds typed as a user would: nothing says whose they are."""
    odds = dict(zip((f"{pick}_odds" for pick in PICKS), closing(matches, market), strict=True))
    fixtures = matches[["date", "league", "home", "away"]].assign(**odds)
    options = {"odds_taken": "late"} | ({} if book == "bfe" else {"commission": 0})
    truths, prices = remove_margin(closing(matches, "ps")), closing(matches, book)
    for (pick, target), truth, price in zip(PICKS.items(), truths, prices, strict=True):
        sheet = knnbet.score(fixtures.assign(price=price), history, target=target, **options)
        at_close = truth * (1 + (sheet.price - 1) * (1 - sheet.commission)) - 1
        yield sheet.assign(pick=pick, at_close=at_close, won=matches.result == pick[0].upper())


def claims(bets):
    if bets.empty:
        return 0, "-", "-"
    return f"{len(bets):,}", f"{bets.ev.mean():+.1%}", f"{bets.at_close.mean():+.1%}"


def widest_gap(bets):
    gaps = (bets.ev - bets.at_close).groupby(bets.pick).agg(["mean", "size"])
    if gaps.empty:
        return "-"
    pick = gaps["mean"].abs().idxmax()
    return f"{100 * gaps['mean'][pick]:+.1f} ({gaps['size'][pick]:,} {pick})"


def late_odds(history):
    frame = history.to_frame()
    frame = frame[frame.date.between(FIRST, LAST) & frame.ps_draw_close.notna()]
    kinds = ["Claimed", "At the close", "Widest gap"]
    heading("Late odds", "Market", "Price", "Bets", *kinds, "Value bets", *kinds, "Log loss")
    for market_name, market in MARKETS.items():
        margin = (1 / closing(frame, market)).sum(axis=0) - 1
        matches = frame[margin < (WIDEST_EXCHANGE_MARGIN if market == "bfe" else 1)]
        for price_name, book in PRICES.items():
            priced = matches[~np.isnan(closing(matches, book)).any(axis=0)]
            bets = pd.concat(bets_on(history, priced, market, book)).dropna(subset="market")
            positive = bets[bets.verdict.isin(["value", "unproven"])]
            value = positive[positive.verdict == "value"]
            losses = (
                log_loss(bets[p].to_numpy(), bets.won.to_numpy()) for p in ("probability", "market")
            )
            gap = Average.of_gaps(*losses)
            cells = (
                cell for some in (positive, value) for cell in (*claims(some), widest_gap(some))
            )
            row(
                market_name, price_name, *cells, f"{1000 * gap.mean:+z.2f} ± {1000 * gap.error:.2f}"
            )
