"""knnbet fetch"""

import datetime as dt
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from knnbet.cli import output
from knnbet.cli.layout import paragraph
from knnbet.cli.parser import Parser
from knnbet.errors import DataError
from knnbet.files import data_folder
from knnbet.messages import counted

SITE = "https://www.football-data.co.uk"
USAGE = "knnbet fetch LEAGUE... [options]"
EXAMPLE = """\
Run it again to update; finished seasons are not asked for twice.

example:
  knnbet fetch E0 E1
  knnbet score"""


def declare(parser: Parser) -> None:
    parser.option(
        "what to get",
        "leagues LEAGUE",
        "The site's codes, such as E0 (Premier League), E1, SC0, D1, I1, SP1, F1, BRA or USA.",
        nargs="+",
    )
    parser.repeatable(
        "what to get",
        "--season SEASON",
        "2526, 2025/26, or a run such as 1920..2526. Default: the last ten.",
        dest="seasons",
    )
    where = partial(parser.option, "where")
    text = "Default: your data folder, which --history then defaults to."
    where("-o --output FOLDER", text, dest="folder", type=Path)
    where("--base-url URL", "A mirror with the same paths.", dest="site")


def run(
    leagues: list[str], seasons: Sequence[str] = (), folder: Path | None = None, site: str = SITE
) -> None:
    from knnbet.sources.download import fetch, wanted_files

    today, failures = dt.date.today(), 0
    wanted = wanted_files(leagues, seasons, today)
    output.note(f"The data is football-data.co.uk's. Its terms: {SITE}/disclaimer.php")
    for outcome in fetch(wanted, folder or data_folder(), site, today):
        print(*paragraph(outcome.status, f"{outcome.name:24} "), sep="\n", flush=True)
        failures += outcome.failed
    if failures:
        raise DataError(
            f"{counted(failures, 'file')} could not be fetched, and any earlier copy is kept. "
            "Try again later"
        )
    step = f"knnbet score --history {folder}" if folder else "knnbet score"
    output.write(["", *paragraph(f"The files are in {folder or data_folder()}. Next: `{step}`.")])
