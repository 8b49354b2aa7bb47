"""What a generous price says about the chances, and so how generous a price has to be.

Everything here is on the logit scale, where a price's generosity is how far it beats the market.
"""

from typing import NamedTuple

import numpy as np

from knnbet.arrays import Floats

_USUAL_SPREAD = 0.02  # A price that knows nothing new is this much meaner than the fair one.


class News(NamedTuple):
    """The `share` of a price's generosity that is news and not luck, up to the `most` it can be."""

    share: Floats
    most: Floats

    def in_price(self, generosity: Floats) -> Floats:
        """How far a price moves the chances against the bet."""
        return np.minimum(self.share * _surprise(generosity), self.most)

    def to_cover(self, generosity: Floats) -> Floats:
        """How much more generous than this a price must be, to make up for its own news."""
        return np.minimum(self.share / (1 - self.share) * _surprise(generosity), self.most)


def _surprise(generosity: Floats) -> Floats:
    surprise: Floats = np.fmax(generosity + _USUAL_SPREAD, 0)
    return surprise
