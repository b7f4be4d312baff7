"""Metric helpers shared by OmniDocBench's legacy and v1.6 scorers.

BLEU and METEOR are word overlap metrics, which only the legacy scorer offers. In a page's annotation, `layout_dets`
lists the ground truth elements.
"""

import logging
import warnings
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from parseproof.formats.predictions import Prediction
from parseproof.suites.omnidocbench.evaluator import EvaluatorModules

NO_WORDNET_NOTE = (
    "METEOR is null, because NLTK's WordNet is not installed. Put `corpora/wordnet.zip` into ~/nltk_data, "
    "for example with `python -m nltk.downloader wordnet`, and score again."
)


def get_expected_tables(annotation: Any) -> list[str]:
    return [item["html"] for item in annotation["layout_dets"] if item["category_type"] == "table" and item.get("html")]


def estimate_effort(rules: Any, prediction: Prediction) -> float:
    """Return a page's relative scoring time: the number of (expected, predicted) pairs of cells and of paragraphs.

    `rules` is the page's annotation.
    """
    cell_count = sum(html.count("<td") for html in get_expected_tables(rules))
    paragraph_count = prediction.markdown.count("\n\n")
    return cell_count * prediction.markdown.count("<td") + len(rules["layout_dets"]) * paragraph_count


def compute_earned_scores(metrics: dict[str, Any], headline_metrics: dict[str, str]) -> dict[str, float]:
    """Return each category's score, from the metric that `headline_metrics` names. An edit distance d scores 1 - d."""
    return {
        category: 1 - metrics[name] if name.endswith("Edit_dist") else metrics[name]
        for category, name in headline_metrics.items()
        if metrics.get(name) is not None
    }


def compute_mean(values: Iterable[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return fmean(present) if present else None


def compute_overlap_scores(
    evaluator: EvaluatorModules, names: list[str], pairs: list[Sequence[str]]
) -> tuple[dict[str, float | None], list[str]]:
    """Compute `names` (BLEU, METEOR) over the (expected, predicted) `pairs`, with a note for each null score."""
    scores: dict[str, float | None] = {}
    notes = []
    for name in names:
        scores[f"text_block_{name}"] = None
        if not pairs:
            notes.append(f"{name} is null, because no page has text.")
        elif name == "METEOR" and not _has_wordnet():  # the evaluator would return 0
            notes.append(NO_WORDNET_NOTE)
        else:
            scores[f"text_block_{name}"] = _compute_metric(evaluator, name, pairs)
    return scores, notes


def _compute_metric(evaluator: EvaluatorModules, name: str, pairs: list[Sequence[str]]) -> float:
    metric = evaluator.metrics.METRIC_REGISTRY.get(name)(
        [{"gt": expected, "pred": predicted} for expected, predicted in pairs]
    )
    with warnings.catch_warnings(action="ignore"):  # jieba's old syntax, and NLTK's warnings about short texts
        import jieba  # the evaluator's Chinese tokenizer

        jieba.setLogLevel(logging.WARNING)
        _, result = metric.evaluate()
    return float(result[name]["all"])


def _has_wordnet() -> bool:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        return False
    return True
