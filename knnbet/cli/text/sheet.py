"""The bet sheet, for a terminal: the best bets first, and a line of totals."""

from collections import Counter
from typing import Any

from knnbet.arrays import records
from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN, VALUE
from knnbet.cli.flags import with_flags
from knnbet.cli.text.layout import BLANK, Entry, Page, columns, labelled, paragraph
from knnbet.forecast.notes import by_row
from knnbet.forecast.targets.columns import Labels, Number, YesOrNo
from knnbet.messages import counted, listed, shown
from knnbet.pricing.answers import COUNTS
from knnbet.pricing.sheet import BetSheet

_ORDER = (VALUE, CHECK_PRICE, UNPROVEN, NO_VALUE, "")
_SOURCES = {
    "market": "the market's odds",
    "price": "the price column",
    "back_price": "the back_price column",
    "lay_price": "the lay_price column",
}
Row = dict[str, Any]


def totals(sheet: BetSheet) -> str:
    table = sheet.table
    verdicts, unanswered = Counter(table["verdict"].tolist()), int((table["method"] == "").sum())
    counts = [f"{verdicts[verdict]:,} {verdict}" for verdict in _ORDER[:-1] if verdicts[verdict]]
    if unanswered:
        counts.append(f"{unanswered:,} not forecast")
    line = counted(verdicts.total(), "match") + (f": {', '.join(counts)}." if counts else ".")
    if not verdicts[VALUE]:
        return f"No value today. {line}" if verdicts[""] < verdicts.total() else line
    if "stake" not in table:
        return line
    line += f" Total stake {table['stake'].sum():,.2f}"
    if table["side"][0] == "lay":
        line += f" (liability {table['liability'].sum():,.2f})"
    return f"{line}, expected profit {table['expected_profit'].sum():+,.2f}."


def sheet_page(sheet: BetSheet) -> Page:
    rows = list(records(sheet.table, COUNTS))
    notes = by_row(sheet.notes)
    for place, row in enumerate(rows):
        has_teams = row["home"] or row["away"]
        row["match"] = f"{row['home']} v {row['away']}" if has_teams else f"row {place + 1}"
        row["notes"] = [with_flags(note) for note in notes.get(place, ())]
    answered = [row for row in rows if row["method"]]
    answered.sort(key=lambda row: (_ORDER.index(row["verdict"]), -(row["ev"] or 0)))
    page: Page = [paragraph(totals(sheet))]
    if answered:
        marks = _mark_notes(answered)
        page += [BLANK, columns(_cells(sheet, answered), left=("Match", "Book", "Vote")), BLANK]
        page.append(paragraph(_legend(sheet, answered)))
        for note, mark in marks.items():
            page += labelled(f"{mark}:", note, label_width=0)
    if len(answered) < len(rows):
        page += [BLANK, paragraph("Not forecast")]
        page += [
            Entry(f"{row['match']}: {'; '.join(row['notes'])}") for row in rows if not row["method"]
        ]
    return page


def _mark_notes(rows: list[Row]) -> dict[str, int]:
    """Number the distinct notes, and give each row the numbers of its own."""
    marks: dict[str, int] = {}
    for row in rows:
        row["marks"] = ",".join(
            str(marks.setdefault(note, len(marks) + 1)) for note in row["notes"]
        )
    return marks


def _cells(sheet: BetSheet, rows: list[Row]) -> dict[str, list[str]]:
    def figures(name: str, form: str = "") -> list[str]:
        return [shown(row.get(name), form) for row in rows]

    def if_varied(name: str) -> list[str]:
        return figures(name) if len({row[name] for row in rows} - {""}) > 1 else []

    def money(name: str) -> list[str]:
        return [shown(row.get(name) or None, ",.2f") for row in rows]

    is_lay = rows[0]["side"] == "lay"
    if isinstance(sheet.target, Number):
        forecast = {"Mean": figures("prediction", ".4g"), "+/-": figures("standard_error", ".2g")}
    else:
        forecast = {
            "Chance": figures("probability", ".1%"),
            "+/-": figures("standard_error", ".1%"),
        }
    needs = figures("max_price" if is_lay else "min_price", ".2f")
    return {
        "Date": [date[5:] for date in if_varied("date")],
        "Match": figures("match"),
        "Bet": figures("selection"),
        "Vote": figures("prediction") if isinstance(sheet.target, Labels | YesOrNo) else [],
        **forecast,
        "k": if_varied("neighbours"),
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


def _legend(sheet: BetSheet, rows: list[Row]) -> str:
    methods = listed(sorted({row["method"] for row in rows}), "or")
    counts = {row["neighbours"] for row in rows}
    neighbours = counted(max(counts), "neighbour") if len(counts) == 1 else "k neighbours"
    sentences = [f"{sheet.target.title}: {methods}, from {neighbours}; +/- is one standard error."]
    if timings := sorted({row["odds_taken"] for row in rows} - {""}):
        sentences.append(f"The odds are taken as {listed(timings, 'or')}.")
    if terms := sorted({(row["book"], row["commission"]) for row in rows if row["price"]}):
        at = (f"{_SOURCES.get(book, book)} ({rate * 100:g}% commission)" for book, rate in terms)
        sentences.append(f"{rows[0]['side'].title()}ing at {listed(at)}.")
    if "stake" not in sheet.table and any(row["min_price"] or row.get("max_price") for row in rows):
        sentences.append("Needs is the price that would earn value.")
    return " ".join([*sentences, "`knnbet predict` explains any one match."])
