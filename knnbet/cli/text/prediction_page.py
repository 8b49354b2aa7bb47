"""One match's answer, for a terminal."""

from math import inf
from typing import Any

from knnbet.betting.record import standard_error
from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE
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
    LABEL_WIDTH,
    Page,
    columns,
    headline,
    labelled,
    paragraph,
    table,
)
from knnbet.matches.books import OWN, PRICES
from knnbet.messages import listed, shown
from knnbet.pricing.prediction import Neighbour, Prediction
from knnbet.pricing.sheet import BY_OUTCOME

_LISTED = 5
_MOST_REASONS = 3
_WORTH_NAMING = 0.004  # A feature's pull, on the logit scale.
_LEAST_SHOWN = 0.0005  # Anything less would be printed as 0.0 points.
_TIMING = {
    "early": "Taken a day or so before kick-off, with their move still to come",
    "late": "Taken near kick-off, when their move is over",
}


def prediction_page(answer: Prediction) -> Page:
    date = answer.date
    title = (_teams(answer), f"{date:%a} {date.day} {date:%b %Y}", answer.state)
    if answer.card_rows:
        return [headline(", ".join(filter(None, title)), answer.verdict), BLANK, *card_page(answer)]
    return [
        headline(", ".join(filter(None, title)), answer.verdict),
        BLANK,
        *_outcomes(answer),
        *_forecast(answer),
        *_neighbours(answer),
        *bet_lines(answer, _advice(answer), _book(answer)),
        *labelled(answer.verdict.capitalize(), _why(answer)),
        *labelled("Notes", *map(with_flags, answer.notes)),
        BLANK,
        *_nearest(answer),
    ]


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


def _forecast(answer: Prediction) -> Page:
    if answer.probability is None:
        mean = f"{answer.prediction:.4g}"
        if answer.standard_error is not None:
            mean += f" +/- {answer.standard_error:.2g}"
            mean += f"; 95% interval {answer.low:.4g} to {answer.high:.4g}"
        return labelled(answer.title, mean, "The neighbours' mean; one match varies far more")
    if answer.classes and not answer.by_outcome:
        shares = sorted(answer.classes.items(), key=lambda pair: -pair[1])
        votes = listed(f"{label} {share:.1%}" for label, share in shares if share)
        return labelled(
            answer.title,
            f"{answer.prediction}, by the vote: {votes}",
            f"Chance of {answer.selection or answer.prediction}: {estimate_text(answer)}",
        )
    label, bet = answer.title, ""
    if answer.by_scorelines or len(label) > LABEL_WIDTH:
        label, bet = "Chance", answer.bet
    chance = labelled("Bet", bet) + labelled(
        label, estimate_text(answer), push_text(answer), *_how_sure(answer)
    )
    if answer.method == "plain":
        market = f"The market says {percent(answer.market)}" if answer.market else ""
        record = f"The neighbours' own record, matched on {listed(answer.features)}"
        return chance + labelled("Plain", record, market)
    if answer.state:
        live = "Any odds typed count as pre-match; a live one is a --price"
        how = "Scorelines for the time left, from the pre-match odds"
        return chance + labelled("In play", how, live)
    timing = f"{answer.odds_taken.title()} odds"
    rests_on_move = answer.odds_taken == "early" and answer.verdict == VALUE
    check = "If you took them near kick-off, add --odds-taken late" if rests_on_move else ""
    return chance + labelled(timing, _TIMING[answer.odds_taken], check, *_workings(answer))


def _how_sure(answer: Prediction) -> list[str]:
    if answer.method == "plain" or answer.state:
        return []
    caution = "That is the error for such matches on average, not for this one"
    if not answer.closing_range:
        return [caution]
    short, long = answer.closing_range
    between = f"between {short:.2f} and {long:.2f}"
    stood = (
        f"closed {between}" if answer.odds_taken == "early" else f"stood {between} at a sharp book"
    )
    return [caution, f"8 in 10 such prices {stood}"]


