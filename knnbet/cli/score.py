"""knnbet score"""

from pathlib import Path
from typing import Annotated

import typer

from knnbet.cli import output
from knnbet.cli.options import Betting, HistoryPaths, OutputFile, OutputFormat, for_api


def command(
    *,
    fixtures: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FIXTURES]",
            help="The matches to forecast. Default: the history's own, from today on.",
            rich_help_panel="Files",
            show_default=False,
        ),
    ] = None,
    history: HistoryPaths = None,
    options: Betting,
    form: OutputFormat = None,
    path: OutputFile = None,
) -> None:
    """The table shows the best bets first. CSV and JSON keep the input's order and columns.

    \b
    Example:
      knnbet score fixtures.csv --history seasons/ --bankroll 1000
    """
    from knnbet import api
    from knnbet.cli.sheet_text import sheet_lines, totals

    output.check_outputs([path], [fixtures, options["model"]])
    with output.progress_bar("Forecasting") as progress:
        scored = api.scoring(fixtures, history, progress, for_api(options))
    output.check_outputs([path], [*scored.history.files, *scored.listed.files])
    unread = [o for o in scored.listed.omissions if o not in scored.history.omissions]
    output.note_omissions([*scored.history.omissions, *unread])
    form = output.format_for(form, path)
    output.write(
        sheet_lines(scored.sheet) if form == "table" else output.table_text(scored.table, form),
        path,
    )
    if path:
        output.note(f"Wrote {path}. {totals(scored.sheet)}")
