"""The bet sheet: one row for each bet on each fixture, the same for every command."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, repeated, rows_of, stacked
from knnbet.errors import UsageError
from knnbet.forecast.engine import Progress
from knnbet.forecast.forecaster import Forecaster
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.notes import Note, Remark, joined_notes, notes_column
from knnbet.forecast.offer import GIVEN
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.own_columns import Number
from knnbet.matches.books import PRICES, RESULT_MARKET
from knnbet.matches.days import iso
from knnbet.matches.finding import match_numbers
from knnbet.matches.instants import iso_instants
from knnbet.matches.named_bets import stated_sides
from knnbet.matches.table import Fixtures, History
from knnbet.matches.timing import timing_of
from knnbet.messages import option
from knnbet.pricing.choosing import (
    Choice,
    asks_for_all,
    choose_bets,
    rows_shown,
    with_no_draw_marked,
)
from knnbet.pricing.claims import claimed_columns, claims_in
from knnbet.pricing.offers import Terms, checked_terms, offer_for
from knnbet.pricing.staking import with_stakes
from knnbet.pricing.valuation import Valuation

#: The output columns that every sheet has.
COLUMNS = (
    "date", "home", "away", "target", "price", "book", "commission", "side", "league", "kickoff",
    "bet", "verdict", "min_price", "ev", "method", "probability", "standard_error", "low", "high",
    "push", "neighbours", "wins", "distance", "market", "price_shift", "break_even", "ask_price",
    "max_commission", "odds_taken", "note", "seen", "market_seen", "odds_seen", "source",
    "source_price", "assumed_commission",
)  # fmt: skip
# Those that a person edits come first.
_ORDER = (*COLUMNS[:5], "stake", *COLUMNS[5:])
#: The columns of any table that hold whole numbers.
COUNTS = ("neighbours", "wins", "won", "pushed")
#: The figures that a sheet of the result has for each outcome, as in `home_ev`.
BY_OUTCOME = ("probability", "price", "ev", "verdict")
_SECOND_OPINION = ("probability", "standard_error", "ev", "verdict")


@dataclass(frozen=True)
class Sheet:
    """A `table` of bets, and the `forecasts` behind them. A sheet of several has no one `target`.

    Beside the output columns, the table has some whose names start with an underscore: each row's
    place among the fixtures, the matches and the forecasts, its canonical selection and its notes.
    """

    table: Table
    forecasts: list[Forecast]
    target: Target | None

    def __len__(self) -> int:
        return len(self.table["date"])

    @property
    def has_second_opinion(self) -> bool:
        """Whether the probabilities are the user's, with knnbet's beside them."""
        return "knnbet_probability" in self.table

    @property
    def output(self) -> Table:
        return output_of(self.table, self.target.labels if self.target else ())

    def only(self, rows: Flags) -> "Sheet":
        """Some of the rows, with the stakes that they have on the whole sheet."""
        return replace(self, table=rows_of(self.table, rows))


def output_of(table: Table, labels: Sequence[str]) -> Table:
    """A sheet's table as the user gets it. Only here do `classes` become a dictionary a row."""
    names = dict.fromkeys([*_ORDER, *table])
    output = {name: table[name] for name in names if name in table and not name.startswith("_")}
    if "classes" in table:
        shares, output["classes"] = table["classes"], np.full(len(table["classes"]), None)
        answered = ~np.isnan(shares[:, 0])
        each = shares[answered].tolist()
        output["classes"][answered] = [dict(zip(labels, row, strict=True)) for row in each]
    return output


def bet_sheet(
    history: History,
    fixtures: Fixtures,
    targets: Sequence[str],
    settings: Settings,
    terms: Terms,
    progress: Progress | None = None,
    claimed: Sequence[str] = (),
) -> Sheet:
    """Without `targets`, it is for the model's, or else for the bets that the rows name.

    `claimed` names the fixtures' columns of the user's own probabilities, if those are to be used.
    """
    names = targets or ([settings.target_name] if settings.model else [])
    if claimed and asks_for_all(names):
        raise UsageError(
            f"{option('probability')} takes a column for each bet, so name each {option('target')}"
        )
    choice = choose_bets(history, fixtures, names)
    if choice.by_row:  # A row is not answered with some other bet than the one that it names.
        unread = {row: choice.faults[row] for row in np.flatnonzero(choice.faults).tolist()}
        fixtures = replace(fixtures, faults={**unread, **fixtures.faults})
    fixtures = with_no_draw_marked(fixtures, names)
    terms = checked_terms(fixtures, choice.bets, terms)
    columns = claimed_columns(fixtures, claimed, choice) if claimed else []
    forecaster = forecaster_for(history, fixtures, choice, settings, terms, progress)
    ours = list(map(Valuation, forecaster.forecasts()))
    sheet = sheet_of(choice, list(claims_in(columns, choice, ours)) if claimed else ours)
    if claimed:
        at = sheet.table["_forecast"], sheet.table["_fixture"]
        opinions = list(map(_rows_for, ours))
        for name in _SECOND_OPINION:
            sheet.table[f"knnbet_{name}"] = np.array([each[name] for each in opinions])[at]
    return staked(sheet, terms, forecaster)


