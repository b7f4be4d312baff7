"""Check a PDF's text layer: whether its characters are valid, and whether it covers the visible text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from parseproof.ocr.lines import Rect
from parseproof.parsers.pdftext.styled_lines import UNMAPPED_CHARACTER, StyledLine

_LATIN_WORD = re.compile(r"\b[A-Za-z]{4,}\b")
_VOWELS = re.compile("[aeiouyAEIOUY]")
_ACCENTED_LETTER = re.compile("[\u00c0-\u00ff]")
_RARE_PUNCTUATION = re.compile(r"""[!"#$&'*+;<=>?@\\^`{|}~]""")
# The alphabets of U+0370 to U+1DFF (Greek, Cyrillic, Arabic, Indic and others), Korean, and Hebrew and Arabic variants.
_OCR_UNSUPPORTED_CHARACTER = re.compile("[\u0370-\u1dff\uac00-\ud7af\ufb1d-\ufdff\ufe70-\ufefc]")
_LONG_WORD = re.compile(r"\S{4,}")

MAX_GARBLED_FRACTION = 0.05  # of a page's characters; this tolerates a few unmapped symbols in a formula
_MAX_GARBLED_FRACTION_WITHOUT_OCR = 0.3  # above this, OCR is used even for an alphabet that it does not support
_MIN_SAMPLE_LENGTH = 60  # characters in a font's long words; with fewer, its Unicode mapping is not assessed
_MIN_SAMPLE_WORD_COUNT = 8  # distinct Latin words; with fewer, missing vowels are not assessed

_RENDER_PIXEL_COUNT = 1_000_000  # the size of the rendering in `InkMap`
# Of 255 gray levels:
_MIN_DRAWING_CONTRAST = 20  # `find_drawings` uses half of this as its gradient threshold
_MIN_INK_CONTRAST = 48
# In pixels:
_CLOSING_RADIUS = 4  # gaps of up to twice this are closed, so that nearby strokes form one drawing
_FRAME_WIDTH = 8  # a shape that is empty inside a border of this width is a frame
_MIN_PICTURE_SIDE = 36


def get_garbled_fraction(lines: Sequence[StyledLine]) -> float:
    """Return the fraction of the characters in `lines` that have a missing or wrong Unicode mapping."""
    characters_by_font: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        for glyph in line.glyphs:
            characters_by_font[glyph.style.font].append(glyph.character)
        characters_by_font[line.glyphs[-1].style.font].append(" ")
    texts = ["".join(characters) for characters in characters_by_font.values()]
    garbled_count = sum(len(text) if _is_garbled(text) else len(UNMAPPED_CHARACTER.findall(text)) for text in texts)
    # A single unmapped character at the start of a line is a bullet, and is not counted.
    bullet_count = sum(
        bool(UNMAPPED_CHARACTER.match(line.line.text)) and line.line.text[1:2] in ("", " ") for line in lines
    )
    return (garbled_count - bullet_count) / max(1, sum(map(len, texts)))


def is_better_read_by_ocr(lines: Sequence[StyledLine], garbled_fraction: float) -> bool:
    """Return True if `garbled_fraction` is high, unless the text is largely valid and in an alphabet that OCR lacks."""
    if garbled_fraction <= MAX_GARBLED_FRACTION:
        return False
    text = "".join(styled_line.line.text for styled_line in lines)
    return (
        garbled_fraction > _MAX_GARBLED_FRACTION_WITHOUT_OCR
        or len(_OCR_UNSUPPORTED_CHARACTER.findall(text)) < len(text) / 2
    )


def _is_garbled(text: str) -> bool:
    """Detect a wrong Unicode mapping, which yields words without vowels, or mostly accented letters or punctuation."""
    word_characters = "".join(_LONG_WORD.findall(text))
    if len(word_characters) < _MIN_SAMPLE_LENGTH:
        return False
    latin_words = set(_LATIN_WORD.findall(text))
    lacks_vowels = (
        len(latin_words) >= _MIN_SAMPLE_WORD_COUNT
        and sum(not _VOWELS.search(word) for word in latin_words) > len(latin_words) / 5
    )
    return (
        lacks_vowels
        or len(_ACCENTED_LETTER.findall(word_characters)) > len(word_characters) / 2
        or len(_RARE_PUNCTUATION.findall(word_characters)) > len(word_characters) / 3
    )


