"""Parse the rows, cells and spans of a LaTeX `tabular`.

In LaTeX, each position that a `\\multirow` covers in the rows below it has an empty cell, called a placeholder here.
A span is the number of rows or columns that a cell covers. Spans that overlap or leave gaps are not corrected.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from parseproof.document.markup.cells import SPECIAL_CHARACTER, read_cell
from parseproof.document.markup.patterns import BALANCED_BRACES_PATTERN, build_nested_pattern
from parseproof.document.table import MAX_COLUMNS, MAX_ROWS, Cell, Table
from parseproof.document.text import Markup

EMPTY_CELL = r"\mbox{}"
BEGIN_TABULAR, END_TABULAR = r"\begin{tabular}", r"\end{tabular}"
_BEGIN_PATTERN, _END_PATTERN = re.escape(BEGIN_TABULAR), re.escape(END_TABULAR)
_TABULAR_BODY_PATTERN = build_nested_pattern(
    _BEGIN_PATTERN, _END_PATTERN, r"[^\\]++|\\(?!(?:begin|end)\{tabular\})", depth=2
)
TABULAR_PATTERN = rf"{_BEGIN_PATTERN}{_TABULAR_BODY_PATTERN}(?:{_END_PATTERN})?"

_OPTIONAL_ARGUMENT_PATTERN = r"(?:\[[^\[\]]*+\])?"
# The exact syntax that the Nemotron Parse model writes. The groups are the column specification (one alignment letter
# per column), and the rows, each ending in `\\`.
_STRICT_TABULAR = re.compile(rf"{_BEGIN_PATTERN}\{{([clrx]++)\}}\n(.*\\\\)\n{_END_PATTERN}", re.DOTALL)
# `\begin{tabular}` with its position and column arguments.
TABULAR_OPENING = re.compile(rf"{_BEGIN_PATTERN}\s*+{_OPTIONAL_ARGUMENT_PATTERN}(?:\{{{BALANCED_BRACES_PATTERN}\}})?")
# `\hline` and similar commands, and row spacing such as the `[2pt]` of `\\[2pt]`.
_HORIZONTAL_RULE = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|c(?:line|midrule)(?:\(\w*+\))?\{[^{}]*+\})|(?<=\\\\)\[-?[\d.]++(?:pt|e[mx]|[cm]m)\]"
)
# Every match of `_HORIZONTAL_RULE` involves one of these, so the slower search can usually be skipped.
_RULE_SUBSTRINGS = ("line", "rule", "\\\\[")
_NESTED_ENVIRONMENT_PATTERN = r"\\begin\{(?:[^\\]++|\\(?!begin\{|end\{))*+\\end(?=\{)"
# The groups are a cell's text, and the `&` or `\\` that follows it outside braces and nested environments.
_CELL_AND_SEPARATOR = re.compile(
    rf"((?:[^\\&{{]++|{_NESTED_ENVIRONMENT_PATTERN}|\\[^\\]|\{{{BALANCED_BRACES_PATTERN}\}}|\{{|\\\Z)*+)(&|\\\\|\Z)"
)
# `\multicolumn`, `\multirow` or `\thead`. The groups are `column` or `row`, the span, and the content.
_CELL_WRAPPER_COMMAND = re.compile(
    rf"\\(?:multi(column|row){_OPTIONAL_ARGUMENT_PATTERN}\{{\s*+(-?\d++)\s*+\}}\s*+(?:\{{{BALANCED_BRACES_PATTERN}\}}|\*)|thead)\s*+\{{({BALANCED_BRACES_PATTERN})\}}"
)
_TEXT_WITHOUT_SEPARATORS = build_nested_pattern(r"\{", r"\}", r"[^{}&\\]++|\\[^\\]", depth=4)
# Matches a table in which no pair of braces encloses a cell separator.
_BRACES_WITHIN_CELLS = re.compile(rf"(?:[^{{}}\\]++|\\[\s\S]|\{{{_TEXT_WITHOUT_SEPARATORS}\}})*+")

# Takes a cell's source, and returns the cell without its span and header commands, and whether those were valid.
CellUnwrapper = Callable[[str], tuple[Cell, bool]]


class ParsedTabular(NamedTuple):
    table: Table  # the cells still contain LaTeX
    has_strict_shape: bool  # the source matches `_STRICT_TABULAR`
    declared_width: int  # the length of the column specification if `has_strict_shape`, or else 0
    width: int | None  # in columns; None unless the rows are equally wide, and the spans match their placeholders


def read_tabular(tabular: str) -> Table:
    """Parse `tabular`, which may be unclosed, and convert its cells to HTML. Unrecognized markup remains as text."""
    table = read_grid(tabular).table
    return replace_cell_texts(table, {source: read_cell(source) for source in find_markup_texts(table)})


def find_markup_texts(table: Table) -> set[str]:
    """Return the distinct cell texts of `table` that contain markup characters."""
    return set(filter(SPECIAL_CHARACTER.search, {cell.text for row in table.rows for cell in row}))


def replace_cell_texts(table: Table, html_by_source: Mapping[str, str | None]) -> Table:
    """Return `table` with each LaTeX cell text in `html_by_source` replaced by its HTML. None empties the cell."""
    rows = [
        [
            Cell(html_by_source[cell.text] or "", cell.colspan, cell.rowspan, cell.header)
            if cell.text in html_by_source
            else cell
            for cell in row
        ]
        for row in table.rows
    ]
    return Table(rows, Markup.HTML)


@lru_cache(maxsize=4)  # callers parse a table and then validate it, and both steps call this
def read_grid(tabular: str) -> ParsedTabular:
    """Parse `tabular`, which may be unclosed, and drop its placeholders. The cells remain LaTeX."""
    if strict_match := _STRICT_TABULAR.fullmatch(tabular):
        rows_source = strict_match[2]
    else:
        rows_source = TABULAR_OPENING.sub("", tabular.removesuffix(END_TABULAR), count=1)
    rows_source = (
        _HORIZONTAL_RULE.sub("", rows_source)
        if any(substring in rows_source for substring in _RULE_SUBSTRINGS)
        else rows_source
    )
    rows, is_valid = unwrap_cells(split_simple_rows(rows_source) or _split_rows(rows_source), _unwrap_cell)
    table, width = drop_placeholders(rows)
    return ParsedTabular(
        table, strict_match is not None, len(strict_match[1]) if strict_match else 0, width if is_valid else None
    )


def split_simple_rows(source: str) -> list[list[str]] | None:
    """Split `source` into rows of stripped cell texts with `str.split`, which suffices for most tables.

    Returns None unless every row ends in `\\\\`, and every `&` and `\\\\` is a separator.
    """
    if "\\&" in source or "\\begin" in source or "\\\\\\" in source or not _BRACES_WITHIN_CELLS.fullmatch(source):
        return None
    *rows, remainder = source.split("\\\\")
    return None if remainder.strip() else [list(map(str.strip, row.split("&"))) for row in rows]


def unwrap_cells(texts: list[list[str]], unwrap: CellUnwrapper) -> tuple[list[list[Cell]], bool]:
    """Apply `unwrap` to the texts with a span or header command. Return the cells, and whether all were valid."""
    unwrapped = {text: unwrap(text) for text in set(chain.from_iterable(texts)) if text.startswith(("\\m", "\\thead"))}
    rows = [[unwrapped[text][0] if text in unwrapped else Cell(text) for text in row] for row in texts]
    return rows, all(is_valid for _, is_valid in unwrapped.values())


def _split_rows(source: str) -> list[list[str]]:
    rows: list[list[str]] = []
    row: list[str] = []
    for text, separator in _CELL_AND_SEPARATOR.findall(source):
        text = text.strip()
        if not (separator or text or row):
            break
        row.append(text)
        if separator != "&":
            rows.append(row)
            row = []
    return rows


def _unwrap_cell(text: str) -> tuple[Cell, bool]:
    """Remove the `multicolumn`, `multirow` and `thead` wrappers from `text`.

    Returns the cell, and whether the wrappers were nested validly and enclosed all of it. An out-of-range span is 1.
    """
    spans: dict[str, int] = {}
    is_header, is_valid = False, True
    for _ in range(3):  # each of the three commands may occur once
        wrapper = _CELL_WRAPPER_COMMAND.match(text)
        if not wrapper:
            break
        axis, count, content = wrapper.groups()
        is_valid &= wrapper.end() == len(text) and not is_header and axis not in spans
        text = (content + text[wrapper.end() :]).strip()
        if not axis:
            is_header = True
        # The length is checked first, because `int` raises an error on thousands of digits.
        elif len(count) < 6 and 1 <= int(count) <= (MAX_ROWS if axis == "row" else MAX_COLUMNS):
            spans[axis] = int(count)
        else:
            is_valid = False
    return Cell("" if text == EMPTY_CELL else text, spans.get("column", 1), spans.get("row", 1), is_header), is_valid


def drop_placeholders(rows: list[list[Cell]]) -> tuple[Table, int | None]:
    """Drop the empty cells that row spans cover. Return the table, and its width or None if the grid is invalid."""
    output_rows: list[list[Cell]] = []
    widths = set()
    span_end_rows = [0] * MAX_COLUMNS  # by column: the first row below the span that covers it
    max_span_end_row, is_valid = 0, len(rows) <= MAX_ROWS
    for row_index, row in enumerate(rows):
        if row_index >= max_span_end_row and all(cell.colspan == cell.rowspan == 1 for cell in row):
            output_rows.append(row)
            widths.add(len(row))
            continue
        column = 0
        output_rows.append([])
        for cell in row:
            start, column = column, column + cell.colspan
            end_rows = span_end_rows[start:column] if row_index < max_span_end_row else None
            if end_rows and max(end_rows) > row_index:
                is_placeholder = not cell.text and min(end_rows) > row_index
                is_valid &= is_placeholder and not cell.header and cell.rowspan == 1
                if is_placeholder:
                    continue
            if cell.rowspan > 1 and column <= MAX_COLUMNS:
                span_end_rows[start:column] = [row_index + cell.rowspan] * cell.colspan
                max_span_end_row = max(max_span_end_row, row_index + cell.rowspan)
            output_rows[-1].append(cell)
        widths.add(column)
    is_valid &= len(widths) == 1 and max(widths) <= MAX_COLUMNS and max_span_end_row <= len(rows)
    return Table(output_rows), widths.pop() if is_valid else None
