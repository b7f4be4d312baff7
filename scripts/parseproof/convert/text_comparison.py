"""Compare a parser's output with a page's visible text: measure word agreement, and detect omitted text.

The visible text comes from the PDF's text layer, and from image regions that look like text but have no text layer.
"""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from parseproof.document.box import Box
from parseproof.document.page import Element, Kind
from parseproof.formats.documents import TextLine, TextRegion

# Chinese, Japanese and Thai have no spaces between words, so each of their characters counts as a word.
_UNSPACED_SCRIPT_RANGES = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED_SCRIPT_RANGES}]|[^\W_{_UNSPACED_SCRIPT_RANGES}]+")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED_SCRIPT_RANGES}]")
# The entity's length is limited, because `html.unescape` raises an error on a number of thousands of digits.
_HTML_ENTITY = re.compile(r"&#?\w{1,32};")
_HYPHEN_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d])[-\u00ad\u2010]\s*(?=[^\W\d])")
_STYLE_TAG = re.compile(r"</?(?:b|i|u|s|em|strong|sub|sup)>")
# Markup that separates words but is not displayed: HTML tags and comments, link targets and LaTeX commands.
_INVISIBLE_MARKUP = re.compile(
    r"""(?<!\\)</?[a-zA-Z]\w*(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|\w+))*\s*/?>|<!--[^<>]*-->|(?<=\])\([^()\s]*\)"""
    r"|(?<!\\)\\(?:(?:begin|end)\{\w+\*?\}|[a-zA-Z]+)"
)

# How far outside an element's box a line still belongs to it, as a fraction of the page's width or height.
_BOX_TOLERANCE_FRACTION = 0.01
# The length of printed text is its width divided by its line height. One unit is about two letters, or one Chinese
# character.
_LETTERS_PER_LINE_HEIGHT = 2
# `has_unread_text` is true if the output lacks printed text of this total length: about 25 letters.
_MIN_UNREAD_LINE_HEIGHTS = 12
# The minimum length of the output, as a fraction of the printed length.
_MIN_UNBOXED_READ_FRACTION = 0.6  # for all elements without a box together
_MIN_BOXED_READ_FRACTION = 0.4  # for one element with a box; lower, since its text may be printed in wide capitals
# A line of the text layer counts as missing only if it lacks this many characters, or a number with this many digits.
_MIN_MISSING_CHARACTERS, _MIN_MISSING_DIGITS = 4, 3


class Agreement(NamedTuple):
    """Word-level agreement of two texts. Each fraction is between 0 and 1."""

    recall: float  # the fraction of the first text's words that the second contains
    precision: float  # the fraction of the second text's words that the first contains
    order: float  # the fraction of adjacent pairs of shared words that are adjacent in both texts
    missing: list[str]  # the first text's words that the second lacks

    @property
    def overall(self) -> float:
        """The F-score of `recall` and `precision`, multiplied by `(1 + order) / 2`."""
        total = self.recall + self.precision
        return total and self.recall * self.precision / total * (1 + self.order)


def compute_agreement(first: list[str], second: list[str]) -> Agreement:
    """Compare two word lists. Order is measured on adjacent pairs, since a text layer's blocks may be unordered."""
    first_counts, second_counts = Counter(first), Counter(second)
    shared_words = first_counts & second_counts
    pair_counts = [Counter(pairwise(word for word in words if word in shared_words)) for words in (first, second)]
    shared_count = shared_words.total()
    return Agreement(
        recall=shared_count / len(first) if first else float(not second),
        precision=shared_count / len(second) if second else float(not first),
        order=min(1.0, (pair_counts[0] & pair_counts[1]).total() / (shared_count - 1)) if shared_count > 1 else 1.0,
        missing=list(first_counts - second_counts),
    )


def extract_plain_words(text: str) -> list[str]:
    """Return the words of `text`, normalized and case-folded, with hyphenated words joined."""
    return _WORD.findall(_HYPHEN_BETWEEN_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def count_unspaced_characters(text: str) -> int:
    """Count the Chinese, Japanese and Thai characters in `text`."""
    return len(_UNSPACED_CHARACTER.findall(text))


def extract_markdown_words(markdown: str) -> list[str]:
    visible_text = _INVISIBLE_MARKUP.sub(" ", _STYLE_TAG.sub("", markdown))
    return extract_plain_words(_HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), visible_text))


class VisibleText(NamedTuple):
    """The visible text of a page image."""

    lines: Sequence[TextLine] = ()  # of the text layer
    regions: Sequence[TextRegion] = ()  # image regions that look like text, and have no text layer or only one from OCR

    def rotate(self, degrees: int) -> VisibleText:
        """Return the same lines and regions on the image rotated clockwise by `degrees`."""
        return VisibleText(
            [line._replace(box=line.box.rotate(degrees)) for line in self.lines],
            [region._replace(box=region.box.rotate(degrees)) for region in self.regions],
        )


