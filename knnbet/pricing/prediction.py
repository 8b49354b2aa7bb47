"""The full answer for one match: its row of the bet sheet, and the neighbours behind it."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from knnbet.arrays import records, to_frame, values_of
from knnbet.betting.margin import expit, logit
from knnbet.betting.record import chance_if_fair
from knnbet.betting.value import UNPROVEN, VALUE, Bet, Side
from knnbet.errors import DataError, UsageError
from knnbet.features import in_play, markets
from knnbet.features.meanings import in_words
from knnbet.forecast.by_scorelines import has_result
from knnbet.forecast.forecasts import Explanation, Forecast
from knnbet.forecast.notes import Remark
from knnbet.forecast.offer import Offer
from knnbet.forecast.scorelines import fits_grid
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, event_of
from knnbet.forecast.targets.priced import OUTCOMES
from knnbet.matches.books import PRICES, RESULT_MARKET
from knnbet.matches.days import iso
from knnbet.matches.events import event_outcomes, is_two_way
from knnbet.matches.table import Fixtures, History
from knnbet.matches.timing import FRESH_FOR, timing_of
from knnbet.messages import option
from knnbet.pricing.choosing import asks_for_all
from knnbet.pricing.offers import Terms
from knnbet.pricing.sheet import COLUMNS, COUNTS, Sheet, bet_sheet
from knnbet.pricing.valuation import odds_to_type

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_FOR_A_RANGE = 20
_CARD = (
    "home_win", "draw", "away_win", "home_or_draw", "draw_or_away", "home_or_away",
    "home+0", "away+0", "home-1", "away+1", "home+1", "away-1",
    "over1.5", "under1.5", "over2.5", "under2.5", "over3.5", "under3.5", "btts", "no_btts",
)  # fmt: skip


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
class Prediction:
    """One match's output columns, and what explains them. None means not known.

    `by_outcome` has the figures of each outcome of the result, under names such as `home_ev`.
    `listed_price` is the same book's when the market was seen, `market_age` seconds ago.
    """

    date: dt.date
    league: str
    home: str
    away: str
    method: str
    probability: float | None
    standard_error: float | None
    low: float | None
    high: float | None
    neighbours: int
    wins: float | None
    market: float | None
    price: float | None
    commission: float | None
    ev: float | None
    break_even: float | None
    min_price: float | None
    verdict: str
    note: str
    price_shift: float | None
    book: str
    ask_price: float | None
    max_commission: float | None
    odds_taken: str
    push: float | None
    max_price: float | None = None
    distance: float | None
    selection: str | None = None
    by_outcome: dict[str, Any]
    prediction: float | str | None = None
    classes: dict[str, float] | None = None
    target: str
    bet: str
    side: Side
    kickoff: str
    seen: str
    market_seen: str
    odds_seen: str
    source: str
    source_price: float | None
    assumed_commission: float | None
    stake: float
    liability: float | None = None
    expected_profit: float | None = None
    title: str
    expected_profit_before_commission: float | None
    chance_if_fair: float | None
    state: str | None
    minute: int | None
    score: str | None
    features: dict[str, float]
    leanings: dict[str, float]
    reasons: dict[str, str]
    closing_range: tuple[float, float] | None
    by_scorelines: bool
    handicap_shift: float
    other_results: dict[str, float]
    listed_price: float | None
    market_age: float | None
    is_price_the_market: bool
    advice: str
    card_rows: list[dict[str, Any]]
    notes: list[str]
    nearest_rows: list[Neighbour]

    def __repr__(self) -> str:
        match = f"{self.home or '?'} v {self.away or '?'} on {self.date}"
        forecast = self.prediction if self.probability is None else f"{self.probability:.1%}"
        bet = "" if self.ev is None else f", EV {self.ev:+.1%} at {self.price:g}, {self.verdict}"
        return f"<Prediction for {match}: {self.target} {forecast}{bet}>"

    @property
    def nearest(self) -> "pd.DataFrame":
        """The neighbours, nearest first."""
        frame = _frame(list(map(vars, self.nearest_rows)), [f.name for f in fields(Neighbour)])
        return frame.astype(dict.fromkeys(("price", "fair", "close", "distance"), float))

    @property
    def card(self) -> "pd.DataFrame":
        """The output columns of each bet, if several were asked for."""
        return _frame(self.card_rows, list(self.card_rows[0] if self.card_rows else COLUMNS))

    def to_dict(self) -> dict[str, Any]:
        """As `predict --format json` prints it."""
        answer = {
            name.removesuffix("_rows"): value
            for name, value in vars(self).items()
            if name not in ("by_outcome", "notes")
        }
        nearest = list(map(vars, self.nearest_rows))
        return answer | self.by_outcome | {"date": str(self.date), "nearest": nearest}


def _frame(rows: list[dict[str, Any]], names: list[str]) -> "pd.DataFrame":
    columns = ([math.nan if row[name] is None else row[name] for row in rows] for name in names)
    table = {name: np.array(column, object) for name, column in zip(names, columns, strict=True)}
    return to_frame(table).infer_objects()


def predict_one(
    history: History,
    fixture: Fixtures,
    targets: Sequence[str],
    settings: Settings,
    terms: Terms,
    stake: float,
) -> Prediction:
    """With several targets, the answer is about the best bet and its `card` has them all."""
    if asks_for_all(targets):
        targets = [*_card_targets(history, fixture), *targets]
    sheet = bet_sheet(history, fixture, targets, settings, terms)
    shown = [sheet.forecasts[place] for place in sheet.table["_forecast"]]
    needed = shown if sheet.target is None else sheet.forecasts
    if asks_for_all(targets) and any(part.answered[0] for part in shown):
        needed = []
    for part in needed:
        if part.faults:
            raise DataError(part.faults[0])
    rows = list(records(sheet.output, COUNTS))
    card = [row for row in rows if row["method"]]
    best = max(
        card,
        key=lambda row: (row["verdict"] == VALUE, -math.inf if row["ev"] is None else row["ev"]),
    )
    place = rows.index(best)
    part, row = shown[place], best | {"stake": best.get("stake", stake)}
    if any(map(fixture.find, PRICES)) and not part.target.is_binary:
        raise UsageError(
            f"{part.target.name} is not one outcome, so it has no price. Drop {option('price')}"
        )
    why = part.explanation
    assert why is not None
    by_outcome = {
        name: row.pop(name)
        for name in best
        if name.partition("_")[0] in RESULT_MARKET and "_" in name
    }
    row["date"] = dt.date.fromisoformat(row["date"])
    state = next(iter(in_play.states(fixture)))
    answer = Prediction(
        **row,
        by_outcome=by_outcome,
        title=part.target.title,
        expected_profit_before_commission=None,
        chance_if_fair=None,
        state=str(state) if state else None,
        minute=state.minute if state else None,
        score=f"{state.home}-{state.away}" if state else None,
        features=why.features,
        leanings=why.leanings,
        reasons={
            name: in_words(
                name, name in why.above_usual, part.target.subject, row["home"], row["away"]
            )
            for name in why.leanings
        },
        closing_range=_closing_range(history, part, why),
        handicap_shift=float(part.market.handicap_lean[0]) if part.is_price_adjusted[0] else 0.0,
        by_scorelines=why.by_scorelines,
        other_results=_other_results(history, part, why),
        is_price_the_market=bool(part.market.is_the_offer[0]),
        advice=_advice(part, best),
        listed_price=values_of(part.offer.as_listed)[0],
        market_age=values_of(timing_of(fixture).moment - part.market.seen)[0],
        notes=_notes(sheet),
        card_rows=card if sheet.target is None else [],
        nearest_rows=_nearest(history, part.target, sheet.table["_selection"][place], why),
    )
    return _with_profit(answer)


def _notes(sheet: Sheet) -> list[str]:
    """On a card, those that say what its table does not."""
    shown_in_table = (
        () if sheet.target else (Remark.NO_PRICE, Remark.ALREADY_WON, Remark.ALREADY_LOST)
    )
    notes = dict.fromkeys(text for texts in sheet.table["_notes"] for text in texts)
    return [text for text in notes if text not in shown_in_table]


def _card_targets(history: History, fixture: Fixtures) -> Sequence[str]:
    """The main markets of a football match, whether or not they have a price.

    Without odds for the result there are no scorelines, and counts would not agree with each other.
    """
    has_scores = history.filled("home_goals").any() and fits_grid(history, fixture.days)[0]
    if not has_scores or is_two_way(fixture)[0]:
        return ("home_win", "away_win")
    return _CARD if has_result(fixture)[0] else [outcome.name for outcome in OUTCOMES]


def _with_profit(answer: Prediction) -> Prediction:
    if answer.price is None or answer.probability is None or answer.ev is None:
        return answer
    stake, free = answer.stake or 0.0, Bet(answer.side, answer.price, 0.0)
    return replace(
        answer,
        liability=stake * free.liability,
        expected_profit=stake * answer.ev if stake else 0.0,
        expected_profit_before_commission=stake * free.ev(answer.probability, answer.push or 0.0)
        if stake
        else 0.0,
        chance_if_fair=None
        if answer.push
        else chance_if_fair(int(answer.wins or 0), answer.neighbours, answer.price, answer.side),
    )


def _closing_range(
    history: History, part: Forecast, why: Explanation
) -> tuple[float, float] | None:
    """Where today's fair price would close if it moved as the middle 80% of the neighbours' did."""
    market = part.market
    if not part.is_price_adjusted[0] or why.by_scorelines or market.is_late[0]:
        return None
    moves = np.sort(markets.moves(history, part.target.subject)[why.rows])
    moves *= np.sqrt(market.share_of_correction[0])
    count = int(np.isfinite(moves).sum())
    if count < _FEWEST_FOR_A_RANGE:
        return None
    ends = moves[[count - 1 - count // 10, count // 10]]
    short, long = (1 / expit(logit(market.probability) + ends)).tolist()
    return short, long


def _advice(part: Forecast, row: dict[str, Any]) -> str:
    """What to type for a sharper answer, unless a note has said so."""
    age = (timing_of(part.fixtures).moment - part.market.seen)[0]
    if not (part.is_price_adjusted[0] and age > FRESH_FOR) or row["verdict"] in (VALUE, UNPROVEN):
        return ""
    return f"For a sharper answer, add today's {odds_to_type(part.target.subject)}."


def _other_results(history: History, part: Forecast, why: Explanation) -> dict[str, float]:
    """The other outcomes share what a result leaves: as the market has them, or the neighbours."""
    others = [pick for pick in RESULT_MARKET if pick != part.target.selection]
    if len(others) == len(RESULT_MARKET) or part.target.of_result or why.by_scorelines:
        return {}
    if part.is_price_adjusted[0]:
        of_others = (replace(part.market, selection=pick, offer=Offer.none(1)) for pick in others)
        weights = [market.of_whole_markets[0] for market in of_others]
    else:
        weights = [event_outcomes(history, pick)[why.rows].sum() for pick in others]
    if not sum(weights) > 0 or part.estimates.push[0]:
        return {}
    shares = np.array(weights) / sum(weights) * (1 - part.estimates.probability[0])
    return dict(zip(others, shares.tolist(), strict=True))


def _nearest(history: History, target: Target, bet: str, why: Explanation) -> list[Neighbour]:
    """Neighbours of the scorelines are shown with the prices of their home wins."""
    rows, selection = why.rows, "home" if why.by_scorelines else target.subject
    target = event_of(bet) if why.by_scorelines else target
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
