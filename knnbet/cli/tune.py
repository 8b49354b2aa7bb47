"""knnbet tune"""

from pathlib import Path
from typing import Annotated, Any

from knnbet.cli import options, output
from knnbet.cli.flags import with_flags
from knnbet.cli.options import in_panel, takes
from knnbet.csv_export import csv_text

_tuning = in_panel("Tuning")

ModelFile = Annotated[Path | None, options.output_file("Save the model, as TOML.")]


class TuningOptions:
    until: Annotated[
        str | None, _tuning("DATE", "Use only the matches before this day. Default: all.")
    ]


@takes(TuningOptions, options.Forecasting, options.FileOptions)
def run(
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: ModelFile = None,
    report: options.Report = None,
    **given: Any,
) -> None:
    """Choose settings on past matches, and save them as a model.

    It chooses among the features that you name, or else among those that knnbet
    builds; a column of your own is used only if you name it. A -k, --weights
    or --distance that you type stays fixed.

    Example:
      knnbet tune --history seasons/ --until 2024-07-01 --output model.toml
    """
    from knnbet.api.replays import tune
    from knnbet.cli.text import layout
    from knnbet.report.tuning_tables import tuning_grids

    past = output.load_history(history, given, [path, report])
    with output.progress_bar("Tuning") as progress:
        result = tune(past, progress=progress, **given)
    output.note_omissions(past, dict(result.model.settings.features))
    if path:
        result.save(path)
        output.note(f"Wrote {path}.")
    output.write_report(result, report)
    conclusion = [with_flags(text) for text in result.conclusion]
    if form == "json":
        output.write(output.as_json(result.to_dict() | {"conclusion": conclusion}))
    elif form == "csv":
        curve = result.figures.curve
        output.write(csv_text({"k": [p.k for p in curve], "loss": [p.loss for p in curve]}))
    else:
        step = "add --output model.toml to save these settings"
        step = f"`knnbet backtest --model {path}` tests it on later matches" if path else step
        words = layout.paragraphs(conclusion) + layout.grids(tuning_grids(result))
        output.show([*words, layout.paragraph(f"Next: {step}.")])
