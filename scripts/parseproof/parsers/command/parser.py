"""Run a user's program on each page, and decode its stdout as the page's Markdown."""

from parseproof.document import elements
from parseproof.document.page import Page
from parseproof.formats.replies import Reply
from parseproof.parsers import Ask, Exchanges, PageSource


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Run the configured `command` on the page's file, and return its stdout as the page's response.

    `ask.run` calls `run` of the sibling module `library` in a worker, and caches the result. `mode` is unused.
    """
    return Exchanges(await ask.run("library:run", page, ask.options["command"]))


def decode(reply: Reply) -> Page:
    """Decode the program's stdout into one element, which contains the whole page's Markdown."""
    return elements.whole_page(reply.text)
