"""Decode MinerU's response: a JSON list of blocks with `type`, `bbox` in fractions of the page, and `content`."""

import re

from parseproof.document import elements
from parseproof.document.markup.otsl import CELL_TOKEN, read_otsl
from parseproof.document.page import Element, Kind, Page
from parseproof.document.text import Markup
from parseproof.parsers.layout.blocks import (
    PAGE_SIZE_IN_THOUSANDTHS,
    build_box,
    build_element,
    build_page,
    build_raw_text_page,
    get_kind,
    merge_continued_paragraphs,
    parse_numbers,
)
from parseproof.parsers.layout.json_list import JsonBlock, parse_json_blocks

_CONTAINER_TYPES = ("list", "image_block", "equation_block")  # their content is in the blocks that they surround
_DESCRIBED_SUB_TYPES = ("natural_image", "flowchart")  # pictures whose content is a description, not printed text
# A block of the layout detection response. The groups are its corners and its type.
_LAYOUT_BLOCK = re.compile(r"<\|box_start\|>([0-9\s]*+)<\|box_end\|><\|ref_start\|>(\w++)<\|ref_end\|>")
_MATHS_TAG = re.compile(r"</?eq>")


def decode(raw_out: str) -> Page:
    """Decode the response text `raw_out` into the page's elements."""
    block_list = parse_json_blocks(raw_out)
    if block_list is None:
        return _decode_layout(raw_out) or build_raw_text_page(raw_out)
    blocks = [block for block in block_list.items if block.content or block.type not in _CONTAINER_TYPES]
    page_elements = merge_continued_paragraphs(
        list(map(_build_block_element, blocks)), continuation_flags=[block.merge_prev for block in blocks]
    )
    return build_page(page_elements, block_list.errors)


def _build_block_element(block: JsonBlock) -> Element:
    kind, box, text = get_kind(block.type), build_box(block.bbox, size=(1, 1)), block.content or ""
    if kind is Kind.TABLE and CELL_TOKEN.match(text):  # OTSL tokens that MinerU's library did not convert to HTML
        return elements.table(box, read_otsl(text, Markup.MARKDOWN))
    text = _MATHS_TAG.sub("$", text) if kind is Kind.TABLE else text
    return build_element(kind, box, text, described=block.sub_type in _DESCRIBED_SUB_TYPES)


def _decode_layout(raw_out: str) -> Page | None:
    """Decode the response to the layout detection request, which has boxes and no text, or return None."""
    boxes = [
        (label, build_box(parse_numbers(corners), PAGE_SIZE_IN_THOUSANDTHS))
        for corners, label in _LAYOUT_BLOCK.findall(raw_out)
    ]
    page_elements = [Element(get_kind(label), box) for label, box in boxes if label not in _CONTAINER_TYPES]
    return build_page(page_elements, ["the response has only the layout's boxes, and no text"]) if boxes else None
