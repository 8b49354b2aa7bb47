"""Histories that were read before, filed under a hash of everything that went into them.

The hash covers the files' bytes, the reading options and the reading code, so an entry cannot be
stale. An entry that is damaged fails its checksums and is read again from the files.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.files import cache_folder, replacing
from knnbet.matches.omissions import Omission
from knnbet.matches.table import History
from knnbet.reading.words import BLANK, PackedWords

WORTH_CACHING_BYTES = 300_000
MOST_BYTES = 400_000_000


def entry_for(contents: Mapping[Path, bytes], options: object) -> Path:
    digest = hashlib.sha256(
        repr((options, [(str(p), len(b)) for p, b in contents.items()])).encode()
    )
    package = Path(__file__).parent.parent
    code = sorted([*package.glob("matches/*.*"), *package.glob("betting/*.py")])
    for data in (*map(Path.read_bytes, code), *contents.values()):
        digest.update(data)
    return cache_folder() / f"history-{digest.hexdigest()}.npz"


def recall(entry: Path, files: tuple[Path, ...]) -> History | None:
    try:
        with entry.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            facts = json.loads(saved["facts"].tobytes())
            days = saved["days"]
            history = History(
                days=days,
                columns=_columns(facts["spans"], saved["codes"], len(days)),
                words=PackedWords(saved["words"].tobytes()),
                values=saved["values"],
                files=files,
                omissions=[Omission(*fields) for fields in facts["omissions"]],
                headers=frozenset(facts["headers"]),
            )
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile):
        return None
    with suppress(OSError):
        entry.touch()
    return history


def keep(entry: Path, history: History) -> None:
    """Save a history if there is room and leave to, then drop the entries used longest ago."""
    spans = {name: _span(codes) for name, codes in history.columns.items()}
    filled = [history.columns[name][start:end] for name, (start, end) in spans.items()]
    facts = {
        "spans": spans,
        "omissions": history.omissions,
        "headers": sorted(history.headers),
    }
    with suppress(OSError, DataError):
        entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with replacing(entry) as file:
            np.savez(
                file,
                facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
                words=np.frombuffer(history.words.data, np.uint8),
                days=history.days,
                codes=np.concatenate(filled or [np.empty(0, np.uint8)]),
                values=history.values,
            )
        total = 0
        for old in sorted(entry.parent.glob("history-*.npz"), key=lambda p: -p.stat().st_mtime_ns):
            total += old.stat().st_size
            if total > MOST_BYTES:
                old.unlink()


def _span(codes: Ints) -> tuple[int, int]:
    """The rows outside which a column is blank. Most books cover only some seasons."""
    filled = (codes != BLANK).tobytes()
    return max(filled.find(True), 0), filled.rfind(True) + 1


def _columns(spans: Mapping[str, tuple[int, int]], codes: Ints, rows: int) -> dict[str, Ints]:
    columns, at = {}, 0
    for name, (start, end) in spans.items():
        column = codes[at : (at := at + end - start)]
        if len(column) < rows:
            filled, column = column, np.zeros(rows, codes.dtype)
            column[start:end] = filled
        columns[name] = column
    return columns
