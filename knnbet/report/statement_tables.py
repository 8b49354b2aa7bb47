"""The tables of settled bets."""

from collections import Counter

import numpy as np

from knnbet.evaluation.ledger import Returns
from knnbet.evaluation.settling import OPEN, VOID
from knnbet.evaluation.statement import Statement
from knnbet.messages import counted
from knnbet.report.backtest_tables import BETTING
from knnbet.report.grid import Grid

_MOST_LISTED, _MOST_BETS, _MOST_MONTHS = 12, 20, 36
_SETTLED_BET = "{home} v {away}: {side} {target} at {price:g}, {outcome}, {profit:+z,.2f}"
_OPEN_BET = ("home", "away", "target", "note")
_CLOSE_NOTE = "EV at close is by the fair closing price. A lay counts the backer's stake."


def statement_grids(result: Statement) -> list[Grid]:
    grids = [_in_all(result, result.returns)] if result.returns else []
    grids += [_sliced(kind, parts) for kind, parts in result.slices.items() if parts]
    outcomes, notes = result.table["outcome"], result.table["note"]
    if result.returns:
        grids.append(_latest_bets(result))
    if result.outcomes[OPEN]:
        grids.append(_open_bets(result))
    if reasons := Counter(notes[(outcomes != OPEN) & (outcomes != VOID) & (notes != "")]):
        rows = [
            [counted(count, "bet"), reason] for reason, count in reasons.most_common(_MOST_LISTED)
        ]
        note = _more(len(reasons), "reasons")
        grids.append(Grid("Settled, with no closing figure", rows, note, (0, 1), is_list=True))
    return grids


def _in_all(result: Statement, returns: Returns) -> Grid:
    outcomes = ", ".join(f"{count:,} {name}" for name, count in result.outcomes.items() if count)
    rows = [["Outcomes", outcomes], ["Worst drawdown, by day", f"{returns.drawdown:,.2f}"]]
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


def _latest_bets(result: Statement) -> Grid:
    table, places = result.table, np.flatnonzero(result.table["outcome"] != OPEN)
    latest = places[np.argsort(table["date"][places], kind="stable")][-_MOST_BETS:]
    rows = [
        [table["date"][n], _SETTLED_BET.format(**{name: table[name][n] for name in table})]
        for n in latest
    ]
    more = len(places) - len(latest)
    note = f"{more:,} earlier bets are in the rows that --output writes." if more else ""
    return Grid("Settled", rows, note, (0, 1), is_list=True)


def _open_bets(result: Statement) -> Grid:
    table, places = result.table, np.flatnonzero(result.table["outcome"] == OPEN)
    rows = [
        [table["date"][n], "{} v {}, {}: {}".format(*(table[name][n] for name in _OPEN_BET))]
        for n in places[:_MOST_LISTED]
    ]
    note = f"{_more(len(places), 'bets')} `knnbet fetch` gets a league's latest results."
    return Grid("Not settled", rows, note.strip(), (0, 1), is_list=True)


def _more(count: int, things: str) -> str:
    if count <= _MOST_LISTED:
        return ""
    return f"{count - _MOST_LISTED:,} more {things} are in the note column of the rows."
