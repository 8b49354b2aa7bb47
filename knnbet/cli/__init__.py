"""The command line: a shell over the Python interface.

Commands import the library inside their functions, so that `ev` and `--help` never load numpy.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from knnbet.cli.parser import Parser
from knnbet.errors import KnnbetError, UsageError
from knnbet.messages import visible
from knnbet.version import VERSION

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
_SHELLS = ("bash", "zsh", "fish", "powershell")
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main() -> NoReturn:
    # The search has its own threads, with which idle BLAS threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(words: Sequence[str]) -> int:
    """Run a command. This is the one place where errors become exit codes."""
    try:
        try:
            _dispatch(words)
        finally:
            sys.stdout.flush()
    except KnnbetError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        return _fail("there is not enough memory for these files. Use fewer or smaller ones", 1)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        return _fail(f"{error.filename or 'the output'}: {error.strerror}", 1)
    return 0


def _fail(message: str, code: int) -> int:
    print(f"error: {visible(message)}", file=sys.stderr)
    return code


def _dispatch(words: Sequence[str]) -> None:
    is_completing = "_ARGCOMPLETE" in os.environ
    parser = build_parser(list(COMMANDS) if is_completing else words[:1])
    if is_completing:
        from argcomplete import autocomplete

        autocomplete(parser)
    options = vars(parser.parse_args(words))
    command, shell = options.pop("command"), options.pop("show_completion", None)
    if shell:
        from argcomplete import shellcode

        print(shellcode(["knnbet"], shell=shell))
    elif command:
        import_module(f"knnbet.cli.{command}").run(**options)
    else:
        parser.print_help()


def build_parser(in_full: Sequence[str]) -> Parser:
    """The parser, with the options of just those commands that are wanted `in_full`."""
    parser = Parser(
        indent=14,
        prog="knnbet",
        usage="knnbet COMMAND [options]",
        description="Find similar earlier matches, and see whether a price is worth taking.",
        epilog="Start with `knnbet demo`. Each command has its own --help, with an example.",
    )
    parser.add_argument("--version", action="version", version=f"knnbet {VERSION}")
    parser.add_argument(
        "--show-completion",
        nargs="?",
        const="bash",
        choices=_SHELLS,
        metavar="SHELL",
        help="print tab completion for bash, zsh, fish or powershell",
    )
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", prog="knnbet"
    )
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in in_full:
            module = import_module(f"knnbet.cli.{name}")
            command.usage, command.epilog = module.USAGE, module.EXAMPLE
            module.declare(command)
    return parser
