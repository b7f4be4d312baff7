"""Write drawn check boxes and radio buttons into the text as `[x]` and `[ ]`.

Candidates come from the page's vector paths. The rendered pixels determine whether each is visible and checked.
Form widgets are flattened into page content first, and then read in the same way.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pymupdf

from parseproof.ocr.lines import Line, Rect
from parseproof.parsers.pdftext.styled_lines import Glyph, GlyphStyle, StyledLine, trim_spaces

# A path from PyMuPDF's `get_cdrawings`. Each of its "items" is a type and then its points. The types are "l" (line),
# "c" (curve), "re" (rectangle) and "qu" (quadrilateral).
type _VectorPath = dict[str, Any]

_MIN_SIDE_POINTS, _MAX_SIDE_POINTS, _MAX_ASPECT_RATIO = 5.5, 24, 1.25
_MAX_CANDIDATE_COUNT = 1000  # with more, the shapes are a chart's markers or a grid's cells, and all are ignored
_MAX_TICK_SEGMENT_COUNT = 12
_RENDERED_SIDE_PIXELS, _RENDERED_MARGIN_PIXELS = 40, 8  # of each candidate's rendering
_MIN_CONTRAST = 40  # in gray levels from 0 to 255
_MAX_SOLID_LEVEL = 96  # the lightest gray that counts as a filled box
_MIN_MARK_FRACTION = 0.04  # of a box's interior, covered by a tick, a cross or a dot
_MAX_SIDE_DIFFERENCE_POINTS = 1.5  # between boxes of the same size
_MAX_SKEW_POINTS = 0.3  # of a segment that counts as horizontal or vertical
# A box's side, as a multiple of the font size of the text beside it. A hollow bullet is smaller.
_MIN_SIDE_EMS, _MAX_SIDE_EMS = 0.6, 2.5
_MARK_CHARACTERS = frozenset("xX×✓✔✕✖✗✘√•●■◆★")


class _BoxContent(Enum):
    EMPTY = auto()
    MARKED = auto()  # it contains a tick, a cross or a dot
    SOLID = auto()  # it is filled with a dark color


class _CheckBox(NamedTuple):
    rect: Rect
    content: _BoxContent
    is_unambiguous: bool  # False for what could be an icon, a bullet or a legend's swatch


def insert_check_boxes(page: pymupdf.Page, paths: Sequence[_VectorPath], lines: list[StyledLine]) -> list[StyledLine]:
    """Return `lines` with `[x]` or `[ ]` at the position of each box. `paths` are from `get_cdrawings`."""
    small_paths = [
        path for path in paths if max(Rect(*path["rect"]).width, Rect(*path["rect"]).height) < _MAX_SIDE_POINTS
    ]
    outlines = _find_outlines(small_paths)
    if not outlines:
        return lines
    display_list = page.get_displaylist()
    boxes = [box for rect in outlines if (box := _read_box(display_list, rect, small_paths, lines))]
    empty_box_widths = {round(box.rect.width) for box in boxes if box.content is _BoxContent.EMPTY}
    lines = list(lines)
    for box in boxes:
        # An ambiguous shape counts as a checked box only if the page has an empty box of the same size.
        if box.is_unambiguous or any(
            abs(width - box.rect.width) < _MAX_SIDE_DIFFERENCE_POINTS for width in empty_box_widths
        ):
            _insert_box(lines, box)
    return lines


def _find_outlines(paths: Sequence[_VectorPath]) -> list[Rect]:
    """Return the outermost squares and circles, except adjacent ones: those are a form's one-letter text fields."""
    rects = {Rect(*path["rect"]) for path in paths if _is_square_or_circle(path)}
    if len(rects) > _MAX_CANDIDATE_COUNT:
        return []
    outlines: list[Rect] = []
    for rect in sorted(rects, key=lambda rect: (-rect.width, rect)):
        if not any(_contains_point(outline, rect.center_x, rect.center_y) for outline in outlines):
            outlines.append(rect)
    return [rect for rect in outlines if not any(_is_adjacent(rect, other) for other in outlines if other is not rect)]


