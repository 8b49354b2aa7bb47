"""Results as a notebook wants them: tables as DataFrames, and charts."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from knnbet.arrays import to_frame
from knnbet.evaluation import backtest, statement, tuning
from knnbet.evaluation.backtest import Slice
from knnbet.evaluation.ledger import Returns
from knnbet.evaluation.quality import Quality
from knnbet.evaluation.scoring import Average
from knnbet.messages import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Row = dict[str, Any]
_UNKNOWN = Average.around(math.nan, math.nan)


class Backtest(backtest.Backtest):
    """`finding` is the conclusion in a phrase. `matches` counts those that were judged."""

    def __repr__(self) -> str:
        matches = f"{counted(self.matches, 'match')}, {self.first} to {self.last}"
        return f"<Backtest of {self.target} on {matches}: {self.finding}>"

    @property
    def rows(self) -> "pd.DataFrame":
        """One row a match, as `predict` would have given it, with what then happened."""
        return to_frame(self.table)

    @property
    def quality(self) -> "pd.DataFrame":
        """One row a forecast: its losses, and their differences from the benchmark's."""
        return _frame({q.name: _of_quality(q) for q in self.figures.quality}, "forecast")

    @property
    def betting(self) -> "pd.DataFrame":
        """One row for each way of choosing bets."""
        return _frame({name: _of_returns(r) for name, r in self.figures.betting.items()}, "rule")

    @property
    def calibration(self) -> "pd.DataFrame":
        return _frame(dict(enumerate(map(vars, self.figures.calibration))))

    @property
    def compared(self) -> "pd.DataFrame":
        """One row for each forecast of the user's."""
        rows = {rival.name: _flat(vars(rival)) for rival in self.figures.compared}
        return _frame(rows, "forecast").drop(columns="name", errors="ignore")

    @property
    def by_season(self) -> "pd.DataFrame":
        return _frame({part.name: _of_slice(part) for part in self.figures.by_season}, "season")

    @property
    def by_league(self) -> "pd.DataFrame":
        return _frame({part.name: _of_slice(part) for part in self.figures.by_league}, "league")

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.report.charts import backtest_charts

        return {chart.title: chart.figure for chart in backtest_charts(self)}


class Statement(statement.Statement):
    """Settled bets. `finding` is the conclusion in a phrase, and `returns` has the totals."""

    def __repr__(self) -> str:
        bets, profit = sum(self.outcomes.values()), self.returns.profit if self.returns else 0
        return f"<Statement of {counted(bets, 'bet')}, profit {profit:+z,.2f}: {self.finding}>"

    @property
    def rows(self) -> "pd.DataFrame":
        """Every bet in the order given, with its outcome, profit and worth at the close."""
        return to_frame(self.table)

    @property
    def by_month(self) -> "pd.DataFrame":
        frame = self._by("month")
        return frame.set_axis(frame.index.astype("datetime64[s]"))

    @property
    def by_market(self) -> "pd.DataFrame":
        return self._by("market")

    @property
    def by_book(self) -> "pd.DataFrame":
        return self._by("book")

    def _by(self, kind: str) -> "pd.DataFrame":
        return _frame({name: _of_returns(part) for name, part in self.slices[kind].items()}, kind)

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.report.charts import statement_charts

        return {chart.title: chart.figure for chart in statement_charts(self)}


class Tuning(tuning.Tuning):
    """Differences are in the loss, so lower is better."""

    def __repr__(self) -> str:
        outcome = "new settings" if self.changed else "the starting settings stay"
        return f"<Tuning for {self.model.settings.target} to {self.model.tuned_through}: {outcome}>"

    @property
    def curve(self) -> "pd.DataFrame":
        """The validation loss at each k, and its `excess` over that of the chosen settings."""
        return _frame({place: _flat(vars(p)) for place, p in enumerate(self.figures.curve)})

    @property
    def adds(self) -> "pd.DataFrame":
        """How much the loss rises without each feature."""
        return _frame({name: vars(gain) for name, gain in self.figures.adds.items()}, "feature")

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.report.charts import validation_curve

        chart = validation_curve(self)
        return {chart.title: chart.figure}


def _frame(rows: Mapping[Any, Row], index: str | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=index))


def _flat(figures: Row) -> Row:
    """An average becomes four columns: NAME, NAME_error, NAME_low and NAME_high."""
    row: Row = {}
    for name, value in figures.items():
        stem = name.rstrip("_")
        if isinstance(value, Average):
            row[stem] = value.mean
            row |= {f"{stem}_{part}": getattr(value, part) for part in ("error", "low", "high")}
        else:
            row[stem] = math.nan if value is None else value
    return row


def _of_quality(quality: Quality) -> Row:
    differences = {f"{rule}_difference": gap for rule, gap in quality.differences.items()}
    losses = quality.losses | differences
    return _flat({"matches": quality.matches, **losses, "move_foreseen": quality.move_foreseen})


def _of_returns(returns: Returns | None) -> Row:
    if returns:
        return _flat(vars(replace(returns, closing_ev=returns.closing_ev or _UNKNOWN)))
    blank = dict.fromkeys((field.name for field in fields(Returns)), math.nan)
    averages = {"yield_": _UNKNOWN, "closing_ev": _UNKNOWN}
    return _flat(blank | {"bets": 0, "staked": 0.0, "profit": 0.0} | averages)


def _of_slice(part: Slice) -> Row:
    row = _of_quality(part.quality)
    for rule, returns in part.betting.items():
        prefix = rule.lower().replace(" ", "_")
        row |= {f"{prefix}_{name}": value for name, value in _of_returns(returns).items()}
    return row
