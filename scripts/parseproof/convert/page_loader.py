"""Render and inspect the pages of the documents that `convert` is given.

The module-level functions open untrusted files, so they run in the worker processes of `DocumentWorkerPool`. A strip is
a horizontal section of an image that is too tall for the model, and is treated as a page.
"""

import asyncio
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from parseproof.convert.discovery import MAX_PAGES
from parseproof.convert.text_comparison import VisibleText
from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.documents import ExaminedFile, ListedFile, PageFrame, UnrenderedContent
from parseproof.formats.pages import Inspection, RenderedPage, Rendering
from parseproof.inference.requests import Repairs
from parseproof.inspection.job import inspect_image
from parseproof.inspection.text_regions import MAX_PIXELS, find_text_regions
from parseproof.pages.image_files import ImageDocument
from parseproof.pages.kinds import has_document_name
from parseproof.pages.pdfs import PdfFile
from parseproof.pages.reader import NotADocumentError, open_document, read_page_file, render_page_image
from parseproof.pages.text_layer import extract_text_lines
from parseproof.pages.views import View
from parseproof.parsers import NoReplyError
from parseproof.storage.hashes import hash_file

# After this many pages of one document have hung or crashed a worker, its remaining pages are skipped.
MAX_CRASHED_PAGES = 3


class PageDecodeFailure(str):
    """The reason why a page cannot be decoded. Unlike a hang or a crash, it does not affect other pages."""


class PageMetadata(NamedTuple):
    """A page's dimensions, and the content that its rendered image does not show, such as attachments."""

    frame: PageFrame
    unrendered: list[UnrenderedContent]


def get_source_path(file: ListedFile) -> Path:
    return Path(os.fsdecode(file.path))


def read_file_metadata(file: ListedFile) -> ExaminedFile:
    """Open `file` and read its page count, bookmarks and hash. A failure is recorded in the returned `file`."""
    if file.skipped or file.failed:
        return ExaminedFile(file=file)
    try:
        document = open_document(path := get_source_path(file))
        if not document.page_count:
            raise UserError("it has no pages; replace the file")
        if document.page_count > MAX_PAGES:
            raise UserError(f"it has {document.page_count:,} pages, and the limit is {MAX_PAGES:,}; split it")
        return ExaminedFile(
            file=file,
            sha256=hash_file(path),
            page_count=document.page_count,
            unrendered=document.find_unrendered_content(),
            bookmarks=document.read_bookmarks(),
            strip_boundaries=list(document.find_strip_boundaries().items())
            if isinstance(document, ImageDocument)
            else [],
        )
    except NotADocumentError as error:
        if has_document_name(str(path)):
            file = replace(file, failed=f"{error}; replace the file, or correct its extension")
        else:
            file = replace(file, skipped="not a PDF or an image")
    except UserError as error:
        file = replace(file, failed=str(error))
    except OSError as error:
        file = replace(file, failed=f"it cannot be read ({error.strerror or error}); check the file")
    return ExaminedFile(file=file)


def call_on_page[Result](
    function: Callable[..., Result], path: Path, page_number: int, strip_rows: tuple[int, int] | None, *arguments: Any
) -> Result | PageDecodeFailure:
    """Call `function(path, page_number, *arguments)`. With `strip_rows`, pass that strip as a separate image file."""
    try:
        if not (strip_rows and isinstance(document := open_document(path), ImageDocument)):
            return function(path, page_number, *arguments)
        with TemporaryDirectory() as directory:
            (strip_path := Path(directory, "strip.png")).write_bytes(document.extract_page(page_number, strip_rows)[0])
            return function(strip_path, 1, *arguments)
    except MemoryError, ImportError:
        raise
    except Exception as error:  # the decoders' errors share no base class
        return PageDecodeFailure(error)


def read_page_metadata(path: Path, page_number: int) -> PageMetadata:
    """Return the page's metadata. Call it before rendering, since it also makes form values visible."""
    document = open_document(path)
    unrendered = document.reveal_form_values(page_number)
    return PageMetadata(document.get_page_frame(page_number), unrendered)


