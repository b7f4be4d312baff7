"""Check a run's requirements before any download or environment build. In a dry run, export its job list instead."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.planning.checks import Check, run_machine_checks
from parseproof.planning.plan import Plan
from parseproof.planning.schedule import SCHEDULE_FILE_VARIABLE, Schedule
from parseproof.planning.steps import LINK_COMMAND, STEP_COMMAND, Wildcards
from parseproof.planning.terminal import exit_on_user_error

_DEFAULT_PRIORITY = 0
_DOWNLOAD_STEPS = ("fetch_weights", "fetch_dataset", "fetch_checkout")


def install_preflight(plan: Plan, workflow: Any) -> None:
    """Run the checks once, from the `priority` function of parseproof's rules. Call it after all rules are declared.

    Snakemake calls a priority function once it knows which jobs must run, and before it builds any environment. It
    calls input functions earlier, and `onstart` after the environments are built.
    """
    has_run = False

    def get_priority(wildcards: Wildcards) -> int:
        nonlocal has_run
        if not has_run and workflow.is_main_process and workflow.executor_plugin and not workflow.touch:
            has_run = True
            schedule = Schedule.from_workflow(workflow)
            if not workflow.dryrun:
                with exit_on_user_error():
                    require_checks(plan, schedule)
            elif schedule_file := os.environ.get(SCHEDULE_FILE_VARIABLE):
                schedule.write(Path(schedule_file))
        return _DEFAULT_PRIORITY

    for rule in workflow.rules:
        is_parseproof_rule = rule.shellcmd in (STEP_COMMAND, LINK_COMMAND)
        if is_parseproof_rule and rule.priority == _DEFAULT_PRIORITY:
            rule.priority = get_priority


def require_checks(plan: Plan, schedule: Schedule) -> None:
    """Raise `UserError` if the jobs in `schedule` are certain to fail."""
    _raise_fatal_failure(plan, schedule, run_machine_checks(plan, schedule))
    # An "endpoint" is a running server, and a "command" backend is a server that the user's command launches.
    uses_network = any(job.step_name in _DOWNLOAD_STEPS for job in schedule.jobs) or any(
        plan.get_backend_kind(model) in ("endpoint", "command") for model in schedule.list_inference_models()
    )
    if uses_network:
        with suppress(ImportError):  # skip these checks if Snakemake's environment lacks parseproof's dependencies
            from parseproof.planning.service_checks import check_servers, inspect_downloads

            downloads = inspect_downloads(plan, schedule)
            _raise_fatal_failure(
                plan, schedule, [*check_servers(plan, schedule), *(download.access for download in downloads)]
            )


def _raise_fatal_failure(plan: Plan, schedule: Schedule, checks: Iterable[Check]) -> None:
    """Raise for the first fatal failure in `checks` that is not isolated.

    A failure is isolated if another model or benchmark is unaffected. Then only the affected job fails, when it runs.
    """
    wildcards = [job.wildcards for job in schedule.jobs]
    models = {values["model"] for values in wildcards if "model" in values}
    benchmarks = {plan.get_benchmark_name(values["dataset"]) for values in wildcards if "dataset" in values}
    if len(selected_models := plan.config["selected"]["models"]) > 1:  # including those that are up to date
        models.update(selected_models)
    for check in checks:
        is_isolated = (check.model and models - {check.model}) or (check.benchmark and benchmarks - {check.benchmark})
        if check.status == "failed" and check.is_fatal and not is_isolated:
            raise UserError(check.message)
