"""Prevent two commands in one working directory from writing the same file.

Snakemake's own lock is not enough: a command that exits removes the locks of all others, and a killed one leaves its
lock behind. Here each command writes a lock record, `<id>.json`, that lists its inputs and outputs. The record is valid
only while the command holds an OS lock on `<id>.lock`.
"""

import atexit
import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

from parseproof.errors import UserError
from parseproof.planning.terminal import LAUNCHED_BY_CLI_VARIABLE

# Snakemake's exit status after a lock conflict. Its DAG is stale by then, so Snakemake must be restarted.
EXIT_LOCKED = os.EX_TEMPFAIL
NO_WAIT_VARIABLE = "PARSEPROOF_IMPATIENT"  # if this variable is set, exit without waiting for the lock
WAITING_MESSAGE_PREFIX = "Waiting for another command in this directory"

_LOCK_DIRECTORY = Path(".snakemake/parseproof/claims")


def lock_files(inputs: set[str], outputs: set[str], log_message: Callable[[str], None]) -> None:
    """Take a shared lock on `inputs` and an exclusive lock on `outputs` until this process exits.

    On a conflict, this process exits: with an error if the user ran `snakemake` directly, or with `EXIT_LOCKED` if
    `parseproof` started it. In the second case it first waits for the other command, unless `NO_WAIT_VARIABLE` is set.
    """
    if not find_spec("filelock"):  # this Snakemake's environment lacks parseproof's dependencies
        return
    from parseproof.storage.locks import acquire_lock

    with acquire_lock(_LOCK_DIRECTORY / "all.lock"):  # only one command at a time checks and adds records
        conflicts = {
            path: min(files)
            for path in _LOCK_DIRECTORY.glob("*.json")
            if (files := _find_conflicts(path, inputs, outputs))
        }
        if not (conflicts := {path: file for path, file in conflicts.items() if _is_owner_running(path)}):
            record, exit_stack = _LOCK_DIRECTORY / f"{uuid4().hex}.json", ExitStack()
            atexit.register(exit_stack.close)
            exit_stack.callback(_remove_record, record)
            exit_stack.enter_context(acquire_lock(record.with_suffix(".lock")))
            record.write_text(json.dumps([sorted(inputs), sorted(outputs)]))
            return
    other_record, file = conflicts.popitem()
    if LAUNCHED_BY_CLI_VARIABLE not in os.environ:
        sys.exit(f"error: Another command in this directory has locked {file}. Wait until it has finished.")
    if not os.environ.get(NO_WAIT_VARIABLE):
        log_message(f"{WAITING_MESSAGE_PREFIX}, which has locked {file}.")
        with acquire_lock(other_record.with_suffix(".lock")):
            _remove_record(other_record)
    sys.exit(EXIT_LOCKED)


def _find_conflicts(record: Path, inputs: set[str], outputs: set[str]) -> set[str]:
    """Return the files that both this command and the command of `record` use, and that at least one writes."""
    with suppress(OSError, ValueError):  # the command has exited, or was killed while writing
        other_inputs, other_outputs = map(set, json.loads(record.read_bytes()))
        return outputs & other_inputs | (inputs | outputs) & other_outputs
    return set()


def _is_owner_running(record: Path) -> bool:
    """Return whether the command that wrote `record` is still running. If not, remove the record."""
    from parseproof.storage.locks import acquire_lock

    with (
        suppress(UserError),  # with `conflict_message`, `acquire_lock` raises instead of waiting
        acquire_lock(record.with_suffix(".lock"), conflict_message="The lock's owner is running."),
    ):
        _remove_record(record)
        return False
    return True


def _remove_record(record: Path) -> None:
    record.unlink(missing_ok=True)
    record.with_suffix(".lock").unlink(missing_ok=True)
