"""knnbet check"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from knnbet.cli import options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser
from knnbet.csv_export import csv_blocks, csv_text
from knnbet.messages import counted

USAGE = "knnbet check [PATH...] [options]"
EXAMPLE = """\
With --format csv, it lists just what was left out.

example:
  knnbet check seasons/ --output clean.csv"""


def declare(parser: Parser) -> None:
    text = "Files or folders. Default: the history."
    parser.option("files", "paths PATH", text, nargs="*", default=[])
    options.reading(parser)
    options.output(parser, "Write the clean table, as CSV.")


def run(
    paths: list[str],
    history: list[str] | None,
    form: Format | None,
    path: Path | None,
    **given: Any,
) -> None:
    from knnbet.cli.inventory_text import inventory_lines
    from knnbet.features.inventory import inventory
    from knnbet.matches.omissions import Omission

    matches = output.load_history(paths + (history or []) or None, given, [path])
    found = inventory(matches)
    if path:
        output.write(csv_blocks(matches.to_table()), path)
        output.note(f"Wrote {counted(len(matches), 'match')} to {path}.")
    left_out = [omission._asdict() for omission in matches.omissions]
    if form == "json":
        output.write(output.as_json(asdict(found) | {"left_out": left_out}))
    elif form == "csv":
        output.write(csv_text({name: [row[name] for row in left_out] for name in Omission._fields}))
    else:
        output.write(inventory_lines(found, matches.omissions))
