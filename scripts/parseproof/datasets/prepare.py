"""Render a benchmark's pages, and pack them into archives."""

from collections import Counter
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from parseproof.errors import UserError, format_errors
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import RENDERING_LIMITS, TaskFailure, map_with_limits
from parseproof.formats.pages import CatalogPage, PageImage, Preparation, RenderedPage, Source
from parseproof.pages.tars import write_tar
from parseproof.storage import read_json, read_rows, write_json, write_rows
from parseproof.suites import load_suite_module

ARCHIVE_COUNT = 5  # tar files per benchmark


def prepare_pages(
    source: Path, catalog: Path, suite: str, manifest: Path, archives: Path, preparation: Path, worker_count: int
) -> dict[str, int]:
    """Render the pages in `catalog` into tar files in the directory `archives`, and index them in `manifest`.

    `source` is the JSON file that locates the dataset, whereas a page's `source` is the file that contains it. `suite`
    names the package in `parseproof.suites` that renders the pages. The JSON file `preparation` receives statistics:
    the downscaled pages, and the page count of each file that has pages outside the catalog (`further_pages`).
    Return the number of pages, and the number of files in `further_pages`.
    """
    root = Path(read_json(source, Source).root)
    pages = sorted(read_rows(catalog, CatalogPage), key=lambda page: page.key)
    page_counts_by_source: dict[str, int] = {}
    render_errors: dict[str, str] = {}

    def render_images() -> Generator[tuple[str, RenderedPage]]:
        results = map_with_limits(
            partial(load_suite_module(suite, "pages").render_page, root), pages, worker_count, RENDERING_LIMITS
        )
        for page, result in create_progress_bar("Rendering", results, len(pages)):
            if isinstance(result, TaskFailure):
                render_errors[f"{page.source}, page {page.page} ({page.key})"] = result.cause
            else:
                page_counts_by_source[page.source] = result.source_pages
                yield page.key, result

    archives.mkdir(parents=True, exist_ok=True)
    rows: list[PageImage] = []
    with closing(render_images()) as images:
        for index, page_count in enumerate(compute_archive_sizes(len(pages))):
            rows += write_tar(archives / f"{index:05d}.tar", manifest, islice(images, page_count))
    if render_errors:
        raise UserError(
            f"{len(render_errors)} of the pages under {root} cannot be rendered:{format_errors(render_errors)}"
            "Restore these files, or choose other pages with the config's `keys` or `subsets`."
        )

    used_page_counts = Counter(file_name for file_name, _ in {(page.source, page.page) for page in pages})
    partly_used_sources = {
        name: count for name, count in page_counts_by_source.items() if count > used_page_counts[name]
    }
    write_rows(manifest, rows)
    write_json(
        preparation,
        Preparation(
            pages=len(rows),
            archives=dict(Counter(row.archive for row in rows)),
            further_pages=partly_used_sources,
            scaled={row.key: row.scale for row in rows if row.scale < 1},
        ),
    )
    return {"pages": len(rows), "sources_with_further_pages": len(partly_used_sources)}


def compute_archive_sizes(page_count: int) -> list[int]:
    """Split `page_count` pages as evenly as possible over at most `ARCHIVE_COUNT` non-empty archives."""
    size, remainder = divmod(page_count, ARCHIVE_COUNT)
    return [size + (index < remainder) for index in range(min(page_count, ARCHIVE_COUNT))]
