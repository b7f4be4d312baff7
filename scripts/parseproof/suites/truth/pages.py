"""List and render the pages of each document that has ground truth.

A document is scored as a whole, under the key of its first page. Its other pages have that key in `part_of`.
"""

from pathlib import Path, PurePosixPath

from msgspec.structs import astuple, replace

from parseproof.errors import UserError
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.formats.pages import CatalogPage, RenderedPage, Rendering
from parseproof.pages.reader import open_document, render_page_image
from parseproof.pages.sources import locate_page_file
from parseproof.suites.truth.dataset import find_ground_truth, validate_draft

# The default rendering of `convert`. `fine_scans` renders a scan at its native resolution if that preserves detail.
RENDERING = Rendering(max_pixels=16_000_000, fine_scans=True)
_PAGE_COUNTING_LIMITS = ResourceLimits(timeout_seconds=120, memory_mb=4000)
_MAX_WORKER_COUNT = 4


def list_pages(root: Path) -> list[CatalogPage]:
    """Return all pages. A document's key is its path relative to `root`, and a missing file counts as one page."""
    markdown_paths = find_ground_truth(root).markdown_paths
    sources = sorted(markdown_paths)
    existing_paths = [root / source for source in sources if (root / source).exists()]
    page_counts = dict(
        map_with_limits(_count_pages, existing_paths, get_usable_core_count(_MAX_WORKER_COUNT), _PAGE_COUNTING_LIMITS)
    )
    pages = []
    for source in sources:
        if isinstance(page_count := page_counts.get(root / source, 1), TaskFailure):
            raise UserError(
                f"{root / source} cannot be read: {page_count.cause}. "
                f"Replace it, or move it and its Markdown out of {root}."
            )
        validate_draft(root / source, markdown_paths[source], page_count if root / source in page_counts else None)
        first_page = CatalogPage(
            key=source, source=source, document=source, attributes=_build_attributes(PurePosixPath(source))
        )
        pages += [
            first_page,
            *(
                replace(first_page, key=f"{source}#{page_number:05}", page=page_number, part_of=source)
                for page_number in range(2, page_count + 1)
            ),
        ]
    return sorted(pages, key=lambda page: page.key)


def render_page(root: Path, page: CatalogPage) -> RenderedPage:
    if not (path := root / page.source).exists():
        raise UserError("the document is missing; put it beside its Markdown file")
    document = open_document(path)
    document.reveal_form_values(page.page)  # modifies the cached document, which `render_page_image` then uses
    image = render_page_image(path, page.page, RENDERING)
    if image.damage:  # why a part of the page could not be rendered
        raise UserError(f"the page is damaged ({image.damage})")
    # The first page carries the document's bookmarks, which determine heading levels.
    bookmarks = () if page.part_of else tuple(map(astuple, document.read_bookmarks()))
    return replace(image, file=replace(locate_page_file(path, page.page), bookmarks=bookmarks))


def _count_pages(path: Path) -> int:
    return open_document(path).page_count


def _build_attributes(source: PurePosixPath) -> dict[str, list[str]]:
    """Return the attributes by which scores are broken down: the top-level directory of `source`, if any."""
    return {"folder": [source.parts[0]]} if len(source.parts) > 1 else {}
