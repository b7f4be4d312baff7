"""Decide which glyphs of a PDF page are visible.

The page is rendered with and without its text. A glyph is visible if most of its pixels differ between the two. This
accounts for shapes, images and annotations on top of the glyph, clipping, transparency and the background color.

Where texts overlap, their pixels cannot be told apart, so they are rendered in separate groups, called layers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from math import inf
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray

from parseproof.pages.devices import Pixels, Renderer, extract_indexed_text

# Dictionaries of PyMuPDF's `rawdict` format. A line has `spans`, its direction vector `dir`, and `wmode` (1 for
# vertical writing). A span has `chars` and a font `size`. A char has its text `c`, its baseline `origin` and a `bbox`.
type RawLine = dict[str, Any]
type RawSpan = dict[str, Any]
type RawChar = dict[str, Any]
type Bounds = tuple[float, float, float, float]  # left, top, right and bottom, in points

# No extraction flag is set, so clipped text is extracted too. Otherwise its pixels would be attributed to other text.
_TEXT_FLAGS = 0
_FILLED_OR_STROKED_FLAGS = 16 | 32  # bits of a span's `char_flags`
_RENDERED_PIXEL_COUNT = 1_000_000  # per rendering of the page
_MIN_FONT_POINTS = 1  # smaller text counts as hidden
_MIN_CONTRAST = 20  # of 255: the difference from the background at which an opaque pixel is visible
_MIN_GLYPH_ALPHA = 16  # of 255: fainter pixels are not part of a glyph
_MAX_HIDDEN_FRACTION = 0.5  # of a glyph's pixels; a glyph with more is hidden
_NEGLIGIBLE_HIDDEN_GLYPHS = 0.02  # a span whose hidden pixels add up to fewer glyphs counts as fully visible
_MAX_AXIS_DEVIATION = 0.01  # in radians: a line within this angle of an axis is horizontal or vertical
_MIN_OVERLAP_POINTS = 0.5  # spans that overlap by less are only adjacent
# The extent above and below the baseline that contains a glyph and no part of the adjacent lines, in multiples of the
# font size.
_ASCENT_EMS, _DESCENT_EMS = 0.72, 0.15
_MAX_LAYER_COUNT = 8  # each costs two renderings
# A scan shows text in a region if this fraction of its pixels are corners: gradients this strong (of 255) on both axes.
_MIN_CORNER_DENSITY, _MIN_CORNER_GRADIENT = 0.04, 16
_THIN_PUNCTUATION = frozenset("-‐‑–—−_.,·")
_FULL_BLOCK = "█"


def classify_glyphs(display_list: pymupdf.DisplayList, is_scan: bool = False) -> list[RawLine]:
    """Return the page's lines in content order, with the key `hidden` on each invisible char other than a space.

    `is_scan` means that the page may be a scanned image. If most of its text is hidden, that text is then treated as
    the result of OCR: a word is visible if the image has text at its position, and its line gets `is_ocr_layer`.
    """
    lines = _get_lines(pymupdf.TextPage(display_list.get_textpage(_TEXT_FLAGS)))
    if not lines:
        return []
    renderer, page_bounds = Renderer(display_list, _RENDERED_PIXEL_COUNT), tuple(pymupdf.Rect(display_list.rect))
    background = renderer.render_background()
    text_pixels = _TextPixels(renderer, background)
    layer_by_operation: dict[int, int] = {}
    has_self_overlap = any(text_pixels.get_hidden_fraction(line["bbox"]) and has_backward_step(line) for line in lines)
    if has_self_overlap or any(_find_overlaps(lines, text_pixels)):
        # From here on, a span's `color` is the index of the text operation (MuPDF's drawing call) that painted it.
        lines = _get_lines(extract_indexed_text(display_list, _TEXT_FLAGS))
        layer_by_operation = _assign_layers(lines, text_pixels)
    for layer, spans in _group_by_layer(lines, layer_by_operation).items():
        operations = {operation for operation in layer_by_operation if layer_by_operation[operation] == layer}
        layer_pixels = text_pixels if layer is None else _TextPixels(renderer, background, operations)
        for span, line in spans:
            _classify_span(span, line, layer_pixels, page_bounds)
    for line in lines:
        if "has_hidden" in line:
            _restore_punctuation(line)
    _hide_glyphs_under_block_characters(lines)
    if is_scan:
        _restore_ocr_layer(lines, renderer, background)
    return lines


def get_chars(line: RawLine) -> list[RawChar]:
    return [char for span in line["spans"] for char in span["chars"]]


def has_advance(char: RawChar) -> bool:
    """Return whether the box of `char` has an area. It has none for a combining mark or a ligature's later chars."""
    left, top, right, bottom = char["bbox"]
    return bool(left < right and top < bottom)


