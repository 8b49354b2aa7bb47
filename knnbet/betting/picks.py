"""The grammar of bets: "Arsenal -0.5,-1", "1X", "2-1", or "Over" beside a market and a line."""

import re
from functools import lru_cache
from typing import NamedTuple

from knnbet.betting.market_names import (
    BET_WORDS,
    COMBINED,
    LINE,
    MARKET_WORDS,
    NUMBER,
    MarketName,
    read_market,
    tidied,
)
from knnbet.betting.selections import canonical, kind_of_bet, opposite
from knnbet.messages import quoted

_LONGEST = 200
_NAMES = {word: name for name, words in BET_WORDS["selections"].items() for word in (name, *words)}
_DIRECTION = "|".join(word for word, name in _NAMES.items() if name in ("over", "under"))
_LEVEL = r"pk|pick'?\s?em|level"
_TOTAL = re.compile(rf"(?:(.+?)[ _])??({_DIRECTION})[ _]?\(?({LINE})?\)?", re.IGNORECASE)
_SCORE = re.compile(r"(?:score )?(\d{1,3})(?:[-:]| [-:] )(\d{1,3})", re.IGNORECASE)
_WON_BY = re.compile(r"(.+) (\d)-(\d)")
_EITHER = re.compile(r"(.+?)(?: win)? or (.+)", re.IGNORECASE)
_ON_A_SIDE = re.compile(
    rf"(.+?)(?:[ _]?\(?((?=[+-]|(?<=[ (])0(?!\d)){LINE}|(?<=[ (])(?:{_LEVEL}))\)?)?", re.IGNORECASE
)
# "Over" and "Under" name a market too, but in a selection they say which way the bet goes.
_AROUND = rf"(?!(?:over|under)s?(?![a-z]|\W*under))({MARKET_WORDS})"
# These two are slow to compile, so that is left to their first use.
_AT_AN_END = rf"(?i)^\(?{_AROUND}(?:[ _:)?]|-(?!\d))*|[ _(:-]*{_AROUND}[)?]*$"
_BEFORE_THE_LINE = rf"(?i)(?<=.) \(?{_AROUND}\)?(?= \(?{LINE}\)?$)"
_UNIT_OF_A_HANDICAP = re.compile(rf"(?<!\d)([+-]{NUMBER}) (?:goal|point|run)s?$", re.IGNORECASE)
_AND = re.compile(r"(?:[&+/,]|\b(?:and|with))\s*$", re.IGNORECASE)  # Arsenal and under 3.5
_TWICE = re.compile(r"(.+?)\W+\1", re.IGNORECASE)  # Arsenal/Arsenal, at half time and full time
_ENDS_IN_A_LINE = re.compile(r"[\s(+-]\d(?:\.\d+)?\)?$")
_COMBINED = f"{COMBINED}, which knnbet does not cover"
_POINT_LEFT_OUT = re.compile(r"[0-3]5")


class Pick(NamedTuple):
    """A canonical selection, or a blank one and the `fault` that says what is not understood.

    If it is on a `team` by name, it is written as if that team is at home.
    """

    selection: str
    team: str = ""
    fault: str = ""


class _NotUnderstood(Exception):
    pass


@lru_cache(maxsize=1 << 16)
def read_pick(text: str, market: str = "", period: str = "", line: str = "") -> Pick:
    """What a bet is on, from every part that describes it. A `line` is the selection's own."""
    try:
        _check_parts(text, market, period)
        return _read(tidied(text), market, tidied(line))
    except _NotUnderstood as fault:
        return Pick("", "", str(fault))


def _check_parts(text: str, market: str, period: str) -> None:
    for part in (text, market, period):
        if len(part) > _LONGEST:
            raise _NotUnderstood(f"{quoted(part)} is too long to be the name of a bet")
        if why := read_market(part).unsettled:
            raise _NotUnderstood(f"{quoted(part)} {why}, which knnbet does not cover")
    if not read_market(market).is_known:
        raise _NotUnderstood(f"knnbet does not know the market {quoted(market)}")
    if fault := period_fault(period):
        raise _NotUnderstood(fault)