def forecaster_for(
    history: History,
    fixtures: Fixtures,
    choice: Choice,
    settings: Settings,
    terms: Terms,
    progress: Progress | None = None,
) -> Forecaster:
    """A forecaster of the chosen bets, each with the price on offer."""
    pairs = zip(choice.bets, choice.is_own, strict=True)
    offers = {bet: offer_for(fixtures, bet, terms, is_own) for bet, is_own in pairs}
    return Forecaster(history, fixtures, settings, offers, progress)


def staked(sheet: Sheet, terms: Terms, forecaster: Forecaster) -> Sheet:
    if not terms.staking:
        return sheet
    fixtures = sheet.forecasts[0].fixtures
    return replace(sheet, table=with_stakes(sheet.table, fixtures, terms.staking, forecaster.grids))


def sheet_of(choice: Choice, valued: Sequence[Valuation]) -> Sheet:
    """The rows to show of each valued bet, fixture by fixture and with no stakes."""
    forecasts, target = [each.forecast for each in valued], choice.target
    fixtures, tables = forecasts[0].fixtures, list(map(_rows_for, valued))
    if target is None:
        selections, prices, methods = (
            np.array([table[name] for table in tables])
            for name in ("_selection", "price", "method")
        )
        shown = rows_shown(choice, fixtures, selections, ~np.isnan(prices), methods != "")
    else:
        shown = _best_bets(valued) == np.arange(len(valued))[:, None]
    for place, (table, each) in enumerate(zip(tables, valued, strict=True)):
        notes = [*each.forecast.notes, *_on_own_prices(choice, place, each), *each.notes]
        table["_notes"] = notes_column([note.among(shown[place]) for note in notes], len(fixtures))
        table["_is_own"] = choice.is_own[place]
        if choice.by_row and choice.faults.any():
            table |= _without_unread_bets(table, fixtures, choice.faults != "")
    of_result = _result_columns(target, tables, forecasts) if target and len(valued) > 1 else {}
    rows, places = np.nonzero(shown.T)
    table = stacked(tables)
    if len(valued) > 1:
        table = rows_of(table, places * len(fixtures) + rows)
    if of_result:
        table["selection"] = np.array(RESULT_MARKET, object)[places]
    if not (table["side"] == "lay").any():
        del table["max_price"], table["liability"]
    table |= {"note": joined_notes(table["_notes"]), "_fixture": rows, "_forecast": places}
    table["_match"] = match_numbers(fixtures)[rows]
    return Sheet(table | of_result, forecasts, target)


def _without_unread_bets(table: Table, fixtures: Fixtures, is_unread: Flags) -> Table:
    """A row whose bet is not understood keeps its own price, and names no bet in its place."""
    price, book = fixtures.prices("price"), fixtures.texts("book")
    own: Table = {"price": price, "source_price": price, "book": book}
    own |= dict.fromkeys(("target", "bet"), repeated("", len(price)))
    own["source"] = np.where(np.isnan(price), "", GIVEN)
    return {name: np.where(is_unread, cells, table[name]) for name, cells in own.items()}


def _on_own_prices(choice: Choice, place: int, valued: Valuation) -> list[Note]:
    """Say where a row has a price of its own that is not the one taken for this bet."""
    forecast, is_own = valued.forecast, choice.is_own[place]
    fixtures = forecast.fixtures
    has_price = np.any([fixtures.filled(name) for name in PRICES], axis=0) & forecast.answered
    is_unread = choice.faults != ""
    is_shown_elsewhere = choice.is_own.any(axis=0) & (len(choice.bets) > 1)
    is_for_other_side = is_own & (stated_sides(fixtures) != "") & forecast.offer.is_listed
    is_unused = (~is_own & ~is_unread & ~is_shown_elsewhere) | is_for_other_side
    return [
        Note.where(has_price & is_unused, Remark.OTHER_BETS_PRICE),
        Note.where(has_price & is_unread, Remark.UNREAD_BET, choice.faults),
    ]


