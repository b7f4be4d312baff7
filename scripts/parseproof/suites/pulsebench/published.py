"""Check parseproof's implementation of T-LAG, PulseBench-Tab's table similarity, against the published scores."""

import logging
from pathlib import Path
from typing import Any

import msgspec

from parseproof.errors import UserError, format_errors
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.formats.pages import Source
from parseproof.storage import read_json
from parseproof.suites.pulsebench.dataset import read_ground_truth, read_parquet_rows
from parseproof.suites.pulsebench.graph import read_graph
from parseproof.suites.pulsebench.tlag import score_graphs

logger = logging.getLogger(__name__)

TOLERANCE = 1e-4  # allows for scores that were rounded to four decimal places
WORKER_LIMITS = ResourceLimits(timeout_seconds=600, memory_mb=8192)


class PublishedRow(msgspec.Struct):
    """A row of the dataset's `results`: the prediction of one parser (`provider`) for one table (`sample_id`)."""

    sample_id: str
    provider: str
    prediction_html: str | None
    tlag_score: float | None


def check_published_tlag(source: Path, worker_count: int) -> dict[str, Any]:
    """Rescore every published prediction, and raise `UserError` if any differs by more than `TOLERANCE`.

    `source` is the JSON file that locates the dataset.
    """
    root = Path(read_json(source, Source).root)
    ground_truth = read_ground_truth(root)
    rows = (row for row, _ in read_parquet_rows(root / "results", PublishedRow) if row.tlag_score is not None)
    accepted_differences, errors = [], {}
    tasks = ((row, ground_truth.get(row.sample_id)) for row in rows)
    for (row, _), difference in create_progress_bar(
        "Checking", map_with_limits(_compute_score_difference, tasks, worker_count, WORKER_LIMITS)
    ):
        if isinstance(difference, TaskFailure):
            errors[f"{row.provider}, {row.sample_id}"] = difference.cause
        elif abs(difference) <= TOLERANCE:
            accepted_differences.append(abs(difference))
        else:
            errors[f"{row.provider}, {row.sample_id}"] = (
                f"published {row.tlag_score}, but the recomputed score differs by {difference:+.6f}"
            )
    for name, error in errors.items():
        logger.info("%s: %s", name, error)
    if errors:
        score_count = len(errors) + len(accepted_differences)
        raise UserError(
            f"{len(errors)} of the {score_count} scores in {root / 'results'} were not reproduced:"
            f"{format_errors(errors)}Report them as a bug in parseproof."
        )
    if not accepted_differences:
        raise UserError(f"{root / 'results'} contains no scores. Download the dataset's `results` again.")
    return {
        "reproduced": len(accepted_differences),
        "largest_difference": max(accepted_differences),
        "tolerance": TOLERANCE,
    }


def _compute_score_difference(task: tuple[PublishedRow, str | None]) -> float:
    """Return the recomputed score minus the published one. `task` is a row and its ground truth HTML."""
    row, ground_truth_html = task
    if ground_truth_html is None:
        raise UserError("the dataset has no table with this `sample_id`")
    reference, published_score = read_graph(ground_truth_html), row.tlag_score or 0.0
    try:
        predicted = read_graph(row.prediction_html or "")
    except ValueError:  # unparsable HTML counts as a missing prediction, which scores 0
        return -published_score
    return float(score_graphs(reference, predicted)["score"] - published_score)
