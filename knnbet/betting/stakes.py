"""How much to stake."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.value import Bet


@dataclass(frozen=True)
class Staking:
    """Fractional Kelly. The caps are shares of the bankroll, and bound the money at risk."""

    bankroll: float
    kelly: float = 0.25
    max_bet: float = 0.02
    max_day: float = 0.10
    min_stake: float = 1.0

    def stakes(self, bet: Bet[Floats], probability: Floats, chosen: Flags, days: Ints) -> Floats:
        """The backer's stake on each bet, rounded down to a hundredth; 0 unless it is chosen."""
        risk = np.where(chosen, np.minimum(self.kelly * bet.kelly(probability), self.max_bet), 0)
        day = np.unique(days, return_inverse=True)[1]
        risk *= self.max_day / np.maximum(np.bincount(day, risk)[day], self.max_day)
        hundredths = np.floor(np.round(100 * self.bankroll * risk / bet.liability, 6))
        return np.where(chosen, hundredths / 100, 0)
