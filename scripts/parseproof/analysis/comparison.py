"""Paired comparison of two runs on the same pages, and the regression gate, which fails if a score drops too far.

Scores are in percentage points. A score named `*_all_pages` counts a missing or failed page as zero.
"""

from parseproof.analysis.comparable import diff_values, require_comparable
from parseproof.analysis.formatting import (
    flatten_dict,
    format_count,
    format_interval,
    format_output_totals,
    format_p_value,
    format_signed,
)
from parseproof.analysis.intervals import (
    EPSILON,
    Estimate,
    compute_detectable_difference,
    compute_difference_interval,
    compute_p_value,
)
from parseproof.analysis.score_directory import ScoredRun
from parseproof.analysis.warnings import build_comparison_warnings
from parseproof.formats.comparison import ChangedPage, ComparedRun, Comparison, ComparisonVerdict, ScoreDifference
from parseproof.formats.summary import Interval, Summary

MAX_CHANGED_PAGES = 10  # listed in a comparison, the largest change first
# With fewer changed documents, nothing is significant: five random changes share a sign with probability 1/16 > 5%.
MIN_CHANGED_DOCUMENTS = 6
_MIN_LENGTH_CHANGE = 0.05  # a smaller relative change of the output length is not reported


def compare_runs(a: ScoredRun, b: ScoredRun, names: tuple[str, str] = ("A", "B")) -> Comparison:
    """Compare run `b` with the baseline `a`. Messages refer to the runs by `names`."""
    require_comparable(a, b)
    change = compare_overall_scores(a, b)
    changed_pages = _find_changed_pages(a, b)
    changed_document_count = len({page.document for page in changed_pages})
    summaries = dict(zip(names, (a.summary, b.summary), strict=True))
    runs_without_settings = [name for name, summary in summaries.items() if not _get_model_settings(summary)]
    settings_notes = (
        [f"{runs_without_settings[0]} records no model settings, so they are not compared."]
        if len(runs_without_settings) == 1
        else []
    )
    return Comparison(
        benchmark=a.summary.benchmark,
        a=_build_compared_run(a),
        b=_build_compared_run(b),
        difference=change.difference,
        interval=change.interval,
        verdict=change.verdict,
        sentence=_format_verdict(change, changed_document_count, *names),
        min_detectable_difference=(
            compute_detectable_difference(change.interval)
            if change.interval and changed_document_count >= MIN_CHANGED_DOCUMENTS
            else None
        ),
        pages=a.page_count,
        documents=a.summary.pages.documents,
        pages_better=sum(page.difference > 0 for page in changed_pages),
        pages_worse=sum(page.difference < 0 for page in changed_pages),
        categories={
            name: _compare_category(a, b, name) for name in sorted(a.summary.categories | b.summary.categories)
        },
        largest_changes=changed_pages[:MAX_CHANGED_PAGES],
        settings=_diff_settings(a.summary, b.summary),
        notes=[*build_comparison_warnings(summaries), *settings_notes],
        slices=_compare_slices(a, b),
        p_value=change.p_value,
        output_changes=_describe_output_changes(a, b),
        overall_categories=a.summary.overall_categories,
    )


def compare_overall_scores(a: ScoredRun, b: ScoredRun) -> ScoreDifference:
    return _compute_difference(a.summary.overall_all_pages, b.summary.overall_all_pages, a.overall, b.overall)


def list_differences(comparison: Comparison) -> list[tuple[str, ScoreDifference]]:
    """Return the overall score difference followed by each category's, with their names."""
    overall = ScoreDifference(
        a=comparison.a.overall_all_pages,
        b=comparison.b.overall_all_pages,
        difference=comparison.difference,
        interval=comparison.interval,
        verdict=comparison.verdict,
        p_value=comparison.p_value,
    )
    return [("overall", overall), *comparison.categories.items()]


def decide_verdict(interval: Interval | None) -> ComparisonVerdict:
    """Return whether B is significantly better or worse than A, from the `interval` of B minus A."""
    if interval is None or interval[0] <= 0 <= interval[1]:
        return "undecided"
    return "better" if interval[0] > 0 else "worse"


def find_gate_failures(comparison: Comparison, max_drop: float, max_category_drop: float) -> list[str]:
    """Return the reasons why B fails the regression gate. The limits are score drops from A to B, in points.

    A drop above its limit fails even if not significant, because a few broken pages rarely reach significance.
    """
    limits = [max_drop] + [max_category_drop] * len(comparison.categories)
    failures = [
        f"{name} fell by {-change.difference:.2f} points, more than {limit:g}"
        for (name, change), limit in zip(list_differences(comparison), limits, strict=True)
        if change.difference is not None and -change.difference > limit + EPSILON
    ]
    if comparison.verdict == "worse":
        failures.append(f"overall fell significantly (95% interval {format_interval(comparison.interval, signs=True)})")
    return failures


def _compute_difference(
    score_a: float | None, score_b: float | None, estimate_a: Estimate | None, estimate_b: Estimate | None
) -> ScoreDifference:
    interval = compute_difference_interval(estimate_a, estimate_b)
    difference = None if score_a is None or score_b is None else score_b - score_a
    return ScoreDifference(
        a=score_a,
        b=score_b,
        difference=difference,
        interval=interval,
        verdict=decide_verdict(interval),
        p_value=compute_p_value(estimate_a, estimate_b) if estimate_a and estimate_b and interval else None,
    )


