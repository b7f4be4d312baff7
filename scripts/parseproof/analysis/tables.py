"""Builds the pandas tables for the CSV exports and for `parseproof.load_results`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from msgspec.structs import asdict

from parseproof.analysis.page_scores import compute_page_scores
from parseproof.analysis.ranking import ListedRun
from parseproof.formats.scores import PageScore
from parseproof.formats.summary import Interval, OutputTotals, Slices

Row = Mapping[str, Any]


def build_frame(rows: Iterable[Row]) -> pd.DataFrame:
    """Return `rows` as a table with nullable column types, so that counts stay integers next to missing values."""
    rows = list(rows)
    names = dict.fromkeys(name for row in rows for name in row)
    return pd.DataFrame({name: pd.array([row.get(name) for row in rows]) for name in names})


def build_key_columns(listed_run: ListedRun) -> dict[str, Any]:
    """Return the columns that identify a run."""
    return {
        "benchmark": listed_run.benchmark,
        "model": listed_run.run.summary.model,
        "mode": listed_run.run.summary.mode,
    }


def build_run_row(listed_run: ListedRun) -> dict[str, Any]:
    """Return a run's row in `leaderboard.csv`.

    `overall` is the benchmark's official score. `overall_all_pages` counts unscored pages as zero, and `duplicate_free`
    is that score without duplicate tables. `gap` is the run's score minus the top run's. `best_rank` and `worst_rank`
    bound the ranks that the significance tests allow. `partial` is whether the run covers only part of the benchmark.
    `scored` and `total` count pages or documents, as `unit` says, and `pages` always counts pages.
    """
    run, ranked = listed_run.run, listed_run.ranked
    summary, usage = run.summary, run.summary.usage
    output_totals = asdict(summary.outputs) if summary.outputs else dict.fromkeys(OutputTotals.__struct_fields__)
    return build_key_columns(listed_run) | {
        "rank": ranked and ranked.rank,
        "partial": summary.partial,
        "overall_all_pages": summary.overall_all_pages,
        **_build_interval_columns(summary.intervals.overall_all_pages),
        "overall": summary.overall,
        "duplicate_free": summary.duplicate_free,
        "published": summary.expected and summary.expected.overall,
        "scored": summary.pages.scored,
        "pages": run.page_count,
        "requests": usage and usage.requests,
        "completion_tokens": usage and usage.completion_tokens,
        "best_rank": ranked and ranked.best_rank,
        "worst_rank": ranked and ranked.worst_rank,
        "gap": ranked and ranked.difference_from_leader,
        **_build_interval_columns(ranked.difference_interval if ranked else None, "gap_"),
        "dollars_per_1000_pages": run.cost_summary.dollars_per_1000_pages,
        "pages_per_second": run.cost_summary.pages_per_second,
        "revision": run.revision,
        "date": run.date,
        "gap_p_value": ranked and ranked.difference_p_value,
        "total": summary.pages.total,
        "unit": summary.pages.unit,
        "documents": summary.pages.documents,
        **output_totals,
        **{f"{name} score": category.score_all_pages for name, category in summary.categories.items()},
    }


def build_page_rows(pages: Sequence[PageScore], categories: Iterable[str]) -> list[dict[str, Any]]:
    """Return the rows of `pages.csv`: each page's overall score, and its score in each of `categories`."""
    return [  # in `scores`, the key None is the overall score
        {"key": page.key, "source": page.source, "page": page.page, "status": page.status, "score": scores.get(None)}
        | {f"{name} score": scores.get(name) for name in categories}
        for page, scores in zip(pages, map(compute_page_scores, pages), strict=True)
    ]


def build_test_rows(pages: Iterable[PageScore]) -> list[dict[str, Any]]:
    """Return the rows of `tests.csv`, for a benchmark that consists of individual tests."""
    return [
        {"key": page.key, "source": page.source, "page": page.page, "test": test.id, "type": test.type}
        | {"passed": test.score >= 1, "score": 100.0 * test.score, "reason": test.reason}
        for page in pages
        for test in page.tests
    ]


def build_slice_rows(slices: Slices) -> list[dict[str, Any]]:
    """Return the rows of `slices.csv`: the score of each test type and of each page attribute's values."""
    return [
        {
            "attribute": attribute,
            "value": value,
            "score": slice_score.score,
            **_build_interval_columns(slice_score.interval),
            "pages": slice_score.count,
        }
        for attribute, scores_by_value in slices.items()
        for value, slice_score in scores_by_value.items()
    ]


def _build_interval_columns(interval: Interval | None, prefix: str = "") -> dict[str, float | None]:
    """Return the bounds of the confidence `interval` as the columns `<prefix>low` and `<prefix>high`."""
    low, high = interval or (None, None)
    return {f"{prefix}low": low, f"{prefix}high": high}
