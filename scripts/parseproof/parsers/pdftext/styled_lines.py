"""The visible lines of a PDF page with their font styles, and statistics of a page's lines."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

import pymupdf

from parseproof.document.box import Box
from parseproof.document.hyphens import extract_vocabulary
from parseproof.ocr.lines import Line, Rect
from parseproof.pages.text_layer import ROTATION_BY_DIRECTION
from parseproof.pages.visibility import RawLine

_MIN_FONT_POINTS = 1
# The short alternatives in these two patterns are TeX's font names, such as CMTT10 and CMBX12.
_MONOSPACED_FONT_NAME = re.compile(
    r"mono(?!type)|monl|courier|consol|menlo|typewriter|cms?l?tt|[xc]tt|sftt", re.IGNORECASE
)
_BOLD_FONT_NAME = re.compile(r"bold|black|heavy|demi|medi(?!um)|[cs][mf]bx|[-.]B\b", re.IGNORECASE)
_LETTER_SAMPLE_COUNT = 12  # the number of letters per font whose widths are compared
_MAX_MONOSPACE_WIDTH_RATIO = 1.03  # of a font's widest letter to its narrowest
_MAX_SLANT = 0.1  # the sine of a line's angle to the nearest axis
_FIRST_CJK_CHARACTER = "\u2e80"

_PRIVATE_USE_OFFSET = 0xF000  # a symbol font's codes from 0 to 255 are often mapped to Unicode from here
_SYMBOL_FONT_LETTERS = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_UNICODE_BY_SYMBOL_CODE = {
    **{code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"},
    **dict(zip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", _SYMBOL_FONT_LETTERS, strict=True)),
    **dict(zip(b"-\xa2\xa3\xa5\xac\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb\xd6\xd7", "−′≤∞←→°±≥×•÷≠≈√⋅", strict=True)),
}
_UNICODE_BY_WINGDINGS_CODE = dict(zip(b" opqr\xa8x\xfd\xfe\xfb\xfc\xe0\xe8", " ☐☐☐☐☐☒☒☑✗✓→→", strict=True))
_UNICODE_BY_DINGBATS_CODE = dict(zip(b" 345678opqr", " ✓✓✗✗✗✗☐☐☐☐", strict=True))
_SYMBOL_FONT_NAME = re.compile("symbol|wingdings|dingbats", re.IGNORECASE)

# A font without a Unicode mapping yields control characters, private-use characters or U+FFFD.
UNMAPPED_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# Ligatures, and other variant forms of ordinary characters.
_PRESENTATION_FORM = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]")
_FIVE_LOWERCASE_WORDS = re.compile(r"(?: [a-z]{1,20},?){5} ")  # indicates prose


class GlyphStyle(NamedTuple):
    size: float = 0  # the font size
    baseline: float = 0  # its y coordinate
    font: str = ""
    bold: bool = False
    italic: bool = False
    mono: bool = False  # monospaced
    link: str = ""  # the URL
    strike: bool = False  # strikethrough


class Glyph(NamedTuple):
    character: str
    left: float
    right: float
    style: GlyphStyle


class StyledLine(NamedTuple):
    """A line with the position and style of each of its glyphs."""

    line: Line  # its box and text
    glyphs: list[Glyph]
    rotation: int | None = 0  # the clockwise rotation that sets the line upright, or None if it is slanted
    is_vertical: bool = False  # in vertical writing mode, in which upright characters are stacked


def get_dominant_rotation(raw_lines: list[RawLine]) -> int:
    """Return the clockwise rotation that sets most characters of `raw_lines` upright."""
    votes: Counter[int] = Counter()  # a line in vertical writing mode ("wmode") is upright
    for line in raw_lines:
        votes[0 if line["wmode"] else _get_line_rotation(line) or 0] += sum(
            len(span["chars"]) for span in line["spans"]
        )
    return max(votes, key=lambda rotation: votes[rotation], default=0)


def build_styled_lines(page: pymupdf.Page, raw_lines: list[RawLine]) -> list[StyledLine]:
    """Add font styles and links to `raw_lines`, the visible lines of `page`. Their order is retained.

    A raw line is in PyMuPDF's "rawdict" format: "c" is a character, and "wmode" is 1 in vertical writing mode.
    """
    links = [(Rect(*link["from"]), link["uri"]) for link in page.get_links() if link.get("uri")]
    monospaced_fonts = _find_monospaced_fonts(raw_lines)
    lines = []
    for line in raw_lines:
        spans = line["spans"]
        glyphs = trim_spaces(
            [glyph for span in spans for glyph in _build_glyphs(span, links, span["font"] in monospaced_fonts)]
        )
        if not glyphs:
            continue
        rect, rotation = Rect.from_rects(_get_span_rect(span, line) for span in spans), _get_line_rotation(line)
        is_horizontal = rotation == 0 and not line["wmode"]
        if is_horizontal:
            rect = rect._replace(left=min(glyph.left for glyph in glyphs), right=max(glyph.right for glyph in glyphs))
        text = "".join(glyph.character for glyph in glyphs)
        centers = tuple((glyph.left + glyph.right) / 2 for glyph in glyphs) if is_horizontal else ()
        lines.append(StyledLine(Line(rect, text, centers), glyphs, rotation, bool(line["wmode"])))
    return lines


def _get_line_rotation(line: dict[str, Any]) -> int | None:
    x_direction, y_direction = line["dir"]
    return (
        ROTATION_BY_DIRECTION.get((round(x_direction), round(y_direction)))
        if min(abs(x_direction), abs(y_direction)) < _MAX_SLANT
        else None
    )


def _get_span_rect(span: dict[str, Any], line: dict[str, Any]) -> Rect:
    """Return the box of `span`, limited in height, because some fonts declare a height of several lines."""
    rect, size, baseline = Rect(*span["bbox"]), span["size"], span["origin"][1]
    if line["wmode"] or _get_line_rotation(line) != 0 or rect.height < 1.4 * size or size < _MIN_FONT_POINTS:
        return rect
    return rect._replace(top=max(rect.top, baseline - size), bottom=min(rect.bottom, baseline + 0.3 * size))


def _build_glyphs(span: dict[str, Any], links: list[tuple[Rect, str]], is_mono: bool) -> list[Glyph]:
    font, flags, center_y = span["font"], span["flags"], (span["bbox"][1] + span["bbox"][3]) / 2
    style = GlyphStyle(
        size=span["size"],
        baseline=span["origin"][1],
        font=font,
        bold=bool(flags & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT_NAME.search(font)),
        italic=bool(flags & pymupdf.TEXT_FONT_ITALIC),
        mono=is_mono,
    )
    glyphs = [Glyph(char["c"], char["bbox"][0], char["bbox"][2], style) for char in span["chars"]]
    if _SYMBOL_FONT_NAME.search(font):
        glyphs = [glyph._replace(character=_map_symbol(glyph.character, font)) for glyph in glyphs]
    for rect, url in links:
        if rect.top < center_y < rect.bottom:
            link_style = style._replace(link=url)
            glyphs = [
                glyph._replace(style=link_style) if rect.left < (glyph.left + glyph.right) / 2 < rect.right else glyph
                for glyph in glyphs
            ]
    return glyphs


def _find_monospaced_fonts(raw_lines: list[RawLine]) -> set[str]:
    """Identify monospaced fonts by name or by letter widths. The font's fixed-pitch flag is often wrong."""
    widths: dict[str, dict[str, float]] = defaultdict(dict)
    for span in (span for line in raw_lines for span in line["spans"]):
        letter_widths = widths[span["font"]]
        if span["size"] and len(letter_widths) < _LETTER_SAMPLE_COUNT:
            letters = (char for char in span["chars"] if "a" <= char["c"] <= "z")
            letter_widths |= {char["c"]: (char["bbox"][2] - char["bbox"][0]) / span["size"] for char in letters}
            # A CJK font has fixed-width Latin letters. Adding a full-width character makes `_has_uniform_width` false.
            if any(char["c"] >= _FIRST_CJK_CHARACTER for char in span["chars"]):
                letter_widths[_FIRST_CJK_CHARACTER] = 1
    return {
        font
        for font, letter_widths in widths.items()
        if _MONOSPACED_FONT_NAME.search(font) or _has_uniform_width(letter_widths)
    }


