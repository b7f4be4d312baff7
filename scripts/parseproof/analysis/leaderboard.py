"""Compares a run's score with the published scores of a public leaderboard.

A leaderboard identifies each parser by a pipeline name. A row is verified if its predictions are published, at its
`results_revision`. `--model published:PIPELINE` then downloads those predictions and scores them again.
"""

import re

from msgspec import Struct

from parseproof.analysis.formatting import format_measurement, format_points, format_signed
from parseproof.formats.leaderboard import Leaderboard, LeaderboardPosition, LeaderboardRow
from parseproof.formats.run_files import PUBLISHED_PREFIX
from parseproof.formats.summary import PublishedScores, Summary

# The leaderboard's CI rescores each submission, and rejects it if the submitted score is off by more than this.
MAX_DIFFERENCE_POINTS = 0.5
ROW_HEADINGS = ("Position", "Leaderboard row", "Model", "Overall", "Per 1,000 pages")
_NEAREST_ROW_COUNT = 2  # shown above the run, and as many below it


class LeaderboardOptions(Struct, kw_only=True):
    """What determines whether a run gets a leaderboard position, and which row has its model's published scores."""

    full_page_count: int | None  # the benchmark's size; None if the run uses parseproof's generated sample
    published_pipeline: str | None = None  # PIPELINE, if the run's model is `published:PIPELINE`
    model_pipeline: str | None = None  # the leaderboard's pipeline name for the run's model, if it is a built-in model


def add_leaderboard_position(
    summary: Summary, published_leaderboard: Leaderboard, dataset_revision: str | None, options: LeaderboardOptions
) -> None:
    """Set `summary.leaderboard` to the run's position, and append explanatory notes to `summary.notes`.

    If the model has a row, `summary.expected` is set to that row's scores. A score of part of the dataset is not
    comparable, so it gets neither field. Only a `published:PIPELINE` run may have missing pages, because the published
    score counts those pages as zero too.
    """
    score, counts = summary.overall_all_pages, summary.pages
    if not published_leaderboard.rows or score is None:
        return
    has_missing_pages = counts.missing and not options.published_pipeline
    if summary.partial or has_missing_pages or counts.total != options.full_page_count:
        summary.notes.append("A run that does not cover the whole benchmark has no position on its leaderboard.")
        return

    other_rows = [
        row for row in published_leaderboard.rows if not (row.pipeline and row.pipeline == options.published_pipeline)
    ]

    def count_rows_above(value: float) -> int:
        return sum(row.overall > round(value, 2) for row in other_rows)  # published scores have two decimals

    index, interval = count_rows_above(score), summary.intervals.overall_all_pages
    summary.leaderboard = position = LeaderboardPosition(
        position=index + 1,
        position_count=len(other_rows) + 1,
        position_range=(count_rows_above(interval[1]) + 1, count_rows_above(interval[0]) + 1) if interval else None,
        rows_above=other_rows[:index][-_NEAREST_ROW_COUNT:],
        rows_below=other_rows[index:][:_NEAREST_ROW_COUNT],
        revision=published_leaderboard.revision,
        scorer_commit=published_leaderboard.scorer_commit,
        dataset_revision=published_leaderboard.dataset_revision,
        same_scorer=published_leaderboard.scorer_commit == summary.scorer.version,
        same_dataset=published_leaderboard.dataset_revision == dataset_revision,
    )
    summary.notes += filter(None, [_describe_mismatch(position, summary.scorer.version, dataset_revision)])

    pipeline = options.published_pipeline or options.model_pipeline
    model_row = next((row for row in published_leaderboard.rows if pipeline and row.pipeline == pipeline), None)
    if model_row and not summary.expected:
        source = f"the leaderboard's row {format_row_name(model_row)} ({format_origin(position)})"
        summary.expected = PublishedScores(overall=model_row.overall, categories=model_row.categories, source=source)
    if model_row and options.published_pipeline:
        summary.notes += _check_published_row(summary, model_row)


