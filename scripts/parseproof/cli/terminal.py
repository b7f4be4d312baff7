"""Show a running workflow's progress, warnings and errors, in place of Snakemake's own log."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from parseproof.analysis.formatting import format_measurement
from parseproof.errors import escape_control_characters, escape_multiline_text
from parseproof.execution.events import get_event_file
from parseproof.execution.spending import CostJournal, read_budget
from parseproof.planning.config import SMOKE_SUFFIX
from parseproof.planning.file_locks import WAITING_MESSAGE_PREFIX
from parseproof.planning.terminal import format_duration, read_logged_error

_INITIAL_STATUS_INTERVAL_SECONDS, _MAX_STATUS_INTERVAL_SECONDS = 30, 600  # if stderr is not a terminal
EVENT_FILE, STDERR_FILE = "events.jsonl", "stderr.txt"
_MAX_WARNING_COUNT = 5  # further warnings are only logged
_MIN_REPORTED_STAGE_SECONDS = 2
_MAX_ERROR_LINES = 6
_MAX_ERROR_COUNT = 5
_MAX_HIDDEN_LINE_COUNT = 100  # of Snakemake's stderr, retained to explain a failure


class _FileTail:
    """Reads a file incrementally while another process appends to it."""

    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0

    def read_lines(self) -> list[str]:
        """Return the complete lines that were appended since the last call."""
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                data, newline, _ = file.read().rpartition(b"\n")
        except OSError:
            return []
        self._offset += len(data + newline)
        return data.decode(errors="replace").split("\n") if newline else []

    def read_rows(self) -> Iterator[dict[str, Any]]:
        for line in self.read_lines():
            with suppress(ValueError):
                yield json.loads(line)


class _StageProgress(NamedTuple):
    """A job's progress through one stage, such as rendering. The field names are those of its progress events."""

    done: int  # pages finished
    total: int | None  # pages in all
    seconds: float  # elapsed time
    left: float | None  # estimated seconds remaining


@dataclass
class MonitoredJob:
    """A Snakemake job, with the progress that it has reported in the file `events`. Messages call a job a step."""

    rule: str
    wildcards: dict[str, str]
    log: Path | None
    events: _FileTail
    stages: dict[str, _StageProgress] = field(default_factory=dict)
    activity: str = ""  # the progress of the current request, if the job's server reports it
    state: str = "running"  # then "finished" or "failed"

    @property
    def label(self) -> str:
        """The text "<model> on <dataset>", or whichever of the two the job has."""
        names = (self.wildcards.get("model"), self.wildcards.get("dataset") or self.wildcards.get("benchmark"))
        return " on ".join(filter(None, names))

    def is_upstream_of(self, score: Path) -> bool:
        """Return whether `score`, as `results/<dataset>/<model>/<mode>/score`, may depend on this job."""
        dataset, model, mode = score.parts[-4:-1]
        score_wildcards = {
            "dataset": dataset,
            "benchmark": dataset.removesuffix(SMOKE_SUFFIX),  # a dataset is a benchmark, or its smoke test subset
            "model": model,
            "mode": mode,
        }
        common_keys = score_wildcards.keys() & self.wildcards.keys()
        return bool(common_keys) and all(self.wildcards[key] == score_wildcards[key] for key in common_keys)


def _format_stage(stage: str, jobs: list[MonitoredJob], has_ended: bool = False) -> str:
    """Format the progress of `jobs`, as in "Reading (<model> on <dataset>): 120 of 1,403 pages, 12 min left"."""
    progresses = [job.stages[stage] for job in jobs]
    labels = {job.label for job in jobs}
    label = labels.pop() if len(labels) == 1 else f"{len(jobs)} jobs"
    line = f"{stage} ({label}): " if label else f"{stage}: "
    if has_ended:
        page_count = sum(progress.total or progress.done for progress in progresses)
        max_duration = format_duration(max(progress.seconds for progress in progresses))
        return f"{line}{page_count:,} pages in {max_duration}{' or less per job' * (len(jobs) > 1)}"
    line += f"{sum(progress.done for progress in progresses):,}"
    if all(progress.total is not None for progress in progresses):
        line += f" of {sum(progress.total or 0 for progress in progresses):,}"
    remaining_seconds = max((progress.left for progress in progresses if progress.left), default=None)
    line += f" pages, {format_duration(remaining_seconds)} left" if remaining_seconds else " pages"
    return f"{line}; {jobs[0].activity}" if len(jobs) == 1 and jobs[0].activity else line


