"""Decode a model response that is a JSON list of layout blocks, each with a box, a type and text.

The JSON may be in a Markdown code fence, truncated or incorrectly escaped.
"""

import json
import re
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from parseproof.document.page import Element, Page
from parseproof.formats.response_text import strip_reasoning
from parseproof.parsers.layout.blocks import (
    build_box,
    build_element,
    build_page,
    build_raw_text_page,
    get_kind,
    parse_numbers,
    strip_truncated_tag,
)

_CODE_FENCE = re.compile(r"\A```(?:json)?|```\Z")
# A quote ends a string only if valid JSON can follow it. Any other quote is one that the model did not escape.
_AFTER_STRING_PATTERN = r'\s*+(?:\}|,\s*+"\w++"\s*+:|(?:,\s*+(?:"\w*+"?)?)?\Z)'
# One field of `JsonBlock`. Its value is a string, a list of numbers or `true`, or is missing.
_JSON_FIELD = re.compile(
    r'"(?P<name>bbox|category|type|sub_type|text|content|merge_prev)"\s*+:\s*+(?:'
    rf'"(?P<string>(?:[^"\\]++|\\[\s\S]|"(?!{_AFTER_STRING_PATTERN}))*+)'
    r"|\[(?P<numbers>[-0-9.,\s]*+)\]|(?P<true>true))?"
)
# Omits \b and \f, which start LaTeX commands far more often than they stand for control characters.
_ESCAPE_SEQUENCE_RUN = re.compile(r'(?:\\["\\/nrt]|\\u[0-9a-fA-F]{4})++')
_TRUNCATED_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{0,3}\Z")
# Matches a whole response such as ```json [{"bb
_TRUNCATED_BEFORE_FIRST_FIELD = re.compile(r'`*+(?:js?o?n?)?\s*+(?:\[\s*+(?:\{\s*+(?:"\w*+"?)?)?)?')


class JsonBlock(Struct):
    """One block. Some models write `category` and `text`, others `type` and `content`."""

    bbox: list[float] = []  # left, top, right, bottom
    category: str = ""
    type: str = ""
    sub_type: str | None = None  # a picture's type, such as "flowchart"
    text: str | None = None
    content: str | None = None
    merge_prev: bool = False  # the block continues the previous paragraph


class JsonBlockList(NamedTuple):
    items: list[JsonBlock]
    errors: list[str]
    unfinished: bool = False  # the response is truncated inside the last block


_JSON_DECODER = msgspec.json.Decoder(list[JsonBlock])


def decode_json_page(response_text: str, size: tuple[int, int] | None) -> Page:
    """Decode a page. `size` is its width and height in the units of `bbox`; with None, elements get no boxes."""
    response_text = strip_reasoning(response_text)
    block_list = parse_json_blocks(response_text)
    if block_list is None:
        return build_raw_text_page(response_text)  # the whole response as one element
    size_errors = ["the boxes are in pixels, and the response has no `image_size`"] * (
        size is None and bool(block_list.items)
    )
    page_elements = [_build_block_element(block, size) for block in block_list.items]
    return build_page(page_elements, block_list.errors + size_errors, block_list.unfinished)


def parse_json_blocks(response_text: str) -> JsonBlockList | None:
    """Parse the blocks in `response_text`, or return None if it has none."""
    text = _CODE_FENCE.sub("", response_text.strip()).strip()
    try:
        blocks = _JSON_DECODER.decode(text)
    except ValueError, RecursionError:
        return _recover_json_blocks(text)
    return None if blocks and all(block == JsonBlock() for block in blocks) else JsonBlockList(blocks, [])


def _build_block_element(block: JsonBlock, size: tuple[int, int] | None) -> Element:
    text = block.text or block.content or ""
    return build_element(get_kind(block.category or block.type), size and build_box(block.bbox, size), text)


def _recover_json_blocks(text: str) -> JsonBlockList | None:
    """Extract the blocks from `text`, which is invalid JSON, field by field. A `{` or a repeated key starts a block."""
    block_fields: list[dict[str, Any]] = []
    position, seen_names = 0, set[str]()
    for field in _JSON_FIELD.finditer(text):
        name = field["name"]
        if not block_fields or name in seen_names or text.find("{", position, field.start()) >= 0:
            block_fields.append({})
            seen_names.clear()
        seen_names.add(name)
        position = field.end()
        if name == "bbox":
            block_fields[-1][name] = parse_numbers(field["numbers"] or field["string"] or "")
        elif name == "merge_prev":
            block_fields[-1][name] = bool(field["true"])
        elif string := field["string"]:
            is_truncated = position >= len(text) - 1 and text[position:] != '"'
            block_fields[-1][name] = _unescape_string(
                strip_truncated_tag(_TRUNCATED_ESCAPE.sub("", string)) if is_truncated else string
            )
    errors = ["the response is not a valid JSON list of blocks"]
    if not block_fields:
        return JsonBlockList([], errors) if text and _TRUNCATED_BEFORE_FIRST_FIELD.fullmatch(text) else None
    return JsonBlockList(
        [JsonBlock(**fields) for fields in block_fields], errors, unfinished=text.find("}", position) < 0
    )


def _unescape_string(string: str) -> str:
    """Decode JSON escapes, leaving invalid ones unchanged."""
    return _ESCAPE_SEQUENCE_RUN.sub(lambda run: json.loads(f'"{run[0]}"').encode(errors="replace").decode(), string)
