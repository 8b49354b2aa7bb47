"""How options are declared, and how commands share whole groups of them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

Command = Callable[..., None]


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
