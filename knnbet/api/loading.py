"""The history that a call is about, and the options that say how to read files."""

import codecs
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack, get_args

from knnbet.errors import DataError, UsageError
from knnbet.files import data_folder
from knnbet.matches.names import form_instead_of, our_name
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.messages import check_choice, did_you_mean, option, quoted
from knnbet.reading.aliases import Names, read_aliases
from knnbet.reading.dates import DateOrder
from knnbet.reading.history import read_history, renamed
from knnbet.reading.inputs import Reading, Source


class ReadOptions(TypedDict, total=False):
    """`columns` maps our names to the file's; `dates` settles dates such as 01/02/2024.

    `encoding` is the code page, such as "cp1250", of any file that is not in UTF-8 or UTF-16.
    `names` maps other names to clubs, or is a file that does.
    """

    columns: Mapping[str, str] | None
    dates: DateOrder | None
    encoding: str | None
    names: Names | None


def load(history: "Source | History | None" = None, **options: Unpack[ReadOptions]) -> History:
    """Read files, folders or DataFrames once, to pass to the other functions.

    With no argument, this reads KNNBET_HISTORY, or else what `knnbet fetch` downloaded.
    """
    check_keywords(options, ReadOptions)
    return history_from(history, reading_of(options))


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


def check_keywords(given: Mapping[str, object], kind: Any) -> None:
    """Refuse a keyword that the class of a call's options does not have, as Python would."""
    for name in given.keys() - kind.__optional_keys__:
        offer = did_you_mean(name, kind.__optional_keys__)
        raise TypeError(f"unexpected option {name!r}.{offer}")


def reading_of(options: ReadOptions) -> Reading:
    check_choice("dates", options.get("dates"), get_args(DateOrder))
    given = options.get("columns")
    columns = {} if given is None else dict(given.items())
    for ours, theirs in columns.items():
        if form_instead_of(theirs) and not our_name(ours):
            raise UsageError(
                f"{option('columns', {ours: theirs})}: {theirs} is known only after kick-off, and "
                f"{ours} is not a column that knnbet knows. Put our name first, as in "
                f"{option('columns', {'home_goals': 'score1'})}"
            )
    renames = tuple((our_name(ours) or ours, theirs) for ours, theirs in columns.items())
    encoding, aliases = _code_page(options.get("encoding")), read_aliases(options.get("names"))
    return Reading(renames, options.get("dates"), encoding, aliases)


def _code_page(name: str | None) -> str | None:
    try:
        return name and codecs.lookup(name).name
    except (LookupError, ValueError):
        raise UsageError(
            f"{option('encoding', name)} is not a known encoding. Type one such as cp1250"
        ) from None
