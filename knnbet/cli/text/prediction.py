"""One match's answer, for a terminal."""

import datetime as dt

from knnbet.betting.record import standard_error
from knnbet.betting.value import CHECK_PRICE, UNPROVEN
from knnbet.cli.flags import with_flags
from knnbet.cli.text.bet import bet_lines, chance_text, estimate_text, percent
from knnbet.cli.text.layout import BLANK, Page, columns, headline, labelled, table
from knnbet.messages import listed, shown
from knnbet.pricing.prediction import Neighbour, Prediction
from knnbet.pricing.result import BY_OUTCOME

_LISTED = 5
_WORTH_NAMING = 0.004


def prediction_page(answer: Prediction) -> Page:
    date = dt.date.fromisoformat(answer.date)
    title = (_teams(answer), f"{date:%a} {date.day} {date:%b %Y}", answer.state)
    source = " (the odds given)" if answer.book == "market" else ""
    return [
        headline(", ".join(filter(None, title)), answer.verdict),
        BLANK,
        *_outcomes(answer),
        *_forecast(answer),
        *_neighbours(answer),
        *bet_lines(answer, source, answer.min_price or answer.max_price),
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
    method = labelled(answer.method.title(), *_workings(answer))
    return labelled(answer.title, estimate_text(answer)) + method


def _workings(answer: Prediction) -> list[str]:
    """How the probability came about."""
    if answer.method == "plain" or answer.market is None or answer.probability is None:
        market = f"The market says {percent(answer.market)}" if answer.market else ""
        return [f"The neighbours' own record, matched on {listed(answer.features)}", market]
    by_price = answer.price_shift or 0.0
    by_neighbours = answer.probability - by_price - answer.market
    steps = f"Market {percent(answer.market)}; neighbours {by_neighbours * 100:+z.1f} points"
    if not by_price:
        return [steps, _leanings(answer)]
    news = "A generous exchange price is mostly news, so it counts too"
    return [f"{steps}; price on offer {by_price * 100:+z.1f}", _leanings(answer), news]


def _leanings(answer: Prediction) -> str:
    strongest = sorted(answer.leanings.items(), key=lambda pair: -abs(pair[1]))[:3]
    up = listed(name for name, pull in strongest if pull > _WORTH_NAMING)
    down = listed(name for name, pull in strongest if pull < -_WORTH_NAMING)
    pulls = [f"{way} by {names}" for way, names in (("up", up), ("down", down)) if names]
    return f"Pulled {', and '.join(pulls)}" if pulls else ""


def _neighbours(answer: Prediction) -> Page:
    count = f"{answer.neighbours:,} earlier matches"
    if answer.wins is not None:
        share = answer.wins / answer.neighbours
        error = standard_error(share, float(answer.neighbours))
        verb = "won" if answer.target == "home_win" else "went that way"
        count = f"{answer.wins:,} of {answer.neighbours:,} {verb}"
        count += f" ({share:.1%} +/- {error * 100:.1f})"
    closed = "8 in 10 such prices closed between {:.2f} and {:.2f}"
    return labelled(
        "Neighbours",
        f"{count}, within distance {answer.distance:.2f}",
        chance_text(answer),
        closed.format(*answer.closing_range) if answer.closing_range else "",
    )


def _why(answer: Prediction) -> str:
    if answer.verdict == CHECK_PRICE:
        return "This far from the market, a typo or late news is likelier than value"
    if answer.verdict != UNPROVEN:
        return ""
    if answer.method == "plain":
        return "A plain count is too noisy to show value against a price"
    if answer.min_price or answer.max_price:
        return "The EV is positive, but a loss lies within the interval"
    return "The EV is positive, but this evidence cannot show value"


def _nearest(answer: Prediction) -> Page:
    near = answer.nearest[:_LISTED]
    score_tells = all(n.score for n in near) and (answer.by_outcome or answer.prediction is None)
    form = ".2f" if near[-1].distance > 0.1 else ".3f"
    cells = {
        "Nearest": [n.date for n in near],
        "Match": [_teams(n) for n in near],
        "Score": [n.score for n in near],
        "Outcome": [] if score_tells else [_outcome(n.outcome, answer) for n in near],
        "Price": [shown(n.price, ".2f") for n in near],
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
