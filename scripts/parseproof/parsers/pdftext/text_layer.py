"""Extract a PDF page's content from its text layer. This runs in a worker, in the conda environment `local`.

In a rendering of the page, "ink" is the pixels that look like glyphs, and a "drawing" is a connected shape outside the
text layer's lines.
"""

from collections.abc import Sequence

import msgspec
import pymupdf

from parseproof.document.page import Kind
from parseproof.ocr.layout import LayoutRegion, assign_lines, load_layout_model
from parseproof.ocr.lines import Line, Rect, get_overlap_area
from parseproof.pages.forms import flatten_annotations
from parseproof.pages.visible_lines import extract_visible_lines
from parseproof.parsers.pdftext.check_boxes import insert_check_boxes
from parseproof.parsers.pdftext.drawn_rules import insert_underscores, mark_strikethrough
from parseproof.parsers.pdftext.item_builder import build_items
from parseproof.parsers.pdftext.layout_items import PageExtraction
from parseproof.parsers.pdftext.region_corrections import merge_stray_cells, pair_form_fields
from parseproof.parsers.pdftext.styled_lines import PageLines, StyledLine, build_styled_lines, get_dominant_rotation
from parseproof.parsers.pdftext.text_validation import (
    MAX_GARBLED_FRACTION,
    InkMap,
    get_garbled_fraction,
    is_better_read_by_ocr,
)
from parseproof.parsers.pdftext.vertical_text import build_vertical_items, find_vertical_columns

# OCR runs if the ink outside the text layer exceeds both this ratio to the ink inside it and this pixel count.
_MAX_UNEXTRACTED_RATIO, _MIN_INK_PIXELS = 0.75, 200
# A page above either limit skips the layout model, whose time and memory are superlinear in line count and page size.
_MAX_LINE_COUNT, _MAX_SIDE_POINTS = 4000, 3000
_MAX_DRAWING_TEXT_FRACTION = 0.15  # of a drawing's area; with more text over it, it is a border or a background
_MIN_IMAGE_POINTS = 8  # an embedded image's shorter side must be this long for it to become a picture
_MIN_OCR_IMAGE_POINTS = 48  # and this long for it to trigger OCR
_MIN_IMAGE_INK_PIXELS = 50  # outside text and drawings, for an embedded image to become a picture
_MAX_IMAGE_COUNT = 100  # only this many of a page's largest embedded images are examined
_UNMAPPED_FONT_ERROR = "some fonts on the page have no Unicode mapping, and the OCR does not support its script"

_MIN_WATERMARK_HEIGHT_FRACTION = 1 / 8  # of the page's height
_MIN_DROP_CAPITAL_HEIGHT_RATIO = 1.8  # to the height of a line beside it
_MAX_SHORT_LINE_LENGTH = 10  # in characters; a large letter beside such short lines is not a drop capital

pymupdf.TOOLS.mupdf_display_errors(False)


def read_text_layer(path: str) -> str:
    """Return the `PageExtraction` of the one-page PDF at `path`, as JSON."""
    with pymupdf.open(path) as document:
        flatten_annotations(document)
        return msgspec.json.encode(_read_page(document[0])).decode()


def _read_page(page: pymupdf.Page) -> PageExtraction:
    _rotate_content(page, page.rotation)
    raw_lines = extract_visible_lines(page.get_displaylist())
    if rotation := get_dominant_rotation(raw_lines):
        _rotate_content(page, rotation)
        raw_lines = extract_visible_lines(page.get_displaylist())
    lines = build_styled_lines(page, raw_lines)
    garbled_fraction = get_garbled_fraction(lines)
    if not lines or is_better_read_by_ocr(lines, garbled_fraction):
        return PageExtraction(extracted_boxes=[])  # requests OCR of the whole page

    ink, vector_paths = InkMap(page), page.get_cdrawings()
    lines = insert_check_boxes(page, vector_paths, mark_strikethrough(vector_paths, lines))
    rects = [styled_line.line.rect for styled_line in lines]
    inside_count, outside_count = ink.count_ink_inside_and_outside(rects)
    drawings = ink.find_drawings(rects)
    images = _find_images_outside_drawings(page, ink, rects, drawings)
    if columns_and_other_lines := find_vertical_columns(lines):
        page_lines = PageLines(
            page.rect.width, page.rect.height, {styled_line.line: styled_line for styled_line in lines}
        )
        items = build_vertical_items(page_lines, *columns_and_other_lines)
    else:
        corrected_lines = _merge_drop_capitals(insert_underscores(vector_paths, lines))
        page_lines = PageLines(
            page.rect.width, page.rect.height, {styled_line.line: styled_line for styled_line in corrected_lines}
        )
        items = build_items(page_lines, _add_drawings(_detect_regions(page, page_lines), [*drawings, *images]))
    has_text_image = any(
        min(image.width, image.height) >= _MIN_OCR_IMAGE_POINTS and ink.count_ink_pixels(image, rects) > _MIN_INK_PIXELS
        for image in images
    )
    needs_ocr = has_text_image or outside_count > max(_MIN_INK_PIXELS, _MAX_UNEXTRACTED_RATIO * inside_count)
    # Unless this is None, OCR reads the page outside these boxes. A slanted line (`rotation` is None) gets no box.
    extracted_boxes = (
        [page_lines.normalize_rect(styled_line.line.rect) for styled_line in lines if styled_line.rotation is not None]
        if needs_ocr
        else None
    )
    errors = [_UNMAPPED_FONT_ERROR] * (garbled_fraction > MAX_GARBLED_FRACTION)
    return PageExtraction(items, rotation, errors, extracted_boxes)


