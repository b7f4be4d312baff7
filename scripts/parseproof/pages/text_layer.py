"""Read a PDF page's text layer: its visible lines, its rotation, and the fraction of the page that images cover."""

from collections import Counter
from typing import Any

import pymupdf

from parseproof.document.box import Box
from parseproof.formats.documents import TextLine
from parseproof.pages.visibility import get_chars
from parseproof.pages.visible_lines import extract_visible_lines

# A rotation counts as the page's if at least this many characters, and this fraction of the page's characters, share
# it. A watermark, a page header or a margin note has fewer.
_MIN_ROTATION_CHARACTER_COUNT = 200
_MIN_ROTATION_MAJORITY_FRACTION = 0.9
# If images cover more than this fraction of a page, it may be a scan, whose text layer can have any rotation.
MIN_SCAN_IMAGE_FRACTION = 0.5
# The clockwise rotation in degrees that sets a line upright, by the line's direction vector.
ROTATION_BY_DIRECTION = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}


def detect_text_rotation(display_list: pymupdf.DisplayList) -> int | None:
    """Return the clockwise rotation that sets the page upright, or None unless enough visible text agrees."""
    character_counts_by_rotation: Counter[int | None] = Counter()
    for block in _get_text_page(display_list).extractDICT()["blocks"]:
        for line in block["lines"]:
            character_counts_by_rotation[_get_line_rotation(line)] += sum(
                len(span["text"].strip()) for span in line["spans"] if span["alpha"]
            )
    rotation, character_count = max(character_counts_by_rotation.items(), key=lambda item: item[1], default=(None, 0))
    if character_count < max(
        _MIN_ROTATION_CHARACTER_COUNT, _MIN_ROTATION_MAJORITY_FRACTION * character_counts_by_rotation.total()
    ):
        return None
    return None if compute_image_coverage(display_list) > MIN_SCAN_IMAGE_FRACTION else rotation


def extract_text_lines(display_list: pymupdf.DisplayList) -> list[TextLine]:
    """Return the page's visible lines, with boxes in fractions of the page.

    A scan's invisible OCR words are included where the image shows text at their position.
    """
    points_to_page_fractions = pymupdf.Rect(display_list.rect).torect((0, 0, 1, 1))
    return [
        TextLine(
            Box.from_corners(*(round(edge, 4) for edge in pymupdf.Rect(line["bbox"]) * points_to_page_fractions)),
            "".join(char["c"] for char in get_chars(line)).encode(errors="replace").decode(),
            is_ocr_layer="is_ocr_layer" in line,
        )
        for line in extract_visible_lines(
            display_list, is_scan=compute_image_coverage(display_list) > MIN_SCAN_IMAGE_FRACTION
        )
    ]


def extract_raw_text(display_list: pymupdf.DisplayList) -> str:
    """Return all text in `display_list`, visible or not. It may include redacted text, so never write it out."""
    return str(_get_text_page(display_list).extractText())


def list_images(display_list: pymupdf.DisplayList) -> list[dict[str, Any]]:
    """Return the page's images as PyMuPDF's `extractIMGINFO` describes them: `bbox`, `width`, `height` and so on."""
    return list(_get_text_page(display_list, pymupdf.TEXT_PRESERVE_IMAGES).extractIMGINFO())


def _get_text_page(display_list: pymupdf.DisplayList, flags: int = 0) -> pymupdf.TextPage:
    return pymupdf.TextPage(display_list.get_textpage(flags | pymupdf.TEXT_MEDIABOX_CLIP))


def _get_line_rotation(line: dict[str, Any]) -> int | None:
    """Return the clockwise rotation that sets `line` upright.

    Returns None for a diagonal line, and for vertical writing (`wmode`), which runs down an upright page.
    """
    x_direction, y_direction = line["dir"]
    return None if line["wmode"] else ROTATION_BY_DIRECTION.get((round(x_direction), round(y_direction)))


def compute_image_coverage(display_list: pymupdf.DisplayList) -> float:
    """Return the total area of the page's images, divided by the page's area."""
    page_rect = pymupdf.Rect(display_list.rect)
    return float(sum(abs(page_rect & image["bbox"]) for image in list_images(display_list)) / abs(page_rect))
