"""The pieces of a page of text: 80 columns of plain ASCII around the user's own words.

Every string enters rich as a `Text`, in which [brackets] mean nothing.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

from knnbet.betting.value import CHECK_PRICE, UNPROVEN, VALUE
from knnbet.messages import visible

if TYPE_CHECKING:
    from knnbet.report.grid import Grid

Page = list[RenderableType]
#: Labels, each with some sentences. A blank sentence is left out.
Lines = list[tuple[str, list[str]]]
BLANK = Text()
WIDTH = 80
LABEL_WIDTH = 14
_SHORTEST_NAME = 7
_VERDICT_STYLES = {VALUE: "bold green", UNPROVEN: "yellow", CHECK_PRICE: "bold red"}


def rendered(page: Page, for_terminal: bool = False) -> str:
    """The same text wherever it goes, but for colour on a terminal."""
    has_colour = for_terminal and not Console().legacy_windows
    console = Console(width=WIDTH, force_terminal=has_colour, legacy_windows=False)
    with console.capture() as capture:
        console.print(Group(*page), crop=False)
    return "".join(f"{line.rstrip(' ')}\n" for line in capture.get().split("\n")[:-1])


def paragraph(text: str) -> Text:
    return Text(visible(text), overflow="fold")


def paragraphs(texts: Iterable[str]) -> Page:
    return [part for text in texts for part in (paragraph(text), BLANK)]


@dataclass(frozen=True)
class Entry:
    """An item of a list: indented, and further where it runs on."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        first_indent, later_indent = Text("  "), Text("    ")
        first, *later = paragraph(self.text).wrap(console, options.max_width - len(later_indent))
        for line in (first_indent + first, *(later_indent + line for line in later)):
            line.rstrip()
            yield line


def labelled(label: str, *texts: str, label_width: int = LABEL_WIDTH) -> Page:
    """Some sentences, each on its own lines, beside a label. Nothing, if all are empty."""
    sentences = [paragraph(text) for text in texts if text]
    if not sentences:
        return []
    grid = Table.grid(padding=(0, 1, 0, 0))
    grid.add_column(no_wrap=True, max_width=WIDTH // 2)
    grid.add_column()
    heading = Text(visible(label).ljust(label_width), overflow="fold", no_wrap=False)
    grid.add_row(heading, Group(*sentences))
    return [grid]


def aligned(lines: Lines) -> Page:
    """Labelled sentences whose labels are all as wide as the widest."""
    width = max(LABEL_WIDTH, *(cell_len(label) + 1 for label, texts in lines if any(texts)))
    return [part for label, texts in lines for part in labelled(label, *texts, label_width=width)]


def headline(title: str, verdict: str) -> Table:
    grid = Table.grid(padding=(0, 2, 0, 0), expand=True)
    grid.add_column(ratio=1)
    grid.add_column(justify="right", no_wrap=True)
    grid.add_row(paragraph(title), _with_verdict_style(verdict.upper()))
    return grid


def table(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> Table:
    """Aligned columns under a header. Those in `left` hold names, which may be shortened.

    Figures never are: a table that cannot fit otherwise is wider than the page.
    """
    by_column = [[visible(cell) for cell in column] for column in zip(*rows, strict=True)]
    widths = [max(map(cell_len, column)) for column in by_column]
    gaps = len(widths) - 1
    gap = 2 if sum(widths) + 2 * gaps <= WIDTH else 1
    least = [min(w, _SHORTEST_NAME) if place in left else w for place, w in enumerate(widths)]
    narrowest = sum(least) + gap * gaps
    grid = Table.grid(padding=(0, gap, 0, 0))
    grid.width = narrowest if narrowest > WIDTH else None
    # Each column is one tall cell, which rich lays out many times faster than a cell a row.
    cells: Page = []
    for place, column in enumerate(by_column):
        is_verdict = column[0] == "Verdict"
        if place in left and not is_verdict:
            grid.add_column()
            cells.append(_Names(column, widths[place]))
        else:
            grid.add_column(justify="left" if place in left else "right", no_wrap=True)
            cells.append(_verdicts(column) if is_verdict else Text("\n".join(column)))
    grid.add_row(*cells)
    return grid


def columns(cells: Mapping[str, list[str]], left: Collection[str]) -> Table:
    """A table from its columns by heading, without those that have nothing to show."""
    kept = {name: column for name, column in cells.items() if set(column) - {"", "-"}}
    rows = [list(kept), *zip(*kept.values(), strict=True)]
    return table(rows, [place for place, name in enumerate(kept) if name in left])


def grids(several: Iterable["Grid"]) -> Page:
    page: Page = []
    for grid in several:
        page.append(paragraph(grid.title))
        if grid.is_list:
            page += [part for row in grid.rows for part in labelled(*row)]
        else:
            page.append(table(grid.rows, grid.left))
        page += paragraphs([grid.note]) if grid.note else [BLANK]
    return page


def _with_verdict_style(verdict: str) -> Text:
    return Text.styled(verdict, _VERDICT_STYLES.get(verdict.lower(), ""))


def _verdicts(column: list[str]) -> Text:
    return Text("\n").join(map(_with_verdict_style, column))


@dataclass(frozen=True)
class _Names:
    """A column of names. One that is cut ends in ~, since rich's own ellipsis is not ASCII."""

    names: list[str]
    width: int

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(min(self.width, _SHORTEST_NAME), self.width)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = options.max_width
        fitted = (
            n if cell_len(n) <= room else f"{set_cell_size(n, room - 1)}~" for n in self.names
        )
        yield Text("\n".join(fitted), no_wrap=True, overflow="crop")
