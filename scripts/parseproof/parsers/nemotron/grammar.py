"""Decode and encode Nemotron's response: a sequence of `<x_X1><y_Y1>BODY<x_X2><y_Y2><class_NAME>` blocks.

A corner is one `<x_...><y_...>` pair. A body is Markdown, with tables as LaTeX `tabular` and charts in the notation
that `charts.py` parses.
"""

import re
from collections.abc import Sequence

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.markup.latex import BEGIN_TABULAR, END_TABULAR, read_grid
from parseproof.document.markup.tables import split_tables
from parseproof.document.page import BAD_COORDINATE_ERROR, Chart, Element, Kind, Page, Part
from parseproof.document.table import Table
from parseproof.document.text import Text
from parseproof.parsers.nemotron.charts import (
    CHART_ELEMENT,
    convert_chart_to_markdown,
    get_chart_type,
    is_chart_with_table,
)
from parseproof.parsers.nemotron.tabular import read_tabular
from parseproof.parsers.nemotron.tokens import (
    COORDINATE_PATTERN,
    CORNER_PATTERN,
    read_box,
    strip_prompt_echo,
    write_block,
)

# A corner (groups 1 and 2) opens a block, and a corner with a class closes it. Also matches a class with no corner.
_BLOCK_DELIMITER = re.compile(rf"{CORNER_PATTERN}(?:<class_(?P<label>[^<>]*+)>)?|<class_[^<>]*+>")
_COORDINATE_OR_CLASS_TOKEN = re.compile(r"<(?:x|y|class)_[\w.-]*+(?:>|\Z)")
_NEXT_CORNER = re.compile(rf"\s*+{CORNER_PATTERN}")
_COORDINATE_TOKEN = re.compile(rf"<[xy]_[0-9.]++(?:>|\Z)|{CORNER_PATTERN}")
_VALID_COORDINATE = re.compile(COORDINATE_PATTERN)
# The model's "to be continued" marker, its two tokens for an unknown character, and a stray coordinate.
_IGNORED_TOKEN = re.compile(r"<tbc>|\\<\|unk\|\\>|\\unknown|<[xy]_[0-9]\.[0-9]++>")
# The `<` to escape, so that text cannot form a class token or a corner.
_TOKEN_OPENING_BRACKET = re.compile(r"<(?=class_)|(?<=>)<(?=y_)")
_CODE_OR_FORMULA = re.compile(r"```|~~~|<class_Code>|<class_Formula>")


# The model's class names equal the values of `Kind`.
KIND_BY_CLASS_NAME = {kind.value: kind for kind in Kind if kind not in (Kind.PAGE, Kind.OTHER)}


def decode(raw_out: str) -> Page:
    """Decode the closed blocks of the response `raw_out`. A malformed block is dropped, and never absorbs the next."""
    response_text = strip_prompt_echo(raw_out)
    if not _COORDINATE_TOKEN.search(response_text):  # no blocks: keep all the text, with the status "raw_fallback"
        text = _sanitize_body(response_text)
        return Page((read_body("Text", None, text),), "raw_fallback") if text else Page((), "empty")

    blocks, errors = [], []
    # As in NVIDIA's pipeline, a stray closing delimiter is ignored only on a page with no code or formula.
    ignore_stray_ends = not _CODE_OR_FORMULA.search(response_text)
    opening: re.Match[str] | None = None
    position = 0
    for delimiter in _BLOCK_DELIMITER.finditer(response_text):
        body, position = response_text[position : delimiter.start()], delimiter.end()
        is_closing = delimiter["label"] is not None
        is_stray_end = (
            is_closing and ignore_stray_ends and _is_stray_block_end(delimiter, inside_block=opening is not None)
        )
        if is_closing and not is_stray_end:
            box = _parse_box(*opening.group(1, 2), *delimiter.group(1, 2)) if opening else None
            if opening or body.strip():
                blocks.append(read_body(delimiter["label"], box, _sanitize_body(body)))
            if box is None:
                errors.append(BAD_COORDINATE_ERROR)
        else:
            errors += _describe_dropped_text(opening, body)
        opening = delimiter if delimiter[1] is not None and not is_closing else None
    errors += _describe_dropped_text(opening, response_text[position:])
    return Page(tuple(blocks), "partial" if errors or not blocks else "ok", tuple(dict.fromkeys(errors)))


def encode(blocks: Sequence[Block]) -> str:
    """Encode `blocks` as a response. Coordinates have six decimal places, or are `?` for a block with no box."""
    return "\n\n".join(write_block(block.label, block.box, _sanitize_body(block.text)) for block in blocks)