def _has_uniform_width(widths: dict[str, float]) -> bool:
    has_narrow_and_wide = widths.keys() & set("fijlrt") and widths.keys() & set("abdeghmnopuw")
    return bool(has_narrow_and_wide) and max(widths.values()) < _MAX_MONOSPACE_WIDTH_RATIO * min(widths.values())


def trim_spaces(glyphs: list[Glyph]) -> list[Glyph]:
    """Remove leading and trailing whitespace."""
    non_space_indices = [index for index, glyph in enumerate(glyphs) if not glyph.character.isspace()]
    return glyphs[non_space_indices[0] : non_space_indices[-1] + 1] if non_space_indices else []


def _map_symbol(character: str, font: str) -> str:
    """Return the Unicode character for a symbol font's `character`, which is often a letter or a private-use code.

    In Wingdings and Dingbats, symbols other than check boxes, check marks and arrows become bullets.
    """
    code, font = ord(character), font.lower()
    is_private = _PRIVATE_USE_OFFSET <= code <= _PRIVATE_USE_OFFSET + 0xFF
    if "symbol" in font:
        return _UNICODE_BY_SYMBOL_CODE.get(code - _PRIVATE_USE_OFFSET, character) if is_private else character
    if not (is_private or code <= 0xFF):
        return character
    return (_UNICODE_BY_WINGDINGS_CODE if "wingdings" in font else _UNICODE_BY_DINGBATS_CODE).get(code & 0xFF, "•")


