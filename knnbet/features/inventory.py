"""What a history holds, and which features it can therefore give."""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import groups
from knnbet.features import catalogue, in_play
from knnbet.matches.books import BOOKS
from knnbet.matches.days import date_of
from knnbet.matches.names import ODDS_TAKEN
from knnbet.matches.omissions import refuse_unread_results
from knnbet.matches.table import History
from knnbet.messages import listed


@dataclass(frozen=True)
class League:
    name: str
    played: int
    unplayed: int
    first: str
    last: str
    with_odds: int
    with_closing_odds: int
    with_xg: int


@dataclass(frozen=True)
class Inventory:
    """The counts `with_...` are of played matches, or of fixtures when nothing has been played."""

    files: int
    played: int
    unplayed: int
    first: str | None
    last: str | None
    home_wins: int
    draws: int
    with_odds: int
    with_closing_odds: int
    with_late_odds: int
    with_xg: int
    with_half_time: int
    with_goal_minutes: int
    leagues: list[League]
    books: list[str]
    features: list[str]
    unavailable: dict[str, str]
    own_columns: list[str]


def inventory(history: History) -> Inventory:
    played = history.played
    if not played.any():
        refuse_unread_results(history.omissions)
    counted = played if played.any() else ~played
    has = [history.filled(name) & counted for name in ("home_odds", "home_close", "home_xg")]
    leagues = [
        League(
            history.text("league", rows[0]),
            int(played[rows].sum()),
            int((~played[rows]).sum()),
            str(date_of(history.days[rows[0]])),
            str(date_of(history.days[rows[-1]])),
            *(int(column[rows].sum()) for column in has),
        )
        for _, rows in groups(history.identity("league"))
    ]
    lacking = {name: feature.lacking(history) for name, feature in catalogue.BUILT.items()}
    return Inventory(
        files=len(history.files),
        played=int(played.sum()),
        unplayed=int((~played).sum()),
        first=min((league.first for league in leagues), default=None),
        last=max((league.last for league in leagues), default=None),
        home_wins=int((history.numbers("home_win") == 1).sum()),
        draws=int((history.texts("result") == "D").sum()),
        with_odds=int(has[0].sum()),
        with_closing_odds=int(has[1].sum()),
        with_late_odds=int((has[0] & (history.texts(ODDS_TAKEN) == "late")).sum()),
        with_xg=int(has[2].sum()),
        with_half_time=int(history.filled("home_half_goals").sum()),
        with_goal_minutes=int(np.isfinite(in_play.scores_at(history, 0)[0]).sum()),
        leagues=leagues,
        books=[b.name for b in BOOKS.values() if history.filled(f"{b.prefix}_home_odds").any()],
        features=[name for name, needs in lacking.items() if not needs],
        unavailable={name: listed(needs) for name, needs in lacking.items() if needs},
        own_columns=catalogue.own_columns(history),
    )
