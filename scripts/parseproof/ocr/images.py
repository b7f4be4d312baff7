"""Decode and resize images as the arrays that the OCR models take."""

import io
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parseproof.errors import UserError
from parseproof.pages.images import flatten_alpha

Pixels = NDArray[Any]  # an image array of shape (height, width, 3), in BGR order

MAX_MEGAPIXELS = 160
DOWNSCALE_ABOVE_MEGAPIXELS = 40  # a larger image's width and height are halved, to limit a worker's memory


def decode_image(data: bytes) -> Pixels:
    """Decode `data` to BGR pixels. Raises `UserError` if it is invalid or larger than `MAX_MEGAPIXELS`."""
    try:
        image: Image.Image = Image.open(io.BytesIO(data))
        if image.width * image.height > MAX_MEGAPIXELS * 1e6:
            raise ValueError(f"the image has {image.width} x {image.height} pixels")
        if image.width * image.height > DOWNSCALE_ABOVE_MEGAPIXELS * 1e6:
            image.thumbnail((image.width // 2, image.height // 2), reducing_gap=1)
        pixels = flatten_alpha(image).tobytes("raw", "BGR")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(
            f"Failed to load image: {error}. Send a complete JPEG or PNG of at most {MAX_MEGAPIXELS} megapixels."
        ) from error
    return np.frombuffer(pixels, np.uint8).reshape(image.height, image.width, 3)


def resize_image(image: Pixels, width: float, height: float) -> Pixels:
    method = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (max(1, round(width)), max(1, round(height))), interpolation=method))
