"""knnbet score"""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from knnbet.cli import options, output
from knnbet.cli.options import in_panel, takes

_NO_ODDS = (
    "the fixtures have no odds that knnbet knows. If they are there, add "
    "--column home_odds=NAME --column draw_odds=NAME --column away_odds=NAME"
)

Fixtures = Annotated[
    Path | None,
    typer.Argument(
        metavar="FIXTURES",
        help="The matches to forecast. Default: the history's own, from today on.",
        readable=False,
    ),
]

_rows = in_panel("Rows")
ShowAll = Annotated[bool, _rows("", "List every row, unproven ones too.", "--show-all")]


class RowFilters:
    leagues: Annotated[list[str] | None, _rows("NAME", "Only this league. Repeatable.", "--league")]
    days: Annotated[
        list[str] | None,
        _rows("DAY", "Only this date, or a weekday such as sat. Repeatable.", "--day"),
    ]


class Claims:
    probability: Annotated[
        list[str] | None,
        in_panel("Forecast")(
            "COLUMN",
            "Bet on your own probabilities, with knnbet's as a second opinion. "
            "For result, give it three times: home, draw, away.",
        ),
    ]


@takes(
    Claims,
    RowFilters,
    options.SideAndCommission,
    options.Betting,
    options.Forecasting,
    options.FileOptions,
)
def run(
    fixtures: Fixtures = None,
    history: options.HistoryPaths = None,
    form: options.Form = None,
    path: options.Output = None,
    show_all: ShowAll = False,
    **given: Any,
) -> None:
    """Forecast a list of fixtures: the weekend's bet sheet.

    The table shows the value bets in kick-off order. CSV and JSON have every
    row, and keep the input's order and columns.

    Example:
      knnbet score fixtures.csv --history seasons/ --target all --bankroll 1000
    """
    from knnbet.api.keywords import ScoreOptions
    from knnbet.api.scored_fixtures import score_fixtures
    from knnbet.betting.value import VALUE
    from knnbet.cli.text.sheet_totals import YOUR_CLAIM, totals

    output.check_outputs([path], [fixtures, given.get("model"), given.get("names")])
    with output.progress_bar("Forecasting") as progress:
        scored = score_fixtures(fixtures, history, progress, cast(ScoreOptions, given))
    output.check_outputs([path], [*scored.history.files, *scored.listed.files])
    sheet = scored.sheet
    features = [name for job in sheet.forecasts[0].jobs for name in job.recipe.names]
    output.note_omissions(scored.history, features, scored.listed.omissions)
    is_pre_match = ~sheet.forecasts[0].in_play[sheet.table["_fixture"]]
    lacks_odds = any(sheet.table["method"][is_pre_match]) and not sheet.table["odds_taken"].any()
    if (
        lacks_odds
        and sheet.forecasts[0].target.selection == "home"
        and scored.history.find("home_odds")
    ):
        output.warning(_NO_ODDS)
    form = output.format_for(form, path)
    text = "" if form == "table" else "".join(output.table_text(scored.table, form))
    if path:
        from knnbet.cli.records import keep_old_sheet, note_as_written

        if kept := keep_old_sheet(path, text.encode()):
            output.note(f"Kept the sheet that was there as {kept}, since it may record your bets.")
        note_as_written(sheet, text.encode())
    if form == "table":
        from knnbet.cli.text.sheet_page import sheet_page

        is_default = not given.keys() & {"target", "model"}
        output.show(sheet_page(sheet, show_all, is_default), path)
    else:
        output.write(text, path)
        if sheet.has_second_opinion:
            output.note(YOUR_CLAIM)
    if path:
        to_settle = form == "csv" and VALUE in sheet.table["verdict"]
        next_step = f" After the matches: knnbet settle {path}" if to_settle else ""
        output.note(f"Wrote {path}. {totals(sheet)}{next_step}")