def has_backward_step(line: RawLine) -> bool:
    """Return whether a glyph of `line` starts before the center of its predecessor, and so is printed over it."""
    (x_direction, y_direction), center = line["dir"], -inf
    for char in get_chars(line):
        (x, y), (left, top, right, bottom) = char["origin"], char["bbox"]
        if left < right and top < bottom and char["c"] != " ":
            if x * x_direction + y * y_direction < center:
                return True
            center = ((left + right) * x_direction + (top + bottom) * y_direction) / 2
    return False


class _TextPixels:
    """The pixels that the selected text `operations` paint, and those of them that look like the `background`.

    `background` is the page rendered without text. `operations` are the indices of MuPDF's text drawing calls, or None
    for all of them.
    """

    def __init__(self, renderer: Renderer, background: Pixels, operations: set[int] | None = None) -> None:
        self._renderer, alpha = renderer, renderer.render_coverage(operations)
        painted_indices = np.flatnonzero(alpha >= _MIN_GLYPH_ALPHA)
        self._painted, self._hidden = np.zeros_like(alpha), np.zeros_like(alpha)
        if painted_indices.size:
            painted_alpha: Any = alpha.take(painted_indices).astype(np.int32)
            page_pixels: Any = (
                renderer.render_page(operations).reshape(-1, 3).take(painted_indices, axis=0).astype(np.int32)
            )
            red, green, blue = np.abs(page_pixels - background.reshape(-1, 3).take(painted_indices, axis=0)).T
            is_hidden = np.maximum(np.maximum(red, green), blue) * 255 < _MIN_CONTRAST * painted_alpha
            self._painted.put(painted_indices, painted_alpha)
            self._hidden.put(painted_indices[is_hidden], painted_alpha[is_hidden])

    def get_hidden_fraction(self, bounds: Bounds) -> float | None:
        """Return the fraction of the text pixels within `bounds` that is not visible, or None if there are none."""
        window = _get_pixel_slices(self._renderer, bounds)
        painted, hidden = self._painted[window], self._hidden[window]
        if not np.count_nonzero(hidden):
            return 0 if np.count_nonzero(painted) else None
        return int(hidden.sum()) / int(painted.sum())


def _get_pixel_slices(renderer: Renderer, bounds: Bounds) -> tuple[slice, slice]:
    """Return the rows and columns of the pixels within `bounds`: at least one of each, if they are on the page."""
    (x, y), zoom = renderer.origin, renderer.zoom
    left, top = round((bounds[0] - x) * zoom), round((bounds[1] - y) * zoom)
    right, bottom = max(left + 1, round((bounds[2] - x) * zoom)), max(top + 1, round((bounds[3] - y) * zoom))
    return slice(max(0, top), max(0, bottom)), slice(max(0, left), max(0, right))


def _get_lines(text_page: pymupdf.TextPage) -> list[RawLine]:
    return [line for block in text_page.extractRAWDICT()["blocks"] for line in block.get("lines", ())]


def _is_painted(span: RawSpan) -> bool:
    """Return whether `span` is filled or stroked, is not fully transparent, and is large enough to be read."""
    is_legible = max(span["size"], span["bbox"][3] - span["bbox"][1]) >= _MIN_FONT_POINTS
    return bool(span["alpha"] and span["char_flags"] & _FILLED_OR_STROKED_FLAGS and is_legible)


