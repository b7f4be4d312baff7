"""Usage: python launcher.py PARENT_DEATH_FD EVENT_FILE verbose|quiet [SNAKEMAKE_ARGUMENT ...]

Runs Snakemake, and interrupts it when the pipe PARENT_DEATH_FD closes. Log events are appended to EVENT_FILE as JSON
Lines; with `quiet`, they replace Snakemake's own job log. This file must not import `parseproof`, because the
workflow of an archived run, which `parseproof restore` runs, has its own version of that package.
"""

import io
import json
import logging
import os
import re
import signal
import sys
import threading
import time
import warnings
from contextlib import redirect_stderr, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import psutil

_POLL_INTERVAL_SECONDS = 0.2
_SUPPRESSED_PREFIXES = ("Assuming unrestricted", "Building DAG")  # of Snakemake's start-up messages
# The attributes of Snakemake's log records that are written to EVENT_FILE.
_EVENT_FIELDS = ("event", "exception", "jobid", "job_id", "log", "rule_name", "stats", "wildcards")
_interrupted = threading.Event()


def main() -> None:
    signal.signal(signal.SIGUSR1, _handle_interrupt)
    for signal_number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # an ignored signal, as under `nohup`, stays ignored
            signal.signal(signal_number, _handle_interrupt)

    # Imported after the handlers are installed, so that Ctrl-C during the import prints no traceback.
    from snakemake import cli
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    # Snakemake leaks this coroutine when a resource depends on the size of an input that does not exist yet.
    warnings.filterwarnings("ignore", "coroutine 'InputFiles.* was never awaited")
    parent_death_fd, event_file, verbosity, *snakemake_arguments = sys.argv[1:]
    sys.argv = ["snakemake", *snakemake_arguments]
    threading.Thread(target=_stop_with_parent, args=[int(parent_death_fd)], daemon=True).start()
    LoggerPluginRegistry().register_plugin(
        "parseproof", _create_logger_plugin(Path(event_file), verbose=verbosity == "verbose")
    )
    parser, arguments = _parse_arguments(cli)
    # Snakemake replaces the executor in a dry run, so planning/schedule.py reads the requested one from this variable.
    os.environ["PARSEPROOF_EXECUTOR"] = arguments.executor or ""
    arguments.logger = [*arguments.logger, "parseproof"]
    try:
        sys.exit(0 if cli.args_to_api(arguments, parser) else 1)
    except Exception as error:  # invalid settings, raised before the workflow is read
        sys.exit(f"error: {error}")
    finally:
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # the scheduler leaves one running, which blocks the exit
                thread.cancel()


def _handle_interrupt(*_: object) -> NoReturn:
    _interrupted.set()
    raise KeyboardInterrupt


def _stop_with_parent(parent_death_fd: int) -> None:
    """Interrupt Snakemake and terminate its jobs once `parent_death_fd` closes.

    SIGTERM would not do: Snakemake then lets running jobs finish, which can take hours.
    """
    os.read(parent_death_fd, 1)
    if _interrupted.wait(_POLL_INTERVAL_SECONDS):  # the terminal has already signalled the whole process group
        return
    initial_children, terminated_children = set(psutil.Process().children(recursive=True)), set()
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
    while True:  # Snakemake waits for its jobs, and a new job may start during the interrupt
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if child not in terminated_children and (
                    child in initial_children or "parseproof.execution.step" in child.cmdline()
                ):
                    terminated_children.add(child)
                    child.terminate()
        time.sleep(_POLL_INTERVAL_SECONDS)


def _parse_arguments(cli: ModuleType) -> tuple[Any, Any]:
    """Parse Snakemake's arguments. On an error, exit with its message and without the long usage text."""
    with redirect_stderr(io.StringIO()) as captured_stderr:
        try:
            return cli.parse_args(None)  # type: ignore[no-any-return]
        except SystemExit as exit_request:
            if not exit_request.code:
                raise
            message = re.split("[Ee]rror: ", captured_stderr.getvalue())[-1].strip().removesuffix(".")
        except Exception as error:
            message = str(error)
    sys.exit(
        f"error: {message}. See the command's --help, and Snakemake's. To set a config key, use `--config limit=2`."
    )


def _create_logger_plugin(event_file: Path, verbose: bool) -> ModuleType:
    """Return a Snakemake logger plugin that appends each log record to `event_file`."""
    from snakemake_interface_logger_plugins.base import LogHandlerBase

    is_planning = "PARSEPROOF_SCHEDULE_FILE" in os.environ  # the dry run of `plan` or `prepare` shows only errors

    class LogHandler(LogHandlerBase):
        writes_to_file, has_filter, has_formatter, needs_rulegraph = False, True, True, False
        _has_started = False

        @property
        def writes_to_stream(self) -> bool:
            """Whether this handler replaces Snakemake's console handler."""
            return is_planning or not (verbose or self.common_settings.dryrun)

        def emit(self, record: logging.LogRecord) -> None:
            event = {name: getattr(record, name, None) for name in _EVENT_FIELDS}
            event |= {"message": record.getMessage(), "dry_run": self.common_settings.dryrun}
            with suppress(OSError), event_file.open("a") as file:
                file.write(json.dumps(event, default=str) + "\n")
            self._has_started |= event["event"] == "workflow_started"
            # Messages before the workflow starts are the output of an option such as --lint or --unlock.
            is_before_start = not (self._has_started or record.getMessage().startswith(_SUPPRESSED_PREFIXES))
            if self.writes_to_stream and (record.levelno >= logging.ERROR if is_planning else is_before_start):
                print(event["message"], file=sys.stderr)

    plugin = ModuleType("parseproof")
    vars(plugin)["LogHandler"] = LogHandler
    return plugin


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
