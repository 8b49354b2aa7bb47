"""From a table as it was saved to clean, typed columns under our names."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.errors import DataError
from knnbet.matches.columns import Column, as_categories, concatenated, is_filled, replaced
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import COLUMNS, form_instead_of, is_text, our_name
from knnbet.matches.omissions import OVERLONG, NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.messages import listed, option, quoted
from knnbet.reading import closing, dates, handicaps, numbers, odds, prices, results
from knnbet.reading.inputs import Reading
from knnbet.reading.layouts import Layout, layout_of
from knnbet.reading.tables import MatchTable, SavedTable

NAME_THE_DATE = option("columns", {"date": "NAME"})

# A row with one cell is a stray mark and not a match, unless the cell is in one of these.
_NEVER_STRAY = ("date", "home", "away", "result", "home_win")


def clean(saved: SavedTable, reading: Reading, today: int | None = None) -> MatchTable:
    """A table needs dates, unless it lists fixtures, which can be taken to be `today`'s."""
    layout = layout_of(saved.header, reading.renames)
    _check_holds_matches(saved, layout, may_be_undated=today is not None)
    rows = _rows_with_a_match(saved, layout)
    if len(rows) < len(saved.lines):
        saved = saved.take(rows)
    table = _named(saved, layout, np.full(len(rows), NO_DAY if today is None else today))
    if "date" in table.columns:
        table = _dated(table, saved, layout, reading)
    table = numbers.settle_decimal_mark(table, saved.separator)
    table = _with_outcomes(table)
    table = _with_odds(table, layout)
    return numbers.read_own_numbers(table)


def _with_outcomes(table: MatchTable) -> MatchTable:
    table = results.split_final_score(table)
    table = results.drop_unplayed_scores(table)
    table = results.read_match_figures(table)
    table = results.read_result(table)
    return results.read_home_win(table)


def _with_odds(table: MatchTable, layout: Layout) -> MatchTable:
    table = prices.make_prices_decimal(table)
    table = prices.read_commission(table)
    table = odds.drop_stale_prices(table)
    table = handicaps.read_handicaps(table)
    table = closing.read_odds_taken(table, layout.books_are_early)
    table = odds.choose_markets(table)
    table = closing.use_closing_odds_alone(table)
    return closing.drop_minor_closing_odds(table)


def _check_holds_matches(saved: SavedTable, layout: Layout, may_be_undated: bool) -> None:
    if layout.refused:
        raise NotMatches(f"{saved.source}: cannot be used, because {layout.refused}")
    if "date" in layout.places:
        return
    known = [name for name in layout.places if our_name(name)]
    if not (may_be_undated and known and not any(map(form_instead_of, known))):
        found = listed(filter(None, saved.header), "and", 6) or "empty"
        raise NotMatches(
            f"{saved.source}: no date column, so the matches cannot be put in time order. "
            f"Its header is {found}. Add {NAME_THE_DATE}, or a header row if it has none"
        )


def _rows_with_a_match(saved: SavedTable, layout: Layout) -> Ints:
    naming = [place for name in _NEVER_STRAY for place in layout.places.get(name, [])]
    is_named = np.any([is_filled(saved.columns[place]) for place in naming], axis=0)
    if is_named.all():
        return np.arange(len(saved.lines))
    cells = np.sum([is_filled(column) for column in saved.columns], axis=0)
    return np.flatnonzero(is_named | (cells > 1) if naming else cells > 0)


def _named(saved: SavedTable, layout: Layout, days: Ints) -> MatchTable:
    """Where several columns go by one of our names, the later ones fill the first one's gaps."""
    omissions = [Omission("value", OVERLONG, saved.source, line) for line in saved.overlong]
    columns = {}
    for name, (first, *others) in layout.places.items():
        column = saved.columns[first]
        for place in others:
            other = saved.columns[place]
            same_name = key(saved.header[place]) == key(saved.header[first])
            if same_name and _differ(column, other).any():
                detail = f"two columns are named {quoted(saved.header[place])}"
                if name in COLUMNS:
                    raise DataError(f"{saved.source}: {detail}, and they differ. Rename one")
                omissions.append(Omission("column", "repeated name", saved.source, 0, detail))
                break
            gaps = np.flatnonzero(~is_filled(column))
            column = replaced(column, gaps, other[gaps])
        else:
            columns[name] = as_categories(column) if is_text(name) else column
    headings = {
        name: " or ".join(dict.fromkeys(saved.header[place] for place in places))
        for name, places in layout.places.items()
    }
    table = MatchTable(saved.source, saved.header, saved.lines, days, columns, headings=headings)
    return table.with_omissions(omissions)


def _differ(one: Column, other: Column) -> Flags:
    first, second = as_categories(concatenated([one, other])).codes.reshape(2, len(one))
    differ: Flags = is_filled(one) & is_filled(other) & (first != second)
    return differ


def _dated(table: MatchTable, saved: SavedTable, layout: Layout, reading: Reading) -> MatchTable:
    """Turn the date column into days, and its clock times into `time` if there is none."""
    written = table.categories("date")
    first, *others = layout.places["date"]
    if first in saved.datetimes and not others:
        days = dates.datetime_days(saved.datetimes[first])
        clocks = dates.datetime_clocks(saved.datetimes[first])
    else:
        by_label = dates.column_days(written.labels, table.source, reading.dates, layout.dates)
        days = by_label[written.codes]
        clocks = written.relabelled(lambda text: dates.readings(text).clock)

    def fault(row: int) -> str:
        text = written.labels[written.codes[row]]
        return f"cannot read {quoted(text)} as a date" if text else "no date"

    table = replace(table.without(["date"]), days=days)
    table = table.reporting(days == NO_DAY, "row", "no readable date", "date", fault)
    return table if "time" in table.columns else table.with_columns({"time": clocks})