def _rows_for(valued: Valuation) -> Table:
    """One bet on every fixture. The notes are left blank."""
    forecast, offer = valued.forecast, valued.forecast.offer
    fixtures, target, estimates = forecast.fixtures, forecast.target, forecast.estimates
    count, market, bet = len(fixtures), forecast.market, offer.bet
    at_stake = 1 - np.nan_to_num(estimates.push)
    is_read = ~np.isin(np.arange(count), list(fixtures.faults))
    has_odds = ~np.isnan(market.probability) & ~forecast.in_play
    (names, titles), timing = forecast.names(), timing_of(fixtures)

    def if_a_bet(column: Floats, rows: Flags | bool = True) -> Floats:
        return np.where(target.is_binary & rows, column, np.nan)

    table: Table = {
        "date": iso(fixtures.days),
        **{name: fixtures.texts(name) for name in ("league", "home", "away")},
        "method": forecast.method,
        "probability": estimates.probability,
        "standard_error": estimates.standard_error,
        "low": estimates.low,
        "high": estimates.high,
        "neighbours": estimates.neighbours,
        "wins": estimates.wins,
        "market": np.where(has_odds, market.of_prices * at_stake, np.nan),
        "price": bet.price,
        "commission": if_a_bet(bet.commission, is_read),
        "ev": valued.ev,
        "break_even": if_a_bet(valued.break_even),
        "min_price": np.where(bet.laid, np.nan, valued.value_price),
        "verdict": valued.verdict,
        "note": repeated("", count),
        "price_shift": (forecast.fair.probability - forecast.before_offers.probability) * at_stake,
        "book": offer.book,
        "ask_price": if_a_bet(valued.ask_price),
        "max_commission": valued.max_commission,
        "odds_taken": np.array(["", "early", "late"], object)[
            np.select([~(has_odds & is_read), market.is_late], [0, 2], 1)
        ],
        "push": if_a_bet(estimates.push),
        "max_price": np.where(bet.laid, valued.value_price, np.nan),
        "distance": estimates.distance,
        "target": names,
        "bet": titles,
        "side": np.where(_has_unread_side(fixtures), "", np.array(bet.side, object)),
        "liability": bet.liability,
        "kickoff": iso_instants(np.where(timing.is_kickoff_known, timing.kickoff, np.nan)),
        "seen": iso_instants(np.where(is_read, offer.seen, np.nan)),
        "market_seen": iso_instants(np.where(has_odds & is_read, market.seen, np.nan)),
        "odds_seen": iso_instants(np.where(has_odds & is_read, timing.listings[0].seen, np.nan)),
        "source": offer.source,
        "source_price": bet.price,
        "assumed_commission": if_a_bet(bet.commission, is_read & offer.is_rate_assumed),
        "_selection": forecast.selections,
        "_earns_a_stake": valued.earns_a_stake,
        "_cautious_rate": offer.cautious.commission,
    }
    if isinstance(target, Number):
        table["prediction"] = estimates.prediction
    elif target.labels:
        if target.is_binary:
            table["selection"] = repeated(target.labels[1], count)
        table["prediction"] = target.described(estimates.prediction)
        table["classes"] = estimates.classes
    return table


def _has_unread_side(fixtures: Fixtures) -> Flags:
    rows = [row for row, omission in fixtures.remarks if omission.column.lower() == "side"]
    return np.isin(np.arange(len(fixtures)), rows)


def _best_bets(valued: Sequence[Valuation]) -> Ints:
    """For each fixture: the bet of its own price, then one to stake, the best EV, the likeliest.

    The row has room for only one price of the user's, so that bet must be the one shown.
    """
    is_asked = [np.isin(each.forecast.offer.source, (GIVEN, *PRICES)) for each in valued]
    likelihood = [each.forecast.estimates.probability for each in valued]
    evs = [np.nan_to_num(each.ev, nan=-np.inf) for each in valued]
    to_stake = [each.earns_a_stake for each in valued]
    best: Ints = np.lexsort(np.array([likelihood, evs, to_stake, is_asked]), axis=0)[-1]
    return best


def _result_columns(result: Target, outcomes: list[Table], forecasts: list[Forecast]) -> Table:
    """What a row of the result has beside its best bet: the figures of all three outcomes."""
    shares = result.forecast([forecast.before_offers for forecast in forecasts])
    winner = np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
    return {
        "target": repeated(result.name, len(shares)),
        **{
            f"{outcome}_{name}": table[name]
            for outcome, table in zip(RESULT_MARKET, outcomes, strict=True)
            for name in BY_OUTCOME
        },
        "prediction": result.described(winner),
        "classes": shares,
    }
