"""The bet that each row of a table names, from every column that describes it."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Texts, distinct_rows
from knnbet.betting.market_names import BET_WORDS, read_market
from knnbet.betting.odds import number
from knnbet.betting.picks import Pick, period_fault, read_pick
from knnbet.betting.selections import mirrored
from knnbet.matches.books import HANDICAP, HANDICAP_MARKET, odds_columns
from knnbet.matches.columns import Categories, any_filled, as_categories, blanked, is_filled
from knnbet.matches.everyday import teams_of
from knnbet.matches.names import is_gap
from knnbet.matches.spelling import key, plain
from knnbet.matches.table import SIDES, History, Matches, cached_on_table
from knnbet.messages import quoted

_HEADINGS = {part: list(map(key, names)) for part, names in BET_WORDS["headings"].items()}
#: `side` and `handicap` can describe a bet too, but they have another use, and are not here.
BET_COLUMNS = frozenset(name for names in _HEADINGS.values() for name in names)
BACK_OR_LAY = "back/lay"


class NamedBets(NamedTuple):
    """Each row's selection, by its own home and away, or a blank and the fault that says why.

    Both are blank where a row names no bet.
    """

    selections: Categories
    faults: Texts


def named_bets(history: History, rows: Matches) -> NamedBets:
    parts = _describing_columns(rows)
    firsts, places = distinct_rows(0 * rows.days, *(c.codes for part in parts for c in part))
    cells = [[column[firsts].texts() for column in part] for part in parts]
    readings = [
        _picks(*([column[n] for column in part if column[n]] for part in cells))
        for n in range(len(firsts))
    ]

    known_as = teams_of(history).known_as
    club = cache(lambda name: plain(known_as(name)))
    has_no_team = np.array([not any(pick.team for pick in picks) for picks in readings], bool)
    teams = [as_categories(blanked(rows.categories(s), has_no_team[places])) for s in SIDES]
    firsts, pairings = distinct_rows(places, *(team.codes for team in teams))
    found = [
        _on_match(readings[place], home, away, club)
        for place, home, away in zip(
            places[firsts].tolist(), *(team[firsts].texts() for team in teams), strict=True
        )
    ]
    return NamedBets(
        Categories.of([pick.selection for pick in found], pairings),
        np.array([pick.fault for pick in found], object)[pairings],
    )


def _describing_columns(rows: Matches) -> list[list[Categories]]:
    """The columns for each argument of `_picks`."""
    names = {key(name): name for name in rows.columns}

    def columns(headings: Iterable[str]) -> list[Categories]:
        found = (as_categories(rows.columns[names[name]]) for name in headings if name in names)
        return [column.relabelled(lambda text: "" if is_gap(text) else text) for column in found]

    sides = [side.relabelled(unless_back_or_lay) for side in columns(["side"])]
    others = [c for c in (*sides, *columns(_HEADINGS["last_resort"])) if is_filled(c).any()]
    texts = [c for c in columns(_HEADINGS["selection"]) if is_filled(c).any()] or others[:1]
    odds = odds_columns(tuple(rows.columns))
    listed = (name for name in odds if odds[name].selection in HANDICAP_MARKET)
    is_listed = any_filled(rows.columns, listed, len(rows))
    handicaps = [as_categories(blanked(column, is_listed)) for column in columns([HANDICAP])]
    markets, *parts = (columns(_HEADINGS[part]) for part in ("market", "beside", "period", "line"))
    markets += [c.relabelled(_if_unsettled) for c in columns(_HEADINGS["category"])]
    return [texts, markets, *parts, handicaps]


def _if_unsettled(text: str) -> str:
    return text if read_market(text).unsettled else ""


@cached_on_table
def stated_sides(rows: Matches) -> NDArray[np.str_]:
    """Back or lay where a row says which, in `side` or in naming its bet; otherwise a blank."""
    sides = np.full(len(rows), "", "U4")
    for name in (name for name in rows.columns if key(name) in (*BET_COLUMNS, "side", BACK_OR_LAY)):
        if isinstance(column := rows.columns[name], Categories):
            said = column.relabelled(side_in).texts().astype(sides.dtype)
            sides = np.where(said == "", sides, said)
    return sides


def side_in(text: str) -> str:
    """Back or lay if a cell says one of them, and otherwise a blank."""
    says = (s for s in ("lay", "back") if key(text) == s[0] or s in read_market(text).terms)
    return next(says, "")


def unless_back_or_lay(side: str) -> str:
    """A `side` may be home, over or a team, and is then a part of the bet's name."""
    return "" if side_in(side) or is_gap(side) else side


