"""Reading bets: a scored sheet, a backtest's rows, a typed list or Betfair's export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.value import VALUE
from knnbet.errors import DataError
from knnbet.matches.books import UNREADABLE
from knnbet.matches.columns import Categories, Column, any_filled, blanked, is_filled, replaced
from knnbet.matches.days import NO_DAY, hours_of
from knnbet.matches.names import MISSING
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, Matches
from knnbet.messages import quoted
from knnbet.reading import betfair, dates
from knnbet.reading.bet_columns import bet_columns, is_sheet
from knnbet.reading.cleaning import clean
from knnbet.reading.fixtures import as_written
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable, SavedTable

_CLEANED = ("date", "time", *SIDES, "price", "commission", "stake", "paid", "probability", "push")
_NAMING = (*SIDES, "target", "description", "price")
_LAID = {"": 0, "back": 0, "b": 0, "lay": 1, "l": 1}
_CURRENCY = re.compile(r"[£$€¥]|\b(GBP|EUR|USD|AUD)\b")


@dataclass(frozen=True)
class BetList:
    """Every bet in the order given, and beside it the columns that it came with.

    `bets` has the teams, `target`, `market`, `price`, `stake`, `laid`, `book` and `commission`.
    A sheet's have `probability`, `push` and `on_sheet`, and `one_unit` if it had no stakes.
    Betfair's have `exported`, their profit before commission as `paid`, and their status as
    `stated`. `placed`, `settled` and `kickoff` are in hours since 1970, on the file's own clock.
    """

    bets: Matches
    written: Matches
    repeats: int
    files: tuple[Path, ...]


class _BetTable(NamedTuple):
    cleaned: MatchTable
    written: MatchTable


def read_bets(source: Source, reading: Reading) -> BetList:
    """A bet that is in two of Betfair's exports counts once."""
    from knnbet.reading.parsing import parse_tables

    inputs = Inputs.of(source)
    tables, refused = parse_tables(inputs, reading, partial(_bet_table, reading=reading), True)
    if refused:  # A total that lacked a whole file would be a wrong one.
        raise DataError(str(refused[0]))
    bets, written = (Stack(part) for part in zip(*tables, strict=True))
    ids = bets.matches.categories("bet_id").codes
    rows = np.union1d(np.flatnonzero(ids == 0), np.unique(ids, return_index=True)[1])
    repeats = len(ids) - len(rows)
    return BetList(bets.take(rows), written.take(rows), repeats, tuple(inputs.files))


def _bet_table(saved: SavedTable, reading: Reading) -> _BetTable:
    places = bet_columns(saved, reading.renames)
    cells = {name: saved.columns[place] for name, place in places.items()}
    names_a_bet, has_figures = (
        any_filled(cells, cells.keys() & names, len(saved.lines)) for names in (_NAMING, _CLEANED)
    )
    if not (is_listed := names_a_bet & has_figures).all():  # The others are remarks or totals.
        saved = saved.take(np.flatnonzero(is_listed))
    headings = {name: saved.header[place] for name, place in places.items()}
    columns = {name: saved.columns[place] for name, place in places.items()}
    given = MatchTable(saved.source, saved.header, saved.lines, saved.lines, columns, (), headings)

    exported = given.categories("description").where(betfair.has_bet_id)
    exported |= "target" not in places
    table = _cleaned(saved, places, given, reading)
    table = table.with_columns(_bet_of(given, table, exported, is_sheet(saved)))
    stakes = table.numbers("stake")
    is_bet = stakes != 0
    if is_sheet(saved):
        is_bet &= is_filled(given.columns.get("stake", stakes))
    _check(given, table, is_bet, saved.overlong)

    def of_bets(columns: dict[str, Column]) -> MatchTable:
        kept = {name: column[is_bet] for name, column in columns.items()}
        return replace(table, lines=table.lines[is_bet], days=table.days[is_bet], columns=kept)

    return _BetTable(of_bets(dict(table.columns)), of_bets(as_written(saved)))


def _cleaned(
    saved: SavedTable, places: dict[str, int], given: MatchTable, reading: Reading
) -> MatchTable:
    """The dates, teams and figures, read as those of fixtures are."""
    columns = {name: given.columns[name] for name in _CLEANED if name in places}
    for name in ("stake", "paid"):
        if isinstance(column := columns.get(name), Categories):
            columns[name] = column.relabelled(_without_currency)
    if "paid" in columns:  # Betfair's odds are decimal, even where most are 100 or more.
        columns["decimal"] = columns["price"]
    columns["number"] = saved.lines.astype(float)  # So that no row is dropped as a stray mark.
    when = saved.datetimes.get(places["date"])
    narrow = replace(
        saved,
        header=tuple(columns),
        columns=list(columns.values()),
        datetimes={} if when is None else {0: when},
    )
    return clean(narrow, replace(reading, renames=()), today=NO_DAY)


