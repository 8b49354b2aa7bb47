"""The lines about a bet that `predict` and `ev` share."""

from typing import TYPE_CHECKING

from knnbet.cli.layout import labelled

if TYPE_CHECKING:
    from knnbet.betting.calculator import ExpectedValue
    from knnbet.forecast.prediction import Prediction


def percent(share: float | None, form: str = ".1%") -> str:
    """Never rounded to a certainty that it is not."""
    if share is not None and (0 < share < 0.0005 or 0.9995 <= share < 1):
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return "-" if share is None else format(share, form)


def price_text(price: float) -> str:
    return f"{price:.2f}" if abs(price - round(price, 2)) < 1e-9 else f"{price:.3f}"


def estimate_text(answer: "Prediction | ExpectedValue") -> str:
    if answer.standard_error is None:
        return percent(answer.probability)
    interval = f"95% interval {percent(answer.low)} to {percent(answer.high)}"
    return f"{percent(answer.probability)} +/- {answer.standard_error * 100:.1f} points; {interval}"


def chance_text(answer: "Prediction | ExpectedValue") -> str:
    if answer.chance_if_fair is None or answer.price is None:
        return ""
    return f"If {price_text(answer.price)} were fair, a count this good comes {percent(answer.chance_if_fair)} of the time"


def bet_lines(
    answer: "Prediction | ExpectedValue", book: str = "", limit: float | None = None
) -> list[str]:
    """`limit` is the least generous price that would earn `value`."""
    better = "or more" if answer.side == "back" else "or less"
    prices = f"Break-even price {answer.break_even:.4f}" if answer.break_even else ""
    if limit:
        prices += f"; value at {limit:.2f} {better}"
    elif answer.ask_price:
        prices += f"; EV is positive at {answer.ask_price:.2f} {better}"
    if answer.price is None or answer.commission is None:
        return (
            labelled("Price", prices + f" ({(answer.commission or 0) * 100:g}% commission)")
            if prices
            else []
        )
    liability = f" (liability {answer.liability:,.2f})" if answer.side == "lay" else ""
    before = f" ({answer.expected_profit_before_commission:+z,.2f} before commission)"
    profit = (
        f"Stake {answer.stake:,.2f}{liability}: expected profit {answer.expected_profit:+z,.2f}"
    )
    return labelled(
        f"{answer.side.title()} at {price_text(answer.price)}",
        f"EV {answer.ev:+z.1%} after {answer.commission * 100:g}% commission{book}",
        profit + before * (answer.commission > 0)
        if answer.stake
        else "No stake, since only value bets get one",
        prices,
    )
