"""Make Snakemake rerun each step whose receipt is no longer valid.

A receipt is the JSON file in which a finished job records the hashes of its inputs, outputs and settings.

Snakemake's own triggers miss an edit that preserves a file's mtime, and are lost with `.snakemake/`. It has no API for
a custom trigger, so each rule gets an input function that adds no file and forces the job as `--forcerun` would. This
module and `output_guard` use the internal `Rule` and `DAG` objects, so Snakemake's minor version is pinned.
"""

import atexit
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from parseproof.formats.run_files import find_receipt_path
from parseproof.planning.output_guard import OutputGuard
from parseproof.planning.steps import LINK_COMMAND, STEP_COMMAND, Step, Wildcards
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.links import get_link_target
from parseproof.storage.hashes import hash_file, hash_value

Rule = Any  # snakemake.rules.Rule


def install_receipt_checks(workflow: Any, log_message: Callable[[str], None]) -> None:
    """Add the receipt check and `OutputGuard` to parseproof's rules. Call it after all rules are declared.

    Those rules either run a Python function (`STEP_COMMAND`) or create a symbolic link to a result (`LINK_COMMAND`).
    """
    checker, guard = _RerunChecker(workflow, log_message), OutputGuard(workflow)
    atexit.register(checker.validator.hash_cache.save)
    for rule in workflow.rules:
        if rule.shellcmd in (STEP_COMMAND, LINK_COMMAND) and "out_of_date" not in rule.input.keys():  # noqa: SIM118
            rule.set_input(out_of_date=checker.create_input_function(rule))
            rule.set_params(guard=guard.check_outputs)
            if rule.shellcmd == STEP_COMMAND:
                rule.set_params(config_hash=checker.create_hash_function(rule))


def list_lock_names(workflow: Any, list_resources: Callable[[list[Any]], set[str]]) -> tuple[set[str], set[str]]:
    """Return the names to lock: the inputs of all jobs, and the outputs and resources of the jobs that must run.

    `list_resources` returns the names of the resources that jobs need exclusively, such as GPUs.
    """
    inputs = {str(file) for job in workflow.dag.jobs for file in job.input}
    jobs = list(workflow.dag.needrun_jobs())
    return inputs, {str(file) for job in jobs for file in job.output} | list_resources(jobs)


class _RerunChecker:
    def __init__(self, workflow: Any, log_message: Callable[[str], None]) -> None:
        self.workflow, self._log_message = workflow, log_message
        self.validator = ReceiptValidator(use_cache=True)
        self._checked_outputs: set[str] = set()

    def create_input_function(self, rule: Rule) -> Callable[[Wildcards], list[str]]:
        """Return an input function for `rule` that adds no file, and forces a job that is out of date."""
        find_stale_reason = partial(
            self._find_step_stale_reason if rule.shellcmd == STEP_COMMAND else _find_link_stale_reason, rule
        )

        def force_if_out_of_date(wildcards: Wildcards) -> list[str]:
            outputs = rule.expand_output(dict(wildcards))[0]
            # Check only in the main process, not in a cluster job, and only once: the check calls this function again.
            if self.workflow.is_main_process and outputs[0] not in self._checked_outputs:
                self._checked_outputs.add(outputs[0])
                if reason := find_stale_reason(wildcards, outputs):
                    self._log_message(f"{outputs[0]} is out of date: {reason}.")
                    self.workflow.dag.forcefiles.update(outputs)
            return []

        return force_if_out_of_date

    def create_hash_function(self, rule: Rule) -> Callable[[Wildcards, Any], str]:
        """Return a `params` function for the hash that a job of `rule` stores in its receipt."""
        return lambda wildcards, input: _compute_config_hash(rule, wildcards, input)

    def _find_step_stale_reason(self, rule: Rule, wildcards: Wildcards, outputs: Any) -> str | None:
        """Return why the job is out of date, or None."""
        if not any(map(os.path.exists, outputs)):
            return None  # Snakemake builds missing outputs anyway, if they are needed
        receipt_path = find_receipt_path(dict(outputs.items()))
        receipt, step = self.validator.read_receipt(receipt_path), rule.params.step
        if not (recorded_config_hash := receipt["recipe"]):
            return "its receipt is missing, or is from an older release"
        if recorded_config_hash != _compute_config_hash(rule, wildcards, rule.expand_input(dict(wildcards))[0]):
            return "its settings, code or environment have changed"
        if missing_outputs := [output for output in outputs if not Path(output).exists()]:
            return f"{missing_outputs[0]} is missing"
        return self.validator.validate_step(receipt_path) or self._find_indirect_stale_reason(
            step, wildcards, receipt_path
        )

    def _find_indirect_stale_reason(self, step: Step, wildcards: Wildcards, receipt_path: Path) -> str | None:
        """Return why the job is out of date because of files that are not among its declared inputs, or None."""
        if step.fingerprint:  # the step discovers its own files, and stores their hash in its receipt as `survey`
            recorded_fingerprint = self.validator.read_receipt(receipt_path)["facts"].get("survey")
            is_unchanged = step.fingerprint(wildcards, self.validator) == recorded_fingerprint
            return None if is_unchanged else "the files that it depends on have changed"
        if step.interchangeable_input:
            # The job may have read other files than its current inputs, so validate the jobs that wrote those.
            upstream_receipts = self.validator.find_upstream_receipts(receipt_path)
            # Journal files are the caches of a model's responses.
            deleted_cache_reasons = filter(None, map(self.validator.validate_journal_files, upstream_receipts))
            return self.validator.validate_result(receipt_path) or next(deleted_cache_reasons, None)
        return None


def _compute_config_hash(rule: Rule, wildcards: Wildcards, inputs: Any) -> str:
    """Hash a job's parameters, input paths and environment. File contents are checked separately."""
    step: Step = rule.params.step
    # The `step` parameter contains the step's settings and the digest of its code.
    params = {
        name: value(wildcards) if callable(value) else value
        for name, value in rule.params.items()
        if name not in ("files", "config_hash", "guard") and not (name == "step" and step.run_once)
    }
    files = {name: paths for name, paths in inputs.items() if paths and name != step.interchangeable_input}
    return hash_value([params, files, _hash_environment(rule, wildcards)])


def _hash_environment(rule: Rule, wildcards: Wildcards) -> list[str]:
    """Return the hashes of the rule's environment file, post-deploy script and pin file."""
    environment_spec = rule.expand_conda_env(dict(wildcards))
    if not (environment_spec and environment_spec.is_file):
        return []
    file = Path(environment_spec.file.get_path_or_uri(secret_free=True))
    environment_files = (file.with_suffix(suffix) for suffix in (".yaml", ".post-deploy.sh", ".linux-64.pin.txt"))
    return [hash_file(path) for path in environment_files if path.is_file()]


def _find_link_stale_reason(rule: Rule, wildcards: Wildcards, outputs: Any) -> str | None:
    link = Path(outputs[0])
    with suppress(OSError):  # there is no link
        if link.readlink() != get_link_target(link, rule.params.run):
            return "it links to another run"
    return None
