"""The fair market: every price that is known for a selection, brought together in one place."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.margin import expit, logit
from knnbet.betting.news import News
from knnbet.betting.payoffs import fair_by_result, is_settled_by_result
from knnbet.betting.record import Z95
from knnbet.betting.selections import opposite
from knnbet.features import markets
from knnbet.forecast import bias
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.prices import Offer, Prices
from knnbet.matches.books import OWN, RESULT_MARKET
from knnbet.matches.table import Fixtures, History

# A price that beats the market by more than this on the logit scale is likelier a typo than value.
_SUSPECT_GENEROSITY = 0.3

# A back and a lay price are tight if they are within either of these: as logits, or in probability.
_TIGHT_LOGITS, _TIGHT_POINTS = 0.1, 0.02
# Nothing says whose typed odds are, but a sharp book's add up to between these, and a soft one's to
# more.
_SHARP_FROM, _SOFT_FROM = 1.018, 1.04
_PRICE_ERROR = 0.05  # How far one book's price strays from the truth, on the logit scale.
_MOST_NEWS = 0.95
_WIDEST_MARGIN = 0.3  # What a bookmaker takes from one side of two, on the logit scale.


class Source(IntEnum):
    """Where a market's probability comes from, as far as that bears on what is still to learn."""

    EARLY, SOFT, SHARP, EXCHANGE = range(4)


