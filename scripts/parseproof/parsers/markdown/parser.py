"""Request a page's Markdown, without boxes. The prompt is the benchmark's, unless the model's config sets one."""

from parseproof.document import elements
from parseproof.document.page import Page
from parseproof.formats.replies import Reply
from parseproof.formats.response_text import strip_outer_fence, strip_reasoning
from parseproof.parsers import read_once

read = read_once  # sends the page's image to the model in one request, and returns the response


def decode(reply: Reply) -> Page:
    """Decode the model's response into one element, which contains the whole page's Markdown."""
    return decode_markdown(reply.text)


def decode_markdown(raw_out: str) -> Page:
    """Decode the response text `raw_out`, without its leading `<think>` section or an enclosing code fence."""
    return elements.whole_page(strip_outer_fence(strip_reasoning(raw_out).strip()))
