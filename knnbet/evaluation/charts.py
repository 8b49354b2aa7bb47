"""Charts as matplotlib figures, and as inline SVG. No text of the user's goes into one."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from knnbet.arrays import Floats, Ints, spaced
from knnbet.betting.record import Z95
from knnbet.evaluation.backtesting import Backtest
from knnbet.evaluation.ledger import POSITIVE_EV, STAKED, VALUE_BETS, Ledger
from knnbet.evaluation.statement import Statement
from knnbet.evaluation.tuning import Tuning

_INK, _ACCENT, _MUTED, _BAND = "#1b4f8a", "#b4531a", "#6b7280", "#e3e7ed"
_MOST_POINTS = 600
_Scale = Callable[[Axes, Ints, list[Floats]], tuple[Ints, list[Floats]]]


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    figure: Figure

    @property
    def svg(self) -> str:
        drawing, unstamped = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": self.title}):
            self.figure.savefig(drawing, format="svg", metadata=unstamped)
        svg = drawing.getvalue()
        return svg[svg.index("<svg") :]


def backtest_charts(result: Backtest) -> list[Chart]:
    charts = [_calibration(result)] if result.figures.calibration else []
    betting = result.figures.betting
    name = next((n for n in (STAKED, VALUE_BETS, POSITIVE_EV) if betting.get(n)), None)
    if name:
        charts += _of_bets(result.ledgers[name].placed(), f"bets: {name}", _by_date)
    return charts


def statement_charts(result: Statement) -> list[Chart]:
    return _of_bets(result.ledger, "your bets", _by_number)


def _of_bets(bets: Ledger, name: str, along: _Scale) -> list[Chart]:
    charts = [_profit(bets, name, along)] if len(bets.days) else []
    return charts + ([] if np.isnan(bets.close.win).all() else [_closing_value(bets, along)])


def _calibration(result: Backtest) -> Chart:
    axes = _axes("Forecast", "Happened")
    forecast, seen, low, high = np.array(
        [(b.forecast, b.observed, b.low, b.high) for b in result.figures.calibration]
    ).T
    axes.plot([0, 1], [0, 1], color=_MUTED, linewidth=0.8, linestyle="--")
    axes.errorbar(
        forecast, seen, abs(np.array([low, high]) - seen), fmt="o", color=_INK, markersize=4
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    return _chart(
        axes, "Calibration", "A sound forecast lies on the dashed line. Bars are 95% intervals."
    )


def _profit(bets: Ledger, name: str, along: _Scale) -> Chart:
    axes = _axes("", "Profit")
    luck = Z95 * np.sqrt(np.cumsum(bets.variances))
    places, (profit, band) = along(axes, bets.days, [np.cumsum(bets.profits), luck])
    axes.fill_between(places, -band, band, color=_BAND, linewidth=0, label="luck alone (95%)")
    axes.plot(places, profit, color=_INK, linewidth=1.3, label=name)
    _legend(axes)
    caption = "Bets with no edge would be inside the band 95% of the time, at any one point."
    return _chart(axes, "Cumulative profit", caption)


def _closing_value(bets: Ledger, along: _Scale) -> Chart:
    axes = _axes("", "Expected profit")
    has_close = ~np.isnan(bets.close.win)
    worths = (np.where(has_close, bets.worth(payoff), 0) for payoff in (bets.forecast, bets.close))
    places, (claimed, real) = along(axes, bets.days, [np.cumsum(worth) for worth in worths])
    caption = "Cumulative EV. The line rises while the prices taken beat the close."
    if not np.isnan(claimed).any():
        axes.plot(places, claimed, color=_ACCENT, linewidth=1.3, linestyle="--", label="claimed")
        caption = "Cumulative EV. An honest forecast keeps the two lines together."
    axes.plot(places, real, color=_INK, linewidth=1.3, label="at the fair closing price")
    _legend(axes)
    return _chart(axes, "Closing-line value", caption)


def validation_curve(result: Tuning) -> Chart:
    axes = _axes("k", "Loss above the chosen settings")
    k, excess, low, high = np.array(
        [(p.k, p.excess.mean, p.excess.low, p.excess.high) for p in result.figures.curve]
    ).T
    axes.fill_between(k, low, high, color=_BAND, linewidth=0)
    axes.plot(k, excess, "o-", color=_INK, markersize=3)
    axes.axhline(0, color=_MUTED, linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    return _chart(axes, "Validation curve", "Lower is better. The band is the 95% interval.")


def _axes(x: str, y: str) -> Axes:
    axes = Figure(figsize=(4.8, 3.3), layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _legend(axes: Axes) -> None:
    """Above the axes, where it can cover nothing."""
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)


def _by_number(axes: Axes, days: Ints, series: list[Floats]) -> tuple[Ints, list[Floats]]:
    """Running totals after each bet, from 0 before the first, and few enough of them to draw."""
    kept = spaced(len(days) + 1, _MOST_POINTS)
    axes.set_xlabel("Bet number")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.axhline(0, color=_MUTED, linewidth=0.8)
    return kept, [np.append(0, totals)[kept] for totals in series]


def _by_date(axes: Axes, days: Ints, series: list[Floats]) -> tuple[Ints, list[Floats]]:
    """Running totals at the end of each day, from 0 on the eve, and few enough of them to draw.

    Matplotlib too counts days from 1970.
    """
    day_ends = np.flatnonzero(np.append(days[1:] != days[:-1], True))
    kept = day_ends[spaced(len(day_ends), _MOST_POINTS)]
    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    axes.axhline(0, color=_MUTED, linewidth=0.8)
    return np.append(days[0] - 1, days[kept]), [np.append(0, totals[kept]) for totals in series]


def _chart(axes: Axes, title: str, caption: str) -> Chart:
    figure = axes.get_figure(root=True)
    assert figure is not None
    return Chart(title, caption, figure)
