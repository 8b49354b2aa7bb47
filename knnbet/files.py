"""Where knnbet keeps files, and how it writes them: whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from knnbet.errors import DataError


def data_folder() -> Path:
    """Where `fetch` puts its downloads, and where history is read from by default."""
    from platformdirs import user_data_path

    return user_data_path("knnbet")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("KNNBET_CACHE") or user_cache_path("knnbet"))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is complete."""
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            with path.open("wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            yield file
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise DataError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
