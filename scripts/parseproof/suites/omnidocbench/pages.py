"""List OmniDocBench's pages. A page's key is its image's file name. The parser gets the image unmodified."""

import re
from pathlib import Path

from msgspec.structs import asdict

from parseproof.formats.pages import CatalogPage, RenderedPage
from parseproof.pages.images import load_encoded_page
from parseproof.suites.omnidocbench.dataset import PageAttribute, index_pages, read_image

_PAGE_SUFFIX = re.compile(r"(?<=\.pdf)_\d+\.\w+$")  # as in report.pdf_7.jpg


def list_pages(root: Path) -> list[CatalogPage]:
    """Return the pages of the dataset in the directory `root`. A page's category is its language."""
    return [
        CatalogPage(
            key=name,
            source=name,
            document=_PAGE_SUFFIX.sub("", name),
            categories=[entry.annotation.page_info.page_attribute.language],
            attributes=_get_attributes(entry.annotation.page_info.page_attribute),
        )
        for name, entry in sorted(index_pages(root).items())
    ]


def _get_attributes(metadata: PageAttribute) -> dict[str, list[str]]:
    """Return each attribute as a list, omitting empty ones. The dataset writes a missing value as "None"."""
    lists = {name: [value] if isinstance(value, str) else value or [] for name, value in asdict(metadata).items()}
    attributes = {name: [value for value in values if value != "None"] for name, values in lists.items()}
    return {name: values for name, values in attributes.items() if values}


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    return load_encoded_page(read_image(root, page.key))