def _without_currency(text: str) -> str:
    """Accounts put a loss in brackets."""
    return re.sub(r"^\((.*)\)$", r"-\1", _CURRENCY.sub("", text).strip())


def _bet_of(
    given: MatchTable, table: MatchTable, exported: Flags, on_sheet: bool
) -> dict[str, Column]:
    target, side = given.categories("target"), given.categories("side")
    of_result = np.flatnonzero(target.where(lambda text: key(text) == "result"))
    if "side" not in given.columns:  # A column of types may also say "single" or "value".
        side = given.categories("type").relabelled(lambda text: text if key(text) == "lay" else "")
    market = given.categories("market")
    days, rows = table.days, np.flatnonzero(exported)
    columns: dict[str, Column] = {
        **{name: table.categories(name) for name in SIDES},
        **{name: given.categories(name) for name in ("book", "stated")},
        **{name: table.numbers(name) for name in ("stake", "probability", "push")},
        "target": replaced(target, of_result, given.categories("selection")[of_result]),
        "market": market,
        "laid": side.read(lambda text: _LAID.get(key(text), np.nan)),
        "minute": blanked(minute := given.categories("minute"), minute.where(_is_gap)),
        "price": np.where(exported, table.numbers("decimal"), table.numbers("price")),
        "paid": np.where(exported, table.numbers("paid"), np.nan),
        "exported": np.where(exported, 1.0, np.nan),
        "on_sheet": np.full(len(table), 1.0 if on_sheet else np.nan),
        "placed": _moments(given.categories("placed"), days),
        "settled": _moments(given.categories("settled"), days),
        "kickoff": np.where(exported, np.nan, 24 * days + table.categories("time").read(hours_of)),
    }
    if "stake" not in given.columns:
        is_value = given.categories("verdict").where(lambda verdict: verdict.lower() == VALUE)
        columns["stake"] = columns["one_unit"] = np.where(is_value, 1.0, 0.0)
    if len(rows):
        written = given.categories("description")[rows]
        parts = zip(*map(betfair.description_of, written.labels), strict=True)
        for name, labels in zip(("bet_id", *SIDES, "target", "market"), parts, strict=True):
            column = columns.get(name, Categories.blank(len(table)))
            columns[name] = replaced(column, rows, Categories.of(labels, written.codes))
        columns["book"] = replaced(columns["book"], rows, Categories.of(["Betfair"], 0 * rows))
    return columns


def _is_gap(text: str) -> bool:
    return text.lower().strip("-") in MISSING


def _moments(column: Categories, near: Ints) -> Floats:
    """Hours since 1970. Of two ways to read a date, the one nearer to the bet's own is right."""
    each = [(*both, hours_of(clock)) for *both, clock in map(dates.readings, column.labels)]
    parts: Floats = np.array(each)[column.codes].T
    day = np.where(abs(parts[0] - near) <= abs(parts[1] - near), parts[0], parts[1])
    hours: Floats = 24 * day + parts[2]
    return np.where(day == NO_DAY, np.nan, hours)


def _check(given: MatchTable, table: MatchTable, is_bet: Flags, overlong: Sequence[int]) -> None:
    """Refuse the first bet that has a cell which cannot be read."""
    typed = ~is_filled(table.numbers("exported"))
    is_decided = given.categories("stated").where(lambda text: text.lower() in ("won", "lost"))
    has_profit = is_decided | ~given.categories("paid").where(_is_gap)
    is_share = given.categories("stake").where(lambda text: "%" in text)
    faults = {
        "date": (table.days == NO_DAY, "a date such as 2024-03-02"),
        **{side: (typed & ~is_filled(table.categories(side)), "a team") for side in SIDES},
        "target": (typed & ~is_filled(table.categories("target")), "a bet such as over2.5"),
        "description": (~typed & ~is_filled(given.categories("description")), "Betfair's own"),
        "price": (~(table.numbers("price") > 1), "odds such as 2.5, 6/4 or +150"),
        "stake": (~(table.numbers("stake") > 0) | is_share, "an amount above 0"),
        "side": (np.isnan(table.numbers("laid")), "back or lay"),
        "commission": (table.numbers("commission") == UNREADABLE, "a rate such as 2%"),
        "paid": (~typed & has_profit & np.isnan(table.numbers("paid")), "an amount"),
    }
    is_overlong = np.isin(table.lines, overlong)
    is_faulty = is_bet & np.any([is_overlong, *(rows for rows, _ in faults.values())], axis=0)
    if not is_faulty.any():
        return
    row = is_faulty.argmax()
    where = f"{table.source}, line {table.lines[row]}"
    if is_overlong[row]:
        raise DataError(f"{where}: there are more cells than columns. Put any commas in quotes")
    name = next(name for name, (rows, _) in faults.items() if rows[row])
    cell, heading = given.texts(name)[row], given.heading(name)
    fault = f"cannot read {quoted(cell)} in {heading}" if cell else f"{heading} is empty"
    raise DataError(f"{where}: {fault}. It must be {faults[name][1]}")
