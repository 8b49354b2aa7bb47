"""Files that were read before, filed under a hash of everything that went into reading them.

The hash covers the files' bytes, the options, knnbet's own files and the libraries that parse, so
an entry cannot be stale. An entry is a line of JSON, the arrays that it lists, and a checksum. One
that fails its checksum is read again from the files.
"""

import datetime as dt
import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnbet.errors import DataError
from knnbet.files import cache_folder, replacing
from knnbet.matches.days import day_of
from knnbet.reading.inputs import Inputs
from knnbet.reading.packing import Packed, PackedColumn

MOST_BYTES = 400_000_000
MOST_ENTRIES = 200
_PACKAGE = Path(__file__).parent.parent
_PARSERS = ("pandas", "charset_normalizer", "python_calamine")
_CHECKSUM_BYTES = 4


def cached(inputs: Inputs, options: object, parse: Callable[[], Packed]) -> Packed:
    """What `parse` makes of the inputs. The repr of `options` must show all else that it uses.

    An answer that depends on today's date has that day as its fact `true_on`.
    """
    if inputs.frames:
        return parse()
    sizes = [(str(path), len(data)) for path, data in inputs.files.items()]
    digest = hashlib.sha256(_code_hash() + ascii((options, sizes)).encode())
    for data in inputs.files.values():
        digest.update(data)
    entry = cache_folder() / f"read-{digest.hexdigest()}.bin"
    packed = _recall(entry)
    if packed is None or packed.facts.get("true_on") not in (None, day_of(dt.date.today())):
        packed = parse()
        with suppress(OSError, DataError):  # Having nowhere to write only costs time.
            _keep(entry, packed)
            _drop_least_used(entry.parent)
    return packed


def facts_of(paths: Sequence[Path], options: object, find: Callable[[Path], Any]) -> list[Any]:
    """What `find` says of each file, which JSON must hold. A file that is unchanged is not opened.

    Unlike `cached`, this trusts a file's size and time of change.
    """
    if not paths:
        return []
    digest = hashlib.sha256(_code_hash() + ascii((options, paths[0].parent)).encode())
    entry = cache_folder() / f"read-{digest.hexdigest()}.bin"
    known = packed.facts if (packed := _recall(entry)) else {}
    stamps = list(map(_stamp, paths))
    facts = {s: known.get(s) or find(path) for s, path in zip(stamps, paths, strict=True)}
    if facts.keys() - known:
        with suppress(OSError, DataError):
            _keep(entry, Packed(np.empty(0, int), {}, facts))
    return list(facts.values())


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def _code_hash() -> bytes:
    digest = hashlib.sha256()
    for root, folders, names in os.walk(_PACKAGE):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            digest.update(Path(root, name).read_bytes())
    # When a library was installed stands for its version, which is slow to look up.
    for spec in map(find_spec, _PARSERS):
        if spec and spec.origin:
            digest.update(ascii((spec.origin, Path(spec.origin).stat().st_mtime_ns)).encode())
    return digest.digest()


def _checksum(entry: Path, parts: list[Any]) -> bytes:
    """It starts from the entry's name, so that one entry cannot pass for another."""
    checksum = zlib.crc32(entry.name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(_CHECKSUM_BYTES)


def _recall(entry: Path) -> Packed | None:
    try:
        data = entry.read_bytes()
    except OSError:
        return None
    if _checksum(entry, [memoryview(data)[:-_CHECKSUM_BYTES]]) != data[-_CHECKSUM_BYTES:]:
        return None
    with suppress(OSError):
        os.utime(entry)
    first_array = data.index(b"\n") + 1
    index = json.loads(data[:first_array])
    arrays = _arrays(data, first_array, index["arrays"])
    days = next(arrays).copy()
    tables = {
        table: {
            name: PackedColumn(start, next(arrays), next(arrays), labels)
            for name, (start, labels) in columns.items()
        }
        for table, columns in index["tables"].items()
    }
    return Packed(days, tables, index["facts"])


def _arrays(data: bytes, offset: int, kinds: list[tuple[str, int]]) -> Iterator[NDArray[Any]]:
    for dtype, count in kinds:
        array = np.frombuffer(data, dtype, count, offset)
        offset += array.nbytes
        yield array


def _keep(entry: Path, packed: Packed) -> None:
    columns = [column for table in packed.tables.values() for column in table.values()]
    arrays = [packed.days, *(a for column in columns for a in (column.cells, column.numbers))]
    if sum(array.nbytes for array in arrays) > MOST_BYTES:
        return
    index = {
        "arrays": [(array.dtype.str, len(array)) for array in arrays],
        "tables": {
            table: {name: (column.start, column.labels) for name, column in named.items()}
            for table, named in packed.tables.items()
        },
        "facts": packed.facts,
    }
    parts: list[Any] = [json.dumps(index).encode() + b"\n", *map(np.ascontiguousarray, arrays)]
    entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with replacing(entry) as file:
        file.writelines([*parts, _checksum(entry, parts)])


def _drop_least_used(folder: Path) -> None:
    entries = {entry: entry.stat() for entry in folder.glob("read-*.bin")}
    total = 0
    for count, entry in enumerate(sorted(entries, key=lambda e: -entries[e].st_mtime_ns), 1):
        total += entries[entry].st_size
        if total > MOST_BYTES or count > MOST_ENTRIES:
            entry.unlink(missing_ok=True)
