"""The bet sheet, for a terminal: the best bets first, and a line of totals."""

import datetime as dt
from collections import Counter
from typing import Any

from knnbet.arrays import records
from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN, VALUE
from knnbet.cli.flags import with_flags
from knnbet.cli.text.layout import BLANK, Entry, Page, columns, labelled, paragraph
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.own_columns import Labels, Number, YesOrNo
from knnbet.forecast.targets.priced import MainHandicap
from knnbet.messages import counted, listed, shown
from knnbet.pricing.sheet import COUNTS, Sheet

YOUR_CLAIM = (
    "Any edge here is your own claim: the chances, EVs and stakes come from your probabilities, "
    "which knnbet has not tested. `knnbet backtest --compare` tests them on past matches."
)
_ORDER = (VALUE, CHECK_PRICE, UNPROVEN, NO_VALUE, "")
_SOURCES = {
    "market": "the market's odds",
    "price": "the price column",
    "back_price": "the back_price column",
    "lay_price": "the lay_price column",
}
_FEWEST_SHOWN = 10
Row = dict[str, Any]


def totals(sheet: Sheet) -> str:
    table = sheet.table
    verdicts, unanswered = Counter(table["verdict"].tolist()), int((table["method"] == "").sum())
    counts = [f"{verdicts[verdict]:,} {verdict}" for verdict in _ORDER[:-1] if verdicts[verdict]]
    if unanswered:
        counts.append(f"{unanswered:,} not forecast")
    line = counted(len(set(table["_fixture"].tolist())), "match")
    if sheet.target is None:
        line = f"{counted(len(sheet), 'bet')} on {line}"
    line += f": {', '.join(counts)}." if counts else "."
    if not verdicts[VALUE] and not sheet.has_second_opinion:
        return f"No value today. {line}" if verdicts[""] < len(sheet) else line
    if "stake" not in table:
        return line
    line += f" Total stake {table['stake'].sum():,.2f}"
    if "lay" in table["side"]:
        line += f" (liability {table['liability'].sum():,.2f})"
    profit = "claimed profit" if sheet.has_second_opinion else "expected profit"
    return f"{line}, {profit} {table['expected_profit'].sum():+,.2f}."


def sheet_page(sheet: Sheet, show_all: bool = False, is_default_target: bool = False) -> Page:
    rows = list(records(sheet.table | sheet.output, COUNTS))
    for row in rows:
        has_teams = row["home"] or row["away"]
        row["match"] = (
            f"{row['home']} v {row['away']}" if has_teams else f"row {row['_fixture'] + 1}"
        )
        row["notes"] = list(map(with_flags, row["_notes"]))
    answered = [row for row in rows if row["method"]]
    answered.sort(key=lambda row: (_ORDER.index(row["verdict"]), -(row["ev"] or 0)))
    page: Page = [paragraph(totals(sheet))]
    if sheet.has_second_opinion:
        page = [paragraph(YOUR_CLAIM), BLANK, *page]
    elif is_default_target and sheet.target:
        page.append(
            paragraph("These are home wins, the default. --target all takes every priced bet.")
        )
    if answered:
        page += [
            BLANK,
            *_table(sheet, answered if show_all else _worth_a_look(answered), len(answered)),
        ]
    if len(answered) < len(rows):
        page += [BLANK, paragraph("Not forecast")]
        page += [Entry(_why_not(sheet, row)) for row in rows if not row["method"]]
    return page


def _worth_a_look(best_first: list[Row]) -> list[Row]:
    """All but the bets with no value, unless those are among the first few."""
    return [r for n, r in enumerate(best_first) if n < _FEWEST_SHOWN or r["verdict"] != NO_VALUE]


def _why_not(sheet: Sheet, row: Row) -> str:
    bet = "" if sheet.target else f", {row['bet']}"
    return f"{row['match']}{bet}: {'; '.join(row['notes'])}"


def _table(sheet: Sheet, rows: list[Row], answered: int) -> Page:
    marks = _mark_notes(rows)
    cells = _cells(sheet, rows)
    if sheet.target is None or sheet.has_second_opinion or _names_each_bet(sheet.target):
        page = _two_lines_a_bet(cells, rows)
    else:
        page = [columns(cells, left=("Match", "Book", "Vote"))]
    if hidden := answered - len(rows):
        page.append(paragraph(f"and {hidden:,} more with no value, which --show-all lists"))
    page += [BLANK, paragraph(_legend(sheet, rows))]
    return page + [
        part for note, mark in marks.items() for part in labelled(f"{mark}:", note, label_width=0)
    ]


def _names_each_bet(target: Target) -> bool:
    return isinstance(target, MainHandicap) or len(target.parts) > 1


