"""What a list itself says became of its bets: their status, and the money."""

from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Floats, Texts, first_known, groups
from knnbet.betting.market_names import read_market
from knnbet.errors import DataError
from knnbet.matches.columns import Categories, Column, as_categories, blanked, chosen, is_filled
from knnbet.matches.names import is_yes
from knnbet.reading.bet_cells import LIST_WORDS, marked, status_of
from knnbet.reading.bet_columns import DESCRIBING
from knnbet.reading.tables import MatchTable

CASHED_OUT, VOID = "cashed out", "void"
_STATUSES = [*LIST_WORDS["statuses"], ""]
_ROUNDING, _LEEWAY = 0.011, 0.1
_FEWEST_LOSERS, _MANY_REFUNDS = 3, 10


def says(table: MatchTable, term: str) -> Flags:
    """The rows that have a term such as "lay" in a column that describes the bet."""
    rows = np.zeros(len(table), bool)
    for name in table.columns.keys() & {*DESCRIBING, "side"}:
        rows |= table.categories(name).where(lambda text: term in read_market(text).terms)
    return rows


def stated_results(table: MatchTable, on_sheet: Flags, exported: Flags) -> dict[str, Column]:
    """`stated` is the status, `paid` the profit, and `free` marks a free bet.

    A sheet carries the columns of its fixtures, whose "won" need not be about the bet.
    """
    stakes, cashed = table.numbers("stake"), table.numbers("cashed_out")
    ranks = [
        table.categories(name).read(lambda text: _STATUSES.index(status_of(text)))
        for name in ("status", "result")
    ]
    status = np.array(_STATUSES, object)[np.min(ranks, axis=0).astype(int)]
    is_cashed = table.categories("cashed_out").where(is_yes) | (cashed > 1)
    status[is_cashed] = CASHED_OUT
    status[on_sheet & ~np.isin(status, (CASHED_OUT, VOID))] = ""
    free = table.categories("free").where(is_yes) | (table.numbers("free") == stakes)
    free |= says(table, "free") | table.categories("status").where(_is_free)

    returns = np.where(cashed > 1, cashed, table.numbers("returns"))
    returned = np.where(table.numbers("laid") == 1, np.nan, returns - np.where(free, 0, stakes))
    paid = np.where(exported, table.numbers("profit"), _profits(table))
    if not exported.all():
        believed = [_believed(table, each, status) for each in (paid, returned)]
        is_plain = (table.numbers("laid") != 1) & ~free & ~exported & (status != CASHED_OUT)
        _check_losses(table, "profit", believed[0], status, is_plain)
        _check_losses(table, "returns", believed[1], status, is_plain & np.isnan(believed[0]))
        paid = np.where(exported, paid, first_known(*believed))
    paid = np.where(free, np.maximum(paid, 0), paid)
    status[exported & (paid == 0)] = VOID
    status[np.isin(status, ("pending", "settled"))] = ""
    return {
        "stated": Categories.of(status.tolist(), np.arange(len(table))),
        "paid": paid,
        "free": marked(free),
    }


def _profits(table: MatchTable) -> Floats:
    """Losses may have a column of their own, or be left as zeros in a column of winnings."""
    won, lost = table.numbers("profit"), table.numbers("loss")
    made = np.where((abs(lost) > 0) & ~(abs(won) > 0), -abs(lost), won)
    hides_losses = (made == 0).sum() >= _MANY_REFUNDS and not (made < 0).any()
    return np.where((made == 0) & hides_losses, np.nan, made)


def _is_free(status: str) -> bool:
    return "free" in read_market(status).terms


