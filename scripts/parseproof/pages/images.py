"""Encode and decode page images.

The encoded bytes are hashed into the keys of cached model responses, so a change to an encoder repeats paid requests.
"""

import io

from PIL import Image, UnidentifiedImageError

from parseproof.errors import UserError
from parseproof.formats.pages import RenderedPage

JPEG_QUALITY = 92
RAW_MEDIA_TYPE = "image/raw"  # Zstandard-compressed RGB pixels; internal, and never sent to a server

Image.MAX_IMAGE_PIXELS = None  # some benchmark pages exceed Pillow's limit; `sizes.py` limits the rendered size

# By Pillow's format name. MPO is a camera's JPEG with additional frames.
_MEDIA_TYPE_BY_FORMAT = {"JPEG": "image/jpeg", "MPO": "image/jpeg", "PNG": "image/png"}


def load_encoded_page(data: bytes) -> RenderedPage:
    """Return the JPEG or PNG `data` as a page, unchanged. Only its header is parsed."""
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]) as image:
            media_type = _MEDIA_TYPE_BY_FORMAT[str(image.format)]
            return RenderedPage(data=data, media_type=media_type, width=image.width, height=image.height)
    except UnidentifiedImageError as error:
        raise UserError("it is not a JPEG or PNG image") from error


def encode_page(image: Image.Image, scale: float = 1.0, kind: str = "jpeg") -> RenderedPage:
    """Encode `image` in the format `kind`: "jpeg", "png" or "raw".

    `scale` is only recorded. It is below 1 if the page was shrunk to a size limit.
    """
    data = {"jpeg": _encode_jpeg, "png": _encode_png, "raw": _encode_raw}[kind](image)
    return RenderedPage(data=data, media_type=f"image/{kind}", width=image.width, height=image.height, scale=scale)


def _encode_jpeg(image: Image.Image) -> bytes:
    """Encode without chroma subsampling. The result decodes to the same pixels as that of MuPDF's slower encoder."""
    image.save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY, subsampling=0, comment=b"")
    return file.getvalue()


def _encode_png(image: Image.Image) -> bytes:
    """Encode with imagecodecs. Pillow tries every PNG filter on every row, and takes ten times as long."""
    import numpy as np
    from imagecodecs import PNG, png_encode  # not every environment that imports this module has it

    return bytes(png_encode(np.asarray(convert_to_rgb(image)), level=1, filter=PNG.FILTER.UP))


def _encode_raw(image: Image.Image) -> bytes:
    """Compress the RGB pixels losslessly, because over a hundred pages can be in memory at once."""
    from imagecodecs import zstd_encode

    return bytes(zstd_encode(convert_to_rgb(image).tobytes(), level=1))


def decode_page(page: RenderedPage) -> Image.Image:
    if page.media_type == RAW_MEDIA_TYPE:
        from imagecodecs import zstd_decode

        return Image.frombytes("RGB", (page.width, page.height), zstd_decode(page.data))
    image = Image.open(io.BytesIO(page.data))
    image.load()
    return image


def convert_to_rgb(image: Image.Image) -> Image.Image:
    """Convert `image`, of any bit depth and color model, to 8-bit RGB on a white background."""
    if image.mode.startswith("I") or image.mode == "F":  # integer or float pixel values of more than 8 bits
        image = _scale_to_eight_bits(image)
    return flatten_alpha(image)


def flatten_alpha(image: Image.Image) -> Image.Image:
    """Composite `image` over white, and return it as RGB. An opaque RGB image is returned without a copy."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        background = Image.new("RGB", image.size, "white")
        background.paste(image, mask=image)
        return background
    return image if image.mode == "RGB" else image.convert("RGB")


def _scale_to_eight_bits(image: Image.Image) -> Image.Image:
    """Map the maximum pixel value to 255. Scanners use 10 to 16 bits, and Pillow would clip such values to white."""
    image = image.convert("F")
    _, max_value = image.getextrema()
    gain = 255 / max_value if isinstance(max_value, float) and max_value > 0 else 1
    return image.point(lambda value: value * gain).convert("L")
