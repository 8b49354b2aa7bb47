"""What a table's columns seem to hold, judged by their cells, and the options that name them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice

import numpy as np

from knnbet.arrays import spaced
from knnbet.betting.margin import is_sound
from knnbet.betting.odds import decimal_price, number
from knnbet.matches.books import RESULT_MARKET, odds_column, odds_columns
from knnbet.matches.columns import Column, as_categories, is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import (
    GOALS,
    HALF_GOALS,
    OPENING,
    is_gap,
    is_outcome,
    other_side,
    our_name,
)
from knnbet.matches.omissions import NO_RESULTS, UNREAD_RESULTS, UNUSED_ODDS, Omission
from knnbet.matches.table import SIDES
from knnbet.matches.words import VOCABULARY, says
from knnbet.messages import listed, option
from knnbet.reading import dates
from knnbet.reading.cleaning.scores import CLOCK, read_score
from knnbet.reading.tables import MatchTable

_SAMPLE = 60
_MOST_CANDIDATES = 16
_LONGEST_FIXTURE_LIST = 14
_SHORTEST_DRAW = 2
_OUTCOMES = {*GOALS, "final_score", "result", "home_win"}
_UNREADABLE = {"not a count", *UNREAD_RESULTS}
_COUNT = re.compile(r"\d{1,3}([.,]0+)?( ?\(\d+\))?")
_FRACTION = re.compile(r"\d+[.,]\d+")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_HINTS = VOCABULARY["hints"]
_SCORING = re.compile("|".join(_HINTS["scoring"]), re.IGNORECASE)

Test = Callable[[str], object]


def _is_score(text: str) -> bool:
    return bool(read_score(text).final[0]) and not CLOCK.fullmatch(text)


def _is_date(text: str) -> bool:
    return max(dates.readings(text)[:2]) != NO_DAY


def _is_name(text: str) -> bool:
    is_a_figure = not np.isnan(number(text)) or _TIME_OF_DAY.match(text)
    return not (is_a_figure or _is_score(text) or _is_date(text))


def _may_be_a_team(text: str) -> bool:
    return not (_FRACTION.fullmatch(text) or _is_score(text))


def _is_price(text: str) -> bool:
    return not np.isnan(decimal_price(text))


def _is_result(text: str) -> bool:
    return text.lower() in ("h", "d", "a", "home", "draw", "away") or _is_score(text)


def _sample(column: Column) -> list[str]:
    filled = np.flatnonzero(is_filled(column))
    cells = as_categories(column[filled[spaced(len(filled), _SAMPLE)]])
    return [text for text in cells.texts().tolist() if not is_gap(text)]


def _holds(column: Column, test: Test, if_empty: bool = False) -> bool:
    cells = Counter(_sample(column))
    passed = sum(count for text, count in cells.items() if test(text))
    return passed > cells.total() / 2 if cells else if_empty


def fits(ours: str, column: Column, is_a_guess: bool) -> bool:
    """Whether a column's cells can be what its name suggests: scorers are not goals."""
    test: Test | None = None
    if ours in GOALS or (is_a_guess and ours in HALF_GOALS):
        test = _COUNT.fullmatch
    elif ours in ("home", "away"):
        test = _is_name if is_a_guess else _may_be_a_team
    elif is_a_guess and odds_column(ours.removesuffix(OPENING)):
        test = _is_price
    elif is_a_guess and ours.endswith("_score"):
        test = _is_score
    elif is_a_guess:
        test = {"date": _is_date, "result": _is_result}.get(ours)
    return test is None or _holds(column, test, if_empty=True)


def likely_names(columns: Mapping[str, Column], header: Sequence[str]) -> dict[str, str]:
    """For the date, teams and score, the columns whose cells and names both suggest them."""
    from rapidfuzz import fuzz

    def holding(test: Test, unless: Sequence[str] = ()) -> list[str]:
        found = (n for n, c in columns.items() if not says(n, unless) and _holds(c, test))
        return list(islice(found, _MOST_CANDIDATES))

    def are_teams(pair: tuple[str, str]) -> bool:
        one, other = (set(as_categories(columns[name]).used) - {""} for name in pair)
        if len(columns[pair[0]]) < _SAMPLE:
            return len(texts) == 2 or _side(pair[0]) * _side(pair[1]) < 0
        return len(one & other) > max(len(one | other) / 2, 2)

    days = holding(lambda text: _is_date(text) and not text.isdecimal(), _HINTS["not_dates"])
    texts = holding(_is_name, _HINTS["not_teams"])
    teams = next(filter(are_teams, combinations(texts, 2)), ())
    counts = filter(_SCORING.search, holding(_COUNT.fullmatch, _HINTS["not_scores"]))
    goals = max(combinations(counts, 2), key=lambda pair: fuzz.ratio(*pair), default=())
    scores = holding(_is_score, _HINTS["not_scores"])
    names = dict(zip(["date"], days, strict=False))
    names |= zip(SIDES, _home_first(teams, header), strict=False)
    if scores and not goals:
        return names | {"final_score": scores[0]}
    return names | dict(zip(GOALS, _home_first(goals, header), strict=False))


