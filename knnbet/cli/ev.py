"""knnbet ev"""

from typing import Annotated, Any

from knnbet.betting.calculator import expected_value
from knnbet.cli import options, output
from knnbet.cli.options import in_panel, takes

_chance = in_panel("Chance")


class Chance:
    probability: Annotated[str | None, _chance("P", "Of the outcome: 60% or 0.6.")]
    push: Annotated[
        str | None, _chance("SHARE", "Of the stake that is returned, on a whole or quarter line.")
    ]
    wins: Annotated[int | None, _chance("N", "A record, in place of a probability.")]
    neighbours: Annotated[int | None, _chance("N", "How many matches stand behind it.")]


@takes(Chance, options.OneBet, options.SideAndCommission)
def run(form: options.Form = None, path: options.Output = None, **given: Any) -> None:
    """Work out a bet's expected value from your own probability.

    It reads no files, and its best verdict is unproven.

    Examples:
      knnbet ev --probability 60% --price 2.0 --stake 10 --neighbours 5
      knnbet ev --wins 3 --neighbours 5 --price 2.0
    """
    output.check_outputs([path])
    answer, form = expected_value(**given), output.format_for(form, path)
    if form == "table":
        from knnbet.cli.text.bet import expected_value_page

        output.show(expected_value_page(answer), path)
    else:
        output.write(output.record_text(vars(answer), form), path)
