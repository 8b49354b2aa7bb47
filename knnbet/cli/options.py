"""The options that commands share. A field added to a group reaches every command that takes it.

Prices and shares are strings for the library to parse, since Typer's floats accept nan.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Command = Callable[..., None]


Format = Literal["table", "csv", "json"]


def in_panel(panel: str) -> Callable[..., Any]:
    """A maker of options that `--help` lists under one heading."""

    def option(metavar: str, text: str, *flags: str, **details: Any) -> Any:
        """Without `flags`, the flag is the parameter's name: home_odds is --home-odds."""
        # Files are left for the library to check, which knows what they are for.
        return typer.Option(
            *flags, metavar=metavar, help=text, rich_help_panel=panel, readable=False, **details
        )

    return option


def pairs(parameter: typer.CallbackParam, texts: list[str] | None) -> dict[str, str] | None:
    """The callback for a repeatable NAME=VALUE option, which the library takes as a dict."""
    named = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise typer.BadParameter(f'it takes {parameter.metavar}, not "{text}"')
        named[name] = value
    return named or None


def takes(*groups: type) -> Callable[[Command], Command]:
    """Give a command the options of some groups, which reach it in its `**given`.

    A group is a class of `Annotated` fields, each named as the Python interface's keyword. Typer
    finds options in a function's signature, so the fields are added to that. An option that was
    not typed is left out of `given`, so that the Python interface's default applies.
    """
    keyword_only = inspect.Parameter.KEYWORD_ONLY
    shared = {
        name: inspect.Parameter(name, keyword_only, default=None, annotation=annotation)
        for group in groups
        for name, annotation in inspect.get_annotations(group).items()
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_groups(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if value is not None})

        *own, _given = inspect.signature(command).parameters.values()
        parameters = [*shared.values(), *(each.replace(kind=keyword_only) for each in own)]
        with_groups.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_groups.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_groups

    return decorate


_bet = in_panel("Bet")
_stakes = in_panel("Stakes")
_forecast = in_panel("Forecast")
_files = in_panel("Files")
_output = in_panel("Output")


class OneBet:
    price: Annotated[str | None, _bet("ODDS", "The price on offer: 2.5, 6/4, evens, +150 or -200.")]
    stake: Annotated[str | None, _bet("AMOUNT", "The stake; for a lay, the backer's. Default: 1.")]


class SideAndCommission:
    side: Annotated[
        Literal["back", "lay"] | None, _bet("NAME", "back (default), or lay at a lay price.")
    ]
    commission: Annotated[
        str | None,
        _bet("RATE", "On winnings. Default: KNNBET_COMMISSION or 2%, but 0 at a bookmaker."),
    ]


class Betting:
    odds_taken: Annotated[
        Literal["early", "late"] | None,
        _bet(
            "WHEN",
            "Answer as of a day before kick-off (early), or at kick-off (late). "
            "Default: now, and early for a past match.",
        ),
    ]
    books: Annotated[
        list[str] | None,
        _bet(
            "NAME",
            "Whose price is typed, or whose to take; of several, the best. "
            "Default: KNNBET_BOOKS. Repeatable, or with commas.",
            "--book",
        ),
    ]
    bankroll: Annotated[str | None, _stakes("AMOUNT", "Size a stake for each value bet.")]
    kelly: Annotated[
        str | None, _stakes("SHARE", "The fraction of the Kelly stake. Default: 0.25.")
    ]
    max_bet: Annotated[str | None, _stakes("SHARE", "The most to risk on one match. Default: 2%.")]
    max_day: Annotated[str | None, _stakes("SHARE", "The most to risk on one day. Default: 10%.")]
    min_stake: Annotated[str | None, _stakes("AMOUNT", "The least that can be staked. Default: 1.")]


class Forecasting:
    target: Annotated[
        list[str] | None,
        _forecast(
            "NAME",
            "home_win (default), draw, away_win, result; a bet such as over2.5, home-0.75, btts or "
            "score2-1; total_goals, or a column of yours. predict and score take several, or all.",
        ),
    ]
    features: Annotated[
        list[str] | None,
        _forecast(
            "NAME[=SCALE]",
            "What makes matches alike; `knnbet check` lists the choices. Repeatable; "
            "name defaults too, to add to them.",
            "--feature",
        ),
    ]
    k: Annotated[
        int | None,
        _forecast("N", "How many neighbours. Default: grows with the history, up to 500.", "-k"),
    ]
    method: Annotated[
        Literal["anchored", "plain"] | None,
        _forecast(
            "NAME", "anchored corrects the market, and is the default with odds; plain counts wins."
        ),
    ]
    weights: Annotated[
        Literal["uniform", "distance"] | None,
        _forecast("NAME", "uniform (default), or distance for nearer matches to count more."),
    ]
    distance: Annotated[
        Literal["standard", "components", "learnt"] | None,
        _forecast("NAME", "standard (default with --feature), components or learnt."),
    ]
    model: Annotated[
        Path | None,
        _forecast("FILE", "Settings from `knnbet tune`. An option typed beside it wins."),
    ]


class FileOptions:
    columns: Annotated[
        list[str] | None,
        _files(
            "OURS=THEIRS",
            "Name a column, as in home=team1. Repeatable.",
            "--column",
            callback=pairs,
        ),
    ]
    dates: Annotated[
        Literal["day-first", "month-first"] | None,
        _files("ORDER", "day-first or month-first, for a file that does not show which."),
    ]
    encoding: Annotated[
        str | None, _files("NAME", "The code page of files that are not UTF-8. Default: cp1252.")
    ]
    names: Annotated[
        Path | None,
        _files("FILE", "Your own names for clubs: a CSV file with columns name and club."),
    ]


def output_file(text: str) -> object:
    """The -o option, with a command's own words for what it writes."""
    return _output("FILE", text, "--output", "-o")


HistoryPaths = Annotated[
    list[str] | None,
    _files(
        "PATH",
        "Past matches: a CSV file, a workbook or a folder. "
        "Default: KNNBET_HISTORY, or what fetch downloaded. Repeatable.",
    ),
]
Form = Annotated[Format | None, _output("NAME", "table (default), csv or json.", "--format")]
Output = Annotated[
    Path | None, output_file("Write to this file: JSON for .json, a table for .txt, or else CSV.")
]
Report = Annotated[Path | None, _output("FILE.html", "Write a report with charts.")]
