"""The bet sheet: one row for each bet on each fixture, the same for every command."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from knnbet.arrays import Flags, Table, Texts, repeated
from knnbet.betting.value import Bet
from knnbet.errors import UsageError
from knnbet.forecast.engine import Progress
from knnbet.forecast.forecaster import Forecaster
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.notes import Note, as_column
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, target_of
from knnbet.matches.events import by_line
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.answers import Answers, bet_of
from knnbet.pricing.choosing import ALL, asks_for_all, rows_of_several, several_offers
from knnbet.pricing.claims import claimed_columns, claims_in
from knnbet.pricing.offers import Offers, check_priced, offers
from knnbet.pricing.rows import Rows, answers_of, as_result, best_bets
from knnbet.pricing.staking import Bets, staked
from knnbet.pricing.terms import Terms
from knnbet.pricing.valuation import Valuation


@dataclass(frozen=True)
class BetSheet:
    """`parts` are the forecasts behind the rows. A sheet of several bets has no one `target`.

    The notes are put into words only in `table`. Where the probabilities are the user's,
    `second_opinion` has knnbet's own figures.
    """

    target: Target | None
    answers: Answers
    notes: list[Note]
    parts: list[Forecast]
    rows: Rows
    second_opinion: Table = field(default_factory=dict)

    @classmethod
    def of(cls, target: Target, valued: Sequence[Valuation]) -> "BetSheet":
        """One row a fixture, from each part of the target. It has no stakes."""
        parts, each = [part.forecast for part in valued], list(map(answers_of, valued))
        rows = Rows(best_bets(valued), np.arange(len(parts[0].fixtures)))
        if len(parts) > 1:
            shares = target.forecast([part.before_offers for part in parts])
            answers = as_result(rows, each, target, shares)
        else:
            answers = rows.answers(each)
        return cls(target, answers, rows.notes(valued), parts, rows)

    def __len__(self) -> int:
        return len(self.rows.parts)

    @cached_property
    def table(self) -> Table:
        answers = replace(self.answers, note=as_column(self.notes, len(self)))
        return answers.columns() | self.second_opinion

    def only(self, kept: Flags) -> "BetSheet":
        """Some of the rows, with the stakes that they have on the whole sheet."""
        row_of, answers = np.cumsum(kept) - 1, self.answers
        columns: dict[str, Any] = {
            n: c[kept] for n, c in vars(answers).items() if isinstance(c, np.ndarray)
        }
        columns["by_outcome"] = {name: column[kept] for name, column in answers.by_outcome.items()}
        notes = [
            replace(note, rows=row_of[note.rows]) for note in (n.among(kept) for n in self.notes)
        ]
        rows = Rows(self.rows.parts[kept], self.rows.fixtures[kept])
        opinion = {name: column[kept] for name, column in self.second_opinion.items()}
        return BetSheet(self.target, replace(answers, **columns), notes, self.parts, rows, opinion)

    @cached_property
    def selections(self) -> Texts:
        """What each row's bet is on, by its canonical name; blank for a column of the history."""
        columns = []
        for part in self.parts:
            columns.append(repeated("", len(part.fixtures)))
            if part.target.selection:
                for selection, rows in by_line(part.fixtures, part.target.selection).items():
                    columns[-1][rows] = selection
        return self.rows.of(columns)


def bet_sheet(
    history: History,
    fixtures: Fixtures,
    targets: Sequence[str],
    settings: Settings,
    terms: Terms,
    progress: Progress | None = None,
    claimed: Sequence[str] = (),
    on_offer: dict[Target, Offers] | None = None,
) -> BetSheet:
    """Without `targets`, it is for the one in the settings.

    `claimed` names the fixtures' columns of the user's own probabilities, if those are to be used.
    """
    names, target = list(dict.fromkeys(targets)) or [settings.target_name], None
    if claimed and asks_for_all(names):
        raise UsageError(
            f"{option('probability')} takes a column for each bet, so name each {option('target')}"
        )
    if len(names) > 1 or asks_for_all(names):
        on_offer = several_offers(history, fixtures, names, terms)
    else:
        target = target_of(history, names[0])
        on_offer = on_offer or {p: offers(fixtures, p, terms, p.of_result) for p in target.parts}
    check_priced(fixtures, list(on_offer.values()), terms)
    columns = claimed_columns(fixtures, claimed, list(on_offer)) if claimed else []
    prices = {part: offer.prices for part, offer in on_offer.items()}
    forecaster = Forecaster(history, fixtures, settings, prices, progress)
    ours = list(map(Valuation, forecaster.forecasts(), on_offer.values()))
    valued: Sequence[Valuation] = list(claims_in(columns, ours)) if claimed else ours

    if target is None:
        parts, each = [part.forecast for part in valued], list(map(answers_of, valued))
        named = {target_of(history, name).name for name in names if key(name) != ALL}
        is_named = [not asks_for_all(names) or p.target.name in named for p in parts]
        rows = rows_of_several(fixtures, dict(zip(on_offer, each, strict=True)), is_named)
        sheet = BetSheet(None, rows.answers(each), rows.notes(valued), parts, rows)
    else:
        sheet = BetSheet.of(target, valued)
    answers, rows = sheet.answers, sheet.rows
    if claimed:
        sheet = replace(sheet, second_opinion=_second_opinion(rows, ours))
    if terms.staking:
        rates = rows.of([offer.cautious.commission for offer in on_offer.values()])
        bet, earning = Bet(terms.side, answers.price, rates), [v.earns_a_stake for v in valued]
        bets = Bets(answers, bet, sheet.selections, rows.fixtures, rows.of(earning))
        answers, on_stakes = staked(bets, fixtures, terms.staking, forecaster.grids)
        return replace(sheet, answers=answers, notes=sheet.notes + on_stakes)
    if terms.side == "lay":
        return replace(sheet, answers=replace(answers, liability=bet_of(answers, "lay").liability))
    return sheet


def _second_opinion(rows: Rows, ours: list[Valuation]) -> Table:
    answers = rows.answers(list(map(answers_of, ours)))
    return {
        "knnbet_probability": answers.probability,
        "knnbet_standard_error": answers.standard_error,
        "knnbet_ev": answers.ev,
        "knnbet_verdict": answers.verdict,
    }
