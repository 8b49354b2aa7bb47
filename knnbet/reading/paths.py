"""The files behind a path, and their bytes."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from knnbet.errors import DataError
from knnbet.reading import limits

_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls"}
_HIDDEN = (".", "~$")  # Excel marks a workbook that is open with a file named ~$...
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HEAD_BYTES = 2048
_BLOCK_BYTES = 1 << 16  # Less than the longest line, so that none can lie unseen within a block.


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The named files, and the tables at any depth in the named folders, each once."""
    files: dict[object, Path] = {}
    for path in (match for given in paths for match in _expanded(Path(given).expanduser())):
        found = sorted(_tables_in(path), key=lambda file: file.parts) if path.is_dir() else [path]
        if not found:
            raise DataError(f"{path}: no CSV files or workbooks in this folder. Check the path")
        for file in found:
            files.setdefault(_identity(file), file)
    return list(files.values())


def _expanded(path: Path) -> list[Path]:
    """The path itself, or else what it matches as a pattern, which not every shell expands."""
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return [path]
    pattern = str(path).replace("[", "[[]")  # Only * and ? are wild: folders have [ in their names.
    matches = [] if "\0" in pattern else glob.glob(pattern, recursive=True)  # noqa: PTH207
    existing = map(Path, sorted(filter(os.path.exists, matches)))
    found = [match for match in existing if not match.name.startswith(_HIDDEN)]
    if not found:
        raise DataError(f"{path}: no such file or folder. Check the path")
    return found


def _identity(file: Path) -> object:
    """What two names for one file share. Some Windows drives give every file an inode of 0."""
    status = file.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else file.resolve()


def _tables_in(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        parent = Path(root)
        for path in (parent / name for name in names if not name.startswith(_HIDDEN)):
            suffix = path.suffix.lower()
            if path.is_file() if suffix in _SUFFIXES else suffix == ".json" and _has_odds(path):
                yield path


def _has_odds(path: Path) -> bool:
    return is_service_answer(head_of(path))


def is_service_answer(head: bytes) -> bool:
    """Whether a file starts as The Odds API's JSON does."""
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return text.startswith((b"[", b"{")) and b'"commence_time"' in text


def head_of(path: Path) -> bytes:
    """A file's first bytes. None are taken from a pipe, which can be read only once."""
    with suppress(OSError):  # Reading the whole file will name the fault.
        if path.is_file():
            with path.open("rb", buffering=0) as file:
                return file.read(HEAD_BYTES)
    return b""


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        limits.check(size, limits.FILE_BYTES, "bytes", str(path))
        if not size:  # A pipe can be read only once.
            return b"".join(_blocks(path))
        if size > limits.LINE_BYTES:  # Refuse it, if need be, before it fills the memory.
            for _ in _blocks(path):
                pass
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def _blocks(path: Path) -> Iterator[bytes]:
    """A file's bytes, stopping as soon as it passes a limit."""
    size = lines = open_line = 0
    with path.open("rb") as file:
        head = file.peek(HEAD_BYTES)
        has_lines = not (head.startswith(WORKBOOK_STARTS) or is_service_answer(head))
        while block := file.read(_BLOCK_BYTES):
            size += len(block)
            limits.check(size, limits.FILE_BYTES, "bytes", str(path))
            if has_lines:
                first_end = re.search(rb"[\r\n]", block)
                open_line += first_end.start() if first_end else len(block)
                limits.check(open_line, limits.LINE_BYTES, "bytes in a line", str(path))
                if first_end:
                    open_line = len(block) - 1 - max(block.rfind(b"\n"), block.rfind(b"\r"))
                feeds = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
                lines += int(feeds) or block.count(b"\r")
                limits.check(lines - 1, limits.ROWS, "rows", str(path))
            yield block
