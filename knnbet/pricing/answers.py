"""The output columns, declared once for a whole sheet and for one match."""

from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

from knnbet.arrays import Floats, Texts
from knnbet.betting.value import Bet, Side

Figure = TypeVar("Figure")
Count = TypeVar("Count")
Text = TypeVar("Text")


@dataclass(frozen=True, kw_only=True)
class Answer(Generic[Figure, Count, Text]):
    """The columns that the manual lists, in their order. Those that default to None may not apply.

    `by_outcome` has the figures of each outcome of the result, under names such as `home_ev`.
    """

    date: Text
    league: Text
    home: Text
    away: Text
    method: Text
    probability: Figure
    standard_error: Figure
    low: Figure
    high: Figure
    neighbours: Count
    wins: Figure
    market: Figure
    price: Figure
    commission: Figure
    ev: Figure
    break_even: Figure
    min_price: Figure
    verdict: Text
    note: Text
    price_shift: Figure
    book: Text
    ask_price: Figure
    max_commission: Figure
    odds_taken: Text
    push: Figure
    max_price: Figure | None = None
    distance: Figure
    selection: Text | None = None
    by_outcome: dict[str, Any] = field(default_factory=dict)
    prediction: Figure | Text | None = None
    classes: Any = None
    target: Text
    bet: Text
    side: Text
    stake: Figure | None = None
    liability: Figure | None = None
    expected_profit: Figure | None = None

    def columns(self) -> dict[str, Any]:
        """The columns that apply, by name."""
        columns: dict[str, Any] = {}
        for name, value in vars(self).items():
            if value is self.by_outcome:
                columns |= value
            elif value is not None:
                columns[name] = value
        return columns


Answers = Answer[Floats, Floats, Texts]

#: The columns that every sheet has, and those of any table that hold whole numbers.
COLUMNS = tuple(f.name for f in fields(Answer) if f.default is not None and f.name != "by_outcome")
COUNTS = ("neighbours", "wins", "won", "pushed")


def bet_of(answers: Answers, side: Side) -> Bet[Floats]:
    return Bet(side, answers.price, answers.commission)