def _workings(answer: Prediction) -> list[str]:
    """How the probability came about."""
    by_price = answer.price_shift or 0.0
    before_price, reasons = (answer.probability or 0.0) - by_price, []
    if answer.market is None:
        steps = f"Scorelines from the match's other odds {percent(before_price)}"
    else:
        by_neighbours = before_price - answer.handicap_shift - answer.market
        moved_by = "scorelines" if answer.by_scorelines else "neighbours"
        steps = f"Market {percent(answer.market)}; {moved_by} {by_neighbours * 100:+z.1f} points"
        if abs(answer.handicap_shift) >= _LEAST_SHOWN:
            steps += f"; the handicap {answer.handicap_shift * 100:+.1f}"
        reasons = _reasons(answer) if abs(by_neighbours) >= _LEAST_SHOWN else []
    if abs(by_price) < _LEAST_SHOWN:
        return [steps, *reasons]
    news = "A generous price is partly news, so it counts too"
    return [f"{steps}; price on offer {by_price * 100:+.1f}", *reasons, news]


def _reasons(answer: Prediction) -> list[str]:
    strongest = sorted(answer.leanings.items(), key=lambda pair: -abs(pair[1]))[:_MOST_REASONS]
    return [
        f"{'Up' if pull > 0 else 'Down'}: {answer.reasons[name]}"
        for name, pull in strongest
        if abs(pull) > _WORTH_NAMING
    ]


def _book(answer: Prediction) -> str:
    if answer.book == OWN.name:
        return "at the market's odds"
    return "" if answer.book in PRICES else f"at {answer.book}"


def _advice(answer: Prediction) -> str:
    """One price to ask for: the one that earns value, if any can."""
    if answer.method == "plain" or (answer.price is None and not answer.min_price):
        return break_even_text(answer)
    if needed := answer.min_price or answer.max_price:
        return f"Value at {or_better(needed, answer)}"
    if answer.ask_price:
        return f"EV is positive at {or_better(answer.ask_price, answer)}"
    if abs(answer.ev or 0) < _LEAST_SHOWN or not answer.break_even:
        return ""
    return f"{break_even_text(answer)}, but such a price would move the chance"


def _neighbours(answer: Prediction) -> Page:
    if not answer.neighbours:
        return []
    count = f"{answer.neighbours:,} earlier matches"
    if answer.wins is not None:
        share = answer.wins / answer.neighbours
        error = standard_error(share, float(answer.neighbours))
        verb = "won" if answer.target == "home_win" or answer.by_scorelines else "went that way"
        if answer.target.endswith((".25", ".75")):
            verb = "won all or half"
        count = f"{answer.wins:,} of {answer.neighbours:,} {verb}"
        count += f" ({share:.1%} +/- {error * 100:.1f})"
    remark = chance_text(answer) if answer.method == "plain" else ""
    if answer.by_scorelines:
        remark = "Their odds differ, so this is not the chance: it only corrects it"
    return labelled("Neighbours", f"{count}, within distance {answer.distance:.2f}", remark)


def _why(answer: Prediction) -> str:
    if answer.verdict == CHECK_PRICE and answer.state:
        return "No book offers a bet that is already settled"
    if answer.verdict == CHECK_PRICE:
        return "This far from the market, a typo or late news is likelier than value"
    if answer.verdict != UNPROVEN:
        return ""
    if answer.state:
        return "In play, the market sees the match and knnbet does not"
    if answer.method == "plain":
        return "A plain count is too noisy to show value against a price"
    if answer.max_commission and answer.max_commission > (answer.commission or 0):
        return "It depends on your rate of commission"
    if answer.price and not (answer.min_price or 1) <= answer.price <= (answer.max_price or inf):
        return "The EV is positive, but a loss lies within the interval"
    return "The EV is positive, but this evidence cannot show value"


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
