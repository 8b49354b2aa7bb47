"""knnbet check"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from knnbet.cli import options, output
from knnbet.cli.flags import with_flags
from knnbet.cli.options import takes
from knnbet.csv_export import csv_blocks, csv_text
from knnbet.messages import counted

Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH...", help="Files or folders. Default: the history."),
]
CleanTable = Annotated[Path | None, options.output_file("Write the clean table, as CSV.")]


@takes(options.FileOptions)
def run(
    paths: Paths = None,
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: CleanTable = None,
    **given: Any,
) -> None:
    """Show what was read from match files, and what was left out.

    It shows the first few of each kind. --format json has everything, and
    --format csv all that was left out.

    Example:
      knnbet check seasons/ --output clean.csv
    """
    from knnbet.cli.text.inventory_page import inventory_page
    from knnbet.features.inventory import inventory
    from knnbet.features.price_inventory import price_inventory
    from knnbet.matches.omissions import Omission

    matches = output.load_history((paths or []) + (history or []) or None, given, [path])
    found, (prices, unread_prices) = inventory(matches), price_inventory(matches)
    if path:
        output.write(csv_blocks(matches.to_table()), path)
        output.note(f"Wrote {counted(len(matches), 'match')} to {path}.")
    omissions = [
        omission._replace(reason=with_flags(omission.reason), detail=with_flags(omission.detail))
        for omission in (*matches.omissions, *unread_prices)
    ]
    left_out = [omission._asdict() for omission in omissions]
    if form == "json":
        more = {"price_lists": asdict(prices), "left_out": left_out}
        output.write(output.as_json(asdict(found) | more))
    elif form == "csv":
        output.write(csv_text({name: [row[name] for row in left_out] for name in Omission._fields}))
    else:
        output.show(inventory_page(found, prices, omissions))
