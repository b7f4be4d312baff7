"""Read and write the restricted form of LaTeX's `tabular` in which Nemotron writes tables, here called its dialect."""

import re

from parseproof.document.markup import latex
from parseproof.document.markup.cells import (
    COLORBOX_COLOR,
    HTML_BY_LITERAL,
    LATEX_ESCAPES,
    MARKUP_TOKEN,
    SPECIAL_CHARACTER,
    STYLE_BY_OPENING_MARKER,
    StylePairer,
    unescape_plain_cell,
)
from parseproof.document.table import Cell, Table, compute_row_width, lay_out_grid

_LATEX_ESCAPE_TABLE = str.maketrans(LATEX_ESCAPES)
_MARKUP_OR_SPECIAL_CHARACTER = re.compile(rf"{MARKUP_TOKEN}|{SPECIAL_CHARACTER.pattern}")


def read_tabular(tabular: str) -> Table:
    """Parse `tabular` as the dialect if its grid and all its cells conform, or else as general LaTeX."""
    grid = latex.read_grid(tabular)
    if grid.width == grid.declared_width:  # every row has as many columns as `{ccc}` declares
        # Only the cells with markup characters need conversion. `unescape_plain_cell` is the fast path.
        html_by_source = {
            source: unescape_plain_cell(source) or convert_dialect_cell(source)
            for source in latex.find_markup_texts(grid.table)
        }
        if None not in html_by_source.values():
            return latex.replace_cell_texts(grid.table, html_by_source)
    return latex.read_tabular(tabular)


def convert_dialect_cell(cell: str) -> str | None:
    """Convert `cell` to HTML. Return None for an unknown command, unclosed style or unescaped special character."""
    cell, pairer, position = COLORBOX_COLOR.sub("", cell), StylePairer(HTML_BY_LITERAL, STYLE_BY_OPENING_MARKER), 0
    for token in _MARKUP_OR_SPECIAL_CHARACTER.finditer(cell):
        pairer.parts.append(cell[position : token.start()])
        pairer.add(token[0])
        position = token.end()
    return "".join(pairer.parts) + cell[position:] if pairer.is_well_formed and not pairer.open_styles else None


def write_tabular(table: Table) -> str:
    """Write `table`, whose cells contain plain text. Spans are clipped to the grid, and short rows are padded."""
    grid = lay_out_grid(table)  # None marks a position that a row span covers
    width = max([1, *map(compute_row_width, grid)])
    rows = "".join(" & ".join(map(_write_cell, row)) + "\\\\\n" for row in grid)
    return f"{latex.BEGIN_TABULAR}{{{'c' * width}}}\n{rows}{latex.END_TABULAR}"


def _write_cell(cell: Cell | None) -> str:
    if not cell:
        return latex.EMPTY_CELL
    text = cell.text.strip().translate(_LATEX_ESCAPE_TABLE) or latex.EMPTY_CELL
    if cell.header:
        text = f"\\thead{{{text}}}"
    if cell.rowspan > 1:
        text = f"\\multirow{{{cell.rowspan}}}{{*}}{{{text}}}"
    if cell.colspan > 1:
        text = f"\\multicolumn{{{cell.colspan}}}{{c}}{{{text}}}"
    return text
