"""The descriptions in Betfair's export of settled bets.

"Alder v Birch Under 2.5 Goals-Over/Under 2.5 Goals | Betfair Bet ID 1:103" has nothing between
the away side and the selection, so they are told apart by what a selection can be.
"""

import re
from typing import NamedTuple

from knnbet.betting.market_names import LINE

_BET_ID = re.compile(r"\s?\|\s*Betfair\sBet\sID\s*(\S*)", re.IGNORECASE)
_ON_A_MATCH = re.compile(
    rf"(?P<home>.{{1,60}}?) v (?P<away>.{{1,60}}?) (?P<pick>(?:(?P=home)|(?P=away))(?: {LINE})?"
    r"|(?:The )?Draw|Yes|No|(?:Over|Under) [\d.]+(?: Goals)?|\d+ - \d+|Any Other [\w ]+"
    r"|Home or Draw|Draw or Away|Home or Away)-(?P<market>[^\W\d].*)",
    re.IGNORECASE,
)


class Description(NamedTuple):
    """Whatever cannot be told is blank. A horse race has no `home`."""

    bet_id: str = ""
    home: str = ""
    away: str = ""
    pick: str = ""
    market: str = ""


def has_bet_id(text: str) -> bool:
    return bool(_BET_ID.search(text))


def description_of(text: str) -> Description:
    text, bet_id, *_ = *_BET_ID.split(" ".join(text.split())), ""
    if found := _ON_A_MATCH.fullmatch(text):
        return Description(bet_id, *found.groups())
    pick, _, market = text.rpartition("-") if "-" in text else (text, "", "")
    home, versus, _ = pick.partition(" v ")
    return Description(bet_id, home if versus else "", "", pick, market)
