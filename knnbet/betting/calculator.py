"""The value of one bet from a probability that the user supplies."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, overload

from knnbet.betting import odds, record
from knnbet.betting.ladder import price_to_ask
from knnbet.betting.value import NO_VALUE, UNPROVEN, Bet, Side, is_positive
from knnbet.errors import UsageError
from knnbet.messages import option

if TYPE_CHECKING:
    import pandas as pd

MOST_NEIGHBOURS = 1_000_000
_ROUNDING = 1e-12


@dataclass(frozen=True)
class ExpectedValue:
    """What a bet is worth. `ev` is per unit of the backer's stake, after commission."""

    side: Side
    probability: float
    push: float
    standard_error: float | None
    low: float | None
    high: float | None
    neighbours: int | None
    wins: int | None
    chance_if_fair: float | None
    price: float
    commission: float
    stake: float
    liability: float
    ev: float
    expected_profit: float
    expected_profit_before_commission: float
    break_even: float | None
    ask_price: float | None
    verdict: str

    def __repr__(self) -> str:
        bet = f"{self.side}ing a {self.probability:.1%} chance at {self.price:g}"
        return f"<ExpectedValue of {bet}: {self.ev:+.1%}, {self.verdict}>"


@overload
def expected_value(
    probability: float | str | None = None,
    price: float | str | None = None,
    **terms: float | str | None,
) -> ExpectedValue: ...
@overload
def expected_value(probability: Any = None, price: Any = None, **terms: Any) -> "pd.DataFrame": ...
def expected_value(  # type: ignore[misc]
    probability: Any = None,
    price: Any = None,
    *,
    stake: Any = 1,
    commission: Any = None,
    side: Any = "back",
    neighbours: Any = None,
    wins: Any = None,
    push: Any = 0,
) -> "ExpectedValue | pd.DataFrame":
    """Value a bet from a probability, or from a record of `wins` in `neighbours` matches.

    `push` is the share of the stake that is returned, on a whole or a quarter line.
    The verdict is `unproven` at best, since nothing ties the probability to a market.

    If any argument is an array or a Series, the result is a DataFrame with a row for each bet.
    """
    terms = probability, price, stake, commission, side, neighbours, wins, push
    if any(isinstance(term, Iterable) and not isinstance(term, str) for term in terms):
        return _values_of_many(terms)
    return _value_of_one(*terms)


def _values_of_many(terms: Sequence[Any]) -> "pd.DataFrame":
    """Series are aligned by their index. A bet with a missing figure gets a blank row."""
    import pandas as pd

    try:
        bets = pd.DataFrame(dict(enumerate(terms)))
    except ValueError as error:
        raise UsageError(f"the arrays must be flat and of one length: {error}") from error
    has_gap = bets.loc[:, [term is not None for term in terms]].isna().any(axis=1)
    rows = []
    for (label, *bet), is_blank in zip(bets.itertuples(), has_gap, strict=True):
        try:
            rows.append({} if is_blank else vars(_value_of_one(*bet)))
        except UsageError as error:
            raise UsageError(f"row {label}: {error}") from error
    names = [field.name for field in fields(ExpectedValue)]
    numbers = dict.fromkeys(set(names) - {"side", "verdict"}, float)
    return pd.DataFrame(rows, bets.index, names).astype(numbers)


def _value_of_one(
    probability: float | str | None,
    price: float | str | None,
    stake: float | str,
    commission: float | str | None,
    side: Side,
    neighbours: int | None,
    wins: int | None,
    push: float | str,
) -> ExpectedValue:
    if price is None:
        raise UsageError(f"there is no price to value. Give {option('price')}")
    if side not in ("back", "lay"):
        raise UsageError(f"{option('side')} must be back or lay, not {side}")
    p = _probability(probability, neighbours, wins)
    returned = odds.parse_share(push, option("push"))
    if p + returned > 1 + _ROUNDING:
        raise UsageError(f"the probability and {option('push')} add up to over 100%. Lower one")
    fair = min(p / (1 - returned), 1)
    rate, _ = odds.commission_of(commission).rate()
    bet = Bet(side, odds.parse_price(price), rate)
    amount = odds.parse_amount(stake, option("stake"))
    if neighbours and wins is None and math.isclose(p * neighbours, round(p * neighbours)):
        wins = round(p * neighbours)
    low, high = record.wilson_interval(p, neighbours) if neighbours else (None, None)
    break_even = bet.break_even(fair) if 0 < fair < 1 else math.nan
    ask = price_to_ask(break_even, side, on_exchange=rate > 0)
    return ExpectedValue(
        side=side,
        probability=p,
        push=returned,
        standard_error=record.standard_error(p, neighbours) if neighbours else None,
        low=low,
        high=high,
        neighbours=neighbours,
        wins=wins,
        chance_if_fair=record.chance_if_fair(int(wins), int(neighbours), bet.price, side)
        if neighbours and wins is not None and not returned
        else None,
        price=bet.price,
        commission=rate,
        stake=amount,
        liability=amount * bet.liability,
        ev=bet.ev(p, returned),
        expected_profit=amount * bet.ev(p, returned),
        expected_profit_before_commission=amount * Bet(side, bet.price, 0.0).ev(p, returned),
        break_even=None if math.isnan(break_even) else break_even,
        ask_price=None if math.isnan(ask) else ask,
        verdict=UNPROVEN if is_positive(bet.ev(p, returned)) else NO_VALUE,
    )


def _probability(typed: float | str | None, neighbours: int | None, wins: int | None) -> float:
    as_probability, as_wins, as_neighbours = map(option, ("probability", "wins", "neighbours"))
    if neighbours is not None and not 1 <= neighbours <= MOST_NEIGHBOURS:
        raise UsageError(f"{as_neighbours} must be from 1 to {MOST_NEIGHBOURS:,}, not {neighbours}")
    if typed is not None and wins is None:
        return odds.parse_share(typed, as_probability)
    if typed is not None or wins is None or neighbours is None:
        raise UsageError(
            f"give either {as_probability}, or a record as {as_wins} with {as_neighbours}"
        )
    if not 0 <= wins <= neighbours:
        raise UsageError(f"{as_wins} must be from 0 to {as_neighbours} ({neighbours}), not {wins}")
    return wins / neighbours
