"""knnbet fetch"""

import datetime as dt
from pathlib import Path
from typing import Annotated

import typer

from knnbet.cli import output
from knnbet.cli.flags import with_flags
from knnbet.cli.options import in_panel
from knnbet.errors import DataError
from knnbet.files import data_folder
from knnbet.messages import counted

SITE = "https://football-data.co.uk"
_TERMS = (
    "The data is football-data.co.uk's. As others quote its terms, the files are for private "
    "individuals and for predicting matches, and not for commercial or data-training products. "
    f"Read them at {SITE}/data.php"
)
_NAME_WIDTH = 24
download_option = in_panel("Download")

Leagues = Annotated[
    list[str],
    typer.Argument(
        metavar="LEAGUE...",
        help="The site's codes, such as E0 (Premier League), E1, SC0, D1, I1, SP1, F1, BRA or USA.",
    ),
]
Seasons = Annotated[
    list[str] | None,
    download_option(
        "SEASON",
        "2526, 2025/26, or a run such as 1920..2526. Default: the last ten. Repeatable.",
        "--season",
    ),
]
Folder = Annotated[
    Path | None,
    download_option(
        "FOLDER", "Default: your data folder, which --history then defaults to.", "--output", "-o"
    ),
]
Site = Annotated[
    str,
    download_option("URL", "A server with the same paths.", "--base-url", show_default=False),
]


def run(
    leagues: Leagues, seasons: Seasons = None, folder: Folder = None, site: Site = SITE
) -> None:
    """Download results, odds and fixtures from football-data.co.uk.

    Run it again to update; finished seasons are not asked for twice.

    Example:
      knnbet fetch E0 E1
      knnbet score
    """
    from knnbet.cli.text.layout import BLANK, labelled, paragraph
    from knnbet.sources.download import fetch, wanted_files

    today, failures = dt.date.today(), 0
    wanted = wanted_files(leagues, seasons or (), today)
    output.note(_TERMS)
    for outcome in fetch(wanted, folder or data_folder(), site, today):
        output.show(labelled(outcome.name, with_flags(outcome.status), label_width=_NAME_WIDTH))
        if outcome.failed:
            failures += 1
    if failures:
        raise DataError(
            f"{counted(failures, 'file')} could not be fetched, and any earlier copy is kept. "
            "Try again later"
        )
    step = f"knnbet score --history {folder}" if folder else "knnbet score"
    output.show([BLANK, paragraph(f"The files are in {folder or data_folder()}. Next: `{step}`.")])
