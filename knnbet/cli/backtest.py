"""knnbet backtest"""

from functools import partial
from pathlib import Path
from typing import Any

from knnbet.cli import layout, options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser

USAGE = "knnbet backtest [options]"
EXAMPLE = """\
Each match is forecast just as `predict` would have that morning.

example:
  knnbet backtest --history seasons/ --from 2015-07-01 --report report.html"""

_NEXT = "Next: `knnbet tune` tries other settings; `knnbet score` forecasts fixtures."


def declare(parser: Parser) -> None:
    option = partial(parser.option, "test")
    option("--from DATE", "The first day to forecast; earlier ones are history.", dest="start")
    option("--to DATE", "The last day to forecast.", dest="end")
    parser.repeatable("test", "--compare COLUMN", "Judge a column of your own forecasts too.")
    option("--minute N", "Forecast in play, from the score at this minute.")
    options.betting(parser)
    options.output(parser, "Write one row a match: CSV, or JSON if it ends in .json.", report=True)


def run(
    history: list[str] | None,
    form: Format | None,
    path: Path | None,
    report: Path | None,
    **given: Any,
) -> None:
    from knnbet import api
    from knnbet.report.backtest_tables import backtest_grids

    past = output.load_history(history, given, [path, report])
    with output.progress_bar("Forecasting") as progress:
        result = api.backtest(past, progress=progress, **given)
    output.note_omissions(past.omissions)
    if path:
        output.write(output.table_text(result.table, output.format_for(None, path)), path)
        output.note(f"Wrote {path}.")
    output.write_report(result, report)
    if form == "json":
        output.write(output.as_json(result.to_dict()))
    elif form == "csv" and not path:
        output.write(output.table_text(result.table, form))
    else:
        words = layout.paragraphs([result.finding.upper(), *result.conclusion])
        output.write([*words, *layout.grids(backtest_grids(result)), _NEXT])
