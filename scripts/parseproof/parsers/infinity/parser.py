"""Request a page from Infinity-Parser2 and, in `double` mode, a table of values for each figure."""

from collections.abc import Sequence

from parseproof.document.page import Element, Kind, Page
from parseproof.document.table import Table
from parseproof.formats.replies import CropReply, Reply
from parseproof.formats.response_text import strip_outer_fence, strip_reasoning
from parseproof.parsers import Ask, Exchanges, PageSource
from parseproof.parsers.crops import find_regions, read_crops
from parseproof.parsers.layout.blocks import PAGE_SIZE_IN_THOUSANDTHS, build_element
from parseproof.parsers.layout.json_list import decode_json_page


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Request the page and, in `double` (two-pass) mode, a crop of each figure with the prompt for charts.

    `ask` sends one request to the model. The result has the page's response and the crops' responses.
    """
    image = await page.image()
    page_reply = await ask("page", image)
    figures = find_regions(decode, page_reply, [Kind.PICTURE]) if mode == "double" else []
    return Exchanges(
        page_reply, await read_crops(ask, image, [figure._replace(label=Kind.CHART.value) for figure in figures])
    )


def decode(reply: Reply) -> Page:
    """Decode a page's JSON list of blocks, or a crop's Markdown table, into elements: none if a crop has no table."""
    if not isinstance(reply, CropReply):
        return decode_json_page(reply.text, PAGE_SIZE_IN_THOUSANDTHS)
    chart = build_element(Kind.CHART, None, strip_outer_fence(strip_reasoning(reply.text).strip()))
    has_table = any(isinstance(part, Table) for part in chart.parts)
    # For a crop, the status `raw_fallback` means that the text is the content of the whole cropped region.
    return Page((chart,) if has_table else (), "raw_fallback")


def revise(elements: Sequence[Element]) -> tuple[Element, ...]:
    """Replace each figure with the chart decoded from its crop, at the figure's position in the reading order.

    parseproof calls this after it has merged the crops' elements into the page's `elements`.
    """
    figure_boxes = {element.box for element in elements if _is_empty_figure(element)}
    chart_by_box = {
        element.box: element for element in elements if element.kind is Kind.CHART and element.box in figure_boxes
    }
    retained_elements = (element for element in elements if element is not chart_by_box.get(element.box))
    return tuple(
        chart_by_box.get(element.box, element) if _is_empty_figure(element) else element
        for element in retained_elements
    )


def _is_empty_figure(element: Element) -> bool:
    return element.kind is Kind.PICTURE and element.box is not None and not element.parts
