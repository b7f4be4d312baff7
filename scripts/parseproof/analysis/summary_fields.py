"""Computes the fields of `summary.json` that depend only on page scores.

Most scores have two forms. `overall` and a category's `score` follow the benchmark's official rules, which may skip
failed and missing pages. The `_all_pages` forms count those pages as zero.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from parseproof.analysis.intervals import DECIMAL_PLACES, compute_score_interval, estimate_score
from parseproof.analysis.slices import Slice, SliceName
from parseproof.formats.scores import OfficialResult, OutputCounts, PageScore
from parseproof.formats.summary import (
    CategoryScore,
    Intervals,
    OutputTotals,
    PageCounts,
    ResponseCounts,
    Slices,
    SliceScore,
)
from parseproof.scoring.aggregate import compute_category_scores, compute_overall


def compute_summary_fields(
    pages: list[PageScore], slices: Mapping[SliceName, Slice], official: OfficialResult
) -> dict[str, Any]:
    """Return the scores, intervals and page counts, keyed by `Summary` field name.

    A slice is a part of the benchmark with its own score: one test type, or the pages with one value of an attribute.
    `official` is the result of the benchmark's own aggregation of `pages`.
    """
    official_pages = [page for page in pages if page.status == "scored" or official.counts_all_pages]
    outputs = _sum_outputs(pages)
    fields: dict[str, Any] = {
        "overall": official.overall,
        "overall_all_pages": compute_overall(pages),
        "intervals": Intervals(
            overall=None if official.overall is None else compute_score_interval(estimate_score(official_pages)),
            overall_all_pages=compute_score_interval(estimate_score(pages)),
        ),
        "categories": _summarize_categories(pages, official_pages),
        "slices": _summarize_slices(slices),
        "pages": count_pages(pages),
        "overall_categories": list_overall_categories(pages),
        "outputs": outputs,
    }
    if outputs:
        fields["replies"] = ResponseCounts(truncated=outputs.truncated, empty=outputs.empty, refusals=outputs.refusals)
    return fields


def list_overall_categories(pages: list[PageScore]) -> list[str]:
    """Return the categories that contribute to the overall score.

    A measure is a page's earned and possible points in one category. It contributes unless its `term`, its position in
    the overall score's formula, is empty.
    """
    return sorted(
        {measure.category for page in pages for measure in page.measures if measure.term and measure.possible}
    )


def get_page_status(page: PageScore) -> str:
    """Return the status of `page`, or "empty" if the benchmark counts its empty prediction as missing."""
    return "empty" if page.status == "missing" and page.output and page.output.empty else page.status


def count_pages(pages: list[PageScore]) -> PageCounts:
    """Count `pages` by status. An item with `further_pages` is a multi-page document that is scored as a whole."""
    failed = {page.key: page.cause or "the scorer failed" for page in pages if page.status == "failed"}
    missing = {page.key: page.cause or "no prediction" for page in pages if page.status == "missing"}
    return PageCounts(
        total=len(pages),
        scored=len(pages) - len(failed) - len(missing),
        failed=len(failed),
        missing=len(missing),
        documents=len({page.document for page in pages}),
        failed_pages=failed,
        missing_pages=missing,
        empty=sum(get_page_status(page) == "empty" for page in pages),
        unit="document" if any(page.further_pages for page in pages) else "page",
        source_pages=sum(1 + len(page.further_pages) for page in pages),
    )


def _sum_outputs(pages: list[PageScore]) -> OutputTotals | None:
    """Sum the statistics of the predicted Markdown, such as its length. A total is None if any page lacks it."""
    outputs = [page.output for page in pages if page.output]
    if not outputs:
        return None
    columns = {name: [getattr(output, name) for output in outputs] for name in OutputCounts.__struct_fields__}
    totals: dict[str, Any] = {name: None if None in values else sum(values) for name, values in columns.items()}
    return OutputTotals(**totals, max_characters=max(columns["characters"]))


def _summarize_categories(pages: list[PageScore], official_pages: list[PageScore]) -> dict[str, CategoryScore]:
    scores = compute_category_scores(official_pages)
    counts, counts_all_pages = (
        Counter(
            name for page in page_group for name in {measure.category for measure in page.measures if measure.possible}
        )
        for page_group in (official_pages, pages)
    )
    return {
        name: CategoryScore(
            score=scores.get(name),
            count=counts[name],
            interval=compute_score_interval(estimate_score(official_pages, name)),
            score_all_pages=score_all_pages,
            count_all_pages=counts_all_pages[name],
            interval_all_pages=compute_score_interval(estimate_score(pages, name)),
        )
        for name, score_all_pages in sorted(compute_category_scores(pages).items())
    }


def _summarize_slices(slices: Mapping[SliceName, Slice]) -> Slices:
    scores: Slices = {}
    for (attribute, value), page_slice in slices.items():
        scores.setdefault(attribute, {})[value] = SliceScore(
            score=round(page_slice.estimate.value, DECIMAL_PLACES),
            count=len(page_slice.pages),
            interval=compute_score_interval(page_slice.estimate),
        )
    return scores
