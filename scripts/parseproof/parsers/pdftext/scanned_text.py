"""Extract a page image's content by OCR. This runs in a worker process, in the conda environment `local`.

A line counts as unread if it was detected, but the OCR returned too few characters for its length.
"""

from pathlib import Path

import cv2
import msgspec
import numpy as np
from msgspec.structs import replace

from parseproof.document.page import Kind
from parseproof.ocr.images import Pixels, decode_image
from parseproof.ocr.layout import LayoutRegion, detect_regions
from parseproof.ocr.lines import Line, Rect, get_overlap_area
from parseproof.ocr.recognition import detect_lines, get_median_line_height, get_quad_bounds, recognize_lines
from parseproof.parsers.pdftext.item_builder import build_items
from parseproof.parsers.pdftext.layout_items import PageExtraction
from parseproof.parsers.pdftext.styled_lines import Glyph, GlyphStyle, PageLines, StyledLine

_UNREAD_TEXT_ERROR = (
    "some text on the page could not be read: the OCR supports only printed Latin, Chinese and Japanese"
)
# A line's length is measured in multiples of its height. A line is unread if it has fewer characters than this per unit
# of length. Even Chinese, whose characters are square, has about one.
_MIN_CHARACTER_DENSITY = 0.6
_MIN_LINE_LENGTH = 2.5  # in line heights: about one word. A shorter line never counts as unread
_MAX_UNREAD_FRACTION = 0.3  # of the total length of the page's lines; above it, the page has an error
_MIN_ERROR_LINE_LENGTH = 8  # in line heights: a shorter unread line is saved as a picture, without an error
_MIN_STROKE_HEIGHT = 0.25  # of a line's height; leader dots and underscores are less tall


def read_image_text(path: str, extracted_character_count: int) -> str:
    """Return the `PageExtraction` of the image at `path`, as JSON.

    `extracted_character_count` is the number of characters already taken from the PDF's text layer. Those are
    masked in the image.
    """
    image = decode_image(Path(path).read_bytes())
    quads = detect_lines(image)  # the four corners of each line
    lines = recognize_lines(image, quads)
    character_counts = {line.rect: len(line.text.replace(" ", "")) for line in lines}
    length_by_rect = {
        rect: length
        for rect in map(get_quad_bounds, quads)
        if (length := _measure_line_length(image, rect)) >= _MIN_LINE_LENGTH
    }
    unread_rects = [
        rect
        for rect, length in length_by_rect.items()
        if character_counts.get(rect, 0) < _MIN_CHARACTER_DENSITY * length
    ]
    # The width of a character in the text layer is about half a line height.
    is_mostly_unread = sum(length_by_rect[rect] for rect in unread_rects) > _MAX_UNREAD_FRACTION * (
        sum(length_by_rect.values()) + extracted_character_count / 2
    )

    extraction = PageExtraction()
    discarded_rects = set(unread_rects)
    if lines := [
        line for line in lines if line.rect not in discarded_rects or (not is_mostly_unread and _has_alphanumeric(line))
    ]:
        regions = detect_regions(image, lines, get_median_line_height(quads))
        pictures = [region.rect for region in regions if region.label in (Kind.PICTURE, Kind.FORMULA)]
        unread_rects = [
            rect for rect in unread_rects if not any(get_overlap_area(rect, picture) for picture in pictures)
        ]
        if not is_mostly_unread:
            regions += [LayoutRegion(Kind.PICTURE.value, rect) for rect in unread_rects]
        page_lines = PageLines(image.shape[1], image.shape[0], {line: _build_styled_line(line) for line in lines})
        extraction.items = [replace(item, origin="ocr") for item in build_items(page_lines, regions)]
    if is_mostly_unread or any(length_by_rect[rect] >= _MIN_ERROR_LINE_LENGTH for rect in unread_rects):
        extraction.errors = [_UNREAD_TEXT_ERROR]
    return msgspec.json.encode(extraction).decode()


def _has_alphanumeric(line: Line) -> bool:
    """Return False for a line of an unsupported alphabet, of which the OCR returns only the punctuation."""
    return any(map(str.isalnum, line.text))


def _measure_line_length(image: Pixels, rect: Rect) -> float:
    """Return the length of the line in `rect`, in line heights, without its leader dots and underscores."""
    line_image = image[int(rect.top) : int(rect.bottom) + 1, int(rect.left) : int(rect.right) + 1].min(axis=2)
    if line_image.shape[0] > line_image.shape[1]:
        line_image = np.ascontiguousarray(line_image.T)
    height = len(line_image)
    _, is_light = cv2.threshold(line_image, 0, 1, cv2.THRESH_OTSU)
    is_foreground = is_light != (is_light.mean() > 0.5)  # most pixels are background
    has_stroke = is_foreground.sum(axis=0) > _MIN_STROKE_HEIGHT * height
    # Count the pixel columns within half a line height of a stroke, which includes the gaps between characters.
    return np.count_nonzero(np.convolve(has_stroke, np.ones(height), "same")) / height


def _build_styled_line(line: Line) -> StyledLine:
    """Give `line` a default style. Its glyphs are all at its center, so adjacent lines get a space between them."""
    rect, style = line.rect, GlyphStyle(size=0.8 * line.rect.height)  # an estimate of the font size
    glyphs = [Glyph(character, rect.center_x, rect.center_x, style) for character in line.text]
    return StyledLine(line, glyphs, rotation=0 if rect.height < 3 * rect.width else 90)
