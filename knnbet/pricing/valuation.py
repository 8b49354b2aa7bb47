"""A forecast set against the price on offer: the EV, the verdict, and the price to ask for."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Table
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.margin import expit, logit
from knnbet.betting.value import VERDICTS, Bet, Side, verdict_index
from knnbet.forecast.engine import Forecasts
from knnbet.pricing.offers import Offers

# All three are on the logit scale, where a price's generosity is how far it beats the market's.
_SUSPECT_GENEROSITY = 0.3
_USUAL_SPREAD = 0.02
_NEWS_SHARE = 0.7


@dataclass(frozen=True)
class Valuation:
    """`market` is NaN in play, where the pre-match odds no longer say what is fair."""

    forecasts: Forecasts
    market: Floats
    offers: Offers

    @property
    def _sign(self) -> int:
        return 1 if self.offers.bet.side == "back" else -1

    @property
    def _worst_end(self) -> str:
        return "low" if self._sign > 0 else "high"

    def _generosity(self, price: Floats) -> Floats:
        return self._sign * (np.log(price - 1) + logit(self.market))

    @property
    def _suspect(self) -> Flags:
        return self._generosity(self.offers.bet.price) > _SUSPECT_GENEROSITY

    @property
    def _heeds_price(self) -> Flags:
        heeds: Flags = self.offers.on_exchange & (self.forecasts.method == "anchored")
        return heeds

    def _after_news(self) -> Table:
        """The forecast after allowing for what a generous exchange price knows.

        Such a price is mostly news that the bookmakers have yet to follow, and only partly luck.
        """
        figures = self.forecasts.figures
        table = {name: figures[name].copy() for name in ("probability", "low", "high")}
        news = _NEWS_SHARE * (self._generosity(self.offers.bet.price) + _USUAL_SPREAD)
        rows = self._heeds_price & ~self._suspect & (news > 0)
        for column in table.values():
            column[rows] = expit(logit(column[rows]) - self._sign * news[rows])
        return table | {"price_shift": table["probability"] - figures["probability"]}

    def table(self) -> Table:
        probabilities = self._after_news()
        bet, probability = self.offers.bet, probabilities["probability"]
        ev = bet.ev(probability)
        worst = bet.ev(probabilities[self._worst_end])
        verdict = np.array(VERDICTS, object)[
            verdict_index(ev, worst, self.forecasts.trusted, self._suspect)
        ]
        verdict[np.isnan(ev)] = ""
        limit = self._price_needed(probabilities, self._worst_end)
        limit[~self.forecasts.trusted] = np.nan
        return {
            **probabilities,
            "price": bet.price,
            "commission": bet.commission,
            "ev": ev,
            "break_even": bet.break_even(_uncertain(probability)),
            "min_price": limit if bet.side == "back" else limit * np.nan,
            "verdict": verdict,
            "book": self.offers.book,
            "ask_price": self._price_needed(probabilities, "probability"),
            **({"max_price": limit} if bet.side == "lay" else {}),
        }

    def _price_needed(self, probabilities: Table, figure: str) -> Floats:
        """The first price to ask for at which EV is positive for this figure of the forecast.

        It must cover the news in today's price, and the news that it would itself carry.
        """
        both = np.array([self.forecasts.figures[figure], probabilities[figure]])
        before_news, needed = self.offers.bet.break_even(_uncertain(both))
        excess = np.maximum(self._generosity(before_news) + _USUAL_SPREAD, 0)
        own_news = excess * _NEWS_SHARE / (1 - _NEWS_SHARE)
        with_own_news = 1 + (before_news - 1) * np.exp(self._sign * own_news)
        harder = self._heeds_price & (self._sign * (with_own_news - needed) > 0)
        asked = self._to_ask(np.where(harder, with_own_news, needed))
        too_good = self.forecasts.trusted & (self._generosity(asked) > _SUSPECT_GENEROSITY)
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


def bet_in(table: Table, side: Side) -> Bet[Floats]:
    return Bet(side, table["price"], table["commission"])
