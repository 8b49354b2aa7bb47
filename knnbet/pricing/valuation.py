"""A forecast set against the price on offer: the EV, the verdict, and the price to ask for."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, groups, repeated
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.value import (
    BASE_COMMISSION,
    CHECK_PRICE,
    NO_VALUE,
    UNPROVEN,
    VALUE,
    Bet,
    Side,
    is_positive,
)
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.offer import Offer
from knnbet.matches.books import PRICES


@dataclass(frozen=True)
class Valuation:
    forecast: Forecast

    @property
    def offer(self) -> Offer:
        return self.forecast.offer

    @cached_property
    def ev(self) -> Floats:
        whole = self.forecast.estimates
        return self.offer.bet.ev(whole.probability, whole.push)

    @property
    def break_even(self) -> Floats:
        return self.offer.bet.break_even(_uncertain(self.forecast.fair.probability))

    @property
    def ask_price(self) -> Floats:
        """The least generous price at which EV would be positive."""
        forecast = self.forecast
        figures = forecast.before_offers.probability, forecast.fair.probability
        return self._price_needed(self.offer.bet, *figures)

    @cached_property
    def value_price(self) -> Floats:
        """The least generous price that would earn a verdict of value."""
        figures = map(self._worst_end, (self.forecast.before_offers, self.forecast.fair))
        needed = self._price_needed(self.offer.cautious, *figures)
        return np.where(self.forecast.trusted, needed, np.nan)

    @cached_property
    def max_commission(self) -> Floats:
        """On an exchange, the highest rate at which the bet would be value, if there is one."""
        rate = self.offer.bet.highest_commission(_uncertain(self._worst_end(self.forecast.fair)))
        applies = self.forecast.trusted & self.offer.on_exchange & ~self._suspect
        applies &= ~self.offer.outdated
        return np.where(applies & is_positive(rate), rate, np.nan)

    @cached_property
    def verdict(self) -> Texts:
        verdict = repeated(NO_VALUE, len(self.ev))
        verdict[is_positive(self.ev)] = UNPROVEN
        verdict[self._is_value(self.offer.cautious)] = VALUE
        verdict[self._suspect] = CHECK_PRICE
        verdict[np.isnan(self.ev)] = ""
        return verdict

    @property
    def earns_a_stake(self) -> Flags:
        is_value: Flags = self.verdict == VALUE
        return is_value

    @property
    def notes(self) -> list[Note]:
        unpriced = np.isnan(self.offer.bet.price) & ~np.isnan(self.forecast.fair.probability)
        needs_low_rate = self._is_value(self.offer.bet) & (self.verdict == UNPROVEN)
        is_free = np.isin(self.offer.book, PRICES) & ~self.offer.on_exchange
        highest = np.floor(self.max_commission * 1000) / 1000
        return [
            Note.where(is_free & self.forecast.answered, Remark.BOOKMAKER),
            Note.where(self.offer.outdated & self.forecast.answered, Remark.OUTDATED),
            Note.where(unpriced & self.forecast.target.is_binary, Remark.NO_PRICE),
            Note.where(needs_low_rate, Remark.NEEDS_LOW_COMMISSION, highest, BASE_COMMISSION),
        ]

    def _worst_end(self, estimates: Estimates) -> Floats:
        return np.where(self.offer.bet.laid, estimates.high, estimates.low)

    def _is_value(self, bet: Bet[Floats]) -> Flags:
        holds: Flags = is_positive(bet.ev(self._worst_end(self.forecast.fair)))
        return holds & self.forecast.trusted & ~self.offer.outdated

    @cached_property
    def _suspect(self) -> Flags:
        """A price far beyond the market, a pair the wrong way round, or a bet that cannot lose."""
        market, prices = self.forecast.market, self.offer
        too_good = market.is_suspect(self.offer.bet.price)
        fair, in_play = self.forecast.fair, self.forecast.in_play
        is_over: Flags = in_play & (fair.standard_error == 0) & is_positive(self.ev)
        return (too_good & ~in_play) | (prices.back > prices.lay) | is_over

    def _price_needed(self, bet: Bet[Floats], before_offers: Floats, after: Floats) -> Floats:
        """The first price to ask for at which EV is positive for a figure of the forecast.

        It must cover the news in today's price, and the news that it would itself carry.
        """
        market, heeds = self.forecast.market, self.forecast.is_price_adjusted
        without_news, needed = bet.break_even(_uncertain(np.array([before_offers, after])))
        own_news = market.news(self.offer.on_exchange).to_cover(market.generosity(without_news))
        with_own_news = 1 + (without_news - 1) * np.exp(self.offer.sign * own_news)
        harder = heeds & (self.offer.sign * (with_own_news - needed) > 0)
        asked = self._to_ask(np.where(harder, with_own_news, needed))
        too_good = self.forecast.trusted & market.is_suspect(asked)
        return np.where(too_good | (heeds & market.follows_the_offer), np.nan, asked)

    def _to_ask(self, limits: Floats) -> Floats:
        # The rungs are whole hundredths, so limits within one hundredth share an answer.
        laid, hundredths = self.offer.sign < 0, np.round(limits * 100, 7)
        rounded, asked = np.where(laid, np.ceil(hundredths), np.floor(hundredths)), limits.copy()
        for kind, rows in groups(laid + 2 * self.offer.on_exchange):
            side, on_exchange = get_args(Side)[kind % 2], kind > 1
            distinct, place = np.unique(rounded[rows] / 100, return_inverse=True)
            prices = [price_to_ask(limit, side, on_exchange) for limit in distinct.tolist()]
            asked[rows] = np.array(prices)[place]
        return asked


def _uncertain(probability: Floats) -> Floats:
    """A share of 0 or 1 has no break-even price."""
    return np.where((probability > 0) & (probability < 1), probability, np.nan)
