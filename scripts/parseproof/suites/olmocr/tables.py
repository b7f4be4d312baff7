"""olmOCR-Bench's table tests: parse a page's pipe and HTML tables, and check a cell's neighbours and headings.

A `TableRule` is one test: the text of a cell, and the texts that its neighbours and headings must have.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from reprlib import Repr
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from rapidfuzz import fuzz

from parseproof.errors import UserError, format_names
from parseproof.suites.olmocr.rules import TableRule, normalise_text
from parseproof.suites.olmocr.text import compute_min_similarity

MAX_SLOTS = 1_000_000  # a slot is one (row, column) position; a cell with spans fills several

Direction = tuple[int, int]  # a row step and a column step
UP, DOWN, LEFT, RIGHT = (-1, 0), (1, 0), (0, -1), (0, 1)
CellPredicate = Callable[["GridCell"], bool]


@dataclass(eq=False, slots=True)
class GridCell:
    text: str
    is_heading: bool
    rowspan: int = 1
    colspan: int = 1
    row: int = 0  # `row` and `column` are set by `TableGrid`
    column: int = 0


class TableGrid:
    """A table's cells by position, with their spans expanded as the official scorer does."""

    def __init__(self, rows: list[list[GridCell]]) -> None:
        """Position the cells of `rows`. Raise `ValueError` for overlapping spans that crash the official scorer."""
        self.cells = [cell for row in rows for cell in row]
        self._slots: list[list[GridCell | None]] = []
        self._width = 0
        for row in rows:
            self._slots.append(self._fill_row(self._start_next_row(), row))
        # Add rows for the rowspans that extend below the last row.
        while any(spanned_slots := self._start_next_row()):
            self._slots.append(self._fill_row(spanned_slots, []))
        if any(cell.row + cell.rowspan > len(self._slots) for cell in self.cells):
            raise ValueError("a colspan covers a rowspan that reaches past the last row")

    def find_neighbours(self, cell: GridCell, direction: Direction) -> set[GridCell]:
        """Return the nearest cell in `direction` along each row or column that `cell` spans."""
        rows, columns = range(cell.row, cell.row + cell.rowspan), range(cell.column, cell.column + cell.colspan)
        if direction in (UP, DOWN):
            edge = [(rows.start - 1 if direction == UP else rows.stop, column) for column in columns]
        else:
            edge = [(row, columns.start - 1 if direction == LEFT else columns.stop) for row in rows]
        return {neighbour for row, column in edge if (neighbour := self._find_first_cell(row, column, direction))}

    def find_headings(self, start: GridCell, direction: Direction) -> set[GridCell]:
        """Return the heading cells reachable from `start` in `direction`, or else the last reachable cells."""
        reached, frontier = set[GridCell](), {start}
        while frontier := {other for cell in frontier for other in self.find_neighbours(cell, direction)} - reached:
            reached |= frontier
        headings = {cell for cell in reached if cell.is_heading}
        return headings or {cell for cell in reached if not self.find_neighbours(cell, direction)}

    def build_neighbour_predicate(self, direction: Direction, predicate: CellPredicate) -> CellPredicate:
        """Build a check that a cell has a neighbour in `direction` that satisfies `predicate`."""
        return lambda cell: any(map(predicate, self.find_neighbours(cell, direction)))

    def build_heading_predicate(self, direction: Direction, predicate: CellPredicate) -> CellPredicate:
        """Build a check that a heading cell reachable in `direction` satisfies `predicate`.

        If no heading is reachable, the last reachable cells count instead. Results are memoized across calls, because a
        model that repeats itself can produce thousands of cells to check.
        """
        # For the walk in `direction` from each cell: (reaches a heading, satisfies `predicate`). `max` of these prefers
        # a walk that reaches a heading, and then one that satisfies `predicate`.
        results: dict[GridCell, tuple[bool, bool]] = {}

        def has_matching_heading(start: GridCell) -> bool:
            start_neighbours = self.find_neighbours(start, direction)
            stack = list(start_neighbours)
            while stack:
                cell = stack[-1]
                next_cells = self.find_neighbours(cell, direction)
                if unvisited := [other for other in next_cells if other not in results]:
                    stack += unvisited
                else:
                    cell_result = cell.is_heading, (cell.is_heading or not next_cells) and predicate(cell)
                    results[stack.pop()] = max([cell_result, *(results[other] for other in next_cells)])
            _reaches_heading, is_satisfied = max((results[cell] for cell in start_neighbours), default=(False, False))
            return is_satisfied

        return has_matching_heading

    def _start_next_row(self) -> list[GridCell | None]:
        """Return the next row's slots, filled with the cells that span down into it."""
        previous_row = self._slots[-1] if self._slots else []
        return [cell if cell and cell.row + cell.rowspan > len(self._slots) else None for cell in previous_row]

    def _fill_row(self, slots: list[GridCell | None], cells: list[GridCell]) -> list[GridCell | None]:
        """Place `cells` in the free `slots` of a new row, from left to right, and return `slots`."""
        column = 0
        for cell in cells:
            while column < len(slots) and slots[column]:
                column += 1
            cell.row, cell.column = len(self._slots), column
            column += cell.colspan
            self._extend_width(column)
            slots[cell.column : column] = [cell] * cell.colspan
        self._extend_width(column)
        return slots

    def _extend_width(self, width: int) -> None:
        """Widen the grid to at least `width` columns, and raise `UserError` if it then exceeds `MAX_SLOTS`."""
        self._width = max(self._width, width)
        if self._width * (len(self._slots) + 1) > MAX_SLOTS:
            raise UserError(f"a table exceeds {MAX_SLOTS:,} slots. Check its `rowspan` and `colspan` values.")

    def _find_first_cell(self, row: int, column: int, direction: Direction) -> GridCell | None:
        """Return the first cell at or beyond (`row`, `column`) in `direction`, skipping empty slots."""
        row_step, column_step = direction
        while 0 <= row < len(self._slots) and 0 <= column < self._width:
            if column < len(self._slots[row]) and (cell := self._slots[row][column]):
                return cell
            row, column = row + row_step, column + column_step
        return None