def _rotate_content(page: pymupdf.Page, rotation: int) -> None:
    """Rotate the content of `page`, because the layout model ignores the page's `/Rotate` entry."""
    if rotation:
        page.set_rotation(0)
        page.set_mediabox(page.rect * ~page.transformation_matrix)  # otherwise, cropped content would reappear
        page.set_rotation(rotation)
        page.remove_rotation()


def _detect_regions(page: pymupdf.Page, page_lines: PageLines) -> list[LayoutRegion]:
    """Run the layout model. Large slanted lines are watermarks, which would merge regions: label them as headers."""
    watermarks = [
        line
        for line, styled_line in page_lines.styled_lines.items()
        if styled_line.rotation is None and line.rect.height > _MIN_WATERMARK_HEIGHT_FRACTION * page_lines.height
    ]
    lines = [line for line in page_lines.styled_lines if line not in watermarks]
    if len(lines) > _MAX_LINE_COUNT or max(page_lines.width, page_lines.height) > _MAX_SIDE_POINTS:
        regions = [LayoutRegion(Kind.TEXT.value, Rect(0, 0, page_lines.width, page_lines.height), lines)]
    else:
        # "rf" is the feature set without image features. The model then takes under half the time, at similar accuracy.
        groups = load_layout_model("rf", "text").predict(page, return_raw=True)
        regions = pair_form_fields(merge_stray_cells(assign_lines(groups, lines, to_image=pymupdf.Identity)))
    return regions + [LayoutRegion(Kind.PAGE_HEADER.value, line.rect, [line]) for line in watermarks]


def _find_images_outside_drawings(
    page: pymupdf.Page, ink: InkMap, lines: Sequence[Rect], drawings: Sequence[Rect]
) -> list[Rect]:
    """Return the embedded images that have visible content but are not covered by `drawings`.

    A drawing is a connected shape, so an image with scattered content, such as a screenshot of text, has no drawing.
    """
    rects = {Rect(*(page.rect & image["bbox"])) for image in page.get_image_info()}
    rects = {rect for rect in rects if min(rect.width, rect.height) >= _MIN_IMAGE_POINTS}
    covered_rects = [*lines, *drawings]
    return [
        rect
        for rect in sorted(rects, key=lambda rect: (-rect.width * rect.height, rect))[:_MAX_IMAGE_COUNT]
        if 2 * sum(get_overlap_area(rect, drawing) for drawing in drawings) < rect.width * rect.height
        and ink.count_ink_pixels(rect, covered_rects) >= _MIN_IMAGE_INK_PIXELS
    ]


def _add_drawings(regions: list[LayoutRegion], drawings: Sequence[Rect]) -> list[LayoutRegion]:
    """Add `drawings` as picture regions. The layout model uses only text, so it misses textless pictures."""
    pictures = [region for region in regions if region.label == Kind.PICTURE]
    other_regions = [region for region in regions if region.label != Kind.PICTURE]
    for drawing in drawings:
        text_area = sum(get_overlap_area(drawing, region.rect) for region in other_regions)
        if text_area > _MAX_DRAWING_TEXT_FRACTION * drawing.width * drawing.height:
            continue
        overlapping = [picture for picture in pictures if get_overlap_area(drawing, picture.rect)]
        bounds = Rect.from_rects([drawing, *(picture.rect for picture in overlapping)])
        pictures = [picture for picture in pictures if picture not in overlapping]
        pictures.append(
            LayoutRegion(Kind.PICTURE.value, bounds, [line for picture in overlapping for line in picture.lines])
        )
    return other_regions + pictures


def _merge_drop_capitals(lines: list[StyledLine]) -> list[StyledLine]:
    """Prepend each drop capital to the first of the lines beside it."""
    lines = list(lines)
    for capital in [
        styled_line for styled_line in lines if len(styled_line.line.text) == 1 and styled_line.line.text.isupper()
    ]:
        rect = capital.line.rect
        adjacent_lines = [
            styled_line
            for styled_line in lines
            if styled_line.line.centers  # only a horizontal line has character centers
            and abs(styled_line.line.rect.left - rect.right)
            < styled_line.line.rect.height
            < rect.height / _MIN_DROP_CAPITAL_HEIGHT_RATIO
            and rect.top < styled_line.line.rect.center_y < rect.bottom
            and len(styled_line.line.text) > _MAX_SHORT_LINE_LENGTH
        ]
        if len(adjacent_lines) > 1:
            first = min(adjacent_lines, key=lambda styled_line: styled_line.line.rect.top)
            initial = capital.glyphs[0]._replace(style=first.glyphs[0].style)
            line = Line(first.line.rect, initial.character + first.line.text, (rect.center_x, *first.line.centers))
            lines[lines.index(first)] = first._replace(line=line, glyphs=[initial, *first.glyphs])
            lines.remove(capital)
    return lines
