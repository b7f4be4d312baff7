"""Writes a comparison directory: comparison.json and a side-by-side HTML report."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from parseproof.analysis.comparison import compare_runs, list_differences
from parseproof.analysis.formatting import DEFECT_LABELS, format_page_title, format_signed
from parseproof.analysis.intervals import EPSILON
from parseproof.analysis.reports.report_files import REPORT_FILES_DIRECTORY, copy_viewer_files, resolve_report_path
from parseproof.analysis.reports.templates import PageListRow, Viewer, ViewerRun, make_relative_url, write_report
from parseproof.analysis.score_directory import ScoredRun, build_run_names
from parseproof.analysis.slices import flatten_slices, format_slice_title
from parseproof.errors import UserError
from parseproof.formats.comparison import Comparison
from parseproof.storage import write_json


def write_comparison(output: Path, comparison: Comparison, a: ScoredRun, b: ScoredRun) -> Path:
    """Write a self-contained comparison to `output` and return the report's path."""
    report = resolve_report_path(output, "comparison.json")
    viewer_directories = copy_run_viewer_files([a, b], output, directory_names=("A", "B"))
    write_json(output / "comparison.json", comparison)
    write_pair_report(report, [a, b], build_run_names([a, b]), viewer_directories)
    return report


def copy_run_viewer_files(runs: Sequence[ScoredRun], output: Path, directory_names: Iterable[str]) -> list[Path]:
    """Copy the page viewer's data and images of each of `runs` into `output`, and return the new directories.

    `directory_names` has the name of each run's new directory.
    """
    for run in runs:
        if not (run.directory / REPORT_FILES_DIRECTORY).is_dir():
            raise UserError(f"{run.directory} has no {REPORT_FILES_DIRECTORY} directory. Restore it, or omit --output.")
    viewer_directories = [output / REPORT_FILES_DIRECTORY / name for name in directory_names]
    for run, directory in zip(runs, viewer_directories, strict=True):
        copy_viewer_files(run.directory / REPORT_FILES_DIRECTORY, directory)
    return viewer_directories


def write_pair_report(
    report: Path,
    runs: Sequence[ScoredRun],
    names: Sequence[str],
    viewer_directories: Sequence[Path],
    ranking: Path | None = None,
) -> None:
    """Write the HTML comparison of two `runs` to `report`. `ranking` is the ranking report to link back to.

    `names` and `viewer_directories` (the page viewer's data and images) have one item for each run.
    """
    (a, b), (name_a, name_b) = runs, names
    comparison = compare_runs(a, b, (name_a, name_b))

    def list_changes(category: str | None) -> list[PageListRow]:
        """Return the page rows for `category`, or for the overall score if it is None."""
        return _sort_by_change(*([scores.get(category) for scores in run.page_scores] for run in runs))

    changes = list_changes(None)
    indexes_without_score = set(range(len(a.pages))) - {row.page_index for row in changes}
    all_rows = changes + [PageListRow(index, "n/a") for index in sorted(indexes_without_score)]
    rows_by_filter = {
        f"All {a.summary.pages.unit}s": all_rows,
        "Better in B": [row for row in changes if row.css_class == "good"],
        "Worse in B": [row for row in changes if row.css_class == "bad"],
        # Filters such as "Truncated in A": the pages whose output has that defect.
        **{
            f"{defect_label} in {letter}": [
                row for row in all_rows if getattr(run.pages[row.page_index].output, field_name, 0)
            ]
            for letter, run in zip("AB", runs, strict=True)
            for field_name, defect_label in DEFECT_LABELS.items()
        },
        **{f"Category: {name}": list_changes(name) for name in comparison.categories},
    }
    # A slice is the score of one test type, or of the pages with one value of an attribute.
    for name in sorted(a.slices.keys() & b.slices.keys()):
        slice_scores = ([run.slices[name].pages.get(page.key) for page in run.pages] for run in runs)
        rows_by_filter[format_slice_title(name)] = _sort_by_change(*slice_scores)
    viewer_runs = [
        ViewerRun(
            f"{letter}: {name}",
            make_relative_url(directory, report),
            # A `range` means that the run has all of its pages, so the viewer needs no index mapping.
            None if isinstance(run.page_indexes, range) else run.page_indexes,
        )
        for letter, name, directory, run in zip("AB", names, viewer_directories, runs, strict=True)
    ]
    write_report(
        report,
        "comparison.html",
        Viewer(
            viewer_runs, [(page.key, format_page_title(page.source, page.page)) for page in a.pages], rows_by_filter
        ),
        comparison=comparison,
        names=names,
        differences=list_differences(comparison),
        slices=flatten_slices(comparison.slices),
        summary=a.summary,
        back_url=ranking and make_relative_url(ranking, report),
    )


def _sort_by_change(a: Sequence[float | None], b: Sequence[float | None]) -> list[PageListRow]:
    """Return a row for each page that has a score in both `a` and `b`, the largest absolute change first."""
    pairs = enumerate(zip(a, b, strict=True))
    differences = [
        (index, score_b - score_a) for index, (score_a, score_b) in pairs if score_a is not None and score_b is not None
    ]
    return [
        PageListRow(index, format_signed(difference), "good" if difference > 0 else "bad")
        if abs(difference) > EPSILON
        else PageListRow(index, format_signed(0))
        for index, difference in sorted(differences, key=lambda indexed_difference: -abs(indexed_difference[1]))
    ]
