"""knnbet backtest"""

from pathlib import Path
from typing import Annotated, TypedDict

import typer

from knnbet.cli import layout, output
from knnbet.cli.options import (
    Betting,
    HistoryPaths,
    OutputFormat,
    ReportFile,
    Text,
    TextList,
    for_api,
    option,
)


class Test(TypedDict):
    start: Annotated[
        Text,
        option(
            "Test",
            "--from DATE",
            "The first day to forecast. Earlier matches still serve as history.",
        ),
    ]
    end: Annotated[Text, option("Test", "--to DATE", "The last day to forecast.")]
    compare: Annotated[
        TextList,
        option("Test", "--compare COLUMN", "Judge a column of your own forecasts too. Repeatable."),
    ]
    minute: Annotated[
        Text, option("Test", "--minute N", "Forecast in play, from the score at this minute.")
    ]


def command(
    *,
    context: typer.Context,
    test: Test,
    history: HistoryPaths = None,
    options: Betting,
    form: OutputFormat = None,
    path: Annotated[
        Path | None,
        option("Output", "-o --output FILE", "Write one row a match, as .csv or .json."),
    ] = None,
    report: ReportFile = None,
) -> None:
    """Each match is forecast just as `predict` would have that morning.

    \b
    Example:
      knnbet backtest --history seasons/ --from 2015-07-01 --report report.html
    """
    from knnbet import api
    from knnbet.report.tables import backtest_grids

    past = output.load_history(history, options, [path, report])
    with output.progress_bar("Forecasting") as progress:
        result = api.backtest(past, progress=progress, **for_api(test), **for_api(options))
    output.note_omissions(past.omissions)
    if path:
        output.write(output.table_text(result.table, output.format_for(None, path)), path)
    if report:
        from knnbet.report.page import write_report

        write_report(result, report, output.command_line(context))
    if form == "json":
        output.write(output.as_json(result.to_dict()))
    elif form == "csv" and not path:
        output.write(output.table_text(result.table, form))
    else:
        lines = [result.finding.upper()]
        lines += [
            line for sentence in result.conclusion for line in ("", *layout.paragraph(sentence))
        ]
        lines += [line for grid in backtest_grids(result) for line in output.grid_lines(grid)]
        output.write(
            [
                *lines,
                "",
                "Next: `knnbet tune` tries other settings; `knnbet score` forecasts fixtures.",
            ]
        )
    for written in filter(None, (path, report)):
        output.note(f"Wrote {written}.")
