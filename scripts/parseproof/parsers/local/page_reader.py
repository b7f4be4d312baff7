"""Run OCR and layout detection on an image, and write the result in the response format of Nemotron Parse."""

from statistics import median

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.hyphens import join_lines
from parseproof.ocr.images import Pixels, decode_image
from parseproof.ocr.layout import LayoutRegion, count_header_rows, detect_regions
from parseproof.ocr.lines import Line, Rect, get_row_texts, has_side_by_side_lines
from parseproof.ocr.reading_order import compute_reading_order, sort_page_regions
from parseproof.ocr.recognition import detect_lines, get_median_line_height, get_quad_bounds, recognize_lines
from parseproof.ocr.table_grid import fill_grid
from parseproof.parsers.nemotron.grammar import encode
from parseproof.parsers.nemotron.tabular import write_tabular

_SORT_RANK_BY_LABEL = {"Page-header": -1, "Page-footer": 1}  # all other labels have rank 0


def read_page(data: bytes, with_text: bool) -> str:
    """Parse the image `data`. Without `with_text`, skip text recognition, which takes most of the time."""
    image = decode_image(data)
    quads = detect_lines(image)  # the four corners of each line
    lines = recognize_lines(image, quads) if with_text else [Line(get_quad_bounds(quad)) for quad in quads]
    if not lines:
        return ""
    line_height = get_median_line_height(quads)
    regions = detect_regions(image, lines, line_height)
    labels, rects = [region.label for region in regions], [region.rect for region in regions]
    regions = [regions[index] for index in sort_page_regions(labels, rects, line_height, _SORT_RANK_BY_LABEL)]
    return encode(
        [
            Block(region.label, _get_region_box(region, image), _get_region_text(region) if with_text else "")
            for region in regions
        ]
    )


def _get_region_box(region: LayoutRegion, image: Pixels) -> Box:
    """Return the bounds of `region` and its lines, without the line detector's padding, as fractions of `image`."""
    height, width = image.shape[:2]
    rect = Rect.from_rects([region.rect, *(line.rect.inset(line.rect.height / 8) for line in region.lines)])
    return Box.from_corners(rect.left / width, rect.top / height, rect.right / width, rect.bottom / height)


def _get_region_text(region: LayoutRegion) -> str:
    """Return the text of `region`, which for a table is a LaTeX `tabular`."""
    if region.label == "Table":
        return write_tabular(fill_grid(region.lines, region.row_edges, region.column_edges, count_header_rows))
    if region.label in ("Picture", "Formula"):
        return "\n".join(get_row_texts(region.lines))
    # With `vocabulary=None`, `join_lines` removes a line-end hyphen before a lowercase letter, even in a compound.
    if has_side_by_side_lines(region.lines):  # layout detection merged several columns
        rects = [line.rect for line in region.lines]
        order = compute_reading_order(rects, median(rect.height for rect in rects))
        return join_lines((region.lines[index].text for index in order), vocabulary=None)
    return join_lines(get_row_texts(region.lines), vocabulary=None)