def period_fault(period: str) -> str:
    """A blank if a period is the full match."""
    when = read_market(period)
    is_full = when.is_known and when.is_any and set(when.lines) <= {"0", "90"}
    return "" if is_full else f"the period {quoted(period)} is not the full match"


def _read(text: str, market_name: str, line: str) -> Pick:
    core, around = _without_market_words(_UNIT_OF_A_HANDICAP.sub(r"\1", text))
    market = read_market(" ; ".join([market_name, *around]))
    answer = _NAMES.get(core.lower()) if core else "yes"
    if answer in ("yes", "no"):
        pick = _answer(answer, market, market_name, line)
    else:
        pick = _selection(core, market, line)
    if not pick.selection:
        named = quoted(text or market_name)
        raise _NotUnderstood(f"{named} is not a bet such as home-0.75, over2.5 or score2-1")
    kind, sides = kind_of_bet(pick.selection), market.terms & {"home", "away"}
    is_other_side = not pick.team and not all(side in pick.selection for side in sides)
    if kind not in market.holds or is_other_side or len(sides) > 1:
        where = f"the market {quoted(market_name)}" if market_name else "one market"
        raise _NotUnderstood(f"{quoted(text)} is not a bet in {where}")
    if kind not in ("handicap", "no_draw", "total", "team_total") and any(_lines(market, line)):
        raise _NotUnderstood(f"{quoted(text)} takes no line, but one is given")
    return pick


def _without_market_words(text: str) -> tuple[str, list[str]]:
    """The selection itself, and the words around it, as in "BTTS - Yes" or "Arsenal AH -1"."""
    around = []
    while not text.lower().endswith(("_ah", "home ah", "away ah")) and (
        found := re.search(_AT_AN_END, text) or re.search(_BEFORE_THE_LINE, text)
    ):
        around.append(found[found.lastindex or 0])
        text = text[: found.start()] + text[found.end() :]
    return text, around


def _answer(answer: str, market: MarketName, market_name: str, line: str) -> Pick:
    """Yes or no to a market that is itself a bet, such as "Over 2.5"."""
    if market.holds == {"btts"}:
        is_denied = re.search(r"(?<![a-z/])no(?![a-z])", market_name.lower())
        pick = Pick("no_btts" if is_denied else "btts")
    else:
        pick = read_pick(market_name, line=line) if market_name else Pick("")
    selection = pick.selection if answer == "yes" else opposite(pick.selection)
    return Pick(selection if selection and not pick.team else "")


def _selection(text: str, market: MarketName, line: str) -> Pick:
    name = _NAMES.get(text.lower(), text)
    if total := _TOTAL.fullmatch(name):
        return _total(total, market, line)
    if (score := _SCORE.fullmatch(name)) and market.holds != {"handicap", "no_draw"}:
        return Pick(f"score{int(score[1])}-{int(score[2])}")
    if "score" in market.holds and (won := _WON_BY.fullmatch(name)):
        side, team = _side(won[1])
        return Pick(f"score{won[2]}-{won[3]}" if side == "home" and won[2] > won[3] else "", team)
    if either := _EITHER.fullmatch(name.replace("/", " or ") if _is_double(market) else name):
        return _double_chance(*either.groups())
    selection = canonical(name) or ""
    if selection.endswith("_ah"):
        return _on_a_side(selection.removesuffix("_ah"), market, line) if line else Pick(selection)
    if selection and kind_of_bet(selection) not in ("result", "handicap", "no_draw"):
        return Pick(selection)
    return Pick("draw") if selection == "draw" else _on_a_side(selection or name, market, line)


def _is_double(market: MarketName) -> bool:
    """Elsewhere "Arsenal/Draw" is the half-time and the full-time result."""
    return market.holds == {"double_chance"}


def _side(name: str) -> tuple[str, str]:
    """Home, draw or away, and the name if it is a team's."""
    side = _NAMES.get(name.lower())
    if side in ("home", "draw", "away"):
        return side, ""
    if side or not re.search(r"[^\W\d_]|^\d{4}$", name):
        raise _NotUnderstood(f"{quoted(name)} is not a team, or a bet such as over2.5")
    if _ENDS_IN_A_LINE.search(name):
        raise _NotUnderstood(f"{quoted(name)} is not a team. Write a handicap like Arsenal -1.5")
    if _TWICE.fullmatch(name):
        raise _NotUnderstood(f"{quoted(name)} {_COMBINED}")
    return "home", name


