"""The prices that can be asked for."""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise

from knnbet.betting.value import Side

# In hundredths: each band's upper end and its step.
_BANDS = (
    (100, 0), (200, 1), (300, 2), (400, 5), (600, 10), (1_000, 20),
    (2_000, 50), (3_000, 100), (5_000, 200), (10_000, 500), (100_000, 1_000),
)  # fmt: skip
_FINEST_LADDER = range(101, 100_001)
USUAL_LADDER = tuple(
    hundredths
    for (start, _), (end, step) in pairwise(_BANDS)
    for hundredths in range(start + step, end + 1, step)
)


def price_to_ask(limit: float, side: Side, on_exchange: bool, is_handicap: bool = False) -> float:
    """The first price strictly on the bettor's side of `limit`, or NaN if there is none.

    An exchange takes only the prices on its ladder. A bookmaker's go up in hundredths, and so do
    those of Betfair's Asian handicaps.
    """
    if not math.isfinite(limit):
        return math.nan
    limit = round(limit, 9)
    if side == "back" and not on_exchange:
        return (math.floor(round(limit * 100, 7)) + 1) / 100
    ladder = _FINEST_LADDER if is_handicap else USUAL_LADDER
    hundredths = round(limit * 100, 7)
    if side == "back":
        rung = bisect_right(ladder, hundredths)
    else:
        rung = bisect_left(ladder, hundredths) - 1
    return ladder[rung] / 100 if 0 <= rung < len(ladder) else math.nan
