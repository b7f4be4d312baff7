"""Score ParseBench pages with the official `parse-bench` package, and aggregate the page scores."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, ScorerIdentity, Verdict
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS, AnnotationRow, read_annotations
from parseproof.suites.parsebench.evaluator import (
    FAST_ENGINE_SOURCES,
    RELEASE,
    require_fast_engine_support,
    select_scorer,
)
from parseproof.suites.parsebench.failures import build_rule_results, format_failed_rules, require_completed_rules
from parseproof.suites.parsebench.self_test import (
    SELF_TEST_PREDICTION,
    SELF_TEST_ROWS,
    SELF_TEST_SCORES,
    require_self_test_scores,
)

Rules = dict[str, str]  # one page's annotation rows, as JSON Lines, by category


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Rules]:
    """Return the annotation rows of each of `pages`, by page key."""
    rows: dict[str, list[AnnotationRow]] = defaultdict(list)
    for category, row in read_annotations(root):
        # Omit the layout category's `order` rows: they are unscored, and make the official loader drop a page's boxes.
        if category != "layout" or row.type == "layout":
            rows[row.pdf].append(row)
    return {page.key: _encode_rules(rows[page.source]) for page in pages}


def _encode_rules(rows: list[AnnotationRow]) -> Rules:
    rows_by_category = defaultdict(list)
    for row in rows:
        rows_by_category[str(row.category)].append(row)
    encoder = msgspec.json.Encoder()
    return {
        category: encoder.encode_lines(category_rows).decode() for category, category_rows in rows_by_category.items()
    }


@dataclass(frozen=True)
class ParseBenchScorer:
    """Implements `suites.Scorer`. `load_cases` and `evaluate` are the functions of `parsebench.official`.

    A case is the official scorer's test case: one page's rules in one category.
    """

    identity: ScorerIdentity
    source_hashes: dict[str, str]  # the SHA-256 of each of the official scorer's files
    load_cases: Callable[[Rules], list[Any]]
    evaluate: Callable[[Any, Prediction], dict[str, Any]]
    use_engine: Callable[[], AbstractContextManager[None]]  # with the fast engine, patches in faster functions

    def prove(self, rules: list[Any]) -> None:
        """Run the self-test: score a built-in page, and raise `UserError` if a score is wrong. `rules` is unused."""
        verdict = self.score(_encode_rules(SELF_TEST_ROWS), SELF_TEST_PREDICTION)
        require_self_test_scores(self.identity, verdict, SELF_TEST_SCORES, RELEASE)

    def effort(self, rules: Rules, prediction: Prediction) -> float:
        """Estimate the scoring time in microseconds, so that the slowest pages start first."""
        # `<t` mostly matches `<td` and `<th`, so its count approximates the number of cells.
        cell_pair_count = rules.get("table", "").count("<t") * prediction.markdown.count("<t")
        text_rule_count = rules.get("text_content", "").count("\n")
        # About 10 microseconds per pair of table cells, and 1/3 per pair of a text rule and a predicted character.
        return 10 * cell_pair_count + text_rule_count * len(prediction.markdown) / 3

    def score(self, rules: Rules, prediction: Prediction) -> Verdict:
        """Score `prediction` in each of the page's categories."""
        verdict = Verdict(measures=[])
        for case in self._load_validated_cases(rules):  # `case.group` is the category
            with self.use_engine():
                metrics = self.evaluate(case, prediction)
            require_completed_rules(metrics)
            verdict.metrics[case.group] = {name: float(metrics[name].value) for name in sorted(metrics)}
            verdict.failed_rules += format_failed_rules(case.group, metrics)
            verdict.tests += build_rule_results(case.group, metrics)
            if (leaderboard_score := verdict.metrics[case.group].get(HEADLINE_METRICS[case.group])) is not None:
                # The overall score is the mean of the terms, so each category is one term.
                verdict.measures.append(Measure(category=case.group, term=(case.group,), earned=leaderboard_score))
            if case.group == "table":
                verdict.expected_html = case.expected_markdown
        return verdict

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Average each category's leaderboard metric over the scored pages, and then average the categories."""
        page_metrics = [page.metrics for page in pages if page.status == "scored"]
        category_means = {}
        for category, metric_name in HEADLINE_METRICS.items():
            if values := [row[category][metric_name] for row in page_metrics if metric_name in row.get(category, {})]:
                category_means[category] = 100 * fmean(values)
        notes = []
        if missing_categories := [category for category in HEADLINE_METRICS if category not in category_means]:
            notes.append(
                f"ParseBench's overall score averages five categories. This one lacks {', '.join(missing_categories)}."
            )
        if "layout" in category_means and not any(row.get("layout", {}).get("num_predictions") for row in page_metrics):
            notes.append(
                "Visual grounding (layout) is zero because the predictions have no boxes. "
                "It still counts in the overall score, as it does on the leaderboard."
            )
        return OfficialResult(
            overall=fmean(category_means.values()) if category_means else None,
            details={HEADLINE_METRICS[category]: mean for category, mean in category_means.items()},
            notes=notes,
        )

    def _load_validated_cases(self, rules: Rules) -> list[Any]:
        try:
            return self.load_cases(rules)
        except (ValueError, TypeError) as error:
            files = " or ".join(f"{category}.jsonl" for category in rules)
            cause = " ".join(str(error).split())[:300]
            raise UserError(f"the scorer rejects a rule in {files} ({cause}). Correct this page's rows.") from error


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> ParseBenchScorer:
    """Import the scorer from `checkout`, or from the PyPI release if it is None. `engine` is "official" or "fast"."""
    identity, hashes = select_scorer(checkout, expected_file_count=options.get("checkout_files"))
    if engine == "fast":
        require_fast_engine_support(identity, FAST_ENGINE_SOURCES)
    try:
        from parseproof.suites.parsebench.official import evaluate, load_cases
    except ImportError as error:
        raise UserError(
            f"The scorer from {identity.origin} ({identity.version}) cannot be imported: {error}. If it needs a "
            "further package, add that to envs/requirements/parsebench.in and run `make lock ARGS=parsebench`."
        ) from error
    if engine == "fast":
        from parseproof.suites.parsebench.fast import use_fast_functions

        return ParseBenchScorer(identity, hashes, load_cases, evaluate, use_fast_functions)
    return ParseBenchScorer(identity, hashes, load_cases, evaluate, nullcontext)