def _double_chance(first: str, second: str) -> Pick:
    (one, team), (other, other_team) = _side(first), _side(second)
    if team and other_team:
        return Pick("home_or_away", team)
    sides = sorted((one, other), key=["home", "draw", "away"].index)
    return Pick(canonical("_or_".join(sides)) or "", team or other_team)


def _total(found: re.Match[str], market: MarketName, line: str) -> Pick:
    whose, direction, own = found.groups()
    if whose and _AND.search(whose):
        raise _NotUnderstood(f"{quoted(found[0])} {_COMBINED}")
    side, team = _side(whose) if whose else (min(market.terms & {"home", "away"}, default=""), "")
    if own and " " not in found[0] and (named := canonical(f"over{own}")):
        own = named.removeprefix("over")
    elif own and market.is_any and _POINT_LEFT_OUT.fullmatch(own):
        own = str(int(own) / 10)
    in_market = [str(int(n) / 10) if _POINT_LEFT_OUT.fullmatch(n) else n for n in market.lines]
    goals = _one_line(found[0], [own, line, *in_market])
    return Pick(_in_quarters(f"{side}{_NAMES.get(direction.lower())}{goals}", goals), team)


def _on_a_side(text: str, market: MarketName, line: str) -> Pick:
    """A win or a handicap. A line in the market's name may be the home side's or the team's."""
    found = _ON_A_SIDE.fullmatch(text)
    if not found:
        return Pick("")
    (side, team), own = _side(found[1]), found[2]
    if own and own[0] == "0" and re.search(r"[1-9]", own) and found[1].rstrip().endswith("-"):
        raise _NotUnderstood(
            f"the dash in {quoted(text)} may be a minus. Write it like Arsenal -0.5"
        )
    if side == "draw":
        raise _NotUnderstood(f"{quoted(text)} is a three-way handicap, which knnbet does not cover")
    if not own and market.holds == {"no_draw"}:
        own = "0"
    needs_line = "handicap" in market.holds and (line or "result" not in market.holds)
    if not (own or needs_line):
        return Pick(side, team)
    is_home = side == "home" and not team
    if market.lines and not (own or line or is_home):
        raise _NotUnderstood(f"the market's line may be either side's. Put it after {quoted(text)}")
    goals = _one_line(text, [own, line, *(market.lines if is_home else ())])
    if market.is_vague and goals and goals.is_integer():
        raise _NotUnderstood(
            f'a "handicap" of {goals:+g} may be Asian or three-way. Name it "Asian handicap" if so'
        )
    return Pick(_in_quarters(f"{side}{goals:+g}", goals), team)


def _lines(market: MarketName, line: str) -> list[float]:
    return [_mean_line(each) for each in (*market.lines, line) if each]


def _one_line(text: str, written: list[str]) -> float:
    lines = {_mean_line(each) for each in written if each}
    if len(lines) != 1:
        raise _NotUnderstood(f"{quoted(text)} has {'two different lines' if lines else 'no line'}")
    return lines.pop()


def _mean_line(text: str) -> float:
    """One line, or the one between two neighbours. In -0.5/1 the sign belongs to both."""
    if re.fullmatch(_LEVEL, text.lower()):
        return 0.0
    sizes = [float(size) for size in re.findall(NUMBER, text)]
    has_both_signs = all(sizes) and "+" in text and "-" in text
    if not re.fullmatch(LINE, text) or has_both_signs or max(sizes) - min(sizes) not in (0, 0.5):
        raise _NotUnderstood(f"cannot read {quoted(text)} as a line")
    return (-1 if "-" in text else 1) * sum(sizes) / len(sizes)


def _in_quarters(name: str, line: float) -> str:
    if not (4 * line).is_integer():
        raise _NotUnderstood(f"a line must be in quarters, such as 2.25 or -0.75, and not {line:g}")
    return canonical(name) or ""
