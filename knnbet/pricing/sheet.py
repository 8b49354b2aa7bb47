"""The bet sheet: one row of output for each fixture, the same for every command."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Floats, Ints, Table, repeated
from knnbet.features import markets
from knnbet.forecast.engine import Forecast, Progress, forecast
from knnbet.forecast.notes import Note, Remark, as_column
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, target_of
from knnbet.forecast.targets.columns import Number
from knnbet.matches.days import iso
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.answers import Answer, Answers, bet_of
from knnbet.pricing.offers import Terms, offers
from knnbet.pricing.result import adding_up_to_one, best_outcome
from knnbet.pricing.staking import staked
from knnbet.pricing.valuation import Valuation


@dataclass(frozen=True)
class BetSheet:
    """`parts` are the forecasts behind the answers: one, or three for the result.

    `chosen` says which part each row shows. The notes are put into words only in `table`.
    """

    target: Target
    answers: Answers
    notes: list[Note]
    parts: list[Forecast]
    chosen: Ints

    def __len__(self) -> int:
        return len(self.chosen)

    @cached_property
    def table(self) -> Table:
        return replace(self.answers, note=as_column(self.notes, len(self))).columns()


def bet_sheet(
    history: History,
    fixtures: Fixtures,
    settings: Settings,
    terms: Terms,
    progress: Progress | None = None,
) -> BetSheet:
    target = target_of(history, settings.target_name)
    parts = [forecast(history, fixtures, part, settings, progress) for part in target.parts]
    sheet = _of_one(parts[0], terms) if len(parts) == 1 else _of_result(target, parts, terms)
    answers, notes = sheet.answers, sheet.notes
    if terms.staking:
        answers, on_stakes = staked(answers, fixtures, terms.staking, terms.side)
        notes = notes + on_stakes
    elif terms.side == "lay":
        answers = replace(answers, liability=bet_of(answers, terms.side).liability)
    return replace(sheet, answers=answers, notes=notes)


def _of_one(part: Forecast, terms: Terms) -> BetSheet:
    target, estimates = part.target, part.estimates
    answers, notes = _priced(part, terms)
    if target.labels:
        answers = _with_votes(answers, target, estimates.prediction, estimates.classes)
    if target.labels and target.is_binary:
        answers = replace(answers, selection=repeated(target.labels[1], len(answers.date)))
    if isinstance(target, Number):
        answers = replace(answers, prediction=estimates.prediction)
    return BetSheet(target, answers, notes, [part], np.zeros(len(answers.date), np.intp))


def _of_result(target: Target, parts: list[Forecast], terms: Terms) -> BetSheet:
    parts = adding_up_to_one(parts)
    priced = [_priced(part, terms) for part in parts]
    chosen, answers = best_outcome([answers for answers, _ in priced], parts)
    notes = [note.among(chosen == at) for at, (_, own) in enumerate(priced) for note in own]
    shares = target.forecast([part.estimates for part in parts])
    winner = np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
    answers = replace(answers, target=repeated(target.name, len(chosen)))
    return BetSheet(target, _with_votes(answers, target, winner, shares), notes, parts, chosen)


def _priced(part: Forecast, terms: Terms) -> tuple[Answers, list[Note]]:
    fixtures, target, estimates = part.plan.fixtures, part.target, part.estimates
    count = len(fixtures)
    market = unknown = np.full(count, np.nan)
    if target.selection:
        before_kickoff = markets.quote(fixtures, target.selection).probability
        market = np.where(part.in_play, np.nan, before_kickoff)
    on_offer = offers(fixtures, target, terms, part.in_play)
    valued, bet = Valuation(part, market, on_offer), on_offer.bet
    answers = Answer(
        date=iso(fixtures.days),
        league=fixtures.texts("league"),
        home=fixtures.texts("home"),
        away=fixtures.texts("away"),
        method=part.method,
        probability=valued.probability,
        standard_error=estimates.standard_error,
        low=valued.after_news(estimates.low),
        high=valued.after_news(estimates.high),
        neighbours=estimates.neighbours,
        wins=estimates.wins,
        market=market,
        price=bet.price,
        commission=bet.commission if target.is_binary else unknown,
        ev=valued.ev,
        break_even=valued.break_even if target.is_binary else unknown,
        min_price=valued.value_price if terms.side == "back" else unknown,
        verdict=valued.verdict,
        note=repeated("", count),
        price_shift=valued.probability - estimates.probability,
        book=on_offer.book,
        ask_price=valued.ask_price if target.is_binary else unknown,
        max_price=valued.value_price if terms.side == "lay" else None,
        distance=estimates.distance,
        target=repeated(target.name, count),
        side=repeated(terms.side, count),
    )
    unpriced = np.isnan(bet.price) & ~np.isnan(valued.probability) & target.is_binary
    return answers, [
        *part.notes,
        Note.where(on_offer.unused, Remark.OTHER_BETS_PRICE),
        Note.where(unpriced, Remark.NO_PRICE),
    ]


def _with_votes(answers: Answers, target: Target, winner: Floats, shares: Floats) -> Answers:
    answered, classes = ~np.isnan(winner), np.full(len(shares), None)
    classes[answered] = [
        dict(zip(target.labels, row, strict=True)) for row in shares[answered].tolist()
    ]
    return replace(answers, prediction=target.described(winner), classes=classes)
