"""Whether results bear the chances out, by band of price. Part of `make accuracy`."""

import numpy as np

import knnbet
from benchmarks.harness import heading, real_data, row
from knnbet.evaluation.bands import banded, by_price
from knnbet.evaluation.scoring import Average

SINCE, UNSEEN = "2012-07-01", "2021-07-01"
TARGETS = ("home_win", "draw", "away_win")
EXTRA_LEAGUES = ("usa", "japan", "brazil")


def replayed(histories, start=SINCE):
    """Each column with shape (matches, 3), for the matches with odds, at the best price."""
    each = [
        [knnbet.backtest(history, start=start, target=t, books="Max").rows for t in TARGETS]
        for history in histories
    ]
    columns = {
        name: np.vstack([np.stack([rows[name] for rows in three], axis=1) for three in each])
        for name in ("probability", "market", "won", "price", "ev", "verdict")
    }
    priced = ~np.isnan(columns["market"] + columns["probability"]).any(axis=1)
    return {name: column[priced] for name, column in columns.items()}


def show(name, columns):
    chance, market, won = (columns[c] for c in ("probability", "market", "won"))
    heading(
        f"{name}: {len(won):,} matches, log loss {-np.log(chance[won == 1]).mean():.5f}",
        *("Fair price", "Wins over forecast", "Value bets", "Claimed", "Yield"),
    )
    for band in by_price(chance, market, won.argmax(axis=1)):
        bets = banded(market)[band.name] & (columns["verdict"] == "value")
        claimed, made = (Average.of(x[bets]) for x in (columns["ev"], won * columns["price"] - 1))
        figures = f"{claimed.mean:+.1%}", f"{made.mean:+.1%} ± {made.error:.1%}"
        row(band.name, band.surplus.replace("+/-", "±"), f"{bets.sum():,}", *figures)


def wins_by_price(history):
    show("Ten leagues", replayed([history]))
    show("The same, from July 2021", replayed([history], UNSEEN))
    leagues = [league for _, league in history.to_frame().groupby("league")]
    show("Each of them from its own history", replayed(map(knnbet.load, leagues)))
    extra = {n: knnbet.load(real_data(f"layouts/extra_league_{n}.csv")) for n in EXTRA_LEAGUES}
    show("Three extra leagues, each from its own history", replayed(extra.values()))
    for name, league in extra.items():
        show(name, replayed([league]))


if __name__ == "__main__":
    wins_by_price(knnbet.load(real_data()))
