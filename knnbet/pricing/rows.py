"""From valued forecasts to the rows of a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Floats, Ints, repeated
from knnbet.forecast.notes import Note
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.own_columns import Number
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.days import iso
from knnbet.pricing.answers import Answer, Answers
from knnbet.pricing.valuation import Valuation

BY_OUTCOME = ("probability", "price", "ev", "verdict")


@dataclass(frozen=True)
class Rows:
    """Each row of a sheet shows one of several forecasts, its `part`, for one of the fixtures."""

    parts: Ints
    fixtures: Ints

    def of(self, columns: list[NDArray[Any]]) -> NDArray[Any]:
        """One column, from each part's column over all the fixtures."""
        if len(columns) == 1 and len(self.fixtures) == len(columns[0]):
            return columns[0]
        return np.array(columns)[self.parts, self.fixtures]

    def answers(self, parts: list[Answers]) -> Answers:
        tables = [answers.columns() for answers in parts]
        columns: dict[str, Any] = {n: self.of([table[n] for table in tables]) for n in tables[0]}
        return Answer(**columns)

    def notes(self, parts: Sequence[Valuation]) -> list[Note]:
        notes = []
        for place, valued in enumerate(parts):
            shown, row_of = np.flatnonzero(self.parts == place), np.full(len(valued.ev), -1)
            row_of[self.fixtures[shown]] = shown
            kept = (note.among(row_of >= 0) for note in (*valued.forecast.notes, *valued.notes))
            notes += [replace(note, rows=row_of[note.rows]) for note in kept if len(note.rows)]
        return notes


def answers_of(valued: Valuation) -> Answers:
    """One row for each fixture. Its notes are left blank."""
    forecast, bet = valued.forecast, valued.offers.bet
    fixtures, target, estimates = forecast.fixtures, forecast.target, forecast.estimates
    count, market, at_stake = len(fixtures), forecast.market, 1 - np.nan_to_num(estimates.push)
    unknown, has_odds = np.full(count, np.nan), ~np.isnan(market.probability) & ~forecast.in_play
    names, titles = target.names_in(fixtures)
    answers: Answers = Answer(
        date=iso(fixtures.days),
        league=fixtures.texts("league"),
        home=fixtures.texts("home"),
        away=fixtures.texts("away"),
        method=forecast.method,
        probability=estimates.probability,
        standard_error=estimates.standard_error,
        low=estimates.low,
        high=estimates.high,
        neighbours=estimates.neighbours,
        wins=estimates.wins,
        market=np.where(has_odds, market.of_prices * at_stake, np.nan),
        price=bet.price,
        commission=np.where(target.is_binary & (bet.commission >= 0), bet.commission, np.nan),
        ev=valued.ev,
        break_even=valued.break_even if target.is_binary else unknown,
        min_price=valued.value_price if bet.side == "back" else unknown,
        verdict=valued.verdict,
        note=repeated("", count),
        price_shift=(forecast.fair.probability - forecast.before_offers.probability) * at_stake,
        book=valued.offers.book,
        ask_price=valued.ask_price if target.is_binary else unknown,
        max_commission=valued.max_commission,
        odds_taken=np.array(["", "early", "late"], object)[
            np.select([~has_odds, market.late], [0, 2], 1)
        ],
        push=estimates.push if target.is_binary else unknown,
        max_price=valued.value_price if bet.side == "lay" else None,
        distance=estimates.distance,
        target=names,
        bet=titles,
        side=repeated(bet.side, count),
    )
    if isinstance(target, Number):
        return replace(answers, prediction=estimates.prediction)
    if target.labels and target.is_binary:
        answers = replace(answers, selection=repeated(target.labels[1], count))
    if target.labels:
        return _with_votes(answers, target, estimates.prediction, estimates.classes)
    return answers


def best_bets(parts: Sequence[Valuation]) -> Ints:
    """For each fixture: a bet to stake before any other, then the best EV, then the likeliest."""
    likelihood = [part.forecast.estimates.probability for part in parts]
    evs = [np.nan_to_num(part.ev, nan=-np.inf) for part in parts]
    to_stake = [part.earns_a_stake for part in parts]
    best: Ints = np.lexsort(np.array([likelihood, evs, to_stake]), axis=0)[-1]
    return best


def as_result(rows: Rows, parts: list[Answers], target: Target, shares: Floats) -> Answers:
    """One row a match, which describes its best bet and has the figures of all three."""
    by_outcome = {
        f"{outcome}_{name}": getattr(part, name)
        for outcome, part in zip(RESULT_MARKET, parts, strict=True)
        for name in BY_OUTCOME
    }
    answers = replace(
        rows.answers(parts),
        selection=np.array(RESULT_MARKET, object)[rows.parts],
        by_outcome=by_outcome,
        target=repeated(target.name, len(shares)),
    )
    winner = np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
    return _with_votes(answers, target, winner, shares)


def _with_votes(answers: Answers, target: Target, winner: Floats, shares: Floats) -> Answers:
    classes = by_label(target.labels, shares)
    return replace(answers, prediction=target.described(winner), classes=classes)


def by_label(labels: Sequence[str], shares: Floats) -> NDArray[Any]:
    """Each row of shares as a dictionary, or None for a row without a forecast."""
    answered, classes = ~np.isnan(shares[:, 0]), np.full(len(shares), None)
    classes[answered] = [dict(zip(labels, row, strict=True)) for row in shares[answered].tolist()]
    return classes