def _describe_output_changes(a: ScoredRun, b: ScoredRun) -> list[str]:
    """Return "NAME A to B" for each output statistic that differs. Lengths must differ by `_MIN_LENGTH_CHANGE`."""
    outputs_a, outputs_b = a.summary.outputs, b.summary.outputs
    if not (outputs_a and outputs_b):
        return []
    values_a, values_b = (format_output_totals(outputs, a.page_count) for outputs in (outputs_a, outputs_b))
    if abs(outputs_b.characters - outputs_a.characters) <= _MIN_LENGTH_CHANGE * outputs_a.characters:
        del values_a["Characters per page"], values_a["Longest output"]
    return [
        f"{label.lower()} {value} to {values_b[label]}"
        for label, value in values_a.items()
        if value != values_b[label] and "unknown" not in (value, values_b[label])
    ]


def _compare_category(a: ScoredRun, b: ScoredRun, name: str) -> ScoreDifference:
    score_a, score_b = (
        category.score_all_pages if (category := run.summary.categories.get(name)) else None for run in (a, b)
    )
    return _compute_difference(score_a, score_b, a.categories.get(name), b.categories.get(name))


def _compare_slices(a: ScoredRun, b: ScoredRun) -> dict[str, dict[str, ScoreDifference]]:
    """Return the score difference of each slice (a subset of pages or tests), by attribute and then by value."""
    changes: dict[str, dict[str, ScoreDifference]] = {}
    for attribute, value in sorted(a.slices.keys() & b.slices.keys()):
        estimate_a, estimate_b = (run.slices[attribute, value].estimate for run in (a, b))
        changes.setdefault(attribute, {})[value] = _compute_difference(
            estimate_a.value, estimate_b.value, estimate_a, estimate_b
        )
    return changes


def _find_changed_pages(a: ScoredRun, b: ScoredRun) -> list[ChangedPage]:
    changed_pages = []
    for page, scores_a, scores_b in zip(a.pages, a.page_scores, b.page_scores, strict=True):
        score_a, score_b = scores_a.get(None), scores_b.get(None)  # the key None has the page's overall score
        if score_a is not None and score_b is not None and abs(score_b - score_a) > EPSILON:
            changed_pages.append(
                ChangedPage(
                    key=page.key,
                    source=page.source,
                    page=page.page,
                    document=page.document,
                    a=score_a,
                    b=score_b,
                    difference=score_b - score_a,
                )
            )
    return sorted(changed_pages, key=lambda page: -abs(page.difference))


def _format_verdict(change: ScoreDifference, changed_document_count: int, name_a: str, name_b: str) -> str:
    """Return one sentence that states whether B is better or worse than A, or why that is undecided."""
    if change.difference is None:
        return "Undecided: these runs have no overall score, so compare their categories."
    if not changed_document_count and abs(change.difference) < EPSILON:
        return f"Undecided: {name_a} and {name_b} score the same on every page."
    prefix = f"Undecided: {name_b} differs from {name_a} by {format_signed(change.difference)} points"
    if change.interval is None:
        return f"{prefix}, but a single document is too few for a confidence interval."
    interval_text = (
        f"p-value {format_p_value(change.p_value)}; "
        f"95% interval {format_interval(change.interval, signs=True)}, which reflects page sampling only"
    )
    if change.verdict != "undecided":
        return f"{name_b} is {change.verdict} than {name_a} by {abs(change.difference):.2f} points ({interval_text})."
    if changed_document_count < MIN_CHANGED_DOCUMENTS:
        changed_documents = format_count(changed_document_count, "document")
        reason = f"only {changed_documents} changed, and significance needs at least {MIN_CHANGED_DOCUMENTS}"
    else:
        reason = "the difference is not significant"
    return f"{prefix} ({interval_text}); {reason}."


def _build_compared_run(run: ScoredRun) -> ComparedRun:
    summary = run.summary
    return ComparedRun(
        model=summary.model,
        mode=summary.mode,
        partial=summary.partial,
        scored=summary.pages.scored,
        overall_all_pages=summary.overall_all_pages,
        usage=summary.usage,
        dollars_per_1000_pages=run.cost_summary.dollars_per_1000_pages,
        pages_per_second=run.cost_summary.pages_per_second,
        outputs=summary.outputs,
    )


def _diff_settings(a: Summary, b: Summary) -> dict[str, tuple[object, object]]:
    """Return the settings that differ, skipping groups of settings that either run does not record."""
    settings: dict[str, tuple[object, object]] = {}
    for settings_a, settings_b in zip(_get_setting_groups(a), _get_setting_groups(b), strict=True):
        if settings_a and settings_b:
            settings |= diff_values(settings_a, settings_b)
    return settings


def _get_setting_groups(summary: Summary) -> list[dict[str, object]]:
    return [
        {"benchmark": summary.benchmark, "model": summary.model, "mode": summary.mode, "engine": summary.engine},
        _get_model_settings(summary),
        {"images": summary.digests.images} if summary.digests.images else {},
        flatten_dict(summary.conventions or {}, "conventions."),  # the options for writing Markdown
    ]


def _get_model_settings(summary: Summary) -> dict[str, object]:
    """Return the request settings, and the model's identity: the versions and hashes that affect its responses."""
    return flatten_dict(summary.settings) | flatten_dict(summary.identity, "identity.")
