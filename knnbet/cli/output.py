"""Where results go. They go to standard output or a file; notes and progress to standard error."""

import json
import math
import os
import re
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from knnbet.cli.flags import with_flags
from knnbet.cli.options import FileOptions, Format
from knnbet.csv_export import csv_blocks, csv_text, in_blocks
from knnbet.errors import DataError, UsageError
from knnbet.files import replacing
from knnbet.messages import visible

if TYPE_CHECKING:
    from rich.progress import Progress

    from knnbet.arrays import Table
    from knnbet.cli.text.layout import Page
    from knnbet.evaluation.backtesting import Backtest
    from knnbet.evaluation.statement import Statement
    from knnbet.evaluation.tuning import Tuning
    from knnbet.matches.omissions import Omission
    from knnbet.matches.table import History
    from knnbet.report.grid import Grid

_Result = TypeVar("_Result", bound="Backtest | Statement")

_LONGEST_HEADER = 10_000
_ONLY_IN_OURS = (b"break_even", b"ev_at_close", b"home_win")
_QUIET_SECONDS = 0.4
_FRACTIONS = (
    "probability", "standard_error", "low", "high", "market", "close", "price_shift", "ev",
    "break_even", "max_commission", "push", "distance", "expected_profit",
    "expected_profit_before_commission", "home_probability", "draw_probability", "away_probability",
    "knnbet_probability", "knnbet_standard_error", "knnbet_ev", "ev_at_close",
)  # fmt: skip


def format_for(asked: Format | None, path: Path | None) -> Format:
    if asked or path is None:
        return asked or "table"
    if path.suffix.lower() in (".html", ".htm"):
        raise UsageError(f"{path}: --output writes rows. End the name in .csv or .json")
    by_ending: dict[str, Format] = {".json": "json", ".txt": "table"}
    return by_ending.get(path.suffix.lower(), "csv")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any long work, to write over an input or where nothing can be written."""
    paths, read = [path for path in outputs if path], [path for path in inputs if path]
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise UsageError("two outputs name the same file. Give each its own")
    for path in paths:
        if path.is_file() and any(other.exists() and path.samefile(other) for other in read):
            raise UsageError(
                f"{path} is one of the inputs, and will not be written over. Choose another name"
            )
        if path.suffix.lower() in (".xlsx", ".xls"):
            raise UsageError(f"{path}: knnbet does not write workbooks. End the name in .csv")
        target = Path(os.path.realpath(path))
        if target.is_symlink():
            raise DataError(f"cannot write {path}: it is a link that leads back to itself")
        if target.is_dir() or not target.parent.is_dir():
            raise DataError(f"cannot write {path}: give the name of a file in a folder that exists")


def _check_not_a_log(path: Path) -> None:
    """A list of bets cannot be made again, and --output is easily typed for --log."""
    header = b""
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            header = file.readline(_LONGEST_HEADER).lower()
    names = {name.strip(b'" \r\n') for name in re.split(rb"[,;\t]", header)}
    if b"stake" in names and names & {b"price", b"odds"} and names.isdisjoint(_ONLY_IN_OURS):
        raise UsageError(
            f"{path} is a list of bets, and will not be written over. Choose another name"
        )


def show(page: "Page", path: Path | None = None) -> None:
    """Text for people. On standard output it takes the terminal's encoding."""
    from knnbet.cli.text.layout import rendered

    if path:
        write(rendered(page), path)
    else:
        print(rendered(page, for_terminal=sys.stdout.isatty()), end="", flush=True)


def write(text: str | Iterator[str], path: Path | None = None) -> None:
    """Text for programs, which is always UTF-8."""
    if path:
        _check_not_a_log(path)
    with replacing(path) if path else nullcontext(sys.stdout.buffer) as file:
        for block in [text] if isinstance(text, str) else text:
            file.write(block.encode())


