"""A table's scores and results, made to agree with each other."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.matches.columns import Categories, Column, blanked, chosen, is_filled
from knnbet.matches.names import CORNERS, GOALS, HALF_GOALS, ON_TARGET, SHOTS, XG, YES_OR_NO
from knnbet.matches.omissions import CONTRADICTS
from knnbet.matches.table import SIDES
from knnbet.matches.words import words_in
from knnbet.reading.tables import MatchTable

_LETTERS = ("", "H", "D", "A")
_BLANK, _HOME, _DRAW, _AWAY = range(len(_LETTERS))
_COUNTS_ARE_UNDER = 1000
_RESULTS = {
    **dict.fromkeys(("h", "home", "home win", "home_win", "home_team", "home team win"), "H"),
    **dict.fromkeys(("d", "draw", "tie", "x"), "D"),
    **dict.fromkeys(("a", "away", "away win", "away_win", "away_team", "away team win"), "A"),
}
_HOME_WINS = {word: int(won) for word, won in YES_OR_NO.items()} | {"d": 0, "draw": 0}


def read_match_figures(table: MatchTable) -> MatchTable:
    """Goals, shots and corners are whole numbers, and xG is any that is not negative."""
    known = GOALS + HALF_GOALS + SHOTS + ON_TARGET + CORNERS + XG
    names = [name for name in known if name in table.columns]
    figures = {}
    for name in names:
        values = table.numbers(name)
        readable = (values >= 0) & (values < _COUNTS_ARE_UNDER)
        if name not in XG:
            readable &= values == np.floor(values)
        table = table.reporting_unread(~readable, name, "a count")
        figures[name] = np.where(readable, values, np.nan)
    return table.with_columns(figures)


def read_winners(table: MatchTable) -> MatchTable:
    """A table may give each result as the name of the team that won, even after a level score."""
    name = next((name for name in table.columns if words_in(name) == ("result",)), None)
    if name is None:
        return table
    written = table.categories(name)
    teams = {team for side in SIDES for team in table.categories(side).labels if team}
    if teams.isdisjoint(written.labels):
        return table
    won = [is_filled(written) & (written.texts() == table.texts(side)) for side in SIDES]
    letters = Categories(_LETTERS, np.select(won, [_HOME, _AWAY], _BLANK))
    is_level = table.numbers(GOALS[0]) == table.numbers(GOALS[1])
    stated = blanked(chosen(is_filled(letters), letters, written), is_level)
    table = replace(table, headings={**table.headings, "result": table.heading(name)})
    return table.with_columns({"result": stated})


def read_result(table: MatchTable) -> MatchTable:
    """Make `result` H, D or A: by the score where there is one, and otherwise as it is stated."""
    home, away = map(table.numbers, GOALS)
    half = np.isnan(home) != np.isnan(away)
    table = table.reporting(half, "value", "half a score", GOALS[0], "only one side has a score")
    by_score = _by_margin(home - away)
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


def result_columns(margins: Floats) -> dict[str, Column]:
    """`result` and `home_win` for some margins of the home side's."""
    home_win = np.where(np.isnan(margins), np.nan, margins > 0)
    return {"result": Categories(_LETTERS, _by_margin(margins)), "home_win": home_win}


def _by_margin(margins: Floats) -> Ints:
    signs = [margins > 0, margins == 0, margins < 0]
    return np.select(signs, [_HOME, _DRAW, _AWAY], _BLANK).astype(np.int32)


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
    return table.reporting(rows, "value", CONTRADICTS, column, detail)
