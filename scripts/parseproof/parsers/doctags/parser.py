"""Request a page in DocTags, granite-docling's output format, and, in `double` mode, a crop of each table and chart."""

from parseproof.document.page import Page
from parseproof.formats.replies import Reply
from parseproof.parsers import Ask, Exchanges, PageSource
from parseproof.parsers.crops import find_regions, read_crops
from parseproof.parsers.doctags import grammar


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Send the requests of `mode` with `ask`, which calls the model, and return the responses."""
    image = await page.image()
    page_reply = await ask("page", image)  # "page" selects the prompt and sampling from the model's `passes`
    return Exchanges(
        page_reply, await read_crops(ask, image, find_regions(decode, page_reply)) if mode == "double" else ()
    )


def decode(reply: Reply) -> Page:
    """Decode the model's DocTags for a page or a crop into elements."""
    return grammar.decode(reply.text)
