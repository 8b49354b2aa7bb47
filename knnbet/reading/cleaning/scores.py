"""Scores as they are written: 2-1, 2-1 (1-0), (4) 1-1 (3), 2:1 ET or 0-3 awd."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from knnbet.matches.columns import Categories, Column, is_filled
from knnbet.matches.names import GOALS, HALF_GOALS, REGULAR_GOALS
from knnbet.matches.words import kind_of
from knnbet.reading.tables import MatchTable

Score = tuple[str, str]
_NO_SCORE: Score = ("", "")
_SCORE = re.compile(r"(?<![\d:-])(\d{1,3}) ?[-:x\u2013\u2014] ?(\d{1,3})(?![\d:-])")
CLOCK = re.compile(r"\d\d?:\d[05]( ?[ap]m?)?", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[][^)\]]*[)\]]")
_SHOOT_OUT = re.compile(r"\(\d+\)|\d ?p\b")
_WON_OR_LOST = re.compile(r"[WL][ ,]+\d")  # Whose goals come first differs by sport.
_GOALS_AND_PENALTIES = re.compile(r"(\d+) ?\(\d+\)")


class Written(NamedTuple):
    """What a score's spelling gives: the score at the end, at half time and at 90 minutes."""

    final: Score = _NO_SCORE
    half: Score = _NO_SCORE
    regular: Score = _NO_SCORE
    status: str = ""


def split_score(text: str) -> Score:
    """The two sides of a plain score such as "2-1", or two blanks."""
    found = _SCORE.fullmatch(text)
    return (found[1], found[2]) if found else _NO_SCORE


@lru_cache(maxsize=1 << 12)
def read_score(text: str) -> Written:
    """A score with words beside it that are not understood is not read."""
    status, outside = kind_of(text), " ".join(_BRACKETS.sub(" ", text).split())
    scores = _SCORE.findall(outside)
    if not scores or _WON_OR_LOST.match(text):
        return Written(status=status)
    asides = _SCORE.findall(" ".join(_BRACKETS.findall(text)))
    final, aside = scores[-1], asides[0] if asides else _NO_SCORE
    if status == "unplayed" and asides and not kind_of(outside):  # As in 2-1 (HT 1-0).
        status = ""
    is_aggregate = "agg" in text.lower()
    exceeds = any(int(part or 0) > int(whole) for part, whole in zip(aside, final, strict=True))
    if not status and (_SHOOT_OUT.search(text) or (exceeds and not is_aggregate)):
        status = "extra"
    if status == "extra" and len(asides) == 2 and aside[0] == aside[1]:  # 2-1 aet (1-1, 0-1)
        return Written(final, asides[1], aside, status)
    if not status and not _SCORE.fullmatch(outside):
        return Written()
    is_half = status in ("", "played") and not is_aggregate and len(asides) <= 2
    return Written(scores[0], aside if is_half else _NO_SCORE, status=status)


def split_scores(table: MatchTable) -> MatchTable:
    """Take goals from columns of scores, unless they have their own, and keep what else is said."""
    for name, sides in (("half_score", HALF_GOALS), ("regular_score", REGULAR_GOALS)):
        if name in table.columns:
            table = _with_goals(table, sides, table.categories(name), "final").without([name])
    table = _without_penalties(table)
    name = "final_score" if "final_score" in table.columns else "result"
    scores = table.categories(name)
    written = [read_score(label) for label in scores.labels]
    if not any(score.status or score.final != _NO_SCORE for score in written):
        return table
    table = table.with_columns({"score_status": scores.relabelled(lambda t: read_score(t).status)})
    step = -1 if _is_away_first(table, name) else 1
    table = _with_goals(table, HALF_GOALS[::step], scores, "half")
    table = _with_goals(table, REGULAR_GOALS[::step], scores, "regular")
    if GOALS[0] in table.columns or all(score.final == _NO_SCORE for score in written):
        return table
    table = _with_goals(table, GOALS[::step], scores, "final")
    table = replace(table, headings={**table.headings, **dict.fromkeys(GOALS, table.heading(name))})
    unread = np.isnan(table.numbers(GOALS[0])) & ~is_filled(table.categories("score_status"))
    return table.reporting_unread(unread, name, "a score").without([name])


def _is_away_first(table: MatchTable, name: str) -> bool:
    """A score that stands between the teams is in their order, as in Visitor, Score, Home."""
    in_a_row = table.heading("away"), table.heading(name), table.heading("home")
    return in_a_row in zip(table.header, table.header[1:], table.header[2:], strict=False)


def _with_goals(
    table: MatchTable, sides: Sequence[str], scores: Categories, part: str
) -> MatchTable:
    if sides[0] in table.columns:
        return table
    home = scores.relabelled(lambda text: getattr(read_score(text), part)[0])
    away = scores.relabelled(lambda text: getattr(read_score(text), part)[1])
    return table.with_columns({sides[0]: home.numbers, sides[1]: away.numbers})


def _without_penalties(table: MatchTable) -> MatchTable:
    """A side's goals may have its penalties after them, as in 1 (4)."""
    changed: dict[str, Column] = {}
    for name in GOALS:
        goals = table.columns.get(name)
        if (
            isinstance(goals, Categories)
            and (rows := goals.where(_GOALS_AND_PENALTIES.fullmatch)).any()
        ):
            changed[name] = goals.relabelled(lambda text: _GOALS_AND_PENALTIES.sub(r"\1", text))
            changed["score_shootout"] = np.where(rows, 1.0, np.nan)
    return table.with_columns(changed)
