"""Reading bets: a scored sheet, a backtest's rows, a typed list or Betfair's exports."""

import os
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags
from knnbet.betting.market_names import says_no_draw
from knnbet.betting.odds import decimal_price
from knnbet.betting.value import VALUE
from knnbet.errors import DataError
from knnbet.matches.columns import (
    Categories,
    Column,
    any_filled,
    blanked,
    chosen,
    is_filled,
)
from knnbet.matches.named_bets import BACK_OR_LAY, side_in, unless_back_or_lay
from knnbet.matches.names import is_sheet
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, Matches
from knnbet.reading import betfair
from knnbet.reading.bet_cells import (
    bare_amount,
    bare_id,
    first_filled,
    marked,
    split_cells,
    teams_in,
)
from knnbet.reading.bet_columns import (
    DESCRIBING,
    PRICE_COLUMNS,
    bet_columns,
    is_settled,
    without_own_results,
)
from knnbet.reading.bet_faults import faults_of, is_listed
from knnbet.reading.bet_results import join_legs, says, stated_results
from knnbet.reading.bet_times import with_times
from knnbet.reading.cleaning.numbers import settle_decimal_mark
from knnbet.reading.cleaning.prices import read_commission
from knnbet.reading.fixtures import as_written
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.sheets import moved_to_a_bookmaker
from knnbet.reading.sides import with_back_or_lay
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable, SavedTable, is_first

_SHARES = ("probability", "push", "assumed_commission")
_AMOUNTS = ("stake", "profit", "loss", "returns", "cashed_out", "free")
_SIDE_FIRST = re.compile(r"^(back|lay) +", re.IGNORECASE)


@dataclass(frozen=True)
class BetList:
    """Every bet in the order given, and beside it the columns that it came with.

    `bets` has the teams, the columns that describe a bet, `price`, `stake`, `laid`, `book`,
    `commission`, and the `fault` of a row that cannot be read. `file`, `table` and `row` say where
    it was. `stated`, `paid` and `free` are what the list says became of it. The rest are explained
    where they are made. `passed_over` has the files in a folder that `settle` wrote.
    """

    bets: Matches
    written: Matches
    repeats: int
    files: tuple[Path, ...]
    passed_over: tuple[str, ...]


class _BetTable(NamedTuple):
    cleaned: MatchTable
    written: MatchTable
    is_settled: bool


def read_bets(source: Source, reading: Reading) -> BetList:
    """A bet that is in two of Betfair's exports counts once."""
    from knnbet.reading.parsing import parse_tables

    inputs = Inputs.of(source)
    tables, refused = parse_tables(inputs, reading, partial(_bet_table, reading=reading), True)
    if refused:  # A total that lacked a whole file would be a wrong one.
        raise DataError(str(refused[0]))
    parts = source if isinstance(source, list | tuple) else [source]
    named = {Path(part).expanduser() for part in parts if isinstance(part, str | os.PathLike)}
    found = {str(path) for path in inputs.files if path not in named}
    ours = {table.cleaned.source for table in tables if table.is_settled} & found
    tables = [table for table in tables if table.cleaned.source not in ours]
    if not tables:
        raise DataError(f"{min(ours)} was written by settle. Give the bets that it was made from")

    bets = Stack([table.cleaned for table in tables])
    all_bets = bets.matches.with_columns({"table": bets.origin.astype(float)})
    facts = [all_bets.categories(name).codes for name in ("bet_id", "price", "stake", "laid")]
    is_new = is_first(np.unique(facts, axis=1, return_inverse=True)[1].ravel())
    rows = np.flatnonzero(is_new | ~all_bets.filled("exported") | (facts[0] == 0))
    return BetList(
        all_bets.take(rows),
        Stack([table.written for table in tables]).take(rows),
        len(all_bets) - len(rows),
        tuple(path for path in inputs.files if str(path) not in ours),
        tuple(sorted(ours)),
    )


def _bet_table(saved: SavedTable, reading: Reading) -> _BetTable:
    theirs = without_own_results(saved)
    sided = with_back_or_lay(theirs)
    places = bet_columns(sided, reading.renames)
    headings = {name: saved.header[place] for name, place in places.items()}
    cells = {name: sided.columns[place] for name, place in places.items()}
    if is_sheet(saved.header) and "commission" in cells:
        cells["commission"] = blanked(cells["commission"], moved_to_a_bookmaker(saved))
    given = MatchTable(saved.source, saved.header, saved.lines, saved.lines, cells, (), headings)
    on_sheet = np.full(len(given), is_sheet(saved.header))
    if is_settled(saved):
        on_sheet &= is_filled(given.column("verdict"))

    table = _with_description(_with_figures(given, saved.separator), on_sheet)
    exported = is_filled(table.numbers("exported"))
    table = _with_prices(with_times(table, reading), on_sheet | exported | is_settled(saved))
    table = table.with_columns(stated_results(table, on_sheet, exported))
    table, is_later_leg = join_legs(table)
    is_bet = is_listed(given, table) & ~is_later_leg & (table.numbers("stake") != 0)
    if is_sheet(saved.header) and not is_settled(saved) and "stake" in places:
        is_bet &= is_filled(given.column("stake"))
    facts: dict[str, Column] = {
        "fault": faults_of(given, table, is_bet, on_sheet, saved.overlong),
        "on_sheet": marked(on_sheet),
        "file": Categories.of([saved.source], np.zeros(len(table), int)),
        "row": saved.lines.astype(float),
    }

    def of_bets(columns: dict[str, Column]) -> MatchTable:
        kept = {name: column[is_bet] for name, column in columns.items()}
        return replace(table, lines=table.lines[is_bet], days=table.days[is_bet], columns=kept)

    named = [place for place, name in enumerate(saved.header) if theirs.header[place] or not name]
    header, columns = tuple(theirs.header[n] for n in named), [saved.columns[n] for n in named]
    written = as_written(replace(saved, header=header, columns=columns))
    return _BetTable(of_bets({**table.columns, **facts}), of_bets(written), is_settled(saved))


