"""The entry point of every Snakemake rule: call one function (a step), then write its receipt.

A receipt is a JSON record of the step's settings, code and file hashes. It determines whether the step must run again.

A rule's named inputs, named outputs and settings become the function's keyword arguments, converted to their annotated
types. A `worker_count` parameter receives the usable core count, and `log` the rule's log file.

The returned dict is stored as the receipt's `stats`, except for three lists of paths: `read` (inputs that the function
discovered), `watched` (the user's files that it read) and `kept` (the response cache files that it used).
"""

import argparse
import inspect
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from parseproof.errors import UserError, escape_multiline_text
from parseproof.execution.events import start_event_log
from parseproof.execution.plugins import is_custom_plugin
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.formats.receipts import Receipt
from parseproof.formats.run_files import find_receipt_path, is_receipt, list_output_files
from parseproof.provenance.code import hash_code_files, hash_workflow_files, list_plugin_files
from parseproof.provenance.packages import get_installed_packages
from parseproof.storage import write_json
from parseproof.storage.atomic import remove_temp_files
from parseproof.storage.fingerprint import compute_fingerprint
from parseproof.storage.hashes import hash_file

logger = logging.getLogger("parseproof")


class StepRequest(msgspec.Struct):
    """A rule's `step` parameter, which `planning.steps.Step` serializes."""

    call: str  # "package.module:function"
    modules: list[str]  # the function's module, and those that it loads by name
    settings: dict[str, Any]  # keyword arguments of the function
    config: dict[str, Any] | None = None  # recorded in the receipt, and not passed to the function
    watch: str | None = None  # a path that the function reads; its content is hashed before the call
    fills: str | None = None  # a directory that the function writes; its content is hashed after the call


class StepFiles(msgspec.Struct):
    """The paths of a rule's inputs and outputs, by name."""

    inputs: dict[str, str | list[str]]
    outputs: dict[str, str | list[str]]


def run_step(step: StepRequest, files: StepFiles, log: Path, threads: int, config_hash: str | None = None) -> None:
    module, name = step.call.split(":")
    function = getattr(import_module(module), name)
    # A rule that reserves no core has `threads` 0, and may use as many as Snakemake's --cores allows.
    core_count = threads or int(os.environ.get("PARSEPROOF_CORES", 0))
    available_arguments = {
        **files.inputs,
        **files.outputs,
        "worker_count": get_usable_core_count(core_count),
        "log": str(log),
    }
    receipt = find_receipt_path(files.outputs)
    outputs = _flatten_paths(path for name, path in files.outputs.items() if name != "receipt")

    _remove_completion_record(receipt)
    for output in outputs:
        remove_temp_files(output)
    start_datetime, start_time = datetime.now(UTC), time.monotonic()
    arguments = _build_arguments(function, available_arguments, step.settings)
    # A directory or receipt that is not an argument only orders the jobs, so it is not hashed.
    input_paths = [
        path
        for name, value in files.inputs.items()
        for path in _flatten_paths([value])
        if name in arguments or not (path.is_dir() or is_receipt(path))
    ]
    inputs, watched = _hash_paths(input_paths, receipt), _fingerprint_watched(step.watch, receipt)
    watched |= {name: compute_fingerprint(Path(name), use_cache=False) for name in list_plugin_files(*step.modules)}
    stats = dict(function(**arguments) or {})
    inputs |= _hash_paths(_flatten_paths(stats.pop("read", [])), receipt)
    for name in stats.pop("watched", []):
        watched |= _fingerprint_watched(name, receipt)
    journal_files = sorted(os.path.relpath(path, receipt.parent) for path in stats.pop("kept", []))
    write_json(
        receipt,
        Receipt(
            step=step.call,
            inputs=inputs,
            outputs=_hash_paths(outputs, receipt),
            watched=watched | _fingerprint_watched(step.fills, receipt),
            journal_files=journal_files,
            config_hash=config_hash,
            settings=step.settings,
            config=step.config,
            stats=stats,
            code=hash_workflow_files() | hash_code_files(*step.modules),
            packages={"python": sys.version.split()[0], **get_installed_packages()},
            environment=sys.prefix,
            started=start_datetime.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - start_time, 3),
            cpu_seconds=round(sum(os.times()[:4]), 3),  # user and system time, with children
        ),
    )
    logger.info("%s finished: %s", step.call, stats or "nothing to report")


