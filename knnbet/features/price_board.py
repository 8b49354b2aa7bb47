"""Each book's newest prices for some matches, and the one market that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, distinct_rows, first_known, groups
from knnbet.betting.consensus import Consensus, Quotes, consensus, largest_by, with_usual_margin
from knnbet.betting.margin import book_total, is_sound, remove_margin
from knnbet.betting.selections import handicap_of, kind_of_bet, mirrored
from knnbet.features.listed_prices import Joined, is_nearest, joined_lists, price_sources
from knnbet.matches.books import (
    HANDICAP,
    HANDICAP_MARKET,
    OWN,
    RESULT_MARKET,
    Book,
    OddsColumn,
    closing_names,
    listed_book,
    market_of,
)
from knnbet.matches.columns import Categories, Columns, as_categories, chosen, concatenated
from knnbet.matches.instants import DAY, HOUR, listed_kickoffs, now
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, History, Matches, PriceList
from knnbet.matches.timing import Listing, group_of

_WIDEST_SPREAD = 0.03  # Between the chances that an exchange's back and lay prices imply.
_HIGHEST_SHARP_TOTAL = 1.03  # Of an exchange's back prices, where it has no tight lays.
_LAY_LAG = 60  # The seconds by which the service may see a lay price before its back price.
_CLOSING_TIME = HOUR / 2


class _Prices(NamedTuple):
    """One entry a price. `books` and `selections` are places in a board's lists of them."""

    rows: Ints
    books: Ints
    selections: Ints
    laid: Ints
    prices: Floats
    seen: Floats
    commissions: Floats

    def take(self, places: Ints | Flags) -> "_Prices":
        return _Prices._make(column[places] for column in self)


