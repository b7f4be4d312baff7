"""List olmOCR-Bench's pages, and render them with Poppler as the official renderer does."""

import posixpath
import re
from pathlib import Path

from msgspec.structs import replace

from parseproof.formats.pages import CatalogPage, RenderedPage
from parseproof.pages.images import load_encoded_page
from parseproof.pages.poppler import run_poppler
from parseproof.pages.reader import render_preview
from parseproof.pages.sources import locate_page_file
from parseproof.storage.hashes import hash_value
from parseproof.suites.olmocr.dataset import find_annotation_directory, read_image, read_tests
from parseproof.suites.olmocr.rules import ADDED_BASELINE_SOURCE

LONGEST_SIDE_PIXELS = 2048
_POINTS_PER_INCH = 72
_MAX_KEY_NAME_LENGTH = 100  # of the part of a page key that comes from the PDF's path


def list_pages(root: Path) -> list[CatalogPage]:
    """Return the pages that have tests. A page's categories are the names of the files that contain its tests.

    `ADDED_BASELINE_SOURCE`, the group of the automatically added tests, is a category only if the page has no other.
    """
    pages = [
        CatalogPage(
            key=_make_page_key(pdf, page),
            source=pdf,
            page=page,
            document=_get_document_name(pdf),
            categories=sorted(groups.keys() - {ADDED_BASELINE_SOURCE}) or [ADDED_BASELINE_SOURCE],
        )
        for (pdf, page), groups in read_tests(root).items()
    ]
    return sorted(pages, key=lambda page: page.key)


def page_path(root: Path, page: CatalogPage) -> Path | None:
    """Return the path of the PDF of `page`, or None for the dataset's Parquet copy, which has only images."""
    directory = find_annotation_directory(root)
    return directory and directory / "pdfs" / page.source


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    if path := page_path(root, page):
        return _render_pdf(path, page.page)
    return load_encoded_page(read_image(root, page.source, page.page))


def preview_page(root: Path, page: CatalogPage) -> bytes | None:
    """Return a JPEG thumbnail for reports, or None for the dataset's Parquet copy.

    It is rendered with MuPDF, which unlike Poppler needs no subprocess per page.
    """
    return render_preview(path, page.page) if (path := page_path(root, page)) else None


def _make_page_key(pdf: str, page: int) -> str:
    """Build a readable key that is safe as a file name. A hash of `pdf` distinguishes similar names."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", posixpath.splitext(pdf)[0]).strip("_")[:_MAX_KEY_NAME_LENGTH]
    return f"{name}_pg{page}_{hash_value(pdf)[:8]}"


def _get_document_name(pdf: str) -> str:
    """Strip the page suffixes from `pdf`: `tables/report_pg4_pg1.pdf` is a page of `tables/report`."""
    return re.sub(r"(_pg_?\d+|_page_\d+)+$", "", posixpath.splitext(pdf)[0])


def _render_pdf(path: Path, page: int) -> RenderedPage:
    # pdfinfo prints the document's title and other metadata first. They can contain any text, so use the last match.
    pdfinfo_output = run_poppler("pdfinfo", path, page, "-box")
    left, bottom, right, top = map(float, re.findall(rb"MediaBox:(.*)", pdfinfo_output)[-1].split())
    dpi = LONGEST_SIDE_PIXELS * _POINTS_PER_INCH / max(abs(right - left), abs(top - bottom))
    image = load_encoded_page(run_poppler("pdftoppm", path, page, "-png", "-r", str(dpi)))
    return replace(
        image, source_pages=int(re.findall(rb"Pages: +(\d+)", pdfinfo_output)[-1]), file=locate_page_file(path, page)
    )
