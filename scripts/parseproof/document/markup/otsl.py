"""Parse tables in OTSL (Optimized Table Structure Language), which Docling's and other models write.

OTSL has one token for each grid position, followed by its text, and `<nl>` after each row.
"""

import re
from dataclasses import dataclass

from parseproof.document.table import Cell, Table, make_rectangular
from parseproof.document.text import Markup

# `fcel` is a cell with text and `ecel` an empty one. `ched` is a column header, `rhed` a row header and `srow` a
# section row. The merge tokens extend another cell: `lcel` the one to the left, `ucel` the one above, and `xcel` both.
CELL_TOKEN = re.compile(r"<(fcel|ecel|ched|rhed|srow|lcel|ucel|xcel)>")


@dataclass(slots=True)
class _OtslCell:
    """A cell whose spans grow as merge tokens are read. `row` and `column` are the indices of its top left position."""

    token: str
    text: str
    row: int
    column: int
    colspan: int = 1
    rowspan: int = 1


def read_positions(otsl: str) -> list[list[tuple[str, str]]]:
    """Return the token and text of each grid position, by row."""
    rows = (CELL_TOKEN.split(row)[1:] for row in otsl.split("<nl>"))
    return [[(token, text.strip()) for token, text in zip(row[::2], row[1::2], strict=True)] for row in rows if row]


def has_stray_text(otsl: str) -> bool:
    """Return whether a row has text before its first token, outside any cell."""
    rows = [CELL_TOKEN.split(row, maxsplit=1) for row in otsl.split("<nl>")]
    return any(len(row) > 1 for row in rows) and any(row[0].strip() for row in rows)


def read_otsl(otsl: str, markup: Markup = Markup.PLAIN) -> Table:
    """Parse `otsl` and pad short rows. A merge token starts a new cell if it has text or no cell to extend."""
    rows: list[list[_OtslCell]] = []
    previous_row_cells: list[_OtslCell] = []
    for row_index, positions in enumerate(read_positions(otsl)):
        covering_cells: list[_OtslCell] = []  # by column, the cell that covers each position of this row
        rows.append([])
        for column, (token, text) in enumerate(positions):
            left_cell = covering_cells[-1] if covering_cells and not text else None
            upper_cell = previous_row_cells[column] if column < len(previous_row_cells) and not text else None
            if left_cell and token in ("lcel", "ucel", "xcel") and column < left_cell.column + left_cell.colspan:
                covering_cell = left_cell  # its column span already covers this position
            elif left_cell and token == "lcel" and left_cell.row == row_index:
                covering_cell = left_cell
                covering_cell.colspan += 1
            elif (
                upper_cell
                and token == "ucel"
                and upper_cell.column == column
                and column + upper_cell.colspan <= len(positions)
            ):
                covering_cell = upper_cell
                covering_cell.rowspan += 1
            else:
                covering_cell = _OtslCell(token, text, row_index, column)
                rows[-1].append(covering_cell)
            covering_cells.append(covering_cell)
        previous_row_cells = covering_cells
    return make_rectangular(Table([_build_cells(row) for row in rows], markup))


def _build_cells(row: list[_OtslCell]) -> list[Cell]:
    """Convert `row` to cells. In a row of column headers (`ched`), the empty cells are headers too."""
    is_header_row = {cell.token for cell in row if cell.text} == {"ched"}
    return [
        Cell(cell.text, cell.colspan, cell.rowspan, is_header_row or cell.token in ("ched", "rhed")) for cell in row
    ]
