"""What a yield shows, in plain words."""

from knnbet.evaluation.ledger import Returns

FEWEST_BETS = 30


def on_yield(returns: Returns) -> str:
    made = returns.yield_
    text = f"yielded {made.mean:+.1%} (95% interval {made.low:+.1%} to {made.high:+.1%})"
    if returns.bets < FEWEST_BETS:
        return f"{text}: far too few to tell from luck"
    if made.low > 0:
        chance = max(returns.chance_with_no_edge, 0.001)
        return f"{text}; luck alone does that well at most {chance:.1%} of the time"
    if made.high < 0:
        return f"{text}: a loss that luck does not explain"
    text += ", which luck alone could give"
    if returns.bets_needed:
        text += f"; telling this yield from zero would take about {returns.bets_needed:,} bets"
    return text
