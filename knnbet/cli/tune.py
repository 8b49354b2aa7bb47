"""knnbet tune"""

from pathlib import Path
from typing import Any

from knnbet.cli import layout, options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser
from knnbet.csv_export import csv_text

USAGE = "knnbet tune [options]"
EXAMPLE = """\
It chooses among the features that you name, or else among all that the history
can give. A -k, --weights or --distance that you type stays fixed.

example:
  knnbet tune --history seasons/ --until 2024-07-01 --output model.toml"""


def declare(parser: Parser) -> None:
    parser.option("tuning", "--until DATE", "Use only the matches before this day. Default: all.")
    options.forecasting(parser)
    options.output(parser, "Save the model, as TOML.", report=True)


def run(
    history: list[str] | None,
    form: Format | None,
    path: Path | None,
    report: Path | None,
    **given: Any,
) -> None:
    from knnbet import api
    from knnbet.report.tuning_tables import tuning_grids

    past = output.load_history(history, given, [path, report])
    with output.progress_bar("Tuning") as progress:
        result = api.tune(past, progress=progress, **given)
    output.note_omissions(past.omissions)
    if path:
        result.save(path)
        output.note(f"Wrote {path}.")
    output.write_report(result, report)
    if form == "json":
        output.write(output.as_json(result.to_dict()))
    elif form == "csv":
        curve = {"k": [p.k for p in result.curve], "loss": [p.loss for p in result.curve]}
        output.write(csv_text(curve))
    else:
        step = "add --output model.toml to save these settings"
        step = f"`knnbet backtest --model {path}` tests it on later matches" if path else step
        words = layout.paragraphs(result.conclusion) + layout.grids(tuning_grids(result))
        output.write(words + layout.paragraph(f"Next: {step}."))
