"""What `check` found, for a terminal."""

from collections.abc import Sequence
from itertools import groupby, islice, takewhile
from pathlib import PurePath

from knnbet.cli.text.layout import BLANK, Entry, Page, labelled, paragraph, table
from knnbet.features.inventory import Inventory, League
from knnbet.features.price_inventory import PriceInventory
from knnbet.matches.omissions import Omission
from knnbet.messages import counted, listed

_LEAGUE_HEADER = ["League", "Played", "Unplayed", "From", "To", "Odds", "Closing", "xG"]
_GRAVEST_FIRST = ("file", "row", "column", "value", "doubt")
_MOST_LEAGUES, _MOST_COLUMNS, _MOST_RUNS = 12, 12, 4
_ENTRIES_A_REASON, _ENTRIES_A_PAGE = 3, 15


def inventory_page(found: Inventory, prices: PriceInventory, omissions: Sequence[Omission]) -> Page:
    lists: Page = [paragraph(str(prices)), BLANK] if prices.lists else []
    if lists and not found.played + found.unplayed:
        step = "Next: `knnbet score` uses these prices when they are given beside a history."
        return [*lists, *_left_out(omissions), BLANK, paragraph(step)]
    span = f", {found.first} to {found.last}" if found.first else ""
    counts = f"{found.played:,} played and {found.unplayed:,} unplayed matches"
    page: Page = [paragraph(f"{counts} in {counted(found.files, 'file')}{span}")]
    if any(league.name for league in found.leagues):
        page += [BLANK, *_leagues(found.leagues)]
    step = "`knnbet backtest` shows whether a forecast adds anything to the price"
    step = step if found.played else "`knnbet score` forecasts these fixtures from a --history"
    page += [BLANK, *_contents(found), BLANK, *lists, *_left_out(omissions)]
    return [*page, BLANK, paragraph(f"Next: {step}.")]


def _leagues(leagues: Sequence[League]) -> Page:
    largest = sorted(leagues, key=lambda league: -league.played - league.unplayed)[:_MOST_LEAGUES]
    rows = [
        [f"{cell:,}" if isinstance(cell, int) else cell for cell in vars(league).values()]
        for league in leagues
        if league in largest
    ]
    page: Page = [table([_LEAGUE_HEADER, *rows])]
    if others := len(leagues) - len(largest):
        page.append(paragraph(f"and {counted(others, 'smaller league')}; --format json lists all"))
    return page


def _contents(found: Inventory) -> Page:
    has = {
        "odds": found.with_odds,
        "closing odds": found.with_closing_odds,
        "xG": found.with_xg,
        "half-time scores": found.with_half_time,
        "goal minutes": found.with_goal_minutes,
    }
    lines = labelled("Matches with", ", ".join(f"{what} {count:,}" for what, count in has.items()))
    if found.with_late_odds:
        late = counted(found.with_late_odds, "match")
        lines += labelled("Late odds", f"{late} with only closing odds or other late ones")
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
        *labelled("Your columns", listed(found.own_columns, most=_MOST_COLUMNS)),
        *labelled("Not available", *lacking),
    ]


def _left_out(omissions: Sequence[Omission]) -> Page:
    if not omissions:
        return [paragraph("Nothing was left out.")]
    folder = _shared_folder({omission.file for omission in omissions})
    page: Page = [paragraph(f"Left out, from {folder}" if folder else "Left out")]
    reasons = len({(omission.what, omission.reason) for omission in omissions})
    most = min(_ENTRIES_A_REASON, max(1, _ENTRIES_A_PAGE // reasons))
    in_order = sorted(omissions, key=lambda o: (_GRAVEST_FIRST.index(o.what), *o[1:]))
    for (what, reason), members in groupby(in_order, lambda o: (o.what, o.reason)):
        group = list(members)
        count = (
            f"{counted(len(group), 'row')} kept" if what == "doubt" else counted(len(group), what)
        )
        page += [BLANK, paragraph(f"{count}: {reason}")]
        page += [Entry(text.replace(folder, "")) for text in _first_few(group, most)]
    return [*page, BLANK, paragraph("--format csv or json lists every one.")]


def _first_few(omissions: Sequence[Omission], most: int) -> list[str]:
    """An entry for each column of each file, and one for each omission that has no line."""
    by_place: dict[tuple[str, str], list[Omission]] = {}
    for omission in omissions:
        place = (omission.file, omission.heading if omission.line else omission.detail)
        by_place.setdefault(place, []).append(omission)
    shown = list(by_place.values())[:most]
    others = len(omissions) - sum(map(len, shown))
    entries = [_in_one_place(alike) for alike in shown]
    return [*entries, f"and {others:,} more"] if others else entries


def _shared_folder(files: set[str]) -> str:
    levels = zip(*(PurePath(file).parent.parts for file in files), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    return f"{PurePath(*shared)}/" if len(shared) > 1 else ""


def _in_one_place(omissions: Sequence[Omission]) -> str:
    first, lines = omissions[0], sorted({omission.line for omission in omissions})
    if len(lines) == 1:
        return str(first)
    where = f"{first.file}, lines {_first_runs(lines)}"
    return f"{where}. The first: {first.detail}" if first.detail else where


def _first_runs(lines: Sequence[int]) -> str:
    """For example "2-5, 9, 11, 20-21 and 300 more"."""
    runs = groupby(enumerate(lines), lambda pair: pair[1] - pair[0])
    spans = [[line for _, line in run] for _, run in islice(runs, _MOST_RUNS)]
    text = ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
    others = len(lines) - sum(map(len, spans))
    return f"{text} and {others:,} more" if others else text
