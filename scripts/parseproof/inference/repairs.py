"""Repairs a response that looped (repeated itself endlessly) or was truncated, by sending follow-up requests.

A `Part` is one response: for the whole image, or for a region that earlier ones did not cover. A `View` is a page
image with pending transformations, such as masks. Ink means the pixels of text and graphics, as opposed to background.
A `Reply` is the final result for the image, after all repairs.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from msgspec import structs
from PIL import Image, ImageChops

from parseproof.document.box import Box
from parseproof.document.loops import ends_in_table, has_repetition
from parseproof.document.page import Element
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, CachedResponse, Part, Reply
from parseproof.inference.requests import ChatRequest, RequestSettings
from parseproof.pages.views import View
from parseproof.postprocess.parts import DecodeFunction, decode_part, is_looping

SendChatRequest = Callable[[ChatRequest, View], Awaitable[CachedResponse]]

# vLLM stops a response that ends in 16 repeats of 16 to 48 tokens, which also matches a loop with a shorter period.
LOOP_DETECTION = {"repetition_detection": {"min_pattern_size": 16, "max_pattern_size": 48, "min_count": 16}}
MAX_PART_REQUESTS = 8  # follow-up requests for one truncated page

_RETRY_TEMPERATURES = (0.5, 0.8)
_MASK_MARGIN = 0.002  # around a masked box, as a fraction of the page's side
_INK_OFFSET_PIXELS = 2  # the diagonal distance to the pixel that each pixel is compared with
_MIN_INK_CONTRAST = 64  # in gray levels, out of 255
_MIN_INK_PIXELS = 40  # an image with fewer is empty
_MAX_BLANK_BOX_FRACTION = 0.2  # if more of a response's text boxes contain no ink, its coordinates are unreliable
_SPLIT_WINDOW_RADIUS = 2  # the ink in this many pixel rows above and below a candidate split also counts


async def request_with_repairs(
    page_key: str,
    send: SendChatRequest,
    request: ChatRequest,
    view: View,
    settings: RequestSettings,
    decode: DecodeFunction | None,
) -> Reply:
    """Send `request` with the image `view`, and apply the repairs that `settings.repairs` enables.

    `decode` turns a response into elements with boxes. Without it, a truncated response is not repaired.
    """

    async def request_part(request: ChatRequest, view: View) -> Part:
        responses.append(response := await send(request, view))
        return Part(response.content, response.finish_reason)

    def build_reply(part: Part, **fields: Any) -> Reply:
        return Reply(key=page_key, raw_out=part.raw_out, finish_reason=part.finish_reason, **fields)

    def has_loop(part: Part) -> bool:
        return is_looping(part) or (decode is not None and has_repetition(decode(build_reply(part)).elements))

    responses: list[CachedResponse] = []
    enabled_repairs = settings.repairs
    applied_repairs = ["rotation"] if view.rotation else []
    # `vllm_fields` means that the server accepts vLLM's extra request fields.
    loop_detecting_request = (
        request.override_sampling(**LOOP_DETECTION) if enabled_repairs.loops and settings.vllm_fields else request
    )
    best_part = first_part = await request_part(loop_detecting_request, view)
    if enabled_repairs.loops and has_loop(first_part):
        applied_repairs.append("loops")
        for retry in _build_loop_retries(request, loop_detecting_request, first_part):
            if not has_loop(part := await request_part(retry, view)):
                best_part = part
                break
    reply = build_reply(best_part, rotation=view.rotation, image_size=responses[0].shrunk_to or view.size)
    if enabled_repairs.truncation and decode and best_part.finish_reason in TRUNCATED_FINISH_REASONS:
        applied_repairs.append("truncation")
        repair = _TruncationRepair(
            lambda masked_view: request_part(loop_detecting_request, masked_view),
            lambda part: decode_part(decode, reply, part).elements,
        )
        reply.parts, is_complete = await repair.complete_part(view, best_part)
        reply.finish_reason = "stop" if is_complete else best_part.finish_reason
    if any(response.shrunk_to for response in responses):  # the server rejected the image at its full size
        applied_repairs.append("shrunk")
    return structs.replace(
        reply,
        prompt_tokens=sum(response.prompt_tokens for response in responses),
        completion_tokens=sum(response.completion_tokens for response in responses),
        repairs=applied_repairs,
        first_raw_out=first_part.raw_out if {"loops", "truncation"} & set(applied_repairs) else None,
    )


def _build_loop_retries(
    request: ChatRequest, loop_detecting_request: ChatRequest, looping_part: Part
) -> list[ChatRequest]:
    """Return the requests to try, in order, after `looping_part` looped."""
    retries = [loop_detecting_request.override_sampling(temperature=temperature) for temperature in _RETRY_TEMPERATURES]
    was_stopped_by_server = looping_part.finish_reason == "repetition"  # through `LOOP_DETECTION`
    if was_stopped_by_server and ends_in_table(looping_part.raw_out):
        return [request, *retries]  # the table's rows may really be identical, so first try without loop detection
    return retries


class _TruncationRepair:
    """Requests the rest of a page whose response was truncated, with the finished regions masked in white.

    Unlike cropping, masking works for any column layout and preserves the page's coordinates. `top` and `bottom` limit
    the vertical range to request, as fractions of the page height. The coroutines return the parts that they obtained,
    and whether those cover the whole range.
    """

    def __init__(
        self, request_part: Callable[[View], Awaitable[Part]], decode_elements: Callable[[Part], tuple[Element, ...]]
    ) -> None:
        self._request_part, self._decode_elements = request_part, decode_elements
        self._remaining_request_count = MAX_PART_REQUESTS
        self._are_boxes_aligned = False  # True once a response's boxes have matched the page's ink

    async def complete_part(self, view: View, part: Part, top: float = 0, bottom: float = 1) -> tuple[list[Part], bool]:
        """If `part` is truncated, request the regions of `view` that it does not cover."""
        if part.finish_reason not in TRUNCATED_FINISH_REASONS:
            return [part], True
        elements = self._decode_elements(part)
        boxes = [element.box for element in elements if element.box]
        if boxes and not await asyncio.to_thread(_has_misplaced_boxes, view, elements):
            self._are_boxes_aligned = True
            next_parts, is_complete = await self._request_region(_mask_boxes(view, *map(_pad_box, boxes)), top, bottom)
            return [part, *next_parts], is_complete

        # No element was finished, or the boxes are missing or misplaced: request each half.
        middle = await asyncio.to_thread(_find_split_position, view, top, bottom)
        upper_parts, is_upper_complete = await self._request_region(
            _mask_boxes(view, Box(0, middle, 1, 1)), top, middle
        )
        lower_parts, is_lower_complete = await self._request_region(
            _mask_boxes(view, Box(0, 0, 1, middle)), middle, bottom
        )
        parts = upper_parts + lower_parts
        if is_upper_complete and is_lower_complete and self._count_characters(parts):
            return parts, True
        return max([part], parts, key=self._count_characters), False

    async def _request_region(self, view: View, top: float, bottom: float) -> tuple[list[Part], bool]:
        if not await asyncio.to_thread(_has_ink, view):  # models hallucinate text for an empty page
            return [], True
        if not self._remaining_request_count:
            return [], False
        self._remaining_request_count -= 1
        part = await self._request_part(view)
        if self._are_boxes_aligned:  # then text in a box with no ink is hallucinated, as happens in masked regions
            part.blank_boxes = await asyncio.to_thread(_find_blank_boxes, view, self._decode_elements(part))
        return await self.complete_part(view, part, top, bottom)

    def _count_characters(self, parts: list[Part]) -> int:
        return sum(len(element.text) for part in parts for element in self._decode_elements(part))


def _mask_boxes(view: View, *boxes: Box) -> View:
    return replace(view, masked_boxes=(*view.masked_boxes, *boxes))


def _pad_box(box: Box) -> Box:
    return Box.from_corners(box.x1 - _MASK_MARGIN, box.y1 - _MASK_MARGIN, box.x2 + _MASK_MARGIN, box.y2 + _MASK_MARGIN)


def _detect_ink(view: View) -> Image.Image:
    """Return a binary image that is white where a pixel of `view` is much darker than a nearby one."""
    grayscale = view.render_pixels().convert("L")
    contrast_image = ImageChops.subtract(ImageChops.offset(grayscale, _INK_OFFSET_PIXELS), grayscale)
    return contrast_image.point(lambda contrast: 255 * (contrast > _MIN_INK_CONTRAST))


def _has_ink(view: View) -> bool:
    return _detect_ink(view).histogram()[255] >= _MIN_INK_PIXELS


def _find_blank_boxes(view: View, elements: tuple[Element, ...]) -> list[Box]:
    """Return the boxes of the `elements` that have text, but no ink in `view`."""
    ink = _detect_ink(view)

    def is_blank(box: Box) -> bool:
        pixel_box = (box.x1 * ink.width, box.y1 * ink.height, box.x2 * ink.width, box.y2 * ink.height)
        return not ink.crop(pixel_box).getbbox()

    return [element.box for element in elements if element.box and element.text and is_blank(_pad_box(element.box))]


def _has_misplaced_boxes(view: View, elements: tuple[Element, ...]) -> bool:
    """Return whether too many text boxes are blank. Masking misplaced boxes would hide text that no response has."""
    text_box_count = sum(bool(element.box and element.text) for element in elements)
    return len(_find_blank_boxes(view, elements)) > _MAX_BLANK_BOX_FRACTION * text_box_count


def _find_split_position(view: View, top: float, bottom: float) -> float:
    """Return where to split the range from `top` to `bottom`, as a fraction of the height, without cutting text.

    It is the pixel row with the least ink in the middle third of the range's content.
    """
    ink = _detect_ink(view)
    _, first_row, _, last_row = ink.getbbox() or (0, 0, 0, ink.height)
    first_row, last_row = max(first_row, int(top * ink.height)), min(last_row, int(bottom * ink.height))
    ink_by_row = ink.resize((1, ink.height), Image.Resampling.BOX).tobytes()
    third_height = (last_row - first_row) // 3

    def compute_split_cost(row: int) -> tuple[int, int]:
        nearby_ink = sum(ink_by_row[max(0, row - _SPLIT_WINDOW_RADIUS) : row + _SPLIT_WINDOW_RADIUS + 1])
        distance_from_middle = abs(2 * row - first_row - last_row)
        return nearby_ink, distance_from_middle

    candidate_rows = range(first_row + third_height, last_row - third_height) or [min(first_row, ink.height - 1)]
    return min(candidate_rows, key=compute_split_cost) / ink.height
