"""Settling a user's bets."""

from dataclasses import replace
from typing import Unpack

from knnbet.api.keywords import Request, SettleOptions
from knnbet.api.loading import history_from
from knnbet.errors import DataError
from knnbet.evaluation.statement import Statement, statement_of
from knnbet.matches.table import History
from knnbet.messages import option
from knnbet.reading.bet_columns import ONLY_OF_BETS
from knnbet.reading.bets import BetList, read_bets
from knnbet.reading.inputs import Source


def settle(
    bets: "Source", history: "Source | History | None" = None, **options: Unpack[SettleOptions]
) -> Statement:
    """Settle scored sheets, lists of bets or Betfair's exports, and judge them by the close.

    A bet that cannot be settled is `open`, and has its reason in `note`.
    """
    return settling(bets, history, options)[0]


def settling(
    bets: "Source", history: "Source | History | None", options: SettleOptions
) -> tuple[Statement, History, BetList]:
    """What `settle` gives, and what it was made from."""
    columns = dict(options.get("columns") or {})
    of_bets = tuple((ours, columns.pop(ours)) for ours in sorted(ONLY_OF_BETS & columns.keys()))
    asked = Request.of(options | SettleOptions(columns=columns), SettleOptions)
    reading = asked.reading
    given = read_bets(bets, replace(reading, renames=(*reading.renames, *of_bets)))
    for ours, theirs in of_bets:
        if not given.written.find(theirs):
            raise DataError(f"{option('columns', {ours: theirs})}: the bets have no such column")
    past = history_from(history, reading, given.written.columns)
    return statement_of(past, given, asked.terms), past, given
