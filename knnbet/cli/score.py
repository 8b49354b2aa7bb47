"""knnbet score"""

from pathlib import Path
from typing import Any, cast

from knnbet.cli import options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser

USAGE = "knnbet score [FIXTURES] [options]"
EXAMPLE = """\
The table shows the best bets first. CSV and JSON keep the input's order and
columns.

example:
  knnbet score fixtures.csv --history seasons/ --bankroll 1000"""

_NO_ODDS = (
    "warning: the fixtures have no odds that knnbet knows. If they are there, add "
    "--column home_odds=NAME --column draw_odds=NAME --column away_odds=NAME"
)


def declare(parser: Parser) -> None:
    text = "The matches to forecast. Default: the history's own, from today on."
    parser.option("files", "fixtures FIXTURES", text, nargs="?", type=Path, default=None)
    options.betting(parser)
    options.output(parser, "Write to this file: CSV, or JSON if it ends in .json.")


def run(
    fixtures: Path | None,
    history: list[str] | None,
    form: Format | None,
    path: Path | None,
    **given: Any,
) -> None:
    from knnbet import api
    from knnbet.api.options import Options
    from knnbet.cli.sheet_text import sheet_lines, totals

    output.check_outputs([path], [fixtures, given.get("model")])
    with output.progress_bar("Forecasting") as progress:
        scored = api.scoring(fixtures, history, progress, cast(Options, given))
    output.check_outputs([path], [*scored.history.files, *scored.listed.files])
    output.note_omissions(
        list(dict.fromkeys([*scored.history.omissions, *scored.listed.omissions]))
    )
    sheet = scored.sheet
    lacks_odds = len(sheet.chosen) and not scored.listed.fixtures.find("home_odds")
    if lacks_odds and sheet.target.selection == "home" and scored.history.find("home_odds"):
        output.note(_NO_ODDS)
    form = output.format_for(form, path)
    text = sheet_lines(sheet) if form == "table" else output.table_text(scored.table, form)
    output.write(text, path)
    if path:
        output.note(f"Wrote {path}. {totals(sheet)}")
