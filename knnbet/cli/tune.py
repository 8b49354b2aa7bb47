"""knnbet tune"""

from pathlib import Path
from typing import Annotated

import typer

from knnbet.cli import layout, output
from knnbet.cli.options import (
    Forecasting,
    HistoryPaths,
    OutputFormat,
    ReportFile,
    Text,
    for_api,
    option,
)
from knnbet.writing import csv_text


def command(
    *,
    context: typer.Context,
    until: Annotated[
        Text,
        option("Tuning", "--until DATE", "Use only the matches before this day. Default: all."),
    ] = None,
    history: HistoryPaths = None,
    options: Forecasting,
    form: OutputFormat = None,
    path: Annotated[
        Path | None, option("Output", "-o --output FILE.toml", "Save the model.")
    ] = None,
    report: ReportFile = None,
) -> None:
    """It chooses among the features that you name, or else among all that the history can give.
    A -k, --weights or --distance that you type stays fixed.

    \b
    Example:
      knnbet tune --history seasons/ --until 2024-07-01 --output model.toml
    """
    from knnbet import api
    from knnbet.report.tables import settings_grid, tuned_settings, tuning_grids

    past = output.load_history(history, options, [path, report])
    with output.progress_bar("Tuning") as progress:
        result = api.tune(past, until=until, progress=progress, **for_api(options))
    output.note_omissions(past.omissions)
    if path:
        result.save(path)
    if report:
        from knnbet.report.page import write_report

        write_report(result, report, output.command_line(context))
    if form == "json":
        output.write(output.as_json(result.to_dict()))
    elif form == "csv":
        output.write(
            csv_text({"k": [p.k for p in result.curve], "loss": [p.loss for p in result.curve]})
        )
    else:
        lines = [
            line for sentence in result.conclusion for line in (*layout.paragraph(sentence), "")
        ]
        lines += [
            line
            for row in settings_grid(tuned_settings(result)).rows[1:]
            for line in layout.labelled(*row)
        ]
        lines += [line for grid in tuning_grids(result) for line in output.grid_lines(grid)]
        step = (
            f"`knnbet backtest --model {path}` tests it on later matches"
            if path
            else "add --output model.toml to save this"
        )
        output.write([*lines, "", *layout.paragraph(f"Next: {step}.")])
    for written in filter(None, (path, report)):
        output.note(f"Wrote {written}.")
