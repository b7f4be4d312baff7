"""Assign lines of text to the cells of a predicted table grid."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import pairwise, product

from parseproof.document.hyphens import join_lines
from parseproof.document.table import Cell, Table
from parseproof.ocr.lines import Line, Rect, get_row_texts

Position = tuple[int, int]  # row, column

# These three distances are in line heights.
MIN_CELL_GAP = 0.9  # the distance between two characters' centers that separates cells; a word space is narrower
MIN_COLUMN_OVERHANG = 1.0  # how far text must extend past an edge to span the next column
MIN_ROW_OVERHANG = 0.35  # how far text must extend past an edge to span the next row
# The end of one number, spaces, and the start of another.
_ADJACENT_NUMBERS = re.compile(r"[\d%)] +[-−+($€£]?\d")


def fill_grid(
    lines: Sequence[Line],
    row_edges: Sequence[float],
    column_edges: Sequence[float],
    count_header_rows: Callable[[list[list[str]]], int],
    vocabulary: Container[str] | None = None,
) -> Table:
    """Assign `lines` to the cells between `row_edges` and `column_edges`.

    The edges are the y and x coordinates between rows and between columns, without the table's outer border. Empty rows
    and columns are dropped, and text that extends into an empty cell spans it.
    `count_header_rows` receives the cell texts, row by row.
    `vocabulary` has the page's words, which decide whether a hyphen at the end of a line is retained.
    """
    fragments = [fragment for line in lines for fragment in _split_at_columns(line, column_edges)]
    row_edges = _drop_unused_edges(row_edges, [fragment.rect.center_y for fragment in fragments])
    column_edges = _drop_unused_edges(column_edges, [fragment.rect.center_x for fragment in fragments])
    fragments_by_position: dict[Position, list[Line]] = defaultdict(list)
    for fragment in fragments:
        fragments_by_position[
            bisect(row_edges, fragment.rect.center_y), bisect(column_edges, fragment.rect.center_x)
        ].append(fragment)

    cells: dict[Position, Cell] = {}
    occupied = set(fragments_by_position)
    for position, cell_fragments in sorted(fragments_by_position.items()):
        rect, height = (
            Rect.from_rects(fragment.rect for fragment in cell_fragments),
            min(fragment.rect.height for fragment in cell_fragments),
        )
        rows = _get_spanned_range(row_edges, rect.top, rect.bottom, MIN_ROW_OVERHANG * height)
        columns = _get_spanned_range(column_edges, rect.left, rect.right, MIN_COLUMN_OVERHANG * height)
        spanned = set(product(rows, columns))
        if spanned & occupied != {position}:
            spanned = {position}
        occupied |= spanned
        (top, left), (bottom, right) = min(spanned), max(spanned)
        cells[top, left] = Cell(
            join_lines(get_row_texts(cell_fragments), vocabulary), colspan=right - left + 1, rowspan=bottom - top + 1
        )

    grid = [[(row, column) for column in range(len(column_edges) + 1)] for row in range(len(row_edges) + 1)]
    cells |= {position: Cell("") for row in grid for position in row if position not in occupied}
    header_count = count_header_rows([[cells.get(position, Cell("")).text for position in row] for row in grid])
    return Table(
        [
            [cells[position]._replace(header=position[0] < header_count) for position in row if position in cells]
            for row in grid
        ]
    )


def _drop_unused_edges(edges: Sequence[float], centers: list[float]) -> list[float]:
    """Return the subset of `edges` for which every row or column contains one of `centers`."""
    occupied_indices = sorted({bisect(edges, center) for center in centers})
    return [edges[index - 1] for index in occupied_indices[1:]]


def _get_spanned_range(edges: Sequence[float], start: float, end: float, min_overhang: float) -> range:
    """Return the indices of the rows or columns that `start` to `end` extends into by more than `min_overhang`."""
    center = (start + end) / 2
    return range(bisect(edges, min(start + min_overhang, center)), bisect(edges, max(end - min_overhang, center)) + 1)


def _split_at_columns(line: Line, edges: Sequence[float]) -> Iterator[Line]:
    """Split `line` at those `edges` that are in a wide gap or between numbers, since OCR merges adjacent cells."""
    if not line.centers:  # the x coordinate of each character, which only a horizontal line has
        yield line
        return
    height, start, left = line.rect.height, 0, line.rect.left
    non_space_indices = [index for index, character in enumerate(line.text) if not character.isspace()]
    for previous_index, next_index in pairwise(non_space_indices):
        previous_center, next_center = line.centers[previous_index], line.centers[next_index]
        is_at_edge = bisect(edges, previous_center - height / 2) < bisect(edges, next_center + height / 2)
        if is_at_edge and (
            next_center - previous_center > MIN_CELL_GAP * height or _ADJACENT_NUMBERS.match(line.text, previous_index)
        ):
            yield Line(
                line.rect._replace(left=left, right=previous_center + height / 4), line.text[start : previous_index + 1]
            )
            start, left = next_index, next_center - height / 4
    yield Line(line.rect._replace(left=left), line.text[start:])
