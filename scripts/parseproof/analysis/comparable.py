"""Checks that runs have the same pages, annotations and scorer, and restricts runs to their common pages."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from parseproof.analysis.formatting import flatten_dict, format_count, format_page_title, format_value
from parseproof.analysis.score_directory import ScoredRun
from parseproof.analysis.summary_fields import compute_summary_fields
from parseproof.analysis.warnings import build_coverage_notes, build_run_warnings
from parseproof.errors import UserError
from parseproof.formats.scores import OfficialResult, PageScore
from parseproof.formats.summary import Summary
from parseproof.migrations.scores import has_annotation_digests
from parseproof.scoring.identity import get_comparable_identity
from parseproof.storage.hashes import hash_value

PageIdentity = tuple[str, int, str]  # source file, page number, document; page keys vary between dataset copies


def group_comparable(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    """Group `runs` that have the same benchmark, pages, annotations and scorer."""
    groups: dict[str, list[ScoredRun]] = {}
    for run in runs:
        summary = run.summary
        group_key = hash_value(
            [summary.benchmark, summary.digests.pages, summary.digests.annotations, _get_scorer_properties(summary)]
        )
        groups.setdefault(group_key, []).append(run)
    return list(groups.values())


def require_comparable(a: ScoredRun, b: ScoredRun) -> None:
    """Raise `UserError` unless `a` and `b` have the same pages, annotations and scorer."""
    mismatches, hint = [], ""
    if a.summary.digests.pages != b.summary.digests.pages:
        mismatches.append(f"pages: {_format_page_difference(a, b)}")
        hint = " To compare them on their common pages, add --common-pages."
    elif a.summary.digests.annotations != b.summary.digests.annotations:
        mismatches.append(f"annotations: SHA-256 {a.summary.digests.annotations} and {b.summary.digests.annotations}")
    for name, (value_a, value_b) in diff_values(
        _get_scorer_properties(a.summary), _get_scorer_properties(b.summary)
    ).items():
        mismatches.append(f"{name}: {format_value(value_a)} and {format_value(value_b)}")
        hint = " If the scorer has changed, repeat the command that made the run: it rescores, and sends no request."
    if mismatches:
        raise _build_mismatch_error(a, b, mismatches, hint)


def restrict_to_common_pages(runs: Sequence[ScoredRun]) -> list[ScoredRun]:
    """Return `runs` restricted to the pages that all of them predicted.

    A page that the scorer failed on is retained, and scores zero.
    """
    index_maps = list(map(_get_indexes_by_identity, runs))
    common_ids = sorted(set(index_maps[0]).intersection(*index_maps[1:]))
    if not common_ids:
        raise UserError("These runs have no page in common. Pass runs of the same benchmark.")
    restricted_runs = [
        replace(
            run,
            pages=[run.pages[indexes_by_id[page_id]] for page_id in common_ids],
            page_indexes=[indexes_by_id[page_id] for page_id in common_ids],
        )
        for run, indexes_by_id in zip(runs, index_maps, strict=True)
    ]
    total_page_count = len({_get_page_identity(page) for run in runs for page in run.pages})
    notes = [
        f"Only the {format_count(len(common_ids), 'page')} common to all runs are compared, of {total_page_count:,}."
    ]
    if not _verify_annotations(restricted_runs):
        notes.append(
            "A run has no per-page annotation digests, so its annotations are assumed to match the other runs'."
        )
    return [
        replace(restricted, summary=_recompute_summary(run, restricted, restricted_runs[0].summary, notes))
        for run, restricted in zip(runs, restricted_runs, strict=True)
    ]


def count_absent_pages(baseline: ScoredRun, run: ScoredRun) -> int:
    """Return how many pages of `baseline` are dropped by `restrict_to_common_pages` because `run` lacks them."""
    run_page_ids = _get_indexes_by_identity(run)
    absent_indexes = (
        index for page_id, index in _get_indexes_by_identity(baseline).items() if page_id not in run_page_ids
    )
    # A document that is scored as a unit has one row; `further_pages` lists its other pages.
    return sum(1 + len(baseline.pages[index].further_pages) for index in absent_indexes)


def _get_indexes_by_identity(run: ScoredRun) -> dict[PageIdentity, int]:
    """Return the index in `run.pages` of each page that has a prediction."""
    return {_get_page_identity(page): index for index, page in enumerate(run.pages) if page.status != "missing"}


def diff_values(a: dict[str, object], b: dict[str, object]) -> dict[str, tuple[object, object]]:
    """Return the values in `a` and in `b` of each key at which they differ."""
    return {name: (a.get(name), b.get(name)) for name in a | b if a.get(name) != b.get(name)}


def _get_page_identity(page: PageScore) -> PageIdentity:
    return page.source, page.page, page.document


def _verify_annotations(runs: Sequence[ScoredRun]) -> bool:
    """Raise `UserError` if annotations differ. Return False if some pages have no digest to verify them with."""
    runs_with_digests = [run for run in runs if has_annotation_digests(run.pages)]
    for run in runs_with_digests[1:]:
        for page, other_page in zip(runs_with_digests[0].pages, run.pages, strict=True):
            if page.annotations_sha256 != other_page.annotations_sha256:
                raise _build_mismatch_error(
                    runs_with_digests[0], run, [f"the annotations of {format_page_title(page.source, page.page)}"]
                )
    if len(runs_with_digests) == len(runs):
        return True
    # Fall back to the digest of all of a run's annotations. That is comparable only between runs with the same pages.
    first_run_by_page_set: dict[str, ScoredRun] = {}
    for run in runs:
        require_comparable(first_run_by_page_set.setdefault(run.summary.digests.pages, run), run)
    return len(first_run_by_page_set) == 1


def _recompute_summary(original: ScoredRun, run: ScoredRun, first_summary: Summary, notes: list[str]) -> Summary:
    """Recompute the summary for the pages of `run`, dropping values that apply only to the `original` run.

    All restricted runs take the page and annotation digests of `first_summary`, which makes them comparable.
    """
    original_summary = original.summary
    stale_warnings = build_run_warnings(original_summary, original.pages)
    summary = structs.replace(
        original_summary,
        **compute_summary_fields(run.pages, run.slices, OfficialResult(overall=None)),
        digests=structs.replace(
            original_summary.digests, pages=first_summary.digests.pages, annotations=first_summary.digests.annotations
        ),
        partial=original_summary.partial or len(run.pages) < original_summary.pages.total,
        duplicate_free=None,  # the score with duplicate tables removed
        expected=None,  # the model's published scores on the whole benchmark
        usage=None,
    )
    warnings = [note for note in build_run_warnings(summary, run.pages) if note not in build_coverage_notes(summary)]
    return structs.replace(
        summary, notes=[*notes, *(note for note in original_summary.notes if note not in stale_warnings), *warnings]
    )


def _get_scorer_properties(summary: Summary) -> dict[str, object]:
    """Return the scorer properties that can affect a score. Its origin and engine (fast or official) cannot."""
    return flatten_dict({"scorer": get_comparable_identity(summary.scorer) | {"options": summary.scorer_options}})


def _build_mismatch_error(a: ScoredRun, b: ScoredRun, mismatches: list[str], hint: str = "") -> UserError:
    return UserError(
        f"{a.directory} and {b.directory} cannot be compared. They differ in:\n"
        + "".join(f"  {mismatch}\n" for mismatch in mismatches)
        + f"Score both on the same pages, with the same annotations and scorer.{hint}"
    )


def _format_page_difference(a: ScoredRun, b: ScoredRun) -> str:
    keys_a, keys_b = ({page.key for page in run.pages} for run in (a, b))
    if keys_a == keys_b:
        return "the page keys are equal, but they belong to different documents"
    return "; ".join(
        f"{name} has {format_count(len(keys), 'page')} of {format_value(run.summary.benchmark)}"
        + (
            f", {len(keys - other_keys):,} of them only in this run, such as {format_value(min(keys - other_keys))}"
            if keys - other_keys
            else ""
        )
        for name, run, keys, other_keys in (("A", a, keys_a, keys_b), ("B", b, keys_b, keys_a))
    )