def _is_square_or_circle(path: _VectorPath) -> bool:
    rect, items = Rect(*path["rect"]), path["items"]
    short_side, long_side = sorted((rect.width, rect.height))
    if short_side < _MIN_SIDE_POINTS or long_side > _MAX_ASPECT_RATIO * short_side:
        return False
    segments = [(*item[1], *item[2]) for item in items if item[0] == "l"]
    if any(min(abs(x1 - x2), abs(y1 - y2)) > _MAX_SKEW_POINTS for x1, y1, x2, y2 in segments):
        return False
    if items[0][0] in ("re", "qu"):
        return len(items) <= 2
    # In a square, a rounded square or a circle, even one drawn as a ring, no point of the path is near the center.
    distances = (max(abs(item[1][0] - rect.center_x), abs(item[1][1] - rect.center_y)) for item in items)
    return len(items) >= 3 and all(item[0] in "lc" for item in items) and min(distances) > 0.25 * short_side


def _contains_point(rect: Rect, x: float, y: float) -> bool:
    return rect.left < x < rect.right and rect.top < y < rect.bottom


def _is_adjacent(rect: Rect, other: Rect) -> bool:
    return abs(rect.center_y - other.center_y) < 1 and abs(rect.center_x - other.center_x) < rect.width + 1


def _read_box(
    display_list: pymupdf.DisplayList, rect: Rect, paths: Sequence[_VectorPath], lines: Sequence[StyledLine]
) -> _CheckBox | None:
    """Return the check box with the outline `rect`, or None unless it is visible and has a label of a matching size."""
    glyphs = [glyph for styled_line in lines if _is_on_row(rect, styled_line) for glyph in styled_line.glyphs]
    inner_glyphs = [glyph for glyph in glyphs if _is_within_x_range(glyph, rect) and not glyph.character.isspace()]
    label_sizes = [glyph.style.size for glyph in glyphs if not _is_within_x_range(glyph, rect)]
    if not any(_MIN_SIDE_EMS * size < rect.height < _MAX_SIDE_EMS * size for size in label_sizes):
        return None
    if len(inner_glyphs) > 1 or any(glyph.character not in _MARK_CHARACTERS for glyph in inner_glyphs):
        return None  # a circled number, or a keyboard key's label
    content = _classify_interior(display_list, rect)
    if content is None:
        return None
    is_unambiguous = content is _BoxContent.EMPTY or (
        content is _BoxContent.MARKED and (bool(inner_glyphs) or _has_tick(rect, paths))
    )
    return _CheckBox(rect, content, is_unambiguous)


