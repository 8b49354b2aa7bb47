"""knnbet fetch"""

import datetime as dt
from pathlib import Path
from typing import Annotated

import typer

from knnbet.cli import output
from knnbet.cli.layout import paragraph
from knnbet.cli.options import Text, TextList, option
from knnbet.errors import DataError
from knnbet.files import data_folder
from knnbet.wording import counted

SITE = "https://www.football-data.co.uk"


def command(
    *,
    leagues: Annotated[
        list[str],
        typer.Argument(
            metavar="LEAGUE...",
            help="The site's codes, such as E0 (Premier League), E1, SC0, D1, I1, SP1, F1, N1, BRA or USA.",
            rich_help_panel="What to get",
        ),
    ],
    seasons: Annotated[
        TextList,
        option(
            "What to get",
            "--season SEASON",
            "2526, 2025/26, or a run such as 1920..2526. Repeatable. Default: the last ten.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        option(
            "Where",
            "-o --output FOLDER",
            "Default: your data folder, which --history then defaults to.",
        ),
    ] = None,
    site: Annotated[
        Text, option("Where", "--base-url URL", "A mirror with the same paths.")
    ] = None,
) -> None:
    """Run it again to update; finished seasons are not asked for twice.

    \b
    Example:
      knnbet fetch E0 E1
      knnbet score
    """
    from knnbet.matches.download import fetch, wanted_files

    today, failures = dt.date.today(), 0
    wanted = wanted_files(leagues, seasons or (), today)
    output.note(
        f"The data is football-data.co.uk's. Read its terms: {SITE}/data.php and {SITE}/disclaimer.php"
    )
    for outcome in fetch(wanted, folder or data_folder(), site or SITE, today):
        print(*paragraph(outcome.status, f"{outcome.name:24} "), sep="\n", flush=True)
        failures += outcome.failed
    if failures:
        raise DataError(
            f"{counted(failures, 'file')} could not be fetched, and any earlier copy is kept. Try again later"
        )
    history = f" --history {folder}" if folder else ""
    output.write(
        [
            "",
            *paragraph(
                f"The files are in {folder or data_folder()}. Next: `knnbet score{history}`."
            ),
        ]
    )
