"""The Odds API's JSON as a table with one row a price."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from knnbet.errors import DataError
from knnbet.reading.tables import SavedTable, text_column

_HEADER = (
    "date", "league", "home", "away", "book", "book_title", "seen", "market", "target", "line",
    "price",
)  # fmt: skip


def answer_table(body: bytes, source: str) -> SavedTable:
    """A price's line is its place in the answer."""
    try:
        rows = [row for event in _events(json.loads(body)) for row in _rows(event)]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DataError(f"{source}: not the JSON of matches and odds that was expected") from None
    places = np.arange(len(rows))
    columns = [
        text_column(("" if row[at] is None else str(row[at]) for row in rows), places)
        for at in range(len(_HEADER))
    ]
    return SavedTable(source, _HEADER, columns, places + 1)


def _events(answer: Any) -> list[Any]:
    """An answer is a list of matches. One match, or lists kept inside an object, will also do."""
    if isinstance(answer, list):
        return [event for part in answer for event in _events(part)]
    if "commence_time" in answer.keys():  # noqa: SIM118 - Text must fail, and has no keys.
        return [answer]
    parts = [part for part in answer.values() if isinstance(part, list | dict)]
    if not parts:
        raise ValueError
    return _events(parts)


def _rows(event: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    match = [event[name] for name in ("commence_time", "sport_key", "home_team", "away_team")]
    for book in event["bookmakers"]:
        for market in book["markets"]:
            seen = market.get("last_update") or book["last_update"]
            quote = (*match, book["key"], book.get("title"), seen, market["key"])
            for outcome in market["outcomes"]:
                yield *quote, outcome["name"], outcome.get("point"), outcome["price"]
