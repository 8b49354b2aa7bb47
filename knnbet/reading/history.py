"""Reading a History: every match once, in date order."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from functools import partial

from knnbet.errors import DataError
from knnbet.matches.days import NO_DAY, day_of
from knnbet.matches.names import OWN_OUTPUT
from knnbet.matches.omissions import Omission, OwnOutput
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.reading import hints
from knnbet.reading.cache import cached
from knnbet.reading.cleaning import NAME_THE_DATE, clean
from knnbet.reading.duplicates import Merger, Relation, merge
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.packing import Packed, PackedColumn
from knnbet.reading.pooling import pooled_columns
from knnbet.reading.stacking import Stack
from knnbet.reading.statuses import IN_THE_FUTURE
from knnbet.reading.tables import MatchTable, SavedTable

_MERGED_AWAY = {
    Relation.COPY: ("row", "duplicate", "the same match as"),
    Relation.CONFLICT: ("row", "disagrees on the score", "its score disagrees with"),
    Relation.SECOND_MATCH: ("doubt", "read as a second match that day", "its score differs from"),
}


def read_history(source: Source, reading: Reading) -> History:
    inputs = Inputs.of(source)
    return _history(cached(inputs, ("history", reading), lambda: _parse(inputs, reading)), inputs)


def parse_history(inputs: Inputs, reading: Reading) -> History:
    """A History that leaves no entry in the cache."""
    return _history(_parse(inputs, reading), inputs)


def _history(packed: Packed, inputs: Inputs) -> History:
    return History(
        days=packed.days,
        columns=packed.columns("matches"),
        files=tuple(inputs.files),
        omissions=[Omission(*fields) for fields in packed.facts["omissions"]],
        headers=frozenset(packed.facts["headers"]),
        encodings=packed.facts["encodings"],
    )


def _parse(inputs: Inputs, reading: Reading) -> Packed:
    from knnbet.reading.parsing import parse_tables

    tables, refused = parse_tables(inputs, reading, partial(_history_table, reading=reading))
    omissions = [*refused, *(omission for table in tables for omission in table.omissions)]
    today, unread = day_of(dt.date.today()), [(t, hints.unread_results(t)) for t in tables]
    omissions += [hint for table, hint in unread if hint and table.days.min() < today]
    omissions += filter(None, map(hints.unused_odds, tables))
    is_dated = any(hint for _, hint in unread) or any(o.reason == IN_THE_FUTURE for o in omissions)
    stack = Stack(tables)
    if len(stack.days) and (stack.days == NO_DAY).all():
        first = next(omission for omission in omissions if omission.what == "row")
        raise DataError(f"{first}. Write dates as YYYY-MM-DD, or add {NAME_THE_DATE}")
    merger = merge(stack)
    columns = {name: PackedColumn.of(column) for name, column in pooled_columns(stack, merger)}
    facts = {
        "omissions": [*omissions, *_merged_away(stack, merger)],
        "headers": sorted(map(key, {name for table in tables for name in table.header})),
        "encodings": dict(Counter({t.source: t.encoding for t in tables if t.encoding}.values())),
        "true_on": today if is_dated else None,
    }
    return Packed(stack.days[merger.order], {"matches": columns}, facts)


def _history_table(saved: SavedTable, reading: Reading) -> MatchTable:
    if set(map(key, OWN_OUTPUT)) <= set(map(key, saved.header)):
        raise OwnOutput(
            f"{saved.source}: holds knnbet's own forecasts, which are no evidence. "
            "Give the files that they were made from"
        )
    return clean(saved, reading)


def _merged_away(stack: Stack, merger: Merger) -> Iterator[Omission]:
    for relation, (what, reason, wording) in _MERGED_AWAY.items():
        for kept, other in merger.related(relation):
            source, kept_source = (stack.tables[stack.origin[row]].source for row in (other, kept))
            detail = f"{wording} {kept_source}, line {stack.lines[kept]}"
            yield Omission(what, reason, source, int(stack.lines[other]), detail)
