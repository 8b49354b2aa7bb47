"""One match's answer, for a terminal."""

import datetime as dt
from typing import Any

from knnbet.betting.record import standard_error
from knnbet.betting.value import CHECK_PRICE, NO_VALUE, UNPROVEN
from knnbet.cli.flags import with_flags
from knnbet.cli.text.bet import (
    bet_lines,
    break_even_text,
    chance_text,
    estimate_text,
    or_better,
    percent,
    push_text,
)
from knnbet.cli.text.layout import (
    BLANK,
    Lines,
    Page,
    aligned,
    columns,
    headline,
    labelled,
    paragraph,
    table,
)
from knnbet.matches.books import OWN, PRICES
from knnbet.messages import duration, listed, shown
from knnbet.pricing.prediction import Neighbour, Prediction
from knnbet.pricing.sheet import BY_OUTCOME

_LISTED = 5
_MOST_REASONS = 3
_WORTH_NAMING = 0.004  # A feature's pull, on the logit scale.
_WORTH_EXPLAINING = 0.01  # The neighbours' correction.
_LEAST_SHOWN = 0.0005  # Anything less would be printed as 0.0 points.
_LONGEST_LABEL, _LONGEST_PRICE = 24, 1000
_FRESH_FOR = 60


def prediction_page(answer: Prediction) -> Page:
    if answer.kickoff:
        start = dt.datetime.fromisoformat(answer.kickoff)
        when = f"{start:%a} {start.day} {start:%b %H:%M}"
    else:
        when = f"{answer.date:%a} {answer.date.day} {answer.date:%b %Y}"
    title = ", ".join(filter(None, (_teams(answer), when, answer.state)))
    page: Page = [headline(title, answer.verdict), BLANK]
    if answer.card_rows:
        return page + _card(answer)
    lines = [
        *_chance(answer),
        *bet_lines(answer, _book(answer)),
        _price_to_take(answer),
        ("Other results", [_other_results(answer)]),
        ("Market", _market(answer)),
        ("Neighbours", _neighbours(answer)),
        (answer.verdict.capitalize(), [_why(answer)]),
        ("Notes", list(map(with_flags, answer.notes))),
    ]
    page += [*_outcomes(answer), *aligned(lines), BLANK]
    if answer.advice:
        page += [paragraph(with_flags(answer.advice)), BLANK]
    return page + _nearest(answer)


def _teams(match: Prediction | Neighbour) -> str:
    return f"{match.home or '?'} v {match.away or '?'}" if match.home or match.away else ""


def _outcomes(answer: Prediction) -> Page:
    if not answer.by_outcome:
        return []
    rows = [["", "Chance", "Price", "EV", "Verdict"]]
    for name in answer.classes or ():
        chance, price, ev, verdict = (answer.by_outcome[f"{name}_{part}"] for part in BY_OUTCOME)
        rows.append(
            [name.title(), percent(chance), shown(price, ".2f"), shown(ev, "+z.1%"), verdict]
        )
    return [table(rows, left=(0, 4)), BLANK]


def _chance(answer: Prediction) -> Lines:
    if answer.probability is None:
        mean = f"{answer.prediction:.4g}"
        if answer.standard_error is not None:
            mean += f" +/- {answer.standard_error:.2g}"
            mean += f"; 95% interval {answer.low:.4g} to {answer.high:.4g}"
        return [(answer.title, [mean, "The neighbours' mean; one match varies far more"])]
    if answer.classes and not answer.by_outcome:
        shares = sorted(answer.classes.items(), key=lambda pair: -pair[1])
        votes = listed(f"{label} {share:.1%}" for label, share in shares if share)
        chance = f"Chance of {answer.selection or answer.prediction}: {estimate_text(answer)}"
        return [(answer.title, [f"{answer.prediction}, by the vote: {votes}", chance])]
    chance = estimate_text(answer)
    fair = _fair_price(answer.probability, answer.push)
    if answer.method != "plain" and answer.standard_error and fair:
        chance = f"{chance.partition(';')[0]}, a fair price of {fair}"
    bet, texts = answer.bet if _teams(answer) else answer.title, [chance, push_text(answer)]
    return [("Bet", [bet]), ("Chance", texts)] if len(bet) > _LONGEST_LABEL else [(bet, texts)]


