"""The history that a call is about: the one given, or else the user's usual one."""

import os
from collections.abc import Iterable

from knnbet.errors import DataError, UsageError
from knnbet.files import data_folder
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.messages import did_you_mean, option, quoted
from knnbet.reading.history import read_history, renamed
from knnbet.reading.inputs import Reading, Source


def history_from(
    source: "Source | History | None", reading: Reading, elsewhere: Iterable[str] = ()
) -> History:
    """`elsewhere` are columns of the fixtures, which a renaming may also be meant for."""
    if isinstance(source, History):
        return renamed(source, reading.aliases)
    if source is None:
        source = [path for path in os.environ.get("KNNBET_HISTORY", "").split(os.pathsep) if path]
        if not source and not data_folder().is_dir():
            raise UsageError(
                f"there is no history. Give {option('history', 'PATH')}, or get some with `knnbet "
                "fetch E0`"
            )
        source = source or data_folder()
    history = read_history(source, reading)
    for ours, theirs in reading.renames:
        if key(theirs) not in history.headers | set(map(key, elsewhere)):
            offer = did_you_mean(theirs, history.columns) or " Check its spelling"
            raise DataError(
                f"{option('columns', {ours: theirs})}: no file has a column "
                f"{quoted(theirs)}.{offer}"
            )
    return history
