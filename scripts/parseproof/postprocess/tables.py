"""Write tables as HTML or as pipe tables, and infer their header rows."""

import re
from collections.abc import Callable
from html import escape, unescape
from typing import NamedTuple

from parseproof.document.markup.cells import read_cell
from parseproof.document.markup.html import format_html_table
from parseproof.document.table import Cell, Table, count_columns, make_rectangular
from parseproof.document.text import Markup, Text
from parseproof.postprocess.conventions import Conventions, MathsStyle
from parseproof.postprocess.inline import convert_inline_html, convert_to_escaped_markdown
from parseproof.postprocess.maths import restyle_span

_MATH_ELEMENT = re.compile(r"<math>([^<>]*+)</math>")

_HTML_TAG = re.compile(r"<[^<>]*+>")
_BOLD_TAG = re.compile(r"<(?:b|strong)[ >]")
_NUMERIC_TEXT = re.compile(r"[\d\s.,%$€£()+−-]*+")

# The limits of header inference.
_MAX_TITLE_ROWS = 3  # single-cell rows above the header
_MAX_HEADER_ROWS = 4
_MAX_EXAMINED_ROWS = 5
_MAX_BOLD_HEADER_CELLS = 20  # in a row that is recognized as a header by its bold text
_MAX_HEADER_CELL_CHARACTERS = 100


def write_html(table: Table, conventions: Conventions) -> str:
    """Write `table` as one line of HTML. Header rows are inferred if none is marked.

    `conventions.published` reproduces NVIDIA's published ParseBench runs. `unit_spans` writes `colspan="1"` too.
    """
    if not table.rows:
        return ""
    table = infer_headers(
        _convert_cells_to_html(table, conventions.maths), matches_published_runs=conventions.published
    )
    html = format_html_table(table, conventions.unit_spans)
    return html.replace("<br>", "<br/>") if conventions.published else html


