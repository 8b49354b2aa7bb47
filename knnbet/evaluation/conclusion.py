"""What a backtest shows, in plain words. Noise is never called an edge."""

from collections.abc import Sequence

from knnbet.evaluation.ledger import Returns
from knnbet.evaluation.quality import BASE_RATE, MARKET, POISSON, Quality
from knnbet.evaluation.scoring import Average
from knnbet.wording import counted, listed

ADDS_VALUE, ECHOES = "adds value beyond the price", "echoes the market"
WORSE, TOO_FEW, LEAK = "is worse than the market", "too few matches to tell", "probably leaks"
VALUE_BETS, POSITIVE_EV, STAKED = "value", "positive EV", "Kelly stakes"
PLAIN_BETS, MARKET_BETS = "plain count", "market alone"

_FEWEST_TO_JUDGE, _FEWEST_FOR_A_TIE, _FEWEST_BETS = 150, 1000, 30


def finding(quality: Quality, benchmark: str) -> str:
    difference = next(iter(quality.differences.values()))
    if quality.matches < _FEWEST_TO_JUDGE:
        return TOO_FEW
    if difference.high < 0:
        return ADDS_VALUE if benchmark == MARKET else f"beats the {benchmark}"
    if difference.low > 0:
        return f"is worse than the {benchmark}"
    if quality.matches < _FEWEST_FOR_A_TIE:
        return TOO_FEW
    return ECHOES if benchmark == MARKET else f"is no better than the {benchmark}"


def _gap(quality: Quality) -> str:
    rule, difference = next(iter(quality.differences.items()))
    return (
        f"over {counted(quality.matches, 'match')}, its {rule.replace('_', ' ')} differs by "
        f"{difference.mean:+.5f} (95% interval {difference.low:+.5f} to {difference.high:+.5f}; lower is better)"
    )


def on_forecast(quality: Quality, benchmark: str, leaks: Sequence[str]) -> list[str]:
    found = finding(quality, benchmark)
    if found == TOO_FEW:
        sentences = [
            f"Too few matches to tell: {quality.matches:,} cannot separate the forecast from the {benchmark}."
        ]
    else:
        sentences = [f"The forecast {found}: {_gap(quality)}."]
    if leaks:
        sentences = [
            f"Do not trust this backtest: {listed(leaks)} probably leaks the future, since it "
            "predicts results better than any pre-match figure plausibly can. Check when its "
            "values were recorded, and run again without it.",
            f"Taken at face value, {sentences[0][0].lower()}{sentences[0][1:]}",
        ]
    if benchmark in (BASE_RATE, POISSON):
        sentences.append("There is no market price to compare with, so this shows no betting edge.")
    elif quality.move_foreseen is not None and quality.move_foreseen > 0.005 and found != TOO_FEW:
        sentences.append(
            f"It foresaw {quality.move_foreseen:.1%} of the move to the closing price."
        )
    return sentences


def on_rival(name: str, quality: Quality, against_knnbet: Average, benchmark: str) -> str:
    found = finding(quality, benchmark)
    if found == TOO_FEW:
        return f"There are too few matches to judge {name}."
    standing = (
        "better than"
        if against_knnbet.high < 0
        else "worse than"
        if against_knnbet.low > 0
        else "level with"
    )
    return f"{name} {found}, and is {standing} knnbet ({against_knnbet.mean:+.5f} +/- {against_knnbet.error:.5f})."


def on_betting(
    betting: dict[str, Returns | None], is_plain: bool, takes_the_best: bool
) -> list[str]:
    if not betting:
        return []
    name = VALUE_BETS if betting[VALUE_BETS] else POSITIVE_EV
    returns = betting[name]
    if returns is None:
        return ["No price had positive EV, so there was nothing to bet on."]
    sentences = [
        _on_yield(returns, "earned a verdict of value" if name == VALUE_BETS else "had positive EV")
    ]
    alone = betting.get(MARKET_BETS)
    if takes_the_best and alone and (returns.profit > 0 or returns.claimed_ev > 0):
        worth = f", worth {alone.closing_ev.mean:+.1%} at the close" if alone.closing_ev else ""
        sentences.append(
            "Put any profit down to taking the best of many prices, not to the model: the market's "
            f"own probability finds {counted(alone.bets, 'bet')} at these prices, with a yield of "
            f"{alone.yield_.mean:+.1%}{worth}. A real account can seldom take such prices for long."
        )
    claims = betting.get(POSITIVE_EV if is_plain else PLAIN_BETS)
    if claims and claims.bets >= _FEWEST_BETS:
        real = claims.closing_ev or claims.yield_
        if claims.claimed_ev > real.high + 0.01:
            shown = (
                "was worth {:+.1%} at the closing price" if claims.closing_ev else "yielded {:+.1%}"
            )
            sentences.append(
                f"The plain method's claimed EV is not real: it claimed {claims.claimed_ev:+.1%} "
                f"on {counted(claims.bets, 'bet')} and {shown.format(real.mean)}."
            )
    return sentences


def _on_yield(returns: Returns, which: str) -> str:
    made = returns.yield_
    sentence = (
        f"The {counted(returns.bets, 'bet')} that {which} yielded {made.mean:+.1%} "
        f"(95% interval {made.low:+.1%} to {made.high:+.1%})"
    )
    if returns.bets < _FEWEST_BETS:
        return f"{sentence}: far too few to tell from luck."
    if made.low > 0:
        return f"{sentence}; luck alone does that well {max(returns.chance_with_no_edge, 0.001):.1%} of the time or less."
    if made.high < 0:
        return f"{sentence}: a loss that luck does not explain."
    needed = (
        f"; telling this yield from zero would take about {returns.bets_needed:,} bets"
        if returns.bets_needed
        else ""
    )
    return f"{sentence}, which luck alone could give{needed}."
