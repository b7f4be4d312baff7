"""Group text lines into classified regions with PyMuPDF's layout model.

The model reads only PDF pages, so an image and its lines are first written to a temporary PDF page.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np
import onnxruntime
import pymupdf
from pymupdf._table_headers import find_header_region

from parseproof.ocr.images import Pixels, resize_image
from parseproof.ocr.lines import Line, Rect

# The model was trained on standard page and font sizes, so the image is scaled and padded to match them.
TARGET_LINE_HEIGHT_POINTS = 12
POINTS_PER_PIXEL = 72 / 150  # at 150 DPI
MAX_PAGE_SIDE_POINTS = 2000
LETTER_SIZE_POINTS = (612, 792)
# The model classifies a photographed or yellowed page as a picture.
# A picture whose text covers more than this fraction of the image is relabelled as text.
MAX_PICTURE_TEXT_FRACTION = 0.15
_INVISIBLE_RENDER_MODE = 3


@dataclass
class LayoutRegion:
    """A part of a page, such as a paragraph or a table, with its class and its lines of text."""

    label: str  # a value of `document.page.Kind`
    rect: Rect
    lines: list[Line] = field(default_factory=list)
    row_edges: list[float] = field(default_factory=list)  # of a table: the y coordinates between its rows
    column_edges: list[float] = field(default_factory=list)  # of a table: the x coordinates between its columns


def assign_lines(groups: list[dict[str, Any]], lines: list[Line], to_image: pymupdf.Matrix) -> list[LayoutRegion]:
    """Convert the layout model's `groups` to regions, and distribute `lines` among them.

    A line goes to the group whose text boxes cover most of it, or else to the picture that contains it, or else to a
    new region. `to_image` maps the model's coordinates to those of `lines`.
    """
    regions = [_build_region(group, to_image) for group in groups]
    # (region, box, weight). A group without text boxes is a picture, and its low weight makes text take precedence.
    candidates = [
        (region, pymupdf.Rect(box) * to_image, 1.0 if group["bboxes"] else 0.1)
        for region, group in zip(regions, groups, strict=True)
        for box in group["bboxes"] or [group["group_bbox"]]
    ]
    # Without these annotations, mypy spends over a minute on NumPy's overloads.
    boxes: Any = np.array([tuple(box) for _, box, _ in candidates]).reshape(-1, 4)
    weights: Any = np.array([weight for _, _, weight in candidates])
    for line in lines:
        overlap_sizes: Any = np.minimum(boxes[:, 2:], line.rect[2:]) - np.maximum(boxes[:, :2], line.rect[:2])
        overlaps = overlap_sizes.clip(0).prod(axis=1) * weights
        if overlaps.any():
            region = candidates[overlaps.argmax()][0]
            region.lines.append(line)
        else:
            regions.append(LayoutRegion("Text", line.rect, [line]))
    text_regions = [region for region in regions if region.lines]
    return text_regions + [
        region for region in regions if not region.lines and _is_picture_without_text(region, text_regions)
    ]


def _is_picture_without_text(region: LayoutRegion, text_regions: list[LayoutRegion]) -> bool:
    """Return whether `region` is a picture that overlaps no text. The model often classifies shading as a picture."""
    rect = pymupdf.Rect(region.rect)
    return region.label == "Picture" and not any(rect.intersects(other.rect) for other in text_regions)


def _build_region(group: dict[str, Any], to_image: pymupdf.Matrix) -> LayoutRegion:
    rect = Rect(*pymupdf.Rect(group["group_bbox"]) * to_image)
    region = LayoutRegion(group["class_name"].capitalize(), rect)  # capitalized, the classes are values of `Kind`
    if grid := group.get("table_grid"):
        region.row_edges = [rect.top + y * to_image.d for y in grid.h_lines]  # `d` is the vertical scale
        region.column_edges = [rect.left + x * to_image.a for x in grid.v_lines]  # `a` is the horizontal scale
    return region


def count_header_rows(rows: list[list[str]]) -> int:
    """Return PyMuPDF's estimate of the number of header rows, from the cell texts in `rows`."""
    return int(find_header_region(rows).top_header_rows)


