"""Show what `run` would download, build, send and cost with the same options, and check that it can start.

No page is sent, and no result changes. The exit status is 1 if a check fails.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from parseproof.cli.run_options import RunOptions, add_run_options, parse_run_options, remove_targets
from parseproof.cli.workflow import execute_workflow
from parseproof.errors import UserError
from parseproof.planning.estimates import Estimator, count_lines
from parseproof.planning.report import build_report, format_report
from parseproof.planning.schedule import SCHEDULE_FILE_VARIABLE, Schedule

LOCAL_EXECUTOR_OPTIONS = ["--executor", "local"]  # overrides a cluster profile


def add_arguments(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, in which null means unknown")


def main(arguments: Namespace) -> int:
    options = parse_run_options(arguments)
    schedule = compute_schedule(options)
    estimator = Estimator(options.plan, options.targets, schedule)
    runs = estimator.list_runs()  # the modes of each (dataset, model) pair
    page_counts = {dataset: estimator.get_page_count(dataset) for dataset, _ in runs}
    page_counts |= _count_local_pages(options, [dataset for dataset, count in page_counts.items() if count is None])
    estimates = [
        estimator.estimate_run(dataset, model, modes, page_counts[dataset]) for (dataset, model), modes in runs.items()
    ]
    report = build_report(options.plan, schedule, estimates)
    print(msgspec.json.format(msgspec.json.encode(report)).decode() if arguments.json else format_report(report))
    if arguments.generated_revision:  # --endpoint was given without --revision, so the cache keys are new
        print(
            "Without --revision, no cached response is reused. To reuse those of a previous run, add its --revision.",
            file=sys.stderr,
        )
    return int(report.has_failed_check)


def compute_schedule(options: RunOptions) -> Schedule:
    """Return the jobs that `run` would execute with `options`, from a dry run."""
    with TemporaryDirectory() as directory:
        schedule_file = Path(directory, "schedule.json")
        os.environ[SCHEDULE_FILE_VARIABLE] = str(schedule_file)
        try:
            result = execute_workflow([*options.snakemake_arguments, "--dry-run"], options.overrides)
        finally:
            del os.environ[SCHEDULE_FILE_VARIABLE]
        if result.status:
            raise UserError("\n".join(result.errors) or "The dry run failed. `parseproof run -n` shows its log.")
        # The file is absent if no job must run.
        return Schedule.from_file(schedule_file) if schedule_file.exists() else Schedule(jobs=[], environments=[])


def _count_local_pages(options: RunOptions, datasets: list[str]) -> dict[str, int]:
    """Count the pages of those `datasets` that need no download: a local `path`, or the generated `sample` pages.

    The workflow builds each one's catalog, which has a line per page, in a temporary directory.
    """
    catalogs = {
        dataset: f"resources/catalogs/{dataset}.jsonl"
        for dataset in datasets
        if any(options.plan.get_benchmark(dataset).get(key) for key in ("path", "sample"))
    }
    if not catalogs:
        return {}
    with TemporaryDirectory() as directory:
        arguments = [*catalogs.values(), *remove_targets(options.snakemake_arguments), *LOCAL_EXECUTOR_OPTIONS]
        result = execute_workflow(arguments, options.overrides, Path(directory))
        if result.status:
            raise UserError("\n".join(result.errors) or "Could not list the benchmark's pages.")
        return {
            dataset: count_lines(Path(directory, path))
            for dataset, path in catalogs.items()
            if result.has_attempted_targets  # False if an option such as --dry-run prevented the build
        }
