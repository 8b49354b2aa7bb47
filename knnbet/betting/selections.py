"""The names of selections: what a bet is on."""

import re

_PLAIN = (
    "home", "draw", "away", "btts", "no_btts", "home_ah", "away_ah",
    "home_or_draw", "draw_or_away", "home_or_away",
)  # fmt: skip
_NAMES = {name.replace("_", ""): name for name in _PLAIN} | {
    "homednb": "home+0",
    "awaydnb": "away+0",
}
_OTHER = {
    **{"home": "away", "over": "under", "btts": "no_btts", "home_ah": "away_ah"},
    **{"away": "home", "under": "over", "no_btts": "btts", "away_ah": "home_ah"},
}
_SAME = {
    **{"home-0.5": "home", "home+0.5": "home_or_draw", "under0.5": "score0-0"},
    **{"away-0.5": "away", "away+0.5": "draw_or_away"},
}
_TOTAL = re.compile(r"(home|away)?_?(over|under)(\d{1,4}(?:\.\d+)?)")
_HANDICAP = re.compile(r"(home|away)([+-](?:0|[1-9]\d{0,2})(?:\.\d+)?)")
_SCORE = re.compile(r"score(\d{1,3})[-:.](\d{1,3})")
_HALF_WITHOUT_ITS_POINT = re.compile(r"\d+5")


def canonical(name: str) -> str | None:
    """A selection's one name, from its name in any case and with any spaces or underscores.

    The names are home, draw, away, home_or_draw, draw_or_away, home_or_away, btts and no_btts;
    totals such as over2.25, under3 and home_over1.5; handicaps such as home-0.75 and away+0;
    home_ah and away_ah, whose line is in each match's own row; and scores such as score2-1.
    """
    text = re.sub(r"(?<=\d)[ _](?=\d)", ".", name.casefold().replace("\N{MINUS SIGN}", "-"))
    text = re.sub(r"[\s_]", "", text)
    if total := _TOTAL.fullmatch(text):
        return _total(*total.groups())
    if handicap := _HANDICAP.fullmatch(text):
        return _handicap(handicap[1], float(handicap[2]))
    if score := _SCORE.fullmatch(text):
        return f"score{int(score[1])}-{int(score[2])}"
    return _NAMES.get(text)


def opposite(selection: str) -> str | None:
    """The other side of a two-way market, for a canonical name.

    There is none for home, draw and away, which are three, nor for a double chance or a score.
    """
    if total := _TOTAL.fullmatch(selection):
        return selection.replace(total[2], _OTHER[total[2]])
    if handicap := _HANDICAP.fullmatch(selection):
        return _handicap(_OTHER[handicap[1]], -float(handicap[2]))
    return None if selection in ("home", "away") else _OTHER.get(selection)


def mirrored(selection: str) -> str:
    """The same bet, for a canonical name, when the other side is listed as being at home."""
    if score := _SCORE.fullmatch(selection):
        return f"score{score[2]}-{score[1]}"
    double_chances = {"home_or_draw": "draw_or_away", "draw_or_away": "home_or_draw"}
    if "_or_" in selection:
        return double_chances.get(selection, selection)
    return re.sub("home|away", lambda side: _OTHER[side[0]], selection)


def same_bet(selection: str) -> str:
    """One name for the canonical selections that pay alike at every score."""
    return _SAME.get(selection, selection)


def kind_of_bet(selection: str) -> str:
    """The kind of a canonical selection, as bet_words.toml names the kinds."""
    if total := _TOTAL.fullmatch(selection):
        return "team_total" if total[1] else "total"
    if _HANDICAP.fullmatch(selection) or selection.endswith("_ah"):
        return "no_draw" if selection.endswith("+0") else "handicap"
    if "_or_" in selection:
        return "double_chance"
    return next((kind for kind in ("score", "btts") if kind in selection), "result")


def handicap_of(selection: str) -> tuple[str, float] | None:
    """The side that a handicap is on and the home side's line, for a canonical name."""
    found = _HANDICAP.fullmatch(selection)
    if not found:
        return None
    return found[1], float(found[2]) if found[1] == "home" else -float(found[2])


def on_handicap(side: str, home_line: float) -> str:
    """The selection of one side, when the home side has this line."""
    return str(_handicap(side, home_line if side == "home" else -home_line))


def _total(team: str | None, side: str, digits: str) -> str | None:
    """over25 means 2.5, so a line of 25 is written over25.0."""
    line = int(digits) / 10 if _HALF_WITHOUT_ITS_POINT.fullmatch(digits) else float(digits)
    if not _is_in_quarters(line):
        return None
    written = f"{line:g}"
    if _HALF_WITHOUT_ITS_POINT.fullmatch(written):
        written += ".0"
    return f"{team}_{side}{written}" if team else f"{side}{written}"


def _handicap(team: str, line: float) -> str | None:
    if not _is_in_quarters(line):
        return None
    return f"{team}+0" if line == 0 else f"{team}{line:+g}"


def _is_in_quarters(line: float) -> bool:
    return (4 * line).is_integer()
