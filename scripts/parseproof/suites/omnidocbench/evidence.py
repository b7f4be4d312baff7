"""List where a page's prediction differs from its ground truth, from the elements that the official evaluator paired.

The evaluator normalizes the predicted text, so the report quotes the corresponding passages of the Markdown instead.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from parseproof.formats.scores import Mismatch
from parseproof.suites.omnidocbench.evaluator import get_compared_texts

Pair = dict[str, Any]  # the evaluator's record of a ground-truth element ("gt") and its prediction ("pred")

_MAX_MISMATCHES_PER_KIND = 20
_ORDER_LINE_LENGTH = 40  # characters of each paragraph that a reading-order mismatch shows
_MAX_SEARCHES = 200  # per `quote_text` call; "[…]" replaces the remaining text
# Lengths exclude whitespace.
_MIN_PASSAGE_LENGTH = 6  # a shorter match can be a coincidence
_MAX_GAP_LENGTH = 12  # two passages this close are quoted as one, with the markup that the evaluator removed
_FORMULA_DELIMITER = re.compile(r"\A\s*(?:\$\$?|\\[\[(])|(?:\$\$?|\\[\])])\s*\Z")
_FORMULA_BOUNDARY = re.compile(r"\\\]\s*\\\[")  # between two formulas that the evaluator has joined


class Evidence(NamedTuple):
    """The differences between a page's ground truth and its prediction, for the report."""

    mismatches: list[Mismatch]
    notes: list[str]  # differences that `mismatches` does not show


def find_mismatches(texts: list[Pair], formulas: list[Pair], is_out_of_order: bool, markdown: str) -> Evidence:
    """Return the largest differences of a page. The predicted side of each is quoted from `markdown`.

    `is_out_of_order` says that the prediction has reading-order errors, for which one more mismatch is added.
    """
    source = _PredictedMarkdown(markdown)
    text_pairs, formula_pairs = _sort_by_distance(texts), _sort_by_distance(formulas)
    mismatches = [
        Mismatch(kind="text", expected=pair["gt"], given=source.quote_text(pair["pred"]))
        for pair in text_pairs[:_MAX_MISMATCHES_PER_KIND]
    ]
    formula_mismatches = [_build_formula_mismatch(pair, source) for pair in formula_pairs[:_MAX_MISMATCHES_PER_KIND]]
    mismatches += [mismatch for mismatch in formula_mismatches if mismatch.expected != mismatch.given]
    notes = [
        f"{kind}: only the {_MAX_MISMATCHES_PER_KIND} largest of {len(pairs):,} differences are shown"
        for kind, pairs in (("text", text_pairs), ("formulas", formula_pairs))
        if len(pairs) > _MAX_MISMATCHES_PER_KIND
    ]
    if equal_count := sum(mismatch.expected == mismatch.given for mismatch in formula_mismatches):
        notes.append(f"formulas: {equal_count} equal to the ground truth, but not after the evaluator's normalization")
    if is_out_of_order:
        mismatches.append(_build_order_mismatch(texts, source))
    return Evidence(mismatches, notes)


class _PredictedMarkdown:
    """Locates the evaluator's strings in the Markdown. The evaluator joins elements and drops whitespace and markup."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        words = markdown.split()
        self._compact = "".join(words)  # the Markdown without whitespace
        self._word_offsets = [word.start() for word in re.finditer(r"\S+", markdown)]
        self._compact_word_offsets = [0, *accumulate(map(len, words))]

    def quote_text(self, text: str) -> str:
        """Return the verbatim passages of the Markdown that make up `text`, separated by blank lines."""
        remaining, spans = "".join(text.split()), list[tuple[int, int]]()
        min_length = min(_MIN_PASSAGE_LENGTH, len(remaining))
        for _ in range(_MAX_SEARCHES):
            if not remaining:
                break
            length = self._get_matching_prefix_length(remaining)
            previous_end = spans[-1][1] if spans else 0
            start = self._compact.find(remaining[:length], previous_end)
            if length and spans and 0 <= start - previous_end <= _MAX_GAP_LENGTH:
                spans[-1] = spans[-1][0], start + length
            elif length >= min_length:
                start = start if start >= 0 else self._compact.find(remaining[:length])
                spans.append((start, start + length))
            else:
                length = 1
            remaining = remaining[length:]
        passages = [self._markdown[self._get_offset(start) : self._get_offset(end - 1) + 1] for start, end in spans]
        return "\n\n".join(passages + ["[…]"] * bool(remaining))

    def _get_offset(self, compact_offset: int) -> int:
        """Return the offset in the Markdown of the character at `compact_offset` in `_compact`."""
        word_index = bisect_right(self._compact_word_offsets, compact_offset) - 1
        return self._word_offsets[word_index] + compact_offset - self._compact_word_offsets[word_index]

    def _get_matching_prefix_length(self, text: str) -> int:
        """Return the length of the longest prefix of `text` that the Markdown contains."""
        return bisect_left(range(1, len(text) + 1), True, key=lambda length: text[:length] not in self._compact)


def _sort_by_distance(pairs: list[Pair]) -> list[Pair]:
    """Return the pairs with a non-zero edit distance, the largest first."""
    distances = [(Levenshtein.distance(*get_compared_texts(pair)), pair) for pair in pairs]
    return [pair for distance, pair in sorted(distances, key=lambda entry: -entry[0]) if distance]


def _build_formula_mismatch(pair: Pair, source: _PredictedMarkdown) -> Mismatch:
    expected, predicted = (_FORMULA_DELIMITER.sub("", pair[side]).strip() for side in ("gt", "pred"))
    formulas = filter(None, map(source.quote_text, _FORMULA_BOUNDARY.split(predicted)))
    return Mismatch(kind="formula", expected=expected, given="\n\n".join(formulas))


def _build_order_mismatch(pairs: list[Pair], source: _PredictedMarkdown) -> Mismatch:
    """List the start of each expected paragraph and of its predicted counterpart, with the same number."""
    # `gt_position` lists reading-order positions. The evaluator writes "" as the position of a side that is absent.
    positions = [(min(filter(None, pair["gt_position"]), default=0), pair) for pair in pairs]
    expected_pairs = [
        pair for _, pair in sorted((entry for entry in positions if entry[0]), key=lambda entry: entry[0])
    ]
    expected_lines, predicted_lines = [], []
    for number, pair in enumerate(expected_pairs, 1):
        expected_lines.append(_format_order_line(number, pair["gt"]))
        if pair["pred_position"] != "":
            first_passage = source.quote_text(pair["pred"]).partition("\n\n")[0]
            predicted_lines.append((pair["pred_position"], number, _format_order_line(number, first_passage)))
    predicted = "\n".join(line for *_, line in sorted(predicted_lines))
    return Mismatch(kind="order", expected="\n".join(expected_lines), given=predicted)


def _format_order_line(number: int, text: str) -> str:
    return f"{number}. {' '.join(text.split())[:_ORDER_LINE_LENGTH]}"
