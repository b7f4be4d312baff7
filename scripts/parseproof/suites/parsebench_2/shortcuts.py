"""Exact replacements for hot functions of ParseBench 2's official scorer, which `engine: fast` patches in.

Most of the official functions apply dozens of regular expressions, or a Python loop over characters, to every string.
A replacement computes the result directly for a common case, such as plain ASCII text, and otherwise calls the
official function.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from parse_bench.evaluation.metrics.attribution import text_utils
from parse_bench.evaluation.metrics.parse import (  # type: ignore[attr-defined]  # the PyPI release 1.0.4 lacks them
    chart_next,
    formatting_v2,
    forms_v2,
    layout_grounding_score,
    table_next,
)
from rapidfuzz.distance import OSA

# The original functions. They are saved at import, because their modules are patched while a page is scored.
_official_parse_cell = table_next._html_cell
_official_strip_cell_markup = table_next._base
_official_normalize_cell_punctuation = table_next._post
_official_sort_pair = table_next._sorted_pair
_official_count_utf16_units = table_next._u16_len
_official_normalize_layout_text = text_utils.normalize_attribution_text
_official_tokenize_layout_text = layout_grounding_score.content_tokens
_official_group_elements = layout_grounding_score._group_text
_official_tokenize_form_text = forms_v2.tokenize
_official_match_label = forms_v2._window_hits
_official_tokenize_styled_characters = formatting_v2.tokens_of
_official_has_style = formatting_v2.Tok.has

# Matches in every table cell that the official normalization might change.
_CELL_NEEDS_NORMALIZATION = re.compile(
    r"""
    [^A-Za-z0-9 ,.%()$+'-]    # markup, an entity, a slash, a colon or a non-ASCII character
    | \A[-+]?[ ]              # a leading space, or a sign that is separated from its number
    | [ ](?:[ %]|\Z)          # a double or trailing space, or a separated percent sign
    | \.(?:[ ]?\.|\Z)         # a dot leader, or a final period
    | \$(?![0-9(])            # a math delimiter, or a currency sign that is separated from its number
    """,
    re.VERBOSE,
)
# Matches in every text in which the layout scorer might change more than case and whitespace: markup, LaTeX, a hyphen,
# a symbol, a non-ASCII character, or `zzx`, the prefix with which its tokenizer escapes such a character.
_LAYOUT_TEXT_NEEDS_NORMALIZATION = re.compile(r"""[^A-Za-z0-9 \n.,;:!?%'"()/]|[zZ]{2}[xX]""")
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_NON_SPACE_RUN = re.compile("[^ ]+")


def parse_cell(inner_html: str, tag: str, attributes: str, has_row_spans: bool) -> Any:
    """Return a table cell's row span (`rs`), column span (`cs`), text, and whether it is a header (`th`)."""
    if attributes or _CELL_NEEDS_NORMALIZATION.search(inner_html):
        return _official_parse_cell(inner_html, tag, attributes, has_row_spans)
    return {"rs": 1, "cs": 1, "text": inner_html, "th": tag == "th"}


def strip_cell_markup(text: str) -> Any:
    return _official_strip_cell_markup(text) if _CELL_NEEDS_NORMALIZATION.search(text) else text


def normalize_cell_punctuation(text: str) -> Any:
    return _official_normalize_cell_punctuation(text) if _CELL_NEEDS_NORMALIZATION.search(text) else text


def sort_pair(first: str, second: str) -> Any:
    """Sort two strings by UTF-16 code units. That equals Python's order if either string is ASCII."""
    if first.isascii() or second.isascii():
        return (first, second) if first <= second else (second, first)
    return _official_sort_pair(first, second)


def count_utf16_units(text: str) -> Any:
    return len(text) if text.isascii() else _official_count_utf16_units(text)


def normalize_layout_text(text: str | None, **options: bool) -> Any:
    if not text or _LAYOUT_TEXT_NEEDS_NORMALIZATION.search(text):
        return _official_normalize_layout_text(text, **options)
    return " ".join(text.lower().split())


def tokenize_layout_text(text: str | None, **options: bool) -> Any:
    if not text or _LAYOUT_TEXT_NEEDS_NORMALIZATION.search(text):
        return _official_tokenize_layout_text(text, **options)
    return _ASCII_WORD.findall(text.lower())


def group_elements(
    page: Any, matches: Any, element_coverage: Any, word_is_in_box: Any, *arguments: Any, **options: bool
) -> Any:
    """Group the expected elements that a prediction merges or splits, and return the next unused group ID.

    The official function compares every element with every predicted item. This wrapper makes it skip each element
    that cannot affect a group: one that overlaps no box, or that is paired one-to-one with an item of a single box.

    `element_coverage[element, box]` is the fraction of the element that is inside the predicted box, and `L_IOA_GT` is
    the fraction needed for an overlap. `word_is_in_box[word, box]` is a boolean, and `page.pred_units[box]` is the
    predicted item that the box belongs to. `matches` is only passed on.
    """
    *other_arguments, is_eligible, next_group_id = arguments
    overlaps_by_element_id = {
        id(element): word_is_in_box[element.words].any(axis=0)
        if element.words
        else element_coverage[index] >= layout_grounding_score.L_IOA_GT
        for index, element in enumerate(page.elements)
        if is_eligible(element)
    }
    box_count_by_item = Counter(page.pred_units)
    is_split_item = np.array([box_count_by_item[item] > 1 for item in page.pred_units], dtype=bool)
    is_grouping_box = is_split_item | (sum(overlaps_by_element_id.values()) > 1)
    candidate_ids = {
        element_id
        for element_id, overlaps in overlaps_by_element_id.items()
        if overlaps.sum() > 1 or (overlaps & is_grouping_box).any()
    }
    if not candidate_ids:
        return next_group_id
    return _official_group_elements(
        page,
        matches,
        element_coverage,
        word_is_in_box,
        *other_arguments,
        lambda element: id(element) in candidate_ids,
        next_group_id,
        **options,
    )


def tokenize_form_text(text: str) -> Any:
    if not text.isascii():
        return _official_tokenize_form_text(text)
    return [forms_v2.Tok(word[0], *word.span()) for word in _ASCII_WORD.finditer(text.lower())]


def match_label(label_words: Sequence[str], weights: Sequence[float], page_words: Sequence[str]) -> Any:
    """Align a form label with `page_words`. Return the matched weight, and the indexes of the matched `page_words`."""
    if page_words[: len(label_words)] != label_words:
        return _official_match_label(label_words, weights, page_words)
    # The weights are added in the official order. `sum` would round differently.
    return reduce(add, reversed(weights), 0.0), list(range(len(label_words)))


def tokenize_styled_characters(characters: Sequence[tuple[str, int]], line_index: int) -> list[Any]:
    """Tokenize a line of (character, style bit mask) pairs. Tokens never extend across a space."""
    if not characters:
        return []
    letters, style_bits = zip(*characters, strict=True)
    tokens = []
    for run in _NON_SPACE_RUN.finditer("".join(letters)):
        start, end = run.span()
        if any(style_bits[start:end]) or not run[0].isascii():
            tokens += _official_tokenize_styled_characters(characters[start:end], line_index)
        else:
            for word in _ASCII_WORD.findall(run[0].lower()):
                tokens.append(formatting_v2.Tok(word, [0] * len(word), line_index))
    return tokens


def has_style(token: Any, style_bit: int) -> Any:
    return any(token.bits) and _official_has_style(token, style_bit)


# Each official function's replacement.
SHORTCUTS: dict[Any, Any] = {
    chart_next.osa: OSA.distance,  # the same edit distance, optimal string alignment, in C++
    _official_parse_cell: parse_cell,
    _official_strip_cell_markup: strip_cell_markup,
    _official_normalize_cell_punctuation: normalize_cell_punctuation,
    _official_sort_pair: sort_pair,
    _official_count_utf16_units: count_utf16_units,
    _official_normalize_layout_text: normalize_layout_text,
    _official_tokenize_layout_text: tokenize_layout_text,
    _official_group_elements: group_elements,
    _official_tokenize_form_text: tokenize_form_text,
    _official_match_label: match_label,
    _official_tokenize_styled_characters: tokenize_styled_characters,
    _official_has_style: has_style,
}