def _get_glyph_bounds(item: RawSpan | RawChar, size: float, line: RawLine) -> Bounds:
    """Return the box of `item` without the line spacing that its font declares. `size` is the font size.

    The box of a diagonal or vertically written line is returned unchanged.
    """
    (left, top, right, bottom), (x, y), (x_direction, y_direction) = item["bbox"], item["origin"], line["dir"]
    if line["wmode"] or abs(x_direction * y_direction) > _MAX_AXIS_DEVIATION or size < _MIN_FONT_POINTS:
        return left, top, right, bottom
    if abs(x_direction) > abs(y_direction):
        start, end = sorted((y - x_direction * _ASCENT_EMS * size, y + x_direction * _DESCENT_EMS * size))
        return left, start, right, end
    start, end = sorted((x + y_direction * _ASCENT_EMS * size, x - y_direction * _DESCENT_EMS * size))
    return start, top, end, bottom


def _classify_span(span: RawSpan, line: RawLine, text_pixels: _TextPixels, page_bounds: Bounds) -> None:
    """Set `hidden` on each char of `span` that is invisible or off the page, and then `has_hidden` on `line`."""
    span_hidden_fraction = text_pixels.get_hidden_fraction(span["bbox"]) if _is_painted(span) else None
    if (
        span_hidden_fraction == 0
        and _contains_point(page_bounds, *span["bbox"][:2])
        and _contains_point(page_bounds, *span["bbox"][2:])
    ):
        return
    is_hidden = span_hidden_fraction is None or span_hidden_fraction > _MAX_HIDDEN_FRACTION
    for char in span["chars"]:
        if char["c"].isspace():
            continue
        left, top, right, bottom = glyph_bounds = _get_glyph_bounds(char, span["size"], line)
        if not _contains_point(page_bounds, (left + right) / 2, (top + bottom) / 2):
            is_hidden = True
        elif span_hidden_fraction is not None and has_advance(char):  # else the last `is_hidden` applies
            hidden_fraction = text_pixels.get_hidden_fraction(glyph_bounds)
            hidden_fraction = (
                text_pixels.get_hidden_fraction(char["bbox"]) if hidden_fraction is None else hidden_fraction
            )
            is_hidden = is_hidden if hidden_fraction is None else hidden_fraction > _MAX_HIDDEN_FRACTION
        if is_hidden:
            char["hidden"] = line["has_hidden"] = True


def _contains_point(bounds: Bounds, x: float, y: float) -> bool:
    return bounds[0] <= x <= bounds[2] and bounds[1] <= y <= bounds[3]


def _find_overlaps(lines: Sequence[RawLine], text_pixels: _TextPixels) -> Iterator[tuple[RawSpan, list[RawSpan]]]:
    """Yield each partly hidden span with the spans that overlap it, whose pixels could be mistaken for its own."""
    spans, span_bounds = [], []
    for line in lines:
        for span in line["spans"]:
            if _is_painted(span) and not all(char["c"].isspace() for char in span["chars"]):
                spans.append(span)
                span_bounds.append(_get_glyph_bounds(span, span["size"], line))
    lefts, tops, rights, bottoms = np.array(span_bounds).reshape(-1, 4).T
    for span, glyph_bounds in zip(spans, span_bounds, strict=True):
        if (text_pixels.get_hidden_fraction(glyph_bounds) or 0) * len(span["chars"]) > _NEGLIGIBLE_HIDDEN_GLYPHS:
            left, top = glyph_bounds[0] + _MIN_OVERLAP_POINTS, glyph_bounds[1] + _MIN_OVERLAP_POINTS
            right, bottom = glyph_bounds[2] - _MIN_OVERLAP_POINTS, glyph_bounds[3] - _MIN_OVERLAP_POINTS
            overlaps = (lefts < right) & (tops < bottom) & (rights > left) & (bottoms > top)
            if others := [spans[index] for index in np.flatnonzero(overlaps) if spans[index] is not span]:
                yield span, others


