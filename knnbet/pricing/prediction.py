"""The full answer for one match: its row of the bet sheet, and the neighbours behind it."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from knnbet.arrays import Ints, records
from knnbet.betting.margin import expit, logit
from knnbet.betting.record import chance_if_fair
from knnbet.betting.value import Bet, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.forecast.engine import Explanation
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, outcomes
from knnbet.matches.days import iso
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import COUNTS, bet_sheet

_FEWEST_FOR_A_RANGE = 20


@dataclass(frozen=True)
class Neighbour:
    """`price` is its market's odds, and `close` the fair price at which it closed."""

    date: str
    league: str
    home: str
    away: str
    score: str
    outcome: float | str
    price: float | None
    close: float | None
    distance: float


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """The output columns that the manual lists, and what explains them. None means not known."""

    date: str
    league: str
    home: str
    away: str
    method: str
    probability: float | None
    standard_error: float | None
    low: float | None
    high: float | None
    neighbours: int
    wins: int | None
    market: float | None
    price: float | None
    commission: float | None
    ev: float | None
    break_even: float | None
    min_price: float | None
    verdict: str
    note: str
    target: str
    title: str
    side: Side
    book: str
    ask_price: float | None
    max_price: float | None = None
    price_shift: float | None
    distance: float
    prediction: str | float | None = None
    classes: dict[str, float] | None = None
    selection: str | None = None
    stake: float
    liability: float | None = None
    expected_profit: float | None = None
    expected_profit_before_commission: float | None = None
    chance_if_fair: float | None = None
    state: str | None
    features: dict[str, float]
    leanings: dict[str, float]
    closing_range: tuple[float, float] | None
    by_outcome: dict[str, Any]
    nearest: list[Neighbour] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """As `predict --format json` prints it."""
        answer = {name: value for name, value in vars(self).items() if name != "by_outcome"}
        return answer | self.by_outcome | {"nearest": list(map(vars, self.nearest))}


def predict_one(
    history: History, fixture: Fixtures, settings: Settings, terms: Terms, stake: float
) -> Prediction:
    sheet = bet_sheet(history, fixture, settings, terms)
    for part in sheet.parts:
        if part.plan.faults:
            raise DataError(part.plan.faults[0])
    part = sheet.parts[sheet.chosen[0]]
    assert part.explanation is not None
    why, row = part.explanation, next(records(sheet.table, COUNTS))
    row.setdefault("stake", stake)
    if fixture.find("price") and not part.target.is_binary:
        raise UsageError(
            f"{sheet.target.name} is not one outcome, so it has no price. Drop --price"
        )
    if row["ev"] is not None:
        bet = Bet(terms.side, row["price"], row["commission"])
        gross = Bet(terms.side, row["price"], 0.0).ev(row["probability"])
        row |= {
            "liability": row["stake"] * bet.liability,
            "expected_profit": row["stake"] * row["ev"] + 0.0,
            "expected_profit_before_commission": row["stake"] * gross + 0.0,
            "chance_if_fair": chance_if_fair(row["wins"], row["neighbours"], bet.price, bet.side),
        }
    known = {f.name for f in fields(Prediction)}
    return Prediction(
        **{name: value for name, value in row.items() if name in known},
        title=part.target.title,
        state=str(why.job.state) if why.job.state else None,
        features=dict(zip(why.job.recipe.names, why.job.space.queries[:, 0].tolist(), strict=True)),
        leanings=why.leanings,
        closing_range=_closing_range(history, part.target, why.rows, row),
        by_outcome={name: value for name, value in row.items() if name not in known},
        nearest=_nearest(history, part.target, why),
    )


def _closing_range(
    history: History, target: Target, rows: Ints, row: dict[str, Any]
) -> tuple[float, float] | None:
    """Where today's fair price would close if it moved as the middle 80% of the neighbours' did."""
    if row["method"] != "anchored" or not target.selection:
        return None
    moves = np.sort(markets.moves(history, target.selection)[rows])
    count = int(np.isfinite(moves).sum())
    if count < _FEWEST_FOR_A_RANGE:
        return None
    ends = moves[[count - 1 - count // 10, count // 10]]
    short, long = (1 / expit(logit(np.array(row["market"])) + ends)).tolist()
    return short, long


def _nearest(history: History, target: Target, why: Explanation) -> list[Neighbour]:
    rows, selection = why.rows, target.subject
    near = history.take(rows)
    outcome = outcomes(history, target)[rows]
    goals = zip(
        near.numbers("home_goals").tolist(), near.numbers("away_goals").tolist(), strict=True
    )
    table = {
        "date": iso(near.days),
        **{name: near.texts(name) for name in ("league", "home", "away")},
        "score": np.array(["" if math.isnan(h + a) else f"{h:g}-{a:g}" for h, a in goals], object),
        "outcome": np.array(target.labels, object)[outcome.astype(int)]
        if target.labels
        else outcome,
        "price": near.numbers(f"{selection}_odds"),
        "close": 1 / markets.closing(history, selection)[rows],
        "distance": why.distances,
    }
    return [Neighbour(**record) for record in records(table)]
