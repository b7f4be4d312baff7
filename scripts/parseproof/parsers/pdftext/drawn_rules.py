"""Interpret the rules (thin horizontal lines) that a PDF draws in its text: strikethrough, and TeX's underscores.

`paths` are from PyMuPDF's `get_cdrawings`. Each of a path's "items" is a type, such as "l" (line) or "re" (rectangle),
and then its points.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

from parseproof.ocr.lines import Line, Rect
from parseproof.parsers.pdftext.styled_lines import Glyph, StyledLine

_MAX_THICKNESS_POINTS, _MIN_LENGTH_POINTS = 4, 2
_MAX_LIGHTNESS = 0.9  # from 0 to 1; a nearly white rule is a gap in a colored background
# The geometry of a strikethrough rule, in multiples of the font size:
_MIN_STRIKE_RISE, _MAX_STRIKE_RISE = 0.15, 0.48  # above the baseline
_MAX_STRIKE_THICKNESS = 0.2
_MAX_STRIKE_OVERHANG = 1  # past the first or last glyph
# Splitting a table's lines into cells loses their styles, so this combining character is temporarily appended to each
# struck-through character.
STRIKE_MARK = "\u0336"
# Struck characters or HTML entities.
_STRUCK_RUN = re.compile(rf"(?:&\w+;|\S){STRIKE_MARK}(?:\s*(?:&\w+;|\S){STRIKE_MARK})*")

_MAX_UNDERSCORE_HEIGHT, _MIN_UNDERSCORE_WIDTH, _MAX_UNDERSCORE_WIDTH = 1, 1.5, 12  # in points
_MAX_UNDERSCORE_COUNT = 500  # with more, the rules are a dashed line or a chart, and all are ignored
# The geometry of an underscore, in multiples of the font size:
_MIN_UNDERSCORE_DROP, _MAX_UNDERSCORE_DROP = -0.1, 0.05  # below the baseline
_MAX_UNDERSCORE_WIDTH_EMS = 0.6
_MAX_UNDERSCORE_GAP = 0.2  # to the nearest glyph


def mark_strikethrough(paths: Sequence[dict[str, Any]], lines: list[StyledLine]) -> list[StyledLine]:
    """Set `GlyphStyle.strike` on each glyph of `lines` that one of `paths` crosses."""
    rules = sorted({rule for path in paths for rule in _get_rules(path)}, key=lambda rule: rule.center_y)
    rule_y_coordinates = [rule.center_y for rule in rules]
    glyphs_by_rule: dict[Rect, list[Glyph]] = {}
    for styled_line in (styled_line for styled_line in lines if styled_line.line.centers):  # horizontal lines only
        rect = styled_line.line.rect
        for rule in rules[bisect(rule_y_coordinates, rect.top) : bisect(rule_y_coordinates, rect.bottom)]:
            if rule.left < rect.right and rect.left < rule.right:
                glyphs_by_rule.setdefault(rule, []).extend(
                    glyph for glyph in styled_line.glyphs if _is_strikethrough(rule, glyph)
                )
    struck_glyphs = {
        glyph for rule, glyphs in glyphs_by_rule.items() if _is_confined_to_glyphs(rule, glyphs) for glyph in glyphs
    }
    if not struck_glyphs:
        return lines
    return [
        styled_line._replace(
            glyphs=[_strike_glyph(glyph) if glyph in struck_glyphs else glyph for glyph in styled_line.glyphs]
        )
        for styled_line in lines
    ]


def convert_strike_marks_to_html(text: str) -> str:
    """Return `text` as HTML, with `<s>` around each run of characters that are followed by `STRIKE_MARK`."""
    return _STRUCK_RUN.sub(r"<s>\g<0></s>", escape(text, quote=False)).replace(STRIKE_MARK, "")


def _get_rules(path: dict[str, Any]) -> Iterator[Rect]:
    """Yield the horizontal rules of `path`, with their thickness. One path can contain the rules of many lines."""
    is_stroked = "s" in path["type"]
    color_key, opacity_key = ("color", "stroke_opacity") if is_stroked else ("fill", "fill_opacity")
    if not path.get(opacity_key) or min(path.get(color_key) or (0,)) > _MAX_LIGHTNESS:
        return
    rects, half_stroke_width = [Rect(*path["rect"])], (path.get("width") or 0) / 2 * is_stroked
    if rects[0].height > _MAX_THICKNESS_POINTS or len(path["items"]) > 4:  # more than one rule's four sides
        rects = [Rect(*item[1]) for item in path["items"] if item[0] == "re"]
        # A path with other segments is a shape, such as the outline of a letter with a crossbar.
        if is_stroked and all(item[0] == "l" and abs(item[1][1] - item[2][1]) < 1 for item in path["items"]):
            rects = [Rect.from_rects(Rect(*point * 2) for point in item[1:]) for item in path["items"]]
    for rect in rects:
        if rect.height < min(_MAX_THICKNESS_POINTS, rect.width / 2) and rect.width > _MIN_LENGTH_POINTS:
            yield rect._replace(top=rect.top - half_stroke_width, bottom=rect.bottom + half_stroke_width)


def _is_strikethrough(rule: Rect, glyph: Glyph) -> bool:
    size = glyph.style.size
    return (
        rule.left < (glyph.left + glyph.right) / 2 < rule.right
        and _MIN_STRIKE_RISE * size < glyph.style.baseline - rule.center_y < _MAX_STRIKE_RISE * size
        and rule.height < _MAX_STRIKE_THICKNESS * size
    )


def _is_confined_to_glyphs(rule: Rect, glyphs: Sequence[Glyph]) -> bool:
    """Return False for a table's border or a chart's grid line, which continues past the `glyphs` that it crosses."""
    if all(glyph.character.isspace() for glyph in glyphs):
        return False
    overhang = max(min(glyph.left for glyph in glyphs) - rule.left, rule.right - max(glyph.right for glyph in glyphs))
    return overhang < _MAX_STRIKE_OVERHANG * glyphs[0].style.size


def _strike_glyph(glyph: Glyph) -> Glyph:
    return glyph._replace(style=glyph.style._replace(strike=True))


def insert_underscores(paths: Sequence[dict[str, Any]], lines: list[StyledLine]) -> list[StyledLine]:
    """Insert `_` for each short rule between glyphs. TeX draws an underscore as a rule if the font lacks it."""
    rects = (Rect(*path["rect"]) for path in paths)
    rules = sorted(
        {
            rect
            for rect in rects
            if rect.height < _MAX_UNDERSCORE_HEIGHT and _MIN_UNDERSCORE_WIDTH < rect.width < _MAX_UNDERSCORE_WIDTH
        }
    )
    return (
        [_insert_line_underscores(styled_line, rules) for styled_line in lines]
        if 0 < len(rules) <= _MAX_UNDERSCORE_COUNT
        else lines
    )


def _insert_line_underscores(styled_line: StyledLine, rules: Sequence[Rect]) -> StyledLine:
    rect, glyphs = styled_line.line.rect, styled_line.glyphs
    if not styled_line.line.centers:  # the line is not horizontal
        return styled_line
    for rule in rules:
        if rect.center_y < rule.center_y < rect.bottom and rect.left < rule.center_x < rect.right:
            glyphs = _insert_underscore(glyphs, rule)
    if glyphs is styled_line.glyphs:
        return styled_line
    text, centers = (
        "".join(glyph.character for glyph in glyphs),
        tuple((glyph.left + glyph.right) / 2 for glyph in glyphs),
    )
    return styled_line._replace(line=Line(rect, text, centers), glyphs=glyphs)


def _insert_underscore(glyphs: list[Glyph], rule: Rect) -> list[Glyph]:
    """Insert `_` if `rule` is on the baseline, next to a glyph and under none. An underline is below the baseline."""
    non_space_indices = [index for index, glyph in enumerate(glyphs) if not glyph.character.isspace()]
    previous_index = max(
        (index for index in non_space_indices if glyphs[index].left < rule.center_x), default=non_space_indices[-1]
    )
    if previous_index == non_space_indices[-1]:
        return glyphs
    next_index = non_space_indices[non_space_indices.index(previous_index) + 1]
    style = glyphs[previous_index].style
    gaps = rule.left - glyphs[previous_index].right, glyphs[next_index].left - rule.right
    gap_before, gap_after = (gap / (size := style.size or 1) for gap in gaps)
    is_on_baseline = (
        _MIN_UNDERSCORE_DROP < (rule.center_y - style.baseline) / size < _MAX_UNDERSCORE_DROP
        and rule.width < _MAX_UNDERSCORE_WIDTH_EMS * size
    )
    if not (is_on_baseline and -_MAX_UNDERSCORE_GAP / 2 < min(gap_before, gap_after) < _MAX_UNDERSCORE_GAP):
        return glyphs
    spaces = (
        Glyph(" ", glyphs[previous_index].right, rule.left, style),
        Glyph(" ", rule.right, glyphs[next_index].left, style),
    )
    inserted = (
        [spaces[0]] * (gap_before > _MAX_UNDERSCORE_GAP)
        + [Glyph("_", rule.left, rule.right, style)]
        + [spaces[1]] * (gap_after > _MAX_UNDERSCORE_GAP)
    )
    return [*glyphs[: previous_index + 1], *inserted, *glyphs[next_index:]]
