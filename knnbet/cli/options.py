"""The options that commands share. Their keys are those of the Python interface."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict

import typer

from knnbet.errors import UsageError
from knnbet.wording import quoted

Format = Literal["table", "csv", "json"]
Text = str | None
TextList = list[str] | None


def option(section: str, flags: str, text: str) -> Any:
    """An option in a section of the help, from its flags and placeholder: "-o --output FILE"."""
    *names, placeholder = flags.split()
    return typer.Option(
        *names, metavar=placeholder, help=text, rich_help_panel=section, show_default=False
    )


HistoryPaths = Annotated[
    list[Path] | None,
    option(
        "Files",
        "--history PATH",
        "Past matches: a CSV file, workbook or folder. Repeatable. Default: KNNBET_HISTORY, or what fetch downloaded.",
    ),
]
OutputFormat = Annotated[
    Format | None,
    option("Output", "--format table|csv|json", "Default: table, or by the output file's ending."),
]
OutputFile = Annotated[Path | None, option("Output", "-o --output FILE", "Write to this file.")]
ReportFile = Annotated[
    Path | None, option("Output", "--report FILE.html", "Write a report with charts.")
]
Price = Annotated[
    Text, option("Bet", "--price ODDS", "The price on offer: 2.5, 6/4, evens, +150 or -200.")
]
Stake = Annotated[
    Text, option("Bet", "--stake AMOUNT", "The stake; for a lay, the backer's. Default: 1.")
]


class Reading(TypedDict):
    columns: Annotated[
        TextList,
        option("Files", "--column OURS=THEIRS", "Name a column, as in home=team1. Repeatable."),
    ]
    dates: Annotated[
        Literal["day-first", "month-first"] | None,
        option(
            "Files",
            "--dates ORDER",
            "day-first or month-first, for a file that does not show which.",
        ),
    ]


class Forecasting(Reading):
    target: Annotated[
        Text,
        option(
            "Forecast",
            "--target NAME",
            "home_win (default), draw, away_win, result, btts, over2.5 or another line, total_goals, or a column.",
        ),
    ]
    features: Annotated[
        TextList,
        option(
            "Forecast",
            "--feature NAME[=SCALE]",
            "What makes matches alike; `knnbet check` lists the choices. Repeatable.",
        ),
    ]
    k: Annotated[
        int | None,
        option(
            "Forecast", "-k N", "How many neighbours. Default: grows with the history, up to 500."
        ),
    ]
    method: Annotated[
        Literal["plain", "anchored"] | None,
        option(
            "Forecast",
            "--method NAME",
            "anchored corrects the market, and is the default with odds; plain counts wins.",
        ),
    ]
    weights: Annotated[
        Literal["uniform", "distance"] | None,
        option(
            "Forecast",
            "--weights NAME",
            "uniform (default), or distance for nearer matches to count more.",
        ),
    ]
    distance: Annotated[
        Literal["standard", "components", "learnt"] | None,
        option(
            "Forecast",
            "--distance NAME",
            "standard (default with --feature), components or learnt.",
        ),
    ]
    model: Annotated[
        Path | None,
        option("Forecast", "--model FILE", "Settings from `knnbet tune`. A typed option wins."),
    ]


class Bet(TypedDict):
    side: Annotated[
        Literal["back", "lay"] | None,
        option("Bet", "--side back|lay", "Default: back. A lay needs a lay price."),
    ]
    commission: Annotated[
        Text,
        option(
            "Bet", "--commission RATE", "On winnings. Default: 2%, but 0 for a bookmaker's odds."
        ),
    ]


class Betting(Bet, Forecasting):
    books: Annotated[
        TextList,
        option(
            "Bet",
            "--book NAME",
            "Whose price to take; repeat it for the best of several. Default: the price given, else Bet365, else the market's odds.",
        ),
    ]
    bankroll: Annotated[
        Text, option("Stakes", "--bankroll AMOUNT", "Size a stake for each value bet.")
    ]
    kelly: Annotated[
        Text, option("Stakes", "--kelly SHARE", "The fraction of the Kelly stake. Default: 0.25.")
    ]
    max_bet: Annotated[
        Text, option("Stakes", "--max-bet SHARE", "The most to risk on one bet. Default: 2%.")
    ]
    max_day: Annotated[
        Text, option("Stakes", "--max-day SHARE", "The most to risk on one day. Default: 10%.")
    ]


def pairs(texts: TextList, flag: str, example: str) -> dict[str, str]:
    found = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise UsageError(
                f"{flag} {quoted(text)} needs a name and a value, as in {flag} {example}"
            )
        found[name] = value
    return found


def for_api(options: Any) -> Any:
    """The options that were given, as keyword arguments."""
    given = {name: value for name, value in options.items() if value is not None}
    if "columns" in given:
        given["columns"] = pairs(given["columns"], "--column", "home=team1")
    return given