def _classify_interior(display_list: pymupdf.DisplayList, rect: Rect) -> _BoxContent | None:
    """Render `rect` and classify its interior.

    Return None if the outline is not visible on all four sides, or if `rect` is a plain colored shape.
    """
    zoom = _RENDERED_SIDE_PIXELS / rect.width
    clip = pymupdf.Rect(rect.inset(-_RENDERED_MARGIN_PIXELS / zoom))
    if not pymupdf.Rect(display_list.rect).contains(clip):
        return None
    pixmap = display_list.get_pixmap(
        matrix=pymupdf.Matrix(zoom, zoom), colorspace=pymupdf.csGRAY, alpha=False, clip=clip
    )
    pixels: Any = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width).astype(np.int16)
    height, width = pixels.shape
    inset = _RENDERED_MARGIN_PIXELS + _RENDERED_SIDE_PIXELS // 4
    center_row, center_column = pixels[height // 2], pixels[:, width // 2]
    sides = center_row[:inset], center_row[-inset:], center_column[:inset], center_column[-inset:]
    if min(np.ptp(side) for side in sides) < _MIN_CONTRAST / 2:
        return None
    interior = pixels[inset:-inset, inset:-inset]
    interior_level = np.median(interior)
    if np.mean(np.abs(interior - interior_level) > _MIN_CONTRAST) > _MIN_MARK_FRACTION:
        return _BoxContent.MARKED
    outside_level = np.median([center_row[0], center_row[-1], center_column[0], center_column[-1]])
    # For each of the four sides, the gray levels from just outside the outline to the interior.
    edge_profiles = [
        side[_RENDERED_MARGIN_PIXELS - 2 : inset]
        for side in (center_row, center_row[::-1], center_column, center_column[::-1])
    ]
    if interior_level > outside_level - _MIN_CONTRAST:
        has_dark_outline = all(edge.min() < interior_level - _MIN_CONTRAST / 2 for edge in edge_profiles)
        return _BoxContent.EMPTY if has_dark_outline else None
    # A selected radio button has a light ring between its outline and its dot.
    # The first 3 pixels of a profile are the background and the start of the outline.
    has_ring = all(edge[3:].max() > interior_level + _MIN_CONTRAST for edge in edge_profiles)
    return _BoxContent.MARKED if has_ring else _BoxContent.SOLID if interior_level < _MAX_SOLID_LEVEL else None


def _has_tick(rect: Rect, paths: Sequence[_VectorPath]) -> bool:
    """Return whether `rect` contains a tick or a cross, which consists of a few diagonal segments."""
    inner_paths = (
        path for path in paths if _contains_point(rect, Rect(*path["rect"]).center_x, Rect(*path["rect"]).center_y)
    )
    items = [item for path in inner_paths if not _is_square_or_circle(path) for item in path["items"]]
    return 2 <= len(items) <= _MAX_TICK_SEGMENT_COUNT and all(
        item[0] == "l" and item[1][0] != item[2][0] and item[1][1] != item[2][1] for item in items
    )


def _is_on_row(rect: Rect, styled_line: StyledLine) -> bool:
    """Return whether `styled_line` is horizontal (only then does it have `centers`) and level with `rect`."""
    line = styled_line.line
    return bool(line.centers) and abs(line.rect.center_y - rect.center_y) < max(line.rect.height, rect.height) / 2


def _is_within_x_range(glyph: Glyph, rect: Rect) -> bool:
    return rect.left < (glyph.left + glyph.right) / 2 < rect.right


def _insert_box(lines: list[StyledLine], box: _CheckBox) -> None:
    """Add `box` to the nearest line on its row. In a table, that line is later split at the column edges."""
    rect, gaps = box.rect, []
    for index in reversed([index for index, styled_line in enumerate(lines) if _is_on_row(rect, styled_line)]):
        glyphs = lines[index].glyphs
        # Remove the glyphs inside the box: a typed tick, or spaces that make room for it.
        if any(_is_within_x_range(glyph, rect) for glyph in glyphs):
            glyphs = [glyph for glyph in glyphs if not _is_within_x_range(glyph, rect)]
            if all(glyph.character.isspace() for glyph in glyphs):
                del lines[index]
            else:
                lines[index] = _replace_glyphs(lines[index], glyphs)
    for index, styled_line in enumerate(lines):
        if _is_on_row(rect, styled_line):
            gap = max(styled_line.line.rect.left - rect.right, rect.left - styled_line.line.rect.right)
            gaps.append((gap, index))
    if not gaps:
        return
    _, index = min(gaps)
    label_line = lines[index]
    label_style = max((glyph.style for glyph in label_line.glyphs), key=lambda style: style.size)
    style, glyph_width = GlyphStyle(label_style.size, label_style.baseline, label_style.font), rect.width / 3
    state_glyphs = [
        Glyph(character, rect.left + offset * glyph_width, rect.left + (offset + 1) * glyph_width, style)
        for offset, character in enumerate("[ ]" if box.content is _BoxContent.EMPTY else "[x]")
    ]
    before = [glyph for glyph in label_line.glyphs if glyph.left < rect.center_x]
    after = [glyph for glyph in label_line.glyphs if glyph.left >= rect.center_x]
    spaces = [Glyph(" ", edge, edge, style) for edge in (rect.left, rect.right)]
    before += spaces[:1] if before and not before[-1].character.isspace() else []
    after[:0] = spaces[1:] if after and not after[0].character.isspace() else []
    lines[index] = _replace_glyphs(label_line, [*before, *state_glyphs, *after])


def _replace_glyphs(styled_line: StyledLine, glyphs: list[Glyph]) -> StyledLine:
    glyphs = trim_spaces(glyphs)
    rect = styled_line.line.rect._replace(left=glyphs[0].left, right=glyphs[-1].right)
    text, centers = "".join(glyph.character for glyph in glyphs), [(glyph.left + glyph.right) / 2 for glyph in glyphs]
    return styled_line._replace(line=Line(rect, text, tuple(centers)), glyphs=glyphs)
