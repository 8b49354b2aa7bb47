"""The rows of a CSV file, before their cells are parsed: its separator, headers and line numbers.

pandas reports no line numbers, fails on long rows, and lets a stray quotation mark swallow the
rows after it. So it is given only rows that are known to be whole and of one width.
"""

import re
from codecs import BOM_UTF8, lookup
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from knnbet.arrays import Ints
from knnbet.errors import DataError
from knnbet.matches.days import NO_DAY
from knnbet.matches.omissions import NotMatches
from knnbet.messages import option
from knnbet.reading import dates
from knnbet.reading.layouts import Renames
from knnbet.reading.parsing import headers
from knnbet.reading.parsing.rows import Rows
from knnbet.reading.tables import cell_text

_SEPARATORS = (b",", b";", b"\t", b"|")
_QUOTE = ord('"')
_NARROW = 3  # A line of prose may well have this many parts.
_QUOTED = rb' *+"[^"]*+(?:""[^"]*+)*+" *+'


@dataclass(frozen=True)
class Section:
    """A header, and the rows under it in UTF-8 with the line that each starts on."""

    source: str
    header: tuple[str, ...]
    separator: bytes
    rows: Rows
    lines: Ints
    encoding: str


def sections_in(data: bytes, source: str, renames: Renames, code_page: str | None) -> list[Section]:
    """The file's first table, and any that were pasted under it with their headers."""
    data, encoding = _as_utf_8(data, source, code_page or "cp1252")
    rows = Rows.lines_of(data.replace(b"\0", b"").removeprefix(BOM_UTF8))
    separator, titles = _separator_and_header(list(rows.part(0, headers.HEADER_WITHIN)), renames)
    lines: Ints = np.arange(titles, len(rows)) + 1
    rows = rows.part(titles, len(rows))
    if _QUOTE in data:
        rows, lines = _join_quoted_lines(rows, titles + 1, separator, source)
    sections = []
    for top, end in pairwise([0, *_later_headers(rows, separator, renames), len(rows)]):
        header = headers.header_of(texts_in(rows[top], separator), source)
        body = rows.part(top + 1, end), lines[top + 1 : end]
        sections.append(Section(source, header, separator, *body, encoding))
    return sections


def _later_headers(rows: Rows, separator: bytes, renames: Renames) -> list[int]:
    first = texts_in(rows[0], separator)
    telling = headers.telling_names(first, renames)
    places = np.flatnonzero(sum(rows.counts(name.encode()) for name in telling)).tolist()
    candidates = ((place, texts_in(rows[place], separator)) for place in places if place)
    return [
        place
        for place, row in candidates
        if telling.intersection(row) and headers.is_later_header(row, first, renames)
    ]


def _as_utf_8(data: bytes, source: str, code_page: str) -> tuple[bytes, str]:
    from charset_normalizer import from_bytes

    # A small sample leaves it to strict decoding, since rare names can look like noise.
    encodings = ["utf_8", "utf_16", code_page]
    decoded = from_bytes(data, steps=1, chunk_size=1, threshold=9, cp_isolation=encodings).best()
    if decoded is None or not decoded.encoding.startswith("utf"):
        _check_one_encoding(data, source)
    if decoded is None:
        raise NotMatches(
            f"{source}: not text in UTF-8, UTF-16 or {code_page}. Save it as CSV in UTF-8, "
            f"or name its code page with {option('encoding')}"
        )
    text = str(decoded)
    if text[:500].lstrip().lower().startswith(("<!doctype", "<html", "<?xml", "<head")):
        raise NotMatches(f"{source}: an HTML page, not a table of matches. Download it again")
    if not text or text.isspace():
        raise NotMatches(f"{source}: the file is empty. Check the path")
    return data if decoded.encoding == "utf_8" else text.encode(), lookup(decoded.encoding).name


