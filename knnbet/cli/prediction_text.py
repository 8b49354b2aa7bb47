"""One match's answer, for a terminal."""

import datetime as dt

from knnbet.betting.record import standard_error
from knnbet.betting.value import CHECK_PRICE, UNPROVEN
from knnbet.cli.bet_text import bet_lines, chance_text, estimate_text, percent, price_text
from knnbet.cli.layout import headline, labelled, table
from knnbet.forecast.prediction import Prediction
from knnbet.report.tables import shown
from knnbet.wording import listed

_LISTED = 5
_WORTH_NAMING = 0.004


def prediction_lines(answer: Prediction) -> list[str]:
    date = dt.date.fromisoformat(answer.date)
    teams = f"{answer.home or '?'} v {answer.away or '?'}" if answer.home or answer.away else ""
    title = ", ".join(filter(None, (teams, f"{date:%a} {date.day} {date:%b %Y}", answer.state)))
    lines = [*headline(title, answer.verdict.upper()), ""]
    if answer.by_outcome:
        lines += [*_outcomes(answer), ""]
    lines += _forecast(answer) + _neighbours(answer)
    book = f" ({_source(answer.book)})" if answer.book not in ("", "price") else ""
    lines += bet_lines(answer, book, answer.min_price or answer.max_price)
    if answer.verdict in (UNPROVEN, CHECK_PRICE):
        lines += labelled(answer.verdict.capitalize(), _why(answer))
    notes = [
        note[0].upper() + note[1:] if note.split()[0].isalpha() else note
        for note in answer.note.split("; ")
        if note
    ]
    return [*lines, *labelled("Notes", *notes), "", *_nearest(answer)]


def _source(book: str) -> str:
    return "the odds given" if book == "market" else book


def _outcomes(answer: Prediction) -> list[str]:
    figures, rows = answer.by_outcome, [["", "Chance", "Price", "EV", "Verdict"]]
    for name in answer.classes or ():
        chance, price, ev = (figures[f"{name}_{part}"] for part in ("probability", "price", "ev"))
        rows.append(
            [
                name.title(),
                percent(chance),
                shown(price, ".2f"),
                shown(ev, "+z.1%"),
                figures[f"{name}_verdict"],
            ]
        )
    return table(rows, left=(0, 4))


def _forecast(answer: Prediction) -> list[str]:
    if answer.probability is None:
        error = (
            f" +/- {answer.standard_error:.3g}; 95% interval {answer.low:.4g} to {answer.high:.4g}"
            if answer.standard_error is not None
            else ""
        )
        return labelled(
            answer.title,
            f"{answer.prediction:.4g}{error}",
            "The neighbours' mean; a single match varies far more",
        )
    if answer.classes and not answer.by_outcome:
        shares = sorted(answer.classes.items(), key=lambda pair: -pair[1])
        votes = listed(f"{label} {share:.1%}" for label, share in shares if share)
        counted = answer.prediction if answer.commission is None else list(answer.classes)[1]
        return labelled(
            answer.title,
            f"{answer.prediction}, by the vote: {votes}",
            f"Chance of {counted}: {estimate_text(answer)}",
        )
    return labelled(answer.title, estimate_text(answer)) + labelled(
        answer.method.title(), *_workings(answer)
    )


def _workings(answer: Prediction) -> list[str]:
    if answer.method == "plain" or answer.market is None or answer.probability is None:
        market = f"; the market says {percent(answer.market)}" if answer.market else ""
        return [f"The neighbours' own record, matched on {listed(answer.features)}{market}"]
    by_price = answer.price_shift or 0.0
    steps = f"Market {percent(answer.market)}; neighbours {(answer.probability - by_price - answer.market) * 100:+z.1f} points"
    if by_price:
        steps += f"; price on offer {by_price * 100:+z.1f}"
    strongest = sorted(answer.leanings.items(), key=lambda pair: -abs(pair[1]))[:3]
    sides = {
        way: listed(name for name, pull in strongest if pull * sign > _WORTH_NAMING)
        for way, sign in (("up", 1), ("down", -1))
    }
    leanings = ", and ".join(f"{way} by {names}" for way, names in sides.items() if names)
    return [
        steps,
        f"Pulled {leanings}" if leanings else "",
        "A generous exchange price is mostly news, so it counts too" if by_price else "",
    ]


def _neighbours(answer: Prediction) -> list[str]:
    count = f"{answer.neighbours:,} earlier matches"
    if answer.wins is not None:
        share = answer.wins / answer.neighbours
        error = standard_error(share, float(answer.neighbours))
        verb = "won" if answer.target == "home_win" else "went that way"
        count = (
            f"{answer.wins:,} of {answer.neighbours:,} {verb} ({share:.1%} +/- {error * 100:.1f})"
        )
    closed = "8 in 10 such prices closed between {:.2f} and {:.2f}"
    return labelled(
        "Neighbours",
        f"{count}, within distance {answer.distance:.2f}",
        chance_text(answer),
        closed.format(*answer.closing_range) if answer.closing_range else "",
    )


def _why(answer: Prediction) -> str:
    if answer.verdict == CHECK_PRICE:
        return f"{price_text(answer.price or 0)} is so far from the market that a typo or late news is likelier than value"
    if answer.method == "plain":
        return "A plain count cannot show value: it is too noisy, and the price may know more"
    if answer.min_price or answer.max_price:
        return "The EV is positive, but a loss lies within the interval"
    return "The EV is positive, but the evidence cannot show value at any price"


def _nearest(answer: Prediction) -> list[str]:
    near = answer.nearest[:_LISTED]
    columns = {
        "Nearest": [n.date for n in near],
        "Match": [f"{n.home} v {n.away}" if n.home or n.away else "" for n in near],
        "Score": [n.score for n in near],
        "Outcome": [_outcome(n.outcome, answer) for n in near],
        "Price": [shown(n.price, ".2f").strip("-") for n in near],
        "Closed": [shown(n.close, ".2f").strip("-") for n in near],
        "Distance": [
            f"{n.distance:.2f}" if answer.distance > 0.5 else f"{n.distance:.3f}" for n in near
        ],
    }
    if all(columns["Score"]) and not answer.prediction:
        del columns["Outcome"]
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    left = [place for place, name in enumerate(columns) if name in ("Nearest", "Match", "Outcome")]
    return table([list(columns), *map(list, zip(*columns.values(), strict=True))], left)


def _outcome(outcome: float | str, answer: Prediction) -> str:
    if isinstance(outcome, str):
        return outcome
    return f"{outcome:g}" if answer.probability is None else "yes" if outcome else "no"
