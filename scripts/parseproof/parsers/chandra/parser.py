"""Parse a page with the Chandra model. Retry at a higher temperature while its response ends in a repetition loop."""

from parseproof.document.page import Page
from parseproof.formats.replies import Reply
from parseproof.parsers import Ask, Exchanges, PageSource
from parseproof.parsers.chandra import grammar

_MAX_RETRIES = 6
_RETRY_TOP_P = 0.95
_MAX_REPEATED_TEXT_LENGTH = 250  # in characters, of the substring that is repeated
_TAIL_LENGTH = 50  # a loop is also detected if it ends this many characters before the end


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Send the page's image to the model, retrying while it loops, and return the last response.

    `ask("page", ...)` sends the request that parser.yaml names `page`. `mode` is unused: this parser has only one.
    """
    image = await page.image()
    reply = await ask("page", image)
    for attempt in range(1, _MAX_RETRIES + 1):
        # `reply.parts` is set if parseproof has already requested the page's remainder, after a truncated response.
        if reply.parts or not has_trailing_loop(reply.text):
            break
        reply = await ask("page", image, attempt=attempt, temperature=min(0.2 * attempt, 0.8), top_p=_RETRY_TOP_P)
    return Exchanges(reply)


def decode(reply: Reply) -> Page:
    """Decode the model's response, which is HTML with boxes, into the page's elements."""
    return grammar.decode(reply.text)


def has_trailing_loop(response_text: str) -> bool:
    """Return whether `response_text` ends in consecutive copies of a substring, by Chandra's own criterion.

    A long substring may occur 4 times. The limit rises as it gets shorter, to 16 times for a single character.
    """
    return any(
        text.endswith(text[-length:] * (int(4 * (1 + 3 / length)) + 1))
        for text in (response_text, response_text[:-_TAIL_LENGTH])
        for length in range(1, min(_MAX_REPEATED_TEXT_LENGTH, len(text)) + 1)
    )
