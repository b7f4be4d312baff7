"""Run models on benchmarks in the current directory, and rank them. Further arguments go to Snakemake.

Targets: results/<mode>/score, results/<benchmark>/<model>/<mode>/score, or all (the default).
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from parseproof.analysis.terminal import format_score_tables
from parseproof.cli.endpoint_options import print_revision_hint
from parseproof.cli.run_options import (
    RunOptions,
    add_run_options,
    find_target_indices,
    parse_run_options,
    remove_targets,
)
from parseproof.cli.spending import format_cost_projections, track_spending
from parseproof.cli.workflow import WorkflowResult, execute_workflow
from parseproof.planning.config import Config
from parseproof.planning.file_locks import EXIT_LOCKED
from parseproof.planning.plan import Plan
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.score_status import compute_entry_digests, compute_scores_fingerprint, find_scores

OVERVIEW_DIRECTORY = Path("results/overview")
_OVERVIEW_LOCKED_MESSAGE = (
    "Another command in this directory is building the overview. If these scores are missing from it afterwards, or "
    "results/<mode>/score should link to them, run this command again."
)


def add_arguments(parser: ArgumentParser) -> None:
    add_run_options(parser)


def main(arguments: Namespace) -> int:
    options = parse_run_options(arguments)
    print_revision_hint(arguments)
    with track_spending(options.plan, arguments.max_cost, Path(), arguments.exit_messages):
        return _build_targets(options)


def _build_targets(options: RunOptions) -> int:
    overrides, snakemake_arguments, targets = options.overrides, options.snakemake_arguments, options.targets
    requested_scores = targets.list_requested_scores()

    # Wait for files that another command has locked, except for the target `all`, whose status is then `EXIT_LOCKED`.
    result = execute_workflow(snakemake_arguments, overrides, wait=options.target_names != ["all"])
    if result.status == EXIT_LOCKED:
        # The conflict may be only in the overview or the symbolic links under results/. So first build the runs
        # (`complete.json` marks one as finished), and then retry all targets.
        result = execute_workflow(
            [*(f"results/{run}/complete.json" for run in targets.selected_runs), *remove_targets(snakemake_arguments)],
            overrides,
        )
        if (
            not result.status
            and (full_result := execute_workflow(snakemake_arguments, overrides, wait=False)).status != EXIT_LOCKED
        ):
            result = full_result
    if result.has_attempted_targets and Path("results").is_dir():
        _show_results(result, options.plan, requested_scores, snakemake_arguments, overrides)
    return result.report_errors()


def _show_results(
    result: WorkflowResult, plan: Plan, requested_scores: list[Path], snakemake_arguments: list[str], overrides: Config
) -> None:
    """Print the up-to-date scores and update the overview (the report that ranks them), even if other models failed."""
    # A score is out of date if its recorded file hashes, or the hash of its model's config entry, no longer match.
    validator, entry_digests = ReceiptValidator(use_cache=True), compute_entry_digests(plan.models)
    stale_reasons = find_scores(OVERVIEW_DIRECTORY.parent, entry_digests, validator)
    failed_scores = [
        score for score in requested_scores if any(job.is_upstream_of(score) for job in result.failed_jobs)
    ]
    current_scores = {score for score, stale_reason in stale_reasons.items() if not stale_reason}
    scores = [score for score in requested_scores if score in current_scores and score not in failed_scores]
    has_failed_outside_jobs = result.status and not result.failed_jobs
    if not scores or has_failed_outside_jobs:
        return
    target_indices = find_target_indices(snakemake_arguments)
    show_overview = (
        OVERVIEW_DIRECTORY.exists()
        or not target_indices
        or any(snakemake_arguments[index] in ("all", str(OVERVIEW_DIRECTORY)) for index in target_indices)
    )
    # The receipt's `facts` are the step's statistics, and `survey` is a hash of the scores that the overview shows.
    overview_fingerprint = validator.read_receipt(OVERVIEW_DIRECTORY / "receipt.json")["facts"].get("survey")
    if show_overview and overview_fingerprint != compute_scores_fingerprint(
        OVERVIEW_DIRECTORY.parent, entry_digests, validator
    ):
        overview_result = execute_workflow(
            [str(OVERVIEW_DIRECTORY), *remove_targets(snakemake_arguments)], overrides, wait=False
        )
        if is_locked := overview_result.status == EXIT_LOCKED:
            print(_OVERVIEW_LOCKED_MESSAGE, file=sys.stderr)
        show_overview = not (is_locked or overview_result.report_errors())
    validator.hash_cache.save()
    print(format_score_tables(scores), *format_cost_projections(plan, scores), sep="\n", flush=True)
    if show_overview:
        print(f"Overview: {OVERVIEW_DIRECTORY / 'report.html'}", flush=True)
