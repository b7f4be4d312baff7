"""Render a PDF page with MuPDF, PDFium or Poppler, so that each model can use the same renderer as its vendor.

Each function renders the page's crop box at `zoom` pixels per point. Page numbers start at 1.
"""

import io
from pathlib import Path
from typing import NamedTuple

import pymupdf
from PIL import Image

from parseproof.pages.poppler import run_poppler
from parseproof.pages.sizes import POINTS_PER_INCH

# Subtracted from the zoom. PDFium and Poppler round sizes up, so a floating-point error would add a pixel.
_ZOOM_EPSILON = 1e-9


class RenderResult(NamedTuple):
    image: Image.Image
    scale: float  # below 1 if the page was shrunk to a size limit
    display_list: pymupdf.DisplayList | None = None  # MuPDF's recorded drawing calls; None for an image file
    damage: str | None = None  # MuPDF's warning, if part of the page could not be rendered


def render_with_mupdf(display_list: pymupdf.DisplayList, zoom: float) -> Image.Image:
    pixmap = display_list.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csRGB, alpha=0)
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples_mv)


def render_with_pdfium(path: Path, page_number: int, zoom: float) -> Image.Image:
    import pypdfium2  # imported here, since the benchmarks' conda environments lack it

    with path.open("rb") as file, pypdfium2.PdfDocument(file) as document:
        document.init_forms()
        bitmap = document[page_number - 1].render(scale=zoom - _ZOOM_EPSILON, prefer_bgrx=True, rev_byteorder=True)
        image: Image.Image = bitmap.to_pil().convert("RGB")  # with this pixel format, `to_pil` does not copy
        return image


def render_with_poppler(path: Path, page_number: int, zoom: float) -> Image.Image:
    dpi = f"{(zoom - _ZOOM_EPSILON) * POINTS_PER_INCH:.9f}"
    return Image.open(io.BytesIO(run_poppler("pdftoppm", path, page_number, "-cropbox", "-r", dpi)), formats=["PPM"])
