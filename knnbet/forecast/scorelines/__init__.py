"""Every selection of a football match from one grid of scorelines, before kick-off and in play."""

from knnbet.forecast.scorelines.correction import Nearest
from knnbet.forecast.scorelines.engine import Scorelines, forecast_scorelines
from knnbet.forecast.scorelines.markets import Markets
from knnbet.forecast.scorelines.pools import fits_grid

__all__ = ["Markets", "Nearest", "Scorelines", "fits_grid", "forecast_scorelines"]
