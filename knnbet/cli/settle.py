"""knnbet settle"""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from knnbet.cli import options, output
from knnbet.cli.options import in_panel, takes

Bets = Annotated[
    list[Path],
    typer.Argument(
        metavar="BETS...",
        help="Scored sheets, Betfair's settled bets or betting history, or your own lists with a "
        "date, match, selection, price and stake.",
        readable=False,
    ),
]
Rows = Annotated[
    Path | None, options.output_file("Write one row a bet: CSV, or JSON if it ends in .json.")
]


class Commission:
    commission: Annotated[
        str | None,
        in_panel("Bet")(
            "RATE",
            "On each market's net winnings at an exchange. Default: KNNBET_COMMISSION or 2%.",
        ),
    ]


@takes(Commission, options.FileOptions)
def run(
    bets: Bets,
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: Rows = None,
    report: options.Report = None,
    **given: Any,
) -> None:
    """Settle your bets, and see whether you beat the closing price.

    Your files are only read, and knnbet keeps no copy.

    Example:
      knnbet settle sheet.csv betfair.csv --history seasons/ --report bets.html
    """
    from knnbet.api.keywords import SettleOptions
    from knnbet.api.settlement import settling
    from knnbet.report.statement_tables import statement_grids

    output.check_outputs([path, report], bets)
    result, past, listed = settling(bets, history, cast(SettleOptions, given))
    output.check_outputs([path, report], [*past.files, *listed.files, given.get("names")])
    output.note_omissions(past, ())
    output.deliver(result, statement_grids, form, path, report)