def write_pipe_table(table: Table, escape_cell: Callable[[str], str] = str) -> str:
    """Write `table` as a pipe table whose first row is the header. Spans are not represented."""
    header, *rows = [[escape_cell(cell.text).replace("|", "\\|") for cell in row] for row in table.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def fits_pipe_syntax(table: Table) -> bool:
    """Return whether `table` is a grid with no span and no nested table."""
    table = make_rectangular(table)
    cells = [cell for row in table.rows for cell in row]
    has_spans = any(cell.colspan > 1 or cell.rowspan > 1 for cell in cells)
    texts = [table.caption, *(cell.text for cell in cells)]
    has_nested_table = table.markup is Markup.HTML and any("<table>" in text for text in texts)
    return bool(count_columns(table)) and not (has_spans or has_nested_table)


def write_escaped_pipe_table(table: Table, conventions: Conventions) -> str:
    """Write a table that `fits_pipe_syntax`, with its caption as a paragraph above it.

    The syntax requires a header row. A table without one gets an empty header, so that no data row becomes a header.
    """
    table = _convert_cells_to_html(make_rectangular(table), conventions.maths, keep_math_tags=True)
    table = infer_headers(table, matches_published_runs=conventions.published)
    if not all(cell.header or not cell.text for cell in table.rows[0]):
        table = table._replace(rows=[[Cell("")] * len(table.rows[0]), *table.rows])
    caption = convert_to_escaped_markdown(Text(table.caption, Markup.HTML))
    return "\n\n".join(filter(None, [caption, write_pipe_table(table, convert_inline_html)]))


def _convert_cells_to_html(table: Table, maths: MathsStyle, keep_math_tags: bool = False) -> Table:
    """Return `table` in `Markup.HTML`, with its formulas delimited in the style `maths`.

    With `keep_math_tags`, each delimited formula remains inside its `<math>` element.
    """

    def restyle_formula(match: re.Match[str]) -> str:
        formula = escape(restyle_span(unescape(match[1]), maths), quote=False)
        return f"<math>{formula}</math>" if keep_math_tags else formula

    def convert_text(text: str) -> str:
        if table.markup is Markup.PLAIN:
            return escape(text.strip(), quote=False).replace("\n", "<br>")
        return _MATH_ELEMENT.sub(restyle_formula, text if table.markup is Markup.HTML else read_cell(text))

    if table.markup is Markup.HTML and not any("<math>" in cell.text for row in table.rows for cell in row):
        return table._replace(caption=convert_text(table.caption))
    rows = [
        [Cell(convert_text(cell.text), cell.colspan, cell.rowspan, cell.header) for cell in row] for row in table.rows
    ]
    return Table(rows, Markup.HTML, convert_text(table.caption))


def infer_headers(table: Table, matches_published_runs: bool) -> Table:
    """Mark the header rows of a `table` of HTML cells in which the model marked none.

    With `matches_published_runs`, the rules are those of NVIDIA's published ParseBench runs: they are slightly
    stricter, and each tag inside a cell counts as a space.
    """
    rows = table.rows
    if len(rows) < 2 or any(cell.header for row in rows for cell in row):
        return table
    top_rows = [
        [_CellSummary.from_cell(cell, matches_published_runs) for cell in row] for row in rows[:_MAX_EXAMINED_ROWS]
    ]
    header_range = _find_spanning_header_rows(top_rows, matches_published_runs) or range(
        1 if _is_bold_header(top_rows[0], top_rows[1]) else 0
    )
    header_rows = [[cell._replace(header=True) for cell in row] for row in rows[header_range.start : header_range.stop]]
    return table._replace(rows=[*rows[: header_range.start], *header_rows, *rows[header_range.stop :]])


class _CellSummary(NamedTuple):
    text: str
    colspan: int
    rowspan: int
    is_bold: bool

    @classmethod
    def from_cell(cls, cell: Cell, tags_are_spaces: bool) -> _CellSummary:
        segments = map(unescape, _HTML_TAG.split(cell.text))
        text = " ".join(filter(None, map(str.strip, segments))) if tags_are_spaces else "".join(segments).strip()
        return cls(text, cell.colspan, cell.rowspan, _BOLD_TAG.search(cell.text) is not None)


def _find_spanning_header_rows(rows: list[list[_CellSummary]], matches_published_runs: bool) -> range:
    """Return the indices of the header rows that row or column spans indicate, after any title rows."""

    def is_title(row: list[_CellSummary]) -> bool:
        return len(row) == 1 and row[0].colspan > 1 and (row[0].rowspan == 1 or not matches_published_runs)

    first_index = 0
    while first_index < min(_MAX_TITLE_ROWS, len(rows) - 1) and is_title(rows[first_index]):
        first_index += 1
    row = rows[first_index]
    non_empty_cells = [cell for cell in row if cell.text]
    if not non_empty_cells or 2 * _count_non_numeric(non_empty_cells) < len(non_empty_cells):
        return range(0)
    max_rowspan = max(cell.rowspan for cell in row)
    if 2 <= max_rowspan <= _MAX_HEADER_ROWS:
        return range(first_index, first_index + max_rowspan)
    if max_rowspan == 1 and any(cell.colspan > 1 for cell in row) and first_index + 1 < len(rows):
        next_row_cells = [cell for cell in rows[first_index + 1] if cell.text]
        if (
            len(next_row_cells) >= 2
            and all(cell.is_bold for cell in next_row_cells)
            and 2 * _count_non_numeric(next_row_cells) >= len(next_row_cells) + (1 if matches_published_runs else 0)
        ):
            return range(first_index, first_index + 2)
    return range(0)


def _is_bold_header(row: list[_CellSummary], next_row: list[_CellSummary]) -> bool:
    """Return whether `row` is a header: at least 3/5 of its cells are bold, and at least 3/5 are not numbers."""
    return (
        2 <= len(row) <= _MAX_BOLD_HEADER_CELLS
        and len(next_row) >= 2
        and all(len(cell.text) <= _MAX_HEADER_CELL_CHARACTERS for cell in row)
        and 5 * min(_count_non_numeric(row), sum(cell.is_bold for cell in row)) >= 3 * len(row)
    )


def _count_non_numeric(cells: list[_CellSummary]) -> int:
    return sum(not _NUMERIC_TEXT.fullmatch(cell.text) for cell in cells)
