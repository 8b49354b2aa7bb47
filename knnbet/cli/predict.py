"""knnbet predict"""

from functools import partial
from pathlib import Path
from typing import Any

from knnbet.cli import options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Pairs, Parser

USAGE = "knnbet predict --home TEAM --away TEAM [odds] [options]"
EXAMPLE = """\
Without --price, the odds given are the price.

example:
  knnbet predict --history seasons/ --home Arsenal --away Chelsea \\
    --home-odds 1.80 --draw-odds 3.90 --away-odds 4.50 --price 1.87"""

_NOT_IN_CSV = ("nearest", "leanings", "closing_range", "features")


def declare(parser: Parser) -> None:
    match = partial(parser.option, "match")
    match("--home TEAM", "As the history spells it.")
    match("--away TEAM", "As the history spells it.")
    match("--league NAME", "Needed only when two clubs share a name.")
    match("--date DATE", "Only earlier days are used. Default: today.")
    match("--value NAME=X", "Its value of a feature. Repeatable.", dest="values", action=Pairs)
    match("--minute N", "In play: the minutes gone, or HT.")
    match("--score H-A", "In play: the score now, as in 1-0.")
    odds = partial(parser.option, "pre-match odds")
    odds("--home-odds ODDS", "A bookmaker's, or better an average.")
    odds("--draw-odds ODDS", "Leave it out in a two-way sport.")
    odds("--away-odds ODDS", "From the same book.")
    odds("--over-odds ODDS", "On the target's goal line, or else 2.5.")
    odds("--under-odds ODDS", "On the same line.")
    odds("--btts-odds ODDS", "Both teams to score.")
    odds("--no-btts-odds ODDS", "Not both.")
    options.one_price(parser)
    options.betting(parser)
    options.output(parser)


def run(history: list[str] | None, form: Format | None, path: Path | None, **given: Any) -> None:
    from knnbet import api
    from knnbet.cli.prediction_text import prediction_lines

    past = output.load_history(history, given, [path])
    answer, form = api.predict(past, **given), output.format_for(form, path)
    output.note_omissions(past.omissions)
    record = answer.to_dict()
    if form == "csv":
        record = {name: value for name, value in record.items() if name not in _NOT_IN_CSV}
    text = prediction_lines(answer) if form == "table" else output.record_text(record, form)
    output.write(text, path)