def decode_crop(raw_out: str, label: str) -> Page:
    """Decode the response for a cropped region. If no block is complete, all text becomes one `label` element."""
    page = decode(raw_out)
    if page.status != "raw_fallback" and any(element.parts for element in page.elements):
        return page
    text = _sanitize_body(_COORDINATE_OR_CLASS_TOKEN.sub(" ", strip_prompt_echo(raw_out)))
    return Page((read_body(label, None, text),), "raw_fallback", page.errors)


def _is_stray_block_end(delimiter: re.Match[str], inside_block: bool) -> bool:
    """Return whether `delimiter`, a corner with a class, stands alone on a line before the next block's corner."""
    starts_line = delimiter.start() == 0 or delimiter.string.endswith(
        "\n\n" if inside_block else "\n", 0, delimiter.start()
    )
    return starts_line and _NEXT_CORNER.match(delimiter.string, delimiter.end()) is not None


def _describe_dropped_text(opening: re.Match[str] | None, text: str) -> list[str]:
    """Return the page errors for dropping `text`. `opening` is the corner that opened its block, if there is one."""
    if opening:
        return ["an unclosed block was left out"]
    return ["text outside any block was left out"] if text.strip() and _sanitize_body(text) else []


def _parse_box(*numbers: str) -> Box | None:
    return read_box(*map(float, numbers)) if all(map(_VALID_COORDINATE.fullmatch, numbers)) else None


def _sanitize_body(body: str) -> str:
    """Trim `body`, and remove or escape everything that could be parsed as a protocol token."""
    if "<" not in body and "\\" not in body:
        return body.strip()
    body, removed_count = _IGNORED_TOKEN.subn("", body)
    if removed_count:
        body = _IGNORED_TOKEN.sub(" ", body)  # a removal can join its neighbours into another token
    return _TOKEN_OPENING_BRACKET.sub("&lt;", body).strip()


def read_body(label: str, box: Box | None, body: str) -> Element:
    """Build the element for a block of class `label`, parsing the tables and charts in its `body`."""
    kind, source = KIND_BY_CLASS_NAME.get(label, Kind.OTHER), Block(label, box, body)
    if kind is Kind.CODE:
        parts: tuple[Part, ...] = (Text(body),) if body else ()
    elif kind is Kind.CHART or '<chart type="' in body:
        parts = _split_charts(body, kind)
    else:
        parts = _split_tabulars(body, kind)
    if kind is Kind.TABLE:
        is_valid, column_count = _validate_table(body)
        return Element(kind, box, parts, is_valid=is_valid, columns=column_count, source=source)
    return Element(kind, box, parts, is_valid=kind is not Kind.CHART or is_chart_with_table(body), source=source)


def find_single_tabular(body: str) -> str | None:
    """Return the LaTeX `tabular` environment in `body`, or None unless it has exactly one."""
    if body.count(BEGIN_TABULAR) != 1 or body.count(END_TABULAR) != 1:
        return None
    return body[body.index(BEGIN_TABULAR) : body.index(END_TABULAR) + len(END_TABULAR)]


def _validate_table(body: str) -> tuple[bool, int | None]:
    """Return (is_valid, column_count). Row widths are checked only for one `tabular` in the model's exact format."""
    if (tabular := find_single_tabular(body)) and (grid := read_grid(tabular)).has_strict_shape:
        return grid.width is not None, grid.width
    return body.count(BEGIN_TABULAR) == body.count(END_TABULAR), None


def _split_charts(body: str, kind: Kind) -> tuple[Part, ...]:
    """Split `body` into its charts, and the text and tables between them."""
    parts: list[Part] = []
    position = 0
    for chart in CHART_ELEMENT.finditer(body):
        parts += _split_tabulars(body[position : chart.start()].replace("</chart>", ""), kind)
        parts.append(
            Chart(get_chart_type(chart["opening_tag"]), _split_tabulars(convert_chart_to_markdown(chart["body"]), kind))
        )
        position = chart.end()
    return (*parts, *_split_tabulars(body[position:].replace("</chart>", ""), kind))


def _split_tabulars(body: str, kind: Kind) -> tuple[Text | Table, ...]:
    """Split `body` into its LaTeX tables, parsed as grids, and the text between them."""
    if BEGIN_TABULAR not in body:
        return (Text(body),) if body else ()
    segments = split_tables(body, table_formats=("latex",), skip_code_and_maths=kind is not Kind.TABLE)
    return tuple(Text(text) if syntax == "prose" else read_tabular(text) for syntax, text in segments if text)
