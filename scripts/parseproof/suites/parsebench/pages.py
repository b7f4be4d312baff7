"""List and render ParseBench's pages: the first page of every source (a PDF or image) that an annotation names."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, RenderedPage
from parseproof.formats.predictions import Prediction
from parseproof.pages import raster
from parseproof.pages.reader import render_preview
from parseproof.suites.parsebench.annotations import is_rotated, read_annotations

# Matches a page number at the end of a file stem, such as `_p17` or ` page 3`.
_PAGE_SUFFIX = re.compile(r"(?<=.)[_ -](?:p|pg|page)[_ -]?\d+$", re.IGNORECASE)


def list_pages(root: Path) -> list[CatalogPage]:
    """Return one page for each source document that the annotations name. Other files in `root` are ignored."""
    categories: dict[str, set[str]] = defaultdict(set)
    tags: dict[str, set[str]] = defaultdict(set)
    for category, row in read_annotations(root):
        categories[row.pdf].add(category)
        tags[row.pdf].update(row.tags or ())
    for source, source_categories in categories.items():
        path = PurePosixPath(source)
        if path.is_absolute() or ".." in path.parts or not path.name:
            raise UserError(
                f"{root / min(source_categories)}.jsonl names the source {source!r}, which is not a file inside "
                "the dataset. Set each row's `pdf` to a relative path inside the dataset's directory."
            )
    return [
        CatalogPage(
            key=f"parsebench_{index:05d}",
            source=source,
            document=get_document_name(source),
            categories=sorted(categories[source]),
            attributes={"tag": sorted(tags[source])} if tags[source] else {},
        )
        for index, source in enumerate(sorted(categories))
    ]


def get_document_name(source: str) -> str:
    """Return the stem of `source` without a page suffix such as `_p17`."""
    return _PAGE_SUFFIX.sub("", PurePosixPath(source).stem)


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    return raster.render_page(root / page.source)


def fill_image_sizes(root: Path, pages: list[CatalogPage], predictions: list[Prediction]) -> None:
    """Set each missing `image_size` by rendering the page, if a box is rotated: scoring then needs the size."""
    unsized_predictions = [prediction for prediction in predictions if is_image_size_missing(prediction)]
    if not unsized_predictions:
        return
    rotated_sources = {row.pdf for _, row in read_annotations(root) if is_rotated(row)}
    pages_by_key = {page.key: page for page in pages}
    for prediction in unsized_predictions:
        page = pages_by_key[prediction.key]
        needs_size = page.source in rotated_sources or prediction.rotations
        if needs_size and (root / page.source).is_file():
            image = render_page(root, page)
            prediction.image_size = (image.width, image.height)


def is_image_size_missing(prediction: Prediction) -> bool:
    """Return whether `prediction` has blocks but no size. A `native` (ParseBench format) result includes one."""
    return bool(prediction.blocks) and not prediction.image_size and not prediction.native


def preview_page(root: Path, page: CatalogPage) -> bytes | None:
    """Return a thumbnail of a PDF source for reports, or None for an image source."""
    return render_preview(path, 1) if (path := root / page.source).suffix == ".pdf" else None
