"""A sheet that knnbet wrote, as fixtures: the user's cells, told from knnbet's."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags
from knnbet.betting.value import EXCHANGE_COMMISSION
from knnbet.matches.books import PRICES, RESULT_MARKET, is_bookmaker, is_exchange
from knnbet.matches.columns import Categories, Column, blanked, chosen, is_filled
from knnbet.matches.named_bets import BET_COLUMNS
from knnbet.matches.names import (
    COMMISSION,
    IS_PRICE_KEPT,
    ODDS_SEEN,
    ODDS_TAKEN,
    SEEN,
    SHEET_KICKOFF,
)
from knnbet.matches.spelling import key
from knnbet.matches.table import Matches
from knnbet.reading.tables import SavedTable

_RESTORED = ("price", COMMISSION, "target", "side", ODDS_TAKEN, SEEN, ODDS_SEEN)


def as_fixtures(saved: SavedTable) -> SavedTable:
    """A sheet without what knnbet looked up or assumed, so that it can be scored again.

    A cell that no longer holds what knnbet wrote has been corrected, and so is the user's.
    """
    sheet = _rows_of(saved)
    # A row that was refused has a blank, and what could not be read beside it.
    cells = {
        name: chosen(sheet.filled(name), sheet.column(name), sheet.column(f"input_{name}"))
        for name in _RESTORED
    }
    source, is_result = sheet.texts("source"), sheet.texts("target") == "result"
    is_same_price = np.isclose(sheet.numbers("price"), sheet.numbers("source_price"), rtol=1e-9)
    is_corrected = sheet.filled("price") & ~is_same_price
    is_copied = is_same_price & ((source == sheet.texts("book")) | np.isin(source, PRICES))
    # A sheet from 0.2.0 does not say which of its rates were assumed.
    assumed = sheet.numbers("assumed_commission") if sheet.find("source") else EXCHANGE_COMMISSION
    is_copied &= ~(sheet.filled("assumed_commission") & (sheet.numbers(COMMISSION) != assumed))
    cells["price"] = blanked(cells["price"], is_copied | ((source == "") & ~sheet.filled("price")))
    is_ours = (sheet.numbers(COMMISSION) == assumed) | moved_to_a_bookmaker(saved)
    cells[COMMISSION] = blanked(cells[COMMISSION], is_ours)
    cells["target"] = chosen(is_result, sheet.column("selection"), cells["target"])
    # A corrected price is as of now, and the time of listed odds is looked up with them.
    cells[SEEN] = blanked(cells[SEEN], (is_copied & ~np.isin(source, PRICES)) | is_corrected)
    is_of_other_odds = sheet.texts("market_seen") != sheet.texts(ODDS_SEEN)
    cells[ODDS_TAKEN] = blanked(cells[ODDS_TAKEN], is_of_other_odds | is_corrected)
    cells[SHEET_KICKOFF] = sheet.columns.get("kickoff", Categories.blank(len(sheet)))
    cells[IS_PRICE_KEPT] = np.where(is_filled(cells["price"]), 1.0, np.nan)

    ours = {key(f"{outcome}_price") for outcome in RESULT_MARKET if is_result.any()}
    ours |= {key(name) for name in (*cells, "bet", "market", "kickoff", "source", "source_price")}
    places = [place for place, name in enumerate(saved.header) if key(name) not in ours]
    others = (_as_given(sheet, saved.header[place], saved.columns[place]) for place in places)
    header, columns = zip(*others, *cells.items(), strict=True)
    dates = {new: saved.datetimes[old] for new, old in enumerate(places) if old in saved.datetimes}
    return replace(saved, header=header, columns=columns, datetimes=dates)


def _as_given(sheet: Matches, name: str, column: Column) -> tuple[str, Column]:
    """The user's words for a bet still name it where knnbet could not, and so wrote no `target`."""
    given = name.removeprefix("input_")
    if key(given) not in BET_COLUMNS or given == "target":
        return name, column
    return given, blanked(column, sheet.filled("target"))


def moved_to_a_bookmaker(saved: SavedTable) -> Flags:
    """The rows of an exchange's price whose book was corrected, so that its rate does not apply."""
    sheet = _rows_of(saved)
    was_exchange = sheet.categories("source").where(is_exchange)
    return was_exchange & sheet.categories("book").where(is_bookmaker)


def _rows_of(saved: SavedTable) -> Matches:
    return Matches(saved.lines, dict(zip(saved.header, saved.columns, strict=True)))
