"""Download and install everything that `run` needs with the same options, and stop.

After it, the run needs no network, except to reach a model's endpoint or a hosted parsing service.
"""

from argparse import ArgumentParser, Namespace

from parseproof.cli.plan import LOCAL_EXECUTOR_OPTIONS, compute_schedule
from parseproof.cli.run_options import add_run_options, parse_run_options, remove_targets
from parseproof.cli.workflow import execute_workflow
from parseproof.planning.installation import find_environment_python


def add_arguments(parser: ArgumentParser) -> None:
    add_run_options(parser)


def main(arguments: Namespace) -> int:
    options = parse_run_options(arguments)
    schedule = compute_schedule(options)  # the jobs that `run` would execute
    workflow_invocations = []
    # Download jobs, which have the environment `download`, run first so that access errors are reported early.
    if downloads := [job.outputs[0] for job in schedule.jobs if job.environment == "download"]:
        workflow_invocations.append([*downloads, *remove_targets(options.snakemake_arguments)])
    are_environments_built = all(find_environment_python(name, schedule) for name in schedule.environments)
    if not are_environments_built:
        workflow_invocations.append([*options.snakemake_arguments, "--conda-create-envs-only"])
    for snakemake_arguments in workflow_invocations:
        if status := execute_workflow(
            [*snakemake_arguments, *LOCAL_EXECUTOR_OPTIONS], options.overrides
        ).report_errors():
            return status
    if not {"-n", "--dry-run", "--dryrun"} & set(options.snakemake_arguments):
        print("Everything is downloaded and installed. Use the same directory and options for `parseproof run`.")
    return 0
