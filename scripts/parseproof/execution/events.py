"""Send a workflow step's progress and warnings to the `parseproof` command that started it, as JSON Lines events."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from parseproof.storage.hashes import hash_value

# Its value is the directory for event files. Files are used so that events also arrive from cluster nodes.
EVENT_DIRECTORY_VARIABLE = "PARSEPROOF_NOTES"
# Its value is the event file of the step that launched a model server. The server appends its progress to that file.
_SERVER_EVENT_FILE_VARIABLE = "PARSEPROOF_SERVER_EVENT_FILE"

_event_file: Path | None = None


def get_event_file(directory: Path, log: str | Path) -> Path:
    """Return the path of the event file for the job whose log file is `log`."""
    return directory / f"{hash_value(str(log))[:16]}.jsonl"


def start_event_log(log: Path, logger: logging.Logger) -> None:
    """If a command is listening, send it this step's progress and the warnings of `logger`.

    `log` is the step's log file, whose path identifies its event file.
    """
    global _event_file
    if directory := os.environ.pop(EVENT_DIRECTORY_VARIABLE, None):
        _event_file = get_event_file(Path(directory), log)
        logger.addHandler(_WarningEventHandler())


def get_event_file_variables() -> dict[str, str]:
    """Return the environment variables that `attach_event_file` needs in a server process."""
    return {_SERVER_EVENT_FILE_VARIABLE: str(_event_file)} if _event_file else {}


def attach_event_file() -> None:
    """In a server process, append events to the event file of the step that launched it, if it has one."""
    global _event_file
    if path := os.environ.get(_SERVER_EVENT_FILE_VARIABLE):
        _event_file = Path(path)


def has_listener() -> bool:
    """Return whether a `parseproof` command receives this process's events."""
    return _event_file is not None


def emit_event(**fields: Any) -> None:
    """Send one event, if a command is listening. `fields` has a `warning`, an `activity`, or a `stage`'s progress."""
    if _event_file:
        with suppress(OSError), _event_file.open("a") as file:
            file.write(json.dumps(fields) + "\n")


class _WarningEventHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            emit_event(warning=record.getMessage())
