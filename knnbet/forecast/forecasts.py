"""The forecast of one target for some fixtures."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Texts
from knnbet.betting.live_handicaps import live_title, on_final_score
from knnbet.betting.selections import handicap_of
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.notes import Note
from knnbet.forecast.offer import Offer
from knnbet.forecast.plan import Faults, Job
from knnbet.forecast.targets import Target
from knnbet.matches.events import selections_of
from knnbet.matches.names import IS_NO_DRAW, STATE
from knnbet.matches.table import Fixtures


@dataclass(frozen=True)
class Explanation:
    """For a single fixture: its neighbours, nearest first, and what they were matched on.

    `leanings` has each feature's pull on them, where the distance was learnt.
    """

    rows: Ints
    distances: Floats
    features: dict[str, float] = field(default_factory=dict)
    leanings: dict[str, float] = field(default_factory=dict)
    above_usual: frozenset[str] = frozenset()
    by_scorelines: bool = False


@dataclass(frozen=True)
class Forecast:
    """One row for each fixture. One that was not forecast has no `method`, and NaN for figures.

    `before_offers` is what the market and the neighbours say, as a share of the stakes that are
    not returned. `trusted` marks forecasts that can earn a verdict of value, and `leaks` names the
    features that probably hold the future. `disagreements` are among the match's odds.
    """

    target: Target
    market: FairMarket
    before_offers: Estimates
    method: Texts
    trusted: Flags
    notes: list[Note] = field(default_factory=list)
    faults: Faults = field(default_factory=dict)
    jobs: list[Job] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    explanation: Explanation | None = None
    disagreements: list[Note] = field(default_factory=list)

    @property
    def fixtures(self) -> Fixtures:
        return self.market.fixtures

    @property
    def offer(self) -> Offer:
        return self.market.offer

    @cached_property
    def answered(self) -> Flags:
        answered: Flags = self.method != ""
        return answered

    @property
    def in_play(self) -> Flags:
        return self.fixtures.filled("minute")

    @cached_property
    def selections(self) -> Texts:
        """What each row's bet is on, as a canonical selection on the final score."""
        selections = selections_of(self.fixtures, self.target.selection or "")
        scores = np.array([self.fixtures.numbers(name) for name in STATE[1:]])
        for row in np.flatnonzero(self.offer.on_later_goals).tolist():
            selections[row] = on_final_score(selections[row], *scores[:, row].astype(int).tolist())
        return selections

    def names(self) -> tuple[Texts, Texts]:
        """For each fixture, the target's name and the bet in full, as it was struck."""
        fixtures, (names, titles) = self.fixtures, self.target.names_in(self.fixtures)
        for row in np.flatnonzero(self.offer.on_later_goals).tolist():
            home, away = (int(fixtures.numbers(name)[row]) for name in STATE[1:])
            teams = fixtures.text("home", row), fixtures.text("away", row)
            titles[row] = (
                live_title(names[row], home, away, *teams)
                if handicap_of(names[row])
                else titles[row]
            )
        no_draw = np.flatnonzero(fixtures.filled(IS_NO_DRAW))
        names[no_draw] = [
            name.replace("+0", "_dnb") if name.endswith("+0") else name for name in names[no_draw]
        ]
        return names, titles

    @cached_property
    def is_price_adjusted(self) -> Flags:
        heeds: Flags = (self.method == "anchored") & ~self.in_play
        return heeds

    @cached_property
    def widened(self) -> Estimates:
        """`before_offers`, with the error that an old market or a lone price adds."""
        return self.market.widened(self.before_offers, self.is_price_adjusted)

    @cached_property
    def fair(self) -> Estimates:
        """The figures once the prices on offer are heard, still leaving pushes out."""
        return self.market.applied_to(self.widened, self.is_price_adjusted)

    @cached_property
    def estimates(self) -> Estimates:
        """The same as shares of the whole stake."""
        return self.fair.scaled(1 - self.fair.push)

    def completed_by(self, other: "Forecast") -> "Forecast":
        """With another forecast's rows wherever this one has none."""
        gaps = ~self.answered
        if not gaps.any():
            return self
        mine, theirs = self.before_offers, other.before_offers
        figures = (np.where(gaps, b.T, a.T).T for a, b in zip(mine, theirs, strict=True))
        return replace(
            self,
            before_offers=Estimates(*figures),
            method=np.where(gaps, other.method, self.method),
            trusted=np.where(gaps, other.trusted, self.trusted),
            notes=[*(n.among(~gaps) for n in self.notes), *(n.among(gaps) for n in other.notes)],
            faults=other.faults,
            jobs=self.jobs + other.jobs,
            leaks=sorted({*self.leaks, *other.leaks}),
            explanation=self.explanation or other.explanation,
        )
