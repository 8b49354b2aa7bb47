"""What `check` found, for a terminal."""

from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile
from pathlib import PurePath

from knnbet.cli.text.layout import BLANK, Entry, Page, labelled, paragraph, table
from knnbet.features.inventory import Inventory
from knnbet.matches.omissions import Omission
from knnbet.messages import counted, listed

_LEAGUE_HEADER = ["League", "Played", "Unplayed", "From", "To", "Odds", "Closing", "xG"]
_GRAVEST_FIRST = ("file", "row", "column", "value", "doubt")


def inventory_page(found: Inventory, omissions: Sequence[Omission]) -> Page:
    span = f", {found.first} to {found.last}" if found.first else ""
    counts = f"{found.played:,} played and {found.unplayed:,} unplayed matches"
    page: Page = [paragraph(f"{counts} in {counted(found.files, 'file')}{span}")]
    if any(league.name for league in found.leagues):
        rows = [
            [f"{cell:,}" if isinstance(cell, int) else cell for cell in vars(league).values()]
            for league in found.leagues
        ]
        page += [BLANK, table([_LEAGUE_HEADER, *rows])]
    step = "`knnbet backtest` shows whether a forecast adds anything to the price"
    step = step if found.played else "`knnbet score` forecasts these fixtures from a --history"
    page += [BLANK, *_contents(found), BLANK, *_left_out(omissions)]
    return [*page, BLANK, paragraph(f"Next: {step}.")]


def _contents(found: Inventory) -> Page:
    has = {
        "odds": found.with_odds,
        "closing odds": found.with_closing_odds,
        "xG": found.with_xg,
        "half-time scores": found.with_half_time,
        "goal minutes": found.with_goal_minutes,
    }
    lines = labelled("Matches with", ", ".join(f"{what} {count:,}" for what, count in has.items()))
    lines += labelled("Books", ", ".join(found.books))
    if not found.played:
        return lines
    by_need: dict[str, list[str]] = {}
    for name, need in found.unavailable.items():
        by_need.setdefault(need, []).append(name)
    lacking = (f"{', '.join(names)} (without {need})" for need, names in by_need.items())
    results = f"{counted(found.home_wins, 'home win')}, {counted(found.draws, 'draw')}"
    return [
        *lines,
        *labelled("Results", results),
        *labelled("Features", ", ".join(found.features)),
        *labelled("Your columns", listed(found.own_columns, most=30)),
        *labelled("Not available", *lacking),
    ]


def _left_out(omissions: Sequence[Omission]) -> Page:
    if not omissions:
        return [paragraph("Nothing was left out.")]
    folder = _shared_folder({omission.file for omission in omissions})
    page: Page = [paragraph(f"Left out, from {folder}" if folder else "Left out")]
    in_order = sorted(omissions, key=lambda o: (_GRAVEST_FIRST.index(o.what), *o[1:]))
    for (what, reason), members in groupby(in_order, lambda o: (o.what, o.reason)):
        group = list(members)
        count = (
            f"{counted(len(group), 'row')} kept" if what == "doubt" else counted(len(group), what)
        )
        page += [BLANK, paragraph(f"{count}: {reason}")]
        for _, same_file in groupby(group, lambda o: o.file):
            page.append(Entry(_in_one_file(*same_file).replace(folder, "")))
    return page


def _shared_folder(files: set[str]) -> str:
    levels = zip(*(PurePath(file).parent.parts for file in files), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    return f"{PurePath(*shared)}/" if len(shared) > 1 else ""


def _in_one_file(first: Omission, *others: Omission) -> str:
    if all(other.line == first.line for other in others):
        return "; ".join([str(first), *(other.detail for other in others)])
    where = f"{first.file}, lines {_runs(o.line for o in (first, *others))}"
    return f"{where}. The first: {first.detail}" if first.detail else where


def _runs(lines: Iterable[int]) -> str:
    runs = groupby(enumerate(dict.fromkeys(lines)), lambda pair: pair[1] - pair[0])
    spans = ([line for _, line in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
