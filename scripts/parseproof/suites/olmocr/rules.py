"""The test types of olmOCR-Bench's annotation files, and the text normalisation that they use.

A `Rule` is one test: a pass-or-fail assertion about the prediction for a page.
A boolean field that is null counts as false, whatever its default.
"""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Annotated

from msgspec import Meta, Struct

# These remove line break tags and emphasis markers. Their order is part of the benchmark's definition. A pair of
# markers never spans a line break.
_MARKUP_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"<br/?>", " "),
        (r"\*\*(.*?)\*\*", r"\1"),
        (r"__(.*?)__", r"\1"),
        (r"</?b>", ""),
        (r"</?i>", ""),
        (r"(\*\*|__)(.*?)\1", r"\2"),
        (r"([*_])(.*?)\1", r"\2"),
    ]
]
_WHITESPACE = re.compile(r"\s(?:\s+|(?<! ))")  # any whitespace run except a single space, the common case
# Each of the key's characters is replaced by the value: quotes, an underscore, dashes and the micro sign.
_LOOKALIKES = {"‘’‚": "'", "“”„": '"', "＿": "_", "\u2011\u2012\u2013\u2014\u2212": "-", "\u00b5": "\u03bc"}
_LOOKALIKE_TRANSLATION = str.maketrans(
    {lookalike: plain for group, plain in _LOOKALIKES.items() for lookalike in group}
)


def normalise_text(text: str) -> str:
    """Strip emphasis, collapse whitespace and map punctuation to ASCII for comparison. The ends are not trimmed."""
    for pattern, replacement in _MARKUP_REPLACEMENTS:
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", collapse_whitespace(text)).translate(_LOOKALIKE_TRANSLATION)


def collapse_whitespace(text: str) -> str:
    return _WHITESPACE.sub(" ", text)


class Rule(Struct, kw_only=True, tag_field="type", forbid_unknown_fields=True, omit_defaults=True):
    """The fields of every test, under their official names."""

    pdf: str  # the path relative to the `pdfs` directory
    page: Annotated[int, Meta(ge=1)]
    id: Annotated[str, Meta(min_length=1)]
    max_diffs: Annotated[int, Meta(ge=0)] = 0  # the number of character edits that a fuzzy match allows
    checked: str | None = None  # the annotator's review status; not used in scoring
    url: str | None = None  # the PDF's origin; not used in scoring

    def __post_init__(self) -> None:
        if self.pdf.startswith("/") or ".." in self.pdf.split("/") or not PurePosixPath(self.pdf).name:
            raise ValueError("`pdf` must name a file inside the pdfs directory")
        self.validate()

    def validate(self) -> None:
        """Raise `ValueError` if the official scorer would reject the test."""

    @property
    def kind(self) -> str:
        """The test's `type` in the annotation file, such as "present"."""
        return str(self.__struct_config__.tag)


class TextRule(Rule, kw_only=True):
    text: str
    case_sensitive: bool | None = True
    first_n: int | None = None  # search only this many characters at the start of the page
    last_n: int | None = None  # search only this many characters at the end of the page

    def validate(self) -> None:
        if not normalise_text(self.text).strip():
            raise ValueError("`text` is blank")


class Present(TextRule, tag="present"):
    """Passes if the page contains `text`."""


class Absent(TextRule, tag="absent"):
    """Passes if the page does not contain `text`."""


class Order(Rule, kw_only=True, tag="order"):
    """Passes if the text `before` precedes the text `after`."""

    before: str
    after: str

    def validate(self) -> None:
        for name, text in (("before", normalise_text(self.before)), ("after", normalise_text(self.after))):
            if not text.strip():
                raise ValueError(f"`{name}` is blank")
            if self.max_diffs > len(text) // 2:
                raise ValueError(f"`max_diffs` is more than half the length of `{name}`")


class TableRule(Rule, kw_only=True, tag="table"):
    """Passes if a table has a cell with the text `cell`, and with each specified neighbour and heading."""

    cell: str
    up: str | None = None
    down: str | None = None
    left: str | None = None
    right: str | None = None
    top_heading: str | None = None
    left_heading: str | None = None
    ignore_markdown_tables: bool | None = False  # search only HTML tables


class Math(Rule, kw_only=True, tag="math"):
    """Passes if the page contains an equation that renders like the LaTeX source `math`."""

    math: str
    ignore_dollar_delimited: bool | None = False  # do not search equations between dollar signs

    def validate(self) -> None:
        if not self.math.strip():
            raise ValueError("`math` is blank")


class Baseline(Rule, kw_only=True, tag="baseline"):
    """A sanity check: the output has text, does not end in repetition, and has no Chinese, Japanese or emoji.

    `max_length` marks a blank page. The only check then is that the output has at most that many letters and digits.
    """

    max_length: int | None = None
    max_length_skips_image_alt_tags: bool | None = False  # do not count the text of Markdown images
    max_repeats: int = 30  # how many times a short string may repeat at the end of the output
    check_disallowed_characters: bool | None = True  # fail on Chinese, Japanese or emoji


AnyRule = Present | Absent | Order | TableRule | Math | Baseline
PageRules = dict[str, list[AnyRule]]  # by group: the annotation file's name, or the Parquet row's `subset`

ADDED_BASELINE_SOURCE = "baseline"  # the group of the `Baseline` tests that are added for PDFs that have none
