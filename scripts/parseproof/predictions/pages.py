"""Turn a page's responses into its prediction, and its elements into a page of a document.

Benchmark runs and `convert` both call these functions, so a benchmark scores what `convert` writes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from parseproof.document.box import Box
from parseproof.document.page import HEADER_FOOTER_KINDS, Element, Kind
from parseproof.document.text import Markup, Text
from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import CropReply, Reply
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage
from parseproof.postprocess.page import DecodedPage, Decoder, decode_page


class PageResponses(NamedTuple):
    """The input of one page's prediction."""

    key: str
    page_response: Reply | None = None  # for the whole page
    crops: Sequence[CropReply] = ()  # the responses for cropped regions
    failure: str | None = None  # the cause, if a request for the page or for a crop failed


def predict_page(responses: PageResponses, decoder: Decoder, conventions: Conventions) -> DecodedPage:
    """Decode `responses` with the parser's `decoder`, and write them as Markdown in the style `conventions`.

    A failed page retains its decoded text, which `convert` writes and no scorer reads.
    """
    key, page_response, crops, failure = responses
    prediction, elements = (
        decode_page(page_response, crops, decoder, conventions)
        if page_response
        else DecodedPage(Prediction(key=key, markdown=""))
    )
    if failure is not None:
        prediction = structs.replace(prediction, status="failed", errors=[failure])
    return DecodedPage(prediction, elements)


def build_document_page(
    page_number: int, images: Iterable[tuple[Sequence[Element], Box | None]], plain_text: bool
) -> DocumentPage:
    """Concatenate the elements of a page's `images`, in order, for `write_document`.

    A very tall page is parsed as several horizontal strips. Each item of `images` is one image's elements and its box
    on the page, or None for a whole page. With `plain_text`, the parser's text is literal characters, not Markdown.
    """
    elements = [
        _map_strip_element_to_page(_mark_text_as_plain(element) if plain_text else element, strip_box)
        for image_elements, strip_box in images
        for element in image_elements
    ]
    return DocumentPage(page_number, elements)


def _mark_text_as_plain(element: Element) -> Element:
    parts = (
        Text(part.text, Markup.PLAIN) if isinstance(part, Text) and part.markup is Markup.MARKDOWN else part
        for part in element.parts
    )
    return replace(element, parts=tuple(parts))


def _map_strip_element_to_page(element: Element, strip_box: Box | None) -> Element:
    """Map the box of `element` from its strip to the page. A strip's header or footer becomes body text."""
    if not strip_box:
        return element
    element = element.replace_box(element.box and element.box.map_to_parent(strip_box))
    return replace(element, kind=Kind.TEXT) if element.kind in HEADER_FOOTER_KINDS else element
