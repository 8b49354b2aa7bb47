"""From a sheet as it was saved to clean columns under our names."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import COLUMNS, TEXT_COLUMNS, form_instead_of, our_name
from knnbet.matches.omissions import OVERLONG, NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.messages import listed, quoted
from knnbet.reading import dates
from knnbet.reading.dates import DateOrder
from knnbet.reading.draft import Draft
from knnbet.reading.layouts import Layout, Renames, layout_of
from knnbet.reading.odds import settle_odds
from knnbet.reading.results import settle_outcomes
from knnbet.reading.sheets import Sheet
from knnbet.reading.words import BLANK, Words

# A row with one cell is a stray mark and not a match, unless the cell is in one of these.
_NEVER_STRAY = ("date", "home", "away", "result", "home_win")


@dataclass(frozen=True)
class Reading:
    """What the user has said about the files: (ours, theirs) column names, and the date order."""

    renames: Renames = ()
    dates: DateOrder | None = None


@dataclass(frozen=True)
class TidySheet:
    """`rows` are the places in the sheet that are not empty; the rest follows them."""

    sheet: Sheet
    rows: Ints
    days: Ints
    draft: Draft


def tidy(sheet: Sheet, words: Words, reading: Reading, default_day: int | None = None) -> TidySheet:
    """Clean a sheet. It needs dates, unless it lists fixtures and there is a `default_day`."""
    layout = layout_of(sheet.header, reading.renames)
    if layout.refused:
        raise NotMatches(f"{sheet.source}: cannot be used, because {layout.refused}")
    known = [name for name in layout.places if our_name(name)]
    is_todays = default_day is not None and known and not any(map(form_instead_of, known))
    if "date" not in layout.places and not is_todays:
        found = listed(filter(None, sheet.header), "and", 6) or "empty"
        raise NotMatches(
            f"{sheet.source}: no date column, so the matches cannot be put in time order. "
            f"Its header is {found}. Add --column date=NAME, or a header row if it has none"
        )
    filled = sheet.cells != BLANK
    naming = [place for name in _NEVER_STRAY for place in layout.places.get(name, [])]
    rows = np.flatnonzero((filled.sum(axis=0) > (len(naming) > 0)) | filled[naming].any(axis=0))
    cells = sheet.cells if len(rows) == len(sheet.lines) else sheet.cells[:, rows]

    draft = Draft(sheet.source, words, sheet.lines[rows])
    draft.omissions += [Omission("value", OVERLONG, sheet.source, line) for line in sheet.overlong]
    _name_columns(draft, sheet.header, cells, layout)
    numeric = [name for name in draft.columns if name not in TEXT_COLUMNS]
    draft.put(numeric, words.settle_marks(draft.codes(numeric), sheet.separator))
    if "date" in draft.columns:
        days = _read_dates(draft, reading.dates, layout.dates)
    else:
        days = np.full(len(rows), default_day)
    settle_outcomes(draft)
    settle_odds(draft, days)
    _check_own_numbers(draft)
    draft.shrink()
    return TidySheet(sheet, rows, days, draft)


def _name_columns(draft: Draft, header: tuple[str, ...], cells: Ints, layout: Layout) -> None:
    for name, places in layout.places.items():
        column = cells[places[0]]
        for place in places[1:]:
            clash = (column != cells[place]) & (column != BLANK) & (cells[place] != BLANK)
            if clash.any() and key(header[place]) == key(header[places[0]]):
                detail = f"two columns are named {quoted(header[place])}"
                if name in COLUMNS:
                    raise DataError(f"{draft.source}: {detail}, and they differ. Rename one")
                draft.omissions.append(Omission("column", "repeated name", draft.source, 0, detail))
                break
            column = np.where(column == BLANK, cells[place], column)
        else:
            draft.columns[name] = column


def _read_dates(draft: Draft, told: DateOrder | None, customary: DateOrder | None) -> Ints:
    codes = draft.columns.pop("date")
    # Spellings are kept in the file's order, so that an error cites the first.
    _, firsts, place = np.unique(codes, return_index=True, return_inverse=True)
    firsts, place = np.sort(firsts), firsts.argsort().argsort()[place]
    texts = [draft.words.texts[code] for code in codes[firsts].tolist()]
    days = dates.column_days(texts, draft.source, told, customary)[place]

    def fault(row: int) -> str:
        text = texts[place[row]]
        return f"cannot read {quoted(text)} as a date" if text else "no date"

    draft.report("row", "no readable date", "date", days == NO_DAY, fault)
    if "time" not in draft.columns and any(":" in text for text in texts):
        draft.put(["time"], draft.words.respell(codes[None], lambda t: dates.readings(t).clock))
    return days


def _check_own_numbers(draft: Draft) -> None:
    """Report what is no number in a column of the user's that is nearly all numbers."""
    names = [name for name in draft.columns if not our_name(name)]
    codes = draft.codes(names)
    numeric = ~np.isnan(draft.words.numbers.take(codes))
    of_numbers = numeric.sum(axis=1) >= 0.8 * (codes != BLANK).sum(axis=1)
    draft.report_unread(names, codes, ~numeric & of_numbers[:, None], "a number")
