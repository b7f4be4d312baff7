"""Crop the tables and charts that a page's response located, and send each crop to the model in its own request."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor
from typing import NamedTuple

from msgspec import structs

from parseproof.document.box import Box, Window
from parseproof.document.page import CROPPED_KINDS
from parseproof.formats.replies import CropReply, Reply
from parseproof.pages.views import View
from parseproof.parsers import Ask, await_or_none
from parseproof.postprocess.parts import DecodeFunction, decode_all_parts

MAX_REGION_COUNT = 80  # per page
# A crop's margin is `MARGIN_PIXELS`, plus `MARGIN_SIZE_FRACTION` of the region's width or height.
MARGIN_PIXELS = 12
MARGIN_SIZE_FRACTION = 0.04
MIN_CROP_PIXELS = 8  # the minimum width and height


class Region(NamedTuple):
    """A part of the page to crop."""

    label: str  # the element's class, such as "Table"
    box: Box


def find_regions(decode: DecodeFunction, reply: Reply | None, kinds: Sequence[str] = CROPPED_KINDS) -> list[Region]:
    """Return the regions of the page's response `reply` whose class is in `kinds` (by default, tables and charts).

    `decode` is the parser's function that converts a response to elements. The regions are in the model's order.
    """
    elements = decode_all_parts(decode, reply).elements if reply else ()
    regions = [Region(str(element.kind), element.box) for element in elements if element.kind in kinds and element.box]
    return [region for region in regions if region.box.area > 0][:MAX_REGION_COUNT]


async def read_crops(ask: Ask, image: View, regions: Sequence[Region]) -> list[CropReply]:
    """Crop each of `regions` from `image` with a margin, and return the responses of the requests that succeed.

    `ask` sends one request to the model, here with the prompt and settings of the "crop" pass for the region's label.
    """

    async def read_crop(region: Region) -> CropReply | None:
        window = compute_crop_window(region.box, image.page_size)
        reply = window and await await_or_none(ask("crop", replace(image, window=window), label=region.label))
        if not (window and reply):
            return None
        return CropReply(**structs.asdict(reply), **region._asdict(), window=window, page_size=image.page_size)

    return [crop for crop in await asyncio.gather(*map(read_crop, regions)) if crop]


def compute_crop_window(box: Box, page_size: tuple[int, int]) -> Window | None:
    """Return `box` with its margin, in integer pixels, or None if a side is below `MIN_CROP_PIXELS`."""
    left, right = _add_margin(box.x1, box.x2, page_size[0])
    top, bottom = _add_margin(box.y1, box.y2, page_size[1])
    return Window(left, top, right, bottom) if min(right - left, bottom - top) >= MIN_CROP_PIXELS else None


def _add_margin(start: float, end: float, page_side_pixels: int) -> tuple[int, int]:
    low, high = start * page_side_pixels, end * page_side_pixels
    margin = MARGIN_PIXELS + MARGIN_SIZE_FRACTION * (high - low)
    return max(0, floor(low - margin)), min(page_side_pixels, ceil(high + margin))
