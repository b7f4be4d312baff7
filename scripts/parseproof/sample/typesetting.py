"""Draw text with inline Markdown on a PDF page, using PyMuPDF's built-in fonts."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pymupdf
from pymupdf import Rect

Colour = tuple[float, float, float]
TEXT_COLOUR: Colour = (0.12, 0.14, 0.18)
GREY: Colour = (0.38, 0.41, 0.46)
LINE_COLOUR: Colour = (0.74, 0.77, 0.81)
WHITE: Colour = (1, 1, 1)

# PyMuPDF's names for Helvetica and Times: regular, bold, italic and bold italic.
SANS = ("helv", "hebo", "heit", "hebi")
SERIF = ("tiro", "tibo", "tiit", "tibi")

_STYLE_MARKER = re.compile(r"(\*\*|\*|~~|</?su[pb]>)")
# In multiples of the font size:
_ASCENT, _DESCENT, _LINE_SPACING = 0.85, 0.25, 1.38
_STRIKETHROUGH_RISE = 0.28
_SUPERSCRIPT_RISE, _SUBSCRIPT_DROP = 0.36, 0.16
_SCRIPT_SIZE = 0.68  # of a superscript or subscript

_load_font = cache(pymupdf.Font)


@dataclass(frozen=True)
class TextStyle:
    size: float
    family: tuple[str, ...] = SANS
    bold: bool = False
    colour: Colour = TEXT_COLOUR
    align: float = 0.0  # 0 is flush left, 0.5 centred and 1 flush right


class _TextRun(NamedTuple):
    """A word, a part of a word or a space, in one font and size."""

    text: str
    font: pymupdf.Font
    size: float
    baseline_shift: float  # upwards, in points
    is_strikethrough: bool

    @property
    def width(self) -> float:
        return float(self.font.text_length(self.text, self.size))


def strip_markdown(markdown: str) -> str:
    return _STYLE_MARKER.sub("", markdown)


def measure_text_width(markdown: str, style: TextStyle) -> float:
    return sum(run.width for word in _split_words(markdown, style) for run in word)


def draw_text(page: pymupdf.Page, markdown: str, style: TextStyle, left: float, top: float, right: float) -> Rect:
    """Draw a paragraph wrapped between `left` and `right`, and return its bounding rectangle."""
    writer = pymupdf.TextWriter(page.rect, color=style.colour)
    bounds = Rect()
    for line_index, line in enumerate(_wrap_words(_split_words(markdown, style), right - left)):
        width = sum(run.width for run in line)
        x, baseline = (
            left + style.align * (right - left - width),
            top + style.size * (_ASCENT + _LINE_SPACING * line_index),
        )
        bounds |= Rect(x, baseline - _ASCENT * style.size, x + width, baseline + _DESCENT * style.size)
        for run in line:
            writer.append((x, baseline - run.baseline_shift), run.text, run.font, run.size)
            if run.is_strikethrough:
                middle = baseline - _STRIKETHROUGH_RISE * run.size
                page.draw_line((x, middle), (x + run.width, middle), color=style.colour, width=0.6)
            x += run.width
    writer.write_text(page)
    return bounds


def _split_words(markdown: str, style: TextStyle) -> list[list[_TextRun]]:
    """Split `markdown` into words of styled runs. Every word except the first starts with a space run."""
    words: list[list[_TextRun]] = [[]]
    active_markers: set[str] = set()
    for token in _STYLE_MARKER.split(markdown):
        if _STYLE_MARKER.fullmatch(token):
            active_markers ^= {token.replace("/", "")}
            continue
        is_bold, is_italic = style.bold or "**" in active_markers, "*" in active_markers
        font = _load_font(style.family[is_bold + 2 * is_italic])
        baseline_shift = style.size * (
            _SUPERSCRIPT_RISE * ("<sup>" in active_markers) - _SUBSCRIPT_DROP * ("<sub>" in active_markers)
        )
        for text in re.findall(r" |[^ ]+", token):
            if text == " ":
                words.append([])
            words[-1].append(
                _TextRun(
                    text,
                    font,
                    style.size * (_SCRIPT_SIZE if baseline_shift else 1),
                    baseline_shift,
                    "~~" in active_markers,
                )
            )
    return words


def _wrap_words(words: list[list[_TextRun]], width: float) -> list[list[_TextRun]]:
    lines = [words[0]]
    for word in words[1:]:
        if sum(run.width for run in lines[-1] + word) <= width:
            lines[-1] += word
        else:
            lines.append(word[1:])  # without its leading space
    return lines
