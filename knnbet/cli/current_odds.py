"""knnbet odds"""

import math
import shlex
from typing import Annotated

import typer

from knnbet.cli import output
from knnbet.cli.fetch import Folder, Site, download_option
from knnbet.errors import DataError
from knnbet.files import data_folder
from knnbet.messages import counted, listed

SERVICE = "https://api.the-odds-api.com"

Leagues = Annotated[
    list[str],
    typer.Argument(
        metavar="LEAGUE...",
        help="Codes as for fetch, such as E0, or the service's keys, such as basketball_nba.",
    ),
]
Regions = Annotated[
    list[str] | None,
    download_option(
        "REGION", "Whose books: uk, eu, us, au and others. Default: uk. Repeatable.", "--region"
    ),
]
Handicaps = Annotated[bool, download_option("", "Also ask for handicaps.", "--handicaps")]
Totals = Annotated[bool, download_option("", "Also ask for totals.", "--totals")]


def run(
    leagues: Leagues,
    regions: Regions = None,
    handicaps: Handicaps = False,
    totals: Totals = False,
    folder: Folder = None,
    site: Site = SERVICE,
) -> None:
    """Save today's prices from The Odds API.

    It needs a free key in KNNBET_ODDS_API_KEY. A league costs one credit for
    each region and market.

    Example:
      knnbet odds E0 E1
      knnbet score
    """
    from knnbet.cli.text.layout import BLANK, labelled, paragraph
    from knnbet.sources.odds_api import OddsRequest, save_snapshots

    request = OddsRequest.of(leagues, regions or ["uk"], handicaps, totals)
    target = folder or data_folder()
    snapshots = []
    for snapshot in save_snapshots(request, target, site):
        snapshots.append(snapshot)
        found = f"{counted(snapshot.matches, 'match')} from {counted(snapshot.books, 'book')}"
        output.show(labelled(snapshot.league, snapshot.problem or found))
    if not math.isnan(left := snapshots[-1].credits_left):
        output.show([BLANK, paragraph(f"{counted(max(left, 0), 'credit')} left.")])
    if not any(snapshot.path for snapshot in snapshots):
        leagues = [snapshot.league for snapshot in snapshots]
        raise DataError(f"no prices were saved for {listed(leagues)}: {snapshots[-1].problem}")
    step = "knnbet score"
    if folder:
        step += f" --history HISTORY --history {shlex.quote(str(folder))}"
    advice = f"The prices are in {target}. Next, with results from `knnbet fetch`: `{step}`."
    output.show([BLANK, paragraph(advice)])
