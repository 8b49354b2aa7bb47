"""Where knnbet keeps files, and how it writes them: whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from knnbet.errors import DataError

_MOST_LINKS = 40


def data_folder() -> Path:
    """Where `fetch` puts its downloads, and where history is read from by default."""
    from platformdirs import user_data_path

    return user_data_path("knnbet")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("KNNBET_CACHE") or user_cache_path("knnbet"))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is complete.

    A stream, a pipe or a device cannot be replaced, and is written to as it is.
    """
    try:
        with _writer(path) as file:
            yield file
    except BrokenPipeError:
        raise  # The reader has seen enough, which is no fault of the data.
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from error


def _writer(path: Path) -> AbstractContextManager[BinaryIO]:
    descriptor = _descriptor_named_by(path)
    if descriptor is not None:
        # Opening it again by name would empty a file that the shell is appending to.
        return os.fdopen(descriptor, "wb", closefd=False)
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return _draft_of(path.resolve(), mode=None)
    return _draft_of(path.resolve(), mode) if stat.S_ISREG(mode) else path.open("wb")


def _descriptor_named_by(path: Path) -> int | None:
    """1 for /dev/stdout, 3 for /dev/fd/3, and so on, through any links."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if os.path.realpath(path.parent) == descriptors and os.path.lexists(path):
            return int(path.name) if path.name.isdecimal() else None
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _draft_of(target: Path, mode: int | None) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
