"""Reproduce the LaTeX `tabular` parser that NVIDIA's pipeline tries first. It accepts only a small subset of LaTeX."""

import re
from functools import lru_cache

from parseproof.document.markup.cells import (
    HTML_BY_LITERAL,
    SPECIAL_CHARACTER,
    STYLE_BY_OPENING_MARKER,
    unescape_plain_cell,
)
from parseproof.document.markup.latex import (
    BEGIN_TABULAR,
    EMPTY_CELL,
    END_TABULAR,
    ParsedTabular,
    drop_placeholders,
    find_markup_texts,
    replace_cell_texts,
    split_simple_rows,
    unwrap_cells,
)
from parseproof.document.markup.patterns import BALANCED_BRACES_PATTERN
from parseproof.document.table import MAX_COLUMNS, MAX_ROWS, Cell, Table

_STANDARD_TABULAR = re.compile(
    rf"{re.escape(BEGIN_TABULAR)}\{{(?P<columns>[clrx]++)\}}\n(?P<rows>.*)\n{re.escape(END_TABULAR)}", re.DOTALL
)
# The separator is `&` or `\\`. If neither follows, the second group captures the rest of the text.
_CELL_AND_SEPARATOR = re.compile(rf"((?:[^\\&{{}}]++|\\[^\\]|\{{{BALANCED_BRACES_PATTERN}\}})*+)(&|\\\\|[\s\S]*+)")
# The groups are the count of a `\multicolumn`, the count of a `\multirow`, and the content.
_SPAN_COMMAND = re.compile(
    rf"\\multi(?:column\{{([0-9]{{1,5}})\}}\{{[clrx]\}}|row\{{([0-9]{{1,5}})\}}\{{\*\}})\{{({BALANCED_BRACES_PATTERN})\}}"
)
_HEADER_COMMAND = re.compile(rf"\\thead\{{({BALANCED_BRACES_PATTERN})\}}")
# Every token of a cell that is not plain text: LaTeX commands and escapes, Markdown markers, and HTML tags.
_MARKUP_TOKEN = re.compile(
    r"(?P<mark>(?i:<mark)(?:\s[^<>]*+)?>)|(?P<colour>\\colorbox\{[^{}]*+\}\{)|\\(?:mbox|linebreak|text(?:backslash"
    rf"|asciitilde|asciicircum|less|greater))\{{\}}|\\[a-zA-Z]++\{{|\\.|\*\*|~~|</?[a-z]{{1,4}}>|{SPECIAL_CHARACTER.pattern}"
)
_HTML_BY_LITERAL_TOKEN = {**HTML_BY_LITERAL, "&": "&amp;", "\r": "\r"}
# Maps the opening marker of a style to (HTML tag, closing marker).
_SUPPORTED_STYLES = {
    opening: style for opening, style in STYLE_BY_OPENING_MARKER.items() if opening not in ("<b>", "\\colorbox{")
}


def parse_strict_table(tabular: str) -> Table | None:
    """Parse `tabular` into a table with HTML cells, or return None if its grid or any cell is not supported."""
    grid = read_grid(tabular)
    if not grid or grid.width != grid.declared_width:  # the rows must have as many columns as `{clr}` declares
        return None
    html_by_source = {
        source: unescape_plain_cell(source) or _convert_cell_to_html(source) for source in find_markup_texts(grid.table)
    }
    return None if None in html_by_source.values() else replace_cell_texts(grid.table, html_by_source)


@lru_cache(maxsize=32)  # each table is parsed twice: by `blocks.py` to validate it, and again to convert it
def read_grid(tabular: str) -> ParsedTabular | None:
    """Parse `tabular`, or return None unless it declares one letter per column, with newlines around its rows."""
    match = _STANDARD_TABULAR.fullmatch(tabular)
    if not match:
        return None
    cell_texts = split_simple_rows(match["rows"]) or _split_rows(match["rows"])
    rows, is_valid = unwrap_cells(cell_texts, _unwrap_cell)
    table, width = drop_placeholders(rows)  # a placeholder is the empty cell that LaTeX needs under a `\multirow`
    return ParsedTabular(
        table, has_strict_shape=True, declared_width=len(match["columns"]), width=width if is_valid else None
    )


def _split_rows(source: str) -> list[list[str]]:
    """Split `source` into rows of cells. Return no rows if a brace is unclosed or text follows the last row."""
    rows: list[list[str]] = [[]]
    for text, separator in _CELL_AND_SEPARATOR.findall(source):
        if separator not in ("&", "\\\\"):
            return [] if text.strip() or separator or rows[-1] else rows[:-1]
        rows[-1].append(text.strip())
        if separator != "&":
            rows.append([])
    return []


def _unwrap_cell(text: str) -> tuple[Cell, bool]:
    """Remove the span and header commands from `text`, and return the cell and whether its spans are valid.

    Spaces inside the commands are retained. Of two nested spans on one axis, the inner one applies.
    """
    colspan = rowspan = 1
    while span := _SPAN_COMMAND.fullmatch(text):
        colspan, rowspan, text = int(span[1] or colspan), int(span[2] or rowspan), span[3]
    if not (1 <= colspan <= MAX_COLUMNS and 1 <= rowspan <= MAX_ROWS):
        return Cell(text), False
    header = _HEADER_COMMAND.fullmatch(text)
    text = header[1] if header else text
    return Cell("" if text == EMPTY_CELL else text, colspan, rowspan, header=header is not None), True


def _convert_cell_to_html(cell: str) -> str | None:
    """Convert `cell` to HTML, or return None if it has an unsupported token or an unclosed style.

    A marker such as `**` closes a style only if that is the innermost open one. Otherwise it opens a style.
    """
    # `open_styles` has (HTML tag, closing marker) pairs, after a sentinel.
    parts, open_styles, position = [], [("", "")], 0
    for match in _MARKUP_TOKEN.finditer(cell):
        parts.append(cell[position : match.start()])
        position, token = match.end(), "<mark>" if match["mark"] else "\\hl{" if match["colour"] else match[0]
        if token in _HTML_BY_LITERAL_TOKEN:
            parts.append(_HTML_BY_LITERAL_TOKEN[token])
        elif token == open_styles[-1][1]:
            parts.append(f"</{open_styles.pop()[0]}>")
        elif token in _SUPPORTED_STYLES:
            open_styles.append(_SUPPORTED_STYLES[token])
            parts.append(f"<{open_styles[-1][0]}>")
        else:
            return None
    return "".join(parts) + cell[position:] if len(open_styles) == 1 else None
