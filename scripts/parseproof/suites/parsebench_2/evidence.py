"""Add the ParseBench 2 scorer's explanations of a page's errors to the page's `Verdict`, for the report.

The scorer calls each error an event, and lists counts and examples of them in the `metadata` of a metric.
"""

from collections.abc import Iterator
from typing import Any

from parseproof.formats.scores import Mismatch, RuleResult, Verdict
from parseproof.suites.parsebench.failures import format_failures

# The message for each value of `why`, the scorer's code for a layout element's failure.
_LAYOUT_REASONS = {
    "no_localization": "no predicted box matches it",
    "table_word_coverage": "the predicted box covers too few of the table's words",
    "token_f1_below_threshold": "the predicted text differs",
    "group_token_f1_below_threshold": "the predicted text of its group of elements differs",
}


def add_evidence(verdict: Verdict, dimension: str, metric: Any, case: Any) -> None:
    """Add to `verdict` the errors that `metric` lists, and the expected tables of `case`, the page's test case.

    `metric` is the scorer's result for `dimension`, a scored category such as "text", "tables" or "layout".
    """
    if dimension == "layout":
        verdict.tests += map(_build_element_result, metric.metadata["element_results"])
        failures = [
            (dimension, f"{test.type} element {test.id}: {test.reason}") for test in verdict.tests if test.reason
        ]
        # The scorer penalizes an "extra" box, and ignores an unmatched box of the kind "neutral".
        if extra_count := sum(box["kind"] == "extra" for box in metric.metadata["prediction_results"]):
            failures.append(("layout", f"predicted boxes that match no element: {extra_count}"))
    else:
        failures = list(_describe_events(dimension, metric.metadata))
    if metric.value < 1:
        verdict.failed_rules += format_failures(failures or [(dimension, f"scored {metric.value:.3f}")])
    if dimension == "tables":
        verdict.expected_html = case.expected_markdown
    if dimension == "text":
        verdict.mismatches += [
            Mismatch(kind="text", expected=_get_expected_text(event), given=str(event.get("output") or ""))
            for event in metric.metadata.get("event_examples", [])
        ]


def _describe_events(dimension: str, metadata: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield (`dimension`, message) pairs: the count of each type of error, and then the scorer's examples."""
    if counts := metadata.get("event_kinds") or metadata.get("event_types"):
        yield dimension, ", ".join(f"{name} ({count})" for name, count in counts.items())
    for event in metadata.get("event_examples", []):
        description = str(event.get("kind") or event.get("type"))
        if severity := event.get("severity"):
            description += f" ({severity})"
        if field := event.get("field"):
            description += f" in {field!r}"
        expected, output = _get_expected_text(event), str(event.get("output") or "")
        if expected:
            description += f": {expected!r}"
        if output and output != expected:
            description += f", predicted {output!r}"
        yield dimension, description


def _get_expected_text(event: dict[str, Any]) -> str:
    return str(event.get("reference") or event.get("expected") or "")


def _build_element_result(element: dict[str, Any]) -> RuleResult:
    """Convert the scorer's result for one expected layout element. `gt_class` is its ground truth class."""
    score = float(element["score"])
    reason = _LAYOUT_REASONS.get(element["why"], f"the predicted box is loose, and scores {score:.2f}")
    return RuleResult(
        id=str(element["element_id"]), type=element["gt_class"], score=score, reason=reason if score < 1 else ""
    )
