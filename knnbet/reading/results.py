"""A table's scores and results, made to agree with each other."""

import re

import numpy as np

from knnbet.arrays import Flags
from knnbet.matches.columns import Categories, blanked, is_filled
from knnbet.matches.names import GOALS, HALF_GOALS, ON_TARGET, SHOTS, XG, YES_OR_NO
from knnbet.reading.tables import MatchTable

_LETTERS = ("", "H", "D", "A")
_BLANK, _HOME, _DRAW, _AWAY = range(len(_LETTERS))
_COUNTS_ARE_UNDER = 1000
_RESULTS = {
    **dict.fromkeys(("h", "home", "home win", "home_win"), "H"),
    **dict.fromkeys(("d", "draw", "tie", "x"), "D"),
    **dict.fromkeys(("a", "away", "away win", "away_win"), "A"),
}
_HOME_WINS = {word: int(won) for word, won in YES_OR_NO.items()} | {"d": 0, "draw": 0}
_NOT_PLAYED = {"incomplete", "postponed", "suspended", "abandoned", "canceled", "cancelled"}
_SCORE = re.compile(r"(\d{1,3}) ?[-:\u2013] ?(\d{1,3})")


def split_score(text: str) -> tuple[str, str]:
    """The two sides of a score such as "2-1", or two blanks."""
    found = _SCORE.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


def split_final_score(table: MatchTable) -> MatchTable:
    """Take the goals from a column of scores such as "2-1", unless they have their own."""
    name = "final_score" if "final_score" in table.columns else "result"
    if name not in table.columns or GOALS[0] in table.columns:
        return table
    scores = table.categories(name)
    home = scores.relabelled(lambda text: split_score(text)[0]).numbers
    away = scores.relabelled(lambda text: split_score(text)[1]).numbers
    if np.isnan(home).all():
        return table
    table = table.reporting_unread(np.isnan(home), name, "a score").without([name])
    return table.with_columns({"home_goals": home, "away_goals": away})


def drop_unplayed_scores(table: MatchTable) -> MatchTable:
    """Some publishers list a match that is yet to be played as 0-0."""
    if "status" not in table.columns:
        return table
    unplayed = table.categories("status").where(lambda text: text.lower() in _NOT_PLAYED)
    names = [name for name in (*GOALS, *HALF_GOALS, "result", "home_win") if name in table.columns]
    return table.with_columns({name: blanked(table.columns[name], unplayed) for name in names})


def read_match_figures(table: MatchTable) -> MatchTable:
    """Goals and shots are whole numbers, and xG is any that is not negative."""
    names = [name for name in GOALS + HALF_GOALS + SHOTS + ON_TARGET + XG if name in table.columns]
    figures = {}
    for name in names:
        values = table.numbers(name)
        readable = (values >= 0) & (values < _COUNTS_ARE_UNDER)
        if name not in XG:
            readable &= values == np.floor(values)
        table = table.reporting_unread(~readable, name, "a count")
        figures[name] = np.where(readable, values, np.nan)
    return table.with_columns(figures)


def read_result(table: MatchTable) -> MatchTable:
    """Make `result` H, D or A: by the score where there is one, and otherwise as it is stated."""
    home, away = map(table.numbers, GOALS)
    half = np.isnan(home) != np.isnan(away)
    table = table.reporting(half, "value", "half a score", GOALS[0], "only one side has a score")
    by_score = np.select([home > away, home == away, home < away], [_HOME, _DRAW, _AWAY], _BLANK)
    scored = by_score != _BLANK

    written = table.categories("result")
    letters = _result_spellings({label.lower() for label in written.used})
    stated = written.read(lambda text: _LETTERS.index(letters.get(text.lower(), "")))
    table = table.reporting_unread((stated == _BLANK) & ~scored, "result", "H, D or A")
    differs = scored & (stated != _BLANK) & (stated != by_score)
    table = _reporting_conflicts(table, differs, "result")
    result = np.where(scored, by_score, stated).astype(np.int32)
    return table.with_columns({"result": Categories(_LETTERS, result)})


def read_home_win(table: MatchTable) -> MatchTable:
    """Make `home_win` 1 or 0: by the result where there is one, and otherwise as it is stated."""
    result = table.categories("result")
    by_result = result.read(lambda letter: letter == "H" if letter else np.nan)
    stated = table.categories("home_win").read(lambda text: _HOME_WINS.get(text.lower(), np.nan))
    table = table.reporting_unread(np.isnan(stated), "home_win", "yes or no")
    differs = is_filled(result) & is_filled(stated) & (stated != by_result)
    table = _reporting_conflicts(table, differs, "home_win")
    return table.with_columns({"home_win": np.where(is_filled(result), by_result, stated)})


def _result_spellings(found: set[str]) -> dict[str, str]:
    """1 and 2 mean home and away only beside an X or alone; otherwise they may be margins.

    A D among W and L, which do not say whose win, must not leave a history of nothing but draws.
    """
    if found & {"w", "l", "win", "loss"}:
        return {}
    is_1x2 = "x" in found or found - {""} == {"1", "2"}
    return _RESULTS | {"1": "H", "2": "A"} if is_1x2 else _RESULTS


def _reporting_conflicts(table: MatchTable, rows: Flags, column: str) -> MatchTable:
    detail = f"{table.heading(column)} disagrees with the score, which is used"
    return table.reporting(rows, "value", "contradicts the score", column, detail)
