"""Render the pages of a PDF file, and extract them as one-page PDFs.

A scanned page with small text can be rendered at the scan's own resolution instead of the requested one.
"""

import math
import os
import re
from pathlib import Path
from statistics import median

import pymupdf
from msgspec.structs import replace
from PIL import Image, ImageOps

from parseproof.errors import UserError
from parseproof.formats.documents import Bookmark, PageFrame, UnrenderedContent
from parseproof.formats.pages import PrunedPdf, Rendering
from parseproof.pages.engines import RenderResult, render_with_mupdf, render_with_pdfium, render_with_poppler
from parseproof.pages.forms import draw_buttons, drop_hidden_fields, get_button_states, redraw_values
from parseproof.pages.pruning import prune_page_copy
from parseproof.pages.sizes import POINTS_PER_INCH, compute_page_zoom
from parseproof.pages.text_layer import MIN_SCAN_IMAGE_FRACTION, compute_image_coverage, list_images
from parseproof.pages.unrendered import find_unrendered_in_document, find_unrendered_on_page, is_data_loss_warning
from parseproof.storage.hashes import hash_bytes

_EOF_MARKER_SEARCH_BYTES = 4096
_MAX_SCAN_PIXELS = 16_000_000  # the default limit for a scan at its own resolution
# If images cover more than this fraction of a page, `find_damage` renders it at this size to test that they decode.
_MIN_PROBED_IMAGE_FRACTION, _PROBE_SIDE_PIXELS = 0.1, 100
_PROBE_ZOOM_DIVISOR = 8  # for an engine other than MuPDF, `render_page` runs that test at its zoom divided by this

pymupdf.TOOLS.mupdf_display_errors(False)  # MuPDF would print the errors that it recovers from

# Scanners default to at most 300 DPI, so a higher resolution indicates that the page has fine detail.
_MAX_ORDINARY_SCAN_DPI = 330
# A scan's resolution is used only if it exceeds the requested one by this factor.
_MIN_SCAN_DPI_RATIO = 1.25
# The height of a 7-point line at 150 DPI, as `_has_small_text` measures it. Smaller lines are misread.
_MIN_LEGIBLE_LINE_PIXELS = 8
_BLACK_PIXEL_RUN = re.compile(rb"\x00{3,}")
_MAX_MEASURED_PIXELS = 16_000_000  # the line height of a larger page is not measured
_BLUR_WIDTH_PIXELS = 16  # merges the letters of a line into one dark band
_DARK_LEVEL_THRESHOLD = 176  # of 255


