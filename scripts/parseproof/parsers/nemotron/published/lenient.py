"""Reproduce the fallback parsers of NVIDIA's pipeline, for a LaTeX `tabular` that `strict.py` rejects."""

import re

from parseproof.document.markup.cells import HTML_TAG_BY_LATEX_COMMAND, LATEX_ESCAPES
from parseproof.document.markup.latex import END_TABULAR, TABULAR_OPENING
from parseproof.document.markup.patterns import BALANCED_BRACES_PATTERN
from parseproof.document.table import MAX_COLUMNS, MAX_ROWS, Cell, Table
from parseproof.document.text import Markup
from parseproof.parsers.nemotron.published.html import rewrite_html

_SPAN_START_PATTERN = r"\\multi(?P<axis>column|row)\{\s*+(?P<count>[0-9]{1,5})\s*+\}\{[^{}]*+\}\{"
# A `\multicolumn` or `\multirow`. `content` is None if its braces do not close.
_SPAN_COMMAND = re.compile(rf"{_SPAN_START_PATTERN}(?:(?P<content>{BALANCED_BRACES_PATTERN})\}})?")
_CELL_BOUNDARY = re.compile(rf"{_SPAN_COMMAND.pattern}|\\.|&")
# These characters become entities, so that later steps do not parse them as markup.
_HTML_BY_ESCAPE = {
    **{escape_sequence: f"&#{ord(character)};" for character, escape_sequence in LATEX_ESCAPES.items()},
    **dict.fromkeys([r"\linebreak{}", r"\newline"], "<br>"),
    r"\mbox{}": "",
}
# An escape sequence, a command with its opening brace, or a bare brace.
_ESCAPE_OR_BRACE = re.compile(
    "|".join([*map(re.escape, _HTML_BY_ESCAPE), r"\\colorbox\{[^{}]*+\}\{|\\[a-zA-Z]++\{|[{}]"])
)
# `\thead` has no tag: it makes its cell a header.
_HTML_TAG_BY_COMMAND = {f"\\{command}": tag for command, tag in {**HTML_TAG_BY_LATEX_COMMAND, "thead": ""}.items()}
_HTML_TAG_BY_MARKER = {"**": "b", "__": "b", "~~": "s", "_": "i"}
# Maths, an HTML tag, an escaped character, a run of plain text, or else a single character.
_INLINE_TOKEN = re.compile(
    r"\$\$[^$]*+\$\$|\$[^$]*+\$|\\\((?:[^\\]++|\\[^()])*+\\\)|\\\[(?:[^\\]++|\\[^\[\]])*+\\\]|<[^<>]*+>|\\.|"
    r"[^*_~$\\<]++|.",
    re.DOTALL,
)
_MARKUP_CHARACTER = re.compile(r"[\\*_~<>&]")
_HORIZONTAL_RULE = re.compile(r"\\(?:hline|(?:top|mid|bottom)rule)")
_UNNESTED_COMMAND = re.compile(r"\\[a-zA-Z]++\{([^{}]*+)\}")  # captures the argument


class UnbalancedSpanError(ValueError):
    """The braces of a `\\multicolumn` or `\\multirow` do not close within its row."""


def parse_lenient_table(tabular: str) -> Table:
    """Parse `tabular`, ignoring its column declaration. Invalid spans and rows of unequal width are not repaired.

    Raises `UnbalancedSpanError`, after which `convert_without_markup` is the last fallback.
    """
    rows: list[list[Cell]] = []
    first_free_row: dict[int, int] = {}  # maps a column to the first row below the span that covers it
    for line in filter(str.strip, _strip_environment(tabular).replace("\\hline", "").split("\\\\")):
        row, column = [], 0
        for cell in map(_read_cell, _split_cells(line)):
            # An empty cell that a row span covers is only a placeholder.
            if cell.text or (cell.colspan, cell.rowspan) != (1, 1) or first_free_row.get(column, 0) <= len(rows):
                row.append(cell)
            if cell.rowspan > 1 and column < MAX_COLUMNS:
                first_free_row |= dict.fromkeys(range(column, column + cell.colspan), len(rows) + cell.rowspan)
            column += cell.colspan
        rows.append(row)
    return Table(rows, Markup.HTML)


