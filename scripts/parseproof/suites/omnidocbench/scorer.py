"""Score each page with EvalScope's legacy OmniDocBench evaluator.

In its metric names, `Edit_dist` is the normalized edit distance, and TEDS is the tree edit distance similarity of two
tables. In an annotation, `layout_dets` lists the page's elements.
"""

from collections import defaultdict
from math import isclose
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, Verdict
from parseproof.suites.omnidocbench.dataset import read_rules
from parseproof.suites.omnidocbench.evaluator import SHA256, get_compared_texts, get_scorer_identity, load_evaluator
from parseproof.suites.omnidocbench.evidence import find_mismatches
from parseproof.suites.omnidocbench.fast import patch_evaluator
from parseproof.suites.omnidocbench.metrics import (
    compute_earned_scores,
    compute_mean,
    compute_overlap_scores,
    estimate_effort,
    get_expected_tables,
)

FAST_ENGINE_SOURCES = {SHA256}  # hashes of the evaluator code for which `engine: auto` selects the fast engine

# The page metric that each category's score is computed from.
HEADLINE_METRICS = {
    "text_block": "text_block_Edit_dist",
    "display_formula": "display_formula_Edit_dist",
    "table": "table_TEDS",
    "reading_order": "reading_order_Edit_dist",
}
METRIC_NAMES = [*HEADLINE_METRICS.values(), "table_Edit_dist", "table_TEDS_structure_only"]
LANGUAGES = {"english": "EN", "simplified_chinese": "CH"}  # the overall score excludes other languages
IMAGE_NAME = "page.jpg"  # a placeholder: the evaluator skips a page whose image has another extension
LEGACY_NOTE = "Scored by EvalScope's legacy evaluator. This score is not comparable with OmniDocBench v1.6 scores."

Matches = dict[str, list[dict[str, Any]]]  # the evaluator's pairs of expected and predicted elements, by category


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
    """Return each page's annotation by page key. The scorer interface calls the annotation `rules`."""
    rules = read_rules(root, pages)
    for item in (item for annotation in rules.values() for item in annotation["layout_dets"]):
        item.pop("ignore", None)  # this evaluator does not read it
    return rules


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> "LegacyScorer":
    """`engine` is "official", or "fast" for the evaluator with speed patches. `checkout` is unused."""
    return LegacyScorer(options, engine)


