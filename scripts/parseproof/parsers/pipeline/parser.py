"""Parse a page with a pipeline: a named parser of the `parse-bench` package, which often calls a paid service.

The service's raw result is cached before it is normalized, so that a normalization error repeats no paid request.
"""

from dataclasses import replace

import msgspec
from msgspec import Struct

from parseproof.document import elements
from parseproof.document.block import Block
from parseproof.document.page import Kind, Page
from parseproof.formats.replies import Reply
from parseproof.parsers import Ask, Exchanges, PageSource


class _NormalizedResult(Struct):
    """The JSON that `library.normalise` returns."""

    markdown: str
    blocks: tuple[Block, ...] = ()


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Run the pipeline on `page`, and return the normalized result as the page's only response (`Exchanges`).

    `ask.run` calls a function of the sibling module `library.py` in a worker, and caches its result: `fetch` runs the
    pipeline, and `normalise` converts its raw result. `mode` is unused, because this parser has only one mode.
    """
    raw_reply = await ask.run("library:fetch", page, ask.options["pipeline"])
    # `counted=False` excludes this local call from the request count and the cost.
    return Exchanges(await ask.run("library:normalise", page, ask.options["pipeline"], raw_reply.text, counted=False))


def decode(reply: Reply) -> Page:
    """Decode the normalized response into the page's Markdown and its separate list of boxes."""
    try:
        result = msgspec.json.decode(reply.text, type=_NormalizedResult)
    except ValueError, RecursionError:
        return Page((elements.markdown(Kind.PAGE, None, reply.text),), "raw_fallback")
    return replace(elements.whole_page(result.markdown), layout=result.blocks)