def _picks(
    texts: list[str],
    markets: list[str],
    types: list[str],
    periods: list[str],
    lines: list[str],
    handicaps: list[str],
) -> list[Pick]:
    """Every reading of one row's cells, which must all agree. There is none if it names no bet."""
    texts = _without_figures(texts)
    markets = [name for name in markets if math.isnan(number(name))] + (types if texts else [])
    # Some lists have the bet itself as its market, such as Draw, and some the other way round.
    texts += [name for name in markets if _is_a_bet(name, may_be_a_team=not texts)]
    own = [text for text in texts if not _names_a_market(text)] or texts[:1]
    market = " ; ".join(name for name in dict.fromkeys(markets + texts) if name not in own)
    period, whole = " ; ".join(periods), read_market(" ; ".join([market, *own]))
    has_no_side = all(map(_names_a_market, own)) and not whole.terms & set(SIDES)
    if whole.is_known and "result" in whole.holds and has_no_side:
        return [Pick("", "", fault)] if (fault := period_fault(period)) else []

    picks = [read_pick(t, market, period, line) for t in own or [""] for line in lines or [""]]
    # A `handicap` is the match's own line, unless the bet is incomplete without it.
    is_whole = picks[0].selection not in ("", *SIDES) or key("".join(own)).endswith("win")
    if handicaps and not lines and not is_whole:
        picks = [read_pick(text, market, period, handicaps[0]) for text in own or [""]]
    if picks[0].selection == "home_or_away" and picks[0].team:
        other = read_pick(own[0].lower().replace("/", " or ").rpartition(" or ")[2])
        picks.append(picks[0]._replace(team=other.team or own[0]))
    return picks


def _without_figures(texts: list[str]) -> list[str]:
    """The cells that may name a bet.

    A number is a label or a stake, unless it is 1, 2 or 12 and nothing before it names the bet. A
    "yes" after that only says that the bet was placed.
    """
    kept: list[str] = []
    for text in texts:
        figure, is_named = number(text), not all(map(_names_a_market, kept))
        if figure in (1, 2, 12) and not is_named:
            kept.append(f"{figure:g}")
        elif math.isnan(figure) and not (is_named and text.lower() in ("yes", "true")):
            kept.append(text)
    return kept


def _is_a_bet(market: str, may_be_a_team: bool) -> bool:
    pick = read_pick(market)
    is_read = bool(pick.selection) and (may_be_a_team or not pick.team)
    return is_read and not read_market(market).is_known


def _names_a_market(text: str) -> bool:
    market = read_market(text)
    return market.is_known and not market.is_any and not market.terms & set(SIDES)


def _on_match(picks: list[Pick], home: str, away: str, club: Callable[[str], str]) -> Pick:
    """The one bet that some readings name, with each team turned into its side."""
    selections = set()
    for pick in picks:
        if pick.fault:
            return pick
        if not pick.team or club(pick.team) == club(home):
            selections.add(pick.selection)
        elif club(pick.team) == club(away):
            selections.add(mirrored(pick.selection))
        else:
            fault = "is not one of the teams, or a bet such as home-0.75 or score2-1"
            return Pick("", "", f"{quoted(pick.team)} {fault}")
    if len(selections) > 1:
        return Pick("", "", f"its columns name different bets: {' and '.join(sorted(selections))}")
    return Pick(selections.pop() if selections else "")
