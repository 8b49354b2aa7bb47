"""The user's own forecasts in a backtest: reading their columns, and the bets that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.payoffs import Payoff
from knnbet.errors import DataError, UsageError
from knnbet.evaluation import baselines, ledger
from knnbet.forecast import leaks
from knnbet.forecast.targets import Target
from knnbet.matches.names import form_instead_of, rename_if_earlier
from knnbet.matches.table import History
from knnbet.messages import did_you_mean, listed, option, quoted
from knnbet.pricing.choosing import Choice
from knnbet.pricing.claims import ROUNDED_TOTAL, Claim
from knnbet.pricing.sheet import Sheet, sheet_of
from knnbet.pricing.valuation import Valuation

_TAKEN = (
    *baselines.NAMES,
    ledger.VALUE_BETS, ledger.POSITIVE_EV, ledger.STAKED, ledger.PLAIN_BETS, ledger.MARKET_BETS,
)  # fmt: skip


@dataclass(frozen=True)
class Rival:
    """A column for each part of the target, with its values for the matches that are tested."""

    target: Target
    columns: dict[str, Floats]

    @property
    def name(self) -> str:
        name = "/".join(self.columns)
        return f"{name} (column)" if name in _TAKEN else name

    def forecast(self, push: Floats) -> Floats:
        """As the scoring rules take it. A push keeps the chance that knnbet gives it."""
        values = np.array(list(self.columns.values()))
        if len(values) > 1:
            shares: Floats = (values / values.sum(axis=0)).T
            return shares
        push = np.nan_to_num(push)
        return Payoff(values[0] * (1 - push), push).points

    def sheet(self, choice: Choice, ours: Sequence[Valuation], stretch: slice) -> Sheet:
        """The sheet that a stretch of these probabilities would have given in knnbet's place."""
        fair = (column[stretch] for column in self.columns.values())
        return sheet_of(choice, list(map(Claim.beside, ours, fair)))

    def leaking(self, history: History, before: int) -> list[str]:
        pairs = zip(self.columns, cycle(self.target.parts))
        return [name for name, part in pairs if leaks.probably_leaks(history, name, part, before)]


def rivals_in(history: History, rows: Ints, target: Target, names: Sequence[str]) -> list[Rival]:
    """One for each name, or for the result, one for each three."""
    size = len(target.parts)
    if names and size == 1 and target.labels and not target.is_binary:
        raise UsageError(
            f"one {option('compare')} column cannot forecast the classes of {target.name}. "
            "Choose one outcome"
        )
    found = [_column(history, name, target) for name in names]
    sets = dict.fromkeys(tuple(found[at : at + size]) for at in range(0, len(found), size))
    if any(len(set(columns)) < size for columns in sets):
        raise UsageError(
            f"for {target.name}, {option('compare')} takes three columns: home, draw and away"
        )
    rivals = [Rival(target, {c: history.numbers(c)[rows] for c in columns}) for columns in sets]
    for rival in rivals:
        _check(rival)
    return rivals


def _column(history: History, name: str, target: Target) -> str:
    column = history.find(name)
    if column is None:
        offer = did_you_mean(name, history.columns) or " `knnbet check` lists them"
        raise DataError(f"{option('compare')}: no column {quoted(name)} in the history.{offer}")
    if form_instead_of(column) or column == target.name:
        raise UsageError(
            f"{option('compare', [name])} is known only after kick-off. Choose a forecast. "
            f"{rename_if_earlier(name)}"
        )
    return column


def _check(rival: Rival) -> None:
    for name, values in rival.columns.items():
        typed = option("compare", [name])
        if np.isnan(values).all():
            raise DataError(f"{typed} has no numbers for these matches. Choose another")
        if rival.target.parts[0].is_binary and len(wrong := values[(values < 0) | (values > 1)]):
            raise DataError(
                f"{typed} must hold probabilities, but it has {wrong[0]:g}. "
                "Write them as 0.6 or 60%"
            )
    totals = np.sum(list(rival.columns.values()), axis=0)
    if len(rival.columns) > 1 and len(wrong := totals[abs(totals - 1) > ROUNDED_TOTAL]):
        raise DataError(
            f"{listed(rival.columns)} add up to {wrong[0]:.1%} in one match. "
            "Make home, draw and away add up to 100%"
        )
