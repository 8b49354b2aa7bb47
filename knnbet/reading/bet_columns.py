"""Which column of a list of bets is which."""

import re

from knnbet.errors import DataError
from knnbet.matches.names import OWN_OUTPUT
from knnbet.matches.omissions import NotMatches
from knnbet.matches.spelling import key
from knnbet.messages import listed, option, quoted
from knnbet.reading.layouts import Renames, layout_of
from knnbet.reading.tables import SavedTable

_AS_IN_FIXTURES = ("date", "time", "home", "away", "minute", "commission")
# Our name for each of the others, and the names that it goes by. The first one in a file wins.
_NAMES = {
    "target": ("target", "selection", "pick", "bet"),
    "selection": ("selection",),
    "market": ("market",),
    "price": ("price", "odds", "price taken", "odds taken"),
    "stake": ("stake", "amount", "wager"),
    "side": ("side", "back/lay"),
    "book": ("book", "bookmaker", "bookie", "sportsbook", "exchange"),
    "probability": ("probability",),
    "push": ("push",),
    "verdict": ("verdict",),
    "placed": ("placed", "bet placed", "placed at"),
    "settled": ("settled", "settled date"),
    "description": ("description",),
}
_IN_AN_EXPORT = {
    "date": _NAMES["settled"],
    "side": ("type",),
    "paid": ("profit/loss",),
    "stated": ("status",),
}
_SIDE_OF_A_TYPED_BET = ("type", "bet type")
_CURRENCY = re.compile(r"\(.{1,4}\)$|[£$€]")


def is_sheet(saved: SavedTable) -> bool:
    """Whether it is a scored sheet or a backtest's rows."""
    return set(map(key, OWN_OUTPUT)) <= set(map(key, saved.header))


def bet_columns(saved: SavedTable, renames: Renames) -> dict[str, int]:
    """The place of each column that settling reads. Any others are only carried along."""
    keys = [key(_CURRENCY.sub("", name.strip())) for name in saved.header]

    def first_of(names: dict[str, tuple[str, ...]]) -> dict[str, int]:
        return {
            ours: keys.index(key(name))
            for ours, theirs in names.items()
            for name in reversed(theirs)
            if key(name) in keys
        }

    layout, written = layout_of(saved.header, renames), list(map(key, saved.header))
    places = {name: layout.places[name][0] for name in _AS_IN_FIXTURES if name in layout.places}
    places |= first_of(_NAMES)
    is_export = {"description", "settled"} <= places.keys()
    places = first_of(_IN_AN_EXPORT if is_export else {"type": _SIDE_OF_A_TYPED_BET}) | places
    places |= {
        ours: written.index(key(theirs))
        for ours, theirs in renames
        if key(theirs) in written and (ours in _NAMES or ours in _AS_IN_FIXTURES)
    }
    for place in places.values():
        if written.count(written[place]) > 1:
            name = quoted(saved.header[place])
            raise DataError(f"{saved.source}: two columns are named {name}. Rename one")

    needed = ["side", "paid"] if is_export else ["date", "home", "away", "target"]
    needed += ["price"] if is_sheet(saved) else ["price", "stake"]
    if lacking := [name for name in needed if name not in places]:
        found = listed(filter(None, saved.header), "and", 8) or "empty"
        advice = f"Add what is missing, or name it with {option('columns', {lacking[0]: 'NAME'})}"
        raise NotMatches(
            f"{saved.source}: these bets have no {listed(lacking, 'or')} column. Its header is "
            f"{found}. {'Export them from Betfair again' if is_export else advice}"
        )
    return places