@dataclass(frozen=True)
class PageLines:
    """A page's size and styled lines, with their statistics."""

    width: float
    height: float
    styled_lines: Mapping[Line, StyledLine]  # keyed by `StyledLine.line`

    def normalize_rect(self, rect: Rect) -> Box:
        """Convert `rect` to fractions of the page's width and height."""
        return Box.from_corners(
            *(round(edge / side, 4) for edge, side in zip(rect, (self.width, self.height) * 2, strict=True))
        )

    @cached_property
    def line_height(self) -> float:
        """The median of the lines' shorter sides: the height of a horizontal line, the width of a vertical one."""
        return median(min(line.rect.height, line.rect.width) for line in self.styled_lines) if self.styled_lines else 1

    @cached_property
    def vocabulary(self) -> set[str]:
        """The page's words, which decide whether a hyphen at the end of a line is retained."""
        return extract_vocabulary(normalize_text(" ".join(line.text for line in self.styled_lines)))

    @cached_property
    def body_style(self) -> GlyphStyle | None:
        """The most common font and size outside code blocks, or None if the lines come from OCR."""
        styles = (styled_line.glyphs[-1].style for styled_line in self.styled_lines.values())
        fonts = Counter((style.font, style.size) for style in styles if self.is_monospaced or not style.mono)
        font, size = max(fonts, key=lambda key: fonts[key], default=("", 0))
        return GlyphStyle(size=size, font=font) if font else None

    @cached_property
    def is_monospaced(self) -> bool:
        """Whether the prose is monospaced. Prose lines are tested separately, since code can fill most of a page."""
        prose = [
            styled_line for line, styled_line in self.styled_lines.items() if _FIVE_LOWERCASE_WORDS.search(line.text)
        ]
        return get_monospace_fraction(self.styled_lines.values()) > 0.8 and (
            not prose or get_monospace_fraction(prose) > 0.8
        )


def get_monospace_fraction(lines: Iterable[StyledLine]) -> float:
    """Return the fraction of the non-space glyphs of `lines` that are monospaced."""
    counts = Counter(
        glyph.style.mono for styled_line in lines for glyph in styled_line.glyphs if glyph.character != " "
    )
    return counts[True] / (counts.total() or 1)


def normalize_text(text: str) -> str:
    """Expand ligatures, normalize whitespace, and replace unmapped characters with U+FFFD."""
    if text.isascii() and text.isprintable():
        return text
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    return unicodedata.normalize("NFC", UNMAPPED_CHARACTER.sub("\ufffd", re.sub(r"\s", " ", text)))
