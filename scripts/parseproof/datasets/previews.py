"""Render report thumbnails for a run without page images, such as one that scores imported predictions."""

import logging
from functools import partial
from pathlib import Path
from statistics import fmean

from parseproof.execution.workers import RENDERING_LIMITS, TaskFailure, map_with_limits
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.run_files import PREVIEW_NAMES_FILE
from parseproof.formats.scores import PageScore
from parseproof.pages.thumbnails import get_thumbnail_name, make_thumbnail_from_bytes
from parseproof.storage import link_or_copy, open_atomic, read_json, read_rows, write_json
from parseproof.storage.hashes import hash_file, hash_value
from parseproof.suites import load_suite_module

logger = logging.getLogger(__name__)


def preview_pages(
    source: Path, catalog: Path, page_scores: Path, previews: Path, suite: str, max_count: int, worker_count: int
) -> dict[str, int]:
    """Write previews of only the `max_count` lowest-scoring pages, since rendering is slower than scoring.

    `source` is the JSON file that locates the dataset, `catalog` lists its pages, and `suite` names the benchmark's
    plugin. A page that cannot be rendered is skipped. The previews (thumbnails) are linked into the directory
    `previews` from a cache next to `catalog`, which all runs share until `source` changes.
    """
    worst_keys = {page.key for page in sorted(read_rows(page_scores, PageScore), key=_get_score_sort_key)[:max_count]}
    pages = [page for page in read_rows(catalog, CatalogPage) if page.key in worst_keys]
    cache_directory, dataset_digest = catalog.parent / "thumbnails", hash_file(source)
    cached_paths = {
        page.key: cache_directory / get_thumbnail_name(hash_value([dataset_digest, suite, page.key])) for page in pages
    }
    if uncached_pages := [page for page in pages if not cached_paths[page.key].exists()]:
        load_suite_module(suite, "pages")  # imported before the workers are forked
        render = partial(_render_preview, suite, Path(read_json(source, Source).root))
        for page, image in map_with_limits(
            render, uncached_pages, min(worker_count, len(uncached_pages)), RENDERING_LIMITS
        ):
            if isinstance(image, TaskFailure):
                logger.info("%s has no image: %s", page.source, image.cause)
            else:
                with open_atomic(cached_paths[page.key]) as file:
                    file.write(image)
    file_names = {key: path.name for key, path in cached_paths.items() if path.exists()}
    for name in set(file_names.values()):
        link_or_copy(cache_directory / name, previews / name)
    write_json(previews / PREVIEW_NAMES_FILE, file_names)
    return {"pages": len(file_names)}


def _render_preview(suite: str, root: Path, page: CatalogPage) -> bytes:
    """Return a thumbnail from the plugin's optional `preview_page`, or else from a full rendering of `page`."""
    pages_module = load_suite_module(suite, "pages")
    preview: bytes | None = pages_module.preview_page(root, page) if hasattr(pages_module, "preview_page") else None
    return preview or make_thumbnail_from_bytes(pages_module.render_page(root, page).data)


def _get_score_sort_key(page: PageScore) -> tuple[bool, float]:
    """Order pages by ascending score, with unscored pages last: they have no prediction to compare."""
    score_fractions = [measure.earned / measure.possible for measure in page.measures if measure.possible]
    return page.status != "scored", fmean(score_fractions or [1])