def _two_lines_a_bet(cells: dict[str, list[str]], rows: list[Row]) -> Page:
    """The match, and under it the bet, so that neither is cut short."""
    dates = cells.pop("Date") or [""] * len(rows)
    matches = [
        f"{date} {match}".strip() for match, date in zip(cells.pop("Match"), dates, strict=True)
    ]
    bets = [
        line
        for match, row in zip(matches, rows, strict=True)
        for line in (match, f"  {row['bet']}")
    ]
    spaced = {
        name: [line for cell in column for line in ("", cell)] for name, column in cells.items()
    }
    return [columns({"Bet": bets} | spaced, left=("Bet", "Book"))]


def _mark_notes(rows: list[Row]) -> dict[str, int]:
    """Number the distinct notes, and give each row the numbers of its own."""
    marks: dict[str, int] = {}
    for row in rows:
        row["marks"] = ",".join(
            str(marks.setdefault(note, len(marks) + 1)) for note in row["notes"]
        )
    return marks


def _cells(sheet: Sheet, rows: list[Row]) -> dict[str, list[str]]:
    def figures(name: str, form: str = "") -> list[str]:
        return [shown(row.get(name), form) for row in rows]

    def if_varied(name: str) -> list[str]:
        return figures(name) if len({row[name] for row in rows} - {""}) > 1 else []

    def money(name: str) -> list[str]:
        return [shown(row.get(name) or None, ",.2f") for row in rows]

    def without_pushes(name: str) -> list[str]:
        return [shown(row[name] and row[name] / (1 - row["push"]), ".1%") for row in rows]

    is_lay = rows[0]["side"] == "lay"
    if sheet.has_second_opinion:
        return {
            "Date": list(map(_day_and_month, if_varied("date"))),
            "Match": figures("match"),
            "Yours": without_pushes("probability"),
            "Price": figures("price", ".2f"),
            "Book": if_varied("book"),
            "EV": figures("ev", "+z.1%"),
            "Ask": figures("ask_price", ".2f"),
            "Stake": money("stake"),
            "Liability": money("liability") if is_lay else [],
            "knnbet": without_pushes("knnbet_probability"),
            "Its EV": figures("knnbet_ev", "+z.1%"),
            "Verdict": figures("verdict"),
            "Note": figures("marks"),
        }
    if isinstance(sheet.target, Number):
        forecast = {"Mean": figures("prediction", ".4g"), "+/-": figures("standard_error", ".2g")}
    else:
        forecast = {
            "Chance": figures("probability", ".1%"),
            "+/-": figures("standard_error", ".1%"),
            "Push": [shown(row["push"] or None, ".0%") for row in rows],
        }
    needs = figures("max_price" if is_lay else "min_price", ".2f")
    return {
        "Date": list(map(_day_and_month, if_varied("date"))),
        "Match": figures("match"),
        "Vote": figures("prediction") if isinstance(sheet.target, Labels | YesOrNo) else [],
        **forecast,
        "k": if_varied("neighbours") if sheet.target else [],
        "Price": figures("price", ".2f"),
        "Book": if_varied("book"),
        "Odds": if_varied("odds_taken"),
        "EV": figures("ev", "+z.1%"),
        "Needs": [] if "stake" in sheet.table else needs,
        "Stake": money("stake"),
        "Liability": money("liability") if is_lay else [],
        "Verdict": figures("verdict"),
        "Note": figures("marks"),
    }


def _day_and_month(date: str) -> str:
    return f"{dt.date.fromisoformat(date):%d %b}"


def _on_forecasts(sheet: Sheet, rows: list[Row]) -> str:
    if sheet.has_second_opinion:
        return (
            "Ask is the first price with positive EV on your figure. The knnbet column is the "
            "neighbours' forecast, as a second opinion."
        )
    methods = listed(sorted({row["method"] for row in rows}), "or")
    counts = {row["neighbours"] for row in rows}
    neighbours = counted(max(counts), "neighbour") if len(counts) == 1 else "k neighbours"
    subject = (
        f"{sheet.target.title}: {methods}, from {neighbours}"
        if sheet.target
        else methods.capitalize()
    )
    return f"{subject}; +/- is one standard error."


def _legend(sheet: Sheet, rows: list[Row]) -> str:
    sentences = [_on_forecasts(sheet, rows)]
    if any(row["push"] for row in rows):
        sentences.append(
            "Where a stake can be returned, both chances leave that out of the count."
            if sheet.has_second_opinion
            else "Chance is the share of a stake that wins, and Push the share that is returned."
        )
    if timings := sorted({row["odds_taken"] for row in rows} - {""}):
        sentences.append(f"The odds are taken as {listed(timings, 'or')}.")
    if terms := sorted({(row["book"], row["commission"]) for row in rows if row["price"]}):
        at = (f"{_SOURCES.get(book, book)} ({rate * 100:g}% commission)" for book, rate in terms)
        sentences.append(f"{rows[0]['side'].title()}ing at {listed(at)}.")
    if "stake" not in sheet.table and any(row["min_price"] or row.get("max_price") for row in rows):
        sentences.append("Needs is the price that would earn value.")
    return " ".join([*sentences, "`knnbet predict` explains any one match."])
