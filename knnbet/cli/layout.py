"""Text for a terminal: 80 columns of plain ASCII around the user's own words."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from knnbet.messages import visible

if TYPE_CHECKING:
    from knnbet.report.grid import Grid

WIDTH = 80
_LABEL = 15


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def paragraph(text: str, first: str = "", rest: str | None = None) -> list[str]:
    indent = " " * len(first) if rest is None else rest
    return textwrap.wrap(
        visible(text), WIDTH, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def paragraphs(texts: Iterable[str]) -> list[str]:
    return [line for text in texts for line in (*paragraph(text), "")]


def labelled(label: str, *texts: str) -> list[str]:
    """Some sentences, each on its own lines, beside a label."""
    lines: list[str] = []
    for text in filter(None, texts):
        lines += paragraph(text, f"{'' if lines else visible(label):{_LABEL - 1}} ", " " * _LABEL)
    return lines


def headline(left: str, right: str) -> list[str]:
    *lines, last = paragraph(left)
    if not right:
        return [*lines, last]
    room = WIDTH - width_of(last) - width_of(right)
    return (
        [*lines, last + " " * room + visible(right)]
        if room > 1
        else [*lines, last, *paragraph(right)]
    )


def table(rows: Sequence[Sequence[str]], left: Iterable[int] = (0,)) -> list[str]:
    """Aligned columns. Those in `left` hold text, and the widest are cut to make the table fit."""
    cells, left = [[visible(cell) for cell in row] for row in rows], set(left)
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    gap = 2 if sum(widths) + 2 * (len(widths) - 1) <= WIDTH else 1
    while left and sum(widths) + gap * (len(widths) - 1) > WIDTH:
        widest = max(left, key=widths.__getitem__)
        if widths[widest] <= 7:
            break
        widths[widest] -= 1
    return [
        (" " * gap).join(_fit(cell, widths[at], at in left) for at, cell in enumerate(row)).rstrip()
        for row in cells
    ]


def columns(cells: Mapping[str, list[str]], left: Iterable[str]) -> list[str]:
    """A table from its columns by heading, without those that have nothing to show."""
    kept = {name: column for name, column in cells.items() if set(column) - {"", "-"}}
    rows = [list(kept), *zip(*kept.values(), strict=True)]
    return table(rows, [place for place, name in enumerate(kept) if name in left])


def grids(several: Iterable["Grid"]) -> list[str]:
    lines = []
    for grid in several:
        if grid.is_list:
            body = [line for row in grid.rows for line in labelled(*row)]
        else:
            body = table(grid.rows, grid.left)
        lines += [*paragraph(grid.title), *body, *paragraph(grid.note), ""]
    return lines


def _fit(text: str, width: int, is_text: bool) -> str:
    if width_of(text) > width:
        text = text[: width - 1]
        while width_of(text) >= width:
            text = text[:-1]
        text += "~"
    padding = " " * (width - width_of(text))
    return text + padding if is_text else padding + text
