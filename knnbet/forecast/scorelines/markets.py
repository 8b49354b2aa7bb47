"""What is known of fixtures when their scorelines are drawn up."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.scorelines import Lines

_LEAST_CHANCE = 1e-6
_ADDS_UP_WITHIN = 1e-12
_LINE_ERROR = 0.04  # On the logit scale: about the gap from a soft book to the sharp one.


@dataclass(frozen=True)
class Markets:
    """Each fixture's day and fair probabilities, with their standard errors.

    `result` is home, draw and away, shape (3, fixtures). `lines` holds any other selections that
    have prices, one side of each market, and one without `line_errors` is taken to be as good as
    a bookmaker's. All of these date from before kick-off.

    `states` is the minute, home goals and away goals, shape (3, fixtures), with NaN for a fixture
    that has not started.
    """

    days: Ints
    result: Floats
    result_errors: Floats
    lines: Lines = field(default_factory=dict)
    line_errors: Mapping[str, Floats] = field(default_factory=dict)
    states: Floats | None = None

    def __len__(self) -> int:
        return len(self.days)

    def take(self, rows: Ints) -> "Markets":
        """Some fixtures, with nothing certain and a result that adds up to one."""
        result = _uncertain(self.result[:, rows])
        total = sum(result)
        return Markets(
            self.days[rows],
            np.where(abs(total - 1) < _ADDS_UP_WITHIN, result, result / total),
            self.result_errors[:, rows],
            {name: _uncertain(fair[rows]) for name, fair in self.lines.items()},
            {name: errors[rows] for name, errors in self.line_errors.items()},
            None if self.states is None else self.states[:, rows],
        )

    def line_error(self, selection: str) -> Floats:
        fair = self.lines[selection]
        errors = self.line_errors.get(selection, np.full(len(self), np.nan))
        return np.where(np.isnan(errors), _LINE_ERROR * fair * (1 - fair), errors)


def _uncertain(chances: Floats) -> Floats:
    return np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