def _check_one_encoding(data: bytes, source: str) -> None:
    """Files that were joined may each have had their own, and then no one encoding is right."""
    rows = {line: row for line, row in enumerate(data.splitlines(), 1) if not row.isascii()}
    in_utf_8 = {line for line, row in rows.items() if row.decode(errors="ignore").encode() == row}
    if in_utf_8 and (others := rows.keys() - in_utf_8):
        raise DataError(
            f"{source}: it mixes encodings, since line {min(in_utf_8)} is in UTF-8 and line "
            f"{min(others)} is not. If it was joined from several files, give those instead"
        )


def _separator_and_header(head: Sequence[bytes], renames: Renames) -> tuple[bytes, int]:
    found = {}
    for separator in _SEPARATORS:
        likeness, top = headers.first_header((texts_in(row, separator) for row in head), renames)
        found[separator] = likeness, top
        if likeness.known >= headers.SURELY_A_HEADER:
            break
    separator = max(found, key=lambda candidate: found[candidate][0])
    return separator, found[separator][1]


def _join_quoted_lines(
    lines: Rows, first_line: int, separator: bytes, source: str
) -> tuple[Rows, Ints]:
    """The rows and the line that each starts on, where a quoted cell may hold line breaks."""
    mark = re.escape(separator)
    cell = rb'(?:%b|(?! *+")[^%b\n]*+)' % (_QUOTED, mark)
    whole_row = re.compile(rb'((?:[^"\n]*%b|%b%b)*+%b)\n' % (mark, cell, mark, cell))
    data = b"\n".join([*lines, b""])
    rows: list[bytes] = []
    starts, line, at = [], first_line, 0
    while found := whole_row.match(data, at):
        if rows and _swallows_a_row(found[1], rows[0], separator):
            break
        rows.append(found[1])
        starts.append(line)
        line, at = line + 1 + rows[-1].count(b"\n"), found.end()
    if at < len(data):
        raise DataError(
            f"{source}, line {line}: a quotation mark is not closed where it should be. "
            "Correct that line"
        )
    return Rows.of(rows), np.array(starts)


def _swallows_a_row(row: bytes, header: bytes, separator: bytes) -> bool:
    """Whether a line within quotation marks looks like a row, as between two ditto marks."""
    for line in row.split(b"\n")[1:]:
        cells, width = line.decode().split(separator.decode()), header.count(separator) + 1
        has_date = any(max(dates.readings(cell.strip())[:2]) != NO_DAY for cell in cells)
        if len(cells) == width > _NARROW or (has_date and len(cells) > width / 2):
            return True
    return False


@cache
def _cell_pattern(separator: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(%b|[^%b]*)%b" % (_QUOTED, re.escape(separator), re.escape(separator)))


def cells_in(row: bytes, separator: bytes) -> list[bytes]:
    """A row's cells as they are written, with any quotation marks."""
    if _QUOTE in row:
        return _cell_pattern(separator).findall(row + separator)
    return row.split(separator)


@lru_cache(maxsize=256)
def texts_in(row: bytes, separator: bytes) -> tuple[str, ...]:
    cells = (cell.decode().strip() for cell in cells_in(row, separator))
    return tuple(cell_text(c[1:-1].replace('""', '"') if c.startswith('"') else c) for c in cells)


def of_one_width(rows: Rows, separator: bytes, width: int) -> tuple[Rows, list[int]]:
    """The rows, padded or cut to `width` cells, and the places of those that lost a value."""
    misfits = np.flatnonzero(rows.counts(separator) != width - 1).tolist()
    if not misfits:
        return rows, []
    fitted, overlong = list(rows), []
    for place in misfits:
        row = fitted[place].rstrip(separator)
        if _QUOTE not in row and (missing := width - 1 - row.count(separator)) >= 0:
            fitted[place] = row + separator * missing
            continue
        cells = cells_in(row, separator)
        fitted[place] = separator.join(cells[:width]) + separator * (width - len(cells))
        if any(texts_in(separator.join(cells[width:]), separator)):
            overlong.append(place)
    return Rows.of(fitted), overlong
