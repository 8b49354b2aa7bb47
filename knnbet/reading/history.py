"""Reading a History: every match once, in date order."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from knnbet.errors import DataError
from knnbet.matches.days import NO_DAY, day_of
from knnbet.matches.names import is_sheet
from knnbet.matches.omissions import NotMatches, Omission, OwnOutput
from knnbet.matches.spelling import key, plain
from knnbet.matches.table import SIDES, History
from knnbet.reading.aliases import with_aliases
from knnbet.reading.cache import cached
from knnbet.reading.cleaning import NAME_THE_DATE, clean, hints
from knnbet.reading.cleaning.statuses import IN_THE_FUTURE
from knnbet.reading.inputs import Aliases, Inputs, Reading, Source, files_and_frames
from knnbet.reading.merging.duplicates import Merger, merge
from knnbet.reading.merging.joining import join_names
from knnbet.reading.merging.meetings import Relation
from knnbet.reading.merging.pooling import pooled_columns
from knnbet.reading.merging.venue_countries import with_venue_countries
from knnbet.reading.packing import Packed, PackedColumn
from knnbet.reading.prices.price_columns import is_price_header
from knnbet.reading.prices.price_sources import apart_from_price_lists
from knnbet.reading.stacking import Stack
from knnbet.reading.tables import MatchTable, SavedTable

_MERGED_AWAY = {
    Relation.COPY: ("row", "duplicate", "the same match as"),
    Relation.MIRROR: ("row", "disagrees on who was at home", "its sides are swapped in"),
    Relation.CONFLICT: ("row", "disagrees on the score", "its score disagrees with"),
    Relation.SECOND_MATCH: ("doubt", "read as a second match that day", "its score differs from"),
}


def read_history(source: Source, reading: Reading) -> History:
    """Lists of prices are set aside unread, so that a new one does not outdate the cache."""
    paths, frames = files_and_frames(source)
    inputs, price_lists = apart_from_price_lists(paths, frames, reading)
    history = History(np.empty(0, np.int64), {})
    if inputs.files or inputs.frames:
        packed = cached(inputs, ("history", reading), lambda: _parse(inputs, reading))
        history = _history(packed, inputs)
    return replace(history, files=tuple(paths), price_lists=price_lists)


def parse_history(inputs: Inputs, reading: Reading) -> History:
    """A History that leaves no entry in the cache."""
    return _history(_parse(inputs, reading), inputs)


def renamed(history: History, aliases: Aliases) -> History:
    """A History that is already loaded, with more of the user's names for its clubs."""
    if not aliases:
        return history
    teams = {plain(team) for side in SIDES for team in history.categories(side).used}
    if not teams.isdisjoint(dict(aliases)):
        again = read_history(history.to_frame(), Reading(aliases=aliases))
        history = replace(history, days=again.days, columns=again.columns)
    return replace(history, aliases={**history.aliases, **dict(aliases)})


def _history(packed: Packed, inputs: Inputs) -> History:
    return History(
        days=packed.days,
        columns=packed.columns("matches"),
        files=tuple(inputs.files),
        omissions=[Omission(*fields) for fields in packed.facts["omissions"]],
        headers=frozenset(packed.facts["headers"]),
        encodings=packed.facts["encodings"],
        aliases=packed.facts["aliases"],
    )


def _parse(inputs: Inputs, reading: Reading) -> Packed:
    from knnbet.reading.parsing import parse_tables

    tables, refused = parse_tables(inputs, reading, partial(_history_table, reading=reading))
    today = day_of(dt.date.today())
    unread = [(table, hint) for table in tables if (hint := hints.unread_results(table))]
    omissions = [*refused, *(omission for table in tables for omission in table.omissions)]
    omissions += [hint for table, hint in unread if table.days.min() < today]
    omissions += filter(None, map(hints.unused_odds, tables))
    depends_on_today = bool(unread) or any(o.reason == IN_THE_FUTURE for o in omissions)

    stack = Stack(tables)
    if len(stack.days) and (stack.days == NO_DAY).all():
        first = next(omission for omission in omissions if omission.what == "row")
        raise DataError(f"{first}. Write dates as YYYY-MM-DD, or add {NAME_THE_DATE}")
    joined = join_names(with_aliases(with_venue_countries(stack), reading.aliases))
    stack, merger = joined.stack, merge(joined.stack)
    columns = {name: PackedColumn.of(column) for name, column in pooled_columns(stack, merger)}
    facts = {
        "omissions": [*omissions, *joined.omissions, *_merged_away(stack, merger)],
        "aliases": {**joined.aliases, **dict(reading.aliases)},
        "headers": sorted(map(key, {name for table in tables for name in table.header})),
        "encodings": dict(Counter({t.source: t.encoding for t in tables if t.encoding}.values())),
        "true_on": today if depends_on_today else None,
    }
    return Packed(merger.days, {"matches": columns}, facts)


def _history_table(saved: SavedTable, reading: Reading) -> MatchTable:
    if is_sheet(saved.header):
        raise OwnOutput(
            f"{saved.source}: holds knnbet's own forecasts, which are no evidence. "
            "Give the files that they were made from"
        )
    if is_price_header(saved.header, reading.renames):
        raise NotMatches(
            f"{saved.source}: a list of prices beside a history must be a CSV file of its own, "
            "with its header at the top. Save it as one"
        )
    return clean(saved, reading)


def _merged_away(stack: Stack, merger: Merger) -> Iterator[Omission]:
    for relation, (what, reason, wording) in _MERGED_AWAY.items():
        for kept, other in merger.related(relation):
            where = f"{stack.tables[stack.origin[kept]].source}, line {stack.lines[kept]}"
            yield stack.omission(other, what, reason, f"{wording} {where}")
