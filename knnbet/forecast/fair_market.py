"""The fair market for one selection: every price as a reading of its chance.

A reading's error is its book's own noise, and however far the market may have moved since it was
seen. Readings count by their precision, on the logit scale.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, first_known
from knnbet.betting.margin import expit, logit, middle_if_tight
from knnbet.betting.news import (
    BOOKMAKER_NOISE,
    Evidence,
    News,
    market_noise,
    move_to_come,
    share_of_correction,
)
from knnbet.betting.payoffs import fair_by_result, is_settled_by_result
from knnbet.betting.record import Z95
from knnbet.betting.selections import opposite
from knnbet.features import markets
from knnbet.forecast import bias
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.offer import Offer
from knnbet.matches.books import OWN, RESULT_MARKET
from knnbet.matches.table import Fixtures, History
from knnbet.matches.timing import FRESH_FOR, Timing, timing_of

# A price this far from the market, beyond twice its usual move, is likelier a typo than news.
_SUSPECT_GAP = 0.3
_BEST_BOOST = 2  # Times the fair price.
_WIDEST_MARGIN = 0.3  # What a bookmaker takes from one side of two.
_EXCHANGE_SPREAD = 0.02  # How much shorter than the fair price an exchange's usually is.
_PAIR_PRECISION = 4  # A tight pair is worth this many of the bookmakers' markets.
_EXCHANGE_TOTAL = 1.01  # What its prices to back usually add up to.


@dataclass(frozen=True)
class Implied:
    """What a match's scorelines say of a selection, or NaN, with its error on the logit scale.

    `selections` has the rows in which it is each one, since a handicap's line can vary.
    """

    probability: Floats
    error: Floats
    selections: Mapping[str, Flags]


@dataclass(frozen=True)
class FairMarket:
    """What the prices say of one selection in each fixture.

    With `uses_handicaps`, the lines of half a goal or less count towards the result.
    """

    history: History
    fixtures: Fixtures
    selection: str | None
    offer: Offer
    uses_handicaps: bool = False
    implied: Implied | None = None

    @cached_property
    def probability(self) -> Floats:
        """From whole markets; failing those the scorelines, and then a lone price."""
        return first_known(self._firm, self._quote.fair, self._of_offer)

    @cached_property
    def of_whole_markets(self) -> Floats:
        return self.by_results.probability

    @cached_property
    def by_results(self) -> bias.Corrected:
        """The whole markets, as earlier results correct them."""
        return bias.corrected(self.history, self.fixtures, self.selection or "", self._weighed)

    @cached_property
    def as_priced(self) -> Floats:
        """The probability before that correction, to set beside other prices."""
        return first_known(self._weighed, self.probability)

    @cached_property
    def as_feature(self) -> Floats:
        """The same as earlier matches are known by it: lone odds keep their margin."""
        return np.where(self.lone & self._quote.lone, self._quote.probability, self.as_priced)

    @cached_property
    def _weighed(self) -> Floats:
        """The selection's own books and an exchange's tight pair, each by its precision."""
        books, pair = markets.whole(self.fixtures, self.selection or ""), self._pair
        if not self.has_pair:
            return books
        then, paired = (self._to_come(at) for at in (self._books_seen, self.offer.pair_seen))
        now = np.fmin(then, paired)
        books_error = market_noise(now) + then - now
        pair_error = market_noise(now) / _PAIR_PRECISION + paired - now
        of_books = pair_error / (books_error + pair_error)
        both = expit(of_books * logit(books) + (1 - of_books) * logit(pair))
        return first_known(both, books, pair)

    @cached_property
    def handicap_lean(self) -> Floats:
        """What a handicap of half a goal or less adds to the probability of a home or away win."""
        if not self.uses_handicaps or self.selection not in ("home", "away"):
            return np.zeros(len(self.fixtures))
        lean = markets.handicap_lean(self.fixtures)
        return lean if self.selection == "home" else -lean

    @cached_property
    def of_prices(self) -> Floats:
        """The probability, wherever it comes from prices and not from the scorelines."""
        return np.where(self._by_scorelines, np.nan, self.probability)

    @cached_property
    def lone(self) -> Flags:
        """Where there was no whole market, and a price less the usual margin had to serve."""
        return np.isnan(self._firm) & ~np.isnan(self.probability)

    @cached_property
    def is_the_offer(self) -> Flags:
        """Where nothing is known but the price on offer, which can then never look generous."""
        return self.lone & np.isnan(self._quote.probability)

    @property
    def has_pair(self) -> bool:
        """Whether any fixture has a tight pair of prices to back and to lay."""
        return not np.isnan(self._pair).all()

    @cached_property
    def seen(self) -> Floats:
        """When the newest whole market was seen, or failing that the lone price."""
        seen = np.fmax(self._books_seen, np.where(self._pair > 0, self.offer.pair_seen, np.nan))
        return np.where(self.is_the_offer | np.isnan(seen), self._timing.moment, seen)

    @property
    def is_late(self) -> Flags:
        return self._timing.kickoff - self.seen <= FRESH_FOR

    @cached_property
    def share_of_correction(self) -> Floats:
        """How much of the neighbours' usual move was still to come when the market was seen."""
        share = share_of_correction(self._timing.hours_left(self.seen))
        return np.where(self.is_the_offer, 0, share)

    def is_as_fresh_as(self, price: Floats) -> Flags:
        """Whether value can be told at a price. A longer one than was listed may know more."""
        offer = self.offer
        seen = np.where(self.length(price) <= self.length(offer.price), offer.seen, np.nan)
        is_fresh = np.fmin(seen, self._timing.moment) - self.seen <= FRESH_FOR
        is_no_longer: Flags = self.length(price) <= self.length(offer.as_listed)
        return is_fresh | is_no_longer | offer.is_boosted

    @property
    def contradicted(self) -> Flags:
        """Where either side's lone price is shorter than the scorelines and any margin allow."""
        other = opposite(self.selection or "")
        if self.implied is None or other is None:
            return np.zeros(len(self.fixtures), bool)
        own, others = (markets.prices(self.fixtures, OWN, s or "") for s in (self.selection, other))
        gap = np.fmax(
            -np.log(own - 1) - logit(self.probability), logit(self.probability) - np.log(others - 1)
        )
        return self._by_scorelines & (gap > _WIDEST_MARGIN)

    def length(self, price: Floats) -> Floats:
        return self.offer.sign * np.log(price - 1)

    def is_suspect(self, price: Floats) -> Flags:
        """Whether a price is too good to be true, by the market or by the match's other odds."""
        chance = self.offer.sign * logit(self.probability)
        if self.implied:
            chance = np.fmax(chance, self.offer.sign * logit(self.implied.probability))
        is_far: Flags = self.length(price) + chance > self._widest_gap
        return is_far & ~(self.offer.is_boosted & (price * self.probability <= _BEST_BOOST))

    def news(self, forecast: Floats) -> News:
        """What any price would say beside a forecast, part of whose move is due by now."""
        offer, evidence = self.offer, self._evidence
        due = evidence.moved / np.where(evidence.to_come > 0, evidence.to_come, 1)
        foreseen = logit(np.clip(forecast, 1e-9, 1 - 1e-9)) - logit(self.probability)
        expected = logit(self.as_priced) + due * foreseen
        # A price that is longer than the exchange's to lay is not that exchange's.
        on_exchange = offer.on_exchange & ~((offer.price > offer.lay) & (self._pair > 0))
        usual = -offer.sign * expected - np.where(on_exchange, _EXCHANGE_SPREAD, self._margin)
        news = News.of(evidence, usual, on_exchange, self.length(offer.as_listed))
        counts = ~self.is_the_offer & ~offer.is_boosted
        return news._replace(weight=news.weight * counts, extra=news.extra * counts)

    def against(self, forecast: Floats) -> Floats:
        """How far the prices on offer move a forecast against the bet. A typo moves nothing.

        An exchange's price is news even if it is not taken. In a tight pair it is the market.
        """
        offer, news = self.offer, self.news(forecast)
        length = self.length(offer.price)
        is_typo = self.is_suspect(offer.price) | (news.usual - length > self._widest_gap)
        against: Floats = np.where(is_typo, 0, np.nan_to_num(news.in_price(length)))
        loose = np.where(self._pair > 0, np.nan, np.where(offer.bet.laid, offer.lay, offer.back))
        if np.isnan(loose).all():
            return against
        usual = -offer.sign * logit(self.as_priced) - _EXCHANGE_SPREAD
        other = News.of(self._evidence, usual, loose > 0, np.nan * loose).in_price(
            self.length(loose)
        )
        is_news = (other > 0) & ~self.is_suspect(loose) & ~self.is_the_offer
        return np.where(is_news, np.maximum(against, other), against)

    def widened(self, estimates: Estimates, rows: Flags) -> Estimates:
        """Some rows of a forecast, less sure for a lone price and for any move that it misses."""
        news, probability = self.news(estimates.probability), estimates.probability
        is_heard = ~np.isnan(self.offer.price)
        missed = self._evidence.moved * (1 - is_heard * (news.weight + news.extra))
        added = np.sqrt(missed + BOOKMAKER_NOISE * self.lone)
        at = np.flatnonzero(rows & (added > 0) & (estimates.standard_error > 0))
        if not len(at):
            return estimates
        error, low, high = (x.copy() for x in estimates[1:4])
        chance, middle = probability[at], logit(probability[at])
        error[at] = np.hypot(error[at], added[at] * chance * (1 - chance))
        for end, way in ((low, -1), (high, 1)):
            reach = logit(np.clip(end[at], 1e-12, 1 - 1e-12)) - middle
            end[at] = expit(middle + way * np.hypot(reach, Z95 * added[at]))
        return estimates._replace(standard_error=error, low=low, high=high)

    def applied_to(self, estimates: Estimates, rows: Flags) -> Estimates:
        """Some rows of a forecast, moved by the prices on offer."""
        shift = -self.offer.sign * self.against(estimates.probability)
        at = np.flatnonzero(rows & (shift != 0))
        figures = {name: getattr(estimates, name).copy() for name in ("probability", "low", "high")}
        for figure in figures.values():
            figure[at] = expit(logit(figure[at]) + shift[at])
        return estimates._replace(**figures)

    @property
    def _timing(self) -> Timing:
        return timing_of(self.fixtures)

    def _to_come(self, moments: Floats) -> Floats:
        return move_to_come(self._timing.hours_left(moments))

    @cached_property
    def _evidence(self) -> Evidence:
        to_come = self._to_come(self.seen)
        moved = np.maximum(to_come - self._to_come(self._timing.moment), 0)
        guessed = np.where(self._by_scorelines, self.implied.error**2 if self.implied else 0, 0.0)
        return Evidence(to_come, moved, guessed)

    @property
    def _widest_gap(self) -> Floats:
        widest: Floats = _SUSPECT_GAP + 2 * np.sqrt(self._evidence.moved)
        return widest

    @cached_property
    def _margin(self) -> Floats:
        """How much shorter than the fair price a bookmaker's usually is, for this selection."""
        listed = np.where(self._quote.books > 0, 1 / self._quote.price, np.nan)
        usual = first_known(listed, self.as_priced ** (1 / markets.USUAL_TOTAL))
        margin: Floats = np.maximum(logit(usual) - logit(self.as_priced), _EXCHANGE_SPREAD)
        return margin

    @cached_property
    def _quote(self) -> markets.Quote:
        return markets.quote(self.fixtures, self.selection or "")

    @cached_property
    def _books_seen(self) -> Floats:
        return self._timing.seen(self.selection or "")

    @cached_property
    def _before_kickoff(self) -> Flags:
        """Where the prices on offer are for a pre-match market. In play they say nothing of it."""
        return ~self.fixtures.filled("minute") & (self.selection is not None)

    @cached_property
    def _pair(self) -> Floats:
        middle = middle_if_tight(self.offer.back, self.offer.lay)
        return np.where(self._before_kickoff, middle, np.nan)

    @cached_property
    def _firm(self) -> Floats:
        if self.implied is None:
            return self.of_whole_markets
        return first_known(self._of_result, self.of_whole_markets, self.implied.probability)

    @cached_property
    def _by_scorelines(self) -> Flags:
        if self.implied is None:
            return np.zeros(len(self.fixtures), bool)
        return np.isnan(self._of_result) & np.isnan(self.of_whole_markets) & ~np.isnan(self._firm)

    @cached_property
    def _of_result(self) -> Floats:
        """For a bet that the result settles, what the market on the result says of it."""
        fair, none = np.full(len(self.fixtures), np.nan), Offer.none(len(self.fixtures))
        outcomes = [FairMarket(self.history, self.fixtures, pick, none) for pick in RESULT_MARKET]
        for selection, rows in self.implied.selections.items() if self.implied else ():
            if is_settled_by_result(selection):
                chances = [outcome.probability[rows] for outcome in outcomes]
                fair[rows] = fair_by_result(selection, *chances)
        return np.where(self._before_kickoff, fair, np.nan)

    @property
    def _of_offer(self) -> Floats:
        """The middle of a wide pair, or else one price less its usual margin."""
        offer = self.offer
        middle = np.where(offer.back <= offer.lay, (1 / offer.back + 1 / offer.lay) / 2, np.nan)
        total = np.where(offer.on_exchange, _EXCHANGE_TOTAL, markets.USUAL_TOTAL)
        backed = 1 / np.array([offer.price * total, offer.back * _EXCHANGE_TOTAL])
        laid = 1 - (1 - 1 / np.array([offer.price, offer.lay])) / _EXCHANGE_TOTAL
        own = np.where(offer.bet.laid, laid[0], backed[0])
        return np.where(self._before_kickoff, first_known(middle, own, backed[1], laid[1]), np.nan)
