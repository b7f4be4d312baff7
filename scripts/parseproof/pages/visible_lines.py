"""Extract the lines of a PDF page as a reader sees them: without hidden glyphs, and without overprinted copies.

Lines, spans and chars are PyMuPDF `rawdict` dictionaries. A char's `c` is its text. A line's `dir` is its direction
vector, and its `wmode` is 1 for vertical writing. A `bbox` is (left, top, right, bottom) in points.

Two keys mark a char for removal: `classify_glyphs` sets `hidden`, and `_mark_copies` sets `copy`.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, product

import pymupdf

from parseproof.pages.visibility import (
    RawChar,
    RawLine,
    RawSpan,
    classify_glyphs,
    get_chars,
    has_advance,
    has_backward_step,
)

type _Glyph = tuple[RawChar, RawSpan]

# 1 em is the font size. An equal glyph within both of the next two distances is an overprinted copy.
_MAX_COPY_OFFSET_EMS = 0.15
_MAX_COPY_OFFSET_FRACTION = 0.7  # of the glyph's width and height, so that the second `l` of `ll` is not a copy
_MIN_SPACE_WIDTH_EMS = 0.15  # a wider gap between two glyphs is a space
_MAX_OVERHANG_EMS = 2  # by which replacement text may be wider than the hidden text
_GRID_CELL_POINTS = 8  # the cell size of the spatial index in which copies are looked up
_MIN_HORIZONTAL_COSINE = 0.99  # of a horizontal line's angle


def extract_visible_lines(display_list: pymupdf.DisplayList, is_scan: bool = False) -> list[RawLine]:
    """Return the visible lines in content order. With `is_scan`, an invisible OCR text layer counts as visible.

    A run of hidden glyphs becomes a space. If other text is printed in its position, as on a white box that covers a
    mistake, that text is moved into the line instead.
    """
    lines = classify_glyphs(display_list, is_scan)
    _mark_copies(_find_overprinted_lines(lines))
    lines = [line for line in lines if any(map(_is_retained_non_space, get_chars(line)))]
    replacements = _ReplacementLines(lines)
    rebuilt = [
        (line, _rebuild_line(line, replacements)) for line in lines if id(line) not in replacements.moved_line_ids
    ]
    return [result for line, result in rebuilt if id(line) not in replacements.moved_line_ids]


def _is_removed(char: RawChar) -> bool:
    return "hidden" in char or "copy" in char


def _has_removed_chars(line: RawLine) -> bool:
    return any("hidden" in char or "copy" in char for span in line["spans"] for char in span["chars"])


def _is_retained_non_space(char: RawChar) -> bool:
    return not (_is_removed(char) or char["c"].isspace())


def _find_overprinted_lines(lines: Sequence[RawLine]) -> list[RawLine]:
    """Return the lines that overlap another or overprint their own glyphs, in content order. Few pages have any."""
    lines_by_top, overlapping_ids = sorted(lines, key=lambda line: line["bbox"][1]), set()
    tops = [line["bbox"][1] for line in lines_by_top]
    for index, line in enumerate(lines_by_top):
        left, top, right, bottom = line["bbox"]
        for other in lines_by_top[index + 1 : bisect(tops, bottom)]:
            overlaps_vertically = _get_center_y(other) < bottom or other["bbox"][1] < (top + bottom) / 2
            if other["bbox"][0] < right and left < other["bbox"][2] and overlaps_vertically:
                overlapping_ids |= {id(line), id(other)}
    return [line for line in lines if id(line) in overlapping_ids or has_backward_step(line)]


def _mark_copies(lines: Sequence[RawLine]) -> None:
    """Set the key `copy` on each glyph that repeats an earlier one at a small offset, as fake bold or a shadow does."""
    origins_by_cell: dict[tuple[Hashable, float, float], list[tuple[float, float]]] = defaultdict(list)
    for line in lines:
        is_copy = False
        for char, span in _get_glyphs(line):
            text, (x, y), (left, top, right, bottom) = char["c"], char["origin"], char["bbox"]
            if "hidden" in char or text.isspace():
                is_copy = False
            elif has_advance(char):  # otherwise it is zero-width, and inherits the previous glyph's `is_copy`
                max_offset = min(
                    _MAX_COPY_OFFSET_EMS * span["size"],
                    _MAX_COPY_OFFSET_FRACTION * (right - left),
                    _MAX_COPY_OFFSET_FRACTION * (bottom - top),
                    _GRID_CELL_POINTS,
                )
                glyph_key = text, round(span["size"]), round(line["dir"][0], 1), round(line["dir"][1], 1)
                column, row = x // _GRID_CELL_POINTS, y // _GRID_CELL_POINTS
                is_copy = any(
                    abs(other_x - x) < max_offset and abs(other_y - y) < max_offset
                    for cell in product((glyph_key,), (column - 1, column, column + 1), (row - 1, row, row + 1))
                    for other_x, other_y in origins_by_cell.get(cell, ())
                )
                if not is_copy:
                    origins_by_cell[glyph_key, column, row].append((x, y))
            if is_copy:
                char["copy"] = True


class _ReplacementLines:
    """An index of the horizontal lines that may be printed over a run of hidden glyphs in another line."""

    def __init__(self, lines: Sequence[RawLine]) -> None:
        self._lines = sorted((line for line in lines if _is_horizontal(line)), key=_get_center_y)
        self.moved_line_ids: set[int] = set()  # the `id` of each line that was moved into another line

    def pop_glyphs(self, target_line: RawLine, gap: RawChar, font_size: float) -> list[_Glyph]:
        """Return the glyphs of the lines that fit into `gap`, and mark those lines as moved.

        `gap` has only a `bbox`, which encloses a run of hidden glyphs in `target_line`.
        """
        left, top, right, bottom = gap["bbox"]
        start, end = (bisect(self._lines, edge, key=_get_center_y) for edge in (top, bottom))
        glyphs: list[_Glyph] = []
        for line in sorted(self._lines[start:end], key=lambda line: line["bbox"][0]):
            line_left, _, line_right, _ = line["bbox"]
            fits = left < (line_left + line_right) / 2 < right
            fits = fits and line_right - line_left < right - left + _MAX_OVERHANG_EMS * font_size
            if (
                fits
                and line is not target_line
                and id(line) not in self.moved_line_ids
                and not _has_removed_chars(line)
            ):
                self.moved_line_ids.add(id(line))
                _extend_glyphs(glyphs, _get_glyphs(line))
        return glyphs


def _is_horizontal(line: RawLine) -> bool:
    return bool(line["dir"][0] > _MIN_HORIZONTAL_COSINE and not line["wmode"])


def _get_center_y(line: RawLine) -> float:
    return float(line["bbox"][1] + line["bbox"][3]) / 2


def _get_glyphs(line: RawLine) -> list[_Glyph]:
    return [(char, span) for span in line["spans"] for char in span["chars"]]


def _rebuild_line(line: RawLine, replacements: _ReplacementLines) -> RawLine:
    """Return `line` without its hidden and copied glyphs, and with any replacement text in their position."""
    if not _has_removed_chars(line):
        return line
    chars = get_chars(line)
    for before, char, after in zip(chars, chars[1:], chars[2:], strict=False):
        if char["c"].isspace() and _is_removed(before) and (_is_removed(after) or after["c"].isspace()):
            char["hidden"] = True  # so that a hidden phrase of several words is one run
    glyphs: list[_Glyph] = []
    for is_removed, group in groupby(_get_glyphs(line), lambda glyph: _is_removed(glyph[0])):
        run = list(group)
        if not is_removed:
            _extend_glyphs(glyphs, run)
        elif _is_horizontal(line) and "hidden" in run[0][0]:
            gap = {"bbox": _get_bounds([char for char, _ in run])}
            _extend_glyphs(glyphs, replacements.pop_glyphs(line, gap, run[0][1]["size"]))
    non_space_indices = [index for index, (char, _) in enumerate(glyphs) if not char["c"].isspace()]
    spans = []
    for _, group in groupby(glyphs[non_space_indices[0] : non_space_indices[-1] + 1], lambda glyph: id(glyph[1])):
        retained, (span, *_) = zip(*group, strict=True)
        spans.append(span | {"chars": list(retained), "bbox": _get_bounds(retained), "origin": retained[0]["origin"]})
    return line | {"spans": spans, "bbox": _get_bounds(spans)}


def _extend_glyphs(glyphs: list[_Glyph], run: Sequence[_Glyph]) -> None:
    """Append `run` to `glyphs`, with a space if there is a gap between them."""
    if glyphs and run:
        (last, span), (first, _) = glyphs[-1], run[0]
        before, after = last["bbox"], first["bbox"]
        gap = max(after[0] - before[2], before[0] - after[2], after[1] - before[3], before[1] - after[3])
        if gap > _MIN_SPACE_WIDTH_EMS * span["size"] and not (last["c"].isspace() or first["c"].isspace()):
            glyphs.append((last | {"c": " ", "bbox": (before[2], before[1], before[2], before[3])}, span))
    glyphs += run


def _get_bounds(items: Sequence[RawChar | RawSpan]) -> tuple[float, float, float, float]:
    """Return the smallest `bbox` that contains those of `items`."""
    lefts, tops, rights, bottoms = zip(*(item["bbox"] for item in items), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
