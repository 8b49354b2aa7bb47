"""knnbet check"""

import os
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knnbet.cli import output
from knnbet.cli.layout import labelled, paragraph, table
from knnbet.cli.options import HistoryPaths, OutputFormat, Reading, option
from knnbet.wording import counted, listed
from knnbet.writing import csv_text

if TYPE_CHECKING:
    from knnbet.features.inventory import Inventory
    from knnbet.matches.omissions import Omission


def command(
    *,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Files or folders. Default: the history.",
            rich_help_panel="Files",
            show_default=False,
        ),
    ] = None,
    history: HistoryPaths = None,
    options: Reading,
    form: OutputFormat = None,
    path: Annotated[
        Path | None, option("Output", "-o --output FILE", "Write the clean table, as CSV.")
    ] = None,
) -> None:
    """With --format csv, it lists what was left out.

    \b
    Example:
      knnbet check seasons/ --output clean.csv
    """
    from knnbet.features.inventory import inventory
    from knnbet.matches.omissions import Omission

    matches = output.load_history([*(paths or ()), *(history or ())] or None, options, [path])
    found = inventory(matches)
    if path:
        output.write(csv_text(matches.to_table()), path)
        output.note(f"Wrote {counted(len(matches), 'match')} to {path}.")
    if form == "json":
        output.write(
            output.as_json(asdict(found) | {"left_out": [o._asdict() for o in found.left_out]})
        )
    elif form == "csv":
        output.write(
            csv_text(
                {name: [getattr(o, name) for o in found.left_out] for name in Omission._fields}
            )
        )
    else:
        output.write(_summary(found) + _left_out(found.left_out) + ["", _next_step(found)])


def _summary(found: "Inventory") -> list[str]:
    span = f", {found.first} to {found.last}" if found.first else ""
    lines = paragraph(
        f"{found.played:,} played and {found.unplayed:,} unplayed matches in {counted(found.files, 'file')}{span}"
    )
    if any(league.name for league in found.leagues):
        header = ["League", "Played", "Unplayed", "From", "To", "Odds", "Closing", "xG"]
        rows = [
            [f"{v:,}" if isinstance(v, int) else v for v in vars(league).values()]
            for league in found.leagues
        ]
        lines += ["", *table([header, *rows])]
    has = {
        "odds": found.with_odds,
        "closing odds": found.with_closing_odds,
        "xG": found.with_xg,
        "half-time scores": found.with_half_time,
        "goal minutes": found.with_goal_minutes,
    }
    by_need: dict[str, list[str]] = {}
    for name, need in found.unavailable.items():
        by_need.setdefault(need, []).append(name)
    lines += [
        "",
        *labelled("Matches with", ", ".join(f"{what} {count:,}" for what, count in has.items())),
    ]
    if not found.played:
        return lines + labelled("Books", ", ".join(found.books))
    return [
        *lines,
        *labelled(
            "Results", f"{counted(found.home_wins, 'home win')}, {counted(found.draws, 'draw')}"
        ),
        *labelled("Books", ", ".join(found.books)),
        *labelled("Features", ", ".join(found.features)),
        *labelled("Your columns", listed(found.own_columns, most=30)),
        *labelled(
            "Not available", *(f"{', '.join(names)} (no {need})" for need, names in by_need.items())
        ),
    ]


def _left_out(omissions: "list[Omission]") -> list[str]:
    if not omissions:
        return ["", "Nothing was left out."]
    folder = os.path.dirname(os.path.commonprefix([o.file for o in omissions]))  # noqa: PTH120
    prefix = folder + os.sep if folder else ""
    lines = ["", *paragraph(f"Left out{f' (files are in {folder})' if folder else ''}")]
    in_order = sorted(
        omissions, key=lambda o: (o.what == "value", o.what, o.reason, o.file, o.line)
    )
    for (what, reason), members in groupby(in_order, lambda o: (o.what, o.reason)):
        group = list(members)
        amount = (
            f"{counted(len(group), 'row')} kept" if what == "doubt" else counted(len(group), what)
        )
        lines += ["", f"{amount}: {reason}"]
        for file, same_file in groupby(group, lambda o: o.file):
            first, *others = same_file
            where = (
                f", line{'s' * bool(others)} {_runs(o.line for o in (first, *others))}"
                if first.line
                else ""
            )
            example = f": {'the first: ' * bool(others)}{first.detail}" if first.detail else ""
            text = f"{file}{where}{example}"
            lines += paragraph(text.replace(prefix, "") if len(prefix) > 1 else text, "  ", "    ")
    return lines


def _runs(lines: Iterable[int]) -> str:
    runs = groupby(enumerate(dict.fromkeys(lines)), lambda pair: pair[1] - pair[0])
    spans = ([line for _, line in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def _next_step(found: "Inventory") -> str:
    if found.played:
        return "Next: `knnbet backtest` shows whether a forecast adds anything to the price."
    return "Next: `knnbet score` forecasts these fixtures from a --history."
