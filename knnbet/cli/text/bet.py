"""A bet, for a terminal: the answer of `ev`, and the lines that `predict` shares with it."""

from typing import TYPE_CHECKING, TypeAlias

from knnbet.betting.value import UNPROVEN, VALUE
from knnbet.cli.text.layout import BLANK, Page, headline, labelled

if TYPE_CHECKING:
    from knnbet.betting.calculator import ExpectedValue
    from knnbet.pricing.prediction import Prediction

Answer: TypeAlias = "Prediction | ExpectedValue"


def expected_value_page(answer: "ExpectedValue") -> Page:
    page: Page = [headline(f"Expected value {answer.ev:+z.1%}", answer.verdict), BLANK]
    page += labelled("Probability", estimate_text(answer), push_text(answer))
    if answer.wins is not None:
        record = f"{answer.wins:,} of {answer.neighbours:,} won"
        page += labelled("Record", record, chance_text(answer))
    page += bet_lines(answer, break_even_text(answer))
    if answer.verdict == UNPROVEN:
        page += labelled(
            "Unproven",
            "The EV is only as good as the probability",
            "`knnbet predict` tests a price against the market",
        )
    return page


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


def bet_lines(answer: Answer, advice: str, book: str = "") -> Page:
    """`advice` says what price to ask for."""
    if answer.commission is None:
        return []
    commission = f"{answer.commission * 100:g}% commission"
    if answer.price is None:
        return labelled(
            "No price", advice, f"That allows for {commission}" if answer.break_even else ""
        )
    terms = " ".join(filter(None, [book, f"after {commission}" if answer.commission else ""]))
    return labelled(
        f"{answer.side.title()} at {price_text(answer.price)}",
        f"EV {answer.ev:+z.1%} {terms}".strip(),
        _profit(answer),
        advice,
    )


def _profit(answer: Answer) -> str:
    if not answer.stake:
        return "" if answer.verdict == VALUE else "No stake, since only value bets get one"
    liability = f" (liability {answer.liability:,.2f})" if answer.side == "lay" else ""
    text = f"Stake {answer.stake:,.2f}{liability}: expected profit {answer.expected_profit:+z,.2f}"
    if answer.commission:
        text += f" ({answer.expected_profit_before_commission:+z,.2f} before commission)"
    return text


def or_better(price: float, answer: Answer) -> str:
    return f"{price:.2f} or more" if answer.side == "back" else f"{price:.2f} or less"


def break_even_text(answer: Answer) -> str:
    if not answer.break_even:
        return "A chance of 0% or 100% has no break-even price"
    text = f"Break-even price {answer.break_even:.4f}"
    if answer.ask_price:
        text += f"; EV is positive at {or_better(answer.ask_price, answer)}"
    return text
