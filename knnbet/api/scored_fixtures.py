"""Scoring a list of fixtures: the sheet, the part of it to show, and the user's own columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

import numpy as np

from knnbet.api.keywords import Request, ScoreOptions, several
from knnbet.api.listing import upcoming
from knnbet.api.loading import history_from
from knnbet.api.preparing import prepared
from knnbet.arrays import Flags, Ints, Table, distinct_rows, rows_of, to_frame
from knnbet.errors import DataError
from knnbet.forecast.engine import Progress
from knnbet.matches.books import HANDICAP, OWN, odds_columns
from knnbet.matches.names import ODDS_SEEN
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import SIDES, Fixtures, History, PriceList
from knnbet.matches.timing import HANDICAPS, group_of, timing_of
from knnbet.messages import listed, quoted
from knnbet.pricing.sheet import Sheet, bet_sheet
from knnbet.reading.dates import DateOrder, typed_day
from knnbet.reading.fixtures import FixtureList, read_fixtures
from knnbet.reading.inputs import Inputs, Reading, Source
from knnbet.reading.prices.price_lists import is_price_list, read_price_list

if TYPE_CHECKING:
    import pandas as pd

_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"
_SHOWN_ONCE = ("date", "league", "home", "away", "price", "odds_taken", "seen", "odds_seen")
_WEEKDAYS = ("thursday", "friday", "saturday", "sunday", "monday", "tuesday", "wednesday")
_SHORTEST_WEEKDAY = 3


@dataclass(frozen=True)
class ScoredFixtures:
    """A sheet, and what it was made from."""

    sheet: Sheet
    history: History
    listed: FixtureList
    is_price_list: bool

    @cached_property
    def own_names(self) -> dict[str, str]:
        """The name that each of the user's columns has beside ours, and the one that it came with.

        A column that ours repeats is left out, unless some of it could not be read. A stake is
        not passed off as that of some other bet on its match.
        """
        ours = {key(name): name for name in self.sheet.table if not name.startswith("_")}
        if not (self.sheet.table["_is_own"] | (self.sheet.table["target"] == "")).all():
            ours.setdefault("stake", "stake")
        unread = {omission.column for _, omission in self.listed.fixtures.remarks}
        replaced = ours.values() if self.listed.is_sheet else set(_SHOWN_ONCE) - unread
        return {
            f"input_{name}" if key(name) in ours else name: name
            for name in self.listed.as_written
            if ours.get(key(name)) not in replaced
        }

    @property
    def table(self) -> Table:
        rows, written = self.sheet.table["_fixture"], self.listed.as_written
        table = self.sheet.output | {new: written[old][rows] for new, old in self.own_names.items()}
        if self.is_price_list:  # Its market is written down, so that the sheet can be scored again.
            table |= rows_of(_odds_from_lists(self.sheet.forecasts[0].fixtures), rows)
            table[ODDS_SEEN] = table["market_seen"]
        return table

    def to_frame(self, source: object) -> "pd.DataFrame":
        """With the index and the types of `source`, if the fixtures came as a DataFrame."""
        import pandas as pd

        frame, names = to_frame(self.table), self.own_names
        if isinstance(source, pd.DataFrame):
            rows = np.take(self.listed.rows, self.sheet.table["_fixture"]).astype(int)
            given = source.iloc[rows].rename(columns=str)
            frame.index = given.index
            typed = {n: given[old].array for n, old in names.items() if list(given).count(old) == 1}
        else:  # Text that is plainly numbers becomes numbers, but a code such as 007 does not.
            numeric = (n for n in names if frame[n].astype(str).str.fullmatch(_PLAIN_NUMBER).all())
            typed = {name: pd.to_numeric(frame[name]).array for name in numeric}
        return pd.DataFrame(
            {name: typed.get(name, frame[name].array) for name in frame.columns}, frame.index
        )


def _odds_from_lists(fixtures: Fixtures) -> Table:
    """The market's odds, but for the history's own. Those are found again with its other books'."""
    timing, columns = timing_of(fixtures), odds_columns(tuple(fixtures.columns))
    listed = timing.listings[1]
    groups = {name: group_of(odds.selection) for name, odds in columns.items() if odds.book is OWN}
    odds = {}
    for name, group in (groups | {HANDICAP: HANDICAPS}).items():
        is_listed = timing.market_seen.get(group, np.nan) == listed.seen
        is_listed &= fixtures.numbers(name) == listed.odds.numbers(name)
        odds[name] = np.where(is_listed, np.nan, fixtures.numbers(name))
    return {name: column for name, column in odds.items() if not np.isnan(column).all()}


