"""knnbet predict"""

from typing import Annotated, TypedDict

from knnbet.cli import output
from knnbet.cli.options import (
    Betting,
    HistoryPaths,
    OutputFile,
    OutputFormat,
    Price,
    Stake,
    Text,
    TextList,
    for_api,
    option,
    pairs,
)

_NOT_IN_CSV = ("nearest", "leanings", "closing_range", "features")


class Match(TypedDict):
    home: Annotated[Text, option("Match", "--home TEAM", "As the history spells it.")]
    away: Annotated[Text, option("Match", "--away TEAM", "As the history spells it.")]
    league: Annotated[
        Text, option("Match", "--league NAME", "Needed only when two clubs share a name.")
    ]
    date: Annotated[
        Text, option("Match", "--date DATE", "Only earlier days are used. Default: today.")
    ]
    values: Annotated[
        TextList, option("Match", "--value NAME=X", "This match's value of a feature. Repeatable.")
    ]
    minute: Annotated[Text, option("Match", "--minute N", "In play: minutes gone, or HT.")]
    score: Annotated[Text, option("Match", "--score H-A", "In play: the score now, as in 1-0.")]
    home_odds: Annotated[
        Text, option("Pre-match odds", "--home-odds ODDS", "A bookmaker's, or better an average.")
    ]
    draw_odds: Annotated[
        Text, option("Pre-match odds", "--draw-odds ODDS", "Leave out in a two-way sport.")
    ]
    away_odds: Annotated[Text, option("Pre-match odds", "--away-odds ODDS", "From the same book.")]
    over_odds: Annotated[
        Text,
        option("Pre-match odds", "--over-odds ODDS", "On the target's goal line, or else 2.5."),
    ]
    under_odds: Annotated[Text, option("Pre-match odds", "--under-odds ODDS", "On the same line.")]
    btts_odds: Annotated[Text, option("Pre-match odds", "--btts-odds ODDS", "Both teams to score.")]
    no_btts_odds: Annotated[Text, option("Pre-match odds", "--no-btts-odds ODDS", "Not both.")]
    price: Price
    stake: Stake


def command(
    *,
    match: Match,
    history: HistoryPaths = None,
    options: Betting,
    form: OutputFormat = None,
    path: OutputFile = None,
) -> None:
    """Without --price, the odds given are the price.

    \b
    Example:
      knnbet predict --history seasons/ --home Arsenal --away Chelsea \\
        --home-odds 1.80 --draw-odds 3.90 --away-odds 4.50 --price 1.87
    """
    from knnbet import api
    from knnbet.cli.prediction_text import prediction_lines

    question = for_api(match) | {"values": pairs(match["values"], "--value", "xg_diff=0.6")}
    past = output.load_history(history, options, [path])
    answer = api.predict(past, **question, **for_api(options))
    output.note_omissions(past.omissions)
    form, record = output.format_for(form, path), answer.to_dict()
    if form == "csv":
        record = {name: value for name, value in record.items() if name not in _NOT_IN_CSV}
    output.write(
        prediction_lines(answer) if form == "table" else output.record_text(record, form), path
    )
