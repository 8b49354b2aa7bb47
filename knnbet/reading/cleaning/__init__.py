"""From a table as it was saved to clean, typed columns under our names."""

import datetime as dt
from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.errors import DataError
from knnbet.matches.columns import (
    Categories,
    Column,
    as_categories,
    concatenated,
    is_filled,
    replaced,
)
from knnbet.matches.days import NO_DAY, day_of
from knnbet.matches.instants import TIME_ZONE
from knnbet.matches.names import COLUMNS, form_instead_of, is_text, our_name
from knnbet.matches.omissions import OVERLONG, NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.matches.words import VOCABULARY
from knnbet.messages import listed, option, quoted
from knnbet.reading import dates
from knnbet.reading.cleaning import (
    book_checks,
    extra_time,
    handicaps,
    hints,
    neutral_venues,
    numbers,
    odds_timing,
    prices,
    reshaping,
    result_checks,
    results,
    scores,
    statuses,
)
from knnbet.reading.inputs import Reading
from knnbet.reading.layouts import Layout, layout_of
from knnbet.reading.tables import MatchTable, SavedTable, zone_in_headings

NAME_THE_DATE = option("columns", {"date": "NAME"})

# A row with one cell is a stray mark and not a match, unless the cell is in one of these.
_NEVER_STRAY = ("date", "home", "away", "result", "home_win")
_BARE_TIMES_UNTIL = day_of(dt.date(1970, 1, 1))
_TOTALS = VOCABULARY["totals"]


def clean(saved: SavedTable, reading: Reading, today: int | None = None) -> MatchTable:
    """A table needs dates, unless it lists fixtures, which can be taken to be `today`'s."""
    layout = _fitting_layout(saved, reading)
    _check_holds_matches(saved, layout, may_be_undated=today is not None)
    rows = _rows_with_a_match(saved, layout)
    if len(rows) < len(saved.lines):
        saved = saved.take(rows)
    table = _named(saved, layout, np.full(len(rows), NO_DAY if today is None else today))
    if "date" in table.columns:
        table = _dated(table, saved, layout, reading)
    table = numbers.settle_decimal_mark(table, saved.separator)
    table = reshaping.split_pairings(table)
    table = neutral_venues.read_neutral(table)
    table = reshaping.tidy_teams(table)
    table = _one_row_a_match(table, layout, are_fixtures=today is not None)
    table = hints.with_unnamed_draw(table)
    table = odds_timing.use_opening_odds(table, are_fixtures=today is not None)
    table = _with_outcomes(table)
    table = _with_odds(table, layout, are_fixtures=today is not None)
    table = handicaps.drop_contrary_lines(table, are_fixtures=today is not None)
    if today is None:
        table = result_checks.check_results(table)
    table = extra_time.settle_on_normal_time(table)
    table = statuses.keep_void_and_postponed(table)
    return numbers.read_own_numbers(table)


def _fitting_layout(saved: SavedTable, reading: Reading) -> Layout:
    """The layout in which each column holds what its name is taken to mean."""
    unfit: frozenset[tuple[str, int]] = frozenset()
    while True:
        layout = layout_of(saved.header, reading.renames, unfit)
        found = {
            (ours, first)
            for ours, (first, *_) in layout.places.items()
            if ours not in layout.named
            and not hints.fits(ours, saved.columns[first], ours in layout.guessed)
        }
        if _repeats_the_date(saved, layout):
            found.add(("date", layout.places["date"][0]))
        if found <= unfit:
            return layout
        unfit |= found


def _repeats_the_date(saved: SavedTable, layout: Layout) -> bool:
    """Whether a column such as `kickoff` gives no reason to doubt the one called `date`.

    Another time zone can move a match by a day, and bare times may all have been given one date.
    """
    first, *others = layout.places.get("date", [0])
    if not others or key(saved.header[first]) == "date" or key(saved.header[others[-1]]) != "date":
        return False
    own, plain = (as_categories(saved.columns[place]) for place in (first, others[-1]))
    days, stated = dates.both_readings(own), dates.both_readings(plain)
    is_far = abs(days[:, None] - stated).min(axis=(0, 1)) > 1
    is_far &= (days.max(axis=0) > _BARE_TIMES_UNTIL) & (stated.max(axis=0) != NO_DAY)
    return not is_far.any() or 2 * len(np.unique(days[0])) < len(np.unique(stated[0]))


