"""Decode a page's response that consists of several parts.

If a response is truncated, further requests are sent for the rest of the page. Each response is one `Part` of the
page's `Reply`, and its `raw_out` is the model's text.
"""

from collections.abc import Callable
from itertools import groupby

from msgspec import structs

from parseproof.document.loops import ends_in_loop
from parseproof.document.page import Element, Page
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, Part, Reply

DecodeFunction = Callable[[Reply], Page]  # a parser's `decode`, which converts one response to page elements


def is_looping(part: Part) -> bool:
    """Return whether `part` was truncated while the model was repeating the same text."""
    # The finish reason "repetition" means that the server detected the loop and stopped the response.
    return part.finish_reason == "repetition" or (
        part.finish_reason in TRUNCATED_FINISH_REASONS and ends_in_loop(part.raw_out)
    )


def decode_all_parts(decode: DecodeFunction, reply: Reply) -> Page:
    """Decode all parts of `reply`. A truncated part's errors are ignored, since a later part covers its remainder."""
    if not reply.parts:
        return decode(reply)
    last = reply.parts[-1]
    pages = [(part, decode_part(decode, reply, part, keep_unfinished=part is last)) for part in reply.parts]
    errors = tuple(
        {
            error: None
            for part, page in pages
            if part.finish_reason not in TRUNCATED_FINISH_REASONS
            for error in page.errors
        }
    )
    return Page(tuple(element for _, page in pages for element in page.elements), "partial" if errors else "ok", errors)


def decode_part(decode: DecodeFunction, reply: Reply, part: Part, keep_unfinished: bool = False) -> Page:
    """Decode `part`, and drop its elements whose region of the image is blank, since the model invented them.

    Unless `keep_unfinished` is set, also drop a last element that the truncation interrupted, because the next part
    contains that element again.
    """
    page = decode(structs.replace(reply, raw_out=part.raw_out, finish_reason=part.finish_reason, parts=[]))
    elements = (
        page.elements[:-1]
        if page.unfinished and part.finish_reason in TRUNCATED_FINISH_REASONS and not keep_unfinished
        else page.elements
    )
    blank_boxes = set(part.blank_boxes)
    elements = tuple(element for element in elements if element.box not in blank_boxes)
    errors = (
        (*page.errors, "text that the model placed in a blank region of the page was dropped")
        if blank_boxes
        else page.errors
    )
    return Page(_remove_consecutive_duplicates(elements) if is_looping(part) else elements, page.status, errors)


def _remove_consecutive_duplicates(elements: tuple[Element, ...]) -> tuple[Element, ...]:
    return tuple(next(duplicates) for _, duplicates in groupby(elements, key=lambda element: element.text))
