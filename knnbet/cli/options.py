"""The options that commands share. Each is stored under its name in the Python interface."""

from functools import partial
from pathlib import Path
from typing import Literal, get_args

from knnbet.cli.parser import Pairs, Parser

Format = Literal["table", "csv", "json"]


def reading(parser: Parser) -> None:
    parser.repeatable(
        "files",
        "--history PATH",
        "Past matches: a CSV file, a workbook or a folder. "
        "Default: KNNBET_HISTORY, or what fetch downloaded.",
        default=None,
    )
    parser.option(
        "files",
        "--column OURS=THEIRS",
        "Name a column, as in home=team1. Repeatable.",
        dest="columns",
        action=Pairs,
    )
    parser.option(
        "files",
        "--dates ORDER",
        "day-first or month-first, for a file that does not show which.",
        choices=("day-first", "month-first"),
    )


def forecasting(parser: Parser) -> None:
    reading(parser)
    option = partial(parser.option, "forecast")
    option(
        "--target NAME",
        "home_win (default), draw, away_win, result, btts, over2.5 or another line, "
        "total_goals, or a column of yours.",
    )
    parser.repeatable(
        "forecast",
        "--feature NAME[=SCALE]",
        "What makes matches alike; `knnbet check` lists the choices.",
        dest="features",
    )
    option("-k N", "How many neighbours. Default: grows with the history, up to 500.", type=int)
    option(
        "--method NAME",
        "anchored corrects the market, and is the default with odds; plain counts wins.",
        choices=("anchored", "plain"),
    )
    option(
        "--weights NAME",
        "uniform (default), or distance for nearer matches to count more.",
        choices=("uniform", "distance"),
    )
    option(
        "--distance NAME",
        "standard (default with --feature), components or learnt.",
        choices=("standard", "components", "learnt"),
    )
    option(
        "--model FILE", "Settings from `knnbet tune`. An option typed beside it wins.", type=Path
    )


def one_price(parser: Parser) -> None:
    parser.option("bet", "--price ODDS", "The price on offer: 2.5, 6/4, evens, +150 or -200.")
    parser.option("bet", "--stake AMOUNT", "The stake; for a lay, the backer's. Default: 1.")


def terms(parser: Parser) -> None:
    option = partial(parser.option, "bet")
    option("--side back|lay", "Default: back. A lay needs a lay price.", choices=("back", "lay"))
    option("--commission RATE", "On winnings. Default: 2%, but 0 for a bookmaker's odds.")


def betting(parser: Parser) -> None:
    terms(parser)
    parser.repeatable(
        "bet",
        "--book NAME",
        "Whose price to take; of several, the best. "
        "Default: the price given, else Bet365, else the market's odds.",
        dest="books",
    )
    option = partial(parser.option, "stakes")
    option("--bankroll AMOUNT", "Size a stake for each value bet.")
    option("--kelly SHARE", "The fraction of the Kelly stake. Default: 0.25.")
    option("--max-bet SHARE", "The most to risk on one bet. Default: 2%.")
    option("--max-day SHARE", "The most to risk on one day. Default: 10%.")
    forecasting(parser)


def output(
    parser: Parser, writes: str | None = "Write to this file.", report: bool = False
) -> None:
    option = partial(parser.option, "output", default=None)
    option("--format table|csv|json", "Default: table.", dest="form", choices=get_args(Format))
    if writes:
        option("-o --output FILE", writes, dest="path", type=Path)
    if report:
        option("--report FILE.html", "Write a report with charts.", type=Path)
