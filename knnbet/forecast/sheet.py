"""The bet sheet: one row of output for each fixture, the same for every command."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knnbet.arrays import Floats, Ints, Table, repeated
from knnbet.betting.value import VALUE
from knnbet.features import markets
from knnbet.forecast.engine import Forecasts, Progress, forecast
from knnbet.forecast.notes import Notes
from knnbet.forecast.offers import Terms, offers
from knnbet.forecast.settings import Settings
from knnbet.forecast.valuation import Valuation, bet_in
from knnbet.matches.dates import iso
from knnbet.matches.table import Fixtures, History
from knnbet.matches.targets import RESULT_PARTS, Target, parts_of, target_of

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "date", "league", "home", "away", "method", "probability", "standard_error", "low", "high",
    "neighbours", "wins", "market", "price", "commission", "ev", "break_even", "min_price",
    "verdict", "note",
)  # fmt: skip
COUNTS = ("neighbours", "wins", "won")
BY_OUTCOME = ("probability", "price", "ev", "verdict")


@dataclass(frozen=True)
class BetSheet:
    """`parts` are the forecasts behind the table: one, or three for the result.

    `chosen` says which part each row shows, and `shares` has shape (fixtures, classes).
    """

    target: Target
    table: Table
    parts: list[Forecasts]
    chosen: Ints
    shares: Floats | None


def bet_sheet(
    history: History,
    fixtures: Fixtures,
    settings: Settings,
    terms: Terms,
    progress: Progress | None = None,
) -> BetSheet:
    target = target_of(history, settings.target_name)
    parts = [
        forecast(history, fixtures, part, settings, progress) for part in parts_of(history, target)
    ]
    valuations = [_valuation(fixtures, part, terms, own_price=len(parts) == 1) for part in parts]
    probabilities = [valuation.probabilities() for valuation in valuations]
    if target.kind == "result":
        total = sum(table["probability"] for table in probabilities)
        for table in probabilities:
            table |= {
                name: np.minimum(table[name] / total, 1) for name in ("probability", "low", "high")
            }
    tables = [_columns(*pair) for pair in zip(valuations, probabilities, strict=True)]

    chosen: Ints = np.zeros(len(fixtures), np.intp)
    shares = parts[0].figures.get("classes")
    prediction, table = parts[0].figures["prediction"], tables[0]
    if target.kind == "result":
        shares = np.stack([table["probability"] for table in tables], axis=1)
        prediction = np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
        chosen, table = _best_of(tables, shares)
    table |= {"date": iso(fixtures.days), "target": repeated(target.name, len(fixtures))}
    table |= {name: fixtures.texts(name) for name in ("league", "home", "away")}
    table |= _predictions(target, prediction, shares) | _stakes(table, fixtures, terms)
    return BetSheet(target, {name: table[name] for name in COLUMNS} | table, parts, chosen, shares)


def to_frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table)


def _valuation(
    fixtures: Fixtures, forecasts: Forecasts, terms: Terms, own_price: bool
) -> Valuation:
    target, market = forecasts.target, np.full(len(fixtures), np.nan)
    if target.selection:
        market = np.where(
            forecasts.in_play, np.nan, markets.quote(fixtures, target.selection).probability
        )
    on_offer = offers(fixtures, target, terms, forecasts.in_play, own_price and target.is_binary)
    return Valuation(forecasts, market, on_offer)


def _columns(valuation: Valuation, probabilities: Table) -> Table:
    forecasts = valuation.forecasts
    table = probabilities | valuation.verdicts(probabilities)
    table |= {
        name: forecasts.figures[name]
        for name in ("standard_error", "neighbours", "wins", "distance")
    }
    notes = Notes(forecasts.notes)
    if forecasts.target.is_binary:
        unpriced = np.isnan(table["price"]) & ~np.isnan(table["probability"])
        notes.add(unpriced, "no price, so no verdict")
    else:
        table |= {
            name: np.full(len(notes.texts), np.nan)
            for name in ("commission", "break_even", "ask_price")
        }
    return table | {"method": forecasts.method, "market": valuation.market, "note": notes.texts}


def _best_of(tables: list[Table], shares: Floats) -> tuple[Ints, Table]:
    """For each match, the outcome most worth a bet, or the likeliest when there are no prices."""
    evs = np.array(
        [np.nan_to_num(t["ev"], nan=-np.inf) + 1e3 * (t["verdict"] == VALUE) for t in tables]
    )
    chosen = np.where(np.isfinite(evs).any(axis=0), evs.argmax(axis=0), shares.argmax(axis=1))
    best = {name: np.choose(chosen, [table[name] for table in tables]) for name in tables[0]}
    best["selection"] = np.array(list(RESULT_PARTS), object)[chosen]
    for outcome, table in zip(RESULT_PARTS, tables, strict=True):
        best |= {f"{outcome}_{name}": table[name] for name in BY_OUTCOME}
    return chosen, best


def _predictions(target: Target, prediction: Floats, shares: Floats | None) -> Table:
    if shares is None:
        return {"prediction": prediction} if target.kind == "number" else {}
    answered = ~np.isnan(prediction)
    labels = np.array([*target.labels, ""], object)[np.where(answered, prediction, -1).astype(int)]
    classes = np.full(len(shares), None)
    classes[answered] = [
        dict(zip(target.labels, row, strict=True)) for row in shares[answered].tolist()
    ]
    if target.yes is not None:
        selection = repeated(target.labels[target.yes], len(labels))
        return {"prediction": labels, "classes": classes, "selection": selection}
    return {"prediction": labels, "classes": classes}


def _stakes(table: Table, fixtures: Fixtures, terms: Terms) -> Table:
    bet = bet_in(table, terms.side)
    columns: Table = {"side": repeated(terms.side, len(fixtures))}
    if terms.staking is None:
        return columns | ({"liability": bet.liability} if terms.side == "lay" else {})
    stake = terms.staking.stakes(
        bet, table["probability"], table["verdict"] == VALUE, fixtures.days
    )
    return columns | {
        "stake": stake,
        "liability": stake * np.nan_to_num(bet.liability),
        "expected_profit": stake * np.nan_to_num(table["ev"]) + 0.0,
    }