class _Screen:
    """Writes permanent lines to stderr, with status lines below them that are redrawn.

    If stderr is not a terminal, the status is appended instead, at doubling intervals.
    """

    def __init__(self) -> None:
        self.is_terminal = sys.stderr.isatty()
        self._status_lines: list[str] = []
        self._interval_seconds, self._last_status_time = _INITIAL_STATUS_INTERVAL_SECONDS, time.monotonic()

    def print_line(self, text: str) -> None:
        self.clear()
        self._write(f"{escape_multiline_text(text)}\n")

    def show_status(self, lines: list[str]) -> None:
        if self.is_terminal:
            width, height = shutil.get_terminal_size()
            lines = [escape_control_characters(line)[: width - 1] for line in lines[: height // 2]]
            if lines != self._status_lines:
                self.clear()
                self._write("".join(f"{line}\n" for line in lines))
                self._status_lines = lines
        elif lines and time.monotonic() - self._last_status_time > self._interval_seconds:
            self._interval_seconds, self._last_status_time = (
                min(2 * self._interval_seconds, _MAX_STATUS_INTERVAL_SECONDS),
                time.monotonic(),
            )
            self.print_line("\n".join(lines))

    def clear(self) -> None:
        if self._status_lines:
            self._write(f"\r\x1b[{len(self._status_lines)}A\x1b[J")  # move the cursor up, and erase below it
            self._status_lines = []

    def _write(self, text: str) -> None:
        with suppress(OSError):  # a closed stderr must not stop the jobs
            sys.stderr.write(text)
            sys.stderr.flush()


class WorkflowMonitor:
    """Tracks a workflow through the files in `event_directory`: Snakemake's events and stderr, and job events."""

    def __init__(self, event_directory: Path, working_directory: Path, verbose: bool) -> None:
        self.event_directory, self.working_directory, self.verbose = event_directory, working_directory, verbose
        self.has_started_execution = False  # False in a dry run, or with an option such as --unlock
        self.jobs: dict[int, MonitoredJob] = {}
        self._screen = _Screen()
        self._events, self._stderr = _FileTail(event_directory / EVENT_FILE), _FileTail(event_directory / STDERR_FILE)
        self._job_counts: dict[str, int] = {}  # planned jobs, by rule and under "total"
        self._hidden_stderr_lines: list[str] = []
        self._errors: list[str] = []
        self._printed_messages: set[str] = set()
        self._warning_count = 0
        self._budget = read_budget()
        self._cost_journal = CostJournal(Path(self._budget.cost_journal_directory))

    @property
    def failed_jobs(self) -> list[MonitoredJob]:
        return [job for job in self.jobs.values() if job.state == "failed"]

    def poll(self) -> None:
        """Read the new events and stderr lines, and update the display."""
        stderr_lines = self._stderr.read_lines()  # read first: the events decide whether these lines are shown
        for event in self._events.read_rows():
            self._handle_event(event)
        if not self.has_started_execution:
            for line in stderr_lines:
                self._screen.print_line(line)
        elif not self.verbose:
            self._hidden_stderr_lines = [*self._hidden_stderr_lines, *stderr_lines][-_MAX_HIDDEN_LINE_COUNT:]
            running_jobs = [job for job in self.jobs.values() if job.state == "running"]
            for job in running_jobs:
                self._read_job_events(job)
            self._screen.show_status(self._add_spending(self._format_status(running_jobs)))

    def close(self) -> None:
        self.poll()
        self._screen.clear()

    def format_errors(self) -> list[str]:
        """Return the errors of a failed workflow, except those that were already printed."""
        if explanations := [text for error in self._errors if (text := _explain_snakemake_error(error))]:
            return explanations
        if self.failed_jobs:
            return _format_job_errors(
                self.failed_jobs,
                include_labels=len({job.wildcards.get("model") for job in self.jobs.values()} - {None}) > 1,
            )
        if self.verbose or not self.has_started_execution:
            return []
        return [_extract_final_error("\n".join(self._hidden_stderr_lines), self._errors)]

    def _handle_event(self, event: dict[str, Any]) -> None:
        match event["event"]:  # the type of a Snakemake log record, or None for a plain message
            case "workflow_started":
                self.has_started_execution = not event["dry_run"]
            case "error" if event["exception"]:
                self._errors.append(event["message"])
            case "run_info":
                self._job_counts = event["stats"] or {}
            case "job_info":
                log = next(iter(event["log"]), "")
                path = Path(os.path.relpath(self.working_directory / log)) if log else None
                job_events = _FileTail(get_event_file(self.event_directory, log))
                self.jobs[event["jobid"]] = MonitoredJob(event["rule_name"], event["wildcards"], path, job_events)
            case "job_error" if job := self.jobs.get(event["jobid"]):
                self._read_job_events(job)
                job.state = "failed"
                self._print_rule_summary(job.rule)
            case "job_finished" if job := self.jobs.get(event["job_id"]):
                self._read_job_events(job)
                job.state = "finished"
                self._print_rule_summary(job.rule)
            case None if event["message"].startswith("Creating conda environment"):
                self._print_once("Building the conda environments. Later runs reuse them.")
            case None if event["message"].startswith(WAITING_MESSAGE_PREFIX):  # another command holds a lock
                self._print_once(event["message"])
            case None if event["message"].startswith("Nothing to be done"):
                self._print_once("Nothing to be done: all outputs are up to date.")

    def _read_job_events(self, job: MonitoredJob) -> None:
        for event in job.events.read_rows():
            if "stage" in event:
                stage = event.pop("stage")
                job.stages[stage] = _StageProgress(**event)
            elif "activity" in event:
                job.activity = event["activity"]
            elif (warning := f"warning: {event['warning']}") not in self._printed_messages:
                self._warning_count += 1
                overflow_message = "warning: Further warnings are in the steps' logs."
                self._print_once(warning if self._warning_count <= _MAX_WARNING_COUNT else overflow_message)

    def _print_rule_summary(self, rule: str) -> None:
        """After the last job of `rule` has ended, print the duration of each stage that was not trivially short."""
        ended_jobs = [job for job in self.jobs.values() if job.rule == rule and job.state != "running"]
        if len(ended_jobs) >= self._job_counts.get(rule, 0):
            for stage, jobs in _group_by_stage([job for job in ended_jobs if job.state == "finished"]).items():
                if sum(job.stages[stage].seconds for job in jobs) >= _MIN_REPORTED_STAGE_SECONDS:
                    self._print_once(_format_stage(stage, jobs, has_ended=True))

    def _format_status(self, running_jobs: list[MonitoredJob]) -> list[str]:
        if self._screen.is_terminal:
            lines = [_format_stage(list(job.stages)[-1], [job]) for job in running_jobs if job.stages]
        elif lines := [_format_stage(stage, jobs) for stage, jobs in _group_by_stage(running_jobs).items()]:
            return lines
        finished_count = sum(job.state == "finished" for job in self.jobs.values())
        rule_names = ", ".join(dict.fromkeys(job.rule.replace("_", " ") for job in running_jobs))
        return (
            [*lines, f"{finished_count} of {self._job_counts.get('total')} steps done; now: {rule_names}"]
            if running_jobs
            else []
        )

    def _add_spending(self, status_lines: list[str]) -> list[str]:
        """Return `status_lines` with the amount spent so far, if any."""
        if self._budget.billing:
            self._cost_journal.refresh()
        if not (status_lines and self._cost_journal.dollars):
            return status_lines
        limit = f" of {format_measurement(self._budget.max_dollars, '$')}" if self._budget.max_dollars else ""
        # On the first line, because a small terminal shows only the first ones.
        return [
            f"{format_measurement(self._cost_journal.dollars, '$')}{limit} spent; {status_lines[0]}",
            *status_lines[1:],
        ]

    def _print_once(self, text: str) -> None:
        if self.has_started_execution and not self.verbose and text not in self._printed_messages:
            self._printed_messages.add(text)
            self._screen.print_line(text)


def _group_by_stage(jobs: list[MonitoredJob]) -> dict[str, list[MonitoredJob]]:
    stages: dict[str, list[MonitoredJob]] = {}
    for job in jobs:
        for stage in job.stages:
            stages.setdefault(stage, []).append(job)
    return stages


def _format_job_errors(jobs: list[MonitoredJob], include_labels: bool) -> list[str]:
    """Return one error for each distinct message that the failed `jobs` logged."""
    jobs_by_message: dict[str, list[MonitoredJob]] = {}
    for job in jobs:
        fallback = (
            f"The step {job.rule} ended without a message. It may have been killed, or run out of memory or time."
        )
        jobs_by_message.setdefault((job.log and read_logged_error(job.log)) or fallback, []).append(job)
    errors = []
    for message, group in list(jobs_by_message.items())[:_MAX_ERROR_COUNT]:
        labels = ", ".join(dict.fromkeys(filter(None, (job.label for job in group)))) if include_labels else ""
        errors.append(_truncate_message(f"{labels}: {message}" if labels else message, f"in {group[0].log}"))
    if len(jobs_by_message) > _MAX_ERROR_COUNT:
        errors.append(f"{len(jobs_by_message) - _MAX_ERROR_COUNT} more steps failed. Their logs are under logs/.")
    return errors


def _truncate_message(message: str, location: str) -> str:
    """Keep the first lines of `message`, which give the cause, and the last, which gives the fix.

    `location` says where the omitted lines are shown, such as "with --verbose".
    """
    lines = [line for line in message.splitlines() if line.strip()]
    if len(lines) > _MAX_ERROR_LINES:
        lines[_MAX_ERROR_LINES - 2 : -1] = [f"    ({len(lines) - _MAX_ERROR_LINES + 1} more lines {location})"]
    return "\n".join(lines)


def _explain_snakemake_error(message: str) -> str | None:
    """Return a clearer message if Snakemake's error `message` was caused by a mistyped target."""
    if match := re.search(r"No rule to produce (.*) \(if you", message):
        return (
            f"`{match[1]}` is not a target. `run` accepts all, results/<mode>/score or "
            "results/<benchmark>/<model>/<mode>/score. `convert` takes its paths before its options."
        )
    return None


def _extract_final_error(text: str, logged_errors: Sequence[str] = ()) -> str:
    """Return parseproof's `error:` message in `text`, or else the last lines of `text` and `logged_errors`."""
    if match := re.search(r"^error: (.*)", text, re.MULTILINE | re.DOTALL):
        return _truncate_message(match[1], "with --verbose")
    lines = [line for line in "\n".join([text, *logged_errors]).splitlines() if line.strip()]
    return "\n".join(["Snakemake stopped. --verbose shows its full log, which ends:", *lines[1 - _MAX_ERROR_LINES :]])
