"""Merge the lines that are side by side in one row into runs of equally styled characters, in reading order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from parseproof.ocr.lines import Rect
from parseproof.parsers.pdftext.layout_items import is_right_to_left
from parseproof.parsers.pdftext.styled_lines import UNMAPPED_CHARACTER, Glyph, GlyphStyle, StyledLine, normalize_text

# TeX prints an accent as a separate glyph above its letter.
_COMBINING_MARKS = "\u0301\u0300\u0302\u0302\u0308\u0303\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328"
_COMBINING_MARK_BY_ACCENT = dict(zip("´`ˆ^¨˜~¯˘˙˚˝ˇ¸˛", _COMBINING_MARKS, strict=True))
_STANDALONE_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING_MARK_BY_ACCENT))}]")
_RIGHT_TO_LEFT_CHARACTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MIRRORED_BRACKETS = str.maketrans("()[]{}«»", ")(][}{»«")
_MIN_TAB_WIDTH = 2  # in multiples of the row's height
# In multiples of the row's font size:
_MIN_SPACE_WIDTH = 0.15
_MAX_SCRIPT_SIZE = 0.87  # of a superscript or subscript
_MIN_SUPERSCRIPT_RISE, _MIN_SUBSCRIPT_DROP = 0.2, 0.1


class SpanStyle(NamedTuple):
    """The formatting of a run of characters, as far as the Markdown shows it."""

    bold: bool = False
    italic: bool = False
    mono: bool = False  # monospaced
    script_tag: str = ""  # "sup" or "sub"
    link: str = ""  # the URL
    strike: bool = False  # strikethrough


class TextRow(NamedTuple):
    """The text at one vertical position. Each of its `runs` is a string in one style."""

    rect: Rect
    size: float  # the most common font size
    font: str
    runs: list[tuple[str, SpanStyle]]
    is_tabbed: bool  # the row has a gap wider than `_MIN_TAB_WIDTH`, as between table columns

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


def make_row(lines: Sequence[StyledLine]) -> TextRow:
    """Merge `lines`, which are sorted from left to right."""
    rect = Rect.from_rects(styled_line.line.rect for styled_line in lines)
    base_style = Counter(glyph.style for styled_line in lines for glyph in styled_line.glyphs).most_common(1)[0][0]
    # Only a horizontal line has `centers`, the x coordinates of its characters.
    is_horizontal, glyphs = bool(lines[0].line.centers), list(lines[0].glyphs)
    for styled_line in lines[1:]:
        if not is_horizontal or styled_line.glyphs[0].left - glyphs[-1].right > _MIN_SPACE_WIDTH * base_style.size:
            glyphs.append(Glyph(" ", glyphs[-1].right, styled_line.glyphs[0].left, glyphs[-1].style))
        glyphs += styled_line.glyphs
    text = "".join(styled_line.line.text for styled_line in lines)
    if is_horizontal and _STANDALONE_ACCENT.search(text):
        glyphs = combine_accents(glyphs)
    if is_horizontal and _RIGHT_TO_LEFT_CHARACTER.search(text):
        glyphs = _reorder_bidirectional_text(
            [glyph for styled_line in lines for glyph in styled_line.glyphs], is_right_to_left(text), base_style.size
        )

    runs = [
        (normalize_text("".join(glyph.character for glyph in run)), _get_span_style(style, base_style, is_horizontal))
        for style, run in groupby(glyphs, key=lambda glyph: glyph.style)
    ]
    if UNMAPPED_CHARACTER.match(text) and "".join(text for text, _ in runs)[1:2] in ("", " "):  # a symbol font's bullet
        runs[0] = (f"•{runs[0][0][1:]}", SpanStyle())
    gaps = (after.line.rect.left - before.line.rect.right for before, after in pairwise(lines))
    return TextRow(
        rect, base_style.size or rect.height, base_style.font, runs, max(gaps, default=0) > _MIN_TAB_WIDTH * rect.height
    )


def get_script_tag(style: GlyphStyle, base_style: GlyphStyle) -> str:
    """Return "sup", "sub" or "" for the position of `style` relative to `base_style`."""
    if style.size >= _MAX_SCRIPT_SIZE * base_style.size:
        return ""
    rise = (base_style.baseline - style.baseline) / base_style.size
    return "sup" if rise > _MIN_SUPERSCRIPT_RISE else "sub" if rise < -_MIN_SUBSCRIPT_DROP else ""


def _get_span_style(style: GlyphStyle, base_style: GlyphStyle, is_horizontal: bool) -> SpanStyle:
    script_tag = get_script_tag(style, base_style) if is_horizontal else ""
    return SpanStyle(style.bold, style.italic, style.mono, script_tag, style.link, style.strike)


def combine_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Attach each accent glyph to the letter that it overlaps, as a combining mark. The accent's text is cleared."""
    glyphs = list(glyphs)
    for index, accent in enumerate(glyphs):
        middle = (accent.left + accent.right) / 2
        for neighbor_index in (index + 1, index - 1) if accent.character in _COMBINING_MARK_BY_ACCENT else ():
            letter = glyphs[neighbor_index] if 0 <= neighbor_index < len(glyphs) else accent
            if (
                letter.character.isalpha()
                and letter.character not in _COMBINING_MARK_BY_ACCENT
                and letter.left < middle < letter.right
            ):
                glyphs[neighbor_index] = letter._replace(
                    character=letter.character.replace("ı", "i") + _COMBINING_MARK_BY_ACCENT[accent.character]
                )
                glyphs[index] = accent._replace(character="", style=letter.style)
                break
    return glyphs


