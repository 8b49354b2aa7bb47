"""The bet sheet: one row of output for each fixture, the same for every command."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Floats, Ints, Table, repeated
from knnbet.betting.value import Bet
from knnbet.forecast.engine import Forecast, Progress, forecast
from knnbet.forecast.notes import Note, as_column
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, target_of
from knnbet.forecast.targets.columns import Number
from knnbet.matches.days import iso
from knnbet.matches.table import Fixtures, History
from knnbet.pricing.answers import Answer, Answers, bet_of
from knnbet.pricing.offers import offers
from knnbet.pricing.result import adding_up_to_one, best_outcome
from knnbet.pricing.staking import staked
from knnbet.pricing.terms import Terms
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
    on_offer = [offers(fixtures, part, terms) for part in target.parts]
    parts = [
        forecast(history, fixtures, part, offer.prices, settings, progress)
        for part, offer in zip(target.parts, on_offer, strict=True)
    ]
    if len(parts) == 1:
        sheet = _of_one(Valuation(parts[0], on_offer[0]))
    else:
        sheet = _of_result(target, list(map(Valuation, adding_up_to_one(parts), on_offer)))
    answers, notes = sheet.answers, sheet.notes
    if terms.staking:
        commission = np.choose(sheet.chosen, [offer.cautious.commission for offer in on_offer])
        cautious = Bet(terms.side, answers.price, commission)
        answers, on_stakes = staked(answers, fixtures, terms.staking, cautious)
        notes = notes + on_stakes
    elif terms.side == "lay":
        answers = replace(answers, liability=bet_of(answers, terms.side).liability)
    return replace(sheet, answers=answers, notes=notes)


def _of_one(valued: Valuation) -> BetSheet:
    part = valued.forecast
    target, estimates = part.target, part.estimates
    answers, notes = _priced(valued)
    if target.labels:
        answers = _with_votes(answers, target, estimates.prediction, estimates.classes)
    if target.labels and target.is_binary:
        answers = replace(answers, selection=repeated(target.labels[1], len(answers.date)))
    if isinstance(target, Number):
        answers = replace(answers, prediction=estimates.prediction)
    return BetSheet(target, answers, notes, [part], np.zeros(len(answers.date), np.intp))


def _of_result(target: Target, valued: list[Valuation]) -> BetSheet:
    parts, priced = [each.forecast for each in valued], list(map(_priced, valued))
    chosen, answers = best_outcome([answers for answers, _ in priced], parts)
    notes = [note.among(chosen == at) for at, (_, own) in enumerate(priced) for note in own]
    shares = target.forecast([part.before_offers for part in parts])
    winner = np.where(np.isnan(shares[:, 0]), np.nan, shares.argmax(axis=1))
    answers = replace(answers, target=repeated(target.name, len(chosen)))
    return BetSheet(target, _with_votes(answers, target, winner, shares), notes, parts, chosen)


def _priced(valued: Valuation) -> tuple[Answers, list[Note]]:
    part, bet = valued.forecast, valued.offers.bet
    fixtures, target, estimates, market = (
        part.plan.fixtures,
        part.target,
        part.estimates,
        part.plan.market,
    )
    count = len(fixtures)
    unknown, has_market = np.full(count, np.nan), ~np.isnan(market.probability) & ~part.in_play
    answers = Answer(
        date=iso(fixtures.days),
        league=fixtures.texts("league"),
        home=fixtures.texts("home"),
        away=fixtures.texts("away"),
        method=part.method,
        probability=estimates.probability,
        standard_error=estimates.standard_error,
        low=estimates.low,
        high=estimates.high,
        neighbours=estimates.neighbours,
        wins=estimates.wins,
        market=np.where(has_market, market.probability, np.nan),
        price=bet.price,
        commission=bet.commission if target.is_binary else unknown,
        ev=valued.ev,
        break_even=valued.break_even if target.is_binary else unknown,
        min_price=valued.value_price if bet.side == "back" else unknown,
        verdict=valued.verdict,
        note=repeated("", count),
        price_shift=estimates.probability - part.before_offers.probability,
        book=valued.offers.book,
        ask_price=valued.ask_price if target.is_binary else unknown,
        max_commission=valued.max_commission,
        odds_taken=np.select([~has_market, market.late], ["", "late"], "early").astype(object),
        max_price=valued.value_price if bet.side == "lay" else None,
        distance=estimates.distance,
        target=repeated(target.name, count),
        side=repeated(bet.side, count),
    )
    return answers, [*part.notes, *valued.notes]


def _with_votes(answers: Answers, target: Target, winner: Floats, shares: Floats) -> Answers:
    answered, classes = ~np.isnan(winner), np.full(len(shares), None)
    classes[answered] = [
        dict(zip(target.labels, row, strict=True)) for row in shares[answered].tolist()
    ]
    return replace(answers, prediction=target.described(winner), classes=classes)
