"""Convert a page with pymupdf4llm, and split the Markdown into one element for each layout box that it detects."""

import re

import msgspec
from msgspec import Struct

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.markup.tables import read_parts
from parseproof.document.page import Element, Kind, Page
from parseproof.document.table import Table
from parseproof.formats.replies import Reply
from parseproof.parsers import Ask, Exchanges, PageSource

_KIND_BY_LABEL = {kind.lower(): kind for kind in Kind}  # pymupdf4llm and `Kind` use the DocLayNet dataset's labels
_PICTURE_TEXT_COMMENT = re.compile(r"<!-- (?:Start|End) of picture text -->")


class _LayoutBox(Struct):
    label: str = msgspec.field(name="class")
    bbox: tuple[float, float, float, float]
    text_range: tuple[int, int] = msgspec.field(name="pos")  # the start and end of its text in the page's Markdown


class _LibraryResult(Struct):
    text: str  # the page's Markdown
    size: tuple[float, float]  # the page's width and height in points
    boxes: list[_LayoutBox]


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Run `convert` of library.py on the page's file in a worker, and return its JSON as the page's response.

    `ask` runs and caches the call, and `ask.options` are the model's options in the config. `mode` is unused.
    """
    return Exchanges(await ask.run("library:convert", page, ask.options["ocr"], ask.options["hidden_text"]))


def decode(reply: Reply) -> Page:
    """Decode the library's JSON into the page's elements, one for each box."""
    try:
        result = msgspec.json.decode(reply.text, type=_LibraryResult)
    except ValueError, RecursionError:
        return elements.whole_page(reply.text, status="raw_fallback")  # the undecodable text becomes the Markdown
    page_elements = tuple(_build_element(box, result) for box in result.boxes)
    return Page(page_elements, "ok" if page_elements else "empty")


def _build_element(box: _LayoutBox, result: _LibraryResult) -> Element:
    kind, text = _KIND_BY_LABEL.get(box.label, Kind.TEXT), result.text[slice(*box.text_range)]
    sides = (max(side, 1) for side in result.size * 2)  # width, height, width, height
    normalized_box = Box.from_corners(*(round(corner / side, 6) for corner, side in zip(box.bbox, sides, strict=True)))
    if kind in (Kind.PICTURE, Kind.FORMULA):  # the library writes no LaTeX, only the printed words
        return elements.plain(kind, normalized_box, _PICTURE_TEXT_COMMENT.sub("", text).replace("<br>", "\n"))
    parts = read_parts(text.strip(), ("pipes",), skip_code_and_maths=False) if kind is Kind.TABLE else ()
    if len(parts) == 1 and isinstance(parts[0], Table):  # a `Table` can be written as HTML, which ParseBench needs
        return elements.table(normalized_box, parts[0])
    return elements.markdown(kind, normalized_box, text)
