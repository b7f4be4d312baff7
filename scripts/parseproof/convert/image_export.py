"""Save a document's pictures and charts in a directory next to its Markdown file."""

import asyncio
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from parseproof.convert.output_directory import OutputDirectory
from parseproof.convert.page_loader import DocumentWorkerPool, PageRef
from parseproof.convert.parsed_pages import PageContent
from parseproof.convert.text_comparison import is_saved_as_picture
from parseproof.document.box import Box
from parseproof.document.page import Element
from parseproof.errors import escape_control_characters
from parseproof.execution.workers import TaskFailure
from parseproof.formats.documents import ConversionIssue, ExaminedFile, ParsedPage, StripResponses
from parseproof.formats.pages import Rendering
from parseproof.pages.reader import open_document
from parseproof.postprocess.document import DocumentPage
from parseproof.predictions.pages import build_document_page
from parseproof.storage.hashes import hash_bytes

# The number of pages whose pictures are cropped concurrently.
_PAGES_PER_BATCH = 32
_MAX_PICTURES_PER_PAGE = 100

# The margin around a crop, as a fraction of the page's side. A predicted box often clips the edge of the picture.
_CROP_MARGIN_FRACTION = 0.003
# A picture is a drawing, not a photograph, if it has at most this many colors and one color fills over half its area.
_MAX_DRAWING_COLORS = 4096


class ImageExporter:
    """Save one document's pictures under names derived from their content.

    A logo on every page is therefore saved once, and a link never refers to another picture after a rerun.
    """

    def __init__(self, document: ExaminedFile, output: OutputDirectory, worker_pool: DocumentWorkerPool) -> None:
        self.outputs: dict[str, str] = {}  # the digest of each file written, by path in the output directory
        self.failures: list[ConversionIssue] = []
        self._document, self._output, self._worker_pool = document, output, worker_pool
        self._pictures_directory = f"{document.file.name}.pictures"
        self._links_by_digest: dict[str, str] = {}

    async def export_images(self, pages: Sequence[PageContent], plain_text: bool) -> list[DocumentPage]:
        """Save the pictures of `pages`, and return each page's elements with the links to its pictures.

        With `plain_text`, the elements' text is treated as literal text instead of Markdown.
        """
        document_pages: list[DocumentPage] = []
        for start in range(0, len(pages), _PAGES_PER_BATCH):
            batch = pages[start : start + _PAGES_PER_BATCH]
            document_pages += await asyncio.gather(*(self._export_page(page, plain_text) for page in batch))
        self.failures.sort(key=lambda failure: failure.page or 0)
        return document_pages

    async def _export_page(self, content: PageContent, plain_text: bool) -> DocumentPage:
        page = content.page
        # A tall image is parsed in horizontal strips. Each item is a strip's elements and box (None if unsplit).
        strips: list[tuple[Sequence[Element], Box | None]] = []
        links_by_element_index: dict[int, str] = {}
        for responses, elements in zip(page.responses, content.elements, strict=True):
            first_index = sum(len(previous_elements) for previous_elements, _ in strips)
            boxes_by_index = {
                index: element.box
                for index, element in enumerate(elements, first_index)
                if element.box and is_saved_as_picture(element)
            }
            if len(boxes_by_index) > _MAX_PICTURES_PER_PAGE:
                cause = (
                    f"only the first {_MAX_PICTURES_PER_PAGE} of the page's {len(boxes_by_index)} pictures are saved"
                )
                self.failures.append(ConversionIssue(source=self._document.file.source, page=page.number, cause=cause))
            if boxes_by_index:
                paths = await self._save_pictures(
                    page, responses, list(boxes_by_index.values())[:_MAX_PICTURES_PER_PAGE]
                )
                links_by_element_index |= dict(zip(boxes_by_index, paths, strict=False))
            strips.append((elements, responses.strip))
        return replace(build_document_page(page.number, strips, plain_text), pictures=links_by_element_index)

    async def _save_pictures(self, page: ParsedPage, responses: StripResponses, boxes: list[Box]) -> list[str]:
        """Crop `boxes` from the image that was sent for `responses`, save them, and return their relative links."""
        file, strip, page_height = self._document.file, responses.strip, page.frame.height if page.frame else 0
        strip_rows = (round(strip.y1 * page_height), round(strip.y2 * page_height)) if strip else None
        page_ref = PageRef(file, page.number, strip_rows)
        rendering = self._worker_pool.limits.limit_rendering()  # the default rendering, within the pixel limit
        pictures = await self._worker_pool.call_on_page(
            crop_pictures, page_ref, rendering, responses.reply.rotation, boxes
        )
        if isinstance(pictures, TaskFailure):
            cause = escape_control_characters(f"its pictures could not be saved: {pictures.cause}")
            self.failures.append(ConversionIssue(source=file.source, page=page.number, cause=cause))
            return []
        return [self._write_picture(data, suffix) for data, suffix in pictures]

    def _write_picture(self, data: bytes, suffix: str) -> str:
        """Write `data` unless it is already saved, and return its path relative to the Markdown file."""
        if (digest := hash_bytes(data)) not in self._links_by_digest:
            document = self._document
            # `write` returns the name that it used: the requested name, with a number appended if that is taken.
            name = self._output.write(
                f"{self._pictures_directory}/{digest[:12]}", {suffix: data}, document.file.path, document.sha256
            )
            self.outputs[name + suffix] = digest
            self._links_by_digest[digest] = "/".join(name.split("/")[-2:]) + suffix
        return self._links_by_digest[digest]


def crop_pictures(
    path: Path, page_number: int, rendering: Rendering, rotation: int, boxes: list[Box]
) -> list[tuple[bytes, str]]:
    """Return the encoded image and the file suffix for each of `boxes`. Runs in a worker.

    `boxes` refer to the page rotated clockwise by `rotation` degrees.
    """
    document = open_document(path)
    document.reveal_form_values(page_number)
    page = document.render_page(page_number, rendering).image.rotate(-rotation, expand=True)
    return [_encode_picture(page.crop(_compute_crop_window(box, *page.size))) for box in boxes]


def _compute_crop_window(box: Box, width: int, height: int) -> tuple[int, int, int, int]:
    """Return `box`, with a margin, as (left, top, right, bottom) pixels. The result is at least one pixel in size."""
    x1, y1, x2, y2 = Box.from_corners(
        box.x1 - _CROP_MARGIN_FRACTION,
        box.y1 - _CROP_MARGIN_FRACTION,
        box.x2 + _CROP_MARGIN_FRACTION,
        box.y2 + _CROP_MARGIN_FRACTION,
    )
    left, top = min(int(x1 * width), width - 1), min(int(y1 * height), height - 1)
    return left, top, max(left + 1, round(x2 * width)), max(top + 1, round(y2 * height))


def _encode_picture(picture: Image.Image) -> tuple[bytes, str]:
    """Return `picture` encoded as PNG if it is a drawing or else as JPEG, and the file suffix."""
    file, colors = io.BytesIO(), picture.getcolors(_MAX_DRAWING_COLORS)
    if colors and 2 * max(count for count, _ in colors) > picture.width * picture.height:
        picture.save(file, "PNG", compress_level=3)
        return file.getvalue(), ".png"
    picture.save(file, "JPEG", quality=90)
    return file.getvalue(), ".jpg"
