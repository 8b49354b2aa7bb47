"""Finding the column that says back or lay. It has many headings, and a miss reverses the bet."""

from dataclasses import replace

from knnbet.betting.market_names import BET_WORDS
from knnbet.matches.columns import Categories
from knnbet.matches.named_bets import BACK_OR_LAY, BET_COLUMNS
from knnbet.matches.names import YES_OR_NO, is_gap, is_sheet
from knnbet.matches.spelling import key
from knnbet.reading.tables import SavedTable

_SIDES = {key(word): side for side in ("back", "lay") for word in BET_WORDS["terms"][side]}
_HEADINGS = frozenset(map(key, BET_WORDS["sides"]))


def with_back_or_lay(saved: SavedTable) -> SavedTable:
    """The table with any such column under our name for it. A sheet has its own `side`."""
    if is_sheet(saved.header):
        return saved
    for place, (name, column) in enumerate(zip(saved.header, saved.columns, strict=True)):
        if key(name) in ("side", *BET_COLUMNS) or not isinstance(column, Categories):
            continue
        if sides := _sides_in(key(name), column):
            header, columns = list(saved.header), list(saved.columns)
            header[place], columns[place] = BACK_OR_LAY, sides
            return replace(saved, header=tuple(header), columns=columns)
    return saved


def _sides_in(heading: str, column: Categories) -> Categories | None:
    words = [text for text in column.used if not is_gap(text)]
    if heading in ("lay", "laid", "islay") and all(text.lower() in YES_OR_NO for text in words):
        return column.relabelled(lambda text: "lay" if YES_OR_NO.get(text.lower()) == "1" else "")
    holds_sides = words and all(key(text) in _SIDES for text in words)
    return column if holds_sides or heading in _HEADINGS else None
