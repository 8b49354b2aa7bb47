"""Finding the column that says back or lay. It has many headings, and a miss reverses the bet."""

from dataclasses import replace

from knnbet.betting.market_names import BET_WORDS
from knnbet.matches.columns import Categories, is_filled
from knnbet.matches.named_bets import BACK_OR_LAY, BET_COLUMNS, side_in
from knnbet.matches.names import YES_OR_NO, is_sheet, is_yes
from knnbet.matches.spelling import key
from knnbet.reading.tables import NEARLY_ALL, SavedTable

_HEADINGS = frozenset(map(key, BET_WORDS["sides"]))


def with_back_or_lay(saved: SavedTable) -> SavedTable:
    """The table with any such column under our name for it. A sheet has its own `side`."""
    if is_sheet(saved.header) or not (found := _sides_in(saved)):
        return saved
    place, sides = found
    header, columns = list(saved.header), list(saved.columns)
    header[place], columns[place] = BACK_OR_LAY, sides
    return replace(saved, header=tuple(header), columns=columns)


def _sides_in(saved: SavedTable) -> tuple[int, Categories] | None:
    """By its heading, or else by having one of the two words in most rows.

    A column with many gaps may be about a hedge or a signal.
    """
    texts = [
        (place, key(name), column)
        for place, (name, column) in enumerate(zip(saved.header, saved.columns, strict=True))
        if isinstance(column, Categories) and key(name) not in BET_COLUMNS
    ]
    for place, heading, column in texts:
        if heading in _HEADINGS:
            return place, column
    if any(heading == "side" and any(map(side_in, column.used)) for _, heading, column in texts):
        return None
    rows = max((is_filled(column).sum() for column in saved.columns), default=0)
    for place, heading, column in texts:
        if heading in ("lay", "islay") and _is_yes_or_no(column):
            return place, column.relabelled(lambda text: "lay" if is_yes(text) else "")
        said = column.where(lambda text: text.lower() in ("back", "lay")).sum()
        if said > rows / 2 and is_filled(column).sum() > NEARLY_ALL * rows:
            return place, column
    return None


def _is_yes_or_no(column: Categories) -> bool:
    return all(text.lower() in YES_OR_NO for text in column.used if text)
