"""Forecasting past matches, to judge settings or to choose them."""

from collections.abc import Sequence
from typing import Unpack

from knnbet.api.keywords import Date, ForecastOptions, Options, Request, several
from knnbet.api.loading import history_from
from knnbet.api.question import typed_state
from knnbet.evaluation.backtesting import Backtest, run_backtest
from knnbet.evaluation.replay import Period
from knnbet.evaluation.tuning import Tuning, run_tuning
from knnbet.forecast.engine import Progress
from knnbet.matches.table import History
from knnbet.reading.dates import typed_day
from knnbet.reading.inputs import Source


def backtest(
    history: "Source | History | None" = None,
    *,
    start: Date = None,
    end: Date = None,
    minute: int | str | None = None,
    compare: str | Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Backtest:
    """Forecast every past match from `start` to `end` as of its own date, and judge the results."""
    asked = Request.of(options, Options, one_target_for="backtest")
    settings, terms, reading = asked.settings, asked.terms, asked.reading
    period = Period(
        None if start is None else typed_day(start, "start", reading.dates),
        None if end is None else typed_day(end, "end", reading.dates),
        None if minute is None else typed_state(minute, "0-0").minute,
        late=asked.odds_taken == "late",
    )
    past = history_from(history, reading)
    return run_backtest(past, settings, terms, period, several(compare), progress)


def tune(
    history: "Source | History | None" = None,
    *,
    until: Date = None,
    progress: Progress | None = None,
    **options: Unpack[ForecastOptions],
) -> Tuning:
    """Choose settings on the matches before `until`. The result's `model` serves as `model=`."""
    asked = Request.of(options, ForecastOptions, one_target_for="tune")
    settings, reading = asked.settings, asked.reading
    day = None if until is None else typed_day(until, "until", reading.dates)
    return run_tuning(history_from(history, reading), settings, day, progress)
