"""Extract the page's text layer. If that misses visible text, run OCR on an image with the extracted lines masked.

Both steps run in worker processes, and return a `PageExtraction` as JSON.
"""

import asyncio
from dataclasses import dataclass, replace

import msgspec
from msgspec import structs

from parseproof.document import elements
from parseproof.document.page import Element, Kind, Page
from parseproof.document.table import Table
from parseproof.document.text import Markup
from parseproof.formats.pages import Rendering
from parseproof.formats.replies import Reply
from parseproof.pages.views import View
from parseproof.parsers import Ask, Exchanges, PageSource
from parseproof.parsers.pdftext.layout_items import LayoutItem, PageExtraction, mark_column_starts, sort_items

# `fine_scans` raises the DPI to a scan's own resolution.
_OCR_RENDERING = Rendering(max_pixels=16_000_000, fine_scans=True)
_MIN_SCAN_AREA = 0.25  # as a fraction of the page; a smaller picture is not a scan
_MIN_ROTATION_LINE_COUNT = 5  # a text layer with fewer lines may be a label stamped on a rotated scan


@dataclass(frozen=True)
class _PageWithFile:
    """Wraps `page`, so that `ask.run` sends the worker `loaded_file` (content, suffix) instead of the page's file."""

    page: PageSource
    loaded_file: tuple[bytes, str]

    async def image(self, rendering: Rendering | None = None) -> View:
        return await self.page.image(rendering)

    async def file(self) -> tuple[bytes, str]:
        return self.loaded_file


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Extract the text layer and, if needed, run OCR. Return their merged result as the page's one response.

    `ask.run` calls a function in a worker process, and caches its result. `mode` is unused: there is only one mode.
    """
    _, suffix = file = await page.file()
    text_layer = PageExtraction(extracted_boxes=[])
    if suffix == ".pdf":
        reply = await ask.run(f"{__package__}.text_layer:read_text_layer", _PageWithFile(page, file))
        text_layer = msgspec.json.decode(reply.text, type=PageExtraction)
        if text_layer.extracted_boxes is None:  # the page needs no OCR
            return Exchanges(_set_rotation(reply, text_layer.rotation))

    page_image = await page.image(_OCR_RENDERING)
    if page_image.blank and not text_layer.items:
        return Exchanges(await ask("page", page_image))  # for a blank image, this returns an empty response
    # If a few lines of text disagree with the image's detected rotation, discard them and read the whole page by OCR.
    if page_image.rotation != text_layer.rotation and len(text_layer.extracted_boxes or ()) < _MIN_ROTATION_LINE_COUNT:
        text_layer = PageExtraction(rotation=page_image.rotation)
    page_image = replace(page_image, rotation=text_layer.rotation, masked_boxes=tuple(text_layer.extracted_boxes or ()))
    jpeg_data, _ = await asyncio.to_thread(page_image.encode)
    extracted_character_count = sum(len(item.text) for item in text_layer.items)
    reply = await ask.run(
        f"{__package__}.scanned_text:read_image_text",
        _PageWithFile(page, (jpeg_data, ".jpg")),
        extracted_character_count,
    )
    extraction = _merge_extractions(text_layer, msgspec.json.decode(reply.text, type=PageExtraction))
    return Exchanges(
        _set_rotation(structs.replace(reply, raw_out=msgspec.json.encode(extraction).decode()), text_layer.rotation)
    )


def decode(reply: Reply) -> Page:
    """Decode the response, which is a `PageExtraction` as JSON, into the page's elements."""
    try:
        extraction = msgspec.json.decode(reply.text or "{}", type=PageExtraction)
    except ValueError, RecursionError:
        return Page((elements.plain(Kind.TEXT, None, reply.text),), status="raw_fallback")  # retain it as text
    status = "partial" if extraction.errors else "ok" if extraction.items else "empty"
    return Page(mark_column_starts(list(map(_build_element, extraction.items))), status, tuple(extraction.errors))  # type: ignore[arg-type]


def _set_rotation(reply: Reply, rotation: int) -> Reply:
    """Record in `reply` the page's clockwise `rotation`. The boxes in `reply` are relative to the rotated page."""
    return structs.replace(reply, rotation=rotation, repairs=["rotation"] * bool(rotation))


def _merge_extractions(text_layer: PageExtraction, ocr: PageExtraction) -> PageExtraction:
    """Merge both results. A large picture in which OCR found text is a scan, and is dropped; a small one is kept."""
    if not text_layer.items:
        return ocr
    ocr_text_items = [item for item in ocr.items if item.text or item.rows]
    if not ocr_text_items:
        return PageExtraction(text_layer.items, errors=text_layer.errors + ocr.errors)
    text_layer_items = [
        item
        for item in text_layer.items
        if item.text
        or item.rows
        or item.box.area < _MIN_SCAN_AREA
        or not any(item.box.intersection_over_union(other.box) for other in ocr_text_items)
    ]
    pictures = [item for item in text_layer_items if item.kind == Kind.PICTURE]
    ocr_items = [
        item
        for item in ocr.items
        if item in ocr_text_items or not any(item.box.intersection_over_union(other.box) for other in pictures)
    ]
    return PageExtraction(sort_items([*text_layer_items, *ocr_items]), errors=text_layer.errors + ocr.errors)


def _build_element(item: LayoutItem) -> Element:
    """Convert `item`. If it is `styled`, its text is inline HTML."""
    kind = Kind(item.kind)
    if item.rows:
        return elements.table(item.box, Table(item.rows, Markup.HTML if item.styled else Markup.PLAIN))
    if kind is Kind.CODE:
        return elements.code(item.box, item.text)
    return (elements.html if item.styled else elements.plain)(kind, item.box, item.text)
