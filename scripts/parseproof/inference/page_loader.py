"""Loads a page for a parser, as a single-page file or as a `View`: an image with its pending changes, such as rotation.

`NoReplyError` fails only the current page. `repairs` are the model's settings that enable automatic corrections.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Protocol

from parseproof.execution.workers import TaskFailure, WorkerPool
from parseproof.formats.pages import SUFFIX_BY_MEDIA_TYPE, Inspection, PageImage, RenderedPage, Rendering
from parseproof.inference.requests import RequestSettings
from parseproof.pages import reader
from parseproof.pages.manifest import read_image
from parseproof.pages.views import View
from parseproof.parsers import NoReplyError


class PageLoader(Protocol):
    """Loads one page of a benchmark or a document. Each method raises `NoReplyError` if the page is unreadable."""

    @property
    def key(self) -> str: ...

    async def render(self, rendering: Rendering | None) -> View:
        """Return the page's image. If `rendering` is None, use the dataset's default."""

    async def read_file(self) -> tuple[bytes, str]:
        """Return the content and the suffix of a file that contains only this page."""

    async def get_inspection(self) -> Inspection:
        """Return whether the page is blank or rotated. Called only if `repairs.blank` or `repairs.rotation` is set."""


class CachedPageSource:
    """The `page` argument of a parser's `read`. It renders each image once, even if `read` runs for several modes."""

    def __init__(self, loader: PageLoader, settings: RequestSettings) -> None:
        self._loader, self._settings = loader, settings
        self._images: dict[Rendering | None, View] = {}
        self._render_lock = asyncio.Lock()

    async def image(self, rendering: Rendering | None = None) -> View:
        """Return the page's image, rendered with `rendering`, or by default with the model's settings."""
        rendering = rendering or self._settings.rendering
        async with self._render_lock:
            if rendering not in self._images:
                self._images[rendering] = await self._load_view(rendering)
        return self._images[rendering]

    async def file(self) -> tuple[bytes, str]:
        """Return the content and the suffix of a file that contains only this page."""
        return await self._loader.read_file()

    async def _load_view(self, rendering: Rendering | None) -> View:
        view, repairs = await self._loader.render(rendering), self._settings.repairs
        inspection = await self._loader.get_inspection() if repairs.blank or repairs.rotation else Inspection(key="")
        rotation = inspection.rotation if repairs.rotation else 0
        return replace(view, blank=inspection.blank and repairs.blank, rotation=rotation)


@dataclass(frozen=True)
class BenchmarkPageLoader:
    """Loads `page`, a row of the file `manifest`, which lists a benchmark's pre-rendered page images.

    `pool` is used only to extract the page's file, or to render it with other settings than the benchmark's.
    """

    manifest: Path
    page: PageImage
    inspection: Inspection | None
    pool: WorkerPool

    @property
    def key(self) -> str:
        return self.page.key

    async def render(self, rendering: Rendering | None) -> View:
        page = self.page
        if rendering or not page.archive:  # `archive` is the tar file with the pre-rendered image, if any
            return View.from_page(
                await self._run_in_worker(_render_page, self.manifest, page, rendering or Rendering())
            )
        data = read_image(self.manifest, page)  # verifies `page.sha256`
        image = RenderedPage(data=data, media_type=page.media_type, width=page.width, height=page.height)
        return View(image, page.sha256)

    async def read_file(self) -> tuple[bytes, str]:
        if self.page.file:
            return await self._run_in_worker(reader.read_page_file, Path(self.page.file.path), self.page.file.page)
        return read_image(self.manifest, self.page), SUFFIX_BY_MEDIA_TYPE[self.page.media_type]

    async def get_inspection(self) -> Inspection:
        return self.inspection or Inspection(key=self.key)

    async def _run_in_worker[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        result = await asyncio.wrap_future(self.pool.submit(function, *arguments))
        if isinstance(result, TaskFailure):
            raise NoReplyError(f"the page cannot be rendered: {result.cause}")
        return result


def _render_page(manifest: Path, page: PageImage, rendering: Rendering) -> RenderedPage:
    """Render `page` from its source file or, if it has none, from its pre-rendered image."""
    if page.file:
        return reader.render_page_image(Path(page.file.path), page.file.page, rendering, detect_rotation=False)
    with NamedTemporaryFile() as file:
        Path(file.name).write_bytes(read_image(manifest, page))
        return reader.render_page_image(Path(file.name), number=1, rendering=rendering)