def score(
    fixtures: "Source | None" = None,
    history: "Source | History | None" = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[ScoreOptions],
) -> "pd.DataFrame":
    """One row for each fixture and target, in order.

    One that cannot be forecast has its reason in `note`.
    A DataFrame's index is kept. Without `fixtures`, this scores the history's own matches from
    today on.
    """
    return score_fixtures(fixtures, history, progress, options).to_frame(fixtures)


def score_fixtures(
    fixtures: "Source | None",
    history: "Source | History | None",
    progress: Progress | None,
    options: ScoreOptions,
) -> ScoredFixtures:
    """What `score` does, short of loading pandas."""
    asked = Request.of(options, ScoreOptions)
    given, prices = (None, None) if fixtures is None else _read(fixtures, asked.reading)
    past = history_from(history, asked.reading, given.as_written if given else ())
    given = given or FixtureList(upcoming(past))
    ready = prepared(past, given.fixtures, asked.odds_taken, asked.selection(past), prices)
    claimed = several(options.get("probability"))
    sheet = bet_sheet(past, ready, asked.targets, asked.settings, asked.terms, progress, claimed)
    if leagues := several(options.get("leagues")):
        sheet = sheet.only(_in_leagues(sheet, leagues))
    if days := several(options.get("days")):
        theirs = ready.days[sheet.table["_fixture"]]
        sheet = sheet.only(np.any([_is_on(theirs, day, asked.reading.dates) for day in days], 0))
    return ScoredFixtures(sheet, past, given, prices is not None)


def _read(source: "Source", reading: Reading) -> tuple[FixtureList, PriceList | None]:
    """The fixtures, and the same rows as a list of prices if they are one.

    Each row of the user's own list is a fixture. The service's has a fixture for each match.
    """
    inputs = Inputs.of(source)
    if not is_price_list(inputs, reading):
        return read_fixtures(inputs, reading), None
    prices = read_price_list(inputs, reading)
    if not prices.filled("book_title").any():
        return read_fixtures(inputs, reading), prices
    rows = np.sort(distinct_rows(prices.days, *(prices.categories(s).codes for s in SIDES))[0])
    matches = Fixtures(prices.days[rows], {n: prices.column(n)[rows] for n in ("league", *SIDES)})
    return FixtureList(matches, {}, tuple(inputs.files), prices.omissions, rows.tolist()), prices


def _in_leagues(sheet: Sheet, leagues: Sequence[str]) -> Flags:
    names = dict.fromkeys(sheet.table["league"])
    for league in leagues:
        if folded(league) not in map(folded, names):
            choices = listed(filter(None, names), "or", most=30) or "none"
            raise DataError(f"no fixture is in the league {quoted(league)}. They are in {choices}")
    wanted = [name for name in names if folded(name) in map(folded, leagues)]
    return np.isin(sheet.table["league"], wanted)


def _is_on(days: Ints, typed: str, order: DateOrder | None) -> Flags:
    """Whether each day is on a date or a weekday. Day 0 was a Thursday."""
    text = folded(typed)
    weekdays = [n for n, name in enumerate(_WEEKDAYS) if name.startswith(text)]
    if weekdays and len(text) >= _SHORTEST_WEEKDAY:
        return np.equal(days % len(_WEEKDAYS), weekdays[0])
    return np.equal(days, typed_day(typed, "days", order))
