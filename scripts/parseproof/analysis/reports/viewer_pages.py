"""Writes the images and page data of a report's page viewer.

The data is stored as JavaScript files, because HTML that is opened from a file:// URL cannot fetch JSON.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import msgspec

from parseproof.analysis.reports.report_files import (
    PAGES_PER_FILE,
    copy_viewer_files,
    list_viewer_files,
    remove_viewer_files,
)
from parseproof.analysis.reports.safe_html import render_formula, render_html, render_markdown, truncate_text
from parseproof.document.box import WHOLE_IMAGE, Box
from parseproof.execution.progress import create_progress_bar
from parseproof.formats.pages import PageImage
from parseproof.formats.predictions import Prediction, merge_page_predictions
from parseproof.formats.replies import CropReply
from parseproof.formats.run_files import PREVIEW_NAMES_FILE
from parseproof.formats.scores import Mismatch
from parseproof.pages.manifest import read_image
from parseproof.pages.thumbnails import get_thumbnail_name, make_thumbnail_from_bytes
from parseproof.storage import link_or_copy, open_atomic, read_json, read_rows

Region = tuple[str, list[float]]  # a layout label, and its box (x1, y1, x2, y2) in fractions of the page


class ViewerSources(msgspec.Struct):
    """The files of a run from which the viewer's pages are built."""

    predictions: Path
    manifest: Path | None  # the file that lists the rendered page images
    previews: Path | None  # a directory of thumbnails, used if there is no `manifest`
    crops: Path | None  # the responses for cropped page regions
    worker_count: int  # for thumbnails
    is_saved: bool  # true for predictions imported from files, which have no raw responses


class PageFindings(msgspec.Struct, kw_only=True):
    """The results for one page, from the benchmark's scorer or from the checks of `convert`."""

    key: str
    further_pages: list[str] = []  # the keys of the other pages of a document that is scored as a unit
    tags: list[str] = msgspec.field(default=[], name="facts")  # short results, such as "tables 87.50"
    problems: list[str] = []  # error messages
    failed_rules: list[str] = []  # a message for each of the scorer's tests that failed
    expected_html: str | None = None  # the ground truth table
    mismatches: Sequence[Mismatch] = ()
    missing_words: str = ""  # words of the PDF's text layer that the output lacks
    file: str | None = None  # URL of the document's Markdown file


class ViewerMismatch(Mismatch, kw_only=True):
    """A mismatch whose expected and predicted (`given`) texts are also typeset, if they are formulas."""

    expected_html: str | None
    given_html: str | None


class ViewerPage(PageFindings, kw_only=True):
    """One page of a data file, as `page.js` reads it."""

    image: str | None  # the thumbnail's file name
    blocks: list[Region]  # the predicted layout
    crops: list[Region]  # the regions that were sent to the model again
    html: str  # `markdown`, rendered and sanitized
    markdown: str | None  # None if there is no output
    raw: str | None  # the model's response text; None if it was not stored


def write_viewer_files(directory: Path, pages: Sequence[PageFindings], sources: ViewerSources) -> None:
    """Replace the viewer's data files and thumbnails in `directory` with those of `pages`."""
    remove_viewer_files(directory)
    keys = {page.key for page in pages}
    required_keys = keys.union(*(page.further_pages for page in pages))
    predictions_by_key = {
        row.key: row for row in read_rows(sources.predictions, Prediction) if row.key in required_keys
    }
    joined_predictions = {
        page.key: merge_page_predictions([page.key, *page.further_pages], predictions_by_key) for page in pages
    }
    crops_by_key = defaultdict(list)
    for crop in read_rows(sources.crops, CropReply) if sources.crops else ():
        if crop.key in keys:
            crops_by_key[crop.key].append(crop)
    image_names = _link_images(sources, keys, directory)
    viewer_pages = (
        build_viewer_page(
            page, joined_predictions.get(page.key), image_names.get(page.key), crops_by_key[page.key], sources.is_saved
        )
        for page in pages
    )
    write_viewer_pages(directory, viewer_pages)


