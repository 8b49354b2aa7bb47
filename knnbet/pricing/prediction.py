"""The full answer for one match: its row of the bet sheet, and the neighbours behind it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from knnbet.arrays import records
from knnbet.betting.margin import expit, logit
from knnbet.betting.record import chance_if_fair
from knnbet.betting.value import Bet, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import markets
from knnbet.features.meanings import in_words
from knnbet.forecast.anchor import MarketErrors
from knnbet.forecast.engine import Explanation
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.notes import by_row
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target
from knnbet.matches.books import PRICES
from knnbet.matches.days import iso
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.answers import COUNTS, Answer
from knnbet.pricing.sheet import bet_sheet
from knnbet.pricing.terms import Terms

_FEWEST_FOR_A_RANGE = 20


@dataclass(frozen=True)
class Neighbour:
    """`price` is its market's odds. `fair` is that without its margin, and so is `close`."""

    date: str
    league: str
    home: str
    away: str
    score: str
    outcome: float | str
    price: float | None
    fair: float | None
    close: float | None
    distance: float


@dataclass(frozen=True, kw_only=True)
class Prediction(Answer[float | None, int, str]):
    """One match's output columns, and what explains them. None means not known."""

    title: str
    expected_profit_before_commission: float | None
    chance_if_fair: float | None
    state: str | None
    features: dict[str, float]
    leanings: dict[str, float]
    reasons: dict[str, str] = field(repr=False)
    closing_range: tuple[float, float] | None
    notes: list[str] = field(repr=False)
    nearest: list[Neighbour] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """As `predict --format json` prints it."""
        answer = {n: value for n, value in vars(self).items() if n not in ("by_outcome", "notes")}
        return answer | self.by_outcome | {"nearest": list(map(vars, self.nearest))}


def predict_one(
    history: History, fixture: Fixtures, settings: Settings, terms: Terms, stake: float
) -> Prediction:
    sheet = bet_sheet(history, fixture, settings, terms)
    for part in sheet.parts:
        if part.plan.faults:
            raise DataError(part.plan.faults[0])
    part = sheet.parts[sheet.chosen[0]]
    if any(map(fixture.find, PRICES)) and not part.target.is_binary:
        raise UsageError(
            f"{sheet.target.name} is not one outcome, so it has no price. Drop {option('price')}"
        )
    assert part.explanation is not None
    why, row = part.explanation, next(records(sheet.table, COUNTS))
    row.setdefault("stake", stake)
    by_outcome = {name: row.pop(name) for name in sheet.answers.by_outcome}
    answer = Prediction(
        **row,
        by_outcome=by_outcome,
        title=part.target.title,
        expected_profit_before_commission=None,
        chance_if_fair=None,
        state=str(why.job.state) if why.job.state else None,
        features=dict(zip(why.job.recipe.names, why.job.space.queries[:, 0].tolist(), strict=True)),
        leanings=why.leanings,
        reasons={
            name: in_words(
                name, name in why.above_usual, part.target.subject, row["home"], row["away"]
            )
            for name in why.leanings
        },
        closing_range=_closing_range(history, part.target, why, part.plan.market),
        notes=by_row(sheet.notes).get(0, []),
        nearest=_nearest(history, part.target, why),
    )
    return _with_profit(answer, terms.side)


def _with_profit(answer: Prediction, side: Side) -> Prediction:
    if answer.price is None or answer.probability is None or answer.ev is None:
        return answer
    stake, free = answer.stake or 0.0, Bet(side, answer.price, 0.0)
    return replace(
        answer,
        liability=stake * free.liability,
        expected_profit=stake * answer.ev if stake else 0.0,
        expected_profit_before_commission=stake * free.ev(answer.probability) if stake else 0.0,
        chance_if_fair=chance_if_fair(int(answer.wins or 0), answer.neighbours, answer.price, side),
    )


def _closing_range(
    history: History, target: Target, why: Explanation, market: FairMarket
) -> tuple[float, float] | None:
    """Where today's fair price would close if it moved as the middle 80% of the neighbours' did.

    For late odds, it is where the sharp book would stand.
    """
    if why.job.recipe.method != "anchored" or not market.has_error_to_correct[0]:
        return None
    won = target.outcomes(history)[why.rows]
    moves = np.sort(MarketErrors.of(history, target.subject, why.rows, won, why.job.late).gaps)
    count = int(np.isfinite(moves).sum())
    if count < _FEWEST_FOR_A_RANGE:
        return None
    ends = moves[[count - 1 - count // 10, count // 10]]
    short, long = (1 / expit(logit(market.probability) + ends)).tolist()
    return short, long


def _nearest(history: History, target: Target, why: Explanation) -> list[Neighbour]:
    rows, selection = why.rows, target.subject
    near = history.take(rows)
    goals = zip(
        near.numbers("home_goals").tolist(), near.numbers("away_goals").tolist(), strict=True
    )
    table = {
        "date": iso(near.days),
        **{name: near.texts(name) for name in ("league", "home", "away")},
        "score": np.array(["" if math.isnan(h + a) else f"{h:g}-{a:g}" for h, a in goals], object),
        "outcome": target.described(target.outcomes(history)[rows]),
        "price": near.numbers(f"{selection}_odds"),
        "fair": 1 / markets.quote(history, selection).probability[rows],
        "close": 1 / markets.closing(history, selection)[rows],
        "distance": why.distances,
    }
    return [Neighbour(**record) for record in records(table)]
