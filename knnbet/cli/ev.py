"""knnbet ev"""

from pathlib import Path
from typing import Any

from knnbet.betting.calculator import ExpectedValue, expected_value
from knnbet.betting.value import UNPROVEN
from knnbet.cli import bet_text, layout, options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser

USAGE = "knnbet ev --probability P --price ODDS [options]"
EXAMPLE = """\
examples:
  knnbet ev --probability 60% --price 2.0 --stake 10 --neighbours 5
  knnbet ev --wins 3 --neighbours 5 --price 2.0"""


def declare(parser: Parser) -> None:
    parser.option("chance", "--probability P", "Of the outcome: 60% or 0.6.")
    parser.option("chance", "--wins N", "A record, in place of a probability.", type=int)
    parser.option("chance", "--neighbours N", "How many matches stand behind it.", type=int)
    options.one_price(parser)
    options.terms(parser)
    options.output(parser)


def run(form: Format | None, path: Path | None, **given: Any) -> None:
    output.check_outputs([path])
    answer, form = expected_value(**given), output.format_for(form, path)
    text = _lines(answer) if form == "table" else output.record_text(vars(answer), form)
    output.write(text, path)


def _lines(answer: ExpectedValue) -> list[str]:
    lines = [*layout.headline(f"Expected value {answer.ev:+z.1%}", answer.verdict.upper()), ""]
    lines += layout.labelled("Probability", bet_text.estimate_text(answer))
    if answer.wins is not None:
        record = f"{answer.wins:,} of {answer.neighbours:,} won"
        lines += layout.labelled("Record", record, bet_text.chance_text(answer))
    lines += bet_text.bet_lines(answer)
    if answer.verdict == UNPROVEN:
        lines += layout.labelled(
            "Unproven",
            "The EV is only as good as the probability",
            "`knnbet predict` tests a price against the market",
        )
    return lines
