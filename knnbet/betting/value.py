"""What a bet is worth. Plain arithmetic, so that it serves one bet or an array of them."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

if TYPE_CHECKING:
    from knnbet.arrays import Floats

Side = Literal["back", "lay"]
Number = TypeVar("Number", float, "Floats")

#: The rate that is assumed of an exchange, and the higher one that many of its customers pay.
EXCHANGE_COMMISSION, BASE_COMMISSION = 0.02, 0.05
NO_VALUE, UNPROVEN, VALUE, CHECK_PRICE = "no value", "unproven", "value", "check price"
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Bet(Generic[Number]):
    """One unit of the backer's stake at a decimal price. Commission is charged on winnings."""

    side: Side
    price: Number
    commission: Number

    @property
    def gain(self) -> Number:
        """The profit if the bet wins."""
        return (self.price - 1 if self.side == "back" else 1) * (1 - self.commission)

    @property
    def liability(self) -> Number:
        """The loss if it does not."""
        loss: Number = (
            choose(self.price > 1, 1.0, math.nan) if self.side == "back" else self.price - 1
        )
        return loss

    @property
    def fair_chance(self) -> Number:
        """The chance of winning the bet at which it breaks even."""
        return self.liability / (self.gain + self.liability)

    def chance(self, probability: Number) -> Number:
        """The chance that the bet wins, given the probability of the outcome."""
        return probability if self.side == "back" else 1 - probability

    def ev(self, probability: Number, push: Number | float = 0.0) -> Number:
        """`probability` and `push` are the shares of a backer's stake that win and come back."""
        against = 1 - probability - push
        won, lost = (probability, against) if self.side == "back" else (against, probability)
        return won * self.gain - lost * self.liability

    def break_even(self, probability: Number) -> Number:
        """The price at which EV would be zero. Here and below, pushes are left out of the count."""
        kept = 1 - self.commission
        against = (1 - probability) / probability
        return 1 + (against / kept if self.side == "back" else against * kept)

    def highest_commission(self, probability: Number) -> Number:
        """The rate at which the expected value would be zero."""
        chance, free = self.chance(probability), replace(self, commission=0 * self.commission)
        return 1 - (1 - chance) * self.liability / (chance * free.gain)

    def kelly(self, probability: Number) -> Number:
        """The share of a bankroll to put at risk for the fastest expected growth."""
        return self.ev(probability) / self.gain


def is_positive(ev: Any) -> Any:
    """Whether an EV is above zero by more than rounding."""
    return ev > _ROUNDING


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`numpy.where`, except that a single bet does without numpy."""
    if isinstance(condition, bool):
        return if_true if condition else if_false
    import numpy as np

    return np.where(condition, if_true, if_false)
