"""What a bet is worth. Plain arithmetic, so that it serves one bet or an array of them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

if TYPE_CHECKING:
    from knnbet.arrays import Floats

Side = Literal["back", "lay"]
Number = TypeVar("Number", float, "Floats")

EXCHANGE_COMMISSION = 0.02
VERDICTS = NO_VALUE, UNPROVEN, VALUE, CHECK_PRICE = "no value", "unproven", "value", "check price"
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
        one = self.price**0  # In the price's own shape, without importing numpy.
        return one if self.side == "back" else self.price - 1

    @property
    def fair_chance(self) -> Number:
        """The chance of winning the bet at which it breaks even."""
        return self.liability / (self.gain + self.liability)

    def chance(self, probability: Number) -> Number:
        """The chance that the bet wins, given the probability of the outcome."""
        return probability if self.side == "back" else 1 - probability

    def ev(self, probability: Number) -> Number:
        chance = self.chance(probability)
        return chance * self.gain - (1 - chance) * self.liability

    def break_even(self, probability: Number) -> Number:
        """The price at which the expected value would be zero."""
        kept = 1 - self.commission
        against = (1 - probability) / probability
        return 1 + (against / kept if self.side == "back" else against * kept)

    def kelly(self, probability: Number) -> Number:
        """The share of a bankroll to put at risk for the fastest expected growth."""
        return self.ev(probability) / self.gain


def verdict_index(ev: Any, worst_ev: Any, trusted: Any, suspect: Any) -> Any:
    """The place in VERDICTS that a bet earns.

    `worst_ev` is the EV at the unfavourable end of the interval, `trusted` says whether the
    forecast is of a kind that can earn `value`, and `suspect` whether the price looks wrong.
    """
    earned = (ev > _ROUNDING) * (1 + ((worst_ev > _ROUNDING) & trusted))
    return earned + suspect * (VERDICTS.index(CHECK_PRICE) - earned)