def _fair_price(probability: float, push: float | None) -> str:
    at_stake = 1 - (push or 0)
    return f"{at_stake / probability:.2f}" if probability * _LONGEST_PRICE > at_stake else ""


def _book(answer: Prediction) -> str:
    if answer.book == OWN.name:
        return "at the market's odds"
    return "" if answer.book in PRICES else f"at {answer.book}"


def _price_to_take(answer: Prediction) -> tuple[str, list[str]]:
    """The price that earns value if any can, and otherwise the first with positive EV."""
    if needed := answer.min_price or answer.max_price:
        label = "Min price" if answer.side == "back" else "Max price"
        after = (
            f", after {answer.commission:.0%} commission"
            if answer.commission and not answer.price
            else ""
        )
        return label, [f"{or_better(needed, answer)} is value{after}"]
    if answer.method == "plain" and answer.commission is not None:
        return "Break-even", [break_even_text(answer)]
    if answer.ask_price and answer.verdict in (NO_VALUE, ""):
        return "Break-even", [f"EV is positive at {or_better(answer.ask_price, answer)}"]
    return "", []


def _other_results(answer: Prediction) -> str:
    names = {"home": answer.home or "home", "draw": "draw", "away": answer.away or "away"}
    shares = answer.other_results.items()
    text = ", ".join(f"{names[pick]} about {share:.0%}" for pick, share in shares)
    return text[:1].upper() + text[1:]


def _market(answer: Prediction) -> list[str]:
    """What the prices say, how old they are, and what the user's own price adds."""
    if answer.state:
        return ["The odds from before kick-off, and the time left"] * (answer.method != "plain")
    if answer.market is None:
        return ["None for this bet, so the match's other odds price it"] * answer.by_scorelines
    if answer.is_price_the_market:
        return [f"Your price implies {percent(answer.market)} without the usual margin"]
    age = answer.market_age or 0
    when = "seen a day or so before kick-off" if answer.odds_taken == "early" else "at kick-off"
    if age >= _FRESH_FOR or answer.kickoff:
        seen = dt.datetime.fromisoformat(answer.market_seen)
        when = f"of {seen:%a %H:%M}" + (f", {duration(age)} old" if age >= _FRESH_FOR else "")
    texts = [f"{percent(answer.market)} by the odds {when}"]
    if abs(answer.handicap_shift) >= _WORTH_EXPLAINING:
        texts.append(f"The handicap adds {answer.handicap_shift * 100:+.1f} points")
    if answer.price and abs(shift := answer.price_shift or 0) >= _LEAST_SHOWN:
        before = answer.listed_price or answer.price
        moved = f"has {'drifted' if answer.price > before else 'shortened'} from {before:.2f}"
        if before == answer.price:
            moved = "is still on offer" if answer.listed_price and age else "is news too"
        texts.append(f"The price {moved}: {shift * 100:+.1f} points")
    return texts


def _neighbours(answer: Prediction) -> list[str]:
    if not answer.neighbours:
        return []
    count = f"{answer.neighbours:,} earlier matches"
    if answer.by_scorelines:
        return [f"{count} at similar odds correct the scorelines"]
    if answer.wins is not None:
        share = answer.wins / answer.neighbours
        error = standard_error(share, float(answer.neighbours))
        verb = "won all or half" if answer.target.endswith((".25", ".75")) else "won"
        verb = "went that way" if answer.classes and not answer.by_outcome else verb
        count = f"{answer.wins:,} of {answer.neighbours:,} {verb}"
        count += f" ({share:.1%} +/- {error * 100:.1f})"
    if answer.method == "plain" or answer.probability is None or answer.market is None:
        matched = f"Matched on {listed(answer.features)}, within distance {answer.distance:.2f}"
        return [count, matched, chance_text(answer)]
    added = answer.probability - (answer.price_shift or 0) - answer.handicap_shift - answer.market
    reasons = _reasons(answer) if abs(added) >= _WORTH_EXPLAINING else []
    return [f"{count}; they add {added * 100:+z.1f} points", *reasons]


