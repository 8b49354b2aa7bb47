"""Tables of other shapes, as one row a match with a column for each team."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from knnbet.arrays import Flags, Ints, Texts
from knnbet.matches.books import BOOK_NAMES, OWN, odds_columns
from knnbet.matches.columns import Categories, Column, blanked, chosen, is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import GOALS, OPENING, YES_OR_NO, is_gap, other_side
from knnbet.matches.omissions import NotMatches, Omission
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES
from knnbet.matches.words import VOCABULARY, words_in
from knnbet.messages import listed, option
from knnbet.reading.layouts import PLAYED_AT, TEAM_ROWS
from knnbet.reading.tables import NEARLY_ALL, MatchTable, is_first

_FOR_THE_TEAM = {
    **dict.fromkeys(("w", "win", "won"), "H"),
    **dict.fromkeys(("d", "t", "drew"), "D"),
    **dict.fromkeys(("l", "loss", "lost"), "A"),
}
_PAIRINGS = frozenset(map(key, VOCABULARY["pairings"]))
_VERSUS = re.compile("|".join(re.escape(f" {word} ") for word in VOCABULARY["versus"]), re.I)
# FBref's flags, which become text beside the score: Alder eng, 1-0, it Birch.
_COUNTRY_CODES = {"home": re.compile(r" [a-z]{2,3}$"), "away": re.compile(r"^[a-z]{2,3} ")}
_TURNED = {"H": "A", "A": "H"}
_VENUES = {"1": "at_home", "0": "away"} | {
    word: venue for venue in ("at_home", "away", "neutral") for word in TEAM_ROWS[venue]
}


def split_pairings(table: MatchTable) -> MatchTable:
    """A table without teams may have both in one column, as in Ash v Oak."""
    if "home" in table.columns or "away" in table.columns:
        return table
    for name in table.columns:
        if key(name) in _PAIRINGS:
            cells = table.categories(name)
            teams = [_two_teams(label) for label in cells.labels]
            home, away = (Categories.of(side, cells.codes) for side in zip(*teams, strict=True))
            if is_filled(home).sum() > NEARLY_ALL * is_filled(cells).sum():
                table = table.reporting_unread(~is_filled(home), name, "two teams")
                return table.with_columns({"home": home, "away": away})
    return table


def _two_teams(text: str) -> tuple[str, str]:
    teams = _VERSUS.split(text)
    return (teams[0].strip(), teams[1].strip()) if len(teams) == 2 else ("", "")


def tidy_teams(table: MatchTable) -> MatchTable:
    """A word such as "null" is no team. Nor is a country code that every name has part of it."""
    for side in filter(table.columns.__contains__, SIDES):
        teams = table.categories(side)
        if any(map(is_gap, teams.labels[1:])):
            table = table.with_columns({side: blanked(teams, teams.where(is_gap))})
    codes = _COUNTRY_CODES.items()
    if not all(all(map(code.search, table.categories(side).labels[1:])) for side, code in codes):
        return table
    return table.with_columns(
        {side: table.categories(side).relabelled(partial(code.sub, "")) for side, code in codes}
    )


def put_home_side_first(table: MatchTable) -> MatchTable:
    """Turn round the rows of teams that were away. On neutral ground, names go in order."""
    venues = table.categories(PLAYED_AT).relabelled(_venue).texts()
    if len(table) and (venues == "").all():
        raise NotMatches(
            f"{table.source}: it has one row a team, and no column says who was at home. "
            f"Name one that holds Home or Away with {option('columns', {PLAYED_AT: 'NAME'})}"
        )
    detail = "it does not say whether the team was at home"
    table = table.reporting(venues == "", "row", "no venue", PLAYED_AT, detail)
    neutral = (venues == "neutral") | _both_claim_one_side(table, venues)
    away = np.where(neutral, table.texts("home") > table.texts("away"), venues == "away")

    turned: dict[str, Column] = {}
    for name in table.columns:
        for one, other in ((name, other_side(name)), (other_side(name), name)):
            if one != other:
                turned[one] = chosen(away, table.column(other), table.column(one))
    results = table.categories("result").relabelled(_result_for_the_team)
    turned["result"] = chosen(away, results.relabelled(lambda t: _TURNED.get(t, t)), results)
    if neutral.any():
        turned["neutral"] = neutral.astype(float)
    table = replace(table, days=np.where(venues == "", NO_DAY, table.days))
    return table.with_columns(turned).without([PLAYED_AT])


def _both_claim_one_side(table: MatchTable, venues: Texts) -> Flags:
    """The games whose two rows both say home, or both away, as on neutral ground."""
    rows = list(zip(table.days.tolist(), *map(table.texts, SIDES), venues, strict=True))
    opponents = {(day, opponent, team, venue) for day, team, opponent, venue in rows if venue}
    return np.array([row in opponents for row in rows], bool)


def _result_for_the_team(text: str) -> str:
    """It goes by the first word, as in W 2-1."""
    return _FOR_THE_TEAM.get(re.split("[ ,]", text.lower())[0], text)


def _venue(text: str) -> str:
    return _VENUES.get(YES_OR_NO.get(text.lower(), text.lower()), "")


def join_bookmakers_rows(table: MatchTable) -> MatchTable:
    """Give each bookmaker its own columns. An unknown one serves where there is no other."""
    column = next((name for name in table.columns if words_in(name) == ("book",)), None)
    if column is None:
        return table
    early = tuple(name.removesuffix(OPENING) for name in table.columns)
    own = {name: odds for name, odds in odds_columns(early).items() if odds.book is OWN}
    match = _matches(table)
    if not own or match.max(initial=-1) + 1 == len(table):
        return table

    names = table.categories(column)
    books = {label: BOOK_NAMES.get(key(label), OWN).prefix for label in names.labels}
    prefixes = names.relabelled(books.__getitem__).texts()
    has_known = np.bincount(match, prefixes != "")[match] > 0
    is_passed_over = has_known | ~is_first(match)
    spread: dict[str, Column] = {}
    for name, prices in table.columns.items():
        if name.removesuffix(OPENING) in own:
            spread[name] = blanked(prices, is_passed_over)
            for book in dict.fromkeys(filter(None, books.values())):
                spread[f"{book}_{name}"] = blanked(prices, prefixes != book)
    if unknown := [label for label, book in books.items() if label and not book]:
        detail = f"odds of {listed(unknown)} are used only where no known bookmaker has any"
        table = table.with_omissions([Omission("column", "unknown books", table.source, 0, detail)])
    return join_rows(table.with_columns(spread).without([column]))


def join_rows(table: MatchTable) -> MatchTable:
    """One row for each match, with the first value that any of its rows has in each column."""
    match = _matches(table)
    firsts = np.flatnonzero(is_first(match))

    def joined(column: Column) -> Column:
        filled_first = np.lexsort((~is_filled(column), match))
        return column[filled_first[np.searchsorted(match[filled_first], match[firsts])]]

    columns = {name: joined(column) for name, column in table.columns.items()}
    return replace(table, lines=table.lines[firsts], days=table.days[firsts], columns=columns)


def _matches(table: MatchTable) -> Ints:
    """A number for each row, shared by those with one date, time, pair of teams and score."""
    names = ("time", "home", "away", "final_score", *GOALS)
    nameless = np.where(table.categories("home").codes == 0, table.lines, 0)
    facts = np.array([table.days, nameless, *(table.categories(name).codes for name in names)])
    return np.unique(facts, axis=1, return_inverse=True)[1].ravel()