@dataclass(frozen=True, eq=False)
class PriceBoard:
    """Every array has an entry for each of the matches asked about, and NaN where there is none.

    Rows that ask the same are worked out once: `_places` has each one's place among those.
    """

    kickoffs: Floats
    books: Sequence[Book]
    _days: Ints
    _places: Ints
    _labels: Sequence[str]
    _newest: _Prices
    _has_draws: bool

    @cached_property
    def selections(self) -> list[str]:
        """Those that some book has a price for."""
        return list(self._by_selection)

    def prices(self, selection: str, side: str) -> dict[Book, tuple[Floats, Floats, Floats]]:
        """Each book's price, when it was seen, and any rate of commission stated beside it."""
        own, found = self._prices_of([selection]), {}
        own = own.take(own.laid == (side == "lay"))
        for book, places in groups(own.books):
            its = own.take(places)
            spread = partial(self._spread, its.rows)
            found[self.books[book]] = spread(its.prices), spread(its.seen), spread(its.commissions)
        return found

    @cached_property
    def market(self) -> Matches:
        """The consensus of each whole market, as odds with a bookmaker's usual margin."""
        names = {OddsColumn(OWN, selection).name: selection for selection in self._consensus}

        def odds(name: str) -> Floats:
            found, place = self._consensus[names[name]], market_of(names[name]).index(names[name])
            return self._spread(found.markets, with_usual_margin(found.chances)[place])

        return Matches(self._days, Columns(names, odds))

    def seen(self, selection: str) -> Floats:
        """When the newest of the books that made the consensus was seen."""
        found = self._consensus.get(selection, _NO_CONSENSUS)
        return self._spread(found.markets, np.round(found.hours * HOUR))

    def noise(self, selection: str) -> Floats:
        """The consensus's variance on the logit scale, as of then."""
        found = self._consensus.get(selection, _NO_CONSENSUS)
        return self._spread(found.markets, found.noise)

    def listings(self) -> list[Listing]:
        """The result, the surest handicap, and the surest total beside that on 2.5 goals.

        Lines that fewer books quote are left for the scorelines to price.
        """
        found, market = [], self.market
        firsts = [name for name in self._consensus if market_of(name)[0] == name]
        for group in dict.fromkeys(map(group_of, firsts)):
            lines = [name for name in firsts if group_of(name) == group]
            noises = np.nan_to_num([self.noise(line) for line in lines], nan=np.inf)
            is_surest = noises.argmin(axis=0) == np.arange(len(lines))[:, None]
            is_surest &= np.isfinite(noises)
            columns: dict[str, Floats] = {}
            for line, rows in zip(lines, is_surest, strict=True):
                handicap = handicap_of(line)
                names = zip(
                    market_of(line), HANDICAP_MARKET if handicap else market_of(line), strict=True
                )
                figures = {f"{ours}_odds": market.numbers(f"{s}_odds") for s, ours in names if s}
                for name, figure in (
                    figures | ({HANDICAP: handicap[1]} if handicap else {})
                ).items():
                    columns[name] = np.where(
                        rows | (line == "over2.5"), figure, columns.get(name, np.nan)
                    )
            seen = np.fmax.reduce(np.where(is_surest, [self.seen(line) for line in lines], np.nan))
            found.append(Listing(Matches(self._days, columns), seen, is_offered=False))
        return found

    def _spread(self, rows: Ints, values: Floats) -> Floats:
        column = np.full(self._places.max(initial=-1) + 1, np.nan)
        column[rows] = values
        return column[self._places]

    @cached_property
    def _by_selection(self) -> dict[str, Ints]:
        return {self._labels[label]: at for label, at in groups(self._newest.selections)}

    def _prices_of(self, selections: Sequence[str]) -> _Prices:
        found = [self._by_selection[name] for name in selections if name in self._by_selection]
        return self._newest.take(np.concatenate([np.empty(0, int), *found]))

    @cached_property
    def _consensus(self) -> Mapping[str, Consensus]:
        found: dict[str, Consensus] = {}
        for market in dict.fromkeys(map(market_of, self.selections)):
            if market[2] and len((agreed := consensus(self._quotes(market))).markets):
                outcomes = zip(market, agreed.chances, strict=True)
                found |= {selection: agreed for selection, chances in outcomes if chances.any()}
        return found

    def _quotes(self, market: Sequence[str]) -> Quotes:
        """Each book's sound reading of a market: an exchange's tight pairs, or its back prices."""
        own = self._prices_of(market)
        outcome = np.array([market.index(s) if s in market else 0 for s in self._labels])
        firsts, quote = distinct_rows(own.rows, own.books)
        rows, books = own.rows[firsts], own.books[firsts]
        prices, seen = np.full((2, 2, 3, len(firsts)), np.nan)
        cells = (own.laid, outcome[own.selections], quote)
        prices[cells], seen[cells] = own.prices, own.seen
        backs, lays = prices
        kinds = np.array([book.kind for book in self.books])[books]
        total, is_quoted = book_total(backs), ~np.isnan(backs)

        spreads = 1 / backs - 1 / lays
        is_tight = ((spreads >= 0) & (spreads <= _WIDEST_SPREAD) | ~is_quoted).all(axis=0)
        is_tight &= (kinds == "exchange") & (book_total(lays) <= 1)
        # A book that adds up to under 100% has a wrong price, which it would make look good.
        is_usable = (total >= 1) & (kinds != "best")
        is_usable &= is_sound(backs, np.array([book.highest_total for book in self.books])[books])
        if tuple(market) == RESULT_MARKET:
            is_usable &= is_quoted[1] | ~(self._has_draws | np.isin(rows, rows[is_quoted[1]]))
        is_sharp = (kinds == "exchange") & (is_tight | (total <= _HIGHEST_SHARP_TOTAL))
        middles = np.where(is_tight, 2 / (1 / backs + 1 / lays), backs)[:, is_usable]
        firms = np.unique([book.firm for book in self.books], return_inverse=True)[1]
        return Quotes(
            rows[is_usable],
            np.nan_to_num(remove_margin(middles)),
            np.fmin.reduce(seen[0])[is_usable] / HOUR,
            (is_sharp | (kinds == "sharp"))[is_usable],
            firms[books[is_usable]],
            distinct_rows(*backs[:, is_usable])[1],
        )


_NO_CONSENSUS = Consensus(np.empty(0, int), np.empty((3, 0)), np.empty(0), np.empty(0))
_NO_PRICES = _Prices(*np.empty((4, 0), int), *np.empty((3, 0)))


def price_board(
    history: History, matches: Matches, as_of: Floats, extra: PriceList | None = None
) -> PriceBoard:
    """The prices in the history's lists and in `extra`, as each row's `as_of` knew them.

    None is from after kick-off.
    """
    return _board(history, matches, as_of, extra, within=np.inf)


def with_snapshot_closes(history: History, rows: Ints) -> History:
    """Where some rows have no close, the consensus from the last half hour before kick-off."""
    rows = np.unique(rows)
    rows = rows[~history.filled("home_close")[rows]]
    board = _board(history, history.take(rows), np.full(len(rows), np.inf), None, _CLOSING_TIME)
    closes = {}
    for early, name in closing_names(tuple(board.market.columns)).items():
        closes[name] = column = history.numbers(name).copy()
        column[rows] = np.where(np.isnan(column[rows]), board.market.numbers(early), column[rows])
    return history.with_columns(closes) if closes else history


