"""One match as a user types it, turned into a fixture."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.betting.margin import book_total, is_sound
from knnbet.betting.market_names import says_no_draw
from knnbet.betting.odds import LONGEST_PRICE, parse_number, parse_price
from knnbet.betting.payoffs import title
from knnbet.betting.selections import canonical, handicap_of
from knnbet.errors import DataError, UsageError
from knnbet.forecast.targets import event_of, target_of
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
from knnbet.matches.instants import today
from knnbet.matches.named_bets import named_bets
from knnbet.matches.names import IS_UNDATED, STATE, column_key
from knnbet.matches.omissions import Omission
from knnbet.matches.states import State
from knnbet.matches.table import Fixtures, History, Matches
from knnbet.messages import listed, option
from knnbet.pricing.choosing import asks_for_all
from knnbet.pricing.offers import ONE_PRICE_FOR_SEVERAL, ONE_PRICE_FOR_THREE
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
    boost: bool = False
    minute: int | str | None = None
    score: str | None = None
    values: Mapping[str, float | str]

    def target_name(self, history: History, text: str) -> str:
        """A bet may be named after one of the teams, as a sheet names it: "Fulham to win"."""
        if asks_for_all([text]) or history.find(text):
            return text
        row = _one_row({"home": self.home, "away": self.away, "target": text})
        selection: str = named_bets(history, Matches(np.zeros(1, int), row)).selections.texts()[0]
        if selection.endswith("+0") and says_no_draw(text):
            return selection.replace("+0", "_dnb")
        return event_of(selection).name if selection else text

    def fixture(
        self, history: History, target_names: Sequence[str], dates: DateOrder | None
    ) -> Fixtures:
        targets = [target_of(history, name) for name in target_names if not asks_for_all([name])]
        prices = self._prices()
        if prices and (len(targets) > 1 or asks_for_all(target_names) or targets == [RESULT]):
            fault = ONE_PRICE_FOR_THREE if targets == [RESULT] else ONE_PRICE_FOR_SEVERAL
            raise UsageError(f"{option(next(iter(prices)))}: {fault}")
        selections = [target.selection for target in targets if target.selection]
        cells = _odds(RESULT_MARKET, home=self.home_odds, draw=self.draw_odds, away=self.away_odds)
        assumed = []
        if self.over_odds is not None or self.under_odds is not None:
            market = _goal_line(selections)
            cells |= _odds(market, over=self.over_odds, _=None, under=self.under_odds)
            assumed.append(
                f"the over and under odds are taken to be for {title(market[0]).lower()}"
            )
        cells |= self._handicap(selections)
        if self.handicap is None and HANDICAP in cells:
            line = f"{cells[HANDICAP] + 0:+g}"
            assumed.append(f"the handicap odds are taken to be for a home line of {line}")
        cells |= _odds(market_of("btts"), btts=self.btts_odds, _=None, no_btts=self.no_btts_odds)
        cells |= prices
        if self.minute is not None or self.score is not None:
            cells |= self._state()
        typed = {
            column_key(n): parse_number(v, f"the value of {n}") for n, v in self.values.items()
        }
        day = typed_day(self.date, "date", dates) if self.date else today()
        cells |= ({} if self.date else {IS_UNDATED: 0}) | ({"boost": 1} if self.boost else {})
        remarks = [(0, Omission("doubt", text, "")) for text in assumed]
        names = {"league": self.league, "home": self.home, "away": self.away, "book": self.book}
        columns: dict[str, Column] = {name: np.array([x], float) for name, x in cells.items()}
        return Fixtures(np.array([day]), columns | _one_row(names), remarks, typed=typed)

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


def _one_row(texts: Mapping[str, str | None]) -> dict[str, Column]:
    first = np.zeros(1, int)
    return {name: Categories.of([str(text or "").strip()], first) for name, text in texts.items()}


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
