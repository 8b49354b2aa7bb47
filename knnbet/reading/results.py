"""A sheet's scores and results, made to agree with each other."""

import re

import numpy as np

from knnbet.arrays import Flags
from knnbet.matches.names import GOALS, HALF_GOALS, ON_TARGET, SHOTS, XG, YES_OR_NO
from knnbet.reading.draft import Draft
from knnbet.reading.words import BLANK

_RESULTS = {
    **dict.fromkeys(("h", "home", "home win", "home_win"), "H"),
    **dict.fromkeys(("d", "draw", "tie", "x"), "D"),
    **dict.fromkeys(("a", "away", "away win", "away_win"), "A"),
}
_HOME_WINS = YES_OR_NO | {"d": "0", "draw": "0"}
_NOT_PLAYED = {"incomplete", "postponed", "suspended", "abandoned", "canceled", "cancelled"}
_SCORE = re.compile(r"(\d{1,3}) ?[-:\u2013] ?(\d{1,3})")


def split_score(text: str) -> tuple[str, str]:
    """The two sides of a score such as "2-1", or two blanks."""
    found = _SCORE.fullmatch(text)
    return (found[1], found[2]) if found else ("", "")


def settle_outcomes(draft: Draft) -> None:
    """Leave `result` as H, D or A and `home_win` as 1 or 0, wherever the sheet tells them."""
    _split_final_score(draft)
    _drop_unplayed(draft)
    _check_figures(draft)
    words = draft.words
    home, away = draft.numbers(*GOALS)
    scored = ~np.isnan(home + away)
    half = ~scored & ~(np.isnan(home) & np.isnan(away))
    draft.report("value", "half a score", GOALS[0], half, lambda _: "only one side has a score")

    stated, won = draft.codes(["result", "home_win"])
    codes = np.array([words["A"], words["D"], words["H"]], np.int32)
    result = np.where(scored, codes[(home > away).astype(int) + (home >= away)], BLANK)
    if (stated != result).any() and stated.any():
        known = _result_spellings({words.texts[code].lower() for code in np.unique(stated)})
        read = words.respell(stated, lambda text: known.get(text.lower(), ""))
        draft.report_unread(["result"], stated[None], (read == BLANK) & ~scored, "H, D or A")
        _report_conflicts(draft, scored & (read != BLANK) & (read != result), "result")
        result = np.where(scored, result, read)

    home_win = np.where(
        result == BLANK, BLANK, np.where(result == codes[2], words["1"], words["0"])
    )
    if won.any():
        read = words.respell(won, lambda text: _HOME_WINS.get(text.lower(), ""))
        draft.report_unread(["home_win"], won[None], read == BLANK, "yes or no")
        differs = (home_win != BLANK) & (read != BLANK) & (read != home_win)
        _report_conflicts(draft, differs, "home_win")
        home_win = np.where(home_win == BLANK, read, home_win)
    draft.put(["result", "home_win"], np.array([result, home_win], np.int32))


def _result_spellings(found: set[str]) -> dict[str, str]:
    """1 and 2 mean home and away only beside an X or alone; otherwise they may be margins.

    A D among W and L, which do not say whose win, must not leave a history of nothing but draws.
    """
    if found & {"w", "l", "win", "loss"}:
        return {}
    is_1x2 = "x" in found or found - {""} == {"1", "2"}
    return _RESULTS | {"1": "H", "2": "A"} if is_1x2 else _RESULTS


def _report_conflicts(draft: Draft, rows: Flags, column: str) -> None:
    detail = f"{column} disagrees with the score, which is used"
    draft.report("value", "contradicts the score", column, rows, lambda _: detail)


def _split_final_score(draft: Draft) -> None:
    name = "final_score" if "final_score" in draft.columns else "result"
    if name not in draft.columns or GOALS[0] in draft.columns:
        return
    scores, respell = draft.columns[name], draft.words.respell
    home = respell(scores, lambda text: split_score(text)[0])
    if home.any():
        draft.report_unread([name], scores[None], home == BLANK, "a score")
        draft.put(GOALS, np.array([home, respell(scores, lambda text: split_score(text)[1])]))
        del draft.columns[name]


def _drop_unplayed(draft: Draft) -> None:
    """Some publishers list a match that is yet to be played as 0-0."""
    if "status" in draft.columns:
        status = draft.columns["status"]
        off = draft.words.respell(status, lambda text: text * (text.lower() in _NOT_PLAYED))
        names = [*GOALS, *HALF_GOALS, "result", "home_win"]
        draft.put(names, np.where(off == BLANK, draft.codes(names), BLANK))


def _check_figures(draft: Draft) -> None:
    names = [name for name in GOALS + HALF_GOALS + SHOTS + ON_TARGET + XG if name in draft.columns]
    codes = draft.codes(names)
    values = draft.words.numbers.take(codes)
    whole = (values == np.floor(values)) | np.array([name in XG for name in names], bool)[:, None]
    unread = ~((values >= 0) & (values < 1000) & whole) & (codes != BLANK)
    if unread.any():
        draft.report_unread(names, codes, unread, "a count")
        draft.put(names, np.where(unread, BLANK, codes))