@cache
def load_layout_model(feature_set: str, *input_types: str) -> Any:
    """Load PyMuPDF's layout model on one thread.

    The values are PyMuPDF's names. `feature_set` is "rf", or "imf+rf" to add image features. `input_types` selects the
    boxes to classify: "text" for the text layer's, and "post-seg-image" for pictures without text.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The library has no setting for threads, and would start one for each core of the machine.
    with patch.object(onnxruntime, "SessionOptions", lambda: options):
        pymupdf._get_layout = lambda *_, **__: None  # otherwise the import loads a second model
        from pymupdf.layout.onnx.BoxRFDGNN import BoxRFDGNN

        return BoxRFDGNN(feature_set_name=feature_set, input_type=input_types)


def detect_regions(image: Pixels, lines: list[Line], line_height: float) -> list[LayoutRegion]:
    """Group `lines` of `image` into classified regions, each line into exactly one. `line_height` is in pixels."""
    height, width = image.shape[:2]
    long_side = max(width, height)
    min_scale = min(POINTS_PER_PIXEL, LETTER_SIZE_POINTS[1] / long_side)  # a large font alone does not shrink the page
    scale = min(max(TARGET_LINE_HEIGHT_POINTS / line_height, min_scale), MAX_PAGE_SIDE_POINTS / long_side)
    image_rect = pymupdf.Rect(0, 0, max(1, round(width * scale)), max(1, round(height * scale)))
    page_rect = pymupdf.Rect(image_rect)
    # Center a small image, such as a crop, on a page of at least Letter size.
    if image_rect.get_area() < LETTER_SIZE_POINTS[0] * LETTER_SIZE_POINTS[1] / 2:
        page_rect |= (0, 0, *LETTER_SIZE_POINTS)
        left, top = (page_rect.width - image_rect.width) // 2, (page_rect.height - image_rect.height) // 2
        image_rect += (left, top, left, top)
    to_page = pymupdf.Rect(0, 0, width, height).torect(image_rect)

    with pymupdf.open() as document:
        page = document.new_page(width=page_rect.width, height=page_rect.height)
        scaled = resize_image(image, image_rect.width, image_rect.height)[:, :, ::-1]  # BGR to RGB
        scaled_height, scaled_width = scaled.shape[:2]
        has_alpha = False  # `Pixmap` takes no keyword arguments
        pixmap = pymupdf.Pixmap(pymupdf.csRGB, scaled_width, scaled_height, scaled.tobytes(), has_alpha)
        page.insert_image(image_rect, pixmap=pixmap)
        _insert_invisible_text(page, lines, to_page)
        groups = load_layout_model("imf+rf", "text", "post-seg-image").predict(page, return_raw=True)
    regions = assign_lines(groups, lines, ~to_page)
    for region in regions:
        text_area = sum(line.rect.width * line.rect.height for line in region.lines)
        if region.label == "Picture" and text_area > MAX_PICTURE_TEXT_FRACTION * width * height:
            region.label = "Text"
    return regions


def _insert_invisible_text(page: pymupdf.Page, lines: list[Line], to_page: pymupdf.Matrix) -> None:
    """Add `lines` to `page` as a text layer.

    The model uses only each character's type, such as letter or digit, so `x` can replace a non-ASCII character.
    """
    shape = page.new_shape()
    for line in lines:
        rect = pymupdf.Rect(line.rect) * to_page
        is_horizontal = rect.height < 3 * rect.width
        length, thickness = (rect.width, rect.height) if is_horizontal else (rect.height, rect.width)
        # A line that was detected but not recognized gets placeholder text of about its length.
        filler = "Text " * round(length / thickness / 2) or "1"
        text = re.sub("[^ -~]", "x", re.sub("[•●▪■◦]", "*", line.text)) or filler.strip()
        # Fit the text to the line's box. In units of `thickness`, the font size is 0.8 and the baseline is inset 0.28.
        font_size = 0.8 * thickness
        margin = min(0.15 * thickness, length / 4)
        stretch = (length - 2 * margin) / pymupdf.get_text_length(text, fontsize=font_size)
        start = rect.bl + (margin, -0.28 * thickness) if is_horizontal else rect.br - (0.28 * thickness, margin)  # noqa: RUF005
        morph = pymupdf.Matrix(stretch, 1) if is_horizontal else pymupdf.Matrix(1, stretch)
        shape.insert_text(
            start,
            text,
            fontsize=font_size,
            rotate=0 if is_horizontal else 90,
            morph=(start, morph),
            render_mode=_INVISIBLE_RENDER_MODE,
        )
    shape.commit()
