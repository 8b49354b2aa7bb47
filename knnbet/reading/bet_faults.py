"""Which rows of a list are bets, and what is wrong with those that cannot be read.

`given` has the cells as they were written, and `table` what was made of them.
"""

import re
from collections.abc import Sequence

import numpy as np

from knnbet.arrays import Flags, repeated
from knnbet.betting.market_names import any_of, read_market
from knnbet.matches.books import UNREADABLE
from knnbet.matches.columns import (
    Categories,
    is_filled,
)
from knnbet.matches.days import NO_DAY
from knnbet.matches.named_bets import BACK_OR_LAY, side_in
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES
from knnbet.messages import quoted
from knnbet.reading.bet_cells import (
    LIST_WORDS,
    bare_amount,
    is_blank,
    status_of,
)
from knnbet.reading.tables import MatchTable

_NOT_BY_SCORE = any_of(LIST_WORDS["not_by_score"])


def is_listed(given: MatchTable, table: MatchTable) -> Flags:
    """The rows that are neither remarks nor totals."""
    is_total = np.zeros(len(table), bool)
    for name in given.columns:
        is_total |= given.categories(name).where(
            lambda text: text.lower().rstrip(":") in LIST_WORDS["totals"]
        )
    has_pick = is_filled(table.column("target")) & ~is_total
    has_figure = is_filled(table.column("odds")) | is_filled(given.column("stake"))
    is_dated, has_teams = table.days != NO_DAY, is_filled(table.column("away"))
    listed: Flags = (has_figure & (is_dated | has_teams | has_pick)) | (is_dated & has_pick)
    return listed & (has_teams | ~is_total | is_filled(table.column("target")))


def faults_of(
    given: MatchTable, table: MatchTable, is_bet: Flags, on_sheet: Flags, overlong: Sequence[int]
) -> Categories:
    """For each bet, the first cell that cannot be read."""

    def unread(name: str) -> Flags:
        return ~table.categories(name).where(is_blank) & np.isnan(table.numbers(name))

    is_open = ~is_filled(table.column("paid")) & ~is_filled(table.column("stated"))
    is_known_status = given.categories("status").where(
        lambda text: is_blank(text) or status_of(text) or read_market(text).terms & {"free"}
    )
    is_not_free = given.categories("free").where(
        lambda text: is_blank(bare_amount(text)) or key(text) in ("no", "n", "false", "0", "000")
    )
    # A column called result may also say how the match ended, in any words.
    is_in_doubt = given.categories("result").where(
        lambda text: not status_of(text) and re.search(_NOT_BY_SCORE, text.lower())
    )
    is_not_a_side = ~given.categories(BACK_OR_LAY).where(
        lambda text: is_blank(text) or side_in(text)
    )
    teams = SIDES if "home" in given.columns else ["match"] * 2
    dated = next(name for name in ("date", "settled", "placed") if name in given.columns)
    rules = [
        (dated, table.days == NO_DAY, "a date such as 2024-03-02"),
        ("odds", ~(table.numbers("price") > 1), "odds such as 2.5, 6/4 or +150"),
        ("stake", ~(table.numbers("stake") > 0), "an amount above 0"),
        ("commission", table.numbers("commission") == UNREADABLE, "a rate such as 2%"),
        ("profit", unread("profit") & (is_open | is_filled(table.column("exported"))), "an amount"),
        ("returns", unread("returns") & is_open, "an amount"),
        ("status", ~is_known_status & is_open & ~on_sheet, "a word such as won, lost or void"),
        ("result", is_in_doubt & is_open & ~on_sheet, "a word such as void or cashed out"),
        (BACK_OR_LAY, is_not_a_side, "back or lay"),
        ("free", ~is_not_free & ~is_filled(table.column("free")), "yes or no"),
        *(
            (name, is_open & ~is_filled(table.column(side)), "a team" if name in SIDES else "A v B")
            for name, side in zip(teams, SIDES, strict=True)
        ),
    ]
    faults = repeated("", len(table))
    faults[np.isin(table.lines, overlong)] = "there are more cells than columns. Quote any commas"
    for name, rows, kind in rules:
        cells = (table if name == "odds" else given).texts(name)
        heading = table.heading("price" if name == "odds" else name)
        for row in np.flatnonzero(rows & is_bet & (faults == "")).tolist():
            cell = cells[row]
            fault = f"cannot read {quoted(cell)} in {heading}" if cell else f"{heading} is empty"
            faults[row] = f"{fault}. It must be {kind}"
    for row in np.flatnonzero(faults != "").tolist():
        faults[row] = f"{table.source}, line {table.lines[row]}: {faults[row]}"
    return Categories.of(faults.tolist(), np.arange(len(table)))
