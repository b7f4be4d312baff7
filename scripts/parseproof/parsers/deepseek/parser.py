"""Request and decode a page with DeepSeek-OCR-2.

A response has the marker `<|ref|>label<|/ref|><|det|>[[x1, y1, x2, y2]]<|/det|>` before each block of Markdown.
"""

import re
from collections.abc import Iterator

from parseproof.document.page import Kind, Page
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, Reply
from parseproof.parsers import read_once
from parseproof.parsers.layout.blocks import (
    MarkedBlock,
    MarkerSyntax,
    build_element,
    build_page,
    build_raw_text_page,
    get_kind,
)

_MARKER_SYNTAX = MarkerSyntax(
    pattern=re.compile(r"<\|ref\|>([^<>\n]++)<\|/ref\|><\|det\|>([^<>\n]*+)<\|/det\|>"),
    truncated_pattern=re.compile(
        r"<\|(?:r|re|ref\|?|ref\|>\w*+(?:<[<>|/a-z]{0,14}+[][0-9, ]*+(?:<[|/a-z]{0,6}+)?)?)?\Z"
    ),
    size=(999, 999),
)
_END_TOKEN = "<｜end▁of▁sentence｜>"
_IGNORED_TAG = re.compile(r"<\|/?(?:ref|det)\|>|</?center>")


read = read_once  # sends the page's image to the model in one request, and returns the response


def decode(reply: Reply) -> Page:
    """Decode the model's response into the page's elements, one for each marked block."""
    blocks, is_last_truncated = _MARKER_SYNTAX.split(
        reply.text.replace(_END_TOKEN, ""), reply.finish_reason in TRUNCATED_FINISH_REASONS
    )
    blocks = [block._replace(text=_IGNORED_TAG.sub("", block.text)) for block in blocks]
    if not any(block.label for block in blocks):
        return build_raw_text_page(blocks[0].text if blocks else "")
    page_elements = [
        build_element(get_kind(block.label), block.box, block.text)
        for block in _attach_table_bodies(blocks, is_last_truncated)
    ]
    return build_page(page_elements, unfinished=is_last_truncated)


def _attach_table_bodies(blocks: list[MarkedBlock], is_last_truncated: bool) -> Iterator[MarkedBlock]:
    """Yield `blocks`, with each table's HTML moved to the block that has the table's marker.

    The model writes a table's marker, then the blocks of its captions and notes, and the HTML inside the last of those.
    """
    pending_table: MarkedBlock | None = None  # a table marker whose HTML has not been seen yet
    for block in blocks:
        kind = get_kind(block.label)
        if pending_table and kind in (Kind.CAPTION, Kind.FOOTNOTE):
            note, table_tag, rest = block.text.partition("<table")
            yield block._replace(text=note)
            if table_tag:
                yield pending_table._replace(text=table_tag + rest)
                pending_table = None
            continue
        yield from [pending_table] if pending_table else []
        pending_table = block if kind is Kind.TABLE and not block.text.strip() else None
        yield from [] if pending_table else [block]
    # `build_page` treats the last element as the truncated one, so no empty table may follow a truncated caption.
    if pending_table and (pending_table is blocks[-1] or not is_last_truncated):
        yield pending_table
