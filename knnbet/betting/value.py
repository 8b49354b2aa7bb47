"""What a bet is worth. Plain arithmetic, so that it serves one bet or an array of them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

if TYPE_CHECKING:
    from knnbet.arrays import Floats, Texts

Side = Literal["back", "lay"]
Number = TypeVar("Number", float, "Floats")

#: The rate that is assumed of an exchange, and the higher one that many of its customers pay.
EXCHANGE_COMMISSION, BASE_COMMISSION = 0.02, 0.05
NO_VALUE, UNPROVEN, VALUE, CHECK_PRICE = "no value", "unproven", "value", "check price"
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Bet(Generic[Number]):
    """One unit of the backer's stake at a decimal price. Commission is charged on winnings."""

    side: "Side | Texts"
    price: Number
    commission: Number

    @cached_property
    def laid(self) -> Any:
        return self.side == "lay"

    @property
    def gain(self) -> Number:
        """The profit if the bet wins."""
        gain: Number = choose(self.laid, 1.0, self.price - 1) * (1 - self.commission)
        return gain

    @property
    def liability(self) -> Number:
        """The loss if it does not."""
        loss: Number = choose(self.laid, self.price - 1, choose(self.price > 1, 1.0, math.nan))
        return loss

    @property
    def fair_chance(self) -> Number:
        """The chance of winning the bet at which it breaks even."""
        return self.liability / (self.gain + self.liability)

    def ev(self, probability: Number, push: Number | float = 0.0) -> Number:
        """`probability` and `push` are the shares of a backer's stake that win and come back."""
        against = 1 - probability - push
        won, lost = choose(self.laid, (against, probability), (probability, against))
        ev: Number = won * self.gain - lost * self.liability
        return ev

    def break_even(self, probability: Number) -> Number:
        """The price at which EV would be zero. Here and below, pushes are left out of the count."""
        kept, against = 1 - self.commission, (1 - probability) / probability
        price: Number = 1 + choose(self.laid, against * kept, against / kept)
        return price

    def highest_commission(self, probability: Number) -> Number:
        """The rate at which the expected value would be zero."""
        chance: Number = choose(self.laid, 1 - probability, probability)
        free = replace(self, commission=0 * self.commission)
        return 1 - (1 - chance) * self.liability / (chance * free.gain)

    def kelly(self, probability: Number) -> Number:
        """The share of a bankroll to put at risk for the fastest expected growth."""
        return self.ev(probability) / self.gain


@dataclass(frozen=True)
class Commission:
    """The rates that the user has given: `typed` with this question, and `usual` once for all.

    A typed rate is an exchange's, unless it is also charged `at_bookmakers`.
    """

    typed: float | None = None
    usual: float | None = None
    at_bookmakers: bool = False

    def rate(self, at_bookmaker: Any = False, stated: Any = math.nan) -> tuple[Any, Any]:
        """The rate on a bet whose own row has `stated` one or NaN, and whether it is assumed.

        A row that states 0 is at a bookmaker, whoever that is.
        """
        if self.typed is not None:
            is_charged = choose(at_bookmaker, self.at_bookmakers, True) & (stated != 0)
            stated = choose(is_charged, self.typed, stated)
        if self.usual is not None:
            stated = choose(at_bookmaker | (stated >= 0), stated, self.usual)
        is_assumed = stated != stated  # NaN, without the need for numpy.
        assumed = choose(at_bookmaker, 0.0, EXCHANGE_COMMISSION)
        return choose(is_assumed, assumed, stated), is_assumed


def is_positive(ev: Any) -> Any:
    """Whether an EV is above zero by more than rounding."""
    return ev > _ROUNDING


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`numpy.where`, except that a single bet does without numpy."""
    if isinstance(condition, bool):
        return if_true if condition else if_false
    import numpy as np

    return np.where(condition, if_true, if_false)