class LegacyScorer:
    """Implements the `Scorer` protocol with the legacy evaluator."""

    effort = staticmethod(estimate_effort)  # a page's relative scoring time, so that the slowest start first

    def __init__(self, options: dict[str, Any], engine: str) -> None:
        self.identity = get_scorer_identity()
        self.evaluator = load_evaluator(engine)
        if engine == "fast":
            patch_evaluator(self.evaluator)
        self.match_method = options["match_method"]
        self.overlap_metric_names = [name for name in ("BLEU", "METEOR") if options[name.lower()]]

    def prove(self, rules: list[Any]) -> None:
        """Run a self-test: score a small page whose metrics are known, and raise `UserError` if they differ.

        `rules` is unused.
        """
        elements = [
            {"category_type": "text_block", "anno_id": 1, "order": 1, "text": "Tea is hot."},
            {"category_type": "equation_isolated", "anno_id": 2, "order": 2, "latex": r"\[x^2+y\]"},
            {"category_type": "table", "anno_id": 3, "order": 3, "html": "<table><tr><td>ab</td></tr></table>"},
        ]
        markdown = "Tea is not.\n\n\\[x^2+z\\]\n\n<table><tr><td>ax</td></tr></table>"
        actual = self._compute_metrics(
            self._match_elements({"layout_dets": elements, "extra": {"relation": []}}, markdown)
        )
        for name, value in {
            "text_block_Edit_dist": 1 / 8,
            "display_formula_Edit_dist": 1 / 5,
            "table_TEDS": 0.75,
        }.items():
            if not isclose(actual[name], value):
                raise UserError(
                    f"The OmniDocBench evaluator gives {name} {actual[name]} on the self-test page, expected {value}. "
                    "Delete the evaluator's conda environment, and run the command again."
                )

    def score(self, rules: Any, prediction: Prediction) -> Verdict:
        matches = self._match_elements(rules, prediction.markdown)
        page_metrics = self._compute_metrics(matches)
        language = rules["page_info"]["page_attribute"]["language"]
        # An empty `term` excludes the measure from the overall score.
        measures = [
            Measure(category=category, term=(language, category) if language in LANGUAGES else (), earned=value)
            for category, value in compute_earned_scores(page_metrics, HEADLINE_METRICS).items()
        ]
        metrics: dict[str, Any] = {"language": language, **page_metrics}
        if self.overlap_metric_names:
            metrics["text_pairs"] = [get_compared_texts(match) for match in matches["text_block"]]
        is_out_of_order = bool(page_metrics.get("reading_order_Edit_dist"))
        evidence = find_mismatches(
            matches["text_block"], matches["display_formula"], is_out_of_order, prediction.markdown
        )
        return Verdict(
            measures=measures,
            metrics=metrics,
            expected_html="\n".join(get_expected_tables(rules)) or None,
            failed_rules=evidence.notes,
            mismatches=evidence.mismatches,
        )

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Compute the evaluator's dataset-level figures from the metrics of the scored pages."""
        scored_page_metrics = [page.metrics for page in pages if page.status == "scored"]
        by_language = defaultdict(list)
        for metrics in scored_page_metrics:
            by_language[LANGUAGES.get(metrics["language"], metrics["language"])].append(metrics)
        details: dict[str, Any] = {}
        for language in dict.fromkeys([*LANGUAGES.values(), *sorted(by_language)]):
            details |= {f"{name}_{language}": value for name, value in _compute_means(by_language[language]).items()}
        overall = compute_mean([details[f"overall_{language}"] for language in LANGUAGES.values()])

        pairs = [pair for metrics in scored_page_metrics for pair in metrics.get("text_pairs", [])]
        overlap_scores, notes = compute_overlap_scores(self.evaluator, self.overlap_metric_names, pairs)
        if empty_page_count := sum(
            not compute_earned_scores(metrics, HEADLINE_METRICS) for metrics in scored_page_metrics
        ):
            notes.append(
                f"{empty_page_count} of {len(scored_page_metrics)} pages have no text, formula or table to score, "
                "and are excluded."
            )
        return OfficialResult(
            overall=None if overall is None else 100 * overall,
            details={"normalized_score": overall, **details, **overlap_scores},
            notes=[LEGACY_NOTE, *notes],
        )

    def _match_elements(self, annotation: Any, markdown: str) -> Matches:
        """Pair the elements of `annotation` with those of `markdown`.

        The LaTeX table pairs are discarded: the evaluator uses them only if the ground truth has no HTML.
        """
        matcher = self.evaluator.end2end_eval.End2EndEvaluator([], [], {}, self.match_method)
        text, formulas, _latex_tables, tables, order = matcher.process_get_matched_elements(
            annotation, markdown, IMAGE_NAME
        )
        tables = self.evaluator.metrics.recogition_end2end_table_dataset(tables, "html").samples
        return {
            "text_block": text,
            "display_formula": formulas,
            "table": tables,
            "reading_order": [order] if order else [],
        }

    def _compute_metrics(self, matches: Matches) -> dict[str, float]:
        page_metrics = {}
        for category, pairs in matches.items():
            if pairs:
                _, result = self.evaluator.metrics.call_Edit_dist(pairs).evaluate()
                page_metrics[f"{category}_Edit_dist"] = float(result["Edit_dist"]["ALL_page_avg"])
        if matches["table"]:
            _, result = self.evaluator.metrics.call_TEDS(matches["table"]).evaluate()
            page_metrics |= {f"table_{name}": groups["all"] for name, groups in result.items()}
        return page_metrics


def _compute_means(pages: list[dict[str, Any]]) -> dict[str, Any]:
    means = {name: compute_mean([metrics.get(name) for metrics in pages]) for name in METRIC_NAMES}
    return means | {
        "overall": compute_mean([*compute_earned_scores(means, HEADLINE_METRICS).values()]),
        "pages": len(pages),
    }
