"""The layout items that make up the `pdftext` parser's response, and their reading order."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from msgspec import Struct, field

from parseproof.document.box import Box
from parseproof.document.page import FLOAT_KINDS, Element, Kind
from parseproof.document.table import Cell
from parseproof.ocr.lines import Rect
from parseproof.ocr.reading_order import sort_page_regions

# Items are sorted by rank before position. All other kinds are the body, which has rank 0.
_SORT_RANK_BY_KIND = {Kind.PAGE_HEADER.value: -1, Kind.FOOTNOTE.value: 1, Kind.PAGE_FOOTER.value: 2}
_DEFAULT_LINE_HEIGHT = 0.014  # of the page's height
_MIN_COLUMN_HEIGHT = 0.04  # of the page's height; shorter blocks side by side are a label and its value
_MIN_COLUMN_WIDTH_RATIO = 0.7  # to the neighboring column; a narrower one is a sidebar
_MAX_COLUMN_OVERLAP = 0.01  # of the page's width
_MAX_PAIRWISE_ITEM_COUNT = 300  # `_shrink_if_spanning_columns` compares every pair
_MAX_COLUMN_BREAK_COUNT = 50  # on one page, which keeps `mark_column_starts` linear


class LayoutItem(Struct, omit_defaults=True):
    """A paragraph, heading, table, picture or other block of a page."""

    kind: str  # a value of `document.page.Kind`
    box: Box
    text: str = ""
    styled: bool = False  # whether `text` or the cells are HTML, instead of plain text
    rows: list[list[Cell]] = []  # of a table
    origin: Literal["text", "ocr"] = "text"  # "text" is the PDF's text layer


class PageExtraction(Struct, omit_defaults=True):
    """The parser's response for one page, which is stored as JSON."""

    # `name` is the field's key in the stored JSON.
    items: list[LayoutItem] = field(default_factory=list, name="pieces")
    rotation: int = 0  # the clockwise rotation that set the page upright
    errors: list[str] = []
    # None if the page needs no OCR. Otherwise, the boxes of the lines taken from the text layer, which OCR must skip.
    extracted_boxes: list[Box] | None = field(default=None, name="known")


def sort_items(items: Sequence[LayoutItem], line_height: float = _DEFAULT_LINE_HEIGHT) -> list[LayoutItem]:
    """Return `items` in reading order: headers, body, footnotes, footers.

    In Arabic or Hebrew text, columns run from right to left. `line_height` is a fraction of the page's height.
    """
    is_mirrored = is_right_to_left("".join(item.text[:100] for item in items))
    boxes = (item.box for item in items)
    rects = [Rect(-x2, y1, -x1, y2) if is_mirrored else Rect(x1, y1, x2, y2) for x1, y1, x2, y2 in boxes]
    if len(rects) <= _MAX_PAIRWISE_ITEM_COUNT:
        inner_rects = [rect.inset(line_height / 2) for rect in rects]
        rects = [_shrink_if_spanning_columns(rect, inner_rects) for rect in rects]
    labels = [item.kind for item in items]
    return [items[index] for index in sort_page_regions(labels, rects, line_height, _SORT_RANK_BY_KIND)]


def _shrink_if_spanning_columns(rect: Rect, others: Sequence[Rect]) -> Rect:
    """Return `rect`, or its top edge within the leftmost column if it overlaps text in two columns.

    A background picture, or a figure that text wraps around, would otherwise hide the gutter between the columns.
    """
    overlapped = [
        other
        for other in others
        if other.left < rect.right and rect.left < other.right and other.top < rect.bottom and rect.top < other.bottom
    ]
    leftmost = min(overlapped, key=lambda other: other.right, default=rect)
    if any(other.left > leftmost.right for other in overlapped):
        return Rect(leftmost.left, rect.top, leftmost.right, rect.top)
    return rect


def mark_column_starts(elements: Sequence[Element]) -> tuple[Element, ...]:
    """Set `starts_column` on the first element of each text column after the first, skipping figures and tables."""
    marked = list(elements)
    body = [
        (index, element.box)
        for index, element in enumerate(elements)
        if element.box and element.kind not in FLOAT_KINDS
    ]
    column_breaks = [
        (index, previous_box, box)
        for (_, previous_box), (index, box) in pairwise(body)
        if box.y1 < previous_box.y2 - _MIN_COLUMN_HEIGHT and not _overlaps_horizontally(previous_box, box)
    ]
    boxes = [box for _, box in body]
    for index, previous_box, box in column_breaks[:_MAX_COLUMN_BREAK_COUNT]:
        widths = _get_column_width(previous_box, box, boxes), _get_column_width(box, previous_box, boxes)
        if min(widths) >= _MIN_COLUMN_WIDTH_RATIO * max(widths):
            marked[index] = replace(elements[index], starts_column=True)
    return tuple(marked)


def _get_column_width(box: Box, other_column: Box, boxes: Sequence[Box]) -> float:
    """Return the width of the widest of `boxes` that is above or below `box` and does not extend to `other_column`."""
    aligned = (candidate for candidate in boxes if _overlaps_horizontally(candidate, box))
    return max(
        (candidate.width for candidate in aligned if not _overlaps_horizontally(candidate, other_column)),
        default=box.width,
    )


def _overlaps_horizontally(first: Box, second: Box) -> bool:
    return min(first.x2, second.x2) - max(first.x1, second.x1) > _MAX_COLUMN_OVERLAP


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    directions = list(map(unicodedata.bidirectional, text))
    return directions.count("R") + directions.count("AL") > directions.count("L")  # "AL" is an Arabic letter