def note(text: str) -> None:
    """One line on standard error, which a terminal gets wrapped at its spaces."""
    if sys.stderr.isatty():
        from knnbet.cli.text.layout import paragraph, rendered

        _tell(rendered([paragraph(text)]))
    else:
        _tell(f"{visible(text)}\n")


def warning(message: str) -> None:
    note(f"warning: {with_flags(message)}")


def error(message: str) -> None:
    _tell(f"error: {visible(with_flags(message))}\n")


def _tell(text: str) -> None:
    with suppress(OSError):  # With nowhere to say it, the result and the exit code still count.
        print(text, end="", file=sys.stderr, flush=True)


def note_omissions(
    history: "History", features: Collection[str], others: "Sequence[Omission]" = ()
) -> None:
    """Warn of what was left out of the history, if it bears on the answer, and of any `others`."""
    from knnbet.matches.omissions import bearing_on_forecasts, in_one_line

    played = int(history.played.sum())
    omissions = [*bearing_on_forecasts(history.omissions, len(history), played, features), *others]
    if omissions:
        warning(in_one_line(list(dict.fromkeys(omissions))))


def as_json(value: Any) -> str:
    return json.dumps(_without_nan(value), indent=2) + "\n"


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def table_text(table: "Table", form: Format) -> Iterator[str]:
    """Rows as CSV, or as a JSON list with one object a line."""
    import numpy as np

    from knnbet.arrays import records
    from knnbet.pricing.sheet import COUNTS

    table = table | {"note": np.array([with_flags(text) for text in table["note"]], object)}
    if form != "json":
        yield from csv_blocks(table, _FRACTIONS)
        return
    for number, block in enumerate(in_blocks(table)):
        opening = "[" if number == 0 else ","
        yield opening + ",".join(f"\n{json.dumps(row)}" for row in records(block, COUNTS))
    yield "\n]\n"


def record_text(record: dict[str, Any], form: Format) -> str:
    """One result as a JSON object, or its single values as a row of CSV."""
    return as_json(record) if form == "json" else records_text([record])


def records_text(records: Sequence[dict[str, Any]]) -> str:
    return csv_text({name: [record[name] for record in records] for name in records[0]}, _FRACTIONS)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar that appears only on a terminal, and only once the work has taken a while."""
    started = time.monotonic()
    bars: list[Progress] = []
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            if not bars and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
                from rich.console import Console
                from rich.progress import Progress

                bars.append(
                    stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                )
                bars[0].add_task(label)
            for bar in bars:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield advance


def load_history(
    paths: list[str] | None, given: dict[str, Any], outputs: list[Path | None]
) -> "History":
    """The history for a command, once it is sure that no output would replace part of it."""
    from knnbet.api.loading import load

    reading = {name: given[name] for name in FileOptions.__annotations__ if name in given}
    history = load(paths, **reading)
    # The history now knows the names, and a pipe could not be read again.
    check_outputs(outputs, [*history.files, given.get("model"), given.pop("names", None)])
    return history


def deliver(
    result: _Result,
    grids: "Callable[[_Result], list[Grid]]",
    form: Format | None,
    path: Path | None,
    report: Path | None,
    *last_words: str,
) -> None:
    """The rows to `path` and the page to `report`, and the finding to standard output."""
    from knnbet.cli.text import layout

    if path:
        write(table_text(result.table, format_for(None, path)), path)
        note(f"Wrote {path}.")
    write_report(result, report)
    conclusion = [with_flags(text) for text in result.conclusion]
    if form == "json":
        write(as_json(result.to_dict() | {"conclusion": conclusion}))
    elif form == "csv" and not path:
        write(table_text(result.table, form))
    else:
        words = layout.paragraphs([result.heading.upper(), *conclusion])
        show([*words, *layout.grids(grids(result)), *map(layout.paragraph, last_words)])


def write_report(result: "Backtest | Statement | Tuning", path: Path | None) -> None:
    if path:
        import shlex

        from knnbet.report import page

        page.write_report(result, path, shlex.join(["knnbet", *sys.argv[1:]]))
        note(f"Wrote {path}.")
