"""Stop before Snakemake deletes a file that parseproof did not write.

Snakemake removes a job's outputs, directories included, before it runs the job. It evaluates the job's `params` just
before that, so each rule gets a parameter that does the check. Unlike `onstart`, this also applies under `--no-hooks`
and in an importing workflow, and it sees a file that was added while earlier jobs ran.
"""

import atexit
import sys
from pathlib import Path
from typing import Any

from parseproof.errors import UserError
from parseproof.formats.run_files import find_receipt_path
from parseproof.planning.steps import LINK_COMMAND, STEP_COMMAND, Wildcards
from parseproof.provenance.validation import ReceiptValidator
from parseproof.runs.links import is_result_link
from parseproof.storage.ownership import list_files, require_owned


class OutputGuard:
    """Exits if a pending job's outputs contain a file that no receipt (a finished job's record of its files) lists."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._pending_jobs: dict[str, Any] | None = None  # by the path of the first output

    def check_outputs(self, wildcards: Wildcards, output: Any) -> str:
        """Check all pending jobs before the first starts, and then each job again when it starts.

        This is a `params` function. Its value, an empty string, is unused.
        """
        workflow = self._workflow
        if not workflow.is_main_process or workflow.scheduler is None or workflow.dryrun:
            return ""
        if self._pending_jobs is None:
            # These shell commands identify parseproof's rules, which run a step function or create a symbolic link.
            jobs = [job for job in workflow.dag.needrun_jobs() if job.rule.shellcmd in (STEP_COMMAND, LINK_COMMAND)]
            self._pending_jobs = {str(job.output[0]): job for job in jobs}
            self._check_jobs(jobs)
        if job := self._pending_jobs.pop(str(output[0]), None):
            self._check_jobs([job])
        return ""

    def _check_jobs(self, jobs: list[Any]) -> None:
        validator = ReceiptValidator()
        jobs_by_file = {file: job for job in jobs for output in job.output for file in list_files(Path(output))}
        owned_files = {file for job in set(jobs_by_file.values()) for file in self._find_owned_files(job, validator)}
        try:
            # With None in place of its SHA-256, an owned file is accepted even if it was edited.
            require_owned(jobs_by_file, owned=dict.fromkeys(owned_files), alternative="use another working directory")
        except UserError as error:
            atexit.register(print, f"error: {error}", file=sys.stderr)  # Snakemake discards `sys.exit`'s message
            sys.exit(1)

    def _find_owned_files(self, job: Any, validator: ReceiptValidator) -> set[Path]:
        """Return the outputs of `job` that parseproof wrote, and that Snakemake may therefore delete."""
        outputs = list(map(Path, job.output))
        if job.rule.shellcmd == LINK_COMMAND:  # such a job has no receipt, so links are recognized by their targets
            return set(filter(is_result_link, outputs))
        persistence = self._workflow.persistence
        if self._workflow.async_run(persistence.incomplete(job)):  # a killed job wrote no receipt
            return {file for output in outputs for file in list_files(output)}
        # Another rule's receipt can list the same output. If the receipt was deleted, Snakemake's metadata remains.
        files = {
            Path(output)
            for output in job.output
            if validator.find_receipt(Path(output)) or persistence.metadata(output)
        }
        return files | set(validator.get_outputs(find_receipt_path(dict(job.output.items()))))
