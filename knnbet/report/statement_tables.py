"""The tables of settled bets."""

from collections import Counter

import numpy as np

from knnbet.arrays import Flags, Table
from knnbet.evaluation.ledger import Returns
from knnbet.evaluation.settling import COPY, DIFFERS, FAR_OFF, OPEN
from knnbet.evaluation.statement import Statement
from knnbet.messages import counted, shown
from knnbet.reading.bet_results import VOID
from knnbet.report.backtest_tables import BETTING
from knnbet.report.grid import Grid

_MOST_LISTED, _MOST_BETS, _MOST_MONTHS = 12, 20, 36
_FETCH_NOTE = "`knnbet fetch` gets a league's latest results."
_CLOSE_NOTE = "EV at close is by the fair closing price. A lay counts the backer's stake."


def statement_grids(result: Statement, in_full: bool = False) -> list[Grid]:
    """The terminal has the latest bets, and the report has them all `in_full`."""
    grids = [_in_all(result, result.returns)] if result.returns else []
    grids += [_sliced(kind, parts) for kind, parts in result.slices.items() if parts]
    outcomes, notes = result.table["outcome"], result.table["note"]
    if result.returns and not in_full:
        grids.append(_latest_bets(result.table))
    to_check = np.isin(notes, (DIFFERS, FAR_OFF))
    lists = {"To check": to_check, "Not settled": outcomes == OPEN, "Copies": outcomes == COPY}
    most = len(notes) if in_full else _MOST_LISTED
    grids += [_noted(name, result.table, rows, most) for name, rows in lists.items() if rows.any()]
    is_other = ~np.isin(outcomes, (OPEN, VOID, COPY)) & ~to_check & (notes != "")
    if reasons := Counter(notes[is_other]):
        rows = [[counted(count, "bet"), reason] for reason, count in reasons.most_common(most)]
        note = _more(len(reasons) - most, "reasons")
        grids.append(Grid("Settled, with no closing figure", rows, note, (0, 1), is_list=True))
    return [*grids, _every_bet(result.table)] if in_full else grids


def _in_all(result: Statement, returns: Returns) -> Grid:
    outcomes = ", ".join(f"{count:,} {name}" for name, count in result.outcomes.items() if count)
    rows = [["Outcomes", outcomes], ["Drawdown", f"{returns.drawdown:,.2f} at worst, by day"]]
    if not np.isnan(returns.claimed_ev):
        rows.append(["EV claimed", BETTING["EV claimed"](returns)])
    return Grid("In all", rows, left=(0, 1), is_list=True)


def _sliced(kind: str, parts: dict[str, Returns]) -> Grid:
    rows = [
        [name, f"{part.bets:,}", f"{part.staked:,.2f}", f"{part.profit:+z,.2f}"]
        + [BETTING[figure](part) for figure in ("Yield", "EV at the close")]
        for name, part in parts.items()
    ]
    title, note = f"By {kind}", _CLOSE_NOTE if kind == "book" else ""
    if kind == "month" and len(rows) > _MOST_MONTHS:
        title, rows = f"By month: the last {_MOST_MONTHS}", rows[-_MOST_MONTHS:]
    return Grid(title, [["", "Bets", "Staked", "Profit", "Yield", "EV at close"], *rows], note)


def _named(table: Table, n: int) -> str:
    match = " v ".join(filter(None, (table["home"][n], table["away"][n])))
    bet = ("lay " if table["side"][n] == "lay" else "") + table["bet"][n]
    return ": ".join(filter(None, (match, bet)))


def _latest_bets(table: Table) -> Grid:
    places = np.flatnonzero(~np.isin(table["outcome"], (OPEN, COPY)))
    latest = places[np.argsort(table["date"][places], kind="stable")][-_MOST_BETS:]
    rows = [
        [
            table["date"][n],
            f"{_named(table, n)} at {table['price'][n]:.4g}, {table['outcome'][n]}, "
            f"{table['profit'][n]:+z,.2f}",
        ]
        for n in latest
    ]
    more = len(places) - len(latest)
    note = f"{more:,} earlier bets are in the rows that --output writes." if more else ""
    return Grid("Settled", rows, note, (0, 1), is_list=True)


def _every_bet(table: Table) -> Grid:
    """The bets that count are numbered as in the charts."""
    order = np.argsort(table["date"], kind="stable")
    counts = ~np.isin(table["outcome"][order], (OPEN, VOID, COPY))
    rows = [
        [
            (f"{number:,}. " if is_counted else "") + _named(table, n),
            table["date"][n],
            shown(table["price"][n], ",.2f"),
            shown(table["stake"][n], ",.2f"),
            table["outcome"][n],
            shown(table["profit"][n], "+z,.2f"),
            shown(table["ev_at_close"][n], "+z.1%"),
        ]
        for n, number, is_counted in zip(order, np.cumsum(counts), counts, strict=True)
    ]
    header = ["Bet", "Date", "Price", "Stake", "Outcome", "Profit", "EV at close"]
    return Grid("Every bet", [header, *rows])


def _noted(title: str, table: Table, among: Flags, most: int) -> Grid:
    places = np.flatnonzero(among)
    rows = [[table["date"][n], f"{_named(table, n)}: {table['note'][n]}"] for n in places[:most]]
    needs_results = any("the history has no" in note for note in table["note"][places])
    note = f"{_more(len(places) - most, 'bets')} {_FETCH_NOTE if needs_results else ''}"
    return Grid(title, rows, note.strip(), (0, 1), is_list=True)


def _more(count: int, things: str) -> str:
    return f"{count:,} more {things} are in the note column of the rows." if count > 0 else ""
