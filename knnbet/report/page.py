"""The report: one HTML file that needs no network."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader

from knnbet.evaluation.backtest import Backtest
from knnbet.evaluation.tuning import Tuning
from knnbet.files import replacing
from knnbet.messages import visible
from knnbet.report import charts
from knnbet.report.backtest_tables import backtest_grids
from knnbet.report.tuning_tables import tuning_grids
from knnbet.version import VERSION


def write_report(
    result: Backtest | Tuning, path: str | os.PathLike[str], command: str = ""
) -> None:
    """Write the report of a backtest or of tuning. `command` is shown as what made it."""
    if isinstance(result, Backtest):
        title, heading = f"Backtest of {result.target}", result.finding
        drawn, grids = charts.backtest_charts(result), backtest_grids(result)
    else:
        title = f"Tuning for {result.model.settings.target}"
        heading = "new settings" if result.changed else "the starting settings stay"
        drawn, grids = [charts.validation_curve(result)], tuning_grids(result)
    environment = Environment(
        loader=PackageLoader("knnbet.report", ""), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("page.html").render(
        title=title,
        heading=heading[0].upper() + heading[1:],
        conclusion=result.conclusion,
        charts=drawn,
        grids=grids,
        command=command,
        version=VERSION,
    )
    with replacing(Path(path)) as file:
        file.write(visible(page, keep="\n").encode())
