"""One match as a user types it, turned into a fixture."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.betting.margin import book_total, is_sound
from knnbet.betting.odds import LONGEST_PRICE, parse_number, parse_price
from knnbet.betting.picks import read_pick
from knnbet.betting.selections import canonical, handicap_of, mirrored
from knnbet.errors import DataError, UsageError
from knnbet.forecast.targets import built_in_target, event_of
from knnbet.forecast.targets.priced import RESULT
from knnbet.matches.books import (
    HANDICAP,
    HANDICAP_MARKET,
    OWN,
    RESULT_MARKET,
    Market,
    OddsColumn,
    market_of,
)
from knnbet.matches.columns import Categories, Column
from knnbet.matches.names import STATE, column_key
from knnbet.matches.spelling import plain
from knnbet.matches.states import State
from knnbet.matches.table import Fixtures
from knnbet.messages import listed, option
from knnbet.pricing.choosing import asks_for_all
from knnbet.pricing.venues import ONE_PRICE_FOR_SEVERAL, ONE_PRICE_FOR_THREE
from knnbet.reading.dates import DateOrder, typed_day
from knnbet.reading.fixtures import read_state

Typed = float | str | None


@dataclass(frozen=True, kw_only=True)
class Question:
    home: str | None = None
    away: str | None = None
    league: str | None = None
    date: str | dt.date | None = None
    home_odds: Typed = None
    draw_odds: Typed = None
    away_odds: Typed = None
    over_odds: Typed = None
    under_odds: Typed = None
    btts_odds: Typed = None
    no_btts_odds: Typed = None
    handicap: Typed = None
    home_ah_odds: Typed = None
    away_ah_odds: Typed = None
    price: Typed = None
    book: str | None = None
    back_price: Typed = None
    lay_price: Typed = None
    minute: int | str | None = None
    score: str | None = None
    values: Mapping[str, float | str]

    def target_name(self, text: str) -> str:
        """A bet may be named after one of the teams, as a sheet names it: "Fulham to win"."""
        pick, teams = read_pick(text), [plain(str(team or "")) for team in (self.home, self.away)]
        if not pick.team or plain(pick.team) not in teams:
            return text
        is_home = plain(pick.team) == teams[0]
        return event_of(pick.selection if is_home else mirrored(pick.selection)).name

    def fixture(self, target_names: Sequence[str], dates: DateOrder | None) -> Fixtures:
        targets, prices = list(map(built_in_target, target_names)), self._prices()
        if prices and (len(targets) > 1 or asks_for_all(target_names) or targets == [RESULT]):
            fault = ONE_PRICE_FOR_THREE if targets == [RESULT] else ONE_PRICE_FOR_SEVERAL
            raise UsageError(f"{option(next(iter(prices)))}: {fault}")
        selections = [target.selection for target in targets if target and target.selection]
        cells = _odds(RESULT_MARKET, home=self.home_odds, draw=self.draw_odds, away=self.away_odds)
        if self.over_odds is not None or self.under_odds is not None:
            cells |= _odds(
                _goal_line(selections), over=self.over_odds, _=None, under=self.under_odds
            )
        cells |= self._handicap(selections)
        cells |= _odds(market_of("btts"), btts=self.btts_odds, _=None, no_btts=self.no_btts_odds)
        cells |= prices
        if self.minute is not None or self.score is not None:
            cells |= self._state()
        typed = {
            column_key(n): parse_number(v, f"the value of {n}") for n, v in self.values.items()
        }
        day = typed_day(self.date or dt.date.today(), "date", dates)
        names = {"league": self.league, "home": self.home, "away": self.away, "book": self.book}
        columns: dict[str, Column] = {name: np.array([x], float) for name, x in cells.items()}
        for name, text in names.items():
            columns[name] = Categories.of([str(text or "").strip()], np.zeros(1, int))
        return Fixtures(np.array([day]), columns, typed=typed)

    def _handicap(self, selections: Sequence[str]) -> dict[str, float]:
        """The home side's line is the one given, or else that of the target."""
        cells = _odds(HANDICAP_MARKET, home_ah=self.home_ah_odds, _=None, away_ah=self.away_ah_odds)
        lines = {handicap[1] for handicap in map(handicap_of, selections) if handicap}
        if self.handicap is not None:
            lines = {parse_number(self.handicap, option("handicap"))}
        elif not cells:
            return {}
        if len(lines) != 1 or not canonical(f"home{min(lines):+g}"):
            raise UsageError(
                f"give the home side's line in quarters, as in {option('handicap', -0.75)}"
            )
        return cells | {HANDICAP: lines.pop()}

    def _prices(self) -> dict[str, float]:
        typed = {"price": self.price, "back_price": self.back_price, "lay_price": self.lay_price}
        prices = {name: parse_price(t, option(name)) for name, t in typed.items() if t is not None}
        if prices.get("back_price", 1) > prices.get("lay_price", LONGEST_PRICE):
            raise UsageError(
                f"{option('back_price')} is above {option('lay_price')}, which no exchange shows. "
                "Swap them"
            )
        return prices

    def _state(self) -> dict[str, float]:
        if self.minute is None or self.score is None:
            raise UsageError(
                f"in play, give both, as in {option('minute', 60)} and {option('score', '1-0')}"
            )
        return dict(zip(STATE, typed_state(self.minute, self.score), strict=True))


def _goal_line(selections: Sequence[str]) -> Market:
    """The market that over and under odds are for: the target's, or else 2.5 goals."""
    lines = {market_of(s) for s in selections if "over" in s or "under" in s}
    if len(lines) > 1:
        raise UsageError(
            f"{option('over_odds')} and {option('under_odds')} can be for only one line. "
            "Ask for one, or put each line's odds in a fixtures file"
        )
    return lines.pop() if lines else market_of("over2.5")


def typed_state(minute: int | str, score: str) -> State:
    try:
        return read_state(str(minute).strip(), str(score).strip())
    except DataError as error:
        raise UsageError(str(error)) from None


def _odds(market: Market, **typed: Typed) -> dict[str, float]:
    options = [option(f"{name}_odds") for name in typed]
    prices = np.array(
        [
            np.nan if t is None else parse_price(t, o)
            for o, t in zip(options, typed.values(), strict=True)
        ]
    )
    given = [option for option, price in zip(options, prices, strict=True) if not np.isnan(price)]
    if len(given) > 1 and not is_sound(prices[:, None])[0]:
        missing = [o for o, pick in zip(options, market, strict=True) if pick and o not in given]
        raise UsageError(
            f"{listed(given)} add up to {book_total(prices):.0%}, which no real book does. "
            + (f"Give {listed(missing)} too" if missing else "Check them for a typo")
        )
    return {
        OddsColumn(OWN, selection).name: price
        for selection, price in zip(market, prices.tolist(), strict=True)
        if not np.isnan(price)
    }
