"""Settling a user's bets."""

from typing import Unpack

from knnbet.api.keywords import Request, SettleOptions
from knnbet.api.loading import history_from
from knnbet.evaluation.statement import Statement, statement_of
from knnbet.matches.table import History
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

    asked = Request.of(options, SettleOptions)
    given = read_bets(bets, asked.reading)
    past = history_from(history, asked.reading, given.written.columns)
    return statement_of(past, given, asked.terms), past, given
