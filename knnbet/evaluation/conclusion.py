"""What a backtest or a user's own bets show, in plain words. Noise is never called an edge."""

import math
from collections.abc import Sequence
from enum import Enum

from knnbet.evaluation.baselines import MARKET
from knnbet.evaluation.ledger import (
    MARKET_BETS,
    PLAIN_BETS,
    POSITIVE_EV,
    STAKED,
    VALUE_BETS,
    Returns,
)
from knnbet.evaluation.quality import Comparison, Quality
from knnbet.evaluation.scoring import Average
from knnbet.messages import counted, listed

LEAK = "a feature probably leaks"

_FEWEST_TO_JUDGE, _FEWEST_FOR_A_TIE = 150, 1000
_LEAST_GAP = 1e-5  # As a share of the loss. A smaller one is a tie, however steady it is.
_LEAST_MOVE = 0.005
_HONEST_EV_WITHIN = 0.01
# The first of these that has any bets is the one that the conclusion is about.
_HEADLINE_BETS = {
    STAKED: "with Kelly stakes made {0.profit:+,.2f} on {0.staked:,.2f} staked, and so",
    VALUE_BETS: "that earned a verdict of value",
    POSITIVE_EV: "that had positive EV",
}


FEWEST_BETS = 30
_LEAST_EDGE = 0.0005  # A smaller one is rounding, however steady it is.


class Standing(Enum):
    """How a forecast compares with the benchmark."""

    BETTER, LEVEL, WORSE, UNKNOWN = range(4)

    @classmethod
    def of(cls, quality: Quality) -> "Standing":
        if quality.matches < _FEWEST_TO_JUDGE:
            return cls.UNKNOWN
        rule, gap = next(iter(quality.differences.items()))
        counts = abs(gap.mean) > _LEAST_GAP * quality.losses[rule]
        if counts and gap.high < 0:
            return cls.BETTER
        if counts and gap.low > 0:
            return cls.WORSE
        return cls.UNKNOWN if quality.matches < _FEWEST_FOR_A_TIE else cls.LEVEL

    def phrase(self, benchmark: str) -> str:
        return self._words(benchmark)[1]

    def said_of(self, subject: str, benchmark: str) -> str:
        return " ".join(filter(None, [subject, *self._words(benchmark)]))

    def _words(self, benchmark: str) -> tuple[str, str]:
        """The phrase, after any verb that it needs to make a sentence."""
        match self, benchmark == MARKET:
            case Standing.BETTER, True:
                return "", "adds value beyond the price"
            case Standing.BETTER, False:
                return "", f"beats the {benchmark}"
            case Standing.LEVEL, True:
                return "", "echoes the market"
            case Standing.LEVEL, False:
                return "is", f"no better than the {benchmark}"
            case Standing.WORSE, _:
                return "is", f"worse than the {benchmark}"
        return "has", "too few matches to tell"


def on_leak(leaking: Sequence[str]) -> str:
    return (
        f"Do not trust this backtest. {listed(leaking)} probably leaks the future, since it "
        "foresees results or prices better than any pre-match figure plausibly can. Check "
        "when its values were recorded, and run again without it."
    )


def on_forecast(quality: Quality, benchmark: str, subject: str, leaks: bool) -> list[str]:
    found, sentences = Standing.of(quality), []
    if found is Standing.UNKNOWN:
        sentences.append(
            f"There are too few matches to tell: {quality.matches:,} cannot separate the forecast "
            f"from the {benchmark}."
        )
    else:
        rule, gap = next(iter(quality.differences.items()))
        subject = "Taken at face value, the forecast" if leaks else subject
        sentences.append(
            f"{found.said_of(subject, benchmark)}: over {quality.matches:,} matches, its "
            f"{rule.replace('_', ' ')} differs by {gap.mean:+z.5f} "
            f"(95% interval {gap.low:+z.5f} to {gap.high:+z.5f}; lower is better)."
        )
    if benchmark != MARKET:
        sentences.append("There is no market to compare with, so this shows no betting edge.")
    elif found is not Standing.UNKNOWN and (quality.move_foreseen or 0) > _LEAST_MOVE:
        sentences.append(
            f"It foresaw {quality.move_foreseen:.1%} of the move to the closing price."
        )
    return sentences


