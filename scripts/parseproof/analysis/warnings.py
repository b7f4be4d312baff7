"""Builds the warnings that accompany a score or a comparison of scores.

"Note" and "warning" mean the same here. A summary stores them in `notes`, and comparisons match them by exact text, so
after rewording one, update `migrations/scores.py`.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from parseproof.analysis.formatting import format_count, format_signed
from parseproof.analysis.intervals import EPSILON
from parseproof.errors import format_names
from parseproof.formats.scores import PageScore
from parseproof.formats.summary import PageCounts, Summary

_MAX_NAMED_RUNS = 4  # the most run names that one note lists
MIN_DOCUMENT_COUNT = 10  # fewer documents estimate a category's variance poorly


def build_run_warnings(summary: Summary, pages: list[PageScore]) -> list[str]:
    warnings = []
    # The reference run is the one that the config names as the reproduction of a published result.
    if summary.differences:
        warnings.append(f"This is not the reference run. What differs: {'; '.join(summary.differences)}.")
    if summary.expected and summary.expected.source:  # `expected` has the published scores
        warnings.append(
            f"The published score is from {summary.expected.source}. "
            "It is shown for reference, and was not measured in this run."
        )
    warnings += build_coverage_notes(summary)
    warnings += filter(None, [build_response_note(summary)])
    document_counts = Counter(
        name for name, _ in {(measure.category, page.document) for page in pages for measure in page.measures}
    )
    if summary.pages.documents == 1:
        warnings.append("All pages come from one document, so there is no interval.")
    elif small_categories := sorted(name for name, count in document_counts.items() if count < MIN_DOCUMENT_COUNT):
        warnings.append(
            f"Intervals are approximate for categories with fewer than {MIN_DOCUMENT_COUNT} documents: "
            f"{', '.join(small_categories)}."
        )
    return warnings


def build_response_note(summary: Summary) -> str | None:
    """Return a note that counts the defective model responses by kind, or None if there are none."""
    if not (responses := summary.replies):
        return None
    counts = {
        "truncated": responses.truncated,
        "empty": responses.empty,
        "a refusal": responses.refusals,
        "looping": summary.outputs and summary.outputs.looping,
    }
    descriptions = [f"{kind} on {format_count(count, 'page')}" for kind, count in counts.items() if count]
    return f"The response was {', '.join(descriptions)}." if descriptions else None


def build_coverage_notes(summary: Summary) -> list[str]:
    """Return the notes on pages that the run did not select or could not score."""
    notes = []
    if selection_settings := ", ".join(sorted(summary.selection)):  # config keys such as `limit`
        notes.append(
            f"This is a smoke run on pages selected by {selection_settings}, so its score is not a benchmark result."
        )
    if summary.pages.scored < summary.pages.total:
        notes.append(
            f"This run has {format_unscored_pages(summary.pages)}. "
            + (
                "The overall score counts them as zero; the official score leaves them out."
                if has_separate_official_score(summary)
                else "The benchmark counts them as zero."
            )
        )
    return notes


def format_unscored_pages(counts: PageCounts) -> str:
    # `counts.missing` includes the empty predictions that the benchmark treats as missing.
    causes = {"failed": counts.failed, "missing": counts.missing - counts.empty, "empty": counts.empty}
    details = ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
    return f"{format_count(counts.total - counts.scored, f'unscored {counts.unit}')} of {counts.total:,} ({details})"


def has_separate_official_score(summary: Summary) -> bool:
    """Return whether the benchmark's official score differs from the one that counts unscored pages as zero."""
    official, overall = summary.overall, summary.overall_all_pages
    return overall is not None and (official is None or abs(official - overall) > EPSILON)


def build_comparison_warnings(runs: Mapping[str, Summary]) -> list[str]:
    """Return the warnings for `runs`. A note appears once, prefixed with its runs' names unless all runs have it."""
    warnings = []
    if smoke_runs := [name for name, summary in runs.items() if summary.selection]:
        subject = (
            f"{smoke_runs[0]} is a smoke run"
            if len(smoke_runs) == 1
            else f"{format_names(smoke_runs, _MAX_NAMED_RUNS)} are smoke runs"
        )
        warnings.append(f"{subject}, so the comparison applies only to the selected pages.")
    runs_by_note = defaultdict(list)
    for name, summary in runs.items():
        if summary.pages.scored < summary.pages.total:
            warnings.append(f"{name} has {format_unscored_pages(summary.pages)}, counted as zero.")
        if abs(gain := compute_duplicate_gain(summary) or 0) > EPSILON:
            warnings.append(f"Of {name}'s score, {format_signed(gain)} points come from duplicate versions of a table.")
        for note in summary.notes:
            if note not in build_coverage_notes(summary):
                runs_by_note[note].append(name)
    warnings += [
        f"{format_names(names, _MAX_NAMED_RUNS)}: {note}"
        for note, names in runs_by_note.items()
        if len(names) < len(runs)
    ]
    return warnings + [note for note, names in runs_by_note.items() if len(names) == len(runs)]


def compute_duplicate_gain(summary: Summary) -> float | None:
    """Return the points that duplicate tables contribute to the score, or None if unknown.

    A table is duplicated if the prediction retains both its version from the whole page and its version from a crop.
    `summary.duplicate_free` is the score without such duplicates.
    """
    if summary.duplicate_free is None or summary.overall_all_pages is None:
        return None
    return summary.overall_all_pages - summary.duplicate_free
