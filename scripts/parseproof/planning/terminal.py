"""Print scores and errors when Snakemake is run directly, without the `parseproof` command, and format durations."""

import atexit
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from parseproof.errors import UserError

_START_TIME = time.time()
_ERROR_RECORD_PREFIX = re.compile(r"^\S+ \S+ ERROR ", re.MULTILINE)  # the date, time and level of a log record
# An environment variable that the `parseproof` command sets, because it prints the scores and errors itself.
LAUNCHED_BY_CLI_VARIABLE = "PARSEPROOF_LAUNCHED"


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with the message of a `UserError`, for which Snakemake would print a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(f"error: {error}")


def print_scores_at_exit(directories: list[Path]) -> None:
    """Print the scores in `directories` after Snakemake's own log. A directory without a summary is skipped."""
    if score_directories := [directory for directory in directories if (directory / "summary.json").exists()]:
        with suppress(ImportError):  # a Snakemake that was installed without parseproof
            from parseproof.analysis.terminal import format_score_tables

            atexit.register(print, format_score_tables(score_directories))


def print_errors_at_exit() -> None:
    """Print the failed steps' errors after Snakemake's own log."""
    logs = [log for log in sorted(Path("logs").rglob("*.log")) if log.stat().st_mtime >= _START_TIME]
    errors = (read_logged_error(log) for log in logs if ".server" not in log.suffixes)  # not a model server's log
    if messages := dict.fromkeys(f"error: {message}" for message in errors if message):
        atexit.register(print, "", *messages, sep="\n", file=sys.stderr)


def read_logged_error(log: Path) -> str | None:
    """Return the last error in a step's `log`, if there is one."""
    with suppress(OSError):
        _, *errors = _ERROR_RECORD_PREFIX.split(log.read_text(errors="replace"))
        return errors[-1].strip() if errors else None
    return None


def format_duration(seconds: float) -> str:
    """Format `seconds` in seconds below 100 s, in minutes below 100 min, and otherwise in hours."""
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