def _board(
    history: History, matches: Matches, as_of: Floats, extra: PriceList | None, within: float
) -> PriceBoard:
    """If `within` is finite, only prices that are known to be that near to kick-off count."""
    unknown = np.full(len(matches), np.nan)
    empty = PriceBoard(unknown, [], matches.days, np.arange(len(matches)), [], _NO_PRICES, False)
    if extra is None and not price_sources(history):
        return empty
    names = (matches.categories(name).codes for name in ("league", *SIDES))
    firsts, places = distinct_rows(matches.days, listed_kickoffs(matches), as_of, *names)
    distinct, as_of = matches.take(firsts), as_of[firsts]
    if not (lists := [p for p in joined_lists(history, distinct, as_of, extra) if len(p.rows)]):
        return empty

    def stacked(name: str) -> Floats:
        return np.concatenate([part.prices.numbers(name)[part.places] for part in lists])

    rows = np.concatenate([part.rows for part in lists])
    is_own = is_nearest(rows, np.concatenate([part.gaps for part in lists]))
    seen, listed = stacked("seen"), stacked("kickoff")
    of_lists = unknown[firsts]
    order = np.flatnonzero(is_own & ~np.isnan(listed))
    order = order[np.argsort(seen[order], kind="stable")]
    of_lists[rows[order]] = listed[order]  # The newest is written last.
    kickoffs = first_known(of_lists, listed_kickoffs(distinct))

    # With no time for a match that is past, only the days before it are surely before kick-off.
    eve = np.where(distinct.days < now() // DAY, distinct.days * DAY, np.inf)
    ends = np.fmin(np.where(np.isnan(kickoffs), eve, kickoffs)[rows], listed)
    is_own &= ~(seen > ends) & ((seen >= kickoffs[rows] - within) | np.isinf(within))
    latest = np.fmin(np.where(np.isinf(as_of), now(), as_of), kickoffs)[rows]
    seen = np.where(np.isnan(seen), np.fmin(latest, listed), seen)

    books, book = _books(lists)
    selections = as_categories(concatenated(list(map(_selections, lists))))
    laid = stacked("laid")
    prices = _Prices(
        rows, book, selections.codes, (laid == 1) * 1, stacked("price"), seen, stacked("commission")
    )
    # A price that cannot be read still outdates an earlier one.
    is_own &= (selections.codes != 0) & ~(np.isnan(prices.prices) & np.isnan(stacked("seen")))
    return replace(
        empty,
        kickoffs=of_lists[places],
        books=books,
        _places=places,
        _labels=selections.labels,
        _newest=_newest(prices.take(is_own), selections.labels),
        _has_draws=bool(history.filled("draw_odds").any()),
    )


def _selections(part: Joined) -> Categories:
    targets = part.prices.categories("target")[part.places]
    if not part.swapped.any():
        return targets
    return as_categories(chosen(part.swapped, targets.relabelled(mirrored), targets))


def _books(lists: Sequence[Joined]) -> tuple[list[Book], Ints]:
    """The books in order of name, and each price's place among them."""
    titled: dict[str, Book] = {}
    columns = []
    for part in lists:
        names, titles = map(part.prices.categories, ("book", "book_title"))
        firsts = np.unique(names.codes, return_index=True)[1]
        for name, title in zip(names[firsts].texts(), titles[firsts].texts(), strict=True):
            if title or key(name) not in titled:
                titled[key(name)] = listed_book(name, title)
        columns.append(names[part.places])
    books = sorted(set(titled.values()), key=lambda book: book.prefix)
    place = {name: books.index(book) for name, book in titled.items()}
    found = as_categories(concatenated(columns)).read(lambda name: place.get(key(name), 0))
    return books, found.astype(int)


def _newest(prices: _Prices, labels: Sequence[str]) -> _Prices:
    """Each book's last price for a bet, unless it has since quoted that kind of bet without it.

    A single later price replaces only itself, as when a user notes that one has moved.
    """
    kinds = [kind_of_bet(label).replace("no_draw", "handicap") for label in labels]
    kind = np.unique(kinds, return_inverse=True)[1][prices.selections]
    market = distinct_rows(prices.rows, prices.books, kind)[1]
    side = 2 * market + prices.laid
    bet = distinct_rows(side, prices.selections)[1]
    last = np.zeros(bet.max(initial=-1) + 1, int)
    order = np.argsort(prices.seen, kind="stable")
    last[bet[order]] = order
    prices, market, side = prices.take(last), market[last], side[last]

    moment = distinct_rows(side, prices.seen)[1]
    quoted = np.where(np.bincount(moment)[moment] > 1, prices.seen, -np.inf)
    backed = largest_by(market, np.where(prices.laid == 0, quoted, -np.inf))[market]
    is_current = prices.seen >= np.maximum(largest_by(side, quoted)[side], backed - _LAY_LAG)
    return prices.take(is_current & ~np.isnan(prices.prices))