class InkMap:
    """Locate ink, the pixels that look like text, and drawings in a low-resolution grayscale rendering of a page.

    Rectangles are in PDF points.
    """

    def __init__(self, page: pymupdf.Page) -> None:
        self._zoom = (_RENDER_PIXEL_COUNT / abs(page.rect)) ** 0.5
        pixels = page.get_pixmap(matrix=pymupdf.Matrix(self._zoom, self._zoom), colorspace=pymupdf.csGRAY)
        self._gray = np.frombuffer(pixels.samples, np.uint8).reshape(pixels.height, pixels.width)

    def count_ink_inside_and_outside(self, rects: Iterable[Rect]) -> tuple[int, int]:
        """Return the number of ink pixels inside and outside `rects`."""
        mask = self._ink_mask.copy()
        total_count = int(np.count_nonzero(mask))
        outside_count = int(np.count_nonzero(self._clear_rects(mask, rects)))
        return total_count - outside_count, outside_count

    def count_ink_pixels(self, area: Rect, excluded: Iterable[Rect]) -> int:
        """Return the number of ink pixels in `area` that are outside the `excluded` rectangles."""
        return int(
            np.count_nonzero(self._clear_rects(self._ink_mask.copy(), excluded)[self._get_pixel_slices(area, margin=0)])
        )

    @cached_property
    def _ink_mask(self) -> NDArray[Any]:
        """The pixels with a gradient along both axes, which glyphs have and straight lines do not."""
        y_gradient, x_gradient = (self._compute_gradient(size) for size in ((3, 1), (1, 3)))
        return np.asarray(np.minimum(x_gradient, y_gradient) > _MIN_INK_CONTRAST)

    def find_drawings(self, rects: Iterable[Rect]) -> list[Rect]:
        """Return the bounds of the connected components that are drawn outside `rects`."""
        mask = self._clear_rects(self._compute_gradient((3, 3)) > _MIN_DRAWING_CONTRAST // 2, rects).astype(np.uint8)
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((2 * _CLOSING_RADIUS + 1,) * 2, np.uint8))
        _, _, components, _ = cv2.connectedComponentsWithStats(closed)
        return [
            Rect(*(edge / self._zoom for edge in (left, top, left + width, top + height)))
            for left, top, width, height, _ in components[1:].tolist()  # component 0 is the background
            if min(width, height) >= _MIN_PICTURE_SIDE and not self._is_frame(mask, left, top, width, height)
        ]

    def _is_frame(self, mask: NDArray[Any], left: int, top: int, width: int, height: int) -> bool:
        """Return whether the component is an empty box or a background panel."""
        return not mask[
            top + _FRAME_WIDTH : top + height - _FRAME_WIDTH, left + _FRAME_WIDTH : left + width - _FRAME_WIDTH
        ].any()

    def _compute_gradient(self, size: tuple[int, int]) -> NDArray[Any]:
        """Return the range of gray levels around each pixel, in a window of `size` (rows, columns)."""
        return np.asarray(cv2.morphologyEx(self._gray, cv2.MORPH_GRADIENT, np.ones(size, np.uint8)))

    def _clear_rects(self, mask: NDArray[Any], rects: Iterable[Rect]) -> NDArray[Any]:
        """Set `mask` to False inside `rects` and 2 pixels around them, in place, and return it."""
        for rect in rects:
            mask[self._get_pixel_slices(rect, margin=2)] = False
        return mask

    def _get_pixel_slices(self, rect: Rect, margin: int) -> tuple[slice, slice]:
        """Return the (rows, columns) of the rendering that cover `rect`, plus `margin` pixels."""
        left, top, right, bottom = (int(edge * self._zoom) for edge in rect)
        return (
            slice(max(0, top - margin), max(0, bottom + 1 + margin)),
            slice(max(0, left - margin), max(0, right + 1 + margin)),
        )


cv2.setNumThreads(1)
