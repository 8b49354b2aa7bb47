"""What a table's columns seem to hold, judged by their cells, and the options that name them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from itertools import combinations, islice

import numpy as np

from knnbet.arrays import spaced
from knnbet.betting.margin import is_sound
from knnbet.betting.odds import decimal_price, number
from knnbet.matches.books import RESULT_MARKET, odds_column
from knnbet.matches.columns import Column, as_categories, is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import GOALS, HALF_GOALS, OPENING, is_gap, is_outcome, our_name
from knnbet.matches.omissions import NO_RESULTS, UNUSED_ODDS, Omission
from knnbet.matches.words import VOCABULARY, says
from knnbet.messages import listed, option
from knnbet.reading import dates
from knnbet.reading.cleaning.scores import CLOCK, read_score
from knnbet.reading.tables import MatchTable

_SAMPLE = 60
_MOST_CANDIDATES = 16
_LONGEST_FIXTURE_LIST = 14
_OUTCOMES = {*GOALS, "final_score", "result", "home_win"}
_UNREADABLE = {"not a count", "not a score", "not H, D or A", "not yes or no", "half a score"}
_COUNT = re.compile(r"\d{1,3}([.,]0+)?( ?\(\d+\))?")
_FRACTION = re.compile(r"\d+[.,]\d+")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_SCORING = re.compile("goal|gol|score|point|pts|placar", re.IGNORECASE)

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


def likely_names(columns: Mapping[str, Column]) -> dict[str, str]:
    """For the date, teams and score, the columns that look most like them."""

    def holding(test: Test) -> list[str]:
        found = (name for name, column in columns.items() if _holds(column, test))
        return list(islice(found, _MOST_CANDIDATES))

    def share_names(pair: tuple[str, str]) -> bool:
        one, other = (set(as_categories(columns[name]).used) - {""} for name in pair)
        return len(one & other) >= len(one | other) / 4

    def likeness(pair: tuple[str, str]) -> tuple[bool, float]:
        return all(map(_SCORING.search, pair)), SequenceMatcher(None, *pair).ratio()

    def home_first(pair: tuple[str, ...]) -> list[str]:
        return sorted(pair, key=lambda name: "home" not in name.lower())

    days = holding(lambda text: _is_date(text) and not text.isdecimal())
    teams = max(combinations(holding(_is_name), 2), key=share_names, default=())
    counts, scores = (
        [name for name in holding(test) if not says(name, VOCABULARY["not_scores"])]
        for test in (_COUNT.fullmatch, _is_score)
    )
    goals = max(combinations(counts, 2), key=likeness, default=())
    names = dict(zip(["date"], days, strict=False))
    names |= zip(("home", "away"), home_first(teams), strict=False)
    if not (goals and likeness(goals)[0]) and scores:
        return names | {"final_score": scores[0]}
    return names | dict(zip(GOALS, home_first(goals), strict=False))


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
    likely = likely_names(_unused(table))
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
    found = (n for n, c in _unused(table).items() if not is_outcome(n) and _holds(c, _is_price))
    prices = {
        name: table.categories(name)[rows].read(decimal_price)
        for name in islice(found, _MOST_CANDIDATES)
    }
    gaps = np.full(len(rows), np.nan)
    for names in (*combinations(prices, 3), *combinations(prices, 2)):
        picks = RESULT_MARKET if len(names) == 3 else ("home", "away")
        named = dict(zip(picks, names, strict=True))
        book = np.array([prices[named[pick]] if pick in named else gaps for pick in RESULT_MARKET])
        if is_sound(book).sum() > 0.9 * is_filled(book[0]).sum():
            hint = option("columns", {f"{pick}_odds": name for pick, name in named.items()})
            detail = f"{listed(names)} look like odds. If they are the result's, add {hint}"
            return Omission("column", UNUSED_ODDS, table.source, 0, detail)
    return None


def _unused(table: MatchTable) -> dict[str, Column]:
    own = set(table.header)
    return {n: c for n, c in table.columns.items() if n in own and our_name(n) != n}
