"""Render image files, such as scans and photographs, and split very tall ones into horizontal strips."""

import io
from array import array
from contextlib import nullcontext
from pathlib import Path

import pymupdf
from PIL import ExifTags, Image, ImageFilter, UnidentifiedImageError

from parseproof.formats.documents import Bookmark, PageFrame, UnrenderedContent
from parseproof.formats.pages import Rendering
from parseproof.pages.engines import RenderResult, render_with_mupdf
from parseproof.pages.images import convert_to_rgb
from parseproof.pages.sizes import compute_image_zoom, compute_page_zoom

_SUFFIX_BY_FORMAT = {
    "JPEG": ".jpg",
    "PNG": ".png",
    "TIFF": ".tif",
    "WEBP": ".webp",
    "HEIF": ".heic",
    "AVIF": ".avif",
    "GIF": ".gif",
    "BMP": ".bmp",
    "JPEG2000": ".jp2",
    "PPM": ".ppm",
}
# TIFF's NewSubfileType tag, and its bits that mark a frame as a thumbnail or a transparency mask instead of a page.
_TIFF_SUBFILE_TYPE_TAG, _PREVIEW_OR_MASK_BITS = 254, 0b101
_TRANSPOSE_BY_EXIF_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TRANSPOSING_ORIENTATIONS = (5, 6, 7, 8)  # these swap the width and height

# An image is split if it exceeds both limits. Aspect ratios are height divided by width.
_MAX_UNSPLIT_ASPECT_RATIO, _MAX_UNSPLIT_HEIGHT_PIXELS = 4, 4000
_STRIP_ASPECT_RATIO, _MIN_STRIP_HEIGHT_PIXELS = 1.4, 1000
_MAX_BOUNDARY_SHIFT = 0.25  # how far a strip boundary may move to a gap in the text, in strip heights
_GAP_RADIUS_ROWS = 3  # a boundary is chosen by the content of this many pixel rows on either side


class ImageDocument:
    """An open image file, with the same interface as `PdfFile`. Page numbers start at 1.

    Only TIFF and HEIF files have several pages: the extra frames of other formats are animation or depth maps. An image
    has no attachments, bookmarks or form fields, so the methods for those return nothing.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cached_page: tuple[int, Image.Image] | None = None
        self._image = _open_image(path)
        frame_count = getattr(self._image, "n_frames", 1) if self._image.format in ("TIFF", "HEIF") else 1
        self._frames = [frame for frame in range(frame_count) if self._is_page(frame)] or [0]
        self.page_count = len(self._frames)
        # ".jpg" is for the one unlisted format: Pillow reports a camera's multi-picture JPEG as "MPO".
        self.suffix = _SUFFIX_BY_FORMAT.get(str(self._image.format), ".jpg")

    def find_unrendered_content(self) -> list[UnrenderedContent]:
        return []

    def read_bookmarks(self) -> list[Bookmark]:
        return []

    def reveal_form_values(self, page_number: int) -> list[UnrenderedContent]:
        return []

    def get_page_frame(self, page_number: int) -> PageFrame:
        """Return the page's width and height in pixels, after its EXIF orientation is applied."""
        image = self._seek_page(page_number)
        width, height = image.size
        # Pillow applies a TIFF's orientation itself, and reports the rotated size.
        if image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _TRANSPOSING_ORIENTATIONS:
            width, height = height, width
        return PageFrame(width=width, height=height, unit="px")

    def find_damage(self, page_number: int) -> str | None:
        """Return None: a corrupt image raises an error when it is rendered, and is never rendered in part."""
        return None

    def render_page(self, page_number: int, rendering: Rendering) -> RenderResult:
        if rendering.pictures == "drawn":  # render with MuPDF like a PDF page, at the image's embedded resolution
            data = self._path.read_bytes() if self.suffix in (".jpg", ".png") else self.extract_page(page_number)[0]
            page = pymupdf.open(stream=data, filetype="image")[0]
            zoom = compute_page_zoom(page.rect.width, page.rect.height, rendering)
            return RenderResult(render_with_mupdf(page.get_displaylist(), zoom.factor), zoom.scale)
        # A JPEG is reopened, because Pillow's `draft` permanently reduces the size at which it is decoded.
        with _open_image(self._path) if self.suffix == ".jpg" else nullcontext(self._image) as image:
            image.seek(self._frames[page_number - 1])
            width, height = image.width, image.height * _get_pixel_aspect_ratio(image)
            zoom = compute_image_zoom(width, height, rendering)
            size = max(1, round(width * zoom.factor)), max(1, round(height * zoom.factor))
            image.draft(None, size)
            image.load()
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            # Resize a grayscale scan before converting it to RGB, which takes four times the memory.
            is_grayscale = image.mode in ("1", "L") and not image.has_transparency_data
            resampling = Image.Resampling[rendering.resampling.upper()]
            rendered = (image.convert("L") if is_grayscale else convert_to_rgb(image)).resize(size, resampling)
        if orientation in _TRANSPOSE_BY_EXIF_ORIENTATION:
            rendered = rendered.transpose(_TRANSPOSE_BY_EXIF_ORIENTATION[orientation])
        return RenderResult(convert_to_rgb(rendered), zoom.scale)

    def extract_page(self, page_number: int, rows: tuple[int, int] | None = None) -> tuple[bytes, str]:
        """Return the page as a PNG, and its suffix. `rows` selects a strip by its top and bottom pixel rows."""
        image, file = self._render_full_size(page_number), io.BytesIO()
        if rows:
            image = image.crop((0, rows[0], image.width, rows[1]))
        x_dpi, _ = self._seek_page(page_number).info.get("dpi", (0, 0))
        image.save(file, "PNG", compress_level=1, icc_profile=None, dpi=(x_dpi, x_dpi) if x_dpi > 1 else None)
        return file.getvalue(), ".png"

    def find_strip_boundaries(self) -> dict[int, list[int]]:
        """Return the strip boundaries by page number, for each page that is too tall to be parsed as one image."""
        # Only the candidates are decoded. The size in the file header ignores EXIF rotation, so either side may be the
        # height.
        candidate_numbers = [
            page_number
            for page_number in range(1, self.page_count + 1)
            if needs_splitting(*sorted(self._seek_page(page_number).size))
        ]
        return {
            page_number: find_strip_rows(image)
            for page_number in candidate_numbers
            if needs_splitting(*(image := self._render_full_size(page_number)).size)
        }

    def _render_full_size(self, page_number: int) -> Image.Image:
        if not self._cached_page or self._cached_page[0] != page_number:
            self._cached_page = page_number, self.render_page(page_number, Rendering()).image
        return self._cached_page[1]

    def _seek_page(self, page_number: int) -> Image.Image:
        self._image.seek(self._frames[page_number - 1])
        return self._image

    def _is_page(self, frame: int) -> bool:
        self._image.seek(frame)
        return not getattr(self._image, "tag_v2", {}).get(_TIFF_SUBFILE_TYPE_TAG, 0) & _PREVIEW_OR_MASK_BITS


