"""Score missing and invented words (ROUGE-1 recall and precision), and word order (ROUGE-L common subsequence)."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import Indel, LCSseq
from rapidfuzz.process import extractOne

from parseproof.formats.scores import Mismatch
from parseproof.suites.truth.content import DocumentContent
from parseproof.suites.truth.structure import subtract_multiset
from parseproof.suites.truth.words import collect_words

_TEX_COMMAND = re.compile(r"\\[A-Za-z]+")
_UNBRACED_SCRIPT = re.compile(r"(?<=[\^_])\w")  # a one-character superscript or subscript
_MAX_EXAMPLES = 10
_MAX_EXAMPLE_CHARACTERS = 1000
_MIN_COUNTERPART_SIMILARITY = 0.6  # for a paragraph to be shown beside a mismatched one


class TextComparison:
    """Compares the words of two documents.

    A word that is in a table or formula ("structured") on one side and in plain text on the other is not an error.
    """

    def __init__(self, expected: DocumentContent, predicted: DocumentContent) -> None:
        self._paragraphs = expected.paragraphs, predicted.paragraphs
        self.expected_words, self.predicted_words = (
            collect_words(expected.paragraphs),
            collect_words(predicted.paragraphs),
        )
        expected_counts, predicted_counts = Counter(self.expected_words), Counter(self.predicted_words)
        self._common_word_count = (expected_counts & predicted_counts).total()
        predicted_in_tables, predicted_in_formulas = _count_table_words(predicted), _count_formula_words(predicted)
        expected_structured, predicted_structured = (
            _count_table_words(expected) + _count_formula_words(expected),
            predicted_in_tables + predicted_in_formulas,
        )
        # A plain word is not missing if the prediction has it as an extra structured word.
        self.missing_words = expected_counts - predicted_counts - (predicted_structured - expected_structured)
        # If the ground truth has no table or no formula, no other score penalizes an invented one, so count it here.
        if not expected.tables:
            predicted_counts, predicted_structured = (
                predicted_counts + predicted_in_tables,
                predicted_structured - predicted_in_tables,
            )
        if not expected.formulas:
            predicted_counts, predicted_structured = (
                predicted_counts + predicted_in_formulas,
                predicted_structured - predicted_in_formulas,
            )
        self.invented_words = predicted_counts - expected_counts - (expected_structured - predicted_structured)
        # The denominator of precision. Structured words count only if the ground truth has no plain text.
        self._predicted_count = predicted_counts.total() + (0 if expected_counts else predicted_structured.total())
        self._is_truth_empty = not expected_counts and not expected_structured

    def compute_scores(self) -> dict[str, float]:
        """Return the text scores from 0 to 1, by category name. `text` is the F1 of recall and precision."""
        precision = (
            1 - self.invented_words.total() / self._predicted_count
            if self._predicted_count
            else float(self._is_truth_empty)
        )
        if not self.expected_words:
            return {"text": precision, "text_precision": precision}
        recall = 1 - self.missing_words.total() / len(self.expected_words)
        return {
            "text": 2 * recall * precision / (recall + precision) if recall and precision else 0.0,
            "text_recall": recall,
            "text_precision": precision,
            # A few words are trivially in order, so full credit requires at least half of the expected words.
            "reading_order": _count_ordered_words(self.expected_words, self.predicted_words)
            / max(self._common_word_count, len(self.expected_words) / 2),
        }

    def find_mismatches(self) -> Iterator[Mismatch]:
        """Yield the paragraphs with the most missing or invented words, each with its closest counterpart."""
        # The paragraphs of each document that the other does not contain verbatim.
        expected, predicted = subtract_multiset(*self._paragraphs), subtract_multiset(*reversed(self._paragraphs))
        pairs = [(text, _find_closest(text, predicted)) for text in _select_paragraphs(expected, self.missing_words)]
        pairs += [(_find_closest(text, expected), text) for text in _select_paragraphs(predicted, self.invented_words)]
        for expected_text, predicted_text in dict.fromkeys(pairs):
            yield Mismatch(
                kind="text", expected=_truncate_example(expected_text), given=_truncate_example(predicted_text)
            )


def _truncate_example(text: str) -> str:
    return text if len(text) <= _MAX_EXAMPLE_CHARACTERS else f"{text[:_MAX_EXAMPLE_CHARACTERS]} […]"


def _count_table_words(content: DocumentContent) -> Counter[str]:
    return Counter(collect_words(table.text for table in content.tables))


def _count_formula_words(content: DocumentContent) -> Counter[str]:
    # `collect_words` recognizes a subscript or superscript by its braces, so `x_i` becomes `x_{i}`.
    texts = (_UNBRACED_SCRIPT.sub(r"{\g<0>}", _TEX_COMMAND.sub(" ", tex)) for tex in content.formulas)
    return Counter(collect_words(texts))


def _count_ordered_words(expected: list[str], predicted: list[str]) -> int:
    """Return the length of the longest common subsequence of `expected` and `predicted`."""
    # Small integers are the fastest to compare, so the most frequent words get the smallest ids.
    word_ids = {word: word_id for word_id, (word, _) in enumerate(Counter(expected).most_common())}
    expected_ids, predicted_ids = (
        [word_ids[word] for word in expected],
        [word_ids[word] for word in predicted if word in word_ids],
    )
    # With a cutoff, only a band around the diagonal is searched. The result is exact, or zero if it is below the
    # cutoff, so lower cutoffs are tried in turn.
    cutoffs = (int(fraction * min(len(expected_ids), len(predicted_ids))) for fraction in (0.95, 0.75, 0))
    return next(
        filter(None, (LCSseq.similarity(expected_ids, predicted_ids, score_cutoff=cutoff) for cutoff in cutoffs)), 0
    )


def _select_paragraphs(paragraphs: list[str], error_words: Counter[str]) -> list[str]:
    """Return the `paragraphs` that contain the most of `error_words`."""
    counts = Counter({text: (Counter(collect_words([text])) & error_words).total() for text in paragraphs})
    return [text for text, count in counts.most_common(_MAX_EXAMPLES) if count]


def _find_closest(text: str, candidates: list[str]) -> str:
    match = extractOne(
        text,
        candidates,
        scorer=Indel.normalized_similarity,
        processor=lambda text: text[:_MAX_EXAMPLE_CHARACTERS],
        score_cutoff=_MIN_COUNTERPART_SIMILARITY,
    )
    return match[0] if match else ""
