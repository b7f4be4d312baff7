"""Writes a ranking directory: the HTML report, pairwise comparisons and exported tables.

Here, a leaderboard is a ranking of the user's own runs, not a benchmark's public leaderboard.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from parseproof.analysis.ranking import (
    BenchmarkRanking,
    ListedRun,
    RunIndexPair,
    list_runs,
    rank_by_benchmark,
    rank_runs,
    sort_best_first,
)
from parseproof.analysis.ranking_tables import RANKING_LEGEND
from parseproof.analysis.reports.comparison import copy_run_viewer_files, write_pair_report
from parseproof.analysis.reports.exports import write_csv, write_leaderboard_summary, write_tables
from parseproof.analysis.reports.plots import plot_cost, plot_series
from parseproof.analysis.reports.report_files import REPORT_FILES_DIRECTORY, list_pair_reports, resolve_report_path
from parseproof.analysis.reports.templates import make_relative_url, write_report
from parseproof.analysis.score_directory import ScoredRun, read_score
from parseproof.analysis.tables import build_key_columns, build_run_row, build_slice_rows
from parseproof.analysis.warnings import compute_duplicate_gain
from parseproof.storage import write_json

MAX_ALL_PAIRS_RUNS = 12  # with more runs, each is compared only with the best run and the one ranked just above it

PairUrls = dict[RunIndexPair, str]  # the URL of each comparison, by the indexes of its runs A and B


def write_ranking(output: Path, runs: Sequence[ScoredRun]) -> Path:
    """Write a ranking to `output` and return the report's path.

    The report also shows the "series": each of `runs` compared with its predecessor, in the order given.
    The pairwise comparisons are self-contained; only the links to each run's report need the score directories.
    """
    report, ranking = resolve_report_path(output, "ranking.json"), rank_runs(runs, is_series=True)
    leaderboard = BenchmarkRanking(ranking.benchmark, ranking, sort_best_first(runs))
    viewer_directories = copy_run_viewer_files(leaderboard.runs, output, map(str, range(1, len(runs) + 1)))
    write_json(output / "ranking.json", ranking)
    for stale_report in list_pair_reports(output / REPORT_FILES_DIRECTORY):
        stale_report.unlink()
    pair_urls = _write_pair_reports(report, leaderboard, viewer_directories, leaderboard_number=1)
    _write_leaderboards(report, [leaderboard], [pair_urls], unranked=[], outdated={})
    return report


def write_overview(scores: list[Path], overview: Path, outdated: Mapping[Path, str] | None = None) -> dict[str, Any]:
    """Write a leaderboard for each group of comparable score directories in `scores`, into the directory `overview`.

    `outdated` maps further score directories to why they are out of date; the report lists them without a rank.
    Return the counts of ranked and unranked runs.
    """
    report, runs = overview / "report.html", list(map(read_score, {path.resolve(): path for path in scores}.values()))
    runs = sorted(runs, key=lambda run: (run.summary.benchmark, run.summary.model, run.directory))
    leaderboards, unranked = rank_by_benchmark(runs)
    pair_urls = [
        _write_pair_reports(
            report, leaderboard, [run.directory / REPORT_FILES_DIRECTORY for run in leaderboard.runs], number
        )
        for number, leaderboard in enumerate(leaderboards, 1)
    ]
    _write_leaderboards(report, leaderboards, pair_urls, unranked, outdated or {})
    return {"ranked": len(runs) - len(unranked), "unranked": len(unranked)}


def _write_pair_reports(
    report: Path, leaderboard: BenchmarkRanking, viewer_directories: list[Path], leaderboard_number: int
) -> PairUrls:
    """Write the pairwise comparisons that the ranking links to, and return their URLs.

    Each pair is ordered so that its difference has the sign that the ranking shows: the higher-ranked run is A, and for
    a step of the series the preceding run is A.
    """
    ranking, runs = leaderboard.ranking, leaderboard.runs
    names = [run.name for run in ranking.runs]
    pairs = [
        (higher, lower)
        for higher, lower in combinations(range(len(runs)), 2)
        if len(runs) <= MAX_ALL_PAIRS_RUNS or higher in (0, lower - 1)
    ]
    urls = {}
    for index_a, index_b in dict.fromkeys([*pairs, *pairwise(names.index(step.name) for step in ranking.series)]):
        path = report.parent / REPORT_FILES_DIRECTORY / f"pair-{leaderboard_number}-{index_a + 1}-{index_b + 1}.html"
        write_pair_report(
            path,
            [runs[index_a], runs[index_b]],
            [names[index_a], names[index_b]],
            [viewer_directories[index_a], viewer_directories[index_b]],
            ranking=report,
        )
        urls[index_a, index_b] = make_relative_url(path, report)
    return urls


def _write_leaderboards(
    report: Path,
    leaderboards: list[BenchmarkRanking],
    pair_urls: list[PairUrls],
    unranked: list[ListedRun],
    outdated: Mapping[Path, str],
) -> None:
    listed_runs = list_runs(leaderboards, unranked)
    write_csv(report.with_name("leaderboard.csv"), map(build_run_row, listed_runs))
    write_leaderboard_summary(report.with_name("leaderboard.md"), leaderboards, unranked, outdated)
    # A slice is the score of one test type, or of the pages that share an attribute value, such as a language.
    slice_rows = [
        build_key_columns(listed_run) | row
        for listed_run in listed_runs
        for row in build_slice_rows(listed_run.run.summary.slices)
    ]
    write_tables(report.with_name("slices"), slice_rows)

    def make_run_url(run: ScoredRun, **viewer_state: str) -> str:
        """Return the URL of the report of `run`, with a fragment that links back to the ranking."""
        run_report = run.directory / "report.html"
        fragment = urlencode({"from": make_relative_url(report, run_report), **viewer_state}, safe="/")
        return f"{make_relative_url(run_report, report)}#{fragment}"

    # The inner key is the leaderboard's name.
    runs_by_model_and_mode: dict[tuple[str, str], dict[str, ScoredRun]] = {}
    for name, run, ranked in listed_runs:
        if ranked:
            runs_by_model_and_mode.setdefault((run.summary.model, run.summary.mode), {})[name] = run
    write_report(
        report,
        "ranking.html",
        summaries=[listed_run.run.summary for listed_run in listed_runs],
        leaderboards=leaderboards,
        pair_urls=pair_urls,
        unranked=unranked,
        runs_by_model_and_mode=runs_by_model_and_mode,
        outdated=outdated,
        legend=RANKING_LEGEND,
        make_run_url=make_run_url,
        plot_cost=plot_cost,
        plot_series=plot_series,
        compute_duplicate_gain=compute_duplicate_gain,
    )
