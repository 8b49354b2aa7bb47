"""The command line: a shell over the Python interface.

Commands import the library inside their functions, so that `ev` and `--help` never load numpy.
"""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

_SIGNAL_EXIT_BASE = 128
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> NoReturn:
    """Run knnbet as a process of its own. Only this changes settings of the whole process."""
    # The search has its own threads, with which idle BLAS threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TERMINAL_WIDTH", "80")  # Typer's name for the width of its help.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _exit_on_signals()
    _prepare_streams()
    from knnbet.cli.app import run  # Late, so that Typer loads under the settings above.

    code = run(sys.argv[1:])
    _drop_unwritable_output()
    gc.freeze()  # Nothing needs collecting on the way out.
    sys.exit(code)


def _exit_on_signals() -> None:
    """Leave by an exception when told to stop, so that a half-written file is removed."""

    def leave(number: int, _frame: object) -> NoReturn:
        sys.exit(_SIGNAL_EXIT_BASE + number)

    for stop in signal.Signals:
        is_ignored = signal.getsignal(stop) == signal.SIG_IGN  # As under nohup.
        if stop.name in ("SIGINT", "SIGTERM", "SIGHUP") and not is_ignored:
            signal.signal(stop, leave)


def _prepare_streams() -> None:
    """Python gives None for a stream that the shell has closed."""
    if sys.stdout is None:
        # Read-only, so that printing a result fails instead of losing it in silence.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Otherwise Python would try it again on exit, complain, and change the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
