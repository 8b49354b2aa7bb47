"""Selections as bettors and Betfair write them: "Arsenal -0.5 & -1", "X" or "Over 2.5 Goals"."""

import re
from functools import lru_cache
from typing import NamedTuple

from knnbet.betting.selections import canonical

_NUMBER = r"\d{1,3}(?:[.,]\d{1,2})?"
#: A handicap after a team's name. A quarter line may be written as the two lines beside it.
LINE = rf"(?:[+-]{_NUMBER}|0(?:\.0)?)(?: ?[&/] ?[+-]?{_NUMBER})?"
_ON_A_TEAM = re.compile(rf"(.+?)(?: ?(?<![\d.])\(?({LINE})\)?|( dnb| draw no bet)|( or draw))?")
_SPARE_WORDS = re.compile(r"^correct |( goals?| to win|[ _]win|(?<=home|away)win)$")
_OTHER_NAMES = {
    "x": "draw", "the draw": "draw", "tie": "draw", "both teams to score": "btts",
    "btts yes": "btts", "btts no": "no_btts", "not both teams to score": "no_btts",
    "1x": "home_or_draw", "x2": "draw_or_away", "12": "home_or_away",
}  # fmt: skip
_SIDES = {"1": "home", "home": "home", "2": "away", "away": "away"}
_MARKETS = {
    "result": r"match (odds|result|winner)|(full.?time )?result|1x2|money ?line",
    "handicap": r"asian handicap|ah",
    "no_draw": r"draw no bet|dnb",
    "btts": r"both teams to score\??|btts",
    "score": r"correct score",
    "other": r"double chance|(over/under|o/u)( [\d.]+)?( goals)?|goal lines|total goals|totals",
}


class Pick(NamedTuple):
    """A canonical selection. If it is on a `team` by name, it is written as if that is at home."""

    selection: str
    team: str = ""


def kind_of_market(name: str) -> str | None:
    """None for a market that the final score does not settle, as far as knnbet knows."""
    return next((k for k, known in _MARKETS.items() if re.fullmatch(known, name.lower())), None)


@lru_cache(maxsize=1 << 14)
def pick_of(text: str, market: str = "") -> Pick | None:
    """What a bet is on, with the help of its market's name if it has one."""
    kind = kind_of_market(market)
    if not text or (market and not kind):
        return None
    text = " ".join(text.lower().replace("\N{MINUS SIGN}", "-").split())
    text = _SPARE_WORDS.sub("", re.sub(r"(?<=\d),(?=\d)", ".", text))
    if kind in ("btts", "score") and not canonical(text):
        text = f"{kind} {text}"
    pick = _pick(text)
    if pick and pick.selection in ("home", "away") and kind in ("no_draw", "handicap"):
        return pick._replace(selection=f"{pick.selection}+0") if kind == "no_draw" else None
    return pick


def _pick(text: str) -> Pick | None:
    if selection := _OTHER_NAMES.get(text) or canonical(text):
        return None if selection.endswith("_ah") else Pick(selection)
    if re.fullmatch(r"\d+ ?[-:] ?\d+", text):  # 2-1 is a score, or the away side less a goal.
        return None
    found = _ON_A_TEAM.fullmatch(text)
    if not found:
        return None
    team, line, no_draw, or_draw = found.groups()
    side = _SIDES.get(team, "home")
    if line or no_draw:
        selection = canonical(f"{side}{_mean_line(line or '0'):+g}")
    else:
        selection = {"home": "home_or_draw", "away": "draw_or_away"}[side] if or_draw else side
    return Pick(selection, "" if team in _SIDES else team) if selection else None


def _mean_line(text: str) -> float:
    """In -0.5/1 the sign belongs to both lines."""
    sizes = [float(size) for size in re.findall(_NUMBER, text)]
    mean = sum(sizes) / len(sizes)
    return -mean if "-" in text else mean
