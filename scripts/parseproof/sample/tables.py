"""Parse and draw the tables of the generated sample pages, which are written as rows of `|`-separated cells.

A cell that contains only `<` merges with the cell to its left, and one with only `^` with the cell above.
"""

from html import escape
from itertools import accumulate, takewhile
from typing import NamedTuple

import pymupdf
from pymupdf import Rect

from parseproof.sample.ground_truth import SampleTable
from parseproof.sample.typesetting import (
    LINE_COLOUR,
    TEXT_COLOUR,
    WHITE,
    Colour,
    TextStyle,
    draw_text,
    measure_text_width,
)

_ROW_HEIGHT_POINTS = 18
_PADDING_POINTS = 6
_FONT_SIZE = 8.5


class SampleCell(NamedTuple):
    text: str
    row: int
    column: int
    rowspan: int
    colspan: int


def parse_cells(source: str) -> list[SampleCell]:
    grid = [[text.strip() for text in line.split("|")] for line in source.strip().splitlines()]
    return [
        SampleCell(
            text,
            row,
            column,
            _count_span("^", [below[column] for below in grid[row + 1 :]]),
            _count_span("<", line[column + 1 :]),
        )
        for row, line in enumerate(grid)
        for column, text in enumerate(line)
        if text not in ("<", "^")
    ]


def build_table(cells: list[SampleCell], header_rows: int) -> SampleTable:
    """Build the ground truth of the table with `cells`, whose first `header_rows` rows are headers."""
    texts = {
        (cell.row + row_offset, cell.column + column_offset): cell.text
        for cell in cells
        for row_offset in range(cell.rowspan)
        for column_offset in range(cell.colspan)
    }
    rows, columns = (range(max_index + 1) for max_index in max(texts))
    html = "".join(
        "<tr>" + "".join(_format_cell_html(cell, header_rows) for cell in cells if cell.row == row) + "</tr>"
        for row in rows
    )
    grid = tuple(tuple(texts[row, column] for column in columns) for row in rows)
    return SampleTable(f"<table>{html}</table>", grid, header_rows)


def draw_table(
    page: pymupdf.Page, cells: list[SampleCell], header_rows: int, ruled: bool, accent: Colour, frame: Rect
) -> Rect:
    """Draw the table at the top of `frame` and return its bounding rectangle.

    A `ruled` table has a full grid and a header filled with `accent`. Otherwise it has only horizontal lines,
    and those around the header have the colour `accent`.
    """
    edges = _compute_column_edges(cells, frame)
    bounds = Rect()
    for cell in cells:
        top = frame.y0 + cell.row * _ROW_HEIGHT_POINTS
        box = Rect(edges[cell.column], top, edges[cell.column + cell.colspan], top + cell.rowspan * _ROW_HEIGHT_POINTS)
        is_header = cell.row < header_rows
        if ruled:
            page.draw_rect(box, color=LINE_COLOUR, fill=accent if is_header else None, width=0.6)
        else:
            page.draw_line(box.bl, box.br, color=accent if is_header else LINE_COLOUR, width=0.9 if is_header else 0.4)
        # 0 is left-aligned, 0.5 centred and 1 right-aligned.
        align = 0.5 if cell.colspan > 1 and is_header else float(_is_numeric_column(cells, cell.column))
        style = TextStyle(_FONT_SIZE, bold=is_header, colour=WHITE if is_header and ruled else TEXT_COLOUR, align=align)
        draw_text(
            page,
            cell.text,
            style,
            box.x0 + _PADDING_POINTS,
            (box.y0 + box.y1 - _FONT_SIZE) / 2,
            box.x1 - _PADDING_POINTS,
        )
        bounds |= box
    if not ruled:
        page.draw_line(bounds.tl, bounds.tr, color=accent, width=0.9)
    return bounds


def _count_span(marker: str, following: list[str]) -> int:
    """Return 1 plus the number of consecutive `marker` cells at the start of `following`."""
    return 1 + len(list(takewhile(marker.__eq__, following)))


def _format_cell_html(cell: SampleCell, header_rows: int) -> str:
    tag = "th" if cell.row < header_rows else "td"
    spans = "".join(
        f' {name}="{span}"' for name, span in (("rowspan", cell.rowspan), ("colspan", cell.colspan)) if span > 1
    )
    return f"<{tag}{spans}>{escape(cell.text, quote=False)}</{tag}>"


def _is_numeric_column(cells: list[SampleCell], column: int) -> bool:
    """Return whether `column` is right-aligned: it is not the first, and its last cell has no letter."""
    return column > 0 and not any(map(str.isalpha, [cell.text for cell in cells if cell.column == column][-1]))


def _compute_column_edges(cells: list[SampleCell], frame: Rect) -> list[float]:
    """Divide the width of `frame` among the columns in proportion to each one's widest text."""
    widths = [0.0] * max(cell.column + cell.colspan for cell in cells)
    for cell in cells:
        if cell.colspan == 1:
            width = measure_text_width(cell.text, TextStyle(_FONT_SIZE, bold=True)) + 2 * _PADDING_POINTS
            widths[cell.column] = max(widths[cell.column], width)
    return [frame.x0 + frame.width * edge / sum(widths) for edge in accumulate(widths, initial=0.0)]