def is_saved_as_picture(element: Element) -> bool:
    """Return whether `convert` saves `element` as an image file: a picture, a chart, or a box that has no text."""
    has_no_text = not element.text.strip()
    return bool(element.box and element.box.area and (element.kind in (Kind.PICTURE, Kind.CHART) or has_no_text))


def mark_lines_in_pictures(lines: Iterable[TextLine], elements: Sequence[Element]) -> list[TextLine]:
    """Return `lines`, with `is_in_picture` set for those inside one of `elements` that is saved as an image."""
    pictures = list(filter(is_saved_as_picture, elements))
    return [
        line._replace(is_in_picture=any(_contains_center(element, line.box) for element in pictures)) for line in lines
    ]


def has_unread_text(visible_text: VisibleText, elements: Sequence[Element]) -> bool:
    """Return whether the image shows text, outside the text layer and saved pictures, that `elements` omit.

    That text is unknown, so only lengths are compared. Each text-like region is assigned to the smallest element that
    contains it, or else to the elements that have no box. An element's text must be long enough for its regions, in
    addition to the lines of the text layer that it contains.
    """
    if sum(region.length for region in visible_text.regions) < _MIN_UNREAD_LINE_HEIGHTS:
        return False
    boxed_elements = sorted(
        (element for element in elements if element.box), key=lambda element: element.box.area if element.box else 0
    )
    pictures = list(filter(is_saved_as_picture, boxed_elements))

    def find_element_index(box: Box) -> int | None:
        """Return the index in `boxed_elements` of the smallest element that contains `box`, or None."""
        indices = (
            index
            for tolerance in (0, _BOX_TOLERANCE_FRACTION)
            for index, element in enumerate(boxed_elements)
            if _contains_center(element, box, tolerance)
        )
        return next(indices, None)

    printed_lengths: dict[int | None, float] = defaultdict(float)
    for region in visible_text.regions:
        if not any(_contains_center(picture, region.box) for picture in pictures):
            printed_lengths[find_element_index(region.box)] += region.length
    text_layer_words: dict[int | None, Counter[str]] = defaultdict(Counter)
    for line in visible_text.lines:
        if not line.is_ocr_layer:
            text_layer_words[find_element_index(line.box)].update(extract_plain_words(line.text))

    unread_length = 0.0
    for element_index, printed_length in printed_lengths.items():
        region_elements = (
            [element for element in elements if not element.box]
            if element_index is None
            else [boxed_elements[element_index]]
        )
        words = (
            Counter(word for element in region_elements for word in extract_markdown_words(element.text))
            - text_layer_words[element_index]
        )
        read_length = _estimate_length("".join(words.elements()))
        if (
            read_length
            < (_MIN_UNBOXED_READ_FRACTION if element_index is None else _MIN_BOXED_READ_FRACTION) * printed_length
        ):
            unread_length += printed_length - read_length
    return unread_length >= _MIN_UNREAD_LINE_HEIGHTS


def has_missing_line(lines: Sequence[TextLine], missing_words: Counter[str], written_words: Sequence[str]) -> bool:
    """Return whether `missing_words` include most of a line outside the saved pictures, or one of its numbers.

    `written_words` are the output's words, and `missing_words` the words of `lines` that the output lacks.
    Text is compared without spaces, since a parser may split or join words differently from the text layer.
    """
    if not missing_words:
        return False
    written_text = "".join(written_words)
    line_words = [extract_plain_words(line.text) for line in lines if not (line.is_in_picture or line.is_ocr_layer)]
    line_counts = Counter("".join(words) for words in line_words)
    word_counts = Counter(word for words in line_words for word in words)
    for words in line_words:
        text = "".join(words)
        absent_words = [
            word for word in words if word in missing_words and written_text.count(word) < word_counts[word]
        ]
        if not absent_words or written_text.count(text) >= line_counts[text]:
            continue
        absent_length = sum(map(len, absent_words))
        if absent_length >= _MIN_MISSING_CHARACTERS and 2 * absent_length > len(text):
            return True
        if any(word.isdecimal() and len(word) >= _MIN_MISSING_DIGITS for word in absent_words):
            return True
    return False


def _estimate_length(text: str) -> float:
    """Return the printed length of `text` in line heights."""
    unspaced_count = count_unspaced_characters(text)
    return unspaced_count + (len(text) - unspaced_count) / _LETTERS_PER_LINE_HEIGHT


def _contains_center(element: Element, inner: Box, tolerance: float = _BOX_TOLERANCE_FRACTION) -> bool:
    """Return whether the center of `inner` is in the box of `element`, or within `tolerance` of it."""
    box, x, y = element.box, (inner.x1 + inner.x2) / 2, (inner.y1 + inner.y2) / 2
    return box is not None and max(box.x1 - x, x - box.x2, box.y1 - y, y - box.y2) <= tolerance
