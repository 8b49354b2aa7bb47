"""knnbet ev"""

from typing import Annotated

from knnbet.betting.calculator import ExpectedValue, expected_value
from knnbet.betting.value import UNPROVEN
from knnbet.cli import bet_text, layout, output
from knnbet.cli.options import Bet, OutputFile, OutputFormat, Price, Stake, Text, for_api, option


def command(
    *,
    probability: Annotated[
        Text, option("Chance", "--probability P", "Of the outcome: 60% or 0.6.")
    ] = None,
    wins: Annotated[
        int | None, option("Chance", "--wins N", "A record, in place of a probability.")
    ] = None,
    neighbours: Annotated[
        int | None, option("Chance", "--neighbours N", "How many matches stand behind it.")
    ] = None,
    price: Price = None,
    stake: Stake = None,
    bet: Bet,
    form: OutputFormat = None,
    path: OutputFile = None,
) -> None:
    """\b
    Example:
      knnbet ev --probability 60% --price 2.0 --stake 10 --neighbours 5
    """
    output.check_outputs([path])
    answer = expected_value(
        probability, price, neighbours=neighbours, wins=wins, **for_api({**bet, "stake": stake})
    )
    form = output.format_for(form, path)
    output.write(
        _lines(answer) if form == "table" else output.record_text(vars(answer), form), path
    )


def _lines(answer: ExpectedValue) -> list[str]:
    lines = [*layout.headline(f"Expected value {answer.ev:+z.1%}", answer.verdict.upper()), ""]
    lines += layout.labelled("Probability", bet_text.estimate_text(answer))
    if answer.wins is not None:
        lines += layout.labelled(
            "Record", f"{answer.wins:,} of {answer.neighbours:,} won", bet_text.chance_text(answer)
        )
    lines += bet_text.bet_lines(answer)
    if answer.verdict == UNPROVEN:
        why = "The EV is only as good as the probability. `knnbet predict` tests a price against the market."
        lines += layout.labelled("Unproven", why)
    return lines
