"""Every selection of a football match from one grid of scorelines, before kick-off and in play."""

from knnbet.features.sport import fits_grid
from knnbet.forecast.scorelines.batches import Markets
from knnbet.forecast.scorelines.correction import Nearest
from knnbet.forecast.scorelines.grids import Scorelines, forecast_scorelines

__all__ = ["Markets", "Nearest", "Scorelines", "fits_grid", "forecast_scorelines"]
