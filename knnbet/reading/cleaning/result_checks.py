"""Results that are wrong throughout a table. A forecast from them would seem to beat the odds."""

import numpy as np

from knnbet.arrays import Flags
from knnbet.errors import DataError
from knnbet.matches.columns import is_filled
from knnbet.matches.days import NO_DAY
from knnbet.matches.names import GOALS, STATUS
from knnbet.matches.omissions import CONTRADICTS, CONTRARY_RESULTS, UNREAD_RESULTS, Omission
from knnbet.matches.table import SIDES
from knnbet.reading.tables import MatchTable

_FEWEST = 20
_NEARBY = np.arange(-3, 4)  # Days.
_MOST_LACKING, _MOST_CONFLICTS = 0.15, 0.2  # As shares of the matches.
_BEYOND_LUCK, _LIKELY = 4.5, 1.0  # Standard errors.


def check_results(table: MatchTable) -> MatchTable:
    """Raises a DataError where the cause is plain, and otherwise lists the doubt."""
    played = is_filled(table.numbers("home_win")) & (table.days != NO_DAY)
    if not played.any():
        return table
    _check_none_are_lost(table, played)
    agreement = _agreement_with_odds(table)
    if table.heading(GOALS[0]) == table.heading(GOALS[1]):
        _check_order_of_score(table, played, agreement)
    if agreement > -_BEYOND_LUCK:
        return table
    detail = "the favourites mostly lose, so the two sides' results or odds may be swapped"
    return table.with_omissions([Omission("column", CONTRARY_RESULTS, table.source, 0, detail)])


def _check_none_are_lost(table: MatchTable, played: Flags) -> None:
    """Gaps are harmless unless they depend on the result, as when only wins are filled in.

    A stretch with no results at all, such as a suspended season, does not count.
    """
    days = np.unique(table.days[played])
    is_past = np.isin(table.days, days[:, None] + _NEARBY) & (table.days < days.max())
    lacking = is_past & ~played & ~is_filled(table.column(STATUS))
    enough = max(_FEWEST, _MOST_LACKING * is_past.sum())
    if lacking.sum() < enough:
        return
    unread = [o for o in table.omissions if o.reason in UNREAD_RESULTS]
    lacks = f"{lacking.sum():,} of {is_past.sum():,} past matches have no result"
    if len(unread) >= enough:
        raise DataError(f"{unread[0]}, and {lacks}. Correct that column")
    is_home_win = table.numbers("home_win")[played] == 1
    is_worded = GOALS[0] not in table.columns and "result" in table.columns
    found = {
        "a home win": is_home_win.any(),
        "a draw or an away win": not is_home_win.all(),
        "a draw": not is_worded or "D" in table.categories("result").used,
    }
    if played.sum() >= _FEWEST and (absent := [name for name in found if not found[name]]):
        raise DataError(
            f"{table.source}: {lacks}, and none of the rest is {absent[0]}. Fill in every "
            "result, or remove the matches that were not played"
        )


def _agreement_with_odds(table: MatchTable) -> float:
    """How many standard errors above nothing the link is between being favourite and winning."""
    lean = np.sign(table.numbers("away_odds") - table.numbers("home_odds"))
    won = table.categories("result").read(lambda letter: {"H": 1, "A": -1}.get(letter, np.nan))
    both = np.array([lean, won])[:, ~np.isnan(lean + won)]
    if both.shape[1] < _FEWEST or not both.std(axis=1).all():
        return 0.0
    return float(np.corrcoef(both)[0, 1] * both.shape[1] ** 0.5)


def _check_order_of_score(table: MatchTable, played: Flags, agreement: float) -> None:
    """A score in one column does not say whose goals come first."""
    score = table.heading(GOALS[0])
    conflicts = [omission for omission in table.omissions if omission.reason == CONTRADICTS]
    home, away = map(table.heading, SIDES)
    order = [name for name in table.header if name in (home, away, score)]
    is_beside = (away, home) in zip(table.header, table.header[1:], strict=False)
    has_winners = any(table.headings.get(name, score) != score for name in ("result", "home_win"))
    is_borne_out = agreement >= _LIKELY or (has_winners and not conflicts)
    if len(conflicts) >= max(_FEWEST, _MOST_CONFLICTS * played.sum()):
        why = f"it disagrees with {conflicts[0].heading} in {len(conflicts):,} matches"
    elif agreement < -_BEYOND_LUCK:
        why = "the favourites mostly lose"
    elif is_beside and order == [away, home, score] and not is_borne_out:
        why = f"{away} comes before {home}"
    else:
        return
    raise DataError(
        f"{table.source}: {score} may not have the home side's goals first, since {why}. "
        "Split it into two columns, home_goals and away_goals"
    )
