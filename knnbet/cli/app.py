"""The list of commands, each built only when it is asked for, and the layout of their help."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any, get_type_hints, is_typeddict

import typer
from typer.core import TyperCommand, TyperGroup

from knnbet import __version__

COMMANDS = {
    "predict": "Forecast one match and say whether its price is worth taking.",
    "score": "Forecast a list of fixtures: the weekend's bet sheet.",
    "ev": "Work out a bet's expected value from your own probability.",
    "check": "Show what was read from match files, and what was left out.",
    "backtest": "Test on past matches whether the forecast adds to the price.",
    "tune": "Choose settings on past matches, and save them as a model.",
    "fetch": "Download results, odds and fixtures from football-data.co.uk.",
    "demo": "See the main job on a simulated league.",
}


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                heading = getattr(parameter, "rich_help_panel", None) or "Other"
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        function = import_module(f"knnbet.cli.{cmd_name}").command
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        text = f"{COMMANDS[cmd_name]}\n\n{inspect.getdoc(function)}"
        single.command(cmd_name, cls=_Command, help=text)(_with_groups_spread(function))
        return typer.main.get_command(single)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def _with_groups_spread(function: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a TypedDict of options as one argument, so that each is declared once."""
    parameters, groups = [], {}
    for parameter in inspect.signature(function).parameters.values():
        if is_typeddict(parameter.annotation):
            groups[parameter.name] = get_type_hints(parameter.annotation, include_extras=True)
            parameters += [
                inspect.Parameter(name, parameter.KEYWORD_ONLY, default=None, annotation=hint)
                for name, hint in groups[parameter.name].items()
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    def spread(**given: Any) -> None:
        grouped = {
            group: {name: given.pop(name) for name in names} for group, names in groups.items()
        }
        function(**given, **grouped)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def _show_version(asked: bool) -> None:
    if asked:
        print(f"knnbet {__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Start with `knnbet demo`. Each command has its own --help, with an example.",
)


@app.callback()
def _knnbet(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the most similar earlier matches, and see whether a price is worth taking."""