def on_rival(quality: Quality, rival: Comparison, benchmark: str, bets: Returns | None) -> str:
    found, gap, name = Standing.of(quality), rival.against_knnbet, rival.name
    if rival.matches < _FEWEST_TO_JUDGE:
        return f"There are too few matches to judge {name}: it has {rival.matches:,}."
    standing = "better than" if gap.high < 0 else "worse than" if gap.low > 0 else "level with"
    verb = {Standing.BETTER: "beats", Standing.WORSE: "is worse than"}.get(found)
    text = (
        f"{name} {verb or 'cannot be told from'} the {benchmark} on its {rival.matches:,} "
        f"matches, and is {standing} knnbet ({gap.mean:+z.5f} +/- {gap.error:.5f}). "
        f"{_on_weight(rival.weight, benchmark)}"
    )
    if bets:
        text += f" Its {counted(bets.bets, 'bet')} claimed {bets.claimed_ev:+.1%}"
        if bets.closing_ev:
            text += f", came to {bets.closing_ev.mean:+z.1%} at the close,"
        text += f" and {on_yield(bets)}."
    return text


def _on_weight(weight: Average, benchmark: str) -> str:
    if math.isnan(weight.mean):
        return f"It holds nothing that the {benchmark} does not."
    finding = "It adds something to" if weight.low > 0 else "There is no sign that it adds to"
    return (
        f"{finding} the {benchmark}: the best blend of the two gives it a weight of "
        f"{weight.mean:z.0%} (95% interval {weight.low:z.0%} to {weight.high:z.0%})."
    )


def on_betting(betting: dict[str, Returns | None], is_plain: bool, best_of_many: bool) -> list[str]:
    if not betting:
        return []
    name = next((name for name in _HEADLINE_BETS if betting.get(name)), POSITIVE_EV)
    returns = betting[name]
    sentences = ["No price had positive EV, so there was nothing to bet on."]
    if returns:
        which = _HEADLINE_BETS[name].format(returns)
        sentences = [f"The {counted(returns.bets, 'bet')} {which} {on_yield(returns)}."]
        if returns.closing_ev and returns.matches >= FEWEST_BETS:
            at_close = returns.closing_ev.mean
            sentences.append(f"At the fair closing price they were worth {at_close:+z.1%}.")
    if STAKED in betting and name != STAKED:
        sentences.insert(0, "No bet earned a stake.")
    if returns and returns.profit > 0 and best_of_many:
        sentences.append(_on_best_prices(betting.get(MARKET_BETS)))
    claims = betting.get(POSITIVE_EV if is_plain else PLAIN_BETS)
    if claims and claims.bets >= FEWEST_BETS:
        real = claims.closing_ev or claims.yield_
        if claims.claimed_ev > real.high + _HONEST_EV_WITHIN:
            worth = "was worth {:+z.1%} at the close" if claims.closing_ev else "yielded {:+.1%}"
            sentences.append(
                f"The plain method's claimed EV is not real: it claimed {claims.claimed_ev:+.1%} "
                f"on {claims.bets:,} bets and {worth.format(real.mean)}."
            )
    return sentences


def _on_best_prices(alone: Returns | None) -> str:
    text = "Put any profit down to taking the best of many prices, not to the model"
    if alone:
        text += f": the market's own probability finds {counted(alone.bets, 'bet')} at these prices"
        text += f", with a yield of {alone.yield_.mean:+.1%}"
        text += f" and worth {alone.closing_ev.mean:+.1%} at the close" if alone.closing_ev else ""
    return f"{text}. A real account can seldom take such prices for long."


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
    return f"{text}, which luck alone could give"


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
