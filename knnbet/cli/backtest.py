"""knnbet backtest"""

from pathlib import Path
from typing import Annotated, Any

from knnbet.cli import options, output
from knnbet.cli.options import in_panel, takes

_NEXT = "Next: `knnbet tune` tries other settings; `knnbet score` forecasts fixtures."
_test = in_panel("Test")

Rows = Annotated[
    Path | None, options.output_file("Write one row a match: CSV, or JSON if it ends in .json.")
]


class Replay:
    start: Annotated[
        str | None, _test("DATE", "The first day to forecast; earlier ones are history.", "--from")
    ]
    end: Annotated[str | None, _test("DATE", "The last day to forecast.", "--to")]
    compare: Annotated[
        list[str] | None,
        _test(
            "COLUMN",
            "Judge a column of your own forecasts, and its bets. Repeatable; "
            "for result, in threes: home, draw, away.",
        ),
    ]
    minute: Annotated[str | None, _test("N", "Forecast in play, from the score at this minute.")]


@takes(Replay, options.SideAndCommission, options.Betting, options.Forecasting, options.FileOptions)
def run(
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: Rows = None,
    report: options.Report = None,
    **given: Any,
) -> None:
    """Test on past matches whether the forecast adds to the price.

    Each match is forecast just as `predict` would have that morning.

    Example:
      knnbet backtest --history seasons/ --from 2015-07-01 --report report.html
    """
    from knnbet.api.replays import backtest
    from knnbet.report.backtest_tables import backtest_grids

    past = output.load_history(history, given, [path, report])
    with output.progress_bar("Forecasting") as progress:
        result = backtest(past, progress=progress, **given)
    output.note_omissions(past, [text.partition("=")[0] for text in result.settings["features"]])
    output.deliver(result, backtest_grids, form, path, report, _NEXT)
