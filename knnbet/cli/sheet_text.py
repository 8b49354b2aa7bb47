"""The bet sheet, for a terminal: the best bets first, and a line of totals."""

from collections import Counter
from typing import Any

from knnbet.arrays import records
from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN, VALUE
from knnbet.cli.layout import paragraph, table
from knnbet.forecast.sheet import COUNTS, BetSheet
from knnbet.report.tables import shown
from knnbet.wording import counted, listed

_ORDER = (VALUE, CHECK_PRICE, UNPROVEN, NO_VALUE, "")
Row = dict[str, Any]


def totals(sheet: BetSheet) -> str:
    columns = sheet.table
    verdicts, unanswered = (
        Counter(columns["verdict"].tolist()),
        int((columns["method"] == "").sum()),
    )
    counts = [f"{verdicts[verdict]:,} {verdict}" for verdict in _ORDER[:-1] if verdicts[verdict]]
    counts += [f"{unanswered:,} not forecast"] * bool(unanswered)
    line = counted(verdicts.total(), "match") + (f": {', '.join(counts)}." if counts else ".")
    if not verdicts[VALUE]:
        return f"No value today. {line}" if verdicts[""] < verdicts.total() else line
    if "stake" not in columns:
        return line
    staked, at_risk, profit = (
        columns[name].sum() for name in ("stake", "liability", "expected_profit")
    )
    liability = f" (liability {at_risk:,.2f})" if columns["side"][0] == "lay" else ""
    return f"{line} Total stake {staked:,.2f}{liability}, expected profit {profit:+,.2f}."


def sheet_lines(sheet: BetSheet) -> list[str]:
    rows = list(records(sheet.table, COUNTS))
    for number, row in enumerate(rows, 1):
        row["match"] = (
            f"{row['home']} v {row['away']}" if row["home"] or row["away"] else f"row {number}"
        )
    rows.sort(key=lambda row: (not row["method"], _ORDER.index(row["verdict"]), -(row["ev"] or 0)))
    lines = paragraph(totals(sheet))
    if not rows:
        return lines
    marks: dict[str, int] = {}
    for row in rows:
        row["marks"] = ",".join(
            str(marks.setdefault(n, len(marks) + 1)) for n in row["note"].split("; ") if n
        )
    columns = {
        name: cells
        for name, cells in _columns(sheet, rows).items()
        if any(c not in ("", "-") for c in cells)
    }
    left = [place for place, name in enumerate(columns) if name in ("Match", "Book", "Vote")]
    lines += [
        "",
        *table([list(columns), *map(list, zip(*columns.values(), strict=True))], left),
        "",
    ]
    lines += paragraph(_legend(sheet, rows))
    return lines + [line for text, mark in marks.items() for line in paragraph(text, f"{mark}: ")]


def _columns(sheet: BetSheet, rows: list[Row]) -> dict[str, list[str]]:
    def figures(name: str, form: str) -> list[str]:
        return [shown(row.get(name), form) for row in rows]

    def varying(name: str) -> list[str]:
        cells = [row.get(name) or "" for row in rows]
        return cells if len(set(cells) - {""}) > 1 else []

    kind = sheet.target.kind
    return {
        "Date": [date[5:] for date in varying("date")],
        "Match": [row["match"] for row in rows],
        "Bet": [row["selection"] * bool(row["method"]) for row in rows] if kind == "result" else [],
        "Vote": [row["prediction"] for row in rows] if kind == "label" else [],
        "Mean": figures("prediction", ".4g") if kind == "number" else [],
        "Chance": figures("probability", ".1%"),
        "+/-": [
            shown(
                row["standard_error"] and row["standard_error"] * (1 if kind == "number" else 100),
                ".2g" if kind == "number" else ".1f",
            )
            for row in rows
        ],
        "k": figures("neighbours", "d")
        if len({row["neighbours"] for row in rows} - {None}) > 1
        else [],
        "Price": figures("price", ".2f"),
        "Book": varying("book"),
        "EV": figures("ev", "+z.1%"),
        "Needs": []
        if "stake" in sheet.table
        else figures("max_price" if "max_price" in sheet.table else "min_price", ".2f"),
        "Stake": [shown(row.get("stake") or None, ",.2f") for row in rows],
        "Risk": [shown(row["liability"] or None, ",.2f") for row in rows if row["side"] == "lay"],
        "Verdict": [row["verdict"] for row in rows],
        "Note": [row["marks"] for row in rows],
    }


def _legend(sheet: BetSheet, rows: list[Row]) -> str:
    answered = [row for row in rows if row["method"]]
    if not answered:
        return "No match could be forecast."
    methods = listed(sorted({row["method"] for row in answered}), "or")
    most = max(row["neighbours"] for row in answered)
    legend = f"{sheet.target.title}: {methods}, from up to {most:,} neighbours; +/- is one standard error."
    terms = sorted({(row["book"], row["commission"]) for row in answered if row["price"]})
    if terms:
        names = {
            "market": "the market's odds",
            "price": "the price column",
            "lay_price": "the lay_price column",
        }
        at = listed(f"{names.get(book, book)} ({rate * 100:g}% commission)" for book, rate in terms)
        legend += f" {rows[0]['side'].title()}ing at {at}."
    if "stake" not in sheet.table and any(row["min_price"] or row.get("max_price") for row in rows):
        legend += " Needs is the price that would earn value."
    return f"{legend} `knnbet predict` explains any one match."
