"""Create the page thumbnails that reports display."""

import io

from PIL import Image

from parseproof.pages.images import convert_to_rgb

THUMBNAIL_SIDE_PIXELS = 1100


def make_thumbnail(image: Image.Image) -> bytes:
    """Return `image` as a JPEG of at most `THUMBNAIL_SIDE_PIXELS` a side.

    If `image` is a JPEG that is not yet loaded, it is decoded at a reduced size.
    """
    image.draft("RGB", (THUMBNAIL_SIDE_PIXELS, THUMBNAIL_SIDE_PIXELS))
    scaled = convert_to_rgb(image)
    scaled.thumbnail((THUMBNAIL_SIDE_PIXELS, THUMBNAIL_SIDE_PIXELS), Image.Resampling.HAMMING)
    scaled.save(file := io.BytesIO(), "JPEG", quality=65)
    return file.getvalue()


def make_thumbnail_from_bytes(encoded: bytes) -> bytes:
    return make_thumbnail(Image.open(io.BytesIO(encoded)))


def get_thumbnail_name(sha256: str) -> str:
    """Return the file name of the thumbnail of the page image whose digest is `sha256`."""
    return f"image-{sha256[:20]}-{THUMBNAIL_SIDE_PIXELS}.jpg"