def _open_image(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=[name for name in _SUFFIX_BY_FORMAT if name != "HEIF"])
    except UnidentifiedImageError:
        from pillow_heif import register_heif_opener  # not installed in the benchmarks' environments

        register_heif_opener()
        return Image.open(path, formats=["HEIF"])


def _get_pixel_aspect_ratio(image: Image.Image) -> float:
    """Return a pixel's height divided by its width, which is 2 for a fax."""
    x_dpi, y_dpi = map(float, image.info.get("dpi", (1, 1)))
    return x_dpi / y_dpi if image.format == "TIFF" and 0 < x_dpi / 4 < y_dpi < x_dpi * 4 else 1.0


def needs_splitting(width: float, height: float) -> bool:
    """Return whether a parser would downscale an image of this size until its text is illegible."""
    return height > max(_MAX_UNSPLIT_ASPECT_RATIO * width, _MAX_UNSPLIT_HEIGHT_PIXELS)


def find_strip_rows(image: Image.Image) -> list[int]:
    """Return the pixel rows that split `image` into page-shaped strips, including 0 and its height.

    Each boundary is the row with the least contrast (by an edge filter), which is normally between two lines of text.
    """
    strip_height = max(_MIN_STRIP_HEIGHT_PIXELS, round(_STRIP_ASPECT_RATIO * image.width))
    boundaries = [0]
    while image.height - boundaries[-1] > strip_height * (1 + 2 * _MAX_BOUNDARY_SHIFT):
        top, bottom = (boundaries[-1] + round(strip_height * (1 + sign * _MAX_BOUNDARY_SHIFT)) for sign in (-1, 1))
        edges = image.crop((0, top, image.width, bottom)).convert("L").filter(ImageFilter.FIND_EDGES).convert("F")
        edge_density_by_row = array("f", edges.resize((1, edges.height), Image.Resampling.BOX).tobytes())
        radius = _GAP_RADIUS_ROWS
        # The edge filter leaves the outermost rows unchanged, so they are excluded.
        candidates = range(radius + 1, len(edge_density_by_row) - radius - 1)
        boundaries.append(
            top + min(candidates, key=lambda row: sum(edge_density_by_row[row - radius : row + radius + 1]))
        )
    return [*boundaries, image.height]
