"""Keeping a folder of football-data.co.uk's files up to date."""

import datetime as dt
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from knnbet.errors import DataError, UsageError
from knnbet.files import replacing
from knnbet.matches.names import DIVISIONS, EXTRA_LEAGUES
from knnbet.matches.table import History
from knnbet.messages import listed, option, quoted
from knnbet.reading.history import parse_history
from knnbet.reading.inputs import Inputs, Reading
from knnbet.sources.http import REDIRECTS, PoliteClient, Reply, new_client

_FIRST_SEASON, _DEFAULT_SEASONS = 1993, 10
_SEASON_STARTS_IN, _RESULTS_FINAL_IN = 7, 9  # July, and September of the next year.
_LAST_YEAR_READ_AS_2000S = 90
# For a season that it does not have, the site lists similar names or redirects to one of them.
_ABSENT = (HTTPStatus.MULTIPLE_CHOICES, *REDIRECTS, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_VALIDATORS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
_RECORD = ".fetched.json"


@dataclass(frozen=True)
class Wanted:
    """A path on the site, the name to keep it under, and the day from which it is final."""

    path: str
    name: str
    final_from: dt.date = dt.date.max
    division: str = ""


@dataclass(frozen=True)
class Fetched:
    name: str
    status: str
    failed: bool = False


def wanted_files(leagues: Sequence[str], seasons: Sequence[str], today: dt.date) -> list[Wanted]:
    """Each league's files, newest first, and then the fixtures."""
    codes = list(dict.fromkeys(c.strip().upper() for text in leagues for c in text.split(",")))
    for code in codes:
        if code not in DIVISIONS and code not in EXTRA_LEAGUES:
            known = [*DIVISIONS, *EXTRA_LEAGUES]
            choices = listed(known, "or", most=len(known))
            raise UsageError(f"no league {quoted(code)}. Choose from {choices}")
    current = today.year if today.month >= _SEASON_STARTS_IN else today.year - 1
    years = {year for text in seasons for part in text.split(",") for year in _years(part, current)}
    years = years or set(range(current - _DEFAULT_SEASONS + 1, current + 1))
    divisions = [code for code in codes if code in DIVISIONS]
    extra_leagues = [code for code in codes if code in EXTRA_LEAGUES]
    wanted = [
        _season_file(code, year) for year in sorted(years, reverse=True) for code in divisions
    ]
    wanted += [Wanted(f"new/{code}.csv", f"{code}.csv") for code in extra_leagues]
    if divisions:
        wanted.append(Wanted("fixtures.csv", "fixtures.csv"))
    if extra_leagues:
        wanted.append(Wanted("new_league_fixtures.csv", "new_league_fixtures.csv"))
    return wanted


def _season_file(division: str, year: int) -> Wanted:
    season = f"{year % 100:02}{(year + 1) % 100:02}"
    final_from = dt.date(year + 1, _RESULTS_FINAL_IN, 1)
    path, name = f"mmz4281/{season}/{division}.csv", f"{division}-{season}.csv"
    return Wanted(path, name, final_from, division)


def _years(text: str, current: int) -> range:
    """The starting years meant by 2526 or 2025/26, or by two of those joined with ".."."""
    ends = [_year(end.strip()) for end in text.split("..", 1)]
    if not _FIRST_SEASON <= ends[0] <= ends[-1] <= current:
        raise UsageError(
            f"{option('seasons', [text])}: "
            f"seasons run from 1993/94 to {current}/{(current + 1) % 100:02}"
        )
    return range(ends[0], ends[-1] + 1)


def _year(text: str) -> int:
    found = re.fullmatch(r"(?:19|20)?(\d\d)[/-](?:19|20)?(\d\d)|(\d\d)(\d\d)", text)
    if found:
        first, second = (int(part) for part in found.groups() if part)
        if second == (first + 1) % 100:
            return first + (2000 if first <= _LAST_YEAR_READ_AS_2000S else 1900)
    raise UsageError(
        f"{option('seasons')} {quoted(text)}: write it as 2526 or 2025/26, or a run as 1920..2526"
    )


def fetch(wanted: Sequence[Wanted], folder: Path, site: str, today: dt.date) -> Iterator[Fetched]:
    """Bring `folder` up to date, one file at a time. Raises a DataError if the site says stop."""
    make_folder(folder)
    record = _read_record(folder / _RECORD)
    with new_client() as client:
        polite = PoliteClient(client, site)
        for file in wanted:
            path, known = folder / file.name, record.get(file.name, {})
            had = _results_here(file, path)
            if had is None and not known.get("absent"):
                known = {}
            if known.get("checked", "") >= file.final_from.isoformat():
                yield _absent(path) if had is None else Fetched(file.name, "finished season, kept")
                continue
            outcome, facts = _update(polite, file, path, known, had)
            if not outcome.failed:
                record[file.name] = facts | {"checked": today.isoformat()}
                with replacing(folder / _RECORD) as saved:
                    saved.write(json.dumps(record, indent=1).encode())
            yield outcome


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"cannot make the folder {folder}: {error.strerror}") from error