def _with_figures(given: MatchTable, separator: str) -> MatchTable:
    """Amounts and rates as numbers. A sheet without stakes has `one_unit` on each value bet."""
    names = [n for n in (*_AMOUNTS, *PRICE_COLUMNS, *_SHARES) if n in given.columns]
    figures = {name: given.categories(name) for name in names}
    figures |= {name: figures[name].relabelled(bare_amount) for name in _AMOUNTS if name in names}
    settled = settle_decimal_mark(replace(given, columns=figures), separator)
    table = read_commission(given.with_columns(settled.columns))
    if "stake" in names:
        stakes = table.categories("stake")
        is_share = stakes.where(lambda text: "%" in text)
        amounts = np.where(stakes.where(lambda text: set(text) == {"-"}), 0, stakes.numbers)
        return table.with_columns({"stake": np.where(is_share, np.nan, amounts)})
    units = given.categories("verdict").where(lambda verdict: verdict.lower() == VALUE) * 1.0
    return table.with_columns({"stake": units, "one_unit": units})


def _with_description(table: MatchTable, on_sheet: Flags) -> MatchTable:
    """The teams, the side and the parts of the bet. `no_draw` marks what is called draw no bet."""
    no_draw = np.zeros(len(table), bool)
    for name in table.columns.keys() & DESCRIBING:
        no_draw |= table.categories(name).where(says_no_draw)
    is_result = table.categories("target").where(lambda text: key(text) == "result")
    target = chosen(on_sheet & is_result, table.categories("selection"), table.categories("target"))
    carried = table.columns.keys() & {*DESCRIBING, "bet_id", "legs"}
    described = {name: blanked(table.column(name), on_sheet) for name in carried}
    table = table.with_columns({**described, "target": target, "no_draw": marked(no_draw)})

    sides = table.categories("side")
    laid = says(table, "lay")
    for name in ("side", BACK_OR_LAY):
        laid |= table.categories(name).where(lambda text: side_in(text) == "lay")
    named = first_filled(table.categories("outcome name"), sides.relabelled(unless_back_or_lay))
    target = table.categories("target").relabelled(partial(_SIDE_FIRST.sub, ""))
    parts: dict[str, Column] = {"laid": laid * 1.0, "outcome name": named, "target": target}
    table = table.without(["side", BACK_OR_LAY]).with_columns(parts)
    teams = split_cells(table.categories("match"), teams_in, SIDES)
    has_teams = any_filled(table.columns, table.columns.keys() & SIDES, len(table))
    return _with_exported(_with_parts(table, teams, ~has_teams))


def _with_parts(table: MatchTable, parts: dict[str, Categories], rows: Flags) -> MatchTable:
    return table.with_columns(
        {n: chosen(rows & is_filled(part), part, table.categories(n)) for n, part in parts.items()}
    )


def _with_exported(table: MatchTable) -> MatchTable:
    """The parts of Betfair's descriptions. An `exported` row's profit is before commission."""
    descriptions, names = table.categories("description"), betfair.Description._fields
    is_export = "target" not in table.columns and {"settled", "profit"} <= table.columns.keys()
    in_settled = descriptions.where(betfair.has_bet_id) | (is_export & is_filled(descriptions))
    in_history = is_filled(table.column("matched_price"))
    for rows, column, split in (
        (in_settled, descriptions, betfair.description_of),
        (in_history, table.categories("market"), betfair.market_path),
    ):
        if rows.any():
            table = _with_parts(table, split_cells(column, split, names), rows)
    exported = in_settled | in_history
    book = Categories.of(["Betfair"], np.zeros(len(table), int))
    ids = table.categories("bet_id").relabelled(bare_id)
    table = table.with_columns({"exported": marked(exported), "bet_id": ids})
    return _with_parts(table, {"book": book}, exported)


def _with_prices(table: MatchTable, are_decimal: Flags) -> MatchTable:
    """Decimal prices. Where a 150 may also be +150, `american` has that reading.

    It is `among_american` if other prices in its table have a sign.
    """
    name = next(name for name in PRICE_COLUMNS if name in table.columns)
    written = first_filled(*map(table.categories, PRICE_COLUMNS))
    decimal, american = (written.read(partial(decimal_price, american=x)) for x in (False, True))
    values, is_signed = written.numbers, written.where(lambda text: text.startswith(("+", "-")))
    is_signed &= decimal > 1
    in_doubt = (values >= 100) & (values % 1 == 0) & ~is_signed & ~are_decimal
    in_doubt &= name != "decimal_price"
    are_all_american = (in_doubt | is_signed)[decimal > 1].all() and is_signed.any()
    if name == "american_price" or are_all_american:
        decimal, in_doubt = np.where(in_doubt, american, decimal), np.zeros(len(table), bool)
    columns = {
        "price": decimal,
        "american": np.where(in_doubt, american, np.nan),
        "among_american": marked(in_doubt & (is_signed.any() or in_doubt[decimal > 1].all())),
    }
    headings = {**table.headings, "price": table.heading(name)}
    return replace(table, columns={**table.columns, **columns, "odds": written}, headings=headings)
