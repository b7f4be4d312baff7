"""`View`, the image that a parser sends to its model: a page, optionally rotated, cropped or masked in memory."""

import io
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock

from PIL import Image, ImageDraw

from parseproof.document.box import Box, Window
from parseproof.formats.pages import RenderedPage
from parseproof.pages.images import RAW_MEDIA_TYPE, decode_page, encode_page
from parseproof.storage.hashes import hash_bytes

# Pillow's save options. The crop quality is the one that NVIDIA used for Nemotron's published scores. A rotated or
# masked page has already been compressed once, so it uses the maximum quality.
CROP_JPEG_OPTIONS = {"quality": 95}
PAGE_JPEG_OPTIONS = {"quality": 100, "subsampling": 0}
# The number of decoded pages to cache. A page's crops are requested consecutively, so a few are enough.
MAX_DECODED_PAGES = 4


@dataclass(frozen=True)
class View:
    """An encoded image, and the changes to make before it is sent. Derive one with `dataclasses.replace`."""

    original: RenderedPage = field(repr=False)
    sha256: str  # of the original
    blank: bool = False  # the page was detected as blank, so no request is sent for it
    rotation: int = 0  # clockwise, in degrees
    window: Window | None = None  # the crop, in pixels of the rotated page
    masked_boxes: tuple[Box, ...] = ()  # painted white, after cropping

    @classmethod
    def from_image(cls, image: Image.Image) -> View:
        """Create a PNG view of `image`. Encoding is CPU-bound, so call this with `asyncio.to_thread`."""
        return cls.from_page(encode_page(image, kind="png"))

    @classmethod
    def from_page(cls, original: RenderedPage) -> View:
        return cls(original, hash_bytes(original.data))

    @property
    def page_size(self) -> tuple[int, int]:
        """The width and height of the rotated page in pixels, before cropping."""
        width, height = self.original.width, self.original.height
        return (height, width) if self.rotation % 180 else (width, height)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels of the image that is sent."""
        window = self.window
        return (window.right - window.left, window.bottom - window.top) if window else self.page_size

    @property
    def is_unchanged(self) -> bool:
        """Whether `encode` returns the original's bytes. Raw pixels are encoded, since no server accepts them."""
        return not (self.rotation or self.window or self.masked_boxes or self.original.media_type == RAW_MEDIA_TYPE)

    def encode(self) -> tuple[bytes, str]:
        """Return the bytes to send, and their media type."""
        if self.is_unchanged:
            return self.original.data, self.original.media_type
        self.render_pixels().save(
            buffer := io.BytesIO(), "JPEG", **(CROP_JPEG_OPTIONS if self.window else PAGE_JPEG_OPTIONS)
        )
        return buffer.getvalue(), "image/jpeg"

    def render_pixels(self) -> Image.Image:
        """Return a new RGB image with the rotation, window and masks applied."""
        image = self._decode_original()
        if self.rotation:
            image = image.rotate(-self.rotation, expand=True)
        if self.window:
            image = image.crop(self.window)
        image = image.convert("RGB")  # always a copy
        draw, (width, height) = ImageDraw.Draw(image), image.size
        for box in self.masked_boxes:
            draw.rectangle((box.x1 * width, box.y1 * height, box.x2 * width, box.y2 * height), fill="white")
        return image

    def _decode_original(self) -> Image.Image:
        """Decode the original once, however many threads crop it."""
        entry = _get_cache_entry(self.sha256)
        with entry.lock:
            if entry.image is None:
                entry.image = decode_page(self.original)
            return entry.image


@dataclass
class _DecodedImageEntry:
    image: Image.Image | None = None
    lock: Lock = field(default_factory=Lock)


@lru_cache(MAX_DECODED_PAGES)
def _get_cache_entry(sha256: str) -> _DecodedImageEntry:
    """Return the shared entry for the image with this digest. It is empty at first, and the caller fills it."""
    return _DecodedImageEntry()
