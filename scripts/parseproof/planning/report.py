"""Build and format the report of `parseproof plan`: downloads, environments, estimates and checks."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from parseproof.errors import escape_control_characters
from parseproof.planning.checks import Check, run_machine_checks
from parseproof.planning.estimates import RunEstimate
from parseproof.planning.installation import (
    DiskUsage,
    MissingEnvironment,
    check_parser_programs,
    check_scorer_programs,
    compute_disk_usage,
    find_existing_directory,
    list_missing_environments,
)
from parseproof.planning.plan import Plan
from parseproof.planning.schedule import Schedule
from parseproof.planning.service_checks import Download, check_servers, inspect_downloads
from parseproof.planning.terminal import format_duration

_LABEL_WIDTH = 14
_COMMIT_HASH_LENGTH = 40
_STATUS_LABELS = {"passed": "ok", "failed": "FAILED", "unknown": "unknown"}


class PlannedDownload(Struct):
    repo: str
    revision: str
    bytes: int | None
    uncached_bytes: int | None  # the part that is not in the Hugging Face Hub's local cache


class PlanReport(Struct, kw_only=True):
    job_count: int
    slurm_job_count: int
    downloads: list[PlannedDownload]
    environments: list[MissingEnvironment]  # the conda environments to build
    disks: list[DiskUsage]  # one per file system
    runs: list[RunEstimate]  # one per model and benchmark
    checks: list[Check]

    @property
    def has_failed_check(self) -> bool:
        return any(check.status == "failed" for check in self.checks)


def build_report(plan: Plan, schedule: Schedule, runs: list[RunEstimate]) -> PlanReport:
    """Run the checks, and build the report. `plan` wraps the config, and `schedule` has the jobs of a dry run."""
    downloads, environments = inspect_downloads(plan, schedule), list_missing_environments(plan, schedule)
    environments_directory = Path(schedule.environments_directory or ".")
    disks = compute_disk_usage(
        [
            *(("environments", environments_directory, environment.bytes) for environment in environments),
            *(location for download in downloads for location in _list_download_locations(download)),
            ("working directory", Path(), 0),
        ]
    )
    return PlanReport(
        job_count=sum(bool(job.outputs) for job in schedule.jobs),  # excludes target rules such as `all`
        slurm_job_count=sum(job.slurm_resources is not None for job in schedule.jobs),
        downloads=[
            PlannedDownload(
                download.repo,
                download.revision,
                download.size and download.size.total_bytes,
                download.size and download.size.uncached_bytes,
            )
            for download in downloads
        ],
        environments=environments,
        disks=disks,
        runs=runs,
        checks=[
            *run_machine_checks(plan, schedule),
            *check_servers(plan, schedule),
            *check_parser_programs(plan, schedule),
            *check_scorer_programs(plan, schedule),
            *(download.access for download in downloads),
            *map(_check_disk, disks),
        ],
    )


def _list_download_locations(download: Download) -> Iterator[tuple[str, Path, int | None]]:
    """Yield a description, a directory and a size in bytes for each copy of `download` that needs disk space."""
    if not (size := download.size):
        yield "downloads", Path(), None
        return
    yield "Hub cache", size.cache_directory, size.uncached_bytes
    # The working directory needs a second copy if it is on another file system, which rules out hard links.
    if find_existing_directory(size.cache_directory).stat().st_dev != Path().stat().st_dev:
        yield "downloads", Path(), size.total_bytes


def _check_disk(disk: DiskUsage) -> Check:
    needed_size = f"about {_format_size(disk.needed_bytes)}{' plus unknown sizes' * disk.has_unknown_sizes}"
    message = f"{needed_size} needed, {_format_size(disk.free_bytes)} free ({', '.join(disk.contents)})"
    if disk.needed_bytes > disk.free_bytes:
        advice = "Free some space, or choose another file system with --conda-prefix or HF_HOME."
        return Check("Disk", "failed", f"{message}. {advice}", is_fatal=False)
    return Check("Disk", "unknown" if disk.has_unknown_sizes else "passed", message, is_fatal=False)


def format_report(report: PlanReport) -> str:
    slurm_note = f", {report.slurm_job_count} of them on Slurm" if report.slurm_job_count else ""
    rows = [("Jobs", f"{report.job_count}{slurm_note}")]
    rows += [("Download", _format_download(download)) for download in report.downloads] or [("Downloads", "none")]
    environments = [
        f"{environment.name} ({'size unknown' if environment.bytes is None else _format_size(environment.bytes)})"
        for environment in report.environments
    ]
    rows.append(("Environments", f"to build: {', '.join(environments)}" if environments else "none to build"))
    lines = [label.ljust(_LABEL_WIDTH) + text for label, text in rows]
    for run in report.runs:
        lines += ["", f"{run.model} on {run.benchmark} ({', '.join(run.modes)})"]
        lines += [f"  {label}".ljust(_LABEL_WIDTH) + text for label, text in _format_run(run)]
    lines += ["", "Checks"]
    lines += dict.fromkeys(
        f"  {_STATUS_LABELS[check.status]}".ljust(_LABEL_WIDTH) + f"{check.name}: {' '.join(check.message.split())}"
        for check in report.checks
    )
    return "\n".join(map(escape_control_characters, lines))


def _format_download(download: PlannedDownload) -> str:
    revision = download.revision[:8] if len(download.revision) == _COMMIT_HASH_LENGTH else download.revision
    if download.bytes is None or download.uncached_bytes is None:
        return f"{download.repo} at {revision}: size unknown"
    cached_bytes = download.bytes - download.uncached_bytes
    cache_note = f", of which {_format_size(cached_bytes)} is in the Hub cache" if cached_bytes else ""
    return f"{download.repo} at {revision}: {_format_size(download.bytes)}{cache_note}"


def _format_run(run: RunEstimate) -> list[tuple[str, str]]:
    cached_count = _format_count(run.cached_responses)
    if run.max_cached_responses is not None:
        cached_count = f"at most {run.max_cached_responses:,}; the exact count needs the page images"
    requests = "at least " * run.is_request_count_minimum + _format_count(run.requests_to_send)
    page_count_note = f" for {run.estimated_pages:,} pages" if run.estimated_pages else ""
    dollars = (
        "unknown" if run.dollars is None else f"${run.dollars:,.{4 if 0 < run.dollars < 0.1 else 2}f}{page_count_note}"
    )
    if run.seconds is None:
        duration = "unknown"
    else:
        duration = (
            f"about {format_duration(run.seconds)} of inference{page_count_note}" if run.seconds else "no inference"
        )
    return [
        ("Pages", _format_count(run.pages)),
        ("Cached", f"responses: {cached_count}"),
        ("Requests", f"to send: {requests}"),
        ("Cost", f"{dollars} ({run.cost_basis})"),
        ("Time", f"{duration} ({run.time_basis})"),
    ]


def _format_count(count: int | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _format_size(byte_count: int) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if byte_count >= scale:
            return f"{byte_count / scale:.{int(byte_count < 100 * scale)}f} {unit}"
    return f"{byte_count} B"
