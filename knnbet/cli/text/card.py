"""A match's card, for a terminal: the fair price of each market, and the EV of those on offer."""

from typing import Any

from knnbet.cli.flags import with_flags
from knnbet.cli.text.bet import percent
from knnbet.cli.text.layout import BLANK, Page, columns, labelled, paragraph
from knnbet.messages import shown
from knnbet.pricing.prediction import Prediction


def card_page(answer: Prediction) -> Page:
    def cells(name: str, form: str = "") -> list[str]:
        return [shown(row.get(name) or None, form) for row in answer.card_rows]

    has_stakes = "expected_profit" in answer.card_rows[0]
    table = {
        "Bet": cells("bet"),
        "Chance": [percent(row["probability"]) for row in answer.card_rows],
        "+/-": cells("standard_error", ".1%"),
        "Push": cells("push", ".0%"),
        "Fair": [_fair_price(row) for row in answer.card_rows],
        "Price": cells("price", ".2f"),
        "EV": [shown(row["ev"], "+z.1%") for row in answer.card_rows],
        "Stake": cells("stake", ",.2f") if has_stakes else [],
        "Verdict": cells("verdict"),
    }
    timing = f"The odds are taken as {answer.odds_taken}. " if answer.odds_taken else ""
    legend = f"{timing}Fair is the price at which a bet breaks even before commission. "
    return [
        columns(table, left=("Bet",)),
        BLANK,
        paragraph(f"{legend}Name one as the --target to see its neighbours."),
        *labelled("Notes", *map(with_flags, answer.notes)),
    ]


def _fair_price(row: dict[str, Any]) -> str:
    """A bet that is already won or lost has none."""
    if not row["standard_error"]:
        return "won" if row["probability"] else "lost"
    return f"{(1 - row['push']) / row['probability']:.2f}" if row["probability"] else "-"
