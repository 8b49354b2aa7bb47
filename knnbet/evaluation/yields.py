"""What a yield and a closing-line value show, in plain words. Noise is never called an edge."""

from knnbet.evaluation.ledger import Returns
from knnbet.messages import counted

FEWEST_BETS = 30
_LEAST_EDGE = 0.0005  # A smaller one is rounding, however steady it is.


def on_yield(returns: Returns) -> str:
    made = returns.yield_
    if returns.matches < FEWEST_BETS:
        return f"yielded {made.mean:+.1%}: far too few to tell from luck"
    text = f"yielded {made.mean:+.1%} (95% interval {made.low:+.1%} to {made.high:+.1%})"
    if made.low > 0:
        chance = max(returns.chance_with_no_edge, 0.001)
        return f"{text}; luck alone does that well at most {chance:.1%} of the time"
    if made.high < 0:
        return f"{text}: a loss that luck does not explain"
    text += ", which luck alone could give"
    if returns.bets_needed:
        text += f"; telling this yield from zero would take about {returns.bets_needed:,} bets"
    return text


def on_own_bets(returns: Returns | None, closed: Returns | None) -> tuple[str, list[str]]:
    """The finding in a phrase, and in sentences. `closed` is for the bets that have a close."""
    if returns is None:
        return "nothing is settled yet", ["None of these bets has been won or lost."]
    finding, on_close = _on_close(closed, returns.bets)
    on_profit = (
        f"Your {counted(returns.bets, 'bet')} made {returns.profit:+z,.2f} on "
        f"{returns.staked:,.2f} staked, after commission, and so {on_yield(returns)}."
    )
    return finding, [on_close, on_profit]


def _on_close(closed: Returns | None, bets: int) -> tuple[str, str]:
    if closed is None or closed.closing_ev is None:
        return "no closing prices to judge by", (
            "None of these bets has a closing price, so only profit can judge them."
        )
    worth = closed.closing_ev
    which = (
        "your bets" if closed.bets == bets else f"the {closed.bets:,} of your bets that have one"
    )
    text = f"At the fair closing price, {which} were worth {worth.mean:+z.1%} of their stakes"
    if closed.matches < FEWEST_BETS:
        return "too few bets to tell", (
            f"{text}. That is on {counted(closed.matches, 'match')}, and it takes at least "
            f"{FEWEST_BETS} to tell whether you beat the close."
        )
    text += f" (95% interval {worth.low:+z.1%} to {worth.high:+z.1%})"
    if worth.low > 0 and worth.mean > _LEAST_EDGE:
        return "you are beating the close", (
            f"{text}. That is the best early sign of an edge, though it promises no profit."
        )
    if worth.high < 0 and worth.mean < -_LEAST_EDGE:
        return "you are losing to the close", f"{text}. Expect such bets to lose in the long run."
    return "no sign that you beat the close", f"{text}, which cannot be told from no edge."
