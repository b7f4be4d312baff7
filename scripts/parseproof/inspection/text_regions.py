"""Locate text in a page image by its shape, without OCR. Photographs and ruled lines yield few regions.

Ink means the pixels that contrast with their background. A region's `length` is its width divided by its line height.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from parseproof.document.box import Box
from parseproof.formats.documents import TextRegion

type Mask = NDArray[Any]  # a boolean per pixel

MAX_PIXELS = 1_500_000  # the pixel lengths below assume a page image of about this area
# In gray levels from 0 to 255:
_MIN_CONTRAST = 40  # between ink and its background
_MAX_DARK_BACKGROUND_LEVEL = 110  # on a darker background, ink is lighter than the background
# In pixels:
_BACKGROUND_WINDOW = 41  # the side of the square whose mean is the background level
_MIN_RULED_LINE_LENGTH = 51
_MAX_LETTER_GAP = 7
_MIN_WORD_HEIGHT, _MAX_WORD_HEIGHT = 6, 50
_PADDING = 3  # added around an excluded box, and checked for ink above and below a word

_MIN_ASPECT_RATIO = 1.5  # a word's width over its height
_MIN_INK_FRACTION, _MAX_INK_FRACTION = 0.15, 0.7  # of a word's bounding box
# Runs of ink along a pixel row of a word, per length equal to the word's height.
_MIN_STROKE_DENSITY = 1.5
_MIN_SURROUNDING_BACKGROUND_FRACTION = 0.9  # in the `_PADDING` rows above and below a word


def find_text_regions(image: Image.Image, excluded: Iterable[Box] = ()) -> list[TextRegion]:
    """Return the words or phrases of `image` outside the `excluded` boxes.

    The result has either the horizontal or the vertical ones, whichever have the greater total length.
    """
    ink = _find_ink(np.asarray(image.convert("L")))
    for box in excluded:
        top, bottom = int(box.y1 * image.height) - _PADDING, int(box.y2 * image.height) + _PADDING
        left, right = int(box.x1 * image.width) - _PADDING, int(box.x2 * image.width) + _PADDING
        ink[max(0, top) : bottom + 1, max(0, left) : right + 1] = False
    if not ink.any():
        return []
    ink &= ~(_find_ruled_lines(ink, axis=0) | _find_ruled_lines(ink, axis=1))
    vertical = [
        TextRegion(Box(box.y1, box.x1, box.y2, box.x2), length)
        for box, length in _find_horizontal_words(np.ascontiguousarray(ink.T))
    ]
    return max(_find_horizontal_words(ink), vertical, key=lambda regions: sum(region.length for region in regions))


def _find_ink(gray: NDArray[Any]) -> Mask:
    """Return the pixels that are darker than a light background, or lighter than a dark one."""
    background = ndimage.uniform_filter(gray, _BACKGROUND_WINDOW).astype(np.int16)
    difference = background - gray
    return np.asarray(np.where(background < _MAX_DARK_BACKGROUND_LEVEL, -difference, difference) > _MIN_CONTRAST)


def _find_ruled_lines(ink: Mask, axis: int) -> Mask:
    """Return the pixels of `ink` that belong to long straight lines along `axis`."""
    eroded = ndimage.minimum_filter1d(ink, _MIN_RULED_LINE_LENGTH, axis, mode="constant")
    return np.asarray(ndimage.maximum_filter1d(eroded, _MIN_RULED_LINE_LENGTH, axis))


def _find_horizontal_words(ink: Mask) -> list[TextRegion]:
    height, width = ink.shape
    labels, _ = ndimage.label(ndimage.maximum_filter1d(ink, _MAX_LETTER_GAP, axis=1))
    return [
        TextRegion(
            Box(columns.start / width, rows.start / height, columns.stop / width, rows.stop / height),
            (columns.stop - columns.start - _MAX_LETTER_GAP + 1) / (rows.stop - rows.start),
        )
        for rows, columns in ndimage.find_objects(labels)
        if _is_word(ink, rows, columns)
    ]


def _is_word(ink: Mask, rows: slice, columns: slice) -> bool:
    height, width = rows.stop - rows.start, columns.stop - columns.start - _MAX_LETTER_GAP + 1
    if not _MIN_WORD_HEIGHT <= height <= _MAX_WORD_HEIGHT or width < _MIN_ASPECT_RATIO * height:
        return False
    patch = ink[rows, columns]
    ink_count = np.count_nonzero(patch)
    if not _MIN_INK_FRACTION <= ink_count / (width * height) <= _MAX_INK_FRACTION:
        return False
    middle = patch[height // 3 : height - height // 3]
    stroke_count = np.count_nonzero(middle[:, 1:] & ~middle[:, :-1]) / len(middle)
    surrounding_ink_count = (
        np.count_nonzero(ink[max(0, rows.start - _PADDING) : rows.stop + _PADDING, columns]) - ink_count
    )
    is_isolated = surrounding_ink_count <= (1 - _MIN_SURROUNDING_BACKGROUND_FRACTION) * 2 * _PADDING * width
    return bool(is_isolated and stroke_count >= _MIN_STROKE_DENSITY * width / height)
