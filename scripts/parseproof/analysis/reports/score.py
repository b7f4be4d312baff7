"""Writes the human-readable files of a score directory: the HTML report and the per-page tables.

The parameter `score` is that directory. The viewer is the part of the report that shows one page at a time. A slice is
a subset of the benchmark that is scored separately, such as one test type.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from parseproof.analysis.formatting import DEFECT_LABELS, flatten_dict, format_page_title, format_points
from parseproof.analysis.leaderboard import ROW_HEADINGS, build_nearest_rows, format_origin, format_position
from parseproof.analysis.page_scores import compute_page_scores
from parseproof.analysis.reports.exports import write_csv, write_tables
from parseproof.analysis.reports.report_files import REPORT_FILES_DIRECTORY
from parseproof.analysis.reports.templates import PageListRow, Viewer, ViewerRun, write_report
from parseproof.analysis.reports.viewer_pages import PageFindings, ViewerSources, write_viewer_files
from parseproof.analysis.slices import Slice, SliceName, format_slice_title
from parseproof.analysis.summary_fields import get_page_status
from parseproof.analysis.tables import build_page_rows, build_slice_rows, build_test_rows
from parseproof.analysis.warnings import build_response_note, has_separate_official_score
from parseproof.execution.workers import run_in_background
from parseproof.formats.replies import Cost
from parseproof.formats.scores import PageScore
from parseproof.formats.summary import CostSummary, Summary

_LOW_SCORE = 50  # out of 100; the page list shows lower scores in red


@contextmanager
def write_viewer_files_in_background(score: Path, pages: list[PageScore], sources: ViewerSources) -> Iterator[None]:
    """Write the files that the viewer loads for `pages`, in a background process while the context is open."""
    with run_in_background(
        write_viewer_files, score / REPORT_FILES_DIRECTORY, list(map(_build_findings, pages)), sources
    ):
        yield


def write_score_tables(score: Path, summary: Summary, pages: list[PageScore]) -> None:
    """Write the tables of scores per page, per slice and per benchmark test. The last two are omitted if empty."""
    write_tables(score / "pages", build_page_rows(pages, summary.categories))
    if summary.slices:
        write_tables(score / "slices", build_slice_rows(summary.slices))
    if tests := build_test_rows(pages):
        write_csv(score / "tests.csv", tests)


def write_score_report(
    score: Path,
    summary: Summary,
    pages: list[PageScore],
    slices: Mapping[SliceName, Slice],
    cost: Cost | None,
    cost_summary: CostSummary,
) -> None:
    """Write `report.html`. Each entry of `rows_by_filter` is one choice in the drop-down list of the viewer."""
    scores = [compute_page_scores(page) for page in pages]  # by category; the key None has the overall score
    rows_by_filter: dict[str, list[PageListRow]] = {
        f"All {summary.pages.unit}s": _sort_worst_first(page_scores.get(None) for page_scores in scores)
        + [PageListRow(index, "n/a") for index, page_scores in enumerate(scores) if not page_scores],
        "Unscored": [
            PageListRow(index, get_page_status(page), css_class="bad")
            for index, page in enumerate(pages)
            if page.status != "scored"
        ],
        **{
            label: [
                PageListRow(index, format_points(scores[index].get(None)), css_class="bad")
                for index, page in enumerate(pages)
                if page.output and getattr(page.output, name)
            ]
            for name, label in DEFECT_LABELS.items()
        },
        **{
            f"Category: {name}": _sort_worst_first(page_scores.get(name) for page_scores in scores)
            for name in summary.categories
        },
        **{
            format_slice_title(name): _sort_worst_first(page_slice.pages.get(page.key) for page in pages)
            for name, page_slice in slices.items()
        },
    }
    write_report(
        score / "report.html",
        "score.html",
        Viewer(
            [ViewerRun(heading="", directory_url=REPORT_FILES_DIRECTORY)],
            [(page.key, format_page_title(page.source, page.page)) for page in pages],
            rows_by_filter,
        ),
        summary=summary,
        cost=cost,
        cost_summary=cost_summary,
        leaderboard=summary.leaderboard
        and {
            "position": format_position(summary.leaderboard),
            "origin": format_origin(summary.leaderboard),
            "headings": ROW_HEADINGS,
            "rows": build_nearest_rows(summary, cost_summary.dollars_per_1000_pages),
        },
        response_note=build_response_note(summary),
        has_separate_official_score=has_separate_official_score(summary),
        has_tests=any(page.tests for page in pages),
        details=flatten_dict(summary.details),
        identity=flatten_dict(summary.identity),
        settings=flatten_dict(summary.settings),
        conventions=summary.conventions or {},
        options=flatten_dict(summary.scorer_options),
    )


def _build_findings(page: PageScore) -> PageFindings:
    """Return the scorer's results for `page`, as the viewer shows them."""
    return PageFindings(
        key=page.key,
        further_pages=page.further_pages,
        tags=[
            f"{name} {format_points(score)}" for name, score in compute_page_scores(page).items() if name is not None
        ],
        problems=[] if page.status == "scored" else [page.cause or f"This page counts as {page.status}."],
        failed_rules=page.failed_rules,
        expected_html=page.expected_html,
        mismatches=page.mismatches,
    )


def _sort_worst_first(scores: Iterable[float | None]) -> list[PageListRow]:
    ranked = sorted((score, index) for index, score in enumerate(scores) if score is not None)
    return [PageListRow(index, format_points(score), "bad" if score < _LOW_SCORE else "") for score, index in ranked]