class PdfFile:
    """An open PDF. `ImageDocument` has the same interface for image files. Page numbers start at 1."""

    suffix = ".pdf"

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            try:
                # Open by file descriptor, because MuPDF accepts only UTF-8 file names.
                self._document = pymupdf.open(f"/proc/self/fd/{file.fileno()}", filetype="pdf")
            except pymupdf.FileDataError as error:
                if "encryption handler" in str(error.__cause__):
                    raise UserError(
                        "the PDF is encrypted with a certificate or a plug-in; save an unencrypted copy"
                    ) from error
                raise UserError("the PDF is corrupt and cannot be repaired; get another copy") from error
            file.seek(max(0, file.seek(0, os.SEEK_END) - _EOF_MARKER_SEARCH_BYTES))
            self._is_truncated = self._document.is_repaired and b"%%EOF" not in file.read()
        if self._document.needs_pass:
            raise UserError("the PDF needs a password; save a copy without one")
        self.page_count: int = self._document.page_count
        self._form_issues: dict[int, list[UnrenderedContent]] = {}  # by page number, once its form values are redrawn

    def find_unrendered_content(self) -> list[UnrenderedContent]:
        """Return the document's content that no rendered page shows, such as attachments.

        An item with `is_data_loss` is content that should be converted, so that its omission is reported as a failure.
        """
        truncation = UnrenderedContent(
            "the PDF is truncated, so parts of it may be missing; get another copy", is_data_loss=True
        )
        return [*([truncation] if self._is_truncated else []), *find_unrendered_in_document(self._document)]

    def read_bookmarks(self) -> list[Bookmark]:
        try:
            entries = self._document.get_toc()
        except RuntimeError, pymupdf.mupdf.FzErrorBase:  # a damaged outline must not fail the document
            return []
        return [Bookmark(level, title.encode(errors="replace").decode(), page) for level, title, page in entries]

    def reveal_form_values(self, page_number: int) -> list[UnrenderedContent]:
        """Make later renderings of the page show all form values, and return its content that remains unrendered."""
        if page_number not in self._form_issues:
            self._form_issues[page_number] = redraw_values(self._document, page_number)
        return [*self._form_issues[page_number], *find_unrendered_on_page(self._document, page_number)]

    def get_page_frame(self, page_number: int) -> PageFrame:
        """Return the page's displayed width and height, in points."""
        box = self._document[page_number - 1].rect
        return PageFrame(width=round(box.width, 2), height=round(box.height, 2), unit="pt")

    def find_damage(self, page_number: int) -> str | None:
        """Return MuPDF's warning if part of the page cannot be decoded, or None.

        This is for a parser that receives the PDF itself, so that `render_page` is not called.
        """
        pymupdf.TOOLS.reset_mupdf_warnings()
        page = self._document[page_number - 1]
        display_list = page.get_displaylist()
        if compute_image_coverage(display_list) > _MIN_PROBED_IMAGE_FRACTION:
            render_with_mupdf(display_list, _PROBE_SIDE_PIXELS / max(page.rect.width, page.rect.height))
        return _read_damage_warning()

    def render_page(self, page_number: int, rendering: Rendering) -> RenderResult:
        """Render the page. With `rendering.fine_scans`, a detailed scan keeps its own, higher resolution."""
        pymupdf.TOOLS.reset_mupdf_warnings()
        page = self._document[page_number - 1]
        display_list = page.get_displaylist()
        zoom = compute_page_zoom(page.rect.width, page.rect.height, rendering)
        # `zoom.factor` is in pixels per point. `zoom.scale` is below 1 if a size limit has already reduced it.
        if rendering.fine_scans and not rendering.longest_side and zoom.scale == 1:
            default_dpi = zoom.factor * POINTS_PER_INCH
            if (dpi := choose_scan_dpi(display_list, default_dpi)) > default_dpi:
                max_pixels = rendering.max_pixels or _MAX_SCAN_PIXELS
                # `multiple=1` applies `max_pixels` to the zoom, instead of resizing the image after rendering.
                scan_rendering = replace(rendering, dpi=dpi, max_pixels=max_pixels, oversize_dpi=None, multiple=1)
                zoom = max(zoom, compute_page_zoom(page.rect.width, page.rect.height, scan_rendering))
        if rendering.engine == "mupdf":
            image = render_with_mupdf(display_list, zoom.factor)
        else:
            render_with_mupdf(display_list, zoom.factor / _PROBE_ZOOM_DIVISOR)  # only MuPDF reports missing content
            render_with_engine = render_with_pdfium if rendering.engine == "pdfium" else render_with_poppler
            image = render_with_engine(self._path, page_number, zoom.factor)
        return RenderResult(image, zoom.scale, display_list, _read_damage_warning(image))

    def extract_page(self, page_number: int) -> tuple[bytes, str]:
        """Return a PDF that contains this page and no content of other pages, and its file suffix."""
        return prune_page_copy(self._copy_page(page_number)), self.suffix

    def flatten_form(self, page_number: int) -> tuple[bytes, str] | None:
        """Return a one-page PDF with the page's form values as text, and its suffix, or None if it has no fields.

        Most parsing libraries ignore form fields.
        """
        if not self._document[page_number - 1].first_widget:
            return None
        with pymupdf.open(stream=self._copy_page(page_number)) as page_copy:
            drop_hidden_fields(page_copy[0])  # `bake` would draw them as page content
            buttons = get_button_states(page_copy[0])
            page_copy.bake(annots=False)
            flattened = page_copy.tobytes(garbage=1, no_new_id=True)
        if not buttons:
            return prune_page_copy(flattened), self.suffix
        with pymupdf.open(stream=flattened) as redrawn:
            draw_buttons(redrawn[0], buttons)
            data = PrunedPdf(prune_page_copy(redrawn.tobytes(garbage=1, no_new_id=True)))
        data.unpruned_sha256 = hash_bytes(flattened)  # release 0.3 cached responses under this digest
        return data, self.suffix

    def _copy_page(self, page_number: int) -> bytes:
        """Return a one-page PDF that may still contain resources of other pages.

        Its bytes are hashed into cache keys, so they must not change.
        """
        with pymupdf.open() as copy:
            copy.insert_pdf(self._document, from_page=page_number - 1, to_page=page_number - 1, final=False)
            _copy_optional_content(self._document, copy)
            return bytes(copy.tobytes(garbage=1, no_new_id=True))


