"""The user's records of their bets: a list to add to, and a sheet that must not be lost."""

import csv
import hashlib
import io
import json
import math
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

from knnbet.betting.value import VALUE
from knnbet.csv_export import csv_text
from knnbet.errors import DataError, KnnbetError, UsageError
from knnbet.files import cache_folder, replacing
from knnbet.matches import instants
from knnbet.matches.books import OWN, PRICES
from knnbet.matches.columns import Categories
from knnbet.matches.names import is_sheet
from knnbet.matches.timing import timing_of
from knnbet.messages import option
from knnbet.pricing.prediction import Prediction
from knnbet.pricing.sheet import Sheet
from knnbet.reading.bet_columns import bet_columns
from knnbet.reading.paths import HEAD_BYTES, WORKBOOK_STARTS, read_bytes
from knnbet.reading.tables import SavedTable

_TIME_TO_BET = 5 * 60  # A sheet that is made again sooner was only a try.


def add_to_log(
    path: Path, answer: Prediction, columns: dict[str, str] | None, encoding: str | None
) -> None:
    """Add a bet to the end of a list, under the list's own headings. No other row changes."""
    bet, renames = _logged(answer), tuple((columns or {}).items())
    data = (
        read_bytes(path)
        if path.is_file() and path.stat().st_size
        else csv_text({n: [] for n in bet}).encode()
    )
    if data.startswith(WORKBOOK_STARTS):
        raise UsageError(
            f"{path}: knnbet does not write workbooks. Give {option('log')} a CSV file"
        )
    from knnbet.reading.parsing.csv_rows import sections_in

    *_, table = sections_in(data, str(path), renames, encoding)
    lines, separator = data.decode(table.encoding).splitlines(), table.separator.decode()
    blanks = [Categories.blank(0)] * len(table.header)
    places = bet_columns(SavedTable(str(path), table.header, blanks, np.empty(0, int)), renames)
    header = [name.strip().lower() for name in table.header]
    added = [
        name
        for name, value in bet.items()
        if name not in (*places, *header) and value not in ("", None)
    ]
    places = {name: place for place, name in enumerate([*header, *added])} | places
    row = [""] * len(header + added)
    has_decimal_commas = separator != "," and re.search(r"\d,\d", "".join(lines))
    (cells,) = csv.DictReader(io.StringIO(csv_text({name: [x] for name, x in bet.items()})))
    for name in bet.keys() & places.keys():
        is_decimal = has_decimal_commas and isinstance(bet[name], float)
        row[places[name]] = cells[name].replace(".", ",") if is_decimal else cells[name]

    lines[table.lines[0] - 2 if len(table.lines) else -1] += "".join(separator + n for n in added)
    text = io.StringIO()
    ending = "\r\n" if b"\r" in data else "\n"
    text.writelines(line + ending for line in lines)
    csv.writer(text, delimiter=separator, lineterminator=ending).writerow(row)
    try:
        encoded = text.getvalue().encode(table.encoding)
    except UnicodeEncodeError:
        encoded = text.getvalue().encode("utf-8-sig")
    with replacing(path) as file:
        file.write(encoded)


def _logged(answer: Prediction) -> dict[str, str | float | None]:
    if not (answer.home and answer.away and answer.price) or answer.card_rows or answer.by_outcome:
        raise UsageError(f"{option('log')} needs the two teams, and one bet that has a price")
    if not answer.stake:
        raise DataError(
            f"this bet gets no stake, so it was not logged. Give yours with {option('stake')}"
        )
    return {
        "date": str(answer.date),
        "home": answer.home,
        "away": answer.away,
        "target": answer.target,
        "side": answer.side,
        "price": answer.price,
        "stake": answer.stake,
        "book": "" if answer.book in (*PRICES, OWN.name) else answer.book,
        "commission": answer.commission,
        "placed": instants.local_time(instants.now()).isoformat(),
        "minute": answer.minute,
        "score": answer.score,
        **{name: round(getattr(answer, name), 6) for name in ("probability", "push", "ev")},
        "verdict": answer.verdict,
    }


def keep_old_sheet(path: Path, new: bytes) -> Path | None:
    """Copy the sheet at `path` to another name, unless nothing would be lost with it.

    That is so if it is just as knnbet wrote it, and has no bet that may have been placed.
    """
    old = read_bytes(path) if path.is_file() else new
    if old == new or not is_sheet(
        re.findall(r"\w+", old[:HEAD_BYTES].replace(b"\0", b"").decode("latin-1"))
    ):
        return None
    with suppress(OSError, ValueError):
        if instants.now() < json.loads(_receipt(old).read_bytes()):
            return None
    written = instants.local_time(path.stat().st_mtime)
    names = (f"{path.stem}-{written:%Y%m%d-%H%M}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
    copy = next(other for other in map(path.with_name, names) if not other.exists())
    with replacing(copy) as file:
        file.write(old)
    return copy


def note_as_written(sheet: Sheet, data: bytes) -> None:
    """Record until when a sheet can be replaced. Without this, the sheet is kept in any case."""
    table, timing = sheet.table, timing_of(sheet.forecasts[0].fixtures)
    bets = table["_fixture"][table["stake"] > 0 if "stake" in table else table["verdict"] == VALUE]
    until = np.minimum(timing.kickoff[bets], instants.now() + _TIME_TO_BET).min(initial=math.inf)
    with suppress(OSError, KnnbetError):
        _receipt(data).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_receipt(data)) as file:
            file.write(json.dumps(until).encode())


def _receipt(data: bytes) -> Path:
    return cache_folder() / "sheets" / hashlib.sha256(data).hexdigest()