def _link_images(sources: ViewerSources, keys: set[str], directory: Path) -> dict[str, str]:
    """Link the thumbnails of the pages in `keys` into `directory`, and return their file names by key."""
    if sources.manifest:
        return _create_and_link_thumbnails(sources.manifest, keys, directory, sources.worker_count)
    if sources.previews:
        copy_viewer_files(sources.previews, directory)
        return read_json(sources.previews / PREVIEW_NAMES_FILE, dict[str, str])
    return {}


def _create_and_link_thumbnails(
    manifest: Path, keys: Collection[str], directory: Path, worker_count: int
) -> dict[str, str]:
    """Link the thumbnails of the pages in `keys` into `directory` and return their file names by key.

    Each thumbnail is created once, cached next to `manifest` and shared by all reports.
    """
    pages = [page for page in read_rows(manifest, PageImage) if page.key in keys]
    names = {page.key: get_thumbnail_name(page.sha256) for page in pages}
    unique_pages = list({page.sha256: page for page in pages}.values())
    random.shuffle(unique_pages)  # so that concurrent reports create different thumbnails first

    def link_thumbnail(page: PageImage) -> None:
        cached_path = manifest.parent / "thumbnails" / names[page.key]
        if not cached_path.exists():
            with open_atomic(cached_path) as file:
                file.write(make_thumbnail_from_bytes(read_image(manifest, page)))
        link_or_copy(cached_path, directory / cached_path.name)

    with ThreadPoolExecutor(worker_count) as pool:
        list(create_progress_bar("Report images", pool.map(link_thumbnail, unique_pages), len(unique_pages)))
    return names


def write_viewer_pages(directory: Path, pages: Iterable[ViewerPage]) -> None:
    """Replace the viewer's data files in `directory` with `pages`. The thumbnails are left unchanged."""
    for path in list_viewer_files(directory, "*.js"):
        path.unlink()
    for file_index, batch in enumerate(batched(pages, PAGES_PER_FILE, strict=False)):
        with open_atomic(directory / f"pages-{file_index}.js") as file:
            file.write(b"document.currentScript.pages = %b;\n" % msgspec.json.encode(batch))


def _build_crop_region(crop: CropReply) -> Region:
    """Return the label and box of `crop` in the coordinates of the unrotated page."""
    return _build_region(crop.label, crop.window.map_box_to_page(WHOLE_IMAGE, crop.page_size).rotate(-crop.rotation))


def _build_region(label: str, box: Box) -> Region:
    return label, [round(edge, 4) for edge in box]


def _build_viewer_mismatch(mismatch: Mismatch) -> ViewerMismatch:
    expected, predicted = truncate_text(mismatch.expected), truncate_text(mismatch.given)
    formula_html = [render_formula(tex) if mismatch.kind == "formula" else None for tex in (expected, predicted)]
    return ViewerMismatch(
        kind=mismatch.kind,
        expected=expected,
        given=predicted,
        expected_html=formula_html[0],
        given_html=formula_html[1],
    )


def build_viewer_page(
    page: PageFindings, prediction: Prediction | None, image: str | None, crops: list[CropReply], is_saved: bool = False
) -> ViewerPage:
    """Combine the findings `page` with its `prediction` and the file name `image` of its thumbnail.

    `is_saved` means that the prediction was imported from a file, so it has no raw response.
    """
    prediction = prediction or Prediction(key=page.key, markdown="", status="failed")
    has_failed = prediction.status == "failed"
    markdown = truncate_text(prediction.markdown)
    errors = [*prediction.errors, *(["The response was truncated at the token limit."] if prediction.truncated else [])]
    return ViewerPage(
        key=page.key,
        tags=[*page.tags, *(f"repaired: {repair}" for repair in prediction.repairs)],
        problems=list(dict.fromkeys([*page.problems, *errors])),
        failed_rules=[
            message if count == 1 else f"{message} (×{count})" for message, count in Counter(page.failed_rules).items()
        ],
        expected_html=page.expected_html and render_html(truncate_text(page.expected_html)),
        mismatches=list(map(_build_viewer_mismatch, page.mismatches)),
        missing_words=page.missing_words,
        file=page.file,
        image=image,
        blocks=[_build_region(block.label, block.box) for block in prediction.blocks if block.box and image],
        crops=list(map(_build_crop_region, crops)),
        html=render_markdown(markdown),
        markdown=markdown or (None if has_failed else ""),
        raw=truncate_text(prediction.raw_out) or (None if is_saved else ""),
    )
