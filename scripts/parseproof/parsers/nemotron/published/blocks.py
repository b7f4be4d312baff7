"""Split Nemotron's response into `<x_X1><y_Y1>BODY<x_X2><y_Y2><class_NAME>` blocks, as NVIDIA's pipeline does.

A corner is an `<x_><y_>` pair, and a block's class is called its label. A crop is a table or chart that is cut from the
page and sent again. Bodies stay verbatim: `steps.revise` converts them after the crops' blocks are merged in.
"""

import re
from collections.abc import Iterator, Sequence

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.markup.latex import BEGIN_TABULAR, END_TABULAR
from parseproof.document.page import BAD_COORDINATE_ERROR, Element, Kind, Page
from parseproof.document.text import Text
from parseproof.parsers.nemotron.charts import is_chart_with_table
from parseproof.parsers.nemotron.grammar import KIND_BY_CLASS_NAME, find_single_tabular
from parseproof.parsers.nemotron.published.strict import read_grid
from parseproof.parsers.nemotron.tokens import (
    COORDINATE_PATTERN,
    CORNER_PATTERN,
    read_box,
    strip_prompt_echo,
    write_block,
)

NO_CLASS_LABEL = ""  # the label of a response that has no block token

_VALID_CORNER_PATTERN = rf"<x_({COORDINATE_PATTERN})><y_({COORDINATE_PATTERN})>"
_CLASS_TOKEN = re.compile(r"<class_([^<>]++)>")
# A corner and a class at the start of a line, directly before the next block's corner.
_STRAY_BLOCK_END = re.compile(
    rf"^[ \t]*+{_VALID_CORNER_PATTERN}<class_[^<>]++>\s*+(?={_VALID_CORNER_PATTERN})", re.MULTILINE
)
_CODE_OR_FORMULA_MARKERS = ("```", "<class_Code>", "<class_Formula>")
# The groups are x1, y1, the body, x2 and y2.
_WELL_FORMED_BLOCK = re.compile(
    rf"{_VALID_CORNER_PATTERN}((?:[^<]++|<(?!x_[^<>]*+><y_[^<>]*+>))*+){_VALID_CORNER_PATTERN}\Z"
)
_ANY_CORNER = re.compile(CORNER_PATTERN)
_BLOCK_TOKEN = re.compile(r"<(?:x|y|class)_[^<>]*+>")
# The tokenizer's control tokens, and `<tbc>` ("to be continued").
_SPECIAL_TOKEN = re.compile(r"</?s>|<(?:pad|unk|image|tbc)>|<\|[^<>|]*+\|>")
_PROMPT_TOKEN = re.compile(r"<(?:predict|output)_[a-z_]++>")


def decode(raw_out: str) -> Page:
    """Decode the response `raw_out`. A block with a class but invalid corners retains its text, and has no box.

    A response with no block token becomes one element, and has the status `raw_fallback`.
    """
    response_text = strip_prompt_echo(raw_out)
    if not _BLOCK_TOKEN.search(response_text):
        text = _strip_tokens(response_text)
        return Page((_build_element(NO_CLASS_LABEL, None, text),), "raw_fallback") if text else Page((), "empty")
    if not any(marker in response_text for marker in _CODE_OR_FORMULA_MARKERS):
        response_text = _STRAY_BLOCK_END.sub("", response_text)

    elements, errors = [], []
    for label, block, unparsed_text in _split_at_class_tokens(response_text):
        if block:
            elements.append(_build_element(block.label, block.box, block.text))
        elif label:
            elements.append(_build_element(label, None, _strip_tokens(unparsed_text)))
            errors.append(BAD_COORDINATE_ERROR)
            continue
        if unparsed_text.strip():
            errors += _describe_dropped_text(unparsed_text)
    return Page(tuple(elements), "partial" if errors or not elements else "ok", tuple(dict.fromkeys(errors)))


def decode_crop(raw_out: str, label: str) -> Page:
    """Decode the well-formed blocks of a crop's response. If none has a body, return its text with class `label`."""
    blocks = [block for _, block, _ in _split_at_class_tokens(raw_out) if block]
    elements = [_build_element(block.label, block.box, _SPECIAL_TOKEN.sub("", block.text).strip()) for block in blocks]
    if any(element.parts for element in elements):
        return Page(tuple(elements))
    errors = ("an unclosed block was left out",) if _BLOCK_TOKEN.search(raw_out) else ()
    return Page((_build_element(label, None, _strip_tokens(raw_out)),), "raw_fallback", errors)


def encode(blocks: Sequence[Block]) -> str:
    """Write `blocks` in the model's response format."""
    return "\n\n".join(write_block(block.label or "Text", block.box, block.text) for block in blocks)


def _split_at_class_tokens(response_text: str) -> Iterator[tuple[str, Block | None, str]]:
    """Split after each class token. Yield (class, the well-formed block that it ends or None, the remaining text)."""
    *segments, tail = _CLASS_TOKEN.split(response_text)
    for text, label in zip(segments[::2], segments[1::2], strict=True):
        if block := _WELL_FORMED_BLOCK.search(text):
            corners = Box(*map(float, block.group(1, 2, 4, 5)))
            yield label, Block(label, corners, block[3]), text[: block.start()]
        else:
            yield label, None, text
    yield "", None, tail


def _describe_dropped_text(text: str) -> list[str]:
    """Return the page errors for dropping `text`, which is in no well-formed block."""
    if _ANY_CORNER.search(text):
        return ["an unclosed block was left out"]
    return ["text outside any block was left out"] if _strip_tokens(text) else []


def _strip_tokens(text: str) -> str:
    return _PROMPT_TOKEN.sub("", _SPECIAL_TOKEN.sub("", _BLOCK_TOKEN.sub("", text))).strip()


def _build_element(label: str, corners: Box | None, body: str) -> Element:
    kind = KIND_BY_CLASS_NAME.get(label or "Text", Kind.OTHER)
    box, parts = corners and read_box(*corners), (Text(body),) if body.strip() else ()
    source = Block(label, corners, body)
    # `is_valid` and `columns` later decide between the page's and the crop's version of a table or chart.
    # `grid.width` is the column count, or None if the rows or spans are inconsistent.
    if kind is Kind.TABLE:
        grid = read_grid(tabular) if (tabular := find_single_tabular(body)) else None
        is_valid = grid.width is not None if grid else body.count(BEGIN_TABULAR) == body.count(END_TABULAR)
        return Element(kind, box, parts, is_valid=is_valid, columns=grid.width if grid else None, source=source)
    return Element(
        kind, box, parts, is_valid=kind is not Kind.CHART or is_chart_with_table(body.strip()), source=source
    )
