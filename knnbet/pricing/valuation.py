"""A forecast set against the price on offer: the EV, the verdict, and the price to ask for."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, groups, repeated
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.selections import kind_of_bet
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
from knnbet.matches.names import IS_OFF
from knnbet.matches.timing import HANDICAPS, RESULT, group_of, timing_of
from knnbet.messages import listed, option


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
        return self._price_needed(self.offer.bet, self.forecast.widened.probability)

    @cached_property
    def value_price(self) -> Floats:
        """The least generous price that would earn a verdict of value."""
        needed = self._price_needed(self.offer.cautious, self._worst_end(self.forecast.widened))
        can_tell = self.forecast.market.is_as_fresh_as(needed) & ~self._is_faulty
        return np.where(self._is_trusted & can_tell, needed, np.nan)

    @cached_property
    def max_commission(self) -> Floats:
        """On an exchange, the highest rate at which the bet would be value, if there is one."""
        rate = self.offer.bet.highest_commission(_uncertain(self._worst_end(self.forecast.fair)))
        applies = self._can_be_value & self.offer.on_exchange & ~self._suspect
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
        target, is_positive_ev = self.forecast.target, self.verdict == UNPROVEN
        needs_newer_odds = is_positive_ev & self._is_trusted & ~self._is_fresh
        return [
            *(note.among(self.forecast.answered) for note in self.forecast.disagreements),
            Note.where(is_free & self.forecast.answered, Remark.BOOKMAKER),
            Note.where(self.offer.is_outdated & self.forecast.answered, Remark.OUTDATED),
            Note.where(self.offer.is_best_of_all & self.forecast.answered, Remark.BEST_OF_ALL),
            Note.where(needs_newer_odds, Remark.OLD_MARKET, odds_to_type(target.subject)),
            Note.where(self._has_started & self.forecast.answered, Remark.STARTED),
            Note.where(self._is_off & self.forecast.answered, Remark.OFF),
            Note.where(unpriced & self.forecast.target.is_binary, Remark.NO_PRICE),
            Note.where(needs_low_rate, Remark.NEEDS_LOW_COMMISSION, highest, BASE_COMMISSION),
        ]

    def _worst_end(self, estimates: Estimates) -> Floats:
        return np.where(self.offer.bet.laid, estimates.high, estimates.low)

    def _is_value(self, bet: Bet[Floats]) -> Flags:
        holds: Flags = is_positive(bet.ev(self._worst_end(self.forecast.fair)))
        return holds & self._can_be_value

    @cached_property
    def _has_started(self) -> Flags:
        return timing_of(self.forecast.fixtures).has_started & ~self.forecast.in_play

    @cached_property
    def _is_off(self) -> Flags:
        return self.forecast.fixtures.filled(IS_OFF) & ~self.forecast.in_play

    @property
    def _is_trusted(self) -> Flags:
        return self.forecast.trusted & ~self._has_started & ~self._is_off

    @cached_property
    def _is_fresh(self) -> Flags:
        return self.forecast.market.is_as_fresh_as(self.offer.price)

    @property
    def _can_be_value(self) -> Flags:
        return self._is_trusted & self._is_fresh & ~self.offer.is_outdated

    @cached_property
    def _is_faulty(self) -> Flags:
        """Where the match's odds disagree with each other."""
        is_faulty = np.zeros(len(self.ev), bool)
        for note in self.forecast.disagreements:
            is_faulty[note.rows] = True
        return is_faulty

    @cached_property
    def _suspect(self) -> Flags:
        """A price far beyond the market, odds that disagree, or a bet that cannot lose."""
        market, offer = self.forecast.market, self.offer
        too_good = market.is_suspect(self.offer.bet.price)
        fair, in_play = self.forecast.fair, self.forecast.in_play
        is_over: Flags = in_play & (fair.standard_error == 0) & is_positive(self.ev)
        return (too_good & ~in_play) | (offer.back > offer.lay) | is_over | self._is_faulty

    def _price_needed(self, bet: Bet[Floats], chance: Floats) -> Floats:
        """The first price to ask for at which EV is positive, from a chance before any offer.

        It must cover the news in today's price, and the news that it would itself carry.
        """
        forecast, market = self.forecast, self.forecast.market
        plain, before = bet.break_even(_uncertain(chance)), forecast.before_offers.probability
        length = market.length(plain)
        today = length + np.where((against := market.against(before)) > 0, against, -np.inf)
        longer = np.maximum(market.news(before).to_cover(length), today) - length
        needed = 1 + (plain - 1) * np.exp(self.offer.sign * longer)
        asked = self._to_ask(np.where(forecast.is_price_adjusted, needed, plain))
        is_out_of_reach = market.is_suspect(asked) | market.is_the_offer
        return np.where(forecast.is_price_adjusted & is_out_of_reach, np.nan, asked)

    def _to_ask(self, limits: Floats) -> Floats:
        # The rungs are whole hundredths, so limits within one hundredth share an answer.
        laid, hundredths = self.offer.sign < 0, np.round(limits * 100, 7)
        rounded, asked = np.where(laid, np.ceil(hundredths), np.floor(hundredths)), limits.copy()
        is_handicap = kind_of_bet(self.forecast.target.subject) == "handicap"
        for kind, rows in groups(laid + 2 * self.offer.on_exchange):
            side, on_exchange = get_args(Side)[kind % 2], kind > 1
            distinct, place = np.unique(rounded[rows] / 100, return_inverse=True)
            prices = [
                price_to_ask(limit, side, on_exchange, is_handicap) for limit in distinct.tolist()
            ]
            asked[rows] = np.array(prices)[place]
        return asked


def _uncertain(probability: Floats) -> Floats:
    """A share of 0 or 1 has no break-even price."""
    return np.where((probability > 0) & (probability < 1), probability, np.nan)


def odds_to_type(selection: str) -> str:
    """The options that give a fresh market for a selection."""
    group = group_of(selection)
    if group in (RESULT, HANDICAPS):
        return f"three prices with {option('odds')}"
    names = ("btts_odds", "no_btts_odds") if group == "btts" else ("over_odds", "under_odds")
    return listed(map(option, names))