def _read_record(path: Path) -> dict[str, dict[str, str]]:
    try:
        record = json.loads(path.read_bytes())
        return {name: {k: str(v) for k, v in facts.items()} for name, facts in record.items()}
    except (OSError, ValueError, AttributeError):
        return {}


def _update(
    client: PoliteClient, file: Wanted, path: Path, known: dict[str, str], had: int | None
) -> tuple[Fetched, dict[str, str]]:
    # A header that is not plain ASCII cannot be sent back.
    conditions = {
        name: value
        for name, value in known.items()
        if name in _VALIDATORS and value.isascii() and value.isprintable()
    }
    reply = client.get(file.path, conditions)
    if isinstance(reply, str):
        return Fetched(file.name, reply, failed=True), {}
    if reply.status == HTTPStatus.NOT_MODIFIED and had is not None:
        return Fetched(file.name, "unchanged"), known
    if reply.status in _ABSENT and had is None:
        return _absent(path), {"absent": "yes"}
    if fault := _fault(reply, file, path, had or 0):
        return Fetched(file.name, f"not saved: {fault}", failed=True), {}
    with replacing(path) as saved:
        saved.write(reply.body)
    facts = {name: reply.headers[tag] for name, tag in _VALIDATORS.items() if tag in reply.headers}
    return Fetched(file.name, "downloaded"), facts


def _absent(path: Path) -> Fetched:
    advice = "; the file here holds no matches of this league" if path.exists() else ""
    return Fetched(path.name, f"not published{advice}")


def _fault(reply: Reply, file: Wanted, path: Path, had: int) -> str | None:
    """Why a reply must not replace the file at `path`, which `had` some results."""
    if reply.status in _ABSENT:
        return "not published any more"
    if reply.status != HTTPStatus.OK:
        return f"the site answered {reply.status}"
    has_length = "Content-Length" in reply.headers or "Transfer-Encoding" in reply.headers
    if not has_length and not reply.body.endswith(b"\n"):
        return "the download was cut off"
    try:
        matches = parse_history(Inputs({path: reply.body}), Reading())
    except DataError as error:
        return str(error).removeprefix(f"{path}: ")
    if _is_another_leagues(matches, file):
        return "it holds another league"
    played = matches.played.sum()
    return f"it has {played} results, fewer than the {had} already here" if played < had else None


def _results_here(file: Wanted, path: Path) -> int | None:
    """How many results our copy has. None if it is missing, unreadable or another league's."""
    try:
        matches = parse_history(Inputs({path: path.read_bytes()}), Reading())
    except (OSError, DataError):
        return None
    return None if _is_another_leagues(matches, file) else int(matches.played.sum())


def _is_another_leagues(matches: History, file: Wanted) -> bool:
    divisions = set(matches.texts("league")) & set(DIVISIONS)
    return bool(file.division and divisions) and file.division not in divisions
