"""Which bets a sheet is about, and the offers for each."""

import re
from collections.abc import Sequence

import numpy as np

from knnbet.arrays import Flags
from knnbet.betting.payoffs import market_name
from knnbet.errors import UsageError
from knnbet.forecast.targets import Target, built_in_target, event_of, target_of
from knnbet.forecast.targets.priced import HOME_WIN, OUTCOMES, Event
from knnbet.matches.books import HANDICAP_MARKET, market_of, odds_columns
from knnbet.matches.finding import match_numbers
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.answers import Answers
from knnbet.pricing.offers import Offers, offers
from knnbet.pricing.rows import Rows
from knnbet.pricing.terms import Terms
from knnbet.pricing.venues import own_price_rows

ALL = "all"
_KINDS = (("result",), ("double_chance",), ("home+", "home-"), ("over",))


def asks_for_all(names: Sequence[str]) -> bool:
    return ALL in map(key, names)


def several_offers(
    history: History, fixtures: Fixtures, names: Sequence[str], terms: Terms
) -> dict[Target, Offers]:
    """The offers for each bet that is named. `all` stands for those that have prices."""
    named = [bet for name in names if key(name) != ALL for bet in _bets_of(history, name)]
    priced = _priced_bets(fixtures) if asks_for_all(names) else []
    bets = sorted(dict.fromkeys([*named, *priced]), key=_place) if priced else dict.fromkeys(named)
    return {bet: offers(fixtures, bet, terms, is_one_of_several=True) for bet in bets}


def rows_of_several(fixtures: Fixtures, bets: dict[Target, Answers], is_named: list[bool]) -> Rows:
    """Fixture by fixture, each bet that was named or has a price, and none twice.

    A fixture with no such bet, or none that could be forecast, keeps one row to say why.
    """
    parts = list(bets.values())
    shown = np.array([~np.isnan(p.price) | named for p, named in zip(parts, is_named, strict=True)])
    for place, part in enumerate(parts):
        for earlier, was_shown in zip(parts[:place], shown, strict=False):
            shown[place] &= ~(was_shown & (part.target == earlier.target))
    is_repeat = _repeats(fixtures, list(bets), shown)
    answered = (shown & (np.array([part.method for part in parts]) != "")).any(axis=0)
    shown &= answered & ~is_repeat
    shown[0] |= ~shown.any(axis=0)
    rows, places = np.nonzero(shown.T)
    return Rows(places, rows)


def _repeats(fixtures: Fixtures, bets: list[Target], shown: Flags) -> Flags:
    """In a list with a row for each bet, a match's other bets are shown once, and not for each."""
    repeats, has_target = np.zeros_like(shown), fixtures.filled("target")
    if has_target.any():
        matches = match_numbers(fixtures)
        for repeat, bet, is_shown in zip(repeats, bets, shown, strict=True):
            is_own = own_price_rows(fixtures, bet, is_one_of_several=True)
            others = np.flatnonzero(is_shown & has_target & ~is_own)
            repeat[others] = True
            firsts = others[np.unique(matches[others], return_index=True)[1]]
            repeat[firsts] = np.isin(matches[firsts], matches[is_own])
    return repeats


def _bets_of(history: History, name: str) -> Sequence[Target]:
    target = target_of(history, name)
    if len(target.parts) > 1:
        return OUTCOMES
    if not isinstance(target, Event):
        raise UsageError(
            f"{target.name} is not a bet on the score, so it cannot share a sheet. "
            f"Give it as the only {option('target')}"
        )
    return [target]


def _priced_bets(fixtures: Fixtures) -> list[Target]:
    columns = odds_columns(tuple(fixtures.columns))
    selections = {odds.selection for name, odds in columns.items() if fixtures.filled(name).any()}
    own = map(built_in_target, fixtures.categories("target").used)
    selections |= {target.subject for target in own if isinstance(target, Event)}

    return [event_of(selection) for selection in sorted(selections)] or [HOME_WIN]


def _place(bet: Target) -> tuple[int, float, str, int]:
    """The result first, then double chance, handicaps, goal lines and the rest, each in pairs."""
    market = market_of(bet.subject)
    name = "home+" if market == HANDICAP_MARKET else market_name(market[0])
    kind = next((n for n, start in enumerate(_KINDS) if name.startswith(start)), len(_KINDS))
    line = re.search(r"[\d.]+$", name)
    return kind, float(line[0]) if line else 0, name, market.index(bet.subject)
