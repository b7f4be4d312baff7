"""Remove hidden glyphs from a PDF page, because pymupdf4llm would extract them.

This runs in a worker process, in the conda environment named `local`.
"""

from collections import defaultdict
from ctypes import c_int
from itertools import product
from math import dist, floor
from typing import Any

import pymupdf
from pymupdf import mupdf

from parseproof.pages.text_layer import MIN_SCAN_IMAGE_FRACTION, compute_image_coverage
from parseproof.pages.visibility import RawChar, classify_glyphs, get_chars, has_advance

_MAX_OFFSET_POINTS = 0.05  # two glyph origins that are closer than this are the same position
_RASTER_PIXEL_COUNT = 4_000_000  # of the image that replaces a page whose hidden text cannot be removed


def remove_hidden_text(document: pymupdf.Document) -> pymupdf.Document:
    """Return the one-page `document`, or a copy that looks the same and contains no hidden glyph."""
    glyphs = _classify_page_glyphs(document[0])
    if not any("hidden" in glyph for glyph in glyphs):
        return document
    _filter_content(document[0], _GlyphFilter(document[0], glyphs))
    filtered = pymupdf.open(stream=document.tobytes())
    if not any("hidden" in glyph for glyph in _classify_page_glyphs(filtered[0])):
        return filtered
    # The filter does not reach all text, such as that in a PDF fill pattern or an annotation.
    # Replace the page with an image, which pymupdf4llm reads by OCR.
    raster, page = pymupdf.open(), filtered[0]
    zoom = (_RASTER_PIXEL_COUNT / abs(page.rect)) ** 0.5  # `abs` is the area
    pixmap = page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom))
    raster.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, pixmap=pixmap)
    return raster


def _classify_page_glyphs(page: pymupdf.Page) -> list[RawChar]:
    """Return PyMuPDF's dict for each glyph of `page`, except spaces. An invisible glyph has the key "hidden"."""
    display_list = page.get_displaylist()
    lines = classify_glyphs(display_list, is_scan=compute_image_coverage(display_list) > MIN_SCAN_IMAGE_FRACTION)
    # `has_advance` excludes combining marks, and the characters of a ligature after its first.
    return [char for line in lines for char in get_chars(line) if has_advance(char) and not char["c"].isspace()]


def _filter_content(page: pymupdf.Page, glyph_filter: _GlyphFilter) -> None:
    factory, options = _FilterFactory(glyph_filter), mupdf.PdfFilterOptions()
    options.recurse = options.instance_forms = 1  # also filter nested content, with a copy for each use of an XObject
    options.add_factory(factory.internal())
    pdf_page = mupdf.pdf_page_from_fz_page(page.this)
    mupdf.pdf_filter_page_contents(pdf_page.doc(), pdf_page, options)


class _GlyphFilter(mupdf.PdfSanitizeFilterOptions2):  # type: ignore[misc]
    """Remove the hidden `glyphs` from a content stream. They are matched by origin, and then by stream order."""

    def __init__(self, page: pymupdf.Page, glyphs: list[RawChar]) -> None:
        super().__init__()
        self.use_virtual_text_filter()
        self._pdf_to_page_matrix = mupdf.FzMatrix()
        mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), self._pdf_to_page_matrix)
        self._glyphs_by_grid_cell: dict[tuple[int, int], list[RawChar]] = defaultdict(list)  # cells of 1 point
        for index, glyph in enumerate(glyphs):
            self._glyphs_by_grid_cell[floor(glyph["origin"][0]), floor(glyph["origin"][1])].append(
                glyph | {"index": index}
            )

    def text_filter(
        self, _context: Any, code_points: Any, _count: int, text_matrix: Any, current_transform: Any, *_: Any
    ) -> int:
        """Return 1 to remove the glyph, or 0 to keep it. MuPDF calls this for each glyph of the content stream."""
        if chr(max(0, c_int.from_address(int(code_points)).value)).isspace():  # `code_points` is a C array
            return 0
        origin = mupdf.FzPoint(text_matrix.e, text_matrix.f)  # the matrix's translation
        point = origin.fz_transform_point(mupdf.FzMatrix(current_transform))
        point = point.fz_transform_point(self._pdf_to_page_matrix)
        columns, rows = (
            {floor(coordinate - _MAX_OFFSET_POINTS), floor(coordinate + _MAX_OFFSET_POINTS)}
            for coordinate in (point.x, point.y)
        )
        nearby = (glyph for cell in product(columns, rows) for glyph in self._glyphs_by_grid_cell.get(cell, ()))
        matches = [glyph for glyph in nearby if dist(glyph["origin"], (point.x, point.y)) < _MAX_OFFSET_POINTS]
        if not matches:
            return 0
        glyph = min(matches, key=lambda glyph: ("is_matched" in glyph, glyph["index"]))
        glyph["is_matched"] = True
        return int("hidden" in glyph)


class _FilterFactory(mupdf.PdfFilterFactory2):  # type: ignore[misc]
    """Give MuPDF a content stream filter that uses `glyph_filter`."""

    def __init__(self, glyph_filter: _GlyphFilter) -> None:
        super().__init__()
        self.use_virtual_filter()
        self._glyph_filter = glyph_filter

    def filter(self, _context: Any, *arguments: Any) -> Any:
        # Forward MuPDF's arguments, but replace the last one, which is the filter's options.
        return mupdf.ll_pdf_new_sanitize_filter(*arguments[:5], self._glyph_filter.internal())
