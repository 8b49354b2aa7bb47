"""Fixtures made ready to forecast, whether they were typed or read.

Each gets the history's names and date, whatever the history lists for its match, and a time for
each of its prices.
"""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.api.listing import has_odds, has_price, live_odds, with_listed_dates
from knnbet.arrays import Flags, Floats, Ints, first_known
from knnbet.betting.margin import middle_if_tight
from knnbet.features.price_board import price_board
from knnbet.forecast.newest_odds import Pairs, newest_odds
from knnbet.matches import instants
from knnbet.matches.books import HANDICAP, PRICES, odds_column, odds_columns
from knnbet.matches.clubs import NONE
from knnbet.matches.columns import Categories, Column, Columns, blanked, chosen, is_filled
from knnbet.matches.finding import with_known_dates, with_known_names
from knnbet.matches.instants import DAY, instants_in, listed_kickoffs
from knnbet.matches.named_bets import BET_COLUMNS, named_bets
from knnbet.matches.names import COMMISSION, IS_UNDATED, ODDS_SEEN, ODDS_TAKEN, SEEN
from knnbet.matches.omissions import Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, Fixtures, History, Matches, PriceList
from knnbet.matches.timing import (
    AT_ONCE,
    FRESH_FOR,
    RESULT,
    Listing,
    OddsTaken,
    Timing,
    is_marked,
    is_match_day,
    kickoffs,
    odds_seen,
    stated_times,
)
from knnbet.messages import option

# A match that kicked off is replayed as of its own date after this long, or a day with a result.
_UNDER_WAY_FOR = 4 * DAY
_OF_A_PRICE = {*BET_COLUMNS, *map(key, (*PRICES, "book", "side", COMMISSION, SEEN))}
_SEEN_IN_PLAY = (
    f"its prices were {SEEN} after kick-off. Correct the time, or give a minute and score"
)
_NO_DATE = (
    "no date column, so it is taken as today's "
    f"(name one with {option('columns', {'date': 'NAME'})})"
)


def prepared(
    history: History,
    fixtures: Fixtures,
    told: OddsTaken | None,
    selection: str = "",
    prices: PriceList | None = None,
) -> Fixtures:
    """`told` is the user's word for when they took their prices.

    `selection` is what an exchange's two prices are for, in a row that names no bet. `prices` is
    a list that came as the fixtures, and so is evidence on them.
    """
    fixtures = with_known_dates(history, with_known_names(history, fixtures))
    fixtures, rows = with_listed_dates(history, fixtures)
    is_listed, listed = rows != NONE, _rows_or_blanks(history, rows)
    stated = stated_times(fixtures)
    is_past = (fixtures.days < instants.today() - 1) & ~np.isnan(stated)
    board = price_board(history, fixtures, np.where(is_past, stated, np.inf), prices)
    known = first_known(board.kickoffs, listed_kickoffs(listed), listed_kickoffs(fixtures))
    clock = _Clock.of(fixtures, known, is_listed & history.played[rows])

    own_seen, listed_seen = clock.odds_seen(fixtures, told), clock.odds_seen(listed)
    price_seen = _price_seen(fixtures, clock, own_seen, listed_seen, told)
    asked_at = clock.kickoff if told == "late" else np.where(told is None, clock.present, np.nan)
    moment = np.fmax.reduce([own_seen, np.where(has_price(fixtures), price_seen, np.nan), asked_at])
    from_lists = board.listings()
    newest_listed = np.fmax.reduce([listed_seen, *(listing.seen for listing in from_lists)])
    moment = first_known(moment, newest_listed, clock.usually_seen)

    # A past match's own early odds stand alone, so that its answer owes nothing to the history's
    # row for it. What the user gives now replaces anything that is listed as of now.
    is_newer = (own_seen > clock.kickoff - DAY) & (own_seen != listed_seen)
    takes = np.isnan(own_seen) | clock.is_current | is_newer
    is_replaced = (listed_seen == clock.present) & _adds_prices(fixtures, listed)
    listed_seen = np.where(is_replaced, listed_seen - 2 * AT_ONCE, listed_seen)
    listings = [Listing(Matches(fixtures.days, fixtures.columns), own_seen)] + [
        listing._replace(seen=np.where(takes & (listing.seen <= moment), listing.seen, np.nan))
        for listing in (Listing(listed, listed_seen), *from_lists)
    ]

    seen_in_play = (np.fmax(own_seen, price_seen) > clock.kickoff) & ~fixtures.filled("minute")
    faults = {
        **live_odds(fixtures, listed),
        **dict.fromkeys(np.flatnonzero(seen_in_play).tolist(), _SEEN_IN_PLAY),
    }
    undated = np.flatnonzero(fixtures.numbers(IS_UNDATED) > 0).tolist()
    remarks = [(row, Omission("doubt", _NO_DATE, "")) for row in undated]

    fixtures = _with_listed_columns(fixtures, listed, takes & is_listed)
    odds, seen = newest_odds(listings, _pairs(history, fixtures, selection, price_seen))
    is_late = clock.kickoff - seen[RESULT] <= FRESH_FOR
    taken = Categories.of(["early", "late"], is_late.astype(int))
    return replace(
        fixtures.with_columns(odds).with_columns({ODDS_TAKEN: taken}),
        remarks=[*fixtures.remarks, *remarks],
        faults=faults | dict(fixtures.faults),
        timing=Timing(
            clock.kickoff,
            clock.is_known,
            moment,
            clock.has_started,
            price_seen,
            seen,
            listings,
            board,
        ),
    )