def _side(name: str) -> int:
    """-1 for a name that has a word for the home side, 1 for the away side, and otherwise 0."""
    home, away = (says(name, _HINTS[side]) for side in SIDES)
    return away - home


def _home_first(names: Sequence[str], header: Sequence[str]) -> list[str]:
    """Names that do not say their side are taken to be in the order of those that do."""
    is_away_first = next(filter(None, map(_side, header)), 0) > 0
    return sorted(reversed(names) if is_away_first else names, key=_side)


def unread_results(table: MatchTable) -> Omission | None:
    """For a table without a result, unless it looks like a list of fixtures."""
    days = table.days[table.days != NO_DAY]
    if not len(days) or is_filled(table.numbers("home_win")).any():
        return None
    reasons = {o.reason for o in table.omissions if o.column in _OUTCOMES}
    is_unreadable = bool(reasons & _UNREADABLE) or any(
        re.search(r"\d", text) for text in table.categories("final_score").used
    )
    if not is_unreadable and (reasons or GOALS[0] in table.columns):
        return None
    likely = likely_names(_unused(table), table.header)
    names = {ours: name for ours, name in likely.items() if ours not in ("date", *table.columns)}
    if not names.keys() & _OUTCOMES:
        has_points = any(name.lower() in ("pts", "points") for name in table.header)
        if np.ptp(days) <= _LONGEST_FIXTURE_LIST and not (is_unreadable or has_points):
            return None
        names |= dict.fromkeys(GOALS, "NAME")
    detail = (
        f"it has past matches, but no results that can be read among "
        f"{listed(filter(None, table.header), most=20)}. Name their columns, as in "
        f"{option('columns', names)}"
    )
    return Omission("column", NO_RESULTS, table.source, 0, detail)


def unused_odds(table: MatchTable) -> Omission | None:
    """For a table without a market, if two or three of its other columns add up like one."""
    if "home_odds" in table.columns:
        return None
    rows = spaced(len(table), _SAMPLE)
    others = (n for n in _unused(table) if not (is_outcome(n) or says(n, _HINTS["not_result"])))
    found = (name for name in others if _holds(table.columns[name], _is_price))
    prices = {
        name: table.categories(name)[rows].read(decimal_price)
        for name in islice(found, _MOST_CANDIDATES)
    }
    gaps = np.full(len(rows), np.nan)
    for names in (*combinations(prices, 3), *combinations(prices, 2)):
        picks = RESULT_MARKET if len(names) == 3 else ("home", "away")
        named = dict(zip(picks, _home_first(names, table.header), strict=True))
        book = np.array([prices[named[pick]] if pick in named else gaps for pick in RESULT_MARKET])
        is_a_book = is_sound(book).sum() > 0.9 * is_filled(book[0]).sum()
        # The draw is never a clear favourite, so such a price shows that the order is another.
        if is_a_book and (book[1] < _SHORTEST_DRAW).mean() < 0.05:
            hint = option("columns", {f"{pick}_odds": name for pick, name in named.items()})
            detail = f"{listed(names)} look like odds. If they are the result's, add {hint}"
            return Omission("column", UNUSED_ODDS, table.source, 0, detail)
    return None


def with_unnamed_draw(table: MatchTable) -> MatchTable:
    """Home and away odds that fall short of a book have the draw's in the column between them."""
    for home, odds in odds_columns(tuple(table.columns)).items():
        if odds.selection != "home" or (draw := home.replace("home", "draw")) in table.columns:
            continue
        away, header = other_side(home), table.header
        for before, name, after in zip(header, header[1:], header[2:], strict=False):
            if {before, after} == {*map(table.heading, (home, away))} and name in _unused(table):
                book = np.array(
                    [table.categories(n).read(decimal_price) for n in (home, name, away)]
                )
                is_completed = is_sound(book) & (1 / book[0] + 1 / book[2] < 1)
                if is_completed.sum() > is_filled(book[0]).sum() / 2:
                    table = table.without([name]).with_columns({draw: book[1]})
    return table


def _unused(table: MatchTable) -> dict[str, Column]:
    own = set(table.header)
    return {n: c for n, c in table.columns.items() if n in own and our_name(n) != n}
