"""Which bets a sheet is about, and which of them each fixture's own price is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Ints, Texts
from knnbet.betting.market_names import says_no_draw
from knnbet.betting.payoffs import market_name
from knnbet.betting.selections import same_bet
from knnbet.errors import UsageError
from knnbet.forecast.targets import Target, event_of, target_of
from knnbet.forecast.targets.priced import HOME_WIN, OUTCOMES, Event
from knnbet.matches.books import HANDICAP_MARKET, market_of, odds_columns
from knnbet.matches.columns import Categories
from knnbet.matches.events import selections_of
from knnbet.matches.finding import match_numbers
from knnbet.matches.named_bets import BET_COLUMNS, named_bets
from knnbet.matches.names import IS_NO_DRAW
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.matches.timing import timing_of
from knnbet.messages import option

ALL = "all"
_KINDS = (("result",), ("double_chance",), ("home+", "home-"), ("over",))


@dataclass(frozen=True)
class Choice:
    """The `bets` to forecast. They are the parts of one `target`, or else there is none.

    `is_own` has shape (bets, fixtures), and marks the bet that each row's own prices are for.
    `is_asked` marks what is shown even without a price. `faults` says why a row's own bet is not
    understood, and with `by_row` each fixture shows its own bet and no other.
    """

    target: Target | None
    bets: Sequence[Target]
    is_own: Flags
    is_asked: Flags
    faults: Texts
    by_row: bool = False


def asks_for_all(names: Sequence[str]) -> bool:
    return ALL in map(key, names)


def choose_bets(history: History, fixtures: Fixtures, names: Sequence[str]) -> Choice:
    """The bets that are named. `all` stands for those that have prices.

    With no names, each row has the bet that it names itself, or else the home win.
    """
    names = list(dict.fromkeys(names))
    named, faults = named_bets(history, fixtures)
    if not names and (named.codes.any() or faults.any()):
        own = named.relabelled(lambda selection: selection or HOME_WIN.subject)
        bets = sorted(map(event_of, own.used), key=_place)
        is_own = np.array([own.where(bet.subject.__eq__) for bet in bets]) & (faults == "")
        return Choice(None, bets, is_own, is_own, faults, by_row=True)
    if len(names) <= 1 and not asks_for_all(names):
        return one_target(history, fixtures, target_of(history, names[0]) if names else HOME_WIN)
    asked = [bet for name in names if key(name) != ALL for bet in _bets_of(history, name)]
    chosen: list[Target] = list(dict.fromkeys(asked))
    if asks_for_all(names):
        chosen = sorted(dict.fromkeys([*asked, *_priced_bets(fixtures, named)]), key=_place)
    is_own = np.array([_names_the_bet(fixtures, named, bet) for bet in chosen])
    return Choice(None, chosen, is_own, np.array([[bet in asked] for bet in chosen]), faults)


def one_target(history: History, fixtures: Fixtures, target: Target) -> Choice:
    """A price that names no bet is for the target, if that is a single bet."""
    named, faults = named_bets(history, fixtures)
    is_target = fixtures.categories("target").where(lambda text: key(text) == key(target.name))
    faults = np.where(is_target, "", faults)
    is_own = np.array([_names_the_bet(fixtures, named, bet) for bet in target.parts])
    if target.is_binary:
        is_own |= (named.codes == 0) & (faults == "")
    return Choice(target, target.parts, is_own, np.ones_like(is_own), faults)


def with_no_draw_marked(fixtures: Fixtures, names: Sequence[str]) -> Fixtures:
    """Mark the rows in play whose bet is called draw no bet, by `names` or by their own cells."""
    in_play = fixtures.filled("minute")
    if not in_play.any():
        return fixtures
    is_no_draw = np.full(len(fixtures), any(map(says_no_draw, names)))
    for name in fixtures.columns:
        if key(name) in BET_COLUMNS:
            is_no_draw |= fixtures.categories(name).where(says_no_draw)
    return fixtures.with_columns({IS_NO_DRAW: np.where(in_play & is_no_draw, 1.0, np.nan)})


def _names_the_bet(fixtures: Fixtures, named: Categories, bet: Target) -> Flags:
    """The rows that name a bet, under that name or by the handicap that is listed with them."""
    if not bet.selection or not named.codes.any():
        return np.zeros(len(fixtures), bool)
    names_it: Flags = selections_of(fixtures, named) == selections_of(fixtures, bet.selection)
    return names_it


def same_bets(selections: Texts) -> Ints:
    """A number for each bet, which two names for one bet share."""
    names, places = np.unique(selections, return_inverse=True)
    shared = np.array([name and same_bet(name) for name in names], object)
    numbers: Ints = np.unique(shared, return_inverse=True)[1][places]
    return numbers


def rows_shown(
    choice: Choice, fixtures: Fixtures, selections: Texts, is_priced: Flags, is_answered: Flags
) -> Flags:
    """Which of several bets each fixture shows. Every array has shape (bets, fixtures).

    It shows those that were asked for or have a price, and none twice. A fixture with no such bet,
    or none that could be forecast, keeps one row to say why.
    """
    shown = choice.is_own.copy() if choice.by_row else is_priced | choice.is_asked
    for place in range(0 if choice.by_row else len(shown)):
        shown[place] &= ~(shown[:place] & (selections[:place] == selections[place])).any(axis=0)
    if not choice.by_row:
        shown &= (shown & is_answered).any(axis=0) & ~_repeats(choice, fixtures, shown)
    lacking = np.flatnonzero(~shown.any(axis=0))
    shown[choice.is_own[:, lacking].argmax(axis=0), lacking] = True
    return shown


def _repeats(choice: Choice, fixtures: Fixtures, shown: Flags) -> Flags:
    """In a list with a row for each bet, a match's other bets are shown once, and not for each."""
    repeats, names_a_bet = np.zeros_like(shown), choice.is_own.any(axis=0)
    if names_a_bet.any():
        matches = match_numbers(fixtures)
        for repeat, is_own, is_shown in zip(repeats, choice.is_own, shown, strict=True):
            others = np.flatnonzero(is_shown & names_a_bet & ~is_own)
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


def _priced_bets(fixtures: Fixtures, named: Categories) -> list[Target]:
    columns = odds_columns(tuple(fixtures.columns))
    selections = {odds.selection for name, odds in columns.items() if fixtures.filled(name).any()}
    if board := timing_of(fixtures).board:
        selections |= set(board.selections)
    return list(map(event_of, sorted({*selections, *named.used} - {""}))) or [HOME_WIN]


def _place(bet: Target) -> tuple[int, float, str, int]:
    """The result first, then double chance, handicaps, goal lines and the rest, each in pairs."""
    market = market_of(bet.subject)
    name = "home+" if market == HANDICAP_MARKET else market_name(market[0])
    kind = next((n for n, start in enumerate(_KINDS) if name.startswith(start)), len(_KINDS))
    line = re.search(r"[\d.]+$", name)
    return kind, float(line[0]) if line else 0, name, market.index(bet.subject)