MAX_NESTING_DEPTH = 100  # of nested tables; an unclosed table contains all later ones

_MIN_CELL_SIMILARITY = 0.5  # from 0 to 1; applies even if a test allows more character edits (`max_diffs`)
_TEXT_REPR = Repr(maxstring=80)  # quotes and shortens a cell's text in a failure reason
# For each field of `TableRule` that names a related cell: the builder of its check, and its direction.
_RELATIONS = {
    "up": (TableGrid.build_neighbour_predicate, UP),
    "down": (TableGrid.build_neighbour_predicate, DOWN),
    "left": (TableGrid.build_neighbour_predicate, LEFT),
    "right": (TableGrid.build_neighbour_predicate, RIGHT),
    "top_heading": (TableGrid.build_heading_predicate, UP),
    "left_heading": (TableGrid.build_heading_predicate, LEFT),
}


class _CandidateCell(NamedTuple):
    """A cell whose text matches a test's `cell`."""

    grid: TableGrid
    cell: GridCell
    unmet_relations: list[str]  # keys of `_RELATIONS`


@dataclass(frozen=True)
class PageTables:
    pipe: list[TableGrid] = field(default_factory=list)  # Markdown tables
    html: list[TableGrid] = field(default_factory=list)
    error: str | None = None  # set if the official scorer would raise; then every table test of the page fails


def find_tables(markdown: str) -> PageTables:
    try:
        return PageTables(_parse_pipe_tables(markdown), _parse_html_tables(markdown))
    except ValueError as error:
        return PageTables(error=f"the output's tables cannot be read: {error}")


def check_table(rule: TableRule, tables: PageTables) -> str | None:
    """Return the reason why `tables` fail `rule`, or None if they pass."""

    def is_similar(expected: str, cell: GridCell) -> bool:
        return bool(
            fuzz.ratio(expected, cell.text) / 100.0
            >= max(_MIN_CELL_SIMILARITY, compute_min_similarity(expected, rule.max_diffs))
        )

    def find_candidates(grid: TableGrid) -> list[_CandidateCell]:
        """For each cell of `grid` that is similar to the target, list the relations that it does not satisfy."""
        predicates = {
            name: build_predicate(grid, direction, partial(is_similar, expected_texts[name]))
            for name, (build_predicate, direction) in _RELATIONS.items()
            if expected_texts[name]
        }
        cells = [cell for cell in grid.cells if is_similar(target, cell)]
        return [
            _CandidateCell(grid, cell, [name for name, predicate in predicates.items() if not predicate(cell)])
            for cell in cells
        ]

    grids = tables.html if rule.ignore_markdown_tables else tables.pipe + tables.html
    target = normalise_text(rule.cell)
    expected_texts = {name: normalise_text(getattr(rule, name) or "") for name in _RELATIONS}
    candidates = [candidate for grid in grids for candidate in find_candidates(grid)]
    if not candidates:
        return tables.error or (f"no table has the cell {target!r}" if grids else "the output has no table")
    grid, cell, unmet_names = min(candidates, key=lambda candidate: len(candidate.unmet_relations))
    failures = [
        f"{name} {expected_texts[name]!r} (found {_format_related_cells(grid, cell, name)})" for name in unmet_names
    ]
    return f"the cell {target!r} lacks {' and '.join(failures)}" if failures else None