def _reorder_bidirectional_text(glyphs: list[Glyph], is_base_right_to_left: bool, font_size: float) -> list[Glyph]:
    """Derive the reading order of `glyphs` from their positions. Their stored order depends on the PDF's producer."""
    clusters: list[Glyph] = []
    for glyph in (glyph for glyph in glyphs if not glyph.character.isspace()):
        if clusters and glyph.right - glyph.left < 0.01 * font_size:  # a diacritic, or a ligature's later letter
            clusters[-1] = clusters[-1]._replace(character=clusters[-1].character + glyph.character)
        else:
            clusters.append(glyph)
    ordered: list[Glyph] = []
    for glyph in sorted(clusters, key=lambda glyph: glyph.left):
        if ordered and glyph.left - ordered[-1].right > _MIN_SPACE_WIDTH * font_size:
            ordered.append(glyph._replace(character=" "))
        ordered.append(glyph)
    if is_base_right_to_left:
        ordered.reverse()
    # Reverse each run of the opposite direction. A number is a left-to-right run. The patterns match the classes
    # that `_get_bidi_class` returns, one for each glyph.
    directions = "".join(map(_get_bidi_class, ordered))
    opposite_pattern = r"L[LN.,_]*[LN]|N[N,]*N" if is_base_right_to_left else r"R[R.,_]*R"
    for run in re.finditer(r"[N,]*" * is_base_right_to_left + opposite_pattern, directions):
        start = run.start() + len(run[0]) - len(run[0].lstrip(","))
        ordered[start : run.end()] = reversed(ordered[start : run.end()])
    # If the first brackets are in the wrong order, the PDF stores their mirrored shapes.
    brackets = [glyph.character for glyph in ordered if glyph.character in "()"]
    if brackets[:2] == [")", "("]:
        return [glyph._replace(character=glyph.character.translate(_MIRRORED_BRACKETS)) for glyph in ordered]
    return ordered


def _get_bidi_class(glyph: Glyph) -> str:
    """Return "L" (left to right), "R" (right to left), "N" (digit), "," (a number's separator) or "_" (neutral)."""
    unicode_class = unicodedata.bidirectional(glyph.character[0])
    return {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ",", "ES": ","}.get(unicode_class, "_")
