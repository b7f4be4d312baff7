"""Split text into words. Punctuation is dropped, unless it is part of a number, a check box or a strikethrough."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, pairwise

CHECKED_BOX, UNCHECKED_BOX = "☑", "☐"
STRIKETHROUGH_MARKER = "~~"

# Thai, Lao, Burmese, Khmer, kana and Chinese characters, which are written without spaces between words.
_UNSPACED_CHARACTER = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
# Each check box or check mark, and a pattern of its other spellings.
_CHECK_MARK_VARIANTS = {
    CHECKED_BOX: re.compile(r"\[[xX✓✔]\]|[☑☒✅🗹]\ufe0f?"),
    UNCHECKED_BOX: re.compile(r"\[ \]|[□◻❏❑⬜]\ufe0f?"),
    "✓": re.compile("[✓✔]\ufe0f?"),
    "✗": re.compile("[✗✘❌]"),
}
# Unicode's superscript and subscript characters, by their TeX operator.
_UNICODE_SCRIPTS = {"^": re.compile("[²³¹⁰ⁱ⁴-ⁿ]+"), "_": re.compile("[₀-ₜ]+")}
_CARET_EXPONENT = re.compile(r"\^([-−]?\d+)")
_BEFORE_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")  # between the 1 and the ½ of `1½`
# Not an exponent: an ordinal suffix (1st, 2o, 1er), a trademark sign, or a footnote symbol such as †.
_TYPOGRAPHIC_SUPERSCRIPT = re.compile(r"st|nd|rd|th|[eao]|er|re|ème|TM|SM|[^\w+−-]*")
_STRIKETHROUGH_SPAN = re.compile(f"{STRIKETHROUGH_MARKER}(.+?){STRIKETHROUGH_MARKER}")
# The markers between two adjacent struck-through spans.
_STRIKETHROUGH_GAP = re.compile(rf"{STRIKETHROUGH_MARKER}(\s*){STRIKETHROUGH_MARKER}")

_CURRENCY_SIGN = "[$¢-¥֏৳฿៛\u20a0-\u20cf]"
_CURRENCY_PREFIX = rf"(?:[A-Z]{{0,3}}{_CURRENCY_SIGN} ?)?"  # optional, such as `$` or `US$ `
_DASH = "[-\u2010-\u2014−]"
# Where a sign or a decimal point can start a number: after whitespace, an opening bracket, a quote, an operator, or a
# currency sign that follows no digit. Elsewhere a dash is a hyphen or a range.
_NUMBER_START = rf"(?:(?<![^\s(\[{{=<>≤≥≈~±+:;\"“])|(?<={_CURRENCY_SIGN})(?<!\d.))"
# Line breaks in a cell, and the order of a currency symbol and a sign, are not significant.
_CELL_REPLACEMENTS = [
    (re.compile(r"(?<!\d) | (?!\d+/\d)"), ""),  # retains the space of a mixed number such as `1 1/2`
    (re.compile(rf"([A-Z]{{0,3}}{_CURRENCY_SIGN})({_DASH}|\()(?=\.?\d)"), r"\2\1"),  # `$-5` becomes `-$5`
    (re.compile(r"(?<=[\^_])\{(.)\}"), r"\1"),  # `^{2}` becomes `^2`, as in `normalize_formula`
]
# `_WORD_SEPARATOR_TABLE` replaces ASCII punctuation with spaces, but maps fullwidth punctuation to ASCII. So the
# punctuation to keep is first made fullwidth (+0xFEE0). NFKC has already made the text's own fullwidth forms ASCII.
_TO_FULLWIDTH = {ord(character): chr(ord(character) + 0xFEE0) for character in ".,/:-()^_"}
# These apply in order, and make the punctuation of numbers fullwidth.
_NUMBER_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # A separator between digits: `1,200.50`, `1/2`, `11:20`.
        (r"(?<=\d)[.,/:](?=\d)", lambda match: match[0].translate(_TO_FULLWIDTH)),
        # A leading minus sign: `-5`, `-$5`.
        (rf"{_NUMBER_START}{_DASH}({_CURRENCY_PREFIX})(?=\.?\d)", r"\1 －"),
        # A leading decimal point, `.5`, unless it ends a row of spaced dots.
        (rf"(?:{_NUMBER_START}(?<!\. \. )|(?<=－))\.(?=\d)", "．"),
        # The trailing minus of accounting software: `12.50-`.
        (r"(?<![\w．，])(\d[\d．，]*[．，]\d{2,3})-(?!\S| \d)", r"－\1"),
        # A number in parentheses, which is negative in accounts: `($1,200)`, `(5%)`.
        (rf"\( ?({_CURRENCY_PREFIX})([\d．][\d．，]*+[a-zA-Z]{{0,2}}) ?(%|{_CURRENCY_SIGN})? ?\)", r" \1 （\2） \3 "),
        # A superscript or subscript: `^{2}`.
        (r"([\^_])\{ *([^{}]*)\}", lambda match: f" {match[1].translate(_TO_FULLWIDTH)}{match[2]} "),
    )
]


class _WordSeparatorTable(dict[int, str]):
    """A `str.translate` table that turns punctuation into spaces, and puts spaces around one-character words."""

    def __missing__(self, code_point: int) -> str:
        character, category = chr(code_point), unicodedata.category(chr(code_point))
        # Unicode categories: letter, mark or number; currency (Sc) or maths (Sm) symbol; invisible format (Cf).
        if category[0] in "LMN":
            replacement = f" {character} " if _UNSPACED_CHARACTER.match(character) else character
        elif (
            character in "%‰"
            or character in _CHECK_MARK_VARIANTS
            or (category in ("Sc", "Sm") and character not in "|~−")
        ):
            replacement = f" {character} "
        else:
            replacement = "" if category == "Cf" else " "
        return self.setdefault(code_point, replacement)


_WORD_SEPARATOR_TABLE = _WordSeparatorTable({ord(fullwidth): chr(code) for code, fullwidth in _TO_FULLWIDTH.items()})


def format_superscript_or_subscript(operator: str, text: str) -> str:
    """Return `text` as a TeX superscript or subscript, for the `operator` "^" or "_". An ordinal suffix stays plain."""
    return text if _TYPOGRAPHIC_SUPERSCRIPT.fullmatch(text.strip()) else f"{operator}{{{text.strip()}}}"


def normalize_text(text: str) -> str:
    """Return `text` in NFKC, with one spelling for superscripts, subscripts, check boxes and strikethrough."""
    for operator, pattern in _UNICODE_SCRIPTS.items():
        text = pattern.sub(rf"{operator}{{\g<0>}}", text)
    text = _CARET_EXPONENT.sub(r"^{\1}", _BEFORE_VULGAR_FRACTION.sub(" ", text))
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/").split())
    for mark, pattern in _CHECK_MARK_VARIANTS.items():
        text = pattern.sub(mark, text)
    return _STRIKETHROUGH_GAP.sub(r"\1", text)


def build_cell_key(text: str) -> str:
    """Return the form in which the normalized table cell `text` is compared."""
    for pattern, replacement in _CELL_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return text


def split_words(text: str) -> list[str]:
    """Return the words of `text`. A struck-through word retains its markers, so it differs from the plain one."""
    words: list[str] = []
    # The odd-indexed spans are the struck ones.
    for index, span in enumerate(_STRIKETHROUGH_SPAN.split(normalize_text(text))):
        for pattern, replacement in _NUMBER_REPLACEMENTS:
            span = pattern.sub(replacement, span)
        span_words = span.translate(_WORD_SEPARATOR_TABLE).split()
        words += (
            [f"{STRIKETHROUGH_MARKER}{word}{STRIKETHROUGH_MARKER}" for word in span_words] if index % 2 else span_words
        )
    return words


def collect_words(texts: Iterable[str]) -> list[str]:
    """Return the words of all `texts`. A check box is joined to the next word, to tie its state to its label."""
    words = chain(chain.from_iterable(map(split_words, texts)), [""])
    return [word + next_word if word in _CHECK_MARK_VARIANTS else word for word, next_word in pairwise(words)]
