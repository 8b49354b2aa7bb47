"""The bet sheet, for a terminal: the bets to place, and on request every row."""

import datetime as dt
import textwrap
from itertools import groupby
from typing import Any

import numpy as np

from knnbet.arrays import records
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE
from knnbet.cli.flags import with_flags
from knnbet.cli.text.layout import BLANK, WIDTH, Entry, Page, columns, labelled, paragraph
from knnbet.cli.text.sheet_totals import BEST_FIRST, YOUR_CLAIM, totals
from knnbet.forecast.notes import Remark
from knnbet.forecast.targets.own_columns import Labels, Number, YesOrNo
from knnbet.matches.instants import local_time
from knnbet.matches.timing import timing_of
from knnbet.messages import counted, duration, listed, shown
from knnbet.pricing.sheet import COUNTS, Sheet

_SOURCES = {
    "market": "the market's odds",
    "price": "the price column",
    "back_price": "the back_price column",
    "lay_price": "the lay_price column",
}
_NOT_BY_ROW = (Remark.BEST_OF_ALL, Remark.STAKED_TOGETHER)
_NARROWEST_NAME = 24
Row = dict[str, Any]


def sheet_page(sheet: Sheet, show_all: bool = False, is_default_target: bool = False) -> Page:
    """A sheet with no prices has no bets, so it shows every forecast."""
    rows = _rows(sheet)
    answered = [row for row in rows if row["method"]]
    show_all |= not any(row["verdict"] for row in rows)
    to_bet = UNPROVEN if sheet.has_second_opinion else VALUE
    worthy = [row for row in answered if row["verdict"] == to_bet]
    bets = [row for row in worthy if row.get("stake", 1)]
    page: Page = [paragraph(YOUR_CLAIM), BLANK] if sheet.has_second_opinion else []
    page.append(paragraph(totals(sheet)))
    if show_all and answered:
        answered.sort(key=lambda row: (BEST_FIRST.index(row["verdict"]), -(row["ev"] or 0)))
        page += [BLANK, *_with_notes(_every_figure(sheet, answered), answered)]
    elif bets:
        bets.sort(key=lambda row: (row["day"], row["time"], row["_match"]))
        page += [BLANK, *_with_notes(_bets_to_place(sheet, bets), bets)]
    legend = [*_on_prices(sheet, answered if show_all else bets or answered)]
    legend.append(_on_forecasts(sheet, answered) if show_all else "")
    if is_default_target and sheet.target and not sheet.has_second_opinion:
        legend.append("These are home wins, the default; --target all takes every priced bet.")
    if not show_all and (unstaked := len(worthy) - len(bets)):
        legend.append(f"Covered by another bet, or too small to stake: {unstaked:,}.")
    if not show_all and len(bets) < len(answered):
        legend.append(f"--show-all lists the other {len(answered) - len(bets):,}.")
    page += [BLANK, paragraph(" ".join(filter(None, legend)))] if any(legend) else []
    suspect = [] if show_all else [row for row in rows if row["verdict"] == CHECK_PRICE]
    for title, some in (
        ("Check price", suspect),
        ("Not forecast", [r for r in rows if not r["method"]]),
    ):
        if some:
            page += [BLANK, paragraph(title), *map(Entry, dict.fromkeys(map(_why_not, some)))]
    return page


def _rows(sheet: Sheet) -> list[Row]:
    """Each with its match in words, and its day and time on the user's clock."""
    rows = list(records(sheet.table | sheet.output, COUNTS))
    for row in rows:
        has_teams = row["home"] or row["away"]
        row["match"] = (
            f"{row['home']} v {row['away']}" if has_teams else f"row {row['_fixture'] + 1}"
        )
        row["day"], row["time"] = row["kickoff"][:10] or row["date"], row["kickoff"][11:16]
        row["notes"] = [with_flags(text) for text in row["_notes"] if text not in _NOT_BY_ROW]
    return rows


def _why_not(row: Row) -> str:
    if row["notes"]:
        return f"{row['match']}: {'; '.join(row['notes'])}"
    return f"{_bet_in_full(row)}: {row['price']:g} is too far from the market to be believed"


def _bet_in_full(row: Row) -> str:
    """The bet with both teams, each named once."""
    bet, home, away = row["bet"], row["home"], row["away"]
    bet = f"Lay {bet}" if row["side"] == "lay" else bet
    side = row["_selection"][:4] if home and away else ""
    if side not in ("home", "away") or row["_selection"] == "home_or_away":
        return f"{row['match']}: {bet}"
    return f"{bet} v {away}" if side == "home" else f"{bet} at {home}"


def _figures(rows: list[Row], name: str, form: str = "") -> list[str]:
    return [shown(row.get(name), form) for row in rows]


def _if_varied(rows: list[Row], name: str) -> list[str]:
    return _figures(rows, name) if len({row[name] for row in rows} - {""}) > 1 else []


def _money(rows: list[Row], name: str) -> list[str]:
    return [shown(row.get(name) or None, ",.2f") for row in rows]


def _bets_to_place(sheet: Sheet, rows: list[Row]) -> dict[str, list[str]]:
    """A claim's least price is the first with positive EV, since it can never be value."""
    limits = ("ask_price",) * 2 if sheet.has_second_opinion else ("min_price", "max_price")
    backed, laid = (
        [row if row["side"] == side else {} for row in rows] for side in ("back", "lay")
    )
    return {
        "Bet": list(map(_bet_in_full, rows)),
        "Book": ["" if row["book"] in _SOURCES else row["book"] for row in rows],
        "Price": _figures(rows, "price", ".2f"),
        "Min": _figures(backed, limits[0], ".2f"),
        "Max": _figures(laid, limits[1], ".2f"),
        "Stake": _money(rows, "stake"),
        "Liability": _money(laid, "liability"),
        "EV": _figures(rows, "ev", "+z.1%"),
        "knnbet": _figures(rows, "knnbet_ev", "+z.1%"),
    }


