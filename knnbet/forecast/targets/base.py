"""What every kind of target can say about itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from knnbet.arrays import Flags, Floats, Ints, Texts, one_hot, repeated
from knnbet.errors import DataError
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.losses import Losses
from knnbet.matches.books import HANDICAP_MARKET
from knnbet.matches.names import STATUS
from knnbet.matches.omissions import CONTRARY_LINES, refuse_unread_results
from knnbet.matches.table import Fixtures, History, cached_on_table
from knnbet.messages import option
from knnbet.neighbours.pools import running_means


@dataclass(frozen=True)
class Target(ABC):
    """Something to forecast. `selection` is its name among the odds, if books offer it.

    A forecast, as `losses` takes it, is one figure a match or has shape (matches, labels).
    """

    name: str
    title: str
    selection: str | None = field(default=None, kw_only=True)
    labels: tuple[str, ...] = field(default=(), kw_only=True)
    of_result: bool = field(default=False, kw_only=True)  # One of the result's three parts.

    #: Whether it is one outcome that happens or not, and so can have a price.
    is_binary: ClassVar[bool] = False
    needs: ClassVar[str] = "scores"

    @property
    def subject(self) -> str:
        """The selection that features such as `market` describe."""
        return self.selection or "home"

    @property
    def is_on_a_side(self) -> bool:
        """Whether it is a bet on one team to do better than the other."""
        return False

    @property
    def is_on_goals(self) -> bool:
        """Whether it is a bet that can be priced with no idea of which team is the stronger."""
        return False

    @property
    def parts(self) -> tuple["Target", ...]:
        """The targets that are forecast in its place."""
        return (self,)

    def outcomes(self, history: History) -> Floats:
        """How each match turned out, as a number; NaN where that is not known."""
        return _outcomes(history, self)

    def known_in(self, history: History) -> Flags:
        """Which matches have an outcome. It is an error if none does."""
        known: Flags = ~np.isnan(self.outcomes(history))
        if known.any():
            return known
        if history.played.any():
            if self.subject in HANDICAP_MARKET:
                refuse_unread_results(history.omissions, CONTRARY_LINES)
            raise DataError(
                f"{self.name} needs {self.needs}, which the history lacks. Add that column"
            )
        refuse_unread_results(history.omissions)
        goals = option("columns", {"home_goals": "NAME", "away_goals": "NAME"})
        raise DataError(
            "the history has no results: it needs home_goals and away_goals, result (H, D, A), or "
            f"home_win (1, 0). Name them with {goals}, or {option('columns', {'home_win': 'NAME'})}"
        )

    def faults_in(self, history: History, fixtures: Fixtures, asked: Flags) -> dict[int, str]:
        """Why the neighbours cannot be counted for some of the fixtures that are `asked`."""
        return {}

    def names_in(self, fixtures: Fixtures) -> tuple[Texts, Texts]:
        """For each fixture, the target's name and the bet in full."""
        return repeated(self.name, len(fixtures)), repeated(self.title, len(fixtures))

    def described(self, outcomes: Floats) -> NDArray[Any]:
        """Outcomes as a user would write them. One that is not known has a blank label."""
        if not self.labels:
            return outcomes
        return np.array([*self.labels, ""], object).take(
            np.nan_to_num(outcomes, nan=-1).astype(int)
        )

    def indicators(self, outcomes: Floats) -> Floats:
        """Outcomes as a regression can learn them, shape (figures, matches)."""
        return one_hot(outcomes, len(self.labels)) if len(self.labels) > 2 else outcomes[None]

    def base_rates(self, outcomes: Floats, sizes: Ints) -> Floats:
        """The forecast that the first `size` outcomes give, for each of `sizes`.

        Half a match of each kind keeps a young pool's rate off 0 and 1.
        """
        cases = outcomes if self.is_binary else one_hot(outcomes, len(self.labels))
        kinds = len(self.labels) or 2
        rates: Floats = (running_means(cases, sizes) * sizes + 0.5) / (sizes + 0.5 * kinds)
        return rates.T

    @abstractmethod
    def read_outcomes(self, history: History) -> Floats: ...

    @abstractmethod
    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        """What the neighbours' own outcomes say."""

    @abstractmethod
    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        """The neighbours' own record as a forecast, from the estimates of each part."""

    @abstractmethod
    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        """`vote` is the forecaster's own choice of label, which may settle a tie its own way."""

    def forecast(self, parts: list[Estimates]) -> Floats:
        """knnbet's answer as a forecast. Without a market, it is the neighbours' record."""
        return self.plain_forecast(parts)


@cached_on_table
def _outcomes(history: History, target: Target) -> Floats:
    called_off = history.filled(STATUS) & ~history.played
    return np.where(called_off, np.nan, target.read_outcomes(history))
