"""Generate a synthetic dataset with Markdown ground truth: an image, a multi-page PDF and single-page PDFs."""

import re
from pathlib import Path

import pymupdf

from parseproof.sample.ground_truth import SamplePage
from parseproof.sample.pages import build_sample_pages

_MULTI_PAGE_PDF_LENGTH = 3  # in pages
_IMAGE_DPI = 150
_PAGE_NUMBER = re.compile(r"Page \d+(?: of \d+)?")


def write_sample(root: Path) -> None:
    image_page, *pages = build_sample_pages()
    with pymupdf.open(stream=image_page.pdf) as document:
        document[0].get_pixmap(dpi=_IMAGE_DPI).save(root / f"{image_page.name}.png")
    _write_ground_truth(root / f"{image_page.name}.md", [image_page])
    for document_pages in [pages[:_MULTI_PAGE_PDF_LENGTH], *([page] for page in pages[_MULTI_PAGE_PDF_LENGTH:])]:
        with pymupdf.open() as document:
            for page in document_pages:
                document.insert_pdf(pymupdf.open(stream=page.pdf))
            document.save(root / f"{document_pages[0].name}.pdf", no_new_id=True)  # for reproducible bytes
        _write_ground_truth(root / f"{document_pages[0].name}.pdf.md", document_pages)


def _write_ground_truth(path: Path, pages: list[SamplePage]) -> None:
    """Write the Markdown of `pages` to `path`, without page numbers, as `parseproof convert` does.

    `convert` also removes repeated headers and footers, but these pages repeat none.
    """
    texts = (element.markdown for page in pages for element in page.elements)
    path.write_text("\n\n".join(text for text in texts if not _PAGE_NUMBER.fullmatch(text)) + "\n", encoding="utf-8")
