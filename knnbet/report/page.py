"""The report: one HTML file that needs no network."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader

from knnbet.evaluation import charts
from knnbet.evaluation.backtesting import Backtest
from knnbet.evaluation.statement import Statement
from knnbet.evaluation.tuning import Tuning
from knnbet.files import replacing
from knnbet.messages import visible
from knnbet.report.backtest_tables import backtest_grids
from knnbet.report.grid import Grid
from knnbet.report.statement_tables import statement_grids
from knnbet.report.tuning_tables import tuning_grids
from knnbet.version import VERSION

_PHONE_WIDTH, _LONGEST_WORD = 48, 10  # In characters of a table.


def write_report(
    result: Backtest | Statement | Tuning, path: str | os.PathLike[str], command: str = ""
) -> None:
    """Write the report of a backtest, settled bets or tuning. `command` is what made it."""
    if isinstance(result, Backtest):
        title, heading = f"Backtest of {result.target}", result.heading
        drawn, grids = charts.backtest_charts(result), backtest_grids(result)
    elif isinstance(result, Statement):
        title, heading = "Settled bets", result.finding
        drawn, grids = charts.statement_charts(result), statement_grids(result, in_full=True)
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
        grids=[(grid, _is_too_wide_for_a_phone(grid)) for grid in grids],
        command=command,
        version=VERSION,
    )
    with replacing(Path(path)) as file:
        file.write(visible(page, keep="\n").encode())


def _is_too_wide_for_a_phone(grid: Grid) -> bool:
    """Headings and names can wrap, but figures cannot."""
    width = 0
    for place, (heading, *cells) in enumerate(zip(*grid.rows, strict=True)):
        longest = max(map(len, [*heading.split(), *cells, ""]))
        width += 1 + (min(longest, _LONGEST_WORD) if place in grid.left else longest)
    return width > _PHONE_WIDTH and not grid.is_list
