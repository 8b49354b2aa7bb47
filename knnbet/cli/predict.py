"""knnbet predict"""

from pathlib import Path
from typing import Annotated, Any

import typer

from knnbet.cli import options, output
from knnbet.cli.flags import with_flags
from knnbet.cli.options import in_panel, pairs, takes
from knnbet.errors import UsageError

_NOT_IN_CSV = (
    "nearest",
    "leanings",
    "reasons",
    "card",
    "closing_range",
    "features",
    "other_results",
    "advice",
)
_match = in_panel("Match")
_bet = in_panel("Bet")
_odds = in_panel("Pre-match odds")

Teams = Annotated[
    list[str] | None, typer.Argument(metavar="HOME AWAY", help="The two teams, by everyday names.")
]
Log = Annotated[Path | None, _bet("FILE", "Add this bet to a list that `knnbet settle` reads.")]


class Match:
    home: Annotated[str | None, _match("TEAM", "The same as HOME.")]
    away: Annotated[str | None, _match("TEAM", "The same as AWAY.")]
    league: Annotated[str | None, _match("NAME", "Needed only when two clubs share a name.")]
    date: Annotated[
        str | None, _match("DATE", "Only earlier days are used. Default: as listed, or today.")
    ]
    values: Annotated[
        list[str] | None,
        _match("NAME=X", "Its value of a feature. Repeatable.", "--value", callback=pairs),
    ]
    minute: Annotated[str | None, _match("N", "In play: the minutes gone, or HT.")]
    score: Annotated[str | None, _match("H-A", "In play: the score now, as in 1-0.")]
    odds: Annotated[
        tuple[str, str, str] | None, _odds("H D A", "Home, draw and away, as they are now.")
    ]
    home_odds: Annotated[str | None, _odds("ODDS", "A bookmaker's, or better an average.")]
    draw_odds: Annotated[str | None, _odds("ODDS", "Leave it out in a two-way sport.")]
    away_odds: Annotated[str | None, _odds("ODDS", "From the same book.")]
    over_odds: Annotated[str | None, _odds("ODDS", "On the target's goal line, or else 2.5.")]
    under_odds: Annotated[str | None, _odds("ODDS", "On the same line.")]
    btts_odds: Annotated[str | None, _odds("ODDS", "Both teams to score.")]
    no_btts_odds: Annotated[str | None, _odds("ODDS", "Not both.")]
    handicap: Annotated[str | None, _odds("LINE", "The home side's. Default: the target's.")]
    home_ah_odds: Annotated[str | None, _odds("ODDS", "The home side on that handicap.")]
    away_ah_odds: Annotated[str | None, _odds("ODDS", "The away side on it.")]


class Exchange:
    back_price: Annotated[str | None, _bet("ODDS", "An exchange's best price to back.")]
    lay_price: Annotated[str | None, _bet("ODDS", "Its price to lay. The two make a market.")]
    boost: Annotated[
        bool | None, _bet("", "The price is a promotion: neither news nor a typo.", "--boost")
    ]


@takes(
    Match,
    options.OneBet,
    Exchange,
    options.SideAndCommission,
    options.Betting,
    options.Forecasting,
    options.FileOptions,
)
def run(
    teams: Teams = None,
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: options.Output = None,
    log: Log = None,
    **given: Any,
) -> None:
    """Forecast one match and say whether its price is worth taking.

    Without --price, the odds are the price. For a match among the history's
    fixtures, the two teams are enough.

    Example:
      knnbet predict Arsenal Chelsea --odds 1.80 3.90 4.50 --price 1.95
    """
    from knnbet.api.predicted_match import predict
    from knnbet.cli.text.prediction_page import prediction_page

    if teams:
        if len(teams) != 2 or given.keys() & {"home", "away"}:
            raise UsageError(
                'name the two teams once, home first. Put a name of two words in quotes: "Man City"'
            )
        given["home"], given["away"] = teams
    if log and not given.keys() & {"stake", "bankroll"}:
        raise UsageError("--log records a stake. Give --stake or --bankroll")
    past = output.load_history(history, given, [path, log])
    answer, form = predict(past, **given), output.format_for(form, path)
    output.note_omissions(past, answer.features)
    if log:
        from knnbet.cli.records import add_to_log

        add_to_log(log, answer, given.get("columns"), given.get("encoding"))
        output.note(f"Added a stake of {answer.stake:,.2f} at {answer.price:g} to {log}.")
    if form == "table":
        output.show(prediction_page(answer), path)
        return
    card = [row | {"note": with_flags(row["note"])} for row in answer.card_rows]
    if card and form == "csv":
        output.write(output.records_text(card), path)
        return
    record = answer.to_dict() | {"note": with_flags(answer.note), "card": card}
    if form == "csv":
        record = {name: value for name, value in record.items() if name not in _NOT_IN_CSV}
    output.write(output.record_text(record, form), path)
