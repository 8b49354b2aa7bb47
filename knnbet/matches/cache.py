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

from knnbet.errors import DataError
from knnbet.files import cache_folder, replacing
from knnbet.matches.omissions import Omission
from knnbet.matches.table import History
from knnbet.matches.words import PackedWords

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
            history = History(
                days=saved["days"],
                columns=dict(zip(facts["columns"], saved["codes"], strict=True)),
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
    facts = {
        "columns": list(history.columns),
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
                codes=np.array(list(history.columns.values())),
                values=history.values,
            )
        total = 0
        for old in sorted(entry.parent.glob("history-*.npz"), key=lambda p: -p.stat().st_mtime_ns):
            total += old.stat().st_size
            if total > MOST_BYTES:
                old.unlink()
