"""Reading a list of prices into a PriceList."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts, distinct_rows
from knnbet.errors import DataError
from knnbet.matches.books import UNREADABLE
from knnbet.matches.columns import Categories, Column, as_categories, is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.instants import TIME_ZONE, instant, uk_day
from knnbet.matches.named_bets import named_bets, side_in
from knnbet.matches.names import is_gap
from knnbet.matches.omissions import OVERLONG, NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, History, Matches, PriceList
from knnbet.messages import quoted
from knnbet.reading import dates
from knnbet.reading.cache import cached
from knnbet.reading.cleaning import numbers, prices, reshaping
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.packing import Packed, PackedColumn
from knnbet.reading.paths import HEAD_BYTES, WORKBOOK_STARTS, is_service_answer
from knnbet.reading.prices.price_columns import (
    SPORTS,
    is_price_frame,
    is_price_header,
    price_columns,
    starts_as_price_list,
)
from knnbet.reading.prices.service_answers import answer_table
from knnbet.reading.sides import with_back_or_lay
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable, SavedTable, zone_in_headings

SNAPSHOT_VERSION = 1
LEAGUE_CODES = {sport: code for code, sport in SPORTS.items()}
_LAID = {"": 0, "back": 0, "lay": 1}
_UNIX_TIME = re.compile(r"\d{10}(\.\d+)?")


def is_price_list(source: "Source | Inputs", reading: Reading) -> bool:
    """Whether every file and DataFrame is a list of prices. A pipe must come as `Inputs`."""
    inputs = Inputs.of(source)
    return all(is_price_frame(frame, reading.renames) for frame in inputs.frames) and all(
        _is_price_workbook(Inputs({path: data}), reading)
        if data.startswith(WORKBOOK_STARTS)
        else starts_as_price_list(data[:HEAD_BYTES], reading.renames)
        for path, data in inputs.files.items()
    )


def _is_price_workbook(inputs: Inputs, reading: Reading) -> bool:
    def look() -> Packed:
        from knnbet.reading.parsing import parse_tables

        headers = parse_tables(inputs, reading, lambda saved: saved.header)[0]
        found = any(is_price_header(header, reading.renames) for header in headers)
        return Packed(np.empty(0, int), {}, {"is_list": found})

    return bool(cached(inputs, ("is a list", reading), look).facts["is_list"])


def read_price_list(source: "Source | Inputs", reading: Reading) -> PriceList:
    inputs = Inputs.of(source)

    def parse() -> Packed:
        found = parse_price_list(inputs, reading)
        columns = {name: PackedColumn.of(column) for name, column in found.columns.items()}
        return Packed(found.days, {"prices": columns}, {"omissions": found.omissions})

    # A time with no offset is on the user's clock.
    packed = cached(inputs, ("prices", reading, time.tzname), parse)
    omissions = [Omission(*fields) for fields in packed.facts["omissions"]]
    return PriceList(packed.days, packed.columns("prices"), omissions)


def parse_price_list(inputs: Inputs, reading: Reading) -> PriceList:
    """A PriceList that leaves no entry in the cache."""
    files = inputs.files.items()
    answers = {path: data for path, data in files if is_service_answer(data[:HEAD_BYTES])}
    saved = [answer_table(data, str(path)) for path, data in answers.items()]
    others = Inputs({path: data for path, data in files if path not in answers}, inputs.frames)
    if others.files or others.frames:
        from knnbet.reading.parsing import parse_tables

        tables, refused = parse_tables(others, reading, partial(_checked, reading=reading), True)
        if refused:
            raise DataError(str(refused[0]))
        saved += tables
    return price_list_of(saved, reading)


def price_list_of(saved: Sequence[SavedTable], reading: Reading) -> PriceList:
    tables = [_price_table(table, reading) for table in saved]
    stacked = Stack(tables).matches
    return PriceList(stacked.days, stacked.columns, [o for t in tables for o in t.omissions])


def _checked(saved: SavedTable, reading: Reading) -> SavedTable:
    if not is_price_header(saved.header, reading.renames):
        raise NotMatches(
            f"{saved.source}: not a list of prices, which has home, away, target and price columns"
        )
    return saved


def _price_table(saved: SavedTable, reading: Reading) -> MatchTable:
    given = _under_our_names(with_back_or_lay(saved), reading)
    if (given.numbers("snapshot_version") > SNAPSHOT_VERSION).any():
        raise DataError(f"{saved.source}: a later release saved this snapshot. Upgrade knnbet")
    days, kickoff = _days_and_instants(given, "date", reading)
    seen = _days_and_instants(given, "seen", reading)[1]
    figures = replace(given, columns={n: given.categories(n) for n in ("price", "commission")})
    figures = numbers.settle_decimal_mark(figures, saved.separator)
    figures = prices.read_commission(prices.make_prices_decimal(figures))
    price, commission = figures.numbers("price"), figures.numbers("commission")
    laid = given.categories("side").read(lambda side: _LAID.get(side_in(side) or side, np.nan))
    laid[given.categories("market").where(lambda market: key(market).endswith("lay"))] = 1
    # With no history, a bet on a team must spell it as its row does.
    bets = named_bets(History(days[:0], {}), Matches(days, given.columns))

    is_unread = np.isin(given.lines, saved.overlong)
    table = given.reporting(is_unread, "row", OVERLONG, "", "it has more cells than columns")
    faults: dict[str, tuple[Flags, str]] = {
        **{side: (~is_filled(given.categories(side)), "a team") for side in SIDES},
        "date": (_is_stated(given, "date") & (days == NO_DAY), "a date"),
        "seen": (_is_stated(given, "seen") & np.isnan(seen), "a date and time"),
        "side": (np.isnan(laid), "back or lay"),
        "target": (~is_filled(bets.selections), "a bet"),
        "price": (~(price > 1), "odds"),
        "commission": (commission == UNREADABLE, "a rate such as 2%"),
    }
    for name, (rows, kind) in faults.items():
        detail = partial(_fault, given, name, kind, bets.faults if name == "target" else None)
        table = table.reporting(rows & ~is_unread, "row", f"not {kind}", name, detail)
        is_unread |= rows
    columns: dict[str, Column] = {
        "league": given.categories("league").relabelled(lambda x: LEAGUE_CODES.get(x, x)),
        **{name: given.categories(name) for name in (*SIDES, "book", "book_title")},
        "target": bets.selections,
        "laid": laid,
        "price": np.where(is_unread, np.nan, price),
        "commission": commission,
        "kickoff": kickoff,
        "seen": seen,
        "line": given.lines.astype(float),
    }
    return replace(table, days=_in_the_uk(days, kickoff), columns=columns)


def _under_our_names(saved: SavedTable, reading: Reading) -> MatchTable:
    """The rows that have something in them. Other columns stay, since they may describe the bet."""
    places = price_columns(saved.header, reading.renames)
    needed = [places[name] for name in ("match", *SIDES, "target", "price") if name in places]
    cells = np.sum([is_filled(saved.columns[place]) for place in needed], axis=0)
    if not (cells > 1).all():
        saved = saved.take(np.flatnonzero(cells > 1))
    if "book_title" not in places:  # The service's have a column for each thing, and no more.
        others = {name: at for at, name in enumerate(saved.header) if at not in places.values()}
        others.pop("time", None)  # If it was passed over, it is not the kick-off's.
        places = others | places
    columns = {name: as_categories(saved.columns[place]) for name, place in places.items()}
    headings = {name: saved.header[place] for name, place in places.items()}
    table = MatchTable(saved.source, saved.header, saved.lines, saved.lines, columns, (), headings)
    return reshaping.split_pairings(table)


def _is_stated(given: MatchTable, name: str) -> Flags:
    return ~given.categories(name).where(is_gap)


def _fault(given: MatchTable, name: str, kind: str, faults: Texts | None, row: int) -> str:
    column = given.categories(name)
    cell, heading = column.labels[column.codes[row]], given.heading(name)
    fault = f"cannot read {quoted(cell)} in {heading} as {kind}" if cell else f"no {heading}"
    return fault if faults is None else faults[row] or fault


def _days_and_instants(given: MatchTable, name: str, reading: Reading) -> tuple[Ints, Floats]:
    """A `date` may have its time in a column of its own."""
    written, zones = given.categories(name), given.categories(TIME_ZONE)
    zones = zones.relabelled(lambda zone: zone or zone_in_headings(given))
    times = given.categories("time") if name == "date" else Categories.blank(len(given))
    days = dates.column_days(written.labels, given.source, reading.dates, None)[written.codes]
    firsts, places = distinct_rows(written.codes, times.codes, zones.codes)
    cells = (column[firsts].texts() for column in (written, times, zones))
    return days, np.array(list(map(_instant, days[firsts].tolist(), *cells)), float)[places]


def _instant(day: int, written: str, clock: str, zone: str) -> float:
    """To the second. A DataFrame's or workbook's date without a time is written as midnight."""
    if _UNIX_TIME.fullmatch(written):
        return math.floor(float(written))
    clock = clock or dates.readings(written).clock
    return math.nan if clock == "00:00:00" else instant(day, clock, zone)


def _in_the_uk(days: Ints, kickoffs: Floats) -> Ints:
    is_timed = ~np.isnan(kickoffs)
    distinct, places = np.unique(kickoffs[is_timed], return_inverse=True)
    local = [uk_day(kickoff) for kickoff in distinct.tolist()]
    days = days.copy()
    days[is_timed] = np.array(local, days.dtype)[places]
    return days