def _one_row_a_match(table: MatchTable, layout: Layout, are_fixtures: bool) -> MatchTable:
    """Fixtures keep all their rows, since each gets an answer."""
    if layout.has_team_rows:
        table = reshaping.put_home_side_first(scores.split_scores(table))
    if are_fixtures:
        return table
    table = reshaping.join_bookmakers_rows(table)
    return reshaping.join_rows(table) if layout.has_team_rows else table


def _with_outcomes(table: MatchTable) -> MatchTable:
    table = scores.split_scores(table)
    table = results.read_winners(table)
    table = statuses.read_status(table)
    table = statuses.drop_non_results(table, day_of(dt.date.today()))
    table = results.read_match_figures(table)
    table = results.read_result(table)
    return results.read_home_win(table)


def _with_odds(table: MatchTable, layout: Layout, are_fixtures: bool) -> MatchTable:
    table = prices.make_prices_decimal(table)
    table = prices.read_commission(table)
    table = book_checks.drop_stale_prices(table)
    table = handicaps.read_handicaps(table)
    table = odds_timing.read_times_seen(table, are_fixtures)
    table = odds_timing.read_odds_taken(table, layout.books_are_early)
    table = book_checks.choose_markets(table)
    table = odds_timing.use_closing_odds_alone(table)
    return odds_timing.drop_minor_closing_odds(table)


def _check_holds_matches(saved: SavedTable, layout: Layout, may_be_undated: bool) -> None:
    if layout.refused:
        raise NotMatches(f"{saved.source}: cannot be used, because {layout.refused}")
    if "date" in layout.places:
        return
    known = [name for name in layout.places if our_name(name)]
    if not (may_be_undated and known and not any(map(form_instead_of, known))):
        found = listed(filter(None, saved.header), "and", 6) or "empty"
        columns = dict(zip(saved.header, saved.columns, strict=True))
        likely = hints.likely_names(columns, saved.header)
        names = {ours: name for ours, name in likely.items() if ours not in layout.places}
        hint = option("columns", names) if "date" in names else NAME_THE_DATE
        raise NotMatches(
            f"{saved.source}: no date column, so the matches cannot be put in time order. "
            f"Its header is {found}. Add {hint}, or a header row if it has none"
        )


def _rows_with_a_match(saved: SavedTable, layout: Layout) -> Ints:
    naming = [place for name in _NEVER_STRAY for place in layout.places.get(name, [])]
    names = np.zeros(len(saved.lines), int)
    for place in naming:
        names += is_filled(saved.columns[place])
    if (names > 1).all():
        return np.arange(len(saved.lines))
    cells = np.sum([is_filled(column) for column in saved.columns], axis=0)
    is_a_match = (names > 0) | (cells > 1) if naming else cells > 0
    if isinstance(first := saved.columns[0], Categories):
        is_a_match &= (names > 1) | ~first.where(lambda text: text.lower().rstrip(":") in _TOTALS)
    return np.flatnonzero(is_a_match)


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
    return replace(table, omissions=tuple(omissions), encoding=saved.encoding)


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
    is_outdated = key(saved.header[first]) != "date" and others and is_filled(clocks).any()
    if "time" not in table.columns or is_outdated:
        table = table.with_columns({"time": clocks})
    zone = layout.time_zone or zone_in_headings(table)
    if not zone or TIME_ZONE in table.columns:
        return table
    is_timed = is_filled(table.categories("time")).astype(int)
    return table.with_columns({TIME_ZONE: Categories.of(["", zone], is_timed)})
