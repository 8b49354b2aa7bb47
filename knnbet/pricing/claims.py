"""The user's own probabilities, valued against the same offers as knnbet's forecast.

A claim is one over the user's fair price: the chance of a win among the stakes not returned.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.payoffs import can_push
from knnbet.betting.value import BASE_COMMISSION, UNPROVEN, is_positive
from knnbet.errors import DataError, UsageError
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.notes import Note, Remark
from knnbet.matches.books import HANDICAP_MARKET
from knnbet.matches.days import NO_DAY
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures
from knnbet.messages import counted, did_you_mean, listed, option, quoted
from knnbet.pricing.choosing import Choice
from knnbet.pricing.valuation import Valuation

#: The `method` of a row whose probability is the user's.
YOURS = "yours"
#: How far from one three probabilities can add up to, if each is rounded to a whole percent.
ROUNDED_TOTAL = 0.015


class Claim(Valuation):
    """Nothing vouches for it, so it is never value. It is staked wherever its EV is positive."""

    @classmethod
    def beside(cls, ours: Valuation, fair: Floats, notes: Sequence[Note] = ()) -> "Claim":
        """The claim `fair`, NaN where there is none, in the place of knnbet's forecast."""
        forecast, unknown = ours.forecast, np.full(len(fair), np.nan)
        figures = forecast.fair._replace(
            probability=fair,
            # An error of zero marks a bet that is already won or lost, whatever is claimed.
            standard_error=np.where(forecast.fair.standard_error == 0, 0, unknown),
            low=unknown,
            high=unknown,
            prediction=unknown,
            push=np.where(np.isnan(fair), np.nan, np.nan_to_num(forecast.fair.push)),
        )
        claimed = replace(
            forecast,
            before_offers=figures,
            method=np.where(np.isnan(fair), "", YOURS).astype(object),
            trusted=np.zeros(len(fair), bool),
            notes=list(notes),
        )
        return cls(claimed)

    @property
    def earns_a_stake(self) -> Flags:
        ev = self.offer.cautious.ev(self.forecast.fair.probability)
        earns: Flags = is_positive(ev) & (self.verdict == UNPROVEN) & ~self._has_started
        return earns

    @property
    def notes(self) -> list[Note]:
        needs_low_rate = (self.verdict == UNPROVEN) & ~self.earns_a_stake & ~self._has_started
        too_thin = Note.where(needs_low_rate, Remark.NO_EDGE_AT_BASE_RATE, BASE_COMMISSION)
        return [*super().notes, too_thin]


def claimed_columns(fixtures: Fixtures, names: Sequence[str], choice: Choice) -> list[str]:
    """The fixtures' columns that hold the probabilities of the chosen bets, one for each."""
    keyword, bets = option("probability"), choice.bets
    if choice.by_row and len(names) == 1:
        names = [*names] * len(bets)
    if not bets[0].is_binary:
        raise UsageError(f"{bets[0].name} is not one outcome, so it takes no {keyword}")
    if len(names) != len(bets):
        raise UsageError(
            f"{keyword} names {counted(len(names), 'column')}, but it takes one for each bet, in "
            f"order: {listed(bet.name for bet in bets)}. Choose the bets with {option('target')}"
        )
    for name in names:
        if not fixtures.find(name):
            offer = did_you_mean(name, fixtures.columns) or " Name a column, not a figure"
            raise DataError(f"{keyword}: no column {quoted(name)} in the fixtures.{offer}")
    # On a sheet, a column of the user's that had one of our names has been renamed.
    return [fixtures.find(f"input_{name}") or fixtures.find(name) or name for name in names]


def claims_in(
    columns: Sequence[str], choice: Choice, valued: Sequence[Valuation]
) -> Iterator[Claim]:
    """Each column as a claim. A row that has no sound one says why."""
    fixtures, target = valued[0].forecast.fixtures, valued[0].forecast.target
    chances = np.array([_chances(fixtures, column) for column in columns])
    faults = list(map(_faults, columns, chances))
    if target.of_result:
        faults = [_faults_of_result(chances, faults)] * len(columns)
    elif choice.target:
        faults[0][~choice.is_own[0]] = (
            f"its target is not {target.name}, so {columns[0]} is taken to be for another bet"
        )
    for ours, fair, own_faults in zip(valued, chances, faults, strict=True):
        own_faults[fixtures.days == NO_DAY] = "no readable date. Write it as YYYY-MM-DD"
        own_faults[list(fixtures.faults)] = list(fixtures.faults.values())
        is_sound = own_faults == ""
        notes = [
            Note.where(~is_sound, Remark.FAULT, own_faults),
            *(note.among(is_sound) for note in _on_second_opinion(ours.forecast)),
        ]
        yield Claim.beside(ours, np.where(is_sound, fair, np.nan), notes)


def _chances(fixtures: Fixtures, column: str) -> Floats:
    """Beside `push`, `probability` is as knnbet writes it: the share of the whole stake."""
    if key(column) != "probability":
        return fixtures.numbers(column)
    at_stake = 1 - np.nan_to_num(fixtures.numbers("push"))
    return fixtures.numbers(column) / np.where(at_stake > 0, at_stake, np.nan)


def _faults(column: str, chances: Floats) -> Texts:
    faults = np.full(len(chances), "", object)
    for row in np.flatnonzero(~((chances > 0) & (chances < 1))):
        held = "has no number" if np.isnan(chances[row]) else f"is {chances[row]:g}"
        faults[row] = f"{column} {held}. Write a probability between 0 and 1, such as 0.6 or 60%"
    return faults


def _faults_of_result(chances: Floats, each: list[Texts]) -> Texts:
    """Home, draw and away stand or fall together."""
    faults, totals = np.full(chances.shape[1], "", object), chances.sum(axis=0)
    for row in np.flatnonzero(abs(totals - 1) > ROUNDED_TOTAL):
        faults[row] = f"home, draw and away add up to {totals[row]:.1%}. Make that 100%"
    for own in reversed(each):
        faults = np.where(own != "", own, faults)
    return faults


def _on_second_opinion(forecast: Forecast) -> Iterator[Note]:
    """knnbet's own notes, marked as such, and what the claim lacks without its forecast."""
    for note in forecast.notes:
        yield Note(Remark.SECOND_OPINION, note.rows, (np.array(list(note.texts()), object),))
    selection = forecast.target.subject
    if selection in HANDICAP_MARKET or can_push(selection):
        yield Note.where(~forecast.answered, Remark.PUSH_UNKNOWN)
