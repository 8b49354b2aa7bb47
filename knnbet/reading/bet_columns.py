"""Which column of a list of bets is which."""

from collections.abc import Callable
from dataclasses import replace

from knnbet.betting.market_names import BET_WORDS
from knnbet.betting.odds import number
from knnbet.errors import DataError
from knnbet.matches.books import HANDICAP
from knnbet.matches.columns import as_categories
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import is_sheet
from knnbet.matches.omissions import NotMatches
from knnbet.matches.spelling import key
from knnbet.messages import listed, option, quoted
from knnbet.reading import dates
from knnbet.reading.bet_cells import LIST_WORDS, bare_amount, english_date, heading_key, status_of
from knnbet.reading.layouts import Renames, layout_of
from knnbet.reading.tables import SavedTable

#: The columns with which `settle` starts its own rows.
SETTLED_COLUMNS = (
    "date", "home", "away", "target", "bet", "side", "book", "price", "stake", "commission",
    "outcome", "profit", "close", "ev_at_close", "note",
)  # fmt: skip
_WORKED_OUT = ("bet", "outcome", "profit", "close", "ev_at_close", "note")
PRICE_COLUMNS = ("matched_price", "decimal_price", "price", "american_price")

Cells = tuple[str, ...]

_PARTS: dict[str, list[str]] = BET_WORDS["headings"]
_HEADINGS: dict[str, list[str]] = LIST_WORDS["headings"]
#: The columns that describe a bet, which keep their names for the grammar of bets.
DESCRIBING = (
    *(name for part, names in _PARTS.items() if part != "last_resort" for name in names),
    HANDICAP,
)
_AS_IN_FIXTURES = ("date", "home", "away", "minute", "commission")
#: The names that a user may give to a column of bets, and that mean nothing in a history.
ONLY_OF_BETS = frozenset({*_HEADINGS, *DESCRIBING}) - {
    *("date", "time", "time_zone", "match", "status", "result", "score", HANDICAP)
}


def is_settled(saved: SavedTable) -> bool:
    """Whether `settle` wrote it."""
    return tuple(map(key, saved.header[: len(SETTLED_COLUMNS)])) == tuple(map(key, SETTLED_COLUMNS))


def without_own_results(saved: SavedTable) -> SavedTable:
    """The table without what knnbet worked out from a history, which is no word of the user's."""
    header = saved.header
    if is_settled(saved):
        ours = ["" if name in _WORKED_OUT else name for name in SETTLED_COLUMNS]
        header = (*ours, *(name.removeprefix("input_") for name in header[len(ours) :]))
    elif is_sheet(saved.header) and "close" in map(key, header):
        header = tuple("" if key(name) in ("profit", "close") else name for name in header)
    return replace(saved, header=header)


def bet_columns(saved: SavedTable, renames: Renames) -> dict[str, int]:
    """The place of each column that settling reads. Any others are only carried along."""
    keys, written = list(map(heading_key, saved.header)), list(map(key, saved.header))
    places = {
        ours: written.index(key(theirs)) for ours, theirs in renames if key(theirs) in written
    }

    def claim(ours: str, headings: list[str], fits: Callable[[Cells], bool] | None = None) -> None:
        for place in (keys.index(key(name)) for name in headings if key(name) in keys):
            is_free = place not in places.values() or ours == "time"
            if is_free and (not fits or fits(as_categories(saved.columns[place]).labels)):
                places.setdefault(ours, place)

    if is_sheet(saved.header) or is_settled(saved):
        claim("date", ["date"])
        claim("price", ["price"])
    claim("target", [*_PARTS["selection"], "selezione", "seleção"])
    claim("target", _PARTS["last_resort"], lambda cells: not any(map(status_of, cells)))
    claim("date", LIST_WORDS["match_dates"], _are_dates)
    for ours, headings in _HEADINGS.items():
        claim(ours, headings)
    claim("stake", ["bet"], _are_amounts)
    if "profit" in places:
        claim("loss", ["loss", "losses"])
    for name in DESCRIBING:
        claim(name, [name])
    claim("market", ["mercato", "mercado"])
    layout = layout_of(saved.header, ())
    for ours in _AS_IN_FIXTURES:
        claim(ours, [keys[place] for place in layout.places.get(ours, [])])
    claim("placed", ["date"])
    _check(saved, places)
    return places


def _are_dates(cells: Cells) -> bool:
    """A column such as `kickoff` may hold only the time of day."""
    return any(max(dates.readings(english_date(text))[:2]) != NO_DAY for text in cells)


def _are_amounts(cells: Cells) -> bool:
    return all(number(bare_amount(text) or "0") >= 0 for text in cells)


def _check(saved: SavedTable, places: dict[str, int]) -> None:
    written = list(map(key, saved.header))
    for place in places.values():
        if written.count(written[place]) > 1:
            name = quoted(saved.header[place])
            raise DataError(f"{saved.source}: two columns are named {name}. Rename one")

    has = places.keys()
    if {"market", "settled", "profit"} <= has and has.isdisjoint([*PRICE_COLUMNS, "stake"]):
        raise NotMatches(
            f"{saved.source}: Betfair's profit and loss has no prices or stakes. Download the "
            "settled bets (ExchangeBets_Settled.csv) or the betting history instead"
        )
    says_the_rest = ("profit", "returns", "description")
    serves_as = {
        "date": ("placed", "settled"),
        "home": ("match", *says_the_rest),
        "away": ("match", *says_the_rest),
        "target": ("market", "bet type", "side", *says_the_rest),
        "price": PRICE_COLUMNS,
        "stake": ("verdict",) if is_sheet(saved.header) else (),
    }
    if lacking := [name for name, others in serves_as.items() if has.isdisjoint([name, *others])]:
        found = listed(filter(None, saved.header), "and", 8) or "empty"
        raise NotMatches(
            f"{saved.source}: these bets have no {listed(lacking, 'or')} column. Its header is "
            f"{found}. Add what is missing, or name it with "
            f"{option('columns', {lacking[0]: 'NAME'})}"
        )
