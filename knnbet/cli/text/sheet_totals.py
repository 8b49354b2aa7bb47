"""What is said of a whole sheet in any format, and so without loading rich."""

from collections import Counter

from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN, VALUE
from knnbet.messages import counted
from knnbet.pricing.sheet import Sheet

YOUR_CLAIM = (
    "Any edge here is your own claim: the chances, EVs and stakes come from your probabilities, "
    "which knnbet has not tested. `knnbet backtest --compare` tests them on past matches."
)
BEST_FIRST = (VALUE, CHECK_PRICE, UNPROVEN, NO_VALUE, "")


def totals(sheet: Sheet) -> str:
    table = sheet.table
    verdicts, unanswered = Counter(table["verdict"].tolist()), int((table["method"] == "").sum())
    counts = [
        f"{verdicts[verdict]:,} {verdict}" for verdict in BEST_FIRST[:-1] if verdicts[verdict]
    ]
    if unanswered:
        counts.append(f"{unanswered:,} not forecast")
    line = counted(len(set(table["_match"].tolist())), "match")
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
