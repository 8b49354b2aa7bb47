"""A bet, for a terminal: the answer of `ev`, and the lines that `predict` shares with it."""

from typing import TYPE_CHECKING, TypeAlias

from knnbet.betting.value import UNPROVEN
from knnbet.cli.text.layout import BLANK, Lines, Page, aligned, headline

if TYPE_CHECKING:
    from knnbet.betting.calculator import ExpectedValue
    from knnbet.pricing.prediction import Prediction

Answer: TypeAlias = "Prediction | ExpectedValue"


def expected_value_page(answer: "ExpectedValue") -> Page:
    record = f"{answer.wins:,} of {answer.neighbours:,} won" if answer.wins is not None else ""
    unproven = [
        "The EV is only as good as the probability",
        "`knnbet predict` tests a price against the market",
    ]
    lines = [
        ("Probability", [estimate_text(answer), push_text(answer)]),
        ("Record", [record, chance_text(answer)]),
        *bet_lines(answer),
        ("Break-even", [break_even_text(answer)]),
        ("Unproven", unproven if answer.verdict == UNPROVEN else []),
    ]
    return [headline(f"Expected value {answer.ev:+z.1%}", answer.verdict), BLANK, *aligned(lines)]


def percent(share: float | None) -> str:
    """Never rounded to a certainty that it is not."""
    if share is not None and (0 < share < 0.0005 or 0.9995 <= share < 1):
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return "-" if share is None else f"{share:.1%}"


def price_text(price: float) -> str:
    return f"{price:.2f}" if abs(price - round(price, 2)) < 1e-9 else f"{price:.3f}"


def estimate_text(answer: Answer) -> str:
    if not answer.standard_error:
        return percent(answer.probability)
    if answer.probability in (0, 1):
        return f"95% interval {percent(answer.low)} to {percent(answer.high)}; nothing is certain"
    interval = f"95% interval {percent(answer.low)} to {percent(answer.high)}"
    return f"{percent(answer.probability)} +/- {answer.standard_error * 100:.1f} points; {interval}"


def push_text(answer: Answer) -> str:
    if not answer.push:
        return ""
    return f"That share of the stake wins, and {percent(answer.push)} is returned"


def chance_text(answer: Answer) -> str:
    if answer.chance_if_fair is None or answer.price is None:
        return ""
    how_often = f"{percent(answer.chance_if_fair)} of the time"
    return f"If {price_text(answer.price)} were fair, a count this good comes {how_often}"


def bet_lines(answer: Answer, book: str = "") -> Lines:
    """The EV, and what it comes to on any stake that was given or worked out."""
    if answer.price is None or answer.commission is None:
        return []
    commission = f"after {answer.commission * 100:g}% commission" if answer.commission else ""
    worth = " ".join(filter(None, [f"EV {answer.ev:+z.1%}", book, commission]))
    lines = [(f"{answer.side.title()} at {price_text(answer.price)}", [worth])]
    if answer.stake in (0, 1):
        return lines
    profit = f"Expected profit {answer.expected_profit:+z,.2f}"
    if answer.commission:
        profit += f" ({answer.expected_profit_before_commission:+z,.2f} before commission)"
    liability = f"Liability {answer.liability:,.2f}" if answer.side == "lay" else ""
    return [*lines, (f"Stake {answer.stake:,.2f}", [profit, liability])]


def or_better(price: float, answer: Answer) -> str:
    return f"{price:.2f} or more" if answer.side == "back" else f"{price:.2f} or less"


def break_even_text(answer: Answer) -> str:
    if not answer.break_even:
        return "A chance of 0% or 100% has no break-even price"
    text = f"{answer.break_even:.4f}"
    if answer.ask_price:
        text += f"; EV is positive at {or_better(answer.ask_price, answer)}"
    return text
