"""Wins against the forecast by band of price, which shows what the closing price cannot."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, one_hot

OUTSIDERS, MIDDLING, FAVOURITES, DRAWS = (
    "over 3.33", "2.00 to 3.33", "under 2.00", "draws",
)  # fmt: skip

_OUTSIDER_BELOW, _FAVOURITE_ABOVE = 0.3, 0.5
_OFF_BY = 2.5  # Standard errors. Luck takes one of four bands this far one time in twenty.
_LEAST_ERROR = 3  # Wins. With less, their count is too far from a normal one to judge.


@dataclass(frozen=True)
class Band:
    """The wins that were forecast and that came at some fair prices. A push is half a win."""

    name: str
    cases: int
    forecast: float
    wins: float
    error: float  # The standard deviation of the wins, if the forecast is right.

    @property
    def surplus(self) -> str:
        return f"{self.wins / self.forecast - 1:+z.1%} +/- {self.error / self.forecast:.1%}"

    @property
    def is_off(self) -> bool:
        return self.error >= _LEAST_ERROR and abs(self.wins - self.forecast) > _OFF_BY * self.error


def banded(market: Floats) -> dict[str, Flags]:
    """Which of the market's chances are in each band.

    They are one a match, or have shape (matches, 3), and then the draws are a band of their own.
    """
    is_draw = np.broadcast_to([False, True, False] if market.ndim == 2 else False, market.shape)
    return {
        OUTSIDERS: ~is_draw & (market < _OUTSIDER_BELOW),
        MIDDLING: ~is_draw & (market >= _OUTSIDER_BELOW) & (market <= _FAVOURITE_ABOVE),
        FAVOURITES: ~is_draw & (market > _FAVOURITE_ABOVE),
        DRAWS: is_draw,
    }


def by_price(forecast: Floats, market: Floats, truth: Floats) -> list[Band]:
    """The bands that have any cases. For the result, `truth` is a place among its three."""
    won = one_hot(truth, 3).T if forecast.ndim == 2 else truth
    bands = []
    for name, cases in banded(market).items():
        # Two sides of one match can be in one band, and only one of them can win.
        chance = (forecast * cases).reshape(len(cases), -1).sum(axis=1)
        if chance.any():
            error = float((chance * (1 - chance)).sum()) ** 0.5
            wins = float(won[cases].sum())
            bands.append(Band(name, int(cases.sum()), float(chance.sum()), wins, error))
    return bands


def on_bands(bands: list[Band]) -> list[str]:
    """A sentence for each band that is further off than luck explains."""
    return [
        f"The forecast is too {'high' if band.wins < band.forecast else 'low'} "
        f"{'for' if band.name == DRAWS else 'at prices of'} {band.name}: it expected "
        f"{band.forecast:,.0f} wins, and {band.wins:,.0f} came ({band.surplus}). "
        "Do not trust its EV there."
        for band in bands
        if band.is_off
    ]
