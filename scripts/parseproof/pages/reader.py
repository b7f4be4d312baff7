"""Open a PDF or an image file, whose type is detected from its content, and render or extract its pages.

A malformed file can hang or crash the decoders, so call these functions in worker processes with resource limits.
"""

import os
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from parseproof.errors import UserError
from parseproof.formats.pages import RenderedPage, Rendering
from parseproof.pages.image_files import ImageDocument
from parseproof.pages.images import encode_page
from parseproof.pages.kinds import PDF_SIGNATURE
from parseproof.pages.pdfs import PdfFile
from parseproof.pages.sizes import round_size
from parseproof.pages.text_layer import detect_text_rotation
from parseproof.pages.thumbnails import THUMBNAIL_SIDE_PIXELS, make_thumbnail
from parseproof.storage.fingerprint import get_stat_signature

Document = PdfFile | ImageDocument

_MAX_SIGNATURE_OFFSET = 1024  # PDF viewers accept this many bytes before `%PDF-`


class NotADocumentError(UserError):
    """The file is neither a PDF nor an image in a supported format."""


def render_page_image(path: Path, number: int, rendering: Rendering, detect_rotation: bool = True) -> RenderedPage:
    """Render and encode page `number` (from 1). With `detect_rotation`, also detect its text layer's rotation.

    If a part of the page cannot be rendered, the result's `damage` gives the cause.
    """
    document = _open_and_check_page_number(path, number)
    image, scale, display_list, damage = document.render_page(number, rendering)
    if rendering.multiple > 1:  # the model needs side lengths that are multiples of this many pixels
        image = image.resize(round_size(*image.size, rendering), Image.Resampling[rendering.resampling.upper()])
    page = encode_page(image, scale, rendering.format)
    rotation = detect_text_rotation(display_list) if display_list and detect_rotation else None
    return replace(page, source_pages=document.page_count, text_rotation=rotation, damage=damage)


def render_preview(path: Path, number: int) -> bytes:
    """Return a JPEG thumbnail of page `number`, for a report."""
    return make_thumbnail(
        _open_and_check_page_number(path, number).render_page(number, Rendering(max_side=THUMBNAIL_SIDE_PIXELS)).image
    )


def read_page_file(path: Path, number: int) -> tuple[bytes, str]:
    """Return the bytes and the suffix of a file that contains only page `number`.

    A one-page file is returned unchanged. From a longer one, the page is extracted without the metadata.
    """
    document = _open_and_check_page_number(path, number)
    return (path.read_bytes(), document.suffix) if document.page_count == 1 else document.extract_page(number)


def open_document(path: Path) -> Document:
    """Open `path`, or return the cached document if the file is unchanged. Raises `NotADocumentError`."""
    return _open_document_cached(path, get_stat_signature(path), os.getpid())


def _open_and_check_page_number(path: Path, number: int) -> Document:
    document = open_document(path)
    if not 1 <= number <= document.page_count:
        raise UserError(f"there is no page {number}: the document has {document.page_count} pages")
    return document


@lru_cache(maxsize=2)  # pages arrive in order, so a worker opens a long document once
def _open_document_cached(path: Path, _stat_signature: tuple[int, ...], _process_id: int) -> Document:
    """Open `path`. `_process_id` is in the cache key because a forked worker would share its parent's file offset."""
    with path.open("rb") as file:
        head = file.read(_MAX_SIGNATURE_OFFSET)
    if not head:
        raise NotADocumentError("the file is empty")
    if head.startswith(PDF_SIGNATURE) or (PDF_SIGNATURE in head and path.suffix.lower() == ".pdf"):
        return PdfFile(path)
    try:
        return ImageDocument(path)
    except (OSError, ValueError, EOFError, SyntaxError, TypeError) as error:  # Pillow's errors for bad headers
        raise NotADocumentError("the file is neither a PDF nor a readable image") from error