def call_step(call: str, settings: dict[str, Any]) -> None:
    """Call a step function outside the workflow, without writing a receipt."""
    module, name = call.split(":")
    function = getattr(import_module(module), name)
    function(**_build_arguments(function, {"worker_count": get_usable_core_count()}, settings))


def _remove_completion_record(receipt: Path) -> None:
    """Delete `complete.json`, which marks a run as finished, from the run that contains `receipt`."""
    for run in receipt.parents:
        if run.match("results/*/*") and (run / "receipts").is_dir():
            (run / "complete.json").unlink(missing_ok=True)
            (run / "receipts" / "complete.json").unlink(missing_ok=True)


def _build_arguments(
    function: Callable[..., Any], available_arguments: dict[str, Any], settings: dict[str, Any]
) -> dict[str, Any]:
    """Return `settings` and the `available_arguments` that `function` accepts, as their annotated types."""
    parameters, types = inspect.signature(function).parameters, get_type_hints(function)
    values = {name: value for name, value in available_arguments.items() if name in parameters} | settings
    return {
        name: msgspec.convert(value, types[name], dec_hook=lambda value_type, text: value_type(text))
        for name, value in values.items()
    }


def _flatten_paths(values: Iterable[str | list[str]]) -> list[Path]:
    return [Path(path) for value in values for path in ([value] if isinstance(value, str) else value)]


def _hash_paths(paths: list[Path], receipt: Path) -> dict[str, str]:
    files = [file for path in paths for file in (list_output_files(path) if path.is_dir() else [path])]
    return {os.path.relpath(file, receipt.parent): hash_file(file) for file in files if file.is_file()}


def _fingerprint_watched(root: str | None, receipt: Path) -> dict[str, str]:
    """Return `{path: content digest}` for the file or directory `root`, or `{}` if it is None.

    A relative path is rebased on the directory of `receipt`. An absolute path is recorded unchanged.
    """
    if not root:
        return {}
    return {
        root if Path(root).is_absolute() else os.path.relpath(root, receipt.parent): compute_fingerprint(Path(root))
    }


def _find_plugin_error_location(error: Exception, modules: list[str]) -> str | None:
    """Return the file and line of the innermost traceback frame in a custom plugin, if there is one."""
    plugin_directories = [Path(name).resolve() for name in modules if is_custom_plugin(name)]
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    frames += [(str(error.filename), error.lineno)] if isinstance(error, SyntaxError) else []
    plugin_locations = [
        f"{file}, line {line}" for file, line in frames if any(map(Path(file).is_relative_to, plugin_directories))
    ]
    return plugin_locations[-1] if plugin_locations else None


class _EscapingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escape_multiline_text(super().format(record))


def _start_logging(log: Path) -> None:
    """Send all records to `log`, and parseproof's warnings and errors to the terminal too."""
    file_handler = logging.FileHandler(log, errors="backslashreplace")
    file_handler.setFormatter(_EscapingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[file_handler])
    logging.raiseExceptions = False  # on a full disk, the terminal still gets the message
    terminal = logging.StreamHandler()
    terminal.setFormatter(_EscapingFormatter())
    terminal.setLevel(logging.WARNING)
    logger.addHandler(terminal)
    logger.setLevel(logging.INFO)
    start_event_log(Path(log), logger)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", type=lambda text: msgspec.json.decode(text, type=StepRequest))
    parser.add_argument("files", type=lambda text: msgspec.json.decode(text, type=StepFiles))
    parser.add_argument("--recipe", dest="config_hash", help="the hash of the step's settings, code and environment")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    _start_logging(arguments.log)
    # Exit through an exception, so that `finally` blocks run. 128 plus the signal is the shell's exit status.
    signal.signal(signal.SIGTERM, lambda signal_number, _: sys.exit(128 + signal_number))
    try:
        run_step(arguments.step, arguments.files, arguments.log, arguments.threads, arguments.config_hash)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except UserError as error:
        logger.error("%s", error)
    except OSError as error:
        logger.info("Traceback:", exc_info=True)
        logger.error("%s. Check the free space and the permissions, and run the command again.", error)
    except Exception as error:
        if location := _find_plugin_error_location(error, arguments.step.modules):
            logger.info("Traceback:", exc_info=True)
            logger.error("%s: %s: %s. The log has the traceback.", location, type(error).__name__, error)
        else:
            logger.exception("This is a bug in parseproof. Please report it, with this traceback.")
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main())
