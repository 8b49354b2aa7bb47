"""The Typer app: its commands, and the options that come before a command."""

from collections import Counter
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any, Literal

import typer
from typer.completion import get_completion_inspect_parameters, shell_complete
from typer.core import TyperCommand, TyperOption

from knnbet.errors import UsageError
from knnbet.version import VERSION

# Each is the `run` function of the module of that name, unless `_MODULES` gives another.
COMMANDS = (
    "predict", "score", "settle", "ev", "check", "backtest", "tune", "fetch", "odds", "demo",
)  # fmt: skip
_MODULES = {"odds": "current_odds"}
COMPLETION_VARIABLE = "_KNNBET_COMPLETE"


class _OneValueCommand(TyperCommand):
    """A command that refuses a second value for an option, where Typer would take the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        typed = Counter(self.make_parser(ctx).parse_args(list(args))[2])
        for option, times in typed.items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and times > 1 and not ctx.resilient_parsing:
                flag = max(option.opts, key=len)
                raise UsageError(f"{flag} takes one value, and was given {times} times. Keep one")
        return super().parse_args(ctx, args)


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,  # Typer's own option guesses the shell, and cannot be told it.
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_knnbet)
    for name in commands:
        app.command(name, cls=_OneValueCommand)(
            import_module(f"knnbet.cli.{_MODULES.get(name, name)}").run
        )
    return app


def enable_completion() -> None:
    """Typer registers the shells that it can complete for as it makes its completion options."""
    get_completion_inspect_parameters()


def _knnbet(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    shell: Annotated[
        Literal["bash", "zsh", "fish", "powershell"] | None,
        typer.Option(
            "--show-completion",
            metavar="SHELL",
            help="Print tab completion for bash, zsh, fish or powershell.",
        ),
    ] = None,
) -> None:
    """Find similar earlier matches, and see whether a price is worth taking.

    Is this price worth taking?
      knnbet predict Arsenal Chelsea --odds 1.80 3.90 4.50 --price 1.95
    What should I bet on this weekend?
      knnbet fetch E0 E1; knnbet score --target all --bankroll 1000
    How have my bets done?
      knnbet settle week1.csv

    `knnbet demo` needs no files. Each command has its own --help.
    """
    if version:
        print(f"knnbet {VERSION}")
    elif shell:
        enable_completion()
        shell_complete(context.command, {}, "knnbet", COMPLETION_VARIABLE, f"source_{shell}")
    elif context.invoked_subcommand:
        return
    else:
        print(context.get_help())
    raise typer.Exit