def render_document_page(
    path: Path, page_number: int, rendering: Rendering, inspection_rendering: Rendering | None, detect_rotation: bool
) -> tuple[PageMetadata, RenderedPage, Inspection | None]:
    """Render a page, and detect whether it is blank or rotated if `inspection_rendering` is set.

    The inspection needs a fixed resolution, so the page is rendered again if `rendering` differs. The returned
    `Inspection` has an empty `key`.
    """
    metadata, image = read_page_metadata(path, page_number), render_page_image(path, page_number, rendering)
    if not inspection_rendering:
        return metadata, image, None
    if image.text_rotation is not None:  # the page has a text layer, so it is not blank and its rotation is known
        return metadata, image, Inspection(key="", rotation=image.text_rotation)
    inspection_image = (
        image if inspection_rendering == rendering else render_page_image(path, page_number, inspection_rendering)
    )
    return metadata, image, inspect_image("", inspection_image.data, detect_rotation=detect_rotation)


def extract_page_file(path: Path, page_number: int) -> tuple[PageMetadata, tuple[bytes, str], str | None]:
    """Return the page's metadata, the page as a file (bytes and suffix), and any warning about missing content.

    The file is for parsers that take a file instead of an image. Form values are converted to page text.
    """
    metadata, document = read_page_metadata(path, page_number), open_document(path)
    flattened_form = document.flatten_form(page_number) if isinstance(document, PdfFile) else None
    return metadata, flattened_form or read_page_file(path, page_number), document.find_damage(page_number)


def locate_visible_text(path: Path, page_number: int) -> VisibleText:
    """Locate the text that a reader sees: the lines of the text layer, and other image regions that look like text.

    On a scan, the lines include those of the invisible OCR layer, which transcribe the scanned text.
    """
    read_page_metadata(path, page_number)  # makes form values visible
    page = open_document(path).render_page(page_number, Rendering(max_pixels=MAX_PIXELS))
    lines = extract_text_lines(page.display_list) if page.display_list else []
    return VisibleText(lines, find_text_regions(page.image, (line.box for line in lines if not line.is_ocr_layer)))


def has_ink(path: Path, page_number: int, rendering: Rendering) -> bool:
    """Return whether the rendered page is not blank."""
    read_page_metadata(path, page_number)  # makes form values visible
    return not inspect_image("", render_page_image(path, page_number, rendering).data, detect_rotation=False).blank


class RenderLimits(Struct, kw_only=True):
    """The limits on rendering one page in a worker process."""

    max_pixels: int
    timeout_seconds: float
    memory_mb: int

    @property
    def resource_limits(self) -> ResourceLimits:
        return ResourceLimits(self.timeout_seconds, self.memory_mb)

    def limit_rendering(self, rendering: Rendering | None = None) -> Rendering:
        """Return `rendering`, or the default rendering, limited to `max_pixels`.

        `fine_scans` is enabled, so that a high-resolution scan keeps its resolution within that limit.
        """
        rendering = rendering or Rendering()
        max_pixels = min(self.max_pixels, rendering.max_pixels or self.max_pixels)
        return replace(rendering, max_pixels=max_pixels, fine_scans=True)


class PageRef(NamedTuple):
    file: ListedFile
    page_number: int
    strip_rows: tuple[int, int] | None  # the top and bottom pixel rows, for a strip of a tall image


class DocumentWorkerPool:
    """Open the user's files in resource-limited workers, so that a hang or a crash affects only one file."""

    def __init__(self, pool: WorkerPool, worker_count: int, limits: RenderLimits) -> None:
        self.limits = limits
        self._pool, self._task_semaphore = pool, asyncio.Semaphore(2 * worker_count)
        self._crash_counts: Counter[bytes] = Counter()  # timeouts and crashes, by file path

    async def read_file_metadata(self, file: ListedFile) -> ExaminedFile:
        result = await asyncio.wrap_future(self._pool.submit(read_file_metadata, file))
        return ExaminedFile(file=replace(file, failed=result.cause)) if isinstance(result, TaskFailure) else result

    async def call_on_page[Result](
        self, function: Callable[..., Result], page_ref: PageRef, *arguments: Any
    ) -> Result | TaskFailure:
        """Run `function(path, page_number, *arguments)` in a worker. An error is returned as a `TaskFailure`."""
        file, page_number, strip_rows = page_ref
        async with self._task_semaphore:
            if self._crash_counts[file.path] >= MAX_CRASHED_PAGES:
                return TaskFailure(
                    f"rendering was not tried, because {MAX_CRASHED_PAGES} other pages timed out or crashed"
                )
            future = self._pool.submit(
                call_on_page, function, get_source_path(file), page_number, strip_rows, *arguments
            )
            result = await asyncio.wrap_future(future)
        self._crash_counts[file.path] += isinstance(result, TaskFailure)
        return TaskFailure(str(result)) if isinstance(result, PageDecodeFailure) else result


