"""Request a page from olmOCR 2, with the retry policy of the vendor's `olmocr` pipeline.

A truncated or malformed response is retried at a higher temperature. If the model reports that the page is not upright,
the retry sends a rotated image.
"""

import asyncio
from dataclasses import replace

from msgspec import structs

from parseproof.document.page import Page
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, Reply
from parseproof.pages.views import View
from parseproof.parsers import Ask, Exchanges, PageSource
from parseproof.parsers.layout.blocks import strip_truncated_tag
from parseproof.parsers.olmocr import grammar

_RETRY_TEMPERATURES = (0.1, 0.2, 0.3, 0.5, 0.8, 0.9, 1.0)


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Send the page's image with `ask`, the request function, and return the best response of all attempts.

    That is the first complete response that reports an upright page, else the last complete one, else the first
    response. Complete means valid YAML front matter and no truncation. This parser has one mode, so `mode` is unused.
    """
    image = await page.image()
    best_reply = await ask("page", image)  # "page" names the prompt and sampling settings in parser.yaml
    orientation = grammar.parse_orientation(best_reply.text)
    if image.blank or (
        orientation and orientation.is_upright and best_reply.finish_reason not in TRUNCATED_FINISH_REASONS
    ):
        return Exchanges(best_reply)

    # As in the vendor's pipeline, only the first response decides whether retries rotate the image.
    should_rotate = orientation is not None and not orientation.is_upright
    for attempt, temperature in enumerate(_RETRY_TEMPERATURES, 1):
        if should_rotate and orientation:
            image = replace(image, rotation=(image.rotation - orientation.correction) % 360)
        request_image = image if image.is_unchanged else await asyncio.to_thread(_encode_png, image)
        reply = await ask("page", request_image, attempt=attempt, temperature=temperature)
        orientation = grammar.parse_orientation(reply.text)
        if orientation and reply.finish_reason not in TRUNCATED_FINISH_REASONS:
            best_reply = structs.replace(reply, rotation=image.rotation)
            if orientation.is_upright:
                break
    return Exchanges(best_reply)


def decode(reply: Reply) -> Page:
    """Decode the model's response, which is front matter and Markdown, into the page's elements."""
    return grammar.decode(
        strip_truncated_tag(reply.text) if reply.finish_reason in TRUNCATED_FINISH_REASONS else reply.text
    )


def _encode_png(image: View) -> View:
    return View.from_image(image.render_pixels())