def _format_related_cells(grid: TableGrid, cell: GridCell, relation: str) -> str:
    find_related = grid.find_headings if relation.endswith("_heading") else grid.find_neighbours
    _, direction = _RELATIONS[relation]
    related_cells = sorted(find_related(cell, direction), key=lambda other: (other.row, other.column))
    return format_names([_TEXT_REPR.repr(other.text) for other in related_cells]) or "none"


def _parse_pipe_tables(markdown: str) -> list[TableGrid]:
    """Parse each group of two or more consecutive lines with a pipe. The first row and column are headings."""
    line_groups = (
        list(lines) for has_pipe, lines in groupby(markdown.strip().split("\n"), lambda line: "|" in line) if has_pipe
    )
    return [
        TableGrid(
            [
                [
                    GridCell(normalise_text(text), is_heading=row == 0 or column == 0)
                    for column, text in enumerate(texts)
                ]
                for row, texts in enumerate(_parse_pipe_rows(lines))
            ]
        )
        for lines in line_groups
        if len(lines) > 1
    ]


def _parse_pipe_rows(lines: list[str]) -> list[list[str]]:
    """Return the cell texts of each line, without the delimiter rows, such as `|---|:-:|`."""
    # Only the first delimiter row may start or end with whitespace other than spaces, such as a tab.
    stripped_lines = (line.replace("|", "").strip() for line in lines)
    delimiter_index = next((index for index, text in enumerate(stripped_lines) if text and not text.strip("-: ")), None)
    rows = []
    for index, line in enumerate(lines):
        if index != delimiter_index and line.strip("-: |"):
            texts = [text.strip() for text in line.split("|")]
            # A leading or trailing pipe yields an empty string, which is not a cell.
            rows.append(texts[0 if texts[0] else 1 : None if texts[-1] else -1])
    return [row for row in rows if row]


def _parse_html_tables(markdown: str) -> list[TableGrid]:
    if "<table" not in markdown.lower():
        return []
    with warnings.catch_warnings(action="ignore"):  # BeautifulSoup warns about text that starts like XML
        soup = BeautifulSoup(markdown, "html.parser")
    tags = [tag for tag in soup.descendants if isinstance(tag, Tag)]
    # Keyed by `id()` and derived from the parent only, because unclosed tags can nest thousands deep.
    depths, thead_tag_ids = {id(soup): 0}, set[int]()
    for tag in tags:
        depths[id(tag)] = depths[id(tag.parent)] + (tag.name == "table")
        if tag.name == "thead" or id(tag.parent) in thead_tag_ids:
            thead_tag_ids.add(id(tag))
    if max(depths.values()) > MAX_NESTING_DEPTH:
        raise UserError(f"its tables are nested more than {MAX_NESTING_DEPTH} deep. Check for unclosed <table> tags.")
    for tag in tags:
        if tag.name == "br":
            tag.string = "\n"
    return [_build_html_grid(tag.find_all("tr"), thead_tag_ids) for tag in tags if tag.name == "table"]


def _build_html_grid(rows: list[Tag], thead_tag_ids: set[int]) -> TableGrid:
    """Build the grid of `rows`. The rows of a nested table also count as rows of the outer table."""
    return TableGrid(
        [_parse_html_row(row, len(rows) - index, id(row) in thead_tag_ids) for index, row in enumerate(rows)]
    )


def _parse_html_row(row: Tag, remaining_row_count: int, is_in_thead: bool) -> list[GridCell]:
    cells = []
    for tag in [child for child in row.children if isinstance(child, Tag) and child.name in ("td", "th")]:
        rowspan, colspan = str(tag.get("rowspan", "1")), str(tag.get("colspan", "1"))
        cells.append(
            GridCell(
                normalise_text(tag.get_text().strip()),
                is_heading=is_in_thead or tag.name == "th",
                rowspan=remaining_row_count if rowspan.strip() == "0" else _parse_span(rowspan),
                colspan=_parse_span(colspan),
            )
        )
    return cells


def _parse_span(value: str) -> int:
    try:
        return max(1, int(value))
    except ValueError:
        return 1