def format_position(position: LeaderboardPosition) -> str:
    text = f"{position.position} of {position.position_count}"
    if position.position_range and len(set(position.position_range)) > 1:
        text += " ({} to {} within its 95% interval)".format(*position.position_range)
    return text


def format_origin(position: LeaderboardPosition) -> str:
    """Name the scorer commit and the dataset revision of the published scores, and mark each that is not the run's."""
    scorer_text = _shorten_commit(position.scorer_commit) + ", not this run's" * (not position.same_scorer)
    dataset_text = _shorten_commit(position.dataset_revision) + ", not known to be this run's" * (
        not position.same_dataset
    )
    return f"scorer {scorer_text}; dataset {dataset_text}"


def format_row_name(row: LeaderboardRow) -> str:
    return row.name if row.results_revision else f"{row.name} (unverified)"


def format_published_model(row: LeaderboardRow) -> str:
    """Return the value of `--model` that scores the predictions of `row`, or "" if they are not published."""
    return f"{PUBLISHED_PREFIX}{row.pipeline}" if row.pipeline and row.results_revision else ""


def format_row_cells(position: int, row: LeaderboardRow) -> tuple[str, ...]:
    """Return the cells of `row` for a table with `ROW_HEADINGS`."""
    cost = format_measurement(row.dollars_per_1000_pages, "$")
    return str(position), format_row_name(row), format_published_model(row), format_points(row.overall), cost


def build_nearest_rows(summary: Summary, dollars_per_1000_pages: float | None) -> list[tuple[str, ...]]:
    """Return the cells of the run's row and of the leaderboard rows around it, for a table with `ROW_HEADINGS`."""
    if not (position := summary.leaderboard):
        return []
    first_position = position.position - len(position.rows_above)
    cost = format_measurement(dollars_per_1000_pages, "$")
    return [
        *(format_row_cells(rank, row) for rank, row in enumerate(position.rows_above, first_position)),
        (str(position.position), "(this run)", summary.model, format_points(summary.overall_all_pages), cost),
        *(format_row_cells(rank, row) for rank, row in enumerate(position.rows_below, position.position + 1)),
    ]


def _describe_mismatch(position: LeaderboardPosition, scorer_commit: str, dataset_revision: str | None) -> str | None:
    """Return a note if the leaderboard used another scorer commit or dataset revision than the run."""
    revisions = {
        "scorer commit": (position.same_scorer, position.scorer_commit, scorer_commit),
        "dataset revision": (position.same_dataset, position.dataset_revision, dataset_revision),
    }
    differences = [
        f"{name} {_shorten_commit(published)} (this run: {_shorten_commit(actual)})"
        for name, (is_same, published, actual) in revisions.items()
        if not is_same
    ]
    if not differences:
        return None
    return f"The leaderboard's scores are from {' and '.join(differences)}, so the position is approximate."


def _check_published_row(summary: Summary, row: LeaderboardRow) -> list[str]:
    """Return notes on how the recomputed scores in `summary` differ from those that `row` published."""
    score_pairs = {"overall": (summary.overall_all_pages or 0, row.overall)} | {
        name: (category.score_all_pages, row.categories[name])
        for name, category in summary.categories.items()
        if name in row.categories
    }
    differences = [
        f"{name} {format_points(actual)} (published {format_points(published)}, {format_signed(actual - published)})"
        for name, (actual, published) in score_pairs.items()
        if round(abs(actual - published), 2) > MAX_DIFFERENCE_POINTS
    ]
    notes = []
    if differences:
        notes.append(
            f"These scores differ from the published ones by more than {MAX_DIFFERENCE_POINTS}: "
            f"{'; '.join(differences)}."
        )
    if not _is_commit(row.results_revision):
        notes.append(f"The row's predictions are at {row.results_revision}, which is not a commit and can change.")
    return notes


def _is_commit(revision: str | None) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}", revision or ""))


def _shorten_commit(revision: str | None) -> str:
    return str(revision)[:8] if _is_commit(revision) else revision or "unknown"
