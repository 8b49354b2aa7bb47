"""Which rows are results: matches that were played to the end."""

import re

import numpy as np

from knnbet.arrays import Flags, Ints
from knnbet.matches.columns import Categories, any_filled, blanked
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import GOALS, STATUS, YES_OR_NO, is_gap, is_outcome, is_yes
from knnbet.matches.words import VOCABULARY, kind_of, says, words_in
from knnbet.messages import quoted
from knnbet.reading.cleaning.scores import CLOCK, split_score
from knnbet.reading.tables import NEARLY_ALL, MatchTable, is_first

IN_THE_FUTURE = "a score dated after today"

# Each row's status is the last of these that any of its cells states.
_KINDS = ("", *reversed(VOCABULARY["statuses"]))
_FLAGS = {"penalties": "extra", "shootout": "extra"} | {
    kind: kind for kind in ("extra", "overtime", "postponed", "void")
}
_RESULT_COLUMNS = (*GOALS, "result", "home_win", "total_goals")
_MINUTE_IN_PLAY = re.compile(r"\d+['\u2019]|\d+['\u2019]? ?\+ ?\d*['\u2019]?")
_MOST_OVERTIMES = 6


def read_status(table: MatchTable) -> MatchTable:
    """Make `status` one of the kinds in words.toml, from every column that tells of it."""
    status = np.zeros(len(table), np.int32)
    for name in table.columns:
        words = set(words_in(name)) - {"score", "detail"}
        if len(words) != 1:
            continue
        if words == {"status"}:
            table, stated = _stated(table, name)
            table = table.without([name])
        elif words == {"notes"}:
            stated = _codes(table.categories(name).relabelled(_kind_of_note))
        elif words == {"finished"}:
            stated = np.where(_is_unfinished(table.categories(name)), _KINDS.index("unplayed"), 0)
        elif kind := _FLAGS.get(*words):
            stated = np.where(_flagged(table, name), _KINDS.index(kind), 0)
        else:
            continue
        status = np.maximum(status, stated)
    return table.with_columns({STATUS: Categories(_KINDS, status.astype(np.int32))})


def has_status(table: MatchTable, *kinds: str) -> Flags:
    return table.categories(STATUS).where(lambda kind: kind in kinds)


def _codes(kinds: Categories) -> Ints:
    return kinds.read(_KINDS.index).astype(np.int32)


def _kind(text: str) -> str:
    return "unplayed" if _MINUTE_IN_PLAY.fullmatch(text) else kind_of(text)


def is_started_or_off(status: str) -> bool:
    """Whether a status says that a match is live, over, postponed or void."""
    if (kind := _kind(status)) != "unplayed":
        return bool(kind)
    is_live = says(status, VOCABULARY["live"]) and not says(status, ["not"])
    return is_live or bool(_MINUTE_IN_PLAY.fullmatch(status))


def _kind_of_note(text: str) -> str:
    kind = kind_of(text)
    if kind in ("void", "postponed") and text.lower().rstrip(".") in VOCABULARY["statuses"][kind]:
        return kind
    return kind_of(text, "notes")


def _stated(table: MatchTable, name: str) -> tuple[MatchTable, Ints]:
    """An unknown word means unplayed if every score beside it is 0-0, and otherwise played.

    Either way it is listed, unless it is the word for most of the table's results.
    """
    cells = table.categories(name)
    stated = _codes(cells.relabelled(_kind))
    unknown = (stated == 0) & ~cells.where(is_gap)
    goals = table.pair(GOALS).sum(axis=0)
    scored = np.bincount(cells.codes, goals > 0)
    only_nil_nil = unknown & (goals == 0) & (scored[cells.codes] == 0)
    doubtful = unknown & is_first(cells.codes) & (scored[cells.codes] > 0)
    doubtful &= scored[cells.codes] <= scored.sum() / 2

    def detail(row: int) -> str:
        word = quoted(cells.labels[cells.codes[row]])
        taken = "unplayed, since all are 0-0" if only_nil_nil[row] else "played"
        return f"the status {word} is unknown, and its matches are taken as {taken}"

    table = table.reporting(doubtful | only_nil_nil, "doubt", "unknown status", STATUS, detail)
    return table, np.where(only_nil_nil, _KINDS.index("unplayed"), stated)


def _is_unfinished(cells: Categories) -> Flags:
    """A column of other numbers, such as games played, says nothing."""
    answers = cells.relabelled(lambda text: YES_OR_NO.get(text.lower(), text))
    is_a_flag = set(answers.used) <= {"", "0", "1"}
    return answers.where(lambda answer: is_a_flag and answer == "0")


def _flagged(table: MatchTable, name: str) -> Flags:
    """A column of penalties may count those in the match. After a shoot-out the score is close."""
    rows = table.categories(name).where(_is_a_mark)
    if "penalties" in words_in(name) and rows.any():
        margins = np.abs(table.numbers(GOALS[0]) - table.numbers(GOALS[1]))[rows]
        if (margins > 1).mean() > 1 - NEARLY_ALL:
            return np.zeros(len(table), bool)
    return rows


def _is_a_mark(text: str) -> bool:
    """Some tables have 0 or 0-0 for every match that did not go on."""
    if text.isdecimal():
        return len(text) == 1 and 0 < int(text) <= _MOST_OVERTIMES
    is_score = split_score(text) not in (("", ""), ("0", "0")) and not CLOCK.fullmatch(text)
    is_a_tick = is_yes(text) or text.lower() == "x"
    return is_score or is_a_tick or kind_of(text) not in ("", "played", "unplayed")


def drop_non_results(table: MatchTable, today: int) -> MatchTable:
    """A match that was not played to the end has no outcome of any kind."""
    if STATUS not in table.columns and table.days.max(initial=NO_DAY) <= today:
        return table
    has_result = any_filled(table.columns, table.columns.keys() & _RESULT_COLUMNS, len(table))
    void, unplayed = has_status(table, "void"), has_status(table, "postponed", "unplayed")
    early = has_result & ~void & ~unplayed
    early &= _is_yet_to_come(table, early & (table.days > today))
    for rows, what, reason in (
        (void, "row", "void: awarded, abandoned or cancelled"),
        (unplayed & has_result, "value", "the score of a match that is not finished"),
        (early, "value", IN_THE_FUTURE),
    ):
        table = table.reporting(rows, what, reason, GOALS[0], reason)
    no_outcome, outcomes = void | unplayed | early, filter(is_outcome, table.columns)
    return table.with_columns({name: blanked(table.columns[name], no_outcome) for name in outcomes})


def _is_yet_to_come(table: MatchTable, future: Flags) -> Flags:
    """A table that has future matches as 0-0 has the same for all since it was last updated."""
    goals = table.pair(GOALS).sum(axis=0)
    if not (goals[future] == 0).any():
        return future
    scored = table.days[(goals > 0) & ~future]
    return future | ((goals == 0) & (table.days > scored.max())) if len(scored) else future


def keep_void_and_postponed(table: MatchTable) -> MatchTable:
    """Every other status shows in whether the match has a result."""
    if STATUS not in table.columns:
        return table
    kept = table.categories(STATUS).relabelled(lambda k: k if k in ("void", "postponed") else "")
    return table.without([STATUS]).with_columns({STATUS: kept})
