"""argparse with options in named sections, and mistakes reported in one line."""

import argparse
from functools import partial
from typing import Any, NoReturn

from knnbet.errors import UsageError


class Parser(argparse.ArgumentParser):
    """An option that is not given is left out, so that the Python interface's default applies."""

    def __init__(self, indent: int = 27, **details: Any) -> None:
        layout = partial(argparse.RawDescriptionHelpFormatter, max_help_position=indent, width=80)
        super().__init__(
            **details,
            formatter_class=layout,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        self._sections: dict[str, Any] = {}

    def option(self, section: str, flags: str, text: str, **details: Any) -> None:
        """Add an option from its flags and placeholder, such as "-o --output FILE"."""
        *names, placeholder = flags.split()
        if section not in self._sections:
            self._sections[section] = self.add_argument_group(section)
        text = text.replace("%", "%%")
        self._sections[section].add_argument(*names, metavar=placeholder, help=text, **details)

    def repeatable(self, section: str, flags: str, text: str, **details: Any) -> None:
        self.option(section, flags, f"{text} Repeatable.", action="append", **details)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.removeprefix('argument ').removeprefix(': ')}. See --help")


class Pairs(argparse.Action):
    """Gathers NAME=VALUE options into a dict."""

    def __call__(self, parser: Any, options: Any, text: Any, flag: str | None = None) -> None:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            parser.error(f'{flag} takes {self.metavar}, not "{text}"')
        vars(options).setdefault(self.dest, {})[name] = value