# The share of a generous price that is news and the most that it can be, for each source of the
# market: in a bookmaker's price, and in an exchange's.
_NEWS = np.array(
    [
        [(0.0, 0.0), (0.7, np.inf)],
        [(0.35, 0.005), (0.3, np.inf)],
        [(0.0, 0.0), (0.2, 0.008)],
        [(0.5, 0.025), (0.5, np.inf)],
    ]
)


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
    prices: Prices
    uses_handicaps: bool = False
    implied: Implied | None = None

    @cached_property
    def probability(self) -> Floats:
        """From whole markets; failing those the scorelines, a wide pair and then a lone price."""
        return _first_known(self._firm, self._quote.probability, self._of_offer)

    @cached_property
    def of_whole_markets(self) -> Floats:
        """From the selection's own books and exchange, corrected by earlier results."""
        return self.by_results.probability

    @cached_property
    def by_results(self) -> bias.Corrected:
        return bias.corrected(self.history, self.fixtures, self.selection or "", self._blended)

    @cached_property
    def as_priced(self) -> Floats:
        """The probability before results correct it, which is what earlier matches are known by."""
        return _first_known(self._blended, self.probability)

    @cached_property
    def _blended(self) -> Floats:
        return markets.blend(self._quote.books, self._exchange)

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
        """Where there was no whole market, and a price had to be read as fair."""
        return np.isnan(self._firm) & ~np.isnan(self.probability)

    @cached_property
    def is_the_offer(self) -> Flags:
        """Where nothing is known but the price on offer, which can then never look generous."""
        return self.lone & np.isnan(self._quote.probability)

    @cached_property
    def late(self) -> Flags:
        return markets.is_late(self.fixtures)

    @cached_property
    def overtaken(self) -> Flags:
        """Where a price at kick-off is set against older odds, which it knows more than."""
        own, result = (
            markets.is_outdated(self.fixtures, OWN, pick) for pick in (self.selection or "", "home")
        )
        is_older = ~self.late | np.where(np.isnan(self.of_whole_markets), result, own)
        return self.prices.taken.at_kickoff & is_older & ~np.isnan(self.prices.taken.price)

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

    @property
    def follows_the_offer(self) -> Flags:
        """Where a better price would be a new market, so that there is no price to ask for."""
        at_the_exchange = self.prices.taken.on_exchange & ~np.isnan(self._exchange)
        return self.is_the_offer | self.overtaken | (self.late & at_the_exchange)

    @cached_property
    def has_error_to_correct(self) -> Flags:
        """Late odds from a sharp book or an exchange are as good as any."""
        return np.isin(self.source, (Source.EARLY, Source.SOFT))

    @cached_property
    def source(self) -> Ints:
        if self.implied is None:
            return self._own_source
        return np.where(np.isnan(self.of_whole_markets), self._outcomes[0].source, self._own_source)

    @property
    def _own_source(self) -> Ints:
        total = self._quote.total
        cases = {
            Source.EARLY: ~self.late,
            Source.EXCHANGE: ~np.isnan(self._exchange) | (total < _SHARP_FROM),
            Source.SHARP: self._quote.is_sharp | (total < _SOFT_FROM),
        }
        return np.select(list(cases.values()), list(cases), Source.SOFT)

    @property
    def has_pair(self) -> bool:
        """Whether any fixture has a tight pair of prices to back and to lay."""
        return bool(self._is_tight.any())

    @property
    def sign(self) -> int:
        """1 if a higher probability is better for the bet, and -1 if it is worse."""
        return 1 if self.prices.side == "back" else -1

    def generosity(self, price: Floats) -> Floats:
        """How far a price beats the market, on the logit scale."""
        return self.sign * (np.log(price - 1) + logit(self.probability))

    def is_suspect(self, price: Floats) -> Flags:
        """Whether a price is too good to be true, by the market or by the match's other odds."""
        generosity = self.generosity(price)
        if self.implied:
            by_scorelines = self.sign * (np.log(price - 1) + logit(self.implied.probability))
            generosity = np.fmax(generosity, by_scorelines)
        return generosity > _SUSPECT_GENEROSITY

    def news(self, offer: Offer) -> News:
        share, most = _NEWS[self.source, offer.on_exchange.astype(int)].T
        if self.implied:  # The less sure the scorelines are, the more a price has to say.
            variance = np.where(self._by_scorelines, self.implied.error**2, 0)
            share = np.maximum(
                share, np.minimum(variance / (variance + _PRICE_ERROR**2), _MOST_NEWS)
            )
            most = np.where(self._by_scorelines, np.inf, most)
        return News(np.where(self.is_the_offer, 0, share), most)

    @cached_property
    def shift(self) -> Floats:
        """How far the prices on offer move the chances. A suspect price moves nothing."""
        against = np.zeros(len(self.fixtures))
        for offer in (*self.prices.offered, self._loose_exchange_price):
            news = self.news(offer).in_price(self.generosity(offer.price))
            against = np.maximum(against, np.where(self.is_suspect(offer.price), 0, news))
        return -self.sign * against

    @property
    def _loose_exchange_price(self) -> Offer:
        """An exchange's price is news even if it is not taken. In a tight pair it is the market."""
        price = self.prices.back if self.prices.side == "back" else self.prices.lay
        everywhere = np.ones(len(self.fixtures), bool)
        return Offer(np.where(self._is_tight, np.nan, price), everywhere, ~everywhere)

    def _with_news(self, probability: Floats, rows: Flags) -> Floats:
        """A forecast's probability, or an end of its interval, once some rows' offers are heard."""
        moved, shifts = probability.copy(), rows & (self.shift != 0)
        moved[shifts] = expit(logit(probability[shifts]) + self.shift[shifts])
        return moved

    def applied_to(self, estimates: Estimates, rows: Flags) -> Estimates:
        """Some rows of a forecast, moved by the prices on offer and held within the market."""
        probability, low, high = (
            self._with_news(figure, rows)
            for figure in (estimates.probability, estimates.low, estimates.high)
        )
        held = np.where(rows, np.clip(probability, *self._bounds), probability)
        low, high = np.where(rows, [np.minimum(low, held), np.maximum(high, held)], [low, high])
        error, was_held = estimates.standard_error, abs(held - probability) > 0
        error = np.where(was_held, np.maximum(error, (high - low) / (2 * Z95)), error)
        return estimates._replace(probability=held, standard_error=error, low=low, high=high)

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        """The probabilities between which a market whose move is over does not beat itself."""
        quote, prices, taken = self._quote, self.prices, self.prices.taken
        has_exchange = ~np.isnan(self._exchange)
        on_exchange = np.any([offer.on_exchange for offer in prices.offered], axis=0)
        at_exchange = has_exchange & (on_exchange | np.isnan(quote.books))
        by_pair = self._is_tight & at_exchange
        back = np.select(
            [by_pair, at_exchange, ~has_exchange],
            [prices.back, quote.exchange_price, quote.price],
            np.nan,
        )
        lay = np.where(by_pair, prices.lay, np.nan)
        is_over = self.late | (by_pair & taken.at_kickoff)
        back, lay = (np.where(is_over, price, np.nan) for price in (back, lay))
        own = np.where(self.is_the_offer | self.overtaken, taken.price, np.nan)
        if prices.side == "back":
            back = np.fmax(back, own)
        else:
            lay = np.fmin(lay, own)
        return np.nan_to_num(1 / lay, nan=0), np.nan_to_num(1 / back, nan=1)

    @cached_property
    def _quote(self) -> markets.Quote:
        return markets.quote(self.fixtures, self.selection or "")

    @cached_property
    def _before_kickoff(self) -> Flags:
        """Where the prices on offer are for a pre-match market. In play they say nothing of it."""
        return ~self.fixtures.filled("minute") & (self.selection is not None)

    @cached_property
    def _middle(self) -> Floats:
        back, lay = self.prices.back, self.prices.lay
        return np.where((back <= lay) & self._before_kickoff, (1 / back + 1 / lay) / 2, np.nan)

    @cached_property
    def _is_tight(self) -> Flags:
        backed, laid = 1 / self.prices.back, 1 / self.prices.lay
        close = (logit(backed) - logit(laid) <= _TIGHT_LOGITS) | (backed - laid <= _TIGHT_POINTS)
        return close & ~np.isnan(self._middle)

    @cached_property
    def _exchange(self) -> Floats:
        return np.where(self._is_tight, self._middle, self._quote.exchange)

    @cached_property
    def _firm(self) -> Floats:
        if self.implied is None:
            return self.of_whole_markets
        return _first_known(self._of_result, self.of_whole_markets, self.implied.probability)

    @cached_property
    def _by_scorelines(self) -> Flags:
        if self.implied is None:
            return np.zeros(len(self.fixtures), bool)
        return np.isnan(self._of_result) & np.isnan(self.of_whole_markets) & ~np.isnan(self._firm)

    @cached_property
    def _outcomes(self) -> list["FairMarket"]:
        none = Prices.none(len(self.fixtures))
        return [FairMarket(self.history, self.fixtures, pick, none) for pick in RESULT_MARKET]

    @cached_property
    def _of_result(self) -> Floats:
        """For a bet that the result settles, what the market on the result says of it."""
        fair = np.full(len(self.fixtures), np.nan)
        for selection, rows in self.implied.selections.items() if self.implied else ():
            if is_settled_by_result(selection):
                chances = [outcome.probability[rows] for outcome in self._outcomes]
                fair[rows] = fair_by_result(selection, *chances)
        return np.where(self._before_kickoff, fair, np.nan)

    @property
    def _of_offer(self) -> Floats:
        prices = self.prices
        lone = _first_known(self._middle, 1 / prices.taken.price, 1 / prices.back, 1 / prices.lay)
        return np.where(self._before_kickoff, lone, np.nan)


def _first_known(*choices: Floats) -> Floats:
    return np.select([~np.isnan(choice) for choice in choices], choices, np.nan)
