"""The result, as three forecasts that add up to one and one row that shows the best of them."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Ints
from knnbet.betting.value import VALUE
from knnbet.forecast.engine import Forecast
from knnbet.matches.books import RESULT_MARKET
from knnbet.pricing.answers import Answers, chosen_from

BY_OUTCOME = ("probability", "price", "ev", "verdict")


def adding_up_to_one(parts: list[Forecast]) -> list[Forecast]:
    total = np.sum([part.before_offers.probability for part in parts], axis=0)
    total[total == 0] = np.nan

    def scaled(part: Forecast) -> Forecast:
        own = part.before_offers
        probability, low, high = np.minimum([own.probability, own.low, own.high] / total, 1)
        return replace(
            part, before_offers=own._replace(probability=probability, low=low, high=high)
        )

    return list(map(scaled, parts))


def best_outcome(parts: list[Answers], shares: list[Forecast]) -> tuple[Ints, Answers]:
    """For each match: a value bet before any other, then the highest EV, then the likeliest."""
    likelihood = [part.estimates.probability for part in shares]
    evs = [np.nan_to_num(part.ev, nan=-np.inf) for part in parts]
    is_value = [part.verdict == VALUE for part in parts]
    chosen = np.lexsort(np.array([likelihood, evs, is_value]), axis=0)[-1]
    by_outcome = {
        f"{outcome}_{name}": getattr(part, name)
        for outcome, part in zip(RESULT_MARKET, parts, strict=True)
        for name in BY_OUTCOME
    }
    selection = np.array(RESULT_MARKET, object)[chosen]
    return chosen, replace(chosen_from(parts, chosen), selection=selection, by_outcome=by_outcome)
