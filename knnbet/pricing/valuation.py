"""A forecast set against the price on offer: the EV, the verdict, and the price to ask for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, repeated
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.margin import expit, logit
from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN, VALUE, is_positive
from knnbet.forecast.engine import Forecast
from knnbet.pricing.offers import Offers

# All three are on the logit scale, where a price's generosity is how far it beats the market's.
_SUSPECT_GENEROSITY = 0.3
_USUAL_SPREAD = 0.02
_NEWS_SHARE = 0.7


@dataclass(frozen=True)
class Valuation:
    """`market` is NaN in play, where the pre-match odds no longer say what is fair."""

    forecast: Forecast
    market: Floats
    offers: Offers

    @cached_property
    def probability(self) -> Floats:
        return self.after_news(self.forecast.estimates.probability)

    @cached_property
    def ev(self) -> Floats:
        return self.offers.bet.ev(self.probability)

    @property
    def break_even(self) -> Floats:
        return self.offers.bet.break_even(_uncertain(self.probability))

    @property
    def ask_price(self) -> Floats:
        return self._price_needed(self.forecast.estimates.probability)

    @property
    def value_price(self) -> Floats:
        """The least generous price that would earn a verdict of value."""
        return np.where(self.forecast.trusted, self._price_needed(self._worst_end), np.nan)

    @property
    def verdict(self) -> Texts:
        holds = is_positive(self.offers.bet.ev(self.after_news(self._worst_end)))
        verdict = repeated(NO_VALUE, len(self.ev))
        verdict[is_positive(self.ev)] = UNPROVEN
        verdict[holds & self.forecast.trusted] = VALUE
        verdict[self._suspect] = CHECK_PRICE
        verdict[np.isnan(self.ev)] = ""
        return verdict

    def after_news(self, probability: Floats) -> Floats:
        """A figure of the forecast, after allowing for what a generous exchange price knows.

        Such a price is mostly news that the bookmakers have yet to follow, and only partly luck.
        """
        news = _NEWS_SHARE * (self._generosity(self.offers.bet.price) + _USUAL_SPREAD)
        rows, moved = self._heeds_price & ~self._suspect & (news > 0), probability.copy()
        moved[rows] = expit(logit(probability[rows]) - self._sign * news[rows])
        return moved

    @property
    def _sign(self) -> int:
        return 1 if self.offers.bet.side == "back" else -1

    @property
    def _worst_end(self) -> Floats:
        estimates = self.forecast.estimates
        return estimates.low if self.offers.bet.side == "back" else estimates.high

    def _generosity(self, price: Floats) -> Floats:
        return self._sign * (np.log(price - 1) + logit(self.market))

    @cached_property
    def _suspect(self) -> Flags:
        return self._generosity(self.offers.bet.price) > _SUSPECT_GENEROSITY

    @cached_property
    def _heeds_price(self) -> Flags:
        heeds: Flags = self.offers.on_exchange & (self.forecast.method == "anchored")
        return heeds

    def _price_needed(self, probability: Floats) -> Floats:
        """The first price to ask for at which EV is positive for this figure of the forecast.

        It must cover the news in today's price, and the news that it would itself carry.
        """
        both = np.array([probability, self.after_news(probability)])
        before_news, needed = self.offers.bet.break_even(_uncertain(both))
        excess = np.maximum(self._generosity(before_news) + _USUAL_SPREAD, 0)
        own_news = excess * _NEWS_SHARE / (1 - _NEWS_SHARE)
        with_own_news = 1 + (before_news - 1) * np.exp(self._sign * own_news)
        harder = self._heeds_price & (self._sign * (with_own_news - needed) > 0)
        asked = self._to_ask(np.where(harder, with_own_news, needed))
        too_good = self.forecast.trusted & (self._generosity(asked) > _SUSPECT_GENEROSITY)
        return np.where(too_good, np.nan, asked)

    def _to_ask(self, limits: Floats) -> Floats:
        # The rungs are whole hundredths, so limits within one hundredth share an answer.
        hundredths = np.round(limits * 100, 7)
        rounded = np.floor(hundredths) if self._sign > 0 else np.ceil(hundredths)
        asked = np.empty(len(limits))
        for on_exchange in (False, True):
            rows = self.offers.on_exchange == on_exchange
            distinct, place = np.unique(rounded[rows] / 100, return_inverse=True)
            prices = [price_to_ask(x, self.offers.bet.side, on_exchange) for x in distinct.tolist()]
            asked[rows] = np.array(prices)[place]
        return asked


def _uncertain(probability: Floats) -> Floats:
    """A share of 0 or 1 has no break-even price."""
    return np.where((probability > 0) & (probability < 1), probability, np.nan)