def _assign_layers(lines: Sequence[RawLine], text_pixels: _TextPixels) -> dict[int, int]:
    """Return a layer number for each overlapping text operation, so that no two that overlap share a layer."""
    overlapping_operations: dict[int, set[int]] = defaultdict(set)
    for span, others in _find_overlaps(lines, text_pixels):
        for other in others:
            overlapping_operations[span["color"]].add(other["color"])
            overlapping_operations[other["color"]].add(span["color"])
    layer_by_operation: dict[int, int] = {}
    # Topmost first, so that only the lowest operations share the last layer if there are too few layers.
    for operation in sorted(overlapping_operations, reverse=True):
        used_layers = {layer_by_operation.get(other) for other in overlapping_operations[operation]}
        layer_by_operation[operation] = min(
            _MAX_LAYER_COUNT - 1, next(layer for layer in count() if layer not in used_layers)
        )
    return layer_by_operation


def _group_by_layer(
    lines: Sequence[RawLine], layer_by_operation: dict[int, int]
) -> dict[int | None, list[tuple[RawSpan, RawLine]]]:
    """Return the spans, each with its line, by layer number. Spans that overlap no other are under None."""
    groups = defaultdict(list)
    for line in lines:
        for span in line["spans"]:
            groups[layer_by_operation.get(span["color"])].append((span, line))
    return groups


def _hide_glyphs_under_block_characters(lines: Sequence[RawLine]) -> None:
    """Hide the glyphs that a full block character (█) is painted over, as some editors do for redaction."""
    chars = [char for line in lines for char in get_chars(line)]
    block_indices = [index for index, char in enumerate(chars) if char["c"] == _FULL_BLOCK and "hidden" not in char]
    if not block_indices:
        return
    boxes: Any = np.array([char["bbox"] for char in chars])
    center_xs, center_ys = (boxes[:, :2] + boxes[:, 2:]).T / 2
    for block_index in block_indices:
        left, top, right, bottom = boxes[block_index]
        for index in np.flatnonzero(
            ((left <= center_xs) & (center_xs <= right) & (top < center_ys) & (center_ys < bottom))[:block_index]
        ):
            if chars[index]["c"].strip(f"{_FULL_BLOCK} "):
                chars[index]["hidden"] = True


def _restore_punctuation(line: RawLine) -> None:
    """Unhide thin punctuation inside a visible word, since a strikethrough or a form's line can cover all of it."""
    chars = [char for char in get_chars(line) if not char["c"].isspace()]
    runs = [list(run) for _, run in groupby(chars, lambda char: "hidden" in char)]
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        is_inside_word = before[-1]["c"].isalnum() and after[0]["c"].isalnum()
        is_adjacent = run[0]["bbox"][0] - before[-1]["bbox"][2] < 1  # within one point
        if is_inside_word and is_adjacent and all(char["c"] in _THIN_PUNCTUATION for char in run):
            for char in run:
                char.pop("hidden", None)


def _restore_ocr_layer(lines: Sequence[RawLine], renderer: Renderer, background: Pixels) -> None:
    """If most chars are hidden, treat them as OCR text, and unhide each word where `background` shows text."""
    chars = [char for line in lines for char in get_chars(line) if not char["c"].isspace()]
    if sum("hidden" in char for char in chars) <= len(chars) / 2:
        return
    corners = _find_corner_pixels(background)
    for line in lines:
        for span in line["spans"]:
            for is_space, group in groupby(span["chars"], lambda char: char["c"].isspace()):
                word = list(group)
                lefts, tops, rights, bottoms = zip(*(char["bbox"] for char in word), strict=True)
                word_item = {"bbox": (min(lefts), min(tops), max(rights), max(bottoms)), "origin": word[0]["origin"]}
                word_corners = corners[_get_pixel_slices(renderer, _get_glyph_bounds(word_item, span["size"], line))]
                if not is_space and np.count_nonzero(word_corners) > _MIN_CORNER_DENSITY * word_corners.size:
                    for char in word:
                        if char.pop("hidden", False):
                            line["is_ocr_layer"] = True


def _find_corner_pixels(pixels: Pixels) -> NDArray[np.bool_]:
    """Return the pixels with a gradient along both axes. Text has many, and the edge of a box has none."""
    green: Any = pixels[..., 1].astype(np.int16)
    x_gradient, y_gradient = np.diff(green, axis=1)[:-1], np.diff(green, axis=0)[:, :-1]
    return np.asarray(np.minimum(np.abs(x_gradient), np.abs(y_gradient)) >= _MIN_CORNER_GRADIENT)
