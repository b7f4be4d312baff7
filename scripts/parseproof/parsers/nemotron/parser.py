"""Send Nemotron's requests for a page. Each request starts as soon as the boxes that it needs are available.

The mode `single` sends only the page. `double` also sends a crop of each table and chart in the page's response.
`triple` takes the crops' boxes from a separate detection request, which returns boxes without text. `triple-union`
takes them from both responses.
"""

import asyncio
from collections.abc import Sequence

from parseproof.document.page import Page
from parseproof.formats.replies import CropReply, Reply
from parseproof.pages.views import View
from parseproof.parsers import Ask, Exchanges, PageSource, await_or_none
from parseproof.parsers.crops import MAX_REGION_COUNT, Region, find_regions, read_crops
from parseproof.parsers.nemotron import grammar
from parseproof.parsers.nemotron.grammar import encode

__all__ = ["decode", "encode", "read"]  # `encode` writes merged blocks back in the model's response format

# A region of the page's response is not cropped if it overlaps another region of its class by this intersection over
# union (IoU).
MIN_DUPLICATE_IOU = 0.85  # with any earlier region
MIN_ALREADY_DETECTED_IOU = 0.5  # with a region of the detection response


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Send the requests of `mode` with `ask`, which calls the model, and return the responses."""
    image = await page.image()
    if mode.startswith("triple"):
        return await _read_with_detection(image, ask, union=mode == "triple-union")
    page_reply = await ask("page", image)
    return Exchanges(
        page_reply, await read_crops(ask, image, find_regions(decode, page_reply)) if mode == "double" else ()
    )


def decode(reply: Reply) -> Page:
    """Decode the model's response for a page or a crop into elements."""
    return grammar.decode_crop(reply.text, reply.label) if isinstance(reply, CropReply) else grammar.decode(reply.text)


async def _read_with_detection(image: View, ask: Ask, union: bool) -> Exchanges:
    """Send the page and detection requests at once, then the crops. `union` also crops the page response's regions."""

    async def read_undetected_crops() -> list[CropReply]:
        page_regions = find_regions(decode, await page_task) if union else []
        return await read_crops(ask, image, select_additional_regions(detected, page_regions))

    async with asyncio.TaskGroup() as group:
        page_task = group.create_task(await_or_none(ask("page", image)))
        detection = await group.create_task(await_or_none(ask("detection", image)))
        detected = find_regions(decode, detection)
        crops, undetected_crops = await asyncio.gather(read_crops(ask, image, detected), read_undetected_crops())
    return Exchanges(page_task.result(), crops + undetected_crops, detection)


def select_additional_regions(detected_regions: Sequence[Region], page_regions: Sequence[Region]) -> list[Region]:
    """Return the regions of `page_regions` that `triple-union` mode crops in addition to `detected_regions`."""
    retained = list(detected_regions)
    for region in page_regions:
        if not _has_overlap(region, retained, MIN_DUPLICATE_IOU):
            retained.append(region)
    added = retained[len(detected_regions) : MAX_REGION_COUNT]
    return [region for region in added if not _has_overlap(region, detected_regions, MIN_ALREADY_DETECTED_IOU)]


def _has_overlap(region: Region, others: Sequence[Region], min_iou: float) -> bool:
    return any(
        other.label == region.label and region.box.intersection_over_union(other.box) >= min_iou for other in others
    )