def _read_damage_warning(image: Image.Image | None = None) -> str | None:
    """Return MuPDF's first warning that implies missing content. MuPDF skips what it cannot read.

    If `image` has a single color, every warning counts except those about fonts.
    """
    warnings: list[str] = pymupdf.TOOLS.mupdf_warnings().splitlines()
    errors = [line for line in warnings if is_data_loss_warning(line)]
    if errors:
        pymupdf.TOOLS.store_shrink(100)  # free 100% of MuPDF's cache: a cached damaged image gives no warning
    elif warnings and image and image.getcolors(maxcolors=1):
        errors = [line for line in warnings if "font" not in line and not line.startswith("... repeated")]
    return errors[0] if errors else None


def _copy_optional_content(source: pymupdf.Document, target: pymupdf.Document) -> None:
    """Copy the optional content (layer) settings, without which `target` would show the disabled layers."""
    mupdf, key_path = pymupdf.mupdf, "Root/OCProperties"
    source_trailer, target_trailer = (
        mupdf.pdf_trailer(mupdf.pdf_specifics(document.this)) for document in (source, target)
    )
    if mupdf.pdf_is_dict(layers := mupdf.pdf_dict_getp(source_trailer, key_path)):
        [graft_map] = target.Graftmaps.values()
        mupdf.pdf_dict_putp(target_trailer, key_path, mupdf.pdf_graft_mapped_object(graft_map.this, layers))


def choose_scan_dpi(display_list: pymupdf.DisplayList, default_dpi: float) -> float:
    """Return the scan's resolution if the page is a scan with high resolution or small text, or else `default_dpi`."""
    page_rect = pymupdf.Rect(display_list.rect)
    scan_dpis_and_areas = [
        (dpi, abs(page_rect & image["bbox"]))
        for image in list_images(display_list)
        if (dpi := _compute_image_dpi(image["width"] * image["height"], image["transform"]))
        > default_dpi * _MIN_SCAN_DPI_RATIO
    ]
    if sum(area for _, area in scan_dpis_and_areas) <= MIN_SCAN_IMAGE_FRACTION * abs(page_rect):
        return default_dpi
    # A scan may consist of strips, or of a high-resolution image of the text over a low-resolution background.
    max_area = max(area for _, area in scan_dpis_and_areas)
    scan_dpi = max(dpi for dpi, area in scan_dpis_and_areas if area > max_area / 2)
    is_measurable = abs(page_rect) * (default_dpi / POINTS_PER_INCH) ** 2 < _MAX_MEASURED_PIXELS
    if scan_dpi > _MAX_ORDINARY_SCAN_DPI or (
        is_measurable and _has_small_text(render_with_mupdf(display_list, default_dpi / POINTS_PER_INCH))
    ):
        return scan_dpi
    return default_dpi


def _compute_image_dpi(pixel_count: int, transform: tuple[float, ...]) -> float:
    """Return the resolution of an image of `pixel_count` pixels that the matrix `transform` places on the page."""
    a, b, c, d, *_ = transform
    area = abs(a * d - b * c)  # the determinant, in square points
    return round(math.sqrt(pixel_count / area) * POINTS_PER_INCH) if area else 0


def _has_small_text(image: Image.Image) -> bool:
    """Return whether the median line height in `image` is below `_MIN_LEGIBLE_LINE_PIXELS`.

    Line heights are measured as the runs of dark pixels in each column of the horizontally blurred image.
    """
    bands = ImageOps.autocontrast(image.convert("L").reduce((_BLUR_WIDTH_PIXELS, 1)), cutoff=1)
    columns = bands.point(lambda level: 0 if level < _DARK_LEVEL_THRESHOLD else 255).transpose(
        Image.Transpose.TRANSPOSE
    )
    heights = [len(line) for line in _BLACK_PIXEL_RUN.findall(columns.tobytes())]
    return bool(heights) and median(heights) < _MIN_LEGIBLE_LINE_PIXELS
