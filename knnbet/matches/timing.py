"""When fixtures kick off, when their prices were seen, and the moment that an answer is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.payoffs import is_goal_total, is_settled_by_result, market_name
from knnbet.betting.selections import handicap_of
from knnbet.matches.books import HANDICAP_MARKET, Book
from knnbet.matches.instants import DAY, HOUR, UK, instant, instants_in, listed_kickoffs
from knnbet.matches.names import ODDS_SEEN, ODDS_TAKEN, SEEN
from knnbet.matches.table import Fixtures, Matches, cached_on_table

OddsTaken = Literal["early", "late"]

#: Prices that were seen this close together count as seen at once.
AT_ONCE = 10 * 60
#: A market counts as fresh for this long, and odds as late for this long before kick-off.
FRESH_FOR = HOUR
#: The groups of markets whose odds are replaced together. Any other market is a group by itself.
RESULT, HANDICAPS, TOTALS = "result", "handicaps", "totals"

_MATCH_DAY_LASTS = 34 * HOUR  # From midnight in the UK, until the day is over everywhere.
_SATURDAY, _FRIDAY, _TUESDAY = 2, 1, 5  # Day 0 was a Thursday.


class Listing(NamedTuple):
    """Some source's odds for each fixture, and when they were seen; NaN where it has none."""

    odds: Matches
    seen: Floats
    is_offered: bool = True  # A market made from many books is nobody's price.


class Board(Protocol):
    """Each book's newest prices for each fixture, from lists of prices."""

    @property
    def books(self) -> Sequence[Book]: ...

    @property
    def selections(self) -> list[str]: ...

    def prices(self, selection: str, side: str) -> dict[Book, tuple[Floats, Floats, Floats]]: ...


@dataclass(frozen=True)
class Timing:
    """`market_seen` has the time of each group of markets, and `price_seen` that of a row's price.

    `kickoff` is assumed where `is_kickoff_known` is false. `listings` are the sources of the
    fixtures' odds, the row's own first.
    """

    kickoff: Floats
    is_kickoff_known: Flags
    moment: Floats
    has_started: Flags
    price_seen: Floats
    market_seen: Mapping[str, Floats]
    listings: Sequence[Listing]
    board: Board | None = None

    def seen(self, selection: str) -> Floats:
        """When the odds were seen from which a selection's chance comes."""
        group = group_of(selection)
        seen = self.market_seen.get(group, np.full(len(self.moment), np.nan))
        for other in (RESULT,) if group in (RESULT, HANDICAPS) else (TOTALS, RESULT):
            seen = np.where(np.isnan(seen), self.market_seen.get(other, seen), seen)
        return seen

    def hours_left(self, moments: Floats) -> Floats:
        return np.maximum(self.kickoff - moments, 0) / HOUR


def group_of(selection: str) -> str:
    if selection in HANDICAP_MARKET or handicap_of(selection):
        return HANDICAPS
    if not selection or is_settled_by_result(selection):
        return RESULT
    return TOTALS if is_goal_total(selection) else market_name(selection)


@cached_on_table
def timing_of(fixtures: Fixtures) -> Timing:
    """Past matches that were not prepared are as of when their odds were seen."""
    if fixtures.timing:
        return fixtures.timing
    listed = listed_kickoffs(fixtures)
    kickoff = kickoffs(fixtures.days, listed, stated_times(fixtures))
    seen = odds_seen(fixtures, kickoff, kickoff - DAY, np.inf)
    never = np.zeros(len(fixtures), bool)
    listings = [Listing(Matches(fixtures.days, fixtures.columns), seen)]
    return Timing(kickoff, ~np.isnan(listed), seen, never, seen, {RESULT: seen}, listings)


def is_marked(matches: Matches, word: OddsTaken) -> Flags:
    return matches.categories(ODDS_TAKEN).where(word.__eq__)


def stated_times(matches: Matches) -> Floats:
    """The latest time that a row gives for its prices, unless they are marked as early."""
    latest = np.fmax(instants_in(matches, SEEN), instants_in(matches, ODDS_SEEN))
    return np.where(is_marked(matches, "early"), instants_in(matches, SEEN), latest)


def kickoffs(days: Ints, listed: Floats, moments: Floats) -> Floats:
    """A match with no `listed` time may start at any moment of its day, or else at a usual hour."""
    distinct, places = np.unique(days, return_inverse=True)
    usual = ["15:00" if 0 <= day % 7 - _SATURDAY <= 1 else "19:45" for day in distinct.tolist()]
    assumed = np.array([instant(*at, UK) for at in zip(distinct.tolist(), usual, strict=True)])
    choices = [~np.isnan(listed), is_match_day(days, moments)]
    return np.select(choices, [listed, moments], assumed[places])


def is_match_day(days: Ints, moments: Floats | float) -> Flags:
    since_midnight = moments - days * DAY
    return (since_midnight >= -HOUR) & (since_midnight < _MATCH_DAY_LASTS)


def odds_seen(
    matches: Matches, kickoff: Floats, default: Floats, now: float, told: OddsTaken | None = None
) -> Floats:
    """When each row's odds were seen: by its own times, by the word early or late, or by default.

    Odds that are marked late stay late. Otherwise the user's word counts where no time is given.
    """
    stated = instants_in(matches, ODDS_SEEN)
    stated = np.where(np.isnan(stated), instants_in(matches, SEEN), stated)
    is_unstated, is_near = np.isnan(stated), kickoff - stated <= FRESH_FOR
    is_late = is_marked(matches, "late") | (is_unstated & (told == "late"))
    is_early = is_marked(matches, "early") | (is_unstated & (told == "early"))
    # A publisher's file may list a match before the day on which its odds are usually collected.
    is_ahead = is_early & (stated > now + DAY / 2)
    last_collected = collection(int(now // DAY)) if is_ahead.any() else now
    early = np.where(
        is_unstated | is_near, kickoff - DAY, np.where(is_ahead, last_collected, stated)
    )
    return np.select(
        [is_late & ~is_near, is_early & ~is_late, is_unstated],
        [kickoff, np.minimum(early, now), default],
        stated,
    )


def collection(day: int) -> float:
    """When football-data.co.uk collects the odds for a day: on the last Friday or Tuesday."""
    friday, tuesday = (day - (day - weekday) % 7 for weekday in (_FRIDAY, _TUESDAY))
    return instant(friday, "15:00", UK) if friday > tuesday else instant(tuesday, "13:00", UK)