def _every_figure(sheet: Sheet, rows: list[Row]) -> dict[str, list[str]]:
    target = sheet.target
    is_one_bet = target and len({row["target"] for row in rows}) == len(target.parts) == 1
    is_one_bet = is_one_bet and all(row["side"] == "back" for row in rows)
    if isinstance(target, Number):
        chance = {
            "Mean": _figures(rows, "prediction", ".4g"),
            "+/-": _figures(rows, "standard_error", ".2g"),
        }
    else:
        chance = {
            "Vote": _figures(rows, "prediction") if isinstance(target, Labels | YesOrNo) else [],
            "Chance": _figures(rows, "probability", ".1%"),
            "+/-": _figures(rows, "standard_error", ".1%"),
            "knnbet": _figures(rows, "knnbet_probability", ".1%"),
        }
    for row in rows:  # These rows are in order of merit, and so are not grouped by day.
        row["day"] = row["time"] = ""
    return {
        "Bet": [row["match"] if is_one_bet else _bet_in_full(row) for row in rows],
        **chance,
        "k": _if_varied(rows, "neighbours") if target else [],
        "Price": _figures(rows, "price", ".2f"),
        "EV": _figures(rows, "ev", "+z.1%"),
        "Stake": _money(rows, "stake"),
        "Verdict": _figures(rows, "verdict"),
    }


def _with_notes(cells: dict[str, list[str]], rows: list[Row]) -> Page:
    """A table under each day's heading, and its notes. A long name runs on, and is never cut."""
    marks: dict[str, int] = {}
    cells["Note"] = [
        ",".join(str(marks.setdefault(note, len(marks) + 1)) for note in row["notes"])
        for row in rows
    ]
    names = cells.pop("Bet")
    cells = {title: column for title, column in cells.items() if set(column) - {"", "-"}}
    room = WIDTH - sum(1 + max(map(len, [title, *column])) for title, column in cells.items())
    lines: list[tuple[str, int | None]] = []
    for day, places in groupby(range(len(rows)), lambda place: rows[place]["day"]):
        lines += [(f"{dt.date.fromisoformat(day):%a %d %b}", None)] if day else []
        for place in places:
            time = f"{rows[place]['time']:>1} " if day else ""
            first, *rest = textwrap.wrap(
                names[place], max(room, _NARROWEST_NAME), initial_indent=time,
                subsequent_indent=" " * (len(time) + 2), break_on_hyphens=False,
            )  # fmt: skip
            lines += [(first, place), *((line, None) for line in rest)]
    table = {"Bet": [line for line, _ in lines]} | {
        title: ["" if place is None else column[place] for _, place in lines]
        for title, column in cells.items()
    }
    notes = (labelled(f"{mark}:", note, label_width=0) for note, mark in marks.items())
    return [columns(table, left=("Bet", "Book", "Vote")), *(part for n in notes for part in n)]


def _on_prices(sheet: Sheet, rows: list[Row]) -> list[str]:
    """Whose prices they are and how old, and what the least price to take is."""
    priced = [row for row in rows if row["price"]]
    if not priced:
        return ["No bet has a price at your books."] if any(row["market"] for row in rows) else []
    timing, at = timing_of(sheet.forecasts[0].fixtures), [row["_fixture"] for row in priced]
    seen = np.array([dt.datetime.fromisoformat(row["seen"]).timestamp() for row in priced])
    oldest, ages = local_time(seen.min()), timing.moment[at] - seen
    sentences = []
    if ages.max() >= 60:
        up_to = "up to " if np.ptp(seen) > 3600 else ""
        sentences.append(
            f"The prices are {up_to}{duration(ages.max())} old ({oldest:%a %H:%M}), and each is "
            "valued as if it were still on offer."
        )
    if any(Remark.BEST_OF_ALL in row["_notes"] for row in priced):
        sentences.append(f"Each time {with_flags(Remark.BEST_OF_ALL)}.")
    else:
        terms = sorted(
            {(_SOURCES.get(r["book"]) or str(r["book"]), r["commission"]) for r in priced}
        )
        books = (f"{book} ({rate * 100:g}% commission)" if rate else book for book, rate in terms)
        sentences.append(f"Priced at {listed(books)}.")
    if started := len(set(sheet.table["_match"][timing.has_started[sheet.table["_fixture"]]])):
        sentences.append(f"{counted(started, 'match')} had kicked off, and got no stake.")
    sides = {row["side"] for row in rows if row["verdict"] == VALUE}
    if "back" in sides:
        sentences.append("Min is the least price to take.")
    if "lay" in sides:
        sentences.append("Max is the most to lay at.")
    return sentences


def _on_forecasts(sheet: Sheet, rows: list[Row]) -> str:
    if not rows or sheet.has_second_opinion:
        return ""
    methods = listed(sorted({row["method"] for row in rows}), "or")
    counts = {row["neighbours"] for row in rows}
    neighbours = counted(max(counts), "neighbour") if len(counts) == 1 else "k neighbours"
    subject = f"{sheet.target.title}: {methods}, from {neighbours}" if sheet.target else methods
    pushes = " Chance is the share of a stake that wins." * any(row["push"] for row in rows)
    return f"{subject[0].upper()}{subject[1:]}; +/- is one standard error.{pushes}"