class DocumentPageLoader:
    """Load one page or strip on demand, and cache the metadata that the workers return. No image is cached.

    `repairs` says whether to detect blank and rotated pages. If rendering fails, the methods raise `NoReplyError`, the
    exception for a page that gets no model response.
    """

    def __init__(self, worker_pool: DocumentWorkerPool, page_ref: PageRef, repairs: Repairs) -> None:
        self.page_ref, self.key = page_ref, page_ref.file.get_page_key(page_ref.page_number)
        self._error: str | None = None
        self._worker_pool, self._repairs = worker_pool, repairs
        self._metadata: PageMetadata | None = None
        self._visible_text: VisibleText | None = None
        self._inspection: Inspection | None = None
        self._min_scale = 1.0  # of all renderings; below 1 if one was shrunk to the pixel limit
        self._render_warning: str | None = None  # MuPDF's warning, if part of the page could not be rendered

    async def render(self, rendering: Rendering | None) -> View:
        """Render the page, and return it as the image that a parser sends to its model."""
        limit_rendering, repairs = self._worker_pool.limits.limit_rendering, self._repairs
        inspection_rendering = (
            limit_rendering() if (repairs.blank or repairs.rotation) and not self._inspection else None
        )
        self._metadata, image, inspection = await self._call_in_worker(
            render_document_page, limit_rendering(rendering), inspection_rendering, repairs.rotation
        )
        self._inspection = self._inspection or inspection
        self._min_scale, self._render_warning = min(self._min_scale, image.scale), self._render_warning or image.damage
        await self.locate_visible_text()  # cache it now, concurrently: `convert` later checks the pages one at a time
        return View.from_page(image)

    async def read_file(self) -> tuple[bytes, str]:
        """Return the page as a file (bytes and suffix), for a parser that takes a file instead of an image."""
        self._metadata, file, render_warning = await self._call_in_worker(extract_page_file)
        self._render_warning = self._render_warning or render_warning
        await self.locate_visible_text()
        return file

    async def get_inspection(self) -> Inspection:
        """Return whether the page is blank or rotated, as `render` detected it."""
        return self._inspection or Inspection(key=self.key)

    async def get_metadata(self) -> PageMetadata:
        frame, unrendered = self._metadata or await self._call_in_worker(read_page_metadata)
        render_losses = (
            [UnrenderedContent(f"part of the page cannot be rendered ({self._render_warning})", is_data_loss=True)]
            if self._render_warning
            else []
        )
        return PageMetadata(replace(frame, scale=self._min_scale), [*render_losses, *unrendered])

    async def locate_visible_text(self) -> VisibleText:
        if self._visible_text is None:
            self._visible_text = await self._call_in_worker(locate_visible_text)
        return self._visible_text

    async def has_ink(self) -> bool:
        """Return whether the page is not blank. A page that fails to render counts as not blank."""
        if self._inspection:
            return not self._inspection.blank
        result = await self._worker_pool.call_on_page(
            has_ink, self.page_ref, self._worker_pool.limits.limit_rendering()
        )
        return result is not False  # it can be a `TaskFailure`

    async def _call_in_worker[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run `function` on this page in a worker. After one failure, every call raises the same `NoReplyError`."""
        if not self._error:
            result = await self._worker_pool.call_on_page(function, self.page_ref, *arguments)
            if not isinstance(result, TaskFailure):
                return result
            self._error = f"it cannot be rendered: {result.cause}"
        raise NoReplyError(self._error)
