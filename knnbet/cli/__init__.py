"""The command line: a shell over the Python interface.

Commands import the library inside their functions, so that `ev` and `--help` never load numpy.
"""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from knnbet.cli.app import app
from knnbet.errors import KnnbetError, UsageError
from knnbet.wording import visible

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. This is the one place where errors become exit codes."""
    # The search has its own threads, and idle BLAS threads would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        code = app(
            words or ["--help"], prog_name="knnbet", standalone_mode=False, obj={"words": words}
        )
        sys.stdout.flush()
    except KnnbetError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')} (see --help)", error.exit_code)
    except MemoryError:
        _fail("there is not enough memory for these files. Use fewer or smaller ones", 1)
    except (KeyboardInterrupt, typer.Abort):
        code = _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = _PIPE_CLOSED
    except OSError as error:
        _fail(f"{error.filename or 'the output'}: {error.strerror}", 1)
    sys.exit(code or 0)


def _fail(message: str, code: int) -> NoReturn:
    print(f"error: {visible(message)}", file=sys.stderr)
    sys.exit(code)