@dataclass(frozen=True)
class _Clock:
    """Each fixture's kick-off beside the time now. One that is not current is replayed."""

    now: float
    kickoff: Floats
    is_known: Flags
    is_current: Flags

    @classmethod
    def of(cls, fixtures: Fixtures, known: Floats, is_played: Flags) -> "_Clock":
        """`known` has each kick-off for which some source has a time."""
        now, stated = instants.now(), stated_times(fixtures)
        asked_at = np.where(is_match_day(fixtures.days, now), np.fmax(stated, now), stated)
        kickoff = kickoffs(fixtures.days, known, asked_at)
        lasts = np.select([np.isnan(known), is_played], [0, DAY], _UNDER_WAY_FOR)
        return cls(now, kickoff, ~np.isnan(known), now <= kickoff + lasts)

    @property
    def has_started(self) -> Flags:
        return self.is_current & self.is_known & (self.kickoff <= self.now)

    @property
    def present(self) -> Floats:
        """Now, or kick-off if that has just passed. It is NaN for a match that is replayed."""
        return np.where(self.is_current, np.minimum(self.now, self.kickoff), np.nan)

    @property
    def usually_seen(self) -> Floats:
        return first_known(self.present, self.kickoff - DAY)

    def odds_seen(self, matches: Matches, told: OddsTaken | None = None) -> Floats:
        seen = odds_seen(matches, self.kickoff, self.usually_seen, self.now, told)
        return np.where(has_odds(matches), seen, np.nan)


def _rows_or_blanks(history: History, rows: Ints) -> Matches:
    """Some rows of a history as they were before kick-off, with a blank one for NONE."""
    some = Fixtures.of(history, rows)
    names = some.columns if (rows != NONE).any() else ()
    return Matches(
        some.days, Columns(names, lambda name: blanked(some.columns[name], rows == NONE))
    )


def _price_seen(
    fixtures: Fixtures, clock: _Clock, own_seen: Floats, listed_seen: Floats, told: OddsTaken | None
) -> Floats:
    """A price with no time is as of now. In the past it is as of its row's odds, or of kick-off."""
    is_bare = np.isnan(own_seen) & (told is None)
    is_early = (told == "early") | (is_bare & is_marked(fixtures, "early"))
    is_late = (told == "late") | (is_bare & is_marked(fixtures, "late"))
    if_early = first_known(own_seen, listed_seen, np.minimum(clock.kickoff - DAY, clock.now))
    usually = first_known(np.fmax(clock.present, own_seen), clock.kickoff)
    by_word = np.select([is_late, is_early], [clock.kickoff, if_early], usually)
    return first_known(instants_in(fixtures, SEEN), by_word)


def _adds_prices(fixtures: Fixtures, listed: Matches) -> Flags:
    """Where a row has a price, or odds that are not just a copy of the listed ones."""
    adds = has_price(fixtures)
    for name in odds_columns(tuple(fixtures.columns)):
        adds |= fixtures.filled(name) & (fixtures.numbers(name) != listed.numbers(name))
    return adds


def _with_listed_columns(fixtures: Fixtures, listed: Matches, takes: Flags) -> Fixtures:
    """A row's own cells win, but for the teams' spelling.

    A listed price and its terms serve only a row that has no price.
    """
    takes_price = takes & ~has_price(fixtures)
    is_own = {HANDICAP, ODDS_SEEN, ODDS_TAKEN}
    theirs = (name for name in listed.columns if name not in is_own and not odds_column(name))
    names = {fixtures.find(name) or name: name for name in theirs if takes.any()}

    def column(name: str) -> Column:
        other = blanked(
            listed.column(names[name]), ~(takes_price if key(name) in _OF_A_PRICE else takes)
        )
        if not fixtures.find(name):
            return other
        own = fixtures.column(name)
        return chosen(~is_filled(other) if name in SIDES else is_filled(own), own, other)

    return fixtures.with_columns(Columns(names, column))


def _pairs(history: History, fixtures: Fixtures, selection: str, seen: Floats) -> Pairs:
    middle = middle_if_tight(fixtures.prices("back_price"), fixtures.prices("lay_price"))
    named, faults = named_bets(history, fixtures)
    is_pre_match = (faults == "") & ~fixtures.filled("minute")
    selections = named.relabelled(lambda own: own or selection)
    return Pairs(selections, np.where(is_pre_match, middle, np.nan), seen)
