"""The bet sheet: one row of output for each fixture, the same for every command."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knnbet.arrays import Floats, Ints, Table, repeated
from knnbet.betting.stakes import Staking
from knnbet.betting.value import VALUE, Side
from knnbet.features import markets
from knnbet.forecast.engine import Forecasts, Progress, forecast
from knnbet.forecast.notes import Notes
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, parts_of, target_of
from knnbet.matches.days import iso
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.offers import Terms, offers
from knnbet.pricing.result import adding_up_to_one, best_outcome
from knnbet.pricing.valuation import Valuation, bet_in

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (
    "date", "league", "home", "away", "method", "probability", "standard_error", "low", "high",
    "neighbours", "wins", "market", "price", "commission", "ev", "break_even", "min_price",
    "verdict", "note",
)  # fmt: skip
COUNTS = ("neighbours", "wins", "won")
_AS_FORECAST = ("standard_error", "neighbours", "wins", "distance")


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
    if target.kind == "result":
        parts = adding_up_to_one(parts)
        shares = np.stack([part.figures["probability"] for part in parts], axis=1)
        chosen, table = best_outcome([_valued(part, terms) for part in parts], shares)
        table |= _votes(target, shares.argmax(axis=1), shares)
        return BetSheet(target, _in_full(table, fixtures, target, terms), parts, chosen, shares)
    table, figures = _valued(parts[0], terms), parts[0].figures
    if target.kind == "label":
        table |= _votes(target, figures["prediction"], figures["classes"])
    elif target.kind == "number":
        table["prediction"] = figures["prediction"]
    table, only_part = _in_full(table, fixtures, target, terms), np.zeros(len(fixtures), np.intp)
    return BetSheet(target, table, parts, only_part, figures.get("classes"))


def to_frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table)


def _valued(forecasts: Forecasts, terms: Terms) -> Table:
    fixtures, target = forecasts.plan.fixtures, forecasts.target
    market = np.full(len(fixtures), np.nan)
    if target.selection:
        before_kickoff = markets.quote(fixtures, target.selection).probability
        market = np.where(forecasts.in_play, np.nan, before_kickoff)
    on_offer = offers(fixtures, target, terms, forecasts.in_play)
    table = Valuation(forecasts, market, on_offer).table()

    notes = Notes(forecasts.notes)
    notes.add(on_offer.unused, "its price is not for this bet, and so is not used")
    if target.is_binary:
        unpriced = np.isnan(table["price"]) & ~np.isnan(table["probability"])
        notes.add(unpriced, "no price, so no verdict")
    else:
        table |= dict.fromkeys(("commission", "break_even", "ask_price"), market * np.nan)
    table |= {name: forecasts.figures[name] for name in _AS_FORECAST}
    return table | {"method": forecasts.method, "market": market, "note": notes.texts}


def _votes(target: Target, winner: Floats | Ints, shares: Floats) -> Table:
    answered = ~np.isnan(shares[:, 0])
    labels = np.array([*target.labels, ""], object)[np.where(answered, winner, -1).astype(int)]
    classes = np.full(len(shares), None)
    classes[answered] = [
        dict(zip(target.labels, row, strict=True)) for row in shares[answered].tolist()
    ]
    table: Table = {"prediction": labels, "classes": classes}
    if target.yes is not None:
        table["selection"] = repeated(target.labels[target.yes], len(labels))
    return table


def _in_full(table: Table, fixtures: Fixtures, target: Target, terms: Terms) -> Table:
    """With the match and the stakes, and the columns that every sheet has put first."""
    table |= {name: fixtures.texts(name) for name in ("league", "home", "away")}
    table["date"] = iso(fixtures.days)
    table["target"], table["side"] = (repeated(t, len(fixtures)) for t in (target.name, terms.side))
    if terms.staking:
        table |= _stakes(table, fixtures, terms.staking, terms.side)
    elif terms.side == "lay":
        table["liability"] = bet_in(table, terms.side).liability
    return {name: table[name] for name in COLUMNS} | table


def _stakes(table: Table, fixtures: Fixtures, staking: Staking, side: Side) -> Table:
    """A match that is listed more than once is staked once, at its best EV."""
    bet, notes = bet_in(table, side), Notes(table["note"])
    rows = np.flatnonzero(table["verdict"] == VALUE)
    rows = rows[np.argsort(-table["ev"][rows], kind="stable")]
    home, away, time = fixtures.identities("home", "away", "time")[1][:, rows]
    match = [
        fixtures.days[rows],
        home,
        away,
        time,
        np.where(fixtures.filled("home")[rows], 0, rows),
    ]
    chosen = np.zeros(len(fixtures), bool)
    chosen[rows[np.unique(match, axis=1, return_index=True)[1]]] = True
    notes.add(rows[~chosen[rows]], "listed more than once, and staked in another row")
    stake = staking.stakes(bet, table["probability"], chosen, fixtures.days)
    return {
        "stake": stake,
        "liability": stake * np.nan_to_num(bet.liability),
        "expected_profit": stake * np.nan_to_num(table["ev"]) + 0.0,
        "note": notes.texts,
    }
