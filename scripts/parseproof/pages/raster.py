"""Render a benchmark's page with the settings of NVIDIA's published ParseBench runs: 150 DPI, RGB, JPEG."""

from pathlib import Path

from msgspec.structs import replace

from parseproof.formats.pages import RenderedPage, Rendering
from parseproof.pages.reader import render_page_image
from parseproof.pages.sources import locate_page_file

DPI = 150
# `pictures` applies to image files. With "drawn", MuPDF renders one like a PDF page, so it is resampled to `DPI` too.
REFERENCE_RENDERING = Rendering(dpi=DPI, pictures="drawn")


def render_page(path: Path, number: int = 1) -> RenderedPage:
    """Render page `number` (from 1) of a PDF or an image file. An image without a resolution has 96 DPI.

    The result's `file` refers to the original page, by path, page number and SHA-256.
    """
    return replace(render_page_image(path, number, REFERENCE_RENDERING), file=locate_page_file(path, number))
