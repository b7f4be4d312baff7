"""Request and decode a page with LightOnOCR-3.

Its response has the marker `![label](x1,y1,x2,y2)` before each block of Markdown. A `+` after the label means that the
block continues the previous paragraph.
"""

import re
from dataclasses import replace

from parseproof.document.block import Block
from parseproof.document.markup.patterns import CODE_PATTERN
from parseproof.document.page import Element, Kind, Page
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, Reply
from parseproof.formats.response_text import strip_reasoning
from parseproof.parsers import read_once
from parseproof.parsers.layout.blocks import (
    PAGE_SIZE_IN_THOUSANDTHS,
    MarkedBlock,
    MarkerSyntax,
    build_element,
    build_page,
    build_raw_text_page,
    get_kind,
    merge_continued_paragraphs,
)

_MARKER_SYNTAX = MarkerSyntax(
    pattern=re.compile(r"!\[([a-zA-Z_]++\+?)\]\(([-0-9., ]++)\)[ \t]*+"),
    truncated_pattern=re.compile(r"!\[[a-zA-Z_+]*+(?:\](?:\([-0-9., ]*+)?)?\Z"),
    size=PAGE_SIZE_IN_THOUSANDTHS,
)
_KIND_BY_HEADER_FOOTER_LABEL = {"header_image": Kind.PAGE_HEADER, "footer_image": Kind.PAGE_FOOTER}
# The model often escapes the dollar signs around maths. "US\$" and "\$5 to \$6" are currency.
# The pattern also matches code, without a `body` group, so that code is left unchanged.
_ESCAPED_MATHS = re.compile(
    rf"{CODE_PATTERN}|(?<![\w\\$])\\\$(?P<body>(?!\s)(?:[^$\\\n]++|\\[^$\n])++)(?<!\s)\\\$(?![0-9])"
)
# A single letter, a LaTeX command, one of `_^=`, or a function call such as "f(".
_LOOKS_LIKE_MATHS = re.compile(r"\A[^\W\d_]\Z|\\[a-zA-Z]|[_^=]|\A[^\W\d_]\(")

read = read_once  # sends the page's image to the model in one request, and returns the response


def decode(reply: Reply) -> Page:
    """Decode the model's response into the page's elements, one for each marked block."""
    blocks, is_last_block_truncated = _MARKER_SYNTAX.split(
        strip_reasoning(reply.text), reply.finish_reason in TRUNCATED_FINISH_REASONS
    )
    if not any(block.label for block in blocks):  # no marker, so the whole text becomes one element
        return build_raw_text_page(_unescape_maths(blocks[0].text) if blocks else "")
    continuation_flags = [block.label.endswith("+") for block in blocks]
    continuation_flags[-1] &= not is_last_block_truncated
    return build_page(
        merge_continued_paragraphs(list(map(_build_block_element, blocks)), continuation_flags),
        unfinished=is_last_block_truncated,
    )


def _build_block_element(block: MarkedBlock) -> Element:
    label = block.label.removesuffix("+").lower()
    if header_footer_kind := _KIND_BY_HEADER_FOOTER_LABEL.get(label):
        # `kind` makes it a header or footer in the Markdown, and `source` makes its stored block a picture.
        picture = build_element(Kind.PICTURE, block.box, block.text, described=True)
        return replace(picture, kind=header_footer_kind, source=Block(picture.label, picture.box, picture.text))
    kind = get_kind(label)
    return build_element(
        kind, block.box, block.text if kind is Kind.CODE else _unescape_maths(block.text), described=True
    )


def _unescape_maths(text: str) -> str:
    def restore_delimiters(match: re.Match[str]) -> str:
        body = match["body"]
        return f"${body}$" if body and "</" not in body and _LOOKS_LIKE_MATHS.search(body) else match[0]

    return _ESCAPED_MATHS.sub(restore_delimiters, text) if "\\$" in text else text