def _believed(table: MatchTable, made: Floats, status: Texts) -> Floats:
    """The profits that are facts, and not a formula's value for a bet that is yet to be settled.

    A column may hold what each bet would win, or nothing but zeros.
    """
    stakes, known = table.numbers("stake"), ~np.isnan(made)
    misses = (abs(made - stakes * (table.numbers(name) - 1)) for name in ("price", "american"))
    is_winnings = np.fmin(*misses) < _ROUNDING * np.maximum(stakes, 1)
    is_formula = any(rows[known].all() for rows in (is_winnings, made == 0, made == -stakes))
    is_unmarked = (status == "") & (is_formula or np.isin(status, ("won", "lost")).any())
    is_at_odds = ((status == "won") & (made <= 0)) | ((status == "lost") & (made > 0))
    is_unpaid = np.isin(status, ("pending", VOID, "push"))
    return np.where(is_unmarked | is_at_odds | is_unpaid, np.nan, made)


def _check_losses(table: MatchTable, name: str, made: Floats, status: Texts, among: Flags) -> None:
    """A backed bet that loses costs its stake or half of it, if the column is what it seems."""
    share = -made / np.where(table.numbers("stake") > 0, table.numbers("stake"), np.nan)
    losers = among & ~np.isnan(share) & ((status == "lost") | (share > 0))
    misfits = losers & ((share > 1 + _LEEWAY) | ((status == "lost") & (share < 0.5 - _LEEWAY)))
    misfits &= share != 0  # A loser may be refunded.
    if name == "profit":  # An each-way bet loses twice its stake.
        misfits &= ~np.isclose(share, 2)
    if misfits.sum() >= max(_FEWEST_LOSERS, losers.sum() / 2):
        raise DataError(
            f"{table.source}: {table.heading(name)} does not fit {table.heading('stake')} in "
            f"{misfits.sum():,} of {losers.sum():,} losing bets, as on line "
            f"{table.lines[misfits.argmax()]}. It may be a running total, in other units, or not "
            f"the {name}. Rename that column, and the bets are settled without it"
        )


def join_legs(table: MatchTable) -> tuple[MatchTable, Flags]:
    """Make the first leg of each accumulator stand for it, and mark the rows of its other legs.

    Legs share an ID, or else are marked as legs and have one price and stake. A leg's "won" says
    nothing of the whole, so only the list's own money can settle it.
    """
    columns = [table.categories(name) for name in DESCRIBING if name in table.columns]
    is_named = np.zeros(len(table), bool)
    for column in columns:
        is_named |= column.where(lambda text: "accumulator" in read_market(text).unsettled)
    is_marked = is_named | (table.numbers("legs") > 1)
    stakes, paid = table.numbers("stake"), table.numbers("paid").copy()
    is_continued = (np.diff([table.numbers("price"), stakes], prepend=np.nan) == 0).all(axis=0)
    is_continued = (is_continued | np.isnan(stakes)) & np.append(False, is_marked)[:-1]
    ids = np.where(is_filled(table.numbers("exported")), 0, table.categories("bet_id").codes)
    slips = np.where(ids > 0, ids, np.where(is_marked, -1 - np.cumsum(~is_continued), 0))
    slips[np.bincount(slips - slips.min(initial=0))[slips - slips.min(initial=0)] == 1] = 0

    picks = np.array([c.codes for c in (*columns, table.categories("home"))])
    is_later_leg = np.zeros(len(table), bool)
    for slip, legs in groups(slips):
        has_one_stake = not (stakes[legs[1:]] > 0).any() or (stakes[legs] == stakes[legs[0]]).all()
        if slip and has_one_stake and (picks[:, legs[0]] != picks[:, legs].T).any():
            is_marked[legs], is_later_leg[legs[1:]] = True, True
            amounts = np.unique(paid[legs][~np.isnan(paid[legs])])
            paid[legs[0]] = amounts[0] if len(amounts) == 1 else np.nan
    stated = table.categories("stated")
    is_leg_status = is_marked & (stated.texts() != CASHED_OUT)
    is_leg_status &= (stated.texts() != VOID) | (slips != 0)
    word = Categories.of(["accumulator"], np.zeros(len(table), int))
    joined: dict[str, Column] = {
        "paid": paid,
        "stated": as_categories(blanked(stated, is_leg_status)),
        "wager type": chosen(is_marked & ~is_named, word, table.categories("wager type")),
    }
    return replace(table, columns={**table.columns, **joined}), is_later_leg
