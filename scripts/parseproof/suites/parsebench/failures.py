"""Build a page's failure messages and rule results, for reports, from the official ParseBench scorer's output.

`metrics` is always that output for one page and category: its `MetricValue` objects by metric name. A rule
is one of a page's tests, and the metadata of the metric `rule_pass_rate` lists each rule's result.
`HEADLINE_METRICS` names the metric that the leaderboard shows for each category.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from parseproof.errors import UserError
from parseproof.formats.scores import RuleResult
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS

_MAX_LINE_LENGTH = 300
_MAX_LINES_PER_TYPE = 20
# Matches the explanation of a rule that ran out of time or memory. The scorer gives it zero, though it might pass on
# another machine. "Error executing rule: " with no further text is the scorer's timeout exception or a `MemoryError`.
_RESOURCE_ERROR = re.compile(r"Rule timed out|Skipped:|Error executing rule: ($|Unable to allocate)")
# Matches the rule types that no leaderboard metric counts.
_EXCLUDED_RULE_TYPE = re.compile(r"missing_specific_|is_(header|footer|italic|underline|mark)$")


def require_completed_rules(metrics: dict[str, Any]) -> None:
    """Raise `UserError` if a rule ran out of time or memory, so that its zero is neither reported nor cached."""
    for result in _get_rule_results(metrics, "rule_pass_rate"):
        if _RESOURCE_ERROR.match(result.get("explanation", "")):
            raise UserError(
                f"the scorer ran out of time or memory in a {result['type']} rule ({result['explanation']}). "
                "Set `engine: fast`, raise `score_memory_mb`, or score on a less loaded machine."
            )


def format_failed_rules(category: str, metrics: dict[str, Any]) -> list[str]:
    """Return one message per failure in the `metrics` of `category`."""
    find_failures = {"table": _find_table_failures, "layout": _find_layout_failures}.get(category, _find_rule_failures)
    return format_failures(find_failures(metrics))


def format_failures(failures: Iterable[tuple[str, str]]) -> list[str]:
    """Format pairs of a rule type and a reason, up to `_MAX_LINES_PER_TYPE` lines for each type."""
    lines, failure_counts = [], Counter[str]()
    for rule_type, reason in failures:
        failure_counts[rule_type] += 1
        if failure_counts[rule_type] <= _MAX_LINES_PER_TYPE:
            line = " ".join(f"{rule_type}: {reason}".split())
            lines.append(line if len(line) <= _MAX_LINE_LENGTH else f"{line[: _MAX_LINE_LENGTH - 1]}…")
    return lines + [
        f"{rule_type}: and {count - _MAX_LINES_PER_TYPE} more"
        for rule_type, count in failure_counts.items()
        if count > _MAX_LINES_PER_TYPE
    ]


def build_rule_results(category: str, metrics: dict[str, Any]) -> list[RuleResult]:
    """Return the result of each rule in `category`'s leaderboard metric. The `table` category has no rules."""
    if category == "layout":
        return [
            _build_rule_result(result["element_id"], f"layout {result['gt_class']}", float(not reason), reason)
            for result in _get_rule_results(metrics, HEADLINE_METRICS["layout"])
            for reason in [_describe_layout_failure(result)]
        ]
    return [
        _build_rule_result(result["id"], result["type"], float(result["score"]), result["explanation"])
        for result in _get_rule_results(metrics, "rule_pass_rate")
        if not _EXCLUDED_RULE_TYPE.match(result["type"])
    ]


def _build_rule_result(rule_id: str | None, rule_type: str, score: float, reason: str | None) -> RuleResult:
    return RuleResult(
        id=rule_id or "", type=rule_type, score=score, reason=(reason or "")[:_MAX_LINE_LENGTH] if score < 1 else ""
    )


def _get_rule_results(metrics: dict[str, Any], metric_name: str) -> list[dict[str, Any]]:
    return list(metrics[metric_name].metadata.get("rule_results", [])) if metric_name in metrics else []


def _find_rule_failures(metrics: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for result in _get_rule_results(metrics, "rule_pass_rate"):
        if result["score"] < 1 and not _EXCLUDED_RULE_TYPE.match(result["type"]):
            yield result["type"], result["explanation"] or f"scored {result['score']:.3f}"


def _find_table_failures(metrics: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if HEADLINE_METRICS["table"] not in metrics:
        return
    if not metrics["grits_con"].metadata.get("tables_predicted"):
        yield "table", "the prediction has no HTML table"
        return
    if unmatched_count := metrics["tables_unmatched_expected"].value:
        yield (
            "table",
            f"no predicted table for {unmatched_count:.0f} of the {metrics['tables_expected'].value:.0f} expected",
        )
    if (grits := metrics["grits_con"].value) < 1:  # grid table similarity (GriTS) of the cells' content
        yield "grits_con", f"the cells' text and positions agree to {grits:.1%}"
    composite = metrics[HEADLINE_METRICS["table"]]
    # The composite score combines GriTS with "trm", the table record match score. With "fallback", it is GriTS alone.
    if not composite.metadata["fallback"] and (record_match := composite.metadata["trm"]) < 1:
        yield "table_record_match", f"the rows, read under their column headers, agree to {record_match:.1%}"


def _find_layout_failures(metrics: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for result in _get_rule_results(metrics, HEADLINE_METRICS["layout"]):
        if reason := _describe_layout_failure(result):
            yield "layout", reason


def _describe_layout_failure(result: dict[str, Any]) -> str:
    """Return why an expected element failed, or "". In `result`, `gt` is the ground truth and `pred` the prediction."""
    element = f"{result['gt_class']} element {result['element_index'] + 1}"
    if text := result["gt_text_norm"]:
        element += f" ({text[:60]!r})"
    if not result["localization_pass"]:
        return f"no box fits {element}"
    if not result["classification_pass"]:
        return f"{element} was classed as {result['best_pred_class']}"
    # Attribution is the scorer's comparison of the element's text.
    if result["attribution_applicable"] and not result["attribution_pass"]:
        return f"{element} was read as {(result['pred_text_norm'] or '')[:60]!r}"
    return ""
