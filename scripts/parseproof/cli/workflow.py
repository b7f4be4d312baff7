"""Run the packaged workflow in a Snakemake subprocess, and report its progress and errors."""

import json
import os
import signal
import subprocess
import sys
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from parseproof.cli.config_options import split_config_options
from parseproof.cli.terminal import EVENT_FILE, STDERR_FILE, MonitoredJob, WorkflowMonitor
from parseproof.errors import escape_multiline_text
from parseproof.execution.events import EVENT_DIRECTORY_VARIABLE
from parseproof.planning.command_wrappers import build_conda_variables
from parseproof.planning.config import Config, load_config
from parseproof.planning.file_locks import EXIT_LOCKED, NO_WAIT_VARIABLE
from parseproof.planning.terminal import LAUNCHED_BY_CLI_VARIABLE
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.serving.endpoint_urls import split_endpoint_urls
from parseproof.storage import open_atomic
from parseproof.storage.hashes import hash_value

_LAUNCHER = Path(__file__).with_name("launcher.py")  # the script that runs Snakemake in the subprocess
_POLL_INTERVAL_SECONDS = 0.2
# With these options, Snakemake can start jobs and succeed without building its targets.
_PARTIAL_RUN_OPTIONS = ("--until", "-U", "--omit-from", "-O", "--touch", "-t", "--allowed-rules", "--immediate-submit")


class TargetsNotBuiltError(Exception):
    """Snakemake succeeded without building its targets, as in a dry run. A previous result must not be shown."""


@dataclass(frozen=True)
class WorkflowResult:
    status: int  # Snakemake's exit status
    has_attempted_targets: bool  # False in a dry run, or with an option such as --unlock or --until
    failed_jobs: list[MonitoredJob]
    errors: list[str]

    def report_errors(self) -> int:
        """Print the errors, and return Snakemake's exit status."""
        for error in self.errors:
            print(f"error: {escape_multiline_text(error)}", file=sys.stderr)
        return self.status


def run_workflow(
    arguments: list[str],
    working_directory: Path | None = None,
    config: Config | None = None,
    workflow_directory: Path = WORKFLOW_DIRECTORY,
) -> int:
    """Build the targets in `arguments`, and return Snakemake's exit status.

    Raises `TargetsNotBuiltError` if Snakemake succeeds without building them. Relative paths in `arguments` and
    `config` start from the current directory, not from `working_directory`.
    """
    overrides, arguments = split_config_options(arguments, config or {})
    result = execute_workflow(arguments, overrides, working_directory, workflow_directory)
    if not (result.status or result.has_attempted_targets):
        raise TargetsNotBuiltError
    return result.report_errors()


def execute_workflow(
    arguments: list[str],
    overrides: Config,
    working_directory: Path | None = None,
    workflow_directory: Path = WORKFLOW_DIRECTORY,
    wait: bool = True,
) -> WorkflowResult:
    """Run Snakemake with `arguments`, which must contain no config options: those go in `overrides`.

    `workflow_directory` differs from the default only for an archived workflow, which `parseproof restore` runs.
    `--verbose` shows Snakemake's job log, not its debug output. If another command has locked a job's files, wait
    for it, or with `wait=False` return the status `EXIT_LOCKED`.
    """
    verbose, arguments = "--verbose" in arguments, [argument for argument in arguments if argument != "--verbose"]
    if working_directory:
        overrides = {"paths_from": str(Path.cwd())} | overrides  # the base of the config's relative paths
    load_config(overrides)  # report config errors before Snakemake starts
    # Endpoint URLs can contain secrets, so they move from the config file to environment variables.
    overrides, variables = (
        split_endpoint_urls(overrides) if workflow_directory == WORKFLOW_DIRECTORY else (overrides, {})
    )

    # A file, since Snakemake reads nested values of --config as text. Cluster jobs read it too.
    config_file = (working_directory or Path()) / ".snakemake" / "parseproof" / f"{hash_value(overrides)[:16]}.json"
    with open_atomic(config_file) as file:
        os.fchmod(file.fileno(), 0o600)  # for an archived workflow it contains endpoint URLs
        file.write(json.dumps(overrides, indent=1).encode())
    command = ["--snakefile", str(workflow_directory / "Snakefile")]
    command += ["--configfile", str(config_file.absolute()), "--directory", str(working_directory or Path())]
    command += ["--workflow-profile", str(workflow_directory / "profiles" / "default"), "--cores", "all"]
    command += ["--nolock", *arguments]  # planning/file_locks.py locks the files instead

    # An archived workflow also needs this version's `conda` wrapper script, which builds the environments.
    variables |= build_conda_variables() | {LAUNCHED_BY_CLI_VARIABLE: "1", NO_WAIT_VARIABLE: "" if wait else "1"}
    while True:
        with TemporaryDirectory(dir=config_file.parent.absolute(), ignore_cleanup_errors=True) as event_directory:
            monitor = WorkflowMonitor(Path(event_directory), working_directory or Path(), verbose)
            status = _run_snakemake(
                command, variables | ({} if verbose else {EVENT_DIRECTORY_VARIABLE: event_directory}), monitor
            )
        if not (wait and status == EXIT_LOCKED):
            break
    has_attempted_targets = monitor.has_started_execution and not any(
        argument.partition("=")[0] in _PARTIAL_RUN_OPTIONS for argument in arguments
    )
    return WorkflowResult(status, has_attempted_targets, monitor.failed_jobs, monitor.format_errors() if status else [])


def _run_snakemake(arguments: list[str], variables: dict[str, str], monitor: WorkflowMonitor) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Snakemake stops when `parent_fd` closes, which also happens if this process is killed.
    child_fd, parent_fd = os.pipe()
    command = [sys.executable, "-P", str(_LAUNCHER), str(child_fd), str(monitor.event_directory / EVENT_FILE)]
    command += ["verbose" if monitor.verbose else "quiet", *arguments]
    # Environments are installed without bytecode, so Python must be allowed to cache it.
    environment = os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""}
    with nullcontext() if monitor.verbose else (monitor.event_directory / STDERR_FILE).open("ab") as stderr:
        process = subprocess.Popen(command, env=environment, stderr=stderr, pass_fds=[child_fd])
    os.close(child_fd)
    try:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_INTERVAL_SECONDS)
            monitor.poll()
    finally:
        os.close(parent_fd)
        status = process.wait()
        monitor.close()
    return status
