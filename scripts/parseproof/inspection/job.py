"""Find the blank and rotated page images of a manifest, so that inference can skip them or send them upright.

The manifest is a file with one row for each page image.
"""

import io
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.formats.pages import Inspection, PageImage
from parseproof.inspection.blank import is_blank
from parseproof.ocr.orientation import find_rotation
from parseproof.pages.manifest import read_image
from parseproof.storage import read_rows, write_rows

logger = logging.getLogger(__name__)

WORKER_LIMITS = ResourceLimits(timeout_seconds=60, memory_mb=4096)


def inspect_pages(
    manifest: Path, inspections: Path, detect_blank: bool, detect_rotation: bool, worker_count: int
) -> dict[str, int]:
    """Write one row to `inspections` for each page of `manifest`, in order.

    Return page counts for the job's receipt (its provenance record): `pages` (all), `blank`, `turned` (rotated) and
    `not_inspected` (the inspection failed).
    """
    counts = Counter(pages=0, blank=0, turned=0, not_inspected=0)
    # `text_rotation` comes from a PDF's text layer. A page with text is not blank, so its image is not opened.
    pending_pages = (page for page in read_rows(manifest, PageImage) if page.text_rotation is None)
    results = map_with_limits(
        partial(_inspect_in_worker, manifest, detect_blank, detect_rotation), pending_pages, worker_count, WORKER_LIMITS
    )

    def get_inspection(page: PageImage) -> Inspection:
        if page.text_rotation is not None:
            return Inspection(key=page.key, rotation=page.text_rotation if detect_rotation else 0)
        _, result = next(results)
        if isinstance(result, TaskFailure):
            logger.warning(
                "Page %s could not be inspected, so it is treated as upright and not blank: %s", page.key, result.cause
            )
            counts.update(not_inspected=1)
            return Inspection(key=page.key)
        return result

    def iterate_inspections() -> Iterator[Inspection]:
        for result in map(get_inspection, create_progress_bar("Inspecting", read_rows(manifest, PageImage))):
            counts.update(pages=1, blank=result.blank, turned=result.rotation != 0)
            yield result

    with closing(results):  # type: ignore[type-var]
        write_rows(inspections, iterate_inspections())
    return dict(counts)


def inspect_image(key: str, data: bytes, detect_blank: bool = True, detect_rotation: bool = True) -> Inspection:
    """Return whether the encoded image `data` of the page `key` is blank, and the rotation that sets it upright."""
    image = Image.open(io.BytesIO(data)).convert("RGB")
    if is_blank(image):  # a blank page has no orientation
        return Inspection(key=key, blank=detect_blank)
    return Inspection(key=key, rotation=find_rotation(image) if detect_rotation else 0)


def _inspect_in_worker(manifest: Path, detect_blank: bool, detect_rotation: bool, page: PageImage) -> Inspection:
    return inspect_image(page.key, read_image(manifest, page), detect_blank, detect_rotation)
