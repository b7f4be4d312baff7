"""Write parseproof's synthetic sample pages as a ParseBench dataset.

A page's source is the file that contains it. As in the real dataset, some sources have special characters in their
names, some are images, and one has two pages.
"""

from collections import defaultdict
from pathlib import Path

import pymupdf

from parseproof.pages.raster import DPI
from parseproof.sample.ground_truth import SamplePage
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import open_atomic, write_rows
from parseproof.suites.parsebench.annotations import AnnotationRow, get_category_directory
from parseproof.suites.parsebench.sample_rules import build_annotation_rows

# The ParseBench categories in which a page is scored, by `SamplePage.kind`. The first decides its file's directory.
_CATEGORIES_BY_PAGE_KIND = {
    "table": ["table"],
    "chart": ["chart"],
    "text": ["text_content", "text_formatting"],
    "columns": ["text_content", "text_formatting"],
    "formulas": ["text_formatting"],
    "mixed": ["layout"],
}
# By page name. The other pages are written as `<page name>.pdf`.
_FILE_NAMES = {
    "bakery-accounts": "Bakery accounts (audited)_page7.pdf",
    "ferry-timetable": "Ferry times & fares [v2.1].pdf",
    "library-newsletter": "library-newsletter_p2.jpg",
    "orchard-trial": "orchard-trial.png",
}
_TWO_PAGE_SAMPLE_NAME = "pump-datasheet"


def write_sample(root: Path) -> None:
    rows: dict[str, list[AnnotationRow]] = defaultdict(list)
    for page in build_sample_pages():
        path = root / get_source_path(page)
        with open_atomic(path) as file:
            file.write(_encode_source(page, path.suffix))
        for category in _CATEGORIES_BY_PAGE_KIND[page.kind]:
            rows[category] += build_annotation_rows(category, get_source_path(page), page.elements)
    for category, category_rows in rows.items():
        write_rows(root / f"{category}.jsonl", category_rows)


def get_source_path(page: SamplePage) -> str:
    """Return the path of the page's file, relative to the dataset's root."""
    directory = get_category_directory(_CATEGORIES_BY_PAGE_KIND[page.kind][0])
    return f"docs/{directory}/{_FILE_NAMES.get(page.name, f'{page.name}.pdf')}"


def _encode_source(page: SamplePage, suffix: str) -> bytes:
    with pymupdf.open(stream=page.pdf) as document:
        if suffix != ".pdf":
            return bytes(document[0].get_pixmap(dpi=DPI).tobytes(suffix.removeprefix(".")))
        if page.name == _TWO_PAGE_SAMPLE_NAME:
            document.new_page().insert_text((72, 72), "Only the first page of a source is read.")
            return bytes(document.tobytes(no_new_id=True))
        return page.pdf
