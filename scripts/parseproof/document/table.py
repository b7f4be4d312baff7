"""Table types, and grid layout with HTML's rules for row and column spans."""

from collections.abc import Sequence
from typing import NamedTuple

from parseproof.document.text import Markup

# The limits on a table's size and on a cell's spans.
MAX_ROWS = 4096
MAX_COLUMNS = 512

# A table that padding would enlarge by more than this factor is malformed model output, and is not padded.
_MAX_PADDING_FACTOR = 10


class Cell(NamedTuple):
    text: str
    colspan: int = 1
    rowspan: int = 1
    header: bool = False


class Table(NamedTuple):
    """Each row lists the cells that start in it. The other positions that a spanning cell covers have no entry."""

    rows: Sequence[Sequence[Cell]]
    markup: Markup = Markup.PLAIN  # of the cells and the caption; HTML may contain a nested <table>
    caption: str = ""


def lay_out_grid(table: Table) -> list[list[Cell | None]]:
    """Return each row's cells, with None at positions covered by a row span. Clamps spans and pads short rows."""
    grid = _build_position_grid(table)
    widths = list(map(compute_row_width, grid))
    width = max([1, *widths])
    if width * len(grid) > _MAX_PADDING_FACTOR * sum(max(1, unpadded_width) for unpadded_width in widths):
        return grid
    return [row + [Cell("")] * (width - unpadded_width) for row, unpadded_width in zip(grid, widths, strict=True)]


def make_rectangular(table: Table) -> Table:
    """Return `table` with its spans clamped to the grid and its short rows padded with empty cells."""
    return table._replace(rows=[[cell for cell in row if cell] for row in lay_out_grid(table)])


def count_columns(table: Table) -> int | None:
    """Return the column count of `table`, or None if its rows differ in width."""
    widths = set(map(compute_row_width, _build_position_grid(table)))
    return widths.pop() if len(widths) == 1 else None


def compute_row_width(row: Sequence[Cell | None]) -> int:
    """Return the number of columns that `row` covers. None is one position that a row span covers."""
    return sum(cell.colspan if cell else 1 for cell in row)


def _build_position_grid(table: Table) -> list[list[Cell | None]]:
    """Return each row's cells with clamped spans, and None at each position that a row span from above covers."""
    grid = []
    span_end_rows: dict[int, int] = {}  # by column: the first row below the span that covers it
    for row_index, cells in enumerate(table.rows):
        covered_columns = {column for column, row in span_end_rows.items() if row > row_index}
        span_end_rows = {column: span_end_rows[column] for column in covered_columns}
        positions: list[Cell | None] = []
        column = 0
        for cell in cells:
            while column in covered_columns:
                positions.append(None)
                column += 1
            colspan = 1
            while colspan < cell.colspan and column + colspan < MAX_COLUMNS and column + colspan not in covered_columns:
                colspan += 1
            rowspan = min(cell.rowspan, len(table.rows) - row_index) if column < MAX_COLUMNS else 1
            positions.append(Cell(cell.text, colspan, rowspan, cell.header))
            if rowspan > 1:
                span_end_rows |= dict.fromkeys(range(column, column + colspan), row_index + rowspan)
            column += colspan
        trailing_columns = range(column, max(covered_columns, default=-1) + 1)
        grid.append(positions + [None if index in covered_columns else Cell("") for index in trailing_columns])
    return grid
