"""List PulseBench-Tab's pages. Each is an image of one table, which the parser receives unchanged."""

from pathlib import Path

from parseproof.formats.pages import CatalogPage, RenderedPage
from parseproof.pages.images import load_encoded_page
from parseproof.suites.pulsebench.dataset import index_samples, read_image


def list_pages(root: Path) -> list[CatalogPage]:
    """Return one page per table of the dataset in `root`. A page's only category is the table's language."""
    return [
        CatalogPage(key=key, source=key, document=key, categories=[sample.language])
        for key, (sample, _) in sorted(index_samples(root).items())
    ]


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    """Return the stored image of `page`. Nothing is rendered."""
    _, location = index_samples(root)[page.key]
    return load_encoded_page(read_image(location))
