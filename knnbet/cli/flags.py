"""The library's messages name Python keywords. The command line shows them as its flags."""

import json
import re
import shlex
from functools import cache

from typer.core import TyperGroup, TyperOption
from typer.main import get_command

from knnbet.cli.commands import build_app

_QUOTATION_OR_KEYWORD = re.compile(
    r"""
    (?<![^\s(]) "[^"]*" (?!\w)      # A user's own words, as messages.quoted gives them.
    | `(?P<keyword>\w+)             # What messages.option gives: a keyword,
      (?:=(?P<value>(?:"(?:[^"\\]|\\.)*"|[^`"])+))?`    # and perhaps its value, as JSON.
    """,
    re.VERBOSE,
)


def with_flags(message: str) -> str:
    """For example, `dates="day-first"` becomes --dates day-first, ready to paste in a shell."""
    return _QUOTATION_OR_KEYWORD.sub(_as_typed, message) if "`" in message else message


def _as_typed(found: re.Match[str]) -> str:
    flag = _flags().get(found["keyword"]) if found["keyword"] else None
    if flag is None:
        return found[0]
    if found["value"] is None:
        return flag
    try:
        value = json.loads(found["value"])
    except ValueError:
        return found[0]
    if isinstance(value, dict):
        value = [f"{name}={item}" for name, item in value.items()]
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {shlex.quote(str(item))}" for item in values) or flag


@cache
def _flags() -> dict[str, str]:
    """Each option's longest flag, by the name of its parameter."""
    app = get_command(build_app())
    assert isinstance(app, TyperGroup)
    return {
        option.name: max(option.opts, key=len)
        for command in app.commands.values()
        for option in command.params
        if isinstance(option, TyperOption) and option.name
    }
