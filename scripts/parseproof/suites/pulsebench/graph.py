"""Convert an HTML table to a graph: cells on a grid, with edges between neighbours.

T-LAG, the table similarity metric of the PulseBench-Tab benchmark, compares the edges of two such graphs.
"""

import re
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from lxml import etree

from parseproof.errors import UserError

MAX_GRID_POSITIONS = 1_000_000  # grid positions covered by the cells of one table
NULL_TEXT = ""  # the normalised form of every text in `_NULL_WORDS`

# The texts that T-LAG treats as an empty cell.
_NULL_WORDS = frozenset({"", "-", "--", "---", "–", "—", "...", "…", "n/a", "na", "none", "nil"})
_DASH = re.compile("[\u2012-\u2015\u2212]")

Edge = tuple[str, str]  # the texts of two neighbouring cells
Position = tuple[int, int]  # row, column


@dataclass(frozen=True)
class TableGraph:
    right: list[Edge]  # from each cell to its right neighbour
    below: list[Edge]  # from each cell to the neighbour below it
    first_cell_text: str  # the first cell's text, compared when neither table has an edge

    @property
    def edge_count(self) -> int:
        return len(self.right) + len(self.below)


def read_graph(html: str) -> TableGraph:
    """Build one graph from all `<tr>` elements of `html`.

    Raises `ValueError` if the official scorer cannot parse `html`, and `UserError` above `MAX_GRID_POSITIONS`.
    """
    document = etree.HTML(html)
    if document is None:
        raise ValueError("the HTML is empty")
    rows = document.xpath("//tr")  # also those after a closing </html>
    grid, texts = _CellGrid(), list[str]()
    for row, row_element in enumerate(rows):
        column = 0
        for cell in row_element.iterchildren("td", "th"):
            # In HTML, rowspan="0" extends the cell to the last row.
            rowspan, colspan = _parse_span(cell, "rowspan") or len(rows) - row, _parse_span(cell, "colspan") or 1
            column = grid.fill_rowspans(row, column)
            grid.add_cell(len(texts), row, column, rowspan, colspan)
            texts.append(normalise_cell_text("".join(cell.itertext())))
            column += colspan
        grid.fill_rowspans(row, column)
    right, below = (
        [(texts[source], texts[target]) for source, target in grid.find_neighbour_pairs(*offset)]
        for offset in ((0, 1), (1, 0))  # (rows, columns)
    )
    return TableGraph(right, below, texts[0] if texts else NULL_TEXT)


def normalise_cell_text(text: str) -> str:
    text = text.strip()
    if text.lower() in _NULL_WORDS or text == "[NULL]":  # T-LAG's marker for an empty cell, case-sensitive
        return NULL_TEXT
    return " ".join(_DASH.sub("-", text).split())


def _parse_span(cell: Any, name: str) -> int:
    """Return the attribute `name` of `cell`, or 1 if it is absent or invalid. T-LAG accepts a value such as `2>`."""
    if (value := cell.get(name)) is None:
        return 1
    try:
        return int(value.strip().rstrip(">"))
    except ValueError:
        return 1


@dataclass
class _CellGrid:
    """The index of the cell at each position. A later cell overwrites an earlier one.

    A rowspan is pending in its columns until the following rows' cells have been placed around it.
    """

    cells: dict[Position, int] = field(default_factory=dict)
    # By column: (cell index, remaining row count).
    pending_rowspans: dict[int, tuple[int, int]] = field(default_factory=dict)
    position_count: int = 0  # the sum of the cells' areas, which `MAX_GRID_POSITIONS` limits

    def fill_rowspans(self, row: int, column: int) -> int:
        """Write the pending rowspans into `row`, starting at `column`, and return the next free column."""
        while column in self.pending_rowspans:
            cell_index, remaining_row_count = self.pending_rowspans.pop(column)
            self.cells[row, column] = cell_index
            if remaining_row_count > 1:
                self.pending_rowspans[column] = cell_index, remaining_row_count - 1
            column += 1
        return column

    def add_cell(self, cell_index: int, row: int, column: int, rowspan: int, colspan: int) -> None:
        if rowspan < 0 or colspan < 0:
            return
        self.position_count += rowspan * colspan
        if self.position_count > MAX_GRID_POSITIONS:
            raise UserError(
                f"the table exceeds the limit of {MAX_GRID_POSITIONS:,} grid positions at a cell of row {row + 1} with "
                f"rowspan {rowspan} and colspan {colspan}. Correct its spans, or exclude the table."
            )
        columns = range(column, column + colspan)
        for position in product(range(row, row + rowspan), columns):
            self.cells[position] = cell_index
        if rowspan > 1:
            self.pending_rowspans.update(dict.fromkeys(columns, (cell_index, rowspan - 1)))

    def find_neighbour_pairs(self, row_offset: int, column_offset: int) -> list[tuple[int, int]]:
        """Return each distinct pair of different cells' indices at the offset (`row_offset`, `column_offset`)."""
        pairs = (
            (cell_index, self.cells.get((row + row_offset, column + column_offset), cell_index))
            for (row, column), cell_index in self.cells.items()
            # A negative colspan leads to negative columns, which the official scorer skips.
            if column >= 0
        )
        return [(source, target) for source, target in dict.fromkeys(pairs) if source != target]
