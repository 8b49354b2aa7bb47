"""The descriptions in Betfair's exports, in English, Italian and Portuguese.

"Alder v Birch Under 2.5 Goals-Over/Under 2.5 Goals | Betfair Bet ID 1:103" has nothing between
the away side and the selection, so they are told apart by what a selection can be.
"""

import re
import unicodedata
from typing import NamedTuple

from knnbet.betting.market_names import BET_WORDS, LINE, any_of
from knnbet.reading.bet_cells import teams_in

_BET_ID = re.compile(r"\|\s*(?:Betfair\sBet\sID|ID\s\w+\sBetfair)\s*([^\s|]*)", re.IGNORECASE)
_NOTED_TIME = re.compile(r"\|\s*(evento?|placed|piazzata|realizada):?\s([^|]*)", re.IGNORECASE)
_DRAW, _YES_OR_NO, _DIRECTION = (
    any_of(word for name in names for word in (name, *BET_WORDS["selections"][name]) if word[1:])
    for names in (["draw"], ["yes", "no"], ["over", "under"])
)
_ON_A_MATCH = re.compile(
    rf"(?P<home>.{{1,60}}?) (?:v|x|-) (?P<away>.{{1,60}}?) (?P<pick>(?:(?P=home)|(?P=away))"
    rf"(?: {LINE})?|{_DRAW}|{_YES_OR_NO}|{_DIRECTION} [\d.,]+(?: go\w+)?|\d+ - \d+"
    r"|Any Other [\w ]+|Home or Draw|Draw or Away|Home or Away) ?- ?(?P<market>[^\W\d].*)",
    re.IGNORECASE,
)


class Description(NamedTuple):
    """Whatever cannot be told is blank. A horse race has no `home`."""

    home: str = ""
    away: str = ""
    target: str = ""
    market: str = ""
    bet_id: str = ""
    placed: str = ""
    start: str = ""


def has_bet_id(text: str) -> bool:
    return bool(_BET_ID.search(text))


def description_of(text: str) -> Description:
    """A row of the settled bets."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    bet, bet_id = text.partition("|")[0].strip(), "".join(_BET_ID.findall(text)[:1])
    noted = {name.lower().startswith("event"): time for name, time in _NOTED_TIME.findall(text)}
    rest = bet_id, noted.get(False, ""), noted.get(True, "")
    if found := _ON_A_MATCH.fullmatch(bet):
        return Description(found["home"], found["away"], found["pick"], found["market"], *rest)
    pick, _, market = bet.rpartition("-") if "-" in bet else (bet, "", "")
    return Description(teams_in(pick)[0], "", pick, market, *rest)


def market_path(text: str) -> Description:
    """The market of a row of the betting history: "Football / Alder v Birch / Match Odds"."""
    *events, market = text.split(" / ")
    home, away = teams_in(events[-1]) if events else ("", "")
    return Description(home, away, market=market if home else text)