def _reasons(answer: Prediction) -> list[str]:
    strongest = sorted(answer.leanings.items(), key=lambda pair: -abs(pair[1]))[:_MOST_REASONS]
    return [
        f"{'Up' if pull > 0 else 'Down'}: {answer.reasons[name]}"
        for name, pull in strongest
        if abs(pull) > _WORTH_NAMING
    ]


def _why(answer: Prediction) -> str:
    """The reason for a verdict, unless a note gives it."""
    if answer.verdict == CHECK_PRICE and answer.state and not answer.standard_error:
        return "No book offers a bet that is already settled"
    if answer.verdict == CHECK_PRICE and not answer.notes:
        return "This far from the market, a typo or late news is likelier than value"
    if answer.verdict != UNPROVEN:
        return ""
    if answer.state:
        return "In play, the market sees the match and knnbet does not"
    if answer.method == "plain":
        return "A plain count is too noisy to show value against a price"
    return "" if answer.notes else "The EV is positive, but a loss lies within the interval"


def _nearest(answer: Prediction) -> Page:
    near = answer.nearest_rows[:_LISTED]
    if not near:
        return []
    score_tells = all(n.score for n in near) and (answer.by_outcome or answer.prediction is None)
    form = ".2f" if near[-1].distance > 0.1 else ".3f"
    cells = {
        "Nearest": [n.date for n in near],
        "Match": [_teams(n) for n in near],
        "Score": [n.score for n in near],
        "Outcome": [] if score_tells else [_outcome(n.outcome, answer) for n in near],
        "Home odds" if answer.by_scorelines else "Fair odds": [shown(n.fair, ".2f") for n in near],
        "Closed": [shown(n.close, ".2f") for n in near],
        "Distance": [format(n.distance, form) for n in near],
    }
    return [columns(cells, left=("Nearest", "Match", "Outcome"))]


def _outcome(outcome: float | str, answer: Prediction) -> str:
    if isinstance(outcome, str):
        return outcome
    if answer.probability is None:
        return f"{outcome:g}"
    return "yes" if outcome else "no"


def _card(answer: Prediction) -> Page:
    def cells(name: str, form: str = "") -> list[str]:
        return [shown(row.get(name) or None, form) for row in answer.card_rows]

    has_stakes = "expected_profit" in answer.card_rows[0]
    table = {
        "Bet": cells("bet"),
        "Chance": [percent(row["probability"]) for row in answer.card_rows],
        "+/-": cells("standard_error", ".1%"),
        "Push": cells("push", ".0%"),
        "Fair": list(map(_fair_or_settled, answer.card_rows)),
        "Price": cells("price", ".2f"),
        "EV": [shown(row["ev"], "+z.1%") for row in answer.card_rows],
        "Stake": cells("stake", ",.2f") if has_stakes else [],
        "Verdict": cells("verdict"),
    }
    legend = "Fair is the price at which a bet breaks even before commission. "
    return [
        columns(table, left=("Bet",)),
        BLANK,
        paragraph(f"{legend}Name one as the --target to see its neighbours."),
        *labelled("Notes", *map(with_flags, answer.notes)),
    ]


def _fair_or_settled(row: dict[str, Any]) -> str:
    if not row["standard_error"]:
        return "won" if row["probability"] else "lost"
    return _fair_price(row["probability"], row["push"]) or "-"
