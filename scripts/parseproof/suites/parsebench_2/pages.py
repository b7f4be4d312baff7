"""List and render ParseBench 2's pages: the first page of each source that has a sidecar (`.test.json`) file.

A source is a PDF, image or other document, and its sidecar has its annotations. A subset is a top-level directory of
the dataset, and a dimension is one of the leaderboard's six scores.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.storage import read_json
from parseproof.suites.discovery import list_visible_files
from parseproof.suites.parsebench.pages import get_document_name, is_image_size_missing, preview_page, render_page
from parseproof.suites.parsebench_2.annotations import (
    SIDECAR_SUFFIX,
    SUBSETS,
    SidecarSummary,
    get_dimensions,
    get_sidecar_name,
    get_subset,
)

__all__ = ["fill_image_sizes", "list_pages", "preview_page", "render_page"]

# The official loader's order of preference among sources with the same stem.
_SOURCE_SUFFIXES = (".pdf", ".docx", ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp")
_ARTIFACT_DIRECTORY_SUFFIXES = (".v2.screenshots", ".parse", ".images")  # the official loader skips these


def list_pages(root: Path) -> list[CatalogPage]:
    sources = sorted(path.relative_to(root).as_posix() for subset in SUBSETS for path in _find_sources(root / subset))
    if not sources:
        raise UserError(
            f"{root} contains no SUBSET/NAME{SIDECAR_SUFFIX} file. Specify the directory that contains ParseBench 2's "
            f"subset directories: {', '.join(SUBSETS)}."
        )
    return [
        CatalogPage(
            key=f"parsebench2_{index:05d}",
            source=source,
            document=get_document_name(source),
            categories=sorted(get_dimensions(get_subset(source))),
            attributes=_read_attributes(root, source),
        )
        for index, source in enumerate(sources)
    ]


def fill_image_sizes(root: Path, pages: list[CatalogPage], predictions: list[Prediction]) -> None:
    """Set a missing `image_size` from the page's source, for the pages whose boxes are scored."""
    layout_pages = {page.key: page for page in pages if "layout" in page.categories}
    for prediction in filter(is_image_size_missing, predictions):
        if (page := layout_pages.get(prediction.key)) and (root / page.source).is_file():
            image = render_page(root, page)
            prediction.image_size = (image.width, image.height)


def _find_sources(subset_directory: Path) -> Iterator[Path]:
    """Yield the source of each sidecar. A missing source gets a `.pdf` path: imported predictions do not need it."""
    paths = list_visible_files(subset_directory, nested=True)
    sources_by_stem = defaultdict(list)
    for path in paths:
        if path.suffix.lower() in _SOURCE_SUFFIXES:
            sources_by_stem[path.with_suffix("")].append(path)
    for path in paths:
        group_names = path.relative_to(subset_directory).parts[:-1]
        if not path.name.endswith(SIDECAR_SUFFIX) or any(
            name.endswith(_ARTIFACT_DIRECTORY_SUFFIXES) for name in group_names
        ):
            continue
        if len(group_names) > 1:
            raise UserError(
                f"{path} is nested too deeply. Move it to {subset_directory} or to a directory directly in it."
            )
        stem = path.with_name(path.name.removesuffix(SIDECAR_SUFFIX))
        yield min(
            sources_by_stem[stem],
            key=lambda source: _SOURCE_SUFFIXES.index(source.suffix.lower()),
            default=Path(f"{stem}.pdf"),
        )


def _read_attributes(root: Path, source: str) -> dict[str, list[str]]:
    """Return the attributes that reports slice scores by: the subset, its subdirectory (`group`) and the tags."""
    subset, *group_names, _ = source.split("/")
    tags = read_json(root / get_sidecar_name(source), SidecarSummary).tags
    attributes = {
        "subset": [subset],
        "group": [f"{subset}/{name}" for name in group_names],
        "tag": sorted(set(map(str, tags))) if isinstance(tags, list) else [],
    }
    return {name: values for name, values in attributes.items() if values}
