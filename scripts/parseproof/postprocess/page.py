"""Decode one page's responses, merge the results of its crops, and write its prediction.

A parser may send crops of a page's tables and charts to the model again. A `Reply` is the model's response for the
page, and a `CropReply` its response for one crop. `Conventions` are the options for merging and writing Markdown.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from parseproof.document.block import Block, Status
from parseproof.document.box import Box
from parseproof.document.page import CROPPED_KINDS, Element, Kind, Page
from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, CropReply, Reply
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.merge import merge_alternatives, merge_guarded
from parseproof.postprocess.parts import decode_all_parts
from parseproof.postprocess.writer import MarkdownWriter

MAX_CROP_ELEMENTS = 256  # tables and charts from all the crops of a page; each is compared with every element
# With "alternatives", a table can appear twice, from the page and from a crop. "guarded" retains one version.
_MERGE_FUNCTIONS = {"alternatives": merge_alternatives, "guarded": merge_guarded}


class Decoder(Protocol):
    """The side-effect-free part of a parser. It may also define:

    encode(blocks) -> str          write the merged elements' original blocks (`Element.source`) as one response
    revise(elements) -> elements   modify the elements after merging
    """

    def decode(self, reply: Reply) -> Page:
        """Decode `reply` in linear time, without raising.

        The status `raw_fallback` means that the text is not in the parser's format. For a `CropReply`, that text is
        taken as the content of the whole cropped region.
        """


class DecodedPage(NamedTuple):
    prediction: Prediction
    elements: Sequence[Element] = ()  # the elements of `prediction`, for assembling pages into a document


def render_page(reply: Reply, crops: Sequence[CropReply], decoder: Decoder, conventions: Conventions) -> Prediction:
    """Return the prediction, with its Markdown, for one page from its `reply` and the responses for its `crops`."""
    return decode_page(reply, crops, decoder, conventions).prediction


def decode_page(reply: Reply, crops: Sequence[CropReply], decoder: Decoder, conventions: Conventions) -> DecodedPage:
    """Decode, merge and write one page.

    If the page was rotated before it was sent, the stored blocks' boxes are rotated back to the original page.
    """
    page = decode_all_parts(decoder.decode, reply)
    merged = _merge_crops(page, crops, decoder, conventions)
    # If a page's first response was truncated, the responses in `reply.parts` replace it.
    elements, response_text = merged.elements, "\n\n".join(part.raw_out for part in reply.parts) or reply.text
    if elements != page.elements and merged.status != "empty" and hasattr(decoder, "encode"):
        response_text = decoder.encode([element.source for element in elements])
    if hasattr(decoder, "revise"):
        elements = decoder.revise(elements)

    truncated = reply.finish_reason in TRUNCATED_FINISH_REASONS
    errors = list(merged.errors)
    if truncated:
        errors.append(f"the response was truncated (finish reason: {reply.finish_reason})")
    writer = MarkdownWriter(conventions)
    prediction = Prediction(
        key=reply.key,
        raw_out=response_text,
        markdown=writer.write_markdown(elements),
        # `page.layout` has the boxes of a parser that returns them separately from its Markdown.
        blocks=list(page.layout) or [_convert_to_block(element, reply.rotation, writer) for element in elements],
        status="partial" if errors else merged.status,
        errors=errors,
        truncated=truncated,
        repairs=list(reply.repairs),
    )
    return DecodedPage(prediction, elements)


def _merge_crops(page: Page, crops: Sequence[CropReply], decoder: Decoder, conventions: Conventions) -> Page:
    """Return `page` with the tables and charts of `crops` merged in, and with duplicates removed."""
    if conventions.null_is_empty and [(element.box, element.text.lower()) for element in page.elements[:2]] == [
        (None, "null")
    ]:
        page = Page((), "empty")
    candidates, incomplete_texts = _decode_candidates(crops, decoder)
    elements: Sequence[Element] = page.elements
    errors = list(page.errors)
    if len(candidates) > MAX_CROP_ELEMENTS:
        errors.append(f"only {MAX_CROP_ELEMENTS} of the crops' {len(candidates)} tables and charts were merged")
    if candidates:
        elements = list(
            map(
                _round_table_or_chart_box, _MERGE_FUNCTIONS[conventions.merge](elements, candidates[:MAX_CROP_ELEMENTS])
            )
        )
    if incomplete_texts and any(element.text in incomplete_texts for element in elements):
        errors.append("a table or chart comes from a crop whose response was truncated or malformed")
    status: Status = "partial" if errors else "ok" if elements and page.status == "empty" else page.status
    return Page(_remove_duplicates(elements), status, tuple(errors))


def _decode_candidates(crops: Sequence[CropReply], decoder: Decoder) -> tuple[list[Element], set[str]]:
    """Return the crops' tables and charts in page coordinates, and the texts of the truncated or malformed ones."""
    candidates, incomplete_texts = [], set()
    for crop in crops:
        page = decoder.decode(crop)
        non_empty = [element for element in page.elements if element.parts]
        if page.status != "raw_fallback":
            candidates += [
                element.replace_box(_map_box_to_page(element.box, crop))
                for element in non_empty
                if element.kind in CROPPED_KINDS  # tables and charts
            ]
            continue
        candidates += [
            replace(element, kind=Kind(crop.label)).replace_box(_map_box_to_page(None, crop)) for element in non_empty
        ]
        if page.errors or crop.finish_reason in TRUNCATED_FINISH_REASONS:
            incomplete_texts |= {element.text for element in non_empty}
    return candidates, incomplete_texts


def _map_box_to_page(box: Box | None, crop: CropReply) -> Box:
    """Map `box` from the crop to the page. If `box` is None, return the box of the crop's region."""
    return Box.from_corners(*(crop.window.map_box_to_page(box, crop.page_size) if box else crop.box))


def _round_table_or_chart_box(element: Element) -> Element:
    box = element.box.round_coordinates() if element.box and element.kind in CROPPED_KINDS else element.box
    return element if box == element.box else element.replace_box(box)


def _remove_duplicates(elements: Iterable[Element]) -> tuple[Element, ...]:
    """Retain the first of each set of equal elements. Elements without a box are never duplicates."""
    unique_elements: dict[object, Element] = {}
    for index, element in enumerate(elements):
        unique_elements.setdefault(
            element.source or (element.kind, element.box, element.text) if element.box else index, element
        )
    return tuple(unique_elements.values())


def _convert_to_block(element: Element, rotation: int, writer: MarkdownWriter) -> Block:
    box = element.box.rotate(-rotation).round_coordinates() if element.box and rotation else element.box
    return Block(element.label, box, writer.write_standalone_text(element))