def convert_without_markup(tabular: str) -> str:
    """Convert `tabular` to HTML without spans, styles or unescaping."""
    lines = filter(str.strip, _HORIZONTAL_RULE.sub("", _strip_environment(tabular)).split("\\\\"))
    rows = [[_UNNESTED_COMMAND.sub(r"\1", cell).strip() for cell in line.split("&")] for line in lines]
    row_contents = ("".join(f"<td>{'' if cell == '{}' else cell}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in row_contents)}</table>"


def _strip_environment(tabular: str) -> str:
    return TABULAR_OPENING.sub("", tabular.removesuffix(END_TABULAR), count=1)


def _split_cells(line: str) -> list[str]:
    """Split `line` at each `&` that is neither escaped nor inside a span command."""
    if "\\&" not in line and "\\multi" not in line:
        return line.split("&")
    cells, start = [], 0
    for match in _CELL_BOUNDARY.finditer(line):
        if match["axis"] and match["content"] is None:
            raise UnbalancedSpanError
        if match[0] == "&":
            cells.append(line[start : match.start()])
            start = match.end()
    return [*cells, line[start:]]


def _read_cell(text: str) -> Cell:
    if not _MARKUP_CHARACTER.search(text):
        return Cell(text.strip())
    spans = {"column": 1, "row": 1}
    for _ in spans:  # one span command can contain the other
        if (span := _SPAN_COMMAND.search(text)) and span["content"] is not None:
            limit = MAX_ROWS if span["axis"] == "row" else MAX_COLUMNS
            spans[span["axis"]] = int(span["count"]) if 1 <= int(span["count"]) <= limit else 1
            text = text[: span.start()] + span["content"] + text[span.end() :]
    html, is_header = _decode_commands(text)
    html = _convert_style_markers(html.strip())
    # `rewrite_html` closes and normalizes tags. Its input must end in a tag, hence the temporary `<td>`.
    html = rewrite_html(f"<td>{html}</td>")[len("<td>") : -len("</td>")]
    return Cell(html, colspan=spans["column"], rowspan=spans["row"], header=is_header)


def _decode_commands(text: str) -> tuple[str, bool]:
    """Convert a cell's LaTeX commands, and return (html, is_header). An unknown or unclosed command is retained."""
    parts: list[str] = []
    open_indices: list[int] = []  # the index in `parts` of each unclosed opening brace
    is_header, position = False, 0
    for match in _ESCAPE_OR_BRACE.finditer(text):
        parts += [text[position : match.start()], _HTML_BY_ESCAPE.get(match[0], match[0])]
        position = match.end()
        if match[0].endswith("{") and match[0] not in _HTML_BY_ESCAPE:
            open_indices.append(len(parts) - 1)
        elif match[0] == "}" and open_indices:
            opening = open_indices.pop()
            if (tag := _HTML_TAG_BY_COMMAND.get(parts[opening].partition("{")[0])) is not None:
                is_header |= not tag  # only `\thead` has an empty tag
                parts[opening], parts[-1] = (f"<{tag}>", f"</{tag}>") if tag else ("", "")
    return "".join(parts) + text[position:], is_header


def _convert_style_markers(text: str) -> str:
    """Convert pairs of Markdown style markers to HTML tags, from left to right and ignoring word boundaries.

    An unpaired marker is literal text.
    """
    if not any(marker in text for marker in _HTML_TAG_BY_MARKER):
        return text
    tokens = _INLINE_TOKEN.findall(text)
    token_count = len(tokens)
    # For each marker and token index: the marker's next occurrence from that index, skipping nested styles.
    next_indices: dict[str, list[int | None]] = {marker: [None] * (token_count + 2) for marker in _HTML_TAG_BY_MARKER}
    styles: dict[int, tuple[str, int]] = {}  # maps an opening marker's index to (marker, closing index)
    for index in reversed(range(token_count)):
        markers_at_index = [
            marker for marker in _HTML_TAG_BY_MARKER if tokens[index : index + len(marker)] == list(marker)
        ]
        next_index = index + 1
        if (
            markers_at_index
            and (closing_index := next_indices[markers_at_index[0]][index + len(markers_at_index[0])]) is not None
        ):
            styles[index], next_index = (markers_at_index[0], closing_index), closing_index + len(markers_at_index[0])
        for marker, indices in next_indices.items():
            indices[index] = index if marker in markers_at_index else indices[next_index]
    for index in range(token_count):
        # A marker character that an earlier style has already replaced does not open a style.
        if index in styles and tokens[index] == styles[index][0][0]:
            marker, closing_index = styles[index]
            for start, tag in (
                (index, f"<{_HTML_TAG_BY_MARKER[marker]}>"),
                (closing_index, f"</{_HTML_TAG_BY_MARKER[marker]}>"),
            ):
                tokens[start : start + len(marker)] = [tag, ""][: len(marker)]
    return "".join(tokens)
