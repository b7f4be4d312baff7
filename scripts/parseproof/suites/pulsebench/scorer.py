"""The PulseBench-Tab scorer: the T-LAG similarity of each page's table, with overall and per-language statistics.

T-LAG compares two tables as graphs, whose edges connect adjacent cells. A page's `rules` are its ground truth.
"""

import re
from collections import defaultdict
from importlib.metadata import version
from math import fsum, isclose
from pathlib import Path
from statistics import fmean
from typing import Any

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, ScorerIdentity, Verdict
from parseproof.suites import get_library_versions
from parseproof.suites.pulsebench.dataset import read_ground_truth
from parseproof.suites.pulsebench.graph import read_graph
from parseproof.suites.pulsebench.summary import compute_official_summary
from parseproof.suites.pulsebench.tlag import score_graphs, score_single

REVISION = 1  # part of the scorer's identity; increment it whenever a score can change
OFFICIAL_COMMIT = "594fbd0"  # the commit of the official script that this scorer reproduces

_ROW_TAG = re.compile(r"<tr\b", re.IGNORECASE)  # the leaderboard counts a prediction without a row as missing


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
    """Return each page's language and ground truth table, by key."""
    ground_truth = read_ground_truth(root)
    return {page.key: {"language": page.categories[0], "html": ground_truth[page.key]} for page in pages}


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> PulseBenchScorer:
    """Return the scorer. The plugin interface requires the parameters, and this benchmark uses none of them."""
    return PulseBenchScorer()


class PulseBenchScorer:
    """Implements `suites.Scorer`."""

    def __init__(self) -> None:
        self.identity = ScorerIdentity(
            name="T-LAG",
            version=OFFICIAL_COMMIT,
            origin="parseproof",
            revision=REVISION,
            libraries=get_library_versions("lxml", "rapidfuzz"),
        )

    def prove(self, rules: list[Any]) -> None:
        """Run the self-test: score a fixed pair of tables, and raise `UserError` unless the result is the known one."""
        # `predicted` has two <html> documents. Some lxml versions read only one; the official scores need both.
        reference, predicted = "<tr><td>a<td>0123456789", "<html><tr><td>a<td>012345678x</html><html><tr><td>b</html>"
        score = score_single(reference, predicted)["score"]
        # The F1 of one matched pair among 1 + 2 edges. Its weight is the similarity 0.9 to T-LAG's exponent, 7.
        if not isclose(score, 2 * 0.9**7 / 3):
            raise UserError(f"T-LAG's self-test returned {score} with lxml {version('lxml')}. Rebuild its environment.")

    def effort(self, rules: Any, prediction: Prediction) -> float:
        """Estimate the relative scoring time as the product of the two tables' lengths."""
        return len(rules["html"]) * len(prediction.markdown)

    def score(self, rules: Any, prediction: Prediction) -> Verdict:
        """Score the predicted table against the ground truth in `rules`. Unparsable HTML counts as missing."""
        reference = read_graph(rules["html"])
        try:
            predicted = read_graph(prediction.markdown)
        except ValueError:  # the official script skips such a sample
            metrics = {}
        else:
            metrics = score_graphs(reference, predicted) | {"has_rows": bool(_ROW_TAG.search(prediction.markdown))}
        return Verdict(
            measures=[Measure(category=rules["language"], term=("tlag",), earned=metrics.get("score", 0.0))],
            missing=not metrics,
            metrics=metrics,
            expected_html=rules["html"],
        )

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Return the mean score of the scored `pages`, with statistics overall and for each language."""
        pages_by_language = defaultdict(list)
        for page in pages:
            for measure in page.measures:
                pages_by_language[measure.category].append(page)
        scores = [page.metrics["score"] for page in pages if page.status == "scored"]
        statistics_by_language = {
            language: _compute_statistics(language_pages)
            for language, language_pages in sorted(pages_by_language.items())
        }
        return OfficialResult(
            overall=100 * fmean(scores) if scores else None,
            details=_compute_statistics(pages) | {"languages": statistics_by_language},
        )


def _compute_statistics(pages: list[PageScore]) -> dict[str, Any]:
    """Return the official script's summary of `pages`, plus additional statistics with the same rounding.

    In `mean_all_pages`, an unscored page counts as zero. The `leaderboard_` fields omit predictions without a `<tr>`.
    """
    scored_metrics = [page.metrics for page in pages if page.status == "scored"]
    scores = [metrics["score"] for metrics in scored_metrics]
    scores_with_rows = [metrics["score"] for metrics in scored_metrics if metrics["has_rows"]]
    return compute_official_summary(scores, len(pages)) | {
        "mean_all_pages": round(fsum(scores) / len(pages), 4),
        "precision": _compute_rounded_mean([metrics["precision"] for metrics in scored_metrics]),
        "recall": _compute_rounded_mean([metrics["recall"] for metrics in scored_metrics]),
        "leaderboard_mean": _compute_rounded_mean(scores_with_rows),
        "leaderboard_coverage_pct": compute_official_summary(scores_with_rows, len(pages))["coverage_pct"],
    }


def _compute_rounded_mean(values: list[float]) -> float | None:
    return round(fmean(values), 4) if values else None
