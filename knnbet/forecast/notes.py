"""Notes on rows of a bet sheet. They are data until they are printed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Flags, Ints, Texts
from knnbet.messages import counted, option


class Remark(StrEnum):
    """Everything that a note can say. Each {} is filled by one of its details."""

    FAULT = "{}"
    AS_READ = "{!s}"
    MODEL_HAS_SEEN = "the model was tuned through {}, so it has seen this day"
    LONE_PRICE = "a lone price is no market, so the usual margin is taken off it"
    LONE_AND_SHORT = (
        "one side's odds are far shorter than the match's other odds suggest, and a lone price "
        "cannot outrank those: give both sides"
    )
    ONLY_THE_OFFER = "the price is the only market, and cannot beat itself: give a book's odds too"
    NO_ODDS = "no odds for {}, so the forecast is plain"
    NO_PAST_ODDS = "no comparable match has odds for {}, so the forecast is plain"
    UNCORRECTED = "no earlier match has odds for {}, so its own are taken as they stand"
    USUAL_SIDES = "no odds for the result, so the sides are taken to be of usual strength"
    ELEVEN_A_SIDE = "in play, this assumes eleven a side"
    FINAL_SCORE = "the handicap is on the final score, but a bookmaker counts only later goals"
    ALREADY_WON = "this bet is already won"
    ALREADY_LOST = "this bet is already lost"
    RARE_LEAD = "only {} had this lead"
    BY_HALF_TIME = (
        "few earlier matches have goal minutes, so those with this lead at half-time serve"
    )
    ODDS_UNUSED = "the odds for {} play no part in this count"
    ONE_WAY = "every neighbour went one way, which is no certainty: go by the interval"
    RARE_STATE = "only {} stood at {}"
    UNLIKE_IN_PLAY = "few that stood at this score were like this one"
    SMALL_POOL = "k is {}, but the whole pool is {}"
    CROWDED = (
        "the nearest matches are hardly nearer than any others: use fewer features, "
        f"{option('distance', 'learnt')}, or `knnbet tune`"
    )
    UNUSUAL = "this match is unlike those before it, so even the nearest are far off"
    CONSTANT = "constant in every earlier match, so no help: {}"
    NEW_TEAM = "{} has no earlier matches here, so its form is taken as level"
    THIN_FORM = "{} has only {}"
    STALE_FORM = "{} last played on {}, so its form is stale"
    UNNAMED_TEAM = "a team that is not named has its form taken as level"
    UNKNOWN_SIDES = "early odds on a side can show value only if the history knows its teams"
    LEAK = (
        "{} foresees results or prices better than any pre-match figure plausibly can, "
        "so it probably leaks the future: check when its values were recorded"
    )
    OTHER_BETS_PRICE = "its price is not for this bet, and so is not used"
    UNREAD_BET = "{}, so its price is not used"
    OUTDATED = (
        "its listed price is older than the market, and may be gone: "
        f"give today's with {option('price')}"
    )
    OLD_MARKET = (
        "the market is older than the price, which may know more: for value, add today's {}, or "
        f"{option('boost')} if it is a promotion"
    )
    BEST_OF_ALL = (
        "the price is the best of every book's, and few people hold every account: name yours "
        f"with {option('books')} or KNNBET_BOOKS"
    )
    STARTED = "it has kicked off, so it gets no stake"
    OFF = "its status says that it has started or is off, so it gets no stake"
    WRONG_TEAM_TOTAL = (
        "the odds on {} give it {:.0%}, but the match's other odds {:.0%}: check which goals they "
        "are for"
    )
    WRONG_HANDICAP = (
        "the odds on a handicap of {:+g} disagree with those on the result, by which the home "
        "side's line should be {:+g}"
    )
    WRONG_TOTAL = (
        "the odds on {} goals expect {:.1f} of them, but those on the result {:.1f}: check which "
        "line they are for"
    )
    OTHER_LINE = "the odds on {} goals look like the listed odds on {}: check their line"
    SWAPPED = "the odds look like the listed ones with {} and {} swapped"
    OTHER_OUTCOMES_PRICE = "the price is the same as the odds on {}: check which bet it is for"
    FAR_FROM_LISTED = "the odds are too far from the listed ones to be for this match"
    NO_DRAW = "the history's odds have three outcomes, so two are no market: give the draw's too"
    BOOKMAKER = "with no commission, the price is taken to be a bookmaker's"
    NEEDS_LOW_COMMISSION = (
        "value only at a commission of up to {:.1%}, and many pay {:.0%}: state yours with "
        f"{option('commission')} or KNNBET_COMMISSION"
    )
    STAKE_TOO_SMALL = "its stake of {:.2f} is under the minimum of {:.2f}"
    NO_PRICE = "no price, so no verdict"
    STAKED_TOGETHER = "its stake allows for the other bets on this match"
    COVERED = "another bet on this match is the better use of a stake"
    STAKED_ELSEWHERE = "listed more than once, and staked in another row"
    SECOND_OPINION = "knnbet's own forecast: {}"
    PUSH_UNKNOWN = "the chance of a push is unknown, so EV is for each unit that is not returned"
    NO_EDGE_AT_BASE_RATE = (
        "no edge at the {:.0%} commission that many pay, so no stake: state yours with "
        f"{option('commission')} or KNNBET_COMMISSION"
    )


class EarlierMatches(int):
    """A count that is printed with its noun."""

    def __format__(self, form: str) -> str:
        return counted(int(self), "earlier match")


@dataclass(frozen=True)
class Note:
    """A remark on some rows. A detail is one value for them all, or an array with one for each."""

    remark: Remark
    rows: Ints
    details: tuple[Any, ...] = ()

    @classmethod
    def where(cls, applies: Flags, remark: Remark, *details: Any) -> "Note":
        """A note on the rows to which it applies, from details that run along every row."""
        return cls(remark, np.arange(len(applies)), details).among(applies)

    def among(self, kept: Flags) -> "Note":
        """This note on just those rows of the sheet that are `kept`."""
        own = kept[self.rows]
        details = tuple(d[own] if isinstance(d, np.ndarray) else d for d in self.details)
        return replace(self, rows=self.rows[own], details=details)

    def texts(self) -> Iterator[str]:
        """The note in words, for each of its rows."""
        count = len(self.rows)
        if not any(isinstance(detail, np.ndarray) for detail in self.details):
            return repeat(self.remark.format(*self.details), count)
        columns = (d if isinstance(d, np.ndarray) else repeat(d, count) for d in self.details)
        return map(self.remark.format, *columns)


def earlier_matches(counts: np.ndarray[Any, Any]) -> Texts:
    """Counts as a detail of a note."""
    distinct, places = np.unique(np.nan_to_num(counts), return_inverse=True)
    return np.array([EarlierMatches(count) for count in distinct], object)[places]


def notes_column(notes: Iterable[Note], rows: int) -> NDArray[Any]:
    """The words of each row's notes, as a tuple."""
    column = np.empty(rows, object)
    column.fill(())
    for note in notes:
        for row, text in zip(note.rows.tolist(), note.texts(), strict=True):
            column[row] += (text,)
    return column


def joined_notes(column: NDArray[Any]) -> Texts:
    return np.array(list(map("; ".join, column)), object)
