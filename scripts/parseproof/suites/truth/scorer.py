"""Score a whole document's Markdown against its ground truth. In the scorer API, `rules` is that ground truth."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from math import fsum, isclose
from pathlib import Path
from typing import Any

from parseproof.errors import UserError, format_names
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, Mismatch, OfficialResult, PageScore, ScorerIdentity, Verdict
from parseproof.storage import read_text
from parseproof.suites import get_library_versions
from parseproof.suites.truth.content import INCOMPLETE_NOTICE, DocumentContent, read_content
from parseproof.suites.truth.dataset import find_draft_metadata, find_ground_truth
from parseproof.suites.truth.maths import normalize_formula
from parseproof.suites.truth.structure import MatchedPair, compare_formulas, compare_headings, compare_tables
from parseproof.suites.truth.text import TextComparison

__all__ = ["dataset_notes", "load_rules", "make_scorer"]

REVISION = 2  # part of the scorer's identity; increment it whenever a score can change
MAX_CHARACTERS = 10_000_000  # of one document's ground truth or prediction
# The categories text_recall and text_precision are reported but not weighted.
WEIGHTED_CATEGORIES = ("text", "reading_order", "tables", "formulas", "headings")
# A `Measure` is a document's score in one category, and those with equal `term` are averaged together. All weighted
# ones have this term, so the overall score is one weighted mean over every category of every document.
_OVERALL_TERM = ("overall",)
_MAX_EXAMPLES = 10  # of each kind of error, per document
_MAX_EXAMPLE_CHARACTERS = 200
_MAX_LISTED_NAMES = 5  # of documents, per note

_SELF_TEST_TRUTH = "# Tides\n\n## Ports\n\nlow high $a+b$\n\n| x | y |\n|-|-|"
_SELF_TEST_PREDICTION = "# Tides\n\nhigh Ports $a-b$ $c$\n\n" + "<table><tr><td>x<td>y</table>" * 2
_SELF_TEST_SCORES = {"text": 6 / 7, "reading_order": 2 / 3, "tables": 2 / 3, "formulas": 4 / 7, "headings": 2 / 3}


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, str]:
    markdown_paths = find_ground_truth(root).markdown_paths
    return {page.key: read_text(markdown_paths[page.source]) for page in pages}


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> TruthScorer:
    return TruthScorer(options.get("weights"))


class TruthScorer:
    def __init__(self, weights: dict[str, float] | None = None) -> None:
        self._weights = dict.fromkeys(WEIGHTED_CATEGORIES, 1.0) | (weights or {})
        if not any(self._weights.values()):
            raise UserError("Every value in the benchmark's `options.weights` is 0. Set at least one above 0.")
        libraries = get_library_versions("lxml", "pyromark", "rapidfuzz")
        self.identity = ScorerIdentity(
            name="truth", version=str(REVISION), origin="parseproof", revision=REVISION, libraries=libraries
        )

    def prove(self, rules: list[Any]) -> None:
        """Run the self-test: score a fixed prediction, and raise `UserError` unless it gets `_SELF_TEST_SCORES`."""
        prediction = Prediction(key="known", markdown=_SELF_TEST_PREDICTION)  # `score` ignores the key
        measures = self.score(_SELF_TEST_TRUTH, prediction).measures
        scores = {measure.category: measure.earned / measure.possible for measure in measures}
        if not all(isclose(scores.get(name, 0), score) for name, score in _SELF_TEST_SCORES.items()):
            raise UserError(f"The truth scorer failed its self-test, with scores {scores}. Rebuild its environment.")

    def effort(self, rules: str, prediction: Prediction) -> float:
        """Estimate the relative scoring time as the product of the two texts' lengths."""
        return len(rules) * len(prediction.markdown)

    def score(self, rules: str, prediction: Prediction) -> Verdict:
        """Score `prediction` in each category that applies to the ground truth `rules`."""
        if max(len(rules), len(prediction.markdown)) > MAX_CHARACTERS:
            raise UserError(f"its Markdown exceeds the limit of {MAX_CHARACTERS:,} characters; split the document")
        expected, predicted = read_content(rules), read_content(prediction.markdown)
        text_comparison = TextComparison(expected, predicted)
        scores = text_comparison.compute_scores()
        verdict = Verdict(measures=[], mismatches=list(text_comparison.find_mismatches()))
        # Invented words are those that only the prediction has. `failed_rules` is a list of messages for the report.
        for name, words in (("missing", text_comparison.missing_words), ("invented", text_comparison.invented_words)):
            verdict.metrics[f"words_{name}"] = words.total()
            if words:
                examples = " ".join(word for word, _ in words.most_common(_MAX_EXAMPLES))
                verdict.failed_rules.append(f"text: {words.total():,} {name}, such as: {examples}")
        if (order_score := scores.get("reading_order", 1)) < 1:
            verdict.failed_rules.append(f"reading_order: {1 - order_score:.1%} of the words are out of order")
        scores |= _score_structure(expected, predicted, verdict)
        is_verbatim = bool(rules.strip()) and _split_lines(rules) == _split_lines(prediction.markdown)
        verdict.metrics |= scores | {"words": len(text_comparison.expected_words), "verbatim": is_verbatim}
        for name, score in scores.items():
            weight = float(self._weights.get(name, 0))
            # A measure with an empty term is reported, but is not part of the overall score.
            term, possible = (_OVERALL_TERM, weight) if weight else ((), 1.0)
            verdict.measures.append(Measure(category=name, term=term, earned=possible * score, possible=possible))
        return verdict

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Return the weighted mean over all categories of the scored documents, with the word counts."""
        scored = [page for page in pages if page.status == "scored"]
        count_names = ("words", "words_missing", "words_invented")
        notes = []
        if verbatim_count := sum(page.metrics["verbatim"] for page in scored):
            notes.append(
                f"For {verbatim_count} of the {len(pages)} documents, the prediction is identical to the ground truth. "
                "If the ground truth began as this parser's output, the score is biased in its favour."
            )
        details = {name: sum(page.metrics[name] for page in scored) for name in count_names}
        scores_by_category = {
            name: [page.metrics[name] for page in scored if name in page.metrics] for name in WEIGHTED_CATEGORIES
        }
        total_weight = fsum(
            self._weights[name] * len(category_scores) for name, category_scores in scores_by_category.items()
        )
        if not total_weight:
            return OfficialResult(overall=None, details=details, notes=notes)
        for name, category_scores in scores_by_category.items():
            details[f"weight_{name}"] = self._weights[name] * len(category_scores) / total_weight
        earned = fsum(
            self._weights[name] * fsum(category_scores) for name, category_scores in scores_by_category.items()
        )
        return OfficialResult(overall=100 * earned / total_weight, details=details, notes=notes)


def _score_structure(expected: DocumentContent, predicted: DocumentContent, verdict: Verdict) -> dict[str, float]:
    """Score the tables, formulas and headings that the ground truth has. Append each mismatch to `verdict`."""
    scores = {}
    if expected.tables:
        scores["tables"], mismatches = compare_tables(expected.tables, predicted.tables)
        verdict.failed_rules += _format_mismatches("tables", mismatches, _format_edge)
        verdict.expected_html = "\n".join(table.html for table in expected.tables[:_MAX_EXAMPLES])
        if len(expected.tables) > _MAX_EXAMPLES:
            verdict.failed_rules.append(f"tables: only the first {_MAX_EXAMPLES} of {len(expected.tables):,} are shown")
    if expected.formulas:
        expected_formulas, predicted_formulas = (
            [normalize_formula(tex) for tex in side.formulas] for side in (expected, predicted)
        )
        # Equivalent formulas can be spelled differently, so each is quoted as written, not in normalized form.
        expected_tex = dict(zip(expected_formulas, expected.formulas, strict=True))
        predicted_tex = dict(zip(predicted_formulas, predicted.formulas, strict=True))
        scores["formulas"], mismatches = compare_formulas(expected_formulas, predicted_formulas)
        tex_pairs = [
            pair._replace(
                expected=expected_tex.get(pair.expected or ()), predicted=predicted_tex.get(pair.predicted or ())
            )
            for pair in mismatches
        ]
        verdict.failed_rules += _format_mismatches("formulas", tex_pairs, str)
        verdict.mismatches += [
            Mismatch(kind="formula", expected=pair.expected or "", given=pair.predicted or "")
            for pair in tex_pairs[:_MAX_EXAMPLES]
        ]
    if expected.headings:
        scores["headings"], mismatches = compare_headings(expected.headings, predicted.headings)
        verdict.failed_rules += _format_mismatches(
            "headings", mismatches, lambda heading: f"{'#' * heading.level} {heading.text}"
        )
    return scores


def _format_edge(directed_edge: tuple[str, tuple[str, str]]) -> str:
    """Describe two neighbouring table cells. `directed_edge` is "right" or "below", and the texts of both."""
    direction, (source, target) = directed_edge
    return f"{target!r} {'right of' if direction == 'right' else direction} {source!r}"


def _format_mismatches(
    category: str, mismatches: list[MatchedPair[Any]], format_item: Callable[[Any], object]
) -> Iterator[str]:
    for pair in mismatches[:_MAX_EXAMPLES]:
        expected_text, predicted_text = (
            "nothing" if item is None else f"{format_item(item)}"[:_MAX_EXAMPLE_CHARACTERS]
            for item in (pair.expected, pair.predicted)
        )
        yield f"{category}: expected {expected_text}, and got {predicted_text}"
    if len(mismatches) > _MAX_EXAMPLES:
        yield f"{category}: and {len(mismatches) - _MAX_EXAMPLES:,} more"


def _split_lines(markdown: str) -> list[str]:
    """Return the non-blank lines of `markdown`, without their indentation."""
    return re.findall(r"\S.*", markdown)


def dataset_notes(root: Path, pages: list[CatalogPage]) -> list[str]:
    """Return warnings about the ground truth that affect how the scores should be interpreted."""
    dataset = find_ground_truth(root)
    markdown_paths = {page.source: dataset.markdown_paths[page.source] for page in pages}
    # A draft is ground truth that `parseproof convert` wrote, for the user to correct.
    drafts = filter(
        None, (find_draft_metadata(root / source, markdown_path) for source, markdown_path in markdown_paths.items())
    )
    model_counts = Counter(metadata.model for _, metadata in drafts)
    notes = [
        f"The ground truth of {count} of the {len(markdown_paths)} documents began as the output of `{model}`. "
        "Scores are biased in its favour, because its uncorrected errors count as correct."
        for model, count in sorted(model_counts.items())
    ]
    texts = {source: read_text(path) for source, path in markdown_paths.items()}
    for message, names in {
        "Skipped, because the document or its Markdown file is missing": dataset.unmatched_names,
        "The ground truth is empty, so any text counts as invented": [
            name for name, text in texts.items() if not text.strip()
        ],
        "The ground truth still contains an `Incomplete` notice": [
            name for name, text in texts.items() if INCOMPLETE_NOTICE.search(text)
        ],
    }.items():
        if names:
            notes.append(f"{message}: {format_names(names, _MAX_LISTED_NAMES)}.")
    return notes
