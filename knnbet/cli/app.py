"""Running a command. This is the one place where errors become exit codes."""

import os
import sys
from collections.abc import Sequence

import typer
from typer.main import get_command

from knnbet.cli.commands import COMMANDS, COMPLETION_VARIABLE, build_app, enable_completion
from knnbet.cli.output import error
from knnbet.errors import KnnbetError, UsageError

_SUCCESS, _BAD_DATA, _BAD_USAGE, _INTERRUPTED, _PIPE_CLOSED = 0, 1, 2, 130, 141


def run(words: Sequence[str]) -> int:
    try:
        code = _invoke(words)
        sys.stdout.flush()
    except typer.TyperException as mistake:
        message = mistake.format_message().replace("Value error, ", "")  # pydantic's preamble
        error(f"{message} See --help" if message.endswith((".", "?")) else f"{message}. See --help")
        return _BAD_USAGE
    except KnnbetError as fault:
        error(str(fault))
        return _BAD_USAGE if isinstance(fault, UsageError) else _BAD_DATA
    except MemoryError:
        error("there is not enough memory for these files. Use fewer or smaller ones")
        return _BAD_DATA
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as fault:
        error(f"{fault.filename or 'cannot write the output'}: {fault.strerror}")
        return _BAD_DATA
    return code


def _invoke(words: Sequence[str]) -> int:
    if COMPLETION_VARIABLE in os.environ:
        enable_completion()
    # Building a command takes time, so the others are left out when the first word names one.
    wanted = [words[0]] if words and words[0] in COMMANDS else COMMANDS
    command = get_command(build_app(wanted))
    try:
        return command.main(words, "knnbet", COMPLETION_VARIABLE, standalone_mode=False) or _SUCCESS
    except SystemExit as stop:
        # Typer and rich both answer a closed pipe by exiting with 1, which here means bad data.
        if isinstance(stop.__context__, BrokenPipeError):
            return _PIPE_CLOSED
        raise
